#include "hash/arrays.hpp"

#include <algorithm>

#include "hash/encodings.hpp"
#include "hash/hash.hpp"
#include "runtime/placement.hpp"
#include "runtime/progress.hpp"
#include "support/packing.hpp"
#include "support/shown_name.hpp"

namespace manylane::hash {
namespace {

constexpr uint64_t kArraysVersion = 1;

// Types of under a byte are left out, since libraries pack them in different ways.
constexpr std::pair<std::string_view, size_t> kElementSizes[] = {
    {"bool", 1},
    {"int8", 1},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"bfloat16", 2},
    {"float16", 2},
    {"float32", 4},
    {"float64", 8},
    {"complex32", 4},
    {"complex64", 8},
    {"complex128", 16},
    {"float8_e3m4", 1},
    {"float8_e4m3", 1},
    {"float8_e4m3b11fnuz", 1},
    {"float8_e4m3fn", 1},
    {"float8_e4m3fnuz", 1},
    {"float8_e5m2", 1},
    {"float8_e5m2fnuz", 1},
    {"float8_e8m0fnu", 1},
    {"text", 1},
    {"json", 1},
};

[[noreturn]] void refuse_array(const NamedArray& array, const std::string& fault) {
  constexpr size_t kMostShown = 200;
  refuse_argument("array " + shown_name(array.name, kMostShown) + ": " + fault);
}

// RFC 6901. With any other name, the digest would differ from Python's for no visible reason.
bool is_json_pointer(std::string_view name) {
  for (size_t at = name.find('~'); at != std::string_view::npos; at = name.find('~', at + 1)) {
    if (name.substr(at, 2) != "~0" && name.substr(at, 2) != "~1") return false;
  }
  return name.empty() || name[0] == '/';
}

void check_array(const NamedArray& array) {
  if (!is_json_pointer(array.name)) {
    refuse_array(array, "a name has / before each key, and ~0 and ~1 for a key's own ~ and /");
  }
  uint64_t size = element_size(array.type);
  if (size == 0) refuse_array(array, "unknown type " + shown_name(array.type));
  // Saturated, so that a later axis of length 0 still empties it.
  for (const uint64_t length : array.shape) {
    if (__builtin_mul_overflow(size, length, &size)) size = UINT64_MAX;
  }
  if (size != array.data.size) {
    refuse_array(array, std::to_string(array.data.size) + " bytes do not fit its type and shape");
  }
}

// One digest after another. The arrays in host memory share the lanes and cores.
runtime::Buffer hash_contents(const Algorithm& algorithm, std::span<const NamedArray> arrays,
                              const runtime::Options& options) {
  const size_t size = algorithm.digest_size;
  runtime::Buffer digests(arrays.size() * size, options);
  runtime::Progress progress(options);
  std::vector<Bytes> on_host;
  std::vector<runtime::Target> targets;
  uint64_t host_size = 0;
  for (const NamedArray& array : arrays) progress.add_to_totals(array.data.size);
  for (size_t i = 0; i < arrays.size(); ++i) {
    const Bytes data = arrays[i].data;
    uint8_t* const digest = digests.data() + i * size;
    runtime::Options there = options.quiet();
    there.place = arrays[i].place;
    if (there.on_device()) {
      const runtime::Buffer placed(size, there);
      hash(algorithm, data, placed.data(), size, there);
      runtime::copy(digest, placed.data(), size, there);
      progress.advance(data.size);
    } else {
      on_host.push_back(data);
      targets.push_back({digest, size});
      host_size += data.size;
    }
  }
  progress.run_part(host_size, options, [&](const runtime::Options& part) {
    runtime::write_scattered(targets, part, [&](uint8_t* to) {
      hash_batch(algorithm, runtime::as_messages(on_host), to, part);
    });
  });
  return digests;
}

}  // namespace

size_t element_size(std::string_view type) {
  for (const auto& [name, size] : kElementSizes) {
    if (name == type) return size;
  }
  return 0;
}

void hash_arrays(const Algorithm& algorithm, std::vector<NamedArray> arrays, uint8_t* digest,
                 const runtime::Options& options) {
  std::ranges::sort(arrays, {}, &NamedArray::name);
  for (size_t i = 0; i < arrays.size(); ++i) {
    check_array(arrays[i]);
    if (i != 0 && arrays[i - 1].name == arrays[i].name)
      refuse_array(arrays[i], "two have this name");
  }
  const size_t size = algorithm.digest_size;
  const runtime::Buffer contents = hash_contents(algorithm, arrays, options);
  Packer list("manylane arrays");
  list << kArraysVersion << arrays.size();
  for (size_t i = 0; i < arrays.size(); ++i) {
    list << arrays[i].name << arrays[i].type << arrays[i].shape.size();
    for (const uint64_t length : arrays[i].shape) list << length;
    list.append(contents.data() + i * size, size);
  }
  hash(algorithm, bytes_of(list.take()), digest, size, options.on_this_core());
}

}  // namespace manylane::hash
