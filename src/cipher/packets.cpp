#include "cipher/packets.hpp"

#include "cipher/eax.hpp"
#include "primitives/pipo_blocks.hpp"
#include "runtime/pipo.hpp"
#include "runtime/placement.hpp"
#include "support/declassify.hpp"
#include "support/secret.hpp"

namespace manylane::cipher {
namespace {

void in_pieces(Bytes data, runtime::Progress& progress, FunctionRef<void(Bytes)> absorb) {
  constexpr size_t kPieceSize = size_t{128} << 10;
  while (data.size != 0) {
    const Bytes piece = runtime::take(data, lesser(data.size, kPieceSize));
    absorb(piece);
    progress.advance(piece.size);
  }
}

uint8_t* output_of(const PipoPacketJob& job, size_t packet) {
  return const_cast<uint8_t*>(job.outputs[packet].data);
}

// It is counted beforehand, since a packet in place must not be cancelled half way.
bool run_long_ctr(const PipoPacketJob& job, size_t packet, const runtime::Options& serial,
                  runtime::Progress& progress) {
  progress.advance(job.inputs[packet].size);
  const uint64_t counter = pipo::reverse_bytes(pipo::load_block(job.nonces[packet].data));
  PipoKey(job.key_of(packet), serial)
      .run(PipoJob::Operation::ctr, job.inputs[packet], output_of(job, packet), counter);
  return true;
}

bool run_long_cmac(const PipoPacketJob& job, size_t packet, const runtime::Options& serial,
                   runtime::Progress& progress) {
  Cmac cmac(job.key_of(packet), serial);
  in_pieces(job.inputs[packet], progress, [&](Bytes piece) { cmac.update(piece); });
  if (!job.decrypt) {
    cmac.finish(output_of(job, packet), job.tag_size);
    return true;
  }
  uint8_t tag[pipo::kBlockSize];
  cmac.finish(tag, job.tag_size);
  const Bytes given = job.nonces[packet];
  const bool right =
      given.size == job.tag_size && equal_in_constant_time(tag, given.data, given.size);
  wipe(tag, sizeof tag);
  return declassified(right);
}

bool run_long_eax(const PipoPacketJob& job, size_t packet, const runtime::Options& serial,
                  runtime::Progress& progress) {
  Eax eax(job.key_of(packet), job.nonces[packet], serial);
  const auto authenticate = [&](Bytes piece) { eax.authenticate(piece); };
  in_pieces(job.associated[packet], progress, [&](Bytes piece) { eax.associate(piece); });

  Bytes input = job.inputs[packet];
  uint8_t* const output = output_of(job, packet);
  if (job.decrypt) {
    const Bytes ciphertext = runtime::take(input, input.size - job.tag_size);
    in_pieces(ciphertext, progress, authenticate);
    const bool right = eax.has_tag(input);
    if (right) eax.apply_keystream(ciphertext, output);
    if (!right && !job.is_in_place(packet)) wipe(output, ciphertext.size);
    return right;
  }
  eax.apply_keystream(input, output);
  try {
    in_pieces({output, input.size}, progress, authenticate);
  } catch (...) {
    if (job.is_in_place(packet)) eax.apply_keystream(input, output);
    throw;
  }
  eax.finish(output + input.size, job.tag_size);
  return true;
}

bool run_long_packet(const PipoPacketJob& job, size_t packet, const CpuBackend& cpu,
                     runtime::Progress& progress) {
  const runtime::Options serial{.backend = {runtime::Backend::Kind::cpu, &cpu}, .threads = 1};
  switch (job.mode) {
    case PacketMode::ctr: return run_long_ctr(job, packet, serial, progress);
    case PacketMode::cmac: return run_long_cmac(job, packet, serial, progress);
    default: return run_long_eax(job, packet, serial, progress);
  }
}

}  // namespace

void run_packets(const PipoPacketJob& job, const runtime::Options& options) {
  runtime::run(job, run_long_packet, options);
}

}  // namespace manylane::cipher
