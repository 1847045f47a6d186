// Python's bytes-like objects, going in and coming out.
#pragma once

#include <manylane/files.h>

#include "call.hpp"

namespace manylane::python {

// Under the stable ABI, only the first test needs no call.
inline bool is_bytes(nb::handle object) {
  return PyBytes_CheckExact(object.ptr()) || PyBytes_Check(object.ptr());
}

inline size_t size_of(nb::handle bytes) { return static_cast<size_t>(Py_SIZE(bytes.ptr())); }

inline uint8_t* contents(nb::handle bytes) {
#ifdef Py_LIMITED_API
  return reinterpret_cast<uint8_t*>(PyBytes_AsString(bytes.ptr()));
#else
  return reinterpret_cast<uint8_t*>(PyBytes_AS_STRING(bytes.ptr()));
#endif
}

// An exported buffer, which its owner can neither resize nor free. A buffer of Python objects is
// refused: its bytes are addresses.
class Buffer {
 public:
  Buffer(nb::handle object, const char* name);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  const Py_buffer& view() const { return view_; }

 private:
  Py_buffer view_{};
};

// The contiguous bytes of an argument that the caller keeps alive. Its data is never null.
class Bytes {
 public:
  Bytes() = default;  // not given: the one case with null data
  Bytes(nb::handle object, const char* name) {
    if (is_bytes(object)) {
      span_ = {contents(object), size_of(object)};
    } else {
      view_buffer(object, name);
    }
  }

  static Bytes optional(nb::handle object, const char* name) {
    return given(object) ? Bytes(object, name) : Bytes();
  }

  const void* data() const { return span_.data; }
  size_t size() const { return span_.size; }
  manylane_span span() const { return span_; }

 private:
  void view_buffer(nb::handle object, const char* name);

  manylane_span span_{};
  std::unique_ptr<Buffer> buffer_;
};

// A new bytes object, to be filled before Python sees it.
inline nb::object blank_bytes(size_t size) {
  return checked(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
}

using LibraryBytes = Owned<manylane_bytes, manylane_bytes_free>;

inline nb::bytes copy_of(const LibraryBytes& bytes) {
  return nb::bytes(manylane_bytes_data(bytes.get()), manylane_bytes_size(bytes.get()));
}

// Writes 2 * size lower-case digits, with no look-up that depends on the data.
void write_hex(const uint8_t* data, size_t size, uint8_t* digits);

nb::object hex_string(const uint8_t* data, size_t size);

}  // namespace manylane::python
