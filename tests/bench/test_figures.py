"""bench/figures turns saved results into tables, charts and the cells of docs/papers.md."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]


def figures(*words):
    command = [sys.executable, "-B", ROOT / "bench" / "figures", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture
def saved(tmp_path):
    def save(*results):
        path = tmp_path / "results.json"
        path.write_text(json.dumps({"gpu": "<Some> GPU", "results": results}))
        return path

    return save


def test_a_table_shows_peers_and_failed_rows_but_no_targets(saved):
    row = {"command": "host", "row": "pinned", "unit": "GB/s"}
    compared = {"baseline": "copy", "baseline_value": 40, "ratio": 0.75, "target": 0.9}
    path = saved(
        row | compared | {"variant": "cuda", "value": 30, "met": False},
        row | {"variant": "copy", "value": 40},
        {"command": "host", "row": "pageable", "failed": "wrong output"},
    )
    assert figures(path).stdout.replace("\u00d7", "x").splitlines()[2:] == [
        "| Work | Measured | Beside | Ratio |",
        "| --- | --- | --- | --- |",
        "| pinned: cuda | 30.0 GB/s | copy, 40.0 | 0.750x |",
        "| pageable | failed: wrong output |  |  |",
    ]


def test_only_the_figures_and_charts_that_have_results_change(saved, tmp_path):
    pytest.importorskip("matplotlib")
    page = Path(shutil.copy(ROOT / "docs" / "papers.md", tmp_path))
    before = page.read_text(encoding="utf-8").splitlines()
    row = {"command": "tree-files", "row": "files of 2 MiB", "unit": "GB/s"}
    row |= {"variant": "all trees at once", "value": 7}
    largest = row | {"x": 256, "ratio": 123.456}
    done = figures(
        "--docs", tmp_path, saved(row | {"x": 1}, largest, largest | {"variant": "library"})
    )

    assert done.returncode == 0
    assert "not on the page" not in done.stderr
    after = page.read_text(encoding="utf-8").splitlines()
    [changed] = [new for old, new in zip(before, after, strict=True) if old != new]
    assert changed.startswith("| Many trees at once |")
    assert "123.46" in changed
    [chart] = (tmp_path / "charts").iterdir()
    assert {"GB/s", "<Some> GPU", "library"} <= set(ElementTree.parse(chart).getroot().itertext())


def test_the_same_results_give_the_same_chart(saved, tmp_path):
    pytest.importorskip("matplotlib")
    shutil.copy(ROOT / "docs" / "papers.md", tmp_path)
    results = saved({"command": "ptx", "row": "64 B", "variant": "C", "value": 7, "unit": "G/s"})
    charts = []
    for _ in range(2):
        assert figures("--docs", tmp_path, results).returncode == 0
        charts.append((tmp_path / "charts/ptx.svg").read_text(encoding="utf-8"))
    assert charts[0] == charts[1]
    assert "7.00 G/s" in charts[0]


def test_cut_results_are_refused(saved):
    path = saved()
    path.write_bytes(path.read_bytes()[:-2])
    done = figures(path)
    assert done.returncode == 2
    assert f"{path} is not a whole file of results" in done.stderr
