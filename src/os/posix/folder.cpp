#include "os/folder.hpp"

#include <dirent.h>
#include <sys/vfs.h>

#include <climits>
#include <cstdio>

#include "os/output.hpp"
#include "os/posix/posix.hpp"
#include "support/inline.hpp"

namespace manylane::os {
namespace {

constexpr int kOnTheWay = O_PATH | O_DIRECTORY;

// From <linux/openat2.h>, which the headers that build a release may lack.
constexpr int kOpenat2 = 437;
constexpr uint64_t kResolveNoSymlinks = 4;
struct OpenHow {
  uint64_t flags, mode, resolve;
};

// O_NOFOLLOW guards only a path's last part.
File open_part_by_part(int folder, const std::string& path, int flags) {
  File parent;
  size_t start = 0;
  for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', start)) {
    parent = open_at(folder, path.substr(start, end - start).c_str(), kOnTheWay | O_NOFOLLOW);
    if (!parent.is_open()) return parent;
    folder = parent.descriptor();
    start = end + 1;
  }
  return open_at(folder, path.c_str() + start, flags | O_NOFOLLOW);
}

File open_below(int folder, const std::string& path, int flags, Links links) {
  if (links == Links::follow) return open_at(folder, path.c_str(), flags);
  // Unlike openat, this call refuses a flag that means nothing beside O_PATH.
  const int all_flags = flags | O_CLOEXEC | ((flags & O_PATH) != 0 ? 0 : O_NOCTTY);
  OpenHow how{.flags = static_cast<uint64_t>(all_flags), .resolve = kResolveNoSymlinks};
  File file(static_cast<int>(syscall(kOpenat2, folder, path.c_str(), &how, sizeof how)));
  // Linux has it from 5.6, and an older container's filter answers EPERM.
  if (file.is_open() || (errno != ENOSYS && errno != EPERM && errno != EINTR)) return file;
  return open_part_by_part(folder, path, flags);
}

}  // namespace

Folder::Folder(const std::string& path)
    : file_(open_at(AT_FDCWD, path.c_str(), O_RDONLY | O_DIRECTORY)) {
  if (!file_.is_open()) throw file_error(path);
}

int Folder::descriptor() const { return file_.is_open() ? file_.descriptor() : AT_FDCWD; }

File Folder::open(const std::string& path, Links links) const {
  File file = open_below(descriptor(), path, O_RDONLY | O_NONBLOCK, links);
  // A file under a lease, as from Samba, has to be waited for.
  if (file.is_open() || errno != EWOULDBLOCK) return file;
  return open_below(descriptor(), path, O_RDONLY, links);
}

std::optional<Status> Folder::status(const char* path) const {
  return status_at(descriptor(), path);
}

std::optional<Status> Folder::link_status(const char* path) const {
  return status_at(descriptor(), path, AT_SYMLINK_NOFOLLOW);
}

std::optional<std::string> Folder::read_link(const char* path) const {
  char target[PATH_MAX];
  const ssize_t size = readlinkat(descriptor(), path, target, sizeof target);
  if (size < 0) return std::nullopt;
  return std::string(target, static_cast<size_t>(size));
}

// The number of a file system may change between mounts, so it is used only where the time of
// birth is missing or coarse.
Folder::Identity Folder::identity() const {
  struct statx own {};
  statx(descriptor(), ".", 0, STATX_INO | STATX_BTIME, &own);
  const bool has_birth = (own.stx_mask & STATX_BTIME) != 0;
  std::string text = std::to_string(own.stx_ino);
  if (has_birth)
    text += '-' + std::to_string(nanoseconds({own.stx_btime.tv_sec, own.stx_btime.tv_nsec}));
  if (has_birth && own.stx_btime.tv_nsec != 0) return {text, true};
  struct statfs system {};
  fstatfs(descriptor(), &system);
  const auto number = load<uint64_t>(&system.f_fsid);
  return {text + '-' + std::to_string(number),
          has_birth && own.stx_btime.tv_sec != 0 && number != 0};
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): Windows looks into the folder
std::string Folder::objection_to(const std::string& /*path*/) const { return {}; }

bool Folder::make_new_folder(const std::string& name, unsigned permissions) const {
  if (mkdirat(descriptor(), name.c_str(), permissions) == 0) return true;
  if (errno != EEXIST) throw file_error(name);
  return false;
}

Folder Folder::make_folders(const std::string& path, unsigned permissions) const {
  Folder folder(open_at(descriptor(), ".", kOnTheWay));
  for (size_t start = 0; start < path.size() && folder.file_.is_open();) {
    const std::string name = path.substr(start, path.find('/', start) - start);
    start += name.size() + 1;
    if (!folder.link_status(name.c_str())) (void)folder.make_new_folder(name, permissions);
    folder = Folder(open_at(folder.descriptor(), name.c_str(), kOnTheWay | O_NOFOLLOW));
  }
  if (!folder.file_.is_open()) throw file_error(path);
  return folder;
}

void Folder::make_link(const std::string& name, const std::string& target, bool replaces) const {
  const std::string first_name = replaces ? hidden_name() : name;
  if (symlinkat(target.c_str(), descriptor(), first_name.c_str()) != 0) throw file_error(name);
  if (first_name == name ||
      renameat(descriptor(), first_name.c_str(), descriptor(), name.c_str()) == 0)
    return;
  const Error error = file_error(name);
  unlinkat(descriptor(), first_name.c_str(), 0);
  throw Error(error);
}

std::optional<Status> StatusReader::read(const std::string& path, Links links) {
  if (links == Links::follow) return folder_.status(path.c_str());
  const size_t slash = path.rfind('/');
  if (slash == std::string::npos) return folder_.link_status(path.c_str());
  if (!parent_.is_open() || path.compare(0, slash, parent_path_) != 0) {
    parent_ = {};
    parent_path_.assign(path, 0, slash);
    parent_ = open_below(folder_.descriptor(), parent_path_, kOnTheWay, links);
  }
  if (!parent_.is_open()) return std::nullopt;
  return status_at(parent_.descriptor(), path.c_str() + slash + 1, AT_SYMLINK_NOFOLLOW);
}

std::optional<Listing> Listing::open(const Folder& folder, const std::string& path, Links links) {
  File file = open_below(folder.descriptor(), path, O_RDONLY | O_DIRECTORY, links);
  Listing listing;
  listing.stream_ = file.is_open() ? fdopendir(file.descriptor()) : nullptr;
  if (listing.stream_ == nullptr) return std::nullopt;
  listing.folder_ = Folder(File::borrow(file.release()));
  return listing;
}

Listing::~Listing() {
  if (stream_ != nullptr) closedir(static_cast<DIR*>(stream_));
}

std::optional<Listing::Child> Listing::next() {
  errno = 0;
  while (const dirent* child = readdir(static_cast<DIR*>(stream_))) {
    const std::string_view name = child->d_name;
    if (name == "." || name == "..") continue;
    if (child->d_type == DT_UNKNOWN) return Child{child->d_name};
    return Child{child->d_name, type_of(DTTOIF(child->d_type))};
  }
  return std::nullopt;
}

}  // namespace manylane::os
