#include "batch.hpp"

#include <nanobind/stl/shared_ptr.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <forward_list>
#include <functional>
#include <span>

#include "bindings.hpp"
#include "bytes.hpp"

namespace manylane::python {
namespace {

// The copy keeps the items alive even if another thread empties the caller's list.
struct Items {
  nb::object tuple;
  std::forward_list<Bytes> buffers;
};

manylane_span utf8_of(PyObject* text) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text, &size);
  if (data == nullptr) throw nb::python_error();
  return {data, static_cast<size_t>(size)};
}

manylane_span view_item(PyObject* item, const char* name, size_t row, Items& items) {
  try {
    return items.buffers.emplace_front(item, name).span();
  } catch (nb::python_error&) {
    // Fail again under the item's own name, which is too slow to spell out for every item.
    char item_name[64];
    std::snprintf(item_name, sizeof item_name, "%s[%zu]", name, row);
    return items.buffers.emplace_front(item, item_name).span();
  }
}

template <class Offset>
manylane_span between_offsets(const manylane_batch& batch, size_t row) {
  const auto* offsets = static_cast<const Offset*>(batch.index);
  const Offset start = offsets[row], end = offsets[row + 1];
  if (start < 0 || end < start || static_cast<size_t>(end) > batch.size) {
    fail(PyExc_ValueError, "the offsets of row %zu are out of order or range", row);
  }
  return {static_cast<const uint8_t*>(batch.data) + start, static_cast<size_t>(end - start)};
}

Batch of_one_part(const manylane_batch& part, std::vector<std::shared_ptr<void>> owners) {
  return {.count = part.count, .parts = {part}, .owners = std::move(owners)};
}

// A constant size makes each copy a few instructions.
template <class Size>
void copy_by_codes(const uint8_t* values, Size size, std::span<const uint32_t> codes, uint8_t* to) {
  for (const uint32_t code : codes) {
    std::memcpy(to, values + size_t{code} * size, size);
    to += size;
  }
}

template <class MakeItem>
nb::object list_of(size_t count, MakeItem make_item) {
  nb::object list = checked(PyList_New(static_cast<Py_ssize_t>(count)));
  for (size_t i = 0; i < count; ++i) {
    NB_LIST_SET_ITEM(list.ptr(), static_cast<Py_ssize_t>(i), make_item(i).release().ptr());
  }
  return list;
}

// A list of blank bytes objects, each longer than its row of `source` by `growth`, or else empty.
nb::object blank_items(Batch& source, ptrdiff_t growth) {
  return list_of(source.count, [&](size_t row) {
    const ptrdiff_t size = static_cast<ptrdiff_t>(row_of(source.whole(), row).size) + growth;
    return blank_bytes(size > 0 ? static_cast<size_t>(size) : 0);
  });
}

void write_hex_array(const Array& data, const Array& digits) {
  if (digits.size() != 2 * data.size()) fail(PyExc_ValueError, "hex needs two digits a byte");
  write_hex(data.bytes(), data.size(), digits.bytes());
}

}  // namespace

void Validity::copy(const uint8_t* source, size_t offset, size_t rows, size_t first_row,
                    size_t count) {
  if (bits_.empty()) bits_.assign((count + 7) / 8, 0xff);
  // Each step fills what is left of one byte, from one or two bytes of the source.
  for (size_t done = 0; done < rows;) {
    const size_t from = offset + done, to = first_row + done;
    const size_t step = std::min(8 - to % 8, rows - done);
    const unsigned pair = source[from / 8] | unsigned{source[(from + step - 1) / 8]} << 8;
    const unsigned nulls = ~pair >> from % 8 & ((1u << step) - 1);
    bits_[to / 8] &= static_cast<uint8_t>(~(nulls << to % 8));
    null_count_ += static_cast<size_t>(std::popcount(nulls));
    done += step;
  }
}

manylane_span row_of(const manylane_batch& batch, size_t row) {
  switch (batch.layout) {
    case MANYLANE_LAYOUT_OFFSETS32: return between_offsets<int32_t>(batch, row);
    case MANYLANE_LAYOUT_OFFSETS64: return between_offsets<int64_t>(batch, row);
    case MANYLANE_LAYOUT_SPANS: return static_cast<const manylane_span*>(batch.index)[row];
    default: return {static_cast<const uint8_t*>(batch.data) + row * batch.stride, batch.length};
  }
}

nb::object split_rows(const Array& results, const Batch& source, bool hex) {
  if (source.dictionary) {
    const nb::object values = split_rows(results, *source.dictionary, hex);
    return list_of(source.count, [&](size_t row) {
      return nb::borrow(source.validity.is_null(row)
                            ? Py_None
                            : NB_LIST_GET_ITEM(values.ptr(), source.codes[row]));
    });
  }
  const uint8_t* data = results.bytes();
  const size_t size = results.size_from(1);
  return list_of(source.count, [&](size_t row) -> nb::object {
    if (source.validity.is_null(row)) return nb::none();
    return hex ? hex_string(data + row * size, size) : nb::bytes(data + row * size, size);
  });
}

void take_rows(const Array& results, const Batch& source, const Array& rows) {
  const size_t size = results.size_from(1);
  const auto* codes = reinterpret_cast<const uint8_t*>(source.codes);
  if (std::less()(codes, rows.data + rows.size()) &&
      std::less()(rows.data, codes + source.count * sizeof(uint32_t))) {
    fail(PyExc_ValueError, "out overlaps the column's indices");
  }
  const auto copy = [values = results.bytes(), to = rows.bytes(), &source](auto row_size) {
    copy_by_codes(values, row_size, {source.codes, source.count}, to);
  };
  if (size == 16) return copy(std::integral_constant<size_t, 16>());
  if (size == 32) return copy(std::integral_constant<size_t, 32>());
  if (size == 64) return copy(std::integral_constant<size_t, 64>());
  copy(size);
}

Batch Batch::of_items(nb::handle sequence, const char* name, bool is_column) {
  const auto items = std::make_shared<Items>();
  items->tuple = checked(PySequence_Tuple(sequence.ptr()));
  const auto count = static_cast<size_t>(NB_TUPLE_GET_SIZE(items->tuple.ptr()));
  Batch batch{.count = count, .owners = {items}};
  manylane_span* spans = batch.make_spans();
  for (size_t row = 0; row < count; ++row) {
    PyObject* item = NB_TUPLE_GET_ITEM(items->tuple.ptr(), static_cast<Py_ssize_t>(row));
    if (is_bytes(item)) {
      spans[row] = Bytes(item, name).span();
    } else if (is_column && PyUnicode_Check(item)) {
      spans[row] = utf8_of(item);
    } else if (is_column && item == Py_None) {
      spans[row] = {};
      batch.validity.set_null(row, count);
    } else {
      spans[row] = view_item(item, name, row, *items);
    }
  }
  return batch;
}

Batch Batch::of_rows(const Array& array) {
  const Array::Axis rows = array.axes.at(0);
  const size_t length = array.size_from(1);
  const bool strides_matter = rows.length > 1 && length != 0;
  if (!array.contiguous_from(1) || (strides_matter && rows.stride < 0)) {
    fail(PyExc_ValueError, "each row must be contiguous, and follow the one before it");
  }
  const size_t stride = strides_matter ? static_cast<size_t>(rows.stride) : length;
  return of_one_part(manylane_batch_strided(array.data, length, stride, rows.length),
                     {array.owner});
}

Batch Batch::of_equal_parts(const Array& bytes, size_t count) {
  const size_t length = count != 0 ? bytes.size() / count : 0;
  return of_one_part(manylane_batch_strided(bytes.bytes(), length, length, count), {bytes.owner});
}

Batch Batch::of_offsets(const Array& data, const Array& offsets) {
  if (offsets.size() == 0) {
    fail(PyExc_ValueError, "offsets is empty: n strings take n + 1 offsets, so none take [0]");
  }
  const size_t count = offsets.size() / offsets.item_size - 1;
  const void* index = offsets.bytes();
  return of_one_part(offsets.item_size == sizeof(int32_t)
                         ? manylane_batch_offsets32(data.bytes(), data.size(),
                                                    static_cast<const int32_t*>(index), count)
                         : manylane_batch_offsets64(data.bytes(), data.size(),
                                                    static_cast<const int64_t*>(index), count),
                     {data.owner, offsets.owner});
}

Batch Batch::of_dictionary(const Batch& values, const Array& codes) {
  Batch batch{.count = codes.size() / sizeof(int32_t),
              .dictionary = std::make_shared<Batch>(values)};
  const auto* given = reinterpret_cast<const int32_t*>(codes.bytes());
  uint32_t* own = batch.make_codes();
  for (size_t row = 0; row < batch.count; ++row) {
    own[row] = given[row] == -1 ? 0 : static_cast<uint32_t>(given[row]);
    if (own[row] >= values.count) fail(PyExc_ValueError, "row %zu has a code out of range", row);
    if (given[row] == -1) batch.validity.set_null(row, batch.count);
  }
  return batch;
}

Batch Batch::repeat(const Array& bytes, size_t count) {
  return of_one_part(manylane_batch_strided(bytes.bytes(), bytes.size(), 0, count), {bytes.owner});
}

manylane_span* Batch::make_spans() {
  auto* spans = static_cast<manylane_span*>(
      owners.emplace_back(allocate(count, sizeof(manylane_span))).get());
  parts = {manylane_batch_spans(spans, count)};
  return spans;
}

uint32_t* Batch::make_codes() {
  auto* made = static_cast<uint32_t*>(owners.emplace_back(allocate(count, sizeof(uint32_t))).get());
  codes = made;
  return made;
}

const manylane_batch& Batch::whole() {
  if (dictionary) {
    const manylane_batch& values = dictionary->whole();
    manylane_span* spans = make_spans();
    for (size_t row = 0; row < count; ++row) spans[row] = row_of(values, codes[row]);
    owners.push_back(std::move(dictionary));
  } else if (parts.size() != 1) {
    const std::vector<manylane_batch> chunks = parts;
    manylane_span* spans = make_spans();
    for (const manylane_batch& chunk : chunks) {
      for (size_t row = 0; row < chunk.count; ++row) *spans++ = row_of(chunk, row);
    }
  }
  return parts[0];
}

void bind_batch(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def_static("of_items", &Batch::of_items)
      .def_static("of_rows", &Batch::of_rows)
      .def_static("of_equal_parts", &Batch::of_equal_parts)
      .def_static("of_offsets", &Batch::of_offsets)
      .def_static("of_arrow", &Batch::of_arrow)
      .def_static("of_dictionary", &Batch::of_dictionary)
      .def_static("repeat", &Batch::repeat)
      .def_prop_ro("count", [](const Batch& batch) { return batch.count; })
      .def_prop_ro("dictionary", [](const Batch& batch) { return batch.dictionary; })
      .def("expand", [](Batch& batch) { batch.whole(); })
      .def_prop_ro("row_size", [](Batch& batch) { return batch.whole().length; })
      .def_prop_ro("data_size", [](Batch& batch) { return batch.whole().size; })
      .def_prop_ro("null_count", [](const Batch& batch) { return batch.validity.null_count(); });
  module.def("split_rows", &split_rows);
  module.def("take_rows", &take_rows);
  module.def("blank_items", &blank_items);
  module.def("write_hex", &write_hex_array);
}

}  // namespace manylane::python
