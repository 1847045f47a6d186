// A PEM file is refused in harmless words, or the key that it gives is the one that it spells out.
#include "sign/keys.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "text/key_file.hpp"

namespace manylane::test {
namespace {

void check_same_block(std::string_view label, std::string_view given, const text::Secret& written) {
  CHECK(text::from_pem(label, given, "given").text ==
        text::from_pem(label, written.text, "written").text);
}

}  // namespace

void fuzz(View input) {
  const std::string_view given = text_of(input);
  succeeds_or_is_refused([&] {
    check_same_block("PUBLIC KEY", given, sign::PublicKey::from_pem(given, "key").to_pem());
  });
  succeeds_or_is_refused([&] {
    const runtime::Options options{.backend = runtime::find_backend("portable"), .threads = 1};
    check_same_block("PRIVATE KEY", given,
                     sign::PrivateKey::from_pem(given, "key", options).to_pem());
  });
  if (input.size() < 1000)
    CHECK(text::from_pem("X", text::to_pem("X", given).text, "").text == given);
}

}  // namespace manylane::test
