// Which algorithm a line of a list stands for.
#pragma once

#include <deque>
#include <map>

#include "checksums/line.hpp"
#include "hash/algorithm.hpp"

namespace manylane::checksums {

class ListAlgorithms {
 public:
  // As for manylane_list_check. Throws if `untagged` and the parameters do not go together.
  ListAlgorithms(const char* untagged, const manylane_parameters& parameters);

  struct Choice {
    const hash::Algorithm* algorithm = nullptr;  // null if the line is malformed
    std::string objection;                       // why, where that can be said
    bool blames_tag = false;
  };

  Choice choose(const ListLine& line);

  [[nodiscard]] const std::string& untagged_tag() const { return untagged_tag_; }

  // How many are kept. Clearing them ends the life of every choice.
  [[nodiscard]] size_t size() const { return known_.size(); }
  void clear() {
    known_.clear();
    algorithms_.clear();
  }

 private:
  Choice make(std::string name, size_t digest_size);

  std::string untagged_;
  std::string untagged_tag_;
  manylane_parameters parameters_;
  std::map<std::pair<std::string, size_t>, Choice> known_;
  std::deque<hash::Algorithm> algorithms_;
};

}  // namespace manylane::checksums
