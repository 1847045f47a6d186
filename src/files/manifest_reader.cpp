#include "files/manifest_reader.hpp"

#include <algorithm>

#include "engine/threads.hpp"
#include "files/digits.hpp"
#include "files/envelope.hpp"
#include "files/list_line.hpp"
#include "files/manifest.hpp"
#include "files/names.hpp"
#include "files/pieces.hpp"

namespace manylane::files {
namespace {

bool stays_inside(std::string_view path) {
  for (size_t start = 0; start <= path.size();) {
    const std::string_view part = path.substr(start, path.find('/', start) - start);
    if (part.empty() || part == "." || part == "..") return false;
    start += part.size() + 1;
  }
  return true;
}

struct Head {
  std::string tag;
  std::string algorithm;
  size_t digest_size = 0;
};

// Parses one section: blocks that start with the manifest's first line, or with a file's size.
class Parser {
 public:
  Parser(std::string_view name, uint64_t lines_before) : name_(name), line_(lines_before) {}

  void add(std::string block) { blocks_.push_back(std::move(block)); }

  Head take_head() {
    if (!take(kFirstLine).empty()) throw refuse("the first line is not that of a manifest");
    const std::string tag(take(kAlgorithmMark));
    try {
      const modes::Algorithm algorithm(tag);
      algorithm.require_key();
      return {tag, algorithm.name, algorithm.digest_size};
    } catch (const Error&) {
      throw refuse("a manifest cannot use the algorithm " + printable(tag.substr(0, 64)));
    }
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
    return file_error(MANYLANE_ERROR_FORMAT, name_,
                      "line " + std::to_string(line_) + ": " + reason);
  }

  bool has_more() {
    if (rest_.empty() && next_block_ < blocks_.size()) {
      if (next_block_ > 0) std::string().swap(blocks_[next_block_ - 1]);
      rest_ = blocks_[next_block_++];
    }
    return !rest_.empty();
  }

  // The rest of the next line, which must start with `keyword`. It is valid until the next call.
  std::string_view take(std::string_view keyword) {
    ++line_;
    const std::string_view line = has_more() ? rest_.substr(0, rest_.find('\n')) : rest_;
    rest_.remove_prefix(lesser(line.size() + 1, rest_.size()));
    if (!line.starts_with(keyword)) throw refuse("expected \"" + std::string(keyword) + '"');
    return line.substr(keyword.size());
  }

  Entry take_entry(const Head& head) {
    Entry entry;
    if (rest_.starts_with(kFolderMark)) {
      entry = {.path = checked(take_name(kFolderMark)), .type = EntryType::folder};
    } else if (rest_.starts_with(kSpecialMark)) {
      entry = {.path = checked(take_name(kSpecialMark)), .type = EntryType::special};
    } else if (rest_.starts_with(kLinkMark)) {
      entry = {.path = checked(take_name(kLinkMark)), .type = EntryType::link};
      entry.target = take_name(kTargetMark);
    } else {
      take_file(entry, head);
    }
    return entry;
  }

  std::string take_name(std::string_view keyword) {
    const std::string_view text = take(keyword);
    std::optional<std::string> name;
    if (text.size() > 2 && text.front() == '(' && text.back() == ')') {
      name = unescape(text.substr(1, text.size() - 2));
    }
    if (!name) throw refuse("expected a name in parentheses");
    return std::move(*name);
  }

  void take_file(Entry& entry, const Head& head) {
    const std::optional<uint64_t> size = from_decimal(take(kSizeMark));
    if (!size || *size > INT64_MAX) throw refuse("expected a size");
    entry.size = *size;

    std::optional<ListLine> line = parse_list_line(take({}));
    if (!line || line->tag != head.tag || line->digest.size() != head.digest_size) {
      throw refuse("expected a " + head.tag + " checksum line");
    }
    entry.path = checked(line->name == kListedDash ? std::string(kDash) : std::move(line->name));
    entry.digest = std::move(line->digest);

    for (uint64_t index = 0; index < piece_count(entry.size); ++index) {
      const std::string digest =
          from_hex(take(std::string(kPieceMark) + std::to_string(index) + ' ')).value_or("");
      if (digest.size() != kPieceDigestSize) throw refuse("expected a piece's digest");
      entry.pieces += digest;
    }
  }

  [[nodiscard]] std::string checked(std::string path) {
    if (path.size() > MANYLANE_MAX_PATH_SIZE) {
      throw kPathTooLong.error(name_);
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
  BlockReader(LineReader& lines, Envelope& envelope) : lines_(lines), envelope_(envelope) {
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
    } while (line_ && !envelope_.admit(*line_));
  }

  // A file starts only where its other lines are likely to fit too, so that most blocks end with
  // one.
  [[nodiscard]] bool fits(const std::string& block) const {
    const size_t spare = line_->starts_with(kSizeMark) ? kManifestBlockSize / 8 : 0;
    return block.size() + line_->size() + spare < kManifestBlockSize;
  }

  LineReader& lines_;
  Envelope& envelope_;
  std::optional<std::string_view> line_;
};

// The hash takes one core and longer than the reading, so each block is hashed as the next is read.
ManifestBody read_and_hash(LineReader& lines, Envelope& envelope, engine::Progress& progress,
                           size_t threads) {
  BlockReader reader(lines, envelope);
  ManifestBody body{reader.next()};
  while (!reader.at_end()) {
    progress.advance(0);
    std::string next;
    engine::parallel_for(2, threads, [&](size_t job) {
      if (job == 0) return envelope.hash(body.back());
      next = reader.next();
    });
    body.push_back(std::move(next));
  }
  envelope.hash(body.back());
  return body;
}

}  // namespace

Manifest read_manifest(LineReader& lines, std::string_view key, engine::Progress& progress,
                       const engine::Options& options) {
  Envelope envelope(lines.name(), key, options);
  ManifestBody body = read_and_hash(lines, envelope, progress, options.thread_count());
  envelope.authenticate();
  Manifest manifest =
      parse_manifest(std::move(body), lines.name(), progress, options.thread_count());
  manifest.fingerprint = envelope.fingerprint();
  return manifest;
}

Manifest parse_manifest(ManifestBody body, std::string_view name, engine::Progress& progress,
                        size_t threads) {
  std::vector<Parser> sections = cut_into_sections(std::move(body), name);
  const Head head = sections.front().take_head();
  std::atomic<size_t> count = 0;
  engine::parallel_for(sections.size(), threads, [&](size_t i) {
    progress.advance(0);
    count += sections[i].take_entries(head);
  });
  Manifest manifest{head.algorithm};
  manifest.entries.reserve(count);
  for (Parser& section : sections) section.move_entries_to(manifest.entries);
  return manifest;
}

}  // namespace manylane::files
