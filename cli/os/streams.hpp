// The standard streams, the terminal behind them, and which file a path or a stream is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cli::os {

// Each has the number of its descriptor.
enum Stream : uint8_t { kInput, kOutput, kErrors };

// A file must not take the number of a closed standard stream, and with it that stream's output.
void hold_closed_streams();

// Both return the errno, or 0. A network file system may report a failed write only at the close.
int write_all(Stream stream, std::string_view text);
int close_output();

bool is_terminal(Stream stream);

// The columns of the terminal on standard error, or 0 if nothing can be redrawn there just now.
size_t drawable_width();

struct FileId {
  uint64_t device;
  uint64_t inode;
  bool is_regular;
  bool is_pipe;

  bool operator==(const FileId&) const = default;
};

std::optional<FileId> identify(Stream stream);
std::optional<FileId> identify(const char* path);

// The last part of the path of the regular file that standard output goes to, or else nothing.
std::string output_file_name();

}  // namespace cli::os
