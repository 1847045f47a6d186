// What a command on an archive found.
#pragma once

#include <manylane/seal.h>

#include "archive/manifest/manifest.hpp"

namespace manylane::archive {

struct Finding {
  manylane_finding_kind kind;
  std::string path;
  std::string detail;
  std::string new_path;
  std::vector<manylane_range> ranges;
  bool is_damaged = false;

  // Of a move that is part of a folder's: that folder's old and new path.
  std::string folder;
  std::string new_folder;

  [[nodiscard]] const char* kind_name() const;
  [[nodiscard]] bool is_fault() const { return kind <= MANYLANE_FINDING_UNREADABLE; }
};

// By kind, then by path.
void sort_findings(std::vector<Finding>& findings);

// Ranges are added in order. Neighbours are merged.
void add_range(std::vector<manylane_range>& ranges, uint64_t begin, uint64_t end);

enum class Command : uint8_t { seal, verify, update, repair, diff, extract, sign };

// manylane_summary in seal.h explains the members.
struct Report {
  Command command = Command::verify;
  bool keyed = false;
  std::string fingerprint;
  std::string old_fingerprint;
  std::string algorithm;
  uint64_t files = 0;
  uint64_t links = 0;
  uint64_t bytes = 0;
  std::vector<Finding> findings;

  bool is_complete = true;
  bool is_salvaged = false;
  uint64_t checked_files = 0;
  uint64_t checked_bytes = 0;
  uint64_t never_checked = 0;
  uint64_t oldest_check = 0;

  void count(const Entry& sealed);

  // An update takes in what was added or moved.
  [[nodiscard]] bool objects_to(const Finding& finding) const;
  [[nodiscard]] bool ok() const;
  [[nodiscard]] std::string json() const;
};

inline constexpr const char* kSpecialDetail = "a FIFO, socket or device, which is never opened";

// Adds a notice for each of the first hundred names and links that will not survive a copy to
// another system. `among`, if given, is a sorted list of the paths that are of interest.
void warn_of_unportable_names(std::span<const Entry> entries, const std::vector<std::string>* among,
                              Report& report);

}  // namespace manylane::archive
