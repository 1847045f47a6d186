// CMAC and EAX, one message at a time.
#include <algorithm>
#include <memory>

#include "tests/cipher/sites.hpp"

namespace manylane::test {
namespace {

using Eax = std::unique_ptr<manylane_eax, decltype(&manylane_eax_free)>;

Eax new_eax(View key, View nonce, const manylane_options* options) {
  manylane_eax* eax = nullptr;
  require_ok(manylane_eax_new(key.data(), key.size(), nonce.data(), nonce.size(), options, &eax));
  return {eax, manylane_eax_free};
}

// Calls step(data, size) on pieces that cover the buffer.
template <class Step>
void in_pieces(const SiteBuffer& buffer, Random& random, Step step) {
  for (size_t offset = 0, size = 0; offset < buffer.size(); offset += size) {
    size = std::min(buffer.size() - offset, random.below(random.below(3) == 0 ? 80 : 10));
    require_ok(step(buffer.data() + offset, size));
  }
}

class PipoMac : public SiteTest {
 protected:
  Eax start(View key, View nonce, View associated) const {
    Eax eax = new_eax(key, nonce, options());
    require_ok(manylane_eax_associate(eax.get(), buffer(associated).data(), associated.size()));
    return eax;
  }
};

MANYLANE_SITE_SUITE(PipoMac);

TEST_P(PipoMac, PassesTheCmacVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const char* name : {"pipo-128-cmac", "pipo-256-cmac"}) {
    for (const Vector& line : read_vectors(name)) {
      const Data key = line.bytes("key");
      const SiteBuffer message = buffer(line.bytes("msg"));
      Data tag(line.size("out"));
      ASSERT_OK(manylane_pipo_cmac(key.data(), key.size(), message.data(), message.size(),
                                   tag.data(), tag.size(), options()));
      EXPECT_EQ(tag, line.bytes("out")) << line.where;
    }
  }
}

TEST_P(PipoMac, PassesTheEaxVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const char* name : {"pipo-128-eax", "pipo-256-eax"}) {
    for (const Vector& line : read_vectors(name)) {
      SCOPED_TRACE(line.where);
      const auto begin = [&] {
        return start(line.bytes("key"), line.bytes("nonce"), line.bytes("aad"));
      };
      const SiteBuffer text = buffer(line.bytes("out"));
      Data tag = line.bytes("tag");
      const manylane_status status = manylane_eax_verify(begin().get(), text.data(), text.size(),
                                                         text.data(), tag.data(), tag.size());
      if (line.has("reject")) {
        EXPECT_STATUS(status, MANYLANE_ERROR_AUTHENTICATION, "tag");
        EXPECT_EQ(text.read(), line.bytes("out"));
        continue;
      }
      ASSERT_OK(status);
      EXPECT_EQ(text.read(), line.bytes("msg"));

      const Eax eax = begin();
      std::ranges::fill(tag, 0);
      ASSERT_OK(manylane_eax_encrypt(eax.get(), text.data(), text.size(), text.data()));
      ASSERT_OK(manylane_eax_finish(eax.get(), tag.data(), tag.size()));
      EXPECT_EQ(text.read(), line.bytes("out"));
      EXPECT_EQ(tag, line.bytes("tag"));
    }
  }
}

TEST_P(PipoMac, CmacGivesTheTagSoFarAtAnySplit) {
  Random random(1);
  const Data key = random.bytes(32);
  const Data message = random.bytes(400);
  const SiteBuffer placed = buffer(message, 1);
  manylane_cmac* cmac = nullptr;
  ASSERT_OK(manylane_cmac_new(key.data(), key.size(), options(), &cmac));
  in_pieces(placed, random, [&](const uint8_t* data, size_t size) {
    const size_t tag_size = 1 + random.below(8);
    const GuardedBuffer tag(tag_size);
    require_ok(manylane_cmac_finish(cmac, tag.data(), tag_size));
    const Data expected = reference::pipo_cmac(key, View(message).first(data - placed.data()));
    EXPECT_EQ(hex(tag.view()), hex(expected.data(), tag_size));
    manylane_cmac* const original = cmac;  // a copy goes on from where that was
    require_ok(manylane_cmac_copy(original, &cmac));
    manylane_cmac_free(original);
    return manylane_cmac_update(cmac, data, size);
  });
  manylane_cmac_free(cmac);
}

TEST_P(PipoMac, EaxGivesTheSameForAnySplit) {
  Random random(2);
  for (int round = 0; round < 6; ++round) {
    const Data key = random.bytes(round % 2 == 0 ? 16 : 32);
    const Data nonce = random.bytes(random.below(20));
    const Data associated = random.bytes(random.below(40));
    const Data plaintext = random.bytes(random.below(200));
    const SiteBuffer text = buffer(plaintext);

    // Associated data may come after the text.
    const Eax sealing = new_eax(key, nonce, options());
    in_pieces(text, random, [&](uint8_t* data, size_t size) {
      return manylane_eax_encrypt(sealing.get(), data, size, data);
    });
    in_pieces(buffer(associated), random, [&](uint8_t* data, size_t size) {
      return manylane_eax_associate(sealing.get(), data, size);
    });
    Data tag(8);
    ASSERT_OK(manylane_eax_finish(sealing.get(), tag.data(), tag.size()));
    Data sealed = text.read();
    append(sealed, tag);
    EXPECT_EQ(sealed, reference::pipo_eax_seal(key, nonce, associated, plaintext));

    const Eax opening = start(key, nonce, associated);
    in_pieces(text, random, [&](uint8_t* data, size_t size) {
      return manylane_eax_decrypt_unverified(opening.get(), data, size, data);
    });
    EXPECT_OK(manylane_eax_verify(opening.get(), nullptr, 0, nullptr, tag.data(), tag.size()));
    EXPECT_EQ(text.read(), plaintext);
  }
}

TEST(PipoEax, AnyFlippedBitReleasesNothingAndEndsTheMessage) {
  const Data key = random_bytes(16);
  const Data nonce = random_bytes(8, 2);
  const Data sealed = reference::pipo_eax_seal(key, nonce, {}, random_bytes(11, 3));
  for (size_t bit = 0; bit < 8 * sealed.size(); ++bit) {
    Data forged = sealed;
    forged[bit / 8] ^= 1 << bit % 8;
    Data output(11, 1);
    const Eax eax = new_eax(key, nonce, nullptr);
    EXPECT_STATUS(manylane_eax_verify(eax.get(), forged.data(), 11, output.data(), &forged[11], 8),
                  MANYLANE_ERROR_AUTHENTICATION);
    EXPECT_STATUS(manylane_eax_decrypt_unverified(eax.get(), forged.data(), 11, output.data()),
                  MANYLANE_ERROR_STATE);
    EXPECT_EQ(output, Data(11, 1));
  }
}

TEST(PipoEax, RefusesWrongSizesAndASecondDirection) {
  Data bytes = random_bytes(32);
  const Eax eax = new_eax(bytes, {}, nullptr);
  EXPECT_STATUS(manylane_eax_verify(eax.get(), nullptr, 0, nullptr, nullptr, 0),
                MANYLANE_ERROR_ARGUMENT, "the tag has 0 bytes");
  EXPECT_STATUS(manylane_eax_finish(eax.get(), bytes.data(), 9), MANYLANE_ERROR_ARGUMENT, "1 to 8");
  ASSERT_OK(manylane_eax_decrypt_unverified(eax.get(), bytes.data(), 8, bytes.data()));
  EXPECT_STATUS(manylane_eax_finish(eax.get(), bytes.data(), 8), MANYLANE_ERROR_STATE, "both");

  manylane_eax* refused = eax.get();
  EXPECT_STATUS(manylane_eax_new(bytes.data(), 17, nullptr, 0, nullptr, &refused),
                MANYLANE_ERROR_ARGUMENT, "the key has 17 bytes");
  EXPECT_EQ(refused, nullptr);
}

}  // namespace
}  // namespace manylane::test
