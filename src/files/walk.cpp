#include "files/walk.hpp"

#include <dirent.h>
#include <manylane/files.h>

#include <algorithm>
#include <memory>

#include "files/beneath.hpp"
#include "files/path_parts.hpp"
#include "files/survey.hpp"

namespace manylane::files {
namespace {

// A folder is two steps: "a", which is its entry, and "a/", which is its contents. Sorting the
// steps within each folder then sorts the whole tree, with "a.txt" between those two.
struct Step {
  std::string path;
  EntryType type;
  int os_error = 0;
  std::string target;

  [[nodiscard]] bool is_contents() const { return path.back() == '/'; }
};

struct CloseListing {
  void operator()(DIR* listing) const { closedir(listing); }
};

// What lies below one folder, and why that may not be all.
struct Subtree {
  std::vector<Entry> entries;
  Failure failure;
  bool is_empty = true;

  [[nodiscard]] bool lacked_descriptor() const {
    return failure.lacked_descriptor() ||
           std::ranges::any_of(entries, &Failure::lacked_descriptor, &Entry::failure);
  }
};

// Depth first, so that it holds only the folders on its way down. Where several are waiting, other
// walkers take one each.
class Walker {
 public:
  Walker(int root, std::span<const Omission> omissions, IsKnown is_known,
         engine::Progress& progress, const engine::Options& options)
      : root_(root),
        omissions_(omissions),
        is_known_(is_known),
        progress_(progress),
        options_(options) {}

  // `prefix` is empty, or ends with a slash.
  Subtree run(const std::string& prefix) {
    const Failure failure = push_children(prefix);
    const bool is_empty = steps_.empty();
    make_room(steps_.size());
    progress_.advance(0);
    while (!steps_.empty()) {
      if (steps_.back().is_contents()) {
        enter_next();
      } else {
        add_entry(take_step());
      }
    }
    return {std::move(entries_), failure, is_empty};
  }

 private:
  static constexpr size_t kFewestToShare = 4;
  static constexpr size_t kMostToShare = 256;

  Step take_step() {
    Step step = std::move(steps_.back());
    steps_.pop_back();
    return step;
  }

  // Growing by steps would touch twice the pages, which costs as much as listing does.
  void make_room(size_t count) {
    if (count > entries_.capacity()) entries_.reserve(greater(count, 2 * entries_.capacity()));
  }

  void add_entry(Step step) {
    Entry& entry = entries_.emplace_back(
        Entry{.path = std::move(step.path), .type = step.type, .target = std::move(step.target)});
    if (entry.path.size() > MANYLANE_MAX_PATH_SIZE) {
      entry.failure = kPathTooLong;
    } else if (step.os_error != 0) {
      entry.failure = Failure::from_errno(step.os_error);
    } else if (entry.type != EntryType::folder && is_known_(entry)) {
      entries_.pop_back();
    }
  }

  void enter_next() {
    if (walked_.empty() && options_.threads != 1 && waiting_.size() >= kFewestToShare) share();
    waiting_.pop_back();
    const std::string prefix = take_step().path;
    Subtree below;
    if (walked_.empty()) {
      const size_t steps_before = steps_.size();
      below.failure = push_children(prefix);
      below.is_empty = steps_.size() == steps_before;
    } else {
      below = std::move(walked_.back());
      walked_.pop_back();
    }

    const std::string_view path(prefix.data(), prefix.size() - 1);
    const auto folder = std::ranges::lower_bound(entries_, path, {}, &Entry::path);
    folder->failure = below.failure;
    if (!below.failure && !below.is_empty) entries_.erase(folder);
    entries_.insert(entries_.end(), std::move_iterator(below.entries.begin()),
                    std::move_iterator(below.entries.end()));
    progress_.advance(0);
  }

  void share() {
    listing_.reset();
    walked_.resize(lesser(waiting_.size(), kMostToShare));
    const auto places = std::span(waiting_).last(walked_.size());
    const engine::Options serial = options_.for_worker();
    prepare_to_open(SIZE_MAX, options_);
    share_opening(walked_.size(), progress_, options_, [&](size_t job, bool /*is_last_try*/) {
      const size_t i = walked_.size() - 1 - job;
      walked_[i] =
          Walker(root_, omissions_, is_known_, progress_, serial).run(steps_[places[i]].path);
      return !walked_[i].lacked_descriptor();
    });
    size_t wanted = entries_.size() + steps_.size();
    for (const Subtree& subtree : walked_) wanted += subtree.entries.size();
    make_room(wanted);
  }

  // From the folder that was listed last where that leads there, so that the way down a deep tree
  // is not retraced at every level.
  bool open_listing(const std::string& prefix) {
    const bool is_below = listing_ && prefix.starts_with(listed_prefix_);
    std::string path = prefix.substr(is_below ? listed_prefix_.size() : 0);
    path = path.empty() ? "." : path.substr(0, path.size() - 1);
    Descriptor folder =
        try_open_beneath(is_below ? dirfd(listing_.get()) : root_, path, O_RDONLY | O_DIRECTORY);
    DIR* const listing = folder.is_open() ? fdopendir(folder.get()) : nullptr;
    if (listing == nullptr) return false;
    folder.release();
    listing_.reset(listing);
    listed_prefix_ = prefix;
    return true;
  }

  Failure push_children(const std::string& prefix) {
    if (prefix.size() > MANYLANE_MAX_PATH_SIZE + 1) return kPathTooLong;
    if (std::ranges::count(prefix, '/') > MANYLANE_MAX_FOLDER_DEPTH) return {MANYLANE_ERROR_LIMIT};
    if (!open_listing(prefix)) return Failure::from_errno();
    const auto first = static_cast<ptrdiff_t>(steps_.size());
    errno = 0;
    while (const dirent* child = readdir(listing_.get())) {
      push_child(dirfd(listing_.get()), prefix, *child);
      errno = 0;
    }
    const Failure failure = errno != 0 ? Failure::from_errno() : Failure{};
    std::ranges::sort(steps_.begin() + first, steps_.end(), std::ranges::greater(), &Step::path);
    for (auto place = static_cast<size_t>(first); place < steps_.size(); ++place) {
      if (steps_[place].is_contents()) waiting_.push_back(place);
    }
    return failure;
  }

  void push_child(int folder, const std::string& prefix, const dirent& child) {
    const std::string_view name = child.d_name;
    if (name == "." || name == ".." || is_omitted(folder, name)) return;
    struct stat status {};
    status.st_mode = DTTOIF(child.d_type);
    const bool known = child.d_type != DT_UNKNOWN ||
                       fstatat(folder, child.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    const int os_error = known ? 0 : errno;
    const EntryType type = known ? type_of(status.st_mode) : EntryType::file;
    steps_.push_back({join_path(prefix, name), type, os_error});
    if (type == EntryType::link) {
      std::optional<std::string> target = read_link(folder, child.d_name);
      if (!target) steps_.back().os_error = errno;
      steps_.back().target = std::move(target).value_or("");
    } else if (type == EntryType::folder) {
      steps_.push_back({steps_.back().path + '/', type});
    }
  }

  [[nodiscard]] bool is_omitted(int folder, std::string_view name) const {
    return std::ranges::any_of(omissions_, [&](const Omission& omission) {
      struct stat status;
      return omission.name == name && fstat(folder, &status) == 0 &&
             status.st_dev == omission.device && status.st_ino == omission.inode;
    });
  }

  int root_;
  std::span<const Omission> omissions_;
  IsKnown is_known_;
  engine::Progress& progress_;
  const engine::Options& options_;
  std::unique_ptr<DIR, CloseListing> listing_;
  std::string listed_prefix_;
  std::vector<Step> steps_;      // the next is at the back
  std::vector<size_t> waiting_;  // the places of the steps that are contents
  std::vector<Subtree> walked_;  // for the last of those
  std::vector<Entry> entries_;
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
                        engine::Progress& progress, const engine::Options& options,
                        IsKnown is_known) {
  Subtree all = Walker(folder, omissions, is_known, progress, options).run("");
  if (all.failure) throw all.failure.error(name);
  return std::move(all.entries);
}

}  // namespace manylane::files
