// A check with a time limit. It works in steps of about a second, sized by the speed so far, so it
// stops between steps and loses no work. A step is a run of files, or some pieces of a large one.
#include <algorithm>

#include "archive/verify.hpp"
#include "scan/pieces.hpp"

namespace manylane::archive {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr uint64_t kMostGrowth = 4;       // from one step to the next
constexpr uint64_t kSerialSlowdown = 16;  // of one file under SHA-3, against KT128

}  // namespace

void Verification::check_until(Clock::time_point deadline, runtime::Progress& progress,
                               const runtime::Options& options) {
  // An unfinished file comes first, and one that may have been moved here comes last.
  std::vector<std::pair<uint64_t, Entry*>> queue;
  for (Entry* file : contents_.files) {
    const Entry* sealed = comparison_.sealed_for(*file);
    const Record record =
        sealed != nullptr ? state().current(*sealed, *file) : Record{.verified = UINT64_MAX - 1};
    queue.emplace_back(record.offset != 0 ? 0 : record.verified + 1, file);
  }
  std::ranges::sort(queue);
  Coverage& coverage = coverage_.emplace(Coverage{});
  coverage.is_complete = queue.empty() || queue[0].first != 0;

  Contents run{contents_.folder, contents_.algorithm, contents_.purpose, {}, contents_.rate_limit};
  const uint64_t slowdown = needs_second_pass(run.algorithm.name) ? kSerialSlowdown : 1;
  auto next = queue.begin();
  for (uint64_t step = scan::kPieceSize; next != queue.end();) {
    const auto start = Clock::now();
    const auto fits = [&](const std::pair<uint64_t, Entry*>& file) {
      return file.first != 0 &&
             (file.second->size < scan::kPieceSize || file.second->size <= step / slowdown);
    };
    uint64_t cost = 0;
    for (run.files.clear(); next != queue.end() && cost < step && fits(*next); ++next) {
      const uint64_t more = next->second->size + kCostOfOpening;
      if (cost + more > step && !run.files.empty()) break;
      run.files.push_back(next->second);
      cost += more;
    }
    if (!run.files.empty()) {
      std::ranges::sort(run.files);
      run.hash([&](const Entry& file) { judge(file); }, progress, options);
      coverage.bytes += scan::total_size(run.files);
      coverage.files += run.files.size();
    } else {
      Entry& file = *next->second;
      cost = check_pieces(file, step, progress, options);
      coverage.bytes += cost;
      const Entry* sealed = comparison_.sealed_for(file);
      next->first = 0;
      if (sealed == nullptr || file.failure || state().current(*sealed, file).offset == 0) {
        coverage.files += sealed != nullptr ? 1 : 0;
        coverage.unfinished.push_back((next++)->second);
      }
    }

    const double speed = static_cast<double>(cost + 1) / Seconds(Clock::now() - start).count();
    const double time_left = Seconds(deadline - Clock::now()).count();
    if (speed * time_left < kCostOfOpening) break;
    step = lesser(static_cast<uint64_t>(speed * std::min(time_left, 1.0)), step * kMostGrowth);
  }
  coverage.is_complete = coverage.is_complete && next == queue.end();
  for (; next != queue.end(); ++next) coverage.unfinished.push_back(next->second);
}

// Goes on from where the last step or run stopped. Returns the count of bytes.
uint64_t Verification::check_pieces(Entry& file, uint64_t most, runtime::Progress& progress,
                                    const runtime::Options& options) {
  const Entry* sealed = comparison_.sealed_for(file);
  if (sealed == nullptr) return 0;
  constexpr uint64_t kMultiple = uint64_t{16} << 20;  // a GPU reads this much at a time
  const uint64_t unit = options.is_wide() ? kMultiple : scan::kPieceSize;
  const uint64_t begin = lesser(state().current(*sealed, file).offset, file.size - 1) / unit * unit;
  const uint64_t end = lesser(begin + divide_up(most, unit) * unit, file.size);

  const hash::Algorithm kt128(scan::kPieceAlgorithm);
  Entry part = file;
  Entry* const parts[] = {&part};
  progress.add_to_totals(end - begin);
  scan::Hashing hashing = contents_.pass(kt128, progress, options);
  hashing.counts_files = false;
  hashing.range = {begin, end};
  scan::hash_files(parts, hashing, [](Entry& /*part*/) {});
  if (part.failure.os_error != EIO || part.pieces.empty()) file.failure = part.failure;
  if (file.failure) return end - begin;

  std::vector<Finding> findings;
  for (uint64_t at = begin; at < end; at += scan::kPieceSize) {
    const std::string_view digest = scan::piece_digest(part, (at - begin) / scan::kPieceSize);
    if (!digest.empty() && digest == scan::piece_digest(*sealed, at / scan::kPieceSize)) continue;
    findings.push_back({.kind = digest == scan::kUnreadablePiece ? MANYLANE_FINDING_UNREADABLE
                                                                 : MANYLANE_FINDING_CHANGED,
                        .ranges = {{at, lesser(at + scan::kPieceSize, end)}}});
  }
  if (end == file.size && end < sealed->size) {
    findings.push_back({.kind = MANYLANE_FINDING_CHANGED, .ranges = {{end, sealed->size}}});
  }
  state().note_check(*sealed, file, findings, begin, end == file.size ? UINT64_MAX : end);
  state().save();
  return end - begin;
}

// For the files that were not read whole, the state speaks in place of their digests.
std::vector<Finding> Verification::remembered_findings() {
  std::vector<Finding> findings;
  for (Entry* file : coverage_->unfinished) {
    const Entry* sealed = comparison_.sealed_for(*file);
    if (sealed == nullptr || file->failure) continue;
    const Record record = state().find(*sealed);
    for (const Fault& fault : record.faults) {
      const manylane_finding_kind kind =
          fault.is_unreadable ? MANYLANE_FINDING_UNREADABLE : MANYLANE_FINDING_CHANGED;
      if (findings.empty() || findings.back().kind != kind ||
          findings.back().path != sealed->path) {
        findings.push_back({kind, sealed->path,
                            fault.is_unreadable ? scan::Failure::from_errno(EIO).reason() : ""});
      }
      findings.back().ranges.push_back({fault.begin, fault.end});
    }
    file->digest = sealed->digest;
    if (!record.faults.empty()) file->size = sealed->size;
  }
  return findings;
}

void Verification::describe_coverage(Report& report) {
  const Report part = request_.report_on(inventory_.sealed);
  report.is_complete = (inventory_.only.is_empty() || inventory_.only.covers("")) &&
                       (!coverage_ || coverage_->is_complete);
  report.checked_files = coverage_ ? coverage_->files : part.files;
  report.checked_bytes = coverage_ ? coverage_->bytes : part.bytes;
  if (coverage_) state().report_trouble(report);
  if (report.is_complete) return;

  const auto count = [&](uint64_t verified) {
    constexpr uint64_t kSecond = 1'000'000'000;
    report.never_checked += verified == 0 ? 1 : 0;
    if (verified != 0 && (report.oldest_check == 0 || verified / kSecond < report.oldest_check))
      report.oldest_check = verified / kSecond;
  };
  for (const uint64_t key : inventory_.keys_left_out) count(state().find(key).verified);
  for (const Entry& sealed : inventory_.sealed.entries) {
    const Entry* found = comparison_.found_for(sealed);
    if (sealed.type == FileType::file && found != nullptr)
      count(state().current(sealed, *found).verified);
  }
}

}  // namespace manylane::archive
