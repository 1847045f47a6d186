// The calls of seal.h and archive.h.
#include <manylane/archive.h>

#include <algorithm>

#include "api/bytes.hpp"
#include "archive/commands.hpp"
#include "archive/tasks.hpp"
#include "cipher/key.hpp"

struct manylane_plan {
  std::unique_ptr<manylane::archive::Job> job;
  manylane::archive::Tasks tasks;
};

struct manylane_report {
  explicit manylane_report(manylane::archive::Report found);

  manylane::archive::Report report;
  manylane_summary summary;
  std::vector<manylane_finding> findings;
};

namespace manylane::api {
namespace {

using archive::Command;
using archive::Request;
using Begin = std::unique_ptr<archive::Job> (*)(Request, const runtime::Options&);

constexpr double kLongestCheck = 1e9;  // seconds

std::vector<std::string> copy_of(manylane_strings strings, const char* name) {
  require_buffer(strings.items, strings.count, name);
  std::vector<std::string> copy;
  for (const char* item : std::span(strings.items, strings.count))
    copy.emplace_back(&required(item, name));
  return copy;
}

std::optional<std::string> if_given(const char* text) {
  return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

// It points into `finding`.
manylane_finding view_of(const archive::Finding& finding, bool is_fault) {
  const auto or_null = [](const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
  };
  return {.kind = finding.kind,
          .path = finding.path.c_str(),
          .new_path = or_null(finding.new_path),
          .detail = finding.detail.c_str(),
          .ranges = finding.ranges.data(),
          .range_count = finding.ranges.size(),
          .fault = is_fault ? 1 : 0,
          .damaged = finding.is_damaged ? 1 : 0,
          .folder = or_null(finding.folder),
          .new_folder = or_null(finding.new_folder)};
}

// A member that was ignored could pass for one that was obeyed.
void refuse_unused(const manylane_archive& given, Command command, bool is_plan) {
  const auto allow = [&](bool is_given, const char* name, std::initializer_list<Command> users) {
    if (!is_given || std::ranges::count(users, command) > 0) return;
    refuse_argument(std::string("this call has no use for ") + name);
  };
  using enum Command;
  allow(given.folder != nullptr, "a folder", {seal, verify, update, repair});
  allow(given.fingerprint != nullptr || given.public_key != nullptr,
        "a fingerprint or a public key", {verify, update, repair, diff, extract, sign});
  allow(given.algorithm != nullptr, "an algorithm", {seal});
  allow(given.exclude.count != 0, "exclude", {seal, update});
  allow(given.only.count != 0, "only", {verify, repair, extract});
  allow(given.accept.count != 0, "accept", {update});
  allow(given.copies.count != 0, "copies", {repair});
  const bool is_local =
      given.seconds != 0 || given.bytes_per_second != 0 || given.on_finding != nullptr;
  allow(is_local, "a limit on time or speed, or on_finding", {verify});
  allow(is_local && is_plan,
        "a limit on time or speed, or on_finding, as its work is done elsewhere", {});
  allow(std::ranges::count(given.reserved, nullptr) != std::ssize(given.reserved),
        "the reserved members", {});
}

Request request_for(const manylane_archive* archive, Command command, bool is_plan = false) {
  const manylane_archive& given = required(archive, "archive");
  refuse_unused(given, command, is_plan);
  if (!(given.seconds >= 0)) refuse_argument("a time limit cannot be negative");
  if (given.key.data != nullptr) cipher::require_key_size(given.key.size);
  const std::string_view key = checked_view(given.key.data, given.key.size, "key");
  Request request{.command = command,
                  .folder = command <= Command::repair ? &required(given.folder, "folder") : "",
                  .manifest = &required(given.manifest, "manifest"),
                  .key = text::Secret(key.size()),
                  .fingerprint = if_given(given.fingerprint),
                  .public_key = if_given(given.public_key),
                  .algorithm = if_given(given.algorithm).value_or("kt128"),
                  .exclude = copy_of(given.exclude, "exclude"),
                  .only = copy_of(given.only, "only"),
                  .accept = copy_of(given.accept, "accept"),
                  .copies = copy_of(given.copies, "copies"),
                  .seconds = std::min(given.seconds, kLongestCheck),
                  .bytes_a_second = given.bytes_per_second,
                  .is_plan = is_plan};
  request.key.text = key;
  if (given.on_finding == nullptr) return request;
  request.on_finding = [tell = given.on_finding,
                        user = given.user](const archive::Finding& finding) {
    const manylane_finding view = view_of(finding, finding.is_fault());
    if (tell(user, &view) != 0) throw Error(MANYLANE_ERROR_CANCELLED, "cancelled by the callback");
  };
  return request;
}

manylane_status run_job(Begin begin, Command command, const manylane_archive* archive,
                        const manylane_options* options, manylane_report** report) {
  return hand_over(report, "report", [&] {
    const runtime::Options resolved = resolve_on_host(options);
    return begin(request_for(archive, command), resolved)->run(resolved);
  });
}

manylane_status plan_job(Begin begin, Command command, const manylane_archive* archive,
                         const manylane_options* options, manylane_plan** plan) {
  return hand_over(plan, "plan", [&] {
    std::unique_ptr<archive::Job> job =
        begin(request_for(archive, command, true), resolve_on_host(options));
    archive::Tasks tasks(job->contents(), archive->folder);
    return manylane_plan{std::move(job), std::move(tasks)};
  });
}

// For a command that takes one more path.
manylane_status run_with_path(archive::Report (*run)(const Request&, const std::string&,
                                                     const runtime::Options&),
                              Command command, const manylane_archive* archive, const char* path,
                              const char* name, const manylane_options* options,
                              manylane_report** report) {
  return hand_over(report, "report", [&] {
    return run(request_for(archive, command), &required(path, name), resolve_on_host(options));
  });
}

}  // namespace
}  // namespace manylane::api

namespace api = manylane::api;
namespace commands = manylane::archive;
using commands::Command;

manylane_status manylane_seal_archive(const manylane_archive* archive,
                                      const manylane_options* options, manylane_report** report) {
  return api::run_job(commands::begin_seal, Command::seal, archive, options, report);
}

manylane_status manylane_verify_archive(const manylane_archive* archive,
                                        const manylane_options* options, manylane_report** report) {
  return api::run_job(commands::begin_verify, Command::verify, archive, options, report);
}

manylane_status manylane_update(const manylane_archive* archive, const manylane_options* options,
                                manylane_report** report) {
  return api::run_job(commands::begin_update, Command::update, archive, options, report);
}

manylane_status manylane_repair(const manylane_archive* archive, const manylane_options* options,
                                manylane_report** report) {
  return api::hand_over(report, "report", [&] {
    return commands::repair(api::request_for(archive, Command::repair),
                            api::resolve_on_host(options));
  });
}

manylane_status manylane_diff(const manylane_archive* archive, const char* other,
                              const manylane_options* options, manylane_report** report) {
  return api::run_with_path(commands::diff, Command::diff, archive, other, "other", options,
                            report);
}

manylane_status manylane_extract(const manylane_archive* archive, const char* output,
                                 const manylane_options* options, manylane_report** report) {
  return api::run_with_path(commands::extract, Command::extract, archive, output, "output", options,
                            report);
}

manylane_status manylane_sign(const manylane_archive* archive, const char* private_key,
                              const manylane_options* options, manylane_report** report) {
  return api::run_with_path(commands::sign_manifest, Command::sign, archive, private_key,
                            "private_key", options, report);
}

manylane_status manylane_signing_key_generate(const char* path, const char* set,
                                              const manylane_options* options) {
  return api::guarded([&] {
    commands::generate_signing_key(&api::required(path, "path"),
                                   set != nullptr ? set : "slh-dsa-shake-128s",
                                   api::resolve_on_host(options));
  });
}

manylane_status manylane_plan_seal_archive(const manylane_archive* archive,
                                           const manylane_options* options, manylane_plan** plan) {
  return api::plan_job(commands::begin_seal, Command::seal, archive, options, plan);
}

manylane_status manylane_plan_verify_archive(const manylane_archive* archive,
                                             const manylane_options* options,
                                             manylane_plan** plan) {
  return api::plan_job(commands::begin_verify, Command::verify, archive, options, plan);
}

manylane_status manylane_plan_update(const manylane_archive* archive,
                                     const manylane_options* options, manylane_plan** plan) {
  return api::plan_job(commands::begin_update, Command::update, archive, options, plan);
}

manylane_report::manylane_report(commands::Report found)
    : report(std::move(found)),
      summary{.ok = report.ok() ? 1 : 0,
              .keyed = report.keyed ? 1 : 0,
              .fingerprint = report.fingerprint.c_str(),
              .algorithm = report.algorithm.c_str(),
              .files = report.files,
              .bytes = report.bytes,
              .findings = report.findings.size(),
              .links = report.links,
              .old_fingerprint = report.old_fingerprint.c_str(),
              .complete = report.is_complete && !report.is_salvaged ? 1 : 0,
              .salvaged = report.is_salvaged ? 1 : 0,
              .checked_files = report.checked_files,
              .checked_bytes = report.checked_bytes,
              .never_checked = report.never_checked,
              .oldest_check = report.oldest_check} {
  findings.reserve(report.findings.size());
  for (const commands::Finding& finding : report.findings)
    findings.push_back(api::view_of(finding, report.objects_to(finding)));
}

const manylane_summary* manylane_report_summary(const manylane_report* report) {
  return report != nullptr ? &report->summary : nullptr;
}

const manylane_finding* manylane_report_finding(const manylane_report* report, size_t index) {
  return report != nullptr && index < report->findings.size() ? &report->findings[index] : nullptr;
}

manylane_status manylane_report_json(const manylane_report* report, manylane_bytes** json) {
  return api::hand_over(json, "json",
                        [&] { return api::required(report, "report").report.json(); });
}

void manylane_report_free(manylane_report* report) { delete report; }

manylane_status manylane_seal(const char* folder, const char* manifest, const char* algorithm,
                              const void* key, size_t key_size, const manylane_options* options,
                              manylane_report** report) {
  const manylane_archive archive{
      .folder = folder, .manifest = manifest, .key = {key, key_size}, .algorithm = algorithm};
  return manylane_seal_archive(&archive, options, report);
}

manylane_status manylane_verify(const char* folder, const char* manifest, const void* key,
                                size_t key_size, const manylane_options* options,
                                manylane_report** report) {
  const manylane_archive archive{folder, manifest, {key, key_size}};
  return manylane_verify_archive(&archive, options, report);
}

manylane_status manylane_plan_seal(const char* folder, const char* manifest, const char* algorithm,
                                   const void* key, size_t key_size,
                                   const manylane_options* options, manylane_plan** plan) {
  const manylane_archive archive{
      .folder = folder, .manifest = manifest, .key = {key, key_size}, .algorithm = algorithm};
  return manylane_plan_seal_archive(&archive, options, plan);
}

manylane_status manylane_plan_verify(const char* folder, const char* manifest, const void* key,
                                     size_t key_size, const manylane_options* options,
                                     manylane_plan** plan) {
  const manylane_archive archive{folder, manifest, {key, key_size}};
  return manylane_plan_verify_archive(&archive, options, plan);
}

void manylane_plan_free(manylane_plan* plan) { delete plan; }

size_t manylane_plan_task_count(const manylane_plan* plan) {
  return plan != nullptr ? plan->tasks.count() : 0;
}

manylane_status manylane_plan_task(const manylane_plan* plan, size_t index, manylane_bytes** task) {
  return api::hand_over(task, "task",
                        [&] { return api::required(plan, "plan").tasks.task(index); });
}

manylane_status manylane_task_run(const void* task, size_t task_size,
                                  const manylane_options* options, manylane_bytes** record) {
  return api::hand_over(record, "record", [&] {
    return commands::run_task(api::checked_view(task, task_size, "task"),
                              api::resolve_on_host(options));
  });
}

manylane_status manylane_plan_add_record(manylane_plan* plan, const void* record,
                                         size_t record_size) {
  return api::guarded([&] {
    api::required(plan, "plan").tasks.add_record(api::checked_view(record, record_size, "record"));
  });
}

manylane_status manylane_plan_finish(manylane_plan* plan, const manylane_options* options,
                                     manylane_report** report) {
  return api::hand_over(report, "report", [&] {
    api::required(plan, "plan").tasks.require_all_records();
    const manylane::runtime::Options resolved = api::resolve_on_host(options);
    manylane::runtime::Progress progress(resolved);
    return plan->job->finish(progress, resolved);
  });
}
