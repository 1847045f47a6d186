// Takes new and moved files into a manifest. A digest, once recorded, is changed or dropped only
// if the user names it.
#include <algorithm>
#include <map>
#include <set>

#include "archive/companions.hpp"
#include "archive/comparison.hpp"
#include "archive/inventory.hpp"
#include "archive/lineage.hpp"
#include "archive/manifest/writer.hpp"
#include "os/path.hpp"
#include "scan/status.hpp"

namespace manylane::archive {
namespace {

class Update final : public Job {
 public:
  Update(Request request, const runtime::Options& options)
      : request_(std::move(request)),
        is_dry_(options.has(MANYLANE_DRY_RUN)),
        accepted_(request_.accept),
        lock_(request_.is_plan || is_dry_ ? nullptr : lock_manifest(request_.manifest, options)),
        inventory_(request_, options),
        sealed_(inventory_.sealed.entries),
        found_(inventory_.found),
        comparison_(sealed_, inventory_.found),
        state_(request_, inventory_.root.folder(), options),
        contents_{inventory_.root.folder(), hash::Algorithm(inventory_.header.algorithm),
                  Purpose::verify_cached} {
    if (!inventory_.manifest_status) {
      throw os::file_error(MANYLANE_ERROR_ARGUMENT, request_.manifest,
                           "only a regular file can be updated");
    }
    accepted_.require_matches(sealed_, found_);
    if (comparison_.files_to_read().empty()) require_some_match(comparison_.findings());
    for (Entry& entry : inventory_.found) {
      if (entry.failure.cause == scan::Failure::leads_outside ||
          entry.failure.cause == scan::Failure::loops) {
        throw entry.failure.error(os::join_path(request_.folder, entry.path));
      }
      if (entry.type != FileType::file || entry.failure || take_on_trust(entry)) continue;
      if (is_being_written(entry)) entry.failure = {scan::Failure::being_written};
      if (!entry.failure) read_.push_back(&entry);
    }
    contents_.files = read_;
    state_.resume(contents_);
  }

  [[nodiscard]] const Contents& contents() const override { return contents_; }

  Report run(const runtime::Options& options) override {
    runtime::Progress progress(options);
    state_.hash(
        contents_, [](const Entry& /*file*/) {}, progress, options);
    return finish(progress, options);
  }

  Report finish(runtime::Progress& progress, const runtime::Options& options) override {
    scan::check_unchanged(read_, contents_.folder, progress, options);
    for (Entry* file : read_) {
      if (!file->failure && !is_whole(*file)) file->failure = {scan::Failure::changed};
    }
    std::vector<Finding> findings = comparison_.findings();
    join_moved_and_changed(findings);
    for (Finding& finding : findings) decide(finding);
    require_some_match(findings);

    Report report = inventory_.blank;
    const bool is_new_header = inventory_.header != inventory_.sealed.header;
    if (is_new_header && hides_an_entry(findings)) {
      std::erase_if(findings, [](const Finding& finding) {
        return finding.kind != MANYLANE_FINDING_MISSING;
      });
      for (Finding& finding : findings) {
        if (contents_.folder.link_status(finding.path.c_str()))
          finding.detail = "the new options leave it out";
      }
      findings.push_back(
          {MANYLANE_FINDING_NOTICE, request_.manifest,
           "not updated, since the new options would leave out entries that were not accepted"});
    } else {
      const std::vector<const Entry*> entries = merge(findings);
      for (const Entry* file : read_) {
        const auto taken = std::ranges::lower_bound(entries, file->path, {}, &Entry::path);
        if (taken != entries.end() && *taken == file) state_.note_match(*file);
      }
      state_.save();
      if (is_new_header || std::ranges::any_of(findings, changes_manifest)) {
        report = write_manifest(is_dry_ ? nullptr : &request_.manifest, inventory_.manifest_status,
                                inventory_.header, entries, request_, progress, options);
      }
      state_.save_finished(entries);
    }

    report.old_fingerprint = inventory_.sealed.fingerprint;
    report.findings = std::move(findings);
    add_notices(report);
    return report;
  }

 private:
  // A file with the size and the time at which it last matched is not read, so rot in it keeps the
  // digest that will expose it.
  bool take_on_trust(Entry& file) {
    const Entry* sealed = comparison_.sealed_for(file);
    if (sealed == nullptr || sealed->type != FileType::file || sealed->size != file.size)
      return false;
    const Record record = state_.find(*sealed);
    if (record.modified != file.stamp.modified || accepted_.names(file.path)) return false;
    if (!record.faults.empty()) known_damage_.push_back(sealed);
    file.digest = sealed->digest;
    file.pieces = sealed->pieces;
    return true;
  }

  // A slow writer may pause for longer than the file takes to read.
  [[nodiscard]] bool is_being_written(const Entry& file) const {
    return os::is_recent(file.stamp) &&
           contents_.folder.open(file.path, file.links).has_writer().value_or(false);
  }

  [[nodiscard]] const Entry& sealed_at(const Finding& finding) const {
    return *scan::find_entry(sealed_, finding.path);
  }

  // The entry that is there now, for a finding that is changed, accepted or moved.
  [[nodiscard]] const Entry* successor(const Finding& finding) const {
    return finding.new_path.empty() ? comparison_.found_for(sealed_at(finding))
                                    : scan::find_entry(found_, finding.new_path);
  }

  // Otherwise accepting the loss of the old name would bless the damage under the new one.
  void join_moved_and_changed(std::vector<Finding>& findings) const {
    std::vector<const Entry*> missing;
    std::vector<const Entry*> added;
    for (Finding& finding : findings) {
      if (finding.kind == MANYLANE_FINDING_MISSING && !accepted_.names(finding.path))
        missing.push_back(&sealed_at(finding));
      if (finding.kind != MANYLANE_FINDING_ADDED) continue;
      added.push_back(scan::find_entry(found_, finding.path));
      if (added.back()->failure) finding.kind = MANYLANE_FINDING_UNREADABLE;
    }
    const std::vector<Relatives> pairs = find_relatives(missing, added, state_);
    std::map<const Entry*, size_t> origins;
    for (const Relatives& pair : pairs) ++origins[pair.added];
    std::set<std::pair<int, std::string_view>> joined;
    for (const auto& [old, file] : pairs) {
      // Naming a file that has several possible origins does not say which digest may go.
      if (origins[file] > 1 && accepted_.names(file->path)) continue;
      findings.emplace_back(compare(*old, *file).back()).new_path = file->path;
      joined.insert({{MANYLANE_FINDING_MISSING, old->path}, {MANYLANE_FINDING_ADDED, file->path}});
    }
    std::erase_if(findings, [&](const Finding& finding) {
      return joined.contains({finding.kind, finding.path});
    });
  }

  void decide(Finding& finding) {
    if (finding.kind == MANYLANE_FINDING_MISSING && accepted_.covers(finding.path)) {
      finding = {MANYLANE_FINDING_ACCEPTED, finding.path, "missing"};
    }
    if (finding.kind != MANYLANE_FINDING_CHANGED) return;
    const Entry& sealed = sealed_at(finding);
    const Entry& found = *successor(finding);
    const bool are_files = sealed.type == FileType::file && found.type == FileType::file;
    const Record record = are_files ? state_.find(sealed) : Record();
    // Touching a file that is known to have rotted does not make the damage an edit.
    const bool is_rot = record.has_rotted || record.modified == found.stamp.modified;
    const bool is_edited = !are_files || (record.modified && !is_rot);
    const bool is_covered = accepted_.covers(sealed.path) || accepted_.covers(found.path);
    if (accepted_.names(sealed.path) || accepted_.names(found.path) || (is_covered && is_edited)) {
      finding = {MANYLANE_FINDING_ACCEPTED, finding.path, "changed", finding.new_path};
      return;
    }
    finding.is_damaged = is_rot;
    if (is_edited) edited_.insert(finding.path);
    if (is_covered)
      finding.detail = "this may be rot, so --accept must name the file and not its folder";
    // Once the manifest is rewritten, its time would no longer tell a repair of this edit.
    const bool is_newer = is_later(
        found.stamp.modified, inventory_.manifest_status.value_or(os::Status()).stamp.modified);
    if (are_files) state_.note_change(sealed, is_newer, is_rot && finding.new_path.empty());
  }

  // Or the folder may be the mount point of a disk that is not there.
  void require_some_match(std::span<const Finding> findings) const {
    std::set<const Entry*> unmatched;
    for (const Finding& finding : findings) {
      const Entry* sealed = scan::find_entry(sealed_, finding.path);
      if (sealed == nullptr || sealed->type == FileType::folder) continue;
      const bool is_gone =
          finding.kind == MANYLANE_FINDING_MISSING ||
          (finding.kind == MANYLANE_FINDING_ACCEPTED && finding.detail == "missing");
      const bool is_another = finding.kind == MANYLANE_FINDING_CHANGED &&
                              !edited_.contains(finding.path) && !finding.is_damaged &&
                              !is_partly_intact(finding, *sealed) &&
                              (sealed_.size() > 1 || successor(finding)->size != sealed->size);
      if (is_gone || is_another) unmatched.insert(sealed);
    }
    const auto folders =
        static_cast<size_t>(std::ranges::count(sealed_, FileType::folder, &Entry::type));
    if (unmatched.empty() || unmatched.size() + folders < sealed_.size()) return;
    throw wrong_folder(request_.folder);
  }

  // Under the new header, an entry that kept its old lines could never be found again.
  [[nodiscard]] bool hides_an_entry(std::span<const Finding> findings) const {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.kind == MANYLANE_FINDING_MISSING &&
             contents_.folder.link_status(finding.path.c_str());
    });
  }

  static bool changes_manifest(const Finding& finding) {
    return finding.kind == MANYLANE_FINDING_ADDED || finding.kind == MANYLANE_FINDING_MOVED ||
           finding.kind == MANYLANE_FINDING_ACCEPTED || finding.kind == MANYLANE_FINDING_RESPELLED;
  }

  // The folder's entries, but for what is still in doubt, which keeps its old lines.
  [[nodiscard]] std::vector<const Entry*> merge(std::span<const Finding> findings) const {
    std::vector<const Entry*> kept;
    std::vector<bool> is_held_back(found_.size());
    for (const Finding& finding : findings) {
      if (!finding.is_fault() || changes_manifest(finding)) continue;
      const Entry* sealed = scan::find_entry(sealed_, finding.path);
      if (sealed != nullptr) kept.push_back(sealed);
      const Entry* found = sealed != nullptr ? successor(finding) : nullptr;
      if (found != nullptr) is_held_back[found - found_.data()] = true;
    }
    std::ranges::sort(kept);
    std::vector<const Entry*> taken;
    for (const Entry& entry : found_) {
      if (!entry.failure && !is_held_back[&entry - found_.data()]) taken.push_back(&entry);
    }

    std::vector<const Entry*> entries;
    std::ranges::merge(kept, taken, std::back_inserter(entries), {}, &Entry::path, &Entry::path);
    const auto is_double = [](const Entry* a, const Entry* b) { return a->path == b->path; };
    entries.erase(std::unique(entries.begin(), entries.end(), is_double), entries.end());
    std::vector<const Entry*> result;
    std::ranges::copy_if(entries, std::back_inserter(result), [&](const Entry* entry) {
      return entry->type != FileType::folder || !scan::has_entry_below(entries, entry->path);
    });
    return result;
  }

  void add_notices(Report& report) const {
    std::vector<std::string> new_paths;
    for (const Finding& finding : report.findings) {
      if (finding.kind == MANYLANE_FINDING_ADDED) new_paths.push_back(finding.path);
      if (finding.kind == MANYLANE_FINDING_MOVED) new_paths.push_back(finding.new_path);
    }
    for (const Entry* file : known_damage_) {
      report.findings.push_back({MANYLANE_FINDING_NOTICE, file->path,
                                 "verify found damage here, and it has not passed since"});
    }
    std::ranges::sort(new_paths);
    if (!new_paths.empty()) warn_of_unportable_names(found_, &new_paths, report);
    state_.report_trouble(report);
    if (report.fingerprint != report.old_fingerprint)
      warn_of_old_signature(request_.manifest, report);
    sort_findings(report.findings);
  }

  Request request_;
  bool is_dry_;
  Selection accepted_;
  std::unique_ptr<os::Lock> lock_;
  Inventory inventory_;
  std::span<const Entry> sealed_;
  std::span<const Entry> found_;
  Comparison comparison_;
  State state_;
  std::vector<const Entry*> known_damage_;
  std::vector<Entry*> read_;  // by this run, or by one that was interrupted
  Contents contents_;
  std::set<std::string> edited_;
};

}  // namespace

std::unique_ptr<Job> begin_update(Request request, const runtime::Options& options) {
  return std::make_unique<Update>(std::move(request), options);
}

}  // namespace manylane::archive
