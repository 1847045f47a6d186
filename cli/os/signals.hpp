// Signals that would end the command in the middle of its output.
#pragma once

namespace cli::os {

// A limit on the size of files is then an error like a full disk.
void ignore_file_size_signal();

// Ctrl-C and its like are then only noted, so that the work can stop and remove its temporary file.
// A second one ends the command at once.
void defer_interrupts();
bool is_interrupted();

// Ends the command by the signal that was noted, if any was.
void raise_deferred_interrupt();

}  // namespace cli::os
