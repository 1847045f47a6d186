// A manifest's first line, and the closing line that vouches for all that is above it.
#pragma once

#include "modes/hasher.hpp"

namespace manylane::files {

inline constexpr std::string_view kManifestMark = "# manylane manifest v";
inline constexpr std::string_view kFirstLine = "# manylane manifest v1";
inline constexpr std::string_view kClosingMark = "# manylane end ";

// Computes the closing line. An empty key is no key.
class Closing {
 public:
  Closing(std::string_view key, const engine::Options& options);
  Closing(const Closing&) = delete;

  void add(std::string_view text);
  [[nodiscard]] std::string fingerprint() const;
  [[nodiscard]] std::string line() const;  // without its end

 private:
  modes::Algorithm algorithm_;
  modes::Hasher hasher_;
};

// Checks it. Errors name the manifest and the cause.
class Envelope {
 public:
  Envelope(std::string_view name, std::string_view key, const engine::Options& options);

  // Takes each line in turn. True for a line of the body, which must then be hashed with an LF.
  // One thread may hash while another admits.
  bool admit(std::string_view line);
  void hash(std::string_view text) { expected_.add(text); }

  // These come after the last line, and throw if that was not a closing line.
  [[nodiscard]] bool is_keyed() const;
  void authenticate() const;

  [[nodiscard]] std::string fingerprint() const { return expected_.fingerprint(); }

 private:
  std::string name_;
  bool has_key_;
  Closing expected_;
  bool has_begun_ = false;
  std::string closing_line_;
};

}  // namespace manylane::files
