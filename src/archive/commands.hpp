// The commands on an archive, and what they are asked to do.
#pragma once

#include <memory>

#include "archive/contents.hpp"
#include "archive/report.hpp"
#include "text/key_file.hpp"

namespace manylane::archive {

// manylane_archive in archive.h explains the members.
struct Request {
  Command command;
  std::string folder;
  std::string manifest;
  text::Secret key{0};  // empty if there is none
  std::optional<std::string> fingerprint;
  std::optional<std::string> public_key;
  std::string algorithm;
  std::vector<std::string> exclude;
  std::vector<std::string> only;
  std::vector<std::string> accept;
  std::vector<std::string> copies;
  double seconds = 0;
  uint64_t bytes_a_second = 0;
  std::function<void(const Finding&)> on_finding;

  // A plan may live for days, or be dropped in another order than it was made. So it takes no lock,
  // and fails at its end if the manifest has been replaced meanwhile.
  bool is_plan = false;

  // With no findings yet.
  [[nodiscard]] Report report_on(const Manifest& sealed) const;
};

// The commands that read the whole folder are jobs of three steps: walk it, hash its files, and
// finish. The hashing is done here, or is cut into tasks for other processes.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  [[nodiscard]] virtual const Contents& contents() const = 0;

  // Hashes the contents, and finishes.
  virtual Report run(const runtime::Options& options) = 0;

  // Once the contents have been hashed elsewhere. It may be tried again after a failure.
  virtual Report finish(runtime::Progress& progress, const runtime::Options& options) = 0;
};

// These take the first step.
std::unique_ptr<Job> begin_seal(Request request, const runtime::Options& options);
std::unique_ptr<Job> begin_update(Request request, const runtime::Options& options);
std::unique_ptr<Job> begin_verify(Request request, const runtime::Options& options);

Report repair(Request request, const runtime::Options& options);
Report diff(const Request& request, const std::string& other, const runtime::Options& options);
Report extract(const Request& request, const std::string& output, const runtime::Options& options);
Report sign_manifest(const Request& request, const std::string& private_key,
                     const runtime::Options& options);

// Writes `path`, for its owner alone, and `path`.pub. It overwrites neither.
void generate_signing_key(const std::string& path, std::string_view set,
                          const runtime::Options& options);

}  // namespace manylane::archive
