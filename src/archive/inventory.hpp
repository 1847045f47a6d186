// A manifest beside what its folder holds now: the first step of verify, update and repair.
#pragma once

#include "archive/commands.hpp"
#include "archive/selection.hpp"
#include "scan/walk.hpp"

namespace manylane::archive {

// The test for scan::Root::excludes. A selection that is not empty leaves out all else too.
std::function<bool(const std::string&, bool)> exclusion_test(const Header& header,
                                                             const Selection* only = nullptr);

// For a seal or an update. What the earlier manifest has settled need not be said again.
scan::OutsideLinks links_after(const Manifest& earlier, const runtime::Options& options);

// Walks the folder, and reads each file's status.
std::vector<Entry> list_folder(const scan::Root& root, scan::OutsideLinks links,
                               runtime::Progress& progress, const runtime::Options& options);

// For a folder in which nothing matches the manifest.
Error wrong_folder(const std::string& folder);

class Inventory {
 public:
  // An update may change the header, and must settle each link that leads outside.
  Inventory(const Request& request, const runtime::Options& options);
  Inventory(const Inventory&) = delete;

  scan::Root root;
  Selection only;
  std::optional<os::Status> manifest_status;  // before it was read
  Manifest sealed;                            // its entries that `only` covers
  std::vector<uint64_t> keys_left_out;        // the state's, for the other files
  Report blank;                               // of all of it, with no findings
  Header header;                              // under which the folder was walked
  std::vector<Entry> found;

 private:
  bool read_while_walking(const Request& request, runtime::Progress& progress,
                          const runtime::Options& options);
};

}  // namespace manylane::archive
