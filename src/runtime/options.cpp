#include "runtime/options.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string>

#include "os/gpu_process.hpp"
#include "runtime/first_use.hpp"
#include "runtime/threads.hpp"
#include "support/cached.hpp"
#include "support/error.hpp"
#include "support/shown_name.hpp"
#include "text/names.hpp"

namespace manylane::runtime {
namespace {

// The last usable and trusted row of that name, or of any name if it is empty.
const CpuBackend* last_usable(std::string_view name) {
  const std::span<const CpuBackend> rows = cpu_backends();
  const auto row = std::find_if(rows.rbegin(), rows.rend(), [&](const CpuBackend& candidate) {
    return (name.empty() || name == candidate.name) && candidate.usable() && is_trusted(candidate);
  });
  return row == rows.rend() ? nullptr : &*row;
}

[[noreturn]] void refuse_unknown(std::string_view name) {
  std::string message = "unknown back end " + shown_name(name) + "; choose auto, cpu, hybrid";
  for (const char* known : kBackendNames) message += std::string(", ") + known;
  throw Error(MANYLANE_ERROR_BACKEND, message + " or cuda:N");
}

[[noreturn]] void refuse_unusable(const std::string& name) {
  const std::span<const CpuBackend> rows = cpu_backends();
  const auto row = std::ranges::find(rows, name, &CpuBackend::name);
  if (row != rows.end() && row->usable()) {
    throw Error(MANYLANE_ERROR_SELFTEST,
                "back end " + name + " gives wrong answers here: use another, and report this");
  }
  const std::string reason =
      row == rows.end() ? "it is for another kind of processor"
                        : "the processor and the system must offer " + std::string(row->needs);
  throw Error(MANYLANE_ERROR_UNAVAILABLE, "back end " + name + " cannot run here: " + reason +
                                              "; the best that can is " + last_usable({})->name);
}

Backend find_gpu_backend(std::string_view name) {
  Backend backend{name == "hybrid" ? Backend::Kind::hybrid : Backend::Kind::cuda, last_usable({})};
  if (const size_t colon = name.find(':'); colon != std::string_view::npos) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + colon + 1, end, backend.device);
    if (parsed.ec != std::errc() || parsed.ptr != end || backend.device < 0) refuse_unknown(name);
  }
  devices_of(backend);
  return backend;
}

Backend backend_from_environment() {
  const char* name = std::getenv("MANYLANE_BACKEND");  // NOLINT(concurrency-mt-unsafe)
  try {
    return find_backend(name == nullptr || *name == '\0' ? "auto" : name);
  } catch (const Error& error) {
    throw Error(error.status(), std::string("MANYLANE_BACKEND: ") + error.what());
  }
}

}  // namespace

const CpuBackend& best_cpu_backend() { return *last_usable({}); }

Backend find_backend(std::string_view name) {
  const std::string lower = text::lower_case(name);
  if (lower == "auto") return {Backend::Kind::automatic, last_usable({})};
  if (lower == "cpu") return {Backend::Kind::cpu, last_usable({})};
  if (lower == "hybrid" || lower == "cuda" || lower.starts_with("cuda:")) {
    return find_gpu_backend(lower);
  }
  if (std::ranges::find(kBackendNames, lower) == std::end(kBackendNames)) refuse_unknown(name);
  const CpuBackend* row = last_usable(lower);
  if (row == nullptr) refuse_unusable(lower);
  return {Backend::Kind::cpu, row};
}

std::span<const manylane_gpu> devices_of(const Backend& backend) {
  const std::span<const manylane_gpu> devices = gpu::devices();
  if (backend.device == Backend::kEveryDevice) return devices;
  const auto found = std::ranges::find(devices, backend.device, &manylane_gpu::device);
  if (found != devices.end()) return {found, 1};
  std::string message = "cuda:" + std::to_string(backend.device) + " is not a usable GPU; choose";
  for (const manylane_gpu& device : devices) message += " cuda:" + std::to_string(device.device);
  throw Error(MANYLANE_ERROR_GPU_NO_DEVICE, message);
}

std::vector<int> devices_for_host_data(const Backend& backend) {
  const bool is_named = backend.kind != Backend::Kind::automatic;
  std::vector<int> devices;
  if (!is_named && !gpu::started()) return devices;
  for (const manylane_gpu& each : devices_of(backend)) {
    if (is_named || gpu::context_id(each.device) != 0) devices.push_back(each.device);
  }
  return devices;
}

Backend default_backend() {
  static constinit Cached<Backend> backend;
  return backend.get(backend_from_environment);
}

size_t Options::thread_count() const { return threads != 0 ? threads : default_threads(); }

}  // namespace manylane::runtime
