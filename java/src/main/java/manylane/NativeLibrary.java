package manylane;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * Loads the JNI library out of the jar. Each class loader unpacks a copy of its own, since a JVM
 * refuses to load one file for two of them.
 */
final class NativeLibrary {
  private static final String PREFIX = "manylane-jni-";
  private static volatile boolean loaded;

  private NativeLibrary() {}

  /** Not a static initialiser, whose error would name its cause only the first time. */
  static void load() {
    if (!loaded) {
      loadOnce();
    }
  }

  /** The folder of the jar that has this machine's library, such as "linux-x86_64". */
  static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace(" ", "");
    String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
    return (system.startsWith("windows") ? "windows" : system) + "-" + processor;
  }

  private static synchronized void loadOnce() {
    if (loaded) {
      return;
    }
    String installed = System.getProperty("manylane.library");
    if (installed != null) {
      System.load(Paths.get(installed).toAbsolutePath().toString());
    } else {
      loadFromJar();
    }
    loaded = true;
  }

  private static void loadFromJar() {
    String name = System.mapLibraryName("manylane_jni");
    Path folder =
        Paths.get(System.getProperty("manylane.tmpdir", System.getProperty("java.io.tmpdir")))
            .toAbsolutePath();
    // Files.createTempFile would start SecureRandom, which may be what is loading this provider.
    Path file = folder.resolve(PREFIX + Long.toHexString(new Random().nextLong()) + "-" + name);
    String resource = "natives/" + platform() + "/" + name;
    try (InputStream packed = NativeLibrary.class.getResourceAsStream(resource)) {
      if (packed == null) {
        throw new UnsatisfiedLinkError("this manylane jar has no native library for " + platform()
            + ": it lacks manylane/" + resource);
      }
      unpackAndLoad(packed, file);
    } catch (IOException e) {
      throw failure("manylane cannot unpack its native library into " + folder + " (" + e
              + "). Name another folder with -Dmanylane.tmpdir=FOLDER",
          e);
    }
  }

  private static void unpackAndLoad(InputStream packed, Path file) throws IOException {
    OutputStream created = createPrivate(file);
    try {
      try (OutputStream output = created) {
        byte[] piece = new byte[1 << 16];
        for (int size = packed.read(piece); size >= 0; size = packed.read(piece)) {
          output.write(piece, 0, size);
        }
      }
      System.load(file.toString());
    } catch (UnsatisfiedLinkError e) {
      throw failure("manylane cannot load its native library for " + platform() + " ("
              + e.getMessage() + "). If " + file.getParent() + " " + likelyFault(platform())
              + ", name another folder with -Dmanylane.tmpdir=FOLDER",
          e);
    } finally {
      if (!file.toFile().delete()) {
        deleteOldCopies(file.getParent());
      }
    }
  }

  /** Why a folder that took the library may not let it load. The JVM's own error does not say. */
  static String likelyFault(String platform) {
    return platform.startsWith("windows")
        ? "has characters outside the system's code page, or programs may not run from it"
        : "is mounted noexec";
  }

  /** Fails if the name is taken, even by a symbolic link. */
  private static OutputStream createPrivate(Path file) throws IOException {
    FileAttribute<?>[] attributes = {};
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      attributes = new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))};
    }
    return Channels.newOutputStream(Files.newByteChannel(
        file, EnumSet.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), attributes));
  }

  /**
   * Windows cannot delete a library that is loaded, so each run clears up after earlier ones. A
   * young copy may be one that another process is about to load.
   */
  static void deleteOldCopies(Path folder) {
    long oldest = System.currentTimeMillis() - TimeUnit.MINUTES.toMillis(10);
    try (DirectoryStream<Path> copies = Files.newDirectoryStream(folder, PREFIX + "*_jni.dll")) {
      for (Path copy : copies) {
        if (copy.toFile().lastModified() < oldest) {
          copy.toFile().delete();
        }
      }
    } catch (IOException expected) {
      // A folder that cannot be listed is no reason to refuse a library that has loaded.
    }
  }

  private static UnsatisfiedLinkError failure(String message, Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(message);
    error.initCause(cause);
    return error;
  }
}
