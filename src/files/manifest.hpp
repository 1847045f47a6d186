// What the writer and the reader of a manifest's body agree on. docs/formats.md defines it.
#pragma once

#include <cstddef>
#include <string_view>

namespace manylane::files {

inline constexpr std::string_view kAlgorithmMark = "# algorithm ";
inline constexpr std::string_view kSizeMark = "# size ";  // stands before each checksum line
inline constexpr std::string_view kPieceMark = "# piece ";
inline constexpr std::string_view kFolderMark = "# folder ";
inline constexpr std::string_view kLinkMark = "# link ";
inline constexpr std::string_view kTargetMark = "# target ";
inline constexpr std::string_view kSpecialMark = "# special ";

// A tool that checks lists would take a bare "-" for standard input.
inline constexpr std::string_view kDash = "-";
inline constexpr std::string_view kListedDash = "./-";

// The text is handled in blocks of whole lines, of about this size.
inline constexpr size_t kManifestBlockSize = size_t{128} << 10;

}  // namespace manylane::files
