package manylane;

import static manylane.Support.PROVIDER;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.crypto.Mac;
import org.junit.Test;

public class VectorsTest {
  private static List<String> named(String pattern, int count) {
    List<String> names = Manylane.algorithms()
                             .stream()
                             .filter(name -> name.matches(pattern))
                             .collect(Collectors.toList());
    assertEquals(count, names.size());
    return names;
  }

  private static byte[][] column(List<Vector> vectors, String field) {
    return vectors.stream().map(vector -> vector.bytes(field)).toArray(byte[][] ::new);
  }

  @Test
  public void digests() throws Exception {
    for (String name : named("(lsh-\\d+|sha3|keccak)-\\d+", 14)) {
      List<Vector> vectors = Vector.of(name);
      MessageDigest digest = MessageDigest.getInstance(name, PROVIDER);
      for (Vector vector : vectors) {
        assertArrayEquals(name, vector.bytes("out"), digest.digest(vector.bytes("msg")));
      }
      assertArrayEquals(
          name, column(vectors, "out"), Algorithm.of(name).hashBatch(column(vectors, "msg")));
    }
  }

  @Test
  public void functionsWithParameters() throws Exception {
    String pattern = "(c?shake|turboshake|kt|kmac(xof)?|parallelhash(xof)?)\\d+|keccak-(li|r.*)";
    for (String name : named(pattern, 18)) {
      for (Vector vector : Vector.of(name)) {
        if (vector.has("name") && !vector.text("name").isEmpty()) {
          continue; // cSHAKE's function name is for NIST's use, and not in this API
        }
        String full = name;
        full += vector.has("height") ? "-h" + vector.text("height") : "";
        full += vector.has("degree") ? "-d" + vector.text("degree") : "";
        full += vector.has("domain") ? "-d" + vector.text("domain") : "";
        full += vector.has("block") ? "-b" + vector.text("block") : "";
        byte[] expected = vector.bytes("out");
        int skip = vector.number("skip");
        Algorithm algorithm = Algorithm.of(full).withLength(skip + expected.length);
        algorithm = vector.has("key") ? algorithm.withKey(vector.bytes("key")) : algorithm;
        algorithm = vector.has("custom") ? algorithm.withCustom(vector.bytes("custom")) : algorithm;
        byte[] digest = algorithm.hash(vector.bytes("msg"));
        assertArrayEquals(full, expected, Arrays.copyOfRange(digest, skip, digest.length));
        assertArrayEquals(full, digest, algorithm.newDigest().digest(vector.bytes("msg")));
      }
    }
  }

  @Test
  public void hmac() throws Exception {
    for (String name : named("hmac-.*", 10)) {
      List<Vector> vectors = Vector.of(name);
      Mac mac = Mac.getInstance(name, PROVIDER);
      for (Vector vector : vectors) {
        mac.init(Support.key(vector.bytes("key")));
        assertArrayEquals(name, vector.bytes("out"), mac.doFinal(vector.bytes("msg")));
      }
      assertArrayEquals(name, column(vectors, "out"),
          Algorithm.of(name).macBatch(column(vectors, "key"), column(vectors, "msg")));
    }
  }

  @Test
  public void kmac() throws Exception {
    for (String name : named("kmac.*", 4)) {
      Mac mac = Mac.getInstance(name, PROVIDER);
      for (Vector vector : Vector.of(name)) {
        byte[] tag = vector.bytes("out");
        mac.init(Support.key(vector.bytes("key")),
            new KmacParameterSpec(tag.length, vector.bytes("custom")));
        assertEquals(tag.length, mac.getMacLength());
        assertArrayEquals(name, tag, mac.doFinal(vector.bytes("msg")));
      }
    }
  }

  @Test
  public void pbkdf2() throws Exception {
    for (String name : named("(lsh|sha3)-.*", 10)) {
      for (Vector vector : Vector.of("pbkdf2-hmac-" + name)) {
        byte[] key = vector.bytes("out");
        assertArrayEquals(name, key,
            Algorithm.of(name).pbkdf2(vector.bytes("key"), vector.bytes("salt"),
                vector.number("iterations"), key.length));
      }
    }
  }

  @Test
  public void packets() throws Exception {
    for (String name : new String[] {"pipo-128-eax", "pipo-256-eax"}) {
      for (Vector vector : Vector.of(name)) {
        Packets packets = Packets.of(Batch.of(vector.bytes("key")), Batch.of(vector.bytes("nonce")))
                              .withAssociatedData(Batch.of(vector.bytes("aad")))
                              .withTagSize(vector.bytes("tag").length);
        byte[][] sealed = {Support.join(vector.bytes("out"), vector.bytes("tag"))};
        if (vector.has("reject")) {
          assertNull(packets.decrypt(sealed)[0]);
        } else {
          byte[][] plain = {vector.bytes("msg")};
          assertArrayEquals(sealed, packets.encrypt(plain));
          assertArrayEquals(plain, packets.decrypt(sealed));
        }
      }
    }
  }
}
