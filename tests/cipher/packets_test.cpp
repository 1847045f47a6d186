// Batches of EAX packets.
#include <algorithm>

#include "tests/cipher/packet_sites.hpp"

namespace manylane::test {
namespace {

constexpr uint8_t kFill = GuardedBuffer::kFill;

struct Packets {
  Strings keys;
  std::vector<uint32_t> indices;
  Strings nonces;
  Strings associated;
  Strings texts;
  size_t tag_size = 8;

  [[nodiscard]] Strings sealed() const {
    Strings results;
    for (size_t i = 0; i < texts.size(); ++i) {
      results.push_back(reference::pipo_eax_seal(keys[indices.empty() ? i : indices[i]], nonces[i],
                                                 associated.empty() ? Data() : associated[i],
                                                 texts[i]));
      results.back().resize(texts[i].size() + tag_size);
    }
    return results;
  }
};

Packets ragged_packets(Random& random, size_t count, size_t key_size, size_t longest) {
  return {.keys = random_strings(random, count, key_size, key_size),
          .nonces = random_strings(random, count, 0, 17),
          .associated = random_strings(random, count, 0, 17),
          .texts = random_strings(random, count, 0, longest)};
}

class PipoPackets : public PacketSiteTest {
 protected:
  struct How {
    manylane_layout layout = MANYLANE_LAYOUT_OFFSETS64;
    size_t spare = 0;  // bytes of room after each result
    bool in_place = false;
    size_t threads = 0;
    unsigned flags = 0;
  };

  struct Outcome {
    Strings results;
    Data verdicts;
  };

  // Only decryption goes in place.
  Outcome run(const Packets& packets, const Strings& inputs, bool decrypt, How how) {
    const size_t count = inputs.size();
    manylane_packets call{.tag_size = packets.tag_size};
    call.keys = batch(packets.keys, on_device() ? MANYLANE_LAYOUT_STRIDED : how.layout);
    if (!packets.indices.empty()) {
      call.key_indices = reinterpret_cast<const uint32_t*>(keep(raw(packets.indices)).data());
    }
    call.nonces = batch(packets.nonces, how.layout);
    call.associated = batch(packets.associated, how.layout);
    call.inputs = batch(inputs, how.layout);

    const auto result_size = [&](const Data& input) {
      return decrypt ? input.size() - std::min(input.size(), packets.tag_size)
                     : input.size() + packets.tag_size;
    };
    Strings rooms = inputs;
    const bool in_place = decrypt && how.in_place;
    for (size_t i = 0; i < count && !in_place; ++i)
      rooms[i].assign(result_size(inputs[i]) + how.spare, kFill);
    call.outputs = in_place ? call.inputs : batch(rooms, how.layout);
    const SiteBuffer& output = buffers_.back();
    const SiteBuffer& verdicts = keep(Data(count, kFill));
    const TestOptions chosen = options(how.threads);
    require_ok(manylane_options_set_flags(chosen, how.flags));
    require_ok((decrypt ? manylane_pipo_decrypt_batch : manylane_pipo_encrypt_batch)(
        &call, verdicts.data(), chosen));

    Outcome outcome{.verdicts = verdicts.read()};
    const Data bytes = output.read();
    for (size_t i = 0, offset = 0; i < count; offset += rooms[i++].size()) {
      const View room = View(bytes).subspan(offset, rooms[i].size());
      const size_t size = result_size(inputs[i]);
      outcome.results.emplace_back(room.begin(), room.begin() + size);
      EXPECT_EQ(hex(room.subspan(size)), hex(View(rooms[i]).subspan(size))) << "after packet " << i;
    }
    buffers_.clear();
    return outcome;
  }

  void expect_both_ways(const Packets& packets, const Strings& sealed, How how) {
    const Data all_good(sealed.size(), 1);
    const Outcome encrypted = run(packets, packets.texts, false, how);
    EXPECT_TRUE(encrypted.results == sealed);
    EXPECT_EQ(encrypted.verdicts, all_good);
    const Outcome decrypted = run(packets, sealed, true, how);
    EXPECT_TRUE(decrypted.results == packets.texts);
    EXPECT_EQ(decrypted.verdicts, all_good);
  }
};

MANYLANE_SITE_SUITE(PipoPackets);

TEST_P(PipoPackets, PassesTheVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const char* name : {"pipo-128-eax", "pipo-256-eax"}) {
    std::map<std::pair<size_t, bool>, std::pair<Packets, Strings>> groups;
    for (const Vector& line : read_vectors(name)) {
      auto& [packets, sealed] = groups[{line.size("tag"), line.has("reject")}];
      packets.tag_size = line.size("tag");
      packets.keys.push_back(line.bytes("key"));
      packets.nonces.push_back(line.bytes("nonce"));
      packets.associated.push_back(line.bytes("aad"));
      packets.texts.push_back(line.has("reject") ? Data(line.size("out")) : line.bytes("msg"));
      append(sealed.emplace_back(line.bytes("out")), line.bytes("tag"));
    }
    for (const auto& [kind, group] : groups) {
      const auto& [packets, sealed] = group;
      if (!kind.second) {
        expect_both_ways(packets, sealed, {.flags = MANYLANE_UNCHECKED_NONCES});
        continue;
      }
      const Outcome outcome = run(packets, sealed, true, {});
      EXPECT_EQ(outcome.verdicts, Data(sealed.size(), 0));
      EXPECT_EQ(outcome.results, packets.texts);
    }
  }
}

TEST_P(PipoPackets, FillsAnyNumberOfLanes) {
  Random random(1);
  for (const size_t count : {1, 2, 7, 8, 9, 15, 17, 31, 32, 33, 63, 64, 65, 129, 257, 385, 513}) {
    SCOPED_TRACE(count);
    Packets packets = ragged_packets(random, count, count % 2 == 0 ? 32 : 16, 41);
    packets.tag_size = 1 + random.below(8);
    expect_both_ways(packets, packets.sealed(), {.layout = MANYLANE_LAYOUT_OFFSETS32});
  }
}

TEST_P(PipoPackets, TakesEveryLayoutWithRoomToSpareOrInPlace) {
  Random random(2);
  Packets uniform{.keys = random_strings(random, 70, 16, 16),
                  .nonces = random_strings(random, 70, 8, 8),
                  .texts = random_strings(random, 70, 32, 32)};
  Packets ragged = ragged_packets(random, 70, 32, 30);
  ragged.texts[5] = random.bytes(3000);
  for (const manylane_layout layout :
       {MANYLANE_LAYOUT_STRIDED, MANYLANE_LAYOUT_OFFSETS64, MANYLANE_LAYOUT_SPANS}) {
    if (layout == MANYLANE_LAYOUT_SPANS && on_device()) continue;
    const Packets& packets = layout == MANYLANE_LAYOUT_STRIDED ? uniform : ragged;
    expect_both_ways(packets, packets.sealed(), {.layout = layout});
    expect_both_ways(packets, packets.sealed(), {.layout = layout, .spare = 3, .in_place = true});
  }
}

// Several windows, threads and trips through the least GPU budget.
TEST_P(PipoPackets, SharesALargeBatchWithAKeyTable) {
  Random random(3);
  Packets packets = ragged_packets(random, 3000, 16, 70);
  packets.keys.resize(50);
  for (size_t i = 0; i < packets.keys.size() && !on_device(); i += 3)
    packets.keys[i] = random.bytes(32);
  for (size_t i = 0; i < packets.texts.size(); ++i) packets.indices.push_back(random.below(50));
  packets.nonces = random_strings(random, 3000, 6, 17);
  expect_both_ways(packets, packets.sealed(), {.in_place = true, .threads = 3});
}

TEST_P(PipoPackets, ABadPacketReleasesNothingLosesNothingAndDisturbsNoOther) {
  Random random(4);
  Packets packets = ragged_packets(random, 200, 16, 40);
  for (uint32_t i = 0; i < 200; ++i) packets.indices.push_back(i);
  Strings sealed = packets.sealed();
  Data verdicts(200);
  for (size_t i = 0; i < sealed.size(); ++i) {
    switch (random.below(9)) {
      case 0: sealed[i][random.below(sealed[i].size())] ^= 1 << random.below(8); break;
      case 1: sealed[i].back() ^= 0x80; break;
      case 2: sealed[i].resize(random.below(8)); break;
      case 3: packets.nonces[i].push_back(0); break;
      case 4: packets.associated[i].push_back(0); break;
      case 5: packets.indices[i] = i % 2 == 0 ? 200 : UINT32_MAX; break;
      default: verdicts[i] = 1;
    }
    if (verdicts[i] == 0) packets.texts[i].assign(std::max<size_t>(sealed[i].size(), 8) - 8, 0);
  }
  for (const bool in_place : {false, true}) {
    const Outcome outcome = run(packets, sealed, true, {.in_place = in_place});
    EXPECT_EQ(outcome.verdicts, verdicts);
    for (size_t i = 0; in_place && i < sealed.size(); ++i) {
      if (verdicts[i] == 0)
        std::copy_n(sealed[i].begin(), packets.texts[i].size(), packets.texts[i].begin());
    }
    EXPECT_TRUE(outcome.results == packets.texts);
  }
}

// The output has no gap, so a GPU's results could be copied over it as one piece.
TEST_P(PipoPackets, AWrongKeyLeavesOnePacketInPlace) {
  const Data sealed = random_bytes(40);
  manylane_packets call{.keys = batch({Data(16)}, MANYLANE_LAYOUT_STRIDED),
                        .nonces = batch({Data(8)}, MANYLANE_LAYOUT_STRIDED)};
  const SiteBuffer& text = keep(sealed);
  call.inputs = manylane_batch_strided(text.data(), 40, 40, 1);
  call.outputs = manylane_batch_strided(text.data(), 32, 32, 1);
  const SiteBuffer& verdict = keep(Data{kFill});
  ASSERT_OK(manylane_pipo_decrypt_batch(&call, verdict.data(), options()));
  EXPECT_EQ(verdict.read(), Data{0});
  EXPECT_EQ(text.read(), sealed);
}

TEST_P(PipoPackets, ResultsThatOverlapAreFoundThroughOffsets) {
  const Data before = random_bytes(100);
  const SiteBuffer& text = keep(before);
  const auto with_offsets = [&](const std::vector<int32_t>& offsets) {
    const auto* index = reinterpret_cast<const int32_t*>(keep(raw(offsets)).data());
    return manylane_batch_offsets32(text.data(), 100, index, 2);
  };
  manylane_packets call{.keys = batch({Data(16, 1), Data(16, 2)}, MANYLANE_LAYOUT_STRIDED),
                        .nonces = batch({Data(8), Data(8)}, MANYLANE_LAYOUT_STRIDED),
                        .inputs = with_offsets({0, 16, 32}),
                        .outputs = with_offsets({0, 24, 48})};
  uint8_t* const verdicts = keep(Data(2)).data();
  EXPECT_STATUS(manylane_pipo_encrypt_batch(&call, verdicts, options()), MANYLANE_ERROR_ARGUMENT,
                "overlaps");
  call.outputs = with_offsets({32, 56, 80});
  EXPECT_STATUS(manylane_pipo_encrypt_batch(&call, text.data() + 60, options()),
                MANYLANE_ERROR_ARGUMENT, "verdicts: they overlap string 1 of the outputs");
  EXPECT_STATUS(manylane_pipo_encrypt_batch(
                    &call, static_cast<uint8_t*>(const_cast<void*>(call.inputs.index)), options()),
                MANYLANE_ERROR_ARGUMENT, "the offsets or spans of the inputs");
  EXPECT_EQ(text.read(), before);
  EXPECT_OK(manylane_pipo_encrypt_batch(&call, verdicts, options()));
}

TEST_P(PipoPackets, AnOutputThatIsTooShortIsNotOverrun) {
  const Strings texts{Data(8, 1), Data(9, 2)};
  const manylane_packets call{.keys = batch({Data(16), Data(16)}, MANYLANE_LAYOUT_STRIDED),
                              .nonces = batch(texts, MANYLANE_LAYOUT_OFFSETS32),
                              .inputs = batch(texts, MANYLANE_LAYOUT_OFFSETS32),
                              .outputs = batch({Data(16), Data(16)}, MANYLANE_LAYOUT_STRIDED)};
  const SiteBuffer& verdicts = keep(Data(2, kFill));
  const manylane_status status = manylane_pipo_encrypt_batch(&call, verdicts.data(), options());
  if (on_device()) {
    EXPECT_OK(status);
    EXPECT_EQ(verdicts.read(), (Data{1, 0}));
  } else {
    EXPECT_STATUS(status, MANYLANE_ERROR_ARGUMENT, "string 1 has room for 16 bytes, but needs 17");
  }
}

TEST(PipoPacketArguments, EncryptsInPlaceIntoRoomAfterEachPacket) {
  const Data key = random_bytes(16);
  const Data nonces = random_bytes(3 * 8, 2);
  const Data before = random_bytes(3 * 20, 3);
  Data slots = before;
  const manylane_packets call{.keys = manylane_batch_strided(key.data(), 16, 0, 3),
                              .nonces = manylane_batch_strided(nonces.data(), 8, 8, 3),
                              .inputs = manylane_batch_strided(slots.data(), 12, 20, 3),
                              .outputs = manylane_batch_strided(slots.data(), 20, 20, 3)};
  Data verdicts(3);
  ASSERT_OK(manylane_pipo_encrypt_batch(&call, verdicts.data(), nullptr));
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(hex(&slots[20 * i], 20),
              hex(reference::pipo_eax_seal(key, View(nonces).subspan(8 * i, 8), {},
                                           View(before).subspan(20 * i, 12))));
  }
}

TEST(PipoPacketArguments, MistakesAreRefusedByName) {
  const Data bytes = random_bytes(64);
  Data output(128, kFill);
  const auto strided = [&](size_t length, size_t count = 2) {
    return manylane_batch_strided(bytes.data(), length, length, count);
  };
  const manylane_packets good{.keys = strided(16),
                              .nonces = strided(8),
                              .inputs = strided(10),
                              .outputs = manylane_batch_strided(output.data(), 18, 18, 2)};
  const auto expect_refused = [&](const char* words, auto change) {
    manylane_packets call = good;
    change(call);
    EXPECT_STATUS(manylane_pipo_encrypt_batch(&call, &output[100], nullptr),
                  MANYLANE_ERROR_ARGUMENT, words);
    EXPECT_EQ(output, Data(128, kFill));
  };
  const manylane_span keys[] = {{bytes.data(), 16}, {bytes.data(), 15}};
  expect_refused("each key has 24 bytes", [&](auto& call) { call.keys = strided(24); });
  expect_refused("key 1 has 15 bytes",
                 [&](auto& call) { call.keys = manylane_batch_spans(keys, 2); });
  expect_refused("keys: there are 1 for 2", [&](auto& call) { call.keys = strided(16, 1); });
  expect_refused("nonces: there are 0 for 2", [&](auto& call) { call.nonces = {}; });
  expect_refused("associated: there are 3", [&](auto& call) { call.associated = strided(1, 3); });
  expect_refused("the tag has 9 bytes", [&](auto& call) { call.tag_size = 9; });
  expect_refused("needs 18", [&](auto& call) { call.outputs.length = 17; });
  expect_refused("overlap", [&](auto& call) { call.outputs.stride = 17; });
  expect_refused("overlaps its input", [&](auto& call) { call.inputs.data = &output[1]; });
  expect_refused("string 0 overlaps string 1 of the inputs",
                 [&](auto& call) { call.inputs.data = output.data(); });
  EXPECT_STATUS(manylane_pipo_encrypt_batch(&good, nullptr, nullptr), MANYLANE_ERROR_ARGUMENT,
                "verdicts");
  for (uint8_t* const verdicts : {&output[35], const_cast<uint8_t*>(bytes.data())}) {
    EXPECT_STATUS(manylane_pipo_encrypt_batch(&good, verdicts, nullptr), MANYLANE_ERROR_ARGUMENT,
                  "verdicts: they overlap");
  }
  const manylane_packets none{};
  EXPECT_OK(manylane_pipo_decrypt_batch(&none, nullptr, nullptr));
}

TEST(PipoPacketArguments, SpansMayNotOverlapEachOtherInAnyOrder) {
  const Data before = random_bytes(100);
  const Data secrets = random_bytes(32, 2);
  Data buffer = before, verdicts(2);
  const auto encrypt = [&](size_t first, size_t second, const uint8_t* from) {
    const manylane_span inputs[] = {{from + first, 16}, {from + second, 16}};
    const manylane_span outputs[] = {{&buffer[first], 24}, {&buffer[second], 24}};
    const manylane_batch rows = manylane_batch_strided(secrets.data(), 16, 16, 2);
    const manylane_packets call{.keys = rows,
                                .nonces = rows,
                                .inputs = manylane_batch_spans(inputs, 2),
                                .outputs = manylane_batch_spans(outputs, 2)};
    return manylane_pipo_encrypt_batch(&call, verdicts.data(), nullptr);
  };
  for (const uint8_t* from : {before.data(), static_cast<const uint8_t*>(buffer.data())}) {
    for (const auto& [first, second] : {std::pair{0, 16}, {23, 0}, {8, 8}}) {
      EXPECT_STATUS(encrypt(first, second, from), MANYLANE_ERROR_ARGUMENT, "overlaps");
    }
  }
  EXPECT_EQ(buffer, before);
  EXPECT_OK(encrypt(24, 0, buffer.data()));
}

// Every placement of four packets in one buffer is refused exactly if a comparison of all pairs
// finds a clash, and otherwise gives what separate buffers give.
TEST(PacketsInOneBuffer, AreRefusedIfAResultLandsOnWhatIsStillNeeded) {
  constexpr size_t kCount = 4, kText = 16, kResult = kText + 8, kOutputs = 120;
  const Data original = random_bytes(400);
  const Data apart = random_bytes(kCount * kText, 2);
  const auto clashes = [&](size_t start, size_t stride, bool may_be_in_place) {
    for (size_t pair = 0; pair < kCount * kCount; ++pair) {
      const size_t result = kOutputs + pair / kCount * 40, string = start + pair % kCount * stride;
      if (may_be_in_place && pair / kCount == pair % kCount && result == string) continue;
      if (result < string + kText && string < result + kResult) return true;
    }
    return false;
  };
  for (const auto field : {&manylane_packets::inputs, &manylane_packets::keys,
                           &manylane_packets::nonces, &manylane_packets::associated}) {
    for (const size_t stride : {0, 16, 17, 39, 40}) {
      for (size_t start = 0; start < 260; ++start) {
        Data buffer = original, expected = original, verdicts(kCount);
        const manylane_batch others = manylane_batch_strided(apart.data(), kText, kText, kCount);
        const int32_t offsets[] = {0, 16, 32, 48, 64};
        const auto encrypt = [&](const Data& from, Data& to) {
          manylane_packets call{others, nullptr, others, others, others};
          manylane_span spans[kCount];
          for (size_t i = 0; i < kCount; ++i) spans[i] = {&from[start + i * stride], kText};
          call.*field = manylane_batch_strided(&from[start], kText, stride, kCount);
          if (stride == 16)
            call.*field = manylane_batch_offsets32(&from[start], 64, offsets, kCount);
          if (stride == 17) call.*field = manylane_batch_spans(spans, kCount);
          call.outputs = manylane_batch_strided(&to[kOutputs], kResult, 40, kCount);
          manylane_span rooms[kCount];
          for (size_t i = 0; i < kCount; ++i) rooms[i] = {&to[kOutputs + i * 40], kResult};
          if (start % 3 == 0) call.outputs = manylane_batch_spans(rooms, kCount);
          return manylane_pipo_encrypt_batch(&call, verdicts.data(), nullptr);
        };
        if (clashes(start, stride, field == &manylane_packets::inputs)) {
          EXPECT_STATUS(encrypt(buffer, buffer), MANYLANE_ERROR_ARGUMENT, "overlaps");
        } else {
          ASSERT_OK(encrypt(original, expected));
          ASSERT_OK(encrypt(buffer, buffer));
        }
        ASSERT_EQ(buffer, expected) << "start " << start << ", stride " << stride;
      }
    }
  }
}

}  // namespace
}  // namespace manylane::test
