// A file that appears whole or not at all.
#pragma once

#include <optional>
#include <string>

#include "files/descriptor.hpp"

namespace manylane::files {

// The data goes to a file with no name, or with a hidden one where the file system has no
// O_TMPFILE, and is discarded unless it is committed.
class Output {
 public:
  enum class Mode : uint8_t {
    replace,    // follows a link, keeps the old permissions, and writes a device or FIFO directly
    new_secret  // mode 0600; fails with EEXIST if anything has that name
  };

  explicit Output(const std::string& path, Mode mode = Mode::replace);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] std::optional<std::string> temporary_path() const;
  void write(std::string_view data) { write_full(file_.get(), data.data(), data.size(), path_); }
  void commit();

 private:
  void create(mode_t permissions);
  void link_as(const std::string& name);
  void move_into_place();

  std::string path_;
  Mode mode_;
  Descriptor folder_;  // closed if the path is written directly
  std::string name_;
  std::string temporary_name_;
  Descriptor file_;
};

}  // namespace manylane::files
