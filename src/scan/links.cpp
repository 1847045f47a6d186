#include <algorithm>

#include "os/path.hpp"
#include "scan/walk.hpp"

namespace manylane::scan {
namespace {

class LinkResolver {
 public:
  LinkResolver(const Root& root, OutsideLinks links, runtime::Progress& progress,
               const runtime::Options& options)
      : root_(root),
        real_root_(os::real_path(root.path())),
        links_(links),
        progress_(progress),
        options_(options) {}

  // Returns whether a folder's entries were added, at the end.
  bool resolve(std::vector<Entry>& entries) {
    std::vector<Entry> added;
    for (Entry& entry : entries) {
      if (entry.type == FileType::link && !entry.failure && !is_settled(entry))
        resolve(entry, added);
    }
    if (added.empty()) return false;
    std::erase_if(entries, [](const Entry& entry) { return entry.path.empty(); });
    std::ranges::move(added, std::back_inserter(entries));
    return true;
  }

 private:
  [[nodiscard]] bool is_settled(const Entry& link) const {
    const Entry* listed = find_entry(links_.settled, link.path);
    return listed != nullptr && listed->type == FileType::link &&
           (links_.choice == OutsideLinks::follow || listed->target == link.target);
  }

  // A link that gives way to a folder's entries loses its path.
  void resolve(Entry& link, std::vector<Entry>& added) {
    progress_.advance(0);
    const std::string path = os::join_path(real_root_, link.path);
    const std::string destination = os::real_path(os::link_destination(path, link.target));
    if (os::is_within(destination, real_root_)) return;
    if (links_.choice == OutsideLinks::refuse) {
      link.failure = {Failure::leads_outside};
      return;
    }
    const std::optional<os::Status> status = root_.folder().status(link.path.c_str());
    if (!status) {
      link.failure = Failure::from_errno();
    } else if (status->type != FileType::folder) {
      link = {.path = std::move(link.path), .type = status->type, .links = os::Links::follow};
    } else {
      way_.push_back(os::real_path(os::split_path(path).folder));
      enter(link, destination, added);
      way_.pop_back();
    }
  }

  void enter(Entry& link, const std::string& destination, std::vector<Entry>& added) {
    const auto comes_again = [&](const std::string& at) { return os::is_within(at, destination); };
    if (std::ranges::any_of(way_, comes_again)) {
      link.failure = {Failure::loops};
      return;
    }
    std::vector<Entry> below = walk_through(link, root_, progress_, options_);
    resolve(below);
    std::ranges::move(below, std::back_inserter(added));
    link.path.clear();
  }

  const Root& root_;
  std::string real_root_;
  OutsideLinks links_;
  runtime::Progress& progress_;
  const runtime::Options& options_;
  std::vector<std::string> way_;  // the folders of the links that are being followed
};

}  // namespace

OutsideLinks::Choice OutsideLinks::chosen_by(const runtime::Options& options, Choice otherwise) {
  if (options.has(MANYLANE_LINKS_FOLLOW)) return follow;
  return options.has(MANYLANE_LINKS_KEEP) ? keep : otherwise;
}

void resolve_links(std::vector<Entry>& entries, const Root& root, OutsideLinks links,
                   runtime::Progress& progress, const runtime::Options& options) {
  if (links.choice == OutsideLinks::keep) return;
  if (LinkResolver(root, links, progress, options).resolve(entries)) {
    std::ranges::sort(entries, {}, &Entry::path);
  }
}

}  // namespace manylane::scan
