// A view of another library's array, in host or GPU memory, that keeps the array alive.
#pragma once

#include <vector>

#include "call.hpp"

namespace manylane::python {

// Uninitialised host memory, aligned as Arrow likes it. It can be released without the GIL.
std::shared_ptr<uint8_t> allocate(size_t count, size_t item_size = 1);

struct Array {
  struct Axis {
    size_t length;
    ptrdiff_t stride;  // in bytes
  };

  static Array of_buffer(nb::handle object, const char* name);
  static Array of_dlpack(nb::handle capsule, const char* name);
  static Array scratch(size_t count, size_t row_size);
  static Array of_rows(const std::shared_ptr<uint8_t>& memory, size_t count, size_t row_size);

  // Of the elements whose indices before `axis` are fixed.
  size_t size_from(size_t axis) const;
  bool contiguous_from(size_t axis) const;

  size_t size() const { return size_from(0); }

  // The start of size() bytes. Refuses an array with gaps.
  uint8_t* bytes() const;

  uint8_t* data = nullptr;
  std::vector<Axis> axes;
  size_t item_size = 1;
  char kind = 'u';  // 'i' or 'u' for aligned integers in this machine's byte order; otherwise '?'
  bool read_only = false;
  bool is_copy = false;  // the library exported a copy, so writing does not reach its array
  int device = MANYLANE_HOST;
  std::shared_ptr<void> owner;
};

}  // namespace manylane::python
