// The thread pool beside as many separate processes, which share nothing but the machine.
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "harness/library.hpp"
#include "harness/process.hpp"
#include "harness/timing.hpp"

namespace manylane::bench {
namespace {

constexpr size_t kLength = 4 * kKiB;
constexpr size_t kBytesPerCore = 16 * kMiB;

// Processes that stay alive between rounds, so that starting them is not timed.
class Workers {
 public:
  Workers(size_t count, const std::function<void(size_t)>& work) {
    for (size_t i = 0; i < count; ++i) {
      int ends[2];
      if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        throw std::system_error(errno, std::generic_category(), "socketpair");
      }
      const pid_t child = start_child([&] {
        while (true) {
          await(ends[1]);
          work(i);
          notify(ends[1]);
        }
      });
      close(ends[1]);
      workers_.push_back({child, ends[0]});
    }
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  ~Workers() {
    for (const Worker& worker : workers_) {
      kill(worker.child, SIGKILL);
      wait_for(worker.child);
      close(worker.socket);
    }
  }

  void run_all() const {
    for (const Worker& worker : workers_) notify(worker.socket);
    for (const Worker& worker : workers_) await(worker.socket);
  }

 private:
  struct Worker {
    pid_t child;
    int socket;
  };

  static void notify(int socket) {
    if (send(socket, "", 1, MSG_NOSIGNAL) != 1) throw std::runtime_error("a worker process died");
  }

  static void await(int socket) {
    char byte = 0;
    if (recv(socket, &byte, 1, 0) != 1) throw std::runtime_error("a worker process died");
  }

  std::vector<Worker> workers_;
};

Figures race_processes(const char* algorithm, const Settings& settings) {
  const size_t cores = manylane_default_threads();
  const Buffer data = random_bytes(cores * kBytesPerCore);
  const Hash hash(algorithm);
  const Options one_thread = make_options(settings.backend);
  const Options all_threads = make_options(settings.backend, kAllThreads);
  const size_t output_per_core = kBytesPerCore / kLength * hash.digest_size();
  Buffer ours(cores * output_per_core);
  const auto theirs = shared_memory(ours.size());

  const auto hash_share = [&](size_t i) {
    hash.batch(rows_of(kLength, &data[i * kBytesPerCore], kBytesPerCore),
               theirs.get() + i * output_per_core, one_thread);
  };
  const Workers workers(cores, hash_share);
  const manylane_batch messages = rows_of(kLength, data.data(), data.size());
  const std::string count = std::to_string(cores);
  Figures figures = against_the_best(
      race({{count + " threads", [&] { hash.batch(messages, ours.data(), all_threads); }},
            {count + " processes", [&] { workers.run_all(); }}},
           data.size(), {0.5}),
      0.95);
  expect_equal(ours, {theirs.get(), ours.size()}, "the thread pool");
  figures.push_back(race({{"1 thread", [&] { hash_share(0); }}}, kBytesPerCore, {0.05})[0]);
  return figures;
}

void all_cores(Session& session) {
  for (const char* algorithm : {"sha3-256", "lsh-256-256", "lsh-512-512"}) {
    session.row(algorithm + std::string(", batch of 4 KiB"),
                [&] { return race_processes(algorithm, session.settings()); });
  }
}

const Command kAllCores("all-cores", "all threads beside as many processes", all_cores);

}  // namespace
}  // namespace manylane::bench
