package manylane;

import static manylane.Support.bytes;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.crypto.Mac;
import org.junit.Test;

/** Threads, the collector, and native memory. */
public class LifetimeTest {
  private static final Path STATUS = Paths.get("/proc/self/status");

  private static void onThreads(int count, Callable<Object> task) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(count);
    try {
      for (Future<Object> result : pool.invokeAll(Collections.nCopies(count, task))) {
        result.get();
      }
    } finally {
      pool.shutdown();
    }
  }

  @Test
  public void manyThreadsShareAnAlgorithm() throws Exception {
    Algorithm algorithm = Algorithm.of("lsh-512-512");
    byte[][] messages = Support.rows(60, 0, 20000);
    byte[][] expected = algorithm.hashBatch(messages);
    onThreads(32, () -> {
      assertArrayEquals(expected, algorithm.hashBatch(messages));
      for (int i = 0; i < messages.length; i++) {
        MessageDigest digest = algorithm.newDigest();
        digest.update(messages[i]);
        assertArrayEquals(expected[i], ((MessageDigest) digest.clone()).digest());
      }
      return null;
    });
  }

  @Test
  public void threadsThatWronglyShareADigestDoNotCrashTheJvm() throws Exception {
    Algorithm algorithm = Algorithm.of("kt128");
    MessageDigest shared = algorithm.newDigest();
    byte[] message = bytes(9000);
    onThreads(4, () -> {
      for (int i = 0; i < 3000; i++) {
        try {
          shared.update(message);
          shared.digest();
        } catch (RuntimeException e) {
          shared.reset();
        }
      }
      return null;
    });
    shared.reset();
    assertArrayEquals(algorithm.hash(message), shared.digest(message));
  }

  /** Drops each hasher and buffer as it enters a long call, while another thread collects. */
  public static final class Collected {
    private static volatile boolean done;

    private static void updateAndDrop(Algorithm algorithm, int size) {
      Hasher.start(algorithm).update(ByteBuffer.allocateDirect(size), 0, size);
    }

    public static void main(String[] arguments) throws Exception {
      Algorithm tree = Algorithm.of("kt128").withOptions(Options.DEFAULT.withThreads(1));
      for (int i = 0; i < 20000; i++) {
        updateAndDrop(tree, 8193); // only compiled code lets go of an object early
      }
      Thread collector = new Thread(() -> {
        while (!done) {
          System.gc();
          updateAndDrop(tree, 8193); // frees what was dropped, and takes over its memory
        }
      });
      collector.start();
      for (int i = 0; i < 20; i++) {
        updateAndDrop(tree, (16 << 20) + 1);
      }
      done = true;
      collector.join();
      System.out.print("survived");
    }
  }

  @Test
  public void aCollectionDuringACallFreesNothingInUse() throws Exception {
    assertTrue(Support.runJava(0, Collected.class, "-Xbatch", "-Xmx256m", "-XX:+UseSerialGC")
                   .endsWith("survived"));
  }

  /** Drops objects of each kind, and prints by how many MiB the peak resident size grew. */
  public static final class Dropped {
    private static long peakMebibytes() throws Exception {
      List<String> lines = Files.readAllLines(STATUS);
      lines.removeIf(line -> !line.startsWith("VmHWM"));
      return Long.parseLong(lines.get(0).replaceAll("\\D", "")) >> 10;
    }

    private static void dropClones(String name, int size, int count) throws Exception {
      MessageDigest begun = MessageDigest.getInstance(name, Support.PROVIDER);
      begun.update(new byte[size]);
      for (int i = 0; i < count; i++) {
        begun.clone();
      }
    }

    public static void main(String[] arguments) throws Exception {
      byte[] message = bytes(16);
      Manylane.version();
      long before = peakMebibytes();
      for (int i = 0; i < 1_000_000; i++) {
        Mac mac = Mac.getInstance("HMAC-LSH-256-256", Support.PROVIDER);
        mac.init(Support.key(message));
        mac.update(message);
      }
      dropClones("LSH-256-256", 9000, 1_000_000);
      dropClones("KT128", 400_000, 3000);
      System.out.print("grew by " + (peakMebibytes() - before));
    }
  }

  @Test
  public void droppedObjectsLeakNoNativeMemory() throws Exception {
    assumeTrue("needs /proc", Files.exists(STATUS));
    // The heap is resident from the start, and nothing but its own filling starts a collection.
    String output = Support.runJava(
        0, Dropped.class, "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:+DisableExplicitGC");
    // Without the arrays that hashers hold, it grows by over 1 GiB.
    assertTrue(output, Integer.parseInt(output.replaceFirst("(?s).*grew by ", "")) < 256);
  }

  /** Prints the sizes of results that were computed on a small stack. */
  public static final class SmallStack {
    public static void main(String[] arguments) throws Exception {
      Thread thread = new Thread(() -> {
        Manylane.selftest(Options.DEFAULT);
        byte[][] rows = Support.rows(300, 16, 16);
        System.out.print(Algorithm.of("keccak-li").hashBatch(rows).length + " "
            + Algorithm.of("sha3-256").pbkdf2Batch(rows, rows, 2, 8).length + " "
            + Packets.of(Batch.of(rows), Batch.of(rows)).encrypt(rows).length);
      });
      thread.start();
      thread.join();
    }
  }

  @Test
  public void aSmallStackIsEnough() throws Exception {
    assertTrue(Support.runJava(0, SmallStack.class, "-Xss256k").endsWith("300 300 300"));
  }
}
