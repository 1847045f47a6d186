// A tree hash whose message arrives in pieces.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/serial.hpp"

namespace manylane::hash {

// Gathers small updates in host memory until they are enough for all lanes and cores. Large ones
// are hashed where they lie.
class TreeStream {
 public:
  virtual ~TreeStream() = default;
  [[nodiscard]] virtual std::unique_ptr<TreeStream> clone() const = 0;

  void update(Bytes data, const runtime::Options& options);

  // Absorbs all the whole grains that are gathered. What is left then depends on the message alone.
  // The options, here and below, are for the host.
  void flush(const runtime::Options& options);

  // For a saved hash. Only a flushed stream may pack, and only a new one unpack.
  void pack(Packer& saved) const;
  void unpack(Unpacker& saved, uint64_t message_size, const runtime::Options& options);

  // The final node as if the message ended here, ready to squeeze.
  [[nodiscard]] virtual runtime::SerialHash padded(const runtime::Options& options) const = 0;

  // The message, if none of it has been hashed yet.
  [[nodiscard]] std::optional<Bytes> whole_message() const;

 protected:
  TreeStream() = default;
  TreeStream(const TreeStream&) = default;

  // absorb is given multiples of this.
  [[nodiscard]] virtual size_t grain() const = 0;

  // And of this where it can be. It should fit in `room`, which bounds what is gathered.
  [[nodiscard]] virtual size_t unit(size_t room) const = 0;

  // Takes the bytes that follow the first absorbed() of the message.
  virtual void absorb(Bytes data, const runtime::Options& options) = 0;

  // What the first absorbed() bytes have left.
  virtual void pack_absorbed(Packer& saved) const = 0;
  virtual void unpack_absorbed(Unpacker& saved) = 0;

  [[nodiscard]] uint64_t absorbed() const { return absorbed_; }
  [[nodiscard]] Bytes gathered() const { return {gathered_.data(), gathered_.size()}; }

 private:
  void choose_sizes(const runtime::Options& options);
  void gather(Bytes data, const runtime::Options& options);

  size_t unit_ = 0;
  size_t capacity_ = 0;
  size_t direct_size_ = 0;  // an update of this size is not worth copying
  uint64_t absorbed_ = 0;
  std::vector<uint8_t> gathered_;
};

}  // namespace manylane::hash
