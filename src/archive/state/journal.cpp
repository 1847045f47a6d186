#include "archive/state/journal.hpp"

#include <algorithm>
#include <charconv>

#include "hash/hash.hpp"
#include "scan/pieces.hpp"
#include "text/digits.hpp"
#include "text/escapes.hpp"

namespace manylane::archive {
namespace {

constexpr std::string_view kCopyMark = "copy ";
constexpr std::string_view kHashedMark = "hashed ";
constexpr std::string_view kPiecesMark = "pieces ";
constexpr std::string_view kFinished = "finished";
constexpr std::string_view kEndMark = "end ";
constexpr size_t kBatchSize = size_t{256} << 10;
constexpr size_t kPieceBytesInLine = 1024 * scan::kPieceDigestSize;
constexpr size_t kMostCopies = 16;

// Under a key, nobody else can claim that a file has been verified.
std::string end_line(std::string_view batch, std::string_view key,
                     const runtime::Options& options) {
  std::string digest;
  const hash::Algorithm kt128("kt128");
  hash::hash(kt128, hash::bytes_of(batch), scan::room_in(digest, kt128.digest_size),
             kt128.digest_size, options);
  checksums::ClosingLine closing(key, options);
  closing.add(kStateHeader);
  closing.add(digest);
  return std::string(kEndMark) + closing.fingerprint();
}

void append_number(std::string& text, uint64_t number) {
  char digits[20];
  text.append(digits, std::to_chars(digits, std::end(digits), number).ptr) += ' ';
}

// The words of a line.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(line) {}

  std::string_view word() { return text::take_until(rest_, ' '); }
  uint64_t number() { return or_default(text::from_decimal(word())); }
  std::string bytes() { return or_default(text::from_hex(word())); }
  std::string name() { return or_default(checksums::marked_name(std::exchange(rest_, {}), {})); }

  [[nodiscard]] bool has_more() const { return !rest_.empty(); }
  [[nodiscard]] bool is_sound() const { return is_sound_; }

 private:
  template <class T>
  T or_default(std::optional<T> value) {
    is_sound_ = is_sound_ && value;
    return std::move(value).value_or(T());
  }

  std::string_view rest_;
  bool is_sound_ = true;
};

void take_record(Words words, CopyState& copy) {
  const uint64_t key = words.number();
  std::string_view modified = words.word();
  const bool has_rotted = modified.ends_with('!');
  modified.remove_suffix(has_rotted ? 1 : 0);
  Record record{text::from_decimal(modified), modified == "+", words.number(), words.number(),
                words.number()};
  while (words.has_more())
    record.faults.push_back({words.word() == "u", words.number(), words.number()});
  record.has_rotted = has_rotted && record.modified;
  std::erase_if(record.faults, [](const Fault& fault) { return fault.begin >= fault.end; });
  if (words.is_sound()) copy.records.insert_or_assign(key, std::move(record));
}

void take_batch(std::string_view batch, CopyState& copy) {
  Hashed* last = nullptr;
  for (text::take_until(batch, '\n'); !batch.empty(); ++copy.lines) {
    const std::string_view line = text::take_until(batch, '\n');
    if (line.starts_with(kHashedMark)) {
      Words words(line.substr(kHashedMark.size()));
      Hashed hashed{std::string(words.word()),
                    {words.number(), words.number(), words.number()},
                    words.bytes()};
      last = &(copy.hashed[words.name()] = std::move(hashed));
    } else if (line.starts_with(kPiecesMark)) {
      if (last != nullptr) last->pieces += Words(line.substr(kPiecesMark.size())).bytes();
    } else if (line == kFinished) {
      copy.hashed.clear();
      last = nullptr;
    } else {
      take_record(Words(line), copy);
    }
  }
}

CopyState& move_to_end(std::string_view name, StateContents& contents) {
  auto& copies = contents.copies;
  const auto found =
      std::ranges::find_if(copies, [&](const auto& copy) { return copy.first == name; });
  if (found != copies.end()) {
    std::rotate(found, found + 1, copies.end());
  } else {
    if (copies.size() == kMostCopies) copies.erase(copies.begin());
    copies.emplace_back(name, CopyState());
  }
  return copies.back().second;
}

}  // namespace

// FNV-1a. Two files with one key would share a record, which counts only if their times agree too.
uint64_t record_key(const Entry& sealed) {
  uint64_t key = 0xcbf29ce484222325;
  for (const std::string_view part :
       {std::string_view(sealed.path), std::string_view(sealed.digest).substr(0, 8)}) {
    for (const char byte : part) key = (key ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  }
  return key;
}

StateContents read_state(text::LineReader& lines, std::string_view key, const std::string* copy,
                         const runtime::Options& options) {
  StateContents contents;
  std::string name;
  std::string batch;  // empty while another copy's lines go by
  try {
    while (const std::optional<std::string_view> line = lines.next()) {
      if (line->starts_with(kCopyMark)) {
        contents.is_damaged = contents.is_damaged || !batch.empty();
        name = line->substr(kCopyMark.size());
        batch = copy == nullptr || *copy == name ? std::string(*line) + '\n' : "";
      } else if (!batch.empty() && !line->starts_with(kEndMark)) {
        batch.append(*line) += '\n';
      } else if (!batch.empty()) {
        const bool is_whole = *line == end_line(batch, key, options.on_this_core());
        if (is_whole) take_batch(batch, move_to_end(name, contents));
        contents.is_damaged = contents.is_damaged || !is_whole;
        batch.clear();
      }
    }
  } catch (const Error&) {
    contents.is_damaged = true;
  }
  contents.is_damaged = contents.is_damaged || !batch.empty();
  return contents;
}

// An empty line parts a batch from one that was cut off in mid-line.
std::string& StateWriter::batch() {
  if (text_.size() - closed_ > kBatchSize) close_batch();
  if (text_.size() == closed_) text_.append(1, '\n').append(kCopyMark).append(copy_) += '\n';
  return text_;
}

void StateWriter::close_batch() {
  if (text_.size() == closed_) return;
  text_ += end_line(std::string_view(text_).substr(closed_ + 1), key_, options_) + '\n';
  closed_ = text_.size();
}

void StateWriter::add(uint64_t key, const Record& record) {
  std::string& text = batch();
  append_number(text, key);
  if (record.modified) append_number(text, *record.modified);
  if (record.modified && record.has_rotted) text.insert(text.size() - 1, "!");
  if (!record.modified) text += record.is_newer ? "+ " : "- ";
  for (const uint64_t number : {record.changed, record.verified, record.offset})
    append_number(text, number);
  for (const Fault& fault : record.faults) {
    text += fault.is_unreadable ? "u " : "c ";
    append_number(text, fault.begin);
    append_number(text, fault.end);
  }
  text.back() = '\n';
}

void StateWriter::add(const std::string& path, const Hashed& hashed) {
  std::string& text = batch();
  text.append(kHashedMark).append(hashed.algorithm) += ' ';
  for (const uint64_t number : {hashed.stamp.size, hashed.stamp.modified, hashed.stamp.changed})
    append_number(text, number);
  text += text::to_hex(hashed.digest) + " (" + text::escape(path) + ")\n";
  for (size_t done = 0; done < hashed.pieces.size(); done += kPieceBytesInLine) {
    text.append(kPiecesMark).append(text::to_hex(hashed.pieces.substr(done, kPieceBytesInLine))) +=
        '\n';
  }
}

void StateWriter::forget_hashed() { batch().append(kFinished) += '\n'; }

std::string StateWriter::take() {
  close_batch();
  closed_ = 0;
  return std::exchange(text_, {});
}

}  // namespace manylane::archive
