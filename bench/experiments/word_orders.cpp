// Kim, Jung, Ju and Song, "Fast Implementation of LSH With SIMD", tables 4 and 5: the standard word
// order against permuted ones, on each instruction set.
#include "experiments/word_orders.hpp"

#include <string>

#include "harness/library.hpp"
#include "harness/timing.hpp"
#include "kernels/tables.hpp"
#ifdef __aarch64__
#include "kernels/arm/neon_registers.hpp"
#endif

namespace manylane::bench {
namespace {

using Kernel = OrderedKernels::Kernel;

Figures compare(const OrderedKernels& ordered, Kernel shipped, Kernel portable, size_t block_size) {
  const Buffer message = random_bytes(64 * kKiB);
  const auto absorb = [&](Kernel kernel) {
    State state{};
    kernel(state, message.data(), message.size() / block_size);
    return state;
  };
  const auto chaining_value = [&](Kernel kernel) {
    Buffer bytes(sizeof(State));
    store(bytes.data(), absorb(kernel));
    return bytes;
  };
  std::vector<Contender> contenders;
  for (const auto& named : {std::pair{"identity", ordered.identity},
                            {"(A,M)", ordered.a_m},
                            {"(B,V)", ordered.b_v},
                            {"shipped", shipped}}) {
    expect_equal(chaining_value(named.second), chaining_value(portable), named.first);
    contenders.push_back({named.first, [&absorb, named] { absorb(named.second); }});
  }
  return against_the_first(race_on_one_core(contenders, message.size(), {0.2}));
}

[[maybe_unused]] void add_rows(Session& session, const std::string& backend,
                               const OrderedFamilies& ordered, const MessageKernels& shipped) {
  const MessageKernels& portable = portable::kMessageKernels;
  session.row("lsh-256, " + backend, [&] {
    if (!runs_here(backend.c_str())) throw Skip{manylane_last_error()};
    return compare(ordered.lsh256, shipped.lsh256, portable.lsh256, 128);
  });
  session.row("lsh-512, " + backend, [&] {
    if (!runs_here(backend.c_str())) throw Skip{manylane_last_error()};
    return compare(ordered.lsh512, shipped.lsh512, portable.lsh512, 256);
  });
}

void run(Session& session) {
#if defined(__x86_64__)
  add_rows(session, "sse2", kSse2Orders, sse2::kMessageKernels);
  add_rows(session, "ssse3", kSsse3Orders, ssse3::kMessageKernels);
  add_rows(session, "xop", kXopOrders, xop::kMessageKernels);
  add_rows(session, "avx2", kAvx2Orders, avx2::kMessageKernels);
  add_rows(session, "avx512", kAvx512Orders, avx512::kMessageKernels);
#elif defined(__aarch64__)
  add_rows(session, "neon",
           {kInEachOrder<neon::Quad<uint32_t>>, kInEachOrder<neon::Quad<uint64_t>>},
           neon::kMessageKernels);
#else
  session.row("lsh", []() -> Figures { throw Skip{"this processor has no word-level kernels"}; });
#endif
}

const Command kCommand("word-orders",
                       "one LSH message: the standard word order against permuted ones", run);

}  // namespace
}  // namespace manylane::bench
