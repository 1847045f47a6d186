// The C API of Merkle trees, wherever it can run. tests/python has the vectors and the tables.
#include <bit>

#include "tests/hash/places.hpp"

namespace manylane::test {
namespace {

using MerkleHandle = std::unique_ptr<manylane_merkle, void (*)(manylane_merkle*)>;

MerkleHandle new_merkle(const std::string& name, unsigned flags = 0) {
  manylane_merkle* tree = nullptr;
  require_ok(manylane_merkle_new(TestAlgorithm(name), flags, &tree));
  return {tree, manylane_merkle_free};
}

Data copy_of(manylane_span span) {
  const auto* const bytes = static_cast<const uint8_t*>(span.data);
  return {bytes, bytes + span.size};
}

manylane_span span_of(const Data& data) { return {data.data(), data.size()}; }

Data root_of(const MerkleHandle& tree) { return copy_of(manylane_merkle_root(tree.get())); }

Data proof_by(decltype(manylane_merkle_proof) prove, const MerkleHandle& tree, uint64_t which) {
  manylane_bytes* bytes = nullptr;
  require_ok(prove(tree.get(), which, &bytes));
  Data proof = copy_of({manylane_bytes_data(bytes), manylane_bytes_size(bytes)});
  manylane_bytes_free(bytes);
  return proof;
}

// MTH of RFC 9162, section 2.1.1.
Data tree_hash(const std::string& name, std::span<const Data> entries) {
  Data input;
  if (entries.size() == 1) {
    input = {0};
    append(input, entries[0]);
  } else if (!entries.empty()) {
    const size_t left = std::bit_floor(entries.size() - 1);
    input = {1};
    append(input, tree_hash(name, entries.first(left)));
    append(input, tree_hash(name, entries.subspan(left)));
  }
  return reference::digest(name, input);
}

MANYLANE_PLACE_SUITE(Merkle);

TEST_P(Merkle, GrowsAndProvesAsTheRfcDefines) {
  for (const char* name : {"sha3-256", "sha3-512", "lsh-256-224", "lsh-512-384"}) {
    const TestAlgorithm hash(name);
    const MerkleHandle tree = new_merkle(name);
    const MerkleHandle root_only = new_merkle(name, MANYLANE_MERKLE_ROOT_ONLY);
    EXPECT_EQ(root_of(tree), tree_hash(name, {}));
    Random random(7);
    std::vector<Data> entries;
    std::vector<std::pair<Data, uint64_t>> heads;
    for (const size_t count : {1, 2, 1, 37, 0, 23, 7}) {
      std::vector<Data> more;
      while (more.size() < count) more.push_back(random.bytes(random.below(300)));
      entries.insert(entries.end(), more.begin(), more.end());
      const manylane_batch batch = place_batch(more);
      ASSERT_OK(manylane_merkle_append(tree.get(), &batch, options()));
      ASSERT_OK(manylane_merkle_append(root_only.get(), &batch, options()));
      heads.emplace_back(tree_hash(name, entries), entries.size());
      ASSERT_EQ(root_of(tree), heads.back().first) << name << " " << entries.size();
      ASSERT_EQ(root_of(root_only), heads.back().first) << name << " " << entries.size();
    }

    const manylane_merkle_head head{span_of(heads.back().first), entries.size()};
    const TestOptions on_host(unemulated_cpu());
    constexpr size_t kFirst = 5;
    const size_t stride = manylane_merkle_height(tree.get()) * hash.digest_size();
    Data lengths(entries.size() - kFirst);
    Data all(lengths.size() * stride, 0xa5);
    ASSERT_OK(manylane_merkle_proofs(tree.get(), kFirst, lengths.size(), all.data(), all.size(),
                                     lengths.data(), on_host));
    for (size_t i = 0; i < entries.size(); ++i) {
      Data proof = proof_by(manylane_merkle_proof, tree, i);
      EXPECT_OK(
          manylane_merkle_verify(hash, head, i, span_of(entries[i]), span_of(proof), on_host));
      if (i < kFirst) continue;
      EXPECT_EQ(lengths[i - kFirst] * hash.digest_size(), proof.size());
      proof.resize(stride);
      EXPECT_EQ(hex(&all[(i - kFirst) * stride], stride), hex(proof));
    }
    for (const auto& [root, size] : heads) {
      const Data proof = proof_by(manylane_merkle_consistency_proof, tree, size);
      EXPECT_OK(manylane_merkle_verify_consistency(hash, {span_of(root), size}, head,
                                                   span_of(proof), on_host));
    }
  }
}

TEST_P(Merkle, KeepsTheRootAcrossSlicesOfScratch) {
  const Data data = random_bytes(33'001 * 3);
  const manylane_batch on_host = manylane_batch_strided(data.data(), 3, 3, 33'001);
  const MerkleHandle whole = new_merkle("lsh-512-512");
  ASSERT_OK(manylane_merkle_append(whole.get(), &on_host, TestOptions(unemulated_cpu())));

  const MerkleHandle root_only = new_merkle("lsh-512-512", MANYLANE_MERKLE_ROOT_ONLY);
  const manylane_batch first = manylane_batch_strided(data.data(), 3, 3, 11);
  const manylane_batch rest = manylane_batch_strided(place(data) + 33, 3, 3, 32'990);
  ASSERT_OK(manylane_merkle_append(root_only.get(), &first, TestOptions("cpu")));
  ASSERT_OK(manylane_merkle_append(root_only.get(), &rest, with_least_scratch()));
  EXPECT_EQ(root_of(root_only), root_of(whole));
}

TEST_P(Merkle, TakesEntriesOnlyWhereItsNodesLie) {
  const Data data = random_bytes(5);
  const manylane_batch placed = manylane_batch_strided(place(data), 1, 1, 5);
  const manylane_batch on_host = manylane_batch_strided(data.data(), 1, 1, 5);
  const MerkleHandle tree = new_merkle("sha3-256");
  ASSERT_OK(manylane_merkle_append(tree.get(), &placed, options()));
  const manylane_status status = manylane_merkle_append(tree.get(), &on_host, TestOptions("cpu"));
  EXPECT_STATUS(status, on_device() ? MANYLANE_ERROR_ARGUMENT : MANYLANE_OK,
                on_device() ? "lies on GPU" : "");
  EXPECT_EQ(manylane_merkle_size(tree.get()), on_device() ? 5 : 10);
}

TEST_P(Merkle, BuildsOpenZeppelinsExampleFromHostMemory) {
  const std::string addresses = "0x" + std::string(40, '1') + "0x" + std::string(40, '2');
  const uint64_t amounts[] = {5'000'000'000'000'000'000, 2'500'000'000'000'000'000};
  const manylane_column table[] = {
      {"address", MANYLANE_COLUMN_TEXT, manylane_batch_strided(addresses.data(), 42, 42, 2)},
      {"uint256", MANYLANE_COLUMN_UNSIGNED, manylane_batch_strided(amounts, 8, 8, 2)}};
  manylane_merkle* made = nullptr;
  const manylane_status status = manylane_merkle_from_table(table, 2, 0, options(), &made);
  const MerkleHandle tree(made, manylane_merkle_free);
  if (on_device()) {
    EXPECT_STATUS(status, MANYLANE_ERROR_ARGUMENT, "host memory");
    return;
  }
  ASSERT_OK(status);
  EXPECT_EQ(hex(root_of(tree)), "d4dee0beab2d53f2cc83e567171bd2820e49898130a22622b10ead383e90bd77");
}

TEST(MerkleCalls, LeaveATreeAsItWasWhenCancelled) {
  const Data data = random_bytes(5);
  const manylane_batch few = manylane_batch_strided(data.data(), 1, 1, 5);
  const manylane_batch many = manylane_batch_strided(data.data(), 5, 0, 4'000'000);
  const TestOptions cancelling("portable", 1);
  ASSERT_OK(manylane_options_set_progress(
      cancelling, [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; },
      nullptr));
  const std::vector<Data> twice = {{data[0]}, {data[1]}, {data[2]}, {data[3]}, {data[4]},
                                   {data[0]}, {data[1]}, {data[2]}, {data[3]}, {data[4]}};
  for (const unsigned flags : {0U, unsigned{MANYLANE_MERKLE_ROOT_ONLY}}) {
    const MerkleHandle tree = new_merkle("sha3-256", flags);
    ASSERT_OK(manylane_merkle_append(tree.get(), &few, nullptr));
    EXPECT_STATUS(manylane_merkle_append(tree.get(), &many, cancelling), MANYLANE_ERROR_CANCELLED);
    EXPECT_EQ(root_of(tree), tree_hash("sha3-256", std::span(twice).first(5)));
    ASSERT_OK(manylane_merkle_append(tree.get(), &few, nullptr));
    EXPECT_EQ(root_of(tree), tree_hash("sha3-256", twice));
  }
}

TEST(MerkleCalls, RefuseBadArguments) {
  constexpr manylane_status kArgument = MANYLANE_ERROR_ARGUMENT;
  const TestAlgorithm hash("sha3-256");
  Data data = random_bytes(96);
  const manylane_batch rows = manylane_batch_strided(data.data(), 32, 32, 3);
  const MerkleHandle log = new_merkle("sha3-256");
  const MerkleHandle root_only = new_merkle("sha3-256", MANYLANE_MERKLE_ROOT_ONLY);
  ASSERT_OK(manylane_merkle_append(log.get(), &rows, nullptr));
  ASSERT_OK(manylane_merkle_append(root_only.get(), &rows, nullptr));
  manylane_merkle* made = nullptr;
  manylane_bytes* bytes = nullptr;
  uint8_t lengths[3];

  EXPECT_STATUS(manylane_merkle_new(hash, MANYLANE_MERKLE_SIMPLE, &made), kArgument, "no flag");
  EXPECT_STATUS(manylane_merkle_proof(nullptr, 0, &bytes), kArgument, "tree is NULL");
  EXPECT_STATUS(manylane_merkle_proof(log.get(), 3, &bytes), kArgument, "no index 3");
  EXPECT_STATUS(manylane_merkle_proof(root_only.get(), 0, &bytes), MANYLANE_ERROR_STATE,
                "only its root");
  EXPECT_STATUS(manylane_merkle_consistency_proof(log.get(), 0, &bytes), kArgument, "from 1 to 3");
  EXPECT_STATUS(manylane_merkle_leaf(log.get(), 0, data.data(), 31), kArgument, "31 bytes");
  EXPECT_STATUS(
      manylane_merkle_proofs(log.get(), UINT64_MAX, 2, data.data(), 128, lengths, nullptr),
      kArgument, "no index");
  EXPECT_STATUS(manylane_merkle_proofs(log.get(), 0, 2, data.data(), 96, lengths, nullptr),
                kArgument, "2 times 64");
  EXPECT_STATUS(manylane_merkle_dump(log.get(), nullptr, 0, nullptr, &bytes), kArgument,
                "OpenZeppelin");
  const manylane_batch endless = manylane_batch_strided(nullptr, 0, 0, SIZE_MAX - 1);
  EXPECT_STATUS(manylane_merkle_append(log.get(), &endless, nullptr), MANYLANE_ERROR_LIMIT);
  EXPECT_STATUS(
      manylane_merkle_verify(hash, {{data.data(), 32}, 2}, 0, {}, {data.data(), 33}, nullptr),
      MANYLANE_ERROR_AUTHENTICATION, "not hashes of 32");

  const auto from = [&](std::vector<manylane_column> table, unsigned flags = 0) {
    return manylane_merkle_from_table(table.data(), table.size(), flags, nullptr, &made);
  };
  const manylane_column leaves{"bytes32", MANYLANE_COLUMN_BYTES, rows};
  EXPECT_STATUS(from({}), kArgument, "at least 1 column");
  EXPECT_STATUS(from({{nullptr, MANYLANE_COLUMN_TEXT, rows}}), kArgument, "NULL");
  EXPECT_STATUS(from({{"uint256", MANYLANE_COLUMN_BYTES, rows}}), kArgument, "raw bytes");
  EXPECT_STATUS(from({{"address", MANYLANE_COLUMN_SIGNED, rows}}), kArgument, "integers");
  EXPECT_STATUS(
      from({{"uint8", MANYLANE_COLUMN_SIGNED, manylane_batch_strided(data.data(), 33, 0, 1)}}),
      kArgument, "1 to 32");
  EXPECT_STATUS(from({{"bytes", MANYLANE_COLUMN_BYTES, endless}}), MANYLANE_ERROR_LIMIT, "2^32");
  EXPECT_STATUS(from({leaves, leaves}, MANYLANE_MERKLE_SIMPLE), kArgument, "one column");
  EXPECT_EQ(made, nullptr);
  EXPECT_EQ(bytes, nullptr);
  ASSERT_OK(from({leaves}));
  const MerkleHandle standard(made, manylane_merkle_free);
  EXPECT_STATUS(manylane_merkle_append(made, &rows, nullptr), kArgument, "RFC 9162");
  EXPECT_STATUS(manylane_merkle_dump(made, nullptr, 0, nullptr, &bytes), kArgument,
                "needs the table");
}

}  // namespace
}  // namespace manylane::test
