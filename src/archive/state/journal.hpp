// M.state as text: a journal of batches, each with a checksum. docs/formats.md defines it.
#pragma once

#include <map>
#include <unordered_map>

#include "archive/manifest/manifest.hpp"
#include "text/lines.hpp"

namespace manylane::archive {

inline constexpr std::string_view kStateMark = "# manylane state v";
inline constexpr std::string_view kStateHeader = "# manylane state v1";

struct Fault {
  bool is_unreadable;
  uint64_t begin;
  uint64_t end;

  bool operator==(const Fault&) const = default;
};

// What is known about one file of one copy. Times are in nanoseconds since 1970.
struct Record {
  std::optional<uint64_t> modified;  // the file's time when it last matched its digest
  bool is_newer = false;             // with no such time: it was found later than its manifest
  uint64_t changed = 0;              // unless 0, what follows holds while the file has this ctime
  uint64_t verified = 0;             // when it was last read from the disk, or 0
  uint64_t offset = 0;               // how far an unfinished check has got
  std::vector<Fault> faults;
  bool has_rotted = false;  // since it last matched: it changed and kept that time

  bool operator==(const Record&) const = default;
};

// A record is found by a file's path and digest. So it says nothing about another manifest's file.
uint64_t record_key(const Entry& sealed);

// What an interrupted seal or update has done for a file.
struct Hashed {
  std::string algorithm;
  os::Stamp stamp;
  std::string digest;
  std::string pieces;
};

struct CopyState {
  std::unordered_map<uint64_t, Record> records;
  std::map<std::string, Hashed> hashed;
  size_t lines = 0;  // those that later ones have replaced included
};

struct StateContents {
  std::vector<std::pair<std::string, CopyState>> copies;  // the last to be written comes last
  bool is_damaged = false;
};

// Reads what follows the header, of one copy or else of all. A batch that is not whole is left out,
// as if its run had not happened. Throws only for lack of memory.
StateContents read_state(text::LineReader& lines, std::string_view key, const std::string* copy,
                         const runtime::Options& options);

// Gathers one copy's lines into batches.
class StateWriter {
 public:
  StateWriter(std::string copy, std::string_view key, const runtime::Options& options)
      : copy_(std::move(copy)), key_(key), options_(options.on_this_core()) {}

  void add(uint64_t key, const Record& record);
  void add(const std::string& path, const Hashed& hashed);
  void forget_hashed();

  // All that was added since the last call.
  std::string take();

 private:
  std::string& batch();
  void close_batch();

  std::string copy_;
  std::string_view key_;
  runtime::Options options_;
  std::string text_;
  size_t closed_ = 0;  // the size of the whole batches in it
};

}  // namespace manylane::archive
