// Symbolic links and junctions, which are both links here. Their targets have "/" for "\".
#include <windows.h>
#include <winioctl.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "os/output.hpp"
#include "os/path.hpp"
#include "os/windows/windows.hpp"
#include "support/inline.hpp"

namespace manylane::os {
namespace {

// How a REPARSE_DATA_BUFFER starts ([MS-FSCC] 2.1.2). A symbolic link's has four bytes of flags
// next; then come the names.
struct ReparseHeader {
  uint32_t tag;
  uint16_t size;  // of what follows the first eight bytes
  uint16_t reserved;
  uint16_t target_offset;
  uint16_t target_size;
  uint16_t shown_offset;
  uint16_t shown_size;
};

constexpr DWORD kLinkOfWsl = 0xA000001D;  // whose target is UTF-8, after twelve bytes

std::optional<std::string> target_in(std::string_view data) {
  constexpr size_t kTargetOfWsl = 12;
  ReparseHeader header{};
  data.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (header.tag == kLinkOfWsl && data.size() > kTargetOfWsl)
    return std::string(data.substr(kTargetOfWsl));
  const bool is_symbolic = header.tag == IO_REPARSE_TAG_SYMLINK;
  const size_t start = sizeof header + (is_symbolic ? sizeof(uint32_t) : 0) + header.target_offset;
  if ((!is_symbolic && header.tag != IO_REPARSE_TAG_MOUNT_POINT) ||
      start + header.target_size > data.size())
    return errno = EINVAL, std::nullopt;
  std::wstring target(header.target_size / sizeof(wchar_t), L'\0');
  data.copy(reinterpret_cast<char*>(target.data()), target.size() * sizeof(wchar_t), start);
  if (target.starts_with(LR"(\??\)")) return plain_path(target);
  std::ranges::replace(target, L'\\', L'/');
  return narrow(target);
}

bool make_junction(const File& folder, const std::string& name, const std::wstring& shown) {
  const std::wstring target = LR"(\??\)" + shown;
  const std::wstring names = target + L'\0' + shown + L'\0';
  const size_t size = sizeof(ReparseHeader) + names.size() * sizeof(wchar_t);
  if (size > MAXIMUM_REPARSE_DATA_BUFFER_SIZE) return errno = ENAMETOOLONG, false;
  const auto bytes = [](size_t units) { return static_cast<uint16_t>(units * sizeof(wchar_t)); };
  std::vector<char> data(size);
  store(data.data(),
        ReparseHeader{IO_REPARSE_TAG_MOUNT_POINT, static_cast<uint16_t>(size - 8), 0, 0,
                      bytes(target.size()), bytes(target.size() + 1), bytes(shown.size())});
  std::memcpy(&data[sizeof(ReparseHeader)], names.data(), bytes(names.size()));
  const File link = open_at(folder, name, {GENERIC_WRITE, false, FILE_DIRECTORY_FILE, FILE_CREATE});
  DWORD returned = 0;
  return link.is_open() && (DeviceIoControl(handle_of(link), FSCTL_SET_REPARSE_POINT, data.data(),
                                            size, nullptr, 0, &returned, nullptr) != 0 ||
                            fail());
}

// Anyone may make a junction, which can lead only to a folder on a drive.
bool make_any_link(const File& folder, const std::string& name, const std::string& target) {
  const std::string path = join_path(plain_path(final_path(folder)), name);
  const std::optional<Status> end = Folder().status(link_destination(path, target).c_str());
  const bool is_folder = end && end->type == FileType::folder;
  std::wstring native = widen(target);
  std::ranges::replace(native, L'/', L'\\');
  if (is_folder && target.find(":/") == 1) return make_junction(folder, name, native);
  const DWORD flags =
      SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE | (is_folder ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
  return CreateSymbolicLinkW(verbatim_path(path).c_str(), native.c_str(), flags) != 0 || fail();
}

}  // namespace

std::optional<std::string> Folder::read_link(const char* path) const {
  if (!file_.is_open() && is_device_path(path)) return errno = EINVAL, std::nullopt;
  const File link = open_at(file_, path, {.follows_link = false});
  if (!link.is_open()) return std::nullopt;
  if (!is_link(link)) return errno = EINVAL, std::nullopt;
  std::string data(MAXIMUM_REPARSE_DATA_BUFFER_SIZE, '\0');
  DWORD size = 0;
  if (DeviceIoControl(handle_of(link), FSCTL_GET_REPARSE_POINT, nullptr, 0, data.data(),
                      data.size(), &size, nullptr) == 0)
    return fail(), std::nullopt;
  return target_in({data.data(), size});
}

// It takes its name only once it has read back as it should.
void Folder::make_link(const std::string& name, const std::string& target, bool replaces) const {
  require_plain(name, name);
  const std::string hidden = hidden_name();
  try {
    if (!make_any_link(file_, hidden, target)) {
      if (errno != EPERM) throw file_error(name);
      throw file_error(
          MANYLANE_ERROR_IO, name,
          "Windows makes a symbolic link only for an administrator, or in Developer Mode", EPERM);
    }
    if (read_link(hidden.c_str()) != target)
      throw file_error(MANYLANE_ERROR_IO, name, "Windows cannot keep this link here", EINVAL);
    const File link = open_at(file_, hidden, {DELETE, false});
    if (!link.is_open() || !rename_in(file_, link, name, replaces)) throw file_error(name);
  } catch (...) {
    remove_from(file_, hidden);
    throw;
  }
}

}  // namespace manylane::os
