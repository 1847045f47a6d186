#include "sign/hypertree.hpp"

#include "runtime/hash.hpp"
#include "runtime/slh_dsa.hpp"
#include "support/declassify.hpp"

namespace manylane::sign {
namespace {

using slh_dsa::Batch;
using slh_dsa::Task;
using Copying = slh_dsa::CopyStep::Kind;
using Hashing = slh_dsa::HashStep::Kind;

// Every count of items is for one signature.
class Steps {
 public:
  Steps(const Batch& batch, const runtime::Options& options)
      : batch_(batch), set_(batch.set), options_(options) {}

  void run() const {
    copy(Copying::open_records, 1);
    switch (batch_.task) {
      case Task::grow_top_tree: return grow_xmss_trees();
      case Task::sign: sign_with_fors(); return sign_with_hypertree();
      case Task::verify: recover_fors_keys(); return verify_with_hypertree();
    }
  }

 private:
  // ---- WOTS+ ----

  void grow_wots_keys() const {
    hash(Hashing::whole_chains, batch_.leaves_grown() * set_.chains());
    copy(Copying::address_grown_keys, batch_.leaves_grown());
    compress(batch_.prefixes, batch_.values, set_.chains(), batch_.leaves, batch_.leaves_grown());
  }

  void recover_wots_keys(uint32_t layer) const {
    hash(Hashing::rest_of_chains, set_.chains(), 0, layer);
    const uint8_t* const prefixes = batch_.prefixes + layer * batch_.count() * batch_.prefix_size();
    compress(prefixes, batch_.values, set_.chains(), batch_.roots, 1);
  }

  // ---- XMSS ----

  void grow_xmss_trees() const {
    grow_wots_keys();
    for (uint32_t height = 1; height <= set_.height; ++height) {
      hash(Hashing::xmss_nodes, batch_.trees_grown() * (set_.leaves() >> height), height);
    }
    publish(batch_.nodes, batch_.trees_grown() * (set_.leaves() - 1));
  }

  void recover_xmss_roots(uint32_t layer) const {
    recover_wots_keys(layer);
    for (uint32_t height = 1; height <= set_.height; ++height) {
      hash(Hashing::xmss_path, 1, height, layer);
    }
  }

  // ---- The hypertree ----

  // No tree depends on another, only the choice of the values that are revealed.
  void sign_with_hypertree() const {
    grow_xmss_trees();
    copy(Copying::write_xmss_signatures, set_.layers * (set_.chains() + set_.height));
  }

  void verify_with_hypertree() const {
    copy(Copying::address_given_keys, set_.layers);
    for (uint32_t layer = 0; layer < set_.layers; ++layer) recover_xmss_roots(layer);
    copy(Copying::write_verdicts, 1);
  }

  // ---- FORS ----

  void sign_with_fors() const {
    hash(Hashing::fors_leaves, set_.fors_trees << set_.fors_height);
    for (uint32_t height = 1; height <= set_.fors_height; ++height) {
      hash(Hashing::fors_nodes, set_.fors_trees << (set_.fors_height - height), height);
    }
    compress_fors_roots();
    publish(batch_.roots, 1);
  }

  void recover_fors_keys() const {
    hash(Hashing::fors_picked_leaves, set_.fors_trees);
    for (uint32_t height = 1; height <= set_.fors_height; ++height) {
      hash(Hashing::fors_paths, set_.fors_trees, height);
    }
    compress_fors_roots();
  }

  void compress_fors_roots() const {
    copy(Copying::address_fors_keys, 1);
    compress(batch_.prefixes, batch_.fors_roots, set_.fors_trees, batch_.roots, 1);
  }

  // ---- The kinds of step ----

  void hash(Hashing kind, uint32_t items, uint32_t height = 0, uint32_t layer = 0) const {
    runtime::run(slh_dsa::HashStep{batch_, kind, batch_.count() * items, height, layer}, options_);
  }

  void copy(Copying kind, uint32_t items) const {
    runtime::run(slh_dsa::CopyStep{batch_, kind, batch_.count() * items}, options_);
  }

  // The function T, of `width` values to one.
  void compress(const uint8_t* prefixes, const uint8_t* values, size_t width, uint8_t* results,
                uint32_t items) const {
    const auto rows = [&](const uint8_t* data, size_t size) {
      return Messages::chunks(data, batch_.count() * items * size, size);
    };
    runtime::run(HashJob{.scheme = slh_dsa::kShake256,
                         .messages = rows(values, set_.bytes(width)),
                         .digests = results,
                         .digest_size = set_.n,
                         .prefixes = rows(prefixes, batch_.prefix_size())},
                 options_);
  }

  // Roots are no secret, since a verifier computes them, so their digits may pick what is copied.
  void publish(uint8_t* values, uint32_t items) const {
    declassify(values, set_.bytes(batch_.count() * items));
  }

  const Batch& batch_;
  const slh_dsa::Parameters& set_;
  const runtime::Options& options_;
};

}  // namespace

void run_batch(const Batch& batch, const runtime::Options& options) {
  runtime::run(
      batch, [](const Batch& slice, const runtime::Options& part) { Steps(slice, part).run(); },
      options);
}

}  // namespace manylane::sign
