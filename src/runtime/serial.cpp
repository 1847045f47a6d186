#include "runtime/serial.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "runtime/placement.hpp"
#include "runtime/progress.hpp"

namespace manylane::runtime {
namespace {

size_t used_state_size(const Scheme& scheme) {
  return scheme.primitive == Primitive::keccak ? sizeof(State) : scheme.block_size / 2;
}

}  // namespace

void SerialHash::absorb_blocks(Bytes data, const Options& options) {
  if (!options.needs_gpu()) {
    return options.backend.cpu->single->absorb(scheme_, state_, data.data,
                                               data.size / scheme_.block_size);
  }
  const Buffer end(sizeof(State), options);
  run(KeyedJob{{.scheme = scheme_,
                .start = state_,
                .messages = Messages::one(data.data, data.size),
                .ends = end.data<State>()}},
      options.quiet());
  copy(&state_, end.data(), sizeof(State), options);
}

bool SerialHash::top_up(Bytes& data, const Options& options) {
  if (position_ == 0) return false;
  const Bytes front = take(data, std::min(data.size, scheme_.block_size - position_));
  fetch(block_ + position_, front, options);
  position_ += front.size;
  return position_ == scheme_.block_size;
}

void SerialHash::absorb_block(const Options& options) {
  if (options.needs_gpu()) {
    absorb_blocks({block_, scheme_.block_size}, for_host_memory(options));
  } else {
    options.backend.cpu->single->absorb(scheme_, state_, block_, 1);
  }
  position_ = 0;
}

void SerialHash::absorb(Bytes data, const Options& options) {
  if (top_up(data, options)) absorb_block(options);
  if (options.progress != nullptr && data.size >= kWatchedSize) {
    const size_t step = kWatchedSize - kWatchedSize % scheme_.block_size;
    for (Progress progress(options, data.size); data.size >= step; progress.advance(step)) {
      absorb_blocks(take(data, step), options);
    }
  }
  if (data.size >= scheme_.block_size) {
    absorb_blocks(take(data, data.size - data.size % scheme_.block_size), options);
  }
  fetch(block_, data, options);
  position_ += data.size;
}

void SerialHash::fill_block(const Options& options) {
  if (position_ == 0) return;
  std::memset(block_ + position_, 0, scheme_.block_size - position_);
  absorb_block(options);
}

void SerialHash::finish(const Suffix& suffix, uint8_t* digest, size_t size,
                        const Options& options) const {
  if (size < kWatchedSize || options.needs_gpu()) {
    return hash_one(scheme_, state_, {block_, position_}, suffix, digest, size, options.secret,
                    for_host_memory(options));
  }
  SerialHash sponge = *this;
  sponge.pad(suffix, options);
  sponge.squeeze(digest, size, options);
}

void SerialHash::pad(const Suffix& suffix, const Options& options) {
  absorb({suffix.bytes, suffix.size}, for_host_memory(options));
  serial::add_padding(scheme_, block_, position_);
  absorb_block(options);
  std::memset(block_, 0, scheme_.block_size);  // from now on, absorbing it squeezes
}

void SerialHash::squeeze(uint8_t* output, size_t size, const Options& options) {
  const size_t piece_size = options.needs_gpu() ? scheme_.block_size : kWatchedSize;
  Progress progress(size > piece_size ? options : options.quiet(), size);
  for (size_t done = 0, reported = 0; done < size;) {
    if (position_ == scheme_.block_size) absorb_block(options);
    const size_t length = std::min(size - done, scheme_.block_size - position_);
    std::memcpy(output + done, reinterpret_cast<const uint8_t*>(&state_) + position_, length);
    position_ += length;
    done += length;
    if (done - reported < piece_size) continue;
    progress.advance(done - reported);
    reported = done;
  }
}

void SerialHash::pack(Packer& saved) const {
  saved.append(&state_, used_state_size(scheme_)).append_counted(block_, position_);
}

void SerialHash::unpack(Unpacker& saved, std::optional<uint64_t> input_size) {
  const std::string_view state = saved.take(used_state_size(scheme_));
  const std::string_view tail = saved.take(saved.number());
  saved.require(tail.size() == input_size.value_or(tail.size()) % scheme_.block_size,
                "its last block does not fit the size of its message");
  saved.require(input_size != tail.size() || std::memcmp(&state_, state.data(), state.size()) == 0,
                "its state has changed before the first whole block");
  std::memcpy(&state_, state.data(), state.size());
  std::memcpy(block_, tail.data(), tail.size());
  position_ = tail.size();
}

void SerialHash::pack_squeezing(Packer& saved) const {
  saved.append(&state_, sizeof state_) << position_;
}

void SerialHash::unpack_squeezing(Unpacker& saved) {
  state_ = load<State>(saved.take(sizeof state_).data());
  position_ = saved.number();
  saved.require(position_ <= scheme_.block_size, "its position is past the end of a block");
  std::memset(block_, 0, scheme_.block_size);
}

void SerialHash::absorb_many(std::span<SerialHash* const> hashes, std::span<const Bytes> data,
                             const Options& options) {
  if (hashes.empty()) return;
  const Scheme scheme = hashes[0]->scheme_;
  const Buffer buffer(hashes.size() * sizeof(State), options);
  State* const states = buffer.data<State>();
  std::vector<SerialHash*> owners;
  std::vector<Bytes> blocks;
  const auto enlist = [&](SerialHash* hash, Bytes whole_blocks) {
    states[owners.size()] = hash->state_;
    owners.push_back(hash);
    blocks.push_back(whole_blocks);
    hash->position_ = 0;
  };
  const auto run_enlisted = [&] {
    run_listed({.scheme = scheme, .starts = states, .ends = states}, blocks, options);
    for (size_t i = 0; i < owners.size(); ++i) owners[i]->state_ = states[i];
    owners.clear();
    blocks.clear();
  };

  std::vector<Bytes> rest(data.begin(), data.end());
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (hashes[i]->top_up(rest[i], options)) {
      enlist(hashes[i], {hashes[i]->block_, scheme.block_size});
    }
  }
  run_enlisted();
  for (size_t i = 0; i < hashes.size(); ++i) {
    const size_t size = rest[i].size - rest[i].size % scheme.block_size;
    if (size != 0) enlist(hashes[i], take(rest[i], size));
  }
  run_enlisted();
  for (size_t i = 0; i < hashes.size(); ++i) hashes[i]->absorb(rest[i], options);
}

void SerialHash::finish_many(std::span<const SerialHash* const> hashes, const Suffix& suffix,
                             uint8_t* digests, size_t digest_size, const Options& options) {
  if (hashes.empty() || digest_size == 0) return;
  const Buffer states(hashes.size() * sizeof(State), options);
  std::vector<Bytes> rests(hashes.size());
  for (size_t i = 0; i < hashes.size(); ++i) {
    states.data<State>()[i] = hashes[i]->state_;
    rests[i] = {hashes[i]->block_, hashes[i]->position_};
  }
  run_listed({.scheme = hashes[0]->scheme_,
              .starts = states.data<State>(),
              .suffix = suffix,
              .digests = digests,
              .digest_size = digest_size},
             rests, options);
}

void hash_one_in_general(const HashJob& job, const Options& options) {
  if (job.digest_size == 0) return;
  if (options.needs_gpu()) return run(job, options);
  SerialHash hash(job.scheme, job.start);
  hash.absorb(job.messages[0], options);
  hash.finish(job.suffix, job.digests, job.digest_size, options);
}

}  // namespace manylane::runtime
