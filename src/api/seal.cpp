#include <manylane/seal.h>

#include "api/bytes.hpp"
#include "files/plan.hpp"
#include "modes/pipo_key.hpp"

namespace api = manylane::api;
namespace engine = manylane::engine;
namespace files = manylane::files;

struct manylane_plan {
  std::unique_ptr<files::Plan> plan;
};

struct manylane_report {
  explicit manylane_report(files::Report found) : report(std::move(found)) {
    summary = {.ok = report.ok() ? 1 : 0,
               .keyed = report.keyed ? 1 : 0,
               .fingerprint = report.fingerprint.c_str(),
               .algorithm = report.algorithm.c_str(),
               .files = report.files,
               .bytes = report.bytes,
               .findings = report.findings.size()};
    findings.reserve(report.findings.size());
    for (const files::Finding& finding : report.findings) {
      findings.push_back({finding.kind, finding.path.c_str(),
                          finding.new_path.empty() ? nullptr : finding.new_path.c_str(),
                          finding.detail.c_str(), finding.ranges.data(), finding.ranges.size()});
    }
  }

  files::Report report;
  manylane_summary summary;
  std::vector<manylane_finding> findings;
};

namespace {

std::string_view optional_key(const void* key, size_t size) {
  if (key != nullptr) manylane::modes::require_key_size(size);
  return api::checked_view(key, size, "key");
}

std::unique_ptr<files::Plan> plan_seal(const char* folder, const char* manifest,
                                       const char* algorithm, const void* key, size_t key_size,
                                       const manylane_options* options) {
  return files::plan_seal(&api::required(folder, "folder"), &api::required(manifest, "manifest"),
                          algorithm != nullptr ? algorithm : "kt128", optional_key(key, key_size),
                          api::resolve_on_host(options));
}

std::unique_ptr<files::Plan> plan_verify(const char* folder, const char* manifest, const void* key,
                                         size_t key_size, const manylane_options* options) {
  return files::plan_verify(&api::required(folder, "folder"), &api::required(manifest, "manifest"),
                            optional_key(key, key_size), api::resolve_on_host(options));
}

files::Report carry_out(files::Plan& plan, const manylane_options* options) {
  const engine::Options resolved = api::resolve_on_host(options);
  plan.read_here(resolved);
  return plan.finish(resolved);
}

}  // namespace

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
  return api::hand_over(report, "report", [&] {
    return carry_out(*plan_seal(folder, manifest, algorithm, key, key_size, options), options);
  });
}

manylane_status manylane_verify(const char* folder, const char* manifest, const void* key,
                                size_t key_size, const manylane_options* options,
                                manylane_report** report) {
  return api::hand_over(report, "report", [&] {
    return carry_out(*plan_verify(folder, manifest, key, key_size, options), options);
  });
}

manylane_status manylane_plan_seal(const char* folder, const char* manifest, const char* algorithm,
                                   const void* key, size_t key_size,
                                   const manylane_options* options, manylane_plan** plan) {
  return api::hand_over(
      plan, "plan", [&] { return plan_seal(folder, manifest, algorithm, key, key_size, options); });
}

manylane_status manylane_plan_verify(const char* folder, const char* manifest, const void* key,
                                     size_t key_size, const manylane_options* options,
                                     manylane_plan** plan) {
  return api::hand_over(plan, "plan",
                        [&] { return plan_verify(folder, manifest, key, key_size, options); });
}

void manylane_plan_free(manylane_plan* plan) { delete plan; }

size_t manylane_plan_task_count(const manylane_plan* plan) {
  return plan != nullptr ? plan->plan->task_count() : 0;
}

manylane_status manylane_plan_task(const manylane_plan* plan, size_t index, manylane_bytes** task) {
  return api::hand_over(task, "task",
                        [&] { return api::required(plan, "plan").plan->task(index); });
}

manylane_status manylane_task_run(const void* task, size_t task_size,
                                  const manylane_options* options, manylane_bytes** record) {
  return api::hand_over(record, "record", [&] {
    return files::run_task(api::checked_view(task, task_size, "task"),
                           api::resolve_on_host(options));
  });
}

manylane_status manylane_plan_add_record(manylane_plan* plan, const void* record,
                                         size_t record_size) {
  return api::guarded([&] {
    api::required(plan, "plan").plan->add_record(api::checked_view(record, record_size, "record"));
  });
}

manylane_status manylane_plan_finish(manylane_plan* plan, const manylane_options* options,
                                     manylane_report** report) {
  return api::hand_over(report, "report", [&] {
    return api::required(plan, "plan").plan->finish(api::resolve_on_host(options));
  });
}
