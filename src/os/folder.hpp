// Folders, and reaching the paths below them. A failure leaves its reason in errno.
#pragma once

#include "os/file.hpp"

namespace manylane::os {

// Under `refuse`, no part of a path may be a link. Any folder on the way may have been swapped for
// one since it was listed.
enum class Links : uint8_t { refuse, follow };

class Folder {
 public:
  // The working folder.
  Folder() = default;

  // Throws if it cannot be opened.
  explicit Folder(const std::string& path);

  // For reading. It does not wait for a FIFO's writer, and may hold one more descriptor meanwhile.
  [[nodiscard]] File open(const std::string& path, Links links) const;

  // Of what the path leads to, or of a link itself.
  [[nodiscard]] std::optional<Status> status(const char* path) const;
  [[nodiscard]] std::optional<Status> link_status(const char* path) const;

  [[nodiscard]] std::optional<std::string> read_link(const char* path) const;

  // What tells this folder from any other, even on another disk at the same mount point. It stays
  // when the folder is renamed. Some file systems offer too little to be sure.
  struct Identity {
    std::string text;
    bool is_sure;
  };
  [[nodiscard]] Identity identity() const;

  // Why the system would take a manifest's path for something else, as Windows does with a\b, CON
  // or a name that is there in another case. Empty if it would not. No such path is ever written.
  [[nodiscard]] std::string objection_to(const std::string& path) const;

  // These write, and throw. No part of `path` may be a link. Missing folders on the way are made.
  [[nodiscard]] Folder make_folders(const std::string& path, unsigned permissions = 0777) const;
  void make_link(const std::string& name, const std::string& target, bool replaces) const;

  // False, and nothing is made, if the name is taken.
  [[nodiscard]] bool make_new_folder(const std::string& name, unsigned permissions) const;

 private:
  friend class Listing;
  friend class Output;
  friend class StatusReader;

  explicit Folder(File file) : file_(std::move(file)) {}
  [[nodiscard]] int descriptor() const;
  void require_plain(const std::string& path, std::string_view shown) const;  // on Windows

  File file_;
};

// For paths in sorted order: it keeps the last one's parent open.
class StatusReader {
 public:
  explicit StatusReader(const Folder& folder) : folder_(folder) {}

  std::optional<Status> read(const std::string& path, Links links);

 private:
  const Folder& folder_;
  std::string parent_path_;
  File parent_;
};

// The names in one folder, without "." and "..".
class Listing {
 public:
  struct Child {
    const char* name;              // valid until the next call
    std::optional<FileType> type;  // some file systems do not say
  };

  static std::optional<Listing> open(const Folder& folder, const std::string& path, Links links);

  Listing(Listing&& other) noexcept { *this = std::move(other); }
  Listing& operator=(Listing&& other) noexcept {
    std::swap(stream_, other.stream_);
    std::swap(folder_, other.folder_);
    return *this;
  }
  ~Listing();

  [[nodiscard]] const Folder& folder() const { return folder_; }

  // Nothing at the end, where errno is 0 unless the listing failed.
  std::optional<Child> next();

 private:
  Listing() = default;

  void* stream_ = nullptr;
  Folder folder_;
};

}  // namespace manylane::os
