#include <manylane/archive.h>

#include <deque>
#include <vector>

#include "bindings.hpp"
#include "bytes.hpp"

namespace manylane::python {
namespace {

using ReportHandle = Owned<manylane_report, manylane_report_free>;
using PlanHandle = Owned<manylane_plan, manylane_plan_free>;

nb::tuple describe(const manylane_finding& finding) {
  nb::list ranges;
  for (size_t i = 0; i < finding.range_count; ++i) {
    ranges.append(nb::make_tuple(finding.ranges[i].begin, finding.ranges[i].end));
  }
  return nb::make_tuple(static_cast<int>(finding.kind), path_string(finding.path),
                        path_string(finding.new_path != nullptr ? finding.new_path : ""),
                        finding.detail, ranges, finding.damaged != 0);
}

// What the JSON lacks, the findings, and the JSON.
nb::tuple describe(const ReportHandle& report) {
  const manylane_summary& summary = *manylane_report_summary(report.get());
  nb::list findings;
  for (size_t i = 0; i < summary.findings; ++i) {
    findings.append(describe(*manylane_report_finding(report.get(), i)));
  }
  return nb::make_tuple(summary.keyed != 0, summary.algorithm, findings,
                        copy_of(make_handle<LibraryBytes>(manylane_report_json, report.get())));
}

class Plan {
 public:
  explicit Plan(PlanHandle handle) : handle_(std::move(handle)) {}

  size_t task_count() const { return manylane_plan_task_count(handle_.get()); }

  nb::bytes task(size_t index) const {
    return copy_of(make_handle<LibraryBytes>(manylane_plan_task, handle_.get(), index));
  }

  void add_record(nb::handle record) {
    const Bytes bytes(record, "a task's result");
    check(manylane_plan_add_record(handle_.get(), bytes.data(), bytes.size()));
  }

  nb::tuple finish(const Options& options) {
    return describe(run_for_handle<ReportHandle>([&](manylane_report** report) {
      return manylane_plan_finish(handle_.get(), options.get(), report);
    }));
  }

 private:
  PlanHandle handle_;
};

// A manylane_archive, and the objects that it points into.
class Archive {
 public:
  Archive(nb::handle folder, nb::handle manifest, nb::handle key, nb::handle fingerprint,
          nb::handle public_key, nb::handle algorithm, const nb::list& exclude,
          const nb::list& only, const nb::list& accept, const nb::list& copies, double seconds,
          uint64_t bytes_per_second)
      : key_object_(nb::borrow(key)),
        key_(Bytes::optional(key, "key")),
        archive_{.folder = path(folder),
                 .manifest = path(manifest),
                 .key = {key_.data(), key_.size()},
                 .fingerprint = text(fingerprint, "fingerprint"),
                 .public_key = path(public_key),
                 .algorithm = text(algorithm, "algorithm"),
                 .exclude = paths(exclude),
                 .only = paths(only),
                 .accept = paths(accept),
                 .copies = paths(copies),
                 .seconds = seconds,
                 .bytes_per_second = bytes_per_second} {}

  template <auto call, class... Paths>
  nb::tuple run(const Options& options, nb::handle progress, Paths... paths) const {
    return describe(run_for_handle<ReportHandle>(
        [&](manylane_report** report) { return call(&archive_, paths..., options.get(), report); },
        progress));
  }

  template <auto call>
  nb::tuple run_with_path(nb::handle other, const Options& options) const {
    return run<call>(options, {}, path_argument(other).c_str());
  }

  template <auto call>
  Plan plan(const Options& options) const {
    return Plan(run_for_handle<PlanHandle>(
        [&](manylane_plan** plan) { return call(&archive_, options.get(), plan); }));
  }

 private:
  const char* path(nb::handle value) {
    if (!given(value)) return nullptr;
    const nb::bytes bytes = path_argument(value);
    kept_.emplace_back(bytes);
    return bytes.c_str();
  }

  const char* text(nb::handle value, const char* name) {
    return given(value) ? text_argument(kept_.emplace_back(nb::borrow(value)), name) : nullptr;
  }

  manylane_strings paths(const nb::list& values) {
    std::vector<const char*>& items = lists_.emplace_back();
    for (const nb::handle value : values) items.push_back(path(value));
    return {items.data(), items.size()};
  }

  std::vector<nb::object> kept_;
  std::deque<std::vector<const char*>> lists_;
  nb::object key_object_;
  Bytes key_;
  manylane_archive archive_;
};

void generate_signing_key(nb::handle file, const char* set, const Options& options) {
  const nb::bytes path = path_argument(file);
  const char* const name = path.c_str();
  run([&] { return manylane_signing_key_generate(name, set, options.get()); });
}

nb::bytes run_task(nb::handle task, const Options& options) {
  const Bytes bytes(task, "task");
  return copy_of(run_for_handle<LibraryBytes>([&](manylane_bytes** record) {
    return manylane_task_run(bytes.data(), bytes.size(), options.get(), record);
  }));
}

}  // namespace

void bind_seal(nb::module_& module) {
  module.attr("CHANGED") = int{MANYLANE_FINDING_CHANGED};
  module.attr("MISSING") = int{MANYLANE_FINDING_MISSING};
  module.attr("ADDED") = int{MANYLANE_FINDING_ADDED};
  module.attr("MOVED") = int{MANYLANE_FINDING_MOVED};
  module.attr("UNREADABLE") = int{MANYLANE_FINDING_UNREADABLE};
  module.attr("RESPELLED") = int{MANYLANE_FINDING_RESPELLED};
  module.attr("SPECIAL") = int{MANYLANE_FINDING_SPECIAL};
  module.attr("NOTICE") = int{MANYLANE_FINDING_NOTICE};
  module.attr("ACCEPTED") = int{MANYLANE_FINDING_ACCEPTED};
  module.attr("REPAIRED") = int{MANYLANE_FINDING_REPAIRED};
  module.attr("DRY_RUN") = unsigned{MANYLANE_DRY_RUN};
  module.attr("SALVAGE") = unsigned{MANYLANE_SALVAGE};
  nb::class_<Plan>(module, "Plan")
      .def_prop_ro("task_count", &Plan::task_count)
      .def("task", &Plan::task)
      .def("add_record", &Plan::add_record, any("record"))
      .def("finish", &Plan::finish);
  const auto none = [](const char* name) { return any(name) = nb::none(); };
  const auto empty = [](const char* name) { return nb::arg(name) = nb::list(); };
  using Any = nb::handle;
  using List = const nb::list&;
  nb::class_<Archive>(module, "Archive")
      .def(nb::init<Any, Any, Any, Any, Any, Any, List, List, List, List, double, uint64_t>(),
           any("folder"), any("manifest"), any("key"), none("fingerprint"), none("public_key"),
           none("algorithm"), empty("exclude"), empty("only"), empty("accept"), empty("copies"),
           nb::arg("seconds") = 0.0, nb::arg("bytes_per_second") = 0)
      .def("seal", &Archive::run<manylane_seal_archive>, nb::arg("options"), any("progress"))
      .def("verify", &Archive::run<manylane_verify_archive>, nb::arg("options"), any("progress"))
      .def("update", &Archive::run<manylane_update>, nb::arg("options"), any("progress"))
      .def("repair", &Archive::run<manylane_repair>, nb::arg("options"), any("progress"))
      .def("diff", &Archive::run_with_path<manylane_diff>)
      .def("extract", &Archive::run_with_path<manylane_extract>)
      .def("sign", &Archive::run_with_path<manylane_sign>)
      .def("plan_seal", &Archive::plan<manylane_plan_seal_archive>)
      .def("plan_verify", &Archive::plan<manylane_plan_verify_archive>)
      .def("plan_update", &Archive::plan<manylane_plan_update>);
  module.def("generate_signing_key", &generate_signing_key);
  module.def("run_task", &run_task);
}

}  // namespace manylane::python
