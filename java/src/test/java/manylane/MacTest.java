package manylane;

import static manylane.Support.PROVIDER;
import static manylane.Support.assertRefused;
import static manylane.Support.bytes;
import static manylane.Support.key;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Provider;
import java.security.Security;
import javax.crypto.Mac;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.IvParameterSpec;
import org.junit.Test;

public class MacTest {
  private static final Algorithm HMAC = Algorithm.of("hmac-lsh-512-256").withKey(bytes(20));

  private static Mac keyed() throws Exception {
    Mac mac = Mac.getInstance("HMAC-LSH-512-256", PROVIDER);
    mac.init(key(bytes(20)));
    return mac;
  }

  @Test
  public void agreesWithTheJdkUnderEachOfItsNames() throws Exception {
    Provider sun = Security.getProvider("SunJCE");
    assumeTrue("this JDK has no HMAC-SHA3", sun.getService("Mac", "HmacSHA3-256") != null);
    int compared = 0;
    for (Object entry : sun.keySet()) {
      String name = entry.toString().replaceFirst("^(Alg\\.Alias\\.)?Mac\\.", "");
      Provider.Service theirs = sun.getService("Mac", name);
      if (theirs == null || !theirs.getAlgorithm().startsWith("HmacSHA3-")) {
        continue;
      }
      assertEquals(theirs.getAlgorithm(), PROVIDER.getService("Mac", name).getAlgorithm());
      Mac ours = Mac.getInstance(name, PROVIDER);
      Mac reference = Mac.getInstance(name, sun);
      assertEquals(reference.getMacLength(), ours.getMacLength());
      for (int size : Support.SIZES) {
        ours.init(key(bytes(size)));
        reference.init(key(bytes(size)));
        assertArrayEquals(name, reference.doFinal(bytes(size)), ours.doFinal(bytes(size)));
      }
      compared++;
    }
    assertTrue(compared >= 12);
  }

  @Test
  public void keepsItsKeyAfterATagAndAfterReset() throws Exception {
    Mac mac = keyed();
    for (int size : Support.SIZES) {
      mac.update(bytes(size));
      mac.reset();
      mac.update(bytes(1)[0]);
      mac.update(Support.buffer(bytes(size), size % 2 == 0));
      assertArrayEquals(HMAC.hash(Support.join(bytes(1), bytes(size))), mac.doFinal());
    }
  }

  @Test
  public void aNewKeyStartsANewMessage() throws Exception {
    Mac mac = Mac.getInstance("HmacLSH-512-256", PROVIDER);
    mac.reset();
    assertThrows(IllegalStateException.class, mac::doFinal);
    mac.init(key(bytes(7)));
    mac.update(bytes(10000));
    byte[] secret = bytes(20);
    mac.init(key(secret));
    assertArrayEquals(bytes(20), secret);
    secret[0]++;
    assertArrayEquals(HMAC.hash(bytes(3)), mac.doFinal(bytes(3)));
  }

  @Test
  public void anEmptyKeyIsAKey() throws Exception {
    Mac mac = keyed();
    mac.init(key(new byte[0]));
    // HMAC pads its key with zeros.
    assertArrayEquals(HMAC.withKey(new byte[1]).hash(bytes(3)), mac.doFinal(bytes(3)));
  }

  @Test
  public void aCloneGoesItsOwnWay() throws Exception {
    for (int size : Support.SIZES) {
      Mac mac = keyed();
      mac.update(bytes(size));
      Mac copy = (Mac) mac.clone();
      mac.init(key(bytes(1)));
      assertArrayEquals(HMAC.hash(Support.join(bytes(size), bytes(2))), copy.doFinal(bytes(2)));
    }
    assertEquals(32, ((Mac) Mac.getInstance("KMAC128", PROVIDER).clone()).getMacLength());
  }

  @Test
  public void aRefusedCallKeepsTheKeyAndTheMessage() throws Exception {
    Mac mac = keyed();
    mac.update(bytes(9));
    byte[] output = new byte[34];
    assertThrows(ShortBufferException.class, () -> mac.doFinal(output, 3));
    assertRefused(InvalidKeyException.class, "SecretKey", () -> mac.init(null));
    assertRefused(InvalidKeyException.class, "its bytes", () -> mac.init(key(null)));
    assertRefused(InvalidAlgorithmParameterException.class, "IvParameterSpec",
        () -> mac.init(key(bytes(1)), new IvParameterSpec(bytes(8))));
    assertRefused(InvalidAlgorithmParameterException.class, "length",
        () -> mac.init(key(bytes(1)), new KmacParameterSpec(16, bytes(1))));
    mac.doFinal(output, 2);
    assertArrayEquals(Support.join(new byte[2], HMAC.hash(bytes(9))), output);
  }
}
