// Sizes and offsets past 2^32.
#include <algorithm>

#include "tests/cipher/encrypted_model.hpp"
#include "tests/support/long_mapping.hpp"

namespace manylane::test {
namespace {

constexpr size_t k4GiB = size_t{1} << 32;

TEST(HugePipo, OneCallPassesFourGibibytesOnOneThreadAndSplitAmongSeveral) {
  constexpr size_t kSize = k4GiB + 100'003;
  const LongMapping input(kSize);
  const Data key = random_bytes(16);
  const Data iv(8);
  const auto parameters = pipo_parameters(MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, key, iv);
  for (const size_t threads : {1, 3}) {
    LongMapping output(kSize);
    output.discard_writes(LongMapping::kPeriod, k4GiB - LongMapping::kPeriod);
    size_t written = 0;
    ASSERT_OK(manylane_pipo_crypt(&parameters, input.data(), kSize, output.data(), kSize, &written,
                                  TestOptions("cpu", threads)));
    EXPECT_EQ(written, kSize);
    const size_t from = k4GiB - 64;
    EXPECT_TRUE(
        same_bytes(output.view().subspan(from),
                   reference::pipo_ctr(key, counter_block(from / 8), input.view().subspan(from))));
  }
}

TEST(HugePipo, AnEncryptedFilePassesFourGibibytes) {
  constexpr size_t kSize = k4GiB + kSegment + 100;
  const LongMapping input(kSize);
  LongMapping output(manylane_encrypted_size(kSize));
  output.discard_writes(LongMapping::kPeriod, k4GiB - LongMapping::kPeriod);
  const Data key = random_bytes(32);
  ASSERT_OK(manylane_encrypt(key.data(), key.size(), input.data(), kSize, output.data(),
                             output.view().size(), TestOptions("cpu")));
  EXPECT_EQ(hex(output.view().last(116)), hex(model_segment(key, output.view().first(kHeader),
                                                            65537, true, input.view().last(100))));
}

TEST(PipoLimits, PacketOffsetsPassFourGibibytes) {
  const LongMapping data(k4GiB + 100);
  const int64_t offsets[] = {int64_t{k4GiB} - 10, int64_t{k4GiB} + 20, int64_t{k4GiB} + 50};
  const Data key = random_bytes(16);
  for (const std::string& backend : usable_backends()) {
    Data sealed(2 * 38);
    Data verdicts(2);
    const manylane_packets packets{
        .keys = manylane_batch_strided(key.data(), 16, 0, 2),
        .nonces = manylane_batch_strided(data.data(), 8, k4GiB + 8, 2),
        .inputs = manylane_batch_offsets64(data.data(), data.view().size(), offsets, 2),
        .outputs = manylane_batch_strided(sealed.data(), 38, 38, 2)};
    ASSERT_OK(manylane_pipo_encrypt_batch(&packets, verdicts.data(), TestOptions(backend)));
    EXPECT_EQ(hex(View(sealed).last(38)),
              hex(reference::pipo_eax_seal(key, data.view().subspan(k4GiB + 8, 8), {},
                                           data.view().subspan(k4GiB + 20, 30))))
        << backend;
  }
}

TEST(PipoLimits, OneLaunchPassesFourGibibytes) {
  if (is_emulated()) GTEST_SKIP() << "the simulated GPU is too slow for this size";
  skip_unless_usable("cuda");
  if (IsSkipped() || HasFailure()) return;
  constexpr size_t kSize = k4GiB + 40'000;
  constexpr size_t kFrom = k4GiB - 64;
  const gpu::Stream stream = gpu::create_stream(gpu::devices()[0].device);
  const TestOptions options("cuda");
  ASSERT_OK(manylane_options_set_device(options, stream.device, stream.handle));
  auto* const data = static_cast<uint8_t*>(gpu::allocate(kSize, stream));
  gpu::zero(data, kSize, stream);

  // The keystream gives the second pass distinct blocks to work on.
  const Data key = random_bytes(16);
  const Data iv(8);
  for (const auto& parameters : {pipo_parameters(MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, key, iv),
                                 pipo_parameters(MANYLANE_PIPO_CBC, MANYLANE_DECRYPT, key, iv)}) {
    EXPECT_OK(manylane_pipo_crypt(&parameters, data, kSize, data, kSize, nullptr, options));
  }
  Data tail(kSize - kFrom);
  gpu::copy(tail.data(), data + kFrom, tail.size(), stream);
  gpu::release(data, stream);
  gpu::synchronize(stream);
  gpu::destroy_stream(stream);
  const Data stream_bytes =
      reference::pipo_ctr(key, counter_block(kFrom / 8 - 1), Data(tail.size() + 8));
  EXPECT_TRUE(same_bytes(tail, reference::pipo_cbc_decrypt(key, View(stream_bytes).first(8),
                                                           View(stream_bytes).subspan(8))));
}

}  // namespace
}  // namespace manylane::test
