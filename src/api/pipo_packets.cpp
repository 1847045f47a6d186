#include "api/batches.hpp"
#include "api/packet_overlap.hpp"
#include "api/pipo.hpp"
#include "cipher/cmac.hpp"
#include "cipher/packets.hpp"
#include "runtime/pipo.hpp"

namespace manylane::api {
namespace {

Messages one_for_each(const manylane_batch& batch, size_t count, const char* name,
                      const runtime::Options& options) {
  if (batch.count != count) {
    refuse_argument(std::string(name) + ": there are " + std::to_string(batch.count) + " for " +
                    std::to_string(count) + " packets");
  }
  return checked_batch(&batch, name, options);
}

// The OR of their sizes.
size_t checked_key_sizes(const Messages& keys, const runtime::Options& options) {
  if (keys.count == 0) return 0;
  if (keys.layout == Layout::strided) {
    cipher::require_key_size(keys.length, "each key");
    return keys.length;
  }
  if (options.on_device()) refuse_argument("keys: in GPU memory they must be strided");
  size_t sizes = 0;
  for (size_t i = 0; i < keys.count; ++i) {
    const size_t size = keys[i].size;
    if (size != pipo::kShortKeySize && size != pipo::kLongKeySize) {
      cipher::require_key_size(size, "key " + std::to_string(i));
    }
    sizes |= size;
  }
  return sizes;
}

void require_room(const PipoPacketJob& job, const runtime::Options& options) {
  const Messages& outputs = job.outputs;
  if (outputs.layout == Layout::strided && outputs.stride < outputs.length) {
    refuse_argument("outputs: they overlap, since the stride is less than the length");
  }
  const bool uniform = outputs.layout == Layout::strided && job.inputs.layout == Layout::strided;
  if (options.on_device() && !uniform) return;
  for (size_t i = 0; i < (uniform ? 1 : outputs.count); ++i) {
    const Bytes input = job.inputs[i];
    const Bytes room = outputs[i];
    const size_t needed = job.result_size(input.size);
    if (room.size < needed) {
      refuse_argument("outputs: string " + std::to_string(i) + " has room for " +
                      std::to_string(room.size) + " bytes, but needs " + std::to_string(needed));
    }
    if (room.data != input.data && overlap({room.data, needed}, input)) {
      refuse_argument("outputs: string " + std::to_string(i) +
                      " overlaps its input without starting where that does");
    }
  }
}

void require_counters(const Messages& counters, const runtime::Options& options) {
  const bool is_strided = counters.layout == Layout::strided;
  if (options.on_device() && !is_strided) {
    refuse_argument("nonces: in GPU memory, those of CTR must be strided");
  }
  for (size_t i = 0; i < (is_strided ? lesser<size_t>(counters.count, 1) : counters.count); ++i) {
    if (counters[i].size == pipo::kBlockSize) continue;
    refuse_argument("nonces: that of packet " + std::to_string(i) + " has " +
                    std::to_string(counters[i].size) + " bytes, but CTR's first counter has 8");
  }
}

// A field that the mode would ignore may hold what its caller believes to be protected.
void refuse_unused_fields(const manylane_packets& packets, PacketMode mode, bool decrypt) {
  if (mode == PacketMode::ctr && (packets.associated.count != 0 || packets.tag_size != 0)) {
    refuse_argument("CTR authenticates nothing, so it takes no associated data or tag size");
  }
  if (mode != PacketMode::cmac) return;
  if (packets.nonces.count != 0 || packets.associated.count != 0) {
    refuse_argument("CMAC takes no nonces or associated data: make them part of the inputs");
  }
  if (decrypt && packets.outputs.count != 0) {
    refuse_argument("outputs: checking tags gives only verdicts");
  }
}

// `tags` are those that CMAC is to check.
PipoPacketJob checked_job(const manylane_packets& packets, PacketMode mode, bool decrypt,
                          const manylane_batch* tags, uint8_t* verdicts,
                          const runtime::Options& options) {
  refuse_unused_fields(packets, mode, decrypt);
  PipoPacketJob job{
      .decrypt = decrypt, .mode = mode, .key_indices = packets.key_indices, .verdicts = verdicts};
  if (packets.tag_size != 0) job.tag_size = packets.tag_size;
  cipher::require_pipo_tag_size(job.tag_size);
  if (mode == PacketMode::ctr) job.tag_size = 0;

  job.inputs = checked_batch(&packets.inputs, "inputs", options);
  const size_t count = job.inputs.count;
  if (packets.key_indices == nullptr && count != 0) {
    job.keys = one_for_each(packets.keys, count, "keys", options);
  } else {
    job.keys = checked_batch(&packets.keys, "keys", options);
    require_buffer(packets.key_indices, count, "key_indices", options);
    if (reinterpret_cast<uintptr_t>(packets.key_indices) % alignof(uint32_t) != 0) {
      refuse_argument("key_indices: they are not aligned for their type");
    }
  }
  job.key_sizes = checked_key_sizes(job.keys, options);
  require_buffer(verdicts, count, "verdicts", options);
  job.nonces = job.associated = job.outputs = {.count = count};
  if (mode != PacketMode::cmac) job.nonces = one_for_each(packets.nonces, count, "nonces", options);
  if (mode == PacketMode::ctr) require_counters(job.nonces, options);
  if (packets.associated.count != 0) {
    job.associated = one_for_each(packets.associated, count, "associated", options);
  }
  if (mode == PacketMode::cmac && decrypt) {
    job.nonces = one_for_each(required(tags, "tags"), count, "tags", options);
    require_apart(job.nonces, "tags", {verdicts, count}, options);
  } else {
    job.outputs = one_for_each(packets.outputs, count, "outputs", options);
  }
  if (count == 0) return job;
  require_room(job, options);
  refuse_overlaps(job, options);
  return job;
}

void refuse_repeated_nonces(const PipoPacketJob& job, const runtime::Options& options) {
  if (job.decrypt || job.mode == PacketMode::cmac || options.has(MANYLANE_UNCHECKED_NONCES)) return;
  const std::optional<size_t> repeat = runtime::first_repeated_nonce(job, options);
  if (!repeat) return;
  refuse_argument("nonces: packet " + std::to_string(*repeat) +
                  (job.mode == PacketMode::ctr
                       ? " repeats the key and a counter of an earlier packet, which would leak "
                         "both plaintexts; a packet uses one counter for each 8 bytes, so space "
                         "the first counters further apart"
                       : " repeats the key and nonce of an earlier packet, which would leak both "
                         "plaintexts; give each packet its own nonce"));
}

manylane_status run_packets(const manylane_packets* packets, PacketMode mode, bool decrypt,
                            const manylane_batch* tags, uint8_t* verdicts,
                            const manylane_options* handle) {
  return guarded([&] {
    const runtime::Options options = resolve(handle);
    const PipoPacketJob job =
        checked_job(required(packets, "packets"), mode, decrypt, tags, verdicts, options);
    refuse_repeated_nonces(job, options);
    cipher::run_packets(job, options);
  });
}

}  // namespace
}  // namespace manylane::api

using manylane::PacketMode;

manylane_status manylane_pipo_encrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                            const manylane_options* options) {
  return manylane::api::run_packets(packets, PacketMode::eax, false, nullptr, verdicts, options);
}

manylane_status manylane_pipo_decrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                            const manylane_options* options) {
  return manylane::api::run_packets(packets, PacketMode::eax, true, nullptr, verdicts, options);
}

manylane_status manylane_pipo_ctr_encrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                                const manylane_options* options) {
  return manylane::api::run_packets(packets, PacketMode::ctr, false, nullptr, verdicts, options);
}

manylane_status manylane_pipo_ctr_decrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                                const manylane_options* options) {
  return manylane::api::run_packets(packets, PacketMode::ctr, true, nullptr, verdicts, options);
}

manylane_status manylane_pipo_cmac_batch(const manylane_packets* packets, uint8_t* verdicts,
                                         const manylane_options* options) {
  return manylane::api::run_packets(packets, PacketMode::cmac, false, nullptr, verdicts, options);
}

manylane_status manylane_pipo_cmac_verify_batch(const manylane_packets* packets,
                                                const manylane_batch* tags, uint8_t* verdicts,
                                                const manylane_options* options) {
  return manylane::api::run_packets(packets, PacketMode::cmac, true, tags, verdicts, options);
}
