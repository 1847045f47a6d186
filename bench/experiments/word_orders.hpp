// The word-level LSH kernels in the orders that the paper compares. Each ISA_word_orders.cpp builds
// them from the library's own template, with its instruction set's flags.
#pragma once

#include "kernels/message/lsh_words.hpp"

namespace manylane::bench {

struct OrderedKernels {
  using Kernel = void (*)(State& state, const uint8_t* data, size_t blocks);

  Kernel identity;
  Kernel a_m;
  Kernel b_v;
};

template <class Registers>
static constexpr OrderedKernels kInEachOrder = {
    lsh::absorb_words<Registers, lsh::fixed(lsh::kStandardOrder)>,
    lsh::absorb_words<Registers, lsh::fixed(lsh::named_order('A', 'M'))>,
    lsh::absorb_words<Registers, lsh::fixed(lsh::named_order('B', 'V'))>,
};

struct OrderedFamilies {
  OrderedKernels lsh256;
  OrderedKernels lsh512;
};

extern const OrderedFamilies kSse2Orders;
extern const OrderedFamilies kSsse3Orders;
extern const OrderedFamilies kXopOrders;
extern const OrderedFamilies kAvx2Orders;
extern const OrderedFamilies kAvx512Orders;

}  // namespace manylane::bench
