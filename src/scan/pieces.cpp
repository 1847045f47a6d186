#include "scan/pieces.hpp"

#include "hash/tree/parts.hpp"

namespace manylane::scan {
namespace {

// TurboSHAKE128, with a domain byte that no node of KT128 has.
constexpr Scheme kPieceScheme{Primitive::keccak, 12, 0x50, 168};

}  // namespace

std::string_view piece_digest(const Entry& entry, uint64_t index) {
  if (index >= entry.pieces.size() / kPieceDigestSize) return {};
  return std::string_view(entry.pieces).substr(index * kPieceDigestSize, kPieceDigestSize);
}

std::string digest_pieces(const hash::Algorithm& kt128, std::string_view summary, uint64_t offset,
                          size_t size, const runtime::Options& options) {
  const runtime::Options serial = options.on_this_core();
  std::string digests;
  uint8_t* digest = room_in(digests, divide_up(size, kPieceSize) * kPieceDigestSize);
  for (size_t done = 0; done < size; done += kPieceSize, digest += kPieceDigestSize) {
    const size_t length = lesser(kPieceSize, size - done);
    const size_t share =
        hash::summary_size(kt128, {{nullptr, length}, offset + done, length < kPieceSize});
    const uint64_t header[] = {(offset + done) / kPieceSize, length};
    hash::SerialHash hash(kPieceScheme, {});
    hash.absorb({reinterpret_cast<const uint8_t*>(header), sizeof header}, serial);
    hash.absorb(hash::bytes_of(summary.substr(0, share)), serial);
    hash.finish({}, digest, kPieceDigestSize, serial);
    summary.remove_prefix(share);
  }
  return digests;
}

std::string digest_piece(const hash::Algorithm& kt128, Bytes piece, uint64_t offset,
                         const runtime::Options& options) {
  hash::Part part{piece, offset, piece.size < kPieceSize};
  std::string summary;
  part.summary = room_in(summary, hash::summary_size(kt128, part));
  hash::summarize(kt128, {&part, 1}, options);
  return digest_pieces(kt128, summary, offset, piece.size, options);
}

}  // namespace manylane::scan
