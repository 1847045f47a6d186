"""A user's program. test_python_types.py runs it, and has mypy check each assert_type."""

from typing import TYPE_CHECKING, Any, TypeAlias, cast

import manylane
import numpy
import pandas
import polars
import pyarrow
from manylane import Ragged, hash_batch, hash_rows, pipo, slh_dsa
from numpy.typing import NDArray
from typing_extensions import assert_type

Matrix = NDArray[numpy.uint8]
Flags = NDArray[numpy.bool_]
Array: TypeAlias = "pyarrow.Array[Any]"
Chunked: TypeAlias = "pyarrow.ChunkedArray[Any]"
NAME = "sha3-256"

texts = [b"a", b"b"]
floats = numpy.zeros((2, 4), numpy.float32)
ragged = Ragged(b"abc", [0, 1, 3])
frame = pandas.DataFrame({"x": ["a", "b"]})
table = pyarrow.table({"x": ["a", "b"]})

assert_type(hash_batch(NAME, texts), list[bytes])
assert_type(hash_batch(NAME, iter(texts), hex=False), list[bytes])
assert_type(hash_batch(NAME, texts, hex=True), list[str])
assert_type(hash_batch(NAME, texts, hex=bool(texts)), list[bytes] | list[str])
assert_type(hash_batch(NAME, floats, threads=1), Matrix)
assert_type(hash_batch(NAME, floats, hex=True), NDArray[numpy.str_])
assert_type(hash_batch(NAME, floats, out=bytearray(64)), bytearray)
assert_type(hash_batch(NAME, b"abc", offsets=[0, 3]), Matrix)
assert_type(hash_batch(NAME, ragged), Matrix)
assert_type(hash_batch(NAME, frame["x"]), "pandas.Series[bytes]")
assert_type(hash_batch(NAME, frame["x"], hex=True), "pandas.Series[str]")
assert_type(hash_batch(NAME, pandas.Categorical(["a"])), pandas.api.extensions.ExtensionArray)
assert_type(hash_batch(NAME, polars.Series(texts)), polars.Series)
assert_type(hash_batch(NAME, pyarrow.array(texts)), Array)
assert_type(hash_batch(NAME, table["x"]), Chunked)
untyped: Any = table["x"]
assert_type(hash_batch(NAME, untyped), Any)
hash_batch(algorithm=NAME, messages=texts)
assert_type(manylane.pbkdf2_batch(NAME, texts, b"salt", 2), list[bytes])
assert_type(manylane.pbkdf2_batch(NAME, floats, b"salt", 2, 16), Matrix)

assert_type(hash_rows(NAME, frame), "pandas.Series[bytes]")
assert_type(hash_rows(NAME, frame, ["x"], hex=True), "pandas.Series[str]")
assert_type(hash_rows(NAME, polars.DataFrame({"x": texts})), polars.Series)
assert_type(hash_rows(NAME, table), Chunked)
assert_type(hash_rows(NAME, table.to_batches()[0]), Array)
assert_type(manylane.polars.hash(NAME, "x"), polars.Expr)

key = slh_dsa.generate("slh-dsa-shake-128f")
public = key.public_key()
listed = assert_type(key.sign_batch(texts), list[bytes])
stacked = assert_type(key.sign_batch(floats, b"context"), Matrix)
assert_type(slh_dsa.sign_batch([key, key], polars.Series(texts)), polars.Series)
assert_type(public.verify_batch(listed, texts), list[bool])
assert_type(public.verify_batch(stacked, floats), Flags)
assert_type(slh_dsa.verify_batch(key.name, [public, public], listed, texts), list[bool])

secret = bytes(16)
packets = assert_type(pipo.encrypt_batch(secret, texts, texts), list[bytes])
assert_type(pipo.decrypt_batch(secret, texts, packets), list[bytes | None])
assert_type(pipo.encrypt_batch(secret, texts, frame["x"]), list[bytes])
rows = assert_type(pipo.encrypt_batch(secret, texts, floats), Matrix)
assert_type(pipo.decrypt_batch(secret, texts, rows), tuple[Matrix, Flags])
packed = pipo.encrypt_batch(secret, texts, ragged)
assert_type(packed.data, Matrix)
assert_type(pipo.decrypt_batch(secret, texts, packed)[1], Flags)
tags = assert_type(pipo.cmac_batch(secret, texts), list[bytes])
assert_type(pipo.verify_cmac_batch(secret, texts, tags), list[bool])
assert_type(pipo.cmac_batch(secret, floats), Matrix)
assert_type(pipo.verify_cmac_batch(secret, floats, tags), Flags)

assert_type(manylane.hkdf_batch(NAME, secret, 16, info=texts), list[bytes])
assert_type(manylane.hkdf_batch(NAME, texts, 16, info=texts, hex=True), list[str])
assert_type(manylane.hkdf_batch(NAME, secret, 16, info=untyped), Any)
assert_type(manylane.hkdf_batch(NAME, texts, 16, info=b"one for all"), list[bytes])
assert_type(manylane.kbkdf_batch(NAME, texts, 16, label=b"one for all"), list[bytes])
assert_type(manylane.kbkdf_batch(NAME, floats, length=16, context=b"all", threads=1), Matrix)
assert_type(manylane.hkdf_batch(NAME, pandas.Series(texts), 16, hex=True), "pandas.Series[str]")
assert_type(manylane.hkdf_batch(NAME, pyarrow.array(texts), 16, salt=b"all"), Array)
assert_type(manylane.hkdf_batch(NAME, polars.Series(texts), 16), polars.Series)
assert_type(manylane.hkdf_batch(NAME, cast("Any", texts), 16), Any)
assert_type(manylane.hkdf_batch(NAME, numpy.ones(32, "uint8"), 16, salt=texts), Any)
assert_type(manylane.kbkdf_batch(NAME, secret, 16, context=floats), Matrix)
assert_type(manylane.kbkdf_batch(NAME, secret, 16, context=polars.Series(texts)), polars.Series)
assert_type(manylane.kbkdf_batch(NAME, secret, 16, context=frame["x"]), "pandas.Series[bytes]")
assert_type(manylane.kbkdf_batch(NAME, secret, 16, context=table["x"]), Chunked)
assert_type(manylane.hkdf_batch(NAME, secret, 16, info=frame["x"], hex=True), "pandas.Series[str]")
assert_type(manylane.hkdf_batch(NAME, secret, 16, info=pyarrow.array(texts)), Array)

if TYPE_CHECKING:

    class Tensor:
        """As much of PyTorch's as tells it apart."""

        def data_ptr(self) -> int: ...

    assert_type(hash_batch(NAME, Tensor()), Tensor)
    assert_type(hash_batch(NAME, Ragged(Tensor(), Tensor())), Tensor)
    assert_type(pipo.decrypt_batch(secret, texts, Tensor()), tuple[Tensor, Tensor])

    # Under --strict, each of these comments is an error unless its line is one.
    hash_batch(NAME, texts, thread=1)  # type: ignore[call-overload]
    hash_rows(NAME, frame, key="not bytes")  # type: ignore[call-overload]
    hash_rows(NAME, texts)  # type: ignore[call-overload]
