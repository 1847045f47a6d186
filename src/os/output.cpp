#include "os/output.hpp"

#include "os/entropy.hpp"
#include "os/path.hpp"

namespace manylane::os {

std::string hidden_name() {
  uint64_t random = 0;
  fill_random(&random, sizeof random);
  return std::string(kHiddenPrefix) + std::to_string(random);
}

std::optional<Status> overwritten_by(const std::string& path) {
  const std::optional<Status> status = Folder().status(path.c_str());
  if (!status && (errno != ENOENT || path.empty())) throw file_error(path);
  const bool holds_data = status && (status->type == FileType::file || status->is_disk);
  return holds_data && descriptor_named(path) < 0 ? status : std::nullopt;
}

Error not_replaced(std::string_view path, std::string_view reason) {
  return file_error(MANYLANE_ERROR_IO, path, reason, EEXIST);
}

Output::Output(int descriptor, std::string_view name)
    : path_(name), file_(File::borrow(descriptor)) {
  const std::optional<Status> found = status();
  if (!found) throw file_error(name);
  may_stall_ = found->type == FileType::special;
}

std::optional<std::string> Output::temporary_path() const {
  if (temporary_name_.empty()) return std::nullopt;
  return join_path(split_path(follow_links(path_)).folder, temporary_name_);
}

void Output::require_unchanged(const std::optional<Status>& found) const {
  if (!found || found->stamp == replaced_) return;
  throw file_error(MANYLANE_ERROR_FILE_CHANGED, path_,
                   "changed while its replacement was being written, and is left as it is");
}

}  // namespace manylane::os
