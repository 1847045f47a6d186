// manylane sum -c. The wording is that of GNU coreutils, which scripts look for.
#include <cerrno>
#include <set>

#include "session.hpp"

namespace cli {
namespace {

constexpr size_t kMostTagsNamed = 8;

class ListChecker {
 public:
  ListChecker(Session& session, const char* list)
      : session_(session),
        console_(session.console),
        path_(is_dash(list) ? nullptr : list),
        name_(path_ == nullptr ? "standard input" : printable(list)),
        verbosity_(session.arguments.last_of({Flag::quiet, Flag::status, Flag::warn})),
        ignores_missing_(session.arguments.has(Flag::ignore_missing)) {}

  // True if the list passes.
  bool run() {
    if (verbosity_ == Flag::status) console_.never_show_progress();
    const Arguments& arguments = session_.arguments;
    const manylane_parameters parameters = session_.hash_parameters();
    const auto on_result = [](void* user, const manylane_check_result* result) {
      static_cast<ListChecker*>(user)->take(*result);
      return static_cast<ListChecker*>(user)->console_.write_error();
    };
    const manylane_status status =
        manylane_list_check(path_, arguments.value(Flag::algorithm), &parameters,
                            arguments.has(Flag::zero) ? MANYLANE_LIST_ZERO : 0, on_result, this,
                            session_.options.get());
    if (status == MANYLANE_OK) return conclude();
    if (!is_fault_of_list(status)) manylane::check(status);
    console_.complain(manylane_last_error());
    return false;
  }

 private:
  static bool is_fault_of_list(manylane_status status) {
    return status == MANYLANE_ERROR_IO || status == MANYLANE_ERROR_FORMAT ||
           status == MANYLANE_ERROR_LIMIT || status == MANYLANE_ERROR_AUTHENTICATION;
  }

  void take(const manylane_check_result& result) {
    if (result.found_as != nullptr) {
      warn(printable(result.name) + ": not found under that spelling; checking " +
           printable(result.found_as));
    }
    switch (result.verdict) {
      case MANYLANE_VERDICT_MATCH:
        ++matched_;
        has_untagged_match_ |= result.assumed_algorithm != nullptr;
        if (verbosity_ != Flag::quiet) print(result, "OK");
        return;
      case MANYLANE_VERDICT_MISMATCH:
        ++mismatched_;
        if (result.assumed_algorithm != nullptr) assumed_ = result.assumed_algorithm;
        return print(result, "FAILED");
      case MANYLANE_VERDICT_UNREADABLE:
        if (ignores_missing_ && result.os_error == ENOENT) {
          ++ignored_;
          return;
        }
        ++unreadable_;
        console_.complain(result.message);
        return print(result, "FAILED open or read");
      case MANYLANE_VERDICT_UNCHECKED_SEAL: return warn(name_ + ": " + result.message);
      default: return take_malformed(result);
    }
  }

  // Even without --warn, a tag that cannot be used is named once.
  void take_malformed(const manylane_check_result& result) {
    if (malformed_++ == 0) first_malformed_ = result.line;
    if (malformed_ == 1 && result.reason != nullptr &&
        result.verdict == MANYLANE_VERDICT_MALFORMED) {
      first_reason_ = std::string(": ") + result.reason;
    }
    if (verbosity_ == Flag::warn ||
        (result.verdict == MANYLANE_VERDICT_UNUSABLE_TAG && objections_.size() < kMostTagsNamed &&
         objections_.insert(result.message).second)) {
      warn(name_ + ": " + std::to_string(result.line) + ": " + result.message);
    }
  }

  bool conclude() {
    const Arguments& arguments = session_.arguments;
    const bool fails_on_malformed =
        malformed_ > 0 &&
        arguments.last_of({Flag::strict, Flag::ignore_malformed}) != Flag::ignore_malformed;
    const std::string first_malformed =
        name_ + ": line " + std::to_string(first_malformed_) + " is malformed" + first_reason_;
    if (matched_ + mismatched_ + unreadable_ + ignored_ == 0) {
      if (!first_reason_.empty()) console_.complain(first_malformed);
      console_.complain(name_ + ": no properly formatted checksum lines found");
      return false;
    }
    if (fails_on_malformed) {
      warn(first_malformed +
           "; a file may have gone unchecked, which only --ignore-malformed allows");
    }
    if (!assumed_.empty() && !has_untagged_match_ && !arguments.has(Flag::algorithm)) {
      warn(name_ + ": no untagged line matches under " + assumed_ +
           ", which was assumed; if the list has another algorithm, name it with -a");
    }
    warn_of(malformed_, "line is", "lines are", " improperly formatted");
    warn_of(unreadable_, "listed file", "listed files", " could not be read");
    warn_of(mismatched_, "computed checksum", "computed checksums", " did NOT match");
    if (ignores_missing_ && matched_ == 0) warn(name_ + ": no file was verified");
    return matched_ > 0 && mismatched_ + unreadable_ == 0 && !fails_on_malformed;
  }

  void print(const manylane_check_result& result, const char* verdict) {
    if (verbosity_ == Flag::status) return;
    std::string name = is_on_terminal_ ? printable(result.name) : result.escaped_name;
    if (is_on_terminal_ && name != result.name) name.insert(0, 1, '\\');
    console_.print(name + ": " + verdict + '\n');
  }

  void warn(const std::string& message) {
    if (verbosity_ != Flag::status) console_.complain(message);
  }

  void warn_of(uint64_t count, const char* one, const char* many, const char* rest) {
    if (count > 0) warn("WARNING: " + counted(count, one, many) + rest);
  }

  Session& session_;
  Console& console_;
  const char* path_;
  std::string name_;
  std::optional<Flag> verbosity_;
  bool ignores_missing_;
  bool is_on_terminal_ = os::is_terminal(os::kOutput);
  uint64_t matched_ = 0;
  uint64_t mismatched_ = 0;
  uint64_t unreadable_ = 0;
  uint64_t ignored_ = 0;
  uint64_t malformed_ = 0;
  uint64_t first_malformed_ = 0;
  std::string first_reason_;
  std::set<std::string> objections_;
  std::string assumed_;  // the algorithm of an untagged line that did not match
  bool has_untagged_match_ = false;
};

}  // namespace

int run_check(Session& session) {
  session.arguments.refuse(
      {Flag::tag, Flag::binary, Flag::text, Flag::raw, Flag::recursive, Flag::links},
      "is meaningless when checking");
  bool passed = true;
  for (const char* list : session.arguments.operands_or_dash()) {
    if (!ListChecker(session, list).run()) passed = false;
  }
  return passed ? 0 : 1;
}

}  // namespace cli
