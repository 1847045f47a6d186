#include "archive/manifest/reader.hpp"

#include <manylane/archive.h>

#include <algorithm>

#include "checksums/line.hpp"
#include "runtime/pipeline.hpp"
#include "runtime/threads.hpp"
#include "scan/pieces.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/glob.hpp"

namespace manylane::archive {
namespace {

struct Head {
  std::string tag;
  Header header;
  size_t digest_size = 0;
};

// Parses one section: blocks that start with the manifest's first line, or with a file's size.
class Parser {
 public:
  Parser(std::string_view name, uint64_t lines_before) : name_(name), line_(lines_before) {}

  void add(std::string block) { blocks_.push_back(std::move(block)); }

  Head take_head() {
    const std::optional<uint64_t> version = text::from_decimal(take(checksums::kManifestMark));
    Head head{std::string(take(kAlgorithmMark))};
    try {
      const hash::Algorithm algorithm(head.tag);
      algorithm.require_fit_for_files();
      head.header.algorithm = algorithm.name;
      head.digest_size = algorithm.digest_size;
    } catch (const Error&) {
      throw refuse("a manifest cannot use the algorithm " + printable(head.tag.substr(0, 64)));
    }
    head.header.follows_links = is_next(std::string(kFollowsLinks) + '\n');
    if (head.header.follows_links) take(kFollowsLinks);
    std::vector<std::string>& exclusions = head.header.exclusions;
    while (is_next(kExcludeMark) && exclusions.size() <= MANYLANE_MAX_PATTERNS)
      exclusions.push_back(take_name(kExcludeMark));
    try {
      if (checked_exclusions(exclusions) != exclusions)
        throw Error(MANYLANE_ERROR_FORMAT, "the patterns are out of order");
    } catch (const Error& error) {
      throw refuse(error.what());
    }
    if (version != head.header.version())
      throw refuse("the header does not fit the manifest's version");
    return head;
  }

  // A fault waits for move_entries_to, so that the one reported is the manifest's first.
  size_t take_entries(const Head& head) {
    // Growing by steps would touch twice the pages. Most entries are files, of two lines each.
    if (has_more()) entries_.reserve(rest_.size() / (2 * head.digest_size + kSizeMark.size()));
    try {
      while (has_more()) entries_.push_back(take_entry(head));
    } catch (const Error& error) {
      fault_ = error;
    }
    blocks_.clear();
    if (entries_.size() < entries_.capacity() / 4) entries_.shrink_to_fit();
    return entries_.size();
  }

  void move_entries_to(std::vector<Entry>& earlier) {
    line_ = first_path_line_;
    if (!first_path_.empty()) require_in_order(earlier, first_path_);
    if (fault_) throw Error(*fault_);
    std::vector<Entry> entries = std::move(entries_);
    std::ranges::move(entries, std::back_inserter(earlier));
  }

 private:
  [[nodiscard]] Error refuse(const std::string& reason) const {
    return os::file_error(MANYLANE_ERROR_FORMAT, name_,
                          "line " + std::to_string(line_) + ": " + reason);
  }

  bool has_more() {
    if (rest_.empty() && next_block_ < blocks_.size()) {
      if (next_block_ > 0) std::string().swap(blocks_[next_block_ - 1]);
      rest_ = blocks_[next_block_++];
    }
    return !rest_.empty();
  }

  bool is_next(std::string_view keyword) { return has_more() && rest_.starts_with(keyword); }

  // The rest of the next line, which must start with `keyword`. It is valid until the next call.
  std::string_view take(std::string_view keyword) {
    ++line_;
    const std::string_view line = has_more() ? text::take_until(rest_, '\n') : rest_;
    if (!line.starts_with(keyword)) throw refuse("expected \"" + std::string(keyword) + '"');
    return line.substr(keyword.size());
  }

  Entry take_entry(const Head& head) {
    Entry entry;
    if (rest_.starts_with(kFolderMark)) {
      entry = {.path = checked(take_name(kFolderMark)), .type = FileType::folder};
    } else if (rest_.starts_with(kSpecialMark)) {
      entry = {.path = checked(take_name(kSpecialMark)), .type = FileType::special};
    } else if (rest_.starts_with(kLinkMark)) {
      entry = {.path = checked(take_name(kLinkMark)), .type = FileType::link};
      entry.target = take_name(kTargetMark);
    } else {
      take_file(entry, head);
    }
    return entry;
  }

  std::string take_name(std::string_view keyword) {
    std::optional<std::string> name = checksums::marked_name(take(keyword), {});
    if (!name) throw refuse("expected a name in parentheses");
    return std::move(*name);
  }

  void take_file(Entry& entry, const Head& head) {
    const std::optional<uint64_t> size = text::from_decimal(take(kSizeMark));
    if (!size || *size > INT64_MAX) throw refuse("expected a size");
    entry.size = *size;

    std::optional<checksums::ListLine> line = checksums::parse_list_line(take({}));
    if (!line || line->tag != head.tag || line->digest.size() != head.digest_size) {
      throw refuse("expected a " + head.tag + " checksum line");
    }
    entry.path = checked(line->name == kListedDash ? std::string(kDash) : std::move(line->name));
    entry.digest = std::move(line->digest);

    for (uint64_t index = 0; index < scan::piece_count(entry.size); ++index) {
      const std::string digest =
          text::from_hex(take(std::string(kPieceMark) + std::to_string(index) + ' ')).value_or("");
      if (digest.size() != scan::kPieceDigestSize) throw refuse("expected a piece's digest");
      entry.pieces += digest;
    }
  }

  [[nodiscard]] std::string checked(std::string path) {
    if (path.size() > MANYLANE_MAX_PATH_SIZE) {
      throw scan::kPathTooLong.error(name_);
    }
    if (!stays_inside(path)) {
      throw refuse("the path " + printable(path) + R"( is absolute, or has ".." or "." in it)");
    }
    require_in_order(entries_, path);
    if (entries_.empty()) {
      first_path_ = path;
      first_path_line_ = line_;
    }
    return path;
  }

  void require_in_order(std::span<const Entry> earlier, std::string_view path) const {
    if (earlier.empty() || earlier.back().path < path) return;
    throw refuse("the path " + printable(path) + " is out of order, or is there twice");
  }

  std::string_view name_;
  uint64_t line_;
  ManifestBody blocks_;
  size_t next_block_ = 0;
  std::string_view rest_;  // of the current block
  std::vector<Entry> entries_;
  std::string first_path_;  // whose order only the section before can show
  uint64_t first_path_line_ = 0;
  std::optional<Error> fault_;
};

std::vector<Parser> cut_into_sections(ManifestBody body, std::string_view name) {
  std::vector<Parser> sections{{name, 0}};
  uint64_t lines = 0;
  for (std::string& block : body) {
    if (lines > 0 && block.starts_with(kSizeMark)) sections.emplace_back(name, lines);
    lines += std::ranges::count(block, '\n');
    sections.back().add(std::move(block));
  }
  return sections;
}

// Gathers the lines of the body into blocks. Where it can, a block starts a section.
class BlockReader {
 public:
  BlockReader(text::LineReader& lines, checksums::ManifestFrame& frame)
      : lines_(lines), frame_(frame) {
    advance();
  }

  [[nodiscard]] bool at_end() const { return !line_; }

  std::string next() {
    std::string block;
    block.reserve(kManifestBlockSize);
    for (; line_ && (block.empty() || fits(block)); advance()) block.append(*line_) += '\n';
    return block;
  }

 private:
  void advance() {
    do {
      line_ = lines_.next();
    } while (line_ && !frame_.admit(*line_));
  }

  // A file starts only where its other lines are likely to fit too, so that most blocks end with
  // one.
  [[nodiscard]] bool fits(const std::string& block) const {
    const size_t spare = line_->starts_with(kSizeMark) ? kManifestBlockSize / 8 : 0;
    return block.size() + line_->size() + spare < kManifestBlockSize;
  }

  text::LineReader& lines_;
  checksums::ManifestFrame& frame_;
  std::optional<std::string_view> line_;
};

}  // namespace

bool stays_inside(std::string_view path) {
  for (size_t start = 0; start <= path.size();) {
    const std::string_view part = path.substr(start, path.find('/', start) - start);
    if (part.empty() || part == "." || part == "..") return false;
    start += part.size() + 1;
  }
  return true;
}

std::vector<std::string> checked_exclusions(std::vector<std::string> patterns) {
  std::ranges::sort(patterns);
  patterns.erase(std::unique(patterns.begin(), patterns.end()), patterns.end());
  const auto is_too_long = [](const std::string& pattern) {
    return pattern.size() > MANYLANE_MAX_PATTERN_SIZE;
  };
  if (patterns.size() > MANYLANE_MAX_PATTERNS || std::ranges::any_of(patterns, is_too_long)) {
    throw Error(MANYLANE_ERROR_LIMIT,
                "a manifest excludes at most " + std::to_string(MANYLANE_MAX_PATTERNS) +
                    " patterns, of " + std::to_string(MANYLANE_MAX_PATTERN_SIZE) + " bytes each");
  }
  for (const std::string& pattern : patterns) (void)text::Glob(pattern);
  return patterns;
}

Manifest read_manifest(text::LineReader& lines, std::string_view key, runtime::Progress& progress,
                       const runtime::Options& options) {
  checksums::ManifestFrame frame(lines.name(), key, options);
  BlockReader reader(lines, frame);
  ManifestBody body;
  // The hash takes one core and longer than the reading, so each block is hashed as the next is
  // read.
  const auto read = [&](std::string& block) {
    progress.advance(0);
    block = reader.next();
    return !reader.at_end();
  };
  const auto hash = [&](std::string& block) { frame.hash(body.emplace_back(std::move(block))); };
  runtime::Pipeline{lesser<size_t>(options.thread_count(), 2), 4, progress}.run<std::string>(read,
                                                                                             hash);
  frame.authenticate();

  Manifest manifest =
      parse_manifest(std::move(body), lines.name(), progress, options.thread_count());
  manifest.fingerprint = frame.fingerprint();
  return manifest;
}

Manifest read_manifest(os::File file, std::string_view name, std::string_view key,
                       runtime::Progress& progress, const runtime::Options& options) {
  os::Reader reader(std::move(file), name, {progress.tick()});
  text::LineReader lines(reader);
  return read_manifest(lines, key, progress, options);
}

Manifest parse_manifest(ManifestBody body, std::string_view name, runtime::Progress& progress,
                        size_t threads) {
  std::vector<Parser> sections = cut_into_sections(std::move(body), name);
  const Head head = sections.front().take_head();
  std::atomic<size_t> count = 0;
  runtime::parallel_for(sections.size(), threads, [&](size_t i) {
    progress.advance(0);
    count += sections[i].take_entries(head);
  });
  Manifest manifest{head.header};
  manifest.entries.reserve(count);
  for (Parser& section : sections) section.move_entries_to(manifest.entries);
  return manifest;
}

}  // namespace manylane::archive
