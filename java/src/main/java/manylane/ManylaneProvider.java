package manylane;

import java.security.InvalidParameterException;
import java.security.Provider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * The JCA provider "manylane": MessageDigest, Mac and PBKDF2 for LSH and the Keccak family.
 *
 * <pre>
 * Security.addProvider(new ManylaneProvider());
 * MessageDigest.getInstance("LSH-256-256");
 * Mac.getInstance("HMAC-LSH-256-256");
 * SecretKeyFactory.getInstance("PBKDF2WithHMAC-LSH-256-256");
 * </pre>
 */
public final class ManylaneProvider extends Provider {
  private static final long serialVersionUID = 1;

  // NIST numbers these in this order, from 2.16.840.1.101.3.4.2.7.
  private static final List<String> NUMBERED =
      Arrays.asList("sha3-224", "sha3-256", "sha3-384", "sha3-512", "shake128", "shake256",
          "hmac-sha3-224", "hmac-sha3-256", "hmac-sha3-384", "hmac-sha3-512");

  /**
   * With the default options.
   *
   * @throws UnsatisfiedLinkError if the native library cannot be loaded
   */
  public ManylaneProvider() { this(Options.DEFAULT); }

  /** With a back end, or a limit on the threads of a tree hash. */
  @SuppressWarnings("deprecation") // Java 8 has no other constructor
  public ManylaneProvider(Options options) {
    super("manylane", Double.parseDouble(Manylane.version().replaceFirst("\\.[^.]*$", "")),
        "manylane " + Manylane.version() + " (LSH and Keccak digests, HMAC, KMAC, PBKDF2)");
    for (String name : Manylane.algorithms()) {
      Algorithm algorithm = Algorithm.of(name).withOptions(options);
      if (algorithm.has(Native.TRAIT_KEYED)) {
        add("Mac", namesOf(name), KeyedDigest.class, () -> new KeyedDigest(algorithm));
      } else if (algorithm.canStream()) {
        List<String> names = namesOf(name);
        add("MessageDigest", names, Digest.class, () -> new Digest(names.get(0), algorithm));
      }
      if (name.startsWith("hmac-")) {
        addPbkdf2(name, Algorithm.of(name.substring("hmac-".length())).withOptions(options));
      }
    }
  }

  /** The JDK's name where it has one, and otherwise ours in upper case; then the aliases. */
  private static List<String> namesOf(String name) {
    String upper = name.toUpperCase(Locale.ROOT);
    List<String> names = new ArrayList<>(Arrays.asList(upper));
    if (name.startsWith("hmac-")) {
      names.add(name.contains("sha3") ? 0 : 1, upper.replace("HMAC-", "Hmac"));
    } else if (name.startsWith("shake")) {
      names.add(0, upper + "-" + 8 * Algorithm.of(name).digestSize());
    }
    if (NUMBERED.contains(name)) {
      String identifier = "2.16.840.1.101.3.4.2." + (7 + NUMBERED.indexOf(name));
      names.addAll(Arrays.asList(identifier, "OID." + identifier));
    }
    return names;
  }

  private void addPbkdf2(String hmac, Algorithm hash) {
    List<String> macs = namesOf(hmac);
    List<String> names = Arrays.asList("PBKDF2With" + macs.get(0), "PBKDF2With" + macs.get(1));
    add("SecretKeyFactory", names, Pbkdf2Factory.class,
        () -> new Pbkdf2Factory(names.get(0), hash));
  }

  private <T> void add(String type, List<String> names, Class<T> kind, Supplier<T> maker) {
    List<String> aliases = names.subList(1, names.size());
    putService(new Service(this, type, names.get(0), kind.getName(), aliases, null) {
      @Override
      public Object newInstance(Object parameter) {
        if (parameter != null) {
          throw new InvalidParameterException(type + " takes no constructor parameter");
        }
        return maker.get();
      }
    });
  }
}
