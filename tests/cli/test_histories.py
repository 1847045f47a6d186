"""Seeded histories of an archive, against a model of what it holds and of what was recorded."""

import hashlib
import json
import os
import random
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from cli_helpers import MIB, edit, noise, read, rot, write

STEPS = 45


def digest(data):
    return hashlib.sha3_256(data).hexdigest()


def contents(folder):
    """A kill between linking a new file and renaming it leaves that file under a hidden name."""
    for litter in Path(folder).rglob(".manylane-*"):
        litter.unlink()
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()
    }


def recorded():
    return dict(re.findall(r"^SHA3-256 \((.*)\) = (\w+)$", read("m").decode(), re.MULTILINE))


class NothingToPickError(Exception):
    pass


class History:
    def __init__(self, run, seed):
        self.run = run
        self.random = random.Random(seed)
        self.count = 0
        self.truth = {}  # by digest, all that the keeper has ever written
        self.rotten = set()  # the paths that hold anything else
        self.states = [b"the keeper's own file"]
        for folder in "xy":
            write(f"d/{folder}/anchor", self.new_data())
        for _ in range(5):
            self.add()
        run("seal", "d", "-o", "m", "-a", "sha3-256")
        self.copy()

    def new_data(self):
        self.count += 1
        data = noise(self.random.choice([9, 9, 300, MIB + 3, 2 * MIB]), self.count)
        self.truth[digest(data)] = data
        return data

    def new_path(self):
        self.count += 1
        return f"{self.random.choice('xy')}/{self.count}"

    def pick(self, paths):
        paths = sorted(path for path in paths if "anchor" not in path)
        if not paths:
            raise NothingToPickError
        return self.random.choice(paths)

    # What happens to the folder. Only what has a digest on record can be told to have rotted.

    def add(self):
        write(f"d/{self.new_path()}", self.new_data())

    def edit(self):
        path = self.pick(contents("d"))
        edit(f"d/{path}", self.new_data())
        self.rotten.discard(path)

    def move(self):
        path = self.pick(set(contents("d")) - self.rotten)
        os.rename(f"d/{path}", f"d/{self.new_path()}")

    def delete(self):
        path = self.pick(contents("d"))
        os.remove(f"d/{path}")
        self.rotten.discard(path)

    def rot(self):
        digests = recorded()
        path = self.pick(p for p, data in contents("d").items() if digest(data) == digests.get(p))
        rot(f"d/{path}", self.random.randrange(os.path.getsize(f"d/{path}")))
        self.rotten.add(path)

    def copy(self):
        shutil.rmtree("copy", ignore_errors=True)
        shutil.copytree("d", "copy")
        path = self.pick(contents("copy"))
        rot(f"copy/{path}", self.random.randrange(os.path.getsize(f"copy/{path}")))

    def spoil_state(self):
        with suppress(FileNotFoundError):
            self.states.append(read("m.state"))
            os.remove("m.state")
        state = self.random.choice([None, *self.states])
        if state:
            write("m.state", state[: self.random.choice([None, self.random.randrange(len(state))])])

    # What the keeper does.

    def command(self):
        accepted = self.random.choice([[], [], ["x"], ["."], [self.pick(recorded())]])
        arguments = self.random.choice(
            [
                ["update", "d", "m", *(f"--accept={path}" for path in accepted)],
                ["update", "d", "m", *(f"--accept={path}" for path in accepted)],
                ["seal", "d", "-o", "m", "-a", "sha3-256"],
                ["repair", "d", "m", "--from", "copy"],
                ["repair", "d", "m", "--from", "copy"],
                ["verify", "d", "m", "--for", "0.001s"],
                ["verify", "d", "m", "--only", "x"],
                ["extract", "m", "--only", "y", "-o", "m"],
            ]
        )
        faults = self.random.choice(
            [None, None, "disk-full", *[f"stop-at={self.random.randrange(1, 150)}"] * 2]
        )
        digests, files = recorded(), contents("d")
        self.run(*arguments, faults=faults, status=None)
        self.check_digests(digests, accepted if arguments[0] == "update" else [])
        self.check_files(files, is_repair=arguments[0] == "repair")

    def check_digests(self, before, accepted):
        now = recorded()
        for path, old in before.items():
            is_covered = any(name in (".", path, path.split("/")[0]) for name in accepted)
            assert old in now.values() or is_covered, f"the digest of {path} is gone"
        for path in self.rotten & set(accepted):
            if now.get(path) == digest(data := read(f"d/{path}")):
                self.truth[now[path]] = data
                self.rotten.discard(path)
        assert set(now.values()) <= set(self.truth), "rot was blessed"

    def check_files(self, before, is_repair):
        now, digests = contents("d"), recorded()
        assert is_repair or now == before
        kept = b"".join(contents("m.replaced").values())
        for path, old in before.items():
            if now[path] == old:
                continue
            right = self.truth[digests[path]]
            for at in range(0, max(len(old), len(now[path])), MIB):
                piece = slice(at, at + MIB)
                assert now[path][piece] in (old[piece], right[piece]), f"{path} became worse"
                assert now[path][piece] == old[piece] or old[piece] in kept, (
                    f"bytes of {path} are lost"
                )
            if now[path] == right:
                self.rotten.discard(path)
        assert all(digest(now[path]) == digests[path] for path in now.keys() - before.keys())

    def check_verify(self):
        """On a copy of the manifest, so that the history's own state stays as it is."""
        digests = recorded()
        found = {path: digest(data) for path, data in contents("d").items()}
        result = self.run(
            "verify", "d", "-", "--json", input=read("m"), status=int(found != digests)
        )
        report = json.loads(result.stdout)
        changed = {path for path in digests.keys() & found.keys() if digests[path] != found[path]}
        assert {each["path"] for each in report["changed"]} == changed
        assert {
            *report["missing"],
            *(each["from"] for each in report["moved"]),
        } == digests.keys() - found.keys()
        assert {
            *report["added"],
            *(each["to"] for each in report["moved"]),
        } == found.keys() - digests.keys()
        assert all(digests[each["from"]] == found[each["to"]] for each in report["moved"])

    def step(self):
        events = [
            self.add,
            self.edit,
            self.move,
            self.delete,
            self.rot,
            self.rot,
            self.copy,
            self.spoil_state,
        ]
        try:
            self.random.choice([*events, *[self.command] * len(events)])()
        except NothingToPickError:
            self.add()
        self.check_verify()


@pytest.mark.parametrize("seed", range(int(os.environ.get("MANYLANE_HISTORIES", "6"))))
def test_nothing_is_lost_or_blessed(run, seed):
    history = History(run, seed)
    for _ in range(STEPS):
        history.step()


@pytest.mark.parametrize("arguments", ["repair d m --from copy", "update d m --accept gone"])
def test_a_kill_at_each_system_call(run, arguments):
    good = write("start/d/f", noise(MIB + 1))
    write("start/d/gone", b"gone")
    shutil.copytree("start/d", "copy")
    run("seal", "start/d", "-o", "start/m")
    rot("start/d/f", MIB)
    os.remove("start/d/gone")
    write("start/d/new", b"new")
    line = re.search(rb".*\(f\).*", read("start/m"))[0]
    bad = read("start/d/f")
    for call in range(1, 1000):
        shutil.copytree("start", ".", dirs_exist_ok=True)
        result = run(*arguments.split(), "--threads", 1, faults=f"stop-at={call}", status=None)
        assert read("d/f") == bad or (
            read("d/f") == good and bad[MIB:] in contents("m.replaced").values()
        )
        assert line in read("m")
        run("diff", "m", "m")
        if result.returncode != -9:
            break
        contents("d")
        run("repair", "d", "m", "--from", "copy")
        assert read("d/f") == good
        shutil.rmtree("d")
        shutil.rmtree("m.replaced")
    assert 20 < call < 999
