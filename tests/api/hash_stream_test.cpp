// Streams, through the C++ layer.
#include <array>
#include <manylane/manylane.hpp>
#include <thread>

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

MANYLANE_BACKEND_SUITE(HashStream);

TEST_P(HashStream, SqueezesInPieces) {
  const Data message = random_bytes(8500);
  Options options;
  options.backend(backend());
  for (const char* name : {"shake128", "keccak-r1024-c576", "turboshake256-d07", "kt128",
                           "parallelhashxof256", "keccak-li-h2-d2-b8"}) {
    const Data expected = reference::digest(name, message, {.length = 1000});
    Hasher hasher(Algorithm(name), options);
    hasher.update(message);
    Data output(expected.size());
    hasher.finish(output);
    EXPECT_EQ(output, expected) << name;

    Data pieces(expected.size());
    std::span rest(pieces);
    for (const size_t size : {0, 1, 127, 8, 32, 168, 0, 400, 264}) {
      hasher = Hasher(hasher);
      hasher.squeeze(rest.first(size));
      rest = rest.subspan(size);
    }
    EXPECT_EQ(pieces, expected) << name;
  }
}

TEST(HashStreams, CopiesGoTheirOwnWayAndResetStartsOver) {
  for (const std::string& name : all_algorithms()) {
    if (name.starts_with("tuplehash")) continue;
    const bool keyed = name.find("mac") != std::string::npos;
    const Algorithm algorithm(name, {.key = keyed ? Input("key") : manylane_span{}});
    Hasher first(algorithm);
    first.update("a");
    Hasher second = first;
    EXPECT_EQ(first.update("b").finish(), algorithm.hash("ab")) << name;
    EXPECT_EQ(second.update("c").finish(), algorithm.hash("ac")) << name;
    EXPECT_EQ(first.update("c").finish(), algorithm.hash("abc")) << name;
    first.reset();
    EXPECT_EQ(first.finish(), algorithm.hash("")) << name;
  }
}

TEST(HashStreams, SqueezingEndsTheMessage) {
  for (const char* name : {"shake256", "kt256"}) {
    Hasher hasher((Algorithm(name)));
    Digest output(64);
    hasher.update("abc").squeeze(output);
    EXPECT_STATUS(manylane_hasher_update(hasher.get(), "d", 1), MANYLANE_ERROR_STATE, "reset");
    EXPECT_STATUS(manylane_hasher_finish(hasher.get(), output.data(), 64), MANYLANE_ERROR_STATE);
    hasher.squeeze(output);
    EXPECT_EQ(hex(output), hex(reference::digest(name, bytes_of("abc"), {128})).substr(128));
    hasher.reset();
    EXPECT_EQ(hasher.update("d").finish(), Algorithm(name).hash("d"));
  }
}

TEST(HashStreams, NoDigestFollowsAFailedUpdate) {
  Hasher hasher((Algorithm("shake128")));
  Digest output(32);
  EXPECT_STATUS(manylane_hasher_update(hasher.get(), nullptr, 5), MANYLANE_ERROR_ARGUMENT);
  EXPECT_STATUS(manylane_hasher_update(hasher.get(), "", 0), MANYLANE_ERROR_STATE, "failed");
  EXPECT_STATUS(manylane_hasher_finish(hasher.get(), output.data(), 32), MANYLANE_ERROR_STATE);
  EXPECT_STATUS(manylane_hasher_squeeze(hasher.get(), output.data(), 32), MANYLANE_ERROR_STATE);
  hasher.reset();
  EXPECT_EQ(hasher.finish(), reference::digest("shake128", {}));
}

TEST(HashStreams, ThreadsShareAConstHasher) {
  const Data message = random_bytes(700'000);
  for (const char* name : {"kt128", "keccak-li"}) {
    Hasher hasher(Algorithm(name), Options().threads(1));
    hasher.update(message);
    Digest other;
    std::thread thread([&] { other = hasher.finish(); });
    const Digest own = hasher.finish();
    thread.join();
    EXPECT_EQ(own, Algorithm(name).hash(message));
    EXPECT_EQ(other, own);
  }
}

TEST(CppLayer, TakesBytesOfEveryKind) {
  const Algorithm sha3("SHA3_256");
  const Digest expected = reference::digest("sha3-256", bytes_of("abc"));
  EXPECT_EQ(sha3.name(), "sha3-256");
  EXPECT_EQ(sha3.hash("abc"), expected);
  EXPECT_EQ(sha3.hash(std::string("abc")), expected);
  EXPECT_EQ(sha3.hash(std::array{std::byte{'a'}, std::byte{'b'}, std::byte{'c'}}), expected);
  EXPECT_EQ(sha3.hash({"abcdef", 3}), expected);
  EXPECT_EQ(Algorithm("hmac-sha3-256", {.key = Input(Data())}).hash(Data()),
            reference::hmac("sha3-256", {}, {}));
  EXPECT_TRUE(equal(expected, expected));
  EXPECT_FALSE(equal("ab", "abc"));
  EXPECT_FALSE(equal("abd", "abc"));
}

TEST(CppLayer, TakesStringsWithoutTheirTerminators) {
  std::string text = "abc";
  const char8_t* const utf8 = u8"abc";
  for (const Input input : {Input(u8"abc"), Input(utf8), Input(text.data()), Input(text.c_str())}) {
    EXPECT_TRUE(equal(input, text));
  }
  EXPECT_EQ(Input("").size, 0U);
  EXPECT_THROW(Input(static_cast<const char*>(nullptr)), Exception);
}

TEST(CppLayer, NeverCutsAnArrayAtAZero) {
  static_assert(!std::is_constructible_v<Input, char(&)[4]>);
  const char key[4] = {1, 0, 2, 3};
  const char unterminated[2] = {1, 2};
  const uint8_t bytes[4] = {1, 0, 2, 0};
  EXPECT_THROW(Input{key}, Exception);
  EXPECT_THROW(Input{unterminated}, Exception);
  EXPECT_THROW(Input("a\0b"), Exception);
  EXPECT_EQ(Input(key, sizeof key).size, 4U);
  EXPECT_EQ(Input(std::span(key)).size, 4U);
  EXPECT_EQ(Input(bytes).size, 4U);
}

TEST(CppLayer, AChainOfOptionsCanBeKept) {
  const auto cancel = [](void*, const manylane_progress*) { return 1; };
  const Options options = Options().progress(cancel, nullptr).backend("cpu").threads(1);
  Digest key(32);
  EXPECT_THROW(Algorithm("sha3-256").pbkdf2("", "", UINT64_MAX, key, options), Exception);
}

TEST(CppLayer, ThrowsTheStatusAndTheMessage) {
  try {
    Options().threads(1).backend("abacus");
    FAIL();
  } catch (const Exception& error) {
    EXPECT_EQ(error.status(), MANYLANE_ERROR_BACKEND);
    EXPECT_NE(std::string(error.what()).find("abacus"), std::string::npos);
  }
}

}  // namespace
}  // namespace manylane::test
