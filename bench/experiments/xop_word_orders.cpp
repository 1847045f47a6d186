#include "experiments/word_orders.hpp"
#include "kernels/x86/xop_registers.hpp"

namespace manylane::bench {

constinit const OrderedFamilies kXopOrders = {kInEachOrder<xop::Xmm<uint32_t>>,
                                              kInEachOrder<xop::Xmm<uint64_t>>};

}  // namespace manylane::bench
