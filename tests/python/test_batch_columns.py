import hmac
import io

import manylane
import numpy
import pandas
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_support import hex_each, rows_of, run_script, sha3_each

TEXTS = ["", None, "a", "twelve bytes", "thirteen byte", None, "한글" * 70, "a", None, "z" * 64]
TYPES = ["binary", "large_binary", "binary_view", "string", "large_string", "string_view"]


def sha3(*arguments, **keywords):
    return manylane.hash_batch("sha3-256", *arguments, **keywords)


def check(column, **keywords):
    digests, digits = sha3(column, **keywords), sha3(column, hex=True, **keywords)
    for result in (digests, digits):
        result.validate(full=True)
        assert isinstance(result, pyarrow.ChunkedArray) == isinstance(column, pyarrow.ChunkedArray)
    assert (digests.type, digits.type) == (pyarrow.binary(32), pyarrow.string())
    assert digests.to_pylist() == sha3_each(column.to_pylist())
    assert digits.to_pylist() == hex_each(sha3_each(column.to_pylist()))


def test_columns_on_every_back_end(backend):
    check(pyarrow.array(TEXTS * 9), backend=backend)
    check(pyarrow.chunked_array([TEXTS, TEXTS]), backend=backend)


@given(
    st.lists(st.lists(st.none() | st.text(max_size=20), max_size=20), max_size=4),
    st.sampled_from(TYPES),
    st.integers(0, 12),
    st.integers(0, 40),
)
def test_any_type_slice_and_chunks(chunks, type_name, start, length):
    kind = getattr(pyarrow, type_name)()
    column = pyarrow.chunked_array([pyarrow.array(c, kind) for c in chunks], kind)
    check(column.slice(min(start, len(column)), length))
    for chunk in column.chunks:
        check(chunk[start:])


@pytest.mark.parametrize(
    "column",
    [
        pyarrow.array([b"abc", None, b"def", b"ghi"], pyarrow.binary(3)),
        pyarrow.array([b"", None, b""], pyarrow.binary(0)),
        pyarrow.array([None, None, None]),
        pyarrow.array([]),
        pyarrow.array(TEXTS).dictionary_encode(),
        pyarrow.array(TEXTS).dictionary_encode(null_encoding="encode"),
        *(
            pyarrow.DictionaryArray.from_arrays(
                pyarrow.array([1, None, 4, 0], index), pyarrow.array(TEXTS)[2:]
            )
            for index in ("int8", "uint8", "int16", "uint16", "uint32", "int64")
        ),
    ],
    ids=lambda column: str(column.type),
)
def test_other_layouts(column):
    for form in (column, column[1:], pyarrow.chunked_array([column, column[2:]])):
        check(form)


def shifted(array):
    """The same values, in buffers that start one byte past an aligned address."""
    if pyarrow.types.is_dictionary(array.type):
        return pyarrow.DictionaryArray.from_arrays(
            shifted(array.indices), shifted(array.dictionary)
        )
    buffers = [b and pyarrow.py_buffer(b"?" + b.to_pybytes())[1:] for b in array.buffers()]
    assert buffers[1].address % 2 == 1
    return pyarrow.Array.from_buffers(array.type, len(array), buffers)


@pytest.mark.parametrize("type_name", TYPES)
def test_buffers_need_no_alignment(type_name):
    plain = pyarrow.array(TEXTS, getattr(pyarrow, type_name)())
    encoded = pyarrow.DictionaryArray.from_arrays([*range(10), None, 6], plain)
    for column in map(shifted, (plain, encoded)):
        for form in (column, column[3:], pyarrow.chunked_array([column, column[1:]])):
            check(form)


@pytest.mark.parametrize("index", ["int8", "uint8", "int16", "uint32", "int64"])
@pytest.mark.parametrize("nulls", [[], [None]])
def test_each_value_of_a_dictionary_is_hashed_once(index, nulls, monkeypatch):
    def encoded(values):
        indices = pyarrow.array([3, 0, 1, *nulls, 2, 3] * 9, index)
        return pyarrow.DictionaryArray.from_arrays(indices, pyarrow.array(values))

    first, second = encoded(["a", "", "bc", "d"]), encoded(TEXTS)
    counts, hash_batch = [], manylane._core.hash_batch

    def count_rows(function, rows, *rest):
        counts.append(rows.count)
        hash_batch(function, rows, *rest)

    monkeypatch.setattr(manylane._core, "hash_batch", count_rows)
    check(first[2:])
    check(pyarrow.chunked_array([first, first[5:], second]))
    check(second[:3])
    assert sha3(first.to_pandas()).tolist() == sha3_each(first.to_pylist())
    assert counts == [4, 4, 14, 14, 3, 3, 4]


@pytest.mark.parametrize("index", ["int8", "int32"])
@pytest.mark.parametrize("index_of_nulls", [0, -1, 99])
def test_a_long_dictionary_column(index, index_of_nulls):
    codes = numpy.random.default_rng(1).integers(0, len(TEXTS), 20_000, index)
    nulls = numpy.arange(len(codes)) % 7 == 0
    codes[nulls] = index_of_nulls
    indices = pyarrow.array(codes, mask=nulls)
    column = pyarrow.DictionaryArray.from_arrays(indices, pyarrow.array(TEXTS))
    check(column[3:])
    polars = pytest.importorskip("polars")
    series = polars.Series(column.to_pylist(), dtype=polars.Categorical)
    assert sha3(series).to_list() == sha3_each(column.to_pylist())


def test_out_may_not_overlap_the_indices_of_a_dictionary():
    out = numpy.zeros(9 * 32, "uint8")
    column = pyarrow.DictionaryArray.from_arrays(out.view("int32")[-9:], ["a"])
    with pytest.raises(ValueError, match="overlaps"):
        sha3(column, out=out)


def test_a_dictionary_with_out_keys_salts_and_other_lengths():
    values = [b"a", b"b", b"a", b"a", b"b"]
    each = [bytes([i]) * 16 for i in range(5)]
    calls = [
        lambda rows: sha3(rows, out=bytearray(5 * 32)),
        lambda rows: manylane.hash_batch("shake128", rows, length=5, out=bytearray(5 * 5)),
        lambda rows: manylane.hash_batch("kmac128", rows, key=each, out=bytearray(5 * 32)),
        lambda rows: manylane.pbkdf2_batch("sha3-256", rows, b"s", 2, out=bytearray(5 * 32)),
        lambda rows: manylane.pbkdf2_batch("sha3-256", rows, each, 2, out=bytearray(5 * 32)),
        lambda rows: manylane.pipo.encrypt_batch(each, rows, rows),
    ]
    for column in (pyarrow.array(values).dictionary_encode(), pandas.Categorical(values)):
        assert [call(column) for call in calls] == [call(values) for call in calls]
    tags = manylane.hash_batch("kmac128", pandas.Series(values, dtype="category"), key=each)
    assert tags.tolist() == manylane.hash_batch("kmac128", values, key=each)


def test_long_chunks_are_hashed_one_by_one():
    numbers = pyarrow.array([None if i % 77 == 0 else str(i) for i in range(50_000)])
    column = pyarrow.chunked_array([numbers[3:], numbers[:1], numbers[29_999:]])
    check(column)
    tags = manylane.hash_batch("kmac128", column, key=column.fill_null("k"))
    assert tags[-1].as_py() == manylane.kmac128(b"49999", key=b"49999").digest()


def test_digests_outlive_their_input_and_can_be_hashed_again():
    once = sha3(pyarrow.array(TEXTS))
    assert sha3(once).to_pylist() == sha3_each(sha3_each(TEXTS))


def test_the_input_is_released():
    before = pyarrow.total_allocated_bytes()
    sha3(pyarrow.chunked_array([TEXTS, TEXTS]))
    with pytest.raises(TypeError):
        sha3(pyarrow.array([1, 2]))
    assert pyarrow.total_allocated_bytes() <= before


def test_any_exporter_gets_an_exporter_back():
    class Column:
        def __arrow_c_array__(self, requested_schema=None):
            return pyarrow.array(TEXTS).__arrow_c_array__()

    assert pyarrow.array(sha3(Column())).to_pylist() == sha3_each(TEXTS)


def test_keys_offsets_and_out_with_columns():
    messages, keys = pyarrow.array(["a", None, "c"]), pyarrow.chunked_array([["k"], ["l", "m"]])
    tags = manylane.hash_batch("hmac-sha3-256", messages, key=keys).to_pylist()
    assert tags == [hmac.digest(b"k", b"a", "sha3_256"), None, hmac.digest(b"m", b"c", "sha3_256")]
    assert rows_of(sha3(keys, out=numpy.empty((3, 32), "u1"))) == sha3_each("klm")
    digests = sha3(pyarrow.py_buffer(b"klm"), offsets=pyarrow.array([0, 1, 2, 3]))
    assert rows_of(digests) == sha3_each("klm")


@pytest.mark.parametrize(
    "dtype",
    [object, "string[python]", "string[pyarrow]", "category", pandas.ArrowDtype(pyarrow.binary())],
    ids=str,
)
def test_pandas_keeps_index_name_and_nulls(dtype):
    column = pandas.Series(TEXTS, index=list("qwertyuiop"), name="id", dtype=dtype)[1:]
    for as_hex, expected in ((False, sha3_each(TEXTS[1:])), (True, hex_each(sha3_each(TEXTS[1:])))):
        digests = sha3(column, hex=as_hex)
        assert (digests.name, list(digests.index)) == ("id", list("wertyuiop"))
        assert [None if pandas.isna(digest) else digest for digest in digests] == expected


@pytest.mark.parametrize("dtype", [None, "string[python]", "string[pyarrow]", "category"])
@pytest.mark.parametrize("as_hex", [False, True])
def test_pandas_arrays_and_parquet(dtype, as_hex):
    def as_list(values):
        return [None if pandas.isna(value) else value for value in values]

    frame = pandas.DataFrame({"text": pandas.Series(TEXTS, dtype=dtype)})
    expected = hex_each(sha3_each(TEXTS)) if as_hex else sha3_each(TEXTS)
    digests = sha3(frame.text.array, hex=as_hex)
    assert isinstance(digests, pandas.api.extensions.ExtensionArray)
    assert as_list(digests) == expected
    frame["of_array"], frame["of_series"] = digests, sha3(frame.text, hex=as_hex)
    again = pandas.read_parquet(io.BytesIO(frame.to_parquet()))
    assert as_list(again.of_array) == as_list(again.of_series) == expected


def test_pandas_defaults():
    assert sha3(pandas.Series(["a", "b"])).tolist() == sha3_each("ab")
    assert sha3(pandas.Index(["a", "b"])).tolist() == sha3_each("ab")
    mixed = pandas.Series([b"a", "b", float("nan"), pandas.NA], dtype=object)
    assert sha3(mixed).tolist() == sha3_each(["a", "b", None, None])
    assert mixed[3] is pandas.NA


@pytest.mark.parametrize("dtype", ["String", "Binary", "Categorical"])
def test_polars(dtype):
    polars = pytest.importorskip("polars")
    part = polars.Series("id", TEXTS).cast(getattr(polars, dtype))
    column = polars.concat([part, part[3:]], rechunk=False)
    digests = sha3(column)
    assert (digests.name, digests.dtype) == ("id", polars.Binary)
    assert digests.to_list() == sha3_each(TEXTS + TEXTS[3:])
    assert sha3(part, hex=True).to_list() == hex_each(sha3_each(TEXTS))
    assert sha3(part[:0]).to_list() == []
    for length in (3, 6, 12, 13):  # up to 12 bytes lie within a view
        expected = manylane.hash_batch("shake128", pyarrow.array(TEXTS * 2), length=length)
        short = manylane.hash_batch("shake128", polars.concat([part, part]), length=length)
        assert short.to_list() == expected.to_pylist()
    with pytest.raises(TypeError, match="one column"):
        sha3(column.to_frame())


def test_polars_needs_no_pyarrow():
    pytest.importorskip("polars")
    printed = run_script("""
        import sys
        sys.modules["pyarrow"] = None
        import manylane, polars
        print(manylane.hash_batch("sha3-256", polars.Series(["a"]), hex=True)[0])
    """)
    assert printed.split() == hex_each(sha3_each("a"))


def unchecked_binary(offsets):
    buffers = [None, pyarrow.py_buffer(numpy.array(offsets, "i4")), pyarrow.py_buffer(b"abcd")]
    return pyarrow.Array.from_buffers(pyarrow.binary(), len(offsets) - 1, buffers)


def unchecked_view(size, buffer, offset):
    views = pyarrow.py_buffer(numpy.array([size, 0, buffer, offset], "i4"))
    buffers = [None, views, pyarrow.py_buffer(bytes(20))]
    return pyarrow.Array.from_buffers(pyarrow.binary_view(), 1, buffers)


def unchecked_dictionary(*indices):
    return pyarrow.DictionaryArray.from_arrays(list(indices), ["a"], safe=False)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: sha3(pyarrow.array([1, 2])), TypeError, "cast it"),
        (lambda: sha3(pyarrow.array([[b"a"]])), TypeError, "cast it"),
        (lambda: sha3(pyarrow.table({"a": ["x"]})), TypeError, "one column"),
        (lambda: sha3(pandas.DataFrame({"a": ["x"]})), TypeError, "one column"),
        (lambda: sha3(pandas.Series([1, 2])), TypeError, r"messages\[0\].*int"),
        (lambda: sha3(pandas.Series(["\ud800"], dtype=object)), UnicodeEncodeError, "surrogate"),
        (lambda: sha3(pyarrow.array(["a", None]), out=bytearray(64)), ValueError, "nulls"),
        (lambda: sha3(pyarrow.array(["a"]), offsets=[0, 1]), TypeError, "1-D"),
        (lambda: manylane.hash_batch("kmac128", [b""], key=pyarrow.nulls(1)), ValueError, "nulls"),
        (lambda: sha3(unchecked_binary([0, 3, 1, 4])), ValueError, "offset"),
        (
            lambda: sha3(pyarrow.chunked_array([unchecked_binary([0, 9, 4])] * 2)),
            ValueError,
            "offs",
        ),
        (lambda: sha3(unchecked_view(16, 0, 5)), ValueError, "outside"),
        (lambda: sha3(unchecked_view(16, 1, 0)), ValueError, "outside"),
        (lambda: sha3(unchecked_view(-1, 0, 0)), ValueError, "negative"),
        (lambda: sha3(unchecked_dictionary(1)), ValueError, "out of range"),
        (lambda: sha3(unchecked_dictionary(0, 0, 1)), ValueError, "out of range"),
        (lambda: sha3(unchecked_dictionary(0, -1, 0)), ValueError, "out of range"),
        (lambda: sha3(unchecked_dictionary(-1)), ValueError, "out of range"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_polars_objects_are_hashed_by_value_not_by_address():
    polars = pytest.importorskip("polars")
    values = [b"abc", None, "행"]
    digests = manylane.hash_batch("sha3-256", polars.Series(values, dtype=polars.Object))
    assert digests.to_list() == sha3_each(values)
    with pytest.raises(TypeError, match="bytes-like"):
        manylane.hash_batch("sha3-256", polars.Series([object()], dtype=polars.Object))
