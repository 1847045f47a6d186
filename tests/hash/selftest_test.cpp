// The self-test passes on sound kernels, and names each kind of fault that is planted in one.
#include <algorithm>

#include "kernels/pipo/contract.hpp"
#include "kernels/slh_dsa/chain.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

MANYLANE_BACKEND_SUITE(Selftest);

TEST_P(Selftest, Passes) { EXPECT_OK(manylane_selftest(options())); }

const CpuBackend& sound() { return cpu_backends().front(); }

class BrokenBackend : public ::testing::Test {
 protected:
  manylane_status selftest() {
    CpuBackend row = sound();
    row.lanes = &lanes_;
    row.single = &single_;
    row.pipo = &pipo_;
    return manylane_selftest(TestOptions(row));
  }

  LaneKernels lanes_ = *sound().lanes;
  MessageKernels single_ = *sound().single;
  PipoKernels pipo_ = *sound().pipo;
};

TEST_F(BrokenBackend, OneMessageKernel) {
  single_.lsh512 = [](State& state, const uint8_t* data, size_t blocks) {
    sound().single->lsh512(state, data, blocks);
    state.words[15] ^= 1;
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "lsh-512-512 (one message)");
}

TEST_F(BrokenBackend, ReducedRounds) {
  single_.keccak = [](State& state, const uint8_t* data, size_t blocks, size_t rate, int) {
    sound().single->keccak(state, data, blocks, rate, 24);
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "turboshake128");
}

TEST_F(BrokenBackend, OneLane) {
  lanes_.hash = [](const HashJob& job, const MessageKernels& single) {
    sound().lanes->hash(job, single);
    if (job.digests != nullptr && job.messages.count > 15) job.digests[15 * job.digest_size] ^= 1;
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "(a batch, item 15)");
}

TEST_F(BrokenBackend, TwoLanesSwapped) {
  lanes_.hash = [](const HashJob& job, const MessageKernels& single) {
    sound().lanes->hash(job, single);
    if (job.digests == nullptr || job.messages.count < 4) return;
    uint8_t* const third = job.digests + 2 * job.digest_size;
    std::swap_ranges(third, third + job.digest_size, third + job.digest_size);
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "(a batch, item 2)");
}

TEST_F(BrokenBackend, KeyedLoop) {
  lanes_.pbkdf2 = [](const Pbkdf2Job& job, const MessageKernels& single) {
    sound().lanes->pbkdf2(job, single);
    if (job.scheme.primitive == Primitive::keccak) job.values[7 * job.digest_size] ^= 1;
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "sha3-256 (PBKDF2, item 7)");
}

TEST_F(BrokenBackend, OneChainOfASignature) {
  lanes_.slh_dsa = [](const slh_dsa::Calls& calls, const MessageKernels& single) {
    sound().lanes->slh_dsa(calls, single);
    if (calls.count > 15) calls.calls[15].output[0] ^= 1;
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "slh-dsa-shake-128f");
}

TEST_F(BrokenBackend, InterleavedLeaves) {
  lanes_.hash = [](const HashJob& job, const MessageKernels& single) {
    HashJob first_pieces = job;
    if (job.messages.layout == Layout::interleaved) first_pieces.messages.layout = Layout::strided;
    sound().lanes->hash(first_pieces, single);
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "interleaved leaves");
}

TEST_F(BrokenBackend, APipoCounterThatDoesNotMoveOn) {
  pipo_.crypt = [](const PipoJob& job) {
    PipoJob from_zero = job;
    if (job.operation == PipoJob::Operation::ctr) from_zero.start = 0;
    sound().pipo->crypt(from_zero);
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "PIPO-64/128 (keystream)");
}

TEST_F(BrokenBackend, AForgedPacketThatPasses) {
  pipo_.packets = [](const PipoPacketJob& job) {
    sound().pipo->packets(job);
    std::fill_n(job.verdicts, job.inputs.count, 1);
  };
  EXPECT_STATUS(selftest(), MANYLANE_ERROR_SELFTEST, "opened packet");
}

}  // namespace
}  // namespace manylane::test
