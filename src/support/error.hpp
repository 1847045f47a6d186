// The one exception type. The C boundary turns it into a status and a message.
#pragma once

#include <manylane/core.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace manylane {

class Error : public std::runtime_error {
 public:
  Error(manylane_status status, const std::string& message, int os_error = 0)
      : std::runtime_error(message), status_(status), os_error_(os_error) {}

  // "subject: No such file or directory"
  static Error from_errno(const std::string& subject, int os_error = errno) {
    return {MANYLANE_ERROR_IO, subject + ": " + std::generic_category().message(os_error),
            os_error};
  }

  [[nodiscard]] manylane_status status() const { return status_; }
  [[nodiscard]] int os_error() const { return os_error_; }

 private:
  manylane_status status_;
  int os_error_;
};

[[noreturn]] inline void refuse_argument(const std::string& message) {
  throw Error(MANYLANE_ERROR_ARGUMENT, message);
}

inline bool is_gpu_fault(const Error& error) {
  return error.status() >= MANYLANE_ERROR_GPU_NO_DRIVER &&
         error.status() <= MANYLANE_ERROR_GPU_FORKED;
}

}  // namespace manylane
