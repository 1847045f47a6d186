// Merkle trees. The caller keeps other threads away from a tree that it appends to.
#include <manylane/merkle.h>

#include <bit>
#include <cstring>

#include "algorithm.hpp"
#include "batch.hpp"
#include "bindings.hpp"

namespace manylane::python {
namespace {

using TreeHandle = Owned<manylane_merkle, manylane_merkle_free>;

manylane_span span_of(const nb::bytes& bytes) { return {bytes.data(), bytes.size()}; }

// From tuples of a type, a form and a Batch, which the list keeps alive.
std::vector<manylane_column> columns_of(const nb::list& table) {
  std::vector<manylane_column> columns;
  for (const nb::handle column : table) {
    columns.push_back({text_argument(column[0], "a type"),
                       static_cast<manylane_column_form>(nb::cast<int>(column[1])),
                       nb::cast<Batch&>(column[2]).whole()});
  }
  return columns;
}

// Most hashes stand in many proofs. Sharing their objects saves most of the time and memory.
class SharedHashes {
 public:
  SharedHashes(size_t count, size_t size) : recent_(std::bit_ceil(count)), size_(size) {}

  nb::object get(const uint8_t* hash) {
    size_t key = 0;
    std::memcpy(&key, hash, sizeof key);
    nb::object& known = recent_[key & (recent_.size() - 1)];
    if (!known.is_valid() || std::memcmp(contents(known), hash, size_) != 0) {
      known = nb::bytes(hash, size_);
    }
    return known;
  }

 private:
  std::vector<nb::object> recent_;
  size_t size_;
};

class MerkleTree {
 public:
  explicit MerkleTree(TreeHandle handle) : handle_(std::move(handle)) {}

  static MerkleTree empty(const Algorithm& hash, unsigned flags) {
    return MerkleTree(make_handle<TreeHandle>(manylane_merkle_new, hash.get(), flags));
  }

  static MerkleTree from_table(const nb::list& table, unsigned flags, const Options& options) {
    const auto columns = columns_of(table);
    return MerkleTree(run_for_handle<TreeHandle>([&](manylane_merkle** tree) {
      return manylane_merkle_from_table(columns.data(), columns.size(), flags, options.get(), tree);
    }));
  }

  static MerkleTree load(nb::handle dump, unsigned flags, const Options& options) {
    const Bytes json(dump, "dump");
    return MerkleTree(run_for_handle<TreeHandle>([&](manylane_merkle** tree) {
      return manylane_merkle_load(json.data(), json.size(), flags, options.get(), tree);
    }));
  }

  uint64_t size() const { return manylane_merkle_size(get()); }
  nb::bytes root() const { return nb::bytes(manylane_merkle_root(get()).data, node_size()); }

  nb::list types() const {
    nb::list names;
    while (const char* name = manylane_merkle_type(get(), names.size())) names.append(name);
    return names;
  }

  void append(Batch& entries, const Options& options) {
    const manylane_batch all = entries.whole();
    run([&] { return manylane_merkle_append(handle_.get(), &all, options.get()); });
  }

  nb::object leaf(uint64_t index) const {
    nb::object node = blank_bytes(node_size());
    check(manylane_merkle_leaf(get(), index, contents(node), node_size()));
    return node;
  }

  uint64_t find(const nb::bytes& leaf) const {
    uint64_t index = 0;
    run([&, wanted = span_of(leaf)] { return manylane_merkle_find(get(), wanted, &index); });
    return index;
  }

  template <auto prove>
  nb::bytes proof(uint64_t which) const {
    return copy_of(make_handle<LibraryBytes>(prove, get(), which));
  }

  nb::list proofs(const Options& options) const {
    constexpr uint64_t at_once = 16384, most_shared = 1 << 20;
    const size_t width = node_size(), stride = manylane_merkle_height(get()) * width;
    std::vector<uint8_t> lengths(std::min(at_once, size())), hashes(lengths.size() * stride);
    SharedHashes shared(std::min(most_shared, 8 * size()), width);
    nb::list all;
    for (uint64_t first = 0; first < size(); first += at_once) {
      const size_t count = std::min(at_once, size() - first);
      run([&] {
        return manylane_merkle_proofs(get(), first, count, hashes.data(), count * stride,
                                      lengths.data(), options.get());
      });
      for (size_t i = 0; i < count; ++i) {
        const nb::object proof = checked(PyList_New(lengths[i]));
        PyObject_GC_UnTrack(proof.ptr());
        for (uint8_t k = 0; k < lengths[i]; ++k) {
          NB_LIST_SET_ITEM(proof.ptr(), k,
                           shared.get(&hashes[i * stride + k * width]).release().ptr());
        }
        all.append(proof);
      }
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
    // Until now the garbage collector was kept from the lists, where it would triple the time.
    for (const nb::handle proof : all) PyObject_GC_Track(proof.ptr());
    return all;
  }

  // `indices` holds uint64_t, and is reordered.
  nb::tuple multiproof(const Array& indices) const {
    auto* const order = reinterpret_cast<uint64_t*>(indices.bytes());
    manylane_bytes* flags = nullptr;
    const auto hashes = run_for_handle<LibraryBytes>([&](manylane_bytes** proof) {
      return manylane_merkle_multiproof(get(), order, indices.size() / sizeof *order, proof,
                                        &flags);
    });
    const LibraryBytes owned_flags(flags);
    return nb::make_tuple(copy_of(hashes), copy_of(owned_flags));
  }

  nb::str dump(const nb::list& table, const Options& options) const {
    const auto columns = columns_of(table);
    const auto json = run_for_handle<LibraryBytes>([&](manylane_bytes** text) {
      return manylane_merkle_dump(get(), columns.data(), columns.size(), options.get(), text);
    });
    return nb::str(manylane_bytes_data(json.get()), manylane_bytes_size(json.get()));
  }

 private:
  const manylane_merkle* get() const { return handle_.get(); }
  size_t node_size() const { return manylane_merkle_root(get()).size; }

  TreeHandle handle_;
};

nb::object table_leaves(const nb::list& table, unsigned flags, const Options& options) {
  const auto columns = columns_of(table);
  const size_t size = columns.empty() ? 0 : 32 * columns[0].values.count;
  nb::object leaves = blank_bytes(size);
  run([&, to = contents(leaves)] {
    return manylane_merkle_table_leaves(columns.data(), columns.size(), flags, to, size,
                                        options.get());
  });
  return leaves;
}

// Whether a proof holds. Any other failure is raised.
template <class Verify, class... Arguments>
bool holds(Verify verify, Arguments... arguments) {
  manylane_status status = MANYLANE_OK;
  run([&] {
    status = verify(arguments...);
    return status == MANYLANE_ERROR_AUTHENTICATION ? MANYLANE_OK : status;
  });
  return status == MANYLANE_OK;
}

void bind_merkle_verifiers(nb::module_& module) {
  using Head = manylane_merkle_head;
  using Hashes = const nb::bytes&;
  module.def("merkle_verify", [](const Algorithm& hash, Hashes root, uint64_t size, uint64_t index,
                                 nb::handle entry, Hashes proof, const Options& options) {
    return holds(manylane_merkle_verify, hash.get(), Head{span_of(root), size}, index,
                 Bytes(entry, "entry").span(), span_of(proof), options.get());
  });
  module.def("merkle_verify_consistency", [](const Algorithm& hash, Hashes old_root,
                                             uint64_t old_size, Hashes root, uint64_t size,
                                             Hashes proof, const Options& options) {
    return holds(manylane_merkle_verify_consistency, hash.get(), Head{span_of(old_root), old_size},
                 Head{span_of(root), size}, span_of(proof), options.get());
  });
  module.def("merkle_verify_leaf",
             [](Hashes root, Hashes leaf, Hashes proof, const Options& options) {
               return holds(manylane_merkle_verify_leaf, span_of(root), span_of(leaf),
                            span_of(proof), options.get());
             });
  module.def("merkle_verify_multiproof",
             [](Hashes root, Hashes leaves, Hashes proof, Hashes flags, const Options& options) {
               return holds(manylane_merkle_verify_multiproof, span_of(root), span_of(leaves),
                            span_of(proof), span_of(flags), options.get());
             });
}

}  // namespace

void bind_merkle(nb::module_& module) {
  module.attr("MERKLE_ROOT_ONLY") = unsigned{MANYLANE_MERKLE_ROOT_ONLY};
  module.attr("MERKLE_SIMPLE") = unsigned{MANYLANE_MERKLE_SIMPLE};
  module.attr("MERKLE_UNSORTED") = unsigned{MANYLANE_MERKLE_UNSORTED};
  module.attr("COLUMN_TEXT") = int{MANYLANE_COLUMN_TEXT};
  module.attr("COLUMN_BYTES") = int{MANYLANE_COLUMN_BYTES};
  module.attr("COLUMN_UNSIGNED") = int{MANYLANE_COLUMN_UNSIGNED};
  module.attr("COLUMN_SIGNED") = int{MANYLANE_COLUMN_SIGNED};
  nb::class_<MerkleTree>(module, "MerkleTree")
      .def_static("empty", &MerkleTree::empty)
      .def_static("from_table", &MerkleTree::from_table)
      .def_static("load", &MerkleTree::load)
      .def_prop_ro("size", &MerkleTree::size)
      .def_prop_ro("root", &MerkleTree::root)
      .def_prop_ro("types", &MerkleTree::types)
      .def("append", &MerkleTree::append)
      .def("leaf", &MerkleTree::leaf)
      .def("find", &MerkleTree::find)
      .def("proof", &MerkleTree::proof<manylane_merkle_proof>)
      .def("consistency_proof", &MerkleTree::proof<manylane_merkle_consistency_proof>)
      .def("proofs", &MerkleTree::proofs)
      .def("multiproof", &MerkleTree::multiproof)
      .def("dump", &MerkleTree::dump);
  module.def("merkle_leaves", &table_leaves);
  bind_merkle_verifiers(module);
}

}  // namespace manylane::python
