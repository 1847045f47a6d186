package manylane;

import static manylane.Support.assertBadArgument;
import static manylane.Support.buffer;
import static manylane.Support.join;
import static manylane.Support.offsetsOf;
import static manylane.Support.rows;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.Test;

public class PacketsTest {
  private static final int COUNT = 100;

  private final byte[][] table = {Support.bytes(16), Support.bytes(32), rows(1, 16, 16)[0]};
  private final int[] indices = IntStream.range(0, COUNT).map(i -> i % 3).toArray();
  private final byte[][] nonces = rows(COUNT, 8, 12);
  private final byte[][] headers = rows(COUNT, 0, 20);
  private final byte[][] plain = rows(COUNT, 0, 70);
  private final Packets packets = Packets.of(Batch.of(table), Batch.of(nonces))
                                      .withKeyIndices(indices)
                                      .withAssociatedData(Batch.of(headers));

  @Test
  public void aBatchIsItsPacketsOneByOne() {
    byte[][] sealed = packets.encrypt(plain);
    byte[][] shortTags = packets.withUncheckedNonces().withTagSize(3).encrypt(plain);
    for (int i = 0; i < COUNT; i++) {
      Packets one = Packets.of(Batch.of(table[indices[i]]), Batch.of(nonces[i]))
                        .withAssociatedData(Batch.of(headers[i]));
      assertArrayEquals(one.encrypt(new byte[][] {plain[i]})[0], sealed[i]);
      assertArrayEquals(Arrays.copyOf(sealed[i], plain[i].length + 3), shortTags[i]);
    }
    assertArrayEquals(plain, packets.decrypt(sealed));
    assertEquals(0, Packets.of(Batch.of(), Batch.of()).encrypt(new byte[0][]).length);
  }

  @Test
  public void aBadPacketFailsAlone() {
    byte[][] sealed = packets.encrypt(plain);
    sealed[1][0] ^= 1;
    sealed[2] = new byte[7];
    indices[3] = 3;
    indices[4] = -1;
    Arrays.fill(plain, 1, 5, null);
    assertArrayEquals(plain, packets.withKeyIndices(indices).decrypt(sealed));
  }

  @Test
  public void worksInPlaceInADirectBuffer() {
    byte[][] sealed = packets.encrypt(plain);
    ByteBuffer wire = buffer(new byte[join(sealed).length], true);
    Batch batch = Batch.offsets(wire, offsetsOf(sealed));
    packets.withUncheckedNonces().encrypt(Batch.of(plain), batch);
    assertArrayEquals(join(sealed), Support.remaining(wire));

    wire.put(wire.position(), ++sealed[0][0]);
    boolean[] authentic = packets.decrypt(batch, batch);
    for (int i = 0; i < COUNT; i++) {
      assertEquals(i != 0, authentic[i]);
      System.arraycopy(plain[i], 0, sealed[i], 0, authentic[i] ? plain[i].length : 0);
    }
    assertArrayEquals(join(sealed), Support.remaining(wire));
  }

  @Test
  public void refusesARepeatedNonceUnlessToldNotToLook() {
    nonces[9] = nonces[3];
    Packets repeated = Packets.of(Batch.of(table), Batch.of(nonces)).withKeyIndices(indices);
    assertBadArgument("packet 9 repeats", () -> repeated.encrypt(plain));
    assertArrayEquals(plain, repeated.decrypt(repeated.withUncheckedNonces().encrypt(plain)));
  }

  @Test
  public void theNoncesServeOneEncryption() {
    Packets earlierCopy = packets.withTagSize(4);
    Batch noRoom = Batch.strided(ByteBuffer.allocateDirect(COUNT), 1, 1, COUNT);
    assertBadArgument("room", () -> packets.encrypt(Batch.of(plain), noRoom));
    byte[][] sealed = packets.encrypt(plain);
    for (Packets used : Arrays.asList(packets, earlierCopy, packets.withKeyIndices(indices))) {
      Support.assertRefused(IllegalStateException.class, "new ones", () -> used.encrypt(plain));
    }
    assertArrayEquals(plain, packets.decrypt(sealed));
  }

  @Test
  public void refusesBadArguments() {
    assertBadArgument("1 to 8", () -> packets.withTagSize(0));
    assertBadArgument("1 key indices for 100", () -> packets.withKeyIndices(new int[1]));
    assertBadArgument("0 strings", () -> packets.withAssociatedData(Batch.of()));
    assertBadArgument("101 packets", () -> packets.decrypt(rows(101, 8, 8)));
    assertBadArgument("keys", () -> Packets.of(Batch.of(table), Batch.of(nonces)).encrypt(plain));
    assertBadArgument(
        "16", () -> Packets.of(Batch.of(rows(COUNT, 15, 15)), Batch.of(nonces)).encrypt(plain));
    Batch inputs = Batch.of(plain);
    ByteBuffer room = ByteBuffer.allocateDirect(COUNT * 10);
    assertBadArgument("direct", () -> packets.encrypt(inputs, inputs));
    assertBadArgument(
        "writable", () -> packets.encrypt(inputs, Batch.fixed(room.asReadOnlyBuffer(), 10)));
    assertBadArgument("has room for 10", () -> packets.encrypt(inputs, Batch.fixed(room, 10)));
    indices[7] = 3;
    assertBadArgument("packet 7", () -> packets.withKeyIndices(indices).encrypt(plain));
  }
}
