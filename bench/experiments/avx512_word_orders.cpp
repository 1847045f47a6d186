#include "experiments/word_orders.hpp"
#include "kernels/x86/avx512_registers.hpp"

namespace manylane::bench {

constinit const OrderedFamilies kAvx512Orders = {kInEachOrder<avx512::Xmm>,
                                                 kInEachOrder<avx512::Zmm>};

}  // namespace manylane::bench
