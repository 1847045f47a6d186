// Hands digests to pyarrow or Polars as an Arrow column, without a copy.
#include <algorithm>
#include <cstring>
#include <limits>
#include <string>

#include "arrow_abi.hpp"
#include "batch.hpp"
#include "bindings.hpp"
#include "bytes.hpp"

namespace manylane::python {
namespace {

// Text has no type of fixed size, and takes offsets instead.
enum class ArrowLayout { fixed_size, offsets, views };

// Holds no Python object, since a consumer may release it on any thread.
struct ColumnData {
  void add(std::shared_ptr<void> buffer) {
    buffers.push_back(buffer.get());
    owners.push_back(std::move(buffer));
  }

  std::string format;
  size_t count;
  Validity validity;
  std::vector<std::shared_ptr<void>> owners;
  std::vector<const void*> buffers;
};

using SharedColumn = std::shared_ptr<ColumnData>;

template <class Offset>
std::shared_ptr<void> even_offsets(size_t count, size_t step) {
  std::shared_ptr<void> memory = allocate(count + 1, sizeof(Offset));
  auto* offsets = static_cast<Offset*>(memory.get());
  for (size_t row = 0; row <= count; ++row) offsets[row] = static_cast<Offset>(row * step);
  return memory;
}

Array in_hex(const Array& results) {
  Array digits = Array::scratch(results.axes[0].length, 2 * results.size_from(1));
  write_hex(results.bytes(), results.size(), digits.data);
  return digits;
}

// Faulting in fresh pages takes longer than copying digests to them, so if pyarrow is loaded, a
// large buffer comes from its pool of used memory. Passing it through Arrow's C interface gives an
// owner that any thread may release.
Array pooled_rows(size_t count, size_t size) {
  constexpr size_t least_bytes = size_t{256} << 10;
  const nb::handle pyarrow = PyDict_GetItemString(PyImport_GetModuleDict(), "pyarrow");
  if (!given(pyarrow) || count < least_bytes / size || size > INT32_MAX)
    return Array::scratch(count, size);
  nb::list buffers;
  buffers.append(nb::none());
  buffers.append(pyarrow.attr("allocate_buffer")(nb::int_(count) * nb::int_(size)));
  const Batch rows = Batch::of_arrow(
      pyarrow.attr("Array").attr("from_buffers")(pyarrow.attr("binary")(size), count, buffers),
      "the result");
  auto* const data = static_cast<uint8_t*>(const_cast<void*>(rows.parts[0].data));
  return Array::of_rows({rows.owners[0], data}, count, size);
}

Array for_each_row(const Array& results, const Batch& source) {
  if (!source.dictionary) return results;
  Array rows = pooled_rows(source.count, results.size_from(1));
  take_rows(results, source, rows);
  return rows;
}

// The rows of a dictionary column share their values. An offset has 31 bits, so the values may
// have to be cut into several buffers.
void lay_out_views(const Array& values, const Batch& source, ColumnData& column) {
  constexpr size_t most_bytes = std::numeric_limits<int32_t>::max();
  const size_t count = values.axes[0].length, size = values.size_from(1);
  if (size > most_bytes) fail(PyExc_OverflowError, "results of %zu bytes are too long", size);
  const size_t rows_in_buffer = most_bytes / size;
  const Array views = Array::scratch(count, sizeof(ArrowView));
  const auto buffer_sizes = std::make_shared<std::vector<int64_t>>();
  column.add(nullptr);  // the views' place
  for (size_t first = 0; first < count; first += rows_in_buffer) {
    const size_t rows = std::min(rows_in_buffer, count - first);
    uint8_t* const buffer = values.data + first * size;
    for (size_t row = 0; row < rows; ++row) {
      ArrowView view{.size = static_cast<int32_t>(size)};
      if (size <= ArrowView::inline_size) {
        std::memcpy(reinterpret_cast<uint8_t*>(&view) + sizeof view.size, buffer + row * size,
                    size);
      } else {
        std::memcpy(&view.prefix, buffer + row * size, sizeof view.prefix);
        view.buffer = static_cast<int32_t>(buffer_sizes->size());
        view.offset = static_cast<int32_t>(row * size);
      }
      std::memcpy(views.data + (first + row) * sizeof view, &view, sizeof view);
    }
    column.add({values.owner, buffer});
    buffer_sizes->push_back(static_cast<int64_t>(rows * size));
  }
  column.add({buffer_sizes, buffer_sizes->data()});
  column.owners.front() = for_each_row(views, source).owner;
  column.buffers[1] = column.owners.front().get();
}

template <class Struct>
nb::object capsule_of(Struct description, const SharedColumn& column) {
  description.private_data = new SharedColumn(column);
  description.release = [](Struct* item) {
    delete static_cast<SharedColumn*>(item->private_data);
    item->release = nullptr;
  };
  Owned<Struct, dispose<Struct>> item(new Struct(description));
  nb::object capsule = checked(PyCapsule_New(item.get(), capsule_name<Struct>, [](PyObject* self) {
    dispose(static_cast<Struct*>(PyCapsule_GetPointer(self, capsule_name<Struct>)));
  }));
  static_cast<void>(item.release());
  return capsule;
}

class ArrowColumn {
 public:
  // `results` comes from Array::scratch, and is as for split_rows.
  ArrowColumn(Array results, const Batch& source, bool hex, ArrowLayout layout)
      : column_(std::make_shared<ColumnData>()) {
    ColumnData& column = *column_;
    column.count = source.count;
    column.validity = source.validity;
    column.buffers = {column.validity.bits()};
    if (hex) results = in_hex(results);
    if (layout == ArrowLayout::views) {
      column.format = hex ? "vu" : "vz";
      lay_out_views(results, source, column);
      return;
    }
    const Array values = for_each_row(results, source);
    const size_t size = values.size_from(1);
    if (layout == ArrowLayout::fixed_size && !hex) {
      column.format = "w:" + std::to_string(size);
    } else if (values.size() <= size_t{std::numeric_limits<int32_t>::max()}) {
      column.format = hex ? "u" : "z";
      column.add(even_offsets<int32_t>(column.count, size));
    } else {
      column.format = hex ? "U" : "Z";
      column.add(even_offsets<int64_t>(column.count, size));
    }
    column.add(values.owner);
  }

  // The protocol lets a producer ignore the schema that was asked for.
  nb::tuple capsules(nb::handle /*requested_schema*/) const {
    ColumnData& column = *column_;
    const ArrowSchema schema{
        .format = column.format.c_str(), .name = "", .flags = ARROW_FLAG_NULLABLE};
    const ArrowArray array{.length = static_cast<int64_t>(column.count),
                           .null_count = static_cast<int64_t>(column.validity.null_count()),
                           .n_buffers = static_cast<int64_t>(column.buffers.size()),
                           .buffers = column.buffers.data()};
    return nb::make_tuple(capsule_of(schema, column_), capsule_of(array, column_));
  }

 private:
  SharedColumn column_;
};

}  // namespace

void bind_arrow_export(nb::module_& module) {
  nb::enum_<ArrowLayout>(module, "ArrowLayout")
      .value("fixed_size", ArrowLayout::fixed_size)
      .value("offsets", ArrowLayout::offsets)
      .value("views", ArrowLayout::views);
  nb::class_<ArrowColumn>(module, "ArrowColumn")
      .def(nb::init<Array, const Batch&, bool, ArrowLayout>(), nb::arg("results"),
           nb::arg("source"), nb::arg("hex"), nb::arg("layout") = ArrowLayout::fixed_size)
      .def("__arrow_c_array__", &ArrowColumn::capsules, nb::arg("requested_schema") = nb::none());
}

}  // namespace manylane::python
