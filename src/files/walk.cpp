#include "files/walk.hpp"

#include <dirent.h>
#include <manylane/files.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "engine/threads.hpp"
#include "files/beneath.hpp"
#include "files/path_parts.hpp"

namespace manylane::files {
namespace {

struct Listing;

// A folder is two steps: "a", which is its entry, and "a/", which is its contents. Sorting the
// steps within each folder then sorts the whole tree, with "a.txt" between those two.
struct Step {
  std::string path;
  EntryType type;
  Failure failure;
  std::string target;
  Listing* listing = nullptr;  // of a folder

  [[nodiscard]] bool is_contents() const { return path.back() == '/'; }
};

struct Listing {
  std::string prefix;  // empty, or ends with a slash
  Failure failure;
  std::vector<Step> steps;
};

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

// Lists one folder at a time, on one thread.
class Lister {
 public:
  Lister(int root, std::span<const Omission> omissions) : root_(root), omissions_(omissions) {}

  void list(Listing& listing) {
    listing.steps.clear();
    listing.failure = open(listing.prefix) ? read_steps(listing) : Failure::from_errno();
    std::ranges::sort(listing.steps, {}, &Step::path);
  }

 private:
  // From the folder that was listed last where that leads there, so that the way down a deep tree
  // is not retraced at every level.
  bool open(const std::string& prefix) {
    const bool is_below = folder_ && prefix.starts_with(prefix_);
    std::string path = prefix.substr(is_below ? prefix_.size() : 0);
    path = path.empty() ? "." : path.substr(0, path.size() - 1);
    Descriptor descriptor =
        try_open_beneath(is_below ? dirfd(folder_.get()) : root_, path, O_RDONLY | O_DIRECTORY);
    DIR* const folder = descriptor.is_open() ? fdopendir(descriptor.get()) : nullptr;
    if (folder == nullptr) return false;
    descriptor.release();
    folder_.reset(folder);
    prefix_ = prefix;
    return true;
  }

  Failure read_steps(Listing& listing) {
    errno = 0;
    while (const dirent* child = readdir(folder_.get())) {
      const std::string_view name = child->d_name;
      if (name != "." && name != ".." && !is_omitted(name)) {
        const Step& step = listing.steps.emplace_back(step_for(*child));
        if (step.type == EntryType::folder) listing.steps.push_back({step.path + '/', step.type});
      }
      errno = 0;
    }
    return errno != 0 ? Failure::from_errno() : Failure{};
  }

  [[nodiscard]] Step step_for(const dirent& child) const {
    const int folder = dirfd(folder_.get());
    Step step{join_path(prefix_, child.d_name), EntryType::file};
    struct stat status {};
    status.st_mode = DTTOIF(child.d_type);
    if (child.d_type != DT_UNKNOWN ||
        fstatat(folder, child.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      step.type = type_of(status.st_mode);
    } else {
      step.failure = Failure::from_errno();
    }
    if (step.type == EntryType::link) {
      std::optional<std::string> target = read_link(folder, child.d_name);
      if (!target) step.failure = Failure::from_errno();
      step.target = std::move(target).value_or("");
    }
    if (step.path.size() > MANYLANE_MAX_PATH_SIZE) {
      step.failure = {MANYLANE_ERROR_LIMIT, ENAMETOOLONG};
    }
    return step;
  }

  [[nodiscard]] bool is_omitted(std::string_view name) const {
    return std::ranges::any_of(omissions_, [&](const Omission& omission) {
      struct stat status;
      return omission.name == name && fstat(dirfd(folder_.get()), &status) == 0 &&
             status.st_dev == omission.device && status.st_ino == omission.inode;
    });
  }

  int root_;
  std::span<const Omission> omissions_;
  std::unique_ptr<DIR, CloseFolder> folder_;
  std::string prefix_;
};

// Goes down a level at a time, so that the folders of a level can be listed side by side.
class Walker {
 public:
  Walker(int root, std::span<const Omission> omissions, engine::Progress& progress,
         const engine::Options& options)
      : root_(root), omissions_(omissions), progress_(progress), options_(options) {}

  std::vector<Entry> run(std::string_view name) {
    Listing& top = listings_.emplace_back();
    std::vector<Listing*> level = {&top};
    for (size_t depth = 0; !level.empty(); ++depth) {
      list(level);
      if (top.failure) throw top.failure.error(name);
      level = level_below(level, depth < MANYLANE_MAX_FOLDER_DEPTH);
    }
    return take_entries();
  }

 private:
  void list(std::span<Listing* const> level) {
    constexpr size_t kFewFolders = 3;
    const bool is_wide = level.size() > kFewFolders;
    if (is_wide) {
      prepare_to_open(SIZE_MAX, options_);
      engine::parallel_for(level.size(), threads_to_open(level.size(), options_), [&](size_t i) {
        Lister(root_, omissions_).list(*level[i]);
        progress_.advance(0);
      });
    }
    for (Listing* listing : level) {
      if (!is_wide || listing->failure.lacked_descriptor()) lister_.list(*listing);
      progress_.advance(0);
    }
  }

  std::vector<Listing*> level_below(std::span<Listing* const> level, bool is_allowed) {
    std::vector<Listing*> below;
    for (Listing* parent : level) {
      for (Step& step : parent->steps) {
        if (step.type != EntryType::folder || step.is_contents()) continue;
        if (!step.failure && !is_allowed) step.failure = {MANYLANE_ERROR_LIMIT};
        step.listing = &listings_.emplace_back(Listing{step.path + '/', step.failure});
        std::ranges::lower_bound(parent->steps, step.listing->prefix, {}, &Step::path)->listing =
            step.listing;
        if (!step.failure) below.push_back(step.listing);
      }
    }
    return below;
  }

  std::vector<Entry> take_entries() {
    size_t most = 0;
    for (const Listing& listing : listings_) most += listing.steps.size();
    std::vector<Entry> entries;
    entries.reserve(most - (listings_.size() - 1));

    struct Place {
      std::vector<Step> steps;
      size_t next = 0;
    };
    std::vector<Place> way_down;
    way_down.push_back({std::move(listings_.front().steps)});
    while (!way_down.empty()) {
      Place& place = way_down.back();
      if (place.next == place.steps.size()) {
        way_down.pop_back();
        continue;
      }
      Step& step = place.steps[place.next++];
      Listing* const listing = step.listing;
      if (step.is_contents()) {
        way_down.push_back({std::move(listing->steps)});
      } else if (listing == nullptr || listing->failure || listing->steps.empty()) {
        entries.push_back({.path = std::move(step.path),
                           .type = step.type,
                           .failure = listing != nullptr ? listing->failure : step.failure,
                           .target = std::move(step.target)});
      }
    }
    return entries;
  }

  int root_;
  std::span<const Omission> omissions_;
  engine::Progress& progress_;
  const engine::Options& options_;
  Lister lister_{root_, omissions_};
  std::deque<Listing> listings_;
};

}  // namespace

std::vector<Omission> omissions_for(const std::string& path) {
  std::vector<Omission> omissions;
  for (const PathParts& parts : {split_path(path), split_path(follow_links(path))}) {
    struct stat status {};
    if (stat(parts.folder.c_str(), &status) == 0) {
      omissions.push_back({status.st_dev, status.st_ino, parts.name});
    }
  }
  return omissions;
}

std::vector<Entry> walk(int folder, std::string_view name, std::span<const Omission> omissions,
                        engine::Progress& progress, const engine::Options& options) {
  return Walker(folder, omissions, progress, options).run(name);
}

}  // namespace manylane::files
