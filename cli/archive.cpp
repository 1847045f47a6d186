// The subcommands on an archive: seal, update, verify, repair, diff, extract and sign.
#include <cmath>

#include "report.hpp"
#include "session.hpp"

namespace cli {
namespace {

constexpr int kFinding = 1;
constexpr int kNotChecked = 2;

constexpr Arguments::Unit kTimes[] = {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
constexpr Arguments::Unit kRates[] = {
    {"", 1}, {"K", 0x1p10}, {"k", 0x1p10}, {"M", 0x1p20}, {"G", 0x1p30}};

const char* input_path(const char* operand) { return is_dash(operand) ? "/dev/stdin" : operand; }
const char* output_path(const char* operand) { return is_dash(operand) ? "/dev/stdout" : operand; }

std::string fingerprint_line(const char* fingerprint, const char* which = "") {
  return std::string(which) + "fingerprint " + fingerprint + '\n';
}

// What all of them share: the options, the call, and the report.
class ArchiveRun {
 public:
  ArchiveRun(Session& session, const char* folder, const char* manifest)
      : session_(session), arguments_(session.arguments) {
    archive.folder = folder;
    archive.manifest = manifest;
    archive.key = session.key();
    archive.fingerprint = arguments_.value(Flag::fingerprint);
    archive.public_key = arguments_.value(Flag::public_key);
    archive.algorithm = arguments_.value(Flag::algorithm);
    archive.exclude = all_values(Flag::exclude);
    archive.only = all_values(Flag::only);
    archive.accept = all_values(Flag::accept);
    archive.seconds = arguments_.quantity(Flag::duration, kTimes, "a time such as 90s, 30m or 4h");
    const double rate =
        arguments_.quantity(Flag::limit_rate, kRates, "bytes a second, such as 500K or 100M");
    archive.bytes_per_second = static_cast<uint64_t>(std::ceil(std::min(rate, 0x1p60)));
  }

  // Nothing may follow a manifest's closing line, which shows the fingerprint anyway.
  void will_write(const char* operand) {
    session_.will_write(operand);
    is_output_taken_ =
        is_dash(operand) ||
        (os::identify(os::kOutput) && file_of(operand, os::kOutput) == os::identify(os::kOutput));
    if (is_output_taken_)
      arguments_.refuse({Flag::json}, "cannot share standard output with the manifest");
  }

  void print_findings_as_met() {
    archive.user = this;
    archive.on_finding = [](void* user, const manylane_finding* finding) {
      auto& run = *static_cast<ArchiveRun*>(user);
      run.print(*finding);
      return run.session_.console.write_error();
    };
  }

  template <class Function, class... Paths>
  const manylane_summary& call(Function function, Paths... paths) {
    manylane_report* made = nullptr;
    manylane::check(function(&archive, paths..., session_.options.get(), &made));
    report_.reset(made);
    for (size_t i = 0; archive.on_finding == nullptr && i < summary().findings; ++i)
      print(*manylane_report_finding(made, i));
    return summary();
  }

  [[nodiscard]] std::string faults() const { return tally(report_.get(), true); }
  [[nodiscard]] std::string deeds() const { return tally(report_.get(), false); }

  // Returns the exit status.
  int conclude(const std::string& text) {
    if (arguments_.has(Flag::json)) {
      session_.console.print(view(make_bytes(manylane_report_json, report_.get())));
    } else if (!is_output_taken_ && (summary().ok == 0 || !arguments_.has(Flag::quiet))) {
      session_.console.print(text);
    }
    return summary().salvaged != 0 ? kNotChecked : summary().ok != 0 ? 0 : kFinding;
  }

  // The operands from `first_operand` on are further values, as in "--from one two".
  manylane_strings all_values(Flag flag, size_t first_operand = SIZE_MAX) {
    std::vector<const char*>& values = lists_.emplace_back(arguments_.values(flag));
    for (size_t i = first_operand; i < arguments_.operands().size(); ++i)
      values.push_back(arguments_.operands()[i]);
    return {values.data(), values.size()};
  }

  manylane_archive archive{};

 private:
  [[nodiscard]] const manylane_summary& summary() const {
    return *manylane_report_summary(report_.get());
  }

  void print(const manylane_finding& finding) {
    if (is_notice(finding) || !arguments_.has(Flag::json)) printer_.print(finding);
  }

  Session& session_;
  const Arguments& arguments_;
  std::vector<std::vector<const char*>> lists_;
  FindingPrinter printer_{session_.console, arguments_.has(Flag::quiet)};
  std::unique_ptr<manylane_report, manylane::Release<manylane_report_free>> report_;
  bool is_output_taken_ = false;
};

std::string dry_run_note(const Session& session) {
  return session.arguments.has(Flag::dry_run) ? "dry run: nothing was written\n" : "";
}

}  // namespace

int run_seal(Session& session) {
  const char* manifest = session.arguments.required(Flag::output);
  ArchiveRun run(session, session.arguments.operands()[0], output_path(manifest));
  run.will_write(manifest);
  const manylane_summary& summary = run.call(manylane_seal_archive);
  return run.conclude("sealed " + extent(summary) + '\n' + fingerprint_line(summary.fingerprint));
}

int run_update(Session& session) {
  const auto operands = session.arguments.operands();
  ArchiveRun run(session, operands[0], input_path(operands[1]));
  session.will_write(operands[1]);
  const manylane_summary& summary = run.call(manylane_update);
  const bool is_same = std::string_view(summary.fingerprint) == summary.old_fingerprint;
  std::string text = is_same
                         ? "unchanged: "
                         : "updated: " + run.deeds() + (run.deeds().empty() ? "" : "; ") + "now ";
  text += extent(summary) + '\n' + fingerprint_line(summary.old_fingerprint, "old ") +
          fingerprint_line(summary.fingerprint, "new ");
  if (summary.ok == 0)
    text += "NOT TAKEN IN: " + run.faults() +
            "; --accept takes in what was meant, and repair mends the rest\n";
  return run.conclude(text + dry_run_note(session));
}

int run_verify(Session& session) {
  const auto operands = session.arguments.operands();
  ArchiveRun run(session, operands[0], input_path(operands[1]));
  session.will_read(operands[1]);
  run.print_findings_as_met();
  const manylane_summary& summary = run.call(manylane_verify_archive);
  const std::string faults = run.faults();
  if (summary.salvaged != 0) {
    session.console.complain(
        "nothing is authenticated: only the lines of the manifest that still parse were used");
    return run.conclude("SALVAGED: " + (faults.empty() ? "no finding" : faults) +
                        "; still listed: " + extent(summary) + '\n');
  }
  // The manifest's fingerprint must not be passed on as the folder's unless it is known to be.
  if (summary.complete == 0) {
    return run.conclude((faults.empty() ? "no finding in this part" : "DIFFERS: " + faults) + "; " +
                        coverage(summary) + '\n');
  }
  if (summary.ok == 0)
    return run.conclude("DIFFERS: " + faults + "; sealed: " + extent(summary) + '\n');
  return run.conclude("intact: " + extent(summary) + '\n' + fingerprint_line(summary.fingerprint));
}

int run_repair(Session& session) {
  const auto operands = session.arguments.operands();
  (void)session.arguments.required(Flag::from);
  ArchiveRun run(session, operands[0], input_path(operands[1]));
  run.archive.copies = run.all_values(Flag::from, 2);
  session.will_write(operands[0]);
  const manylane_summary& summary = run.call(manylane_repair);
  std::string text = run.deeds().empty() ? "" : run.deeds() + '\n';
  if (summary.ok == 0) text += "NOT REPAIRED: " + run.faults() + '\n';
  return run.conclude((text.empty() ? "nothing to repair\n" : text) + dry_run_note(session));
}

int run_diff(Session& session) {
  const auto operands = session.arguments.operands();
  ArchiveRun run(session, nullptr, input_path(operands[0]));
  const manylane_summary& summary = run.call(manylane_diff, input_path(operands[1]));
  return run.conclude(
      (summary.ok != 0 ? "the same: " + extent(summary) : "DIFFERS: " + run.faults()) + '\n');
}

int run_extract(Session& session) {
  const char* output = session.arguments.required(Flag::output);
  (void)session.arguments.required(Flag::only);
  ArchiveRun run(session, nullptr, input_path(session.arguments.operands()[0]));
  run.archive.only = run.all_values(Flag::only, 1);
  run.will_write(output);
  const manylane_summary& summary = run.call(manylane_extract, output_path(output));
  return run.conclude("extracted " + extent(summary) + '\n' +
                      fingerprint_line(summary.fingerprint));
}

int run_sign(Session& session) {
  ArchiveRun run(session, nullptr, input_path(session.arguments.operands()[0]));
  session.will_write(session.arguments.operands()[0]);
  const manylane_summary& summary =
      run.call(manylane_sign, session.arguments.required(Flag::private_key));
  return run.conclude("signed " + extent(summary) + '\n' + fingerprint_line(summary.fingerprint));
}

}  // namespace cli
