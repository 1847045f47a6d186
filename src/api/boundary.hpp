// What every exported function shares: no exception escapes, and arguments are checked by name.
#pragma once

#include <manylane/core.h>

#include "runtime/options.hpp"
#include "support/error.hpp"

struct manylane_options {
  manylane::runtime::Options options;  // backend.cpu is null while the back end is the default
};

namespace manylane::api {

// Call inside a catch block: records the exception as this thread's last error.
manylane_status record_current_exception() noexcept;

template <class Body>
manylane_status guarded(Body body) noexcept {
  try {
    body();
    return MANYLANE_OK;
  } catch (...) {
    return record_current_exception();
  }
}

[[noreturn]] void refuse_null(const char* name);

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return *pointer;
}

inline void require_flags(unsigned flags, unsigned known) {
  if ((flags & ~known) == 0) return;
  refuse_argument("this call has no flag " + std::to_string(flags & ~known));
}

// Sets *handle to NULL, and then to a new handle that holds what `make` returns.
template <class Handle, class Make>
manylane_status hand_over(Handle** handle, const char* name, Make make) {
  return guarded([&] {
    required(handle, name) = nullptr;
    *handle = new Handle{make()};
  });
}

// Fills in the default back end, and refuses device memory for one that cannot reach it.
void complete(runtime::Options& options);

inline runtime::Options resolve(const manylane_options* options) {
  runtime::Options resolved = options != nullptr ? options->options : runtime::Options{};
  if (resolved.backend.cpu == nullptr || resolved.on_device()) complete(resolved);
  return resolved;
}

// As resolve, for a call that works on host memory alone.
runtime::Options resolve_on_host(const manylane_options* options);

void require_on_device(const void* data, const char* name, const runtime::Options& options);

[[noreturn]] void refuse_impossible_size(const char* name, size_t size);

// Refuses NULL with a size, a size that was negative, and a buffer that does not lie on the device
// that the options name.
inline void require_buffer(const void* data, size_t size, const char* name,
                           const runtime::Options& options = {}) {
  if (size == 0) return;
  if (data == nullptr) refuse_null(name);
  if (size > PTRDIFF_MAX) refuse_impossible_size(name, size);
  if (options.on_device()) require_on_device(data, name, options);
}

inline Bytes checked_bytes(const void* data, size_t size, const char* name,
                           const runtime::Options& options = {}) {
  require_buffer(data, size, name, options);
  return {static_cast<const uint8_t*>(data), size};
}

inline bool overlap(Bytes a, Bytes b) {
  const auto start = [](Bytes bytes) { return reinterpret_cast<uintptr_t>(bytes.data); };
  return a.size != 0 && b.size != 0 &&
         (start(a) - start(b) < b.size || start(b) - start(a) < a.size);
}

// Checks pointers, overflow and offsets.
Messages checked_batch(const manylane_batch* batch, const char* name,
                       const runtime::Options& options);

}  // namespace manylane::api
