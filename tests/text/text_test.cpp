#include <gtest/gtest.h>

#include "checksums/line.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/escapes.hpp"
#include "text/unicode.hpp"

namespace manylane::text {
namespace {

TEST(Digits, EveryByteIsAHexDigitOrNot) {
  for (int byte = 0; byte < 256; ++byte) {
    const char text[] = {static_cast<char>(byte), 0};
    EXPECT_EQ(hex_value(text[0]), std::isxdigit(byte) != 0 ? std::stoi(text, nullptr, 16) : -1);
  }
}

TEST(Digits, OneBadCharacterAnywhereSpoilsHex) {
  std::string bytes;
  for (int i = 0; i < 100; ++i) bytes += static_cast<char>(i * 37);
  const std::string text = to_hex(bytes);
  EXPECT_EQ(from_hex(text), bytes);
  for (size_t i = 0; i < text.size(); ++i) {
    EXPECT_FALSE(from_hex(std::string(text).replace(i, 1, "g"))) << i;
  }
}

TEST(Digits, Base64NeedsItsPadding) {
  for (const auto& [bytes, text] :
       {std::pair{"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
    EXPECT_EQ(to_base64(bytes), text);
    EXPECT_EQ(from_base64(text), bytes);
  }
  for (const char* text : {"Zg", "Z===", "Zg=a", "Zg==Zg==", "Z g="})
    EXPECT_FALSE(from_base64(text));
  EXPECT_EQ(from_base64("Zh=="), "f");
}

TEST(ListLine, HexIsNeverReadAsBase64) {
  for (size_t count = 1; count <= 130; ++count) {
    const auto line = checksums::parse_list_line("KT128 (f) =\t" + std::string(count, 'a') + " \t");
    ASSERT_TRUE(line) << count;
    EXPECT_EQ(line->digest, std::string(count % 2 == 0 ? count / 2 : 0, '\xaa')) << count;
  }
}

TEST(Unicode, DecomposesFullyAndOrdersMarks) {
  EXPECT_EQ(to_nfd("\uD55C\uAC00\xFF"), "\u1112\u1161\u11AB\u1100\u1161\xFF");
  EXPECT_EQ(to_nfd("\u1E69\u212B"), "s\u0323\u0307A\u030A");
  EXPECT_EQ(to_nfd("\u1E0B\u0323\u0301x\u0307\u0323"), "d\u0323\u0307\u0301x\u0323\u0307");
}

TEST(Names, BytesThatAreNotUtf8AreShownAsBytes) {
  // Overlong, a surrogate, past U+10FFFF, and cut short.
  const std::string name = "\xC0\xAF\xED\xB2\x80\xF4\x90\x80\x80\xE2\x82";
  EXPECT_EQ(printable(name), R"(\xc0\xaf\xed\xb2\x80\xf4\x90\x80\x80\xe2\x82)");
  EXPECT_EQ(to_nfd(name), name);
  EXPECT_EQ(json_string("\xED\xB2\x80\x7F\U0001F600"), R"("\udced\udcb2\udc80\u007f\ud83d\ude00")");
}

}  // namespace
}  // namespace manylane::text
