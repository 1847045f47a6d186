// Turns entries into a manifest. It holds none of the text.
#pragma once

#include "files/entry.hpp"
#include "files/envelope.hpp"

namespace manylane::files {

class ManifestWriter {
 public:
  // The entries are sorted by path, and must outlive the writer. An empty key is no key.
  ManifestWriter(std::string_view algorithm, std::span<const Entry> entries, std::string_view key,
                 const engine::Options& options);

  // The closing line's hash takes one core, so it starts on the first entries while later files are
  // still being read. Those before `end` must not change any more. Another thread may write
  // the body meanwhile.
  void hash_up_to(size_t end);
  [[nodiscard]] size_t hashed() const { return hashed_; }

  // Hashes the rest.
  const Closing& close();

  // All that stands above the closing line.
  void write_body(FunctionRef<void(std::string_view)> write) const;

 private:
  [[nodiscard]] std::string head() const;

  std::string tag_;
  std::span<const Entry> entries_;
  Closing closing_;
  size_t hashed_ = 0;
};

}  // namespace manylane::files
