package manylane;

import static manylane.Support.runJava;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotSame;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeFalse;

import java.io.File;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Collections;
import javax.crypto.Mac;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class NativeLibraryTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private static void assertContains(String text, String part) {
    assertTrue(text, text.contains(part));
  }

  /** Tries each way in, and prints the errors. */
  public static final class EveryEntry {
    public static void main(String[] arguments) {
      for (Runnable entry :
          Arrays.<Runnable>asList(ManylaneProvider::new, Manylane::cpuBackend,
              ()
                  -> Algorithm.of("kt128"),
              () -> Packets.of(Batch.of(), Batch.of()), () -> Options.DEFAULT.withBackend("cpu"))) {
        try {
          entry.run();
        } catch (UnsatisfiedLinkError e) {
          System.out.println(e.getMessage());
        }
      }
    }
  }

  @Test
  public void aPlatformWithNoLibraryIsNamedEveryTime() throws Exception {
    String output = runJava(0, EveryEntry.class, "-Dos.arch=sparcv9");
    assertEquals(output, 5, output.split("has no native library for \\w+-sparcv9").length - 1);
  }

  @Test
  public void leavesNoFileBehind() throws Exception {
    assumeFalse("Windows cannot delete it", NativeLibrary.platform().startsWith("windows"));
    String output = runJava(0, Manylane.class, "-Dmanylane.tmpdir=" + folder.getRoot());
    assertContains(output, "the self-test passed");
    assertArrayEquals(new String[0], folder.getRoot().list());
  }

  @Test
  public void aFolderThatCannotBeWrittenIsNamed() throws Exception {
    File missing = new File(folder.getRoot(), "missing");
    String output = runJava(1, Manylane.class, "-Djava.io.tmpdir=" + missing);
    assertContains(output, "cannot unpack its native library into " + missing);
    assertContains(output, "-Dmanylane.tmpdir");
  }

  @Test
  public void theAdviceOnAFailedLoadFitsTheSystem() {
    assertContains(NativeLibrary.likelyFault("linux-aarch64"), "noexec");
    assertContains(NativeLibrary.likelyFault("windows-x86_64"), "code page");
  }

  @Test
  public void anInstalledLibraryNeedsNoFolder() throws Exception {
    String name = System.mapLibraryName("manylane_jni");
    File installed = new File(folder.getRoot(), name);
    String resource = "natives/" + NativeLibrary.platform() + "/" + name;
    try (InputStream packed = Manylane.class.getResourceAsStream(resource)) {
      Files.copy(packed, installed.toPath());
    }
    assertContains(
        runJava(0, Manylane.class, "-Dmanylane.library=" + installed, "-Dmanylane.tmpdir=missing"),
        "the self-test passed");
  }

  @Test
  public void onlyOldCopiesOfOursAreClearedUp() throws Exception {
    String young = "manylane-jni-1-manylane_jni.dll";
    folder.newFile(young);
    assertTrue(folder.newFile("manylane-jni-2-manylane_jni.dll").setLastModified(1000));
    assertTrue(folder.newFile("other_jni.dll").setLastModified(1000));
    NativeLibrary.deleteOldCopies(folder.getRoot().toPath());
    String[] left = folder.getRoot().list();
    Arrays.sort(left);
    assertArrayEquals(new String[] {young, "other_jni.dll"}, left);
  }

  /** A temporary file needs SecureRandom, whose search for a provider loads ours. */
  public static final class Configured {
    public static void main(String[] arguments) throws Exception {
      Files.delete(Files.createTempFile("test", null));
      System.out.print(Mac.getInstance("HMAC-LSH-256-256").getProvider().getName());
    }
  }

  @Test
  public void theSecurityPropertiesCanNameTheProvider() throws Exception {
    File properties = folder.newFile();
    Files.write(properties.toPath(),
        Collections.singleton("security.provider.1=manylane.ManylaneProvider\n"
            + "security.provider.2=sun.security.provider.Sun"));
    String output = runJava(0, Configured.class, "-Djava.security.properties=" + properties);
    assertTrue(output, output.endsWith("manylane"));
  }

  /** Hashes, on the pool's threads too, with classes from a loader of its own. */
  private static WeakReference<ClassLoader> useInAnotherLoader() throws Exception {
    URL classes = Manylane.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
      Class<?> type = loader.loadClass("manylane.Algorithm");
      assertNotSame(Algorithm.class, type);
      Object algorithm = type.getMethod("of", String.class).invoke(null, "kt128");
      MessageDigest digest = (MessageDigest) type.getMethod("newDigest").invoke(algorithm);
      byte[] message = Support.bytes(4 << 20);
      assertArrayEquals(Algorithm.of("kt128").hash(message), digest.digest(message));
      digest.update(message);
      return new WeakReference<>(loader);
    }
  }

  @Test
  public void classLoadersComeAndGo() throws Exception {
    for (int round = 0; round < 3; round++) {
      WeakReference<ClassLoader> loader = useInAnotherLoader();
      for (int tries = 0; tries < 50 && loader.get() != null; tries++) {
        System.gc();
        Thread.sleep(10);
      }
      assertNull("something keeps the loader alive", loader.get());
    }
  }
}
