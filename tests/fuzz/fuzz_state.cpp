// No text makes the state's reader fail, and what it has read survives being written again. The
// input is also read as the lines of a whole batch, since a fuzzer cannot forge that digest.
#include "api/boundary.hpp"
#include "archive/state/journal.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/support/descriptors.hpp"

namespace manylane::test {
namespace {

archive::StateContents read(std::string_view text, std::string_view key) {
  text::LineReader lines = lines_of(text);
  return archive::read_state(lines, key, nullptr, api::resolve(nullptr));
}

std::string as_batch(std::string_view lines) {
  const std::string batch = "copy 1\n" + std::string(lines) + '\n';
  const Data digest = TestAlgorithm("kt128").hash(bytes_of(batch), TestOptions("cpu", 1));
  checksums::ClosingLine closing({}, api::resolve(nullptr));
  closing.add(archive::kStateHeader);
  closing.add(text_of(digest));
  return batch + "end " + closing.fingerprint() + '\n';
}

}  // namespace

void fuzz(View input) {
  constexpr std::string_view kKey = "sixteen byte key";
  for (const std::string& text : {std::string(text_of(input)), as_batch(text_of(input))}) {
    for (const auto& [name, copy] : read(text, {}).copies) {
      if (copy.records.empty() || name.ends_with('\r')) continue;
      archive::StateWriter writer(name, kKey, api::resolve(nullptr));
      for (const auto& [key, record] : copy.records) writer.add(key, record);
      const std::string written = writer.take();
      CHECK(read(written, kKey).copies.at(0).second.records == copy.records);
      CHECK(read(written, {}).copies.empty());
    }
  }
}

}  // namespace manylane::test
