#include "archive/manifest/writer.hpp"

#include <manylane/files.h>

#include "checksums/line.hpp"
#include "scan/pieces.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/escapes.hpp"

namespace manylane::archive {

ManifestWriter::ManifestWriter(const Header& header, std::string_view key, Write write,
                               const runtime::Options& options)
    : tag_(checksums::tag_of(header.algorithm)), closing_(key, options), write_(std::move(write)) {
  add_line(checksums::kManifestMark, std::to_string(header.version()));
  add_line(kAlgorithmMark, tag_);
  if (header.follows_links) add_line(kFollowsLinks);
  for (const std::string& pattern : header.exclusions) add_name(kExcludeMark, pattern);
}

void ManifestWriter::add(const Entry& entry) {
  switch (entry.type) {
    case FileType::special: return add_name(kSpecialMark, entry.path);
    case FileType::folder: return add_name(kFolderMark, entry.path);
    case FileType::link:
      add_name(kLinkMark, entry.path);
      return add_name(kTargetMark, entry.target);
    case FileType::file: break;
  }
  add_line(kSizeMark, std::to_string(entry.size));
  checksums::append_list_line(text_, tag_, entry.digest,
                              entry.path == kDash ? kListedDash : entry.path, MANYLANE_LIST_TAGGED);
  for (uint64_t index = 0; index < scan::piece_count(entry.size); ++index) {
    add_line(kPieceMark,
             std::to_string(index) + ' ' + text::to_hex(scan::piece_digest(entry, index)));
  }
}

std::string ManifestWriter::close() {
  flush();
  write_(closing_.line() + '\n');
  return closing_.fingerprint();
}

void ManifestWriter::add_name(std::string_view keyword, std::string_view name) {
  add_line(keyword, '(' + text::escape(name) + ')');
}

// A short block keeps the thread that writes from holding up the ones that read.
void ManifestWriter::add_line(std::string_view keyword, std::string_view value) {
  text_.append(keyword).append(value) += '\n';
  if (text_.size() >= kManifestBlockSize / 4) flush();
}

void ManifestWriter::flush() {
  closing_.add(text_);
  write_(text_);
  text_.clear();
}

ManifestWriter::Write write_to(os::Output& output, runtime::Progress& progress) {
  return [&output, &progress, is_terminal = output.is_terminal()](std::string_view text) {
    output.write(is_terminal ? printable(text, "\\\n") : text, progress.tick());
  };
}

Report write_manifest(const std::string* path, const std::optional<os::Status>& replaced,
                      const Header& header, std::span<const Entry* const> entries,
                      const Request& request, runtime::Progress& progress,
                      const runtime::Options& options) {
  std::optional<os::Output> output;
  if (path != nullptr) output.emplace(*path, replaced, os::Output::Access::usual, progress.tick());
  ManifestWriter writer(
      header, request.key.text,
      output ? write_to(*output, progress) : [](std::string_view /*text*/) {}, options);
  Report report = request.report_on({header});
  for (const Entry* entry : entries) {
    writer.add(*entry);
    report.count(*entry);
  }
  report.fingerprint = writer.close();
  progress.report();
  if (output) output->commit();
  return report;
}

std::unique_ptr<os::Lock> lock_manifest(const std::string& path, const runtime::Options& options) {
  runtime::Progress progress(options);
  return std::make_unique<os::Lock>(path, os::Lock::Use::read, progress.tick());
}

}  // namespace manylane::archive
