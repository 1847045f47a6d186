// A column with any format, offsets or views is refused in harmless words, or it is hashed within
// its buffers, and alike in one chunk and in two.
#include <manylane/arrow.h>
#include <manylane/rows.h>

#include "hash/rows/format.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace manylane::test {

// The input is a line with a format, and then the bytes that serve as every buffer.
void fuzz(View input) {
  using rows::Storage;
  const std::string format(text_of(input).substr(0, text_of(input).find('\n')));
  const View bytes = input.subspan(std::min(format.size() + 1, input.size()));
  const ArrowSchema schema{.format = format.c_str()};
  rows::Format parsed;
  try {
    parsed = rows::format_of(schema);
  } catch (const Error& error) {
    return CHECK(error.status() == MANYLANE_ERROR_ARGUMENT && is_harmless(error.what()));
  }
  const bool has_offsets =
      parsed.storage == Storage::offsets32 || parsed.storage == Storage::offsets64;
  const size_t width = parsed.storage == Storage::offsets32   ? 4
                       : parsed.storage == Storage::offsets64 ? 8
                       : parsed.storage == Storage::views     ? 16
                                                              : std::max<size_t>(parsed.width, 1);
  const auto count = static_cast<int64_t>(bytes.size() / width);
  const auto size = static_cast<int64_t>(bytes.size());
  Data slots(bytes.begin(), bytes.begin() + count * width);
  // The last offset vouches for the size of the data.
  if (has_offsets) append(slots, {reinterpret_cast<const uint8_t*>(&size), width});
  const GuardedBuffer guarded_slots{View(slots)}, data(bytes);
  const void* buffers[] = {data.data(), guarded_slots.data(), data.data(), &size};

  const auto hash = [&](int64_t cut) {
    static const TestAlgorithm algorithm("turboshake128");
    const ArrowArray front{.length = cut, .null_count = -1, .n_buffers = 4, .buffers = buffers};
    ArrowArray back = front;
    back.offset = cut;
    back.length = count - cut;
    const ArrowArray* const chunks[] = {&front, &back};
    const manylane_arrow_column column{nullptr, &schema, chunks, 2};
    Data digests(count * algorithm.digest_size());
    const manylane_status status =
        manylane_hash_rows(algorithm, {}, &column, 1, digests.data(), digests.size(), nullptr);
    CHECK(status == MANYLANE_OK ||
          (status == MANYLANE_ERROR_ARGUMENT && is_harmless(manylane_last_error())));
    return std::pair(status, digests);
  };
  const auto whole = hash(0);
  // A front half would vouch for its data by an offset that may be a lie.
  if (!has_offsets) CHECK(hash(count / 2) == whole);
}

}  // namespace manylane::test
