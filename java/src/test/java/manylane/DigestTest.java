package manylane;

import static manylane.Support.PROVIDER;
import static manylane.Support.assertRefused;
import static manylane.Support.buffer;
import static manylane.Support.bytes;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.Random;
import org.junit.Test;

public class DigestTest {
  private static final Algorithm LSH = Algorithm.of("lsh-256-256");

  private static MessageDigest lsh() throws Exception {
    return MessageDigest.getInstance("LSH-256-256", PROVIDER);
  }

  @Test
  public void agreesWithTheJdkUnderEachOfItsNames() throws Exception {
    Provider sun = Security.getProvider("SUN");
    assumeTrue("this JDK has no SHA-3", sun.getService("MessageDigest", "SHA3-256") != null);
    int compared = 0;
    for (Object entry : sun.keySet()) {
      String name = entry.toString().replaceFirst("^(Alg\\.Alias\\.)?MessageDigest\\.", "");
      Provider.Service theirs = sun.getService("MessageDigest", name);
      if (theirs == null || !theirs.getAlgorithm().matches("SHA3.*|SHAKE.*")) {
        continue;
      }
      MessageDigest ours = MessageDigest.getInstance(name, PROVIDER);
      MessageDigest reference = MessageDigest.getInstance(name, sun);
      assertEquals(theirs.getAlgorithm(), ours.getAlgorithm());
      assertEquals(reference.getDigestLength(), ours.getDigestLength());
      for (int size : Support.SIZES) {
        assertArrayEquals(name, reference.digest(bytes(size)), ours.digest(bytes(size)));
      }
      compared++;
    }
    assertTrue(compared >= 12);
  }

  @Test
  public void isFoundOnceTheProviderIsAdded() throws Exception {
    Security.addProvider(PROVIDER);
    try {
      for (String name : new String[] {"LSH-512-384", "lsh-256-224", "Keccak-256", "KT128"}) {
        assertSame(PROVIDER, MessageDigest.getInstance(name).getProvider());
      }
      assertNotNull(MessageDigest.getInstance("SHAKE256-512", "manylane"));
    } finally {
      Security.removeProvider("manylane");
    }
  }

  @Test
  public void noSplitAndNoKindOfInputChangesAnyDigest() throws Exception {
    Random random = new Random(1);
    for (Provider.Service service : PROVIDER.getServices()) {
      if (!service.getType().equals("MessageDigest")) {
        continue;
      }
      String name = service.getAlgorithm();
      MessageDigest digest = MessageDigest.getInstance(name, PROVIDER);
      Algorithm algorithm = Algorithm.of(name.replaceFirst("^(SHAKE\\d+)-\\d+", "$1"));
      for (int size : Support.SIZES) {
        byte[] message = bytes(size);
        for (int done = 0; done < size;) {
          done += feedSome(digest, message, done, random);
        }
        assertArrayEquals(name + " of " + size, algorithm.hash(message), digest.digest());
      }
    }
  }

  private static int feedSome(MessageDigest digest, byte[] message, int from, Random random) {
    int size = Math.min(message.length - from, random.nextInt(1 << random.nextInt(17)));
    int kind = random.nextInt(6);
    if (kind == 4) {
      digest.update(message[from]);
      return 1;
    }
    if (kind == 5) {
      digest.update(message, from, size);
      return size;
    }
    ByteBuffer input = buffer(Arrays.copyOfRange(message, from, from + size), kind % 2 == 0);
    input = kind < 2 ? input : input.asReadOnlyBuffer();
    digest.update(input);
    assertEquals(2 + size, input.position());
    assertEquals(2 + size, input.limit());
    return size;
  }

  @Test
  public void tupleHashIsNoStream() {
    assertNull(PROVIDER.getService("MessageDigest", "TUPLEHASH128"));
    assertRefused(UnsupportedOperationException.class, "list of strings",
        Algorithm.of("tuplehash128")::newDigest);
  }

  @Test
  public void takesSingleBytesPastWhatItGathers() throws Exception {
    MessageDigest digest = lsh();
    for (byte next : bytes(20000)) {
      digest.update(next);
    }
    assertArrayEquals(LSH.hash(bytes(20000)), digest.digest());
  }

  @Test
  public void aCloneGoesItsOwnWay() throws Exception {
    for (String name : new String[] {"LSH-256-256", "KT128"}) {
      for (int size : Support.SIZES) {
        MessageDigest digest = MessageDigest.getInstance(name, PROVIDER);
        digest.update(bytes(size));
        digest.update(bytes(5));
        MessageDigest copy = (MessageDigest) digest.clone();
        assertSame(PROVIDER, copy.getProvider());
        for (MessageDigest each : Arrays.asList(digest, copy)) {
          byte[] end = bytes(each == copy ? 9000 : 3);
          assertArrayEquals(
              Algorithm.of(name).hash(Support.join(bytes(size), bytes(5), end)), each.digest(end));
        }
      }
    }
  }

  @Test
  public void resetForgetsTheMessage() throws Exception {
    MessageDigest digest = lsh();
    for (int size : Support.SIZES) {
      digest.update(bytes(size));
      digest.reset();
      assertArrayEquals(LSH.hash(bytes(3)), digest.digest(bytes(3)));
    }
  }

  @Test
  public void aRefusedCallKeepsTheMessage() throws Exception {
    for (int size : new int[] {10, 10000}) {
      MessageDigest digest = lsh();
      digest.update(bytes(size));
      byte[] output = new byte[40];
      assertRefused(DigestException.class, "32 bytes", () -> digest.digest(output, 0, 31));
      assertThrows(DigestException.class, () -> digest.digest(output, -1, 32));
      assertThrows(IllegalArgumentException.class, () -> digest.digest(output, 9, 32));
      assertThrows(IndexOutOfBoundsException.class, () -> digest.update(output, -1, 2));
      assertThrows(IndexOutOfBoundsException.class, () -> digest.update(output, 2, -1));
      assertThrows(IllegalArgumentException.class, () -> digest.update(output, 39, 2));
      assertEquals(32, digest.digest(output, 5, 35));
      assertArrayEquals(Support.join(new byte[5], LSH.hash(bytes(size)), new byte[3]), output);
      assertArrayEquals(LSH.hash(new byte[0]), digest.digest());
    }
  }

  @Test
  public void afterAFailedUpdateThereIsNoDigestOfLess() {
    // A MAC without a key fails only once the native library is reached.
    MessageDigest digest = new Digest("test", Algorithm.of("kmac128"));
    Support.assertBadArgument("key", () -> digest.update(bytes(10000)));
    assertRefused(IllegalStateException.class, "reset it", digest::digest);
    assertRefused(IllegalStateException.class, "reset it", () -> digest.update((byte) 0));
    digest.reset();
    digest.update((byte) 0);
  }
}
