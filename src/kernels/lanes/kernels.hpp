// An instruction set's LaneKernels, from its lane types.
#pragma once

#include "kernels/lanes/chains.hpp"
#include "kernels/lanes/interleaved.hpp"
#include "kernels/lanes/keccak_core.hpp"
#include "kernels/lanes/lsh_core.hpp"
#include "kernels/lanes/schedule.hpp"
#include "kernels/slh_dsa/lanes.hpp"
#include "kernels/tables.hpp"

namespace manylane::lanes {

// All but the last messages, where those are too few for the lanes. Returns how many it hashed.
template <class Core>
[[gnu::noinline]] size_t hash_in_lanes(const HashJob& job, const MessageKernels& single) {
  Lockstep<Core> lockstep(job);
  if (job.messages.layout == Layout::interleaved) return hash_interleaved(job, lockstep, single);
  const size_t done = job.messages.layout == Layout::strided ? hash_strided(job, lockstep) : 0;
  if (job.messages.count - done < Core::kBreakEven) return done;
  hash_ragged(job, done, lockstep, single);
  return job.messages.count;
}

template <class Core>
[[gnu::noinline]] void hash(const HashJob& job, const MessageKernels& single) {
  static_assert(Core::kBreakEven <= kLanesOf<Core>);
  const auto hash_few = [&](const HashJob& few) {
    if constexpr (HasNarrower<Core>) {
      hash<typename Core::Narrower>(few, single);
    } else {
      serial::hash(few, single);
    }
  };
  const size_t count = job.messages.count;
  if (count < Core::kBreakEven) return hash_few(job);
  const size_t done = hash_in_lanes<Core>(job, single);
  if (done < count) hash_few(job.slice(done, count));
}

template <class Lanes32, class Lanes64, class Keccak = KeccakCore<Lanes64>>
struct Kernels {
  using Lsh256 = LshCore<Lanes32>;
  using Lsh512 = LshCore<Lanes64>;

  static void hash(const HashJob& job, const MessageKernels& single) {
    switch (job.scheme.primitive) {
      case Primitive::keccak: return lanes::hash<Keccak>(job, single);
      case Primitive::lsh256: return lanes::hash<Lsh256>(job, single);
      case Primitive::lsh512: return lanes::hash<Lsh512>(job, single);
    }
  }

  static void pbkdf2(const Pbkdf2Job& job, const MessageKernels& single) {
    switch (job.scheme.primitive) {
      case Primitive::keccak: return lanes::pbkdf2<Keccak>(job, single);
      case Primitive::lsh256: return lanes::pbkdf2<Lsh256>(job, single);
      case Primitive::lsh512: return lanes::pbkdf2<Lsh512>(job, single);
    }
  }

  static constexpr LaneKernels kTable = {{kLanesOf<Keccak>, kLanesOf<Lsh256>, kLanesOf<Lsh512>},
                                         hash,
                                         pbkdf2,
                                         slh_dsa::run_in_lanes<Keccak>};
};

}  // namespace manylane::lanes
