package manylane;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Many byte strings: messages, keys, nonces, or room for results.
 *
 * <p>A batch over a buffer is a view of the bytes between its position and its limit, as they are
 * when the batch is made. It never moves the position. A direct buffer is used where it lies, and
 * any other is copied for each call. A read-only buffer must be direct.
 */
public final class Batch {
  /** The longest array that every JVM allows. */
  static final int MOST_BYTES = Integer.MAX_VALUE - 8;

  // The native code reads these, and trusts that strided strings lie within `size`.
  private final Object base; // a byte[] or a direct ByteBuffer
  private final int offset;
  private final int size;
  private final int[] offsets; // null if the strings are strided
  private final int length;
  private final int stride;
  private final int count;

  private Batch(ByteBuffer view, int[] offsets, int length, int stride, int count) {
    if (!view.isDirect() && !view.hasArray()) {
      throw new IllegalArgumentException("a read-only buffer must be direct to serve as a batch");
    }
    this.base = view.isDirect() ? view : view.array();
    this.offset = view.isDirect() ? 0 : view.arrayOffset();
    this.size = view.capacity();
    this.offsets = offsets;
    this.length = length;
    this.stride = stride;
    this.count = count;
  }

  /** A copy of these strings, which may have up to 2 GiB in all. */
  public static Batch of(byte[]... strings) { return pack(strings, 0, strings.length); }

  /** Strings of {@code length} bytes each, which fill the buffer. */
  public static Batch fixed(ByteBuffer data, int length) {
    ByteBuffer view = data.slice();
    if (length <= 0 || view.capacity() % length != 0) {
      throw new IllegalArgumentException(
          view.capacity() + " bytes cannot be cut into strings of " + length);
    }
    return new Batch(view, null, length, length, view.capacity() / length);
  }

  /** String i is the {@code length} bytes at i * stride. A stride of 0 repeats one string. */
  public static Batch strided(ByteBuffer data, int length, int stride, int count) {
    if (length < 0 || stride < 0 || count < 0) {
      throw new IllegalArgumentException("a batch's length, stride or count is negative");
    }
    ByteBuffer view = data.slice();
    long needed = count == 0 ? 0 : (count - 1L) * stride + length;
    if (needed > view.capacity()) {
      throw new IllegalArgumentException(
          "the batch takes " + needed + " bytes, but its buffer has " + view.capacity() + " left");
    }
    view.limit((int) needed);
    return new Batch(view.slice(), null, length, stride, count);
  }

  /** String i runs from offsets[i] to offsets[i + 1], counted from the buffer's position. */
  public static Batch offsets(ByteBuffer data, int[] offsets) {
    if (offsets.length == 0) {
      throw new IllegalArgumentException("a batch needs one offset more than it has strings");
    }
    return new Batch(data.slice(), offsets.clone(), 0, 0, offsets.length - 1);
  }

  /** The number of strings. */
  public int count() { return count; }

  /** A copy of strings[from] to strings[to - 1]. */
  static Batch pack(byte[][] strings, int from, int to) {
    int[] sizes = new int[to - from];
    for (int i = from; i < to; i++) {
      sizes[i - from] = sizeOf(strings, i);
    }
    Batch batch = allocate(sizes);
    for (int i = 0; i < sizes.length; i++) {
      System.arraycopy(strings[from + i], 0, batch.base, batch.offsets[i], sizes[i]);
    }
    return batch;
  }

  /** Zeroed strings of these sizes, in an array. */
  static Batch allocate(int[] sizes) {
    int[] offsets = new int[sizes.length + 1];
    for (int i = 0; i < sizes.length; i++) {
      if (sizes[i] > MOST_BYTES - offsets[i]) {
        throw new IllegalArgumentException("a batch holds at most 2 GiB: split it");
      }
      offsets[i + 1] = offsets[i] + sizes[i];
    }
    return new Batch(ByteBuffer.allocate(offsets[sizes.length]), offsets, 0, 0, sizes.length);
  }

  static int sizeOf(byte[][] strings, int index) {
    if (strings[index] == null) {
      throw new NullPointerException("string " + index + " of the batch is null");
    }
    return strings[index].length;
  }

  boolean isDirectAndWritable() {
    return base instanceof ByteBuffer && !((ByteBuffer) base).isReadOnly();
  }

  /** A copy of one string of a batch that was made by {@link #allocate}. */
  byte[] get(int index) {
    return Arrays.copyOfRange((byte[]) base, offsets[index], offsets[index + 1]);
  }

  /** Zeroes a batch that was made by {@link #pack} or {@link #allocate}. */
  void wipe() { Arrays.fill((byte[]) base, (byte) 0); }
}
