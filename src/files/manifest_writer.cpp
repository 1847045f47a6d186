#include "files/manifest_writer.hpp"

#include "files/digits.hpp"
#include "files/list_line.hpp"
#include "files/manifest.hpp"
#include "files/names.hpp"
#include "files/pieces.hpp"

namespace manylane::files {
namespace {

class EntryFormatter {
 public:
  EntryFormatter(std::string_view tag, FunctionRef<void(std::string_view)> write)
      : tag_(tag), write_(write) {}

  void run(std::span<const Entry> entries) {
    for (const Entry& entry : entries) add(entry);
    write_(text_);
  }

 private:
  void add(const Entry& entry) {
    switch (entry.type) {
      case EntryType::file: return add_file(entry);
      case EntryType::special: return add_name(kSpecialMark, entry.path);
      case EntryType::folder: return add_name(kFolderMark, entry.path);
      case EntryType::link:
        add_name(kLinkMark, entry.path);
        return add_name(kTargetMark, entry.target);
    }
  }

  void add_file(const Entry& entry) {
    add_line(kSizeMark, std::to_string(entry.size));
    append_list_line(text_, tag_, entry.digest, entry.path == kDash ? kListedDash : entry.path,
                     MANYLANE_LIST_TAGGED);
    for (uint64_t index = 0; index < piece_count(entry.size); ++index) {
      add_line(kPieceMark, std::to_string(index) + ' ' + to_hex(piece_digest(entry, index)));
    }
  }

  void add_name(std::string_view keyword, std::string_view name) {
    add_line(keyword, '(' + escape(name) + ')');
  }

  void add_line(std::string_view keyword, std::string_view value) {
    text_.append(keyword).append(value) += '\n';
    if (text_.size() < kManifestBlockSize) return;
    write_(text_);
    text_.clear();
  }

  std::string_view tag_;
  FunctionRef<void(std::string_view)> write_;
  std::string text_;
};

}  // namespace

ManifestWriter::ManifestWriter(std::string_view algorithm, std::span<const Entry> entries,
                               std::string_view key, const engine::Options& options)
    : tag_(tag_of(algorithm)), entries_(entries), closing_(key, options) {
  closing_.add(head());
}

void ManifestWriter::hash_up_to(size_t end) {
  const auto hash = [&](std::string_view text) { closing_.add(text); };
  EntryFormatter(tag_, hash).run(entries_.first(end).subspan(hashed_));
  hashed_ = end;
}

const Closing& ManifestWriter::close() {
  hash_up_to(entries_.size());
  return closing_;
}

void ManifestWriter::write_body(FunctionRef<void(std::string_view)> write) const {
  write(head());
  EntryFormatter(tag_, write).run(entries_);
}

std::string ManifestWriter::head() const {
  return std::string(kFirstLine) + '\n' + std::string(kAlgorithmMark) + tag_ + '\n';
}

}  // namespace manylane::files
