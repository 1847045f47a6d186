#include "os/windows/access.hpp"

#include <aclapi.h>

#include <memory>

namespace manylane::os {
namespace {

using Token = std::unique_ptr<void, decltype(&CloseHandle)>;

// That of the user whom this thread stands in for, if there is one.
Token token_of_thread(DWORD access) {
  HANDLE token = nullptr;
  OpenThreadToken(GetCurrentThread(), access, TRUE, &token);
  return {token, CloseHandle};
}

struct Security {
  explicit Security(const File& file) {
    constexpr SECURITY_INFORMATION kParts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    fail(GetSecurityInfo(handle_of(file), SE_FILE_OBJECT, kParts, &owner, nullptr, &list, nullptr,
                         &descriptor));
  }
  Security(const Security&) = delete;
  Security& operator=(const Security&) = delete;
  ~Security() { LocalFree(descriptor); }

  PSID owner = nullptr;  // FAT has none of these
  PACL list = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
};

// An administrator may give a file away, but has to ask first. It is granted to this thread alone.
bool give_away(const File& file, PSECURITY_DESCRIPTOR owner) {
  const bool may_ask = !token_of_thread(TOKEN_QUERY) && ImpersonateSelf(SecurityImpersonation) != 0;
  if (may_ask) {
    TOKEN_PRIVILEGES wanted{1, {{{}, SE_PRIVILEGE_ENABLED}}};
    LookupPrivilegeValueW(nullptr, L"SeRestorePrivilege", &wanted.Privileges[0].Luid);
    AdjustTokenPrivileges(token_of_thread(TOKEN_ADJUST_PRIVILEGES).get(), FALSE, &wanted, 0,
                          nullptr, nullptr);
  }
  const bool is_given =
      SetKernelObjectSecurity(handle_of(file), OWNER_SECURITY_INFORMATION, owner) != 0;
  if (may_ask) RevertToSelf();
  return is_given;
}

}  // namespace

OwnerAlone::OwnerAlone(bool is_for_folder) {
  HANDLE token = token_of_thread(TOKEN_QUERY).release();
  if (token == nullptr) OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token);
  const Token closer(token, CloseHandle);
  struct {
    TOKEN_USER head;
    BYTE room[SECURITY_MAX_SID_SIZE];
  } user{};
  DWORD size = 0;
  const DWORD heirs = is_for_folder ? OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE : 0;
  if (GetTokenInformation(token, TokenUser, &user, sizeof user, &size) == 0 ||
      InitializeAcl(&list_.head, sizeof list_, ACL_REVISION) == 0 ||
      AddAccessAllowedAceEx(&list_.head, ACL_REVISION, heirs, FILE_ALL_ACCESS,
                            user.head.User.Sid) == 0 ||
      InitializeSecurityDescriptor(&descriptor_, SECURITY_DESCRIPTOR_REVISION) == 0 ||
      SetSecurityDescriptorDacl(&descriptor_, TRUE, &list_.head, FALSE) == 0 ||
      SetSecurityDescriptorControl(&descriptor_, SE_DACL_PROTECTED, SE_DACL_PROTECTED) == 0) {
    fail();
    throw file_error("the user's access token");
  }
}

bool copy_owner(const File& model, const File& file) {
  const Security theirs(model);
  if (theirs.descriptor == nullptr) return errno == EINVAL;  // a file system without owners
  const Security ours(file);
  return theirs.owner == nullptr ||
         (ours.owner != nullptr && EqualSid(theirs.owner, ours.owner) != 0) ||
         give_away(file, theirs.descriptor);
}

void copy_access_list(const File& model, const File& file, bool is_elsewhere) {
  const Security theirs(model);
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  if (theirs.descriptor == nullptr ||
      GetSecurityDescriptorControl(theirs.descriptor, &control, &revision) == 0)
    return;
  if (!is_elsewhere || (control & SE_DACL_PROTECTED) != 0) {
    // Without this request, the list would no longer follow its folder's.
    if ((control & SE_DACL_AUTO_INHERITED) != 0)
      SetSecurityDescriptorControl(theirs.descriptor, SE_DACL_AUTO_INHERIT_REQ,
                                   SE_DACL_AUTO_INHERIT_REQ);
    SetKernelObjectSecurity(handle_of(file), DACL_SECURITY_INFORMATION, theirs.descriptor);
    return;
  }
  ACL empty{ACL_REVISION, 0, sizeof empty};  // no list at all would admit everyone
  SetSecurityInfo(handle_of(file), SE_FILE_OBJECT,
                  DACL_SECURITY_INFORMATION | UNPROTECTED_DACL_SECURITY_INFORMATION, nullptr,
                  nullptr, theirs.list != nullptr ? theirs.list : &empty, nullptr);
}

}  // namespace manylane::os
