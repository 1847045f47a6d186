package manylane;

import java.security.spec.AlgorithmParameterSpec;

/** The parameters of KMAC, for {@code Mac.init}. */
public final class KmacParameterSpec implements AlgorithmParameterSpec {
  private final int length;
  private final byte[] custom;

  /** The tag's length in bytes, and the customisation string, which may be empty. */
  public KmacParameterSpec(int length, byte[] custom) {
    this.length = length;
    this.custom = custom.clone();
  }

  /** In bytes. */
  public int getLength() { return length; }

  /** A copy of the customisation string. */
  public byte[] getCustom() { return custom.clone(); }
}
