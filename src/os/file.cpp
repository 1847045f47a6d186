#include "os/file.hpp"

#include <charconv>

#include "support/utf8.hpp"

namespace manylane::os {

bool is_recent(const Stamp& stamp) {
  constexpr uint64_t kTenMinutes = 600'000'000'000;
  return file_clock() <= stamp.changed + kTenMinutes;
}

File::~File() {
  const int saved = errno;
  close();
  errno = saved;
}

File File::borrow(int descriptor) {
  File file(descriptor);
  file.is_borrowed_ = true;
  return file;
}

Error file_error(std::string_view name, int os_error) {
  return file_error(MANYLANE_ERROR_IO, name, describe_error(os_error), os_error);
}

Error file_error(manylane_status status, std::string_view name, std::string_view reason,
                 int os_error) {
  return {status, printable(name).append(": ").append(reason), os_error};
}

int descriptor_named(std::string_view path) {
  if (path == "/dev/stdin") return 0;
  if (path == "/dev/stdout") return 1;
  if (path == "/dev/stderr") return 2;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    int descriptor = -1;
    const char* const end = path.data() + path.size();
    if (path.starts_with(folder) &&
        std::from_chars(path.data() + folder.size(), end, descriptor).ptr == end) {
      return descriptor;
    }
  }
  return -1;
}

}  // namespace manylane::os
