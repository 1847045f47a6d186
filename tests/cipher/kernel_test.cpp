// The kernels themselves: both forms, every lane, and the edges of memory.
#include <algorithm>

#include "kernels/pipo/gpu.hpp"
#include "tests/cipher/sites.hpp"

namespace manylane::test {
namespace {

using Operation = PipoJob::Operation;

constexpr int kCarryBits[] = {8, 16, 31, 32, 64};

uint64_t power_of_two(int bits) { return bits == 64 ? 0 : uint64_t{1} << bits; }

Data keystream(View key, uint64_t first, size_t blocks) {
  return reference::pipo_ctr(key, counter_block(first), Data(8 * blocks));
}

Data expected_of(Operation operation, View key, uint64_t start, View input) {
  const Data iv = counter_block(operation == Operation::ctr ? start : __builtin_bswap64(start));
  switch (operation) {
    case Operation::encrypt: return reference::pipo_ecb_encrypt(key, input);
    case Operation::decrypt: return reference::pipo_ecb_decrypt(key, input);
    case Operation::ctr: return reference::pipo_ctr(key, iv, input);
    default: return reference::pipo_cbc_decrypt(key, iv, input);
  }
}

MANYLANE_ROW_SUITE(PipoKernel);

TEST_P(PipoKernel, BothFormsStayWithinGuardPages) {
  const PipoKernels& kernels = *row().pipo;
  const size_t group = 8 * kernels.lanes;
  Random random(1);
  for (const Edge edge : {Edge::front, Edge::back}) {
    const GuardedBuffer inputs(random.bytes(34 * group), edge);
    const GuardedBuffer outputs(34 * group, edge);
    const GuardedBuffer key(random.bytes(edge == Edge::front ? 32 : 16), edge);
    for (const size_t most : {size_t{0}, size_t{1}, size_t{15}, group - 1, group, group + 11,
                              16 * group, 33 * group + 21}) {
      for (const Operation operation :
           {Operation::encrypt, Operation::decrypt, Operation::ctr, Operation::cbc_decrypt}) {
        const size_t size = operation == Operation::ctr ? most : most / 8 * 8;
        const PipoJob job{
            operation, key.data(),   key.size(), inputs.at_edge(size), outputs.at_edge(size),
            size,      random.next()};
        const Data expected = expected_of(operation, key.view(), job.start, {job.input, size});
        for (const auto form : {kernels.byte_sliced, kernels.bit_sliced}) {
          std::fill_n(job.output, size, 0);
          form(job);
          EXPECT_TRUE(same_bytes({job.output, size}, expected));
        }
      }
    }
  }
}

TEST_P(PipoKernel, BothFormsTakeEveryOffset) {
  const PipoKernels& kernels = *row().pipo;
  const size_t size = 4096 + 8 * kernels.lanes + 8;
  const Data key = random_bytes(16);
  const Data text = random_bytes(size, 2);
  Data input(size + 64), output(size + 64);
  for (const Operation operation :
       {Operation::encrypt, Operation::decrypt, Operation::ctr, Operation::cbc_decrypt}) {
    const Data expected = expected_of(operation, key, 7, text);
    for (size_t offset = 0; offset < 64; ++offset) {
      std::ranges::copy(text, &input[offset]);
      for (const auto form : {kernels.byte_sliced, kernels.bit_sliced}) {
        std::ranges::fill(output, 0);
        form({operation, key.data(), key.size(), &input[offset], &output[63 - offset], size, 7});
        ASSERT_TRUE(same_bytes(View(output).subspan(63 - offset, size), expected)) << offset;
      }
    }
  }
}

// The bit-sliced form transposes the counters of its first step, and adds to them for the rest.
TEST_P(PipoKernel, CarriesTheCounterInEveryLane) {
  const PipoKernels& kernels = *row().pipo;
  const Data key = random_bytes(16);
  for (const bool bit_sliced : {false, true}) {
    const size_t blocks =
        bit_sliced ? std::min<size_t>(32 * kernels.lanes, 1024) : 2 * kernels.lanes;
    const Data zeros(8 * blocks);
    Data output(zeros.size());
    for (const int bits : kCarryBits) {
      const Data around = keystream(key, power_of_two(bits) - blocks, 2 * blocks);
      for (size_t before = 0; before <= blocks; ++before) {
        (bit_sliced ? kernels.bit_sliced : kernels.byte_sliced)(
            {Operation::ctr, key.data(), key.size(), zeros.data(), output.data(), output.size(),
             power_of_two(bits) - before});
        ASSERT_TRUE(std::equal(output.begin(), output.end(), &around[8 * (blocks - before)]))
            << "carry into bit " << bits << " at block " << before;
      }
    }
  }
}

// Each of a thread's 32 lanes meets the carry, in a different thread each time.
TEST(PipoGpuKernel, CarriesTheCounterInEveryLane) {
  skip_unless_usable("cuda");
  if (IsSkipped() || HasFailure()) return;
  constexpr size_t kBlocks = 4096;
  const gpu::Stream stream = gpu::create_stream(gpu::devices()[0].device);
  {
    const Data host_key = random_bytes(16);
    const SiteBuffer key(host_key, stream);
    const SiteBuffer zeros(Data(8 * kBlocks), stream);
    const SiteBuffer output(Data(8 * kBlocks), stream);
    for (const int bits : kCarryBits) {
      const Data around = keystream(host_key, power_of_two(bits) - kBlocks, 2 * kBlocks);
      for (size_t before = 1; before < kBlocks; before += 131) {
        for (const auto form : {gpu::PipoForm::fastest, gpu::PipoForm::byte_sliced}) {
          gpu::launch({Operation::ctr, key.data(), key.size(), zeros.data(), output.data(),
                       output.size(), power_of_two(bits) - before},
                      stream, form);
          EXPECT_TRUE(
              same_bytes(output.read(), View(around).subspan(8 * (kBlocks - before), 8 * kBlocks)))
              << "carry into bit " << bits << " at block " << before;
        }
      }
    }
  }
  gpu::synchronize(stream);
  gpu::destroy_stream(stream);
}

TEST_P(PipoKernel, PacketsStayWithinGuardPages) {
  Random random(2);
  for (const Edge edge : {Edge::front, Edge::back}) {
    const GuardedBuffer key(random.bytes(edge == Edge::front ? 32 : 16), edge);
    const GuardedBuffer strings(random.bytes(32), edge);
    const GuardedBuffer sealed(40, edge);
    const GuardedBuffer opened(32, edge);
    const GuardedBuffer verdict(1, edge);
    for (size_t size = 0; size <= 25; ++size) {
      const size_t tag_size = size % 8 + 1;
      const View text(strings.at_edge(size), size);
      const Messages string = Messages::one(text.data(), size);
      PipoPacketJob job{.tag_size = tag_size,
                        .key_sizes = key.size(),
                        .keys = Messages::one(key.data(), key.size()),
                        .nonces = string,
                        .associated = string,
                        .inputs = string,
                        .outputs = Messages::one(sealed.at_edge(size + tag_size), size + tag_size),
                        .verdicts = verdict.data()};
      row().pipo->packets(job);
      const Data expected = reference::pipo_eax_seal(key.view(), text, text, text);
      EXPECT_EQ(hex(job.outputs.data, size + tag_size), hex(expected.data(), size + tag_size));

      job.decrypt = true;
      job.inputs = job.outputs;
      job.outputs = Messages::one(opened.at_edge(size), size);
      *verdict.data() = 0;
      row().pipo->packets(job);
      EXPECT_EQ(*verdict.data(), 1);
      EXPECT_EQ(hex(job.outputs.data, size), hex(text));
    }
  }
}

}  // namespace
}  // namespace manylane::test
