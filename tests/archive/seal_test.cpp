#include <filesystem>

#include "tests/support/cancelling.hpp"
#include "tests/support/descriptors.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

using Plan = std::shared_ptr<manylane_plan>;

std::string take(manylane_bytes* bytes) {
  std::string text(manylane_bytes_data(bytes), manylane_bytes_size(bytes));
  manylane_bytes_free(bytes);
  return text;
}

std::string json_of(manylane_report* report) {
  manylane_bytes* json = nullptr;
  require_ok(manylane_report_json(report, &json));
  manylane_report_free(report);
  return take(json);
}

void overwrite(const std::string& path, uint64_t offset, std::string_view text) {
  const os::File file = open_with(path, O_WRONLY);
  ASSERT_TRUE(file.seek(offset));
  write_all(file, text.data(), text.size());
}

std::string record_of(const Plan& plan, size_t index, const manylane_options* options = nullptr) {
  manylane_bytes* bytes = nullptr;
  require_ok(manylane_plan_task(plan.get(), index, &bytes));
  const std::string task = take(bytes);
  require_ok(manylane_task_run(task.data(), task.size(), options, &bytes));
  return take(bytes);
}

manylane_status add(const Plan& plan, std::string_view record) {
  return manylane_plan_add_record(plan.get(), record.data(), record.size());
}

std::string run_backwards(const Plan& plan, const manylane_options* options = nullptr) {
  for (size_t i = manylane_plan_task_count(plan.get()); i-- > 0;) {
    require_ok(add(plan, record_of(plan, i, options)));
  }
  manylane_report* report = nullptr;
  require_ok(manylane_plan_finish(plan.get(), options, &report));
  return json_of(report);
}

struct Archive {
  TemporaryFolder place;
  std::string folder = place.path("d");
  std::string manifest = place.path("m");

  std::string seal(const char* algorithm = nullptr) const {
    manylane_report* report = nullptr;
    require_ok(
        manylane_seal(folder.c_str(), manifest.c_str(), algorithm, nullptr, 0, nullptr, &report));
    return json_of(report);
  }

  [[nodiscard]] std::string verify() const {
    manylane_report* report = nullptr;
    require_ok(manylane_verify(folder.c_str(), manifest.c_str(), nullptr, 0, nullptr, &report));
    return json_of(report);
  }

  [[nodiscard]] Plan plan_seal(const char* algorithm = nullptr) const {
    manylane_plan* plan = nullptr;
    require_ok(manylane_plan_seal(folder.c_str(), manifest.c_str(), algorithm, nullptr, 0, nullptr,
                                  &plan));
    return {plan, manylane_plan_free};
  }

  [[nodiscard]] Plan plan_verify() const {
    manylane_plan* plan = nullptr;
    require_ok(manylane_plan_verify(folder.c_str(), manifest.c_str(), nullptr, 0, nullptr, &plan));
    return {plan, manylane_plan_free};
  }
};

MANYLANE_BACKEND_SUITE(SealInTasks);

TEST_P(SealInTasks, EndsAsOneCallDoes) {
  for (const char* algorithm : {"kt128", "lsh-256-256"}) {
    Archive archive;
    for (size_t i = 0; i < 100; ++i) archive.place.write("d/" + std::to_string(i), random_bytes(i));
    const std::string video = archive.place.write("d/video", random_bytes(2 * kMiB + 9));
    const std::string report = archive.seal(algorithm);
    const Data manifest = read_file(archive.manifest);
    ASSERT_EQ(unlink(archive.manifest.c_str()), 0);

    const Plan plan = archive.plan_seal(algorithm);
    EXPECT_GT(manylane_plan_task_count(plan.get()), 1U);
    EXPECT_EQ(run_backwards(plan, options()), report);
    EXPECT_EQ(read_file(archive.manifest), manifest);

    overwrite(video, kMiB, "damage");
    ASSERT_EQ(rename(archive.place.path("d/7").c_str(), archive.place.path("d/moved").c_str()), 0);
    const std::string found = run_backwards(archive.plan_verify(), options());
    EXPECT_EQ(found, archive.verify());
    EXPECT_NE(found.find("[[1048576, 2097152]]"), std::string::npos);
    EXPECT_NE(found.find(R"({"from": "7", "to": "moved"})"), std::string::npos);
  }
}

// One call hashes the manifest while it reads, and tasks leave that to the end.
TEST(Seal, HashesALongManifestAsTasksDo) {
  Archive archive;
  for (size_t i = 1000; i < 1700; ++i) {
    const std::string name = "d/" + std::to_string(i);
    archive.place.write(name, random_bytes(i == 1400 ? kMiB + 1 : i % 7));
    if (i % 50 == 0) std::filesystem::create_symlink("target", archive.place.path(name + "l"));
    if (i % 233 == 0) std::filesystem::create_directory(archive.place.path(name + "f"));
  }
  std::filesystem::create_directory(archive.place.path("d/last"));
  for (const char* algorithm : {"kt128", "sha3-256"}) {
    const std::string report = archive.seal(algorithm);
    const Data manifest = read_file(archive.manifest);
    EXPECT_EQ(archive.verify(), report);
    EXPECT_EQ(run_backwards(archive.plan_seal(algorithm)), report);
    EXPECT_EQ(read_file(archive.manifest), manifest);
  }
}

TEST(SealPlan, NamesTheFirstNameThatChanged) {
  namespace fs = std::filesystem;
  using Change = void (*)(const fs::path&);
  const std::pair<const char*, Change> changes[] = {
      {"d/2/new", [](const fs::path& d) { fs::copy_file(d / "2/f", d / "2/new"); }},
      {"d/2/new", [](const fs::path& d) { fs::create_directory(d / "2/new"); }},
      {"d/3/link", [](const fs::path& d) { fs::remove(d / "3/link"); }},
      {"d/3/link", [](const fs::path& d) { fs::rename(d / "3/link", d / "4/later"); }},
      {"d/0/early", [](const fs::path& d) { fs::rename(d / "3/link", d / "0/early"); }},
      {"d/3/link",
       [](const fs::path& d) {
         fs::remove(d / "3/link");
         fs::create_symlink("elsewhere", d / "3/link");
       }},
      {"d/empty", [](const fs::path& d) { fs::remove(d / "empty"); }},
      {"d/empty", [](const fs::path& d) { fs::copy_file(d / "2/f", d / "empty/f"); }}};
  for (const size_t files : {1, 60}) {
    for (const auto& [name, change] : changes) {
      Archive archive;
      for (size_t i = 0; i < 5 * files; ++i) {
        archive.place.write("d/" + std::to_string(i % 5) + "/f" + std::string(i / 5, 'f'), "");
      }
      fs::create_symlink("f", archive.place.path("d/3/link"));
      if (!fs::exists(archive.place.path("d/3/link"))) archive.place.write("d/3/link", "");  // Wine
      fs::create_directory(archive.place.path("d/empty"));
      const Plan plan = archive.plan_seal();
      run_backwards(plan);
      change(archive.folder);
      manylane_report* report = nullptr;
      EXPECT_STATUS(manylane_plan_finish(plan.get(), nullptr, &report), MANYLANE_ERROR_FILE_CHANGED,
                    std::string(name) + ": changed");
    }
  }
}

TEST(SealPlan, RefusesRecordsThatAreMissingCutOrForeign) {
  Archive archive;
  archive.place.write("d/f", "abc");
  const Plan plan = archive.plan_seal();
  const std::string record = record_of(plan, 0);
  for (size_t size = 0; size < record.size(); ++size) {
    EXPECT_STATUS(add(plan, record.substr(0, size)), MANYLANE_ERROR_FORMAT);
  }
  EXPECT_STATUS(add(archive.plan_seal(), record), MANYLANE_ERROR_ARGUMENT, "another plan");
  manylane_bytes* bytes = nullptr;
  EXPECT_STATUS(manylane_plan_task(plan.get(), 1, &bytes), MANYLANE_ERROR_ARGUMENT);
  EXPECT_STATUS(manylane_task_run(record.data(), record.size(), nullptr, &bytes),
                MANYLANE_ERROR_FORMAT);
  manylane_report* report = nullptr;
  EXPECT_STATUS(manylane_plan_finish(plan.get(), nullptr, &report), MANYLANE_ERROR_STATE, "task 0");

  EXPECT_OK(add(plan, record));
  const std::string sealed = run_backwards(plan);
  EXPECT_EQ(sealed, archive.seal());
}

TEST(SealPlan, ATaskMayBeFetchedAgainAfterItsRecord) {
  Archive archive;
  const std::string path = archive.place.write("d/f", std::string(2 * kMiB, 'x'));
  const auto run_twice = [](const Plan& plan) {
    require_ok(add(plan, record_of(plan, 0)));
    return run_backwards(plan);
  };
  const std::string report = archive.seal("sha3-256");
  EXPECT_EQ(run_twice(archive.plan_seal("sha3-256")), report);
  overwrite(path, kMiB, "damage");
  EXPECT_EQ(run_twice(archive.plan_verify()), archive.verify());
}

TEST(SealPlan, FailsIfAFileChangesAfterItsTask) {
  Archive archive;
  archive.place.write("d/f", "abc");
  Plan plan = archive.plan_seal();
  ASSERT_OK(add(plan, record_of(plan, 0)));
  archive.place.write("d/f", "abcd");
  manylane_report* report = nullptr;
  EXPECT_STATUS(manylane_plan_finish(plan.get(), nullptr, &report), MANYLANE_ERROR_FILE_CHANGED);
  plan.reset();  // on Windows, its unfinished output has a hidden name until then
  EXPECT_EQ(archive.place.list(), std::vector<std::string>{"d/f"});
}

TEST(SealPlan, NeverReadsThroughALinkOrFifoThatCameLater) {
  Archive archive;
  const std::string link = archive.place.write("d/link", "abc");
  const std::string fifo = archive.place.write("d/fifo", "");
  archive.seal();
  const Plan plan = archive.plan_verify();
  std::filesystem::remove(fifo);
  if (!make_fifo(fifo)) return;
  std::filesystem::rename(link, archive.place.path("outside"));
  std::filesystem::create_symlink("../outside", link);
  EXPECT_NE(run_backwards(plan).find(R"("unreadable": ["fifo", "link"])"), std::string::npos);
}

TEST(Verify, IsCancelledFromTheCallersThread) {
  Archive archive;
  for (int i = 0; i < 2000; ++i)
    archive.place.write("d/" + std::string(200, 'n') + std::to_string(i), "");
  const std::string endless = archive.place.write("d/endless", "");
  archive.seal();
  lengthen(endless, uint64_t{1} << 40);
  std::thread::id reporter;
  manylane_report* report = nullptr;
  EXPECT_STATUS(manylane_verify(archive.folder.c_str(), archive.manifest.c_str(), nullptr, 0,
                                cancelling_options(reporter), &report),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_EQ(reporter, std::this_thread::get_id());
}

TEST(HugeFile, HasItsDamageFoundPast4GiB) {
  constexpr uint64_t k4GiB = uint64_t{1} << 32;
  Archive archive;
  const std::string path = archive.place.write("d/f", "first");
  overwrite(path, k4GiB + kMiB, "last");
  archive.seal();

  const TestAlgorithm kt128("kt128");
  const TestHasher hasher = new_hasher(kt128, nullptr);
  const Data zeros(kMiB);
  ASSERT_OK(manylane_hasher_update(hasher.get(), "first", 5));
  ASSERT_OK(manylane_hasher_update(hasher.get(), zeros.data(), kMiB - 5));
  for (uint64_t done = 0; done < k4GiB; done += kMiB) {
    ASSERT_OK(manylane_hasher_update(hasher.get(), zeros.data(), kMiB));
  }
  ASSERT_OK(manylane_hasher_update(hasher.get(), "last", 4));
  Data digest(32);
  ASSERT_OK(manylane_hasher_finish(hasher.get(), digest.data(), digest.size()));
  const Data manifest = read_file(archive.manifest);
  EXPECT_NE(std::string(manifest.begin(), manifest.end()).find(hex(digest)), std::string::npos);

  overwrite(path, k4GiB + 5, "damage");
  EXPECT_NE(archive.verify().find("[[4294967296, 4296015872]]"), std::string::npos);
}

TEST(SilentManifest, CanBeCancelled) {
  const TemporaryFolder folder;
  const Pipe pipe;
  const std::string fifo = folder.path("fifo");
  std::vector<std::string> paths{"/dev/fd/" + std::to_string(pipe.reader.descriptor())};
  if (make_fifo(fifo)) paths.push_back(fifo);
  const auto ignore = [](void* /*user*/, const manylane_check_result* /*result*/) { return 0; };
  for (const std::string& path : paths) {
    std::thread::id reporter;
    manylane_report* report = nullptr;
    EXPECT_STATUS(manylane_verify(folder.path().c_str(), path.c_str(), nullptr, 0,
                                  cancelling_options(reporter), &report),
                  MANYLANE_ERROR_CANCELLED);
    EXPECT_STATUS(manylane_list_check(path.c_str(), nullptr, nullptr, 0, ignore, nullptr,
                                      cancelling_options(reporter)),
                  MANYLANE_ERROR_CANCELLED);
  }
}

}  // namespace
}  // namespace manylane::test
