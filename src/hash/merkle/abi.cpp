#include "hash/merkle/abi.hpp"

#include <algorithm>
#include <cstring>

#include "hash/hash.hpp"
#include "hash/merkle/tree.hpp"
#include "support/error.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/escapes.hpp"

namespace manylane::merkle {
namespace {

using Kind = AbiType::Kind;

constexpr size_t kAddressSize = 20;

bool is_numeric(manylane_column_form form) {
  return form == MANYLANE_COLUMN_UNSIGNED || form == MANYLANE_COLUMN_SIGNED;
}

std::string_view without_0x(std::string_view text) {
  return text.substr(text.starts_with("0x") || text.starts_with("0X") ? 2 : 0);
}

Integer read_integer(manylane_column_form form, std::string_view value) {
  Integer integer;
  if (is_numeric(form)) {
    if (value.empty() || value.size() > kWordSize) refuse_argument("an integer has 1 to 32 bytes");
    integer.read_little_endian(value, form == MANYLANE_COLUMN_SIGNED);
  } else if (!integer.read_text(value)) {
    refuse_argument(
        "write an integer with all its digits, in the smallest unit, and with no point, exponent, "
        "separator or blank");
  }
  return integer;
}

bool read_boolean(manylane_column_form form, std::string_view value) {
  const std::string word =
      is_numeric(form) ? read_integer(form, value).decimal() : std::string(value);
  if (word == "true" || word == "True" || word == "TRUE" || word == "1") return true;
  if (word == "false" || word == "False" || word == "FALSE" || word == "0") return false;
  refuse_argument("write true or false");
}

void read_fixed_bytes(manylane_column_form form, std::string_view value, size_t size, uint8_t* to) {
  if (form == MANYLANE_COLUMN_BYTES) {
    if (value.size() != size) {
      refuse_argument("it has " + std::to_string(value.size()) + " bytes, not " +
                      std::to_string(size));
    }
    std::memcpy(to, value.data(), size);
    return;
  }
  const std::string_view digits = without_0x(value);
  const bool fits = digits.size() == 2 * size;
  if (fits && size == kWordSize) {
    if ((read_hex<kWordSize>(digits.data(), to) & kNotHex) == 0) return;
  } else if (const auto bytes = text::from_hex(digits); fits && bytes) {
    std::memcpy(to, bytes->data(), size);
    return;
  }
  refuse_argument("write 0x and " + std::to_string(2 * size) + " hex digits");
}

void write_size(uint8_t* word, uint64_t size) {
  store(word + kWordSize - 8, __builtin_bswap64(size));
}

// EIP-55: a letter is upper case if the same digit of the lower-case address's hash is 8 or more.
bool has_right_case(const std::array<char, 40>& digits, const uint8_t* digest) {
  uint16_t wrong = 0;
  for (size_t i = 0; i < kAddressSize; ++i) {
    const auto pair = load<uint16_t>(&digits[2 * i]);
    const auto is_upper = static_cast<uint16_t>(digest[i] >> 2 | digest[i] << 10);
    wrong |= pair >> 1 & ~(pair ^ (is_upper & 0x2020));
  }
  return (wrong & 0x2020) == 0;
}

[[noreturn]] void refuse_cell(Table table, size_t row, size_t index, const std::string& fault) {
  constexpr size_t kMostShown = 100;
  const Column& column = table[index];
  const std::string_view value = as_text(column.values[row]);
  std::string shown = "0x" + text::to_hex(value.substr(0, kMostShown / 2));
  if (column.form == MANYLANE_COLUMN_TEXT) {
    // In ASCII, or a byte order mark or a no-break space would leave the value looking right.
    shown = text::json_string(value.substr(0, kMostShown));
    if (value.size() > kMostShown) shown += "...";
  } else if (is_numeric(column.form) && value.size() - 1 < kWordSize) {
    shown = read_integer(column.form, value).decimal();
  }
  refuse_argument("row " + std::to_string(row) + ", column " + std::to_string(index) + ": " +
                  shown + " is no " + column.type_name + ": " + fault);
}

}  // namespace

AbiType AbiType::named(std::string_view name) {
  constexpr size_t kMostDepth = 32;
  std::string_view base = name;
  size_t depth = 0;
  for (; base.ends_with("[]") && depth < kMostDepth; ++depth) base.remove_suffix(2);
  if (base == "address") return {Kind::address, false, kAddressSize, depth};
  if (base == "bool") return {Kind::boolean, false, 0, depth};
  if (base == "string") return {Kind::string, false, 0, depth};
  if (base == "bytes") return {Kind::bytes, false, 0, depth};
  if (base.starts_with("bytes")) {
    const uint64_t size = text::from_decimal(base.substr(5)).value_or(0);
    if (size >= 1 && size <= kWordSize) return {Kind::fixed_bytes, false, size, depth};
  } else if (const bool is_signed = base.starts_with("int");
             is_signed || base.starts_with("uint")) {
    base.remove_prefix(is_signed ? 3 : 4);
    const uint64_t bits = base.empty() ? 256 : text::from_decimal(base).value_or(0);
    if (bits >= 8 && bits <= 256 && bits % 8 == 0)
      return {Kind::integer, is_signed, bits / 8, depth};
  }
  refuse_argument(
      "the type " + text::json_string(name) +
      " is not supported: use address, uintN, intN, bool, bytesN, bytes, string or T[]");
}

Column::Column(std::string_view name, manylane_column_form value_form, const Messages& rows)
    : type_name(name), type(AbiType::named(name)), form(value_form), values(rows) {
  const bool is_number = type.kind == Kind::integer || type.kind == Kind::boolean;
  if (form == MANYLANE_COLUMN_TEXT || (type.depth == 0 && is_numeric(form) == is_number)) return;
  refuse_argument("a column of " + type_name + " cannot hold " +
                  (is_numeric(form) ? "integers" : "raw bytes"));
}

void keccak_each(const Messages& messages, uint8_t* digests, const runtime::Options& options) {
  static const hash::Algorithm keccak("keccak-256");
  hash::hash_batch(keccak, messages, digests, options);
}

EncodedRows::EncodedRows(Table table, size_t begin, size_t end, const runtime::Options& options)
    : count_(end - begin), heads_size_(table.size() * kWordSize), bytes_(count_ * heads_size_) {
  offsets_.reserve(count_ + 1);
  offsets_.push_back(0);
  try {
    for (cell_.row = begin; cell_.row < end; ++cell_.row) {
      const size_t heads = extend(heads_size_);
      for (cell_.column = 0; cell_.column < table.size(); ++cell_.column) {
        const Column& column = table[cell_.column];
        put(column.type, column.form, as_text(column.values[cell_.row]), heads,
            heads + cell_.column * kWordSize);
      }
      offsets_.push_back(static_cast<int64_t>(used_));
    }
  } catch (const Error& error) {
    check_addresses(table, options);  // an earlier fault comes first
    refuse_cell(table, cell_.row, cell_.column, error.what());
  }
  check_addresses(table, options);
}

Messages EncodedRows::rows() const {
  if (used_ == count_ * heads_size_) return Messages::chunks(bytes_.data(), used_, heads_size_);
  return {.layout = Layout::offsets64,
          .count = count_,
          .data = bytes_.data(),
          .size = used_,
          .index = offsets_.data()};
}

// Adds that many zeros, and returns their offset.
size_t EncodedRows::extend(size_t size) {
  if (size > bytes_.size() - used_) bytes_.resize(used_ + std::max(used_, size));
  return std::exchange(used_, used_ + size);
}

void EncodedRows::put(const AbiType& type, manylane_column_form form, std::string_view value,
                      size_t first_head, size_t head) {
  uint8_t* const word = &bytes_[head];
  if (type.depth != 0 || type.kind == Kind::bytes || type.kind == Kind::string) {
    write_size(word, used_ - first_head);
    type.depth != 0 ? put_array(type, value) : put_tail(type, form, value);
  } else if (type.kind == Kind::integer) {
    const Integer integer = read_integer(form, value);
    if (!integer.fits(8 * type.size, type.is_signed)) refuse_argument("it is out of range");
    integer.write_word(word);
  } else if (type.kind == Kind::boolean) {
    word[kWordSize - 1] = read_boolean(form, value) ? 1 : 0;
  } else if (type.kind == Kind::fixed_bytes) {
    read_fixed_bytes(form, value, type.size, word);
  } else if (form == MANYLANE_COLUMN_BYTES) {
    read_fixed_bytes(form, value, kAddressSize, word + kWordSize - kAddressSize);
  } else {
    put_address(without_0x(value), word);
  }
}

void EncodedRows::put_array(const AbiType& type, std::string_view json) {
  std::vector<std::string> elements;
  text::JsonReader reader(json);
  reader.array([&] { elements.push_back(read_value(type.element(), reader)); });
  reader.finish();
  const size_t heads = extend((1 + elements.size()) * kWordSize) + kWordSize;
  write_size(&bytes_[heads - kWordSize], elements.size());
  for (size_t i = 0; i < elements.size(); ++i) {
    put(type.element(), MANYLANE_COLUMN_TEXT, elements[i], heads, heads + i * kWordSize);
  }
}

void EncodedRows::put_tail(const AbiType& type, manylane_column_form form, std::string_view value) {
  std::optional<std::string> decoded;
  if (type.kind == Kind::string) {
    if (!is_utf8(value)) refuse_argument("it is not UTF-8");
  } else if (form == MANYLANE_COLUMN_TEXT) {
    // Without the 0x, "cafe" could as well be meant as four bytes.
    if (value.starts_with("0x")) decoded = text::from_hex(value.substr(2));
    if (!decoded) refuse_argument("write 0x and an even number of hex digits");
    value = *decoded;
  }
  const size_t tail = extend((1 + divide_up(value.size(), kWordSize)) * kWordSize);
  write_size(&bytes_[tail], value.size());
  std::ranges::copy(value, reinterpret_cast<char*>(bytes_.data() + tail + kWordSize));
}

void EncodedRows::put_address(std::string_view digits, uint8_t* word) {
  const uint8_t traits =
      digits.size() == 2 * kAddressSize
          ? read_hex<kAddressSize>(digits.data(), word + kWordSize - kAddressSize)
          : uint8_t{kNotHex};
  if ((traits & kNotHex) != 0) refuse_argument("write 0x and 40 hex digits");
  if (traits != (kLowerCase | kUpperCase)) return;
  if (cased_.empty()) {
    cased_.reserve(count_);
    cased_cells_.reserve(count_);
  }
  cased_.push_back(load<std::array<char, 40>>(digits.data()));
  cased_cells_.push_back(cell_);
}

void EncodedRows::check_addresses(Table table, const runtime::Options& options) const {
  const size_t size = cased_.size() * 2 * kAddressSize;
  const runtime::Buffer scratch(size + cased_.size() * kWordSize, options);
  uint8_t* const lower = scratch.data();
  uint8_t* const digests = lower + size;
  const auto* const digits = reinterpret_cast<const uint8_t*>(cased_.data());
  std::transform(digits, digits + size, lower, [](uint8_t digit) { return digit | 0x20; });
  keccak_each(Messages::chunks(lower, size, 2 * kAddressSize), digests, options);
  for (size_t i = 0; i < cased_.size(); ++i) {
    if (has_right_case(cased_[i], digests + i * kWordSize)) continue;
    refuse_cell(table, cased_cells_[i].row, cased_cells_[i].column,
                "its mixed case is not the EIP-55 checksum, so it may have a typing error");
  }
}

std::string read_value(const AbiType& type, text::JsonReader& json) {
  if (type.depth != 0) {
    if (json.peek() != '[') json.refuse("expected a JSON array");
    return std::string(json.raw());
  }
  const bool may_be_bare = type.kind == Kind::integer || type.kind == Kind::boolean;
  return may_be_bare && json.peek() != '"' ? std::string(json.raw()) : json.string();
}

void append_value(std::string& json, const AbiType& type, manylane_column_form form,
                  std::string_view value) {
  if (type.depth != 0) {
    text::JsonReader reader(value);
    json += '[';
    reader.array([&] {
      if (json.back() != '[') json += ',';
      append_value(json, type.element(), form, read_value(type.element(), reader));
    });
    json += ']';
  } else if (type.kind == Kind::boolean) {
    json += read_boolean(form, value) ? "true" : "false";
  } else if (type.kind == Kind::integer) {
    // In a string, since JavaScript would round a number.
    text::append_json_string(json, read_integer(form, value).decimal());
  } else if (type.kind == Kind::string) {
    text::append_json_string(json, value);
  } else {
    json += "\"0x";
    form == MANYLANE_COLUMN_TEXT ? void(json += without_0x(value)) : text::append_hex(json, value);
    json += '"';
  }
}

}  // namespace manylane::merkle
