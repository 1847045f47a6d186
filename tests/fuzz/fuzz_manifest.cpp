// A manifest that parses has no path that leaves its folder, and survives being written again.
// The input is also parsed with no closing line, since a fuzzer cannot forge that digest. How it is
// cut into blocks changes neither its entries nor its error.
#include "api/boundary.hpp"
#include "archive/manifest/reader.hpp"
#include "archive/manifest/writer.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/support/descriptors.hpp"
#include "text/glob.hpp"

namespace manylane::test {
namespace {

archive::Manifest read(std::string_view text, std::string_view key) {
  text::LineReader lines = lines_of(text);
  runtime::Progress progress({});
  return archive::read_manifest(lines, key, progress, api::resolve(nullptr));
}

bool same(const archive::Entry& a, const archive::Entry& b) {
  return a.path == b.path && a.type == b.type && a.size == b.size && a.digest == b.digest &&
         a.pieces == b.pieces && a.target == b.target;
}

void check_manifest(const archive::Manifest& manifest) {
  for (const archive::Entry& entry : manifest.entries) {
    const std::string path = "/" + entry.path + "/";
    CHECK(path.find("//") == std::string::npos && path.find("/../") == std::string::npos);
    CHECK(path.find('\0') == std::string::npos);
    for (const std::string& pattern : manifest.header.exclusions) {
      const text::Glob glob(pattern);
      CHECK(glob.matches(entry.path, true) || !glob.matches(entry.path, false));
    }
  }
  constexpr std::string_view kKey = "sixteen byte key";
  std::string text;
  archive::ManifestWriter writer(
      manifest.header, kKey, [&](std::string_view part) { text += part; }, api::resolve(nullptr));
  for (const archive::Entry& entry : manifest.entries) writer.add(entry);
  writer.close();
  CHECK(succeeds_or_is_refused(
      [&] { CHECK(std::ranges::equal(read(text, kKey).entries, manifest.entries, same)); }));
  CHECK(!succeeds_or_is_refused([&] { read(text, "another long key"); }));
}

struct Outcome {
  archive::Manifest manifest;
  std::string error;
};

Outcome parse(const archive::ManifestBody& body) {
  runtime::Progress progress({});
  try {
    return {archive::parse_manifest(body, "manifest", progress, 1)};
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

}  // namespace

void fuzz(View input) {
  const std::string_view text = text_of(input);
  succeeds_or_is_refused([&] { check_manifest(read(text, {})); });
  try {
    std::string_view rest = text;
    const auto take = [&](char* buffer, size_t size) {
      const size_t count = rest.copy(buffer, size);
      rest.remove_prefix(count);
      return count;
    };
    for (const archive::Entry& entry : archive::salvage_manifest(take, "manifest").entries) {
      CHECK(archive::stays_inside(entry.path));
    }
  } catch (const Error& error) {
    CHECK(is_harmless(error.what()));
  }
  succeeds_or_is_refused([&] {
    archive::ManifestBody body;
    std::string whole;
    text::LineReader lines = lines_of(text);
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
