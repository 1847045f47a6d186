package manylane;

import static manylane.Support.bytes;
import static manylane.Support.rows;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeNoException;

import org.junit.Test;

public class BackendTest {
  private static final Algorithm SHA3 = Algorithm.of("sha3-256");

  private static Object[] results(String backend) {
    Options options = Options.DEFAULT.withBackend(backend).withThreads(2);
    byte[][] messages = rows(300, 0, 500);
    byte[][] keys = rows(300, 16, 16);
    Algorithm hash = SHA3.withOptions(options);
    Packets packets = Packets.of(Batch.of(keys), Batch.of(rows(300, 8, 12))).withOptions(options);
    byte[][] sealed = packets.encrypt(messages);
    assertArrayEquals(messages, packets.decrypt(sealed));
    return new Object[] {sealed, hash.hashBatch(messages), hash.pbkdf2Batch(keys, messages, 3, 40),
        Algorithm.of("hmac-lsh-256-256").withOptions(options).macBatch(keys, messages),
        Algorithm.of("kt128").withOptions(options).newDigest().digest(bytes(1 << 20))};
  }

  @Test
  public void noInstructionSetChangesResults() {
    Object[] expected = results("portable");
    int refused = 0;
    for (String name : new String[] {"sse2", "avx2", "avx512", "neon", "cpu"}) {
      try {
        assertArrayEquals(expected, results(name));
      } catch (ManylaneException e) {
        assertEquals("MANYLANE_ERROR_UNAVAILABLE", e.status());
        refused++;
      }
    }
    assertTrue("no processor has both SSE2 and NEON", refused >= 1 && refused <= 3);
  }

  @Test
  public void theGpuGivesTheSameResults() {
    try {
      SHA3.withOptions(Options.DEFAULT.withBackend("cuda")).hashBatch(rows(1, 1, 1));
    } catch (ManylaneException e) {
      String expected = System.getenv().getOrDefault("MANYLANE_EXPECT_BACKENDS", "");
      assertFalse(e.getMessage(), expected.contains("cuda"));
      assumeNoException(e.getMessage(), e);
    }
    assertArrayEquals(results("portable"), results("cuda"));
    assertArrayEquals(results("portable"), results("hybrid"));
  }
}
