// Algorithms, hashers and batches. A handle travels as a long.
#include <algorithm>

#include "binding.hpp"

namespace manylane::jni {
namespace {

// An array is copied for a hasher in pieces that stay in the cache.
constexpr jint kPieceSize = 8 << 10;

manylane_algorithm* algorithm_at(jlong address) {
  return reinterpret_cast<manylane_algorithm*>(address);
}

manylane_hasher* hasher_at(jlong address) { return reinterpret_cast<manylane_hasher*>(address); }

jlong new_algorithm(JNIEnv* env, jstring name, jint length, jbyteArray key, jbyteArray custom) {
  const Memory key_bytes(env, key);
  const Memory custom_bytes(env, custom);
  const manylane_parameters parameters{.length = static_cast<size_t>(length),
                                       .key = key_bytes.span(),
                                       .custom = custom_bytes.span()};
  manylane_algorithm* algorithm = nullptr;
  check(manylane_algorithm_new(text_of(env, name).c_str(), &parameters, &algorithm));
  return reinterpret_cast<jlong>(algorithm);
}

void free_algorithm(JNIEnv*, jlong algorithm) { manylane_algorithm_free(algorithm_at(algorithm)); }

jstring algorithm_name(JNIEnv* env, jlong algorithm) {
  return env->NewStringUTF(manylane_algorithm_name(algorithm_at(algorithm)));
}

template <auto property>
jint algorithm_number(JNIEnv*, jlong algorithm) {
  return static_cast<jint>(property(algorithm_at(algorithm)));
}

void hash_message(JNIEnv* env, jlong algorithm, jbyteArray data, jint size, jbyteArray digest,
                  jobject options) {
  const Memory message(env, data, 0, size);
  const Memory output(env, digest, Memory::kWrite);
  check(manylane_hash(algorithm_at(algorithm), message.data(), message.size(), output.data(),
                      output.size(), options_of(env, options).get()));
  output.store();
}

void hash_batch(JNIEnv* env, jlong algorithm, jobject keys, jobject messages, jobject digests,
                jobject options) {
  const Batch inputs(env, messages);
  const Batch results(env, digests, Memory::kWrite);
  const Memory& output = results.memory();
  const Options given = options_of(env, options);
  if (keys == nullptr) {
    check(manylane_hash_batch(algorithm_at(algorithm), inputs.get(), output.data(), output.size(),
                              given.get()));
  } else {
    check(manylane_mac_batch(algorithm_at(algorithm), Batch(env, keys).get(), inputs.get(),
                             output.data(), output.size(), given.get()));
  }
  output.store();
}

void pbkdf2_batch(JNIEnv* env, jlong algorithm, jobject passwords, jobject salts, jint iterations,
                  jobject keys, jobject options) {
  const Batch results(env, keys, Memory::kWrite);
  const Memory& output = results.memory();
  check(manylane_pbkdf2_batch(algorithm_at(algorithm), Batch(env, passwords).get(),
                              Batch(env, salts).get(), iterations, output.data(), output.size(),
                              options_of(env, options).get()));
  output.store();
}

jlong new_hasher(JNIEnv* env, jlong algorithm, jobject options) {
  manylane_hasher* hasher = nullptr;
  check(manylane_hasher_new(algorithm_at(algorithm), options_of(env, options).get(), &hasher));
  return reinterpret_cast<jlong>(hasher);
}

void free_hasher(JNIEnv*, jlong hasher) { manylane_hasher_free(hasher_at(hasher)); }

// The next three take the hasher's owner only so that it stays reachable until they return.

jlong copy_hasher(JNIEnv*, jobject /*owner*/, jlong hasher) {
  manylane_hasher* copy = nullptr;
  check(manylane_hasher_copy(hasher_at(hasher), &copy));
  return reinterpret_cast<jlong>(copy);
}

void update_hasher(JNIEnv* env, jobject /*owner*/, jlong hasher, jobject base, jint offset,
                   jint size) {
  const auto absorb = [&](const Memory& piece) {
    check(manylane_hasher_update(hasher_at(hasher), piece.data(), piece.size()));
  };
  if (!is_array(env, base)) return absorb(Memory::of(env, base, offset, size));
  for (jint done = 0, part = 0; done < size; done += part) {
    part = std::min(size - done, kPieceSize);
    absorb(Memory(env, static_cast<jbyteArray>(base), offset + done, part));
  }
}

void finish_hasher(JNIEnv* env, jobject /*owner*/, jlong hasher, jbyteArray digest) {
  const Memory output(env, digest, Memory::kWrite);
  check(manylane_hasher_finish(hasher_at(hasher), output.data(), output.size()));
  output.store();
}

}  // namespace

std::vector<JNINativeMethod> hashing_methods() {
  return {method<new_algorithm>("newAlgorithm", "(" J_STRING "I[B[B)J"),
          method<free_algorithm>("freeAlgorithm", "(J)V"),
          method<algorithm_name>("name", "(J)" J_STRING),
          method<algorithm_number<manylane_algorithm_digest_size>>("digestSize", "(J)I"),
          method<algorithm_number<manylane_algorithm_block_size>>("blockSize", "(J)I"),
          method<algorithm_number<manylane_algorithm_traits>>("traits", "(J)I"),
          method<hash_message>("hash", "(J[BI[B" J_OPTIONS ")V"),
          method<hash_batch>("hashBatch", "(J" J_BATCH J_BATCH J_BATCH J_OPTIONS ")V"),
          method<pbkdf2_batch>("pbkdf2Batch", "(J" J_BATCH J_BATCH "I" J_BATCH J_OPTIONS ")V"),
          method<new_hasher>("newHasher", "(J" J_OPTIONS ")J"),
          method<free_hasher>("freeHasher", "(J)V"),
          method<copy_hasher>("copyHasher", "(" J_HASHER "J)J"),
          method<update_hasher>("update", "(" J_HASHER "J" J_OBJECT "II)V"),
          method<finish_hasher>("finish", "(" J_HASHER "J[B)V")};
}

}  // namespace manylane::jni
