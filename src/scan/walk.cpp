#include "scan/walk.hpp"

#include <manylane/files.h>

#include <algorithm>

#include "os/path.hpp"
#include "scan/status.hpp"

namespace manylane::scan {
namespace {

// A folder is two steps: "a", which is its entry, and "a/", which is its contents. Sorting the
// steps within each folder then sorts the whole tree, with "a.txt" between those two.
struct Step {
  std::string path;
  FileType type;
  int os_error = 0;
  std::string target;

  [[nodiscard]] bool is_contents() const { return path.back() == '/'; }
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
  Walker(const Root& root, os::Links links, IsKnown is_known, runtime::Progress& progress,
         const runtime::Options& options)
      : root_(root), links_(links), is_known_(is_known), progress_(progress), options_(options) {}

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
    Entry& entry = entries_.emplace_back(Entry{.path = std::move(step.path),
                                               .type = step.type,
                                               .links = links_,
                                               .target = std::move(step.target)});
    if (entry.path.size() > MANYLANE_MAX_PATH_SIZE) {
      entry.failure = kPathTooLong;
    } else if (step.os_error != 0) {
      entry.failure = Failure::from_errno(step.os_error);
    } else if (entry.type != FileType::folder && is_known_(entry)) {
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
    const runtime::Options serial = options_.for_worker();
    prepare_to_open(SIZE_MAX, options_);
    for_each_opening(walked_.size(), progress_, options_, [&](size_t job) {
      const size_t i = walked_.size() - 1 - job;
      walked_[i] = Walker(root_, links_, is_known_, progress_, serial).run(steps_[places[i]].path);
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
    auto listing = os::Listing::open(is_below ? listing_->folder() : root_.folder(), path, links_);
    if (!listing) return false;
    listing_ = std::move(listing);
    listed_prefix_ = prefix;
    return true;
  }

  Failure push_children(const std::string& prefix) {
    if (prefix.size() > MANYLANE_MAX_PATH_SIZE + 1) return kPathTooLong;
    if (std::ranges::count(prefix, '/') > MANYLANE_MAX_FOLDER_DEPTH) return {Failure::too_deep};
    if (!open_listing(prefix)) return Failure::from_errno();
    const auto first = static_cast<ptrdiff_t>(steps_.size());
    while (const auto child = listing_->next()) push_child(listing_->folder(), prefix, *child);
    const Failure failure = errno != 0 ? Failure::from_errno() : Failure{};
    std::ranges::sort(steps_.begin() + first, steps_.end(), std::ranges::greater(), &Step::path);
    for (auto place = static_cast<size_t>(first); place < steps_.size(); ++place) {
      if (steps_[place].is_contents()) waiting_.push_back(place);
    }
    return failure;
  }

  void push_child(const os::Folder& folder, const std::string& prefix, os::Listing::Child child) {
    if (root_.omits(folder, child.name)) return;
    if (!child.type) {
      if (const auto status = folder.link_status(child.name)) child.type = status->type;
    }
    const int os_error = child.type ? 0 : errno;
    const FileType type = child.type.value_or(FileType::file);
    std::string path = os::join_path(prefix, child.name);
    if (root_.excludes && root_.excludes(path, type == FileType::folder)) return;
    steps_.push_back({std::move(path), type, os_error});
    if (type == FileType::link) {
      std::optional<std::string> target = folder.read_link(child.name);
      if (!target) steps_.back().os_error = errno;
      steps_.back().target = std::move(target).value_or("");
    } else if (type == FileType::folder) {
      steps_.push_back({steps_.back().path + '/', type});
    }
  }

  const Root& root_;
  os::Links links_;
  IsKnown is_known_;
  runtime::Progress& progress_;
  const runtime::Options& options_;
  std::optional<os::Listing> listing_;
  std::string listed_prefix_;
  std::vector<Step> steps_;      // the next is at the back
  std::vector<size_t> waiting_;  // the places of the steps that are contents
  std::vector<Subtree> walked_;  // for the last of those
  std::vector<Entry> entries_;
};

}  // namespace

void Root::omit(const std::string& path) {
  for (const os::PathParts& parts :
       {os::split_path(path), os::split_path(os::follow_links(path))}) {
    if (const auto parent = os::Folder().status(parts.folder.c_str())) {
      omissions_.push_back({parent->id, parts.name});
    }
  }
}

bool Root::omits(const os::Folder& parent, std::string_view name) const {
  return std::ranges::any_of(omissions_, [&](const Omission& omission) {
    const auto status = omission.name == name ? parent.status(".") : std::nullopt;
    return status && status->id == omission.parent;
  });
}

std::vector<Entry> walk(const Root& root, runtime::Progress& progress,
                        const runtime::Options& options, IsKnown is_known) {
  Subtree all = Walker(root, os::Links::refuse, is_known, progress, options).run("");
  if (all.failure) throw all.failure.error(root.path());
  return std::move(all.entries);
}

std::vector<Entry> walk_through(const Entry& link, const Root& root, runtime::Progress& progress,
                                const runtime::Options& options) {
  Subtree all = Walker(root, os::Links::follow, kNoneKnown, progress, options).run(link.path + '/');
  if (all.failure || all.is_empty) {
    all.entries.push_back({.path = link.path, .type = FileType::folder, .failure = all.failure});
  }
  return std::move(all.entries);
}

}  // namespace manylane::scan
