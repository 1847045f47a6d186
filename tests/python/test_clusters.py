"""Spark and Dask, each with two workers on this machine's loopback interface."""

import manylane
import pytest
from python_support import MIB, damage, hex_each, make_archive, random_bytes, sha3_each

pytestmark = pytest.mark.cluster


@pytest.mark.parametrize("before_4_1", [False, True])
def test_spark_columns(spark, before_4_1, monkeypatch):
    if before_4_1:
        monkeypatch.delattr("pyspark.sql.functions.arrow_udf", raising=False)
    texts = [None if i % 11 == 0 else "행" * (i % 50) for i in range(500)]
    rows = [(text, random_bytes(i % 200)) for i, text in enumerate(texts)]
    frame = spark.createDataFrame(
        spark.sparkContext.parallelize(rows, 2), "text string, raw binary"
    )
    keyed = {"key": bytearray(b"secret"), "custom": b"c", "length": 12}
    hash_column = manylane.spark.hash_column
    frame = frame.select(
        hash_column("sha3-256", "text"),
        hash_column("sha3-256", frame.text, hex=True),
        hash_column("kmac128", "raw", **keyed),
    )
    assert [kind for _, kind in frame.dtypes] == ["binary", "string", "binary"]
    digests, digits, tags = map(list, zip(*frame.collect(), strict=True))
    assert (digests, digits) == (sha3_each(texts), hex_each(sha3_each(texts)))
    assert tags == [manylane.kmac128(raw, **keyed).digest() for _, raw in rows]
    with pytest.raises(ValueError, match="key"):
        hash_column("kmac128", "raw")


def test_dask_seals_and_verifies(dask_client, tmp_path):
    archive, ours, theirs = make_archive(tmp_path / "archive"), tmp_path / "a", tmp_path / "b"
    for number in range(3):  # enough bytes for several tasks
        with (archive / f"sparse{number}").open("wb") as file:
            file.write(random_bytes(100, number))
            file.truncate(300 * MIB)
    executor = dask_client.get_executor()
    assert manylane.seal(archive, theirs, executor=executor) == manylane.seal(archive, ours)
    assert theirs.read_bytes() == ours.read_bytes()
    done = dask_client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2 and sum(done.values()) > 1
    damage(archive)
    report = manylane.verify(archive, theirs, executor=executor)
    assert report.changed == [("video.mp4", [(MIB, 2 * MIB)])]


def test_dask_updates_and_verifies_a_part(dask_client, tmp_path):
    archive, manifest = make_archive(tmp_path / "archive"), tmp_path / "manifest"
    manylane.seal(archive, manifest)
    (archive / "new").write_bytes(random_bytes(3 * MIB))
    executor = dask_client.get_executor()
    assert manylane.update(archive, manifest, executor=executor).added == ["new"]
    damage(archive)
    report = manylane.verify(archive, manifest, only="new", executor=executor)
    assert report.ok and not report.complete
