// $MANYLANE_FAULTS lists the faults to cause; those of reading strike only at a file whose name
// ends with "victim". Each system's faults.cpp puts them into its calls.
#pragma once

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

namespace fs = std::filesystem;

// By SIGKILL.
void die();

// With no allocation.
void make_folder(const char* name);

inline bool wanted(const char* fault) {
  const char* faults = std::getenv("MANYLANE_FAULTS");
  return faults != nullptr && std::strstr(faults, fault) != nullptr;
}

// "stop-at=N" kills the command just before its Nth call of those that are wrapped.
inline void count_call() {
  static std::atomic<long> made = 0;
  if (!wanted("stop-at=")) return;
  if (++made == std::strtol(std::strchr(std::getenv("MANYLANE_FAULTS"), '=') + 1, nullptr, 10))
    die();
}

// "scarce-memory=N" fails the Nth allocation, and "no-memory=N" all from the Nth on. Both leave a
// folder "struck", so that a test knows when N is past the last one.
inline bool allocation_fails() {
  static std::atomic<long> made = 0;
  if (!wanted("memory=")) return false;
  const long first = std::strtol(std::strchr(std::getenv("MANYLANE_FAULTS"), '=') + 1, nullptr, 10);
  const long number = ++made;
  if (number == first) make_folder("struck");
  return wanted("no-memory=") ? number >= first : number == first;
}

inline std::atomic<bool> is_folder_locked = false;

inline void meddle(const fs::path& victim) {
  if (wanted("late-read")) std::this_thread::sleep_for(std::chrono::milliseconds(300));
  if (wanted("shrink")) fs::resize_file(victim, fs::file_size(victim) / 2);
  if (wanted("grow")) std::ofstream(victim, std::ios::app) << "more";
  if (wanted("rewrite")) std::fstream(victim, std::ios::in | std::ios::out) << "X";
  if (wanted("supersede")) {
    std::ofstream("successor") << "newer";
    std::error_code error;
    fs::rename("successor", victim, error);
    if (error) {  // Wine replaces no open file
      fs::rename(victim, "predecessor");
      fs::rename("successor", victim);
    }
  }
  if (wanted("add-file")) std::ofstream(victim.parent_path() / "newcomer") << "new";
  if (wanted("lock-folder")) is_folder_locked = true;
  if (wanted("swap-folder")) {
    fs::rename(victim.parent_path() / "within", "outside");
    fs::create_symlink("../outside", victim.parent_path() / "within");
  }
  if (wanted("overwrite-first")) {
    std::fstream(victim.parent_path() / "first", std::ios::in | std::ios::out) << "X";
  }
}

inline bool read_fails(const fs::path& path, uint64_t offset, size_t size) {
  if (!path.string().ends_with("victim")) return false;
  static const bool has_meddled = (meddle(path), true);
  const uint64_t bad_byte = fs::file_size(path) / 2;
  if (!has_meddled || bad_byte < offset || bad_byte >= offset + size) return false;
  static std::atomic_flag has_failed;
  return wanted("bad-sector") || (wanted("weak-sector") && !has_failed.test_and_set());
}
