// The processors on which a thread may run.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace manylane::os {

class Affinity {
 public:
  // Empty if the system does not say.
  static Affinity of_this_thread();

  // Where this thread's helpers should run: where it may itself, unless OMP_PROC_BIND has confined
  // it to OpenMP's first place. Then it is all of the places, which lie within the mask that the
  // process was started with.
  static Affinity for_helpers();

  // At least 1.
  [[nodiscard]] size_t cores() const;

  // Moves this thread, whose affinity this is. If the system refuses, it stays where it is.
  void change_to(const Affinity& other);

  bool operator==(const Affinity& other) const = default;

 private:
  static Affinity of_openmp_place(void* libgomp, int place);
  [[nodiscard]] Affinity without_openmp_binding() const;

  std::array<uint64_t, 128> mask_{};  // 8192 processors, the kernel's limit
};

}  // namespace manylane::os
