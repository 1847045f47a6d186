"""Where a call runs: the library, device and stream of its main argument."""

import contextlib
import math
import sys
from collections.abc import Callable
from typing import TypeVar

from . import _arrays, _core
from ._arrays import device_of, is_a, is_array, is_numpy
from ._core import HOST, Array
from ._types import Foreign

Result = TypeVar("Result")

_DEFAULT_OPTIONS = _core.Options(None, None)


def host_options(backend: str | None, threads: int | None, gpu_budget: int | None) -> _core.Options:
    if backend is None and threads is None and gpu_budget is None:
        return _DEFAULT_OPTIONS
    return _core.Options(backend, threads, gpu_budget)


class Place:
    """Host memory, with NumPy for results. Subclasses are the libraries that speak DLPack.

    Use it in a with statement, whose end overwrites the copies that it made of keys.
    """

    def __init__(self, example: Foreign) -> None:
        self.device = device_of(example)
        self.stream = 0
        self.options: _core.Options
        self._placement: dict[str, object] = {}  # the keywords that put a new array here
        self._must_wait = False
        self._in_use: list[Array] = []
        self._uploaded_keys: list[tuple[Foreign, Array, Array]] = []
        self._compacted_keys: list[Foreign] = []
        self._scope: Foreign = None

    def __enter__(self) -> "Place":
        if self.device != HOST:
            self._scope = self.current()
            self._scope.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        try:
            self._wipe_keys()
        finally:
            if self._scope is not None:
                self._scope.__exit__(*error)

    @property
    def namespace(self) -> Foreign:
        import numpy

        return numpy

    def current(self) -> contextlib.AbstractContextManager[object]:
        """Make the GPU the library's current one, for a while."""
        return contextlib.nullcontext()

    def shares_stream(self, value: Foreign) -> bool:
        """Whether the array's library will order its later use, or reuse, after our work."""
        return False

    def view(
        self, value: Foreign, name: str, *, by_rows: bool = False, secret: bool = False
    ) -> Array:
        """View an input, which is copied if it has gaps that the library cannot step over."""
        view = self._export(value, name)
        if view.is_contiguous or (by_rows and view.has_rows):
            return view
        copy = _arrays.compact(value, name)
        if secret:
            self._compacted_keys.append(copy)
        return self._export(copy, name)

    def view_shared(self, value: Foreign, name: str, *, secret: bool = False) -> Array:
        """View a few bytes that serve every row, bringing them from the host if need be."""
        if self.device == HOST or device_of(value) != HOST:
            return self.view(value, name, secret=secret)
        import numpy

        with Place(None) as host:
            copy = host.view(value, name, secret=secret).to_bytearray()
        staged = numpy.frombuffer(copy, numpy.uint8)
        view = self.view(self.asarray(staged), name)
        if secret and view.size:
            # The wipe's input goes up now: an upload after the work would wait for it.
            self._uploaded_keys.append((staged, view, self.view_shared(b"\0", name)))
        return view

    def _wipe_keys(self) -> None:
        """On a GPU this is queued after the work that reads them."""
        for copy in self._compacted_keys:
            copy[...] = 0
        for staged, view, zero in self._uploaded_keys:
            # JAX cannot assign to an array, so a public digest is written over it instead.
            noise = _core.Algorithm("shake128", length=view.size)
            options = _core.Options("auto", None, None, self.device, self.stream)
            _core.hash_batch(noise, _core.Batch.repeat(zero, 1), view, options)
            self.settle()
            staged.fill(0)

    def integers(self, value: Foreign, name: str) -> Array:
        """View a 1-D array of int32 or int64. Anything else is converted on the host."""
        if _arrays.dimensions(value) == 1 and device_of(value) == self.device:
            view = self.view(value, name)
            if view.kind == "i" and view.item_size in (4, 8):
                return view
        numbers = _arrays.host_integers(value, name)
        return self.view(numbers, name) if self.device == HOST else self._upload(numbers, name)

    def target(self, out: Foreign, name: str, *shape: int) -> Array:
        """View the caller's array for results, which has that shape or is flat."""
        view = self._export_for_writing(out, name)
        if view.read_only or is_a(out, "jax", "Array"):
            raise TypeError(f"{name} is read-only: pass a writable array, or leave it out")
        if view.item_size != 1 or view.kind not in "iu":
            raise TypeError(f"{name} must hold bytes: pass a uint8 array or a bytearray")
        either_is_flat = len(shape) == 1 or len(view.shape) == 1
        if view.size != math.prod(shape) or not (either_is_flat or view.shape == shape):
            raise ValueError(f"{name} has shape {view.shape}, but the result has shape {shape}")
        if not view.is_contiguous:
            raise ValueError(f"{name} has gaps between its elements: pass a C-contiguous array")
        return view

    def blank(self, *shape: int) -> tuple[Foreign, Array]:
        """A new uint8 array, and the view through which to fill it."""
        result = self._empty(shape)
        return result, self._export_for_writing(result, "the result")

    def asarray(self, value: Foreign, dtype: Foreign = None) -> Foreign:
        return self.namespace.asarray(value, dtype=dtype, **self._placement)

    def run(self, call: Callable[..., Result], *arguments: object) -> Result:
        """Call the library, with the options last. The results are then safe to use."""
        result = call(*arguments, self.options)
        self.settle()
        return result

    def settle(self) -> None:
        if self._must_wait:
            _core.gpu_wait(self.options)

    def hex(self, digests: Foreign) -> Foreign:
        """Each row as hex digits: a string, or ASCII codes in a library that has no strings."""
        if isinstance(digests, memoryview) and not digests:
            return digests  # an empty one cannot have rows
        count, size = digests.shape
        digits, target = self.blank(count, 2 * size)
        _core.write_hex(self.view(digests, "digests"), target)
        if not is_numpy(digits):
            return digits
        return digits.astype("uint32").view(f"U{2 * size}").reshape(count)

    def _empty(self, shape: tuple[int, ...]) -> Foreign:
        try:
            namespace = self.namespace
        except ImportError:
            flat = memoryview(bytearray(math.prod(shape)))
            return flat.cast("B", shape) if flat else flat
        return namespace.empty(shape, dtype=namespace.uint8, **self._placement)

    def _export(self, value: Foreign, name: str) -> Array:
        if device_of(value) != self.device:
            raise ValueError(
                f"{name} lies {_arrays.describe_device(device_of(value))}, but this call works "
                f"{_arrays.describe_device(self.device)}: move it there"
            )
        view = _arrays.export(value, name, self.stream)
        self._in_use.append(view)
        if self.device != HOST and not self.shares_stream(value):
            self._must_wait = True
        return view

    def _export_for_writing(self, value: Foreign, name: str) -> Array:
        view = self._export(value, name)
        if view.is_copy or (is_a(value, "torch", "Tensor") and value.is_neg()):
            raise BufferError(
                f"{name} exports only a copy of itself, so writing would not reach it: "
                "pass an array that shares its memory"
            )
        return view

    def _upload(self, numbers: Foreign, name: str) -> Array:
        import numpy

        wide = numpy.asarray(numbers)
        narrow = wide.astype(numpy.int32)
        host = narrow if numpy.array_equal(narrow, wide) else wide
        view = self.view(self.asarray(host), name)
        if view.item_size != host.itemsize:
            raise ValueError(f"{name} needs 64-bit integers: enable them, as with jax_enable_x64")
        return view


class ArrayApiPlace(Place):
    """JAX, or any library of the array API standard. It lends no stream, so calls wait."""

    def __init__(self, example: Foreign) -> None:
        super().__init__(example)
        self._example = example
        self._placement = {"device": getattr(example, "device", None)}

    @property
    def namespace(self) -> Foreign:
        if not hasattr(self._example, "__array_namespace__"):
            raise TypeError(
                f"cannot make an array like a {type(self._example).__name__}: pass out="
            )
        return self._example.__array_namespace__()

    def hex(self, digests: Foreign) -> Foreign:
        count, size = digests.shape
        values = self.namespace.stack([digests >> 4, digests & 15], axis=-1)
        digits = values + ord("0") + values // 10 * (ord("a") - ord("0") - 10)
        return self.namespace.reshape(digits, (count, 2 * size))


class TorchPlace(ArrayApiPlace):
    def __init__(self, example: Foreign) -> None:
        super().__init__(example)
        if self.device != HOST:
            self.stream = self.namespace.cuda.current_stream(example.device).cuda_stream

    @property
    def namespace(self) -> Foreign:
        return sys.modules["torch"]

    def current(self) -> Foreign:
        return self.namespace.cuda.device(self.device)

    def shares_stream(self, value: Foreign) -> bool:
        return is_a(value, "torch", "Tensor")


class CuPyPlace(ArrayApiPlace):
    def __init__(self, example: Foreign) -> None:
        super().__init__(example)
        self._placement = {}
        with self.current():
            self.stream = self.namespace.cuda.get_current_stream().ptr

    @property
    def namespace(self) -> Foreign:
        return sys.modules["cupy"]

    def current(self) -> Foreign:
        return self.namespace.cuda.Device(self.device)

    def shares_stream(self, value: Foreign) -> bool:
        return is_a(value, "cupy", "ndarray")


def _place_class(example: Foreign) -> type[Place]:
    if not is_array(example) or is_numpy(example):
        return Place
    if is_a(example, "torch", "Tensor"):
        return TorchPlace
    if is_a(example, "cupy", "ndarray"):
        return CuPyPlace
    if hasattr(example, "__array_namespace__") or device_of(example) != HOST:
        return ArrayApiPlace
    return Place


def place_of(
    example: Foreign,
    backend: str | None,
    threads: int | None,
    gpu_budget: int | None = None,
    flags: int = 0,
) -> Place:
    """The place of a call whose main argument is `example`."""
    place = _place_class(example)(example)
    if place.device == HOST and not flags:
        place.options = host_options(backend, threads, gpu_budget)
    else:
        place.options = _core.Options(
            backend, threads, gpu_budget, place.device, place.stream, flags
        )
    return place
