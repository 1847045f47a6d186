// The GPU back end of a CPU-only build. No device can be named, so only devices() is ever reached.
#include "kernels/cuda/key_blocks.hpp"
#include "kernels/pipo/gpu.hpp"
#include "kernels/slh_dsa/gpu.hpp"
#include "support/error.hpp"

namespace manylane::gpu {
namespace {

[[noreturn]] void refuse_absent() {
  throw Error(MANYLANE_ERROR_UNAVAILABLE,
              "cuda: this is a CPU-only build; build again with nvcc on the PATH");
}

}  // namespace

std::span<const manylane_gpu> devices() { refuse_absent(); }
uint64_t context_id(int) { return 0; }
Stream create_stream(int) { refuse_absent(); }
void destroy_stream(Stream) noexcept {}
void synchronize(Stream) { refuse_absent(); }
bool finished(Stream) noexcept { return true; }
void order(Stream, Stream) { refuse_absent(); }
void* allocate(size_t, Stream) { refuse_absent(); }
void release(void*, Stream) noexcept {}
void release_after_reset(void*, int) noexcept {}
void trim(int) {}
void* allocate_pinned(size_t, int) { refuse_absent(); }
void release_pinned(void*, int) noexcept {}
bool is_pinned(const void*, size_t, Stream) { return false; }
Memory memory_of(const void*, int) { refuse_absent(); }
void copy(void*, const void*, size_t, Stream) { refuse_absent(); }
void copy_rows(void*, size_t, const void*, size_t, size_t, size_t, Stream) { refuse_absent(); }
void copy_many(const Copy*, size_t, Stream) { refuse_absent(); }
void zero(void*, size_t, Stream) { refuse_absent(); }
OffsetReport inspect_offsets(const Messages&, size_t, size_t, Stream) { refuse_absent(); }
void launch(const HashJob&, Stream, size_t) { refuse_absent(); }
void launch_on_each(const HashJob&, std::span<const Bytes>, Stream) { refuse_absent(); }
void launch(const Pbkdf2Job&, Stream) { refuse_absent(); }
void launch(const KeyBlocksJob&, Stream) { refuse_absent(); }
void launch(const slh_dsa::HashStep&, Stream) { refuse_absent(); }
void launch(const slh_dsa::CopyStep&, Stream) { refuse_absent(); }
void launch(const PipoJob&, Stream, PipoForm) { refuse_absent(); }
void launch(const PipoChainJob&, Stream) { refuse_absent(); }
void launch(const PipoPacketJob&, Stream) { refuse_absent(); }
void launch(const pipo::NonceSearchJob&, Stream) { refuse_absent(); }
void launch(const pipo::CounterSearchJob&, Stream) { refuse_absent(); }

}  // namespace manylane::gpu
