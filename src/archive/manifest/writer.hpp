// Turns entries into a manifest, a block of text at a time.
#pragma once

#include "archive/commands.hpp"
#include "os/lock.hpp"
#include "os/output.hpp"

namespace manylane::archive {

class ManifestWriter {
 public:
  using Write = std::function<void(std::string_view text)>;

  // An empty key is no key.
  ManifestWriter(const Header& header, std::string_view key, Write write,
                 const runtime::Options& options);

  // In the order of their paths.
  void add(const Entry& entry);

  // Writes the closing line, and returns the fingerprint.
  std::string close();

 private:
  void add_name(std::string_view keyword, std::string_view name);
  void add_line(std::string_view keyword, std::string_view value = {});
  void flush();

  std::string tag_;
  checksums::ClosingLine closing_;
  Write write_;
  std::string text_;
};

// A terminal gets harmless text.
ManifestWriter::Write write_to(os::Output& output, runtime::Progress& progress);

// A whole manifest, in place of what `replaced` describes. With no path it is only reported.
Report write_manifest(const std::string* path, const std::optional<os::Status>& replaced,
                      const Header& header, std::span<const Entry* const> entries,
                      const Request& request, runtime::Progress& progress,
                      const runtime::Options& options);

// Waits until no other run is changing this archive.
std::unique_ptr<os::Lock> lock_manifest(const std::string& path, const runtime::Options& options);

}  // namespace manylane::archive
