// Batches of PIPO packets.
#include <optional>

#include "binding.hpp"

namespace manylane::jni {
namespace {

// Java has checked that there is an index and a verdict for each input.
void crypt_packets(JNIEnv* env, jboolean encrypt, jobject keys, jintArray key_indices,
                   jobject nonces, jobject associated, jobject inputs, jobject outputs,
                   jint tag_size, jboolean check_nonces, jbyteArray verdicts, jobject options) {
  const Batch key_batch(env, keys);
  const Batch nonce_batch(env, nonces);
  const Batch input_batch(env, inputs);
  const Batch output_batch(env, outputs, Memory::kWrite);
  manylane_packets packets{.keys = *key_batch.get(),
                           .nonces = *nonce_batch.get(),
                           .inputs = *input_batch.get(),
                           .outputs = *output_batch.get(),
                           .tag_size = static_cast<size_t>(tag_size)};
  std::optional<Batch> associated_batch;
  if (associated != nullptr) packets.associated = *associated_batch.emplace(env, associated).get();
  std::vector<int32_t> indices;
  if (key_indices != nullptr) {
    indices = integers_of(env, key_indices);
    packets.key_indices = reinterpret_cast<const uint32_t*>(indices.data());
  }

  Options given = options_of(env, options);
  if (!check_nonces) given.flags(MANYLANE_UNCHECKED_NONCES);
  const Memory verdict_bytes(env, verdicts, Memory::kWrite);
  const auto run = encrypt ? manylane_pipo_encrypt_batch : manylane_pipo_decrypt_batch;
  check(run(&packets, verdict_bytes.data(), given.get()));
  output_batch.memory().store();
  verdict_bytes.store();
}

}  // namespace

std::vector<JNINativeMethod> packet_methods() {
  return {method<crypt_packets>(
      "cryptPackets", "(Z" J_BATCH "[I" J_BATCH J_BATCH J_BATCH J_BATCH "IZ[B" J_OPTIONS ")V")};
}

}  // namespace manylane::jni
