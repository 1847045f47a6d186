#include <manylane/core.h>

#include <iterator>
#include <string>

#include "api/boundary.hpp"
#include "os/gpu_process.hpp"
#include "runtime/gpu/transfer.hpp"
#include "runtime/threads.hpp"
#include "support/secret.hpp"

using manylane::Error;
using manylane::refuse_argument;
using manylane::api::guarded;
using manylane::api::required;
namespace runtime = manylane::runtime;
namespace gpu = manylane::gpu;

const char* manylane_version() { return MANYLANE_VERSION; }

const char* manylane_status_name(manylane_status status) {
#define NAMED(code) \
  case code: return #code
  switch (status) {
    NAMED(MANYLANE_OK);
    NAMED(MANYLANE_ERROR_ARGUMENT);
    NAMED(MANYLANE_ERROR_ALGORITHM);
    NAMED(MANYLANE_ERROR_BACKEND);
    NAMED(MANYLANE_ERROR_UNAVAILABLE);
    NAMED(MANYLANE_ERROR_OFFSETS);
    NAMED(MANYLANE_ERROR_STATE);
    NAMED(MANYLANE_ERROR_LIMIT);
    NAMED(MANYLANE_ERROR_MEMORY);
    NAMED(MANYLANE_ERROR_IO);
    NAMED(MANYLANE_ERROR_FILE_CHANGED);
    NAMED(MANYLANE_ERROR_FORMAT);
    NAMED(MANYLANE_ERROR_AUTHENTICATION);
    NAMED(MANYLANE_ERROR_CANCELLED);
    NAMED(MANYLANE_ERROR_SELFTEST);
    NAMED(MANYLANE_ERROR_GPU_NO_DRIVER);
    NAMED(MANYLANE_ERROR_GPU_OLD_DRIVER);
    NAMED(MANYLANE_ERROR_GPU_NO_DEVICE);
    NAMED(MANYLANE_ERROR_GPU_MEMORY);
    NAMED(MANYLANE_ERROR_GPU_FAILED);
    NAMED(MANYLANE_ERROR_GPU_FORKED);
    NAMED(MANYLANE_ERROR_INTERNAL);
  }
#undef NAMED
  return "unknown status";
}

const char* manylane_backend_list(size_t index) {
  return index < std::size(runtime::kBackendNames) ? runtime::kBackendNames[index] : nullptr;
}

manylane_status manylane_backend_check(const char* name) {
  return guarded([&] { runtime::find_backend(&required(name, "name")); });
}

const char* manylane_cpu_backend() { return runtime::best_cpu_backend().name; }

size_t manylane_default_threads() {
  size_t threads = 1;
  guarded([&] { threads = runtime::default_threads(); });
  return threads;
}

manylane_status manylane_gpu_info(size_t index, const manylane_gpu** gpu) {
  return guarded([&] {
    required(gpu, "gpu") = nullptr;
    const std::span<const manylane_gpu> devices = gpu::devices();
    if (index < devices.size()) *gpu = &devices[index];
  });
}

void manylane_gpu_trim() {
  if (!gpu::started()) return;
  guarded([] {
    runtime::Transfer::free_kept();
    for (const manylane_gpu& device : gpu::devices()) gpu::trim(device.device);
  });
}

manylane_status manylane_options_new(manylane_options** options) {
  return manylane::api::hand_over(options, "options", [] { return runtime::Options{}; });
}

void manylane_options_free(manylane_options* options) { delete options; }

manylane_status manylane_options_set_backend(manylane_options* options, const char* name) {
  return guarded([&] {
    runtime::Backend& backend = required(options, "options").options.backend;
    backend = name == nullptr ? runtime::Backend{} : runtime::find_backend(name);
  });
}

manylane_status manylane_options_set_threads(manylane_options* options, size_t threads) {
  return guarded([&] {
    if (threads > runtime::kMaxThreads) {
      throw Error(MANYLANE_ERROR_LIMIT, "threads: " + std::to_string(threads) +
                                            " is more than the limit of " +
                                            std::to_string(runtime::kMaxThreads));
    }
    required(options, "options").options.threads = threads;
  });
}

manylane_status manylane_options_set_gpu_budget(manylane_options* options, size_t size) {
  return guarded([&] {
    if (size != 0 && size < runtime::kLeastGpuBudget) {
      refuse_argument("the GPU budget must be at least 1 MiB, not " + std::to_string(size) +
                      " bytes");
    }
    required(options, "options").options.gpu_budget = size == 0 ? runtime::kDefaultGpuBudget : size;
  });
}

manylane_status manylane_options_set_flags(manylane_options* options, unsigned flags) {
  return guarded([&] {
    constexpr unsigned kLinks = MANYLANE_LINKS_KEEP | MANYLANE_LINKS_FOLLOW;
    manylane::api::require_flags(flags, MANYLANE_FORCE | MANYLANE_CACHED | kLinks |
                                            MANYLANE_UNCHECKED_NONCES | MANYLANE_MAP_FILES |
                                            MANYLANE_DRY_RUN | MANYLANE_SALVAGE);
    if ((flags & kLinks) == kLinks) {
      refuse_argument("links cannot be both kept and followed");
    }
    required(options, "options").options.flags = flags;
  });
}

manylane_status manylane_options_set_device(manylane_options* options, int device, void* stream) {
  return guarded([&] {
    gpu::Stream& place = required(options, "options").options.place;
    if (device < MANYLANE_HOST) {
      refuse_argument("device: " + std::to_string(device) + " is neither a GPU nor MANYLANE_HOST");
    }
    if (device != MANYLANE_HOST) runtime::devices_of({.device = device});
    place = {device, device == MANYLANE_HOST ? nullptr : stream};
  });
}

manylane_status manylane_gpu_wait(const manylane_options* options) {
  return guarded([&] {
    if (options != nullptr && options->options.on_device())
      gpu::synchronize(options->options.place);
  });
}

manylane_status manylane_options_set_progress(manylane_options* options,
                                              manylane_progress_fn callback, void* user) {
  return guarded([&] {
    required(options, "options").options.progress = callback;
    options->options.progress_user = user;
  });
}

manylane_batch manylane_batch_strided(const void* data, size_t length, size_t stride,
                                      size_t count) {
  return {MANYLANE_LAYOUT_STRIDED, count, data, 0, length, stride, nullptr};
}

manylane_batch manylane_batch_offsets32(const void* data, size_t size, const int32_t* offsets,
                                        size_t count) {
  return {MANYLANE_LAYOUT_OFFSETS32, count, data, size, 0, 0, offsets};
}

manylane_batch manylane_batch_offsets64(const void* data, size_t size, const int64_t* offsets,
                                        size_t count) {
  return {MANYLANE_LAYOUT_OFFSETS64, count, data, size, 0, 0, offsets};
}

manylane_batch manylane_batch_spans(const manylane_span* spans, size_t count) {
  return {MANYLANE_LAYOUT_SPANS, count, nullptr, 0, 0, 0, spans};
}

int manylane_equal(const void* a, const void* b, size_t size) {
  return static_cast<int>(manylane::equal_in_constant_time(a, b, size));
}

void manylane_wipe(void* data, size_t size) { manylane::wipe(data, size); }
