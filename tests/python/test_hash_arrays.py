"""hash_arrays, and its format as docs/formats.md defines it."""

import collections
import hashlib
import struct
from pathlib import Path

import manylane
import numpy
import pytest
from array_libraries import Library
from python_support import random_bytes

FIXTURE = Path(__file__).parents[1] / "fixtures" / "arrays-v1.txt"
TABLE = numpy.arange(24, dtype="float32").reshape(2, 3, 4)


def sha3(arrays):
    return manylane.hash_arrays("sha3-256", arrays)


def defined(*entries):
    """The definition, for entries of a name, a type, a shape and contents."""

    def numbers(*values):
        return struct.pack(f"<{len(values)}Q", *values)

    def string(text):
        return numbers(len(text.encode())) + text.encode()

    text = string("manylane arrays") + numbers(1, len(entries))
    for name, kind, shape, data in sorted(entries, key=lambda entry: entry[0].encode()):
        text += string(name) + string(kind) + numbers(len(shape), *shape)
        text += hashlib.sha3_256(data).digest()
    return hashlib.sha3_256(text).digest()


def checkpoint(put=numpy.asarray):
    return {
        "model": collections.OrderedDict([("층.weight", put(TABLE)), ("a/b~", put(TABLE > 9))]),
        "optimizer": {
            "state": {0: {"step": put(numpy.int32(7)), "none": put(TABLE[:0])}},
            "groups": [{"lr": 0.5, "betas": (), "fused": None, "amsgrad": False}],
        },
        "epoch": -(2**70),
        "tag": "é",
        "seed": b"\1\2",
    }


def test_the_digest_is_that_of_the_definition():
    assert sha3(TABLE) == defined(("", "float32", (2, 3, 4), TABLE.tobytes()))
    assert sha3(checkpoint()) == defined(
        ("/model/층.weight", "float32", (2, 3, 4), TABLE.tobytes()),
        ("/model/a~1b~0", "bool", (2, 3, 4), bytes(10) + b"\1" * 14),
        ("/optimizer/state/0/step", "int32", (), b"\7\0\0\0"),
        ("/optimizer/state/0/none", "float32", (0, 3, 4), b""),
        ("/optimizer/groups/0/lr", "float64", (), struct.pack("<d", 0.5)),
        ("/optimizer/groups/0/betas", "json", (2,), b"{}"),
        ("/optimizer/groups/0/fused", "json", (4,), b"null"),
        ("/optimizer/groups/0/amsgrad", "bool", (), b"\0"),
        ("/epoch", "json", (23,), b"-1180591620717411303424"),
        ("/tag", "text", (2,), b"\xc3\xa9"),
        ("/seed", "uint8", (2,), b"\1\2"),
    )


def test_version_1_stays():
    lines = [line.split() for line in FIXTURE.read_text().splitlines()]
    assert len(lines) == 5
    for name, digest in lines:
        key = b"key" if "mac" in name else None
        assert manylane.hash_arrays(name, checkpoint(), key=key, hex=True) == digest


def test_what_counts():
    x = TABLE.ravel()
    different = [
        x,
        TABLE,
        x.view("int32"),
        x[::-1],
        x * -1,
        [x],
        [x, x],
        [[x], x],
        [x, [x]],
        {"": x},
    ]
    different += [{"a": x}, {"b": x}, {"a": {"b": x}}, {"a/b": x}, {"a.b": x}, {"a~1b": x}]
    different += [{}, {"a": {}}, {"a": None}, {"a": x, "b": {}}, x[:0], TABLE[:0], x[0], x[:1]]
    different += [0, 0.0, False, "0", b"0", "null", None, "", b""]
    assert len({sha3(value) for value in different}) == len(different)


def test_what_does_not_count():
    assert sha3({"a": TABLE, "b": 1.5}) == sha3({"b": numpy.array(1.5), "a": TABLE})
    assert sha3([TABLE]) == sha3((TABLE,)) == sha3({numpy.int8(0): TABLE}) == sha3({"0": TABLE})
    assert sha3(numpy.float32(2)) == sha3(numpy.array(2, ">f4"))
    for kind in ("<i2", "<f8", "<c8"):
        table = TABLE.astype(kind)
        forms = [
            numpy.asfortranarray(table),
            table.astype(">" + kind[1:], order="F"),
            numpy.repeat(table, 2, axis=2)[:, :, ::2],
            table[::-1].copy()[::-1],
            numpy.frombuffer(b"x" + table.tobytes(), kind, offset=1).reshape(2, 3, 4),
        ]
        assert {sha3(form) for form in forms} == {sha3(table)}


def test_back_ends_and_threads_do_not_count(usable_backends):
    arrays = [numpy.frombuffer(random_bytes(size), "uint8") for size in (3_000_001, 0, 9000, 70)]
    digests = {manylane.hash_arrays("kt128", arrays, backend=name) for name in usable_backends}
    assert digests == {manylane.hash_arrays("kt128", arrays, threads=1)}


def test_every_library_agrees_with_numpy(library):
    assert sha3(checkpoint(library.put)) == sha3(checkpoint())
    placed = library.put(TABLE)
    mixed = [placed[1].T, TABLE, placed[:, ::2], placed[1, 2, 3]]
    assert sha3(mixed) == sha3([TABLE[1].T, TABLE, TABLE[:, ::2], TABLE[1, 2, 3]])


@pytest.mark.parametrize("kind", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
@pytest.mark.parametrize("name", ["torch", "jax"])
def test_narrow_floats(name, kind):
    values = TABLE[0].astype(getattr(pytest.importorskip("ml_dtypes"), kind))
    library = Library(name, False)
    placed = library.put(TABLE[0])
    if name == "torch":
        placed = placed.requires_grad_().to(getattr(library.module, kind))
    else:
        placed = placed.astype(kind)
    assert sha3(placed.T) == sha3(values.T) == defined(("", kind, (4, 3), values.T.tobytes()))
    assert sha3(placed[1, 1]) == sha3(values[1, 1])


def test_a_training_checkpoint_survives_saving(tmp_path):
    torch = pytest.importorskip("torch")
    model = torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.BatchNorm1d(3))
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.from_numpy(TABLE[0])).square().sum().backward()
    optimizer.step()
    state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "epoch": 1}
    torch.save(state, tmp_path / "saved")
    assert sha3(torch.load(tmp_path / "saved")) == sha3(state)
    assert sha3(model.state_dict(keep_vars=True)) == sha3(state["model"])

    numbers = torch.tensor([1 + 2j])
    assert sha3(numbers.conj()) == sha3(numpy.array([1 - 2j], "complex64"))
    assert sha3(numbers.conj().imag) == sha3(numpy.array([-2], "float32"))
    for refused in (model, torch.eye(2).to_sparse(), torch.empty(2, device="meta")):
        with pytest.raises((TypeError, ValueError), match="'/x'"):
            sha3({"x": refused})


ENDLESS = []
ENDLESS.append(ENDLESS)


@pytest.mark.parametrize(
    ("arrays", "error", "words"),
    [
        ({"a": [{1, 2}]}, TypeError, "'/a/0' is a set"),
        ({"a": {1.5: TABLE}}, TypeError, "'/a' has a key of type float"),
        ({"a": numpy.array(["text"])}, TypeError, "'/a' has elements of type str"),
        ({"a": numpy.array([None])}, TypeError, "type object"),
        ({"a": numpy.zeros(2, "datetime64[s]")}, TypeError, "type datetime64"),
        ({"a": numpy.ma.masked_less(TABLE, 3)}, TypeError, "masked"),
        ({"a": numpy.ma.masked_equal(TABLE > 3, True)}, TypeError, "masked"),
        ({0: TABLE, "0": TABLE}, ValueError, "two have this name"),
        (ENDLESS, ValueError, "contains itself"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(arrays, error, words):
    with pytest.raises(error, match=words):
        sha3(arrays)


def test_mistakes_with_torch_are_named():
    torch = pytest.importorskip("torch")
    for key in torch.zeros(2), torch.tensor(1):  # as in an optimiser's state
        with pytest.raises(TypeError, match="key of type Tensor"):
            manylane.hash_arrays("kt128", {key: 1})
    with pytest.raises(ValueError, match="'/weight' is on the meta device"):
        manylane.hash_arrays("kt128", torch.nn.Linear(2, 2, device="meta").state_dict())
