#include "hash/rows/format.hpp"

#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "text/escapes.hpp"

namespace manylane::rows {
namespace {

using Kind = Type::Kind;

constexpr Type kBoolean{Kind::boolean};
constexpr Type kSigned{Kind::signed_number};
constexpr Type kUnsigned{Kind::unsigned_number};
constexpr Type kFloat{Kind::floating};
constexpr Type kString{Kind::bytes, 'S'};
constexpr Type kBinary{Kind::bytes, 'B'};
constexpr int64_t kSecondsInDay = 24 * 60 * 60;

constexpr Format fixed(Type type, size_t width) { return {type, Storage::fixed, width}; }

constexpr std::pair<std::string_view, Format> kPlainFormats[] = {
    {"n", {kBinary, Storage::nulls}},
    {"b", {kBoolean, Storage::bits}},
    {"c", fixed(kSigned, 1)},
    {"s", fixed(kSigned, 2)},
    {"i", fixed(kSigned, 4)},
    {"l", fixed(kSigned, 8)},
    {"C", fixed(kUnsigned, 1)},
    {"S", fixed(kUnsigned, 2)},
    {"I", fixed(kUnsigned, 4)},
    {"L", fixed(kUnsigned, 8)},
    {"_pli128", fixed(kSigned, 16)},  // Polars's Int128 and UInt128
    {"_plu128", fixed(kUnsigned, 16)},
    {"e", fixed(kFloat, 2)},
    {"f", fixed(kFloat, 4)},
    {"g", fixed(kFloat, 8)},
    {"u", {kString, Storage::offsets32}},
    {"U", {kString, Storage::offsets64}},
    {"vu", {kString, Storage::views}},
    {"z", {kBinary, Storage::offsets32}},
    {"Z", {kBinary, Storage::offsets64}},
    {"vz", {kBinary, Storage::views}},
    {"tdD", fixed({Kind::signed_number, 'L', 0, kSecondsInDay}, 4)},
    {"tdm", fixed({Kind::signed_number, 'L', 3}, 8)},
};

// The integers after a format's colon, with commas between them. None if there is anything else.
std::vector<int32_t> parameters_of(std::string_view format) {
  std::vector<int32_t> numbers;
  const char* const end = format.data() + format.size();
  for (const char* next = format.data() + 2;;) {
    const auto [stop, error] = std::from_chars(next, end, numbers.emplace_back());
    if (error != std::errc{} || (stop != end && *stop != ',')) return {};
    if (stop == end) return numbers;
    next = stop + 1;
  }
}

std::optional<Format> parse_format(std::string_view format) {
  for (const auto& row : kPlainFormats) {
    if (row.first == format) return row.second;
  }
  if (format.starts_with("w:")) {
    const std::vector<int32_t> size = parameters_of(format);
    if (size.size() == 1 && size[0] >= 0) return fixed(kBinary, size[0]);
  } else if (format.starts_with("d:")) {
    std::vector<int32_t> numbers = parameters_of(format);  // precision, scale and bits
    if (numbers.size() == 2) numbers.push_back(128);
    const int32_t bits = numbers.size() == 3 ? numbers[2] : 0;
    if (bits == 32 || bits == 64 || bits == 128 || bits == 256) {
      return fixed({Kind::signed_number, 'Q', numbers[1]}, bits / 8);
    }
  } else if (format.starts_with("ts") && format.size() >= 4 && format[3] == ':') {
    const auto unit = static_cast<int64_t>(std::string_view("smun").find(format[2]));
    const bool has_zone = format.size() > 4;
    if (unit >= 0) return fixed({Kind::signed_number, has_zone ? 'U' : 'L', 3 * unit}, 8);
  }
  return {};
}

// Metadata is a count of pairs, and then each key and value after its size.
std::string_view metadata_value(const ArrowSchema& schema, std::string_view key) {
  const char* next = schema.metadata;
  if (next == nullptr) return {};
  const auto take_size = [&] {
    return load<uint32_t>(std::exchange(next, next + sizeof(int32_t)));
  };
  const auto take_text = [&] {
    const size_t size = take_size();
    return std::string_view(std::exchange(next, next + size), size);
  };
  for (size_t pairs = take_size(); pairs != 0; --pairs) {
    const bool is_wanted = take_text() == key;
    const std::string_view value = take_text();
    if (is_wanted) return value;
  }
  return {};
}

// An extension type gives its stored values another meaning, so only those that we know may pass.
std::optional<Format> parse_extension(const ArrowSchema& schema, std::string_view extension) {
  const std::string_view format = schema.format;
  if (extension == "arrow.json") return parse_format(format);
  if (extension == "arrow.bool8" && format == "c") return fixed(kBoolean, 1);
  if (extension == "arrow.opaque" && format == "w:16") {  // DuckDB's integers of 128 bits
    const std::string_view details = metadata_value(schema, "ARROW:extension:metadata");
    if (details.find("\"hugeint\"") != std::string_view::npos) return fixed(kSigned, 16);
    if (details.find("\"uhugeint\"") != std::string_view::npos) return fixed(kUnsigned, 16);
  }
  return {};
}

std::string in_words(std::string_view format) {
  constexpr std::pair<std::string_view, const char*> kWords[] = {
      {"tt", "times of day"}, {"tD", "durations"}, {"ti", "intervals"},    {"+s", "structs"},
      {"+m", "maps"},         {"+u", "unions"},    {"+r", "encoded runs"}, {"+", "lists"}};
  for (const auto& row : kWords) {
    if (format.starts_with(row.first)) return row.second;
  }
  return "values of Arrow format " + text::json_string(format);
}

}  // namespace

Format format_of(const ArrowSchema& schema) {
  if (schema.format == nullptr) refuse_argument("has no format in its schema");
  const std::string_view extension = metadata_value(schema, "ARROW:extension:name");
  const std::optional<Format> format =
      extension.empty() ? parse_format(schema.format) : parse_extension(schema, extension);
  if (format) return *format;
  refuse_argument("holds " +
                  (extension.empty() ? in_words(schema.format)
                                     : "the extension type " + text::json_string(extension)) +
                  ": leave it out, or cast it to strings, binary, numbers, booleans, dates or "
                  "timestamps");
}

}  // namespace manylane::rows
