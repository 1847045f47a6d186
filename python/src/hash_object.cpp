// manylane.Hash and manylane.new. A short message costs little more than the calls around it, so
// these are written against CPython's own interface.
#include <array>
#include <atomic>
#include <mutex>
#include <new>
#include <thread>

#include "algorithm.hpp"
#include "bindings.hpp"

namespace manylane::python {
namespace {

using Hasher = Owned<manylane_hasher, manylane_hasher_free>;

// Lets one thread at a time use a hasher. A thread that has to wait does so without the GIL.
class Turn {
 public:
  void lock() {
    if (!mutex_.try_lock()) {
      if (holder_.load(std::memory_order_relaxed) == std::this_thread::get_id()) {
        fail(PyExc_RuntimeError, "a signal handler used the hash object that it interrupted");
      }
      const WithoutGil released;
      mutex_.lock();
    }
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }

  void unlock() {
    holder_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
  std::atomic<std::thread::id> holder_;
};

bool is_called_by(const char* module) {
  PyObject* const globals = PyEval_GetGlobals();
  PyObject* const caller = globals != nullptr ? PyDict_GetItemString(globals, "__name__") : nullptr;
  return caller != nullptr && PyUnicode_Check(caller) &&
         PyUnicode_CompareWithASCIIString(caller, module) == 0;
}

// These modules cut and join their input as they please, and TupleHash would hash the cuts.
void require_caller_with_elements(const char* algorithm) {
  for (const char* module : {"hashlib", "hmac"}) {
    if (!is_called_by(module)) continue;
    fail(PyExc_ValueError,
         "%s takes each update() for one element of a list, so %s cannot use it: use a hash such "
         "as sha3-256",
         algorithm, module);
  }
}

struct Stream {
  const Algorithm& algorithm() const { return *nb::inst_ptr<Algorithm>(algorithm_object); }

  void update(nb::handle data) {
    if (algorithm().has(MANYLANE_TRAIT_TUPLE)) require_caller_with_elements(algorithm().name());
    const Bytes bytes(data, "data");
    const std::lock_guard lock(turn);
    // Python's hmac pads its key to one block, and gives it to an unkeyed hash as data.
    if (bytes.size() == algorithm().block_size() && is_called_by("hmac")) holds_key = true;
    run_sized(bytes.size(),
              [&] { return manylane_hasher_update(hasher.get(), bytes.data(), bytes.size()); });
  }

  nb::object digest(nb::handle length) {
    const size_t size = given(length) ? size_argument(length, "length") : algorithm().digest_size();
    nb::object output = blank_bytes(size);
    uint8_t* data = contents(output);
    const std::lock_guard lock(turn);
    const auto finish = [&] { return manylane_hasher_finish(hasher.get(), data, size); };
    // A tree may still have all of its buffered leaves to hash.
    algorithm().has(MANYLANE_TRAIT_TREE) ? run(finish) : run_sized(size, finish);
    return output;
  }

  nb::object read(nb::handle length) {
    const size_t size = size_argument(length, "length");
    nb::object output = blank_bytes(size);
    uint8_t* data = contents(output);
    const std::lock_guard lock(turn);
    run_sized(size, [&] { return manylane_hasher_squeeze(hasher.get(), data, size); });
    return output;
  }

  nb::object save() {
    const std::lock_guard lock(turn);
    if (holds_key) fail(PyExc_TypeError, "an HMAC cannot be saved: its state gives its key away");
    try {
      return copy_of(run_for_handle<LibraryBytes>(
          [&](manylane_bytes** saved) { return manylane_hasher_save(hasher.get(), saved); }));
    } catch (const nb::python_error&) {
      // It is the type of error by which pickle's users know an object that cannot be pickled.
      if (algorithm().has(MANYLANE_TRAIT_KEYED)) fail(PyExc_TypeError, "%s", manylane_last_error());
      throw;
    }
  }

  nb::object algorithm_object;
  Hasher hasher;
  bool holds_key;
  Turn turn;
};

struct HashObject {
  PyObject base;
  Stream stream;
};

PyTypeObject* hash_type = nullptr;  // lives as long as the process

Stream& stream_of(nb::handle self) { return reinterpret_cast<HashObject*>(self.ptr())->stream; }

nb::object make_hash_object(nb::object algorithm, Hasher hasher, bool holds_key = false) {
  nb::object self = checked(reinterpret_cast<PyObject*>(PyObject_New(HashObject, hash_type)));
  new (&stream_of(self)) Stream{std::move(algorithm), std::move(hasher), holds_key};
  return self;
}

void destroy(PyObject* self) {
  stream_of(self).~Stream();
  PyObject_Free(self);
  Py_DECREF(hash_type);
}

// The arguments of a METH_FASTCALL | METH_KEYWORDS call.
struct Arguments {
  // The value of each parameter, or null. Of these, the first `required` must be given, and the
  // first `positional` may be given by position.
  template <size_t Count>
  std::array<nb::handle, Count> match(const char* function, const char* const (&names)[Count],
                                      Py_ssize_t required, Py_ssize_t positional) const {
    if (count > positional) {
      fail(PyExc_TypeError, "%s() got too many positional arguments", function);
    }
    std::array<nb::handle, Count> matched;
    for (Py_ssize_t i = 0; i < count; ++i) matched[i] = values[i];
    for (Py_ssize_t i = 0; keywords != nullptr && i < NB_TUPLE_GET_SIZE(keywords); ++i) {
      PyObject* keyword = NB_TUPLE_GET_ITEM(keywords, i);
      size_t slot = 0;
      while (slot < Count && PyUnicode_CompareWithASCIIString(keyword, names[slot]) != 0) ++slot;
      if (slot == Count || matched[slot].is_valid()) {
        fail(PyExc_TypeError, "%s() got an unexpected or repeated argument %R", function, keyword);
      }
      matched[slot] = values[count + i];
    }
    for (Py_ssize_t i = 0; i < required; ++i) {
      if (!matched[i].is_valid()) fail(PyExc_TypeError, "%s() needs '%s'", function, names[i]);
    }
    return matched;
  }

  PyObject* const* values;
  Py_ssize_t count;
  PyObject* keywords;
};

nb::object new_hash(nb::handle, const Arguments& arguments) {
  static constexpr const char* names[] = {"name",    "data",    "key",
                                          "custom",  "length",  "function_name",
                                          "backend", "threads", "usedforsecurity"};
  const auto [name, data, key, custom, length, function_name, backend, threads, ignored] =
      arguments.match("new", names, 1, 2);
  nb::object algorithm = find_algorithm(name, key, custom, length, function_name);
  const auto start = [&algorithm](const Options& options) {
    return make_handle<Hasher>(manylane_hasher_new, nb::inst_ptr<Algorithm>(algorithm)->get(),
                               options.get());
  };
  Hasher hasher = given(backend) || given(threads) ? start(Options(backend, threads))
                                                   : start(Options::defaults());
  nb::object self = make_hash_object(std::move(algorithm), std::move(hasher));
  if (data.is_valid()) stream_of(self).update(data);
  return self;
}

nb::object resume(nb::handle, const Arguments& arguments) {
  const auto matched = arguments.match("resume", {"saved", "backend", "threads"}, 1, 1);
  const Bytes saved(matched[0], "saved");
  const Options options(matched[1], matched[2]);
  auto hasher = run_for_handle<Hasher>([&](manylane_hasher** resumed) {
    return manylane_hasher_resume(saved.data(), saved.size(), options.get(), resumed);
  });
  nb::object algorithm = nb::cast(Algorithm(hasher.get()));
  return make_hash_object(std::move(algorithm), std::move(hasher));
}

nb::object update(nb::handle self, const Arguments& arguments) {
  stream_of(self).update(arguments.match("update", {"data"}, 1, 1)[0]);
  return nb::none();
}

nb::object digest(nb::handle self, const Arguments& arguments) {
  return stream_of(self).digest(arguments.match("digest", {"length"}, 0, 1)[0]);
}

nb::object hexdigest(nb::handle self, const Arguments& arguments) {
  const nb::object bytes =
      stream_of(self).digest(arguments.match("hexdigest", {"length"}, 0, 1)[0]);
  return hex_string(contents(bytes), size_of(bytes));
}

nb::object read(nb::handle self, const Arguments& arguments) {
  return stream_of(self).read(arguments.match("read", {"length"}, 1, 1)[0]);
}

// No C++ exception may reach the interpreter.
template <class Body>
PyObject* guarded(Body body) noexcept {
  try {
    return body().release().ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

PyObject* copy(PyObject* self, PyObject*) {
  return guarded([&] {
    Stream& stream = stream_of(self);
    const std::lock_guard lock(stream.turn);
    return make_hash_object(stream.algorithm_object,
                            make_handle<Hasher>(manylane_hasher_copy, stream.hasher.get()),
                            stream.holds_key);
  });
}

PyObject* save(PyObject* self, PyObject*) {
  return guarded([&] { return stream_of(self).save(); });
}

// Stored pickles name manylane._core.resume, so it must stay there.
PyObject* reduce(PyObject* self, PyObject*) {
  return guarded([&] {
    return nb::make_tuple(nb::module_::import_("manylane._core").attr("resume"),
                          nb::make_tuple(stream_of(self).save()));
  });
}

PyObject* message_size(PyObject* self, void*) {
  return guarded([&] {
    Stream& stream = stream_of(self);
    const std::lock_guard lock(stream.turn);
    return nb::cast(manylane_hasher_message_size(stream.hasher.get()));
  });
}

PyObject* represent(PyObject* self) {
  return PyUnicode_FromFormat("<manylane.Hash %s at %p>", stream_of(self).algorithm().name(), self);
}

template <auto function>
PyMethodDef method(const char* name, const char* doc) noexcept {
  const auto call =
      +[](PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keywords) {
        return guarded([&] { return function(self, {values, count, keywords}); });
      };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
          METH_FASTCALL | METH_KEYWORDS, doc};
}

template <auto member>
PyGetSetDef property(const char* name, const char* doc) noexcept {
  const auto get = [](PyObject* self, void*) {
    return guarded([&] { return nb::cast((stream_of(self).algorithm().*member)()); });
  };
  return {name, get, nullptr, doc, nullptr};
}

PyMethodDef methods[] = {
    method<update>("update",
                   "update($self, /, data)\n--\n\n"
                   "Add bytes-like data to the message. To TupleHash, it is one element."),
    method<digest>("digest",
                   "digest($self, /, length=None)\n--\n\n"
                   "Return the digest of the message so far. An XOF takes any length."),
    method<hexdigest>("hexdigest",
                      "hexdigest($self, /, length=None)\n--\n\n"
                      "Return digest(length) as lower-case hex digits."),
    method<read>("read",
                 "read($self, /, length)\n--\n\n"
                 "Return the next bytes of an XOF's output. The first call ends the message."),
    {"copy", copy, METH_NOARGS, "copy($self, /)\n--\n\nReturn an independent copy."},
    {"save", save, METH_NOARGS,
     "save($self, /)\n--\n\n"
     "Return bytes from which resume() goes on. They reveal the end of the message, and all of a\n"
     "short one. An object with a key raises TypeError."},
    {"__reduce__", reduce, METH_NOARGS, nullptr},
    {"__copy__", copy, METH_NOARGS, nullptr},
    {"__deepcopy__", copy, METH_O, nullptr},
    {}};

PyGetSetDef properties[] = {
    property<&Algorithm::name>("name", "The algorithm's full name, which new() accepts."),
    property<&Algorithm::digest_size>("digest_size", "The length of digest(), in bytes."),
    property<&Algorithm::block_size>("block_size", "The algorithm's block size, in bytes."),
    {"message_size", message_size, nullptr, "The bytes that it has been given so far.", nullptr},
    {}};

PyMethodDef functions[] = {
    method<new_hash>(
        "new",
        "new($module, /, name, data=b'', *, key=None, custom=None, length=None, "
        "function_name=None, backend=None, threads=None, usedforsecurity=True)\n--\n\n"
        "Return a hash object for the named algorithm, as hashlib.new does.\n\n"
        "key is for HMAC and KMAC; custom for cSHAKE, KMAC, KT, ParallelHash and TupleHash;\n"
        "length, in bytes, for algorithms whose digest has no fixed size; function_name is\n"
        "cSHAKE's N. To TupleHash, data is the first element if it is given, even if empty.\n"
        "usedforsecurity is accepted and ignored."),
    method<resume>("resume",
                   "resume($module, /, saved, *, backend=None, threads=None)\n--\n\n"
                   "Return a hash object that goes on from what Hash.save() returned.\n\n"
                   "Damaged bytes raise FormatError."),
    {}};

}  // namespace

void bind_hash_object(nb::module_& module) {
  static char doc[] = "A message being hashed. Make one with new(). Threads may share it.";
  PyType_Slot slots[] = {{Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                         {Py_tp_repr, reinterpret_cast<void*>(represent)},
                         {Py_tp_methods, methods},
                         {Py_tp_getset, properties},
                         {Py_tp_doc, doc},
                         {}};
  PyType_Spec spec{
      "manylane.Hash", sizeof(HashObject), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE, slots};
  nb::object type = checked(PyType_FromSpec(&spec));
  module.attr("Hash") = type;
  hash_type = reinterpret_cast<PyTypeObject*>(type.release().ptr());
  if (PyModule_AddFunctions(module.ptr(), functions) != 0) throw nb::python_error();
}

}  // namespace manylane::python
