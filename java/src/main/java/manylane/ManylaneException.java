package manylane;

import java.security.ProviderException;

/** A failure that is not the fault of an argument, such as a back end that cannot run here. */
public final class ManylaneException extends ProviderException {
  private static final long serialVersionUID = 1;

  private final String status;

  ManylaneException(String status, String message) {
    super(message);
    this.status = status;
  }

  /** The name of the C API's status, such as "MANYLANE_ERROR_UNAVAILABLE". */
  public String status() { return status; }
}
