// Merkle trees and their proofs.
#include <manylane/merkle.h>

#include "api/algorithm.hpp"
#include "api/bytes.hpp"
#include "hash/merkle/dump.hpp"
#include "hash/merkle/rfc9162.hpp"

struct manylane_merkle {
  std::unique_ptr<manylane::merkle::Tree> tree;
  manylane::merkle::DumpedTable table;  // has no columns unless the tree was loaded
};

using namespace manylane;  // NOLINT(google-build-using-namespace)

namespace {

using merkle::OpenZeppelinTree;
using merkle::Rfc9162Tree;

template <class Kind = merkle::Tree>
Kind& tree_of(const manylane_merkle* handle) {
  auto* const tree = dynamic_cast<Kind*>(api::required(handle, "tree").tree.get());
  if (tree != nullptr) return *tree;
  refuse_argument(std::is_same_v<Kind, Rfc9162Tree> ? "this call is for a tree of RFC 9162"
                                                    : "this call is for an OpenZeppelin tree");
}

uint64_t checked_index(const merkle::Tree& tree, uint64_t index) {
  if (index < tree.size()) return index;
  refuse_argument("a tree of " + std::to_string(tree.size()) + " leaves has no index " +
                  std::to_string(index));
}

std::string_view checked_span(manylane_span span, const char* name) {
  return api::checked_view(span.data, span.size, name);
}

merkle::Head checked_head(manylane_merkle_head head) {
  return {checked_span(head.root, "root"), head.size};
}

void require_room(const void* output, size_t size, size_t count, size_t each, const char* name) {
  if (size_t needed = 0; __builtin_mul_overflow(count, each, &needed) || size != needed) {
    refuse_argument(std::string(name) + " has " + std::to_string(size) + " bytes, but needs " +
                    std::to_string(count) + " times " + std::to_string(each));
  }
  api::require_buffer(output, size, name);
}

bool is_simple(unsigned flags) { return (flags & MANYLANE_MERKLE_SIMPLE) != 0; }

std::vector<merkle::Column> checked_table(const manylane_column* columns, size_t count,
                                          unsigned flags, const runtime::Options& options) {
  if (count == 0) refuse_argument("a table needs at least 1 column");
  api::required(columns, "columns");
  std::vector<merkle::Column> table;
  for (const manylane_column& column : std::span(columns, count)) {
    const std::string name = "column " + std::to_string(table.size());
    // Read as an integer: C lets any value stand in an enum.
    const auto form = load<std::underlying_type_t<manylane_column_form>>(&column.form);
    if (static_cast<unsigned>(form) > MANYLANE_COLUMN_SIGNED)
      refuse_argument(name + ": unknown form");
    table.emplace_back(&api::required(column.type, "a column's type"), column.form,
                       api::checked_batch(&column.values, name.c_str(), options));
    if (column.values.count != columns[0].values.count) {
      refuse_argument(name + " has " + std::to_string(column.values.count) +
                      " rows, but column 0 has " + std::to_string(columns[0].values.count));
    }
  }
  if (is_simple(flags) && (count != 1 || table[0].type_name != "bytes32")) {
    refuse_argument("a simple tree has one column, of bytes32");
  }
  return table;
}

}  // namespace

void manylane_merkle_free(manylane_merkle* tree) { delete tree; }

uint64_t manylane_merkle_size(const manylane_merkle* tree) {
  return tree != nullptr ? tree->tree->size() : 0;
}

manylane_span manylane_merkle_root(const manylane_merkle* tree) {
  const std::string_view root = tree != nullptr ? tree->tree->root() : std::string_view();
  return {root.data(), root.size()};
}

size_t manylane_merkle_height(const manylane_merkle* tree) {
  return tree != nullptr ? tree->tree->height() : 0;
}

manylane_status manylane_merkle_leaf(const manylane_merkle* tree, uint64_t index, void* leaf,
                                     size_t leaf_size) {
  return api::guarded([&] {
    const merkle::Tree& any = tree_of(tree);
    require_room(leaf, leaf_size, 1, any.root().size(), "leaf");
    any.leaf(checked_index(any, index)).copy(static_cast<char*>(leaf), leaf_size);
  });
}

manylane_status manylane_merkle_proof(const manylane_merkle* tree, uint64_t index,
                                      manylane_bytes** proof) {
  return api::hand_over(proof, "proof",
                        [&] { return tree_of(tree).proof(checked_index(tree_of(tree), index)); });
}

manylane_status manylane_merkle_proofs(const manylane_merkle* tree, uint64_t first, size_t count,
                                       void* proofs, size_t proofs_size, uint8_t* lengths,
                                       const manylane_options* options) {
  return api::guarded([&] {
    const merkle::Tree& any = tree_of(tree);
    const runtime::Options resolved = api::resolve_on_host(options);
    if (count > any.size() || first > any.size() - count) {
      checked_index(any, std::max(first, any.size()));
    }
    const size_t stride = any.height() * any.root().size();
    require_room(proofs, proofs_size, count, stride, "proofs");
    api::require_buffer(lengths, count, "lengths");
    runtime::write_or_zero(lengths, count, resolved, [&](uint8_t* /*lengths*/) {
      runtime::write_or_zero(proofs, proofs_size, resolved, [&](uint8_t* to) {
        any.write_all({first, count, stride, to, lengths}, resolved);
      });
    });
  });
}

manylane_status manylane_merkle_new(const manylane_algorithm* hash, unsigned flags,
                                    manylane_merkle** tree) {
  return api::hand_over(tree, "tree", [&] {
    api::require_flags(flags, MANYLANE_MERKLE_ROOT_ONLY);
    return std::make_unique<Rfc9162Tree>(*api::required(hash, "hash").shared, flags == 0);
  });
}

manylane_status manylane_merkle_append(manylane_merkle* tree, const manylane_batch* entries,
                                       const manylane_options* options) {
  return api::guarded([&] {
    const runtime::Options resolved = api::resolve(options);
    tree_of<Rfc9162Tree>(tree).append(api::checked_batch(entries, "entries", resolved), resolved);
  });
}

manylane_status manylane_merkle_consistency_proof(const manylane_merkle* tree, uint64_t old_size,
                                                  manylane_bytes** proof) {
  return api::hand_over(proof, "proof", [&] {
    const auto& log = tree_of<Rfc9162Tree>(tree);
    if (old_size == 0 || old_size > log.size()) {
      refuse_argument("the old size must be from 1 to " + std::to_string(log.size()) + ", not " +
                      std::to_string(old_size));
    }
    return log.consistency_proof(old_size);
  });
}

manylane_status manylane_merkle_verify(const manylane_algorithm* hash, manylane_merkle_head head,
                                       uint64_t index, manylane_span entry, manylane_span proof,
                                       const manylane_options* options) {
  return api::guarded([&] {
    merkle::verify_inclusion(*api::required(hash, "hash").shared, checked_head(head), index,
                             checked_span(entry, "entry"), checked_span(proof, "proof"),
                             api::resolve_on_host(options));
  });
}

manylane_status manylane_merkle_verify_consistency(const manylane_algorithm* hash,
                                                   manylane_merkle_head old_head,
                                                   manylane_merkle_head head, manylane_span proof,
                                                   const manylane_options* options) {
  return api::guarded([&] {
    merkle::verify_consistency(*api::required(hash, "hash").shared, checked_head(old_head),
                               checked_head(head), checked_span(proof, "proof"),
                               api::resolve_on_host(options));
  });
}

manylane_status manylane_merkle_from_table(const manylane_column* columns, size_t column_count,
                                           unsigned flags, const manylane_options* options,
                                           manylane_merkle** tree) {
  return api::hand_over(tree, "tree", [&] {
    api::require_flags(flags, MANYLANE_MERKLE_SIMPLE | MANYLANE_MERKLE_UNSORTED);
    const runtime::Options resolved = api::resolve_on_host(options);
    const auto same = [](size_t row) { return static_cast<uint32_t>(row); };
    const OpenZeppelinTree::Rank as_given = same;
    return std::make_unique<OpenZeppelinTree>(
        checked_table(columns, column_count, flags, resolved), is_simple(flags),
        (flags & MANYLANE_MERKLE_UNSORTED) != 0 ? &as_given : nullptr, resolved);
  });
}

manylane_status manylane_merkle_table_leaves(const manylane_column* columns, size_t column_count,
                                             unsigned flags, void* leaves, size_t leaves_size,
                                             const manylane_options* options) {
  return api::guarded([&] {
    api::require_flags(flags, MANYLANE_MERKLE_SIMPLE);
    const runtime::Options resolved = api::resolve_on_host(options);
    const auto table = checked_table(columns, column_count, flags, resolved);
    require_room(leaves, leaves_size, table[0].values.count, merkle::kWordSize, "leaves");
    // Apart from the output, which may then overlap the columns and is untouched by a failure.
    const runtime::Buffer results = runtime::lasting_buffer(leaves_size);
    merkle::hash_leaves(table, is_simple(flags), results.data(), resolved);
    runtime::copy(leaves, results.data(), leaves_size, resolved);
  });
}

manylane_status manylane_merkle_find(const manylane_merkle* tree, manylane_span leaf,
                                     uint64_t* index) {
  return api::guarded([&] {
    api::required(index, "index") =
        tree_of<OpenZeppelinTree>(tree).find(checked_span(leaf, "leaf"));
  });
}

manylane_status manylane_merkle_multiproof(const manylane_merkle* tree, uint64_t* indices,
                                           size_t count, manylane_bytes** proof,
                                           manylane_bytes** flags) {
  if (flags != nullptr) *flags = nullptr;
  return api::guarded([&] {
    api::required(proof, "proof") = nullptr;
    api::required(flags, "flags");
    const auto& sorted = tree_of<OpenZeppelinTree>(tree);
    api::require_buffer(indices, count, "indices");
    std::vector<uint64_t> order;
    for (size_t i = 0; i < count; ++i) order.push_back(checked_index(sorted, indices[i]));
    OpenZeppelinTree::Multiproof made = sorted.multiproof(order);
    auto hashes = std::make_unique<manylane_bytes>(manylane_bytes{std::move(made.hashes)});
    *flags = new manylane_bytes{std::move(made.flags)};
    *proof = hashes.release();
    std::ranges::copy(order, indices);
  });
}

manylane_status manylane_merkle_verify_leaf(manylane_span root, manylane_span leaf,
                                            manylane_span proof, const manylane_options* options) {
  return api::guarded([&] {
    merkle::verify_leaf(checked_span(root, "root"), checked_span(leaf, "leaf"),
                        checked_span(proof, "proof"), api::resolve_on_host(options));
  });
}

manylane_status manylane_merkle_verify_multiproof(manylane_span root, manylane_span leaves,
                                                  manylane_span proof, manylane_span flags,
                                                  const manylane_options* options) {
  return api::guarded([&] {
    merkle::verify_multiproof(checked_span(root, "root"), checked_span(leaves, "leaves"),
                              checked_span(proof, "proof"), checked_span(flags, "flags"),
                              api::resolve_on_host(options));
  });
}

manylane_status manylane_merkle_dump(const manylane_merkle* tree, const manylane_column* columns,
                                     size_t column_count, const manylane_options* options,
                                     manylane_bytes** json) {
  return api::hand_over(json, "json", [&] {
    const auto& sorted = tree_of<OpenZeppelinTree>(tree);
    const runtime::Options resolved = api::resolve_on_host(options);
    const auto table = column_count != 0 ? checked_table(columns, column_count, 0, resolved)
                                         : tree->table.columns();
    return merkle::write_dump(sorted, table, resolved);
  });
}

manylane_status manylane_merkle_load(const void* json, size_t size, unsigned flags,
                                     const manylane_options* options, manylane_merkle** tree) {
  return api::hand_over(tree, "tree", [&] {
    api::require_flags(flags, MANYLANE_MERKLE_SIMPLE);
    merkle::Loaded loaded = merkle::read_dump(api::checked_view(json, size, "json"),
                                              is_simple(flags), api::resolve_on_host(options));
    return manylane_merkle{std::move(loaded.tree), std::move(loaded.table)};
  });
}

const char* manylane_merkle_type(const manylane_merkle* tree, size_t column) {
  const auto* const sorted =
      tree != nullptr ? dynamic_cast<const OpenZeppelinTree*>(tree->tree.get()) : nullptr;
  return sorted != nullptr && column < sorted->types().size() ? sorted->types()[column].c_str()
                                                              : nullptr;
}
