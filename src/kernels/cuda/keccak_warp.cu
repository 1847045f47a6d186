// Keccak with 25 threads a state, which trade words by shuffles (Lee et al., "Parallel and High
// Speed Hashing in GPU for Telemedicine Applications"). It is for batches too small to fill a GPU.
#include "kernels/cuda/kernels.cuh"

namespace manylane::gpu {
namespace {

// Thread x + 5y holds word (x, y). The last seven of the warp only keep step.
class WarpState {
 public:
  __device__ explicit WarpState(int word)
      : word_(word), rho_(keccak_tables().rho[word]), is_first_(word == 0 ? ~uint64_t{0} : 0) {}

  __device__ uint64_t permute(uint64_t value, int rounds) const {
    const int x = word_ % 5;
    const int y = word_ / 5;
    MANYLANE_KEEP_ROLLED
    for (int first = keccak::kRounds - rounds; first < keccak::kRounds; first += 4) {
#pragma unroll
      for (int i = first; i < first + 4; ++i) {
        const auto in_column = [&](int step) { return fetch(value, (word_ + 5 * step) % 25); };
        const uint64_t parity =
            L::xor3(L::xor3(value, in_column(1), in_column(2)), in_column(3), in_column(4));
        value = L::xor3(value, fetch(parity, (x + 4) % 5), L::rotl<1>(fetch(parity, (x + 1) % 5)));
        value = rotate_by_rho(value);
        const auto in_row = [&](int step) {
          return fetch(value, keccak::pi_source((x + step) % 5, y));
        };
        value = L::chi(in_row(0), in_row(1), in_row(2)) ^
                (keccak_tables().round_constants[i] & is_first_);
      }
    }
    return value;
  }

 private:
  using L = Thread<uint64_t>;

  static __device__ uint64_t fetch(uint64_t value, int word) {
    return __shfl_sync(kWholeWarp, value, word);
  }

  __device__ uint64_t rotate_by_rho(uint64_t value) const {
    const uint32_t low = rho_ < 32 ? low_half(value) : high_half(value);
    const uint32_t high = rho_ < 32 ? high_half(value) : low_half(value);
    return join(funnel_left(high, low, rho_ % 32), funnel_left(low, high, rho_ % 32));
  }

  int word_;
  int rho_;
  uint64_t is_first_;
};

// The word at the cursor, where the message has `left` bytes to go, and then its trailer.
__device__ uint64_t read_bytewise(const HashLaunch& launch, Cursor cursor, int64_t left) {
  uint64_t word = 0;
  // No branch between the loads, so that they travel together.
#pragma unroll
  for (int i = 0; i < 8; ++i) word |= uint64_t{i < left ? cursor.byte(i) : uint8_t{0}} << 8 * i;
  MANYLANE_KEEP_ROLLED
  for (int64_t i = greater<int64_t>(left, 0);
       i < lesser<int64_t>(left + int64_t{sizeof(Trailer)}, 8); ++i) {
    const int64_t past = i - left;
    word |= uint64_t{launch.trailer.words[past / 4] >> past % 4 * 8 & 0xff} << 8 * i;
  }
  return word;
}

__global__ void __launch_bounds__(kBlockThreads)
    warp_kernel(const __grid_constant__ HashLaunch launch) {
  const HashJob& job = launch.job;
  const size_t index = thread_index() / kWarpSize;
  if (index >= launch.count) return;
  const auto [messages, own] = launch.locate(index);
  if (messages.size_of(own) >= launch.skip_size) return;
  const int lane = static_cast<int>(threadIdx.x % kWarpSize);
  const int word = lesser(lane, keccak::kWords - 1);
  const int rate = job.scheme.block_size;
  const bool in_rate = 8 * lane < rate;
  const WarpState state(word);
  uint64_t value = job.starts != nullptr ? job.starts[index].words[word] : job.start.words[word];

  Cursor cursor(messages, messages[own]);
  cursor.advance(messages, 8 * word);
  auto left = static_cast<int64_t>(messages.size_of(own));
  // A word that one load can bring is asked for a block ahead. Nothing may touch it before it is
  // needed, or the warp waits for it there.
  const auto is_plain = [&] {
    return in_rate && left >= 8 * word + 8 && cursor.address() % 8 == 0;
  };
  Unit<8> ahead{};
  if (is_plain()) ahead = load_unit<8>(cursor.address());
  while (left >= launch.least_left) {
    if (is_plain()) {
      value ^= join(ahead.words[0], ahead.words[1]);
    } else if (in_rate) {
      value ^= read_bytewise(launch, cursor, left - 8 * word);
    }
    left -= rate;
    if (job.ends == nullptr && left < launch.least_left && 8 * lane == rate - 8) {
      value ^= uint64_t{1} << 63;
    }
    cursor.advance(messages, rate);
    if (is_plain()) ahead = load_unit<8>(cursor.address());
    value = state.permute(value, job.scheme.rounds);
  }

  if (job.ends != nullptr) {
    if (lane < keccak::kWords) job.ends[index].words[lane] = value;
    return;
  }
  uint8_t* const digest = job.digests + index * job.digest_size;
  for (size_t done = 0;; value = state.permute(value, job.scheme.rounds)) {
    for (size_t i = 0, at = done + 8 * lane; in_rate && i < 8 && at < job.digest_size; ++i, ++at) {
      digest[at] = static_cast<uint8_t>(value >> 8 * i);
    }
    done += rate;
    if (done >= job.digest_size) return;
  }
}

}  // namespace

void launch_warps(const HashLaunch& launch, Stream stream) {
  launch_threads(warp_kernel, launch.count * kWarpSize, stream, launch);
}

}  // namespace manylane::gpu
