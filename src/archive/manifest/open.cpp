// The manifest that a command works on, and the one that it is about to replace.
#include "archive/companions.hpp"
#include "archive/manifest/reader.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"

namespace manylane::archive {
namespace {

// A manifest without a key may gain one.
Manifest read_with_or_without_key(const std::string& path, std::string_view key,
                                  const runtime::Options& options) {
  const auto read = [&](std::string_view with_key) {
    runtime::Progress own(options);  // since a failure abandons it
    return read_manifest(os::open_input(path.c_str()), path, with_key, own, options);
  };
  try {
    return read(key);
  } catch (const Error& with_key) {
    if (key.empty() || with_key.status() != MANYLANE_ERROR_AUTHENTICATION) throw;
    try {
      return read({});
    } catch (const Error& without) {
      throw without.status() == MANYLANE_ERROR_AUTHENTICATION ? with_key : without;
    }
  }
}

}  // namespace

Manifest open_manifest(const std::string& path, const Request& request, runtime::Progress& progress,
                       const runtime::Options& options) {
  const bool is_pinned = request.fingerprint && path == request.manifest;
  const std::string wanted = text::from_hex(request.fingerprint.value_or("")).value_or("");
  if (is_pinned && wanted.size() != checksums::kFingerprintSize) {
    refuse_argument("a fingerprint has 64 hex digits, unlike '" +
                    printable(request.fingerprint->substr(0, 80)) + "'");
  }
  Manifest manifest =
      read_manifest(os::open_input(path.c_str()), path, request.key.text, progress, options);
  if (is_pinned && text::to_hex(wanted) != manifest.fingerprint) {
    throw os::file_error(MANYLANE_ERROR_AUTHENTICATION, path,
                         "the manifest does not have the fingerprint that was given");
  }
  if (request.public_key)
    require_signature(path, manifest.fingerprint, *request.public_key, options);
  return manifest;
}

Manifest read_earlier_manifest(const std::string& path, const std::optional<os::Status>& replaced,
                               std::string_view key, bool is_forced,
                               const runtime::Options& options) {
  if (!replaced || (!replaced->is_disk && replaced->stamp.size == 0)) return {};
  text::require_not_the_key(path, *replaced, key);
  try {
    return read_with_or_without_key(path, key, options);
  } catch (const Error& error) {
    if (error.status() == MANYLANE_ERROR_CANCELLED) throw;
    if (is_forced) return {};
    throw Error(MANYLANE_ERROR_IO,
                std::string(error.what()) + "; it exists, and is not replaced without --force",
                EEXIST);
  }
}

}  // namespace manylane::archive
