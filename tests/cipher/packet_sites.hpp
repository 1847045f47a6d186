// Batches of strings at a test's site.
#pragma once

#include <deque>

#include "tests/cipher/sites.hpp"

namespace manylane::test {

using Strings = std::vector<Data>;

inline Strings random_strings(Random& random, size_t count, size_t least, size_t most) {
  Strings strings;
  while (strings.size() < count)
    strings.push_back(random.bytes(least + random.below(most - least + 1)));
  return strings;
}

template <class T>
View raw(const std::vector<T>& values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)};
}

class PacketSiteTest : public SiteTest {
 protected:
  void TearDown() override {
    buffers_.clear();
    SiteTest::TearDown();
  }

  const SiteBuffer& keep(View bytes) { return buffers_.emplace_back(bytes, place()); }

  // The bytes are the last buffer kept.
  manylane_batch batch(const Strings& strings, manylane_layout layout) {
    if (strings.empty()) return {};
    Data data;
    std::vector<int64_t> offsets{0};
    for (const Data& string : strings) {
      append(data, string);
      offsets.push_back(static_cast<int64_t>(data.size()));
    }
    const size_t count = strings.size();
    if (layout == MANYLANE_LAYOUT_STRIDED) {
      return manylane_batch_strided(keep(data).data(), strings[0].size(), strings[0].size(), count);
    }
    if (layout == MANYLANE_LAYOUT_OFFSETS32) {
      const uint8_t* index = keep(raw(std::vector<int32_t>(offsets.begin(), offsets.end()))).data();
      return manylane_batch_offsets32(keep(data).data(), data.size(),
                                      reinterpret_cast<const int32_t*>(index), count);
    }
    const uint8_t* index = keep(raw(offsets)).data();
    const uint8_t* bytes = keep(data).data();
    if (layout == MANYLANE_LAYOUT_OFFSETS64) {
      return manylane_batch_offsets64(bytes, data.size(), reinterpret_cast<const int64_t*>(index),
                                      count);
    }
    std::vector<manylane_span>& spans = spans_.emplace_back();
    for (size_t i = 0; i < count; ++i) spans.push_back({bytes + offsets[i], strings[i].size()});
    return manylane_batch_spans(spans.data(), count);
  }

  std::deque<SiteBuffer> buffers_;

 private:
  std::deque<std::vector<manylane_span>> spans_;
};

}  // namespace manylane::test
