// What the tests need of the operating system. posix/ and windows/ each have it.
#pragma once

#include <gtest/gtest.h>

#include "support/function_ref.hpp"
#include "tests/support/data.hpp"

namespace manylane::test {

// Marks the running test as skipped, from any depth. It goes on, and can still fail.
inline void skip(const char* reason) { GTEST_SKIP() << reason; }

// Runs `body` in a forked child. False if an expectation in it fails, or if it crashes or hangs.
// Windows has no fork, so there it skips the test.
bool passes_in_a_child(FunctionRef<void()> body);

// The stack of a thread that ran `work`.
Data stack_after(FunctionRef<void()> work);

// Whole pages, on which any access faults until they are opened.
size_t page_size();
uint8_t* reserve_pages(size_t size);
void open_pages(uint8_t* pages, size_t size);
void release_pages(uint8_t* pages, size_t size);

// Zeros that take no memory and cannot be written. Null if there is no room for so many.
std::shared_ptr<void> map_zeros(size_t size);

// The descriptors for reading and for writing.
std::pair<int, int> make_pipe(bool waits = true);

// With the flags of open. No line end is translated.
int open_binary(const std::string& path, int flags);

// False, and the test is skipped, where the system has none.
bool make_fifo(const std::string& path);

}  // namespace manylane::test
