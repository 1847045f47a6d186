import hashlib
import json
import multiprocessing
import os
import subprocess
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import manylane
import pytest
from python_support import MIB, damage, make_archive, random_bytes

KEY = random_bytes(32, "key")
ODD_NAME = os.fsdecode(b"odd \xff\n name")


@pytest.fixture
def archive(tmp_path):
    return make_archive(tmp_path / "archive")


@pytest.fixture
def manifest(tmp_path):
    return tmp_path / "manifest"


@pytest.mark.parametrize("name", ["sha3-256", "lsh-512-512", "kt128", "keccak-li"])
def test_hash_file(tmp_path, name, backend):
    data, path = random_bytes(300_000), tmp_path / ODD_NAME
    path.write_bytes(data)
    assert manylane.hash_file(path, name, backend=backend) == manylane.new(name, data).digest()


def test_hash_file_takes_paths_descriptors_and_parameters(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"skip, hash")
    expected = hashlib.sha3_256(b"skip, hash").digest()
    assert manylane.hash_file(str(path)) == manylane.hash_file(bytes(path)) == expected
    parameters = {"key": KEY, "custom": b"c", "length": 7}
    with path.open("rb", buffering=0) as file:
        file.seek(6)
        tag = manylane.hash_file(file.fileno(), "kmac128", **parameters)
    assert tag == manylane.kmac128(b"hash", **parameters).digest()


def test_hash_files(archive):
    (archive / ODD_NAME).write_bytes(b"odd")
    paths = sorted((path for path in archive.rglob("*") if path.is_file()), key=os.fsencode)
    expected = [(str(path), hashlib.sha3_256(path.read_bytes()).digest()) for path in paths]
    assert list(manylane.hash_files([archive], recursive=True).items()) == expected
    assert list(manylane.hash_files(reversed(paths)).items()) == expected[::-1]
    assert manylane.hash_files([]) == {}


def test_files_that_cannot_be_hashed(tmp_path):
    for call in (manylane.hash_file, lambda path: manylane.hash_files([__file__, path])):
        with pytest.raises(FileNotFoundError, match="absent"):
            call(tmp_path / "absent")
        with pytest.raises(IsADirectoryError):
            call(tmp_path)
        with pytest.raises(ValueError, match="null"):
            call("a\0b")
        with pytest.raises(TypeError, match="PathLike"):
            call(None)
    with pytest.raises(TypeError, match="list of paths"):
        manylane.hash_files(__file__)
    with pytest.raises(TypeError, match="progress"):
        manylane.hash_file(__file__, progress=True)


@pytest.mark.parametrize("in_thread", [False, True])
def test_progress_can_cancel(in_thread):
    def stop(progress):
        if progress.bytes_done > 0:
            raise EOFError(manylane.sha3_256(bytes(5000)).hexdigest())

    def work():
        manylane.hash_file("/dev/zero", progress=stop)

    expected = hashlib.sha3_256(bytes(5000)).hexdigest()
    with ThreadPoolExecutor(1) as pool, pytest.raises(EOFError, match=expected):
        pool.submit(work).result() if in_thread else work()


def test_key_files(tmp_path):
    path = tmp_path / "key"
    manylane.generate_key_file(path, 16)
    key = manylane.read_key_file(path)
    assert (key, len(key)) == (bytes.fromhex(path.read_text()), 16)
    with pytest.raises(FileExistsError):
        manylane.generate_key_file(path)
    path.write_text("not hex")
    with pytest.raises(manylane.FormatError, match="hex"):
        manylane.read_key_file(path)


def test_seal_writes_what_the_command_writes(archive, manifest, command):
    report = manylane.seal(archive, manifest)
    sizes = [path.stat().st_size for path in archive.rglob("*") if path.is_file()]
    assert (report.algorithm, report.files, report.size) == ("kt128", len(sizes), sum(sizes))
    assert report.fingerprint in manifest.read_text().splitlines()[-1]
    theirs = manifest.with_name("theirs")
    subprocess.run([command, "seal", archive, "-o", theirs], check=True, capture_output=True)
    assert manifest.read_bytes() == theirs.read_bytes()


def test_verify_names_every_difference(archive, manifest):
    fingerprint = manylane.seal(archive, manifest, "sha3-256").fingerprint
    intact = manylane.verify(archive, manifest)
    assert (intact.ok, bool(intact), intact.fingerprint) == (True, True, fingerprint)
    damage(archive)
    (archive / "scans/1.dcm").unlink()
    (archive / "scans/2.dcm").rename(archive / "2.dcm")
    (archive / ODD_NAME).write_bytes(b"new")
    report = manylane.verify(archive, manifest)
    assert (report.ok, bool(report)) == (False, False)
    assert report.changed == [("video.mp4", [(MIB, 2 * MIB)])]
    assert (report.missing, report.added, report.unreadable) == (["scans/1.dcm"], [ODD_NAME], [])
    assert report.moved == [manylane.Moved(old="scans/2.dcm", new="2.dcm")]
    assert json.loads(report.json)["added"] == [ODD_NAME]


def test_notices_are_no_faults(archive, manifest):
    composed, decomposed = "\ud55c", "\u1112\u1161\u11ab"
    (archive / composed).write_bytes(b"text")
    os.mkfifo(archive / "pipe")
    manylane.seal(archive, manifest)
    (archive / composed).rename(archive / decomposed)
    report = manylane.verify(archive, manifest)
    assert (report.ok, report.respelled, report.special) == (
        True,
        [(composed, decomposed)],
        ["pipe"],
    )


def test_manifests_that_cannot_be_trusted(archive, manifest):
    assert manylane.seal(archive, manifest, key=KEY).keyed
    assert manylane.verify(archive, manifest, key=bytearray(KEY)).ok
    for key in (None, KEY[::-1]):
        with pytest.raises(manylane.AuthenticationError):
            manylane.verify(archive, manifest, key=key)
    for key in (b"", b"short"):
        with pytest.raises(ValueError, match="16 or 32"):
            manylane.seal(archive, manifest, key=key)
    with pytest.raises(TypeError, match="algorithm"):
        manylane.seal(archive, manifest, None)
    manifest.write_bytes(manifest.read_bytes()[:300])
    with pytest.raises(manylane.FormatError):
        manylane.verify(archive, manifest, key=KEY)
    with pytest.raises(FileNotFoundError):
        manylane.seal(archive / "absent", manifest)


@pytest.mark.parametrize(
    "make_executor",
    [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_an_executor_gives_the_same_results(archive, manifest, make_executor, monkeypatch):
    local = manylane.seal(archive, manifest, key=KEY)
    with make_executor(2) as executor:
        executor.submit(int).result()
        monkeypatch.chdir(archive.parent)
        assert manylane.seal("archive", "theirs", key=KEY, executor=executor) == local
        assert manifest.with_name("theirs").read_bytes() == manifest.read_bytes()
        damage(archive)
        report = manylane.verify(archive, manifest, key=KEY, executor=executor)
    assert report == manylane.verify(archive, manifest, key=KEY)
    assert not report.ok


def test_a_failed_worker_leaves_the_old_manifest_and_never_saw_the_key(archive, manifest):
    class Failing(Executor):
        def submit(self, function, /, *arguments):
            assert not any(KEY in value for value in arguments if isinstance(value, bytes))
            future = Future()
            future.set_exception(ConnectionError("the worker is gone"))
            return future

    manifest.write_text("old")
    with pytest.raises(ConnectionError):
        manylane.seal(archive, manifest, key=KEY, force=True, executor=Failing())
    with pytest.raises(ValueError, match="progress="):
        manylane.seal(archive, manifest, executor=Failing(), progress=print)
    assert manifest.read_text() == "old"
