// Key files: a key's bytes in order as hex digits, or PEM.
#pragma once

#include <string>
#include <string_view>

#include "os/file.hpp"
#include "support/secret.hpp"

namespace manylane::text {

// A string that is wiped at the end. It must not outgrow its room, or a copy would be left behind.
struct Secret {
  // A shorter string could lie inside the object, where a move would copy it.
  static constexpr size_t kLeastRoom = 32;

  explicit Secret(size_t room) { text.reserve(greater(room, kLeastRoom)); }
  Secret(Secret&&) = default;
  ~Secret() {
    text.resize(text.capacity());
    wipe(text.data(), text.size());
  }

  std::string text;
};

// `name` is for messages, which never quote the contents.
Secret parse_key(std::string_view contents, std::string_view name);
Secret read_key_file(const char* path);

// All of a file that holds a key, in any form.
Secret read_secret_file(const char* path);

// Throws if `path`, which output is about to replace, is a key file that holds this key.
void require_not_the_key(const std::string& path, const os::Status& status, std::string_view key);

// A key is written only where there is nothing, not even a link.
void require_absent(const std::string& path);
void generate_key_file(const char* path, size_t key_size);

// PEM (RFC 7468): bytes as lines of Base64, between two lines that say what they are.
Secret to_pem(std::string_view label, std::string_view bytes);

// The bytes of the one block with this label. Other blocks, and text around them, are passed over.
// `name` is for messages, which never quote the bytes.
Secret from_pem(std::string_view label, std::string_view contents, std::string_view name);

}  // namespace manylane::text
