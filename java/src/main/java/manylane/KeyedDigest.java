package manylane;

import java.nio.ByteBuffer;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.spec.AlgorithmParameterSpec;
import javax.crypto.MacSpi;
import javax.crypto.SecretKey;

/** HMAC and KMAC. The class Mac checks offsets and room, and that a key was given. */
final class KeyedDigest extends MacSpi implements Cloneable {
  private final Algorithm unkeyed;
  private Digest digest; // null until there is a key

  KeyedDigest(Algorithm unkeyed) { this.unkeyed = unkeyed; }

  @Override
  protected int engineGetMacLength() {
    return digest != null ? digest.getDigestLength() : unkeyed.digestSize();
  }

  @Override
  protected void engineInit(Key key, AlgorithmParameterSpec parameters)
      throws InvalidKeyException, InvalidAlgorithmParameterException {
    Algorithm algorithm = with(parameters);
    if (!(key instanceof SecretKey)) {
      throw new InvalidKeyException(unkeyed + " needs a SecretKey");
    }
    byte[] bytes = key.getEncoded();
    if (bytes == null) {
      throw new InvalidKeyException("the key does not give out its bytes");
    }
    // The bytes are not wiped, since some classes of key give out their own array.
    Digest keyed = new Digest(unkeyed.name(), algorithm.withKey(bytes));
    engineReset();
    digest = keyed;
  }

  @Override
  protected void engineUpdate(byte input) {
    digest.update(input);
  }

  @Override
  protected void engineUpdate(byte[] input, int offset, int size) {
    digest.update(input, offset, size);
  }

  @Override
  protected void engineUpdate(ByteBuffer input) {
    digest.update(input);
  }

  @Override
  protected byte[] engineDoFinal() {
    return digest.digest();
  }

  @Override
  protected void engineReset() {
    if (digest != null) {
      digest.reset();
    }
  }

  @Override
  public KeyedDigest clone() throws CloneNotSupportedException {
    KeyedDigest copy = (KeyedDigest) super.clone();
    copy.digest = digest != null ? digest.clone() : null;
    return copy;
  }

  private Algorithm with(AlgorithmParameterSpec parameters)
      throws InvalidAlgorithmParameterException {
    if (parameters == null) {
      return unkeyed;
    }
    if (!(parameters instanceof KmacParameterSpec)) {
      throw new InvalidAlgorithmParameterException(
          unkeyed + " does not take a " + parameters.getClass().getName());
    }
    KmacParameterSpec kmac = (KmacParameterSpec) parameters;
    try {
      return unkeyed.withLength(kmac.getLength()).withCustom(kmac.getCustom());
    } catch (IllegalArgumentException e) {
      throw new InvalidAlgorithmParameterException(e.getMessage(), e);
    }
  }
}
