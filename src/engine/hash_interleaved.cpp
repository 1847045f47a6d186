#include "engine/hash_interleaved.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/buffer.hpp"
#include "engine/hash_work.hpp"
#include "engine/slot.hpp"
#include "engine/steps.hpp"

namespace manylane::engine {
namespace {

// A round is long enough to make the states' own trip cheap, and short enough that a staging buffer
// holds hundreds of messages.
constexpr size_t kRoundBytesPerMessage = size_t{32} << 10;
constexpr size_t kLeastRoundSize = size_t{32} << 20;

// Of rounds that overlap, only the last one's kernel adds to the time of the uploads.
constexpr size_t kOverlappingRounds = 16;
constexpr size_t kLeastOverlappingRoundSize = size_t{2} << 20;
constexpr size_t kRoundsInFlight = 3;

// The shortest round that gives every message whole blocks.
size_t shortest_round(const HashJob& job) {
  const size_t block_size = job.scheme.block_size;
  return block_size / std::gcd(job.messages.length, block_size) * job.messages.period;
}

size_t round_size_near(size_t wanted, const HashJob& job) {
  const size_t unit = shortest_round(job);
  return std::max<size_t>(wanted / unit, 1) * unit;
}

void for_each_round(HashJob rest, size_t round_size, State* states,
                    FunctionRef<void(const HashJob&)> run_round) {
  while (rest.messages.size > round_size) {
    HashJob round = rest;
    round.messages.size = round_size;
    round.suffix = {};
    round.digests = nullptr;
    round.ends = states;
    run_round(round);
    rest.starts = states;
    rest.messages.data += round_size;
    rest.messages.size -= round_size;
  }
  run_round(rest);
}

// Each round's messages are shared out among the processors, and its states come back.
void run_rounds_in_turn(const HashJob& job, const Options& options) {
  const Messages& messages = job.messages;
  const size_t wanted =
      std::max(kRoundBytesPerMessage / messages.length * messages.period, kLeastRoundSize);
  const size_t round_size = round_size_near(wanted, job);
  if (messages.size < round_size + messages.period) return run(HashWork(job), options);

  const Buffer own_states(job.ends == nullptr ? messages.count * sizeof(State) : 0, options);
  Steps steps(options, messages.size);
  State* const states = job.ends != nullptr ? job.ends : own_states.data<State>();
  for_each_round(job, round_size, states, [&](const HashJob& round) {
    steps.run(round.messages.size, [&](const Options& step) { run(HashWork(round), step); });
  });
}

class BorrowedSlot {
 public:
  BorrowedSlot(int device, const Options& options)
      : slot_(Slot::acquire(device, Slot::size_for(options.gpu_budget))), secret_(options.secret) {
    slot_->clear();
  }
  BorrowedSlot(const BorrowedSlot&) = delete;
  BorrowedSlot& operator=(const BorrowedSlot&) = delete;
  ~BorrowedSlot() {
    if (slot_->settle(secret_)) Slot::put_back(std::move(slot_));
  }

  Slot* operator->() const { return slot_.get(); }

 private:
  std::unique_ptr<Slot> slot_;
  bool secret_;
};

// The states stay on the GPU, which hashes each round while the next ones are uploaded.
void run_rounds_overlapped(const HashJob& job, size_t round_size, int device,
                           const Options& options) {
  const size_t count = job.messages.count;
  const BorrowedSlot home(device, options);  // outlives the kernels that use its memory
  const BorrowedSlot ring[kRoundsInFlight] = {
      {device, options}, {device, options}, {device, options}};

  const size_t states_size = count * sizeof(State);
  auto* const states = reinterpret_cast<State*>(
      job.starts != nullptr ? home->upload(job.starts, states_size) : home->reserve(states_size));
  HashJob placed = job;
  if (job.starts != nullptr) placed.starts = states;
  if (job.ends != nullptr) {
    placed.ends = states;
  } else {
    placed.digests = home->reserve(count * job.digest_size);
  }

  Progress progress(options, job.messages.size);
  gpu::Stream previous = home->stream();
  size_t turn = 0;
  for_each_round(placed, round_size, states, [&](HashJob round) {
    const BorrowedSlot& slot = ring[turn++ % kRoundsInFlight];
    gpu::synchronize(slot->stream());
    slot->clear();
    round.messages.data = slot->upload(round.messages.data, round.messages.size);
    gpu::order(std::exchange(previous, slot->stream()), slot->stream());
    gpu::launch(round, slot->stream());
    progress.advance(round.messages.size);
  });
  // A fault must show before anything is delivered.
  gpu::synchronize(previous);
  if (job.ends != nullptr) {
    gpu::copy(job.ends, states, states_size, previous);
  } else {
    gpu::copy(job.digests, placed.digests, count * job.digest_size, previous);
  }
  gpu::synchronize(previous);
}

// Returns false, having done nothing, unless one GPU's link would be the limit. Pageable input
// needs many threads to copy it, and several GPUs have to share out the messages.
bool try_overlapping(const HashJob& job, const Options& options) {
  if (options.backend.kind != Backend::Kind::cuda) return false;
  const Messages& messages = job.messages;
  const size_t capacity = Slot::capacity_for(options.gpu_budget);
  const size_t wanted = std::max(messages.size / kOverlappingRounds, kLeastOverlappingRoundSize);
  const size_t round_size = round_size_near(std::min(wanted, capacity), job);
  const bool fits =
      round_size <= capacity && messages.count <= capacity / (sizeof(State) + job.digest_size);
  const std::span<const manylane_gpu> devices = devices_of(options.backend);
  if (!fits || messages.size <= round_size || devices.size() != 1 ||
      gpu::memory_of(messages.data, devices[0].device) != gpu::Memory::pinned) {
    return false;
  }
  run_rounds_overlapped(job, round_size, devices[0].device, options);
  return true;
}

}  // namespace

void run_interleaved(const HashJob& job, const Options& options) {
  if (!try_overlapping(job, options)) run_rounds_in_turn(job, options);
}

}  // namespace manylane::engine
