// The C API of rows. tests/python has the encoding, and the tables of real libraries.
#include <manylane/arrow.h>
#include <manylane/rows.h>

#include <deque>
#include <manylane/manylane.hpp>

#include "tests/support/cancelling.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

// A column of one chunk. Each of its buffers ends at a guard page, and so may be unaligned.
struct GuardedColumn {
  GuardedColumn(const char* format, int64_t length, const std::vector<Data>& contents)
      : schema{.format = format} {
    for (const Data& data : contents) buffers.push_back(memory.emplace_back(View(data)).data());
    array = {.length = length, .n_buffers = std::ssize(buffers), .buffers = buffers.data()};
  }

  operator manylane_arrow_column() const { return {nullptr, &schema, &chunk, 1}; }

  std::deque<GuardedBuffer> memory;
  std::vector<const void*> buffers{nullptr};
  ArrowSchema schema;
  ArrowArray array{};
  const ArrowArray* chunk = &array;
};

template <class T>
Data buffer_of(const std::vector<T>& items) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(items.data());
  return {bytes, bytes + items.size() * sizeof(T)};
}

manylane_status hash_table(const std::vector<manylane_arrow_column>& columns, Data& digests,
                           const manylane_options* options = nullptr) {
  return manylane_hash_rows(TestAlgorithm("sha3-256"), {}, columns.data(), columns.size(),
                            digests.data(), digests.size(), options);
}

MANYLANE_BACKEND_SUITE(TableRows);

TEST_P(TableRows, HashesThePrefixAndTheFields) {
  constexpr size_t kRows = 2500;
  Random random(3);
  std::vector<int32_t> offsets{0};
  Data text;
  std::vector<Data> messages;
  const Data flags = random.bytes(kRows / 8 + 1);
  for (size_t row = 0; row < kRows; ++row) {
    // The long ones outgrow the buffer of their slice.
    const Data value = random.bytes(row % 1100 == 700 ? 400'000 : random.below(40));
    append(text, value);
    offsets.push_back(static_cast<int32_t>(text.size()));
    Data& message = messages.emplace_back(bytes_of("saltB"));
    append(message,
           value.size() < 255 ? Data{uint8_t(value.size())} : from_hex("ff801a060000000000"));
    append(message, value);
    append(message, bytes_of((flags[row / 8] >> row % 8 & 1) != 0 ? "T" : "F"));
    append(message, from_hex("5101fd01ff0100"));
  }
  const GuardedColumn strings("z", kRows, {buffer_of(offsets), text});
  const GuardedColumn booleans("b", kRows, {flags});
  const GuardedColumn floats("f", kRows, {buffer_of(std::vector<float>(kRows, -1.5F))});
  const manylane_arrow_column columns[] = {strings, booleans, floats};
  for (const char* name : {"sha3-256", "hmac-lsh-256-256", "kt128"}) {
    const TestAlgorithm algorithm(name, {.key = bytes_of("secret")});
    Data expected;
    for (const Data& message : messages) append(expected, algorithm.hash(message, nullptr));
    for (const size_t threads : {1, 3}) {
      Data digests(expected.size());
      ASSERT_OK(manylane_hash_rows(algorithm, {"salt", 4}, columns, 3, digests.data(),
                                   digests.size(), options(threads)));
      EXPECT_TRUE(digests == expected) << name << " on " << threads;
    }
  }
}

TEST(TableRowsChecks, ReadsNothingPastAViewOrAFixedValue) {
  const Data text = bytes_of("thirteen long");
  const std::vector<int32_t> views = {13, 0, 0, 0, 1, 'a', 0, 0};
  const GuardedColumn viewed("vz", 2, {buffer_of(views), text, buffer_of<int64_t>({13})});
  const GuardedColumn fixed("w:1", 2, {bytes_of("xy")});
  Data digests(64);
  ASSERT_OK(hash_table({viewed, fixed}, digests));
  Data expected = reference::digest("sha3-256", bytes_of("B\15thirteen longB\1x"));
  append(expected, reference::digest("sha3-256", bytes_of("B\1aB\1y")));
  EXPECT_EQ(digests, expected);
}

TEST(TableRowsChecks, RefusesMalformedColumnsAndLeavesNoDigest) {
  const auto expect_refusal = [](const GuardedColumn& column, const char* words) {
    Data digests(64);
    EXPECT_STATUS(hash_table({column}, digests), MANYLANE_ERROR_ARGUMENT, words);
    EXPECT_EQ(digests, Data(64));
  };
  for (const auto& offsets : {std::vector{0, 3, 2}, {-1, 0, 2}, {0, 1, -1}, {2, 1, 2}}) {
    expect_refusal({"u", 2, {buffer_of(offsets), Data(2)}}, "column 0 is malformed: its offsets");
  }
  for (const auto& view :
       {std::vector{14, 0, 0, 0}, {13, 0, 1, 0}, {13, 0, 0, -1}, {-1, 0, 0, 0}}) {
    Data views(16);
    append(views, buffer_of(view));
    expect_refusal({"vu", 2, {views, Data(13), buffer_of<int64_t>({13})}}, "a view lies outside");
  }
  GuardedColumn values("C", 200, {Data(200)});
  for (const char* format : {"c", "C"}) {
    GuardedColumn indices(format, 2, {{0, uint8_t(*format == 'c' ? 128 : 200)}});
    indices.schema.dictionary = &values.schema;
    expect_refusal(indices, "its dictionary is NULL");
    indices.array.dictionary = &values.array;
    expect_refusal(indices, "an index is out of range");
  }
  expect_refusal({"l", 2, {}}, "a buffer is missing");
  expect_refusal({"l", -2, {Data(16)}}, "out of range");
  expect_refusal({nullptr, 2, {}}, "no format");
  for (const char* format : {"", "w:", "w:-1", "d:5", "d:5,2,48", "d:5,2x", "tsx:", "tsu"}) {
    expect_refusal({format, 2, {Data(64)}}, "holds values of Arrow format");
  }
}

TEST(TableRowsChecks, RefusesArgumentsThatDoNotFit) {
  const GuardedColumn one("w:32", 1, {Data(32)}), two("c", 2, {Data(2)});
  manylane_arrow_column named = two;
  named.name = "born";
  Data digests(32);
  EXPECT_STATUS(hash_table({one, named}, digests), MANYLANE_ERROR_ARGUMENT,
                "column 'born' has 2 rows, but column 0 has 1");
  EXPECT_STATUS(hash_table({two}, digests), MANYLANE_ERROR_ARGUMENT, "need 64 bytes");
  EXPECT_STATUS(hash_table({}, digests), MANYLANE_ERROR_ARGUMENT, "at least 1 column");
  EXPECT_STATUS(hash_table({{}}, digests), MANYLANE_ERROR_ARGUMENT, "no schema");
  const manylane_arrow_column column = one;
  EXPECT_STATUS(manylane_hash_rows(TestAlgorithm("sha3-256"), {}, &column, 1, one.memory[0].data(),
                                   32, nullptr),
                MANYLANE_ERROR_ARGUMENT, "overlaps");
}

TEST(TableRowsChecks, RefusesAnEmptyKey) {
  const GuardedColumn names("w:3", 1, {bytes_of("Kim")});
  const manylane_arrow_column column = names;
  for (const char* name : {"hmac-sha3-256", "kmac128"}) {
    const Algorithm mac(name, {.key = Input("")});
    Data digests(mac.digest_size());
    EXPECT_STATUS(
        manylane_hash_rows(mac.get(), {}, &column, 1, digests.data(), digests.size(), nullptr),
        MANYLANE_ERROR_ARGUMENT, "the key is empty");
  }
}

TEST(TableRowsChecks, CanBeCancelled) {
  constexpr size_t kRows = 200'000;
  const GuardedColumn value("w:20000", 1, {Data(20'000)});
  GuardedColumn indices("c", kRows, {Data(kRows)});
  indices.schema.dictionary = const_cast<ArrowSchema*>(&value.schema);
  indices.array.dictionary = const_cast<ArrowArray*>(&value.array);
  Data digests(32 * kRows, 1);
  std::thread::id reporter;
  EXPECT_STATUS(hash_table({indices}, digests, cancelling_options(reporter)),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_EQ(digests, Data(32 * kRows));
}

}  // namespace
}  // namespace manylane::test
