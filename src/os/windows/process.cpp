// Threads, processors, memory and entropy.
#include <windows.h>
// These need windows.h first.
#include <bcrypt.h>
#include <process.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "os/affinity.hpp"
#include "os/cpu_quota.hpp"
#include "os/entropy.hpp"
#include "os/memory.hpp"
#include "os/process_identity.hpp"
#include "os/thread.hpp"
#include "os/windows/windows.hpp"
#include "support/inline.hpp"

namespace manylane::os {

bool start_thread(void* (*run)(void*), void* argument) {
  // The threads outlive a FreeLibrary, so their code must too.
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                     reinterpret_cast<LPCWSTR>(&start_thread), &module);

  using Call = std::pair<void* (*)(void*), void*>;
  const auto start = [](void* pointer) {
    const Call call = *std::unique_ptr<Call>(static_cast<Call*>(pointer));
    call.first(call.second);
    return 0U;
  };
  constexpr unsigned kStackSize = 8 << 20;  // as on Linux, whatever the program has asked for
  std::unique_ptr<Call> call(new (std::nothrow) Call(run, argument));
  const uintptr_t thread = call ? _beginthreadex(nullptr, kStackSize, start, call.get(),
                                                 STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr)
                                : 0;
  if (thread == 0) return false;
  std::ignore = call.release();
  CloseHandle(reinterpret_cast<HANDLE>(thread));  // NOLINT(performance-no-int-to-ptr)
  return true;
}

void name_this_thread(const char* name) {
  std::array<wchar_t, 16> wide{};
  std::copy_n(name, std::min(std::string_view(name).size(), wide.size() - 1), wide.begin());
  SetThreadDescription(GetCurrentThread(), wide.data());
}

void on_fork_in_child(void (* /*handler*/)()) {}

uint64_t process_identity() { return GetCurrentProcessId(); }

// A new thread takes the mask of its process, and not that of the thread that started it. A mask
// covers one group of 64 processors, so a full one stands for all the groups.
Affinity Affinity::of_this_thread() {
  Affinity own;
  DWORD_PTR process = 0;
  DWORD_PTR system = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &process, &system) != 0 && process != system)
    own.mask_[0] = process;
  return own;
}

Affinity Affinity::for_helpers() { return of_this_thread(); }

size_t Affinity::cores() const {
  return mask_[0] != 0 ? std::popcount(mask_[0])
                       : std::max<DWORD>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

void Affinity::change_to(const Affinity& other) { *this = other; }

// A container's quota is its job's, in hundredths of a percent of the machine.
size_t cgroup_cores(const std::string& /*root*/) {
  constexpr DWORD kCapped =
      JOB_OBJECT_CPU_RATE_CONTROL_ENABLE | JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP;
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION quota{};
  QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation, &quota, sizeof quota,
                            nullptr);
  if ((quota.ControlFlags & kCapped) != kCapped) return 0;
  return divide_up(size_t{quota.CpuRate} * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 10'000);
}

// Large pages take a privilege, and the heap gives back what is free by itself.
void prefer_huge_pages(void* /*data*/, size_t /*size*/) {}
void release_free_memory() {}

void fill_random(void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ULONG count = std::min<size_t>(size - done, MAXLONG);
    if (!BCRYPT_SUCCESS(BCryptGenRandom(nullptr, static_cast<UCHAR*>(data) + done, count,
                                        BCRYPT_USE_SYSTEM_PREFERRED_RNG)))
      throw Error::from_errno("BCryptGenRandom", EIO);
    done += count;
  }
}

}  // namespace manylane::os
