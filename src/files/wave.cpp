#include "files/wave.hpp"

#include "engine/threads.hpp"
#include "files/pieces.hpp"
#include "files/strategies.hpp"

namespace manylane::files {
namespace {

constexpr std::chrono::milliseconds kPollInterval(20);

// Opening and closing a file takes about as long as hashing this much.
constexpr uint64_t kBytesToOpen = 8192;

struct Abandoned {};

// With the wave's other files closed, there may be a descriptor to spare.
void try_again_alone(Entry& entry, Reading reading) {
  entry.failure = {};
  reading.counts_files = false;
  if (!can_split(reading.algorithm) || entry.size < kPieceSize) return hash_stream(entry, reading);
  Entry* const one[] = {&entry};
  const auto ignore = [](Entry& /*entry*/) {};
  Wave wave(one, reading, ignore);
  hash_trees(wave);
}

}  // namespace

Wave::Wave(Entries entries, const Reading& reading, FunctionRef<void(Entry&)> deliver)
    : entries_(entries),
      reading_(reading),
      deliver_(deliver),
      finished_(entries.size()),
      unfinished_(entries.size()) {}

size_t Wave::useful_threads(uint64_t share) const {
  const uint64_t shares = (total_size(entries_) + entries_.size() * kBytesToOpen) / share;
  return shares <= 1 ? 1 : lesser<uint64_t>(shares, reading_.options.thread_count());
}

void Wave::run(size_t threads, FunctionRef<void()> worker) {
  engine::run_workers(threads, [&](size_t number) {
    try {
      worker();
      if (number != 0) return;
      Lock held = lock();
      wait(held, [&] { return is_finished(); });
    } catch (const Abandoned&) {
      return;
    } catch (...) {
      abandoned_ = true;
      notify();
      throw;
    }
  });
}

void Wave::finish(size_t index) {
  if (entries_[index]->failure) entries_[index]->digest.clear();
  finished_[index].store(true, std::memory_order_release);
  if (--unfinished_ == 0) {
    const Lock held = lock();
    notify();
  }
  if (reading_.counts_files) reading_.progress.advance(0, 1);
}

void Wave::poll() {
  if (abandoned_) throw Abandoned();
  if (std::this_thread::get_id() != caller_) return;
  reading_.progress.advance(0);
  while (delivered_ < entries_.size() && finished_[delivered_].load(std::memory_order_acquire) &&
         !entries_[delivered_]->failure.lacked_descriptor()) {
    deliver_(*entries_[delivered_++]);
  }
}

void Wave::wait(Lock& lock, FunctionRef<bool()> is_ready) {
  while (!changed_.wait_for(lock, kPollInterval, [&] { return abandoned_ || is_ready(); }) ||
         abandoned_) {
    lock.unlock();
    poll();
    lock.lock();
  }
}

void Wave::deliver_rest() {
  for (Entry* entry : entries_.subspan(delivered_)) {
    if (entry->failure.lacked_descriptor() && entry->type == EntryType::file) {
      try_again_alone(*entry, reading_);
    }
    deliver_(*entry);
  }
}

}  // namespace manylane::files
