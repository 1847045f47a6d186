#include "archive/inventory.hpp"

#include <algorithm>

#include "archive/companions.hpp"
#include "archive/manifest/reader.hpp"
#include "archive/state/journal.hpp"
#include "os/memory.hpp"
#include "os/output.hpp"
#include "runtime/threads.hpp"
#include "scan/status.hpp"
#include "text/glob.hpp"

namespace manylane::archive {
namespace {

using scan::OutsideLinks;

constexpr size_t kManyEntries = 250'000;

// Such a manifest has nothing to say about how its folder is walked.
bool is_version_1(const std::string& path) {
  const std::string expected = std::string(checksums::kManifestMark) + "1\n";
  std::string start(expected.size(), '\0');
  os::Reader(os::open_input(path.c_str()), path, {}).read(start.data(), start.size());
  return start == expected;
}

}  // namespace

std::function<bool(const std::string&, bool)> exclusion_test(const Header& header,
                                                             const Selection* only) {
  if (only != nullptr && only->is_empty()) only = nullptr;
  if (header.exclusions.empty() && only == nullptr) return {};
  const std::vector<text::Glob> globs(header.exclusions.begin(), header.exclusions.end());
  return [globs, only](const std::string& path, bool is_folder) {
    if (only != nullptr && !only->covers(path) && !only->leads_through(path)) return true;
    return std::ranges::any_of(
        globs, [&](const text::Glob& glob) { return glob.matches(path, is_folder); });
  };
}

OutsideLinks links_after(const Manifest& earlier, const runtime::Options& options) {
  if (earlier.header.follows_links) {
    return {OutsideLinks::chosen_by(options, OutsideLinks::follow), earlier.entries};
  }
  if (options.has(MANYLANE_LINKS_FOLLOW)) return {OutsideLinks::follow};
  return {OutsideLinks::chosen_by(options), earlier.entries};
}

std::vector<Entry> list_folder(const scan::Root& root, OutsideLinks links,
                               runtime::Progress& progress, const runtime::Options& options) {
  std::vector<Entry> entries = scan::walk(root, progress, options);
  scan::resolve_links(entries, root, links, progress, options);
  scan::read_status(scan::files_among(entries), root.folder(), progress, options);
  return entries;
}

Error wrong_folder(const std::string& folder) {
  return os::file_error(
      MANYLANE_ERROR_ARGUMENT, folder,
      "nothing in this folder matches the manifest: is it the right one, and is its disk mounted?");
}

Inventory::Inventory(const Request& request, const runtime::Options& options)
    : root(request.folder),
      only(request.only),
      manifest_status(os::overwritten_by(request.manifest)) {
  runtime::Progress progress(options);
  const bool is_walked = read_while_walking(request, progress, options);
  blank = request.report_on(sealed);
  header = sealed.header;
  OutsideLinks links{header.follows_links ? OutsideLinks::follow : OutsideLinks::keep,
                     sealed.entries};
  if (request.command == Command::update) {
    links = links_after(sealed, options);
    header.follows_links = links.choice == OutsideLinks::follow;
    header.exclusions.insert(header.exclusions.end(), request.exclude.begin(),
                             request.exclude.end());
    header.exclusions = checked_exclusions(std::move(header.exclusions));
  }

  if (is_walked) {
    scan::resolve_links(found, root, links, progress, options);
  } else {
    omit_manifest(root, request.manifest, sealed.entries);
    root.excludes = exclusion_test(header, &only);
    found = list_folder(root, links, progress, options);
  }
  if (sealed.entries.size() > kManyEntries) os::release_free_memory();  // the manifest's text
  if (only.is_empty()) return;
  std::erase_if(sealed.entries, [&](const Entry& entry) {
    if (only.covers(entry.path)) return false;
    if (entry.type == FileType::file) keys_left_out.push_back(record_key(entry));
    return true;
  });
  // A folder on the way that cannot be listed explains what is missing below it.
  std::erase_if(found,
                [&](const Entry& entry) { return !only.covers(entry.path) && !entry.failure; });
  only.require_matches(sealed.entries, found);
}

// A long manifest is read while the folder is walked, unless it has a say in the walk or must be
// trusted first. A fault of the manifest stops the walk. Returns false if the walk is still to do.
bool Inventory::read_while_walking(const Request& request, runtime::Progress& progress,
                                   const runtime::Options& options) {
  if (request.command != Command::update && options.has(MANYLANE_SALVAGE)) {
    sealed = salvage_manifest(request.manifest, progress);
    return false;
  }
  const bool is_plain = only.is_empty() && request.exclude.empty() && !request.fingerprint &&
                        !request.public_key && !options.has(MANYLANE_LINKS_FOLLOW);
  const bool is_long = !manifest_status || manifest_status->stamp.size > kManifestBlockSize;
  if (is_long) scan::prepare_to_open(SIZE_MAX, options);
  if (!manifest_status || !is_long || !is_plain ||
      lesser(options.thread_count(), os::descriptor_budget()) == 1 ||
      !is_version_1(request.manifest) || is_signature(signature_path(request.manifest))) {
    sealed = open_manifest(request.manifest, request, progress, options);
    return false;
  }

  omit_manifest(root, request.manifest, {});
  bool is_walked = false;
  const auto try_walking = [&] {
    try {
      found = list_folder(root, {OutsideLinks::keep}, progress, options);
      // One more descriptor is free once the manifest is closed.
      is_walked = std::ranges::none_of(found, &scan::Failure::lacked_descriptor, &Entry::failure);
    } catch (const Error& error) {
      if (error.status() == MANYLANE_ERROR_CANCELLED) throw;
    }
  };
  os::File file = os::open_input(request.manifest.c_str());
  const auto read_or_walk = [&](size_t job) {
    try {
      if (job == 0)
        sealed =
            read_manifest(std::move(file), request.manifest, request.key.text, progress, options);
      if (job == 1) try_walking();
    } catch (...) {
      progress.abandon(std::current_exception());
      throw;
    }
  };
  runtime::parallel_for(2, 2, read_or_walk, &progress);
  return is_walked && sealed.header.version() == 1;
}

}  // namespace manylane::archive
