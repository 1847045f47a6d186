import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.security.Provider;
import java.util.Arrays;
import java.util.concurrent.Callable;
import manylane.Algorithm;
import manylane.Batch;
import manylane.ManylaneProvider;
import manylane.Options;

/**
 * Rounds ALGORITHM FILE FORM COUNT. For each byte of its standard input, it hashes the file's COUNT
 * messages, and prints the nanoseconds and the last digest.
 */
public final class Rounds {
  private static Callable<byte[]> round(String name, byte[] data, String form, int count)
      throws Exception {
    int size = data.length / count;
    byte[][] messages = new byte[count][];
    Arrays.setAll(messages, i -> Arrays.copyOfRange(data, i * size, (i + 1) * size));
    Algorithm algorithm = Algorithm.of(name).withOptions(Options.DEFAULT.withThreads(1));
    if (form.equals("arrays")) {
      return () -> algorithm.hashBatch(messages)[count - 1];
    }
    if (form.equals("direct")) {
      ByteBuffer input = ByteBuffer.allocateDirect(data.length);
      input.duplicate().put(data);
      ByteBuffer digests = ByteBuffer.allocateDirect(count * algorithm.digestSize());
      return () -> {
        algorithm.hashBatch(Batch.fixed(input, size), digests.duplicate());
        byte[] last = new byte[algorithm.digestSize()];
        for (int i = 0; i < last.length; i++) {
          last[i] = digests.get(digests.capacity() - last.length + i);
        }
        return last;
      };
    }
    Provider provider = new ManylaneProvider();
    MessageDigest reused = form.equals("reused") ? MessageDigest.getInstance(name, provider) : null;
    return () -> {
      byte[] last = null;
      for (byte[] message : messages) {
        last =
            (reused != null ? reused : MessageDigest.getInstance(name, provider)).digest(message);
      }
      return last;
    };
  }

  public static void main(String[] arguments) throws Exception {
    byte[] data = Files.readAllBytes(Paths.get(arguments[1]));
    Callable<byte[]> round =
        round(arguments[0], data, arguments[2], Integer.parseInt(arguments[3]));
    while (System.in.read() >= 0) {
      long start = System.nanoTime();
      byte[] last = round.call();
      StringBuilder line = new StringBuilder().append(System.nanoTime() - start).append(' ');
      for (byte part : last) {
        line.append(Integer.toHexString(0x100 | part & 0xff).substring(1));
      }
      System.out.println(line);
    }
  }
}
