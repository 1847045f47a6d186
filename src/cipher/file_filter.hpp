// Reads a file or pipe in chunks, transforms them on many threads, and writes them in order.
#pragma once

#include <manylane/pipo.h>

#include "os/output.hpp"
#include "os/reader.hpp"
#include "runtime/progress.hpp"
#include "support/function_ref.hpp"

namespace manylane::cipher {

class FileFilter {
 public:
  struct Shape {
    size_t workers;
    size_t input_size;   // of every chunk but the last, which is empty only if it is the first
    size_t output_size;  // the most that a chunk becomes
  };

  // Both buffers are wiped afterwards.
  struct Chunk {
    uint64_t index;
    bool last;
    uint8_t* input;
    size_t size;
    uint8_t* output;
  };

  struct Result {
    size_t size = 0;             // of the output
    std::optional<Error> fault;  // thrown once that and all before it has been written
  };

  // Throws if the output is a file that may not be replaced, as pipo.h says.
  FileFilter(const manylane_endpoint& input, const manylane_endpoint& output, Bytes key,
             manylane_direction direction, const runtime::Options& options);

  [[nodiscard]] const std::string& input_name() const { return input_name_; }
  [[nodiscard]] uint64_t bytes_read() const { return input_.position(); }

  // Returns less than `size` only at the end of the input.
  size_t read(uint8_t* buffer, size_t size) { return input_.read(buffer, size); }

  // Filters the rest of the input, and then commits the output.
  void run(const Shape& shape, FunctionRef<Result(const Chunk& chunk)> transform);

 private:
  void open_output(const std::string& path, Bytes key, manylane_direction direction,
                   bool is_forced);

  std::string input_name_;
  runtime::Progress progress_;
  os::Tick tick_;
  os::Reader input_;
  std::optional<os::Output> output_;
};

}  // namespace manylane::cipher
