#include "text/key_file.hpp"

#include <manylane/files.h>

#include "os/entropy.hpp"
#include "os/folder.hpp"
#include "os/output.hpp"
#include "os/reader.hpp"
#include "support/declassify.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/lines.hpp"

namespace manylane::text {
namespace {

constexpr size_t kPemLineSize = 64;
constexpr std::string_view kPemBegin = "-----BEGIN ";
constexpr size_t kMostKeyFileSize = MANYLANE_MAX_KEY_FILE_SIZE;

// With the spaces that come from pasting out of a document.
bool is_white_space(char32_t c) {
  return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xA0 || (c >= 0x2000 && c <= 0x200B) ||
         c == 0x202F || c == 0x3000 || c == 0xFEFF;
}

void require_small(std::string_view contents, std::string_view name) {
  if (contents.size() <= kMostKeyFileSize) return;
  throw os::file_error(
      MANYLANE_ERROR_LIMIT, name,
      "a key file is no larger than " + std::to_string(kMostKeyFileSize) + " bytes");
}

std::string why_no_digit(char32_t character, bool follows_zero, size_t line) {
  if (follows_zero && (character == 'x' || character == 'X')) {
    return "a key is written without 0x, and with its first byte first. A key that was printed as "
           "a number, as PIPO's designers print theirs, needs its byte order reversed";
  }
  if (character == 0)
    return "has a NUL byte: write the key as hex digits, in UTF-16 only with a BOM";
  return "line " + std::to_string(line) +
         " has a character that is not a hex digit: a key file holds hex digits and nothing else";
}

std::string pem_boundary(std::string_view word, std::string_view label) {
  return "-----" + std::string(word) + " " + std::string(label) + "-----";
}

// Takes over the string's memory, so that it is wiped.
Secret as_secret(std::string text) {
  Secret secret(0);
  secret.text.swap(text);
  return secret;
}

std::string why_no_block(std::string_view label, std::string_view text) {
  const std::string wanted = pem_boundary("BEGIN", label);
  if (text.find(pem_boundary("BEGIN", "ENCRYPTED " + std::string(label))) != text.npos) {
    return "the key is encrypted; `openssl pkey -in KEY` writes it without its password";
  }
  for (const std::string_view other : {"PUBLIC KEY", "PRIVATE KEY", "CERTIFICATE"}) {
    if (text.find(pem_boundary("BEGIN", other)) != text.npos) {
      return "holds a " + std::string(other) + ", where a " + std::string(label) + " is needed";
    }
  }
  return (text.find(kPemBegin) == text.npos ? "not a PEM file: there is no line "
                                            : "there is no line ") +
         wanted;
}

}  // namespace

Secret parse_key(std::string_view contents, std::string_view name) {
  const auto refuse = [&](const std::string& reason) {
    return os::file_error(MANYLANE_ERROR_FORMAT, name, reason);
  };
  Secret decoded(2 * contents.size());
  TextDecoder().decode(contents, decoded.text, name);

  Secret key(decoded.text.size());
  size_t digits = 0;
  size_t line = 1;
  for (std::string_view rest = decoded.text; !rest.empty();) {
    const char32_t character = take_character(rest);
    const int value = character < 0x80 ? hex_value(static_cast<char>(character)) : -1;
    if (value < 0) {
      if (!is_white_space(character)) {
        throw refuse(why_no_digit(character, digits % 2 != 0 && key.text.back() == 0, line));
      }
      line += character == '\n' ? 1 : 0;
      continue;
    }
    if (digits++ % 2 == 0) key.text += '\0';
    key.text.back() = static_cast<char>(key.text.back() << 4 | value);
  }
  if (digits == 0) throw refuse("the key is empty");
  if (digits % 2 != 0) {
    throw refuse("the key has an odd number of hex digits (" + std::to_string(digits) + ")");
  }
  return key;
}

Secret read_secret_file(const char* path) {
  Secret contents(kMostKeyFileSize + 1);
  contents.text.resize(kMostKeyFileSize + 1);
  // Even as standard input, a key file is read from its start.
  const std::optional<os::Status> status = os::Folder().status(path);
  os::File file = status && status->type == os::FileType::file
                      ? os::Folder().open(path, os::Links::follow)
                      : os::open_input(path);
  if (!file.is_open()) throw os::file_error(path);
  contents.text.resize(
      os::Reader(std::move(file), path, {}).read(contents.text.data(), kMostKeyFileSize + 1));
  require_small(contents.text, path);
  return contents;
}

Secret read_key_file(const char* path) { return parse_key(read_secret_file(path).text, path); }

void require_not_the_key(const std::string& path, const os::Status& status, std::string_view key) {
  if (key.empty() || status.type != os::FileType::file) return;
  try {
    const Secret held = read_key_file(path.c_str());
    if (held.text.size() != key.size() ||
        !declassified(equal_in_constant_time(held.text.data(), key.data(), key.size()))) {
      return;
    }
  } catch (const Error& error) {
    if (error.status() == MANYLANE_ERROR_FORMAT || error.status() == MANYLANE_ERROR_LIMIT ||
        error.os_error() == EACCES) {
      return;
    }
    throw;
  }
  throw os::not_replaced(path, "holds the key in use, and replacing it would destroy the key");
}

void require_absent(const std::string& path) {
  if (os::Folder().link_status(path.c_str())) throw os::file_error(path, EEXIST);
  if (errno != ENOENT || path.empty()) throw os::file_error(path);
}

void generate_key_file(const char* path, size_t key_size) {
  require_absent(path);
  os::Output output(path, std::nullopt, os::Output::Access::owner_alone);
  Secret key(key_size);
  key.text.resize(key_size);
  os::fill_random(key.text.data(), key_size);
  Secret line(2 * key_size + 1);
  append_hex(line.text, key.text);
  output.write(line.text += '\n');
  output.commit();
}

Secret to_pem(std::string_view label, std::string_view bytes) {
  const Secret digits = as_secret(to_base64(bytes));
  const std::string begin = pem_boundary("BEGIN", label) + "\n";
  Secret pem(2 * (begin.size() + digits.text.size()));
  pem.text += begin;
  for (size_t start = 0; start < digits.text.size(); start += kPemLineSize) {
    pem.text.append(digits.text, start, kPemLineSize) += '\n';
  }
  pem.text += pem_boundary("END", label) + "\n";
  return pem;
}

Secret from_pem(std::string_view label, std::string_view contents, std::string_view name) {
  const auto refuse = [&](const std::string& reason) {
    return os::file_error(MANYLANE_ERROR_FORMAT, name, reason);
  };
  require_small(contents, name);
  Secret decoded(2 * contents.size());
  TextDecoder().decode(contents, decoded.text, name);
  const std::string_view text = decoded.text;

  const std::string begin = pem_boundary("BEGIN", label);
  const size_t start = text.find(begin);
  if (start == text.npos) throw refuse(why_no_block(label, text));
  if (text.rfind(begin) != start) throw refuse("holds more than one " + std::string(label));
  std::string_view body = text.substr(start + begin.size());
  const size_t end = body.find(pem_boundary("END", label));
  if (end == text.npos) throw refuse("truncated: there is no line " + pem_boundary("END", label));

  Secret digits(end);
  for (body = body.substr(0, end); !body.empty();) {
    const char32_t character = take_character(body);
    if (!is_white_space(character))
      digits.text += static_cast<char>(lesser<char32_t>(character, 0x7f));
  }
  std::optional<std::string> bytes = from_base64(digits.text);
  if (!bytes) throw refuse("damaged: what stands between its BEGIN and END lines is not Base64");
  return as_secret(std::move(*bytes));
}

}  // namespace manylane::text
