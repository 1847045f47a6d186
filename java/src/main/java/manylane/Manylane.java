package manylane;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What the library is, and what it can do on this machine. */
public final class Manylane {
  private Manylane() {}

  /** The native library's version. */
  public static String version() {
    NativeLibrary.load();
    return Native.version();
  }

  /** The back end that "cpu" stands for here, such as "avx2". */
  public static String cpuBackend() {
    NativeLibrary.load();
    return Native.cpuBackend();
  }

  /** The names that {@link Algorithm#of} takes, with default parameters left out. */
  public static List<String> algorithms() {
    NativeLibrary.load();
    List<String> names = new ArrayList<>();
    for (String name = Native.algorithmList(0); name != null;
         name = Native.algorithmList(names.size())) {
      names.add(name);
    }
    return names;
  }

  /** Checks known answers on the back end that the options name, and throws if one is wrong. */
  public static void selftest(Options options) {
    NativeLibrary.load();
    Native.selftest(Objects.requireNonNull(options, "options"));
  }

  /** For {@code java -jar}: shows whether the jar works on this machine. */
  public static void main(String[] arguments) {
    selftest(Options.DEFAULT);
    System.out.println("manylane " + version() + " on " + NativeLibrary.platform() + ", back end "
        + cpuBackend() + ": the self-test passed");
  }
}
