#include "array.hpp"

#include <nanobind/ndarray.h>

#include <bit>
#include <cstdlib>
#include <cstring>

#include "bindings.hpp"
#include "bytes.hpp"
#include "os/process.hpp"

namespace manylane::python {
namespace {

char kind_of_format(const char* format) {
  if (format == nullptr) return 'u';
  constexpr char own_order = std::endian::native == std::endian::little ? '<' : '>';
  if (*format == '@' || *format == '=' || *format == own_order) ++format;
  if (std::strlen(format) != 1) return '?';
  if (std::strchr("bhilqn", *format) != nullptr) return 'i';
  return std::strchr("BHILQN", *format) != nullptr ? 'u' : '?';
}

char kind_of_dtype(nb::dlpack::dtype dtype) {
  const auto code = static_cast<nb::dlpack::dtype_code>(dtype.code);
  if (code == nb::dlpack::dtype_code::Int) return 'i';
  return code == nb::dlpack::dtype_code::UInt ? 'u' : '?';
}

void set_kind(Array& array, char kind) {
  const bool aligned =
      kind != '?' && reinterpret_cast<uintptr_t>(array.data) % array.item_size == 0;
  array.kind = aligned ? kind : '?';
}

template <class Tensor>
Array view_tensor(const Tensor& tensor, const char* name) {
  if (tensor.dtype().bits % 8 != 0 || tensor.dtype().lanes != 1) {
    fail(PyExc_TypeError, "%s has packed elements: view it as uint8", name);
  }
  Array array;
  array.data = static_cast<uint8_t*>(const_cast<void*>(static_cast<const void*>(tensor.data())));
  array.item_size = tensor.itemsize();
  set_kind(array, kind_of_dtype(tensor.dtype()));
  for (size_t axis = 0; axis < tensor.ndim(); ++axis) {
    array.axes.push_back(
        {tensor.shape(axis), tensor.stride(axis) * static_cast<ptrdiff_t>(array.item_size)});
  }
  const int type = tensor.device_type();
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value) {
    array.device = tensor.device_id();
  } else if (type != nb::device::cpu::value && type != nb::device::cuda_host::value) {
    fail(PyExc_TypeError, "%s lies neither on the host nor on an NVIDIA GPU: copy it there", name);
  }
  if (array.data == nullptr && array.size() != 0) {
    fail(PyExc_ValueError, "%s has a shape but no memory", name);
  }
  array.owner = std::make_shared<Tensor>(tensor);
  return array;
}

// nanobind does not pass this flag on.
bool is_copied(nb::handle capsule) {
  struct VersionedTensorHeader {
    uint32_t major, minor;
    void* manager;
    void (*deleter)(void*);
    uint64_t flags;
  };
  constexpr const char* name = "dltensor_versioned";
  constexpr uint64_t copied_flag = 2;  // DLPACK_FLAG_BITMASK_IS_COPIED
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) return false;
  const auto* header =
      static_cast<VersionedTensorHeader*>(PyCapsule_GetPointer(capsule.ptr(), name));
  return header->major == 1 && (header->flags & copied_flag) != 0;
}

nb::object copy_out(const Array& array) {
  return checked(PyByteArray_FromStringAndSize(reinterpret_cast<const char*>(array.bytes()),
                                               static_cast<Py_ssize_t>(array.size())));
}

}  // namespace

std::shared_ptr<uint8_t> allocate(size_t count, size_t item_size) {
  size_t size = 0;
  if (__builtin_mul_overflow(count, item_size, &size)) {
    fail(PyExc_OverflowError, "%zu results of %zu bytes are too many", count, item_size);
  }
  void* const memory = os::allocate_results(size);
  if (memory == nullptr) {
    fail(PyExc_MemoryError, "cannot allocate %zu bytes: pass fewer rows at a time", size);
  }
  return {static_cast<uint8_t*>(memory), std::free};
}

Array Array::of_buffer(nb::handle object, const char* name) {
  const auto buffer = std::make_shared<Buffer>(object, name);
  const Py_buffer& view = buffer->view();
  Array array;
  array.data = static_cast<uint8_t*>(view.buf);
  array.item_size = static_cast<size_t>(view.itemsize);
  set_kind(array, kind_of_format(view.format));
  array.read_only = view.readonly != 0;
  array.axes.resize(static_cast<size_t>(view.ndim));
  ptrdiff_t dense_stride = view.itemsize;  // ctypes gives no strides, even when asked
  for (size_t axis = array.axes.size(); axis-- > 0;) {
    array.axes[axis] = {static_cast<size_t>(view.shape[axis]),
                        view.strides != nullptr ? view.strides[axis] : dense_stride};
    dense_stride *= view.shape[axis];
  }
  array.owner = buffer;
  return array;
}

Array Array::of_dlpack(nb::handle capsule, const char* name) {
  const bool copied = is_copied(capsule);
  if (nb::ndarray<> tensor; nb::try_cast(capsule, tensor, false)) {
    Array array = view_tensor(tensor, name);
    array.is_copy = copied;
    return array;
  }
  nb::ndarray<nb::ro> tensor;
  if (!nb::try_cast(capsule, tensor, false)) {
    fail(PyExc_TypeError, "%s did not export a DLPack tensor that can be read", name);
  }
  Array array = view_tensor(tensor, name);
  array.read_only = true;
  return array;
}

Array Array::scratch(size_t count, size_t row_size) {
  return of_rows(allocate(count, row_size), count, row_size);
}

Array Array::of_rows(const std::shared_ptr<uint8_t>& memory, size_t count, size_t row_size) {
  return {.data = memory.get(),
          .axes = {{count, static_cast<ptrdiff_t>(row_size)}, {row_size, 1}},
          .owner = memory};
}

size_t Array::size_from(size_t axis) const {
  size_t size = item_size;
  for (; axis < axes.size(); ++axis) size *= axes[axis].length;
  return size;
}

bool Array::contiguous_from(size_t axis) const {
  if (size() == 0) return true;
  for (; axis < axes.size(); ++axis) {
    const auto dense_stride = static_cast<ptrdiff_t>(size_from(axis + 1));
    if (axes[axis].length > 1 && axes[axis].stride != dense_stride) return false;
  }
  return true;
}

uint8_t* Array::bytes() const {
  if (!contiguous_from(0)) fail(PyExc_ValueError, "the array must be C-contiguous");
  return data;
}

void bind_array(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def_static("of_buffer", &Array::of_buffer, nb::arg("object").none(), nb::arg("name"))
      .def_static("of_dlpack", &Array::of_dlpack)
      .def_static("scratch", &Array::scratch)
      .def_ro("item_size", &Array::item_size)
      .def_ro("kind", &Array::kind)
      .def_ro("read_only", &Array::read_only)
      .def_ro("is_copy", &Array::is_copy)
      .def("to_bytearray", &copy_out)
      .def_prop_ro("size", &Array::size)
      .def_prop_ro("shape",
                   [](const Array& array) {
                     nb::list shape;
                     for (const Array::Axis& axis : array.axes) shape.append(axis.length);
                     return checked(PyList_AsTuple(shape.ptr()));
                   })
      .def_prop_ro("is_contiguous", [](const Array& array) { return array.contiguous_from(0); })
      .def_prop_ro("has_rows", [](const Array& array) {
        return !array.axes.empty() && array.contiguous_from(1) && array.axes[0].stride >= 0;
      });
  module.def("blank_bytes", &blank_bytes);
}

}  // namespace manylane::python
