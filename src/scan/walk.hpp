// Listing everything below a folder.
#pragma once

#include "runtime/progress.hpp"
#include "scan/entry.hpp"
#include "support/function_ref.hpp"

namespace manylane::scan {

// A folder to be walked, and the names that are left out of it.
class Root {
 public:
  // Throws if it cannot be opened.
  explicit Root(std::string path) : path_(std::move(path)), folder_(path_) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const os::Folder& folder() const { return folder_; }

  // Leaves out `path`, and what it leads to if it is a link.
  void omit(const std::string& path);
  [[nodiscard]] bool omits(const os::Folder& parent, std::string_view name) const;

  // Leaves out the paths for which it is true. Such a folder is not opened.
  std::function<bool(const std::string& path, bool is_folder)> excludes;

 private:
  // The folder is known by identity, since many paths may lead there.
  struct Omission {
    os::FileId parent;
    std::string name;
  };

  std::string path_;
  os::Folder folder_;
  std::vector<Omission> omissions_;
};

// Spares a caller the entries that it has already. It is asked on several threads, perhaps twice
// for one entry, and never about a folder or a failure.
using IsKnown = FunctionRef<bool(const Entry&)>;
inline constexpr auto kNoneKnown = [](const Entry& /*entry*/) { return false; };

// Gives the path and type of each name, and each link's target, sorted by path. A folder is there
// only if it is empty, or has a failure. It follows no link and opens only folders.
// Throws if the root itself cannot be listed.
std::vector<Entry> walk(const Root& root, runtime::Progress& progress,
                        const runtime::Options& options, IsKnown is_known = kNoneKnown);

// The same below a link to a folder, which stands for that folder.
std::vector<Entry> walk_through(const Entry& link, const Root& root, runtime::Progress& progress,
                                const runtime::Options& options);

// What becomes of symbolic links that lead outside the folder. One that stays inside is always an
// entry like any other, since what it leads to has an entry of its own.
struct OutsideLinks {
  enum Choice : uint8_t {
    refuse,  // each gets a failure, since its data would go uncovered in silence
    keep,
    follow  // each gives way to the file, or to the folder's entries, that it leads to
  };

  // What the options' flags say, or `otherwise`.
  static Choice chosen_by(const runtime::Options& options, Choice otherwise = refuse);

  Choice choice;
  std::span<const Entry> settled;  // sorted by path; the links among them remain links
};

// Applies the choice to the entries of a walk, which stay sorted.
void resolve_links(std::vector<Entry>& entries, const Root& root, OutsideLinks links,
                   runtime::Progress& progress, const runtime::Options& options);

}  // namespace manylane::scan
