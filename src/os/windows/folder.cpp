#include "os/folder.hpp"

#include <array>
#include <memory>

#include "os/names.hpp"
#include "os/path.hpp"
#include "os/windows/access.hpp"
#include "os/windows/windows.hpp"
#include "support/utf8.hpp"

namespace manylane::os {
namespace {

constexpr Opening kListing{.access = FILE_LIST_DIRECTORY, .options = FILE_DIRECTORY_FILE};

struct ListingStream {
  alignas(
      FILE_FULL_DIR_INFO) std::array<char, size_t{64} << 10> buffer;  // the most that a share takes
  const char* next = nullptr;
  bool has_started = false;
  std::string name;
};

}  // namespace

Folder::Folder(const std::string& path) : file_(open_at({}, path, kListing)) {
  if (!file_.is_open()) throw file_error(path);
}

File Folder::open(const std::string& path, Links links) const {
  return open_at(file_, path, {FILE_READ_DATA, links == Links::follow}, links);
}

std::optional<Status> Folder::status(const char* path) const {
  return status_at(file_, path, true);
}

std::optional<Status> Folder::link_status(const char* path) const {
  return status_at(file_, path, false);
}

// NTFS and ReFS never give a file's number to another. FAT does, and a clone has its disk's number.
Folder::Identity Folder::identity() const {
  const File folder = open_at(file_, ".", {});
  BY_HANDLE_FILE_INFORMATION info{};
  std::array<wchar_t, MAX_PATH + 1> system{};
  GetFileInformationByHandle(handle_of(folder), &info);
  GetVolumeInformationByHandleW(handle_of(folder), nullptr, 0, nullptr, nullptr, nullptr,
                                system.data(), system.size());
  const FileId id = folder.status().value_or(Status()).id;
  const std::string text = std::to_string(id.inode) + '-' + std::to_string(id.device);
  const std::wstring_view name = system.data();
  if (name == L"NTFS" || name == L"ReFS") return {text, id.device != 0};
  const FILETIME birth = info.ftCreationTime;
  return {text + '-' + std::to_string(uint64_t{birth.dwHighDateTime} << 32 | birth.dwLowDateTime),
          false};
}

std::string Folder::objection_to(const std::string& path) const {
  const std::string top = file_.is_open() ? narrow(final_path(file_)) : ".";
  for (size_t start = 0; start < path.size();) {
    const std::string name = path.substr(start, path.find('/', start) - start);
    start += name.size() + 1;
    if (name == ".") continue;  // a manifest has "./-" for "-"
    if (const char* objection = windows_objection_to(name)) return objection;
    const std::string spelled = join_path(top, path.substr(0, start - 1));
    const std::string listed = split_path(with_listed_name(spelled)).name;
    if (listed != name) return "Windows takes " + printable(name) + " for " + printable(listed);
  }
  return {};
}

void Folder::require_plain(const std::string& path, std::string_view shown) const {
  const std::string objection = objection_to(path);
  if (!objection.empty()) throw file_error(MANYLANE_ERROR_IO, shown, objection, EINVAL);
}

bool Folder::make_new_folder(const std::string& name, unsigned permissions) const {
  OwnerAlone owner_alone(true);
  const Opening how{.access = FILE_LIST_DIRECTORY,
                    .follows_link = false,
                    .options = FILE_DIRECTORY_FILE,
                    .disposition = FILE_CREATE,
                    .security = is_owners_alone(permissions) ? owner_alone.get() : nullptr};
  if (open_at(file_, name, how).is_open()) return true;
  if (errno != EEXIST) throw file_error(name);
  return false;
}

Folder Folder::make_folders(const std::string& path, unsigned permissions) const {
  require_plain(path, path);
  Folder folder(open_at(file_, ".", {.options = FILE_DIRECTORY_FILE}));
  for (size_t start = 0; start < path.size() && folder.file_.is_open();) {
    const std::string name = path.substr(start, path.find('/', start) - start);
    start += name.size() + 1;
    if (!folder.link_status(name.c_str())) (void)folder.make_new_folder(name, permissions);
    folder = Folder(
        open_at(folder.file_, name, {.follows_link = false, .options = FILE_DIRECTORY_FILE}));
    if (folder.file_.is_open() && is_link(folder.file_)) throw file_error(path, ENOTDIR);
  }
  if (!folder.file_.is_open()) throw file_error(path);
  return folder;
}

std::optional<Status> StatusReader::read(const std::string& path, Links links) {
  if (links == Links::follow) return folder_.status(path.c_str());
  const size_t slash = path.rfind('/');
  if (slash == std::string::npos) return folder_.link_status(path.c_str());
  if (!parent_.is_open() || path.compare(0, slash, parent_path_) != 0) {
    parent_path_.assign(path, 0, slash);
    parent_ = open_at(folder_.file_, parent_path_ + "/.", {}, links);
  }
  return parent_.is_open() ? status_at(parent_, path.substr(slash + 1), false) : std::nullopt;
}

std::optional<Listing> Listing::open(const Folder& folder, const std::string& path, Links links) {
  Opening how = kListing;
  how.follows_link = links == Links::follow || path == ".";
  Listing listing;
  listing.folder_ = Folder(open_at(folder.file_, path, how, links));
  if (!listing.folder_.file_.is_open()) return std::nullopt;
  listing.stream_ = std::make_unique_for_overwrite<ListingStream>().release();
  return listing;
}

Listing::~Listing() { delete static_cast<ListingStream*>(stream_); }

std::optional<Listing::Child> Listing::next() {
  auto& [buffer, next, has_started, name] = *static_cast<ListingStream*>(stream_);
  for (;;) {
    if (next == nullptr) {
      const bool is_first = !std::exchange(has_started, true);
      if (GetFileInformationByHandleEx(handle_of(folder_.file_), FileFullDirectoryInfo,
                                       buffer.data(), buffer.size()) == 0) {
        // An empty root of FAT lacks even ".".
        const DWORD error = GetLastError();
        fail(error);
        if (error == ERROR_NO_MORE_FILES || (is_first && error == ERROR_FILE_NOT_FOUND)) errno = 0;
        return std::nullopt;
      }
      next = buffer.data();
    }
    const auto& child = *reinterpret_cast<const FILE_FULL_DIR_INFO*>(next);
    next = child.NextEntryOffset != 0 ? next + child.NextEntryOffset : nullptr;
    name = narrow({child.FileName, child.FileNameLength / sizeof(wchar_t)});
    if (name == "." || name == "..") continue;
    if ((child.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0) return Child{name.c_str()};
    const bool is_folder = (child.FileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    return Child{name.c_str(), is_folder ? FileType::folder : FileType::file};
  }
}

}  // namespace manylane::os
