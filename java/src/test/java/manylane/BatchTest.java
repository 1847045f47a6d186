package manylane;

import static manylane.Support.assertBadArgument;
import static manylane.Support.assertRefused;
import static manylane.Support.buffer;
import static manylane.Support.bytes;
import static manylane.Support.join;
import static manylane.Support.rows;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import org.junit.Test;

public class BatchTest {
  private static final Algorithm SHA3 = Algorithm.of("sha3-256");

  private static byte[][] oneByOne(Algorithm algorithm, byte[][] messages) {
    return Arrays.stream(messages).map(algorithm::hash).toArray(byte[][] ::new);
  }

  private static void assertDigests(byte[][] messages, Batch batch) {
    for (boolean direct : new boolean[] {false, true}) {
      ByteBuffer digests = buffer(new byte[32 * messages.length + 1], direct);
      ByteBuffer all = digests.duplicate();
      SHA3.hashBatch(batch, digests);
      assertEquals(1, digests.remaining());
      assertArrayEquals(join(join(oneByOne(SHA3, messages)), new byte[1]), Support.remaining(all));
    }
  }

  @Test
  public void arraysOfAnyCountAndSize() {
    // The last is cut into slices.
    for (byte[][] messages :
        Arrays.asList(rows(0, 0, 0), rows(3, 0, 0), rows(1, 9, 9), rows(2500, 0, 8000))) {
      for (Algorithm algorithm : Arrays.asList(SHA3, Algorithm.of("kt128").withLength(5),
               Algorithm.of("hmac-lsh-256-224").withKey(bytes(3)))) {
        assertArrayEquals(oneByOne(algorithm, messages), algorithm.hashBatch(messages));
      }
    }
  }

  @Test
  public void buffersInEachLayout() {
    for (boolean direct : new boolean[] {false, true}) {
      byte[][] ragged = rows(70, 0, 300);
      ByteBuffer data = buffer(join(ragged), direct);
      assertDigests(ragged, Batch.offsets(data, Support.offsetsOf(ragged)));
      assertEquals(2, data.position());

      byte[][] even = rows(40, 33, 33);
      data = buffer(join(even), direct);
      assertDigests(even, Batch.fixed(direct ? data.asReadOnlyBuffer() : data, 33));
      assertDigests(new byte[][] {even[0], even[13], even[26], even[39]},
          Batch.strided(data, 33, 13 * 33, 4));
      assertDigests(new byte[][] {even[0], even[0]}, Batch.strided(data, 33, 0, 2));
      assertDigests(new byte[0][], Batch.fixed(buffer(new byte[0], direct), 8));
    }
    assertDigests(rows(9, 0, 9), Batch.of(rows(9, 0, 9)));
  }

  @Test
  public void aKeyOrASaltForEach() {
    byte[][] keys = rows(1500, 0, 300);
    byte[][] messages = rows(1500, 0, 8000);
    Algorithm kmac = Algorithm.of("kmac128").withCustom(bytes(4));
    byte[][] tags = kmac.macBatch(keys, messages);
    byte[][] derived = SHA3.pbkdf2Batch(keys, messages, 2, 40);
    for (int i = 0; i < keys.length; i += 7) {
      assertArrayEquals(kmac.withKey(keys[i]).hash(messages[i]), tags[i]);
      assertArrayEquals(SHA3.pbkdf2(keys[i], messages[i], 2, 40), derived[i]);
    }
    ByteBuffer room = ByteBuffer.allocate(32 * keys.length);
    kmac.macBatch(Batch.of(keys), Batch.of(messages), room);
    assertArrayEquals(join(tags), room.array());
  }

  @Test
  public void refusesBadBatches() {
    ByteBuffer data = buffer(bytes(100), true);
    ByteBuffer room = ByteBuffer.allocateDirect(64);
    assertBadArgument("cannot be cut", () -> Batch.fixed(data, 7));
    assertBadArgument("has 100 left", () -> Batch.strided(data, 51, 50, 2));
    assertBadArgument("has 100 left", () -> Batch.strided(data, 0, 1 << 30, 5));
    assertBadArgument("negative", () -> Batch.strided(data, 1, -1, 2));
    assertBadArgument("one offset more", () -> Batch.offsets(data, new int[0]));
    assertBadArgument(
        "read-only", () -> Batch.fixed(buffer(bytes(4), false).asReadOnlyBuffer(), 1));
    for (int[] offsets : new int[][] {{0, 101}, {-1, 5}, {5, 4}}) {
      assertBadArgument("offset", () -> SHA3.hashBatch(Batch.offsets(data, offsets), room));
    }
    assertBadArgument("has 64 left", () -> SHA3.hashBatch(Batch.fixed(data, 25), room));
    assertBadArgument("overlap", () -> SHA3.hashBatch(Batch.fixed(data, 50), data));
    assertThrows(ReadOnlyBufferException.class,
        () -> SHA3.hashBatch(Batch.fixed(data, 50), room.asReadOnlyBuffer()));
    assertEquals(0, room.position());
    assertRefused(
        NullPointerException.class, "string 1", () -> SHA3.hashBatch(new byte[][] {{}, null}));

    byte[][] tooMuch = new byte[2048][];
    Arrays.fill(tooMuch, new byte[1 << 20]);
    assertBadArgument("2 GiB", () -> Batch.of(tooMuch));
  }

  @Test
  public void aNullIsNamed() {
    Algorithm kmac = Algorithm.of("kmac128");
    byte[][] whole = {{1}, {2}};
    byte[][] holed = {{1}, null};
    Class<NullPointerException> type = NullPointerException.class;
    assertRefused(type, "string 1 of the keys", () -> kmac.macBatch(holed, whole));
    assertRefused(type, "string 1 of the messages", () -> kmac.macBatch(whole, holed));
    assertRefused(type, "string 1 of the salts", () -> SHA3.pbkdf2Batch(whole, holed, 1, 1));
    assertRefused(type, "the password is", () -> SHA3.pbkdf2(null, bytes(1), 1, 1));
    assertRefused(type, "the salt is", () -> SHA3.pbkdf2(bytes(1), null, 1, 1));
  }

  @Test
  public void refusesBadAlgorithms() {
    Algorithm hmac = Algorithm.of("HMAC_SHA3_256");
    assertBadArgument("unknown algorithm", () -> Algorithm.of("해시"));
    assertBadArgument("unknown algorithm", () -> Algorithm.of("sha3-256\0"));
    assertBadArgument("key", () -> SHA3.withKey(new byte[0]));
    assertBadArgument("length", () -> SHA3.withLength(16));
    assertBadArgument("at least 1", () -> Algorithm.of("shake128").withLength(0));
    assertBadArgument("key", () -> hmac.hashBatch(new byte[0][]));
    assertBadArgument("2 keys for 1", () -> hmac.macBatch(rows(2, 1, 1), rows(1, 1, 1)));
    assertRefused(IllegalStateException.class, "withKey", hmac::newDigest);
    assertBadArgument("PBKDF2 takes", () -> Algorithm.of("kt128").pbkdf2(bytes(1), bytes(1), 1, 1));
    assertBadArgument("iterations", () -> SHA3.pbkdf2(bytes(1), bytes(1), -1, 1));
    assertBadArgument("unknown back end", () -> Options.DEFAULT.withBackend("abacus"));
    assertBadArgument("negative", () -> Options.DEFAULT.withThreads(-1));
  }
}
