// A thin C++20 layer over core.h and hash.h: handles that free themselves, spans, and exceptions.
// Each class gives its C handle through get(), for the calls that have no wrapper here.
#ifndef MANYLANE_MANYLANE_HPP
#define MANYLANE_MANYLANE_HPP

#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "manylane.h"

// The inline namespace keeps these names apart from the library's own when it is linked statically.
namespace manylane {
inline namespace v1 {

class Exception : public std::runtime_error {
 public:
  explicit Exception(manylane_status status, const char* message = manylane_last_error())
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] manylane_status status() const { return status_; }

 private:
  manylane_status status_;
};

inline void check(manylane_status status) {
  if (status != MANYLANE_OK) throw Exception(status);
}

using Digest = std::vector<std::uint8_t>;

namespace detail {

template <class T>
concept Character = std::is_same_v<T, char> || std::is_same_v<T, char8_t>;

}  // namespace detail

// Borrowed bytes: a string, or any contiguous range of one-byte elements.
//
// An array of characters that is not a plain literal could be a C string or raw bytes, and a wrong
// guess would cut a key short. So it is refused: pass {array, size} or a std::string_view.
class Input : public manylane_span {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  // Never NULL when empty, so that an empty key counts as given.
  Input(const void* bytes, std::size_t count) : manylane_span{count == 0 ? "" : bytes, count} {}

  template <std::ranges::contiguous_range Range>
  requires(sizeof(std::ranges::range_value_t<Range>) == 1 &&
           !detail::Character<std::remove_extent_t<Range>>) Input(const Range& range)
      : Input(std::ranges::data(range), std::ranges::size(range)) {}

  // Takes the pointer by reference, so that no array decays to it.
  template <class Char>
  requires detail::Character<std::remove_const_t<Char>> Input(Char* const& text)
      : manylane_span{text, 0} {
    if (text == nullptr) throw Exception(MANYLANE_ERROR_ARGUMENT, "the string is NULL");
    size = std::basic_string_view(text).size();
  }

  template <detail::Character Char, std::size_t count>
  Input(const Char (&literal)[count]) : Input(literal, count - 1) {
    if (std::basic_string_view<Char>(literal, count).find(Char{}) == count - 1) return;
    throw Exception(MANYLANE_ERROR_ARGUMENT,
                    "an array of characters must have one zero, at its end: pass its size with it");
  }

  template <detail::Character Char, std::size_t count>
  Input(Char (&buffer)[count]) = delete;
  // NOLINTEND(google-explicit-constructor)
};

// The deleter for a C handle: std::unique_ptr<manylane_report, Release<manylane_report_free>>.
template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

// Allocates only once something is set. A chain that starts from a temporary gives a value, which
// can be kept: auto options = Options().backend("cpu").threads(4).
class Options {
 public:
  Options& backend(const std::string& name) & {
    return set(manylane_options_set_backend, name.c_str());
  }
  Options& threads(std::size_t count) & { return set(manylane_options_set_threads, count); }
  Options& gpu_budget(std::size_t size) & { return set(manylane_options_set_gpu_budget, size); }
  Options& flags(unsigned bits) & { return set(manylane_options_set_flags, bits); }
  Options& device(int number, void* stream = nullptr) & {
    return set(manylane_options_set_device, number, stream);
  }
  Options& progress(manylane_progress_fn callback, void* user) & {
    return set(manylane_options_set_progress, callback, user);
  }

  Options backend(const std::string& name) && { return std::move(backend(name)); }
  Options threads(std::size_t count) && { return std::move(threads(count)); }
  Options gpu_budget(std::size_t size) && { return std::move(gpu_budget(size)); }
  Options flags(unsigned bits) && { return std::move(flags(bits)); }
  Options device(int number, void* stream = nullptr) && {
    return std::move(device(number, stream));
  }
  Options progress(manylane_progress_fn callback, void* user) && {
    return std::move(progress(callback, user));
  }

  [[nodiscard]] const manylane_options* get() const { return handle_.get(); }

 private:
  Options& set(auto setter, auto... values) {
    if (!handle_) {
      manylane_options* created = nullptr;
      check(manylane_options_new(&created));
      handle_.reset(created);
    }
    check(setter(handle_.get(), values...));
    return *this;
  }

  std::unique_ptr<manylane_options, Release<manylane_options_free>> handle_;
};

class Algorithm {
 public:
  // Algorithm("kmac256", {.length = 16, .key = Input(key)})
  explicit Algorithm(const std::string& name, const manylane_parameters& parameters = {}) {
    manylane_algorithm* created = nullptr;
    check(manylane_algorithm_new(name.c_str(), &parameters, &created));
    handle_.reset(created, manylane_algorithm_free);
  }

  [[nodiscard]] std::string_view name() const { return manylane_algorithm_name(get()); }
  [[nodiscard]] std::size_t digest_size() const { return manylane_algorithm_digest_size(get()); }
  [[nodiscard]] std::size_t block_size() const { return manylane_algorithm_block_size(get()); }
  [[nodiscard]] unsigned traits() const { return manylane_algorithm_traits(get()); }
  [[nodiscard]] const manylane_algorithm* get() const { return handle_.get(); }

  void hash(Input message, std::span<std::uint8_t> digest, const Options& options = {}) const {
    check(manylane_hash(get(), message.data, message.size, digest.data(), digest.size(),
                        options.get()));
  }

  [[nodiscard]] Digest hash(Input message, const Options& options = {}) const {
    Digest digest(digest_size());
    hash(message, digest, options);
    return digest;
  }

  void hash_batch(const manylane_batch& messages, std::span<std::uint8_t> digests,
                  const Options& options = {}) const {
    check(manylane_hash_batch(get(), &messages, digests.data(), digests.size(), options.get()));
  }

  void mac_batch(const manylane_batch& keys, const manylane_batch& messages,
                 std::span<std::uint8_t> tags, const Options& options = {}) const {
    check(manylane_mac_batch(get(), &keys, &messages, tags.data(), tags.size(), options.get()));
  }

  void pbkdf2(Input password, Input salt, std::uint64_t iterations, std::span<std::uint8_t> key,
              const Options& options = {}) const {
    check(manylane_pbkdf2(get(), password.data, password.size, salt.data, salt.size, iterations,
                          key.data(), key.size(), options.get()));
  }

  void pbkdf2_batch(const manylane_batch& passwords, const manylane_batch& salts,
                    std::uint64_t iterations, std::span<std::uint8_t> keys,
                    const Options& options = {}) const {
    check(manylane_pbkdf2_batch(get(), &passwords, &salts, iterations, keys.data(), keys.size(),
                                options.get()));
  }

 private:
  std::shared_ptr<manylane_algorithm> handle_;
};

class Hasher {
 public:
  explicit Hasher(const Algorithm& algorithm, const Options& options = {})
      : digest_size_(algorithm.digest_size()) {
    manylane_hasher* created = nullptr;
    check(manylane_hasher_new(algorithm.get(), options.get(), &created));
    handle_.reset(created);
  }

  Hasher(const Hasher& other) : digest_size_(other.digest_size_) {
    manylane_hasher* created = nullptr;
    check(manylane_hasher_copy(other.get(), &created));
    handle_.reset(created);
  }

  // Goes on from what save() returned.
  [[nodiscard]] static Hasher resume(Input saved, const Options& options = {}) {
    Hasher hasher;
    manylane_hasher* created = nullptr;
    check(manylane_hasher_resume(saved.data, saved.size, options.get(), &created));
    hasher.handle_.reset(created);
    manylane_algorithm* algorithm = nullptr;
    check(manylane_hasher_algorithm(created, &algorithm));
    hasher.digest_size_ = manylane_algorithm_digest_size(algorithm);
    manylane_algorithm_free(algorithm);
    return hasher;
  }

  Hasher(Hasher&&) noexcept = default;
  Hasher& operator=(const Hasher& other) { return *this = Hasher(other); }
  Hasher& operator=(Hasher&&) noexcept = default;
  ~Hasher() = default;

  void reset() { check(manylane_hasher_reset(get())); }

  Hasher& update(Input data) {
    check(manylane_hasher_update(get(), data.data, data.size));
    return *this;
  }

  void finish(std::span<std::uint8_t> digest) const {
    check(manylane_hasher_finish(get(), digest.data(), digest.size()));
  }

  [[nodiscard]] Digest finish() const {
    Digest digest(digest_size_);
    finish(digest);
    return digest;
  }

  void squeeze(std::span<std::uint8_t> output) {
    check(manylane_hasher_squeeze(get(), output.data(), output.size()));
  }

  [[nodiscard]] std::string save() const {
    manylane_bytes* created = nullptr;
    check(manylane_hasher_save(get(), &created));
    const std::unique_ptr<manylane_bytes, Release<manylane_bytes_free>> saved(created);
    return {manylane_bytes_data(created), manylane_bytes_size(created)};
  }

  [[nodiscard]] std::uint64_t message_size() const { return manylane_hasher_message_size(get()); }
  [[nodiscard]] manylane_hasher* get() const { return handle_.get(); }

 private:
  Hasher() = default;

  std::unique_ptr<manylane_hasher, Release<manylane_hasher_free>> handle_;
  std::size_t digest_size_ = 0;
};

// In a time that depends on the sizes alone.
[[nodiscard]] inline bool equal(Input a, Input b) {
  return a.size == b.size && manylane_equal(a.data, b.data, a.size) != 0;
}

inline void selftest(const Options& options = {}) { check(manylane_selftest(options.get())); }

}  // namespace v1
}  // namespace manylane

#endif
