// Stands between the command and Wine.
#pragma once

#include "../faults.hpp"
#include "os/windows/windows.hpp"

// A program calls a DLL's function through the pointer __imp_NAME, and takes its own if it has one.
#define WRAP(name)                     \
  extern "C" {                         \
  auto* __imp_##name = wrapped_##name; \
  }
#define REAL(name) real<decltype(name)>(#name)

template <class Function>
Function* real(const char* name) {
  const FARPROC found =
      GetProcAddress(GetModuleHandleW(name[0] == 'N' ? L"ntdll" : L"kernel32"), name);
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(found));
}

// Under Wine, a program is a Linux process too.
template <class A = int, class B = int, class C = int>
int64_t linux_call(int64_t number, A a = {}, B b = {}, C c = {}) {
  asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
  return number;
}

// A call of the system does not throw bad_alloc, so its stand-in must not.
inline bool may_allocate() { return !wanted("memory="); }

// Of an open file, as Linux knows it. The tests lie on Z:, which is its root.
std::string linux_path(HANDLE file);

// As NtCreateFile and SetFileInformationByHandle, but aware of links.
NTSTATUS open_with_links(
    HANDLE* handle, const OBJECT_ATTRIBUTES& object, ULONG options,
    const std::function<NTSTATUS(const OBJECT_ATTRIBUTES&, ULONG options)>& open);
BOOL set_with_links(HANDLE file, FILE_INFO_BY_HANDLE_CLASS kind, void* info, DWORD size);

// For a handle from elsewhere, whose number a link may have had.
void forget_link(HANDLE file);
