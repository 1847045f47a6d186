// Version 1 of the encrypted-file format, which docs/formats.md defines, on runs of segments.
#pragma once

#include <array>
#include <optional>

#include "hash/algorithm.hpp"
#include "support/error.hpp"

namespace manylane::cipher::encrypted {

inline constexpr std::string_view kMagic = "manylane-enc";
inline constexpr size_t kHeaderSize = 48;
inline constexpr size_t kSegmentSize = 65536;
inline constexpr size_t kTagSize = 16;
inline constexpr size_t kSealedSegmentSize = kSegmentSize + kTagSize;

using Header = std::array<uint8_t, kHeaderSize>;

// With a fresh salt.
Header new_header();

// `start` is the file's first kHeaderSize bytes, or all of a shorter one. `name` is for messages.
Header parse_header(Bytes start, std::string_view name);

// Of a run of segments, without the header.
size_t sealed_size(size_t plain_size);
size_t plain_size(size_t sealed_size);

// Consecutive segments. All are whole, except that the file's last may be short.
struct Run {
  uint64_t first_segment;
  bool ends_file;
};

// How a call shares its work: each of `workers` threads takes a run of `segments` at a time.
struct Sharing {
  explicit Sharing(const runtime::Options& options);

  size_t workers;
  size_t segments;
  runtime::Options step;  // for the work on one run
};

// The keys of one file. Any number of threads may share it.
class Codec {
 public:
  struct Opened {
    size_t size;                 // of the plaintext that was authenticated, and so written
    std::optional<Error> fault;  // what stopped it there
  };

  Codec(Bytes key, const Header& header, std::string_view name, const runtime::Options& step);

  // Writes sealed_size(plain.size) bytes.
  void seal(Run run, Bytes plain, uint8_t* sealed) const;

  // Overwrites the tags in `sealed`.
  Opened open(Run run, uint8_t* sealed, size_t size, uint8_t* plain) const;

 private:
  using Tag = std::array<uint8_t, kTagSize>;

  void crypt(Run run, const uint8_t* input, size_t input_stride, uint8_t* output,
             size_t output_stride, size_t size) const;
  std::vector<Tag> compute_tags(Run run, uint8_t* sealed, size_t size) const;
  Error diagnose(Run run, uint8_t* segment, size_t size, const Tag& given, bool key_is_right) const;

  Header header_;
  std::string name_;
  runtime::Options step_;
  hash::Algorithm segment_keys_;
  hash::Algorithm tags_;
};

}  // namespace manylane::cipher::encrypted
