#include <algorithm>
#include <climits>
#include <cstdlib>

#include "files/beneath.hpp"
#include "files/envelope.hpp"
#include "files/key_file.hpp"
#include "files/manifest.hpp"
#include "files/output.hpp"
#include "files/path_parts.hpp"
#include "files/pieces.hpp"
#include "files/plan.hpp"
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
    entries_ = survey_folder(options);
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

  void require_same_names(engine::Progress& progress, const engine::Options& options) const {
    const std::vector<Entry> now = list_names(progress, options);
    for (const Entry& entry : now) {
      if (entry.failure) throw cannot_check(entry, entry.failure);
    }
    const auto [before, after] = std::ranges::mismatch(entries_, now, is_listed_alike);
    if (before != entries_.end() && (after == now.end() || before->path <= after->path)) {
      throw changed(*before);
    }
    if (after != now.end()) throw changed(*after);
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

  // Checks the names and the stamps, and calls `meanwhile`, side by side.
  void require_unchanged(FunctionRef<void()> meanwhile, engine::Progress& progress,
                         const engine::Options& options) const {
    const size_t groups = divide_up(entries_.size(), kStatusGroup);
    const auto run = [&](size_t job) {
      if (job == 0) return require_same_names(progress, options);
      if (job == 1) return meanwhile();
      const auto rest = std::span(entries_).subspan((job - 2) * kStatusGroup);
      require_same_stamps(rest.first(lesser(kStatusGroup, rest.size())));
    };
    const engine::Options team = groups > 1 ? options : options.for_worker();
    share_opening(2 + groups, progress, team, [&](size_t job, bool is_last_try) {
      try {
        run(job);
        return true;
      } catch (const Error& error) {
        const bool can_repeat = job != 1 && !is_last_try;
        if (!can_repeat || !Failure::from_errno(error.os_error()).lacked_descriptor()) throw;
        return false;
      }
    });
  }

  Report conclude(engine::Progress& progress, const engine::Options& options) override {
    Output output(manifest_);
    if (const std::optional<std::string> path = output.temporary_path()) omit(*path);
    // A pipe cannot take anything back, so the block with the closing line waits for the checks.
    std::string last_block;
    const auto write = [&](std::string_view block) {
      output.write(last_block);
      last_block = block;
    };
    std::string fingerprint;
    const auto write_all_but_last = [&] {
      fingerprint = write_manifest(algorithm().name, entries_, key_.text, write, options);
    };
    require_unchanged(write_all_but_last, progress, options);
    write({});

    Report report =
        report_on(entries_, algorithm().name, std::move(fingerprint), !key_.text.empty());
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
};

}  // namespace

std::unique_ptr<Plan> plan_seal(const std::string& folder, const std::string& manifest,
                                std::string_view algorithm, std::string_view key,
                                const engine::Options& options) {
  return std::make_unique<SealPlan>(folder, manifest, algorithm, key, options);
}

}  // namespace manylane::files
