// The JSON in which OpenZeppelin's library saves a tree: "standard-v1" and "simple-v1".
#pragma once

#include <memory>

#include "hash/merkle/openzeppelin.hpp"

namespace manylane::merkle {

// `table` is that of a standard tree, and is checked against it. A simple tree needs none.
std::string write_dump(const OpenZeppelinTree& tree, Table table, const runtime::Options& options);

// The values that a dump lists.
class DumpedTable {
 public:
  void add_column(const std::string& type_name);
  void read_row(text::JsonReader& json);
  void read_cell(text::JsonReader& json, size_t column);

  // They point into this table.
  [[nodiscard]] std::vector<Column> columns() const;

 private:
  struct Strings {
    std::string type_name;
    AbiType type;
    std::string text;
    std::vector<int64_t> offsets{0};
  };

  std::vector<Strings> columns_;
};

struct Loaded {
  std::unique_ptr<OpenZeppelinTree> tree;
  DumpedTable table;
};

// Throws MANYLANE_ERROR_FORMAT unless every node follows from the values.
Loaded read_dump(std::string_view json, bool is_simple, const runtime::Options& options);

}  // namespace manylane::merkle
