// PIPO on one core: a register for each byte of a block, as in Choi and Seo, or for each bit.
#include "harness/library.hpp"
#include "harness/timing.hpp"
#include "kernels/cpu.hpp"
#include "kernels/pipo/contract.hpp"

namespace manylane::bench {
namespace {

Figures race_slicings(const PipoKernels& kernels, manylane_pipo_mode mode) {
  const Cipher cipher{pipo::kShortKeySize, mode};
  const Buffer input = random_bytes(256 * kKiB);
  const Buffer expected = cipher.output(input, make_options("portable"));
  Buffer output(input.size());
  PipoJob job{.key = cipher.key.data(),
              .key_size = cipher.key.size(),
              .input = input.data(),
              .output = output.data(),
              .size = input.size()};
  if (mode == MANYLANE_PIPO_CTR) {
    job.operation = PipoJob::Operation::ctr;
    job.start = __builtin_bswap64(load<uint64_t>(cipher.iv.data()));
  }
  const std::vector<Contender> contenders{{"byte-sliced", [&] { kernels.byte_sliced(job); }},
                                          {"bit-sliced", [&] { kernels.bit_sliced(job); }}};
  check_contenders(contenders, output, expected);
  return against_the_first(race_on_one_core(contenders, input.size(), {0.05}));
}

void slicings(Session& session) {
  const CpuBackend* previous = nullptr;
  for (const CpuBackend& backend : cpu_backends()) {
    if (!backend.usable() || (previous != nullptr && previous->pipo == backend.pipo)) continue;
    const bool shares_name = previous != nullptr && std::string(previous->name) == backend.name;
    const std::string name = backend.name + std::string(shares_name ? " with GFNI" : "");
    session.row(name + ", ecb", [&] { return race_slicings(*backend.pipo, MANYLANE_PIPO_ECB); });
    session.row(name + ", ctr", [&] { return race_slicings(*backend.pipo, MANYLANE_PIPO_CTR); });
    previous = &backend;
  }
}

const Command kSlicings("pipo-slicing", "byte-sliced against bit-sliced PIPO", slicings);

}  // namespace
}  // namespace manylane::bench
