// Whether this process has started CUDA, or was forked from one that had.
#pragma once

namespace manylane::gpu {

// Lives while the driver may be loading. A child that is forked meanwhile inherits locks that
// nobody will release, so it counts as forked after the start.
class Starting {
 public:
  Starting();
  Starting(const Starting&) = delete;
  Starting& operator=(const Starting&) = delete;
  ~Starting();
};

// Call it while a Starting lives.
void note_started() noexcept;
bool started() noexcept;

// A child inherits handles that only the parent may use or free.
bool forked() noexcept;
void refuse_if_forked();

}  // namespace manylane::gpu
