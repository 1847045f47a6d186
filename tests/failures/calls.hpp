// One use of each part of the C API. None allocates or reads on its own account.
#pragma once

#include <manylane/arrow.h>

#include <cstring>

#include "tests/failures/scene.hpp"

namespace manylane::test {

// Frees a handle, which a call that failed must have left NULL.
template <class T, void (*release)(T*)>
struct Handle {
  Handle() = default;
  Handle(const Handle&) = delete;
  ~Handle() { release(get); }
  T* get = nullptr;
};

using AlgorithmHandle = Handle<manylane_algorithm, manylane_algorithm_free>;
using HasherHandle = Handle<manylane_hasher, manylane_hasher_free>;
using BytesHandle = Handle<manylane_bytes, manylane_bytes_free>;
using ReportHandle = Handle<manylane_report, manylane_report_free>;

#define TRY(call) \
  if (const manylane_status status = (call); status != MANYLANE_OK) return status

inline manylane_status hash_batch(Scene& s, const char* name, size_t count) {
  AlgorithmHandle algorithm;
  TRY(manylane_algorithm_new(name, nullptr, &algorithm.get));
  const manylane_batch messages = s.rows(count, Scene::kSize / count);
  const manylane_batch keys = s.rows(count, 300);
  if ((manylane_algorithm_traits(algorithm.get) & MANYLANE_TRAIT_KEYED) != 0) {
    return manylane_mac_batch(algorithm.get, &keys, &messages, s.output.data(), 32 * count,
                              s.options);
  }
  return manylane_hash_batch(algorithm.get, &messages, s.output.data(), 32 * count, s.options);
}

inline manylane_status stream(Scene& s, const char* name, bool keyed = false) {
  const manylane_parameters with_key = {.key = {s.key.data(), s.key.size()}};
  AlgorithmHandle algorithm;
  HasherHandle hasher;
  HasherHandle copy;
  TRY(manylane_algorithm_new(name, keyed ? &with_key : nullptr, &algorithm.get));
  TRY(manylane_hasher_new(algorithm.get, s.options, &hasher.get));
  TRY(manylane_hasher_update(hasher.get, s.data.data(), 10'001));
  TRY(manylane_hasher_copy(hasher.get, &copy.get));
  TRY(manylane_hasher_update(copy.get, s.data.data(), Scene::kSize));
  return manylane_hasher_finish(copy.get, s.output.data(), 32);
}

inline manylane_status prefixed_batch(Scene& s, const char* name, size_t prefix_count) {
  AlgorithmHandle algorithm;
  TRY(manylane_algorithm_new(name, nullptr, &algorithm.get));
  const manylane_batch prefixes = s.rows(prefix_count, 40'000 / prefix_count);
  const manylane_batch messages = s.rows(4, 9000);
  if ((manylane_algorithm_traits(algorithm.get) & MANYLANE_TRAIT_KEYED) != 0) {
    return manylane_mac_batch_prefixed(algorithm.get, &messages, &prefixes, &messages,
                                       s.output.data(), 4 * 32, s.options);
  }
  return manylane_hash_batch_prefixed(algorithm.get, &prefixes, &messages, s.output.data(), 4 * 32,
                                      s.options);
}

inline manylane_status hash_arrays(Scene& s) {
  AlgorithmHandle algorithm;
  TRY(manylane_algorithm_new("kt128", nullptr, &algorithm.get));
  const uint64_t shape[] = {100, 200};
  const manylane_array arrays[] = {{{"/b", 2}, "float32", shape, 2, {s.data.data(), 80'000}},
                                   {{"/a", 2}, "int8", shape, 1, {s.data.data(), 100}}};
  return manylane_hash_arrays(algorithm.get, arrays, 2, s.output.data(), 32, s.options);
}

inline manylane_status save_and_resume(Scene& s, const char* name) {
  AlgorithmHandle algorithm, saved_algorithm;
  HasherHandle hasher, resumed;
  BytesHandle saved;
  TRY(manylane_algorithm_new(name, nullptr, &algorithm.get));
  TRY(manylane_hasher_new(algorithm.get, s.options, &hasher.get));
  TRY(manylane_hasher_update(hasher.get, s.data.data(), 20'001));
  TRY(manylane_hasher_save(hasher.get, &saved.get));
  TRY(manylane_hasher_resume(manylane_bytes_data(saved.get), manylane_bytes_size(saved.get),
                             s.options, &resumed.get));
  TRY(manylane_hasher_algorithm(resumed.get, &saved_algorithm.get));
  return manylane_hasher_finish(resumed.get, s.output.data(), 32);
}

inline manylane_status pbkdf2(Scene& s) {
  AlgorithmHandle hash;
  TRY(manylane_algorithm_new("lsh-512-256", nullptr, &hash.get));
  const manylane_batch passwords = s.rows(20, 300);
  const manylane_batch salts = s.rows(20, 16);
  return manylane_pbkdf2_batch(hash.get, &passwords, &salts, 5, s.output.data(), 800, s.options);
}

inline manylane_status derive_keys(Scene& s) {
  AlgorithmHandle hash;
  TRY(manylane_algorithm_new("lsh-256-256", nullptr, &hash.get));
  const manylane_batch keys = s.rows(20, 300);
  const manylane_kbkdf_parameters long_label = {{s.data.data(), 200}};
  uint8_t first[800] = {};
  uint8_t second[800];
  const manylane_batch derived = manylane_batch_strided(first, 40, 40, 20);
  TRY(manylane_hkdf_batch(hash.get, &keys, &keys, &keys, 40, first, 800, s.options));
  TRY(manylane_hkdf_expand_batch(hash.get, &derived, &keys, 40, second, 800, s.options));
  TRY(manylane_kbkdf_batch(hash.get, &long_label, &keys, &keys, 40, first, 800, s.options));
  return manylane_kbkdf(hash.get, nullptr, first, 800, second, 800, s.output.data(), 800,
                        s.options);
}

template <manylane_drbg_kind kind>
manylane_status random_bits(Scene& s) {
  AlgorithmHandle hash;
  Handle<manylane_drbg, manylane_drbg_free> drbg;
  const manylane_drbg_seed seed = {{s.data.data(), 48}};
  TRY(manylane_algorithm_new("lsh-256-256", nullptr, &hash.get));
  TRY(manylane_drbg_new(kind, hash.get, &seed, s.options, &drbg.get));
  TRY(manylane_drbg_reseed(drbg.get, s.key.data(), 32, nullptr, 0));
  return manylane_drbg_generate(drbg.get, "x", 1, s.output.data(), 66'000);
}

inline manylane_status selftest(Scene& s) { return manylane_selftest(s.options); }

inline manylane_status hash_file(Scene& s, const char* name) {
  AlgorithmHandle algorithm;
  TRY(manylane_algorithm_new(name, nullptr, &algorithm.get));
  return manylane_hash_file(algorithm.get, s.file.c_str(), s.output.data(), 32, s.options);
}

// What the callbacks saw: the first failure, or else a sum over the results.
struct Findings {
  manylane_status status = MANYLANE_OK;
  uint8_t sum[32] = {};

  manylane_status report(Scene& s) const {
    if (status == MANYLANE_OK) std::memcpy(s.output.data(), sum, sizeof sum);
    return status;
  }
};

inline manylane_status hash_folder(Scene& s) {
  AlgorithmHandle algorithm;
  TRY(manylane_algorithm_new("lsh-256-256", nullptr, &algorithm.get));
  const auto collect = [](void* user, const manylane_file_result* result) {
    Findings& findings = *static_cast<Findings*>(user);
    if (findings.status == MANYLANE_OK) findings.status = result->status;
    for (size_t i = 0; result->digest != nullptr && i < 32; ++i)
      findings.sum[i] += result->digest[i];
    return 0;
  };
  Findings findings;
  const char* path = s.tree.c_str();
  TRY(manylane_hash_files(algorithm.get, &path, 1, MANYLANE_FILES_RECURSIVE, collect, &findings,
                          s.options));
  return findings.report(s);
}

inline manylane_status status_of_unreadable(int os_error) {
  return os_error == EIO ? MANYLANE_ERROR_IO : MANYLANE_ERROR_MEMORY;
}

inline manylane_status check_list(Scene& s) {
  const auto collect = [](void* user, const manylane_check_result* result) {
    Findings& findings = *static_cast<Findings*>(user);
    if (result->verdict == MANYLANE_VERDICT_UNREADABLE) {
      findings.status = status_of_unreadable(result->os_error);
    }
    ++findings.sum[result->verdict];
    return 0;
  };
  Findings findings;
  TRY(manylane_list_check(s.list.c_str(), nullptr, nullptr, 0, collect, &findings, s.options));
  return findings.report(s);
}

inline manylane_status read_key(Scene& s) {
  BytesHandle key;
  TRY(manylane_key_file_read(s.key_file.c_str(), &key.get));
  std::memcpy(s.output.data(), manylane_bytes_data(key.get), manylane_bytes_size(key.get));
  return MANYLANE_OK;
}

inline manylane_status seal(Scene& s) {
  ReportHandle report;
  return manylane_seal(s.tree.c_str(), s.target.c_str(), nullptr, s.key.data(), s.key.size(),
                       s.options, &report.get);
}

inline manylane_status verify(Scene& s) {
  ReportHandle report;
  BytesHandle json;
  TRY(manylane_verify(s.tree.c_str(), s.manifest.c_str(), nullptr, 0, s.options, &report.get));
  const manylane_finding* finding = manylane_report_finding(report.get, 0);
  if (finding != nullptr && finding->kind == MANYLANE_FINDING_UNREADABLE) {
    return status_of_unreadable(std::strstr(finding->detail, "output error") != nullptr ? EIO : 0);
  }
  TRY(manylane_report_json(report.get, &json.get));
  std::memcpy(s.output.data(), manylane_bytes_data(json.get), manylane_bytes_size(json.get));
  return MANYLANE_OK;
}

inline manylane_status seal_by_plan(Scene& s) {
  Handle<manylane_plan, manylane_plan_free> plan;
  TRY(manylane_plan_seal(s.tree.c_str(), s.target.c_str(), nullptr, nullptr, 0, s.options,
                         &plan.get));
  for (size_t i = 0; i < manylane_plan_task_count(plan.get); ++i) {
    BytesHandle task;
    BytesHandle record;
    TRY(manylane_plan_task(plan.get, i, &task.get));
    TRY(manylane_task_run(manylane_bytes_data(task.get), manylane_bytes_size(task.get), s.options,
                          &record.get));
    TRY(manylane_plan_add_record(plan.get, manylane_bytes_data(record.get),
                                 manylane_bytes_size(record.get)));
  }
  ReportHandle report;
  return manylane_plan_finish(plan.get, s.options, &report.get);
}

inline manylane_status list_line(Scene& s) {
  Handle<manylane_options, manylane_options_free> options;
  AlgorithmHandle algorithm;
  BytesHandle line;
  TRY(manylane_options_new(&options.get));
  TRY(manylane_algorithm_new("sha3-256", nullptr, &algorithm.get));
  TRY(manylane_list_line(algorithm.get, s.key.data(), 32, "odd\nname", MANYLANE_LIST_TAGGED,
                         &line.get));
  std::memcpy(s.output.data(), manylane_bytes_data(line.get), manylane_bytes_size(line.get));
  return MANYLANE_OK;
}

// A file that a failure left behind shows in the folder's listing.
inline manylane_status generate_key(Scene& s) {
  TRY(manylane_key_file_generate(s.new_key_file.c_str(), 32));
  return unlink(s.new_key_file.c_str()) == 0 ? MANYLANE_OK : MANYLANE_ERROR_INTERNAL;
}

inline manylane_pipo_parameters ctr(const Scene& s) {
  return {MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, {s.key.data(), 16}, {s.data.data(), 8}};
}

inline manylane_status pipo_ctr(Scene& s) {
  const manylane_pipo_parameters parameters = ctr(s);
  return manylane_pipo_crypt(&parameters, s.data.data(), Scene::kSize, s.output.data(),
                             Scene::kSize, nullptr, s.options);
}

inline manylane_status pipo_handles(Scene& s) {
  const manylane_pipo_parameters parameters = ctr(s);
  Handle<manylane_pipo, manylane_pipo_free> cipher;
  Handle<manylane_cmac, manylane_cmac_free> cmac, copy;
  Handle<manylane_eax, manylane_eax_free> eax;
  uint8_t text[100];
  TRY(manylane_pipo_new(&parameters, s.options, &cipher.get));
  TRY(manylane_pipo_update(cipher.get, s.data.data(), sizeof text, text, sizeof text, nullptr));
  TRY(manylane_cmac_new(s.key.data(), 16, s.options, &cmac.get));
  TRY(manylane_cmac_update(cmac.get, text, sizeof text));
  TRY(manylane_cmac_copy(cmac.get, &copy.get));
  TRY(manylane_cmac_finish(copy.get, text, 8));
  TRY(manylane_eax_new(s.key.data(), 32, s.data.data(), 12, s.options, &eax.get));
  TRY(manylane_eax_encrypt(eax.get, text, sizeof text, text));
  return manylane_eax_finish(eax.get, s.output.data(), 8);
}

inline manylane_status pipo_file(Scene& s) {
  const manylane_pipo_parameters parameters = ctr(s);
  const manylane_endpoint input = {s.file.c_str()};
  const manylane_endpoint output = {s.target.c_str()};
  return manylane_pipo_crypt_file(&parameters, &input, &output, nullptr, s.options);
}

inline manylane_status pipo_packets(Scene& s) {
  constexpr size_t kCount = 1000;
  uint8_t verdicts[kCount];
  const manylane_packets packets = {
      .keys = s.rows(kCount, 16),
      .nonces = s.rows(kCount, 12),
      .inputs = s.rows(kCount, 100),
      .outputs = manylane_batch_strided(s.output.data(), 108, 108, kCount)};
  return manylane_pipo_encrypt_batch(&packets, verdicts, s.options);
}

inline manylane_status ctr_and_cmac_packets(Scene& s) {
  constexpr size_t kCount = 5000;
  uint8_t verdicts[kCount];
  uint8_t results[kCount * 8] = {};
  const manylane_batch rows = manylane_batch_strided(results, 8, 8, kCount);
  manylane_packets packets = {.keys = manylane_batch_strided(s.key.data(), 16, 0, kCount),
                              .nonces = s.rows(kCount, 8),
                              .inputs = s.rows(kCount, 8),
                              .outputs = rows};
  TRY(manylane_pipo_ctr_encrypt_batch(&packets, verdicts, s.options));
  TRY(manylane_pipo_ctr_decrypt_batch(&packets, verdicts, s.options));
  packets.nonces = {};
  TRY(manylane_pipo_cmac_batch(&packets, verdicts, s.options));
  packets.outputs = {};
  return manylane_pipo_cmac_verify_batch(&packets, &rows, s.output.data(), s.options);
}

inline manylane_status decrypt(Scene& s) {
  return manylane_decrypt(s.key.data(), s.key.size(), s.sealed.data(), s.sealed.size(),
                          s.output.data(), Scene::kSize, s.options);
}

inline manylane_status crypt_file(Scene& s, decltype(manylane_encrypt_file) crypt,
                                  const std::string& path) {
  const manylane_endpoint input = {path.c_str()};
  const manylane_endpoint output = {s.target.c_str()};
  return crypt(s.key.data(), s.key.size(), &input, &output, s.options);
}

inline manylane_status sign_and_verify(Scene& s) {
  constexpr size_t kSignatureSize = 17088;
  const manylane_signing signing = {{s.data.data(), 200}, "sha3-256", 0, 1};
  Handle<manylane_private_key, manylane_private_key_free> key;
  Handle<manylane_public_key, manylane_public_key_free> public_key, read;
  BytesHandle pem;
  TRY(manylane_private_key_generate("slh-dsa-shake-128f", s.data.data(), 48, s.options, &key.get));
  TRY(manylane_private_key_public_key(key.get, &public_key.get));
  TRY(manylane_public_key_to_pem(public_key.get, &pem.get));
  TRY(manylane_public_key_from_pem(manylane_bytes_data(pem.get), manylane_bytes_size(pem.get),
                                   &read.get));
  uint8_t signature[kSignatureSize];
  TRY(manylane_slh_dsa_sign(key.get, &signing, "abc", 3, signature, kSignatureSize, s.options));
  const manylane_batch messages = manylane_batch_strided("abc", 3, 0, 2);
  const manylane_batch signatures = manylane_batch_strided(signature, kSignatureSize, 0, 2);
  return manylane_slh_dsa_verify_batch(read.get, &signing, &messages, &signatures, s.output.data(),
                                       s.options);
}

inline manylane_status merkle_log(Scene& s) {
  AlgorithmHandle hash;
  Handle<manylane_merkle, manylane_merkle_free> tree;
  BytesHandle proof;
  const manylane_batch entries = s.rows(5, 40);
  TRY(manylane_algorithm_new("sha3-256", nullptr, &hash.get));
  TRY(manylane_merkle_new(hash.get, 0, &tree.get));
  TRY(manylane_merkle_append(tree.get, &entries, s.options));
  TRY(manylane_merkle_append(tree.get, &entries, s.options));
  TRY(manylane_merkle_consistency_proof(tree.get, 5, &proof.get));
  return manylane_merkle_proofs(tree.get, 0, 10, &s.output[10], 10 * 4 * 32, s.output.data(),
                                s.options);
}

inline manylane_status hash_rows(Scene& s) {
  constexpr size_t kRows = 5000;  // enough for both threads
  const void* buffers[] = {nullptr, s.data.data()};
  const ArrowSchema binary{.format = "w:40"}, decimal{.format = "d:38,2"};
  const ArrowArray array{.length = kRows, .n_buffers = 2, .buffers = buffers};
  const ArrowArray* const chunk = &array;
  const manylane_arrow_column columns[] = {{"a rather long name", &binary, &chunk, 1},
                                           {nullptr, &decimal, &chunk, 1}};
  AlgorithmHandle hash;
  TRY(manylane_algorithm_new("sha3-256", nullptr, &hash.get));
  return manylane_hash_rows(hash.get, {}, columns, 2, s.output.data(), 32 * kRows, s.options);
}

inline manylane_status merkle_table(Scene& s) {
  Handle<manylane_merkle, manylane_merkle_free> tree;
  Handle<manylane_merkle, manylane_merkle_free> loaded;
  BytesHandle dump;
  BytesHandle proof;
  BytesHandle flags;
  const manylane_column column = {"bytes", MANYLANE_COLUMN_BYTES, s.rows(3, 40)};
  uint64_t indices[] = {0, 2};
  TRY(manylane_merkle_from_table(&column, 1, 0, s.options, &tree.get));
  TRY(manylane_merkle_dump(tree.get, &column, 1, s.options, &dump.get));
  TRY(manylane_merkle_load(manylane_bytes_data(dump.get), manylane_bytes_size(dump.get), 0,
                           s.options, &loaded.get));
  TRY(manylane_merkle_multiproof(loaded.get, indices, 2, &proof.get, &flags.get));
  return manylane_merkle_leaf(loaded.get, 1, s.output.data(), 32);
}

#undef TRY

struct Call {
  const char* name;
  manylane_status (*run)(Scene&);
  size_t crowd = 0;

  friend void PrintTo(const Call& call, std::ostream* out) { *out << call.name; }
};

inline constexpr Call kCalls[] = {
    {"hash_batch", [](Scene& s) { return hash_batch(s, "sha3-256", 100); }},
    {"mac_batch", [](Scene& s) { return hash_batch(s, "hmac-lsh-256-256", 100); }},
    {"kmac_batch", [](Scene& s) { return hash_batch(s, "kmac128", 100); }},
    {"kt_batch", [](Scene& s) { return hash_batch(s, "kt128", 4); }},
    {"li_batch", [](Scene& s) { return hash_batch(s, "keccak-li-h2-d4-b128", 2); }},
    {"hmac_stream", [](Scene& s) { return stream(s, "hmac-sha3-256", true); }},
    {"kt_stream", [](Scene& s) { return stream(s, "kt128"); }},
    {"parallelhash_stream", [](Scene& s) { return stream(s, "parallelhash128"); }},
    {"li_stream", [](Scene& s) { return stream(s, "keccak-li-h2-d4-b128"); }},
    {"salted_kt", [](Scene& s) { return prefixed_batch(s, "kt128", 1); }},
    {"salted_tuplehash", [](Scene& s) { return prefixed_batch(s, "tuplehash128", 4); }},
    {"salted_kmac", [](Scene& s) { return prefixed_batch(s, "kmac128", 4); }},
    {"saved_kt", [](Scene& s) { return save_and_resume(s, "kt128"); }},
    {"saved_li", [](Scene& s) { return save_and_resume(s, "keccak-li-h2-d4-b128"); }},
    {"hash_arrays", hash_arrays},
    {"pbkdf2", pbkdf2},
    {"hash_rows", hash_rows},
    {"derive_keys", derive_keys},
    {"hash_drbg", random_bits<MANYLANE_HASH_DRBG>},
    {"hmac_drbg", random_bits<MANYLANE_HMAC_DRBG>},
    {"merkle_log", merkle_log},
    {"merkle_table", merkle_table},
    {"selftest", selftest},
    {"sign_and_verify", sign_and_verify},
    {"hash_file", [](Scene& s) { return hash_file(s, "lsh-512-256"); }},
    {"kt_file", [](Scene& s) { return hash_file(s, "kt128"); }},
    {"hash_folder", hash_folder},
    {"check_list", check_list},
    {"read_key", read_key},
    {"seal", seal},
    {"verify", verify},
    // Enough for a listing on several threads, and for a manifest of two blocks.
    {"seal_a_crowd", seal, 420},
    {"verify_a_crowd", verify, 420},
    {"seal_by_plan", seal_by_plan},
    {"list_line", list_line},
    {"generate_key", generate_key},
    {"pipo_handles", pipo_handles},
    {"pipo_ctr", pipo_ctr},
    {"pipo_file", pipo_file},
    {"pipo_packets", pipo_packets},
    {"ctr_and_cmac_packets", ctr_and_cmac_packets},
    {"decrypt", decrypt},
    {"encrypt_file", [](Scene& s) { return crypt_file(s, manylane_encrypt_file, s.file); }},
    {"decrypt_file", [](Scene& s) { return crypt_file(s, manylane_decrypt_file, s.sealed_file); }},
};

}  // namespace manylane::test
