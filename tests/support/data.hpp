// Byte strings for tests.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace manylane::test {

using Data = std::vector<uint8_t>;
using View = std::span<const uint8_t>;

inline constexpr size_t kMiB = size_t{1} << 20;

// SplitMix64, which gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next();
  size_t below(size_t limit) { return next() % limit; }
  void fill(void* data, size_t size);
  Data bytes(size_t size);

 private:
  uint64_t state_;
};

Data random_bytes(size_t size, uint64_t seed = 1);
Data bytes_of(std::string_view text);
Data from_hex(std::string_view digits);
std::string hex(View data);
std::string hex(const void* data, size_t size);
void append(Data& data, View tail);

}  // namespace manylane::test
