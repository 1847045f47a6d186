#include "tests/support/system.hpp"

#include <fcntl.h>
#include <io.h>

#include <thread>

#include "os/windows/windows.hpp"
#include "support/inline.hpp"
#include "tests/support/long_mapping.hpp"

namespace manylane::test {
namespace {

void require(bool has_worked, const char* call) {
  if (!has_worked && !os::fail()) throw os::file_error(call);
}

// Windows has no overcommit, so one section is mapped over and over into a free range.
uint8_t* free_range(size_t size) {
  uint8_t* const range = reserve_pages(size);
  release_pages(range, size);
  return range;
}

void map_repeatedly(uint8_t* at, size_t count, View period, DWORD access) {
  HANDLE section =
      CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, period.size(), nullptr);
  if (period.data() != nullptr) {
    void* const view = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0);
    require(view != nullptr, "MapViewOfFile");
    std::ranges::copy(period, static_cast<uint8_t*>(view));
    UnmapViewOfFile(view);
  }
  for (; count > 0; --count, at += period.size()) {
    UnmapViewOfFile(at);
    require(MapViewOfFileEx(section, access, 0, 0, 0, at) == at, "MapViewOfFileEx");
  }
  CloseHandle(section);
}

void unmap_all(uint8_t* start, size_t size, size_t period) {
  for (size_t at = 0; at < size; at += period) UnmapViewOfFile(start + at);
}

}  // namespace

bool passes_in_a_child(FunctionRef<void()> /*body*/) {
  skip("Windows has no fork");
  return true;
}

// A thread's stack goes when the thread ends, so it copies its own. The padding keeps the copying
// from covering what the work has left.
Data stack_after(FunctionRef<void()> work) {
  Data stack(size_t{2} << 20);
  std::jthread([&] {
    [&]() __attribute__((noinline)) {
      char padding[1024];
      asm volatile("" : : "r"(padding) : "memory");
      work();
      asm volatile("" : : "r"(padding) : "memory");
    }
    ();
    const auto& block = *reinterpret_cast<const NT_TIB*>(NtCurrentTeb());
    const View used(static_cast<uint8_t*>(block.StackLimit),
                    static_cast<uint8_t*>(block.StackBase));
    std::ranges::copy(used.last(std::min(used.size(), stack.size())), stack.begin());
  }).join();
  return stack;
}

size_t page_size() { return 4096; }

uint8_t* reserve_pages(size_t size) {
  void* const pages = VirtualAlloc(nullptr, size, MEM_RESERVE, PAGE_NOACCESS);
  require(pages != nullptr, "VirtualAlloc");
  return static_cast<uint8_t*>(pages);
}

void open_pages(uint8_t* pages, size_t size) {
  require(size == 0 || VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE) == pages,
          "VirtualAlloc");
}

void release_pages(uint8_t* pages, size_t /*size*/) { VirtualFree(pages, 0, MEM_RELEASE); }

std::shared_ptr<void> map_zeros(size_t size) {
  constexpr size_t kPeriod = size_t{256} << 20;
  uint8_t* const zeros = free_range(divide_up(size, kPeriod) * kPeriod);
  map_repeatedly(zeros, divide_up(size, kPeriod), {static_cast<uint8_t*>(nullptr), kPeriod},
                 FILE_MAP_READ);
  return {zeros, [size](uint8_t* start) { unmap_all(start, size, kPeriod); }};
}

LongMapping::LongMapping(size_t size) : size_(size) {
  const Data period = random_bytes(kPeriod);
  data_ = free_range(divide_up(size, kPeriod) * kPeriod);
  map_repeatedly(data_, divide_up(size, kPeriod), period, FILE_MAP_COPY);
}

LongMapping::~LongMapping() { unmap_all(data_, size_, kPeriod); }

void LongMapping::discard_writes(size_t begin, size_t end) {
  const size_t first = divide_up(begin, kPeriod);
  map_repeatedly(data_ + first * kPeriod, std::max(first, end / kPeriod) - first,
                 random_bytes(kPeriod), FILE_MAP_WRITE);
}

// In text mode, which the library has to pass by.
std::pair<int, int> make_pipe(bool waits) {
  int ends[2];
  if (_pipe(ends, 64 << 10, _O_TEXT) != 0) throw os::file_error("pipe");
  DWORD mode = waits ? PIPE_WAIT : PIPE_NOWAIT;
  for (const int end : ends)
    require(
        SetNamedPipeHandleState(os::handle_of(os::File::borrow(end)), &mode, nullptr, nullptr) != 0,
        "SetNamedPipeHandleState");
  return {ends[0], ends[1]};
}

int open_binary(const std::string& path, int flags) {
  return _wopen(os::widen(path).c_str(), flags | _O_BINARY);
}

bool make_fifo(const std::string& /*path*/) {
  skip("Windows has no FIFOs");
  return false;
}

}  // namespace manylane::test
