#include "hash/saved.hpp"

#include "hash/encodings.hpp"
#include "hash/hash.hpp"

namespace manylane::hash {
namespace {

constexpr std::string_view kSavedKind = "manylane saved hash";
constexpr uint64_t kSavedVersion = 1;
constexpr size_t kChecksumSize = 32;

std::string checksum_of(std::string_view bytes, const runtime::Options& options) {
  std::string checksum(kChecksumSize, '\0');
  hash(Algorithm("sha3-256"), bytes_of(bytes), reinterpret_cast<uint8_t*>(checksum.data()),
       checksum.size(), options.on_this_core());
  return checksum;
}

void require_within_limit(size_t size) {
  if (size <= MANYLANE_MAX_SAVED_SIZE) return;
  throw Error(MANYLANE_ERROR_LIMIT, "a saved hash has at most 256 MiB, and this one has " +
                                        std::to_string(size) + " bytes");
}

std::shared_ptr<const Algorithm> unpack_algorithm(Unpacker& saved) {
  const std::string name = saved.text();
  const uint64_t length = saved.number();
  const std::string custom = saved.text();
  const std::string function_name = saved.text();
  const auto if_any = [](const std::string& text) {
    return manylane_span{text.empty() ? nullptr : text.data(), text.size()};
  };
  std::shared_ptr<const Algorithm> algorithm;
  try {
    algorithm = std::make_shared<const Algorithm>(
        name, manylane_parameters{length, {}, if_any(custom), if_any(function_name)});
  } catch (const Error& error) {
    saved.require(false, error.what());
  }
  saved.require(algorithm->name == name && length != 0, "its algorithm is not spelled out");
  saved.require(!algorithm->has(MANYLANE_TRAIT_KEYED), "its algorithm needs a key");
  return algorithm;
}

}  // namespace

std::string save(const Hasher& hasher) {
  const Algorithm& algorithm = hasher.algorithm();
  if (algorithm.has_key) {
    refuse_argument(algorithm.name +
                    " cannot be saved, because its state is as good as its key: keep it in this "
                    "process, or start again with the key");
  }
  Packer packer(kSavedKind);
  packer << kSavedVersion << algorithm.name << algorithm.digest_size << algorithm.custom
         << algorithm.function_name;
  hasher.pack(packer);
  std::string saved = packer.take();
  require_within_limit(saved.size() + kChecksumSize);
  saved += checksum_of(saved, hasher.options());
  return saved;
}

OwningHasher resume(std::string_view saved, const runtime::Options& options) {
  require_within_limit(saved.size());
  if (!saved.starts_with(Packer(kSavedKind).take())) {
    throw Error(MANYLANE_ERROR_FORMAT,
                "not a " + std::string(kSavedKind) + ": pass the bytes exactly as they were saved");
  }
  const std::string_view body = saved.substr(0, saved.size() - lesser(saved.size(), kChecksumSize));
  Unpacker unpacker(body, kSavedKind);
  if (const uint64_t version = unpacker.number(); version != kSavedVersion) {
    throw Error(MANYLANE_ERROR_FORMAT, "the saved hash has version " + std::to_string(version) +
                                           ": a later release wrote it, or it is damaged");
  }
  unpacker.require(saved.ends_with(checksum_of(body, options)),
                   "its checksum is wrong, so it is damaged or truncated");
  const std::shared_ptr<const Algorithm> algorithm = unpack_algorithm(unpacker);
  OwningHasher resumed{algorithm, {*algorithm, options}};
  resumed.stream.unpack(unpacker);
  unpacker.require(unpacker.at_end(), "bytes follow its state");
  return resumed;
}

}  // namespace manylane::hash
