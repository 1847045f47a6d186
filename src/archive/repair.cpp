// Verifies, decides what may be mended, and reads each mended file back from the disk.
#include <algorithm>
#include <map>

#include "archive/lineage.hpp"
#include "archive/manifest/writer.hpp"
#include "archive/mender.hpp"
#include "archive/verify.hpp"
#include "scan/status.hpp"
#include "support/utf8.hpp"

namespace manylane::archive {
namespace {

using Faults = std::map<const Entry*, std::vector<Finding>>;

class Repair {
 public:
  Repair(Verification& check, const runtime::Options& options)
      : check_(check),
        inventory_(check.inventory()),
        options_(options),
        progress_(options),
        mender_(check.request(), inventory_.root, check.contents().algorithm, progress_, options) {}

  // Another patient's study has the same names and sizes, and none of the same contents.
  void require_right_folder(const Faults& faults) const {
    const std::vector<Entry>& entries = inventory_.sealed.entries;
    const auto is_file = [](const Entry& entry) {
      return entry.type == FileType::file && entry.size > 0;
    };
    if (options_.has(MANYLANE_FORCE) || !inventory_.only.is_empty() ||
        std::ranges::count_if(entries, is_file) < 2)
      return;
    bool has_strangers = false;
    for (const Entry& sealed : entries) {
      if (!is_file(sealed)) continue;
      const auto own = faults.find(&sealed);
      if (own == faults.end() || check_.state().find(sealed).modified) return;
      const Finding& fault = own->second.front();
      if (fault.kind == MANYLANE_FINDING_MISSING) continue;
      if (fault.kind != MANYLANE_FINDING_CHANGED || is_partly_intact(fault, sealed)) return;
      has_strangers = true;
    }
    if (has_strangers) throw wrong_folder(check_.request().folder);
  }

  // Restoring the old name would make the damaged file under the new one look unrelated.
  void find_moved_and_changed(const Faults& faults, std::span<const Entry* const> added) {
    std::vector<const Entry*> missing;
    for (const auto& [sealed, own] : faults) {
      if (own.front().kind == MANYLANE_FINDING_MISSING) missing.push_back(sealed);
    }
    for (const auto& [old, file] : find_relatives(missing, added, check_.state()))
      successors_.emplace(old, file);
  }

  // Returns what is to be said about the entry in place of `faults`.
  std::vector<Finding> mend(const Entry& sealed, std::vector<Finding> faults) {
    const Entry* found = check_.comparison().found_for(sealed);
    try {
      require_mendable(sealed, found);
      if (sealed.type == FileType::file) return mend_file(sealed, found);
      mender_.mend_other(sealed, found);
      return {{MANYLANE_FINDING_REPAIRED, sealed.path}};
    } catch (const Error& error) {
      if (error.status() == MANYLANE_ERROR_CANCELLED) throw;
      for (Finding& fault : faults) {
        if (fault.detail == error.what()) fault.detail.clear();
        fault.detail += (fault.detail.empty() ? "not repaired: " : "; not repaired: ") +
                        std::string(error.what());
      }
      return faults;
    }
  }

 private:
  void require_mendable(const Entry& sealed, const Entry* found) const {
    const auto refuse = [](const char* reason) { return Error(MANYLANE_ERROR_STATE, reason); };
    if (sealed.type == FileType::special)
      throw refuse("a FIFO, socket or device cannot be made again");
    const std::string objection =
        inventory_.root.folder().objection_to(found != nullptr ? found->path : sealed.path);
    if (!objection.empty()) throw refuse(objection.c_str());
    if (found != nullptr ? found->type != sealed.type
                         : inventory_.root.folder().link_status(sealed.path.c_str()).has_value()) {
      throw refuse("something else has its name, and nothing is deleted");
    }
    const bool is_asked_for = options_.has(MANYLANE_FORCE) || inventory_.only.names(sealed.path);
    if (const auto moved = successors_.find(&sealed); moved != successors_.end() && !is_asked_for) {
      throw Error(MANYLANE_ERROR_STATE,
                  "it may have moved to " + printable(moved->second->path) +
                      " and changed; move that back, or name this with --only");
    }
    if (found == nullptr) return;
    if (found->links == os::Links::follow) throw refuse("it lies behind a symbolic link");
    if (found->failure && found->failure.os_error != EIO) throw refuse("it must be readable first");
    if (may_be_edited(sealed, *found) && !is_asked_for) {
      throw refuse("it may have been edited; name it with --only, or give --force");
    }
  }

  [[nodiscard]] bool may_be_edited(const Entry& sealed, const Entry& found) const {
    if (sealed.type != FileType::file) return true;
    const Record record = check_.state().find(sealed);
    if (record.modified) return *record.modified != found.stamp.modified;
    return record.is_newer || !inventory_.manifest_status ||
           is_later(found.stamp.modified, inventory_.manifest_status->stamp.modified);
  }

  std::vector<Finding> mend_file(const Entry& sealed, const Entry* found) {
    const Mender::Result result =
        mender_.mend_file(sealed, found, check_.state().find(sealed).modified);
    std::vector<Finding> findings;
    if (!options_.has(MANYLANE_DRY_RUN)) {
      findings = read_back(sealed, found != nullptr ? found->path : sealed.path);
    } else if (!result.is_whole) {
      findings.push_back({MANYLANE_FINDING_CHANGED, sealed.path});
    }
    std::erase_if(findings, [](const Finding& finding) { return !finding.is_fault(); });
    for (Finding& fault : findings) {
      if (!result.is_whole) fault.detail = "no copy has the rest intact";
    }
    findings.push_back({MANYLANE_FINDING_REPAIRED,
                        sealed.path,
                        findings.empty() ? "" : "in part",
                        {},
                        result.mended});
    return findings;
  }

  std::vector<Finding> read_back(const Entry& sealed, const std::string& path) {
    Entry file{.path = path};
    const Contents contents{
        inventory_.root.folder(), check_.contents().algorithm, Purpose::verify_disk, {&file}};
    scan::read_status(contents.files, contents.folder, progress_, options_);
    file.digest = sealed.digest;
    contents.hash([](const Entry& /*file*/) {}, progress_, options_);
    std::vector<Finding> findings = compare(sealed, file);
    check_.state().note_check(sealed, file, findings);
    check_.state().save();
    return findings;
  }

  Verification& check_;
  const Inventory& inventory_;
  const runtime::Options& options_;
  runtime::Progress progress_;
  Mender mender_;
  std::map<const Entry*, const Entry*> successors_;
};

}  // namespace

Report repair(Request request, const runtime::Options& options) {
  if (request.copies.empty()) refuse_argument("name at least one copy to repair from");
  for (const std::string& copy : request.copies) (void)os::Folder(copy);
  const auto lock = lock_manifest(request.manifest, options);
  runtime::Options checking = options;
  checking.flags &= ~unsigned{MANYLANE_CACHED | MANYLANE_SALVAGE};
  Verification check(std::move(request), checking);
  Report report = check.run(checking);

  // New files are for an update to take in, and a moved one is not lost.
  Faults faults;
  std::vector<const Entry*> added;
  for (Finding& finding : std::exchange(report.findings, {})) {
    const Entry* sealed = scan::find_entry(check.inventory().sealed.entries, finding.path);
    if (finding.kind == MANYLANE_FINDING_ADDED) {
      added.push_back(scan::find_entry(check.inventory().found, finding.path));
    } else if (sealed != nullptr && finding.is_fault() && finding.kind != MANYLANE_FINDING_MOVED) {
      faults[sealed].push_back(std::move(finding));
    } else {
      report.findings.push_back(std::move(finding));
    }
  }
  Repair repair(check, options);
  repair.require_right_folder(faults);
  repair.find_moved_and_changed(faults, added);
  // Links come last, since Windows must be told whether one leads to a folder.
  for (const bool mends_links : {false, true}) {
    for (auto& [sealed, own] : faults) {
      if ((sealed->type == FileType::link) != mends_links) continue;
      std::ranges::move(repair.mend(*sealed, std::move(own)), std::back_inserter(report.findings));
    }
  }
  sort_findings(report.findings);
  return report;
}

}  // namespace manylane::archive
