#include "archive/companions.hpp"

#include <algorithm>

#include "archive/state/journal.hpp"
#include "os/lock.hpp"
#include "os/path.hpp"
#include "sign/keys.hpp"

namespace manylane::archive {
namespace {

bool is_listed(const std::string& path, const scan::Root& root, std::span<const Entry> listed) {
  const std::string real = os::real_path(path);
  const std::string folder = os::real_path(root.path());
  return os::is_within(real, folder) &&
         scan::find_entry(listed, real.substr(real.find_first_not_of('/', folder.size()))) !=
             nullptr;
}

}  // namespace

bool has_companions(const std::string& manifest) {
  const std::optional<os::Status> status = os::Folder().status(manifest.c_str());
  return os::descriptor_named(manifest) < 0 && (!status || status->type == FileType::file);
}

bool is_state_or_absent(const std::string& path) {
  const std::optional<os::Status> status = os::Folder().link_status(path.c_str());
  if (!status || status->type != FileType::file) return !status;
  try {
    os::Reader reader(os::open_input(path.c_str()), path, {.checks_stamp = false});
    std::string start(4 * kStateHeader.size(), '\0');  // even in UTF-16
    start.resize(reader.read(start.data(), start.size()) / 2 * 2);
    std::string text;
    if (start.size() >= kStateMark.size()) text::TextDecoder().decode(start, text, path);
    return status->stamp.size == 0 || text.starts_with(kStateMark);
  } catch (const Error&) {
    return false;
  }
}

bool is_signature(const std::string& path) {
  const std::optional<os::Status> status = os::Folder().link_status(path.c_str());
  return status && status->type == FileType::file &&
         std::ranges::count(sign::sets(), status->stamp.size, &sign::Set::signature_size) > 0;
}

bool is_replaced_folder(const std::string& path) {
  const std::optional<os::Status> status = os::Folder().link_status(path.c_str());
  return status && status->type == FileType::folder &&
         os::Folder().link_status(os::join_path(path, kReplacedMark).c_str());
}

void omit_manifest(scan::Root& root, const std::string& manifest, std::span<const Entry> listed) {
  root.omit(manifest);
  if (!has_companions(manifest)) return;
  for (const std::string& locked : {manifest, state_path(manifest)}) {
    if (const std::optional<std::string> path = os::lock_file_for(locked)) root.omit(*path);
  }
  if (const std::string path = state_path(manifest); is_state_or_absent(path)) root.omit(path);
  if (const std::string path = replaced_path(manifest); is_replaced_folder(path)) root.omit(path);
  const std::string signature = signature_path(manifest);
  if (is_signature(signature) && !is_listed(signature, root, listed)) root.omit(signature);
}

}  // namespace manylane::archive
