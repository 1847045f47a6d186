#include "hash/merkle/dump.hpp"

#include <map>

#include "runtime/progress.hpp"
#include "support/error.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/lines.hpp"

namespace manylane::merkle {
namespace {

using text::JsonReader;

std::string format_name(bool is_simple) { return is_simple ? "simple-v1" : "standard-v1"; }

[[noreturn]] void refuse_dump(const std::string& fault) {
  throw Error(MANYLANE_ERROR_FORMAT, fault);
}

void require_same_table(const OpenZeppelinTree& tree, Table table,
                        const runtime::Options& options) {
  const auto refuse = [](const std::string& fault) {
    refuse_argument(fault + ": a dump needs the table that made the tree");
  };
  if (!std::ranges::equal(table, tree.types(), {}, &Column::type_name)) refuse("the types differ");
  if (table[0].values.count != tree.size()) refuse("the number of rows has changed");
  const runtime::Buffer leaves = runtime::lasting_buffer(tree.size() * kWordSize);
  hash_leaves(table, false, leaves.data(), options);
  for (size_t row = 0; row < tree.size(); ++row) {
    if (as_text({leaves.data() + row * kWordSize, kWordSize}) != tree.node(tree.position(row))) {
      refuse("row " + std::to_string(row) + " has changed");
    }
  }
}

// The members of a dump, in whatever order they come. Each is read from the whole text, so that a
// message has the right line.
class Members {
 public:
  explicit Members(std::string_view text) {
    JsonReader json(text);
    json.object([&](const std::string& name) {
      if (!readers_.emplace(name, json).second) json.refuse(printable(name) + " is given twice");
      json.raw();
    });
    json.finish();
  }

  [[nodiscard]] bool has(const std::string& name) const { return readers_.contains(name); }

  [[nodiscard]] JsonReader operator[](const std::string& name) const {
    if (!has(name)) refuse_dump("it has no \"" + name + '"');
    return readers_.at(name);
  }

 private:
  std::map<std::string, JsonReader> readers_;
};

// Returns each value's treeIndex.
std::vector<uint64_t> read_values(JsonReader json, bool is_simple, DumpedTable& table) {
  std::vector<uint64_t> positions;
  json.array([&] {
    const size_t row = positions.size();
    size_t values = 0;
    json.object([&](const std::string& name) {
      if (name == "value") {
        ++values;
        is_simple ? table.read_cell(json, 0) : table.read_row(json);
      } else if (name == "treeIndex") {
        const auto position = text::from_decimal(json.raw());
        if (!position) json.refuse("a treeIndex is a whole number, with no quotes, sign or point");
        positions.push_back(*position);
      } else {
        json.raw();
      }
    });
    if (values != 1 || positions.size() != row + 1) {
      json.refuse("row " + std::to_string(row) + " needs one value and one treeIndex");
    }
  });
  return positions;
}

void require_places_of_leaves(const std::vector<uint64_t>& positions) {
  const size_t count = positions.size();
  std::vector<bool> is_taken(count);
  for (size_t row = 0; row < count; ++row) {
    const uint64_t leaf = positions[row] - (count - 1);
    if (leaf >= count || is_taken[leaf]) {
      refuse_dump("row " + std::to_string(row) + " has treeIndex " +
                  std::to_string(positions[row]) + ", but each of " + std::to_string(count) +
                  " rows needs its own from " + std::to_string(count - 1) + " to " +
                  std::to_string(2 * count - 2));
    }
    is_taken[leaf] = true;
  }
}

void require_same_nodes(JsonReader json, const OpenZeppelinTree& tree) {
  const size_t count = 2 * tree.size() - 1;
  size_t position = 0;
  size_t last_wrong = count;  // a changed value spoils its whole path, which this starts
  json.array([&] {
    const std::string digits = json.string();
    uint8_t node[kWordSize];
    if (digits.size() != 2 + 2 * kWordSize || !digits.starts_with("0x") ||
        (read_hex<kWordSize>(&digits[2], node) & kNotHex) != 0) {
      json.refuse("a node is 0x and 64 hex digits");
    }
    if (position < count && as_text({node, kWordSize}) != tree.node(position))
      last_wrong = position;
    ++position;
  });
  if (position != count) {
    refuse_dump(std::to_string(tree.size()) + " rows make " + std::to_string(count) +
                " nodes, but it has " + std::to_string(position));
  }
  if (last_wrong == count) return;
  for (size_t row = 0; row < tree.size(); ++row) {
    if (tree.position(row) != last_wrong) continue;
    refuse_dump("row " + std::to_string(row) + " does not match its leaf: one has been changed");
  }
  refuse_dump("node " + std::to_string(last_wrong) + " is not the hash of its children");
}

Loaded read_members(const Members& members, bool is_simple, const runtime::Options& options) {
  if (const std::string format = members["format"].string(); format != format_name(is_simple)) {
    refuse_dump("its format is \"" + printable(format) + "\", not " + format_name(is_simple));
  }
  if (members.has("hash")) refuse_dump("its nodes have a hash function of their own");
  Loaded loaded;
  if (is_simple) {
    loaded.table.add_column("bytes32");
  } else {
    JsonReader json = members["leafEncoding"];
    json.array([&] { loaded.table.add_column(json.string()); });
    if (loaded.table.columns().empty()) json.refuse("leafEncoding has no types");
  }
  const std::vector<uint64_t> positions = read_values(members["values"], is_simple, loaded.table);
  require_places_of_leaves(positions);
  const auto rank_of = [&](size_t row) {
    return static_cast<uint32_t>(2 * positions.size() - 2 - positions[row]);
  };
  const OpenZeppelinTree::Rank rank = rank_of;
  loaded.tree =
      std::make_unique<OpenZeppelinTree>(loaded.table.columns(), is_simple, &rank, options);
  require_same_nodes(members["tree"], *loaded.tree);
  return loaded;
}

}  // namespace

std::string write_dump(const OpenZeppelinTree& tree, Table table, const runtime::Options& options) {
  if (!tree.is_simple()) require_same_table(tree, table, options);
  runtime::Progress progress(options);
  std::string json = R"({"format":")" + format_name(tree.is_simple()) + '"';
  const auto append_array = [&](size_t count, auto append_element) {
    json += '[';
    for (size_t i = 0; i < count; ++i) {
      if (i != 0) json += ',';
      if (i % 4096 == 4095) progress.advance(0);
      append_element(i);
    }
    json += ']';
  };
  const auto append_node = [&](size_t position) {
    text::append_hex(json += "\"0x", tree.node(position));
    json += '"';
  };
  const auto append_row = [&](size_t row) {
    append_array(table.size(), [&](size_t i) {
      append_value(json, table[i].type, table[i].form, as_text(table[i].values[row]));
    });
  };

  if (!tree.is_simple()) {
    json += ",\"leafEncoding\":";
    append_array(table.size(),
                 [&](size_t i) { text::append_json_string(json, table[i].type_name); });
  }
  json += ",\"tree\":";
  append_array(2 * tree.size() - 1, append_node);
  json += ",\"values\":";
  append_array(tree.size(), [&](size_t row) {
    json += "{\"value\":";
    tree.is_simple() ? append_node(tree.position(row)) : append_row(row);
    json += ",\"treeIndex\":" + std::to_string(tree.position(row)) + '}';
  });
  json += '}';
  return json;
}

void DumpedTable::add_column(const std::string& type_name) {
  columns_.push_back({type_name, AbiType::named(type_name)});
}

void DumpedTable::read_cell(JsonReader& json, size_t column) {
  Strings& strings = columns_[column];
  strings.text += read_value(strings.type, json);
  strings.offsets.push_back(static_cast<int64_t>(strings.text.size()));
}

void DumpedTable::read_row(JsonReader& json) {
  size_t cells = 0;
  json.array([&] { cells++ < columns_.size() ? read_cell(json, cells - 1) : void(json.raw()); });
  if (cells == columns_.size()) return;
  json.refuse("a row has " + std::to_string(cells) + " values for " +
              std::to_string(columns_.size()) + " types");
}

std::vector<Column> DumpedTable::columns() const {
  std::vector<Column> views;
  for (const Strings& strings : columns_) {
    const Messages values{.layout = Layout::offsets64,
                          .count = strings.offsets.size() - 1,
                          .data = bytes_of(strings.text).data,
                          .size = strings.text.size(),
                          .index = strings.offsets.data()};
    views.emplace_back(strings.type_name, MANYLANE_COLUMN_TEXT, values);
  }
  return views;
}

Loaded read_dump(std::string_view json, bool is_simple, const runtime::Options& options) {
  try {
    std::string decoded;
    text::TextDecoder().decode(json, decoded, "its text");
    return read_members(Members(decoded), is_simple, options);
  } catch (const Error& error) {
    if (error.status() != MANYLANE_ERROR_FORMAT && error.status() != MANYLANE_ERROR_ARGUMENT) throw;
    refuse_dump(std::string("cannot load the dump: ") + error.what());
  }
}

}  // namespace manylane::merkle
