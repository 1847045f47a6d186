// Merkle trees, beside a plain batch of as many hashes. A tree's time includes getting and
// releasing its memory, while the batch writes into a buffer that is ready.
#include "harness/merkle.hpp"

#include <cctype>

#include "harness/timing.hpp"
#include "targets/target.hpp"

namespace manylane::bench {
namespace {

constexpr size_t kLeaves = 1'000'000;

// `build` gives the root.
Figures race_tree(const Hash& hash, size_t messages, const Settings& settings, size_t threads,
                  const Target& target, const std::function<Buffer(const Options&)>& build) {
  const Buffer data = random_bytes(64 * messages);
  const manylane_batch batch = rows_of(64, data.data(), data.size());
  const Options options = make_options(settings.backend, threads);
  Buffer digests(messages * hash.digest_size());
  Buffer root;
  const std::vector<double> seconds =
      best_seconds({{"", [&] { root = build(options); }},
                    {"", [&] { hash.batch(batch, digests.data(), options); }}},
                   {.least_rounds = threads == 1 ? 3 : 8});
  expect_equal(root, build(make_options("portable", kAllThreads)), "the root");
  const auto rate = [&](const char* name, double time) {
    return Figure{name, static_cast<double>(messages) / time / 1e6, "M hashes/s"};
  };
  return against_the_best({rate("tree", seconds[0]), rate("batch of 64 B", seconds[1])},
                          threads == 1 ? target.here(settings) : std::nullopt);
}

Figures race_rfc9162(const char* algorithm, unsigned flags, const Settings& settings,
                     size_t threads) {
  const Hash hash(algorithm);
  const Buffer data = random_bytes(32 * kLeaves, kGiB);
  const manylane_batch entries = rows_of(32, data.data(), data.size());
  return race_tree(
      hash, 2 * kLeaves - 1, settings, threads, {0.85, 0.85},
      [&](const Options& options) { return root_of(make_tree(hash, flags, entries, options)); });
}

// Laid out as in Arrow.
struct StringColumn {
  void add(const std::string& value) {
    text += value;
    offsets.push_back(static_cast<int32_t>(text.size()));
  }

  [[nodiscard]] manylane_batch batch() const {
    return manylane_batch_offsets32(text.data(), text.size(), offsets.data(), offsets.size() - 1);
  }

  std::string text;
  std::vector<int32_t> offsets{0};
};

StringColumn random_addresses(const Hash& keccak, bool has_checksums) {
  Buffer digits = random_bytes(40 * kLeaves, kGiB);
  for (uint8_t& digit : digits) digit = "0123456789abcdef"[digit % 16];
  const Buffer hashes =
      keccak.digests(rows_of(40, digits.data(), digits.size()), make_options("cpu"));
  StringColumn addresses;
  for (size_t row = 0; row < kLeaves; ++row) {
    std::string address = "0x";
    for (size_t i = 0; i < 40; ++i) {
      const bool is_upper = has_checksums && (hashes[32 * row + i / 2] << i % 2 * 4 & 0x80) != 0;
      const uint8_t digit = digits[40 * row + i];
      address += static_cast<char>(is_upper ? std::toupper(digit) : digit);
    }
    addresses.add(address);
  }
  return addresses;
}

Figures race_openzeppelin(bool has_checksums, const Settings& settings, size_t threads) {
  const Hash keccak("keccak-256");
  const StringColumn addresses = random_addresses(keccak, has_checksums);
  const Buffer random = random_bytes(8 * kLeaves);
  StringColumn amounts;  // of up to 23 digits
  for (size_t row = 0; row < kLeaves; ++row) {
    amounts.add(std::to_string(load<uint64_t>(&random[8 * row]) >> row % 16) + "000");
  }
  const manylane_column table[] = {{"address", MANYLANE_COLUMN_TEXT, addresses.batch()},
                                   {"uint256", MANYLANE_COLUMN_TEXT, amounts.batch()}};
  return race_tree(keccak, 3 * kLeaves, settings, threads, {0.55, 0.5},
                   [&](const Options& options) {
                     manylane_merkle* tree = nullptr;
                     check(manylane_merkle_from_table(table, 2, 0, options.get(), &tree));
                     return root_of(MerkleTree(tree));
                   });
}

void merkle_trees(Session& session) {
  const Settings& settings = session.settings();
  for (const size_t threads : {size_t{1}, kAllThreads}) {
    const std::string cores = threads == 1 ? ", one core" : ", all cores";
    session.row("sha3-256, a million entries" + cores,
                [&] { return race_rfc9162("sha3-256", 0, settings, threads); });
    session.row("sha3-256, their root only" + cores, [&] {
      return race_rfc9162("sha3-256", MANYLANE_MERKLE_ROOT_ONLY, settings, threads);
    });
    session.row("lsh-256-256, a million entries" + cores,
                [&] { return race_rfc9162("lsh-256-256", 0, settings, threads); });
    session.row("OpenZeppelin, a million rows" + cores,
                [&] { return race_openzeppelin(false, settings, threads); });
    session.row("OpenZeppelin, with EIP-55 checksums" + cores,
                [&] { return race_openzeppelin(true, settings, threads); });
  }
}

const Command kMerkle("merkle", "Merkle trees, beside a batch of as many hashes", merkle_trees);

}  // namespace
}  // namespace manylane::bench
