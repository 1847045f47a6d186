#include "cipher/file_filter.hpp"

#include <algorithm>

#include "runtime/buffer.hpp"
#include "runtime/pipeline.hpp"
#include "support/secret.hpp"
#include "text/key_file.hpp"

namespace manylane::cipher {
namespace {

// Writes are serial, so that more threads would only wait.
constexpr size_t kMostWorkers = 32;

std::string name_of(const manylane_endpoint& endpoint) {
  if (endpoint.path != nullptr) return endpoint.path;
  if (endpoint.name != nullptr) return endpoint.name;
  return "descriptor " + std::to_string(endpoint.descriptor);
}

// Only what was used needs wiping, and the pages of the rest are never touched.
struct WipedBuffer {
  ~WipedBuffer() { wipe(buffer.data(), used); }

  // `fill` returns the count of bytes that it wrote.
  template <class Fill>
  size_t fill(size_t size, Fill fill) {
    if (buffer.size() == 0) buffer = {size, {}};
    const size_t used_before = std::exchange(used, size);
    const size_t count = fill(buffer.data());
    used = std::max(used_before, count);
    return count;
  }

  runtime::Buffer buffer;
  size_t used = 0;
};

}  // namespace

FileFilter::FileFilter(const manylane_endpoint& input, const manylane_endpoint& output, Bytes key,
                       manylane_direction direction, const runtime::Options& options)
    : input_name_(name_of(input)),
      progress_(options),
      tick_([this](uint64_t bytes) { progress_.advance(bytes); }),
      input_(
          input.path != nullptr ? os::open_input(input.path) : os::File::borrow(input.descriptor),
          input_name_, {tick_}) {
  progress_.add_to_totals(input_.stated_size());
  if (output.path != nullptr) {
    open_output(output.path, key, direction, options.has(MANYLANE_FORCE));
  } else {
    output_.emplace(output.descriptor, name_of(output));
  }
  // A terminal or a socket may be both ends, since its two directions are apart. An output path
  // that is to be replaced is a new file by now.
  const os::Status& from = input_.status();
  const std::optional<os::Status> to = output_->status();
  if (to && to->id == from.id &&
      (from.type == os::FileType::file || from.is_pipe || from.is_disk)) {
    throw os::file_error(
        MANYLANE_ERROR_ARGUMENT, input_name_,
        "it is also the output; only a regular file can be replaced, and the output "
        "must name it by its own path");
  }
}

void FileFilter::open_output(const std::string& path, Bytes key, manylane_direction direction,
                             bool is_forced) {
  std::optional<os::Status> replaced = os::overwritten_by(path);
  const os::Status& input = input_.status();
  const bool is_input = replaced && replaced->id == input.id;
  if (replaced) {
    text::require_not_the_key(path, *replaced, {reinterpret_cast<const char*>(key.data), key.size});
    const bool is_empty = !replaced->is_disk && replaced->stamp.size == 0;
    const bool is_read_whole = is_input && input_.stated_size() == input.stamp.size;
    if (!is_empty && !is_read_whole && !is_forced) {
      throw os::not_replaced(path, "it exists, and is not replaced without --force");
    }
    if (is_input && !is_forced && input_.has_writer()) {
      throw os::not_replaced(path,
                             "a program has it open for writing, and what that writes would be "
                             "lost; close it, or give --force");
    }
    if (is_input && !is_forced && direction == MANYLANE_ENCRYPT && input.has_hard_links) {
      throw os::not_replaced(
          path,
          "it has other hard links, which would keep the plaintext; remove them, or give --force");
    }
    if (is_input) replaced = input;
  }
  // Whoever was allowed to read a ciphertext was not thereby allowed to read its plaintext.
  using Access = os::Output::Access;
  const Access access = direction == MANYLANE_ENCRYPT ? Access::usual
                        : is_input                    ? Access::owner_alone
                                                      : Access::secret;
  output_.emplace(path, replaced, access, tick_);
}

void FileFilter::run(const Shape& shape, FunctionRef<Result(const Chunk&)> transform) {
  struct Item {
    WipedBuffer input;
    WipedBuffer output;
    Chunk chunk{};
    std::optional<uint64_t> unread_offset;
    Result result;
  };

  // A file's chunks are read by the threads that transform them. Otherwise each read goes one byte
  // past its chunk, to learn whether that is the last.
  uint64_t index = 0;
  std::optional<uint8_t> byte_ahead;
  const auto read_chunk = [&](Item& item) {
    item.chunk = {.index = index++, .size = shape.input_size};
    item.unread_offset = input_.position();
    if (!byte_ahead && input_.skip(shape.input_size)) return true;
    item.unread_offset.reset();
    const size_t size = item.input.fill(shape.input_size + 1, [&](uint8_t* to) {
      const size_t kept = byte_ahead ? 1 : 0;
      *to = byte_ahead.value_or(0);
      return kept + input_.read(to + kept, shape.input_size + 1 - kept);
    });
    item.chunk.last = size <= shape.input_size;
    item.chunk.size = std::min(size, shape.input_size);
    if (!item.chunk.last) byte_ahead = item.input.buffer.data()[shape.input_size];
    return !item.chunk.last;
  };
  const auto transform_chunk = [&](Item& item, size_t /*thread*/) {
    const auto read = [&](uint8_t* to) {
      return input_.read_at(to, shape.input_size, *item.unread_offset);
    };
    if (item.unread_offset && item.input.fill(shape.input_size + 1, read) != shape.input_size) {
      throw os::file_error(MANYLANE_ERROR_FILE_CHANGED, input_name_, os::kShrankWhileRead);
    }
    item.chunk.input = item.input.buffer.data();
    item.output.fill(shape.output_size, [&](uint8_t* to) {
      item.chunk.output = to;
      item.result = transform(item.chunk);
      return item.result.size;
    });
    progress_.advance(0);
  };
  const auto write_chunk = [&](const Item& item) {
    if (item.chunk.last) input_.end_at(input_.position());  // only now has all of it been read
    output_->write({reinterpret_cast<const char*>(item.chunk.output), item.result.size}, tick_);
    if (item.result.fault) throw Error(*item.result.fault);
  };

  const bool is_file = input_.status().type == os::FileType::file;
  const uint64_t chunks = is_file ? input_.stated_size() / shape.input_size : kMostWorkers;
  const size_t threads = std::clamp<uint64_t>(chunks, 1, std::min(shape.workers, kMostWorkers));
  runtime::Pipeline{threads, threads, progress_}.run<Item>(read_chunk, transform_chunk,
                                                           write_chunk);
  progress_.report();
  input_.close();
  output_->commit();
}

}  // namespace manylane::cipher
