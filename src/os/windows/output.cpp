#include "os/output.hpp"

#include <algorithm>

#include "os/names.hpp"
#include "os/path.hpp"
#include "os/windows/access.hpp"
#include "os/windows/windows.hpp"

namespace manylane::os {
namespace {

// A share may refuse more at a time.
constexpr size_t kLargestWrite = size_t{16} << 20;

DWORD attributes_of(const File& file) {
  FILE_BASIC_INFO info{};
  GetFileInformationByHandleEx(handle_of(file), FileBasicInfo, &info, sizeof info);
  return info.FileAttributes;
}

// A console takes UTF-16, whatever its code page is.
bool write_to_console(HANDLE console, std::string_view text) {
  constexpr size_t kLongestLine = 8192;
  const std::wstring wide = widen(text);
  DWORD count = 0;
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(count)) {
    if (WriteConsoleW(console, rest.data(), std::min(rest.size(), kLongestLine), &count, nullptr) ==
        0)
      return fail();
  }
  return true;
}

// Closing a file tells of no failed write, so this has to.
void flush(const File& file, std::string_view name) {
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK || FlushFileBuffers(handle_of(file)) != 0)
    return;
  fail();
  if (errno != EINVAL) throw file_error(name);
}

}  // namespace

Output::Output(const std::string& path, const std::optional<Status>& replaced, Access access,
               const Tick& /*tick*/)
    : path_(path) {
  if (descriptor_named(path) >= 0 || is_device_path(path)) {
    file_ = open_at({}, path, {GENERIC_WRITE});
    if (!file_.is_open()) throw file_error(path);
    may_stall_ = GetFileType(handle_of(file_)) == FILE_TYPE_PIPE;
    return;
  }
  const PathParts parts = split_path(follow_links(path));
  const std::optional<Status> found = Folder().status(path.c_str());
  if (parts.name.empty() || (found && found->type == FileType::folder))
    throw file_error(path, EISDIR);
  if (const char* objection = windows_objection_to(parts.name))
    throw file_error(MANYLANE_ERROR_IO, path, objection, EINVAL);
  name_ = parts.name;
  folder_ = open_at({}, parts.folder, {.options = FILE_DIRECTORY_FILE});
  if (!folder_.is_open()) throw file_error(path);
  if (replaced) {
    replaced_ = replaced->stamp;
    require_replaceable();
  }
  create(replaced || access != Access::usual ? 0600 : 0666);
  if (replaced) copy_access(path_, access);
}

Output::Output(Folder folder, std::string name, std::string path,
               const std::optional<Stamp>& replaced)
    : path_(std::move(path)), replaced_(replaced), name_(std::move(name)) {
  folder.require_plain(name_, path_);
  folder_ = std::move(folder.file_);
  if (replaced) require_replaceable();
  create(0600);
}

Output::~Output() {
  if (temporary_name_.empty()) return;
  file_.close();
  try {
    remove_from(folder_, temporary_name_);
  } catch (...) {  // NOLINT(bugprone-empty-catch): as a rule it went with its handle
  }
}

// What would make the rename fail, after all the work. A program that has the file open may yet
// close it.
void Output::require_replaceable() const {
  if (!open_at(folder_, name_, {DELETE, false}).is_open() && (errno == EACCES || errno == EROFS))
    throw file_error(path_);
}

// The file is marked for deletion until it is complete, so that even a kill leaves nothing.
void Output::create(unsigned permissions) {
  OwnerAlone owner_alone(false);
  Opening how{GENERIC_WRITE | DELETE, false, FILE_NON_DIRECTORY_FILE, FILE_CREATE,
              FILE_SHARE_DELETE};
  if (replaced_)
    how.attributes = attributes_of(open_at(folder_, name_, {})) & FILE_ATTRIBUTE_ENCRYPTED;
  std::string name = hidden_name();
  if (is_owners_alone(permissions)) {
    how.security = owner_alone.get();
    Opening to_hand_over = how;
    to_hand_over.access |= WRITE_DAC | WRITE_OWNER;  // which a share may refuse
    file_ = open_at(folder_, name, to_hand_over);
  }
  if (!file_.is_open()) file_ = open_at(folder_, name, how);
  if (!file_.is_open()) throw file_error(path_);
  temporary_name_ = std::move(name);
  FILE_REMOTE_PROTOCOL_INFO share{};  // which may take no writes to such a file
  if (GetFileInformationByHandleEx(handle_of(file_), FileRemoteProtocolInfo, &share,
                                   sizeof share) == 0)
    mark_for_deletion(file_);
}

// If the access control list cannot be kept, the file stays its owner's alone.
void Output::copy_access(const std::string& model, Access access) {
  const File old = open_at({}, model, {READ_CONTROL});
  if (!old.is_open()) return;
  constexpr DWORD kKept = FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM |
                          FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;
  FILE_BASIC_INFO info{.FileAttributes = (attributes_of(old) & kKept) | FILE_ATTRIBUTE_ARCHIVE};
  SetFileInformationByHandle(handle_of(file_), FileBasicInfo, &info, sizeof info);
  if (access == Access::owner_alone) return;
  copy_owner(old, file_);
  copy_access_list(old, file_, !replaced_);
}

bool Output::take_after(const std::string& model, uint64_t modified) {
  copy_access(model, Access::usual);
  FILE_BASIC_INFO info{.LastWriteTime = {.QuadPart = file_time(modified)}};
  const File old = open_at({}, model, {READ_CONTROL});
  return SetFileInformationByHandle(handle_of(file_), FileBasicInfo, &info, sizeof info) != 0 &&
         old.is_open() && copy_owner(old, file_);
}

bool Output::is_terminal() const {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(file_), &mode) != 0;
}

void Output::write(std::string_view data, const Tick& tick) {
  HANDLE handle = handle_of(file_);
  if (!folder_.is_open() && is_terminal()) {
    if (!write_to_console(handle, data)) throw file_error(path_);
    return;
  }
  if (data.empty()) return;
  size_t most = kLargestWrite;
  transfer(file_, may_stall_ ? tick : Tick(), [&] {
    DWORD count = 0;
    if (WriteFile(handle, data.data(), std::min(data.size(), most), &count, nullptr) == 0) {
      fail();
      throw file_error(path_);
    }
    // A pipe that is set not to wait takes nothing unless it has room for it all.
    if (count == 0 && !may_stall_) throw file_error(path_, ENOSPC);
    if (count == 0) Sleep(1);
    most = count == 0 ? (std::min(data.size(), most) + 1) / 2 : std::min(2 * most, kLargestWrite);
    data.remove_prefix(count);
    return !data.empty();
  });
}

void Output::commit() {
  flush(file_, path_);
  if (folder_.is_open()) return move_into_place();
  if (!file_.close()) throw file_error(path_);
}

void Output::move_into_place() {
  // A file that stays marked cannot be opened again. The system may have put off storing it.
  mark_for_deletion(file_, false);
  flush(file_, path_);
  // Readers are let in before the file has its name. Writing through makes the rename durable.
  const File complete = reopen(file_, DELETE, FILE_FLAG_WRITE_THROUGH);
  if (!complete.is_open() || !file_.close()) throw file_error(path_);

  const std::optional<Status> found = status_at(folder_, name_, false);
  require_unchanged(found);
  if (!rename_in(folder_, complete, name_, found.has_value())) throw file_error(path_);
  temporary_name_.clear();
}

}  // namespace manylane::os
