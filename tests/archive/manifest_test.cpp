#include "archive/manifest/reader.hpp"
#include "archive/manifest/writer.hpp"
#include "tests/support/descriptors.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

runtime::Options cpu_threads(size_t threads) {
  runtime::Options options;
  options.backend = runtime::find_backend("cpu");
  options.threads = threads;
  return options;
}

std::string manifest_of(std::span<const archive::Entry> entries, bool follows_links = false) {
  std::string text;
  archive::ManifestWriter writer(
      {"kt128", follows_links}, {}, [&](std::string_view part) { text += part; }, cpu_threads(1));
  for (const archive::Entry& entry : entries) writer.add(entry);
  writer.close();
  text.pop_back();  // the last line needs no end
  return text;
}

std::vector<archive::Entry> entries_in(std::string_view text, size_t threads = 1) {
  text::LineReader lines = lines_of(text);
  runtime::Progress progress({});
  return archive::read_manifest(lines, {}, progress, cpu_threads(threads)).entries;
}

archive::Manifest parse(archive::ManifestBody body, size_t threads = 1) {
  runtime::Progress progress({});
  return archive::parse_manifest(std::move(body), "m", progress, threads);
}

archive::Entry sealed_file(std::string path, uint64_t mebibytes = 0) {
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
  std::vector<archive::Entry> entries;
  for (size_t i = 0; i < 6000; ++i) {
    const std::string path = std::to_string(10000 + i) + std::string(i % 199, 'n');
    entries.push_back(
        i / 2000 == 1
            ? archive::Entry{.path = path, .type = archive::FileType::link, .target = path}
            : sealed_file(path, i == 1000 ? 9000 : i % 3 * 2));
  }
  const auto is_same = [](const archive::Entry& a, const archive::Entry& b) {
    return a.path == b.path && a.size == b.size && a.digest == b.digest && a.pieces == b.pieces &&
           a.target == b.target;
  };
  const std::string text = manifest_of(entries);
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
  const std::pair<archive::ManifestBody, std::string> cases[] = {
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
  runtime::Progress stopped({});
  stopped.abandon(std::make_exception_ptr(std::range_error("cause")));
  const std::string text = manifest_of(std::array{sealed_file("f", 9000)});
  text::LineReader lines = lines_of(text);
  EXPECT_THROW(archive::read_manifest(lines, {}, stopped, cpu_threads(2)), std::range_error);
  EXPECT_TRUE(lines.next());
  EXPECT_THROW(archive::parse_manifest({text}, "m", stopped, 2), std::range_error);
}

TEST(Manifest, HasVersion2ExactlyIfItsHeaderNeedsIt) {
  const auto header = [](int version, const std::string& options) {
    return "# manylane manifest v" + std::to_string(version) + "\n# algorithm KT128\n" + options;
  };
  EXPECT_TRUE(manifest_of({}, true).starts_with(header(2, "# links follow\n")));
  EXPECT_TRUE(parse({header(2, "# links follow\n")}).header.follows_links);
  EXPECT_EQ(parse({header(2, "# exclude (*.tmp)\n")}).header.exclusions.at(0), "*.tmp");
  EXPECT_FALSE(parse({header(1, "")}).header.follows_links);
  for (const std::string& text :
       {header(1, "# links follow\n"), header(2, ""), header(2, "# links keep\n"),
        header(2, "# links follow \n"), header(2, "# links follow\n# links follow\n"),
        header(1, "# exclude (a)\n"), header(2, "# exclude (b)\n# exclude (a)\n"),
        header(2, "# exclude (a)\n# exclude (a)\n"), header(2, "# exclude (a)\n# links follow\n"),
        header(2, "# exclude (..)\n"), header(2, "# exclude ()\n")}) {
    EXPECT_THROW(parse({text}), Error) << text;
  }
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
