"""Polars, DuckDB and Spark, each from one Parquet file to another."""

from decimal import Decimal

import manylane
import pyarrow.parquet as pq
import pytest
from python_support import hex_each, sha3_each
from rows_support import encode, every_type, rows_in, sha3_rows

COPIES = 1500
TABLE = every_type(COPIES)
ROWS = rows_in(every_type())
KEYED = {"key": b"secret", "custom": b"study", "length": 16, "prefix": b"salt"}


@pytest.fixture
def files(tmp_path):
    numbered = TABLE.append_column("number", [list(range(len(TABLE)))])
    pq.write_table(numbered, tmp_path / "in.parquet", row_group_size=1001)
    return str(tmp_path / "in.parquet"), str(tmp_path / "out.parquet")


def check_output(path):
    """Each engine writes the same three columns."""
    result = pq.read_table(path).sort_by("number").to_pydict()
    tags = [
        manylane.kmac256(b"salt" + encode(row[1::-1]), key=b"secret", custom=b"study", length=16)
        for row in ROWS
    ]
    assert result["whole"] == sha3_rows(ROWS) * COPIES
    assert result["keyed"] == [tag.hexdigest() for tag in tags] * COPIES
    assert (
        result["own"] == sha3_each(None if r[0] is None else "salt" + r[0] for r in ROWS) * COPIES
    )


@pytest.fixture
def pl():
    return pytest.importorskip("polars")


def test_polars_streams_a_file(pl, files):
    key = bytearray(KEYED["key"])
    query = pl.scan_parquet(files[0]).select(
        "number",
        whole=manylane.polars.hash("sha3-256", pl.exclude("number")),
        keyed=manylane.polars.hash("kmac256", "raw", "text", hex=True, **KEYED | {"key": key}),
        own=manylane.polars.hash_column("sha3-256", "text", prefix=b"salt"),
    )
    key[:] = bytes(len(key))
    assert query.collect_schema().dtypes()[1:] == [pl.Binary, pl.String, pl.Binary]
    assert "secret" not in query.explain()
    query.sink_parquet(files[1])
    check_output(files[1])


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_polars_expressions(pl, engine):
    frame = pl.LazyFrame({"a": [1, 2, 1], "b": [0, 0, 1]})

    def run(query):
        return query.collect(engine=engine)["digest"].to_list()

    digest = manylane.polars.hash("sha3-256", pl.lit("x"), "a", pl.col("a") * 2, pl.col("a").max())
    expected = sha3_rows([("x", a, 2 * a, 2) for a in (1, 2, 1)])
    assert run(frame.with_columns(digest)) == expected
    assert run(frame.clear().with_columns(digest)) == []
    grouped = frame.group_by("b", maintain_order=True).agg(manylane.polars.hash("sha3-256", "a"))
    assert run(grouped) == [sha3_rows([(1,), (2,)]), sha3_rows([(1,)])]
    with pytest.raises(TypeError, match="column 'a' holds lists"):
        run(frame.select(manylane.polars.hash("sha3-256", pl.concat_list("a", "b"))))
    with pytest.raises(ValueError, match="key"):
        manylane.polars.hash("kmac256", "a")
    with pytest.raises(ValueError, match="at least 1 column"):
        manylane.polars.hash("sha3-256")


def test_polars_takes_lists_of_columns(pl):
    frame = pl.DataFrame({"a": [1], "b": ["x"]})
    digest = manylane.polars.hash("sha3-256", frame.columns, pl.lit(2))
    assert frame.select(digest).to_series().to_list() == sha3_rows([(1, "x", 2)])
    for function in manylane.polars.hash, manylane.polars.hash_column:
        with pytest.raises(TypeError, match="a name or an expression, not Series"):
            function("sha3-256", frame["b"])
        with pytest.raises(TypeError, match="prefix must be bytes-like, not str"):
            function("sha3-256", "b", prefix="salt")


@pytest.fixture(params=[False, True], ids=["default", "lossless"])
def duck(request):
    duckdb = pytest.importorskip("duckdb")
    settings = {"autoinstall_known_extensions": False, "arrow_lossless_conversion": request.param}
    with duckdb.connect(config=settings) as connection:
        connection.execute("SET TimeZone = 'America/New_York'")
        manylane.duckdb.register(connection)
        yield connection


def test_duckdb_copies_a_file(duck, files):
    manylane.duckdb.register(duck, name="study", **KEYED)
    manylane.duckdb.register(duck, name="salted", prefix=b"salt")
    duck.execute(f"""
        COPY (SELECT number, manylane_hash_rows('sha3-256', *COLUMNS(* EXCLUDE number)) AS whole,
                     lower(hex(study_hash_rows('kmac256', raw, text))) AS keyed,
                     salted_hash_column('sha3-256', text) AS own
              FROM '{files[0]}') TO '{files[1]}'
    """)
    check_output(files[1])
    relation = duck.sql(f"SELECT * EXCLUDE number FROM '{files[0]}'")
    assert manylane.hash_rows("sha3-256", relation).to_pylist() == sha3_rows(ROWS) * COPIES


def test_duckdb_registers_again_and_on_each_cursor(duck):
    cursors = {b"first": duck, b"second": duck.cursor(), b"third": duck.cursor()}
    for prefix, cursor in cursors.items():
        manylane.duckdb.register(cursor, prefix=prefix)
    for prefix, cursor in cursors.items():
        found = cursor.sql("SELECT manylane_hash_rows('sha3-256', 1)").fetchall()
        assert found == [(*sha3_rows([(1,)], prefix),)]


@pytest.mark.parametrize("name", ["key", "custom", "prefix"])
def test_duckdb_names_an_argument_that_is_text(duck, name):
    with pytest.raises(TypeError, match=f"{name} must be bytes-like, not str"):
        manylane.duckdb.register(duck, **{name: "text"})


def test_duckdb_types(duck):
    values = {
        "7::HUGEINT": 7,
        f"'{-(2**127)}'::HUGEINT": -(2**127),
        f"'{2**128 - 1}'::UHUGEINT": 2**128 - 1,
        "NULL::UHUGEINT": None,
        "NULL": None,
        "0.1": Decimal("0.1"),
        "'b'::ENUM('a', 'b')": "b",
        "'{}'::JSON": "{}",
    }
    columns, expected = ", ".join(values), sha3_rows([values.values()])
    assert duck.sql(f"SELECT manylane_hash_rows('sha3-256', {columns})").fetchall() == [
        (*expected,)
    ]
    assert manylane.hash_rows("sha3-256", duck.sql(f"SELECT {columns}")).to_pylist() == expected
    own = "SELECT manylane_hash_column('sha3-256', '{}'::JSON), manylane_hash_column('kt128', NULL)"
    assert duck.sql(own).fetchall() == [(*sha3_each(["{}"]), None)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("'sha3-256', 1, uuid()", "column '#2' holds UUID"),
        ("'sha3-256', '101'::BIT", "column '#1' holds BIT"),
        ("'sha3-256', [1]", "column '#1' holds lists"),
        ("'kmac256', 1", "key"),
        ("NULL, 1", "one algorithm's name"),
        ("['sha3-256', 'kt128'][range + 1], 1", "one algorithm's name"),
    ],
)
def test_duckdb_refusals(duck, arguments, words):
    with pytest.raises(Exception, match=words):
        duck.sql(f"SELECT manylane_hash_rows({arguments}) FROM range(2)").fetchall()


@pytest.mark.cluster
@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_spark_writes_a_file(spark, files, zone):
    spark.conf.set("spark.sql.session.timeZone", zone)
    frame = spark.read.parquet(files[0])
    frame.select(
        "number",
        manylane.spark.hash_rows("sha3-256", TABLE.column_names).alias("whole"),
        manylane.spark.hash_rows("kmac256", frame.raw, "text", hex=True, **KEYED).alias("keyed"),
        manylane.spark.hash_column("sha3-256", "text", prefix=b"salt").alias("own"),
    ).write.parquet(files[1])
    check_output(files[1])


@pytest.mark.cluster
def test_spark_expressions_and_refusals(spark, monkeypatch):
    from pyspark.sql.functions import lit

    frame = spark.sql("SELECT 1 AS a, array(1) AS odd")
    digest = manylane.spark.hash_rows("sha3-256", "a", lit(None), "a", lit("x"), hex=True)
    assert [frame.select(digest).first().digest] == hex_each(sha3_rows([(1, None, 1, "x")]))
    with pytest.raises(Exception, match="column 'odd' holds lists"):
        frame.select(manylane.spark.hash_rows("sha3-256", "a", "odd")).collect()
    monkeypatch.delattr("pyspark.sql.functions.arrow_udf")
    with pytest.raises(ImportError, match=r"PySpark 4\.1"):
        manylane.spark.hash_rows("sha3-256", "a")
