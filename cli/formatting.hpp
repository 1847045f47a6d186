// Names, counts and sizes as people read them.
#pragma once

#include <manylane/manylane.hpp>
#include <string>
#include <vector>

namespace cli {

using Bytes = std::unique_ptr<manylane_bytes, manylane::Release<manylane_bytes_free>>;

// Calls a function of the library whose last parameter receives a byte string.
template <class Function, class... Inputs>
Bytes make_bytes(Function function, Inputs... inputs) {
  manylane_bytes* bytes = nullptr;
  manylane::check(function(inputs..., &bytes));
  return Bytes(bytes);
}

inline std::string_view view(const Bytes& bytes) {
  return {manylane_bytes_data(bytes.get()), manylane_bytes_size(bytes.get())};
}

// Harmless on a terminal.
std::string printable(const std::string& name);

// For the library's own words, which are UTF-8 and have no control character.
std::string json_string(std::string_view text);

[[gnu::format(printf, 1, 2)]] std::string formatted(const char* format, ...);

// "1 file", "2 files"
std::string counted(uint64_t count, std::string_view one, std::string_view many);

// "512 bytes", "1.25 GB"
std::string size_in_words(double bytes);

std::string padded(std::string_view text, size_t width);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);

// Breaks `text`, which starts at column `indent`, into lines that end with a newline.
std::string wrapped(std::string_view text, size_t indent);

// The names that manylane_backend_list or manylane_algorithm_list walks.
std::vector<std::string> all_names(const char* (*name)(size_t));

}  // namespace cli
