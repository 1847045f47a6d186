#include <algorithm>
#include <climits>
#include <cstdlib>

#include "files/beneath.hpp"
#include "files/key_file.hpp"
#include "files/manifest_writer.hpp"
#include "files/output.hpp"
#include "files/path_parts.hpp"
#include "files/pieces.hpp"
#include "files/plan.hpp"
#include "files/survey.hpp"
#include "files/text.hpp"

namespace manylane::files {
namespace {

// Fails before hours of reading rather than after them. A FIFO would take the trial for the end.
void try_writing(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) return;
  const Output trial(path);
}

bool starts_as_manifest(const std::string& path) {
  const Descriptor file = open_file(path.c_str(), O_RDONLY);
  std::string raw(4 * kManifestMark.size(), '\0');
  raw.resize(read_full(file.get(), raw.data(), raw.size(), path) / 2 * 2);
  std::string text;
  if (raw.size() >= kManifestMark.size()) TextDecoder().decode(raw, text, path);
  return text.starts_with(kManifestMark);
}

// A slip in the manifest's name must not cost the folder one of its files.
void refuse_to_replace_contents(const std::string& manifest, const std::string& absolute_folder) {
  char target[PATH_MAX];
  struct stat status {};
  if (realpath(manifest.c_str(), target) == nullptr || stat(target, &status) != 0) return;
  if (!S_ISREG(status.st_mode) || status.st_size == 0) return;
  const std::string inside = absolute_folder == "/" ? absolute_folder : absolute_folder + "/";
  if (!std::string_view(target).starts_with(inside)) return;
  if (starts_as_manifest(manifest)) return;
  throw file_error(
      MANYLANE_ERROR_ARGUMENT, manifest,
      "is one of the files to be sealed, not an earlier manifest; choose another name");
}

bool is_listed_alike(const Entry& before, const Entry& after) {
  return before.path == after.path && before.type == after.type && before.target == after.target;
}

class SealPlan final : public Plan {
 public:
  SealPlan(const std::string& folder, const std::string& manifest, std::string_view name,
           std::string_view key, const engine::Options& options)
      : Plan(folder, manifest), manifest_(manifest), key_(key.size()) {
    key_.text = key;
    const modes::Algorithm algorithm(name);
    if (algorithm.has(MANYLANE_TRAIT_KEYED)) {
      throw Error(MANYLANE_ERROR_ARGUMENT,
                  "a manifest lists plain digests, not " + algorithm.name +
                      ": a key authenticates the manifest as a whole, under any of them");
    }
    refuse_to_replace_contents(manifest, absolute_folder());
    try_writing(manifest);
    engine::Progress listing(options);
    entries_ = survey_folder(listing, options);
    std::vector<Entry*> files;
    for (Entry& entry : entries_) {
      if (entry.failure) throw entry.failure.error(join_path(folder, entry.path));
      if (entry.type == EntryType::file) files.push_back(&entry);
    }
    schedule(algorithm, std::move(files));
  }

 private:
  [[nodiscard]] Error changed(const Entry& entry) const {
    return file_error(MANYLANE_ERROR_FILE_CHANGED, join_path(folder(), entry.path),
                      "changed while the folder was being sealed");
  }

  [[nodiscard]] Error cannot_check(const Entry& entry, Failure failure) const {
    const int cause = failure.os_error;
    const bool is_gone = cause == ENOENT || cause == ENOTDIR || cause == ELOOP;
    return is_gone ? changed(entry) : failure.error(join_path(folder(), entry.path));
  }

  void check(const Entry& file) const override {
    if (file.failure) throw file.failure.error(join_path(folder(), file.path));
    if (file.size != file.stamp.size ||
        file.pieces.size() != piece_count(file.size) * kPieceDigestSize) {
      throw changed(file);
    }
  }

  // Hashes the manifest up to the first file that waits for a second pass; conclude does the rest.
  void settle(const Entry& file, const engine::Options& options) override {
    constexpr size_t kEntriesToHash = 256;
    while (entries_[settled_].type != EntryType::file) ++settled_;
    if (&entries_[settled_] != &file) return;
    ++settled_;
    if (!early_writer_) early_writer_ = new_writer(options);
    if (settled_ - early_writer_->hashed() >= kEntriesToHash) early_writer_->hash_up_to(settled_);
  }

  [[nodiscard]] std::unique_ptr<ManifestWriter> new_writer(const engine::Options& options) const {
    return std::make_unique<ManifestWriter>(algorithm().name, entries_, key_.text, options);
  }

  void require_same_names(engine::Progress& progress, const engine::Options& options) const {
    std::vector<uint8_t> is_seen(entries_.size());
    const auto tick_off = [&](const Entry& entry) {
      const auto before = std::ranges::lower_bound(entries_, entry.path, {}, &Entry::path);
      if (before == entries_.end() || !is_listed_alike(*before, entry)) return false;
      is_seen[before - entries_.begin()] = 1;
      return true;
    };
    const Entry* first_change = nullptr;
    const std::vector<Entry> now = list_names(progress, options, tick_off);
    for (const Entry& entry : now) {
      if (entry.failure) throw cannot_check(entry, entry.failure);
      if (!tick_off(entry) && first_change == nullptr) first_change = &entry;
    }
    if (const auto unseen = std::ranges::find(is_seen, 0); unseen != is_seen.end()) {
      const Entry& gone = entries_[unseen - is_seen.begin()];
      if (first_change == nullptr || gone.path < first_change->path) first_change = &gone;
    }
    if (first_change != nullptr) throw changed(*first_change);
  }

  // A stamp shows a write at any moment since the first listing.
  void require_same_stamps(std::span<const Entry> entries) const {
    StatusReader reader(root());
    for (const Entry& entry : entries) {
      if (entry.type != EntryType::file) continue;
      struct stat status {};
      if (!reader.read(entry.path, status)) throw cannot_check(entry, Failure::from_errno());
      if (Stamp(status) != entry.stamp) throw changed(entry);
    }
  }

  // Checks the names and the stamps, and meanwhile hashes and writes the manifest's body.
  void require_unchanged(ManifestWriter& writer, Output& output, engine::Progress& progress,
                         const engine::Options& options) const {
    enum Job : size_t { kNames, kHash, kBody, kFirstStamps };
    const size_t groups = divide_up(entries_.size(), kStatusGroup);
    const auto run = [&](size_t job) {
      if (job == kNames) return require_same_names(progress, options);
      if (job == kHash) return writer.hash_up_to(entries_.size());
      if (job == kBody)
        return writer.write_body([&](std::string_view text) { output.write(text); });
      const auto rest = std::span(entries_).subspan((job - kFirstStamps) * kStatusGroup);
      require_same_stamps(rest.first(lesser(kStatusGroup, rest.size())));
    };
    const engine::Options team = groups > 1 ? options : options.for_worker();
    share_opening(kFirstStamps + groups, progress, team, [&](size_t job, bool is_last_try) {
      try {
        run(job);
        return true;
      } catch (const Error& error) {
        const bool can_repeat = (job == kNames || job >= kFirstStamps) && !is_last_try;
        if (!can_repeat || !Failure::from_errno(error.os_error()).lacked_descriptor()) throw;
        return false;
      }
    });
  }

  Report conclude(engine::Progress& progress, const engine::Options& options) override {
    Output output(manifest_);
    if (const std::optional<std::string> path = output.temporary_path()) omit(*path);
    const std::unique_ptr<ManifestWriter> writer =
        early_writer_ ? std::move(early_writer_) : new_writer(options);
    // A pipe cannot take anything back, so the closing line waits for the checks.
    require_unchanged(*writer, output, progress, options);
    const Closing& closing = writer->close();
    output.write(closing.line() + '\n');

    Report report =
        report_on(entries_, algorithm().name, closing.fingerprint(), !key_.text.empty());
    for (const Entry& entry : entries_) {
      if (entry.type != EntryType::special) continue;
      report.findings.push_back({MANYLANE_FINDING_SPECIAL, entry.path, kSpecialDetail});
    }
    output.commit();
    return report;
  }

  std::string manifest_;
  Secret key_;
  std::vector<Entry> entries_;
  size_t settled_ = 0;  // so many of the first entries will not change again
  std::unique_ptr<ManifestWriter> early_writer_;
};

}  // namespace

std::unique_ptr<Plan> plan_seal(const std::string& folder, const std::string& manifest,
                                std::string_view algorithm, std::string_view key,
                                const engine::Options& options) {
  return std::make_unique<SealPlan>(folder, manifest, algorithm, key, options);
}

}  // namespace manylane::files
