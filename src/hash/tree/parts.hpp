// KT and ParallelHash in parts, for a caller that reads a message's regions on several threads.
//
// A part's summary is what the final node takes from it: the chaining values of its chunks. KT's
// first chunk stands there raw, followed by an 8-byte marker if there is more than one chunk.
// Parts can be summarised in any order; the final node takes the summaries in the message's order.
#pragma once

#include <span>

#include "hash/algorithm.hpp"
#include "runtime/serial.hpp"

namespace manylane::hash {

using runtime::SerialHash;

// What follows KT's first chunk in a final node that has leaves.
inline constexpr uint8_t kKtMarker[8] = {0x03};

// `offset` is a multiple of algorithm.chunking.chunk_size, and so is the size of every part but
// the last. The last may be empty. KT appends bytes to it, so its summary is never empty; end with
// an empty part where the summary of a whole piece must not depend on what follows.
struct Part {
  Bytes data{};
  uint64_t offset = 0;
  bool last = false;
  uint8_t* summary = nullptr;  // room for summary_size bytes
};

// It looks at the part's size, offset and `last` alone.
size_t summary_size(const Algorithm& algorithm, const Part& part);

// The chunks of all the parts share the lanes. The parts may belong to different messages.
void summarize(const Algorithm& algorithm, std::span<const Part> parts,
               const runtime::Options& options);

// It is serial, so it runs on the CPU whatever the back end. The algorithm must outlive it.
class FinalNode {
 public:
  FinalNode(const Algorithm& algorithm, const runtime::Options& options);

  // In host memory, and cut anywhere.
  void absorb(Bytes summary);

  // Summarises a part of any size at options.place, in bounded memory, and absorbs it.
  void absorb_part(const Part& whole, const runtime::Options& options);

  // For a saved hash, after the summaries of `absorbed` bytes of whole chunks.
  void pack(Packer& saved) const { hash_.pack(saved); }
  void unpack(Unpacker& saved, uint64_t absorbed);

  // After the summary of the last part.
  void finish(uint8_t* digest, size_t size) const;
  [[nodiscard]] SerialHash padded() const;

 private:
  Part absorb_first_turn(Part part);

  const Algorithm* algorithm_;
  runtime::Options options_;
  SerialHash hash_;
  uint64_t size_ = 0;
};

}  // namespace manylane::hash
