#include "os/streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

namespace cli::os {
namespace {

FileId id_of(const struct stat& status) {
  return {status.st_dev, status.st_ino, S_ISREG(status.st_mode), S_ISFIFO(status.st_mode)};
}

}  // namespace

// The stand-in is opened the wrong way round, so that using it fails as it would have.
void hold_closed_streams() {
  for (const Stream stream : {kInput, kOutput, kErrors}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == kInput ? O_WRONLY : O_RDONLY);
  }
}

int write_all(Stream stream, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(stream, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd output{stream, POLLOUT, 0};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

int close_output() { return close(kOutput) == 0 ? 0 : errno; }

bool is_terminal(Stream stream) { return isatty(stream) != 0; }

size_t drawable_width() {
  const char* terminal = std::getenv("TERM");
  if (!is_terminal(kErrors) || (terminal != nullptr && std::string_view(terminal) == "dumb"))
    return 0;
  const pid_t foreground = tcgetpgrp(kErrors);
  if (foreground > 0 && foreground != getpgrp()) return 0;
  winsize size{};
  return ioctl(kErrors, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::optional<FileId> identify(Stream stream) {
  struct stat status {};
  return fstat(stream, &status) == 0 ? std::optional(id_of(status)) : std::nullopt;
}

std::optional<FileId> identify(const char* path) {
  struct stat status {};
  return stat(path, &status) == 0 ? std::optional(id_of(status)) : std::nullopt;
}

std::string output_file_name() {
  char target[PATH_MAX] = {};
  const std::optional<FileId> output = identify(kOutput);
  if (!output || !output->is_regular || readlink("/proc/self/fd/1", target, sizeof target - 1) <= 0)
    return {};
  const std::string_view path = target;
  return std::string(path.substr(path.rfind('/') + 1));
}

}  // namespace cli::os
