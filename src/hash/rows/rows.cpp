#include "hash/rows/rows.hpp"

#include <algorithm>

#include "hash/hash.hpp"
#include "runtime/buffer.hpp"
#include "runtime/progress.hpp"
#include "runtime/split.hpp"

namespace manylane::rows {
namespace {

// The rows whose cells are found at a time. So many also keep the widest lanes busy.
constexpr size_t kBlockRows = 64;

// For each thread, encoded rows take this much of its cache. Long ones get more, to fill the lanes.
constexpr size_t kCachedBytes = size_t{256} << 10;
constexpr size_t kMostBytes = size_t{8} << 20;

// More than a row needs, so that a slice leaves room in the cache for its input. Long values make
// short slices, which keeps the cores evenly loaded and a cancellation quick.
size_t scratch_for_row(std::span<const Column> table) {
  constexpr size_t kSamples = 8;
  constexpr size_t kForCell = 256;
  constexpr size_t kMost = 16 << 10;  // a slice is then down to one block
  size_t size = table.size() * kForCell;
  for (const Column& column : table) {
    for (size_t i = 0; i < kSamples && column.size() != 0; ++i) {
      Cell cell;
      column.locate(column.size() * i / kSamples, {&cell, 1});
      size += std::min(cell.size / kSamples, kMost);
    }
  }
  return std::min(size, kMost);
}

// Encodes the rows of a slice, and hashes them whenever its buffer is full.
class SliceHasher {
 public:
  SliceHasher(const hash::Algorithm& algorithm, size_t count, uint8_t* digests,
              const runtime::Options& options)
      : algorithm_(algorithm),
        options_(options.quiet()),
        progress_(options, count * algorithm.digest_size),
        digests_(digests),
        left_(count) {
    offsets_.reserve(count + 1);
    offsets_.push_back(0);
  }

  // Where the next row goes, if writing it touches at most `room` bytes.
  uint8_t* begin_row(size_t room) {
    if (room > bytes_.size() - offsets_.back()) make_room(room);
    return bytes_.data() + offsets_.back();
  }

  void end_row(const uint8_t* end) { offsets_.push_back(end - bytes_.data()); }

  void flush() {
    const Messages rows{.layout = Layout::offsets64,
                        .count = offsets_.size() - 1,
                        .data = bytes_.data(),
                        .size = static_cast<size_t>(offsets_.back()),
                        .index = offsets_.data()};
    const size_t size = rows.count * algorithm_.digest_size;
    hash::hash_batch(algorithm_, rows, std::exchange(digests_, digests_ + size), options_);
    left_ -= rows.count;
    offsets_.resize(1);
    progress_.advance(size);
  }

 private:
  void make_room(size_t room) {
    flush();
    const size_t rows = std::max(runtime::scratch_budget(kCachedBytes, options_) / room,
                                 kBlockRows * options_.thread_count());
    const size_t most_rows = runtime::scratch_budget(kMostBytes, options_) / room;
    const size_t size = std::max<size_t>(std::min({rows, most_rows, left_}), 1) * room;
    if (size > bytes_.size()) bytes_ = runtime::Buffer(size, options_);
  }

  const hash::Algorithm& algorithm_;
  const runtime::Options options_;
  runtime::Progress progress_;
  uint8_t* digests_;
  size_t left_;  // rows that are not yet hashed
  runtime::Buffer bytes_;
  std::vector<int64_t> offsets_;
};

// Not inlined, so that its loops have the registers to themselves.
[[gnu::noinline]] void encode_rows(Bytes prefix, std::span<const Column> table, size_t begin,
                                   size_t end, SliceHasher& hasher) {
  std::vector<Cell> storage(table.size() * kBlockRows);
  const std::span<Cell> cells = storage;
  for (size_t first = begin; first < end; first += kBlockRows) {
    const size_t count = std::min(kBlockRows, end - first);
    std::array<size_t, kBlockRows> rooms;
    rooms.fill(prefix.size + table.size() * kFieldRoom);
    for (size_t i = 0; i < table.size(); ++i) {
      const std::span<Cell> own = cells.subspan(i * kBlockRows, count);
      table[i].locate(first, own);
      for (size_t row = 0; row < count; ++row) {
        if (__builtin_add_overflow(rooms[row], own[row].size, &rooms[row])) throw std::bad_alloc();
      }
    }
    for (size_t row = 0; row < count; ++row) {
      uint8_t* to = std::copy_n(prefix.data, prefix.size, hasher.begin_row(rooms[row]));
      for (size_t cell = row; const Column& column : table) {
        to = write_field(to, column.type(), cells[cell]);
        cell += kBlockRows;
      }
      hasher.end_row(to);
    }
  }
}

}  // namespace

void hash_rows(const hash::Algorithm& algorithm, Bytes prefix, std::span<const Column> table,
               uint8_t* digests, const runtime::Options& options) {
  const size_t size = algorithm.digest_size;
  const auto hash_slice = [&](size_t begin, size_t end, const runtime::Options& step) {
    SliceHasher hasher(algorithm, end - begin, digests + begin * size, step);
    encode_rows(prefix, table, begin, end, hasher);
    hasher.flush();
  };
  // A prefix may be a secret salt.
  runtime::for_each_slice(Messages::chunks(digests, table[0].size() * size, size),
                          scratch_for_row(table),
                          options.with_secrets(algorithm.has_key || prefix.size != 0), hash_slice);
}

}  // namespace manylane::rows
