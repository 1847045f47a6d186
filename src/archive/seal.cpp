#include <algorithm>

#include "archive/companions.hpp"
#include "archive/comparison.hpp"
#include "archive/inventory.hpp"
#include "archive/manifest/reader.hpp"
#include "archive/manifest/writer.hpp"
#include "archive/state/state.hpp"
#include "os/path.hpp"
#include "runtime/threads.hpp"
#include "scan/status.hpp"
#include "support/utf8.hpp"

namespace manylane::archive {
namespace {

constexpr size_t kFilesWorthAThread = 1000;

hash::Algorithm plain_algorithm(std::string_view name) {
  hash::Algorithm algorithm(name);
  if (algorithm.has(MANYLANE_TRAIT_KEYED)) {
    refuse_argument("a manifest lists plain digests, not " + algorithm.name +
                    ": a key authenticates the manifest as a whole, under any of them");
  }
  algorithm.require_fit_for_files();
  return algorithm;
}

std::string summary_of(std::span<const Finding> losses) {
  constexpr size_t kMostNamed = 5;
  std::string text;
  for (const Finding& loss : losses.first(lesser(losses.size(), kMostNamed))) {
    text += (text.empty() ? "" : ", ") + printable(loss.path) + " is " + loss.kind_name();
  }
  if (losses.size() <= kMostNamed) return text;
  return text + ", and " + std::to_string(losses.size() - kMostNamed) + " more";
}

class Seal final : public Job {
 public:
  Seal(Request request, const runtime::Options& options)
      : request_(std::move(request)),
        is_forced_(options.has(MANYLANE_FORCE)),
        root_(request_.folder),
        contents_{root_.folder(), plain_algorithm(request_.algorithm), Purpose::seal},
        lock_(request_.is_plan ? nullptr : lock_manifest(request_.manifest, options)),
        state_(request_, root_.folder(), options) {
    if (options.has(MANYLANE_DRY_RUN)) refuse_argument("a seal has no dry run");
    runtime::Progress progress(options);
    open_output(progress, options);
    walk(progress, options);
    state_.resume(contents_);
  }

  [[nodiscard]] const Contents& contents() const override { return contents_; }

  // The closing line's hash takes one core, so it runs while later files are still being read.
  Report run(const runtime::Options& options) override {
    runtime::Progress progress(options);
    begin_writing(progress, options);
    const auto write = [&](const Entry& file) { write_entries(&file - entries_.data() + 1); };
    state_.hash(contents_, write, progress, options);
    return close(progress, options);
  }

  Report finish(runtime::Progress& progress, const runtime::Options& options) override {
    if (writer_) open_output(progress, options);
    begin_writing(progress, options);
    return close(progress, options);
  }

 private:
  // Fails before hours of reading rather than after them.
  void open_output(runtime::Progress& progress, const runtime::Options& options) {
    const std::string& path = request_.manifest;
    const std::optional<os::Status> replaced = os::overwritten_by(path);
    earlier_ = read_earlier_manifest(path, replaced, request_.key.text, is_forced_, options);
    output_.emplace(path, replaced, os::Output::Access::usual, progress.tick());
    omit_manifest(root_, path, earlier_.entries);
    if (const std::optional<std::string> temporary = output_->temporary_path())
      root_.omit(*temporary);
  }

  void walk(runtime::Progress& progress, const runtime::Options& options) {
    const scan::OutsideLinks links = links_after(earlier_, options);
    const bool keeps_exclusions = request_.exclude.empty() && !is_forced_;
    header_ = {
        contents_.algorithm.name, links.choice == scan::OutsideLinks::follow,
        keeps_exclusions ? earlier_.header.exclusions : checked_exclusions(request_.exclude)};
    root_.excludes = exclusion_test(header_);

    entries_ = list_folder(root_, links, progress, options);
    for (const Entry& entry : entries_) {
      if (entry.failure) throw entry.failure.error(path_of(entry));
    }
    contents_.files = files_ = scan::files_among(entries_);
  }

  void begin_writing(runtime::Progress& progress, const runtime::Options& options) {
    writer_.emplace(header_, request_.key.text, write_to(*output_, progress), options);
    written_ = 0;
  }

  // A pipe cannot take anything back, so the closing line waits for the checks.
  Report close(runtime::Progress& progress, const runtime::Options& options) {
    write_entries(entries_.size());
    if (!earlier_.entries.empty() && !is_forced_) require_still_matching(progress, options);

    Report report = request_.report_on({header_});
    for (const Entry& entry : entries_) {
      report.count(entry);
      if (entry.type != FileType::special) continue;
      report.findings.push_back({MANYLANE_FINDING_SPECIAL, entry.path, kSpecialDetail});
    }
    // The check changes only the entries' failures, which the notes do not look at.
    const auto check_or_note = [&](size_t job) {
      if (job == 0) return require_unchanged(progress, options);
      warn_of_unportable_names(entries_, nullptr, report);
      for (const Entry* file : files_) state_.note_match(*file);
    };
    runtime::parallel_for(2, files_.size() < kFilesWorthAThread ? 1 : options.thread_count(),
                          check_or_note, &progress);
    report.fingerprint = writer_->close();
    if (!earlier_.fingerprint.empty() && earlier_.fingerprint != report.fingerprint)
      warn_of_old_signature(request_.manifest, report);
    sort_findings(report.findings);
    progress.report();
    output_->commit();
    state_.save_finished(files_);
    return report;
  }

  void write_entries(size_t end) {
    for (; written_ < end; ++written_) {
      const Entry& entry = entries_[written_];
      if (entry.failure) throw entry.failure.error(path_of(entry));
      if (entry.type == FileType::file && !is_whole(entry)) throw changed(entry);
      writer_->add(entry);
    }
  }

  // Replacing a manifest that the folder no longer matches would bless the damage, and destroy the
  // evidence. Files may have moved.
  void require_still_matching(runtime::Progress& progress, const runtime::Options& options) {
    // Another algorithm's digests say nothing, so the files are read again under the manifest's.
    std::vector<Entry> copies;
    if (earlier_.header.algorithm != header_.algorithm) copies = entries_;
    for (Entry& copy : copies) copy.pieces = copy.digest = {};
    Comparison comparison(earlier_.entries, copies.empty() ? entries_ : copies);
    if (!copies.empty()) {
      comparison.copy_expected_digests();
      const Contents again{root_.folder(), hash::Algorithm(earlier_.header.algorithm),
                           Purpose::seal, comparison.files_to_read()};
      again.hash([](const Entry& /*file*/) {}, progress, options);
    }

    const std::vector<Finding> losses = comparison.losses();
    if (losses.empty()) return;
    throw os::not_replaced(
        request_.manifest,
        "the folder no longer matches this manifest (" + summary_of(losses) +
            "): use update to take in new files alone, or give --force to replace it all the same");
  }

  // A stamp shows a write at any moment since the walk.
  void require_unchanged(runtime::Progress& progress, const runtime::Options& options) {
    require_same_names(progress, options);
    scan::check_unchanged(files_, root_.folder(), progress, options);
    for (const Entry* file : files_) {
      if (file->failure) throw cannot_check(*file);
    }
  }

  void require_same_names(runtime::Progress& progress, const runtime::Options& options) const {
    std::vector<uint8_t> is_seen(entries_.size());
    const auto tick_off = [&](const Entry& entry) {
      const Entry* before = scan::find_entry(entries_, entry.path);
      if (before == nullptr || before->type != entry.type || before->target != entry.target)
        return false;
      is_seen[before - entries_.data()] = 1;
      return true;
    };
    std::vector<Entry> now = scan::walk(root_, progress, options, tick_off);
    if (header_.follows_links) {
      scan::resolve_links(now, root_, {scan::OutsideLinks::follow, entries_}, progress, options);
    }
    const Entry* first_change = nullptr;
    for (const Entry& entry : now) {
      if (entry.failure) throw cannot_check(entry);
      if (!tick_off(entry) && first_change == nullptr) first_change = &entry;
    }
    if (const auto unseen = std::ranges::find(is_seen, 0); unseen != is_seen.end()) {
      const Entry& gone = entries_[unseen - is_seen.begin()];
      if (first_change == nullptr || gone.path < first_change->path) first_change = &gone;
    }
    if (first_change != nullptr) throw changed(*first_change);
  }

  [[nodiscard]] std::string path_of(const Entry& entry) const {
    return os::join_path(root_.path(), entry.path);
  }

  [[nodiscard]] Error changed(const Entry& entry) const {
    return os::file_error(MANYLANE_ERROR_FILE_CHANGED, path_of(entry),
                          "changed while the folder was being sealed");
  }

  [[nodiscard]] Error cannot_check(const Entry& entry) const {
    const int cause = entry.failure.os_error;
    const bool has_changed = cause == 0 || cause == ENOENT || cause == ENOTDIR || cause == ELOOP;
    return has_changed ? changed(entry) : entry.failure.error(path_of(entry));
  }

  Request request_;
  bool is_forced_;
  scan::Root root_;
  Contents contents_;  // without what an interrupted run has hashed
  std::unique_ptr<os::Lock> lock_;
  State state_;
  Manifest earlier_;  // blank if there is none
  Header header_;
  std::vector<Entry> entries_;
  std::vector<Entry*> files_;

  std::optional<os::Output> output_;
  std::optional<ManifestWriter> writer_;
  size_t written_ = 0;
};

}  // namespace

std::unique_ptr<Job> begin_seal(Request request, const runtime::Options& options) {
  return std::make_unique<Seal>(std::move(request), options);
}

}  // namespace manylane::archive
