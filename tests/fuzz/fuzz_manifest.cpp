// A manifest that parses has no path that leaves its folder, and survives being written again.
// The input is also parsed with no closing line, since a fuzzer cannot forge that digest. How it is
// cut into blocks changes neither its entries nor its error.
#include "api/boundary.hpp"
#include "files/manifest_reader.hpp"
#include "files/manifest_writer.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace manylane::test {
namespace {

files::Manifest read(std::string_view text, std::string_view key) {
  files::LineReader lines(text, "manifest");
  engine::Progress progress({});
  return files::read_manifest(lines, key, progress, api::resolve(nullptr));
}

bool same(const files::Entry& a, const files::Entry& b) {
  return a.path == b.path && a.type == b.type && a.size == b.size && a.digest == b.digest &&
         a.pieces == b.pieces && a.target == b.target;
}

void check_manifest(const files::Manifest& manifest) {
  for (const files::Entry& entry : manifest.entries) {
    const std::string path = "/" + entry.path + "/";
    CHECK(path.find("//") == std::string::npos && path.find("/../") == std::string::npos);
    CHECK(path.find('\0') == std::string::npos);
  }
  constexpr std::string_view kKey = "sixteen byte key";
  std::string text;
  files::ManifestWriter writer(manifest.algorithm, manifest.entries, kKey, api::resolve(nullptr));
  writer.write_body([&](std::string_view part) { text += part; });
  text += writer.close().line();
  CHECK(succeeds_or_is_refused(
      [&] { CHECK(std::ranges::equal(read(text, kKey).entries, manifest.entries, same)); }));
  CHECK(!succeeds_or_is_refused([&] { read(text, "another long key"); }));
}

struct Outcome {
  files::Manifest manifest;
  std::string error;
};

Outcome parse(const files::ManifestBody& body) {
  engine::Progress progress({});
  try {
    return {files::parse_manifest(body, "manifest", progress, 1)};
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

}  // namespace

void fuzz(View input) {
  const std::string_view text = text_of(input);
  succeeds_or_is_refused([&] { check_manifest(read(text, {})); });
  succeeds_or_is_refused([&] {
    files::ManifestBody body;
    std::string whole;
    files::LineReader lines(text, "manifest");
    while (const std::optional<std::string_view> line = lines.next()) {
      whole += body.emplace_back(*line) += '\n';
    }
    const Outcome in_lines = parse(body);
    const Outcome at_once = parse({whole});
    CHECK(in_lines.error == at_once.error);
    CHECK(std::ranges::equal(in_lines.manifest.entries, at_once.manifest.entries, same));
    if (at_once.error.empty()) check_manifest(at_once.manifest);
  });
}

}  // namespace manylane::test
