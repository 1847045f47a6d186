#include "archive/mender.hpp"

#include <algorithm>

#include "archive/companions.hpp"
#include "hash/hash.hpp"
#include "hash/hasher.hpp"
#include "os/path.hpp"
#include "runtime/pipeline.hpp"
#include "scan/pieces.hpp"

namespace manylane::archive {
namespace {

using scan::kPieceSize;

constexpr size_t kPiecesInFlight = 8;

Error cannot_mend(const char* reason) { return {MANYLANE_ERROR_STATE, reason}; }

// A piece that cannot be read is empty.
size_t read_piece(os::Reader& reader, uint8_t* pages, size_t size, uint64_t offset) {
  try {
    return reader.read_at(pages, divide_up(size, os::kPageSize) * os::kPageSize, offset);
  } catch (const os::ReadError&) {
    return 0;
  }
}

std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// But for what a killed run has left.
bool is_empty_folder(const std::string& path) {
  const std::optional<os::Status> status = os::Folder().link_status(path.c_str());
  auto listing = os::Listing::open({}, path, os::Links::follow);
  if (!status || status->type != FileType::folder || !listing) return false;
  while (const auto child = listing->next()) {
    if (!std::string_view(child->name).starts_with(os::kHiddenPrefix)) return false;
  }
  return true;
}

// Runs are numbered from 1.
os::Folder make_folder_of_run(const std::string& manifest) {
  const std::string path = replaced_path(manifest);
  if (!has_companions(manifest))
    throw cannot_mend("beside a pipe there is no place for the bytes to be replaced");
  if (!is_replaced_folder(path)) {
    (void)os::Folder().make_new_folder(path, 0700);
    if (!is_empty_folder(path)) {
      throw os::file_error(
          MANYLANE_ERROR_IO, path,
          "this is not manylane's folder, so the bytes to be replaced have no place", EEXIST);
    }
    os::Output mark(os::join_path(path, kReplacedMark), std::nullopt, os::Output::Access::usual);
    mark.write(
        "The bytes that manylane repair has replaced, as RUN/PATH/OFFSET. Delete them when you "
        "like.\n");
    mark.commit();
  }
  const os::Folder all(path);
  for (uint64_t run = 1;; ++run) {
    if (all.make_new_folder(std::to_string(run), 0700))
      return all.make_folders(std::to_string(run));
  }
}

}  // namespace

struct Mender::Source {
  Source(std::string place, os::File file, bool is_own, const os::Tick& tick)
      : path(std::move(place)), is_own(is_own), reader(std::move(file), path, {tick, true}) {}

  std::string path;
  bool is_own;
  os::Reader reader;
};

struct Mender::Piece {
  uint64_t offset = 0;
  size_t size = 0;
  os::Pages own;
  os::Pages copied;
  const Source* source = nullptr;  // that has it intact
  bool is_readable = false;        // in the file itself
};

Mender::Mender(const Request& request, const scan::Root& root, const hash::Algorithm& algorithm,
               runtime::Progress& progress, const runtime::Options& options)
    : request_(request),
      root_(root),
      algorithm_(algorithm),
      kt128_(scan::kPieceAlgorithm),
      progress_(progress),
      options_(options) {}

// The file itself comes first.
std::deque<Mender::Source> Mender::open_sources(const Entry& sealed, const Entry* found) {
  const os::Tick tick = progress_.tick();
  std::deque<Source> sources;
  if (found != nullptr) {
    os::File file = root_.folder().open(found->path, os::Links::refuse);
    if (!file.is_open()) throw os::file_error(found->path);
    sources.emplace_back(os::join_path(root_.path(), found->path), std::move(file), true, tick);
  }
  for (const std::string& copy : request_.copies) {
    const std::optional<std::string> path = spellings_.find(os::join_path(copy, sealed.path));
    // Opening a device may have effects of its own.
    const std::optional<os::Status> status =
        path ? os::Folder().status(path->c_str()) : std::nullopt;
    if (!status || status->type != FileType::file) continue;
    os::File file = os::Folder().open(*path, os::Links::follow);
    if (file.is_open()) sources.emplace_back(*path, std::move(file), false, tick);
  }
  return sources;
}

void Mender::fetch(Piece& piece, const Entry& sealed, std::deque<Source>& sources) const {
  const runtime::Options serial = options_.on_this_core();
  const auto is_intact = [&](Bytes data) {
    if (!sealed.pieces.empty()) {
      return scan::digest_piece(kt128_, data, piece.offset, serial) ==
             scan::piece_digest(sealed, piece.offset / kPieceSize);
    }
    std::string digest;
    hash::hash(algorithm_, data, scan::room_in(digest, algorithm_.digest_size),
               algorithm_.digest_size, serial);
    return digest == sealed.digest;
  };
  piece.source = nullptr;
  piece.is_readable = false;
  for (Source& source : sources) {
    os::Pages& pages = source.is_own ? piece.own : piece.copied;
    if (!pages)
      pages = os::allocate_pages(lesser<uint64_t>(sealed.size + os::kPageSize, kPieceSize));
    if (read_piece(source.reader, pages.get(), piece.size, piece.offset) < piece.size) continue;
    piece.is_readable = piece.is_readable || source.is_own;
    if (!is_intact({pages.get(), piece.size})) continue;
    piece.source = &source;
    return;
  }
}

Mender::Result Mender::mend_file(const Entry& sealed, const Entry* found,
                                 std::optional<uint64_t> modified) {
  std::deque<Source> sources = open_sources(sealed, found);
  if (sources.size() == (found != nullptr ? 1 : 0) &&
      sealed.size > (found != nullptr ? found->size - 1 : 0)) {
    throw cannot_mend("no copy has this file");
  }
  const std::string& path = found != nullptr ? found->path : sealed.path;
  const size_t slash = path.rfind('/') + 1;
  std::optional<os::Output> output;
  if (!options_.has(MANYLANE_DRY_RUN)) {
    output.emplace(root_.folder().make_folders(path.substr(0, slash)), path.substr(slash), path,
                   found != nullptr ? std::optional(found->stamp) : std::nullopt);
  }

  Result result;
  hash::Hasher hasher(algorithm_, options_.on_this_core());
  uint64_t next = 0;
  const auto claim = [&](Piece& piece) {
    piece.offset = std::exchange(next, next + kPieceSize);
    piece.size = lesser<uint64_t>(kPieceSize, sealed.size - piece.offset);
    return next < sealed.size;
  };
  const auto write = [&](const Piece& piece) {
    if (piece.source == nullptr && !piece.is_readable)
      throw cannot_mend("no copy has a lost part of it intact");
    const bool is_copied = piece.source != nullptr && !piece.source->is_own;
    const uint8_t* data = is_copied ? piece.copied.get() : piece.own.get();
    if (is_copied) add_range(result.mended, piece.offset, piece.offset + piece.size);
    result.is_whole = result.is_whole && piece.source != nullptr;
    hasher.update({data, piece.size});
    if (output) output->write(text_of(data, piece.size));
    progress_.advance(piece.size);
  };
  progress_.add_to_totals(sealed.size);
  if (sealed.size > 0) {
    runtime::Pipeline{lesser(options_.thread_count(), kPiecesInFlight), kPiecesInFlight, progress_}
        .run<Piece>(
            claim, [&](Piece& piece, size_t /*thread*/) { fetch(piece, sealed, sources); }, write);
  }
  if (!result.is_whole && result.mended.empty())
    throw cannot_mend("no copy has the damaged part intact");
  if (found != nullptr && found->size > sealed.size)
    add_range(result.mended, sealed.size, found->size);
  std::string digest;
  hasher.finish(scan::room_in(digest, algorithm_.digest_size), algorithm_.digest_size);
  if (result.is_whole && digest != sealed.digest)
    throw cannot_mend("the manifest's pieces do not add up to its digest");
  if (!output) return result;

  if (found != nullptr) {
    if (!output->take_after(sources[0].path, found->stamp.modified))
      throw cannot_mend("a mended file could not keep its owner and time");
    keep_replaced(sources[0].reader, path, result.mended);
  } else if (!sources.empty()) {
    output->take_after(sources[0].path,
                       modified.value_or(sources[0].reader.status().stamp.modified));
  }
  sources.clear();  // Windows cannot replace a file that is open
  output->commit();
  return result;
}

void Mender::mend_other(const Entry& sealed, const Entry* found) {
  if (options_.has(MANYLANE_DRY_RUN)) return;
  if (sealed.type == FileType::folder) return (void)root_.folder().make_folders(sealed.path);
  const std::string& path = found != nullptr ? found->path : sealed.path;
  const size_t slash = path.rfind('/') + 1;
  const os::Folder parent = root_.folder().make_folders(path.substr(0, slash));
  if (found != nullptr) {
    const auto output = open_replaced(path, "target");
    output->write(found->target);
    output->commit();
  }
  parent.make_link(path.substr(slash), sealed.target, found != nullptr);
}

// Each unbroken run of bytes is a file, named for its offset.
void Mender::keep_replaced(os::Reader& old, const std::string& path,
                           std::span<const manylane_range> ranges) {
  const os::Pages pages = os::allocate_pages(kPieceSize);
  for (const manylane_range& range : ranges) {
    std::unique_ptr<os::Output> output;
    const uint64_t end = lesser(range.end, old.stated_size());
    for (uint64_t at = range.begin / kPieceSize * kPieceSize; at < end; at += kPieceSize) {
      const size_t size = lesser<uint64_t>(read_piece(old, pages.get(), kPieceSize, at), end - at);
      const size_t skipped = greater(range.begin, at) - at;
      if (size > skipped) {
        if (!output) output = open_replaced(path, std::to_string(at + skipped));
        output->write(text_of(pages.get(), size).substr(skipped));
      } else if (output) {
        std::exchange(output, nullptr)->commit();
      }
    }
    if (output) output->commit();
  }
}

std::unique_ptr<os::Output> Mender::open_replaced(const std::string& path,
                                                  const std::string& name) {
  if (!replaced_) replaced_ = make_folder_of_run(request_.manifest);
  return std::make_unique<os::Output>(replaced_->make_folders(path, 0700), name,
                                      replaced_path(request_.manifest), std::nullopt);
}

}  // namespace manylane::archive
