// What a manifest holds, and the keywords of its lines. docs/formats.md defines it.
#pragma once

#include "checksums/manifest_frame.hpp"
#include "scan/entry.hpp"

namespace manylane::archive {

using checksums::kFolderMark;
using checksums::kLinkMark;
using checksums::kTargetMark;
using scan::Entry;
using scan::FileType;

struct Header {
  std::string algorithm;
  bool follows_links = false;
  std::vector<std::string> exclusions;  // sorted

  bool operator==(const Header&) const = default;

  // Version 2 is for the manifests that need it.
  [[nodiscard]] uint64_t version() const { return follows_links || !exclusions.empty() ? 2 : 1; }
};

struct Manifest {
  Header header;
  std::vector<Entry> entries;  // sorted by path; the only folders are empty ones
  std::string fingerprint;
};

// For the times of a stamp, which wrap around before 1970.
inline bool is_later(uint64_t time, uint64_t other) {
  return static_cast<int64_t>(time) > static_cast<int64_t>(other);
}

inline constexpr std::string_view kAlgorithmMark = "# algorithm ";
inline constexpr std::string_view kFollowsLinks = "# links follow";
inline constexpr std::string_view kExcludeMark = "# exclude ";
inline constexpr std::string_view kSizeMark = "# size ";  // stands before each checksum line
inline constexpr std::string_view kPieceMark = "# piece ";
inline constexpr std::string_view kSpecialMark = "# special ";

// A tool that checks lists would take a bare "-" for standard input.
inline constexpr std::string_view kDash = "-";
inline constexpr std::string_view kListedDash = "./-";

// The text is handled in blocks of whole lines, of about this size.
inline constexpr size_t kManifestBlockSize = size_t{128} << 10;

}  // namespace manylane::archive
