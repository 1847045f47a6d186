// Byte strings that are a row of numbers and counted strings. A number has 8 little-endian bytes,
// and a string follows its size. The first string says what kind of thing the rest is.
#pragma once

#include <string>
#include <string_view>

#include "support/error.hpp"
#include "support/inline.hpp"

namespace manylane {

class Packer {
 public:
  explicit Packer(std::string_view kind) { *this << kind; }

  Packer& operator<<(uint64_t number) { return append(&number, sizeof number); }
  Packer& operator<<(std::string_view text) { return append_counted(text.data(), text.size()); }

  Packer& append_counted(const void* data, size_t size) {
    return (*this << size).append(data, size);
  }

  // For bytes whose count the reader knows.
  Packer& append(const void* data, size_t size) {
    if (size != 0) bytes_.append(static_cast<const char*>(data), size);
    return *this;
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Throws MANYLANE_ERROR_FORMAT. The bytes and the kind must outlive it.
class Unpacker {
 public:
  Unpacker(std::string_view bytes, std::string_view kind) : rest_(bytes), kind_(kind) {
    require(text() == kind);
  }

  uint64_t number() { return load<uint64_t>(take(sizeof(uint64_t)).data()); }
  std::string text() { return std::string(take(number())); }
  template <class Enum>
  Enum up_to(Enum last) {
    const uint64_t value = number();
    require(value <= static_cast<uint64_t>(last));
    return static_cast<Enum>(value);
  }

  std::string_view take(uint64_t size) {
    require(size <= rest_.size());
    const std::string_view front = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return front;
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  void require(bool condition) const {
    if (!condition) throw Error(MANYLANE_ERROR_FORMAT, "not a whole " + std::string(kind_));
  }

  void require(bool condition, const char* fault) const {
    if (condition) return;
    throw Error(MANYLANE_ERROR_FORMAT, "not a valid " + std::string(kind_) + ": " + fault);
  }

 private:
  std::string_view rest_;
  std::string_view kind_;
};

}  // namespace manylane
