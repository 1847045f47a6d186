// Finding the GPUs, and saying why there is none.
#include <algorithm>
#include <deque>
#include <optional>
#include <string>

#include "kernels/cuda/launch.cuh"
#include "os/gpu_process.hpp"
#include "support/cached.hpp"
#include "support/error.hpp"

namespace manylane::gpu {
namespace {

constexpr int kLeastCapability = 75;

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

Error driver_error() {
  int version = 0;
  cudaDriverGetVersion(&version);
  if (version == 0) {
    return {MANYLANE_ERROR_GPU_NO_DRIVER,
            "cuda: no NVIDIA driver is installed (libcuda.so.1 cannot be loaded)"};
  }
  return {MANYLANE_ERROR_GPU_OLD_DRIVER, "cuda: the NVIDIA driver supports CUDA " +
                                             version_text(version) + ", and this build needs " +
                                             version_text(CUDART_VERSION) + "; update the driver"};
}

Error error_for(cudaError_t result, const char* action) {
  const std::string failure = std::string("cuda: ") + action + ": " + cudaGetErrorString(result);
  switch (result) {
    case cudaErrorInsufficientDriver: return driver_error();
    case cudaErrorStubLibrary: return {MANYLANE_ERROR_GPU_NO_DRIVER, failure};
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorSystemDriverMismatch:
      return {MANYLANE_ERROR_GPU_OLD_DRIVER, failure + "; update the driver"};
    case cudaErrorNoDevice:
      return {MANYLANE_ERROR_GPU_NO_DEVICE, failure + "; check CUDA_VISIBLE_DEVICES"};
    case cudaErrorMemoryAllocation:
      return {MANYLANE_ERROR_GPU_MEMORY, failure + "; free some, or lower the GPU budget"};
    // This is how the driver answers a child whose parent used it through another library.
    case cudaErrorInitializationError:
      return {MANYLANE_ERROR_GPU_FORKED, failure + "; was this process forked after CUDA started?"};
    default: return {MANYLANE_ERROR_GPU_FAILED, failure};
  }
}

struct Inventory {
  std::deque<std::string> names;
  std::vector<manylane_gpu> devices;
  std::optional<Error> failure;

  Inventory() {
    try {
      list_devices();
    } catch (const Error& error) {
      failure = error;
    }
  }

  void list_devices() {
    int count = 0;
    check(cudaGetDeviceCount(&count), "looking for GPUs");
    note_started();
    std::string too_old;
    for (int device = 0; device < count; ++device) {
      cudaDeviceProp found{};
      check(cudaGetDeviceProperties(&found, device), "looking for GPUs");
      if (10 * found.major + found.minor < kLeastCapability) {
        too_old += std::string("; ") + found.name + " has " + std::to_string(found.major) + "." +
                   std::to_string(found.minor);
        continue;
      }
      devices.push_back({device, names.emplace_back(found.name).c_str(), found.major, found.minor,
                         found.multiProcessorCount, found.totalGlobalMem});
    }
    if (!devices.empty()) return;
    throw Error(MANYLANE_ERROR_GPU_NO_DEVICE,
                "cuda: no GPU has compute capability 7.5 or later" + too_old);
  }
};

}  // namespace

void check(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or a program that shares our runtime would take the fault for its own
  throw error_for(result, action);
}

std::span<const manylane_gpu> devices() {
  refuse_if_forked();
  static constinit Cached<const Inventory*> cached;
  const Inventory* const inventory = cached.get([] {
    const Starting starting;
    // Never destroyed: other threads may still be at work while the process exits.
    static const auto* const only = new Inventory;
    return only;
  });
  if (inventory->failure) throw Error(*inventory->failure);
  return inventory->devices;
}

const manylane_gpu& properties(int device) {
  return *std::ranges::find(devices(), device, &manylane_gpu::device);
}

}  // namespace manylane::gpu
