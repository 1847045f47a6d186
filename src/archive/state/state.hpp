// What M.state knows about one copy of an archive. A fault in reading or writing it fails only a
// check with a time limit, which would otherwise read the same files every night.
#pragma once

#include <chrono>

#include "archive/commands.hpp"
#include "archive/state/journal.hpp"

namespace manylane::archive {

class State {
 public:
  using Entries = std::span<const Entry* const>;

  // The request must outlive it. Under MANYLANE_DRY_RUN nothing is written.
  State(const Request& request, const os::Folder& folder, const runtime::Options& options);

  // An empty record if nothing is known.
  [[nodiscard]] Record find(uint64_t key) const;
  [[nodiscard]] Record find(const Entry& sealed) const { return find(record_key(sealed)); }

  // With `verified` and `offset` at 0 if the file has been touched since.
  [[nodiscard]] Record current(const Entry& sealed, const Entry& found) const;

  // The file has just been hashed, though perhaps only from the page cache.
  void note_match(const Entry& file);

  // The file differs from its digest. It may be later than the manifest, or have kept its time.
  void note_change(const Entry& sealed, bool is_newer, bool is_rot);

  // The file was read from the disk, from `begin` up to `end`, with these faults.
  void note_check(const Entry& sealed, const Entry& found, std::span<const Finding> findings,
                  uint64_t begin = 0, uint64_t end = UINT64_MAX);

  // Gives results to the files that an interrupted run has hashed, and takes them off the list.
  void resume(Contents& contents) const;

  // Contents::hash, with checkpoints for the next run to resume from.
  void hash(const Contents& contents, FunctionRef<void(const Entry&)> deliver,
            runtime::Progress& progress, const runtime::Options& options);

  void save();
  void save_now_and_then(uint64_t bytes_read);

  // At the end of a seal or an update, with the entries of the manifest.
  void save_finished(Entries sealed);

  // If the file could not be used, these throw and add a notice.
  void require_saved() const;
  void report_trouble(Report& report) const;

 private:
  StateContents read(const std::string* copy);
  void note(const Entry& sealed, Record record);
  void write(const Entries* sealed);
  void rewrite(const std::string& news, const Entries* sealed);

  std::string path_;
  std::string_view key_;
  runtime::Options options_;
  os::Folder::Identity copy_;
  CopyState known_;
  StateWriter writer_;
  std::vector<const Entry*> unsaved_;  // files that have been hashed
  std::string algorithm_;              // theirs
  size_t hashed_lines_ = 0;
  size_t outdated_lines_ = 0;
  bool is_writable_;
  bool needs_rewrite_ = false;
  std::string trouble_;
  uint64_t bytes_unsaved_ = 0;
  std::chrono::steady_clock::time_point saved_at_ = std::chrono::steady_clock::now();
};

}  // namespace manylane::archive
