// Solidity's abi.encode for the rows of a table in host memory, and their values as JSON.
#pragma once

#include <manylane/merkle.h>

#include <span>
#include <string>
#include <vector>

#include "hash/merkle/abi_words.hpp"
#include "runtime/options.hpp"
#include "text/json.hpp"

namespace manylane::merkle {

struct AbiType {
  enum class Kind : uint8_t { address, boolean, integer, fixed_bytes, bytes, string };

  // Throws MANYLANE_ERROR_ARGUMENT for a name that is unknown or not supported.
  static AbiType named(std::string_view name);

  [[nodiscard]] AbiType element() const { return {kind, is_signed, size, depth - 1}; }

  Kind kind;
  bool is_signed = false;
  size_t size = 0;   // in bytes, of an integer or of fixed bytes
  size_t depth = 0;  // of arrays around it
};

struct Column {
  // Throws MANYLANE_ERROR_ARGUMENT unless the type can have that form.
  Column(std::string_view name, manylane_column_form value_form, const Messages& rows);

  std::string type_name;
  AbiType type;
  manylane_column_form form;
  Messages values;
};

// At least one column. All have as many rows.
using Table = std::span<const Column>;

// Keccak-256, as Ethereum has it, of each message.
void keccak_each(const Messages& messages, uint8_t* digests, const runtime::Options& options);

// The encodings of some rows of a table.
class EncodedRows {
 public:
  // Throws MANYLANE_ERROR_ARGUMENT, naming the first row that has a bad value.
  EncodedRows(Table table, size_t begin, size_t end, const runtime::Options& options);

  [[nodiscard]] Messages rows() const;

 private:
  struct Cell {
    size_t row;
    size_t column;
  };

  size_t extend(size_t size);
  void put(const AbiType& type, manylane_column_form form, std::string_view value,
           size_t first_head, size_t head);
  void put_array(const AbiType& type, std::string_view json);
  void put_tail(const AbiType& type, manylane_column_form form, std::string_view value);
  void put_address(std::string_view digits, uint8_t* word);
  void check_addresses(Table table, const runtime::Options& options) const;

  size_t count_;
  size_t heads_size_;  // of a row
  std::vector<uint8_t> bytes_;
  size_t used_ = 0;
  std::vector<int64_t> offsets_;
  Cell cell_{};  // that is being encoded

  // The addresses in mixed case, whose checksums are hashed as one batch.
  std::vector<std::array<char, 40>> cased_;
  std::vector<Cell> cased_cells_;
};

// Reads a value of the type, and gives it in the form MANYLANE_COLUMN_TEXT.
std::string read_value(const AbiType& type, text::JsonReader& json);

// As OpenZeppelin's library reads it. EncodedRows must have accepted the value.
void append_value(std::string& json, const AbiType& type, manylane_column_form form,
                  std::string_view value);

}  // namespace manylane::merkle
