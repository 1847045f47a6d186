// Pipes, descriptors and text, as the readers of files take them.
#pragma once

#include <fcntl.h>

#include "os/output.hpp"
#include "tests/support/system.hpp"
#include "text/lines.hpp"

namespace manylane::test {

struct Pipe {
  explicit Pipe(bool waits = true) {
    const std::pair<int, int> ends = make_pipe(waits);
    reader = os::File(ends.first);
    writer = os::File(ends.second);
  }

  os::File reader;
  os::File writer;
};

inline os::File open_with(const std::string& path, int flags) {
  os::File file(open_binary(path, flags));
  if (!file.is_open()) throw os::file_error(path);
  return file;
}

inline void write_all(const os::File& file, const void* data, size_t size) {
  os::Output(file.descriptor(), "pipe").write({static_cast<const char*>(data), size});
}

// With a hole. MinGW's resize_file takes only 32 bits of the size.
inline void lengthen(const std::string& path, uint64_t size) {
  const os::File file = open_with(path, O_WRONLY);
  ASSERT_TRUE(file.seek(size - 1));
  write_all(file, "", 1);
}

inline text::LineReader lines_of(std::string_view contents,
                                 text::LineReader::Ends ends = text::LineReader::Ends::newline) {
  const auto read = [contents](char* buffer, size_t size) mutable {
    size = contents.copy(buffer, size);
    contents.remove_prefix(size);
    return size;
  };
  return {read, "m", ends};
}

}  // namespace manylane::test
