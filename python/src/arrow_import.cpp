// Reads a column of binary or text values through Arrow's PyCapsule interface. Values are never
// copied: a plain chunk is a batch as it stands, and views become spans. No buffer need be
// aligned, and those that Arrow Flight delivers are not.
#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

#include "arrow_abi.hpp"
#include "batch.hpp"

namespace manylane::python {
namespace {

template <class Struct>
std::shared_ptr<Struct> make_released() {
  return {new Struct{}, dispose<Struct>};
}

template <class Struct>
std::shared_ptr<Struct> take_from(nb::handle capsule) {
  auto* source = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Struct>));
  if (source == nullptr) throw nb::python_error();
  if (source->release == nullptr) fail(PyExc_ValueError, "the Arrow data was already consumed");
  std::shared_ptr<Struct> taken = make_released<Struct>();
  *taken = *source;
  source->release = nullptr;
  return taken;
}

enum class Layout { offsets32, offsets64, views, fixed, nulls };

struct Type {
  Layout layout;
  size_t width = 0;  // fixed
  char index = 0;    // the format of a dictionary's indices
};

Type type_of(const ArrowSchema& schema, const char* name) {
  const std::string_view format = schema.format;
  if (schema.dictionary != nullptr && schema.dictionary->dictionary == nullptr) {
    Type type = type_of(*schema.dictionary, name);
    type.index = format.at(0);
    return type;
  }
  if (format == "z" || format == "u") return {Layout::offsets32};
  if (format == "Z" || format == "U") return {Layout::offsets64};
  if (format == "vz" || format == "vu") return {Layout::views};
  if (format == "n") return {Layout::nulls};
  if (format.starts_with("w:")) {
    Type type{Layout::fixed};
    std::from_chars(format.data() + 2, format.data() + format.size(), type.width);
    return type;
  }
  if (format == "+s") fail(PyExc_TypeError, "%s is a table or struct: pass one column", name);
  fail(PyExc_TypeError,
       "%s holds neither binary nor string values, but those of Arrow format '%s': cast it, or use "
       "hash_rows, which takes numbers and dates",
       name, schema.format);
}

struct Column {
  Type type;
  ArrowChunks chunks;
};

ArrowChunks read_stream(nb::handle capsule, const char* name, const SchemaReader& read_schema) {
  const auto stream = take_from<ArrowArrayStream>(capsule);
  const auto require = [&](int error) {
    if (error == 0) return;
    const char* cause = stream->get_last_error(stream.get());
    fail(PyExc_OSError, "cannot read %s: %s", name, cause != nullptr ? cause : "its stream failed");
  };
  const auto schema = make_released<ArrowSchema>();
  require(stream->get_schema(stream.get(), schema.get()));
  read_schema(schema);
  for (ArrowChunks chunks;;) {
    auto chunk = make_released<ArrowArray>();
    require(stream->get_next(stream.get(), chunk.get()));
    if (chunk->release == nullptr) return chunks;
    if (chunk->length != 0) chunks.push_back(std::move(chunk));
  }
}

[[noreturn]] void refuse_malformed(const char* what) {
  fail(PyExc_ValueError, "the Arrow column is malformed: %s", what);
}

template <class T>
T load(const uint8_t* items, size_t index) {
  T item;
  std::memcpy(&item, items + index * sizeof(T), sizeof(T));
  return item;
}

template <class T>
bool is_aligned(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % alignof(T) == 0;
}

// Calls visit<Index>() with the type that a dictionary's format names.
template <class Visit>
auto with_index_type(char format, Visit visit) {
  switch (format) {
    case 'c': return visit.template operator()<int8_t>();
    case 'C': return visit.template operator()<uint8_t>();
    case 's': return visit.template operator()<int16_t>();
    case 'S': return visit.template operator()<uint16_t>();
    case 'i': return visit.template operator()<int32_t>();
    case 'I': return visit.template operator()<uint32_t>();
    default: return visit.template operator()<uint64_t>();
  }
}

// One array. Rows count from the start of its slice.
class Chunk {
 public:
  explicit Chunk(const ArrowArray& array) : array_(array) {}

  size_t count() const { return static_cast<size_t>(array_.length); }

  bool may_have_nulls() const { return array_.null_count != 0; }

  bool is_null(size_t row) const {
    if (!may_have_nulls()) return false;
    if (array_.n_buffers == 0) return true;
    const uint8_t* bits = bytes(0);
    row += static_cast<size_t>(array_.offset);
    return bits != nullptr && (bits[row / 8] >> row % 8 & 1) == 0;
  }

  // For every layout but nulls.
  void note_nulls(size_t first_row, Batch& batch) const {
    if (!may_have_nulls() || bytes(0) == nullptr) return;
    batch.validity.copy(bytes(0), static_cast<size_t>(array_.offset), count(), first_row,
                        batch.count);
  }

  // For every layout but views and nulls. The library needs aligned offsets, so `owner` may have to
  // keep a copy of them.
  manylane_batch batch(const Type& type, Batch& owner) const {
    if (type.layout == Layout::offsets32) {
      return manylane_batch_offsets32(bytes(2), end<int32_t>(), offsets<int32_t>(owner), count());
    }
    if (type.layout == Layout::offsets64) {
      return manylane_batch_offsets64(bytes(2), end<int64_t>(), offsets<int64_t>(owner), count());
    }
    return manylane_batch_strided(slots(type.width), type.width, type.width, count());
  }

  manylane_span value(const Type& type, size_t row) const {
    switch (type.layout) {
      case Layout::offsets32: return between_offsets<int32_t>(row);
      case Layout::offsets64: return between_offsets<int64_t>(row);
      case Layout::views: return viewed(row);
      default: return {slots(type.width) + row * type.width, type.width};
    }
  }

  // A negative index comes out too large for any dictionary.
  size_t index(char format, size_t row) const {
    return with_index_type(
        format, [&]<class Index>() { return static_cast<size_t>(int64_t(slot<Index>(row))); });
  }

  // The indices themselves, if they can serve as codes, or else null.
  const uint32_t* indices_as_codes(char format) const {
    const void* const indices = slots(sizeof(uint32_t));
    const bool usable = (format == 'i' || format == 'I') && is_aligned<uint32_t>(indices) &&
                        are_indices_in_range<int32_t>();
    return usable ? static_cast<const uint32_t*>(indices) : nullptr;
  }

  // Writes each row's index plus `first`. A null's index may be out of range, and then counts as 0.
  template <class Index>
  void copy_indices(size_t first, uint32_t* codes) const {
    const uint8_t* const indices = slots(sizeof(Index));
    const size_t rows = count();
    for (size_t row = 0; row < rows; ++row) {
      codes[row] = static_cast<uint32_t>(first + load<std::make_unsigned_t<Index>>(indices, row));
    }
    if (are_indices_in_range<Index>()) return;
    for (size_t row = 0; row < rows; ++row) {
      if (std::cmp_less_equal(0, slot<Index>(row)) &&
          std::cmp_less(slot<Index>(row), value_count()))
        continue;
      if (!is_null(row)) refuse_malformed("an index is out of range");
      codes[row] = static_cast<uint32_t>(first);
    }
  }

 private:
  size_t value_count() const { return Chunk(*array_.dictionary).count(); }

  // Nulls count too. The dictionary is not empty.
  template <class Index>
  bool are_indices_in_range() const {
    using Unsigned = std::make_unsigned_t<Index>;
    const auto last = static_cast<Unsigned>(
        std::min<size_t>(value_count() - 1, std::numeric_limits<Index>::max()));
    const uint8_t* const indices = slots(sizeof(Index));
    Unsigned beyond = 0;  // an OR of this width becomes vector code, where an early exit would not
    for (size_t row = 0, rows = count(); row < rows; ++row)
      beyond |= load<Unsigned>(indices, row) > last;
    return beyond == 0;
  }

  const uint8_t* bytes(int64_t buffer) const {
    return static_cast<const uint8_t*>(array_.buffers[buffer]);
  }

  const uint8_t* slots(size_t width) const {
    return bytes(1) + static_cast<size_t>(array_.offset) * width;
  }

  template <class T>
  T slot(size_t row) const {
    return load<T>(slots(sizeof(T)), row);
  }

  template <class Offset>
  const Offset* offsets(Batch& owner) const {
    const void* own = slots(sizeof(Offset));
    if (!is_aligned<Offset>(own)) {
      void* copy = owner.owners.emplace_back(allocate(count() + 1, sizeof(Offset))).get();
      own = std::memcpy(copy, own, (count() + 1) * sizeof(Offset));
    }
    return static_cast<const Offset*>(own);
  }

  // The interface gives no size for the data, so the last offset stands for it.
  template <class Offset>
  size_t end() const {
    const auto last = slot<Offset>(count());
    if (last < 0) refuse_malformed("an offset is negative");
    return static_cast<size_t>(last);
  }

  template <class Offset>
  manylane_span between_offsets(size_t row) const {
    const int64_t pair[] = {slot<Offset>(row), slot<Offset>(row + 1)};
    return row_of(manylane_batch_offsets64(bytes(2), end<Offset>(), pair, 1), 0);
  }

  // The buffers are the bitmap, the views, any number of data buffers, and the sizes of those.
  manylane_span viewed(size_t row) const {
    const auto view = slot<ArrowView>(row);
    if (view.size < 0) refuse_malformed("a view has a negative size");
    if (view.size <= ArrowView::inline_size) {
      return {slots(sizeof view) + row * sizeof view + sizeof view.size,
              static_cast<size_t>(view.size)};
    }
    const uint8_t* sizes = bytes(array_.n_buffers - 1);
    if (view.buffer < 0 || view.buffer >= array_.n_buffers - 3 || view.offset < 0 ||
        view.size > load<int64_t>(sizes, static_cast<size_t>(view.buffer)) - view.offset) {
      refuse_malformed("a view lies outside its buffers");
    }
    return {bytes(2 + view.buffer) + view.offset, static_cast<size_t>(view.size)};
  }

  const ArrowArray& array_;
};

// False for a null.
bool find_value(const ArrowArray& array, const Type& type, size_t row, manylane_span& value) {
  const Chunk chunk(array);
  if (chunk.is_null(row)) return false;
  if (type.index != 0) {
    const size_t entry = chunk.index(type.index, row);
    if (entry >= Chunk(*array.dictionary).count()) refuse_malformed("an index is out of range");
    return find_value(*array.dictionary, {type.layout, type.width}, entry, value);
  }
  if (type.layout == Layout::nulls) return false;
  value = chunk.value(type, row);
  return true;
}

void view_in_place(const Column& column, Batch& batch) {
  size_t first_row = 0;
  for (const auto& array : column.chunks) {
    const Chunk chunk(*array);
    batch.parts.push_back(chunk.batch(column.type, batch));
    chunk.note_nulls(first_row, batch);
    first_row += chunk.count();
  }
}

void view_as_spans(const Column& column, Batch& batch) {
  manylane_span* spans = batch.make_spans();
  size_t next = 0;
  for (const auto& chunk : column.chunks) {
    for (size_t row = 0; row < Chunk(*chunk).count(); ++row, ++next) {
      if (find_value(*chunk, column.type, row, spans[next])) continue;
      spans[next] = {};
      batch.validity.set_null(next, batch.count);
    }
  }
}

// Slices of one array, and the batches of one stream, usually share their dictionary.
bool is_same_array(const ArrowArray& a, const ArrowArray& b) {
  return a.length == b.length && a.offset == b.offset &&
         std::equal(a.buffers, a.buffers + a.n_buffers, b.buffers, b.buffers + b.n_buffers);
}

Batch view_column(const Column& column);

// False if that would save no work, as for a short slice of a column with a large dictionary.
bool view_as_dictionary(const Column& column, Batch& batch) {
  Column values{{column.type.layout, column.type.width}};
  std::vector<size_t> first_values;
  size_t first_value = 0, value_count = 0;
  for (const auto& chunk : column.chunks) {
    if (chunk->dictionary->length == 0) return false;
    if (values.chunks.empty() || !is_same_array(*values.chunks.back(), *chunk->dictionary)) {
      values.chunks.emplace_back(chunk, chunk->dictionary);
      first_value = value_count;
      value_count += Chunk(*chunk->dictionary).count();
    }
    first_values.push_back(first_value);
  }
  if (value_count >= std::min<size_t>(batch.count, UINT32_MAX)) return false;

  batch.dictionary = std::make_shared<Batch>(view_column(values));
  if (column.chunks.size() == 1)
    batch.codes = Chunk(*column.chunks[0]).indices_as_codes(column.type.index);
  uint32_t* const copy = batch.codes == nullptr ? batch.make_codes() : nullptr;
  size_t first_row = 0;
  for (size_t i = 0; i < column.chunks.size(); ++i) {
    const Chunk chunk(*column.chunks[i]);
    with_index_type(column.type.index, [&]<class Index>() {
      if (copy != nullptr) chunk.copy_indices<Index>(first_values[i], copy + first_row);
    });
    chunk.note_nulls(first_row, batch);
    first_row += chunk.count();
  }
  const Validity& value_validity = batch.dictionary->validity;
  for (size_t row = 0; value_validity.null_count() != 0 && row < batch.count; ++row) {
    if (value_validity.is_null(batch.codes[row]) && !batch.validity.is_null(row)) {
      batch.validity.set_null(row, batch.count);
    }
  }
  return true;
}

Batch view_column(const Column& column) {
  Batch batch{.owners = {column.chunks.begin(), column.chunks.end()}};
  for (const auto& chunk : column.chunks) batch.count += Chunk(*chunk).count();
  const Layout layout = column.type.layout;
  if (column.type.index == 0 && layout != Layout::views && layout != Layout::nulls) {
    view_in_place(column, batch);
  } else if (column.type.index == 0 || !view_as_dictionary(column, batch)) {
    view_as_spans(column, batch);
  }
  return batch;
}

}  // namespace

ArrowChunks read_chunks(nb::handle column, const char* name, const SchemaReader& read_schema) {
  if (!nb::hasattr(column, "__arrow_c_array__")) {
    return read_stream(column.attr("__arrow_c_stream__")(), name, read_schema);
  }
  const nb::object capsules = column.attr("__arrow_c_array__")();
  read_schema(take_from<ArrowSchema>(capsules[0]));
  auto chunk = take_from<ArrowArray>(capsules[1]);
  return chunk->length != 0 ? ArrowChunks{std::move(chunk)} : ArrowChunks{};
}

Batch Batch::of_arrow(nb::handle object, const char* name) {
  Column column{};
  column.chunks =
      read_chunks(object, name, [&](const auto& schema) { column.type = type_of(*schema, name); });
  return view_column(column);
}

}  // namespace manylane::python
