package manylane;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.security.InvalidKeyException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.KeySpec;
import java.util.Arrays;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactorySpi;
import javax.crypto.interfaces.PBEKey;
import javax.crypto.spec.PBEKeySpec;

/** PBKDF2 with a password in UTF-8, as in the JDK's own factories. */
final class Pbkdf2Factory extends SecretKeyFactorySpi {
  private final String name;
  private final Algorithm hash;

  Pbkdf2Factory(String name, Algorithm hash) {
    this.name = name;
    this.hash = hash;
  }

  @Override
  protected SecretKey engineGenerateSecret(KeySpec given) throws InvalidKeySpecException {
    if (!(given instanceof PBEKeySpec)) {
      throw new InvalidKeySpecException(name + " needs a PBEKeySpec");
    }
    PBEKeySpec spec = (PBEKeySpec) given;
    byte[] salt = spec.getSalt();
    int iterations = spec.getIterationCount();
    int bits = spec.getKeyLength();
    if (salt == null || iterations < 1 || bits < 1) {
      throw new InvalidKeySpecException(name + " needs a salt, iterations and a key length");
    }
    if (bits % 8 != 0) {
      throw new InvalidKeySpecException(
          "the key length counts bits, and must be a multiple of 8, not " + bits);
    }
    char[] password = spec.getPassword();
    byte[] bytes = {};
    try {
      bytes = utf8(password);
      byte[] key = hash.pbkdf2(bytes, salt, iterations, bits / 8);
      return new Pbkdf2Key(name, password.clone(), salt, iterations, key);
    } finally {
      Arrays.fill(password, '\0');
      Arrays.fill(bytes, (byte) 0);
    }
  }

  @Override
  protected KeySpec engineGetKeySpec(SecretKey key, Class<?> type) throws InvalidKeySpecException {
    if (!(key instanceof PBEKey) || type == null || !type.isAssignableFrom(PBEKeySpec.class)) {
      throw new InvalidKeySpecException(name + " can only turn a PBEKey into a PBEKeySpec");
    }
    PBEKey derived = (PBEKey) key;
    return new PBEKeySpec(derived.getPassword(), derived.getSalt(), derived.getIterationCount(),
        8 * derived.getEncoded().length);
  }

  @Override
  protected SecretKey engineTranslateKey(SecretKey key) throws InvalidKeyException {
    if (!(key instanceof PBEKey) || !name.equalsIgnoreCase(key.getAlgorithm())
        || !"RAW".equalsIgnoreCase(key.getFormat())) {
      throw new InvalidKeyException("the key is not a raw PBEKey of " + name);
    }
    try {
      return key instanceof Pbkdf2Key
          ? key
          : engineGenerateSecret(engineGetKeySpec(key, PBEKeySpec.class));
    } catch (InvalidKeySpecException e) {
      throw new InvalidKeyException(e.getMessage(), e);
    }
  }

  /** String.getBytes would turn half a surrogate pair into "?", and give two passwords one key. */
  private static byte[] utf8(char[] password) throws InvalidKeySpecException {
    ByteBuffer room = ByteBuffer.allocate(3 * password.length);
    try {
      if (StandardCharsets.UTF_8.newEncoder()
              .encode(CharBuffer.wrap(password), room, true)
              .isError()) {
        throw new InvalidKeySpecException("the password is not Unicode: it has a lone surrogate");
      }
      return Arrays.copyOf(room.array(), room.position());
    } finally {
      Arrays.fill(room.array(), (byte) 0);
    }
  }
}
