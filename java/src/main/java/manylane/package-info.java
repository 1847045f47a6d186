/**
 * LSH, the Keccak family and PIPO, computed by the manylane library.
 *
 * <p>{@link manylane.ManylaneProvider} serves the JCA. {@link manylane.Algorithm} hashes batches,
 * and {@link manylane.Packets} encrypts and decrypts them. Nothing has to be closed.
 */
package manylane;
