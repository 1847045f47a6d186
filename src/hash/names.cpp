#include "hash/names.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include "hash/lsh_iv.hpp"
#include "support/error.hpp"
#include "support/shown_name.hpp"
#include "text/digits.hpp"
#include "text/names.hpp"

namespace manylane::hash {
namespace {

constexpr size_t kLongestName = 64;
constexpr size_t kMostLeaves = size_t{1} << 20;
constexpr size_t kLargestBlock = size_t{1} << 24;
constexpr std::string_view kHmac = "hmac-";

struct Row {
  std::string_view name;
  Family family;
  Scheme scheme;
  size_t digest_size;
  unsigned traits = 0;
  const State* iv = nullptr;  // null for zeros
};

constexpr Scheme keccak(uint16_t rate, uint8_t domain, uint8_t rounds = 24) {
  return {Primitive::keccak, rounds, domain, rate};
}

template <class Word, size_t digest_size>
constexpr Row lsh_row(std::string_view name) {
  const Scheme scheme{sizeof(Word) == 4 ? Primitive::lsh256 : Primitive::lsh512, 0, 0x80,
                      32 * sizeof(Word)};
  return {name, Family::hash, scheme, digest_size, 0, &kLshIv<Word, digest_size>};
}

constexpr unsigned kLength = MANYLANE_TRAIT_FREE_LENGTH;
constexpr unsigned kXof = MANYLANE_TRAIT_FREE_LENGTH | MANYLANE_TRAIT_XOF;
constexpr unsigned kCustom = MANYLANE_TRAIT_CUSTOM;
constexpr unsigned kKeyed = MANYLANE_TRAIT_KEYED;
constexpr unsigned kTree = MANYLANE_TRAIT_TREE;
constexpr unsigned kTuple = MANYLANE_TRAIT_TUPLE;

// Those of Family::hash also have an HMAC.
constexpr Row kRows[] = {
    lsh_row<uint32_t, 28>("lsh-256-224"),
    lsh_row<uint32_t, 32>("lsh-256-256"),
    lsh_row<uint64_t, 28>("lsh-512-224"),
    lsh_row<uint64_t, 32>("lsh-512-256"),
    lsh_row<uint64_t, 48>("lsh-512-384"),
    lsh_row<uint64_t, 64>("lsh-512-512"),
    {"sha3-224", Family::hash, keccak(144, 0x06), 28},
    {"sha3-256", Family::hash, keccak(136, 0x06), 32},
    {"sha3-384", Family::hash, keccak(104, 0x06), 48},
    {"sha3-512", Family::hash, keccak(72, 0x06), 64},
    {"keccak-224", Family::sponge, keccak(144, 0x01), 28},
    {"keccak-256", Family::sponge, keccak(136, 0x01), 32},
    {"keccak-384", Family::sponge, keccak(104, 0x01), 48},
    {"keccak-512", Family::sponge, keccak(72, 0x01), 64},
    {"keccak-r1024-c576", Family::sponge, keccak(128, 0x01), 32, kXof},
    {"shake128", Family::sponge, keccak(168, 0x1f), 32, kXof},
    {"shake256", Family::sponge, keccak(136, 0x1f), 64, kXof},
    {"turboshake128", Family::turboshake, keccak(168, 0x1f, 12), 32, kXof},
    {"turboshake256", Family::turboshake, keccak(136, 0x1f, 12), 64, kXof},
    {"cshake128", Family::cshake, keccak(168, 0x1f), 32, kXof | kCustom},
    {"cshake256", Family::cshake, keccak(136, 0x1f), 64, kXof | kCustom},
    {"tuplehash128", Family::tuple, keccak(168, 0x1f), 32, kLength | kCustom | kTuple},
    {"tuplehash256", Family::tuple, keccak(136, 0x1f), 64, kLength | kCustom | kTuple},
    {"tuplehashxof128", Family::tuple, keccak(168, 0x1f), 32, kXof | kCustom | kTuple},
    {"tuplehashxof256", Family::tuple, keccak(136, 0x1f), 64, kXof | kCustom | kTuple},
    {"kt128", Family::kt, keccak(168, 0x06, 12), 32, kXof | kCustom | kTree},
    {"kt256", Family::kt, keccak(136, 0x06, 12), 64, kXof | kCustom | kTree},
    {"parallelhash128", Family::parallel_hash, keccak(168, 0x1f), 32, kLength | kCustom | kTree},
    {"parallelhash256", Family::parallel_hash, keccak(136, 0x1f), 64, kLength | kCustom | kTree},
    {"parallelhashxof128", Family::parallel_hash, keccak(168, 0x1f), 32, kXof | kCustom | kTree},
    {"parallelhashxof256", Family::parallel_hash, keccak(136, 0x1f), 64, kXof | kCustom | kTree},
    {"keccak-li", Family::li, keccak(128, 0x60), 32, kXof | kTree},
    {"kmac128", Family::kmac, keccak(168, 0x1f), 32, kLength | kCustom | kKeyed},
    {"kmac256", Family::kmac, keccak(136, 0x1f), 64, kLength | kCustom | kKeyed},
    {"kmacxof128", Family::kmac, keccak(168, 0x1f), 32, kXof | kCustom | kKeyed},
    {"kmacxof256", Family::kmac, keccak(136, 0x1f), 64, kXof | kCustom | kKeyed},
};

constexpr auto kHmacNames = [] {
  std::array<std::array<char, 20>, std::ranges::count(kRows, Family::hash, &Row::family)> names{};
  size_t next = 0;
  for (const Row& row : kRows) {
    if (row.family != Family::hash) continue;
    std::ranges::copy(row.name, std::ranges::copy(kHmac, names[next++].begin()).out);
  }
  return names;
}();

std::string normalised(std::string_view name) {
  std::string normal = text::normal_name(name.substr(0, kLongestName + 1));
  if (normal == "shake-128" || normal == "shake-256") normal.erase(5, 1);  // as hashlib spells them
  return normal;
}

std::string without_dashes(std::string text) {
  std::erase(text, '-');
  return text;
}

[[noreturn]] void refuse_unknown(std::string_view name) {
  constexpr size_t kMostHints = 6;
  const std::string stem = without_dashes(normalised(name));
  std::string hints;
  size_t count = 0;
  for (size_t i = 0; const char* known = algorithm_list(i); ++i) {
    if (without_dashes(known).starts_with(stem)) (hints += count++ == 0 ? "" : ", ") += known;
  }
  if (count == 0 || count > kMostHints) {
    hints = "a name such as sha3-256, lsh-512-512, keccak-256, kt128 or hmac-lsh-256-256";
  }
  throw Error(MANYLANE_ERROR_ALGORITHM, "unknown algorithm " + shown_name(name) + ": try " + hints);
}

[[noreturn]] void refuse(manylane_status status, std::string_view name, const std::string& rule) {
  throw Error(status, "algorithm " + shown_name(name, kLongestName) + ": " + rule);
}

// Reads the "-h6-d4-b128" that follows a family's name. Any of the numbers may be left out.
class Numbers {
 public:
  Numbers(std::string_view given_name, std::string_view text) : name_(given_name), rest_(text) {}

  size_t read(char letter, size_t fallback, int base = 10) {
    if (rest_.size() < 2 || rest_[0] != '-' || rest_[1] != letter) return fallback;
    size_t value = SIZE_MAX;  // stays if the number is too large
    const char* digits = rest_.data() + 2;
    const char* end = std::from_chars(digits, rest_.data() + rest_.size(), value, base).ptr;
    if (end == digits) return fallback;
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return value;
  }

  void require_end(std::string_view family, const char* form) const {
    require(rest_.empty(), MANYLANE_ERROR_ALGORITHM, "the form is " + std::string(family) + form);
  }

  void require(bool condition, manylane_status status, const std::string& rule) const {
    if (!condition) refuse(status, name_, rule);
  }

 private:
  std::string_view name_;
  std::string_view rest_;
};

void read_domain(Numbers numbers, Algorithm& algorithm) {
  const size_t domain = numbers.read('d', 0x1f, 16);
  numbers.require_end(algorithm.name, "-dXX, with the domain byte in hex");
  numbers.require(domain >= 0x01 && domain <= 0x7f, MANYLANE_ERROR_ARGUMENT,
                  "the domain byte must be 01 to 7f");
  algorithm.scheme.pad_byte = static_cast<uint8_t>(domain);
  algorithm.name += {'-', 'd', text::hex_digit(domain / 16), text::hex_digit(domain % 16)};
}

void check_block_size(const Numbers& numbers, size_t block_size) {
  numbers.require(block_size != 0, MANYLANE_ERROR_ARGUMENT, "the block size must not be 0");
  numbers.require(block_size <= kLargestBlock, MANYLANE_ERROR_LIMIT,
                  "the block size is at most " + std::to_string(kLargestBlock) + " bytes");
}

void read_chunk_size(Numbers numbers, Algorithm& algorithm) {
  const size_t size = numbers.read('b', 8192);
  numbers.require_end(algorithm.name, "-bN, with the block size in bytes");
  check_block_size(numbers, size);
  algorithm.chunking.chunk_size = size;
  algorithm.name += "-b" + std::to_string(size);
}

void read_shape(Numbers numbers, Algorithm& algorithm) {
  LiShape& li = algorithm.li;
  li.height = numbers.read('h', 6);
  li.degree = numbers.read('d', 4);
  li.block_size = numbers.read('b', 128);
  numbers.require_end(algorithm.name, "-hN-dN-bN, with the height, degree and block size");
  numbers.require(li.height >= 1, MANYLANE_ERROR_ARGUMENT, "the height must be at least 1");
  numbers.require(li.degree >= 2, MANYLANE_ERROR_ARGUMENT, "the degree must be at least 2");
  check_block_size(numbers, li.block_size);
  numbers.require(li.block_size % 8 == 0, MANYLANE_ERROR_ARGUMENT,
                  "the block size must be a multiple of 8");
  li.leaves = 1;
  size_t level = 0;
  for (; level < li.height && li.degree <= kMostLeaves / li.leaves; ++level) li.leaves *= li.degree;
  numbers.require(level == li.height, MANYLANE_ERROR_LIMIT,
                  "a tree has at most " + std::to_string(kMostLeaves) +
                      " leaves: lower the height or the degree");
  algorithm.name += "-h" + std::to_string(li.height) + "-d" + std::to_string(li.degree) + "-b" +
                    std::to_string(li.block_size);
}

bool matches(const Row& row, std::string_view text) {
  const bool has_numbers = row.family == Family::turboshake ||
                           row.family == Family::parallel_hash || row.family == Family::li;
  return text.starts_with(row.name) &&
         (text.size() == row.name.size() || (has_numbers && text[row.name.size()] == '-'));
}

}  // namespace

const char* algorithm_list(size_t index) {
  if (index < std::size(kRows)) return kRows[index].name.data();
  index -= std::size(kRows);
  return index < kHmacNames.size() ? kHmacNames[index].data() : nullptr;
}

Family read_name(std::string_view name, Algorithm& algorithm) {
  const std::string whole = normalised(name);
  const bool is_hmac = whole.starts_with(kHmac);
  const std::string_view text = std::string_view(whole).substr(is_hmac ? kHmac.size() : 0);
  const Row* row = std::ranges::find_if(kRows, [&](const Row& r) { return matches(r, text); });
  if (row == std::end(kRows) || name.size() > kLongestName) refuse_unknown(name);

  algorithm.name = row->name;
  algorithm.traits = row->traits;
  algorithm.scheme = row->scheme;
  algorithm.digest_size = row->digest_size;
  if (row->iv != nullptr) algorithm.start = *row->iv;
  algorithm.allows_hmac = row->family == Family::hash && !is_hmac;

  const Numbers numbers(name, text.substr(row->name.size()));
  if (is_hmac) {
    if (row->family != Family::hash) {
      refuse(MANYLANE_ERROR_ALGORITHM, name, "hmac- goes before an LSH or SHA-3 name");
    }
    algorithm.name = whole;
    algorithm.construction = Construction::hmac;
    algorithm.traits = kKeyed;
  }
  if (row->family == Family::turboshake) read_domain(numbers, algorithm);
  if (row->family == Family::parallel_hash) read_chunk_size(numbers, algorithm);
  if (row->family == Family::li) read_shape(numbers, algorithm);
  return row->family;
}

}  // namespace manylane::hash
