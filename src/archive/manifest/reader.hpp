// Turns a manifest into entries. It opens no path that the manifest names.
#pragma once

#include "archive/commands.hpp"
#include "text/lines.hpp"

namespace manylane::archive {

// Whether a manifest may have this path.
bool stays_inside(std::string_view path);

// Sorted, without doubles. Throws if one is no pattern, or past the limits.
std::vector<std::string> checked_exclusions(std::vector<std::string> patterns);

// Decodes the text, authenticates it, and only then parses it. An empty key is no key.
// It counts no progress, but can be cancelled through it.
Manifest read_manifest(text::LineReader& lines, std::string_view key, runtime::Progress& progress,
                       const runtime::Options& options);
Manifest read_manifest(os::File file, std::string_view name, std::string_view key,
                       runtime::Progress& progress, const runtime::Options& options);

// All that is above the closing line, with LF line ends. It is in blocks of whole lines, so that
// threads can share it, and free it as the entries grow.
using ManifestBody = std::vector<std::string>;

// The last of those steps. It gives no fingerprint.
Manifest parse_manifest(ManifestBody body, std::string_view name, runtime::Progress& progress,
                        size_t threads);

// Reads a manifest, and authenticates it by all that the request offers.
Manifest open_manifest(const std::string& path, const Request& request, runtime::Progress& progress,
                       const runtime::Options& options);

// The manifest that output to `path` is about to replace. It is blank if the file is absent or
// empty, or if it is no usable manifest and `is_forced`. Throws if the file may not be replaced.
Manifest read_earlier_manifest(const std::string& path, const std::optional<os::Status>& replaced,
                               std::string_view key, bool is_forced,
                               const runtime::Options& options);

// What is left of a damaged manifest: the entries whose lines still parse, under the algorithm that
// most of them name. Nothing is authenticated. A file's size may be wrong, and its pieces
// incomplete. Throws if there is no such line.
Manifest salvage_manifest(const std::string& path, runtime::Progress& progress);
Manifest salvage_manifest(const text::LineReader::Read& read, std::string_view name);

}  // namespace manylane::archive
