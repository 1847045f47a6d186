// A GPU simulated on the host, in place of the CUDA back end. Kernels run the real per-thread code.
//
// It is strict where a real GPU is merely unreliable. Queued work runs as late as it may, so that a
// missing wait gives a wrong result. Device memory is fenced off except while that work runs, so
// that the host cannot touch it by mistake.
#pragma once

#include <functional>
#include <optional>

#include "kernels/gpu.hpp"
#include "support/error.hpp"

namespace manylane::simulation {

// Queues a kernel. It may use device memory, and counts as a launch for injected faults.
void enqueue_kernel(gpu::Stream stream, std::function<void()> kernel);

// Aborts unless the bytes lie in one allocation of the stream's device.
void require_device_memory(const void* data, size_t size, gpu::Stream stream);

enum class Call { devices, create_stream, allocate, allocate_pinned, copy, launch, run };

// While this lives, calls of one kind fail, after `spared` of them have succeeded. A fault in
// Call::run strikes a kernel as it runs: the stream reports it later, and downloads bring rubbish.
class Fault {
 public:
  Fault(Call call, manylane_status status, size_t spared = 0);
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault();

  [[nodiscard]] static bool struck();
};

inline constexpr int kDevices = 2;
inline constexpr manylane_gpu kGpus[kDevices] = {{0, "Simulated GPU", 9, 0, 4, 1 << 30},
                                                 {1, "Simulated GPU", 9, 0, 4, 1 << 30}};

// As cudaDeviceReset on every device: contexts, streams and pinned memory are gone, and touching
// them aborts.
void reset_devices();

// While this lives, the memory is pinned, as by a cudaHostRegister for each piece.
class Registered {
 public:
  Registered(Bytes memory, size_t piece_size);
  Registered(const Registered&) = delete;
  Registered& operator=(const Registered&) = delete;
  ~Registered();

 private:
  Bytes memory_;
};

struct Usage {
  size_t launches[kDevices];
  size_t waits;
  size_t device_size;  // allocated now
  size_t pinned_size;
  size_t peak_device_size;
  size_t peak_pinned_size;
};

Usage usage();
void reset_usage();

// Whether the bytes stand in any device or pinned memory, or stood in any when it was released
// since the last reset_usage.
bool memory_holds(Bytes bytes);

}  // namespace manylane::simulation
