// The encrypted-file format as docs/formats.md defines it, from the references alone.
#pragma once

#include <algorithm>

#include "tests/cipher/sites.hpp"

namespace manylane::test {

inline constexpr size_t kHeader = 48;
inline constexpr size_t kSegment = 65536;
inline constexpr size_t kSealedSegment = kSegment + 16;

inline Data model_segment(View key, View header, uint64_t index, bool last, View plaintext) {
  const auto kmac = [](View mac_key, View data, size_t size, std::string_view custom) {
    return reference::digest("kmac256", data,
                             {size, Data(mac_key.begin(), mac_key.end()), bytes_of(custom)});
  };
  Data number;
  for (int i = 0; i < 8; ++i) number.push_back(static_cast<uint8_t>(index >> 8 * i));
  Data label(header.begin(), header.end());
  append(label, number);
  Data sealed = reference::pipo_ctr(kmac(key, label, 32, "manylane enc v1"), Data(8), plaintext);
  Data message = sealed;
  append(message, number);
  message.push_back(last ? 1 : 0);
  append(sealed, kmac(kmac(key, header, 32, "manylane mac v1"), message, 16, ""));
  return sealed;
}

inline Data model_file(View key, View salt, View plaintext) {
  Data header = bytes_of("manylane-enc");
  append(header, from_hex("01000000"));
  append(header, salt);
  Data file = header;
  for (uint64_t i = 0; i == 0 || !plaintext.empty(); ++i) {
    const View segment = plaintext.first(std::min(plaintext.size(), kSegment));
    plaintext = plaintext.subspan(segment.size());
    append(file, model_segment(key, header, i, plaintext.empty(), segment));
  }
  return file;
}

inline Data encrypted(View key, View plaintext, const manylane_options* options = nullptr) {
  Data file(manylane_encrypted_size(plaintext.size()));
  require_ok(manylane_encrypt(key.data(), key.size(), plaintext.data(), plaintext.size(),
                              file.data(), file.size(), options));
  return file;
}

inline manylane_status decrypt(View key, View file, Data& plaintext,
                               const manylane_options* options = nullptr) {
  plaintext.assign(manylane_decrypted_size(file.size()), 0);
  return manylane_decrypt(key.data(), key.size(), file.data(), file.size(), plaintext.data(),
                          plaintext.size(), options);
}

}  // namespace manylane::test
