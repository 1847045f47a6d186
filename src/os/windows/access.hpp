// Who owns a file, and who may read it.
#pragma once

#include "os/windows/windows.hpp"

namespace manylane::os {

// Of a POSIX mode, no more than this carries over.
inline bool is_owners_alone(unsigned permissions) { return (permissions & 077) == 0; }

// A security descriptor for a new file or folder, which admits this user and inherits nothing.
class OwnerAlone {
 public:
  explicit OwnerAlone(bool is_for_folder);
  OwnerAlone(const OwnerAlone&) = delete;
  OwnerAlone& operator=(const OwnerAlone&) = delete;

  PSECURITY_DESCRIPTOR get() { return &descriptor_; }

 private:
  struct {
    ACL head;
    ACCESS_ALLOWED_ACE entry;
    BYTE room[SECURITY_MAX_SID_SIZE];
  } list_{};
  SECURITY_DESCRIPTOR descriptor_{};
};

// For these two, `file` is open for WRITE_OWNER and WRITE_DAC, and `model` for READ_CONTROL.
// False unless the two have one owner afterwards.
bool copy_owner(const File& model, const File& file);

// From a model that lies elsewhere, only its own entries are taken, and the rest is inherited here.
void copy_access_list(const File& model, const File& file, bool is_elsewhere);

}  // namespace manylane::os
