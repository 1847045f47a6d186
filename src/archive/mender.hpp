// Rebuilds one file from the pieces of it, and of its copies, that have the sealed digests.
//
// The new file is written beside the old one and takes its place in one rename. So a kill harms
// nothing, a bad sector is left behind, and no hard link carries a write elsewhere.
#pragma once

#include <deque>

#include "archive/commands.hpp"
#include "checksums/spellings.hpp"
#include "os/output.hpp"
#include "scan/walk.hpp"

namespace manylane::archive {

class Mender {
 public:
  // All of these must outlive it. Under MANYLANE_DRY_RUN it writes nothing.
  Mender(const Request& request, const scan::Root& root, const hash::Algorithm& algorithm,
         runtime::Progress& progress, const runtime::Options& options);

  struct Result {
    std::vector<manylane_range> mended;
    bool is_whole = true;
  };

  // `found` is null for a missing file, which gets the time `modified` or else its copy's.
  // Throws if it can do nothing.
  Result mend_file(const Entry& sealed, const Entry* found, std::optional<uint64_t> modified);

  // For a link or an empty folder. `found` is null, or another link.
  void mend_other(const Entry& sealed, const Entry* found);

 private:
  struct Source;
  struct Piece;

  std::deque<Source> open_sources(const Entry& sealed, const Entry* found);
  void fetch(Piece& piece, const Entry& sealed, std::deque<Source>& sources) const;
  void keep_replaced(os::Reader& old, const std::string& path,
                     std::span<const manylane_range> ranges);
  std::unique_ptr<os::Output> open_replaced(const std::string& path, const std::string& name);

  const Request& request_;
  const scan::Root& root_;
  const hash::Algorithm& algorithm_;
  hash::Algorithm kt128_;
  runtime::Progress& progress_;
  const runtime::Options& options_;
  checksums::Spellings spellings_;
  std::optional<os::Folder> replaced_;  // this run's folder in M.replaced
};

}  // namespace manylane::archive
