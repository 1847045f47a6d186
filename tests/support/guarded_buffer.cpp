#include "tests/support/guarded_buffer.hpp"

#include <algorithm>

#include "tests/support/system.hpp"

namespace manylane::test {

GuardedBuffer::GuardedBuffer(size_t size, Edge edge) : size_(size), edge_(edge) {
  const size_t page = page_size();
  const size_t usable = (size + page - 1) / page * page;
  mapping_size_ = usable + 2 * page;
  mapping_ = reserve_pages(mapping_size_);
  open_pages(mapping_ + page, usable);
  std::fill_n(mapping_ + page, usable, kFill);
  data_ = mapping_ + page + (edge == Edge::front ? 0 : usable - size);
}

GuardedBuffer::GuardedBuffer(View contents, Edge edge) : GuardedBuffer(contents.size(), edge) {
  std::copy(contents.begin(), contents.end(), data_);
}

GuardedBuffer::~GuardedBuffer() { release_pages(mapping_, mapping_size_); }

}  // namespace manylane::test
