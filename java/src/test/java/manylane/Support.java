package manylane;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Paths;
import java.security.Provider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.crypto.SecretKey;
import org.junit.function.ThrowingRunnable;

final class Support {
  static final Provider PROVIDER = new ManylaneProvider();

  // Around the blocks, the 8 KiB that a digest gathers, and the pieces in which arrays are copied.
  static final int[] SIZES = {0, 1, 71, 72, 135, 136, 137, 8191, 8192, 8193, 16384, 16385, 100001};

  private Support() {}

  static byte[] bytes(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  static byte[][] rows(int count, int shortest, int longest) {
    Random random = new Random(31L * count + longest);
    byte[][] rows = new byte[count][];
    for (int i = 0; i < count; i++) {
      rows[i] = new byte[shortest + random.nextInt(longest - shortest + 1)];
      random.nextBytes(rows[i]);
    }
    return rows;
  }

  static byte[] join(byte[]... rows) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (byte[] row : rows) {
      all.write(row, 0, row.length);
    }
    return all.toByteArray();
  }

  static int[] offsetsOf(byte[][] rows) {
    int[] offsets = new int[rows.length + 1];
    for (int i = 0; i < rows.length; i++) {
      offsets[i + 1] = offsets[i] + rows[i].length;
    }
    return offsets;
  }

  /** The bytes, between the position and the limit of a slice of a larger buffer. */
  static ByteBuffer buffer(byte[] bytes, boolean direct) {
    int size = bytes.length + 12;
    ByteBuffer whole = direct ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
    whole.put(new byte[] {1, 2, 3});
    ByteBuffer slice = whole.slice().put(new byte[] {4, 5}).put(bytes);
    slice.flip().position(2);
    return slice;
  }

  static byte[] remaining(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  /** Unlike a SecretKeySpec, it may be empty, and it gives out its own array. */
  static SecretKey key(byte[] bytes) {
    return new SecretKey() {
      private static final long serialVersionUID = 1;

      @Override
      public String getAlgorithm() {
        return "test";
      }

      @Override
      public String getFormat() {
        return "RAW";
      }

      @Override
      public byte[] getEncoded() {
        return bytes;
      }
    };
  }

  static void assertRefused(Class<? extends Throwable> type, String cause, ThrowingRunnable call) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(message, message.contains(cause));
  }

  static void assertBadArgument(String cause, ThrowingRunnable call) {
    assertRefused(IllegalArgumentException.class, cause, call);
  }

  /** Runs a class in a JVM of its own, checks its exit status, and returns what it printed. */
  static String runJava(int status, Class<?> main, String... flags)
      throws IOException, InterruptedException {
    List<String> line = new ArrayList<>();
    line.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    line.addAll(Arrays.asList(flags));
    line.addAll(Arrays.asList("-cp", System.getProperty("java.class.path"), main.getName()));
    Process process = new ProcessBuilder(line).redirectErrorStream(true).start();
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try (InputStream input = process.getInputStream()) {
      for (int next = input.read(); next >= 0; next = input.read()) {
        output.write(next);
      }
    }
    assertEquals(output.toString(), status, process.waitFor());
    return output.toString();
  }
}
