// What only the simulation can show of PIPO on a GPU: where work ran, what it left, and faults.
#include "tests/cipher/encrypted_model.hpp"
#include "tests/gpu/rows.hpp"
#include "tests/simulated_gpu/simulation.hpp"

namespace manylane::test {
namespace {

using simulation::Call;

class SimulatedPipo : public SiteTest {
 protected:
  // Each makes one call with the key, and returns its status.
  std::vector<std::function<manylane_status()>> calls() const {
    const auto crypt = [this](manylane_pipo_mode mode) {
      const SiteBuffer text = buffer(Data(40));
      const auto parameters = pipo_parameters(mode, MANYLANE_ENCRYPT, key_, nonce_);
      return manylane_pipo_crypt(&parameters, text.data(), 40, text.data(), 40, nullptr, options());
    };
    std::vector<std::function<manylane_status()>> calls{
        [=] { return crypt(MANYLANE_PIPO_CTR); }, [=] { return crypt(MANYLANE_PIPO_CBC); },
        [this] {
          Data tag(8);
          return manylane_pipo_cmac(key_.data(), 32, buffer(Data(40)).data(), 40, tag.data(), 8,
                                    options());
        }};
    if (on_device()) return calls;
    calls.emplace_back([this] {
      Data sealed(17);
      const manylane_batch nonces = manylane_batch_strided(nonce_.data(), 8, 8, 1);
      const manylane_packets packets{.keys = manylane_batch_strided(key_.data(), 32, 32, 1),
                                     .nonces = nonces,
                                     .inputs = nonces,
                                     .outputs = manylane_batch_strided(sealed.data(), 16, 16, 1)};
      return manylane_pipo_encrypt_batch(&packets, &sealed[16], options());
    });
    return calls;
  }

  [[nodiscard]] bool key_is_left() const {
    if (on_device()) gpu::synchronize(place());
    return simulation::memory_holds({key_.data(), key_.size()});
  }

  const Data key_ = random_bytes(32, 77);
  const Data nonce_ = random_bytes(8, 78);
};

INSTANTIATE_TEST_SUITE_P(, SimulatedPipo,
                         ::testing::Values(SiteTest::site_count() - 2, SiteTest::site_count() - 1),
                         [](const auto& test) { return SiteTest::label(test.param); });

TEST_P(SimulatedPipo, LeavesNoKeyBehind) {
  for (const auto& call : calls()) {
    simulation::reset_usage();
    EXPECT_OK(call());
    EXPECT_FALSE(key_is_left());
  }
}

TEST_P(SimulatedPipo, ANamedGpuThatFailsIsNotReplacedAndKeepsNoKey) {
  for (const auto& call : calls()) {
    simulation::reset_usage();
    const simulation::Fault fault(Call::launch, MANYLANE_ERROR_GPU_FAILED);
    EXPECT_STATUS(call(), MANYLANE_ERROR_GPU_FAILED);
    EXPECT_FALSE(key_is_left());
  }
}

TEST(SimulatedPipoFile, LeavesNoDerivedKeyBehind) {
  const Data key = random_bytes(32, 79);
  simulation::reset_usage();
  const Data file = encrypted(key, random_bytes(100), TestOptions("cuda"));
  Data label(file.begin(), file.begin() + kHeader);
  const Data mac_key = reference::digest("kmac256", label, {32, key, bytes_of("manylane mac v1")});
  append(label, Data(8));
  const Data segment_key =
      reference::digest("kmac256", label, {32, key, bytes_of("manylane enc v1")});
  for (const Data& secret : {key, mac_key, segment_key}) {
    EXPECT_FALSE(simulation::memory_holds({secret.data(), secret.size()}));
  }
}

}  // namespace
}  // namespace manylane::test
