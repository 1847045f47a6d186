"""The calls that keep an archive. The command's tests have the rules in depth."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import manylane
import pytest
from python_support import MIB, random_bytes


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d/old").mkdir(parents=True)
    (tmp_path / "d/old/video").write_bytes(random_bytes(2 * MIB))
    (tmp_path / "d/old/scan").write_bytes(b"scan")
    (tmp_path / "d/Thumbs.db").touch()
    assert manylane.seal("d", "m", exclude="Thumbs.db").files == 2
    return tmp_path / "d"


@pytest.fixture(params=["here", "executor"])
def executor(request):
    with ThreadPoolExecutor(2) as pool:
        yield pool if request.param == "executor" else None


def rot(path):
    before = path.stat()
    with path.open("r+b") as file:
        file.write(b"rot")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_update(archive, executor):
    (archive / "old").rename(archive / "new")
    (archive / "CON").write_bytes(b"new")
    planned = manylane.update("d", "m", dry_run=True, executor=executor)
    report = manylane.update("d", "m", executor=executor)
    assert report and report == planned and report.old_fingerprint != report.fingerprint
    assert (report.added, report.moved_folders) == (["CON"], [("old", "new")])
    assert [path for path, _ in report.notices] == ["CON"]
    (archive / "CON").unlink()
    assert manylane.update("d", "m", executor=executor).missing == ["CON"]
    assert manylane.update("d", "m", accept=["CON"], executor=executor).accepted == ["CON"]
    assert manylane.verify("d", "m")


def test_partial_checks(archive, executor):
    rot(archive / "old/video")
    part = manylane.verify("d", "m", only="old/scan", executor=executor)
    assert (part.ok, part.complete, part.checked_size, part.never_checked) == (True, False, 4, 1)
    assert manylane.verify("d", "m", only=["old"], executor=executor).damaged == ["old/video"]
    assert not manylane.verify("d", "m", duration=timedelta(microseconds=1), limit_rate=1e9)
    assert not manylane.verify("d", "m", salvage=True).authenticated


@pytest.mark.parametrize(
    "arguments",
    [
        {"only": []},
        {"only": "nowhere"},
        {"duration": 0},
        {"limit_rate": float("nan")},
        {"duration": 1, "executor": ThreadPoolExecutor()},
        {"fingerprint": ""},
    ],
)
def test_refusals(arguments):
    with pytest.raises(ValueError):
        manylane.verify("d", "m", **arguments)


def test_repair(archive):
    shutil.copytree("d", "copy")
    rot(archive / "old/video")
    assert manylane.repair("d", "m", "copy").repaired == [("old/video", [(0, MIB)])]
    assert manylane.verify("d", "m")


def test_a_cancelled_seal_is_resumed(archive):
    for name in range(40):
        with (archive / str(name)).open("wb") as file:
            file.truncate(8 * MIB)

    def stop(progress):
        if progress.files_done > 8:
            raise KeyboardInterrupt

    slow = {"backend": "portable", "threads": 1}
    with pytest.raises(KeyboardInterrupt):
        manylane.seal("d", "m", progress=stop, **slow)
    totals = []
    manylane.seal("d", "m", progress=lambda progress: totals.append(progress.files_total), **slow)
    assert 0 < max(totals) < 42 - 7 and manylane.verify("d", "m", cached=True)


def test_extract_diff_and_sign():
    part = manylane.extract("m", "part", only="old/scan")
    assert manylane.diff("part", "m", fingerprint=part.fingerprint).added == ["old/video"]
    manylane.generate_signing_key("key", "slh-dsa-shake-128f")
    manylane.sign("m", "key")
    assert manylane.verify("d", "m", public_key="key.pub")
    shutil.copy("m.sig", "part.sig")
    with pytest.raises(manylane.AuthenticationError):
        manylane.verify("d", "part", public_key="key.pub")
