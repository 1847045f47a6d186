// A manifest's first line, and the closing line that vouches for all that is above it.
#pragma once

#include <optional>

#include "hash/hasher.hpp"

namespace manylane::checksums {

inline constexpr std::string_view kManifestMark = "# manylane manifest v";
inline constexpr uint64_t kLatestManifestVersion = 2;
inline constexpr size_t kFingerprintSize = 32;
inline constexpr std::string_view kClosingMark = "# manylane end ";
inline constexpr std::string_view kFolderMark = "# folder ";
inline constexpr std::string_view kLinkMark = "# link ";
inline constexpr std::string_view kTargetMark = "# target ";

// The name in a line such as "# folder (name)". Nothing if the line has another mark or form.
std::optional<std::string> marked_name(std::string_view line, std::string_view mark);

// Computes the closing line. An empty key is no key.
class ClosingLine {
 public:
  ClosingLine(std::string_view key, const runtime::Options& options);
  ClosingLine(const ClosingLine&) = delete;

  void add(std::string_view text);
  [[nodiscard]] std::string fingerprint() const;
  [[nodiscard]] std::string line() const;  // without its end

 private:
  hash::Algorithm algorithm_;
  hash::Hasher hasher_;
};

// Checks both. Errors name the manifest and the cause.
class ManifestFrame {
 public:
  ManifestFrame(std::string_view name, std::string_view key, const runtime::Options& options);

  // Takes each line in turn. True for a line of the body, which must then be hashed with an LF.
  // One thread may hash while another admits.
  bool admit(std::string_view line);
  void hash(std::string_view text) { expected_.add(text); }

  // After the last line.
  void authenticate() const;

  [[nodiscard]] std::string fingerprint() const { return expected_.fingerprint(); }

 private:
  [[nodiscard]] bool is_keyed() const;

  std::string name_;
  bool has_key_;
  ClosingLine expected_;
  bool has_begun_ = false;
  std::string closing_line_;
};

}  // namespace manylane::checksums
