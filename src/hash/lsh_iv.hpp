// LSH's initial values, derived by the compiler.
#pragma once

#include <bit>

#include "kernels/contract.hpp"
#include "primitives/lsh.hpp"

namespace manylane::hash {

// KS X 3262 compresses a block of zeros into (word bits, digest bits, 0, ...). Every row of that
// message is zero, so only Mix and WordPerm remain of a step.
template <class Word>
constexpr State lsh_iv(size_t digest_size) {
  using P = lsh::Parameters<Word>;
  constexpr size_t kBits = 8 * sizeof(Word);
  Word words[lsh::kWords] = {kBits, static_cast<Word>(8 * digest_size)};
  for (int j = 0; j < P::kSteps; ++j) {
    Word mixed[lsh::kWords] = {};
    for (int l = 0; l < 8; ++l) {
      const Word x = std::rotl<Word>(words[l] + words[l + 8], P::kAlpha[j % 2]) ^
                     lsh::kStepConstants<Word>.rows[j][l];
      const Word y = std::rotl<Word>(x + words[l + 8], P::kBeta[j % 2]);
      mixed[l] = x + y;
      mixed[l + 8] = std::rotl<Word>(y, P::kGamma[l]);
    }
    for (int l = 0; l < lsh::kWords; ++l) words[l] = mixed[lsh::kSigma[l]];
  }
  State state{};
  for (size_t l = 0; l < lsh::kWords; ++l) {
    state.words[l * kBits / 64] |= uint64_t{words[l]} << (l * kBits % 64);
  }
  return state;
}

template <class Word, size_t digest_size>
inline constexpr State kLshIv = lsh_iv<Word>(digest_size);

}  // namespace manylane::hash
