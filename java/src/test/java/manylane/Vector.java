package manylane;

import static org.junit.Assert.assertFalse;
import static org.junit.Assume.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A line of a file in $MANYLANE_VECTORS, whose format tests/support/vectors.hpp describes. */
final class Vector {
  private static final Pattern FIELD = Pattern.compile("\"(\\w+)\":\"?([\\w:-]*)");
  private static final int LONGEST = 2 << 20;

  private final Map<String, String> fields = new HashMap<>();

  private Vector(String line) {
    for (Matcher field = FIELD.matcher(line); field.find();) {
      fields.put(field.group(1), field.group(2));
    }
  }

  /** All of an algorithm's, less those with the longest messages. */
  static List<Vector> of(String algorithm) throws IOException {
    String folder = System.getenv("MANYLANE_VECTORS");
    assumeTrue("MANYLANE_VECTORS is not set", folder != null && !folder.isEmpty());
    List<Vector> vectors = new ArrayList<>();
    for (String origin : new String[] {"public", "generated"}) {
      Path file = Paths.get(folder, origin, algorithm + ".jsonl");
      if (Files.exists(file)) {
        Files.readAllLines(file).forEach(line -> vectors.add(new Vector(line)));
      }
    }
    vectors.removeIf(Vector::isLong);
    assertFalse("no vectors for " + algorithm, vectors.isEmpty());
    return vectors;
  }

  boolean has(String field) { return fields.containsKey(field); }

  String text(String field) { return fields.get(field); }

  int number(String field) { return has(field) ? Integer.parseInt(text(field)) : 0; }

  byte[] bytes(String field) {
    String[] parts = text(field).split(":");
    if (parts.length == 1) {
      return fromHex(parts[0]);
    }
    byte[] unit = parts[0].equals("rep") ? fromHex(parts[1]) : null;
    int period = unit != null ? unit.length : Integer.parseInt(parts[1]);
    byte[] bytes = new byte[Integer.parseInt(parts[2])];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = unit != null ? unit[i % period] : (byte) (i % period);
    }
    return bytes;
  }

  private boolean isLong() {
    String[] parts = fields.getOrDefault("msg", "").split(":");
    return parts.length == 3 && Long.parseLong(parts[2]) > LONGEST;
  }

  private static byte[] fromHex(String hex) {
    byte[] bytes = new byte[hex.length() / 2];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) Integer.parseInt(hex.substring(2 * i, 2 * i + 2), 16);
    }
    return bytes;
  }
}
