// The digests of a file's 1 MiB pieces, which locate damage. docs/formats.md defines them.
#pragma once

#include "scan/hash_files.hpp"

namespace manylane::scan {

inline constexpr size_t kPieceSize = size_t{1} << 20;
inline constexpr size_t kPieceDigestSize = 16;
inline constexpr std::string_view kPieceAlgorithm = "kt128";

// Stands in for the digest of a piece that could not be read.
inline constexpr std::string_view kUnreadablePiece = "????????????????";

// A file shorter than a piece has none: its own digest says all that one could.
constexpr uint64_t piece_count(uint64_t file_size) {
  return file_size < kPieceSize ? 0 : divide_up(file_size, kPieceSize);
}

// Empty if the entry has no such piece.
std::string_view piece_digest(const Entry& entry, uint64_t index);

// The digests of the pieces in `size` bytes at `offset`, from KT128's summary of those bytes.
std::string digest_pieces(const hash::Algorithm& kt128, std::string_view summary, uint64_t offset,
                          size_t size, const runtime::Options& options);

// The digest of one piece, from its bytes.
std::string digest_piece(const hash::Algorithm& kt128, Bytes piece, uint64_t offset,
                         const runtime::Options& options);

}  // namespace manylane::scan
