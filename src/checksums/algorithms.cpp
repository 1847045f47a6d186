#include "checksums/algorithms.hpp"

#include <manylane/files.h>

#include "support/error.hpp"

namespace manylane::checksums {
namespace {

constexpr std::string_view kSha3 = "sha3";

bool is_sha3_size(size_t size) { return size == 28 || size == 32 || size == 48 || size == 64; }

std::string sha3_of_size(size_t size) { return "sha3-" + std::to_string(8 * size); }

ListAlgorithms::Choice wrong_size(size_t size, const std::string& rule) {
  return {nullptr, "its digest has " + std::to_string(8 * size) + " bits, " + rule};
}

std::string too_short() {
  return "fewer than " + std::to_string(8 * kLeastListedDigestSize) +
         " bits is too short to be checked";
}

}  // namespace

ListAlgorithms::ListAlgorithms(const char* untagged, const manylane_parameters& parameters)
    : untagged_(untagged != nullptr ? algorithm_of(untagged) : kSha3),
      untagged_tag_(tag_of(sha3_of_size(is_sha3_size(parameters.length) ? parameters.length : 32))),
      parameters_(parameters) {
  require_listable(parameters.length);
  if (parameters.length != 0 && parameters.length < kLeastListedDigestSize) {
    refuse_argument("a digest of " + too_short());
  }
  if (untagged_ == kSha3) return;
  const hash::Algorithm algorithm(untagged_, parameters);
  algorithm.require_fit_for_files();
  untagged_tag_ = tag_of(algorithm.name);
  if (algorithm.name.starts_with(kSha3)) untagged_ = kSha3;
}

ListAlgorithms::Choice ListAlgorithms::choose(const ListLine& line) {
  const size_t size = line.digest.size();
  const bool is_any_sha3 = line.tag.empty() && untagged_ == kSha3;
  if (is_any_sha3 && !is_sha3_size(size)) {
    return wrong_size(size, size < kLeastListedDigestSize
                                ? "and " + too_short()
                                : "which no SHA-3 digest has: name the list's algorithm with -a");
  }
  const std::string name = is_any_sha3        ? sha3_of_size(size)
                           : line.tag.empty() ? untagged_
                                              : algorithm_of(line.tag);
  auto found = known_.find({name, size});
  if (found == known_.end()) found = known_.emplace(std::pair(name, size), make(name, size)).first;

  const Choice& known = found->second;
  if (known.algorithm == nullptr) return known;
  const bool length_is_free = is_any_sha3 || known.algorithm->has(MANYLANE_TRAIT_FREE_LENGTH);
  if (length_is_free && parameters_.length != 0 && parameters_.length != size) {
    return wrong_size(size, "but " + std::to_string(8 * parameters_.length) + " were asked for");
  }
  return known;
}

ListAlgorithms::Choice ListAlgorithms::make(std::string name, size_t digest_size) {
  // uutils puts the length in a SHAKE tag.
  for (const std::string shake : {"shake128", "shake256"}) {
    if (name == shake + '-' + std::to_string(8 * digest_size)) name = shake;
    if (name.starts_with(shake + '-')) {
      return wrong_size(digest_size, "which is not the length in its tag");
    }
  }
  std::optional<hash::Algorithm> plain;
  try {
    plain.emplace(name);
  } catch (const Error&) {
    return {nullptr, "unknown algorithm " + tag_of(name), true};
  }
  if (plain->has(MANYLANE_TRAIT_TUPLE)) return {nullptr, tag_of(name) + " is not for files", true};
  // Given a key, a line that anyone could have written must not pass.
  const bool has_key = parameters_.key.data != nullptr;
  if (plain->has(MANYLANE_TRAIT_KEYED) != has_key) {
    const char* fault = has_key ? " takes no key, but one was given" : " needs a key";
    return {nullptr, tag_of(name) + fault, true};
  }
  if (digest_size == 0) return {nullptr, "its digest is neither hex nor Base64"};
  if (!plain->has(MANYLANE_TRAIT_FREE_LENGTH) && digest_size != plain->digest_size) {
    return wrong_size(digest_size, "but that of " + tag_of(name) + " has " +
                                       std::to_string(8 * plain->digest_size));
  }
  if (digest_size < kLeastListedDigestSize) return wrong_size(digest_size, "and " + too_short());
  if (digest_size > MANYLANE_MAX_LISTED_DIGEST_SIZE) {
    return wrong_size(digest_size, "which is past the limit");
  }
  manylane_parameters parameters = parameters_;
  parameters.length = digest_size;
  if (!plain->has(MANYLANE_TRAIT_CUSTOM)) parameters.custom = parameters.function_name = {};
  return {&algorithms_.emplace_back(name, parameters)};
}

}  // namespace manylane::checksums
