#include "files/manifest_reader.hpp"
#include "files/manifest_writer.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

engine::Options cpu_threads(size_t threads) {
  engine::Options options;
  options.backend = engine::find_backend("cpu");
  options.threads = threads;
  return options;
}

// The writer hashes the first `early` entries ahead of the rest.
std::string manifest_of(std::span<const files::Entry> entries, size_t early = 0) {
  files::ManifestWriter writer("kt128", entries, {}, cpu_threads(1));
  writer.hash_up_to(early);
  std::string text;
  writer.write_body([&](std::string_view part) { text += part; });
  return text + writer.close().line();
}

std::vector<files::Entry> entries_in(std::string_view text, size_t threads = 1) {
  files::LineReader lines(text, "m");
  engine::Progress progress({});
  return files::read_manifest(lines, {}, progress, cpu_threads(threads)).entries;
}

files::Manifest parse(files::ManifestBody body, size_t threads = 1) {
  engine::Progress progress({});
  return files::parse_manifest(std::move(body), "m", progress, threads);
}

files::Entry sealed_file(std::string path, uint64_t mebibytes = 0) {
  return {.path = std::move(path),
          .size = mebibytes << 20,
          .digest = std::string(32, static_cast<char>(mebibytes)),
          .pieces = std::string(16 * mebibytes, 'p')};
}

TEST(Manifest, NoCutAndNoChangedBitGetsThrough) {
  const std::string text = manifest_of(std::array{sealed_file("f", 2)});
  EXPECT_EQ(entries_in(text).size(), 1U);
  for (size_t i = 0; i < text.size(); ++i) {
    EXPECT_THROW(entries_in(text.substr(0, i)), Error) << i;
    for (int bit = 0; bit < 8; ++bit) {
      std::string edited = text;
      edited[i] = static_cast<char>(edited[i] ^ (1 << bit));
      EXPECT_THROW(entries_in(edited), Error) << i;
    }
  }
}

TEST(Manifest, ComesBackWholeFromManyBlocks) {
  // One file's pieces fill several blocks, and so does a run of links.
  std::vector<files::Entry> entries;
  for (size_t i = 0; i < 6000; ++i) {
    const std::string path = std::to_string(10000 + i) + std::string(i % 199, 'n');
    entries.push_back(
        i / 2000 == 1 ? files::Entry{.path = path, .type = files::EntryType::link, .target = path}
                      : sealed_file(path, i == 1000 ? 9000 : i % 3 * 2));
  }
  const auto is_same = [](const files::Entry& a, const files::Entry& b) {
    return a.path == b.path && a.size == b.size && a.digest == b.digest && a.pieces == b.pieces &&
           a.target == b.target;
  };
  const std::string text = manifest_of(entries);
  EXPECT_EQ(manifest_of(entries, 1001), text);
  for (const size_t threads : {1, 4}) {
    EXPECT_TRUE(std::ranges::equal(entries_in(text, threads), entries, is_same));
  }
  for (size_t at = 1000; at < text.size(); at += 100'000) {
    std::string edited = text;
    edited[at] ^= 1;
    EXPECT_THROW(entries_in(edited, 4), Error) << at;
  }
}

TEST(Manifest, ReportsItsFirstFaultWhateverTheSections) {
  const auto file = [](const std::string& path, const std::string& size = "0") {
    return "# size " + size + "\nKT128 (" + path + ") = " + std::string(64, '0') + '\n';
  };
  const std::string head = "# manylane manifest v1\n# algorithm KT128\n";
  const std::pair<files::ManifestBody, std::string> cases[] = {
      {{head + file("b"), file("a")}, "line 6: the path a is out of order"},
      {{head + file("a"), file("b"), file("b")}, "line 8: the path b is out of order"},
      {{head + file("b"), file("a", "2097152") + "# piece 0 zz\n"}, "line 6: the path a is out"},
      {{head + "# size 0\n", file("a")}, "line 4: expected a KT128 checksum line"},
      {{head, file("a"), file("b") + "?\n", file("..")}, "line 7: expected \"# size \""},
      {{head + file("a"), "# folder (b)\n", file("c") + file("..")}, "line 9: the path .. is"}};
  for (const auto& [body, expected] : cases) {
    for (const size_t threads : {1, 4}) {
      try {
        parse(body, threads);
        ADD_FAILURE() << expected;
      } catch (const Error& error) {
        EXPECT_NE(std::string(error.what()).find(expected), std::string::npos) << error.what();
      }
    }
  }
}

TEST(Manifest, CanBeStoppedWhileItIsReadOrParsed) {
  engine::Progress stopped({});
  stopped.abandon(std::make_exception_ptr(std::range_error("cause")));
  const std::string text = manifest_of(std::array{sealed_file("f", 9000)});
  files::LineReader lines(text, "m");
  EXPECT_THROW(files::read_manifest(lines, {}, stopped, cpu_threads(2)), std::range_error);
  EXPECT_TRUE(lines.next());
  EXPECT_THROW(files::parse_manifest({text}, "m", stopped, 2), std::range_error);
}

TEST(Manifest, RefusesABodyThatBreaksTheGrammar) {
  const std::string head = "# manylane manifest v1\n# algorithm KT128\n";
  const std::string file = "KT128 (f) = " + std::string(64, '0') + '\n';
  EXPECT_EQ(parse({head, "# folder (a)\n# size 0\n", file}).entries.size(), 2U);
  for (const std::string& body :
       {file, "# size 01\n" + file, "# size 9223372036854775807\n" + file,
        "# folder (g)\n# size 0\n" + file, "# folder (f)\n# size 0\n" + file,
        "# size 0\n" + file + "# piece 0 " + std::string(32, '0') + '\n',
        std::string("# link (a)\n"), std::string("# folder (\\t)\n"),
        "# folder (" + std::string(4096, 'a') + ")\n"}) {
    EXPECT_THROW(parse({head, body}), Error) << body;
  }
}

}  // namespace
}  // namespace manylane::test
