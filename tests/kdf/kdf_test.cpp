// HKDF and KBKDF.
#include "tests/hash/places.hpp"
#include "tests/kdf/hashes.hpp"
#include "tests/support/cancelling.hpp"

namespace manylane::test {
namespace {

class Kdf : public PlaceTest {
 protected:
  // One string for all rows if there is only one.
  manylane_batch each(const std::vector<Data>& strings, size_t count) {
    if (strings.size() != 1) return place_batch<int32_t>(strings);
    return manylane_batch_strided(place(strings[0]), strings[0].size(), 0, count);
  }

  static const Data& row(const std::vector<Data>& strings, size_t i) {
    return strings[i % strings.size()];
  }

  Data hkdf(const std::string& name, const Data& key, const Data& salt, const Data& info,
            size_t length) {
    return output_of(length, [&](uint8_t* to, size_t size) {
      return manylane_hkdf(TestAlgorithm(name), place(key), key.size(), place(salt), salt.size(),
                           place(info), info.size(), to, size, options());
    });
  }

  Data kbkdf(const std::string& name, const manylane_kbkdf_parameters& parameters, const Data& key,
             const Data& context, size_t length) {
    return output_of(length, [&](uint8_t* to, size_t size) {
      return manylane_kbkdf(TestAlgorithm(name), &parameters, place(key), key.size(),
                            place(context), context.size(), to, size, with_least_scratch());
    });
  }
};

INSTANTIATE_TEST_SUITE_P(, Kdf, PlaceTest::places(), [](const auto& test) { return test.param; });

TEST_P(Kdf, HkdfAndItsReferencePassTheVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const std::string name : kHmacHashes) {
    for (const Vector& line : read_vectors("hkdf-" + name)) {
      SCOPED_TRACE(line.where);
      const Data key = line.bytes("key"), salt = line.bytes("salt"), info = line.bytes("info");
      if (line.has("reject")) {
        EXPECT_ANY_THROW(hkdf(name, key, salt, info, line.number("length")));
        continue;
      }
      EXPECT_EQ(hkdf(name, key, salt, info, line.size("out")), line.bytes("out"));
      EXPECT_EQ(reference::hkdf(name, key, salt, info, line.size("out")), line.bytes("out"));
    }
  }
}

TEST_P(Kdf, KbkdfAndItsReferencePassTheVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const std::string name : kHmacHashes) {
    for (const Vector& line : read_vectors("kbkdf-hmac-" + name)) {
      SCOPED_TRACE(line.where);
      const Data key = line.bytes("key"), out = line.bytes("out");
      const size_t r = line.number("counter_size");
      if (line.has("fixed")) {
        const Data fixed = line.bytes("fixed");
        const auto at = fixed.begin() + static_cast<ptrdiff_t>(line.number("counter_at"));
        const Data before(fixed.begin(), at), after(at, fixed.end());
        EXPECT_EQ(kbkdf(name, {span_of(before), r, 0, 1}, key, after, out.size()), out);
        EXPECT_EQ(reference::kbkdf_raw(name, key, before, r, after, out.size()), out);
        continue;
      }
      const Data label = line.bytes("label"), context = line.bytes("context");
      const size_t s = line.number("length_size");
      EXPECT_EQ(kbkdf(name, {span_of(label), r, s}, key, context, out.size()), out);
      EXPECT_EQ(reference::kbkdf(name, key, label, context, out.size(), r, s), out);
    }
  }
}

TEST_P(Kdf, HkdfSharesOrVariesEachInput) {
  const std::vector<Data> all[] = {random_strings({64, 65, 72, 73, 128, 129, 257, 300, 64}, 1),
                                   random_strings({0, 1, 72, 73, 129, 256, 257, 32, 16}, 2),
                                   random_strings({9, 0, 7, 39, 70, 71, 95, 127, 600}, 3)};
  for (const std::string name : {"sha3-512", "lsh-256-224", "lsh-512-256"}) {
    const TestAlgorithm hash(name);
    for (size_t shared = 0; shared < 8; ++shared) {
      SCOPED_TRACE(name + ", sharing " + std::to_string(shared));
      std::vector<Data> given[3];
      manylane_batch batches[3];
      for (size_t i = 0; i < 3; ++i) {
        given[i] = (shared >> i & 1) != 0 ? std::vector<Data>(1, all[i][shared]) : all[i];
        batches[i] = each(given[i], 9);
      }
      const size_t length = 1 + 21 * shared;
      const Data whole = output_of(9 * length, [&](uint8_t* to, size_t size) {
        return manylane_hkdf_batch(hash, &batches[0], &batches[1], &batches[2], length, to, size,
                                   options());
      });
      EXPECT_EQ(whole, joined(9, [&](size_t i) {
                  return reference::hkdf(name, row(given[0], i), row(given[1], i), row(given[2], i),
                                         length);
                }));
      const Data expanded = output_of(9 * length, [&](uint8_t* to, size_t size) {
        return manylane_hkdf_expand_batch(hash, &batches[0], &batches[2], length, to, size,
                                          options());
      });
      EXPECT_EQ(expanded, joined(9, [&](size_t i) {
                  return reference::hkdf_expand(name, row(given[0], i), row(given[2], i), length);
                }));
    }
  }
}

// With more blocks than rows, the blocks fill the lanes instead.
TEST_P(Kdf, KbkdfTakesLabelsOfAnySizeWithRowsOrBlocksInTheLanes) {
  const std::vector<Data> contexts = random_strings({0, 8, 67, 130, 300}, 2);
  const manylane_batch context_batch = place_batch(contexts);
  Random random(1);
  for (const auto& [name, block] :
       {std::pair<std::string, size_t>{"sha3-512", 72}, {"lsh-256-256", 128}}) {
    const TestAlgorithm hash(name);
    for (const size_t label_size : {size_t{0}, block - 5, block - 4, block - 3, 2 * block + 9}) {
      for (size_t form = 0; form < 8; ++form) {
        const std::vector<Data> keys =
            (form & 1) != 0 ? random_strings({32}) : random_strings({16, 1, 32, 129, 73});
        const size_t length = ((form & 2) != 0 ? 330 : 1) + random.below(100);
        const bool is_raw = (form & 4) != 0;
        const Data label = random.bytes(label_size);
        const size_t r = label_size == 0 ? 1 + random.below(4) : 3, s = 2 + random.below(7);
        const manylane_kbkdf_parameters parameters{span_of(label), r, s, is_raw};
        const manylane_batch key_batch = each(keys, 5);
        const Data derived = output_of(5 * length, [&](uint8_t* to, size_t size) {
          return manylane_kbkdf_batch(hash, &parameters, &key_batch, &context_batch, length, to,
                                      size, options());
        });
        const std::string& of = name;
        EXPECT_EQ(derived,
                  joined(5,
                         [&](size_t i) {
                           const Data& key = row(keys, i);
                           return is_raw
                                      ? reference::kbkdf_raw(of, key, label, r, contexts[i], length)
                                      : reference::kbkdf(of, key, label, contexts[i], length, r, s);
                         }))
            << name << ", a label of " << label_size << ", form " << form;
      }
    }
  }
}

TEST_P(Kdf, RowsAndBlocksOverSeveralSlices) {
  constexpr size_t kCount = 3600;
  const std::string name = "lsh-256-256";
  const TestAlgorithm hash(name);
  const Data data = random_bytes(kCount + 32);
  const auto part = [&](size_t start, size_t size) {
    return Data(&data[start], &data[start] + size);
  };
  const uint8_t* const placed = place(data);
  const manylane_batch infos = manylane_batch_strided(placed, 8, 1, kCount);
  for (const size_t stride : {0, 1}) {
    const manylane_batch keys = manylane_batch_strided(placed, 32, stride, kCount);
    const manylane_batch salts = manylane_batch_strided(placed, 4, 0, kCount);
    const Data by_hkdf = output_of(16 * kCount, [&](uint8_t* to, size_t size) {
      return manylane_hkdf_batch(hash, &keys, &salts, &infos, 16, to, size, with_least_scratch(2));
    });
    const Data by_kbkdf = output_of(16 * kCount, [&](uint8_t* to, size_t size) {
      return manylane_kbkdf_batch(hash, nullptr, &keys, &infos, 16, to, size,
                                  with_least_scratch(2));
    });
    for (size_t i = 1; i < kCount; i += 59) {
      const Data key = part(i * stride, 32);
      ASSERT_EQ(hex(&by_hkdf[16 * i], 16),
                hex(reference::hkdf(name, key, part(0, 4), part(i, 8), 16)));
      ASSERT_EQ(hex(&by_kbkdf[16 * i], 16), hex(reference::kbkdf(name, key, {}, part(i, 8), 16)));
    }
  }
  const size_t length = 32 * 4000 + 1;
  EXPECT_TRUE(kbkdf(name, {}, part(0, 32), part(0, 5), length) ==
              reference::kbkdf(name, part(0, 32), {}, part(0, 5), length));
}

TEST_P(Kdf, ExpandingAloneRefusesAShortKey) {
  const manylane_batch keys = place_batch(random_strings({32, 31}));
  EXPECT_STATUS(manylane_hkdf_expand_batch(TestAlgorithm("sha3-256"), &keys, &keys, 1,
                                           place(Data(2)), 2, options()),
                MANYLANE_ERROR_ARGUMENT, "key 1 has 31 bytes");
}

TEST_P(Kdf, AnEmptyKeyIsRefused) {
  const TestAlgorithm hash("sha3-256");
  const manylane_batch keys = place_batch(random_strings({32, 0}));
  EXPECT_STATUS(manylane_hkdf_batch(hash, &keys, &keys, &keys, 1, place(Data(2)), 2, options()),
                MANYLANE_ERROR_ARGUMENT, "key 1 has 0 bytes");
  EXPECT_STATUS(manylane_kbkdf_batch(hash, nullptr, &keys, &keys, 1, place(Data(2)), 2, options()),
                MANYLANE_ERROR_ARGUMENT, "key 1 has 0 bytes");
}

TEST(KdfSlices, KeysAndSaltsTooLargeToHoldTogetherAreTakenInTurn) {
  const Data data = random_bytes(9 * kMiB + 2);
  const TestAlgorithm hash("lsh-512-512");
  const TestOptions cpu(unemulated_cpu());
  const manylane_batch large = manylane_batch_strided(data.data(), 9 * kMiB, 1, 2);
  const manylane_batch small = manylane_batch_strided(data.data(), 5, 5, 2);
  Data by_hkdf(32), by_kbkdf(32);
  ASSERT_OK(manylane_hkdf_batch(hash, &small, &large, &small, 16, by_hkdf.data(), 32, cpu));
  ASSERT_OK(manylane_kbkdf_batch(hash, nullptr, &large, &small, 16, by_kbkdf.data(), 32, cpu));
  for (size_t i = 0; i < 2; ++i) {
    const Data shortened = hash.hash({&data[i], 9 * kMiB}, cpu);
    const Data string(&data[5 * i], &data[5 * i + 5]);
    EXPECT_EQ(hex(&by_hkdf[16 * i], 16),
              hex(reference::hkdf("lsh-512-512", string, shortened, string, 16)));
    EXPECT_EQ(hex(&by_kbkdf[16 * i], 16),
              hex(reference::kbkdf("lsh-512-512", shortened, {}, string, 16)));
  }
}

TEST(KdfLimits, TheLongestResultIsRightAndOneByteMoreIsRefused) {
  const std::string name = "sha3-224";
  const TestAlgorithm hash(name);
  const Data key = random_bytes(28);
  const auto expect_limit = [&](const Data& longest, auto derive) {
    Data output(longest.size() + 1, 7);
    EXPECT_STATUS(derive(output.data(), output.size()), MANYLANE_ERROR_LIMIT,
                  "at most " + std::to_string(longest.size()) + " bytes");
    EXPECT_STATUS(derive(output.data(), 0), MANYLANE_ERROR_ARGUMENT, "at least 1 byte");
    EXPECT_EQ(output, Data(output.size(), 7));
    output.pop_back();
    EXPECT_OK(derive(output.data(), output.size()));
    EXPECT_TRUE(output == longest);
  };
  expect_limit(reference::hkdf(name, key, {}, {}, 255 * 28), [&](uint8_t* to, size_t size) {
    return manylane_hkdf(hash, key.data(), 28, nullptr, 0, nullptr, 0, to, size, nullptr);
  });
  expect_limit(reference::hkdf_expand(name, key, {}, 255 * 28), [&](uint8_t* to, size_t size) {
    return manylane_hkdf_expand(hash, key.data(), 28, nullptr, 0, to, size, nullptr);
  });
  const size_t cases[][3] = {{1, 2, 255 * 28}, {4, 1, 31}, {2, 2, 8191}};
  for (const size_t* sizes : cases) {
    const manylane_kbkdf_parameters parameters{{}, sizes[0], sizes[1]};
    expect_limit(reference::kbkdf(name, key, {}, {}, sizes[2], sizes[0], sizes[1]),
                 [&](uint8_t* to, size_t size) {
                   return manylane_kbkdf(hash, &parameters, key.data(), 28, nullptr, 0, to, size,
                                         nullptr);
                 });
  }

  const manylane_batch none{};
  const auto allows = [&](manylane_kbkdf_parameters parameters, size_t length) {
    return manylane_kbkdf_batch(hash, &parameters, &none, &none, length, nullptr, 0, nullptr);
  };
  EXPECT_OK(allows({}, (size_t{1} << 29) - 1));
  EXPECT_STATUS(allows({}, size_t{1} << 29), MANYLANE_ERROR_LIMIT, "length_size of 4");
  EXPECT_OK(allows({.raw = 1}, 28 * size_t{UINT32_MAX}));
  EXPECT_STATUS(allows({.length_size = 8}, 28 * size_t{UINT32_MAX} + 1), MANYLANE_ERROR_LIMIT,
                "counter_size of 4");
  EXPECT_STATUS(allows({.counter_size = 5}, 1), MANYLANE_ERROR_ARGUMENT, "counter_size must");
  EXPECT_STATUS(allows({.length_size = 9}, 1), MANYLANE_ERROR_ARGUMENT, "length_size must");
}

TEST(KdfArguments, MistakesAreRefusedByName) {
  const TestAlgorithm hash("lsh-256-256");
  Data data(100);
  const manylane_batch two = manylane_batch_strided(data.data(), 8, 8, 2);
  const manylane_batch three = manylane_batch_strided(data.data(), 8, 8, 3);
  const auto refuses = [](manylane_status status, const char* words) {
    EXPECT_STATUS(status, MANYLANE_ERROR_ARGUMENT, words);
  };
  for (const char* name : {"shake256", "kt128", "hmac-sha3-256"}) {
    refuses(manylane_hkdf_batch(TestAlgorithm(name), &two, &two, &two, 8, &data[50], 16, nullptr),
            "HKDF takes an LSH or SHA-3 hash");
  }
  refuses(manylane_hkdf_batch(hash, &two, &three, &two, 8, &data[50], 16, nullptr),
          "3 salts for 2");
  refuses(manylane_hkdf_batch(hash, &two, nullptr, &two, 8, &data[50], 16, nullptr),
          "salts is NULL");
  refuses(manylane_hkdf_batch(hash, &two, &two, &two, 8, &data[50], 17, nullptr), "need 16 bytes");
  refuses(manylane_hkdf_batch(hash, &two, &two, &two, 8, &data[15], 16, nullptr),
          "overlaps the keys");
  const manylane_kbkdf_parameters labelled{{&data[60], 4}};
  refuses(manylane_kbkdf_batch(hash, &labelled, &two, &two, 8, &data[50], 16, nullptr),
          "the label");
  refuses(manylane_kbkdf(hash, nullptr, nullptr, 8, nullptr, 0, &data[50], 16, nullptr), "is NULL");
}

TEST(KdfArguments, ALongResultCanBeCancelled) {
  std::thread::id reporter;
  const TestOptions options = cancelling_options(reporter);
  Data output(200 * kMiB);
  output[0] = 1;
  EXPECT_STATUS(manylane_kbkdf(TestAlgorithm("sha3-224"), nullptr, "k", 1, nullptr, 0,
                               output.data(), output.size(), options),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_EQ(Data(output.begin(), output.begin() + 64), Data(64));
}

}  // namespace
}  // namespace manylane::test
