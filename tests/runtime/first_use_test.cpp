#include "runtime/first_use.hpp"

#include "kernels/pipo/contract.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

MANYLANE_ROW_SUITE(FirstUse);

TEST_P(FirstUse, PassesASoundRow) { EXPECT_TRUE(runtime::agrees_with_portable(row())); }

const CpuBackend& sound() { return cpu_backends().front(); }

TEST(FirstUseOfABrokenRow, FindsAFaultInEachTableOfKernels) {
  LaneKernels lanes = *sound().lanes;
  lanes.hash = [](const HashJob& job, const MessageKernels& single) {
    sound().lanes->hash(job, single);
    if (job.scheme.primitive == Primitive::keccak) job.digests[15 * job.digest_size] ^= 1;
  };
  MessageKernels single = *sound().single;
  single.lsh256 = [](State& state, const uint8_t* data, size_t blocks) {
    sound().single->lsh256(state, data, blocks);
    state.words[0] ^= 1;
  };
  PipoKernels pipo = *sound().pipo;
  pipo.crypt = [](const PipoJob& job) { sound().pipo->crypt(job.part(0, job.size - 8)); };

  LaneKernels without_pbkdf2 = *sound().lanes;
  without_pbkdf2.pbkdf2 = [](const Pbkdf2Job&, const MessageKernels&) {};
  LaneKernels without_slh_dsa = *sound().lanes;
  without_slh_dsa.slh_dsa = [](const slh_dsa::Calls&, const MessageKernels&) {};
  PipoKernels without_chain = *sound().pipo, without_packets = *sound().pipo;
  without_chain.chain = [](const PipoChainJob&) {};
  without_packets.packets = [](const PipoPacketJob&) {};

  std::vector<CpuBackend> rows(7, sound());
  rows[0].lanes = &lanes;
  rows[1].single = &single;
  rows[2].pipo = &pipo;
  rows[3].lanes = &without_pbkdf2;
  rows[4].pipo = &without_chain;
  rows[5].pipo = &without_packets;
  rows[6].lanes = &without_slh_dsa;
  for (const CpuBackend& row : rows) EXPECT_FALSE(runtime::agrees_with_portable(row));
}

}  // namespace
}  // namespace manylane::test
