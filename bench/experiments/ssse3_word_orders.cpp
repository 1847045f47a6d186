#include "experiments/word_orders.hpp"
#include "kernels/x86/ssse3_registers.hpp"

namespace manylane::bench {

constinit const OrderedFamilies kSsse3Orders = {kInEachOrder<ssse3::Xmm<uint32_t>>,
                                                kInEachOrder<ssse3::Xmm<uint64_t>>};

}  // namespace manylane::bench
