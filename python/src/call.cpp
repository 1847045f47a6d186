#include "call.hpp"

#include <cstdarg>
#include <cstring>
#include <string>

#include "os/process.hpp"

namespace manylane::python {
namespace {

thread_local WithoutGil* current_call = nullptr;

nb::object own_exception(const char* name) {
  return nb::module_::import_("manylane._errors").attr(name);
}

nb::object exception_type(manylane_status status) {
  switch (status) {
    case MANYLANE_ERROR_ARGUMENT:
    case MANYLANE_ERROR_ALGORITHM:
    case MANYLANE_ERROR_BACKEND:
    case MANYLANE_ERROR_OFFSETS:
    case MANYLANE_ERROR_STATE:
    case MANYLANE_ERROR_LIMIT: return nb::borrow(PyExc_ValueError);
    case MANYLANE_ERROR_MEMORY: return nb::borrow(PyExc_MemoryError);
    case MANYLANE_ERROR_IO: return nb::borrow(PyExc_OSError);
    case MANYLANE_ERROR_FILE_CHANGED: return own_exception("FileChangedError");
    case MANYLANE_ERROR_FORMAT: return own_exception("FormatError");
    case MANYLANE_ERROR_AUTHENTICATION: return own_exception("AuthenticationError");
    case MANYLANE_ERROR_UNAVAILABLE:
    case MANYLANE_ERROR_SELFTEST:
    case MANYLANE_ERROR_GPU_NO_DRIVER:
    case MANYLANE_ERROR_GPU_OLD_DRIVER:
    case MANYLANE_ERROR_GPU_NO_DEVICE:
    case MANYLANE_ERROR_GPU_MEMORY:
    case MANYLANE_ERROR_GPU_FAILED:
    case MANYLANE_ERROR_GPU_FORKED: return own_exception("BackendError");
    default: return own_exception("Error");
  }
}

bool report(nb::handle callback, const manylane_progress& progress) {
  using Count = unsigned long long;
  PyObject* result = PyObject_CallFunction(callback.ptr(), "KKKK", Count{progress.bytes_done},
                                           Count{progress.bytes_total}, Count{progress.files_done},
                                           Count{progress.files_total});
  Py_XDECREF(result);
  return result != nullptr;
}

}  // namespace

void fail(PyObject* type, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  PyErr_FormatV(type, format, arguments);
  va_end(arguments);
  throw nb::python_error();
}

void fail(manylane_status status, const char* text, int error_number) {
  const nb::object message = checked(
      PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "backslashreplace"));
  const nb::object type = exception_type(status);
  // Given an errno, OSError becomes FileNotFoundError and its like.
  const nb::object error = status == MANYLANE_ERROR_IO && error_number != 0
                               ? type(error_number, message)
                               : type(message);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

const char* class_name(nb::handle object) {
  thread_local std::string name;
  name = nb::str(object.type().attr("__name__")).c_str();
  return name.c_str();
}

size_t size_argument(nb::handle value, const char* name, size_t minimum) {
  if (!PyIndex_Check(value.ptr())) {
    fail(PyExc_TypeError, "%s must be an int, not %s", name, class_name(value));
  }
  const Py_ssize_t size = PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (size == -1 && PyErr_Occurred()) throw nb::python_error();
  if (size < static_cast<Py_ssize_t>(minimum)) {
    fail(PyExc_ValueError, "%s must be at least %zu, not %S", name, minimum, value.ptr());
  }
  if (size == PY_SSIZE_T_MAX) fail(PyExc_OverflowError, "%s is too large", name);
  return static_cast<size_t>(size);
}

const char* text_argument(nb::handle value, const char* name) {
  if (!PyUnicode_Check(value.ptr())) {
    fail(PyExc_TypeError, "%s must be a str, not %s", name, class_name(value));
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  if (std::strlen(text) != static_cast<size_t>(size)) {
    fail(PyExc_ValueError, "%s holds a NUL character: %R", name, value.ptr());
  }
  return text;
}

nb::bytes path_argument(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), &encoded) == 0) throw nb::python_error();
  return nb::steal<nb::bytes>(encoded);
}

nb::object path_string(const char* path) { return checked(PyUnicode_DecodeFSDefault(path)); }

Options::Options(nb::handle backend, nb::handle threads, nb::handle gpu_budget, int device,
                 uintptr_t stream, unsigned flags)
    : options_(make_handle<decltype(options_)>(manylane_options_new)) {
  manylane_options* options = options_.get();
  check(manylane_options_set_progress(options, WithoutGil::on_progress, nullptr));
  if (given(backend)) {
    check(manylane_options_set_backend(options, text_argument(backend, "backend")));
  }
  if (given(threads)) {
    check(manylane_options_set_threads(options, size_argument(threads, "threads")));
  }
  if (given(gpu_budget)) {
    check(manylane_options_set_gpu_budget(options, size_argument(gpu_budget, "gpu_budget")));
  }
  if (flags != 0) check(manylane_options_set_flags(options, flags));
  if (device != MANYLANE_HOST) {
    check(manylane_options_set_device(options, device, reinterpret_cast<void*>(stream)));
  }
}

const Options& Options::defaults() {
  // Never freed: a daemon thread may still be using it when the process exits.
  static const Options* const options = new Options;
  return *options;
}

WithoutGil::WithoutGil(nb::handle progress) : progress_(progress) { release_gil(); }

WithoutGil::~WithoutGil() { take_gil(); }

void WithoutGil::release_gil() {
  thread_ = PyEval_SaveThread();
  current_call = this;
}

void WithoutGil::take_gil() {
  current_call = nullptr;
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Before 3.14, an interpreter that is shutting down ends a daemon thread here by unwinding it,
    // which would abort the process. Wait for the exit instead, as 3.14 does.
    for (;;) pause();
  }
}

int WithoutGil::on_progress(void*, const manylane_progress* progress) {
  WithoutGil* call = current_call;
  if (call == nullptr) return 0;
  const bool reports = call->progress_.is_valid() && call->progress_.ptr() != Py_None;
  if (!reports && !os::on_main_thread()) return 0;
  call->take_gil();
  const bool go_on = !PyErr_Occurred() && PyErr_CheckSignals() == 0 &&
                     (!reports || report(call->progress_, *progress));
  call->release_gil();
  return go_on ? 0 : 1;
}

}  // namespace manylane::python
