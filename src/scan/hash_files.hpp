// Hashing files: many side by side in the lanes, or one on many threads.
#pragma once

#include <manylane/seal.h>

#include <algorithm>

#include "hash/algorithm.hpp"
#include "hash/encodings.hpp"
#include "runtime/progress.hpp"
#include "scan/entry.hpp"
#include "support/function_ref.hpp"

namespace manylane::scan {

// Holds reading to an average speed, so that a check leaves the disk to others.
class RateLimit {
 public:
  // 0 is no limit.
  explicit RateLimit(uint64_t bytes_a_second) : rate_(static_cast<double>(bytes_a_second)) {}

  // From any thread, after each read.
  void wait_for(uint64_t bytes, runtime::Progress& progress) {
    if (rate_ == 0 || bytes == 0) return;
    const Seconds due(static_cast<double>(bytes_ += bytes) / rate_);
    for (Seconds left; (left = due - (Clock::now() - start_)) > Seconds::zero();
         progress.advance(0)) {
      std::this_thread::sleep_for(std::min<Seconds>(left, runtime::Progress::kInterval));
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  double rate_;
  Clock::time_point start_ = Clock::now();
  std::atomic<uint64_t> bytes_ = 0;
};

struct Hashing {
  const hash::Algorithm& algorithm;
  const runtime::Options& options;
  runtime::Progress& progress;                 // the caller sets its totals
  const os::Folder& folder;                    // where the paths start
  size_t digest_size = algorithm.digest_size;  // an XOF's may differ, for a single file
  bool wants_pieces = false;                   // with KT128 only
  bool counts_files = true;
  bool checks_stamps = true;       // false if the caller runs check_unchanged afterwards
  bool from_disk = false;          // and not from the page cache
  bool reads_past_errors = false;  // a piece that cannot be read gets kUnreadablePiece
  RateLimit* rate_limit = nullptr;

  // For one file, with wants_pieces: only the pieces in this range are read. It gets no digest.
  std::optional<manylane_range> range;
};

// Gives each entry, whose status has been read, its size and digest or else its failure.
// Calls `deliver` on this thread for each, in order, as soon as it can. It may free the digest.
void hash_files(Entries entries, const Hashing& hashing, FunctionRef<void(Entry&)> deliver);

// For what a user names: see manylane_hash_files. An entry is valid during its call.
void hash_paths(const hash::Algorithm& algorithm, std::span<const char* const> paths,
                unsigned flags, FunctionRef<void(const Entry&)> deliver,
                const runtime::Options& options);

// `entry` has its path, or its descriptor and a name. Throws if it cannot be read.
std::string hash_one(const hash::Algorithm& algorithm, Entry entry, size_t digest_size,
                     const runtime::Options& options);

// Sets the size of `text`, and returns where to write.
inline uint8_t* room_in(std::string& text, size_t size) {
  text.resize(size);
  return reinterpret_cast<uint8_t*>(text.data());
}

}  // namespace manylane::scan
