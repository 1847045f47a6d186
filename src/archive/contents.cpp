#include "archive/contents.hpp"

#include <map>

#include "scan/pieces.hpp"

namespace manylane::archive {
namespace {

// Gives each further name of a file the first one, which alone is read.
std::map<const Entry*, const Entry*> find_hard_links(scan::Entries files,
                                                     const os::Folder& folder) {
  std::map<const Entry*, const Entry*> originals;
  std::map<os::FileId, const Entry*> firsts;
  os::StatusReader reader(folder);
  for (const Entry* file : files) {
    const auto status = file->has_hard_links ? reader.read(file->path, file->links) : std::nullopt;
    if (!status) continue;
    const Entry* first = firsts.try_emplace(status->id, file).first->second;
    if (first != file && first->stamp == file->stamp && first->digest == file->digest) {
      originals.emplace(file, first);
    }
  }
  return originals;
}

// Enough files to fill the lanes of every core, and enough bytes to make a group's end cheap.
scan::Entries take_group(scan::Entries& rest) {
  constexpr size_t kFewestFiles = 512;
  constexpr uint64_t kFewestBytes = uint64_t{16} << 30;
  size_t count = 0;
  for (uint64_t size = 0; count < rest.size() && (count < kFewestFiles || size < kFewestBytes);)
    size += rest[count++]->size;
  return std::exchange(rest, rest.subspan(count)).first(count);
}

}  // namespace

bool is_whole(const Entry& file) {
  return file.size == file.stamp.size &&
         file.pieces.size() == scan::piece_count(file.size) * scan::kPieceDigestSize;
}

bool needs_second_pass(std::string_view algorithm) { return algorithm != scan::kPieceAlgorithm; }

scan::Hashing Contents::pass(const hash::Algorithm& function, runtime::Progress& progress,
                             const runtime::Options& options) const {
  return {.algorithm = function,
          .options = options,
          .progress = progress,
          .folder = folder,
          .wants_pieces = !needs_second_pass(function.name),
          .from_disk = purpose == Purpose::verify_disk,
          .reads_past_errors = purpose != Purpose::seal,
          .rate_limit = rate_limit};
}

void Contents::hash(FunctionRef<void(const Entry&)> deliver, runtime::Progress& progress,
                    const runtime::Options& options) const {
  const auto originals = find_hard_links(files, folder);
  std::vector<Entry*> distinct = files;
  std::erase_if(distinct, [&](const Entry* file) { return originals.contains(file); });
  progress.add_to_totals(scan::total_size(distinct), distinct.size());

  size_t delivered = 0;
  const auto deliver_before = [&](scan::Entries unread) {
    for (; delivered < files.size() && (unread.empty() || files[delivered] != unread[0]);
         ++delivered) {
      Entry& file = *files[delivered];
      if (const auto link = originals.find(&file); link != originals.end()) {
        const Entry& original = *link->second;
        std::tie(file.failure, file.size, file.digest, file.pieces) =
            std::tie(original.failure, original.size, original.digest, original.pieces);
      }
      deliver(file);
    }
  };
  const auto read = [&](scan::Entries entries, const hash::Algorithm& function, bool is_first_pass,
                        FunctionRef<void(Entry&, size_t index)> take) {
    scan::Hashing hashing = pass(function, progress, options);
    hashing.counts_files = is_first_pass;
    hashing.checks_stamps = false;
    size_t index = 0;
    scan::hash_files(entries, hashing, [&](Entry& file) { take(file, index++); });
  };

  if (!needs_second_pass(algorithm.name)) {
    return read(distinct, algorithm, true, [&](Entry& /*file*/, size_t index) {
      deliver_before(scan::Entries(distinct).subspan(index + 1));
    });
  }

  // The second pass costs a fraction of the first. It also locates a bad sector. Both go over one
  // group after another, so that results come while a long run lasts.
  for (scan::Entries rest = distinct; !rest.empty();) {
    const scan::Entries group = take_group(rest);
    std::vector<std::string> expected;
    for (const Entry* file : group) expected.push_back(file->digest);
    std::vector<Entry*> again;
    std::vector<std::pair<std::string, scan::Failure>> first_results;
    const auto or_rest = [&](scan::Entries unread) { return unread.empty() ? rest : unread; };
    read(group, algorithm, true, [&](Entry& file, size_t index) {
      const bool wants_pieces = file.failure
                                    ? purpose != Purpose::seal && file.failure.os_error == EIO
                                    : file.digest != expected[index];
      if (wants_pieces && scan::piece_count(file.size) != 0) {
        again.push_back(&file);
        first_results.emplace_back(std::move(file.digest), std::exchange(file.failure, {}));
      }
      deliver_before(again.empty() ? or_rest(group.subspan(index + 1)) : again);
    });
    progress.add_to_totals(scan::total_size(again));
    read(again, hash::Algorithm(scan::kPieceAlgorithm), false, [&](Entry& file, size_t index) {
      file.digest = std::move(first_results[index].first);
      if (!file.failure) file.failure = first_results[index].second;
      deliver_before(or_rest(scan::Entries(again).subspan(index + 1)));
    });
  }
}

}  // namespace manylane::archive
