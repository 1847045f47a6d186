#include "experiments/word_orders.hpp"
#include "kernels/x86/sse2_registers.hpp"

namespace manylane::bench {

constinit const OrderedFamilies kSse2Orders = {kInEachOrder<sse2::Xmm<uint32_t>>,
                                               kInEachOrder<sse2::Xmm<uint64_t>>};

}  // namespace manylane::bench
