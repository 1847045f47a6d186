#include "files/envelope.hpp"

#include "files/digits.hpp"
#include "files/list_line.hpp"
#include "files/reading.hpp"
#include "support/declassify.hpp"
#include "support/secret.hpp"

namespace manylane::files {
namespace {

constexpr size_t kFingerprintSize = 32;
constexpr std::string_view kCustomisation = "manylane manifest v1";
constexpr std::string_view kPlain = "sha3-256";
constexpr std::string_view kKeyed = "kmac256";

modes::Algorithm closing_algorithm(std::string_view key) {
  if (key.empty()) return modes::Algorithm(kPlain);
  return modes::Algorithm(kKeyed, {.length = kFingerprintSize,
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

std::string fault_of_first(std::string_view line) {
  if (is_all_blank(line)) return "not a manifest, or an edited one: it starts with an empty line";
  if (kFirstLine.starts_with(line)) return "the manifest is cut short in its first line";
  if (line.starts_with(kFirstLine) && is_all_blank(line.substr(kFirstLine.size()))) {
    return "the manifest was edited: white space was added at the end of its first line";
  }
  if (line.starts_with(kManifestMark)) {
    const uint64_t version = from_decimal(line.substr(kManifestMark.size())).value_or(0);
    if (version > 1) {
      return "the manifest has format version " + std::to_string(version) +
             ", which needs a later manylane";
    }
  }
  return "not a manifest, or an edited one: its first line must be \"" + std::string(kFirstLine) +
         '"';
}

}  // namespace

Closing::Closing(std::string_view key, const engine::Options& options)
    : algorithm_(closing_algorithm(key)), hasher_(algorithm_, options.on_this_core()) {}

void Closing::add(std::string_view text) { hasher_.update(bytes_of(text)); }

std::string Closing::fingerprint() const {
  std::string digest;
  hasher_.finish(room_in(digest, kFingerprintSize), kFingerprintSize);
  return to_hex(digest);
}

std::string Closing::line() const { return start_of_line(algorithm_.name) + fingerprint(); }

Envelope::Envelope(std::string_view name, std::string_view key, const engine::Options& options)
    : name_(name), has_key_(!key.empty()), expected_(key, options) {}

bool Envelope::admit(std::string_view line) {
  if (!std::exchange(has_begun_, true) && line != kFirstLine) {
    throw file_error(MANYLANE_ERROR_FORMAT, name_, fault_of_first(line));
  }
  if (!closing_line_.empty()) {
    throw file_error(MANYLANE_ERROR_FORMAT, name_,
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

bool Envelope::is_keyed() const {
  if (is_closing_line(closing_line_, kKeyed)) return true;
  if (is_closing_line(closing_line_, kPlain)) return false;
  throw file_error(MANYLANE_ERROR_FORMAT, name_,
                   !has_begun_             ? "the manifest is empty"
                   : closing_line_.empty() ? "the manifest is cut short: it has no closing line"
                                           : "the manifest's closing line is cut short or edited");
}

void Envelope::authenticate() const {
  const auto refuse = [&](std::string_view reason) {
    return file_error(MANYLANE_ERROR_AUTHENTICATION, name_, reason);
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

}  // namespace manylane::files
