package manylane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static manylane.Support.PROVIDER;
import static manylane.Support.assertRefused;
import static manylane.Support.bytes;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.security.InvalidKeyException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.KeySpec;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.Test;

public class Pbkdf2Test {
  private static final String NAME = "PBKDF2WithHMAC-LSH-256-256";

  private static SecretKeyFactory factory() throws Exception {
    return SecretKeyFactory.getInstance(NAME, PROVIDER);
  }

  private static PBEKeySpec spec(String password, int bits) {
    return new PBEKeySpec(password.toCharArray(), bytes(16), 2, bits);
  }

  /** The first block of RFC 8018, for two iterations. */
  private static byte[] byDefinition(Mac mac, String password) throws Exception {
    mac.init(Support.key(password.getBytes(UTF_8)));
    byte[] first = mac.doFinal(Support.join(bytes(16), new byte[] {0, 0, 0, 1}));
    byte[] second = mac.doFinal(first);
    for (int i = 0; i < first.length; i++) {
      first[i] ^= second[i];
    }
    return first;
  }

  @Test
  public void takesAPasswordAsUtf8() throws Exception {
    String[] names = {"HMAC-LSH-256-256", "HmacLSH-512-384", "HmacSHA3-512", "HMAC-SHA3-224"};
    for (String name : names) {
      Mac mac = Mac.getInstance(name, PROVIDER);
      SecretKeyFactory factory = SecretKeyFactory.getInstance("PBKDF2With" + name, PROVIDER);
      for (String password : new String[] {"", "secret", "비밀번호", "a\0b", "é🔑"}) {
        assertArrayEquals(name + " " + password, byDefinition(mac, password),
            factory.generateSecret(spec(password, 8 * mac.getMacLength())).getEncoded());
      }
    }
  }

  @Test
  public void refusesWhatItCannotDerive() throws Exception {
    assertRefusedSpec("surrogate", spec("a\ud83d", 128));
    assertRefusedSpec("surrogate", spec("\udd11a", 128));
    assertRefusedSpec("multiple of 8", spec("a", 20));
    assertRefusedSpec("salt", new PBEKeySpec(new char[1]));
    assertRefusedSpec("key length", new PBEKeySpec(new char[1], bytes(8), 1));
    assertRefusedSpec("PBEKeySpec", new SecretKeySpec(bytes(8), NAME));
  }

  private static void assertRefusedSpec(String cause, KeySpec spec) {
    assertRefused(InvalidKeySpecException.class, cause, () -> factory().generateSecret(spec));
  }

  @Test
  public void aKeyGivesBackItsSpec() throws Exception {
    SecretKey key = factory().generateSecret(spec("secret", 136));
    assertEquals(key, factory().generateSecret(factory().getKeySpec(key, PBEKeySpec.class)));
    assertNotEquals(key, factory().generateSecret(spec("Secret", 136)));
    assertSame(key, factory().translateKey(key));
    SecretKey plain = new SecretKeySpec(key.getEncoded(), NAME);
    assertThrows(InvalidKeyException.class, () -> factory().translateKey(plain));
    assertThrows(
        InvalidKeySpecException.class, () -> factory().getKeySpec(key, SecretKeySpec.class));
  }

  @Test
  public void aKeyIsStoredWithoutItsPasswordAndCanBeDestroyed() throws Exception {
    SecretKey key = factory().generateSecret(spec("secret", 128));
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (ObjectOutputStream output = new ObjectOutputStream(stored)) {
      output.writeObject(key);
    }
    Object read =
        new ObjectInputStream(new ByteArrayInputStream(stored.toByteArray())).readObject();
    assertEquals(SecretKeySpec.class, read.getClass());
    assertEquals(key, read);
    assertEquals(read, key);
    assertEquals(read.hashCode(), key.hashCode());
    key.destroy();
    assertThrows(IllegalStateException.class, key::getEncoded);
  }
}
