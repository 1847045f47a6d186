#include "hash/rows/column.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/utf8.hpp"

namespace manylane::rows {
namespace {

// What an empty value and a bit point at, since a null pointer means a null.
constexpr uint8_t kZeroAndOne[] = {0, 1};

// So that no position in a buffer overflows.
constexpr int64_t kMostSlots = int64_t{1} << 56;

struct View {
  uint32_t size, prefix, buffer, offset;
};

[[noreturn]] void refuse_malformed(const char* fault) {
  refuse_argument(std::string("is malformed: ") + fault);
}

template <class Body>
void in_the_name_of(const std::string& title, Body body) {
  try {
    body();
  } catch (const Error& error) {
    refuse_argument(title + " " + error.what());
  }
}

void check_array(const ArrowArray* array, const Format& format) {
  if (array == nullptr) refuse_malformed("a chunk or its dictionary is NULL");
  if (std::min(array->length, array->offset) < 0 ||
      std::max(array->length, array->offset) > kMostSlots) {
    refuse_malformed("a length or an offset is out of range");
  }
  if (array->length == 0 || format.storage == Storage::nulls) return;
  const bool is_fixed = format.storage == Storage::fixed;
  const bool is_empty = is_fixed && format.width == 0;
  const int64_t buffers = array->n_buffers;
  if (buffers < (is_fixed || format.storage == Storage::bits ? 2 : 3) ||
      array->buffers == nullptr || (array->buffers[1] == nullptr && !is_empty) ||
      (array->buffers[0] == nullptr && array->null_count > 0) ||
      (format.storage == Storage::views && buffers > 3 && array->buffers[buffers - 1] == nullptr)) {
    refuse_malformed("a buffer is missing");
  }
}

// An array that has passed check_array. A slot has `width` bytes, or is a bit.
template <Storage storage>
class Slots {
 public:
  Slots(const ArrowArray& array, size_t width)
      : buffers_(array.buffers),
        first_(array.offset),
        end_(array.offset + array.length),
        width_(width) {
    if constexpr (storage == Storage::nulls) return;
    if (array.null_count != 0) validity_ = buffer(0);
    slots_ = buffer(1) != nullptr ? buffer(1) : kZeroAndOne;
    if constexpr (storage == Storage::views) {
      data_buffers_ = array.n_buffers - 3;
      data_sizes_ = buffer(array.n_buffers - 1);
    } else if constexpr (kHasOffsets) {
      // The interface gives no size for the data, so the last offset stands for it.
      data_size_ = offset(end_);
      if (data_size_ > (buffer(2) != nullptr ? size_t{PTRDIFF_MAX} : 0)) refuse_offsets();
      data_ = buffer(2) != nullptr ? buffer(2) : kZeroAndOne;
    }
  }

  Cell operator[](size_t row) const {
    const size_t slot = first_ + row;
    if (storage == Storage::nulls || (validity_ != nullptr && bit(validity_, slot) == 0)) return {};
    if constexpr (storage == Storage::bits) return {kZeroAndOne + bit(slots_, slot), 1};
    if constexpr (storage == Storage::views) return viewed(slot);
    if constexpr (kHasOffsets) {
      const size_t start = offset(slot), stop = offset(slot + 1);
      if (start > stop || stop > data_size_) refuse_offsets();
      return {data_ + start, stop - start, data_size_ - start};
    }
    return {slots_ + slot * width_, width_, (end_ - slot) * width_};
  }

  // A table has more buffers than the processor follows by itself. Only views may point anywhere;
  // after any other value come those of the next rows.
  void prefetch_after(size_t row, Cell cell) const {
    constexpr size_t kAhead = 1024;
    const auto ahead = [](const uint8_t* at) { return reinterpret_cast<uintptr_t>(at) + kAhead; };
    __builtin_prefetch(reinterpret_cast<const void*>(ahead(slots_ + (first_ + row) * width_)));
    if (storage == Storage::views) __builtin_prefetch(cell.data);
    if (kHasOffsets) __builtin_prefetch(reinterpret_cast<const void*>(ahead(cell.data)));
  }

  void list_extents(std::vector<Bytes>& extents) const {
    const auto add = [&](const uint8_t* data, size_t begin, size_t end) {
      if (data != nullptr && begin < end) extents.push_back({data + begin, end - begin});
    };
    add(validity_, first_ / 8, divide_up(end_, 8));
    if (storage == Storage::bits) add(slots_, first_ / 8, divide_up(end_, 8));
    add(slots_, first_ * width_, (end_ + (kHasOffsets ? 1 : 0)) * width_);
    if constexpr (kHasOffsets) add(data_, offset(first_), data_size_);
    for (int64_t i = 0; storage == Storage::views && i < data_buffers_; ++i) {
      add(buffer(2 + i), 0, size_of_buffer(i));
    }
  }

 private:
  static constexpr bool kHasOffsets =
      storage == Storage::offsets32 || storage == Storage::offsets64;

  [[noreturn]] static void refuse_offsets() {
    refuse_malformed("its offsets are out of order or range");
  }

  static size_t bit(const uint8_t* bits, size_t slot) { return bits[slot / 8] >> slot % 8 & 1; }

  [[nodiscard]] const uint8_t* buffer(int64_t number) const {
    return static_cast<const uint8_t*>(buffers_[number]);
  }

  // A negative one comes out too large.
  [[nodiscard]] size_t offset(size_t slot) const {
    using Offset = std::conditional_t<storage == Storage::offsets32, int32_t, int64_t>;
    return load<Offset>(slots_ + slot * sizeof(Offset));
  }

  // The buffers are the bitmap, the views, any number of data buffers, and the sizes of those.
  [[nodiscard]] int64_t size_of_buffer(int64_t number) const {
    return load<int64_t>(data_sizes_ + number * sizeof(int64_t));
  }

  [[nodiscard]] Cell viewed(size_t slot) const {
    constexpr size_t kInline = sizeof(View) - sizeof(uint32_t);  // such a value follows its size
    const uint8_t* const at = slots_ + slot * sizeof(View);
    const auto view = load<View>(at);
    const Cell in_view{at + sizeof view.size, view.size,
                       (end_ - slot) * sizeof(View) - sizeof view.size};
    // Short and long values come mixed, so masks choose between them, and no branch does.
    const size_t is_long = 0 - size_t{view.size > kInline};
    const auto number = static_cast<int64_t>(view.buffer & is_long);
    if (number < data_buffers_ && buffer(2 + number) != nullptr) {
      const int64_t rest = size_of_buffer(number) - static_cast<int64_t>(view.offset & is_long);
      if (static_cast<int64_t>(view.size & is_long) <= rest) {
        const auto choose = [&](size_t a, size_t b) { return (a & is_long) | (b & ~is_long); };
        const uintptr_t data = choose(reinterpret_cast<uintptr_t>(buffer(2 + number)) + view.offset,
                                      reinterpret_cast<uintptr_t>(in_view.data));
        return {reinterpret_cast<const uint8_t*>(data), view.size, choose(rest, in_view.readable)};
      }
    }
    if (view.size > kInline) refuse_malformed("a view lies outside its buffers");
    return in_view;
  }

  const void* const* buffers_;
  size_t first_, end_, width_;
  const uint8_t* validity_ = nullptr;
  const uint8_t* slots_ = nullptr;
  const uint8_t* data_ = nullptr;
  size_t data_size_ = 0;
  int64_t data_buffers_ = 0;  // of views
  const uint8_t* data_sizes_ = nullptr;
};

template <class Visit>
void with_slots(const ArrowArray& array, const Format& format, Visit visit) {
  // An empty array need have no buffers.
  switch (array.length != 0 ? format.storage : Storage::nulls) {
    case Storage::nulls: return visit(Slots<Storage::nulls>(array, 0));
    case Storage::bits: return visit(Slots<Storage::bits>(array, 0));
    case Storage::fixed: return visit(Slots<Storage::fixed>(array, format.width));
    case Storage::offsets32: return visit(Slots<Storage::offsets32>(array, sizeof(int32_t)));
    case Storage::offsets64: return visit(Slots<Storage::offsets64>(array, sizeof(int64_t)));
    case Storage::views: return visit(Slots<Storage::views>(array, sizeof(View)));
  }
}

// Replaces each index by its value.
void look_up(const ArrowArray& dictionary, const Format& indices, const Format& values,
             std::span<Cell> cells) {
  const bool is_signed = indices.type.kind == Type::Kind::signed_number;
  with_slots(dictionary, values, [&](const auto slots) {
    for (Cell& cell : cells) {
      if (cell.data == nullptr) continue;
      const uint64_t index = cell.bits();
      if ((is_signed && cell.has_top_bit()) || index >= static_cast<uint64_t>(dictionary.length)) {
        refuse_malformed("an index is out of range");
      }
      cell = slots[index];
    }
  });
}

}  // namespace

Column::Column(const manylane_arrow_column& column, size_t number)
    : title_(column.name != nullptr ? "column '" + printable(column.name) + "'"
                                    : "column " + std::to_string(number)) {
  in_the_name_of(title_, [&] {
    if (column.schema == nullptr) refuse_argument("has no schema");
    values_ = format_of(*column.schema);
    if (const ArrowSchema* const dictionary = column.schema->dictionary) {
      if (dictionary->dictionary != nullptr) refuse_argument("is a dictionary of dictionaries");
      const std::string_view format = column.schema->format;
      if (format.size() != 1 || format.find_first_of("cCsSiIlL") != 0) {
        refuse_malformed("its indices are not integers");
      }
      indices_ = std::exchange(values_, format_of(*dictionary));
    }
    for (size_t i = 0; i < column.chunk_count; ++i) {
      add(column.chunks != nullptr ? column.chunks[i] : nullptr);
    }
  });
}

void Column::add(const ArrowArray* chunk) {
  check_array(chunk, indices_.value_or(values_));
  if (chunk->length == 0) return;
  if (indices_) check_array(chunk->dictionary, values_);
  chunks_.push_back(chunk);
  starts_.push_back(size() + chunk->length);
  if (size() > kMostSlots) refuse_malformed("it has more rows than memory can hold");
}

void Column::locate(size_t first, std::span<Cell> cells) const {
  in_the_name_of(title_, [&] {
    for (size_t i = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1; !cells.empty();
         first = starts_[++i]) {
      const std::span<Cell> part = cells.first(std::min(cells.size(), starts_[i + 1] - first));
      with_slots(*chunks_[i], indices_ ? *indices_ : values_, [&](const auto slots) {
        size_t row = first - starts_[i];
        for (Cell& cell : part) {
          cell = slots[row];
          slots.prefetch_after(row++, cell);
        }
      });
      if (indices_) look_up(*chunks_[i]->dictionary, *indices_, values_, part);
      cells = cells.subspan(part.size());
    }
  });
}

std::vector<Bytes> Column::extents() const {
  std::vector<Bytes> extents;
  const auto list = [&](const auto slots) { slots.list_extents(extents); };
  in_the_name_of(title_, [&] {
    for (const ArrowArray* chunk : chunks_) {
      with_slots(*chunk, indices_.value_or(values_), list);
      if (indices_) with_slots(*chunk->dictionary, values_, list);
    }
  });
  return extents;
}

}  // namespace manylane::rows
