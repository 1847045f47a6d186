// The inputs, files and output on which a call is made to fail.
#pragma once

#include <algorithm>

#include "tests/support/testing.hpp"

namespace manylane::test {

struct Scene {
  static constexpr uint8_t kUntouched = 0x5a;
  static constexpr std::string_view kOldTarget = "what was there before";
  static constexpr size_t kSize = 320'000;

  // So many further files, with long names, lie in six further folders.
  explicit Scene(size_t crowd = 0) : options("cpu", crowd == 0 ? 2 : 4) {
    require_ok(manylane_options_set_flags(options, MANYLANE_FORCE));
    for (size_t i = 0; i < crowd; ++i) {
      folder.write(
          "tree/crowd" + std::to_string(i % 6) + "/" + std::string(240, 'n') + std::to_string(i),
          "x");
    }
    Data lines;
    for (const size_t size : {size_t{0}, size_t{100}, size_t{9000}, kSize}) {
      const View contents = View(data).first(size);
      file =
          folder.write("tree/" + std::to_string(size % 3) + "/" + std::to_string(size), contents);
      append(lines, bytes_of(hex(reference::digest("sha3-256", contents)) + "  " + file + "\n"));
    }
    list = folder.write("list", lines);
    key_file = folder.write("key", hex(key) + "\n");
    manylane_report* report = nullptr;
    require_ok(
        manylane_seal(tree.c_str(), manifest.c_str(), nullptr, nullptr, 0, options, &report));
    manylane_report_free(report);
    require_ok(manylane_encrypt(key.data(), key.size(), data.data(), kSize, sealed.data(),
                                sealed.size(), options));
    sealed_file = folder.write("sealed", sealed);
    reset();
  }

  void reset() {
    std::fill(output.begin(), output.end(), kUntouched);
    folder.write("target", kOldTarget);
  }

  // An encrypted file differs every time, so it counts by its plaintext.
  [[nodiscard]] Data result() const {
    Data written = read_file(target);
    Data plain(kSize);
    if (written.size() == sealed.size() &&
        manylane_decrypt(key.data(), key.size(), written.data(), written.size(), plain.data(),
                         kSize, options) == MANYLANE_OK) {
      written = plain;
    }
    append(written, output);
    return written;
  }

  [[nodiscard]] bool is_untouched_or_zeroed() const {
    return read_file(target) == bytes_of(kOldTarget) &&
           std::ranges::all_of(output, [](uint8_t b) { return b == 0 || b == kUntouched; });
  }

  // Cuts `data` into that many equal strings of at most `length` bytes.
  [[nodiscard]] manylane_batch rows(size_t count, size_t length) const {
    return manylane_batch_strided(data.data(), length, kSize / count, count);
  }

  TestOptions options;
  Data data = random_bytes(kSize);
  Data key = random_bytes(32, 2);
  Data sealed = Data(manylane_encrypted_size(kSize));
  Data output = Data(kSize);
  TemporaryFolder folder;
  std::string tree = folder.path("tree");
  std::string manifest = folder.path("manifest");
  std::string target = folder.path("target");
  std::string new_key_file = folder.path("new key");
  std::string file, list, key_file, sealed_file;
};

}  // namespace manylane::test
