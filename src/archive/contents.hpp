// Reading the files of an archive: each one's digest, and those of its pieces.
#pragma once

#include "archive/manifest/manifest.hpp"
#include "scan/hash_files.hpp"

namespace manylane::archive {

inline constexpr uint64_t kCostOfOpening = uint64_t{64} << 10;  // a file, in bytes, on a slow disk

enum class Purpose : uint8_t {
  seal,
  verify_cached,  // reads on past a bad sector, to check the rest of the file
  verify_disk     // the same, and not through the page cache
};

// The files that a seal or a verification has to read.
struct Contents {
  const os::Folder& folder;
  hash::Algorithm algorithm;
  Purpose purpose;
  std::vector<Entry*> files;
  scan::RateLimit* rate_limit = nullptr;

  // Calls `deliver` for each file, in order, once it is complete. A file may come with the digest
  // that it is expected to have: if it has it, its pieces may be left out.
  // The caller runs scan::check_unchanged afterwards.
  void hash(FunctionRef<void(const Entry&)> deliver, runtime::Progress& progress,
            const runtime::Options& options) const;

  // How one pass over these files reads them.
  [[nodiscard]] scan::Hashing pass(const hash::Algorithm& function, runtime::Progress& progress,
                                   const runtime::Options& options) const;
};

// Whether a file that was read without a failure still had the size that its stamp states.
bool is_whole(const Entry& file);

// The pieces' digests come free with one algorithm only.
bool needs_second_pass(std::string_view algorithm);

}  // namespace manylane::archive
