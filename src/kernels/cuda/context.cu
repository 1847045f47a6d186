// All that needs the driver's own interface, which the runtime lends, so that nothing links to it.
#include <cuda.h>

#include <mutex>
#include <set>

#include "kernels/cuda/context.cuh"
#include "kernels/cuda/launch.cuh"
#include "os/gpu_process.hpp"
#include "support/cached.hpp"

namespace manylane::gpu {
namespace {

template <class Function>
Function* find_in_driver(const char* name) {
  constexpr unsigned kVersion = 12000;  // whose signatures the callers use
  void* found = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &found, kVersion, cudaEnableDefault),
        "loading the driver");
  check(found != nullptr ? cudaSuccess : cudaErrorCallRequiresNewerDriver, name);
  return reinterpret_cast<Function*>(found);
}

#define DRIVER(name)                                                         \
  [] {                                                                       \
    refuse_if_forked();                                                      \
    static constinit Cached<decltype(&name)> cached;                         \
    return cached.get([] { return find_in_driver<decltype(name)>(#name); }); \
  }()

// The runtime's error codes have the numbers of the driver's.
void check_driver(CUresult result, const char* action) {
  check(static_cast<cudaError_t>(result), action);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent)(&context);
  return context;
}

// False too if the context has been destroyed or reset under this thread.
bool current_context_is_on(int device) {
  CUdevice current = 0;
  unsigned version = 0;
  return DRIVER(cuCtxGetDevice)(&current) == CUDA_SUCCESS && current == device &&
         DRIVER(cuCtxGetApiVersion)(nullptr, &version) == CUDA_SUCCESS;
}

bool primary_is_active(int device) {
  unsigned flags = 0;
  int active = 0;
  DRIVER(cuDevicePrimaryCtxGetState)(device, &flags, &active);
  return active != 0;
}

// Retaining starts the context, even after a reset. One reference is kept for good.
CUcontext primary_context(int device) {
  static auto* const mutex = new std::mutex;
  static auto* const retained = new std::set<int>;
  const bool was_active = primary_is_active(device);
  CUcontext context = nullptr;
  check_driver(DRIVER(cuDevicePrimaryCtxRetain)(&context, device), "making a context");
  const std::lock_guard lock(*mutex);
  if (!retained->insert(device).second && was_active) DRIVER(cuDevicePrimaryCtxRelease)(device);
  return context;
}

CUcontext context_of(Stream stream) {
  const cudaStream_t handle = native(stream);
  if (handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread) {
    return current_context_is_on(stream.device) ? current_context()
                                                : primary_context(stream.device);
  }
  CUcontext context = nullptr;
  check_driver(DRIVER(cuStreamGetCtx)(handle, &context), "looking up a stream");
  return context;
}

// 0 unless the byte is pinned. Each allocation or registration has a number of its own.
unsigned long long pinned_buffer_of(const uint8_t* byte) {
  unsigned type = 0;
  unsigned long long id = 0;
  CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_BUFFER_ID};
  void* answers[] = {&type, &id};
  DRIVER(cuPointerGetAttributes)(2, wanted, answers, reinterpret_cast<CUdeviceptr>(byte));
  return type == CU_MEMORYTYPE_HOST ? id : 0;
}

}  // namespace

ContextScope::ContextScope(void* context) : pushed_(context != current_context()) {
  if (!pushed_) return;
  check_driver(DRIVER(cuCtxPushCurrent)(static_cast<CUcontext>(context)), "selecting a device");
}

ContextScope::ContextScope(Stream stream) : ContextScope(context_of(stream)) {}

ContextScope ContextScope::primary(int device) { return ContextScope(primary_context(device)); }

ContextScope::~ContextScope() {
  CUcontext ours = nullptr;
  if (pushed_) DRIVER(cuCtxPopCurrent)(&ours);
}

bool has_context(int device) { return current_context_is_on(device) || primary_is_active(device); }

void trim_pool(void* pool) { DRIVER(cuMemPoolTrimTo)(static_cast<CUmemoryPool>(pool), 0); }

uint64_t context_id(int device) {
  if (!primary_is_active(device)) return 0;
  unsigned long long id = 0;
  check_driver(DRIVER(cuCtxGetId)(primary_context(device), &id), "looking up a context");
  return id + 1;
}

bool is_pinned(const void* host, size_t size, Stream stream) {
  const ContextScope scope(stream);
  const auto* const first = static_cast<const uint8_t*>(host);
  const unsigned long long buffer = pinned_buffer_of(first);
  return buffer != 0 && buffer == pinned_buffer_of(first + size - 1);
}

}  // namespace manylane::gpu
