package manylane;

import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A hash, XOF, MAC or tree hash with all of its parameters. Immutable: any number of threads may
 * share one.
 *
 * <p>It holds no native memory. The library's own object is made for the length of a call, except
 * for the few algorithms without parameters, whose objects are made once and kept.
 */
public final class Algorithm {
  // Arrays are packed and hashed a slice at a time, to bound the memory of their copies. A slice
  // may grow past the first size to get enough rows for the lanes and cores, but not the second.
  private static final int SLICE_BYTES = 4 << 20;
  private static final int MOST_SLICE_BYTES = 64 << 20;
  private static final int SLICE_ROWS = 256;
  private static final int ROW_OVERHEAD = 16;

  private static final Map<String, Algorithm> PLAIN = new ConcurrentHashMap<>();

  private final String name;
  private final int length; // 0 for the default
  private final byte[] key;
  private final byte[] custom;
  private final Options options;
  private final long kept; // the library's object, or 0 if each call makes one
  private final int digestSize;
  private final int blockSize;
  private final int traits;

  private Algorithm(
      String name, int length, byte[] key, byte[] custom, Options options, long kept) {
    this.length = length;
    this.key = key;
    this.custom = custom;
    this.options = options;
    this.kept = kept;
    long handle = kept != 0 ? kept : Native.newAlgorithm(name, length, key, custom);
    try {
      this.name = Native.name(handle);
      this.digestSize = Native.digestSize(handle);
      this.blockSize = Native.blockSize(handle);
      this.traits = Native.traits(handle);
    } finally {
      release(handle);
    }
  }

  /**
   * The algorithm of a name such as "lsh-256-256", "kmac256" or "keccak-li-h9", in any letter case.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Algorithm of(String name) {
    String lower = name.toLowerCase(Locale.ROOT).replace('_', '-');
    Algorithm plain = PLAIN.get(lower);
    if (plain != null) {
      return plain;
    }
    if (!Manylane.algorithms().contains(lower)) {
      return new Algorithm(name, 0, null, null, Options.DEFAULT, 0);
    }
    return PLAIN.computeIfAbsent(lower, Algorithm::newPlain);
  }

  private static Algorithm newPlain(String name) {
    long handle = Native.newAlgorithm(name, 0, null, null);
    return new Algorithm(name, 0, null, null, Options.DEFAULT, handle);
  }

  /** With a digest of this many bytes. For XOFs, KMAC and ParallelHash. */
  public Algorithm withLength(int bytes) {
    requirePositive(bytes, "the length");
    return new Algorithm(name, bytes, key, custom, options, 0);
  }

  /** With a copy of this key, which may be empty. For HMAC and KMAC. */
  public Algorithm withKey(byte[] bytes) {
    return new Algorithm(name, length, bytes.clone(), custom, options, 0);
  }

  /** With a copy of this customisation string. For cSHAKE, KMAC, KT and ParallelHash. */
  public Algorithm withCustom(byte[] bytes) {
    return new Algorithm(name, length, key, bytes.clone(), options, 0);
  }

  /** With another back end or number of threads. */
  public Algorithm withOptions(Options given) {
    return new Algorithm(name, length, key, custom, Objects.requireNonNull(given, "options"), kept);
  }

  /** The full name, in lower case. The length, key and customisation string are no part of it. */
  public String name() { return name; }

  /** In bytes. */
  public int digestSize() { return digestSize; }

  /** In bytes. */
  public int blockSize() { return blockSize; }

  /** The digest, or for a MAC the tag, of one message. */
  public byte[] hash(byte[] message) { return hash(message, message.length); }

  /** A stream. It needs no provider, and computes a MAC too if this algorithm has a key. */
  public MessageDigest newDigest() {
    if (!canStream()) {
      throw new UnsupportedOperationException(
          name + " hashes a list of strings, and a MessageDigest only one");
    }
    if (has(Native.TRAIT_KEYED) && key == null) {
      throw new IllegalStateException(name + " needs a key: call withKey first");
    }
    return new Digest(name.toUpperCase(Locale.ROOT), this);
  }

  /** The digest of each message. */
  public byte[][] hashBatch(byte[][] messages) {
    return inSlices(null, messages, digestSize, this::run);
  }

  /** Puts the digests one after another at the buffer's position, and moves it past them. */
  public void hashBatch(Batch messages, ByteBuffer digests) { into(null, messages, digests); }

  /** The tag of message i under key i. This must be a MAC without a key. */
  public byte[][] macBatch(byte[][] keys, byte[][] messages) {
    requirePairs(keys, "keys", messages, "messages");
    return inSlices(keys, messages, digestSize, this::run);
  }

  /** As {@link #hashBatch(Batch, ByteBuffer)}, with key i for message i. */
  public void macBatch(Batch keys, Batch messages, ByteBuffer tags) {
    into(Objects.requireNonNull(keys, "keys"), messages, tags);
  }

  /** A key of {@code keySize} bytes, by PBKDF2 over the HMAC of this LSH or SHA-3 hash. */
  public byte[] pbkdf2(byte[] password, byte[] salt, int iterations, int keySize) {
    Objects.requireNonNull(password, "the password is null");
    Objects.requireNonNull(salt, "the salt is null");
    return pbkdf2Batch(new byte[][] {password}, new byte[][] {salt}, iterations, keySize)[0];
  }

  /** Derives key i from password i and salt i. */
  public byte[][] pbkdf2Batch(byte[][] passwords, byte[][] salts, int iterations, int keySize) {
    requirePairs(passwords, "passwords", salts, "salts");
    requirePositive(iterations, "the number of iterations");
    requirePositive(keySize, "the key's size");
    return inSlices(passwords, salts, keySize, (secrets, rows, keys) -> {
      long handle = acquire();
      try {
        Native.pbkdf2Batch(handle, secrets, rows, iterations, keys, options);
      } finally {
        release(handle);
      }
    });
  }

  @Override
  public String toString() {
    return name;
  }

  boolean has(int trait) { return (traits & trait) != 0; }

  /** A MessageDigest must not depend on how its input is split, and TupleHash does. */
  boolean canStream() { return !has(Native.TRAIT_TUPLE); }

  byte[] hash(byte[] data, int size) {
    byte[] digest = new byte[digestSize];
    long handle = acquire();
    try {
      Native.hash(handle, data, size, digest, options);
    } finally {
      release(handle);
    }
    return digest;
  }

  /** The address of a new hasher, which the caller must free. */
  long newHasher() {
    long handle = acquire();
    try {
      return Native.newHasher(handle, options);
    } finally {
      release(handle);
    }
  }

  private long acquire() {
    return kept != 0 ? kept : Native.newAlgorithm(name, length, key, custom);
  }

  private void release(long handle) {
    if (handle != kept) {
      Native.freeAlgorithm(handle);
    }
  }

  private void run(Batch keys, Batch messages, Batch digests) {
    long handle = acquire();
    try {
      Native.hashBatch(handle, keys, messages, digests, options);
    } finally {
      release(handle);
    }
  }

  private void into(Batch keys, Batch messages, ByteBuffer digests) {
    if (digests.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    int count = messages.count();
    if ((long) count * digestSize > digests.remaining()) {
      throw new IllegalArgumentException(count + " digests take " + (long) count * digestSize
          + " bytes, but their buffer has " + digests.remaining() + " left");
    }
    run(keys, messages, Batch.strided(digests, digestSize, digestSize, count));
    digests.position(digests.position() + count * digestSize);
  }

  private interface SliceJob {
    void run(Batch secretsOrNull, Batch rows, Batch results);
  }

  private static byte[][] inSlices(byte[][] secrets, byte[][] rows, int resultSize, SliceJob job) {
    byte[][] results = new byte[rows.length][];
    int from = 0;
    do { // once even for no rows, so that an algorithm that cannot do the job is refused
      int to = endOfSlice(secrets, rows, resultSize, from);
      Batch packedRows = Batch.pack(rows, from, to);
      Batch packedSecrets = secrets != null ? Batch.pack(secrets, from, to) : null;
      byte[] output = new byte[(to - from) * resultSize];
      try {
        job.run(packedSecrets, packedRows, Batch.fixed(ByteBuffer.wrap(output), resultSize));
        for (int i = 0; i < to - from; i++) {
          results[from + i] = Arrays.copyOfRange(output, i * resultSize, (i + 1) * resultSize);
        }
      } finally {
        if (packedSecrets != null) {
          packedSecrets.wipe();
          Arrays.fill(output, (byte) 0);
        }
      }
      from = to;
    } while (from < rows.length);
    return results;
  }

  private static int endOfSlice(byte[][] secrets, byte[][] rows, int resultSize, int from) {
    long bytes = 0;
    for (int i = from; i < rows.length; i++) {
      bytes += (long) ROW_OVERHEAD + resultSize + Batch.sizeOf(rows, i);
      bytes += secrets != null ? Batch.sizeOf(secrets, i) : 0;
      if (i > from && bytes > (i - from < SLICE_ROWS ? MOST_SLICE_BYTES : SLICE_BYTES)) {
        return i;
      }
    }
    return rows.length;
  }

  private static void requirePairs(byte[][] first, String what, byte[][] second, String whatFor) {
    if (first.length != second.length) {
      throw new IllegalArgumentException(
          "there are " + first.length + " " + what + " for " + second.length + " " + whatFor);
    }
    for (int i = 0; i < first.length; i++) {
      if (first[i] == null || second[i] == null) {
        throw new NullPointerException(
            "string " + i + " of the " + (first[i] == null ? what : whatFor) + " is null");
      }
    }
  }

  private static void requirePositive(int number, String what) {
    if (number < 1) {
      throw new IllegalArgumentException(what + " must be at least 1, not " + number);
    }
  }
}
