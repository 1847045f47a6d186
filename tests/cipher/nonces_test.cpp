// The refusal of a batch in which a nonce repeats under one key.
#include <numeric>

#include "tests/cipher/sites.hpp"

namespace manylane::test {
namespace {

class PipoNonces : public SiteTest {
 protected:
  static constexpr size_t kKeySize = 16;

  // Encrypts empty packets. A refusal must leave the outputs and verdicts as they were.
  manylane_status encrypt(View keys, View nonces, size_t count,
                          const std::vector<uint32_t>& indices = {}, unsigned flags = 0) const {
    const SiteBuffer key_rows = buffer(keys), nonce_rows = buffer(nonces, 1);
    const SiteBuffer rows =
        buffer({reinterpret_cast<const uint8_t*>(indices.data()), 4 * indices.size()});
    const SiteBuffer results = buffer(Data(9 * count, 7));
    const bool one_key = keys.size() == kKeySize && indices.empty();
    const size_t nonce_size = nonces.size() / count;
    const manylane_packets call{
        .keys = manylane_batch_strided(key_rows.data(), kKeySize, one_key ? 0 : kKeySize,
                                       one_key ? count : keys.size() / kKeySize),
        .key_indices = indices.empty() ? nullptr : reinterpret_cast<const uint32_t*>(rows.data()),
        .nonces = manylane_batch_strided(nonce_rows.data(), nonce_size, nonce_size, count),
        .inputs = manylane_batch_strided(nullptr, 0, 0, count),
        .outputs = manylane_batch_strided(results.data(), 8, 8, count)};
    const TestOptions chosen = options(3);
    require_ok(manylane_options_set_flags(chosen, flags));
    const manylane_status status =
        manylane_pipo_encrypt_batch(&call, results.data() + 8 * count, chosen);
    EXPECT_EQ(results.read() == Data(9 * count, 7), status != MANYLANE_OK);
    return status;
  }

  static Data counters(size_t count) {
    Data nonces;
    for (size_t i = 0; i < count; ++i) append(nonces, counter_block(i));
    return nonces;
  }
};

MANYLANE_SITE_SUITE(PipoNonces);

TEST_P(PipoNonces, TheFirstRepeatIsNamedInABatchOfAnySize) {
  const Data key = random_bytes(kKeySize);
  Random random(1);
  for (const size_t count : {2, 3, 4, 64, 4095, 4096, 9001}) {
    Data nonces = counters(count);
    EXPECT_OK(encrypt(key, nonces, count));
    for (size_t repeat = count - 1; repeat != 0; repeat /= 7) {
      std::copy_n(&nonces[8 * random.below(repeat)], 8, &nonces[8 * repeat]);
      EXPECT_STATUS(encrypt(key, nonces, count), MANYLANE_ERROR_ARGUMENT,
                    "packet " + std::to_string(repeat) + " repeats");
    }
  }
}

TEST_P(PipoNonces, NoncesOfAnySizeAreComparedInFull) {
  const Data key = random_bytes(kKeySize);
  for (const size_t size : {0, 1, 7, 8, 9, 16, 41}) {
    Data nonces(2 * size, 5);
    EXPECT_STATUS(encrypt(key, nonces, 2), MANYLANE_ERROR_ARGUMENT, "packet 1 repeats");
    EXPECT_OK(encrypt(key, nonces, 2, {}, MANYLANE_UNCHECKED_NONCES));
    for (size_t i = 0; i < size; ++i) {
      nonces[i] ^= 0x80;
      EXPECT_OK(encrypt(key, nonces, 2));
      nonces[i] ^= 0x80;
    }
  }
}

TEST_P(PipoNonces, KeysAreComparedByValue) {
  constexpr size_t kCount = 5000;
  Data keys = random_bytes(kCount * kKeySize);
  const Data nonces(kCount * 8);
  std::vector<uint32_t> indices(kCount);
  std::iota(indices.rbegin(), indices.rend(), 0);
  indices[10] = indices[20] = kCount;  // without a key, these two fail by themselves
  EXPECT_OK(encrypt(keys, nonces, kCount, indices));

  std::copy_n(&keys[kKeySize * 999], kKeySize, &keys[kKeySize * 4000]);
  EXPECT_STATUS(encrypt(keys, nonces, kCount), MANYLANE_ERROR_ARGUMENT, "packet 4000 repeats");
  EXPECT_STATUS(encrypt(keys, nonces, kCount, indices), MANYLANE_ERROR_ARGUMENT, "packet 4000 ");
  EXPECT_OK(encrypt(keys, counters(kCount), kCount));
  indices.assign(kCount, 3);
  EXPECT_STATUS(encrypt(keys, nonces, kCount, indices), MANYLANE_ERROR_ARGUMENT, "packet 1 ");
}

TEST(PipoNonceSizes, TrailingZerosMakeAnotherKeyOrNonce) {
  const Data zeros(32);
  const manylane_span keys[] = {{zeros.data(), 16}, {zeros.data(), 32}, {zeros.data(), 16}};
  const manylane_span nonces[] = {{zeros.data(), 3}, {zeros.data(), 3}, {zeros.data(), 4}};
  Data results(27);
  const manylane_packets call{.keys = manylane_batch_spans(keys, 3),
                              .nonces = manylane_batch_spans(nonces, 3),
                              .inputs = manylane_batch_strided(nullptr, 0, 0, 3),
                              .outputs = manylane_batch_strided(results.data(), 8, 8, 3)};
  EXPECT_OK(manylane_pipo_encrypt_batch(&call, &results[24], nullptr));
}

}  // namespace
}  // namespace manylane::test
