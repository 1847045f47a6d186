// Turns a manifest into entries. It opens nothing.
#pragma once

#include "files/entry.hpp"
#include "files/text.hpp"

namespace manylane::files {

struct Manifest {
  std::string algorithm;
  std::vector<Entry> entries;  // sorted by path; the only folders are empty ones
  std::string fingerprint;
};

// All that is above the closing line, with LF line ends. It is in blocks of whole lines, so that
// threads can share it, and free it as the entries grow.
using ManifestBody = std::vector<std::string>;

// Decodes the text, authenticates it, and only then parses it. An empty key is no key.
// It counts no progress, but can be cancelled through it.
Manifest read_manifest(LineReader& lines, std::string_view key, engine::Progress& progress,
                       const engine::Options& options);

// The last of those steps. It gives no fingerprint.
Manifest parse_manifest(ManifestBody body, std::string_view name, engine::Progress& progress,
                        size_t threads);

}  // namespace manylane::files
