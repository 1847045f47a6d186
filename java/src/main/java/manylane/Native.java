package manylane;

import java.nio.charset.StandardCharsets;

/** The C API. {@link NativeLibrary#load} must have returned before any of it is called. */
final class Native {
  // From manylane/hash.h.
  static final int TRAIT_KEYED = 4;
  static final int TRAIT_TREE = 16;
  static final int TRAIT_TUPLE = 32;

  private Native() {}

  /** The native methods throw through this. */
  private static void fail(int status, byte[] utf8) {
    String message = new String(utf8, StandardCharsets.UTF_8);
    String name = statusName(status);
    switch (name) {
      case "MANYLANE_ERROR_ARGUMENT":
      case "MANYLANE_ERROR_ALGORITHM":
      case "MANYLANE_ERROR_BACKEND":
      case "MANYLANE_ERROR_OFFSETS":
      case "MANYLANE_ERROR_LIMIT": throw new IllegalArgumentException(message);
      case "MANYLANE_ERROR_MEMORY": throw new OutOfMemoryError(message);
      default: throw new ManylaneException(name, message);
    }
  }

  static native String version();
  static native String cpuBackend();
  static native String algorithmList(int index);
  static native String statusName(int status);
  static native void checkBackend(String name);
  static native void selftest(Options options);

  static native long newAlgorithm(String name, int length, byte[] key, byte[] custom);
  static native void freeAlgorithm(long algorithm);
  static native String name(long algorithm);
  static native int digestSize(long algorithm);
  static native int blockSize(long algorithm);
  static native int traits(long algorithm);

  static native void hash(long algorithm, byte[] data, int size, byte[] digest, Options options);
  static native void hashBatch(
      long algorithm, Batch keysOrNull, Batch messages, Batch digests, Options options);
  static native void pbkdf2Batch(
      long algorithm, Batch passwords, Batch salts, int iterations, Batch keys, Options options);

  // An argument of a native method stays reachable until the method returns. So passing the owner
  // does the work of Reference.reachabilityFence, which Java 8 lacks.
  static native long newHasher(long algorithm, Options options);
  static native void freeHasher(long hasher);
  static native long copyHasher(Hasher owner, long hasher);
  static native void update(Hasher owner, long hasher, Object base, int offset, int size);
  static native void finish(Hasher owner, long hasher, byte[] digest);

  static native void cryptPackets(boolean encrypt, Batch keys, int[] keyIndices, Batch nonces,
      Batch associated, Batch inputs, Batch outputs, int tagSize, boolean checkNonces,
      byte[] verdicts, Options options);
}
