// Every back end, the simulated GPU included, agrees with the references on any batch and split.
#include "tests/fuzz/fuzzing.hpp"

namespace manylane::test {
namespace {

std::vector<TestOptions> every_backend() {
  std::vector<TestOptions> backends = {TestOptions("cuda"), TestOptions("hybrid")};
  for (const CpuBackend& row : cpu_backends()) {
    if (row.usable()) backends.emplace_back(row);
  }
  return backends;
}

class Case {
 public:
  explicit Case(View input) : choices_(input.data(), input.size()) {}

  void run() { choices_.ConsumeBool() ? hash() : encrypt(); }

 private:
  size_t up_to(size_t most) { return choices_.ConsumeIntegralInRange<size_t>(0, most); }

  // Each has an allocation of its own, so that the sanitizer sees a read past its end.
  Data bytes(size_t most) { return random_.bytes(up_to(most)); }

  std::string algorithm_name() {
    static const std::vector<std::string> names = all_algorithms();
    const std::string& name = names[up_to(names.size() - 1)];
    const auto part = [](const char* mark, size_t value) { return mark + std::to_string(value); };
    if (name.starts_with("parallelhash")) return name + part("-b", 16 + up_to(600));
    if (name != "keccak-li") return name;
    const std::string height = part("-h", 1 + up_to(1));
    const std::string degree = part("-d", 2 + up_to(2));
    return name + height + degree + part("-b", 8 + 8 * up_to(40));
  }

  void hash() {
    const std::string name = algorithm_name();
    const reference::Parameters parameters = {1 + up_to(400), bytes(300), bytes(300)};
    const TestAlgorithm algorithm(name, parameters);
    std::vector<Data> messages = {bytes(20'000)};
    for (size_t more = up_to(20); more > 0; --more) messages.push_back(bytes(600));
    const std::vector<size_t> pieces = {up_to(300), up_to(9000), 100 + up_to(300)};
    std::vector<Data> expected;
    for (const Data& message : messages) {
      expected.push_back(reference::digest(name, message, parameters));
    }
    for (const TestOptions& options : backends()) {
      CHECK(algorithm.hash_batch({messages.begin(), messages.end()}, options) == expected);
      if (name.starts_with("tuplehash")) continue;
      CHECK(algorithm.hash_in_pieces(messages[0], pieces, options) == expected[0]);
    }
  }

  void encrypt() {
    const Data key = random_.bytes(16 << up_to(1));
    Data iv = choices_.ConsumeBytes<uint8_t>(8);
    iv.resize(8, 0xff);
    const Data message = bytes(3000);
    const Data expected = reference::pipo_ctr(key, iv, message);
    const manylane_pipo_parameters parameters = {
        MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, {key.data(), key.size()}, {iv.data(), iv.size()}};
    for (const TestOptions& options : backends()) {
      Data output(message.size());
      require_ok(manylane_pipo_crypt(&parameters, message.data(), message.size(), output.data(),
                                     output.size(), nullptr, options));
      CHECK(output == expected);
    }
    seal_packets();
  }

  static std::vector<manylane_span> spans_of(const std::vector<Data>& strings) {
    std::vector<manylane_span> spans;
    for (const Data& string : strings) spans.push_back({string.data(), string.size()});
    return spans;
  }

  void seal_packets() {
    const size_t count = 1 + up_to(40);
    std::vector<Data> keys, nonces, headers, inputs, expected;
    for (size_t i = 0; i < count; ++i) {
      keys.push_back(random_.bytes(16 << up_to(1)));
      nonces.push_back(bytes(20));
      headers.push_back(bytes(20));
      inputs.push_back(bytes(100));
      expected.push_back(reference::pipo_eax_seal(keys[i], nonces[i], headers[i], inputs[i]));
    }
    for (const TestOptions& options : backends()) {
      std::vector<Data> outputs;
      for (const Data& sealed : expected) outputs.emplace_back(sealed.size());
      const std::vector<manylane_span> spans[] = {
          spans_of(keys), spans_of(nonces), spans_of(headers), spans_of(inputs), spans_of(outputs)};
      const auto batch = [&](int i) { return manylane_batch_spans(spans[i].data(), count); };
      const manylane_packets packets = {batch(0), nullptr, batch(1), batch(2), batch(3), batch(4)};
      Data verdicts(count);
      require_ok(manylane_pipo_encrypt_batch(&packets, verdicts.data(), options));
      CHECK(outputs == expected && verdicts == Data(count, 1));
    }
  }

  static const std::vector<TestOptions>& backends() {
    static const std::vector<TestOptions> all = every_backend();
    return all;
  }

  FuzzedDataProvider choices_;
  Random random_{1};
};

}  // namespace

void fuzz(View input) { Case(input).run(); }

}  // namespace manylane::test
