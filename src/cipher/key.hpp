// A PIPO key with the options that it is used under, and the operations that the modes build on.
#pragma once

#include "runtime/buffer.hpp"
#include "runtime/pipo.hpp"

namespace manylane::cipher {

// Throws unless the size is 16 or 32, as for PIPO, a manifest and a new key file.
void require_key_size(size_t size, std::string_view name = "the key");

// Where the next byte of keystream comes from.
struct CtrPosition {
  uint64_t counter = 0;
  size_t used = 0;  // bytes of that counter's block
};

// Data lies at options().place, and blocks that are passed by value on the host.
class PipoKey {
 public:
  PipoKey(Bytes key, const runtime::Options& options);
  PipoKey(const PipoKey&) = default;
  PipoKey& operator=(const PipoKey&) = delete;
  ~PipoKey();

  [[nodiscard]] const runtime::Options& options() const { return options_; }

  // `start` is as in PipoJob.
  void run(PipoJob::Operation operation, Bytes input, uint8_t* output, uint64_t start = 0) const;

  // Moves `position` past the input.
  void ctr(CtrPosition& position, Bytes input, uint8_t* output) const;

  // As PipoChainJob.
  void chain(uint64_t& state, Bytes input, uint8_t* output = nullptr) const;

  [[nodiscard]] uint64_t encrypt(uint64_t block) const;

  // Runs `step`, which is part of a stream. If it throws, every later step is refused.
  template <class Step>
  void advance(Step step) {
    require_usable();
    try {
      step();
    } catch (...) {
      phase_ = Phase::failed;
      throw;
    }
  }

  // A step that writes `size` bytes of `output`, which are zeroed if it throws. In place, they may
  // be the only copy of the data: they are never zeroed, and the step is not cancelled half way.
  template <class Step>
  void advance(Bytes input, uint8_t* output, size_t size, Step step) {
    advance([&] {
      if (output != input.data) {
        return runtime::write_or_zero(output, size, options_, [&](uint8_t* /*output*/) { step(); });
      }
      const manylane_progress_fn progress = std::exchange(options_.progress, nullptr);
      step();
      options_.progress = progress;
    });
  }

  void require_usable() const;
  void end_stream() { phase_ = Phase::ended; }

  [[nodiscard]] Bytes bytes() const { return {bytes_, size_}; }

 private:
  enum class Phase : uint8_t { open, ended, failed };

  uint8_t bytes_[pipo::kLongKeySize];
  size_t size_;
  runtime::Options options_;
  Phase phase_ = Phase::open;
};

}  // namespace manylane::cipher
