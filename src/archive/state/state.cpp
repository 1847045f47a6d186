#include "archive/state/state.hpp"

#include <algorithm>

#include "archive/companions.hpp"
#include "os/lock.hpp"
#include "os/output.hpp"
#include "text/digits.hpp"

namespace manylane::archive {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenSaves{250};
constexpr uint64_t kBytesBetweenSaves = uint64_t{64} << 20;
constexpr size_t kSpareLines = 4096;
constexpr size_t kWeightOfHashedLine = 3;  // in records
constexpr size_t kMostFaults = 4096;

uint64_t now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

// Sorted, with neighbours merged. Past the limit, the last range grows.
std::vector<Fault> merged(std::vector<Fault> faults) {
  std::ranges::sort(faults, {},
                    [](const Fault& fault) { return std::pair(fault.is_unreadable, fault.begin); });
  std::vector<Fault> result;
  for (const Fault& fault : faults) {
    const bool joins = !result.empty() && result.back().is_unreadable == fault.is_unreadable &&
                       (result.back().end >= fault.begin || result.size() >= kMostFaults);
    if (joins) result.back().end = greater(result.back().end, fault.end);
    if (!joins) result.push_back(fault);
  }
  return result;
}

}  // namespace

State::State(const Request& request, const os::Folder& folder, const runtime::Options& options)
    : path_(state_path(request.manifest)),
      key_(request.key.text),
      options_(options.quiet()),
      copy_(folder.identity()),
      writer_(copy_.text, key_, options_),
      is_writable_(!options.has(MANYLANE_DRY_RUN)) {
  if (!has_companions(request.manifest)) {
    trouble_ = "a manifest that is no regular file has no state";
  } else if (!is_state_or_absent(path_)) {
    trouble_ =
        "it does not start as a state does, so it is left alone; delete it if it is a damaged one";
  } else if (StateContents contents = read(&copy_.text); !contents.copies.empty()) {
    known_ = std::move(contents.copies[0].second);
    hashed_lines_ = known_.hashed.size();
    outdated_lines_ = known_.lines - known_.records.size() - hashed_lines_;
  }
  is_writable_ = is_writable_ && trouble_.empty();
}

StateContents State::read(const std::string* copy) {
  try {
    os::Reader reader(os::open_input(path_.c_str()), path_,
                      {.checks_stamp = false, .expects_writers = true});
    const auto read = [&](char* buffer, size_t size) {
      const bool is_first = reader.position() == 0;
      const size_t count = reader.read(buffer, size);
      // Lines cannot be added to a file that an editor has saved in its own way.
      const std::string_view text(buffer, count);
      if (is_first && count > 0 && !text.starts_with(std::string(kStateHeader) + '\n'))
        needs_rewrite_ = true;
      return count;
    };
    text::LineReader lines(read, path_);
    const std::string_view header = lines.next().value_or(kStateHeader);
    if (text::from_decimal(header.substr(lesser(kStateMark.size(), header.size()))) > 1) {
      trouble_ = "it is from a later manylane";
      return {};
    }
    StateContents contents = read_state(lines, key_, copy, options_);
    needs_rewrite_ = needs_rewrite_ || contents.is_damaged;
    return contents;
  } catch (const Error& error) {
    if (error.os_error() != ENOENT) trouble_ = error.what();
    return {};
  }
}

Record State::find(uint64_t key) const {
  const auto found = known_.records.find(key);
  return found != known_.records.end() ? found->second : Record();
}

Record State::current(const Entry& sealed, const Entry& found) const {
  Record record = find(sealed);
  const bool is_untouched = record.changed != 0 ? record.changed == found.stamp.changed
                                                : record.modified == found.stamp.modified;
  // A time in the future would put the file last for as long.
  if (!is_untouched || record.verified > now()) record.verified = record.offset = 0;
  return record;
}

void State::note(const Entry& sealed, Record record) {
  const uint64_t key = record_key(sealed);
  const auto [known, is_new] = known_.records.try_emplace(key);
  if (known->second == record) return;
  writer_.add(key, record);
  outdated_lines_ += is_new ? 0 : 1;
  known->second = std::move(record);
}

// A seal notes every file and looks none up afterwards, so the record is only written.
void State::note_match(const Entry& file) {
  const uint64_t key = record_key(file);
  Record record = find(key);
  if (record.modified == file.stamp.modified && !record.has_rotted) return;
  outdated_lines_ += record != Record() ? 1 : 0;
  writer_.add(key, {.modified = file.stamp.modified, .faults = std::move(record.faults)});
}

void State::note_change(const Entry& sealed, bool is_newer, bool is_rot) {
  Record record = find(sealed);
  record.is_newer = !record.modified && (record.is_newer || is_newer);
  record.has_rotted = record.has_rotted || is_rot;
  note(sealed, std::move(record));
}

void State::note_check(const Entry& sealed, const Entry& found, std::span<const Finding> findings,
                       uint64_t begin, uint64_t end) {
  Record record = current(sealed, found);
  std::vector<Fault> faults;
  for (const Fault& old : record.faults) {
    if (old.begin < begin) faults.push_back({old.is_unreadable, old.begin, lesser(old.end, begin)});
    if (old.end > end) faults.push_back({old.is_unreadable, greater(old.begin, end), old.end});
  }
  for (const Finding& finding : findings) {
    if (!finding.is_fault()) continue;
    // A file that could not be opened, or was being written, has not been checked.
    if (finding.ranges.empty()) return;
    for (const manylane_range& range : finding.ranges) {
      faults.push_back({finding.kind == MANYLANE_FINDING_UNREADABLE, range.begin, range.end});
    }
  }
  record.faults = merged(std::move(faults));
  const bool is_done = end == UINT64_MAX;
  const bool has_passed = is_done && record.faults.empty();
  record.offset = is_done ? 0 : end;
  if (is_done) record.verified = now();
  record.has_rotted =
      !has_passed &&
      (record.has_rotted || (!record.faults.empty() && record.modified == found.stamp.modified));
  if (has_passed) record.modified = found.stamp.modified;
  // Making a hard link changes the ctime, so it is relied on only where nothing else will do.
  record.changed = has_passed && copy_.is_sure ? 0 : found.stamp.changed;
  note(sealed, std::move(record));
}

void State::resume(Contents& contents) const {
  if (known_.hashed.empty()) return;
  std::erase_if(contents.files, [&](Entry* file) {
    const auto found = known_.hashed.find(file->path);
    if (found == known_.hashed.end()) return false;
    const Hashed& hashed = found->second;
    Entry result = *file;
    result.digest = hashed.digest;
    result.pieces = hashed.pieces;
    const bool fits = hashed.algorithm == contents.algorithm.name && hashed.stamp == file->stamp &&
                      hashed.digest.size() == contents.algorithm.digest_size && is_whole(result);
    if (fits) *file = std::move(result);
    return fits;
  });
}

void State::hash(const Contents& contents, FunctionRef<void(const Entry&)> deliver,
                 runtime::Progress& progress, const runtime::Options& options) {
  algorithm_ = contents.algorithm.name;
  const auto keep = [&](const Entry& file) {
    if (!file.failure && is_whole(file)) unsaved_.push_back(&file);
    deliver(file);
    save_now_and_then(file.size);
  };
  try {
    contents.hash(keep, progress, options);
  } catch (const Error& error) {
    if (error.status() == MANYLANE_ERROR_CANCELLED) save();
    throw;
  }
  if (hashed_lines_ == 0) unsaved_.clear();  // so short a run is not worth resuming
  save();
}

void State::save_now_and_then(uint64_t bytes_read) {
  bytes_unsaved_ += bytes_read;
  if (bytes_unsaved_ < kBytesBetweenSaves &&
      std::chrono::steady_clock::now() < saved_at_ + kTimeBetweenSaves)
    return;
  save();
  bytes_unsaved_ = 0;
  saved_at_ = std::chrono::steady_clock::now();
}

void State::save() { write(nullptr); }

void State::save_finished(Entries sealed) {
  try {
    if (hashed_lines_ > 0) writer_.forget_hashed();
    known_.hashed.clear();
    const size_t dropped = known_.records.size() - lesser(known_.records.size(), sealed.size());
    outdated_lines_ += std::exchange(hashed_lines_, 0) * kWeightOfHashedLine + dropped;
    write(&sealed);
  } catch (const std::bad_alloc&) {
    is_writable_ = false;  // the manifest is in place, so the command has succeeded
  }
}

void State::write(const Entries* sealed) {
  for (const Entry* file : std::exchange(unsaved_, {})) {
    writer_.add(file->path, {algorithm_, file->stamp, file->digest, file->pieces});
    ++hashed_lines_;
  }
  const std::string text = writer_.take();
  if (!is_writable_ || (text.empty() && !needs_rewrite_)) return;
  try {
    os::Lock lock(path_, os::Lock::Use::append, [](uint64_t /*bytes*/) {});
    const size_t live = sealed != nullptr ? sealed->size() : known_.records.size();
    const bool is_bloated = outdated_lines_ > 2 * live + kSpareLines;
    const bool appends = !std::exchange(needs_rewrite_, false);
    if (appends) {
      os::Output output(lock.file().descriptor(), path_);
      if (output.status().value().stamp.size == 0) output.write(std::string(kStateHeader) + '\n');
      output.write(text);
    }
    lock.let_replace();
    if (!appends || is_bloated) rewrite(appends ? "" : text, sealed);
  } catch (const Error& error) {
    trouble_ = error.what();
    is_writable_ = false;
  }
}

// The file is read again, since other runs may have added to it.
void State::rewrite(const std::string& news, const Entries* sealed) {
  std::vector<uint64_t> keys;
  if (sealed != nullptr)
    std::ranges::transform(*sealed, std::back_inserter(keys),
                           [](const Entry* entry) { return record_key(*entry); });
  std::ranges::sort(keys);
  os::Output output(path_, os::overwritten_by(path_), os::Output::Access::usual);
  output.write(std::string(kStateHeader) + '\n');
  if (news.empty()) known_ = {};  // the file has it all, and there may be no room for two
  for (auto& [name, copy] : read(nullptr).copies) {
    StateWriter writer(name, key_, options_);
    size_t count = 0;
    for (const auto& [key, record] : copy.records) {
      if (sealed == nullptr || std::ranges::binary_search(keys, key)) writer.add(key, record);
      if (++count % kSpareLines == 0) output.write(writer.take());
    }
    for (const auto& [path, hashed] : copy.hashed) {
      if (sealed == nullptr || name != copy_.text) writer.add(path, hashed);
    }
    output.write(writer.take());
    if (news.empty() && name == copy_.text) known_ = std::move(copy);
  }
  output.write(news);
  if (trouble_.empty()) output.commit();
  needs_rewrite_ = false;
  outdated_lines_ = 0;
}

void State::require_saved() const {
  if (trouble_.empty()) return;
  throw os::file_error(MANYLANE_ERROR_IO, path_,
                       "the next check could not go on from here: " + trouble_);
}

void State::report_trouble(Report& report) const {
  if (trouble_.empty()) return;
  report.findings.push_back(
      {MANYLANE_FINDING_NOTICE, path_, "nothing is remembered for the next run: " + trouble_});
}

}  // namespace manylane::archive
