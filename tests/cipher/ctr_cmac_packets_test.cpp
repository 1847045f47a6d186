// Batches of CTR and of CMAC packets.
#include <algorithm>
#include <numeric>

#include "tests/cipher/packet_sites.hpp"

namespace manylane::test {
namespace {

class PlainPackets : public PacketSiteTest {
 protected:
  struct Call {
    Strings keys;
    Strings counters;
    Strings inputs;
    std::vector<uint32_t> indices;
    size_t tag_size = 0;
    manylane_layout layout = MANYLANE_LAYOUT_OFFSETS32;
    unsigned flags = 0;

    [[nodiscard]] const Data& key_of(size_t i) const {
      return keys[indices.empty() ? i : indices[i]];
    }
  };

  static constexpr uint8_t kUnwritten = 0xa5;

  manylane_packets packets_of(const Call& call) {
    buffers_.clear();
    const manylane_layout fixed = on_device() ? MANYLANE_LAYOUT_STRIDED : call.layout;
    manylane_packets packets{.keys = batch(call.keys, fixed),
                             .nonces = batch(call.counters, fixed),
                             .tag_size = call.tag_size};
    if (!call.indices.empty()) {
      packets.key_indices = reinterpret_cast<const uint32_t*>(keep(raw(call.indices)).data());
    }
    packets.inputs = batch(call.inputs, call.layout);
    return packets;
  }

  // Leaves the last buffer kept in output_, and the verdicts in verdicts_.
  template <class Function>
  manylane_status finish(const Call& call, Function function) {
    const SiteBuffer& output = buffers_.back();
    const SiteBuffer& verdicts = keep(Data(call.inputs.size(), kUnwritten));
    const TestOptions chosen = options(3);
    require_ok(manylane_options_set_flags(chosen, call.flags));
    const manylane_status status = function(verdicts.data(), chosen);
    output_ = output.read();
    verdicts_ = verdicts.read();
    return status;
  }

  manylane_status ctr(const Call& call, bool decrypt = false, bool in_place = false) {
    manylane_packets packets = packets_of(call);
    Strings rooms = call.inputs;
    for (Data& room : rooms) room.assign(room.size(), kUnwritten);
    packets.outputs = in_place ? packets.inputs : batch(rooms, call.layout);
    return finish(call, [&](uint8_t* verdicts, const manylane_options* chosen) {
      return decrypt ? manylane_pipo_ctr_decrypt_batch(&packets, verdicts, chosen)
                     : manylane_pipo_ctr_encrypt_batch(&packets, verdicts, chosen);
    });
  }

  Data verify(const Call& call, const Strings& tags) {
    const manylane_packets packets = packets_of(call);
    const manylane_batch given = batch(tags, MANYLANE_LAYOUT_OFFSETS64);
    require_ok(finish(call, [&](uint8_t* verdicts, const manylane_options* chosen) {
      return manylane_pipo_cmac_verify_batch(&packets, &given, verdicts, chosen);
    }));
    return verdicts_;
  }

  static Data end_to_end(const Strings& strings) {
    Data all;
    for (const Data& string : strings) append(all, string);
    return all;
  }

  void expect_ctr(const Call& call, const Strings& expected) {
    for (const bool in_place : {false, true}) {
      ASSERT_OK(ctr(call, in_place, in_place));
      EXPECT_TRUE(same_bytes(output_, end_to_end(expected)));
      EXPECT_EQ(verdicts_, Data(expected.size(), 1));
    }
  }

  void expect_cmac(const Call& call, const Strings& tags) {
    manylane_packets packets = packets_of(call);
    packets.outputs = batch(Strings(tags.size(), Data(tags[0].size())), call.layout);
    ASSERT_OK(finish(call, [&](uint8_t* verdicts, const manylane_options* chosen) {
      return manylane_pipo_cmac_batch(&packets, verdicts, chosen);
    }));
    EXPECT_TRUE(same_bytes(output_, end_to_end(tags)));
    EXPECT_EQ(verdicts_, Data(tags.size(), 1));
    EXPECT_EQ(verify(call, tags), Data(tags.size(), 1));
  }

  static Strings reference_tags(const Call& call) {
    Strings tags;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      tags.push_back(reference::pipo_cmac(call.key_of(i), call.inputs[i]));
      if (call.tag_size != 0) tags.back().resize(call.tag_size);
    }
    return tags;
  }

  void expect_both_modes(Call call, size_t tag_size) {
    Strings expected;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      expected.push_back(reference::pipo_ctr(call.key_of(i), call.counters[i], call.inputs[i]));
    }
    expect_ctr(call, expected);
    call.counters.clear();
    call.tag_size = tag_size;
    expect_cmac(call, reference_tags(call));
  }

  Data output_;
  Data verdicts_;
};

MANYLANE_SITE_SUITE(PlainPackets);

TEST_P(PlainPackets, PassTheVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const std::string name :
       {"pipo-128-ctr", "pipo-256-ctr", "pipo-128-cmac", "pipo-256-cmac"}) {
    Call call{.flags = MANYLANE_UNCHECKED_NONCES};
    Strings expected;
    for (const Vector& line : read_vectors(name)) {
      if (line.has("skip") || line.size("msg") > 5000) continue;
      call.keys.push_back(line.bytes("key"));
      call.inputs.push_back(line.bytes("msg"));
      if (line.has("iv")) call.counters.push_back(line.bytes("iv"));
      expected.push_back(line.bytes("out"));
    }
    ASSERT_GT(expected.size(), 10U);
    call.counters.empty() ? expect_cmac(call, expected) : expect_ctr(call, expected);
  }
}

TEST_P(PlainPackets, FillAnyNumberOfLanesInEveryLayout) {
  Random random(1);
  for (const size_t count : {1, 2, 7, 9, 17, 33, 64, 65, 129, 513}) {
    const size_t key_size = count % 2 == 0 ? 32 : 16;
    for (const manylane_layout layout :
         {MANYLANE_LAYOUT_STRIDED, MANYLANE_LAYOUT_OFFSETS64, MANYLANE_LAYOUT_SPANS}) {
      if (layout == MANYLANE_LAYOUT_SPANS && on_device()) continue;
      SCOPED_TRACE(std::to_string(count) + " in layout " + std::to_string(layout));
      const size_t least = layout == MANYLANE_LAYOUT_STRIDED ? count - 1 : 0;
      Call call{random_strings(random, count, key_size, key_size),
                random_strings(random, count, 8, 8),
                random_strings(random, count, least % 24, least == count - 1 ? least % 24 : 41)};
      call.counters[0] = counter_block(~uint64_t{0});
      call.layout = layout;
      expect_both_modes(call, random.below(9));
    }
  }
}

// Several windows, threads and trips through the least GPU budget.
TEST_P(PlainPackets, ShareALargeBatchWithAKeyTable) {
  Random random(2);
  Call call{random_strings(random, 50, 16, 16), random_strings(random, 5000, 8, 8),
            random_strings(random, 5000, 0, 30)};
  for (size_t i = 0; i < 50 && !on_device(); i += 3) call.keys[i] = random.bytes(32);
  for (size_t i = 0; i < 5000; ++i) call.indices.push_back(random.below(50));
  expect_both_modes(call, 8);
}

TEST_P(PlainPackets, AWrongTagOrIndexFailsOnlyItsPacket) {
  Random random(3);
  Call call{random_strings(random, 200, 16, 16), {}, random_strings(random, 200, 1, 20)};
  for (uint32_t i = 0; i < 200; ++i) call.indices.push_back(i);
  call.tag_size = 5;
  Strings tags = reference_tags(call);
  Data expected(200);
  for (size_t i = 0; i < 200; ++i) {
    switch (random.below(7)) {
      case 0: tags[i][random.below(5)] ^= 1 << random.below(8); break;
      case 1: tags[i].resize(random.below(5)); break;
      case 2: tags[i] = reference::pipo_cmac(call.keys[i], call.inputs[i]); break;
      case 3: call.inputs[i].push_back(0x80); break;
      case 4: call.indices[i] = i % 2 == 0 ? 200 : UINT32_MAX; break;
      default: expected[i] = 1;
    }
  }
  EXPECT_EQ(verify(call, tags), expected);

  const Call keyless{{call.keys[0]}, Strings(3, Data(8)), Strings(3, Data(9, 7)), {1, 0, 1}};
  const Data middle = reference::pipo_ctr(call.keys[0], Data(8), Data(9, 7));
  for (const bool in_place : {false, true}) {
    ASSERT_OK(ctr(keyless, false, in_place));
    EXPECT_EQ(verdicts_, (Data{0, 1, 0}));
    const Data left(9, in_place ? 7 : 0);
    EXPECT_EQ(output_, end_to_end({left, middle, left}));
  }
}

// Counters lie close together about the point where they wrap, and two rows hold one key.
TEST_P(PlainPackets, AreRefusedExactlyIfTwoShareAKeyAndACounter) {
  Random random(4);
  size_t refusals = 0;
  for (size_t round = 0; round < 150; ++round) {
    Call call{random_strings(random, 3, 16, 16), {}, random_strings(random, 2 + round % 6, 0, 33)};
    call.keys[2] = call.keys[0];
    std::map<std::pair<Data, uint64_t>, size_t> users;
    bool clashes = false;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      const uint64_t first = random.below(24) - 12;
      call.counters.push_back(counter_block(first));
      call.indices.push_back(random.below(3));
      for (size_t block = 0; 8 * block < call.inputs[i].size(); ++block) {
        clashes |= ++users[{call.key_of(i), first + block}] > 1;
      }
    }
    if (!clashes) {
      ASSERT_OK(ctr(call));
      continue;
    }
    ++refusals;
    ASSERT_STATUS(ctr(call), MANYLANE_ERROR_ARGUMENT, "repeats the key and a counter");
    EXPECT_EQ(output_, Data(output_.size(), kUnwritten));
    EXPECT_EQ(verdicts_, Data(verdicts_.size(), kUnwritten));
    EXPECT_OK(ctr(call, true));
    call.flags = MANYLANE_UNCHECKED_NONCES;
    EXPECT_OK(ctr(call));
  }
  EXPECT_TRUE(refusals > 30 && refusals < 120) << refusals;
}

// Ranges of many sizes lie end to end, in any order. Moving one by a counter makes it meet the
// next.
TEST_P(PlainPackets, RangesOfAnySizeMayTouchButNotOverlap) {
  Random random(6);
  for (size_t round = 0; round < 60; ++round) {
    std::vector<size_t> order(2 + round % 9);
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[random.below(i + 1)]);
    Call call{{random.bytes(16)}, Strings(order.size()), Strings(order.size())};
    call.indices.resize(order.size());
    std::vector<uint64_t> firsts{random.below(64) - 48};
    for (const size_t packet : order) {
      const size_t power = size_t{1} << random.below(7);
      const size_t blocks = round % 2 == 0 ? 2 * power - 1 : power + random.below(power);
      call.counters[packet] = counter_block(firsts.back());
      call.inputs[packet].resize(8 * blocks - random.below(8));
      firsts.push_back(firsts.back() + blocks);
    }
    ASSERT_OK(ctr(call));
    for (size_t i = 1; i < order.size(); ++i) {
      Call moved = call;
      moved.counters[order[i]] = counter_block(firsts[i] - 1);
      ASSERT_STATUS(ctr(moved), MANYLANE_ERROR_ARGUMENT,
                    "packet " + std::to_string(std::max(order[i - 1], order[i])) + " repeats");
    }
  }
}

TEST_P(PlainPackets, TheLaterOfTwoThatClashIsNamedInALargeBatch) {
  constexpr size_t kCount = 9001;
  Random random(5);
  for (const size_t devices : {size_t{1}, size_t{100}, kCount}) {
    Call call{random_strings(random, devices, 16, 16), {}, Strings(kCount, Data(9))};
    for (size_t i = 0; i < kCount; ++i) {
      call.indices.push_back(i % devices);
      call.counters.push_back(counter_block(2 * (i / devices)));
    }
    EXPECT_OK(ctr(call));
    call.indices[7000] = call.indices[12];
    call.counters[7000] = counter_block(2 * (12 / devices) + 1);
    EXPECT_STATUS(ctr(call), MANYLANE_ERROR_ARGUMENT, "packet 7000 repeats");
  }
}

// With a callback, the cores take a long packet through the streaming modes instead.
TEST(PlainPacketArguments, ALongPacketHasTheSameResultWhenWatched) {
  const Data data = random_bytes(9 * kMiB);
  const manylane_span inputs[] = {{&data[1], 20}, {&data[2], 8 * kMiB + 3}, {&data[3], 9}};
  const TestOptions watched("portable", 1);
  ASSERT_OK(manylane_options_set_progress(
      watched, [](void*, const manylane_progress*) { return 0; }, nullptr));
  Data text(data.size()), tags(24), verdicts(3);
  const manylane_span outputs[] = {{&text[0], 20}, {&text[29], 8 * kMiB + 3}, {&text[20], 9}};
  manylane_packets call{.keys = manylane_batch_strided(data.data(), 16, 16, 3),
                        .nonces = manylane_batch_strided(data.data(), 8, 8, 3),
                        .inputs = manylane_batch_spans(inputs, 3),
                        .outputs = manylane_batch_spans(outputs, 3)};
  ASSERT_OK(manylane_pipo_ctr_encrypt_batch(&call, verdicts.data(), watched));
  const View key = View(data).subspan(16, 16);
  const auto ctr = pipo_parameters(MANYLANE_PIPO_CTR, MANYLANE_DECRYPT, key, {&data[8], 8});
  const size_t size = inputs[1].size;
  ASSERT_OK(manylane_pipo_crypt(&ctr, &text[29], size, &text[29], size, nullptr, nullptr));
  EXPECT_TRUE(same_bytes({&text[29], size}, {&data[2], size}));

  const manylane_batch tag_rows = manylane_batch_strided(tags.data(), 8, 8, 3);
  call.nonces = {};
  call.outputs = tag_rows;
  ASSERT_OK(manylane_pipo_cmac_batch(&call, verdicts.data(), watched));
  ASSERT_OK(manylane_pipo_cmac(key.data(), 16, &data[2], size, text.data(), 8, nullptr));
  EXPECT_EQ(hex(&tags[8], 8), hex(text.data(), 8));
  call.outputs = {};
  for (const uint8_t verdict : {0, 1}) {
    tags[15] ^= 1;
    ASSERT_OK(manylane_pipo_cmac_verify_batch(&call, &tag_rows, verdicts.data(), watched));
    EXPECT_EQ(verdicts, (Data{1, verdict, 1}));
  }
}

TEST(PlainPacketArguments, FieldsThatAModeLacksAreRefused) {
  const Data bytes = random_bytes(64);
  Data output(40);
  const auto rows = [&](size_t length, size_t count = 2) {
    return manylane_batch_strided(bytes.data(), length, length, count);
  };
  const manylane_batch room = manylane_batch_strided(output.data(), 8, 8, 2);
  const auto expect_refused = [&](auto function, const manylane_packets& call, const char* words) {
    EXPECT_STATUS(function(&call, &output[30], nullptr), MANYLANE_ERROR_ARGUMENT, words);
  };
  const auto verify_with = [](manylane_batch tags) {
    return [=](const manylane_packets* call, uint8_t* verdicts, const manylane_options* options) {
      return manylane_pipo_cmac_verify_batch(call, &tags, verdicts, options);
    };
  };
  const auto ctr = manylane_pipo_ctr_decrypt_batch;
  expect_refused(ctr, {rows(16), nullptr, rows(12), {}, rows(8), room}, "0 has 12 bytes");
  expect_refused(ctr, {rows(16), nullptr, rows(8), rows(1), rows(8), room},
                 "authenticates nothing");
  expect_refused(ctr, {rows(16), nullptr, rows(8), {}, rows(8), room, 8}, "authenticates nothing");
  expect_refused(ctr, {rows(16), nullptr, rows(8), {}, rows(9), room}, "needs 9");
  const auto cmac = manylane_pipo_cmac_batch;
  expect_refused(cmac, {rows(16), nullptr, rows(8), {}, rows(8), room}, "takes no nonces");
  expect_refused(cmac, {rows(16), nullptr, {}, rows(8), rows(8), room}, "takes no nonces");
  const manylane_packets checked{.keys = rows(16), .inputs = rows(8)};
  expect_refused(cmac, checked, "outputs: there are 0 for 2");
  expect_refused(verify_with(rows(8)), {rows(16), nullptr, {}, {}, rows(8), room}, "only verdicts");
  expect_refused(verify_with(rows(8, 1)), checked, "tags: there are 1 for 2");
  expect_refused(verify_with(manylane_batch_strided(&output[20], 8, 8, 2)), checked, "the tags");
  EXPECT_STATUS(manylane_pipo_cmac_verify_batch(&checked, nullptr, &output[30], nullptr),
                MANYLANE_ERROR_ARGUMENT, "tags is NULL");
  EXPECT_EQ(output, Data(40));
}

}  // namespace
}  // namespace manylane::test
