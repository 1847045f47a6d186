package manylane;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The keys, nonces and associated data of a batch of PIPO-EAX packets. A sealed packet is its
 * ciphertext followed by its tag. The settings are immutable.
 *
 * <p>PIPO is for systems that require it, and is no replacement for AES. A key has 16 or 32 bytes,
 * and a nonce must never repeat under one key. So only one call may encrypt with this object or its
 * copies, while any number may decrypt.
 */
public final class Packets {
  private static final int FULL_TAG_SIZE = 8;

  private final Batch keys;
  private final Batch nonces;
  private final AtomicBoolean hasEncrypted;
  // These are set only on a fresh copy.
  private int[] keyIndices;
  private Batch associated;
  private int tagSize = FULL_TAG_SIZE;
  private boolean checkNonces = true;
  private Options options = Options.DEFAULT;

  private Packets(Batch keys, Batch nonces, AtomicBoolean hasEncrypted) {
    this.hasEncrypted = hasEncrypted;
    this.keys = Objects.requireNonNull(keys, "keys");
    this.nonces = Objects.requireNonNull(nonces, "nonces");
  }

  /** Packet i has key i and nonce i. */
  public static Packets of(Batch keys, Batch nonces) {
    NativeLibrary.load();
    return new Packets(keys, nonces, new AtomicBoolean());
  }

  /** The keys are a table, and packet i takes row indices[i] of it. */
  public Packets withKeyIndices(int[] indices) {
    requireOneEach(indices.length, "key indices");
    Packets copy = copy();
    copy.keyIndices = indices.clone();
    return copy;
  }

  /** With data for each packet that is authenticated but not encrypted. */
  public Packets withAssociatedData(Batch data) {
    requireOneEach(data.count(), "strings of associated data");
    Packets copy = copy();
    copy.associated = data;
    return copy;
  }

  /** With tags of 1 to 8 bytes, as both sides have agreed. The default is 8. */
  public Packets withTagSize(int bytes) {
    if (bytes < 1 || bytes > FULL_TAG_SIZE) {
      throw new IllegalArgumentException("a tag has 1 to 8 bytes, not " + bytes);
    }
    Packets copy = copy();
    copy.tagSize = bytes;
    return copy;
  }

  /** Skips the checks for a repeated key and nonce, for nonces that cannot repeat. */
  public Packets withUncheckedNonces() {
    Packets copy = copy();
    copy.checkNonces = false;
    return copy;
  }

  /** With another back end or number of threads. */
  public Packets withOptions(Options given) {
    Packets copy = copy();
    copy.options = Objects.requireNonNull(given, "options");
    return copy;
  }

  /**
   * The sealed packets.
   *
   * @throws IllegalArgumentException if two packets have equal keys and equal nonces
   * @throws IllegalStateException if these nonces have served to encrypt before
   */
  public byte[][] encrypt(byte[][] plaintexts) { return runOnArrays(true, plaintexts); }

  /** Writes sealed packet i to the start of output i. The outputs lie in a direct buffer. */
  public void encrypt(Batch plaintexts, Batch outputs) {
    run(true, plaintexts, requireDirect(outputs));
  }

  /**
   * The plaintexts, with null for a packet that is forged, is shorter than a tag, or has a key
   * index outside the table.
   */
  public byte[][] decrypt(byte[][] sealed) { return runOnArrays(false, sealed); }

  /**
   * Writes plaintext i to the start of output i, and returns whether each packet was authentic.
   * The outputs lie in a direct buffer, and may be the sealed packets themselves. A failed packet's
   * result is zeros, except in place, where it stays as it was.
   */
  public boolean[] decrypt(Batch sealed, Batch outputs) {
    byte[] verdicts = run(false, sealed, requireDirect(outputs));
    boolean[] authentic = new boolean[verdicts.length];
    for (int i = 0; i < verdicts.length; i++) {
      authentic[i] = verdicts[i] == 1;
    }
    return authentic;
  }

  private byte[][] runOnArrays(boolean encrypt, byte[][] inputs) {
    int[] sizes = new int[inputs.length];
    for (int i = 0; i < sizes.length; i++) {
      long size = (long) Batch.sizeOf(inputs, i) + (encrypt ? tagSize : -tagSize);
      sizes[i] = (int) Math.max(0, Math.min(size, Integer.MAX_VALUE));
    }
    Batch outputs = Batch.allocate(sizes);
    Batch packed = Batch.of(inputs);
    try {
      byte[] verdicts = run(encrypt, packed, outputs);
      byte[][] results = new byte[sizes.length][];
      for (int i = 0; i < results.length; i++) {
        results[i] = verdicts[i] == 1 ? outputs.get(i) : null;
      }
      return results;
    } finally {
      (encrypt ? packed : outputs).wipe();
    }
  }

  private byte[] run(boolean encrypt, Batch inputs, Batch outputs) {
    requireOneEach(inputs.count(), "packets");
    // A received packet may name any key, but to encrypt under a missing one is the caller's fault.
    for (int i = 0; encrypt && keyIndices != null && i < keyIndices.length; i++) {
      if (keyIndices[i] < 0 || keyIndices[i] >= keys.count()) {
        throw new IllegalArgumentException("packet " + i + " has the key index " + keyIndices[i]
            + ", but the table has " + keys.count() + " keys");
      }
    }
    byte[] verdicts = new byte[inputs.count()];
    boolean isFirst = encrypt && !hasEncrypted.getAndSet(true);
    if (encrypt && checkNonces && !isFirst) {
      throw new IllegalStateException("these nonces have served to encrypt before, and using them "
          + "again would leak both plaintexts: call Packets.of with new ones");
    }
    try {
      Native.cryptPackets(encrypt, keys, keyIndices, nonces, associated, inputs, outputs, tagSize,
          checkNonces, verdicts, options);
    } catch (IllegalArgumentException e) {
      // A refused call has written nothing.
      if (isFirst) {
        hasEncrypted.set(false);
      }
      throw e;
    }
    return verdicts;
  }

  private Packets copy() {
    Packets copy = new Packets(keys, nonces, hasEncrypted);
    copy.keyIndices = keyIndices;
    copy.associated = associated;
    copy.tagSize = tagSize;
    copy.checkNonces = checkNonces;
    copy.options = options;
    return copy;
  }

  private void requireOneEach(int count, String what) {
    if (count != nonces.count()) {
      throw new IllegalArgumentException(
          "there are " + count + " " + what + " for " + nonces.count() + " nonces");
    }
  }

  private static Batch requireDirect(Batch outputs) {
    if (!outputs.isDirectAndWritable()) {
      throw new IllegalArgumentException("the outputs must lie in a writable direct buffer");
    }
    return outputs;
  }
}
