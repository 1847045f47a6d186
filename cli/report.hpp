// A report on an archive, as text.
#pragma once

#include <set>

#include "console.hpp"
#include "formatting.hpp"

namespace cli {

class FindingPrinter {
 public:
  // A quiet one prints only faults and notices.
  FindingPrinter(Console& console, bool is_quiet) : console_(console), is_quiet_(is_quiet) {}

  // Notices go to standard error.
  void print(const manylane_finding& finding);

 private:
  Console& console_;
  bool is_quiet_;
  std::set<std::string> folders_;  // the moves that have had their one line
};

bool is_notice(const manylane_finding& finding);

// "2 changed, 1 missing", of the faults or else of what was done.
std::string tally(const manylane_report* report, bool of_faults);

// "3 files, 1 link, 1.25 GB"
std::string extent(const manylane_summary& summary);

// How much a partial check covered, and how old the oldest check is.
std::string coverage(const manylane_summary& summary);

}  // namespace cli
