#include "archive/lineage.hpp"

#include <map>
#include <set>

#include "os/path.hpp"
#include "scan/pieces.hpp"
#include "text/unicode.hpp"

namespace manylane::archive {
namespace {

std::vector<std::string> traces_of(const Entry& file, std::optional<uint64_t> modified) {
  if (file.type != FileType::file || file.failure) return {};
  std::vector<std::string> traces;
  for (size_t at = 0; at < file.pieces.size(); at += scan::kPieceDigestSize) {
    traces.push_back(file.pieces.substr(at, scan::kPieceDigestSize));
  }
  const std::string name = text::to_nfd(os::split_path(file.path).name);
  const std::string size = std::to_string(file.size);
  traces.push_back(name + '/' + size + '/');
  // Unrelated files often have the same time in whole seconds, as when they were unpacked together.
  if (modified.value_or(0) % 1'000'000'000 != 0) {
    const std::string time = std::to_string(modified.value_or(0));
    traces.push_back(name + "//" + time);
    if (file.size > 0) traces.push_back('/' + size + '/' + time);
  }
  return traces;
}

}  // namespace

std::vector<Relatives> find_relatives(std::span<const Entry* const> missing,
                                      std::span<const Entry* const> added, const State& state) {
  if (missing.empty() || added.empty()) return {};
  std::map<std::string, std::vector<const Entry*>> holders;
  for (const Entry* old : missing) {
    for (std::string& trace : traces_of(*old, state.find(*old).modified))
      holders[std::move(trace)].push_back(old);
  }
  std::vector<Relatives> pairs;
  std::set<const Entry*> paired;
  for (const Entry* file : added) {
    const size_t before = pairs.size();
    for (const std::string& trace : traces_of(*file, file->stamp.modified)) {
      const auto found = holders.find(trace);
      if (found == holders.end()) continue;
      std::vector<const Entry*>& olds = found->second;
      for (const Entry* old : olds) {
        if (paired.insert(old).second || pairs.size() == before) pairs.push_back({old, file});
      }
      olds.resize(1);
    }
  }
  return pairs;
}

}  // namespace manylane::archive
