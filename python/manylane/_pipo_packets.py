"""Batches of EAX, CTR and CMAC packets, each with its own key."""

import array
from dataclasses import dataclass

from . import _batches, _core, _results
from ._arrays import device_of, host_integers, is_array
from ._batches import Ragged
from ._columns import is_column
from ._core import TAG_SIZE, Array, Batch
from ._pipo_modes import checked_tag_size
from ._places import Place, place_of
from ._types import Foreign

_LAST_INT32 = 2**31 - 1


def _key_indices(indices: Foreign, place: Place) -> Array:
    """The indices in 32 bits. One that does not fit stays outside any table."""
    if is_column(indices):
        indices = host_integers(indices, "key_indices")
    if is_array(indices) and device_of(indices) == place.device:
        view = place.view(indices, "key_indices")
        if len(view.shape) == 1 and view.kind in "iu" and view.item_size == 4:
            return view
        is_wide = len(view.shape) == 1 and view.kind == "i" and view.item_size == 8
        if is_wide and hasattr(indices, "clip"):
            narrow = place.asarray(indices.clip(-1, _LAST_INT32), place.namespace.int32)
            return place.view(narrow, "key_indices")
    numbers = host_integers(indices, "key_indices")
    fitting = array.array("i", [index if 0 <= index <= _LAST_INT32 else -1 for index in numbers])
    return place.integers(fitting, "key_indices")


def _ragged_outputs(
    packets: Ragged, inputs: Batch, growth: int, place: Place
) -> tuple[Ragged, Batch]:
    given = packets.offsets
    offsets = place.asarray(host_integers(given, "offsets") if is_column(given) else given, int)
    lengths = (offsets[1:] - offsets[:-1] + growth).clip(0, None)
    ends = place.namespace.concatenate([offsets[:1] * 0, lengths.cumsum(0)])
    # The bound matters only if the offsets are wrong, which the library is about to say.
    size = max(0, min(int(ends[-1]), inputs.data_size + inputs.count * max(growth, 0)))
    data, view = place.blank(size)
    return Ragged(data, ends), Batch.of_offsets(view, place.integers(ends, "offsets"))


def _outputs(
    packets: Foreign, inputs: Batch, growth: int, place: Place, out: Foreign
) -> tuple[Foreign, Batch]:
    """Room for results that are `growth` bytes longer than the packets, and its batch."""
    listed = not _batches.gives_arrays(packets) or _batches.is_object_column(packets)
    if out is not None and (listed or isinstance(packets, Ragged)):
        raise ValueError("out= needs packets of one length, as the rows of an array")
    if listed:
        items = _core.blank_items(inputs, growth)
        return items, Batch.of_items(items, "results", False)
    if isinstance(packets, Ragged):
        return _ragged_outputs(packets, inputs, growth, place)
    size = inputs.row_size + growth
    if size < 0:
        raise ValueError(f"rows of {inputs.row_size} bytes are too short for a tag of {-growth}")
    if out is None:
        out, view = place.blank(inputs.count, size)
    else:
        view = place.target(out, "out", inputs.count, size)
    return out, Batch.of_equal_parts(view, inputs.count)


def _read_keys(
    keys: Foreign, indices: Foreign, count: int, place: Place, **paired: Foreign
) -> tuple[Batch, Array | None]:
    """`paired` holds the call's other arguments that may have a row for each packet."""
    _batches.require_aligned(**paired, keys=keys if indices is None else None, key_indices=indices)
    if indices is None:
        each = _batches.read_each(keys, "keys", place, count, secret=True)
        return _batches.refuse_text(keys, each, "keys"), None
    table = _batches.read_binary(keys, "keys", place, secret=True)
    return table, _key_indices(indices, place)


def _require_keys(verdicts: Foreign) -> None:
    """Where nothing is being checked, a packet can fail only for want of a key."""
    if not (all(verdicts) if isinstance(verdicts, bytearray | memoryview) else verdicts.all()):
        raise IndexError("key_indices holds an index that is outside the table of keys")


@dataclass
class _Packets:
    mode: str
    keys: Foreign
    key_indices: Foreign
    nonces: Foreign
    aad: Foreign
    inputs: Foreign
    mac_len: int | None

    def run(self, encrypt: bool, out: Foreign, place: Place) -> tuple[Foreign, Foreign]:
        """Return the results, and a byte for each that is 1 if it succeeded."""
        mode = self.mode.lower() if isinstance(self.mode, str) else None
        if mode not in ("eax", "ctr"):
            raise ValueError('the mode of a batch is "eax" or "ctr"')
        if mode == "ctr" and not (self.aad is None and self.mac_len is None):
            raise ValueError('"ctr" authenticates nothing, so it takes neither aad= nor mac_len=')
        default_size = TAG_SIZE if mode == "eax" else 0
        tag_size = default_size if self.mac_len is None else checked_tag_size(self.mac_len)
        read = _batches.read_without_nulls if encrypt else _batches.read_binary
        inputs = read(self.inputs, "packets", place)
        count = inputs.count
        paired = {"packets": self.inputs, "nonces": self.nonces, "aad": self.aad}
        keys = _read_keys(self.keys, self.key_indices, count, place, **paired)
        if _batches.is_flat(self.nonces):
            raise TypeError(
                "nonces must be a list or a 2-D uint8 array: every packet needs its own"
            )
        nonces = _batches.read_each(self.nonces, "nonces", place, count)
        _batches.refuse_text(self.nonces, nonces, "nonces")
        aad = None if self.aad is None else _batches.read_each(self.aad, "aad", place, count)
        results, outputs = _outputs(
            self.inputs, inputs, tag_size if encrypt else -tag_size, place, out
        )
        verdicts, view = _batches.blank_verdicts(isinstance(results, list), inputs, place)
        arguments = (*keys, nonces, aad, inputs, outputs, None, tag_size, view)
        place.run(_core.run_packets, f"{mode} {'encrypt' if encrypt else 'decrypt'}", *arguments)
        return results, verdicts


@_results.sealed
def encrypt_batch(
    keys: Foreign,
    nonces: Foreign,
    packets: Foreign,
    *,
    mode: str = "eax",
    aad: Foreign = None,
    key_indices: Foreign = None,
    mac_len: int | None = None,
    out: Foreign = None,
    check_nonces: bool = True,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """Encrypt packets with EAX, one a lane. Each result is the ciphertext followed by the tag.

    packets                 result
    a list or a column      a list of bytes
    a 2-D array             (n, length + mac_len) uint8, of the same library and device, or out
    Ragged(data, offsets)   Ragged, likewise

    keys, nonces and aad are batches in any of these forms, on the device of the packets. keys and
    aad may also be one string for all. With key_indices, keys is a table, and packet i takes row
    key_indices[i] of it.

    A nonce must never repeat under one key. Two packets with equal keys and equal nonces raise
    ValueError, unless check_nonces is false. The nonces of earlier calls are not remembered.

    mac_len is 8 by default. mode="ctr" adds no tag, and so detects no change. Each nonce is then a
    first counter of 8 bytes, and a packet uses one counter for each 8 bytes. Two packets with equal
    keys that would share any counter raise ValueError.
    """
    batch = _Packets(mode, keys, key_indices, nonces, aad, packets, mac_len)
    flags = 0 if check_nonces else _core.UNCHECKED_NONCES
    with place_of(_batches.example_of(packets), backend, threads, flags=flags) as place:
        sealed, verdicts = batch.run(True, out, place)
        if key_indices is not None:
            _require_keys(verdicts)
        return sealed


@_results.opened
def decrypt_batch(
    keys: Foreign,
    nonces: Foreign,
    packets: Foreign,
    *,
    mode: str = "eax",
    aad: Foreign = None,
    key_indices: Foreign = None,
    mac_len: int | None = None,
    out: Foreign = None,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """Undo encrypt_batch, whose arguments it takes. A packet that fails does not disturb the rest.

    A packet fails if its tag is wrong, it is shorter than a tag, or its index is outside the table.
    A list or column gives a list, with None for such a packet. An array or a Ragged gives a pair:
    the plaintexts, with zeros for such a packet, and a boolean array that is false for it.
    If out is the packet's own memory, its ciphertext stays instead.
    With mode="ctr" there is no tag, so only an index can fail: a forged packet passes.
    """
    batch = _Packets(mode, keys, key_indices, nonces, aad, packets, mac_len)
    with place_of(_batches.example_of(packets), backend, threads) as place:
        opened, verdicts = batch.run(False, out, place)
        if isinstance(opened, list):
            return [text if ok else None for text, ok in zip(opened, verdicts, strict=True)]
        return opened, _batches.as_booleans(verdicts)


@_results.digests
def cmac_batch(
    keys: Foreign,
    messages: Foreign,
    *,
    key_indices: Foreign = None,
    mac_len: int = TAG_SIZE,
    out: Foreign = None,
    hex: bool = False,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """Return the CMAC of each message, one a lane. verify_cmac_batch checks tags.

    Messages and results are as for manylane.hash_batch, and keys as for encrypt_batch.
    """
    tag_size = checked_tag_size(mac_len)
    with place_of(_batches.example_of(messages), backend, threads) as place:
        batch = _batches.read_batch(messages, "messages", place)
        batch.expand()

        def fill(inputs: Batch, tags: Array) -> None:
            each_key = _read_keys(keys, key_indices, inputs.count, place, messages=messages)
            outputs = Batch.of_equal_parts(tags, inputs.count)
            listed = not _batches.gives_arrays(messages)
            verdicts, view = _batches.blank_verdicts(listed, inputs, place)
            arguments = (*each_key, None, None, inputs, outputs, None, tag_size, view)
            place.run(_core.run_packets, "cmac", *arguments)
            if key_indices is not None:
                _require_keys(verdicts)

        return _batches.collect(messages, batch, place, tag_size, fill, out=out, hex=hex)


@_results.mac_verdicts
def verify_cmac_batch(
    keys: Foreign,
    messages: Foreign,
    tags: Foreign,
    *,
    key_indices: Foreign = None,
    mac_len: int = TAG_SIZE,
    backend: str | None = None,
    threads: int | None = None,
) -> Foreign:
    """Return whether each tag is the CMAC of its message, comparing them in constant time.

    A tag that does not have mac_len bytes gives False, and so does an index outside the table.
    Messages in a list or a column give a list of bool, and otherwise a boolean array.
    """
    tag_size = checked_tag_size(mac_len)
    with place_of(_batches.example_of(messages), backend, threads) as place:
        inputs = _batches.read_without_nulls(messages, "messages", place)
        each_key = _read_keys(keys, key_indices, inputs.count, place, messages=messages, tags=tags)
        given = _batches.read_binary(tags, "tags", place)
        verdicts, view = _batches.blank_verdicts(not _batches.gives_arrays(messages), inputs, place)
        arguments = (*each_key, None, None, inputs, None, given, tag_size, view)
        place.run(_core.run_packets, "cmac", *arguments)
        return _batches.as_booleans(verdicts)
