"""Views of other libraries' arrays. No library is imported: one that made an array is loaded."""

import array
import sys

from ._core import HOST, Array
from ._types import Buffer, Foreign

_DLPACK_GPU_TYPES = (2, 13)  # CUDA memory, and CUDA managed memory
_DLPACK_VERSION = (1, 0)
_DLPACK_DEFAULT_STREAM = 1  # CUDA's stream 0


def is_a(value: object, module: str, class_name: str) -> bool:
    """Like isinstance, for a class of an optional library."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, getattr(library, class_name, ()))


def is_numpy(value: object) -> bool:
    return is_a(value, "numpy", "ndarray")


def is_plain_numpy(value: object) -> bool:
    """Not of a subclass, which may hold more than its buffer shows, as a masked array does."""
    return type(value) is getattr(sys.modules.get("numpy"), "ndarray", None)


def is_array(value: object) -> bool:
    """NumPy's scalars speak DLPack too, in its later versions."""
    return hasattr(value, "__dlpack__") and not is_a(value, "numpy", "generic")


def dimensions(value: Foreign) -> int | None:
    """The number of axes of an array or a buffer, and None for anything else."""
    if is_array(value):
        return len(value.shape) if hasattr(value, "shape") else 1
    try:
        with memoryview(value) as view:
            return view.ndim
    except TypeError:
        return None


def device_of(value: Foreign) -> int:
    """The index of the GPU that holds a value, or HOST."""
    if not is_array(value) or is_numpy(value):
        return HOST
    if is_a(value, "torch", "Tensor") and value.device.type == "cpu":
        return HOST  # DLPack would ask whether it is pinned, which a DTensor cannot answer
    kind, index = value.__dlpack_device__()
    return int(index) if kind in _DLPACK_GPU_TYPES else HOST


def copy_of_bytes(value: Buffer) -> bytes:
    """bytes(value) would take a NumPy integer for a length."""
    return memoryview(value).tobytes()


def describe_device(device: int) -> str:
    return "in host memory" if device == HOST else f"on GPU {device}"


def _plain_numpy(value: Foreign, name: str) -> Foreign:
    """The array as one whose raw bytes are its values."""
    if is_a(value, "numpy.ma", "MaskedArray"):
        raise TypeError(f"{name} is a masked array: fill it first, as with .filled()")
    kind = value.dtype.kind
    if kind in "SUT":
        raise TypeError(
            f"{name} has NumPy's type {value.dtype}, whose stored bytes are not the strings' own: "
            f"pass {name}.astype(object) for the strings, or a uint8 view for the padded bytes"
        )
    if value.dtype.names is not None and not value.dtype.hasobject:
        raise TypeError(
            f"{name} has a structured type, which may hold padding: pass one field, or a uint8 view"
        )
    if value.dtype.char in "gG":
        raise TypeError(f"{name} has long doubles, which may hold padding: cast them to float64")
    # The buffer protocol has no notation for dates, or for types such as bfloat16.
    opaque = kind in "mMV" and not value.dtype.hasobject
    return value.view(f"V{value.dtype.itemsize}") if opaque else value


def require_storage(tensor: Foreign, name: str) -> None:
    """PyTorch exports a tensor without checking that its memory exists."""
    torch = sys.modules["torch"]
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        raise TypeError(
            f"{name} is a {type(tensor).__name__}, which keeps its values elsewhere: pass a plain "
            "tensor, such as a DTensor's to_local() or full_tensor()"
        )
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError(f"{name} is a sparse or nested tensor: pass a dense one")
    if tensor.is_meta:
        raise ValueError(f"{name} is on the meta device, so it has no values: load them first")
    last = sum((n - 1) * step for n, step in zip(tensor.shape, tensor.stride(), strict=True))
    needed = (tensor.storage_offset() + last + 1) * tensor.element_size() if tensor.numel() else 0
    storage = tensor.untyped_storage()
    size = storage.nbytes() if storage.data_ptr() else 0
    if size < needed:
        raise ValueError(
            f"{name} needs {needed} bytes, but its storage has {size}: it was freed or resized"
        )


def _dlpack_capsule(value: Foreign, stream: int) -> object:
    # Given a stream, the producer makes it wait for whatever is still writing the array.
    on_stream = {} if device_of(value) == HOST else {"stream": stream or _DLPACK_DEFAULT_STREAM}
    try:
        return value.__dlpack__(max_version=_DLPACK_VERSION, **on_stream)
    except TypeError:
        return value.__dlpack__(**on_stream)


def export(value: Foreign, name: str, stream: int = 0) -> Array:
    """View an array or a buffer where it lies, ready for work that is queued on the stream."""
    if is_numpy(value):
        return Array.of_buffer(_plain_numpy(value, name), name)
    if not is_array(value):
        return Array.of_buffer(value, name)
    if is_a(value, "torch", "Tensor"):
        require_storage(value, name)
        # PyTorch keeps these three outside the data, and DLPack cannot carry them.
        value = value.detach().resolve_conj().resolve_neg()
    return Array.of_dlpack(_dlpack_capsule(value, stream), name)


def compact(value: Foreign, name: str) -> Foreign:
    """A C-contiguous copy. It never shares memory with the value, so it may be wiped."""
    if is_a(value, "torch", "Tensor"):
        return value.detach().clone(memory_format=sys.modules["torch"].contiguous_format)
    if is_numpy(value) or is_a(value, "cupy", "ndarray"):
        return value.copy(order="C")
    raise ValueError(f"{name} has gaps between its elements: pass a C-contiguous copy")


def host_integers(value: Foreign, name: str) -> Foreign:
    """A sequence or array of integers as a host buffer of int64."""
    if is_a(value, "torch", "Tensor"):
        require_storage(value, name)
    elif hasattr(value, "to_numpy") and "numpy" in sys.modules:  # a column, whose nulls become NaN
        value = sys.modules["numpy"].asarray(value)
    if is_plain_numpy(value) and value.ndim == 1 and value.dtype.kind in "iu":
        return value.astype("int64")
    try:
        return array.array("q", value.tolist() if hasattr(value, "tolist") else list(value))
    except TypeError:
        raise TypeError(
            f"{name} must be a 1-D array or a list of integers, without nulls"
        ) from None
    except OverflowError:
        raise ValueError(f"{name} holds a number that does not fit in 64 bits") from None
