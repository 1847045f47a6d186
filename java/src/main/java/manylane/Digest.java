package manylane;

import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.util.Arrays;

/**
 * The stream behind MessageDigest and Mac. Small updates are gathered in Java, so a short message
 * costs one native call and leaves no native state.
 */
final class Digest extends MessageDigest implements Cloneable {
  private static final int MOST_GATHERED = 8 << 10;
  private static final byte[] EMPTY = {};

  private final Algorithm algorithm;
  private byte[] gathered = EMPTY;
  private int gatheredSize;
  private Hasher hasher; // has the bytes before the gathered ones; null if there are none
  private boolean failed; // set during an update, so that one that throws leaves it set

  Digest(String name, Algorithm algorithm) {
    super(name);
    this.algorithm = algorithm;
  }

  @Override
  protected int engineGetDigestLength() {
    return algorithm.digestSize();
  }

  @Override
  protected void engineUpdate(byte input) {
    beginUpdate(1);
    gathered[gatheredSize++] = input;
    failed = false;
  }

  @Override
  protected void engineUpdate(byte[] input, int offset, int size) {
    if (offset < 0 || size < 0 || offset > input.length - size) {
      throw new ArrayIndexOutOfBoundsException(
          size + " bytes at offset " + offset + " of an array of " + input.length);
    }
    if (beginUpdate(size)) {
      System.arraycopy(input, offset, gathered, gatheredSize, size);
      gatheredSize += size;
    } else {
      hasher.update(input, offset, size);
    }
    failed = false;
  }

  @Override
  protected void engineUpdate(ByteBuffer input) {
    if (!input.isDirect()) {
      super.engineUpdate(input);
      return;
    }
    int size = input.remaining();
    if (beginUpdate(size)) {
      input.get(gathered, gatheredSize, size);
      gatheredSize += size;
    } else {
      hasher.update(input, input.position(), size);
      input.position(input.limit());
    }
    failed = false;
  }

  @Override
  protected byte[] engineDigest() {
    requireWhole();
    failed = true;
    byte[] digest;
    if (hasher == null) {
      digest = algorithm.hash(gathered, gatheredSize);
    } else {
      flush();
      digest = new byte[algorithm.digestSize()];
      hasher.finish(digest);
    }
    engineReset();
    return digest;
  }

  /** Unlike the inherited method, this keeps the message if it refuses the buffer. */
  @Override
  protected int engineDigest(byte[] output, int offset, int room) throws DigestException {
    int size = algorithm.digestSize();
    if (room < size || offset < 0 || offset > output.length - size) {
      throw new DigestException("a digest of " + getAlgorithm() + " has " + size
          + " bytes, which do not fit into " + room + " at offset " + offset);
    }
    byte[] digest = engineDigest();
    System.arraycopy(digest, 0, output, offset, size);
    Arrays.fill(digest, (byte) 0);
    return size;
  }

  @Override
  protected void engineReset() {
    wipeGathered();
    Hasher old = hasher;
    hasher = null;
    if (old != null) {
      old.free();
    }
    failed = false;
  }

  @Override
  public Digest clone() throws CloneNotSupportedException {
    Digest copy = (Digest) super.clone();
    copy.gathered = Arrays.copyOf(gathered, gatheredSize);
    copy.hasher = hasher != null ? hasher.copy() : null;
    return copy;
  }

  /** Makes room to gather so many bytes, or else readies the hasher for them and returns false. */
  private boolean beginUpdate(int size) {
    requireWhole();
    failed = true;
    if (size > MOST_GATHERED - gatheredSize) {
      flush();
    }
    if (size > MOST_GATHERED) {
      return false;
    }
    if (size > gathered.length - gatheredSize) {
      byte[] old = gathered;
      int capacity = Math.max(gatheredSize + size, Math.max(2 * old.length, 64));
      gathered = Arrays.copyOf(old, Math.min(capacity, MOST_GATHERED));
      Arrays.fill(old, (byte) 0);
    }
    return true;
  }

  private void flush() {
    if (hasher == null) {
      hasher = Hasher.start(algorithm);
    }
    hasher.update(gathered, 0, gatheredSize);
    wipeGathered();
  }

  private void wipeGathered() {
    Arrays.fill(gathered, 0, Math.min(gatheredSize, gathered.length), (byte) 0);
    gatheredSize = 0;
  }

  private void requireWhole() {
    if (failed) {
      throw new IllegalStateException("an earlier call on this " + getAlgorithm()
          + " failed, or another thread is using it: reset it");
    }
  }
}
