#include "checksums/manifest_frame.hpp"

#include "checksums/line.hpp"
#include "os/file.hpp"
#include "scan/hash_files.hpp"
#include "support/declassify.hpp"
#include "support/secret.hpp"
#include "text/digits.hpp"
#include "text/escapes.hpp"

namespace manylane::checksums {
namespace {

constexpr std::string_view kCustomisation = "manylane manifest v1";
constexpr std::string_view kPlain = "sha3-256";
constexpr std::string_view kKeyed = "kmac256";

hash::Algorithm closing_algorithm(std::string_view key) {
  if (key.empty()) return hash::Algorithm(kPlain);
  return hash::Algorithm(kKeyed, {.length = kFingerprintSize,
                                  .key = {key.data(), key.size()},
                                  .custom = {kCustomisation.data(), kCustomisation.size()}});
}

std::string start_of_line(std::string_view algorithm) {
  return std::string(kClosingMark) + tag_of(algorithm) + ' ';
}

bool is_closing_line(std::string_view line, std::string_view algorithm) {
  const std::string start = start_of_line(algorithm);
  return line.starts_with(start) && line.size() == start.size() + 2 * kFingerprintSize;
}

bool is_all_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r") == std::string_view::npos;
}

// Empty if it has none.
std::string fault_of_first(std::string_view line) {
  if (is_all_blank(line)) return "not a manifest, or an edited one: it starts with an empty line";
  if (kManifestMark.starts_with(line)) return "the manifest is cut short in its first line";
  const std::string_view rest =
      line.starts_with(kManifestMark) ? line.substr(kManifestMark.size()) : "";
  const std::string_view digits = rest.substr(0, rest.find_last_not_of(" \t\r") + 1);
  const uint64_t version = text::from_decimal(digits).value_or(0);
  if (version == 0) {
    return "not a manifest, or an edited one: it must start with \"" + std::string(kManifestMark) +
           '"';
  }
  if (version > kLatestManifestVersion) {
    return "the manifest has format version " + std::to_string(version) +
           ", which needs a later manylane";
  }
  return digits == rest
             ? ""
             : "the manifest was edited: white space was added at the end of its first line";
}

}  // namespace

std::optional<std::string> marked_name(std::string_view line, std::string_view mark) {
  if (!line.starts_with(mark)) return std::nullopt;
  line.remove_prefix(mark.size());
  if (line.size() <= 2 || line.front() != '(' || line.back() != ')') return std::nullopt;
  return text::unescape(line.substr(1, line.size() - 2));
}

ClosingLine::ClosingLine(std::string_view key, const runtime::Options& options)
    : algorithm_(closing_algorithm(key)), hasher_(algorithm_, options.on_this_core()) {}

void ClosingLine::add(std::string_view text) { hasher_.update(hash::bytes_of(text)); }

std::string ClosingLine::fingerprint() const {
  std::string digest;
  hasher_.finish(scan::room_in(digest, kFingerprintSize), kFingerprintSize);
  return text::to_hex(digest);
}

std::string ClosingLine::line() const { return start_of_line(algorithm_.name) + fingerprint(); }

ManifestFrame::ManifestFrame(std::string_view name, std::string_view key,
                             const runtime::Options& options)
    : name_(name), has_key_(!key.empty()), expected_(key, options) {}

bool ManifestFrame::admit(std::string_view line) {
  if (!std::exchange(has_begun_, true)) {
    const std::string fault = fault_of_first(line);
    if (!fault.empty()) throw os::file_error(MANYLANE_ERROR_FORMAT, name_, fault);
  }
  if (!closing_line_.empty()) {
    throw os::file_error(MANYLANE_ERROR_FORMAT, name_,
                         is_all_blank(line)
                             ? "an empty line was added after the manifest's closing line"
                             : "text was added after the manifest's closing line");
  }
  if (line.starts_with(kClosingMark)) {
    closing_line_ = line;
    return false;
  }
  return true;
}

bool ManifestFrame::is_keyed() const {
  if (is_closing_line(closing_line_, kKeyed)) return true;
  if (is_closing_line(closing_line_, kPlain)) return false;
  throw os::file_error(MANYLANE_ERROR_FORMAT, name_,
                       !has_begun_ ? "the manifest is empty"
                       : closing_line_.empty()
                           ? "the manifest is cut short: it has no closing line"
                           : "the manifest's closing line is cut short or edited");
}

void ManifestFrame::authenticate() const {
  const auto refuse = [&](std::string_view reason) {
    return os::file_error(MANYLANE_ERROR_AUTHENTICATION, name_, reason);
  };
  if (is_keyed() != has_key_) {
    throw refuse(has_key_ ? "a key was given, but the manifest was sealed without one"
                          : "the manifest was sealed with a key, and none was given");
  }
  const std::string expected = expected_.line();
  if (!declassified(
          equal_in_constant_time(expected.data(), closing_line_.data(), expected.size()))) {
    throw refuse(has_key_ ? "the closing line does not match: wrong key, or an edited manifest"
                          : "the closing line does not match: the manifest was edited or damaged");
  }
}

}  // namespace manylane::checksums
