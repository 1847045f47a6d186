#include "os/affinity.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace manylane::os {
namespace {

// Null unless it is loaded. Python wheels rename their copy, and keep its symbols local.
std::shared_ptr<void> find_libgomp() {
  std::array<char, PATH_MAX> path{};
  const auto match = [](dl_phdr_info* library, size_t /*size*/, void* found) {
    const char* const name = std::strrchr(library->dlpi_name, '/');
    if (name == nullptr || !std::string_view(name).starts_with("/libgomp")) return 0;
    return std::snprintf(static_cast<char*>(found), PATH_MAX, "%s", library->dlpi_name);
  };
  if (dl_iterate_phdr(match, path.data()) == 0) return nullptr;
  void* const library = dlopen(path.data(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  return {library, dlclose};
}

// A libgomp from before OpenMP 4.5 lacks the functions about places, and so seems to have none.
template <class Result, class... Arguments>
Result call(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr ? function(arguments...) : Result();
}

}  // namespace

Affinity Affinity::of_this_thread() {
  Affinity own;
  sched_getaffinity(0, sizeof own.mask_, reinterpret_cast<cpu_set_t*>(own.mask_.data()));
  return own;
}

Affinity Affinity::for_helpers() {
  thread_local Affinity last_own;
  thread_local Affinity answer;
  if (const Affinity own = of_this_thread(); own != last_own) {
    answer = own.without_openmp_binding();
    last_own = own;
  }
  return answer;
}

Affinity Affinity::of_openmp_place(void* libgomp, int place) {
  std::vector<int> processors(call<int>(libgomp, "omp_get_place_num_procs", place));
  call<void>(libgomp, "omp_get_place_proc_ids", place, processors.data());
  Affinity affinity;
  for (const int id : processors) affinity.mask_.at(id / 64) |= uint64_t{1} << id % 64;
  return affinity;
}

// libgomp binds the first thread as it is loaded, and later threads inherit that one core. Only
// libgomp still knows the mask that the process had.
Affinity Affinity::without_openmp_binding() const {
  const std::shared_ptr<void> libgomp = find_libgomp();
  if (libgomp == nullptr || *this != of_openmp_place(libgomp.get(), 0)) return *this;
  Affinity all = *this;
  for (int place = call<int>(libgomp.get(), "omp_get_num_places"); place-- > 1;) {
    const Affinity more = of_openmp_place(libgomp.get(), place);
    std::ranges::transform(all.mask_, more.mask_, all.mask_.begin(), std::bit_or());
  }
  return all;
}

size_t Affinity::cores() const {
  size_t count = 0;
  for (const uint64_t word : mask_) count += word != 0 ? std::popcount(word) : 0;
  return count != 0 ? count : std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

void Affinity::change_to(const Affinity& other) {
  const auto* const mask = reinterpret_cast<const cpu_set_t*>(other.mask_.data());
  if (*this != other && sched_setaffinity(0, sizeof mask_, mask) == 0) *this = other;
}

}  // namespace manylane::os
