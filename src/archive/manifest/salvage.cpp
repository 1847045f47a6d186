// Reading what is left of a damaged manifest.
#include <algorithm>
#include <map>

#include "archive/manifest/reader.hpp"
#include "checksums/line.hpp"
#include "scan/pieces.hpp"
#include "text/digits.hpp"

namespace manylane::archive {
namespace {

// Each line stands by itself, but for a size, a target and pieces, which belong to a neighbour.
class Salvage {
 public:
  void add(std::string_view line) {
    using checksums::marked_name;
    const std::optional<uint64_t> size = std::exchange(size_, std::nullopt);
    const std::optional<std::string> link = std::exchange(link_, marked_name(line, kLinkMark));
    if (line.starts_with(kSizeMark)) {
      size_ = text::from_decimal(line.substr(kSizeMark.size()));
      last_file_ = nullptr;
    } else if (line.starts_with(kPieceMark)) {
      add_piece(line.substr(kPieceMark.size()));
    } else if (line == kFollowsLinks) {
      manifest_.header.follows_links = true;
    } else if (const auto pattern = marked_name(line, kExcludeMark)) {
      add_exclusion(*pattern);
    } else if (const auto folder = marked_name(line, kFolderMark)) {
      manifest_.entries.push_back({.path = *folder, .type = FileType::folder});
    } else if (const auto special = marked_name(line, kSpecialMark)) {
      manifest_.entries.push_back({.path = *special, .type = FileType::special});
    } else if (const auto target = marked_name(line, kTargetMark); target && link) {
      manifest_.entries.push_back({.path = *link, .type = FileType::link, .target = *target});
    } else if (const auto file = checksums::parse_list_line(line); file && !file->tag.empty()) {
      last_file_ = &files_[file->tag].emplace_back(
          Entry{.path = file->name == kListedDash ? std::string(kDash) : file->name,
                .size = size.value_or(0),
                .digest = file->digest});
    }
  }

  Manifest finish(std::string_view name) {
    const auto most =
        std::ranges::max_element(files_, {}, [](const auto& files) { return files.second.size(); });
    if (most == files_.end())
      throw os::file_error(MANYLANE_ERROR_FORMAT, name, "no line of a manifest is left in it");
    const hash::Algorithm algorithm(most->first);
    algorithm.require_fit_for_files();
    manifest_.header.algorithm = algorithm.name;
    std::vector<Entry>& entries = manifest_.entries;
    for (Entry& file : most->second) {
      if (file.digest.size() == algorithm.digest_size) entries.push_back(std::move(file));
    }
    std::erase_if(entries, [](const Entry& entry) { return !stays_inside(entry.path); });
    std::ranges::stable_sort(entries, {}, &Entry::path);
    const auto is_double = [](const Entry& a, const Entry& b) { return a.path == b.path; };
    entries.erase(std::unique(entries.begin(), entries.end(), is_double), entries.end());
    return std::move(manifest_);
  }

 private:
  void add_piece(std::string_view text) {
    constexpr uint64_t kLongestGap = 64;
    const std::optional<uint64_t> index = text::from_decimal(text::take_until(text, ' '));
    const std::string digest = text::from_hex(text).value_or("");
    if (last_file_ == nullptr || !index || digest.size() != scan::kPieceDigestSize) return;
    std::string& pieces = last_file_->pieces;
    if (*index - pieces.size() / digest.size() > kLongestGap) return;
    pieces.resize(*index * digest.size());
    pieces += digest;
  }

  void add_exclusion(const std::string& pattern) {
    std::vector<std::string> patterns = manifest_.header.exclusions;
    patterns.push_back(pattern);
    try {
      manifest_.header.exclusions = checked_exclusions(std::move(patterns));
    } catch (const Error&) {
      return;  // the line is damaged too
    }
  }

  Manifest manifest_;
  std::map<std::string, std::vector<Entry>> files_;  // by tag
  Entry* last_file_ = nullptr;
  std::optional<uint64_t> size_;
  std::optional<std::string> link_;
};

}  // namespace

Manifest salvage_manifest(const text::LineReader::Read& read, std::string_view name) {
  // A lost sector reads as NULs, which only UTF-16 has otherwise.
  std::optional<bool> is_utf16;
  const auto read_without_nuls = [&](char* buffer, size_t size) {
    const std::span<char> text(buffer, read(buffer, size));
    if (!is_utf16) is_utf16 = text.size() >= 2 && static_cast<uint8_t>(text[0] & text[1]) == 0xFE;
    if (!*is_utf16) std::ranges::replace(text, '\0', '\n');
    return text.size();
  };
  text::LineReader lines(read_without_nuls, name);
  Salvage salvage;
  while (const std::optional<std::string_view> line = lines.next()) salvage.add(*line);
  return salvage.finish(name);
}

Manifest salvage_manifest(const std::string& path, runtime::Progress& progress) {
  os::Reader reader(os::open_input(path.c_str()), path, {progress.tick()});
  return salvage_manifest(std::bind_front(&os::Reader::read, &reader), path);
}

}  // namespace manylane::archive
