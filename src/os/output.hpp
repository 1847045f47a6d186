// Output that appears whole or not at all, and replaces only what the caller has looked at.
#pragma once

#include "os/folder.hpp"

namespace manylane::os {

// How the name of an unfinished file starts. Only a kill leaves one behind.
inline constexpr std::string_view kHiddenPrefix = ".manylane-";
std::string hidden_name();

// The regular file or disk that output to `path` would overwrite.
std::optional<Status> overwritten_by(const std::string& path);

// The refusal to do so, with the errno EEXIST.
Error not_replaced(std::string_view path, std::string_view reason);

// The data goes to a file with no name, or with a hidden one where the file system has no
// O_TMPFILE, and is discarded unless it is committed. A link is followed. A device, a FIFO and
// /dev/stdout are written directly.
class Output {
 public:
  enum class Access : uint8_t {
    usual,        // as the umask says, or as the replaced file had it
    secret,       // for the owner alone, or as the replaced file had it
    owner_alone,  // whatever the replaced file had
  };

  // `replaced` is what overwritten_by gave.
  Output(const std::string& path, const std::optional<Status>& replaced, Access access,
         const Tick& tick = {});

  // In a folder that is open, so that no link is followed. It is its owner's alone, and `path` is
  // for messages.
  Output(Folder folder, std::string name, std::string path, const std::optional<Stamp>& replaced);

  // The descriptor stays open.
  Output(int descriptor, std::string_view name);

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  [[nodiscard]] std::optional<Status> status() const { return file_.status(); }
  [[nodiscard]] bool is_terminal() const;
  [[nodiscard]] std::optional<std::string> temporary_path() const;

  void write(std::string_view data, const Tick& tick = {});

  // After the last write: gives the file this time, and the owner and access of the file at
  // `model`. False if the owner or the time cannot be given.
  bool take_after(const std::string& model, uint64_t modified);

  // Throws, and replaces nothing, if the file at the path is no longer the one that was there.
  // Close that file first: on FAT and on a share, Windows replaces no file that is open.
  void commit();

 private:
  void open_directly(const Status& status, const Tick& tick);
  void require_replaceable() const;
  void require_unchanged(const std::optional<Status>& found) const;
  void create(unsigned permissions);
  void copy_access(const std::string& model, Access access);
  void move_into_place();

  std::string path_;
  std::optional<Stamp> replaced_;
  File folder_;  // closed if the path is written directly
  std::string name_;
  std::string temporary_name_;
  File file_;
  bool may_stall_ = false;
};

}  // namespace manylane::os
