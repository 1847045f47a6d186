// Which CUDA context a call runs in.
//
// What the library keeps between calls lives in the device's primary context, so a caller may make
// and destroy contexts of its own. Work on a caller's stream runs in that stream's context.
#pragma once

#include "kernels/gpu.hpp"

namespace manylane::gpu {

// Makes a context current on this thread, and then puts back the caller's, or none. cudaSetDevice
// cannot do that: going back to a device makes a context on it.
class ContextScope {
 public:
  // A default stream is that of the current context, if that is on the stream's device, and else
  // that of the primary context.
  explicit ContextScope(Stream stream);
  static ContextScope primary(int device);

  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  explicit ContextScope(void* context);

  bool pushed_;
};

// Whether a scope for the device's default stream would find its context already there.
bool has_context(int device);

// Needs no context, unlike the runtime's function.
void trim_pool(void* pool);

}  // namespace manylane::gpu
