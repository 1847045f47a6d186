#include "hash/tree/tree_stream.hpp"

#include <algorithm>

#include "hash/encodings.hpp"
#include "runtime/placement.hpp"
#include "runtime/split.hpp"

namespace manylane::hash {
namespace {

// Counting the cores is a system call, which a message below this size is spared.
constexpr size_t kShortMessage = size_t{64} << 10;

}  // namespace

void TreeStream::choose_sizes(const runtime::Options& options) {
  constexpr size_t kForThread = size_t{512} << 10;
  constexpr size_t kMost = size_t{16} << 20;
  const size_t room = std::min(runtime::scratch_budget(kForThread, options), kMost);
  unit_ = unit(room);
  capacity_ = std::max(room / unit_, size_t{1}) * unit_;
  // One thread copies a megabyte in the time that a few need to hash it.
  const size_t copy_limit = options.is_wide() ? capacity_ : size_t{1} << 20;
  direct_size_ = std::max(unit_, std::min(capacity_ / 4, copy_limit));
}

void TreeStream::gather(Bytes data, const runtime::Options& options) {
  const size_t size = gathered_.size() + data.size;
  if (size > gathered_.capacity())
    gathered_.reserve(std::min(4 * size, std::max(capacity_, kShortMessage)));
  runtime::append(gathered_, data, options);
}

void TreeStream::update(Bytes data, const runtime::Options& options) {
  if (capacity_ == 0) {
    if (gathered_.size() + data.size < kShortMessage) return gather(data, options);
    choose_sizes(options);
  }
  while (data.size != 0) {
    const bool is_large = data.size >= direct_size_;
    // After a flush, the next step is shorter, and ends at a multiple of the unit again.
    const size_t skew = absorbed_ % unit_;
    if (is_large && gathered_.empty() && skew == 0) {
      const Bytes units = runtime::take(data, data.size - data.size % unit_);
      absorb(units, options);
      absorbed_ += units.size;
      continue;
    }
    const size_t begun = divide_up(skew + gathered_.size(), unit_) * unit_;
    const size_t goal = (is_large ? begun : std::max(begun, capacity_)) - skew;
    gather(runtime::take(data, std::min(data.size, goal - gathered_.size())), options);
    if (gathered_.size() == goal) {
      absorb(gathered(), runtime::for_host_memory(options.quiet()));
      absorbed_ += goal;
      gathered_.clear();
    }
  }
}

void TreeStream::flush(const runtime::Options& options) {
  const size_t size = gathered_.size() - gathered_.size() % grain();
  if (size == 0) return;
  absorb({gathered_.data(), size}, options.quiet());
  absorbed_ += size;
  gathered_.erase(gathered_.begin(), gathered_.begin() + static_cast<ptrdiff_t>(size));
}

void TreeStream::pack(Packer& saved) const {
  pack_absorbed(saved);
  saved.append(gathered_.data(), gathered_.size());
}

void TreeStream::unpack(Unpacker& saved, uint64_t message_size, const runtime::Options& options) {
  absorbed_ = message_size - message_size % grain();
  unpack_absorbed(saved);
  update(bytes_of(saved.take(message_size % grain())), options);
}

std::optional<Bytes> TreeStream::whole_message() const {
  if (absorbed_ != 0) return std::nullopt;
  return gathered();
}

}  // namespace manylane::hash
