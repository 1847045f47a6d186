// The steps of a batch as plain data, so that one GPU kernel serves many of them.
#pragma once

#include "kernels/slh_dsa/fors.hpp"
#include "kernels/slh_dsa/records.hpp"
#include "kernels/slh_dsa/xmss.hpp"

namespace manylane::slh_dsa {

// Each item is a Call.
struct HashStep {
  enum class Kind : uint8_t {
    whole_chains,
    rest_of_chains,
    xmss_nodes,
    xmss_path,
    fors_leaves,
    fors_nodes,
    fors_picked_leaves,
    fors_paths,
  };

  Batch batch;
  Kind kind;
  size_t count;
  uint32_t height = 0;
  uint32_t layer = 0;

  [[nodiscard]] MANYLANE_INLINE CallForm form() const {
    if (kind == Kind::whole_chains || kind == Kind::rest_of_chains) return wots::form();
    if (kind == Kind::fors_leaves || kind == Kind::fors_picked_leaves) return fors::leaf_form();
    return {};
  }

  // If so, a back end should order the items by start(), which lies between 0 and kChainEnd.
  [[nodiscard]] MANYLANE_INLINE bool is_ragged() const { return kind == Kind::rest_of_chains; }
  [[nodiscard]] MANYLANE_INLINE int start(uint32_t item) const {
    return wots::given_position(batch, item);
  }

  // Calls visit(call_of), where call_of(item) is that item's Call.
  template <class Visit>
  MANYLANE_INLINE void with_calls(Visit visit) const {
    switch (kind) {
      case Kind::whole_chains:
        return visit([&](uint32_t i) { return wots::whole_chain(batch, i); });
      case Kind::rest_of_chains:
        return visit([&](uint32_t i) { return wots::rest_of_chain(batch, layer, i); });
      case Kind::xmss_nodes: return visit([&](uint32_t i) { return xmss::node(batch, height, i); });
      case Kind::xmss_path:
        return visit([&](uint32_t i) { return xmss::node_on_path(batch, layer, height, i); });
      case Kind::fors_leaves: return visit([&](uint32_t i) { return fors::leaf(batch, i); });
      case Kind::fors_nodes: return visit([&](uint32_t i) { return fors::node(batch, height, i); });
      case Kind::fors_picked_leaves:
        return visit([&](uint32_t i) { return fors::picked_leaf(batch, i); });
      case Kind::fors_paths:
        return visit([&](uint32_t i) { return fors::node_on_path(batch, height, i); });
    }
  }
};

// Each item moves a few bytes.
struct CopyStep {
  enum class Kind : uint8_t {
    open_records,
    address_fors_keys,
    address_grown_keys,
    address_given_keys,
    write_xmss_signatures,
    write_verdicts,
  };

  Batch batch;
  Kind kind;
  size_t count;

  MANYLANE_INLINE void run(uint32_t item) const {
    switch (kind) {
      case Kind::open_records: return open_record(batch, item);
      case Kind::address_fors_keys: return fors::address_key(batch, item);
      case Kind::address_grown_keys: return wots::address_grown_key(batch, item);
      case Kind::address_given_keys: return wots::address_given_key(batch, item);
      case Kind::write_xmss_signatures: return xmss::write_value(batch, item);
      case Kind::write_verdicts: return write_verdict(batch, item);
    }
  }
};

}  // namespace manylane::slh_dsa
