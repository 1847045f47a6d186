package manylane;

import java.util.Objects;

/** Where calls run. A result never depends on it. Immutable. */
public final class Options {
  /** The back end of $MANYLANE_BACKEND, or else "auto", on all cores. */
  public static final Options DEFAULT = new Options(null, 0);

  // The native code reads these.
  private final String backend;
  private final int threads;

  private Options(String backend, int threads) {
    this.backend = backend;
    this.threads = threads;
  }

  /**
   * With a back end such as "avx2", "cpu", "cuda" or "auto".
   *
   * @throws ManylaneException if it cannot run here
   */
  public Options withBackend(String name) {
    NativeLibrary.load();
    Native.checkBackend(Objects.requireNonNull(name, "name"));
    return new Options(name, threads);
  }

  /** With at most this many threads for a call, the caller's included. 0 is the default. */
  public Options withThreads(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("the number of threads is negative: " + count);
    }
    return new Options(backend, count);
  }
}
