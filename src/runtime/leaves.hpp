// Schedules the leaves of trees, which are cut from their messages' buffers at options.place.
#pragma once

#include <span>

#include "runtime/buffer.hpp"
#include "runtime/progress.hpp"

namespace manylane::runtime {

struct Leaves {
  Messages messages;  // interleaved, or as Messages::chunks cuts them
  uint8_t* digests;
};

// Runs a Keccak job on the leaves of many trees, which all have one length. Those that would not
// fill the processor by themselves share the lanes, or a launch.
void run_on_leaves(HashJob job, std::span<const Leaves> trees, const Options& options);

// For one tree whose next step is serial. `compute` does the job's messages from `begin` up to
// `end`, at least once. `consume` takes its results in order and in host memory, while later ones
// are computed.
void run_leaves_in_order(const HashJob& job, Progress& progress, const Options& options,
                         FunctionRef<Buffer(size_t begin, size_t end, const Options&)> compute,
                         FunctionRef<void(Bytes)> consume);

}  // namespace manylane::runtime
