#include <manylane/hash.h>

#include "api/algorithm.hpp"
#include "cipher/selftest.hpp"
#include "hash/selftest.hpp"
#include "runtime/placement.hpp"
#include "sign/selftest.hpp"

using namespace manylane;  // NOLINT(google-build-using-namespace)

const char* manylane_algorithm_list(size_t index) { return hash::algorithm_list(index); }

manylane_status manylane_algorithm_new(const char* name, const manylane_parameters* parameters,
                                       manylane_algorithm** algorithm) {
  return api::hand_over(algorithm, "algorithm", [&] {
    if (name == nullptr) api::refuse_null("name");
    return std::make_shared<const hash::Algorithm>(
        name, parameters != nullptr ? *parameters : manylane_parameters{});
  });
}

void manylane_algorithm_free(manylane_algorithm* algorithm) { delete algorithm; }

const char* manylane_algorithm_name(const manylane_algorithm* algorithm) {
  return algorithm != nullptr ? algorithm->shared->name.c_str() : nullptr;
}

size_t manylane_algorithm_digest_size(const manylane_algorithm* algorithm) {
  return algorithm != nullptr ? algorithm->shared->digest_size : 0;
}

size_t manylane_algorithm_block_size(const manylane_algorithm* algorithm) {
  return algorithm != nullptr ? algorithm->shared->scheme.block_size : 0;
}

unsigned manylane_algorithm_traits(const manylane_algorithm* algorithm) {
  return algorithm != nullptr ? algorithm->shared->traits : 0;
}

manylane_status manylane_selftest(const manylane_options* options) {
  return api::guarded([&] {
    const runtime::Options given = runtime::for_host_memory(api::resolve(options).quiet());
    // Named outright and on one thread, so that no batch is rerouted or split.
    const auto test = [&](runtime::Backend::Kind kind, int device) {
      runtime::Options one = given.for_worker();
      one.backend = {kind, given.backend.cpu, device};
      hash::selftest(one);
      cipher::pipo_selftest(one);
      sign::selftest(one);
    };
    if (!given.needs_gpu()) test(runtime::Backend::Kind::cpu, runtime::Backend::kEveryDevice);
    if (!given.is_wide()) return;
    for (const manylane_gpu& gpu : runtime::devices_of(given.backend)) {
      test(runtime::Backend::Kind::cuda, gpu.device);
    }
  });
}
