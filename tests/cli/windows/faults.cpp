#include <mutex>

#include "wrapping.hpp"

namespace {

constexpr auto kAccessDenied = static_cast<NTSTATUS>(0xC0000022);

BOOL refuse(DWORD error) {
  SetLastError(error);
  return FALSE;
}

bool is_on_disk(HANDLE file) { return GetFileType(file) == FILE_TYPE_DISK; }

// The C runtime, which meddles and logs, is a DLL and so does not come through here.
BOOL wrapped_ReadFile(HANDLE file, void* buffer, DWORD size, DWORD* count, OVERLAPPED* at) {
  count_call();
  if (wanted("choppy")) size = std::min<DWORD>(size, size > 100 ? size / 3 : 7);
  if (at == nullptr || !may_allocate()) return REAL(ReadFile)(file, buffer, size, count, at);
  const std::string path = linux_path(file);
  if (read_fails(path, uint64_t{at->OffsetHigh} << 32 | at->Offset, size)) return refuse(ERROR_CRC);
  if (REAL(ReadFile)(file, buffer, size, count, at) == 0 &&
      (GetLastError() != ERROR_IO_PENDING || GetOverlappedResult(file, at, count, TRUE) == 0)) {
    return FALSE;
  }
  if (wanted("log-reads")) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    std::ofstream("reads", std::ios::app | std::ios::binary) << *count << ' ' << path << '\n';
  }
  return TRUE;
}

BOOL wrapped_WriteFile(HANDLE file, const void* data, DWORD size, DWORD* count, OVERLAPPED* at) {
  count_call();
  if (wanted("choppy")) size = std::min<DWORD>(size, size > 100 ? size / 3 : 7);
  if (wanted("disk-full") && is_on_disk(file)) {
    if (SetFilePointer(file, 0, nullptr, FILE_CURRENT) > 0) return refuse(ERROR_DISK_FULL);
    size = 1;
  }
  return REAL(WriteFile)(file, data, size, count, at);
}

// What Linux reports at the close, Windows reports here.
BOOL wrapped_FlushFileBuffers(HANDLE file) {
  count_call();
  if (wanted("kill")) die();
  if (wanted("no-fsync")) return refuse(ERROR_INVALID_FUNCTION);
  if (wanted("full-at-close")) return refuse(ERROR_DISK_FULL);
  return wanted("lost-write") ? refuse(ERROR_IO_DEVICE) : REAL(FlushFileBuffers)(file);
}

HANDLE wrapped_ReOpenFile(HANDLE file, DWORD access, DWORD sharing, DWORD flags) {
  count_call();
  if (wanted("no-direct") && (flags & FILE_FLAG_NO_BUFFERING) != 0)
    return refuse(ERROR_INVALID_PARAMETER), INVALID_HANDLE_VALUE;
  if (wanted("dead-disk") && (flags & FILE_FLAG_NO_BUFFERING) != 0)
    return refuse(ERROR_IO_DEVICE), INVALID_HANDLE_VALUE;
  HANDLE again = REAL(ReOpenFile)(file, access, sharing, flags);
  const DWORD error = GetLastError();
  forget_link(again);
  SetLastError(error);
  return again;
}

BOOL wrapped_SetFileInformationByHandle(HANDLE file, FILE_INFO_BY_HANDLE_CLASS kind, void* info,
                                        DWORD size) {
  count_call();
  return set_with_links(file, kind, info, size);
}

}  // namespace

void die() {
  constexpr int kGetPid = 39;
  constexpr int kKill = 62;
  constexpr int kSigKill = 9;
  linux_call(kKill, linux_call(kGetPid), kSigKill);
}

void make_folder(const char* name) { CreateDirectoryA(name, nullptr); }

// The C++ library's own operator delete frees these.
void* operator new(size_t size) {
  void* const memory = allocation_fails() ? nullptr : std::malloc(size);
  return memory != nullptr ? memory : throw std::bad_alloc();
}

void* operator new(size_t size, std::align_val_t alignment) {
  void* const memory =
      allocation_fails() ? nullptr : _aligned_malloc(size, static_cast<size_t>(alignment));
  return memory != nullptr ? memory : throw std::bad_alloc();
}

WRAP(ReadFile)
WRAP(WriteFile)
WRAP(FlushFileBuffers)
WRAP(ReOpenFile)
WRAP(SetFileInformationByHandle)

// MinGW declares this one as an ordinary function.
extern "C" NTSTATUS NtCreateFile(HANDLE* handle, ACCESS_MASK access, OBJECT_ATTRIBUTES* object,
                                 IO_STATUS_BLOCK* outcome, LARGE_INTEGER* size, ULONG attributes,
                                 ULONG sharing, ULONG disposition, ULONG options, void* extended,
                                 ULONG extended_size) {
  const std::wstring_view name(object->ObjectName->Buffer, object->ObjectName->Length / 2);
  if ((access & ~(FILE_READ_ATTRIBUTES | SYNCHRONIZE)) != 0) count_call();
  const bool reads = (access & FILE_READ_DATA) != 0;
  if (wanted("denied") && reads && name.ends_with(L"victim")) return kAccessDenied;
  if (wanted("unlistable") && reads && name.empty()) return kAccessDenied;
  if (is_folder_locked && name == L"within") return kAccessDenied;
  if (wanted("slow-folders") && (options & FILE_DIRECTORY_FILE) != 0) {
    if (name == L"unreached") std::abort();
    Sleep(20);
  }
  const auto open = [&](OBJECT_ATTRIBUTES named, ULONG how) {
    return REAL(NtCreateFile)(handle, access, &named, outcome, size, attributes, sharing,
                              disposition, how, extended, extended_size);
  };
  return may_allocate() ? open_with_links(handle, *object, options, open) : open(*object, options);
}
