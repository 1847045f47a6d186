// Names and links that will not survive a copy to another system.
#include <algorithm>
#include <map>

#include "archive/report.hpp"
#include "os/names.hpp"
#include "os/output.hpp"
#include "os/path.hpp"
#include "support/utf8.hpp"
#include "text/names.hpp"
#include "text/unicode.hpp"

namespace manylane::archive {
namespace {

constexpr size_t kMostNotices = 100;

const char* objection_to(std::string_view name) {
  return name.starts_with(os::kHiddenPrefix)
             ? "this looks like the unfinished output of a run that was killed"
             : os::windows_objection_to(name);
}

bool is_folded(std::string_view name) {
  return std::ranges::none_of(
      name, [](char byte) { return (byte >= 'A' && byte <= 'Z') || (byte & 0x80) != 0; });
}

// A link that leaves the folder and comes back, as an absolute one does, leads to the original.
bool is_tied_to_place(const Entry& link) {
  auto depth = std::ranges::count(link.path, '/');
  std::string_view target = link.target;
  for (; target.starts_with("../"); --depth) target.remove_prefix(3);
  return os::is_absolute(link.target) || depth < 0;
}

}  // namespace

void warn_of_unportable_names(std::span<const Entry> entries, const std::vector<std::string>* among,
                              Report& report) {
  size_t count = 0;
  const auto is_wanted = [&](std::string_view path) {
    if (among == nullptr) return true;
    const auto first = std::lower_bound(among->begin(), among->end(), path);
    return first != among->end() && first->starts_with(path);
  };
  const auto warn = [&](std::string_view path, const std::string& detail) {
    if (++count > kMostNotices) return;
    report.findings.push_back(
        {MANYLANE_FINDING_NOTICE, std::string(path),
         count < kMostNotices ? detail : detail + "; later names are not listed"});
  };
  const auto warn_of_twin = [&](std::string_view path, std::string_view twin) {
    if (is_wanted(path) || is_wanted(twin))
      warn(path, "Windows or macOS takes this for the same name as " + printable(twin));
  };

  // For each folder on the way down: its names so far that folding changes.
  std::vector<std::map<std::string, std::string_view>> levels;
  std::string_view previous;
  for (const Entry& entry : entries) {
    const std::string_view path = entry.path;
    const size_t shared = std::ranges::mismatch(path, previous).in1 - path.begin();
    size_t start = shared == 0 ? 0 : path.rfind('/', shared - 1) + 1;
    levels.resize(std::ranges::count(path.substr(0, start), '/') + 1);
    for (size_t end = 0; end < path.size(); start = end + 1, levels.emplace_back()) {
      end = std::min(path.find('/', start), path.size());
      const std::string_view whole = path.substr(0, end);
      const std::string_view name = whole.substr(start);
      if (const char* objection = objection_to(name); objection != nullptr && is_wanted(whole))
        warn(whole, objection);
      if (is_folded(name)) continue;
      const std::string folded = text::fold_case(name);
      if (folded == name) continue;
      const auto [first, is_first] = levels.back().emplace(folded, whole);
      const std::string plain = std::string(path.substr(0, start)) + folded;
      if (!is_first) warn_of_twin(whole, first->second);
      if (is_first && scan::has_path(entries, plain)) warn_of_twin(whole, plain);
    }
    if (entry.type == FileType::link && is_tied_to_place(entry) && is_wanted(path)) {
      warn(path, "in a copy of the folder, this link will not lead into that copy");
    }
    previous = path;
  }
}

}  // namespace manylane::archive
