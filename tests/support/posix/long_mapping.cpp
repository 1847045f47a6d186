#include "tests/support/long_mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/inline.hpp"

namespace manylane::test {

LongMapping::LongMapping(size_t size) : size_(size) {
  const size_t periods = divide_up(size, kPeriod);
  void* range = mmap(nullptr, periods * kPeriod, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (range == MAP_FAILED) throw Error::from_errno("mmap");
  data_ = static_cast<uint8_t*>(range);
  map_periods(0, periods, MAP_PRIVATE | MAP_NORESERVE);
}

LongMapping::~LongMapping() { munmap(data_, divide_up(size_, kPeriod) * kPeriod); }

void LongMapping::discard_writes(size_t begin, size_t end) {
  map_periods(divide_up(begin, kPeriod), end / kPeriod, MAP_SHARED);
}

void LongMapping::map_periods(size_t first, size_t end, int sharing) {
  const int file = memfd_create("period", MFD_CLOEXEC);
  if (file < 0 || write(file, random_bytes(kPeriod).data(), kPeriod) != kPeriod) {
    throw Error::from_errno("memfd_create");
  }
  for (size_t i = first; i < end; ++i) {
    if (mmap(data_ + i * kPeriod, kPeriod, PROT_READ | PROT_WRITE, sharing | MAP_FIXED, file, 0) ==
        MAP_FAILED) {
      throw Error::from_errno("mmap");
    }
  }
  close(file);
}

}  // namespace manylane::test
