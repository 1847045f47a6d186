// A call into the library: its options, the GIL, Ctrl-C, and failures as exceptions.
#pragma once

#include <nanobind/nanobind.h>

#include <manylane/manylane.hpp>
#include <memory>

namespace manylane::python {

namespace nb = nanobind;

// `format` is that of PyErr_Format.
[[noreturn]] void fail(PyObject* type, const char* format, ...);
[[noreturn]] void fail(manylane_status status, const char* text, int error_number);

inline void check(manylane_status status) {
  if (status != MANYLANE_OK) fail(status, manylane_last_error(), manylane_last_errno());
}

// Takes over a new reference, or throws the exception that a null one stands for.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

inline bool given(nb::handle argument) { return argument.is_valid() && !argument.is_none(); }

// For an error message. It lasts until the thread's next call.
const char* class_name(nb::handle object);

size_t size_argument(nb::handle value, const char* name, size_t minimum = 0);
const char* text_argument(nb::handle value, const char* name);

// The bytes of a str, bytes or os.PathLike, without a NUL among them.
nb::bytes path_argument(nb::handle path);

// A str that path_argument turns back into `path`.
nb::object path_string(const char* path);

template <class T, auto release>
using Owned = std::unique_ptr<T, Release<release>>;

// Calls one of the library's constructors, whose last parameter receives the handle.
template <class Handle, class Make, class... Arguments>
Handle make_handle(Make make, Arguments... arguments) {
  typename Handle::pointer handle = nullptr;
  check(make(arguments..., &handle));
  return Handle(handle);
}

class Options {
 public:
  explicit Options(nb::handle backend = {}, nb::handle threads = {}, nb::handle gpu_budget = {},
                   int device = MANYLANE_HOST, uintptr_t stream = 0, unsigned flags = 0);
  static const Options& defaults();

  const manylane_options* get() const { return options_.get(); }

 private:
  Owned<manylane_options, manylane_options_free> options_;
};

// While one lives, other Python threads run, and the progress callback of any Options runs this
// thread's signal handlers and `progress`. An exception from either cancels the call.
class WithoutGil {
 public:
  explicit WithoutGil(nb::handle progress = {});
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

  static int on_progress(void*, const manylane_progress* progress);

 private:
  void release_gil();
  void take_gil();

  nb::handle progress_;
  PyThreadState* thread_ = nullptr;
};

// Runs `work`, which returns a status and touches no Python object, without the GIL.
template <class Work>
void run(Work work, nb::handle progress = {}) {
  manylane_status status;
  {
    const WithoutGil released(progress);
    status = work();
  }
  if (PyErr_Occurred()) throw nb::python_error();
  check(status);
}

// As make_handle, for a constructor that may take long.
template <class Handle, class Make>
Handle run_for_handle(Make make, nb::handle progress = {}) {
  Handle owned;
  run(
      [&] {
        typename Handle::pointer handle = nullptr;
        const manylane_status status = make(&handle);
        owned.reset(handle);
        return status;
      },
      progress);
  return owned;
}

// As run, but brief work keeps the GIL: winning it back can cost far more than the work.
template <class Work>
void run_sized(size_t size, Work work) {
  constexpr size_t brief = 2048;
  if (size < brief) return check(work());
  run(work);
}

}  // namespace manylane::python
