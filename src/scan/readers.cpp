#include "hash/hash.hpp"
#include "hash/hasher.hpp"
#include "scan/strategies.hpp"

namespace manylane::scan {

template <class Step>
void EntryReader::attempt(Step step) {
  try {
    step();
    if (reader_->ended()) entry_.size = reader_->position();
  } catch (const os::ReadError& error) {
    entry_.failure = Failure::of(error);
    reader_.reset();
  }
}

EntryReader::EntryReader(Entry& entry, const Hashing& hashing) : entry_(entry) {
  if (entry.failure) return;
  os::File file = entry.descriptor >= 0 ? os::File::borrow(entry.descriptor)
                                        : hashing.folder.open(entry.path, entry.links);
  if (!file.is_open()) {
    entry.failure = Failure::from_errno();
    return;
  }
  attempt([&] {
    const auto tick = [&hashing](uint64_t bytes) {
      hashing.progress.advance(bytes);
      if (hashing.rate_limit != nullptr) hashing.rate_limit->wait_for(bytes, hashing.progress);
    };
    reader_.emplace(std::move(file), entry.path,
                    os::Reader::Settings{tick, hashing.from_disk, hashing.checks_stamps});
  });
  if (!reader_ || reader_->status().type == entry.type) return;
  entry.failure = {Failure::changed};
  reader_.reset();
}

size_t EntryReader::read(uint8_t* buffer, size_t size) {
  size_t count = 0;
  if (reader_) attempt([&] { count = reader_->read(buffer, size); });
  return count;
}

void EntryReader::end_at(uint64_t size) {
  if (reader_) attempt([&] { reader_->end_at(size); });
}

void finish_entry(Entry& entry, const Hashing& hashing) {
  if (entry.failure) entry.digest.clear();
  if (hashing.counts_files) hashing.progress.advance(0, 1);
}

// On the CPU, a batch stays in the second-level cache.
SmallFiles::Limits SmallFiles::limits(const runtime::Options& options) {
  return options.is_wide() ? Limits{size_t{64} << 20, 16384} : Limits{size_t{256} << 10, 128};
}

SmallFiles::SmallFiles(const Hashing& hashing, size_t file_size)
    : hashing_(hashing),
      options_(hashing.options.for_worker()),
      limits_(limits(options_)),
      file_size_(file_size) {}

void SmallFiles::add(Entry& entry) {
  if (buffer_.size() == 0) buffer_ = runtime::Buffer(limits_.bytes + file_size_, options_);
  uint8_t* const room = buffer_.data() + used_;
  EntryReader file(entry, hashing_);
  const size_t size = file.read(room, file_size_);

  if (!file.ended()) {
    // It has grown since it was listed, or it lies under /proc and stated a size of 0.
    hash::Hasher hasher(hashing_.algorithm, options_);
    hasher.update({room, size});
    while (!file.ended()) hasher.update({room, file.read(room, file_size_)});
    hasher.finish(room_in(entry.digest, hashing_.digest_size), hashing_.digest_size);
    return finish_entry(entry, hashing_);
  }
  if (entry.failure) return finish_entry(entry, hashing_);

  entries_.push_back(&entry);
  contents_.push_back({room, size});
  used_ += size;
  if (used_ + entries_.size() * hashing_.digest_size >= limits_.bytes ||
      entries_.size() == limits_.files) {
    flush();
  }
}

void SmallFiles::flush() {
  if (entries_.empty()) return;
  const size_t size = hashing_.algorithm.digest_size;
  hash::hash_batch(hashing_.algorithm, Messages::spans(contents_.data(), contents_.size()),
                   room_in(digests_, entries_.size() * size), options_);
  for (size_t i = 0; i < entries_.size(); ++i) {
    entries_[i]->digest.assign(digests_, i * size, size);
    finish_entry(*entries_[i], hashing_);
  }
  entries_.clear();
  contents_.clear();
  used_ = 0;
}

}  // namespace manylane::scan
