"""The encoding of rows, and tables of pyarrow, pandas and Polars."""

import hashlib
import struct
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from zoneinfo import ZoneInfo

import manylane
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_support import hex_each, random_bytes, run_script
from rows_support import RECIPE, encode, every_type, recipe, rows_in, sha3_rows

pl = pytest.importorskip("polars")
UTC, SEOUL = timezone.utc, timezone(timedelta(hours=9))
NEW_YORK = ZoneInfo("America/New_York")
NAN, INF = float("nan"), float("inf")


def digests(table, *columns, **options):
    result = manylane.hash_rows("sha3-256", table, *columns, **options)
    return result.to_list() if hasattr(result, "to_list") else result.to_pylist()


def of_column(column):
    return digests(pa.table({"x": column}))


def each(values):
    return sha3_rows([value] for value in values)


def from_integers(kind, integers):
    """Any stored value, whatever the precision or the calendar allows."""
    data = b"".join(n.to_bytes(kind.byte_width, "little", signed=True) for n in integers)
    return pa.Array.from_buffers(kind, len(integers), [None, pa.py_buffer(data)])


def test_the_fixture_holds_for_the_library_and_the_recipe():
    lines = (Path(__file__).parents[1] / "fixtures/rows-v1.txt").read_text("utf-8").splitlines()
    names = {"Decimal": Decimal, "date": date.fromisoformat, "time": datetime.fromisoformat}
    vectors = [line.split("\t") for line in lines if not line.startswith("#")]
    assert len(vectors) > 40
    for text, message, digest in vectors:
        row = eval(text, {"inf": INF, "nan": NAN, **names})
        assert encode(row).hex() == message, text
        assert digests(pd.DataFrame([row], dtype=object), hex=True) == [digest], text
    assert encode(("ab", -1.5, None)).hex() == "530261625101fd01ff01004e"
    assert len(RECIPE.partition("\n\n")[2].splitlines()) == 10


def test_rows_that_look_alike_differ():
    rows = [
        ("ab", "c"), ("a", "bc"), ("abc",), ("abc", ""), ("abc", None), (None, "abc"), (b"abc",),
        (None,), (None, None), ("",), (b"",), ("N",), (0,), (False,), (1,), (True,), ("1",), (-1,),
        (2**64 - 1,), (0.1,), (Decimal("0.1"),), (np.float32(0.1),), (2**53 + 1,), (2.0**53,),
        (INF,), (-INF,), (date(1970, 1, 1),), (datetime(1970, 1, 1, tzinfo=UTC),),
        (date(1970, 1, 2),), (86400,), ("\u00e9",), ("e\u0301",), ("a\x53\x01b",), ("a", "b"),
    ]  # fmt: skip
    assert len({digests(pd.DataFrame([row], dtype=object))[0] for row in rows}) == len(rows)


@pytest.mark.parametrize("kind", [f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)])
def test_integers(kind):
    limits = np.iinfo(kind)
    near = {s * (b**k + d) for s in (1, -1) for b in (2, 5, 10) for k in range(65) for d in (-1, 0)}
    values = [n for n in sorted(near) if limits.min <= n <= limits.max]
    assert of_column(pa.array(values, kind)) == each(values)


def test_floats_of_every_width():
    for kind, count in (("float16", 600), ("float32", 100), ("float64", 10)):
        info = np.finfo(kind)
        edges = [0.0, -0.0, 1, -1.5, 0.1, 1000, INF, -INF, NAN, info.max, info.smallest_normal]
        values = np.frombuffer(random_bytes(count * info.bits // 8), kind)
        values = np.append(values, np.array([*edges, info.smallest_subnormal], kind))
        assert of_column(pa.array(values)) == each(values.tolist())


@given(st.data(), st.sampled_from([32, 64, 128, 256]), st.integers(-40, 80))
def test_decimals(data, bits, scale):
    kind, top = getattr(pa, f"decimal{bits}")(9, scale), 2 ** (bits - 1)
    factors = st.tuples(st.integers(-top, top - 1), st.integers(0, bits), st.integers(0, 60))
    drawn = [(m >> cut << a) * 5**b for m, cut, b in data.draw(st.lists(factors)) for a in (0, cut)]
    stored = [n for n in [0, -top, top - 1, *drawn] if -top <= n < top]
    assert of_column(from_integers(kind, stored)) == each(n / Fraction(10) ** scale for n in stored)


@pytest.mark.parametrize("scale", [2**31 - 1, -(2**31)])
def test_the_furthest_scales(scale):
    message = b"Q" + recipe["integers"](-3, 2 - scale, 1 - scale)
    column = from_integers(pa.decimal128(9, scale), [-60])
    assert of_column(column) == [hashlib.sha3_256(message).digest()]


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Seoul", "-03:30"])
@pytest.mark.parametrize("unit", range(4))
def test_timestamps(unit, zone):
    ticks = [0, 1, -1, 1_600_000_000 * 1000**unit, 2**63 - 1, -(2**63)]
    column = from_integers(pa.timestamp(["s", "ms", "us", "ns"][unit], zone), ticks)
    fields = [(b"U" if zone else b"L") + recipe["number"](Fraction(t, 1000**unit)) for t in ticks]
    assert of_column(column) == [hashlib.sha3_256(field).digest() for field in fields]


def test_a_date_is_its_midnight():
    days = pa.array([date.min, date(1969, 12, 31), None, date.max])
    for kind in (pa.date32(), pa.date64(), pa.timestamp("s")):
        assert of_column(days.cast(kind)) == each(days.to_pylist())
    ends = [2**31 - 1, -(2**31)]
    seconds = from_integers(pa.timestamp("s"), [day * 86400 for day in ends])
    assert of_column(from_integers(pa.date32(), ends)) == of_column(seconds)


@pytest.mark.parametrize("kind", ["string", "binary"])
def test_layouts_of_strings(kind):
    sizes = [*range(70), 254, 255, 256, 70_000, 3, 0]
    plain = pa.array([None, *(random_bytes(n).hex()[:n] for n in sizes)], "string").cast(kind)
    forms = [plain, plain.cast(f"large_{kind}"), plain.cast(f"{kind}_view")]
    forms += [
        pa.DictionaryArray.from_arrays(pa.array(range(len(plain)), "uint8"), f) for f in forms
    ]
    for form in [*forms, plain.dictionary_encode()]:
        assert of_column(form) == each(plain.to_pylist())


def test_other_layouts():
    for size in (0, 5, 40):
        values = [random_bytes(size, seed) for seed in range(20)]
        assert of_column(pa.array(values, pa.binary(size))) == each(values)
    empty = pa.DictionaryArray.from_arrays(pa.nulls(3, "int8"), pa.array([], "string"))
    assert of_column(pa.nulls(3)) == of_column(empty) == each([None] * 3)
    assert of_column(pa.array([0, 2], "int8").cast(pa.bool8())) == each([False, True])
    assert of_column(pa.array(["{}"], pa.json_())) == each(["{}"])


WHOLE = every_type(40)
EXPECTED = sha3_rows(rows_in(every_type())) * 40


@given(st.data(), st.integers(0, len(WHOLE)))
def test_each_column_may_be_cut_and_encoded_its_own_way(data, start):
    def cut(column):
        cuts = sorted(data.draw(st.lists(st.integers(start, len(column)), max_size=4)))
        parts = [column.chunk(0)[a:b] for a, b in zip([start, *cuts], [*cuts, None], strict=True)]
        encoded = data.draw(st.booleans())
        return pa.chunked_array([p.dictionary_encode() if encoded else p for p in parts])

    assert (
        digests(pa.table([cut(c) for c in WHOLE.columns], WHOLE.column_names)) == EXPECTED[start:]
    )


def test_every_library_gives_the_same_digests_in_its_own_column():
    frame = WHOLE.to_pandas(integer_object_nulls=True).set_axis(range(500, 500 - len(WHOLE), -1))
    masked = {pa.int64(): pd.Int64Dtype(), pa.float32(): pd.Float32Dtype()}
    masked |= {pa.bool_(): pd.BooleanDtype(), pa.string(): pd.StringDtype("python")}
    nullable = WHOLE.to_pandas(types_mapper=masked.get)
    for table, form, kind in [
        (WHOLE, pa.ChunkedArray, "fixed_size_binary[32]"),
        (WHOLE.to_batches()[0], pa.Array, "fixed_size_binary[32]"),
        (frame, pd.Series, "binary[pyarrow]"),
        (frame.astype(object), pd.Series, "binary[pyarrow]"),
        (frame.astype("category"), pd.Series, "binary[pyarrow]"),
        (nullable, pd.Series, "binary[pyarrow]"),
        (WHOLE.to_pandas(types_mapper=pd.ArrowDtype), pd.Series, "binary[pyarrow]"),
        (pl.from_arrow(WHOLE), pl.Series, "Binary"),
        (
            pl.from_arrow(WHOLE).cast({"text": pl.Categorical, "long": pl.Int128}),
            pl.Series,
            "Binary",
        ),
    ]:
        result = manylane.hash_rows("sha3-256", table)
        assert (
            isinstance(result, form) and str(getattr(result, "type", None) or result.dtype) == kind
        )
        assert digests(table) == EXPECTED
        assert digests(table[3:9], hex=True) == hex_each(EXPECTED[3:9])
        assert digests(table[:0]) == []
    assert digests(WHOLE.to_reader(7)) == EXPECTED
    assert manylane.hash_rows("sha3-256", frame).index.equals(frame.index)


@pytest.mark.parametrize(
    ("objects", "values"),
    [
        ([None, NAN, pd.NA, pd.NaT, Decimal("NaN"), np.float32(NAN)], [None] * 6),
        (["a", NAN, np.str_("b")], ["a", None, "b"]),
        ([b"a\0", bytearray(b"b")], [b"a\0", b"b"]),
        ([True, None, np.False_], [True, None, False]),
        ([1, 0.1, np.float16(2), Decimal("Infinity")], [1, 0.1, 2, INF]),
        ([np.int64(2**53 + 1), 0.5], [2**53 + 1, 0.5]),
        ([np.uint64(2**64 - 1), -1, 10**70], [2**64 - 1, -1, 10**70]),
        ([Decimal("1E+5"), Decimal("0.10"), 0.1], [100_000, Decimal("0.1"), 0.1]),
        ([date(2020, 1, 1), datetime(2020, 1, 1, 12)], None),
        ([np.datetime64("2020-01-01"), pd.Timestamp("1500-01-01")],
         [date(2020, 1, 1), date(1500, 1, 1)]),
        ([datetime(2020, 1, 1, tzinfo=SEOUL), datetime(2020, 1, 1, tzinfo=UTC)], None),
        ([datetime(2021, 11, 7, 1, 30, fold=f, tzinfo=NEW_YORK) for f in (0, 1)], None),
        ([datetime(1, 1, 1, tzinfo=timezone(timedelta(seconds=1, microseconds=5)))], None),
        ([datetime(1970, 1, 1), None], None),
    ],
)  # fmt: skip
def test_pandas_objects_keep_their_values(objects, values):
    frame = pd.DataFrame({"x": pd.Series(objects, dtype=object)})
    assert digests(frame) == each(values or objects)
    assert all(kept is given for kept, given in zip(frame["x"], objects, strict=True))


def test_pandas_objects_keep_years_that_datetime_cannot_hold():
    frame = pd.DataFrame({"x": np.array(["20000-01-01", "-0044-03-15", "NaT"], "datetime64[s]")})
    assert digests(frame.astype(object)) == digests(frame)


def test_pandas_columns_that_are_sparse_or_big_endian():
    sparse = pd.arrays.SparseArray([2**53 + 1, 7], fill_value=7)
    gaps = pd.arrays.SparseArray([NAN, 0.5])
    frame = pd.DataFrame({"a": sparse, "b": gaps, "c": np.array([1, NAN], ">f8")})
    assert digests(frame) == sha3_rows([(2**53 + 1, None, 1), (7, 0.5, None)])


def test_pandas_objects_keep_their_nanoseconds():
    frame = pd.DataFrame({"x": pd.to_datetime([1, 2, None], unit="ns", utc=True)})
    assert digests(frame.astype(object)) == digests(frame)
    assert len(set(digests(frame))) == 3


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        (["7", 7], "mixes numbers and strings"),
        (["a", b"a"], "mixes bytes and strings"),
        ([1.5, True], "mixes booleans and numbers"),
        ([datetime(2020, 1, 1), datetime(2020, 1, 1, tzinfo=UTC)], "with and without a zone"),
        ([[1], [2]], "type list"),
        ([np.timedelta64(1, "s")], "type timedelta64"),
        ([Fraction(1, 3)], "type Fraction"),
        (["\ud800"], "surrogates"),
        ([10**80 + 1], "precision"),
        ([10**400], "too large"),
        ([Decimal("0.1"), INF], "infinity"),
        ([np.datetime64(1, "ps")], "finer than a nanosecond"),
        ([pd.Timestamp(1), date(1500, 1, 1)], "unit ns"),
    ],
)
def test_pandas_objects_that_are_refused(objects, words):
    with pytest.raises((TypeError, ValueError), match=f"column 'odd'.*{words}"):
        digests(pd.DataFrame({"odd": pd.Series(objects, dtype=object)}))


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (pa.table({"ok": [1], "odd": [[1]]}), "lists"),
        (pa.table({"odd": [{"a": 1}]}), "structs"),
        (pa.table({"odd": [time(1)]})[:0], "times of day"),
        (pa.table({"odd": pa.array([timedelta(1)]).dictionary_encode()}), "durations"),
        (pa.table({"odd": pa.array([bytes(16)], pa.uuid())}), "arrow.uuid"),
        (pd.DataFrame({"odd": pd.period_range("2020", periods=2, freq="D")}), "pandas.period"),
        (pd.DataFrame({"odd": [1j]}), ""),
        (pl.DataFrame({"odd": pl.Series([object()], dtype=pl.Object)}), "Python objects"),
    ],
)
def test_other_types_are_refused_by_name(table, words):
    with pytest.raises(TypeError, match=f"column 'odd'.*{words}"):
        digests(table)


@pytest.mark.parametrize("make", [pa.table, pd.DataFrame, pl.DataFrame])
def test_choosing_columns(make):
    table = make({"a": [1], "b": ["x"], "^.*$": [2], "odd": [[1]]})
    assert digests(table, ["b", "a", "b"]) == sha3_rows([("x", 1, "x")])
    assert digests(table, "^.*$") == sha3_rows([(2,)])
    with pytest.raises(KeyError, match=r"no column 'c'.*'a', 'b'"):
        digests(table, ["a", "c"])
    with pytest.raises(TypeError, match="order"):
        digests(table, {"a", "b"})
    for arguments in [(table, []), (make({}),)]:
        with pytest.raises(ValueError, match="at least 1 column"):
            digests(*arguments)


def test_names_that_are_no_strings():
    names = pd.Index([0, 1, pd.NA, ("a", 1), np.int64(7)], dtype=object)
    frame = pd.DataFrame([[10, 11, 12, 13, 14]], columns=names)
    assert digests(frame, [7, ("a", 1), pd.NA]) == sha3_rows([(14, 13, 12)])
    assert digests(frame, 1) == sha3_rows([(11,)])
    for mask in [True, False], np.array([True, False]):
        with pytest.raises(KeyError, match=r"no column \S*True"):
            digests(frame, mask)
    assert digests(pd.DataFrame({False: [1], True: [2]}), [True]) == sha3_rows([(2,)])


@pytest.mark.parametrize("columns", [pl.col("a"), [pl.selectors.all()], [pl.Series([1])], [["a"]]])
def test_what_is_no_name_is_refused(columns):
    with pytest.raises(TypeError, match="columns takes names"):
        digests(pl.DataFrame({"a": [1]}), columns)


def test_a_spark_table_is_not_collected():
    frame = object.__new__(pytest.importorskip("pyspark.sql").DataFrame)
    with pytest.raises(TypeError, match=r"manylane\.spark"):
        digests(frame)


def test_names_that_repeat():
    names = ["a", "a", "b"]
    for table in pa.table([[1], [2], [3]], names), pd.DataFrame([[1, 2, 3]], columns=names):
        assert digests(table) + digests(table, ["b"]) == sha3_rows([(1, 2, 3), (3,)])
        with pytest.raises(ValueError, match="2 columns named 'a'"):
            digests(table, ["a"])


@pytest.mark.parametrize(
    "value", [[(1, 2)], {"a": [1]}, pa.array([1]), pd.Series([1]), pl.Series([1]), pl.LazyFrame()]
)
def test_what_is_no_table_is_refused(value):
    with pytest.raises(TypeError, match="table"):
        digests(value)


def test_a_malformed_column_is_refused():
    offsets = pa.py_buffer(struct.pack("3i", 0, 9, 2))
    column = pa.Array.from_buffers(pa.binary(), 2, [None, offsets, pa.py_buffer(b"ab")])
    with pytest.raises(ValueError, match="column 'x' is malformed"):
        of_column(column)


@pytest.mark.parametrize("name", manylane.algorithms())
def test_every_algorithm(name):
    options = {"key": b"secret"} if "mac" in name else {}
    table = every_type()
    expected = [manylane.new(name, b"salt" + encode(r), **options).digest() for r in rows_in(table)]
    assert manylane.hash_rows(name, table, prefix=b"salt", **options).to_pylist() == expected


def test_parameters():
    options = {"key": bytearray(b"secret"), "custom": b"study", "length": 9}
    expected = [manylane.kmac256(encode(row), **options).digest() for row in rows_in(every_type())]
    assert manylane.hash_rows("kmac256", every_type(), **options).to_pylist() == expected
    for name, key in ("kmac256", None), ("sha3-256", b"secret"):
        with pytest.raises(ValueError, match="key"):
            manylane.hash_rows(name, WHOLE, key=key)
    for prefix in "text", [b"salt"] * len(WHOLE), np.zeros((len(WHOLE), 4), "uint8"):
        with pytest.raises(TypeError, match="prefix"):
            digests(WHOLE, prefix=prefix)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_slices(threads):
    assert digests(every_type(3000), threads=threads) == EXPECTED[:4] * 3000


def test_the_table_is_not_copied():
    script = """
        import resource, manylane, numpy, pyarrow
        def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        values = pyarrow.array([bytes(100_000)])
        column = pyarrow.DictionaryArray.from_arrays(numpy.zeros(3000, "int8"), values)
        table, before = pyarrow.table({"x": column}), peak()
        manylane.hash_rows("turboshake128", table, threads=2)
        print(peak() - before)
    """
    assert int(run_script(script)) < 100  # MiB, for 286 of rows


def test_an_index_that_pandas_saved_does_not_count(tmp_path):
    frame = pd.DataFrame({"name": ["Kim", "Lee", "Kim", "Kim"]}).query("name == 'Kim'")
    frame.to_parquet(tmp_path / "kims")
    saved = pl.read_parquet(tmp_path / "kims")
    assert saved.columns == ["name", "__index_level_0__"]
    for table in frame, saved, pa.Table.from_pandas(frame):
        assert digests(table) == each(["Kim"] * 3)
    assert digests(saved, ["__index_level_0__"]) == each([0, 2, 3])


def test_an_empty_key_makes_no_pseudonyms():
    with pytest.raises(ValueError, match="key is empty"):
        manylane.hash_rows("kmac256", pa.table({"name": ["Kim"]}), key=b"")
