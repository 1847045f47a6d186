#include "cipher/encrypted_format.hpp"

#include <algorithm>
#include <cstring>

#include "hash/hash.hpp"
#include "os/entropy.hpp"
#include "os/file.hpp"
#include "runtime/buffer.hpp"
#include "runtime/pipo.hpp"
#include "runtime/placement.hpp"
#include "support/declassify.hpp"
#include "support/secret.hpp"

namespace manylane::cipher::encrypted {
namespace {

static_assert(kSegmentSize == PipoJob::kSegmentSize);

constexpr uint32_t kVersion = 1;
constexpr size_t kSaltOffset = kMagic.size() + sizeof kVersion;
constexpr size_t kKeySize = 32;

// A segment's number and flag are laid in the place of its tag, so that the MAC reads one string.
constexpr size_t kTrailerSize = sizeof(uint64_t) + 1;

constexpr size_t kLeastSegmentsOnCpu = 8;
constexpr size_t kSegmentsOnGpu = 512;

hash::Algorithm kmac256(Bytes key, size_t length, std::string_view custom) {
  return hash::Algorithm(
      "kmac256",
      {.length = length, .key = {key.data, key.size}, .custom = {custom.data(), custom.size()}});
}

hash::Algorithm tag_function(Bytes key, const Header& header, const runtime::Options& options) {
  const runtime::Buffer mac_key(kKeySize, options);
  hash::hash(kmac256(key, kKeySize, "manylane mac v1"), {header.data(), header.size()},
             mac_key.data(), kKeySize, options);
  return kmac256({mac_key.data(), kKeySize}, kTagSize, "");
}

// Where the tag of segment i lies in a run of `size` sealed bytes.
size_t tag_offset(size_t i, size_t size) {
  return std::min((i + 1) * kSealedSegmentSize, size) - kTagSize;
}

template <class Tag>
bool match(const Tag& a, const Tag& b) {
  return declassified(equal_in_constant_time(a.data(), b.data(), a.size()));
}

Error refusal(std::string_view name, std::string_view reason) {
  return os::file_error(MANYLANE_ERROR_AUTHENTICATION, name, reason);
}

}  // namespace

Header new_header() {
  Header header;
  std::memcpy(header.data(), kMagic.data(), kMagic.size());
  store(header.data() + kMagic.size(), kVersion);
  os::fill_random(header.data() + kSaltOffset, kHeaderSize - kSaltOffset);
  return header;
}

Header parse_header(Bytes start, std::string_view name) {
  if (start.size == 0)
    throw os::file_error(MANYLANE_ERROR_FORMAT, name, "empty, not an encrypted file");
  if (std::memcmp(start.data, kMagic.data(), std::min(start.size, kMagic.size())) != 0) {
    throw os::file_error(MANYLANE_ERROR_FORMAT, name,
                         "not a file that manylane encrypted, or its header is damaged");
  }
  if (start.size < kHeaderSize) throw refusal(name, "cut short within its header");
  if (const auto version = load<uint32_t>(start.data + kMagic.size()); version != kVersion) {
    throw os::file_error(
        MANYLANE_ERROR_FORMAT, name,
        "format version " + std::to_string(version) +
            " is unknown: the file needs a later manylane, or its header is damaged");
  }
  return load<Header>(start.data);
}

size_t sealed_size(size_t plain_size) {
  return plain_size + kTagSize * std::max<size_t>(divide_up(plain_size, kSegmentSize), 1);
}

size_t plain_size(size_t sealed_size) {
  const size_t rest = sealed_size % kSealedSegmentSize;
  return sealed_size / kSealedSegmentSize * kSegmentSize + rest - std::min(rest, kTagSize);
}

Sharing::Sharing(const runtime::Options& options) {
  if (options.is_wide()) {
    // A GPU thread takes milliseconds over a segment's MAC, so it needs many at once.
    workers = 1;
    segments = kSegmentsOnGpu;
    step = options.quiet().with_secrets();
  } else {
    const size_t lanes = options.backend.cpu->lanes_for(Primitive::keccak);
    workers = options.thread_count();
    segments = divide_up(kLeastSegmentsOnCpu, lanes) * lanes;
    step = options.for_worker().with_secrets();
  }
}

Codec::Codec(Bytes key, const Header& header, std::string_view name, const runtime::Options& step)
    : header_(header),
      name_(name),
      step_(step),
      segment_keys_(kmac256(key, kKeySize, "manylane enc v1")),
      tags_(tag_function(key, header, step)) {}

void Codec::crypt(Run run, const uint8_t* input, size_t input_stride, uint8_t* output,
                  size_t output_stride, size_t size) const {
  if (size == 0) return;
  constexpr size_t kLabelSize = kHeaderSize + sizeof(uint64_t);
  const size_t count = divide_up(size, kSegmentSize);
  std::vector<uint8_t> labels(count * kLabelSize);
  for (size_t i = 0; i < count; ++i) {
    store(&labels[i * kLabelSize], header_);
    store<uint64_t>(&labels[i * kLabelSize + kHeaderSize], run.first_segment + i);
  }
  const runtime::Buffer keys(count * kKeySize, step_);
  hash::hash_batch(segment_keys_, Messages::chunks(labels.data(), labels.size(), kLabelSize),
                   keys.data(), step_);
  runtime::run(PipoJob{.operation = PipoJob::Operation::ctr,
                       .key = keys.data(),
                       .key_size = kKeySize,
                       .input = input,
                       .output = output,
                       .size = size,
                       .input_stride = input_stride,
                       .output_stride = output_stride},
               step_);
}

std::vector<Codec::Tag> Codec::compute_tags(Run run, uint8_t* sealed, size_t size) const {
  std::vector<Tag> tags(divide_up(size, kSealedSegmentSize));
  if (tags.empty()) return tags;
  for (size_t i = 0; i < tags.size(); ++i) {
    uint8_t* const trailer = sealed + tag_offset(i, size);
    store<uint64_t>(trailer, run.first_segment + i);
    trailer[sizeof(uint64_t)] = run.ends_file && i + 1 == tags.size() ? 1 : 0;
  }
  const Messages messages{.count = tags.size(),
                          .data = sealed,
                          .size = size - kTagSize + kTrailerSize,
                          .length = kSegmentSize + kTrailerSize,
                          .stride = kSealedSegmentSize};
  hash::hash_batch(tags_, messages, reinterpret_cast<uint8_t*>(tags.data()), step_);
  return tags;
}

void Codec::seal(Run run, Bytes plain, uint8_t* sealed) const {
  crypt(run, plain.data, kSegmentSize, sealed, kSealedSegmentSize, plain.size);
  const size_t size = sealed_size(plain.size);
  const std::vector<Tag> tags = compute_tags(run, sealed, size);
  for (size_t i = 0; i < tags.size(); ++i) store(sealed + tag_offset(i, size), tags[i]);
}

Codec::Opened Codec::open(Run run, uint8_t* sealed, size_t size, uint8_t* plain) const {
  // What is too short to be a segment leaves those before it as they are: not the last.
  const size_t rest = size % kSealedSegmentSize;
  const bool has_stub = size == 0 || (rest != 0 && rest < kTagSize);
  if (has_stub) {
    size -= rest;
    run.ends_file = false;
  }

  std::vector<Tag> given(divide_up(size, kSealedSegmentSize));
  for (size_t i = 0; i < given.size(); ++i) given[i] = load<Tag>(sealed + tag_offset(i, size));
  const std::vector<Tag> expected = compute_tags(run, sealed, size);
  size_t first_bad = given.size();
  bool key_is_right = run.first_segment != 0;
  for (size_t i = 0; i < given.size(); ++i) {
    if (match(given[i], expected[i])) {
      key_is_right = true;
    } else {
      first_bad = std::min(first_bad, i);
    }
  }

  const size_t good_size = std::min(size, first_bad * kSealedSegmentSize);
  Opened opened{plain_size(good_size)};
  crypt(run, sealed, kSealedSegmentSize, plain, kSegmentSize, opened.size);
  if (first_bad != given.size()) {
    const Run bad{run.first_segment + first_bad, run.ends_file && first_bad + 1 == given.size()};
    opened.fault = diagnose(bad, sealed + good_size, std::min(size - good_size, kSealedSegmentSize),
                            given[first_bad], key_is_right);
  } else if (has_stub) {
    opened.fault = refusal(name_, "cut short: its last segment is missing");
  }
  return opened;
}

Error Codec::diagnose(Run run, uint8_t* segment, size_t size, const Tag& given,
                      bool key_is_right) const {
  const uint64_t begin = kHeaderSize + run.first_segment * kSealedSegmentSize;
  const std::string end = std::to_string(begin + size);
  if (match(given, compute_tags({run.first_segment, !run.ends_file}, segment, size)[0])) {
    return refusal(name_, run.ends_file ? "cut short: there should be more after byte " + end
                                        : "extended: it should end at byte " + end);
  }
  if (!key_is_right) {
    return refusal(name_, run.ends_file ? "wrong key, or the file is damaged, cut short or extended"
                                        : "wrong key, or the start of the file is damaged");
  }
  return refusal(
      name_, "segment " + std::to_string(run.first_segment) + " (bytes " + std::to_string(begin) +
                 " to " + end + ") is damaged" +
                 (run.ends_file ? ", or the file was cut short or extended" : " or out of place"));
}

}  // namespace manylane::cipher::encrypted
