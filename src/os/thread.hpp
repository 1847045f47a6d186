// Starting threads, and noticing a fork.
#pragma once

namespace manylane::os {

// Starts a detached thread that takes none of the signals sent to the process: those belong to the
// program's own threads. False if the system refuses.
bool start_thread(void* (*run)(void*), void* argument);

// As debuggers and `top` show it.
void name_this_thread(const char* name);

// Calls `handler` in every child that is forked from now on.
void on_fork_in_child(void (*handler)());

}  // namespace manylane::os
