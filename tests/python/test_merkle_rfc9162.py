import copy
import hashlib
import itertools
import pickle
import re
import threading

import manylane
import numpy
import pyarrow
import pytest
from hypothesis import given, strategies
from manylane import merkle
from python_support import offsets_of, ragged_messages, random_bytes, run_script

NAME = "sha3-256"
FIXED = [name for name in manylane.algorithms() if re.fullmatch(r"(lsh|sha3|keccak)[-\d]+", name)]


class Rfc:
    """The RFC's definitions (sections 2.1.1 to 2.1.4), as it states them."""

    def __init__(self, new=hashlib.sha3_256):
        self.hash = lambda *parts: new(b"".join(parts)).digest()

    @staticmethod
    def split(entries):
        return 1 << (len(entries) - 1).bit_length() - 1

    def root(self, entries):
        if len(entries) < 2:
            return self.hash(b"\0", *entries) if entries else self.hash()
        k = self.split(entries)
        return self.hash(b"\1", self.root(entries[:k]), self.root(entries[k:]))

    def path(self, m, entries):
        if len(entries) == 1:
            return []
        if m < (k := self.split(entries)):
            return [*self.path(m, entries[:k]), self.root(entries[k:])]
        return [*self.path(m - k, entries[k:]), self.root(entries[:k])]

    def subproof(self, m, entries, whole=True):
        if m == len(entries):
            return [] if whole else [self.root(entries)]
        if m <= (k := self.split(entries)):
            return [*self.subproof(m, entries[:k], whole), self.root(entries[k:])]
        return [*self.subproof(m - k, entries[k:], False), self.root(entries[:k])]

    def climb(self, fn, sn, node, path):
        """The loop that both checks share: the old root and the new one, or None."""
        old = node
        for sibling in path:
            if sn == 0 or len(sibling) != 32:
                return None
            if fn & 1 or fn == sn:
                old, node = self.hash(b"\1", sibling, old), self.hash(b"\1", sibling, node)
                while fn and not fn & 1:
                    fn, sn = fn >> 1, sn >> 1
            else:
                node = self.hash(b"\1", node, sibling)
            fn, sn = fn >> 1, sn >> 1
        return (old, node) if sn == 0 and len(node) == 32 else None

    def includes(self, root, size, index, leaf, path):
        roots = index < size and self.climb(index, size - 1, leaf, path)
        return bool(roots) and roots[1] == root

    def extends(self, old_root, old, root, size, path):
        if not 0 < old < size:
            return 0 < old == size and not path and old_root == root and len(root) == 32
        path = path if old & old - 1 else [old_root, *path]
        shift = (old & -old).bit_length() - 1
        roots = path and self.climb(old - 1 >> shift, size - 1 >> shift, path[0], path[1:])
        return roots == (old_root, root)


RFC = Rfc()


def decoded(strings):
    def one(text):
        if not text.startswith("seq:"):
            return bytes.fromhex(text)
        _, modulus, size = text.split(":")
        return bytes(i % int(modulus) for i in range(int(size)))

    return [one(text) for text in strings]


def test_known_answers(vectors, backend):
    for case in vectors(f"merkle-rfc9162-{NAME}"):
        entries, proof = decoded(case["entries"]), decoded(case.get("proof", []))
        tree = merkle.Tree(NAME, entries, backend=backend)
        assert tree.root == merkle.Frontier(NAME, entries, backend=backend).root == case["out"]
        if case["op"] == "inclusion":
            i = case["index"]
            assert (tree.leaf(i).hex(), tree.proof(i)) == (case["leaf"], proof)
            assert merkle.verify(NAME, tree.root, tree.size, i, entries[i], proof, backend=backend)
        elif case["op"] == "consistency":
            assert tree.consistency_proof(case["old"]) == proof
            heads = case["old_root"], case["old"], case["out"], case["size"]
            assert merkle.verify_consistency(NAME, *heads, proof, backend=backend)


def test_the_model_judges_the_public_sha256_cases_rightly(vectors):
    """The library has no SHA-256, so it meets these cases' faults through the model, below."""
    rfc = Rfc(hashlib.sha256)
    for case in vectors("merkle-rfc9162-sha256"):
        root, proof = case["out"], decoded(case.get("proof", []))
        if case["op"] == "root":
            holds = rfc.root(decoded(case["entries"])) == root
        elif case["op"] == "inclusion":
            holds = rfc.includes(root, case["size"], case["index"], *decoded([case["leaf"]]), proof)
        else:
            holds = rfc.extends(
                *decoded([case["old_root"]]), case["old"], root, case["size"], proof
            )
        assert holds != bool(case.get("reject")), case


def variations(proof):
    extra = bytes(32)
    yield from (proof, proof[1:], proof[:-1], proof[::-1], [*proof, extra], [extra, *proof])
    yield from ([*proof, b""], [b"".join(proof)])


def test_verdicts_are_the_rfcs_for_every_size_index_and_misshapen_proof():
    entries = ragged_messages(9)
    roots = [RFC.root(entries[:size]) for size in range(10)]
    claims = [*itertools.product([*range(11), 2**63, 2**64 - 1], repeat=2)]
    for size in range(1, 10):
        for i, (n, m) in itertools.product(range(size), claims):
            near = abs(n - size) + abs(m - i) < 2
            path, subproof = RFC.path(i, entries[:size]), RFC.subproof(i + 1, entries[:size])
            for proof in variations(path) if near else [path]:
                expected = RFC.includes(roots[size], n, m, RFC.root([entries[i]]), proof)
                assert merkle.verify(NAME, roots[size], n, m, entries[i], proof) is expected
            for proof in variations(subproof) if near else [subproof]:
                claim = roots[i + 1], m, roots[size], n, proof
                assert merkle.verify_consistency(NAME, *claim) is RFC.extends(*claim)


def damaged(data):
    yield from (data[:-1], data + b"\0")
    for bit in range(8 * len(data)):
        yield (int.from_bytes(data, "big") ^ 1 << bit).to_bytes(len(data), "big")


def test_any_flipped_bit_or_wrong_length_fails():
    entries = [b"entry %d" % i for i in range(11)]
    tree, old_root = merkle.Tree(NAME, entries), RFC.root(entries[:6])
    checks = [
        (
            lambda root, entry, *proof: merkle.verify(NAME, root, 11, 5, entry, proof),
            [tree.root, entries[5], *tree.proof(5)],
        ),
        (
            lambda old, root, *proof: merkle.verify_consistency(NAME, old, 6, root, 11, proof),
            [old_root, tree.root, *tree.consistency_proof(6)],
        ),
    ]
    for holds, parts in checks:
        assert holds(*parts)
        for i, part in enumerate(parts):
            assert not any(holds(*parts[:i], bad, *parts[i + 1 :]) for bad in damaged(part))
    assert not merkle.verify_consistency(NAME, b"short", 3, b"short", 3, [])
    assert not merkle.verify(NAME, tree.root, 11, -6, entries[5], tree.proof(5))
    assert not merkle.verify(NAME, tree.root, 2**64 + 11, 5, entries[5], tree.proof(5))


@given(strategies.lists(strategies.integers(0, 9), max_size=7))
def test_any_way_of_appending_gives_the_rfcs_tree(counts):
    entries = ragged_messages(sum(counts))
    tree, frontier = merkle.Tree(NAME), merkle.Frontier(NAME)
    for begin, end in itertools.pairwise([0, *itertools.accumulate(counts)]):
        tree.extend(entries[begin:end])
        frontier.extend(entries[begin:end])
        assert tree.root == frontier.root == RFC.root(entries[:end])
    assert tree.proofs() == [RFC.path(i, entries) for i in range(len(tree))]
    for old in range(1, len(tree) + 1):
        assert tree.consistency_proof(old) == RFC.subproof(old, entries)


@pytest.mark.parametrize("name", FIXED)
def test_every_hash_of_fixed_length(name, backend):
    rfc = Rfc(lambda data: manylane.new(name, data, backend="portable"))
    for entries in (ragged_messages(75), [random_bytes(32, i) for i in range(75)]):
        tree = merkle.Tree(name, entries, backend=backend)
        assert (tree.root, tree.proof(40)) == (rfc.root(entries), rfc.path(40, entries))


def test_many_entries_on_many_threads():
    table = numpy.frombuffer(random_bytes(140_003 * 8), numpy.uint8).reshape(-1, 8)
    root = RFC.root([row.tobytes() for row in table])
    assert merkle.Frontier(NAME, table, threads=1).root == root
    tree = merkle.Tree(NAME, table[:70_001], threads=3)
    tree.extend(table[70_001:])
    proofs = tree.proofs()
    assert (tree.root, len(proofs)) == (root, len(table))
    for i in [*range(0, len(table), 1021), 4095, 4096, 16383, 16384, len(table) - 1]:
        assert merkle.verify(NAME, root, len(table), i, table[i], proofs[i])


def test_entries_come_in_the_forms_of_a_batch():
    texts = [f"줄 {i % 7}" for i in range(40)]
    entries = [text.encode() for text in texts]
    root, column = RFC.root(entries), pyarrow.array(texts)
    chunked = pyarrow.chunked_array([column[:3], column[3:]])
    for form in (iter(entries), column, chunked, column.dictionary_encode(), column.to_pandas()):
        assert merkle.Tree(NAME, form).root == root
    tree = merkle.Tree(NAME, b"".join(entries), offsets=offsets_of(entries))
    assert merkle.verify(NAME, root.hex(), 40, 3, texts[3], [h.hex() for h in tree.proof(3)])


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_entries_on_a_gpu(library):
    if "cuda" not in manylane.backends():
        pytest.skip("back end cuda cannot run here")
    module = pytest.importorskip(library)
    table = numpy.frombuffer(bytearray(random_bytes(100_003 * 32)), numpy.uint8).reshape(-1, 32)
    on_gpu = module.asarray(table, **({"device": "cuda"} if library == "torch" else {}))
    expected, stream = merkle.Tree(NAME, table, backend="cpu"), module.cuda.Stream()
    tree = merkle.Tree(NAME, on_gpu[:77])
    with module.cuda.stream(stream) if library == "torch" else stream:
        tree.extend(on_gpu[77:])
    del stream
    assert tree.root == merkle.Frontier(NAME, on_gpu).root == expected.root
    assert tree.proofs() == expected.proofs()
    assert tree.consistency_proof(77) == expected.consistency_proof(77)
    assert merkle.SimpleTree(on_gpu).root == merkle.SimpleTree(table).root
    with pytest.raises(ValueError, match="the tree lies on GPU"):
        tree.extend([b"on the host"])


def test_threads_may_share_a_tree():
    tree = merkle.Tree(NAME, [b"x"])

    def work():
        for _ in range(30):
            tree.extend([b"x"] * 50)
            tree.proofs()

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert tree.root == RFC.root([b"x"] * 4501)


def test_refusals():
    for name in ("shake128", "kt128", "hmac-sha3-256", "keccak-li"):
        with pytest.raises(ValueError, match="fixed length"):
            merkle.Tree(name)
        with pytest.raises(ValueError, match="fixed length"):
            merkle.verify(name, bytes(32), 1, 0, b"", [])
    tree = merkle.Tree(NAME, [b"a", b"b"])
    for index in (-1, 2, 2**70):
        with pytest.raises(IndexError, match="2 leaves has no index"):
            tree.proof(index)
    for old_size in (0, 3):
        with pytest.raises(ValueError, match=r"old.size"):
            tree.consistency_proof(old_size)
    with pytest.raises(ValueError, match="nulls"):
        tree.extend(pyarrow.array([b"c", None]))
    with pytest.raises(TypeError, match=r"entries\[1\]"):
        tree.extend([b"c", 4])
    with pytest.raises(TypeError, match="would share"):
        copy.copy(tree)
    with pytest.raises(TypeError, match="list of hashes"):
        merkle.verify(NAME, tree.root, 2, 0, b"a", tree.proof(0)[0])
    assert tree.root == RFC.root([b"a", b"b"])


def test_a_malformed_proof_is_false_and_a_malformed_argument_is_named():
    tree = merkle.Tree(NAME, [b"a", b"b"])
    root, (sibling,) = tree.root, tree.proof(1)
    assert merkle.verify(NAME, root, 2, 1, b"b", ["0X" + sibling.hex()])
    for text in ("zz" * 32, sibling.hex()[1:], ""):
        assert merkle.verify(NAME, root, 2, 1, b"b", [text]) is False
        assert merkle.verify_consistency(NAME, root, 1, root, 2, [text]) is False
        assert merkle.SimpleTree.verify(root, root, [text]) is False
    for arguments, error, words in [
        ((None, 2, 1, b"b", [b""]), TypeError, "^root must be bytes or hex"),
        (("zz", 2, 1, b"b", [b""]), ValueError, "^root is no hash"),
        ((root, root, 1, b"b", [b""]), TypeError, "^size must be an integer"),
        ((root, 2, 1, b"b", None), TypeError, "^proof must be a list"),
        ((root, 2, 1, b"b", [None]), TypeError, "^an item of proof"),
    ]:
        with pytest.raises(error, match=words):
            merkle.verify(NAME, *arguments)
    with pytest.raises(TypeError, match="keep its entries"):
        pickle.dumps(tree)


def test_a_child_forked_while_another_thread_is_in_the_tree():
    run_script("""
        import os, signal, threading, warnings
        from manylane import merkle
        warnings.simplefilter("ignore", DeprecationWarning)

        class Paused:
            # Stands for the library's tree, and stays in a call until the fork is over.
            def __init__(self, tree):
                self.root, self.inside, self.forked = tree.root, *(threading.Event() for _ in "ab")
            def append(self, *arguments):
                self.inside.set()
                self.forked.wait()
            proofs = append

        tree = merkle.Tree("sha3-256", [b"a"])
        root = tree.root
        for call, expected in [(tree.proofs, 0), (lambda: tree.extend([b"b"]), 2)]:
            paused = tree._tree = Paused(tree)
            thread = threading.Thread(target=call)
            thread.start()
            paused.inside.wait()
            if os.fork() == 0:
                signal.alarm(60)
                try:
                    os._exit(tree.root != root)
                except RuntimeError as error:
                    os._exit(2 if "forked" in str(error) else 3)
            paused.forked.set()
            thread.join()
            assert os.waitstatus_to_exitcode(os.wait()[1]) == expected
            assert tree.root == root
    """)
