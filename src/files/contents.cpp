#include "files/contents.hpp"

#include "files/pieces.hpp"

namespace manylane::files {

bool needs_second_pass(std::string_view algorithm) { return algorithm != kPieceAlgorithm; }

uint64_t read_contents(int folder, const modes::Algorithm& algorithm, Entries entries,
                       FunctionRef<void(const Entry&)> check, const engine::Options& options) {
  const Root root{folder, false};
  engine::Progress progress(options, total_size(entries), entries.size());
  if (!needs_second_pass(algorithm.name)) {
    const Reading reading{algorithm, options, progress, root, algorithm.digest_size, true};
    hash_entries(entries, reading, [&](Entry& entry) { check(entry); });
    return total_size(entries);
  }

  // The second pass costs a fraction of the first.
  std::vector<std::string> digests;
  for (const Entry* entry : entries) digests.push_back(entry->digest);
  std::vector<Entry*> again;
  size_t next = 0;
  hash_entries(entries, {algorithm, options, progress, root}, [&](Entry& entry) {
    const bool is_as_expected = entry.digest == digests[next++];
    if (entry.failure || is_as_expected || piece_count(entry.size) == 0) return check(entry);
    digests[again.size()] = entry.digest;
    again.push_back(&entry);
  });

  const modes::Algorithm kt128(kPieceAlgorithm);
  progress.add_to_totals(total_size(again));
  next = 0;
  hash_entries(again, {kt128, options, progress, root, kt128.digest_size, true, false},
               [&](Entry& entry) {
                 entry.digest = digests[next++];
                 check(entry);
               });
  return total_size(entries) + total_size(again);
}

}  // namespace manylane::files
