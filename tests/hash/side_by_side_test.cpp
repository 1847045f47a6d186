// The calls with which the file layer spreads many messages, or the parts of one, over the lanes.
#include <algorithm>
#include <utility>

#include "hash/hasher.hpp"
#include "hash/tree/parts.hpp"
#include "tests/hash/places.hpp"

namespace manylane::test {
namespace {

MANYLANE_BACKEND_SUITE(SideBySide);

TEST_P(SideBySide, HashersTakeUnevenPieces) {
  const runtime::Options how = api::resolve(options(1));
  const Data key = random_bytes(20);
  for (const std::string name :
       {"lsh-512-384", "sha3-256", "hmac-lsh-256-256", "kmac128", "kt128", "keccak-li-h2-d3-b40"}) {
    const bool keyed = name.find("mac") != std::string::npos;
    const hash::Algorithm algorithm(name, {.key = {keyed ? key.data() : nullptr, keyed ? 20U : 0}});
    std::vector<size_t> sizes = {0, 1, 128, 136, 256, 511, 1000, 2000, 3000, 9000, 17, 4096};
    if (algorithm.has(MANYLANE_TRAIT_TREE) && backend() == "portable") sizes[5] = 600'000;
    const std::vector<Data> messages = random_strings(sizes);
    std::vector<hash::Hasher> owned(sizes.size(), hash::Hasher(algorithm, how));
    std::vector<hash::Hasher*> hashers;
    for (hash::Hasher& hasher : owned) hashers.push_back(&hasher);

    Random random(3);
    std::vector<View> rests(messages.begin(), messages.end());
    for (int turns_left = 4; turns_left >= 0; --turns_left) {
      std::vector<Bytes> pieces;
      for (View& rest : rests) {
        const size_t size = turns_left == 0 ? rest.size() : random.below(rest.size() / 2 + 1);
        pieces.push_back({rest.data(), size});
        rest = rest.subspan(size);
      }
      hash::Hasher::update_many(hashers, pieces, how);
    }
    Data digests(sizes.size() * algorithm.digest_size);
    hash::Hasher::finish_many(hashers, digests.data(), how);
    EXPECT_EQ(digests,
              joined(sizes.size(),
                     [&](size_t i) { return reference::digest(name, messages[i], {.key = key}); }))
        << name;
  }
}

// Whole pieces, and then a last part that may be empty.
Data summary_in_pieces(const hash::Algorithm& algorithm, const Data& message, size_t piece_size,
                       const runtime::Options& options) {
  std::vector<hash::Part> parts;
  size_t total = 0;
  for (size_t offset = 0; offset <= message.size(); offset += piece_size) {
    const size_t size = std::min(piece_size, message.size() - offset);
    parts.push_back({{message.data() + offset, size}, offset, size < piece_size});
    total += hash::summary_size(algorithm, parts.back());
  }
  const GuardedBuffer summary(total);
  for (uint8_t* next = summary.data(); hash::Part & part : parts) {
    part.summary = std::exchange(next, next + hash::summary_size(algorithm, part));
  }
  std::ranges::reverse(parts);
  hash::summarize(algorithm, parts, options);
  return {summary.data(), summary.data() + total};
}

TEST_P(SideBySide, PartsAddUpToTheDigest) {
  const runtime::Options how = api::resolve(options());
  const std::vector<Data> messages = random_strings({0, 8191, 8192, 8193, 16384, 32769, 100});
  for (const char* name : {"kt128", "parallelhash256-b64"}) {
    const hash::Algorithm algorithm(name);
    const size_t size = algorithm.digest_size;
    for (const Data& message : messages) {
      const Data summary = summary_in_pieces(algorithm, message, 8192, how);
      EXPECT_EQ(summary_in_pieces(algorithm, message, 16384, how), summary);
      hash::FinalNode node(algorithm, how);
      node.absorb({summary.data(), summary.size()});
      Data digest(size);
      node.finish(digest.data(), size);
      EXPECT_EQ(digest, reference::digest(name, message)) << name << ", " << message.size();
    }
  }
}

}  // namespace
}  // namespace manylane::test
