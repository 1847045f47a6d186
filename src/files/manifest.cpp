#include "files/manifest.hpp"

#include "files/digits.hpp"
#include "files/envelope.hpp"
#include "files/list_line.hpp"
#include "files/names.hpp"
#include "files/pieces.hpp"

namespace manylane::files {
namespace {

constexpr std::string_view kAlgorithm = "# algorithm ";
constexpr std::string_view kPiece = "# piece ";
constexpr std::string_view kFolder = "# folder ";
constexpr std::string_view kLink = "# link ";
constexpr std::string_view kTarget = "# target ";
constexpr std::string_view kSpecial = "# special ";

// A tool that checks lists would take a bare "-" for standard input.
constexpr std::string_view kDash = "-";
constexpr std::string_view kListedDash = "./-";

constexpr size_t kBlockSize = size_t{256} << 10;

class Writer {
 public:
  Writer(std::string_view algorithm, std::string_view key,
         FunctionRef<void(std::string_view)> write, const engine::Options& options)
      : tag_(tag_of(algorithm)), closing_(key, options), write_(write) {
    add_line(kFirstLine, {});
    add_line(kAlgorithm, tag_);
  }

  void add(const Entry& entry) {
    switch (entry.type) {
      case EntryType::file: return add_file(entry);
      case EntryType::special: return add_name(kSpecial, entry.path);
      case EntryType::folder: return add_name(kFolder, entry.path);
      case EntryType::link: add_name(kLink, entry.path); return add_name(kTarget, entry.target);
    }
  }

  std::string close() {
    closing_.add(text_);
    write_(text_ + closing_.line() + '\n');
    return closing_.fingerprint();
  }

 private:
  void add_file(const Entry& entry) {
    add_line(kSizeMark, std::to_string(entry.size));
    append_list_line(text_, tag_, entry.digest, entry.path == kDash ? kListedDash : entry.path,
                     MANYLANE_LIST_TAGGED);
    for (uint64_t index = 0; index < piece_count(entry.size); ++index) {
      add_line(kPiece, std::to_string(index) + ' ' + to_hex(piece_digest(entry, index)));
    }
  }

  void add_name(std::string_view keyword, std::string_view name) {
    add_line(keyword, '(' + escape(name) + ')');
  }

  void add_line(std::string_view keyword, std::string_view value) {
    text_.append(keyword).append(value) += '\n';
    if (text_.size() < kBlockSize) return;
    closing_.add(text_);
    write_(text_);
    text_.clear();
  }

  std::string tag_;
  Closing closing_;
  FunctionRef<void(std::string_view)> write_;
  std::string text_;
};

bool stays_inside(std::string_view path) {
  for (size_t start = 0; start <= path.size();) {
    const std::string_view part = path.substr(start, path.find('/', start) - start);
    if (part.empty() || part == "." || part == "..") return false;
    start += part.size() + 1;
  }
  return true;
}

class Parser {
 public:
  Parser(ManifestBody body, std::string_view name) : later_(std::move(body)), name_(name) {}

  Manifest run() {
    if (!take(kFirstLine).empty()) throw refuse("the first line is not that of a manifest");
    take_algorithm();
    while (has_more()) manifest_.entries.push_back(take_entry());
    return std::move(manifest_);
  }

 private:
  [[nodiscard]] Error refuse(const std::string& reason) const {
    return file_error(MANYLANE_ERROR_FORMAT, name_,
                      "line " + std::to_string(line_) + ": " + reason);
  }

  bool has_more() {
    if (rest_.empty() && !later_.empty()) {
      block_.swap(later_.front());
      later_.pop_front();
      rest_ = block_;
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

  void take_algorithm() {
    tag_ = take(kAlgorithm);
    std::optional<modes::Algorithm> algorithm;
    try {
      algorithm.emplace(tag_);
      algorithm->require_key();
    } catch (const Error&) {
      throw refuse("a manifest cannot use the algorithm " + printable(tag_.substr(0, 64)));
    }
    manifest_.algorithm = algorithm->name;
    digest_size_ = algorithm->digest_size;
  }

  Entry take_entry() {
    Entry entry;
    if (rest_.starts_with(kFolder)) {
      entry = {.path = checked(take_name(kFolder)), .type = EntryType::folder};
    } else if (rest_.starts_with(kSpecial)) {
      entry = {.path = checked(take_name(kSpecial)), .type = EntryType::special};
    } else if (rest_.starts_with(kLink)) {
      entry = {.path = checked(take_name(kLink)), .type = EntryType::link};
      entry.target = take_name(kTarget);
    } else {
      take_file(entry);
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

  void take_file(Entry& entry) {
    const std::optional<uint64_t> size = from_decimal(take(kSizeMark));
    if (!size || *size > INT64_MAX) throw refuse("expected a size");
    entry.size = *size;

    std::optional<ListLine> line = parse_list_line(take({}));
    if (!line || line->tag != tag_ || line->digest.size() != digest_size_) {
      throw refuse("expected a " + tag_ + " checksum line");
    }
    entry.path = checked(line->name == kListedDash ? std::string(kDash) : std::move(line->name));
    entry.digest = std::move(line->digest);

    for (uint64_t index = 0; index < piece_count(entry.size); ++index) {
      const std::string digest =
          from_hex(take(std::string(kPiece) + std::to_string(index) + ' ')).value_or("");
      if (digest.size() != kPieceDigestSize) throw refuse("expected a piece's digest");
      entry.pieces += digest;
    }
  }

  [[nodiscard]] std::string checked(std::string path) const {
    if (path.size() > MANYLANE_MAX_PATH_SIZE) {
      throw kPathTooLong.error(name_);
    }
    if (!stays_inside(path)) {
      throw refuse("the path " + printable(path) + R"( is absolute, or has ".." or "." in it)");
    }
    if (!manifest_.entries.empty() && path <= manifest_.entries.back().path) {
      throw refuse("the path " + printable(path) + " is out of order, or is there twice");
    }
    return path;
  }

  ManifestBody later_;
  std::string block_;
  std::string_view rest_;  // of the block
  std::string_view name_;
  uint64_t line_ = 0;
  std::string tag_;
  size_t digest_size_ = 0;
  Manifest manifest_;
};

}  // namespace

std::string write_manifest(std::string_view algorithm, std::span<const Entry> entries,
                           std::string_view key, FunctionRef<void(std::string_view)> write,
                           const engine::Options& options) {
  Writer writer(algorithm, key, write, options);
  for (const Entry& entry : entries) writer.add(entry);
  return writer.close();
}

ManifestText read_manifest(LineReader& lines, std::string_view key,
                           const engine::Options& options) {
  Envelope envelope(lines.name(), key, options);
  ManifestBody body;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!envelope.add(*line)) continue;
    if (body.empty() || body.back().size() + line->size() >= kBlockSize) {
      body.emplace_back().reserve(kBlockSize);
    }
    body.back().append(*line) += '\n';
  }
  envelope.authenticate();
  return {std::move(body), envelope.fingerprint()};
}

Manifest parse_manifest(ManifestBody body, std::string_view name) {
  return Parser(std::move(body), name).run();
}

}  // namespace manylane::files
