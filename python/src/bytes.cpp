#include "bytes.hpp"

#include <string_view>

namespace manylane::python {
namespace {

// In the struct module's notation, where the names of fields stand between colons.
bool holds_objects(const char* format) {
  bool in_name = false;
  for (; format != nullptr && *format != '\0'; ++format) {
    if (*format == ':') in_name = !in_name;
    if (*format == 'O' && !in_name) return true;
  }
  return false;
}

uint8_t hex_digit(uint8_t value) {
  const auto above_nine = static_cast<uint8_t>(static_cast<int8_t>(9 - value) >> 7);
  return static_cast<uint8_t>('0' + value + (above_nine & ('a' - '0' - 10)));
}

}  // namespace

Buffer::Buffer(nb::handle object, const char* name) {
  if (PyUnicode_Check(object.ptr())) {
    fail(PyExc_TypeError,
         "%s must be bytes-like, not str: use bytes.fromhex() for hex, or .encode() for text",
         name);
  }
  // A NumPy scalar, such as the NaN of an empty cell. Only a stream's data may be one, as in
  // hashlib.
  const bool is_number = PyNumber_Check(object.ptr()) && !PySequence_Check(object.ptr());
  if (is_number && std::string_view(name) != "data" && !nb::hasattr(object, "__len__")) {
    fail(PyExc_TypeError, "%s must be bytes-like, not %s", name, class_name(object));
  }
  if (!PyObject_CheckBuffer(object.ptr())) {
    const bool is_array = nb::hasattr(object, "__dlpack__");
    fail(PyExc_TypeError, "%s must be bytes-like, not %s%s", name, class_name(object),
         is_array ? ": pass a NumPy view of it, or hash its rows with hash_batch" : "");
  }
  if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
  if (holds_objects(view_.format)) {
    PyBuffer_Release(&view_);
    fail(PyExc_TypeError,
         "%s holds Python objects, not bytes: hash_batch takes a list of them, and hash_rows a "
         "table",
         name);
  }
}

void Bytes::view_buffer(nb::handle object, const char* name) {
  buffer_ = std::make_unique<Buffer>(object, name);
  const Py_buffer& view = buffer_->view();
  if (!PyBuffer_IsContiguous(&view, 'C')) {
    fail(PyExc_BufferError, "%s is not C-contiguous: copy it first, as with .tobytes()", name);
  }
  span_ = {view.buf != nullptr ? view.buf : "", static_cast<size_t>(view.len)};
}

void write_hex(const uint8_t* __restrict data, size_t size, uint8_t* __restrict digits) {
  for (size_t i = 0; i < size; ++i) {
    digits[2 * i] = hex_digit(data[i] >> 4);
    digits[2 * i + 1] = hex_digit(data[i] & 15);
  }
}

nb::object hex_string(const uint8_t* data, size_t size) {
  const auto length = static_cast<Py_ssize_t>(2 * size);
#ifdef Py_LIMITED_API
  // The stable ABI cannot fill a str in place.
  uint8_t on_stack[128];
  const nb::object on_heap = 2 * size > sizeof on_stack ? blank_bytes(2 * size) : nb::object();
  uint8_t* digits = on_heap.is_valid() ? contents(on_heap) : on_stack;
  write_hex(data, size, digits);
  return checked(PyUnicode_DecodeASCII(reinterpret_cast<const char*>(digits), length, nullptr));
#else
  constexpr Py_UCS4 last_ascii = 127;
  nb::object text = checked(PyUnicode_New(length, last_ascii));
  write_hex(data, size, PyUnicode_1BYTE_DATA(text.ptr()));
  return text;
#endif
}

}  // namespace manylane::python
