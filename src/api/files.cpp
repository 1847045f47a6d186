#include <manylane/files.h>

#include "api/algorithm.hpp"
#include "api/bytes.hpp"
#include "checksums/check.hpp"
#include "checksums/line.hpp"
#include "cipher/key.hpp"
#include "scan/hash_files.hpp"
#include "support/utf8.hpp"
#include "text/key_file.hpp"

namespace api = manylane::api;
namespace checksums = manylane::checksums;
namespace scan = manylane::scan;
namespace hash = manylane::hash;
using manylane::Error;

namespace {

void heed(int answer) {
  if (answer != 0) throw Error(MANYLANE_ERROR_CANCELLED, "the callback cancelled the call");
}

const hash::Algorithm& usable_on_files(const manylane_algorithm* handle) {
  const hash::Algorithm& algorithm = api::usable(handle);
  algorithm.require_fit_for_files();
  return algorithm;
}

void hash_entry(const manylane_algorithm* algorithm, scan::Entry entry, void* digest, size_t size,
                const manylane_options* options) {
  const hash::Algorithm& function = usable_on_files(algorithm);
  api::require_digest_size(function, size);
  api::require_buffer(digest, size, "digest");
  scan::hash_one(function, std::move(entry), size, api::resolve_on_host(options))
      .copy(static_cast<char*>(digest), size);
}

}  // namespace

const char* manylane_bytes_data(const manylane_bytes* bytes) {
  return bytes != nullptr ? bytes->text.c_str() : "";
}

size_t manylane_bytes_size(const manylane_bytes* bytes) {
  return bytes != nullptr ? bytes->text.size() : 0;
}

void manylane_bytes_free(manylane_bytes* bytes) {
  if (bytes != nullptr) manylane_wipe(bytes->text.data(), bytes->text.size());
  delete bytes;
}

manylane_status manylane_printable(const char* name, manylane_bytes** text) {
  return api::hand_over(text, "text",
                        [&] { return manylane::printable(&api::required(name, "name")); });
}

manylane_status manylane_hash_file(const manylane_algorithm* algorithm, const char* path,
                                   void* digest, size_t digest_size,
                                   const manylane_options* options) {
  return api::guarded([&] {
    hash_entry(algorithm, scan::named_entry(&api::required(path, "path")), digest, digest_size,
               options);
  });
}

manylane_status manylane_hash_descriptor(const manylane_algorithm* algorithm, int descriptor,
                                         void* digest, size_t digest_size,
                                         const manylane_options* options) {
  return api::guarded([&] {
    const std::string name = "descriptor " + std::to_string(descriptor);
    if (descriptor < 0) throw manylane::os::file_error(name, EBADF);
    hash_entry(algorithm, {.path = name, .descriptor = descriptor}, digest, digest_size, options);
  });
}

manylane_status manylane_hash_files(const manylane_algorithm* algorithm, const char* const* paths,
                                    size_t count, unsigned flags, manylane_file_fn callback,
                                    void* user, const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = usable_on_files(algorithm);
    checksums::require_listable(function.digest_size);
    api::require_buffer(paths, count, "paths");
    for (size_t i = 0; i < count; ++i) api::required(paths[i], "a path");
    api::require_flags(flags, MANYLANE_FILES_RECURSIVE | MANYLANE_FILES_DASH_IS_STDIN);
    if (callback == nullptr) api::refuse_null("callback");

    const auto deliver = [&](const scan::Entry& entry) {
      manylane_file_result result{entry.path.c_str(), entry.failure.status(),
                                  entry.failure.os_error};
      std::string message;
      if (entry.failure) {
        message = entry.failure.error(entry.path).what();
        result.message = message.c_str();
      } else {
        result.digest = hash::bytes_of(entry.digest).data;
        result.digest_size = entry.digest.size();
        result.size = entry.size;
      }
      heed(callback(user, &result));
    };
    scan::hash_paths(function, {paths, count}, flags, deliver, api::resolve_on_host(options));
  });
}

manylane_status manylane_list_line(const manylane_algorithm* algorithm, const void* digest,
                                   size_t digest_size, const char* name, unsigned flags,
                                   manylane_bytes** line) {
  return api::hand_over(line, "line", [&] {
    const hash::Algorithm& function = *api::required(algorithm, "algorithm").shared;
    if (function.has(MANYLANE_TRAIT_TUPLE)) function.require_fit_for_files();
    api::require_digest_size(function, digest_size);
    checksums::require_listable(digest_size);
    api::require_flags(flags, MANYLANE_LIST_TAGGED | MANYLANE_LIST_BINARY | MANYLANE_LIST_BASE64 |
                                  MANYLANE_LIST_ZERO | MANYLANE_LIST_PRINTABLE);
    std::string text;
    checksums::append_list_line(text, checksums::tag_of(function.name),
                                api::checked_view(digest, digest_size, "digest"),
                                &api::required(name, "name"), flags);
    return text;
  });
}

manylane_status manylane_list_check(const char* list, const char* algorithm,
                                    const manylane_parameters* parameters, unsigned flags,
                                    manylane_check_fn callback, void* user,
                                    const manylane_options* options) {
  return api::guarded([&] {
    api::require_flags(flags, MANYLANE_LIST_ZERO);
    if (callback == nullptr) api::refuse_null("callback");
    const auto report = [&](const manylane_check_result& result) { heed(callback(user, &result)); };
    checksums::check_list(list, algorithm,
                          parameters != nullptr ? *parameters : manylane_parameters{}, flags,
                          report, api::resolve_on_host(options));
  });
}

manylane_status manylane_key_file_read(const char* path, manylane_bytes** key) {
  return api::hand_over(key, "key", [&] {
    return std::move(manylane::text::read_key_file(&api::required(path, "path")).text);
  });
}

manylane_status manylane_key_file_generate(const char* path, size_t key_size) {
  return api::guarded([&] {
    manylane::cipher::require_key_size(key_size);
    manylane::text::generate_key_file(&api::required(path, "path"), key_size);
  });
}
