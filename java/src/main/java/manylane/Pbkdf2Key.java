package manylane;

import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.SecretKey;
import javax.crypto.interfaces.PBEKey;
import javax.crypto.spec.SecretKeySpec;

/** A derived key. It equals a SecretKeySpec of the same algorithm and bytes. */
final class Pbkdf2Key implements PBEKey {
  private static final long serialVersionUID = 1;

  private final String algorithm;
  private final char[] password;
  private final byte[] salt;
  private final int iterations;
  private final byte[] key;
  private volatile boolean destroyed;

  /** Takes over the arrays. */
  Pbkdf2Key(String algorithm, char[] password, byte[] salt, int iterations, byte[] key) {
    this.algorithm = algorithm;
    this.password = password;
    this.salt = salt;
    this.iterations = iterations;
    this.key = key;
  }

  @Override
  public String getAlgorithm() {
    return algorithm;
  }

  @Override
  public String getFormat() {
    return "RAW";
  }

  @Override
  public synchronized byte[] getEncoded() {
    requireIntact();
    return key.clone();
  }

  @Override
  public synchronized char[] getPassword() {
    requireIntact();
    return password.clone();
  }

  @Override
  public byte[] getSalt() {
    return salt.clone();
  }

  @Override
  public int getIterationCount() {
    return iterations;
  }

  @Override
  public synchronized void destroy() {
    destroyed = true;
    Arrays.fill(password, '\0');
    Arrays.fill(key, (byte) 0);
  }

  @Override
  public boolean isDestroyed() {
    return destroyed;
  }

  @Override
  public boolean equals(Object other) {
    if (other == this || !(other instanceof SecretKey)) {
      return other == this;
    }
    SecretKey that = (SecretKey) other;
    return !destroyed && !that.isDestroyed() && algorithm.equalsIgnoreCase(that.getAlgorithm())
        && MessageDigest.isEqual(key, that.getEncoded());
  }

  @Override
  public int hashCode() {
    return new SecretKeySpec(key, algorithm).hashCode();
  }

  /** Serialising must not store the password. */
  private Object writeReplace() { return new SecretKeySpec(getEncoded(), algorithm); }

  private void requireIntact() {
    if (destroyed) {
      throw new IllegalStateException("the key was destroyed");
    }
  }
}
