package manylane;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A long message in progress: the only Java object that owns native memory.
 *
 * <p>Its {@link Digest} frees it when the message ends. One that is dropped before that is freed
 * after the collector has found it, by the next thread that makes a hasher. A thread of our own
 * would keep the class loader alive, and could fall behind.
 *
 * <p>The methods are synchronized so that threads that wrongly share a digest cannot corrupt the
 * native heap.
 */
final class Hasher {
  // The collector runs when the Java heap fills, and knows nothing of native memory. So a hasher
  // holds an array at least as large as its native state, and dropped hashers fill the heap first.
  // A tree's state grows with its message, usually up to 512 KiB a thread.
  private static final int LEAST_BALLAST = 4 << 10;
  private static final int MOST_BALLAST = 4 << 20;

  private static final ReferenceQueue<Hasher> DROPPED = new ReferenceQueue<>();
  private static final Set<Claim> CLAIMS = ConcurrentHashMap.newKeySet();

  private static final class Claim extends PhantomReference<Hasher> {
    private volatile long address; // 0 before the hasher is made, and once it is freed

    Claim(Hasher owner) {
      super(owner, DROPPED);
      CLAIMS.add(this);
    }

    void free() {
      if (CLAIMS.remove(this)) {
        Native.freeHasher(address);
        address = 0;
        clear();
      }
    }
  }

  private final Claim claim;
  private final boolean grows;
  private byte[] ballast;
  private long absorbed;

  private Hasher(boolean grows, int ballastSize) {
    for (Reference<?> dropped = DROPPED.poll(); dropped != null; dropped = DROPPED.poll()) {
      ((Claim) dropped).free();
    }
    this.grows = grows;
    this.ballast = new byte[ballastSize];
    this.claim = new Claim(this);
  }

  static Hasher start(Algorithm algorithm) {
    Hasher hasher = new Hasher(algorithm.has(Native.TRAIT_TREE), LEAST_BALLAST);
    hasher.claim.address = algorithm.newHasher();
    return hasher;
  }

  synchronized Hasher copy() {
    Hasher copy = new Hasher(grows, ballast.length);
    copy.absorbed = absorbed;
    copy.claim.address = Native.copyHasher(this, claim.address);
    return copy;
  }

  /** Takes bytes of a byte[] or of a direct ByteBuffer. */
  synchronized void update(Object base, int offset, int size) {
    absorbed += size;
    if (grows && ballast.length < Math.min(absorbed, MOST_BALLAST)) {
      ballast = new byte[(int) Math.min(2 * absorbed, MOST_BALLAST)];
    }
    Native.update(this, claim.address, base, offset, size);
  }

  synchronized void finish(byte[] digest) { Native.finish(this, claim.address, digest); }

  synchronized void free() { claim.free(); }
}
