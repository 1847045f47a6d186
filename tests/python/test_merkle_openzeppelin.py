import copy
import itertools
import json
import pickle
import random
from decimal import Decimal
from pathlib import Path

import manylane
import numpy
import pandas
import pyarrow
import pytest
from hypothesis import given, strategies
from manylane.merkle import SimpleTree, StandardTree
from python_support import polars_frame, polars_series, random_bytes

keccak = pytest.importorskip("Crypto.Hash.keccak", reason="PyCryptodome is not installed")

TYPES = ["address", "uint256"]
# From EIP-55.
CHECKSUMMED = [
    "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed",
    "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359",
    "0xdbF03B407c01E7cD3CBea99509d93f8DDDC8C6FB",
]
ROWS = [[address, amount] for address, amount in zip(CHECKSUMMED, [0, 7, 2**62], strict=True)]


def keccak256(data):
    return keccak.new(data=data, digest_bits=256).digest()


def word(number):
    return (number % 2**256).to_bytes(32, "big")


def leaf_of(encoding):
    return keccak256(keccak256(encoding))


def nodes_of(leaves, pair=keccak256):
    nodes = [b""] * (len(leaves) - 1) + leaves[::-1]
    for i in reversed(range(len(leaves) - 1)):
        nodes[i] = pair(b"".join(sorted(nodes[2 * i + 1 : 2 * i + 3])))
    return nodes


ROOT = nodes_of(sorted(leaf_of(word(int(a, 16)) + word(n)) for a, n in ROWS))[0]


def python_value(value, kind):
    if kind.endswith("[]"):
        return [python_value(element, kind[:-2]) for element in value]
    if kind == "string":
        return bytes.fromhex(value).decode()
    return (
        value == "true" if kind == "bool" else int(value) if "int" in kind else bytes.fromhex(value)
    )


def hexes(hashes):
    return [item.hex() for item in hashes]


def test_known_answers(vectors, backend):
    for case in vectors("merkle-openzeppelin"):
        if case["op"] == "leaf":
            row = list(map(python_value, case["values"], case["types"]))
            tree = StandardTree([row], case["types"], backend=backend)
            assert tree.root == StandardTree.load(tree.dump(), backend=backend).root == case["out"]
            continue
        leaves = case["leaves"]
        tree = SimpleTree(leaves, sort=case["sort"], backend=backend)
        assert tree.root == case["out"]
        if case["op"] == "tree":
            places = zip(leaves, case["positions"], strict=True)
            assert json.loads(tree.dump()) == {
                "format": "simple-v1",
                "tree": ["0x" + node for node in case["nodes"]],
                "values": [{"value": "0x" + leaf, "treeIndex": at} for leaf, at in places],
            }
        elif case["op"] == "proof":
            assert hexes(tree.proof(case["index"])) == case["proof"]
            assert tree.verify(tree.root, leaves[case["index"]], case["proof"], backend=backend)
        else:
            indices, ordered, proof, flags = tree.multiproof(case["indices"])
            assert (hexes(proof), flags) == (case["proof"], case["flags"])
            assert hexes(ordered) == [leaves[i] for i in indices]
            holds = tree.verify_multiproof(tree.root, ordered, proof, flags, backend=backend)
            assert holds == bool(indices)


@pytest.mark.parametrize("shared", [0, 2, 4, 9, 31])
def test_leaves_are_sorted_stably_however_alike_they_are(shared):
    leaves = [bytes(shared) + random_bytes(32 - shared, i % 500) for i in range(700)]
    dump = json.loads(SimpleTree(leaves).dump())
    assert dump["tree"] == ["0x" + node.hex() for node in nodes_of(sorted(leaves))]
    falling = sorted(range(700), key=lambda i: -dump["values"][i]["treeIndex"])
    assert falling == sorted(range(700), key=leaves.__getitem__)


def test_many_rows_on_many_threads():
    count = 70_001
    amounts = [i * 3**70 for i in range(count)]
    table = {"to": [CHECKSUMMED[i % 3] for i in range(count)], "amount": amounts}
    encodings = [word(int(a, 16)) + word(n) for a, n in zip(*table.values(), strict=True)]
    leaves = manylane.hash_batch("keccak-256", manylane.hash_batch("keccak-256", encodings))
    root = nodes_of(sorted(leaves), lambda pair: manylane.keccak_256(pair).digest())[0]
    tree = StandardTree(table, TYPES, threads=3)
    assert tree.root == StandardTree(table, TYPES, threads=1).root == root
    proofs = tree.proofs()
    assert all(SimpleTree.verify(root, leaves[i], proofs[i]) for i in range(0, count, 250))
    for row in range(30_500, count, 500):
        amounts[row] = -1
    table["to"][30_499] = CHECKSUMMED[0].swapcase()
    with pytest.raises(ValueError, match=r"row 30499, column 0.*EIP-55"):
        StandardTree(table, TYPES, threads=3)


@given(strategies.integers(1, 40), strategies.booleans(), strategies.randoms(use_true_random=False))
def test_proofs_and_multiproofs_hold_and_no_others(count, sort, chance):
    leaves = [random_bytes(32, i) for i in range(count)]
    tree = SimpleTree(leaves, sort=sort)
    assert tree.root == nodes_of(sorted(leaves) if sort else leaves)[0]
    assert tree.proofs() == [tree.proof(tree.index(leaf)) for leaf in leaves]
    assert all(map(SimpleTree.verify, itertools.repeat(tree.root), leaves, tree.proofs()))
    _, *parts = tree.multiproof(chance.sample(range(count), chance.randint(1, count)))
    assert tree.verify_multiproof(tree.root, *parts)
    for i, part in enumerate(parts):
        filler = True if i == 2 else bytes(32)
        changes = [[*part, filler], [filler, *part], *([part[1:], part[:-1]] if part else [])]
        for at, item in enumerate(part):
            others = (not item, 2) if i == 2 else (item[::-1], item[1:])
            changes += [[*part[:at], other, *part[at + 1 :]] for other in others]
        for changed in changes:
            assert not tree.verify_multiproof(tree.root, *parts[:i], changed, *parts[i + 1 :])


def test_any_flipped_bit_or_wrong_length_fails():
    tree = SimpleTree([random_bytes(32, i) for i in range(5)])
    parts = [tree.root, tree.leaf(1), *tree.proof(1)]
    for i, part in enumerate(parts):
        flipped = [word(int.from_bytes(part, "big") ^ 1 << bit) for bit in range(256)]
        for bad in [*flipped, part[1:], part + b"\0", b""]:
            root, leaf, *proof = *parts[:i], bad, *parts[i + 1 :]
            assert not SimpleTree.verify(root, leaf, proof)


def tables():
    addresses, amounts = map(list, zip(*ROWS, strict=True))
    raw = [bytes.fromhex(address[2:]) for address in addresses]
    decimals, digits = list(map(Decimal, amounts)), list(map(str, amounts))
    yield from (ROWS, map(tuple, ROWS), numpy.array(ROWS, object), zip(raw, decimals, strict=True))
    yield [[a.lower(), hex(n)] for a, n in ROWS]
    yield [[a[2:].upper(), numpy.uint64(n)] for a, n in ROWS]
    yield [[raw[0], Decimal("0E+99")], [addresses[1], Decimal("7.00")], [raw[2], "00" + digits[2]]]
    yield {"a": numpy.frombuffer(b"".join(raw), "u1").reshape(3, 20), "b": numpy.array(amounts)}
    yield {"a": manylane.Ragged(b"".join(raw), [0, 20, 40, 60]), "b": amounts}
    yield {"a": numpy.array(addresses), "b": numpy.array(amounts, ">i8")}
    for columns in ([addresses, amounts], [raw, digits], [addresses, decimals]):
        table = dict(zip("ab", columns, strict=True))
        yield from (table, pandas.DataFrame(table), pyarrow.table(table))
        yield pyarrow.table(table).to_pandas(types_mapper=pandas.ArrowDtype)
    yield pandas.DataFrame(ROWS, index=[5, 3, 1]).astype({0: "category", 1: "UInt64"})
    for kind in (pyarrow.uint64(), pyarrow.decimal256(76, 0), pyarrow.decimal128(38, 18)):
        batch = pyarrow.record_batch({"a": raw, "b": pyarrow.array(amounts, kind)})
        yield from (batch, pyarrow.Table.from_batches([batch[:1], batch[1:]]))
    yield pyarrow.table({"a": pyarrow.array(addresses).dictionary_encode(), "b": digits})
    polars = pytest.importorskip("polars")
    yield polars.DataFrame({"a": raw, "b": polars.Series(decimals, dtype=polars.Decimal(38, 9))})
    for columns in ([addresses, amounts], [raw, digits], [addresses, decimals]):
        yield polars.DataFrame(dict(zip("ab", columns, strict=True)))


def test_tables_as_people_hold_them():
    for table in tables():
        tree = StandardTree(table, TYPES)
        assert tree.root == ROOT, table
        dumped = [entry["value"] for entry in json.loads(tree.dump())["values"]]
        assert [[a.lower(), n] for a, n in dumped] == [[a.lower(), str(n)] for a, n in ROWS]


@pytest.mark.parametrize("bits", [8, 32, 40, 64, 128, 248, 256])
@pytest.mark.parametrize("signed", [False, True])
def test_integers_up_to_their_limits(bits, signed):
    kind = f"int{bits}" if signed else f"uint{bits}"
    least = -(2 ** (bits - 1)) * signed
    numbers = [0, least, least + 1, least + 2**bits - 1, *(10**i for i in range(bits * 3 // 10))]
    numbers += [random.Random(i).randrange(least, least + 2**bits) >> i for i in range(bits)]
    columns = [numbers, pyarrow.array(numbers, pyarrow.decimal256(76))] if bits < 256 else [numbers]
    for column in columns:
        tree = StandardTree({"n": column}, [kind])
        assert [*map(tree.leaf, range(len(tree)))] == [leaf_of(word(n)) for n in numbers]
        assert [int(row["value"][0]) for row in json.loads(tree.dump())["values"]] == numbers
    for number in (least - 1, least + 2**bits, 2**256 + 1, -(2**256), 10**200):
        with pytest.raises(ValueError, match=r"row 1, column 0: .*out of range"):
            StandardTree([[1], [number]], [kind])


NOT_INTEGERS = [
    "",
    "-",
    "0x",
    "+1",
    " 1",
    "1 ",
    "1.000",
    "1,000",
    "5E+18",
    "1234567:9",
    "0xg",
    "-0x1",
]


@pytest.mark.parametrize(
    ("kind", "good", "bad", "words"),
    [
        *(("uint256", "1", text, "all its digits") for text in NOT_INTEGERS),
        *(("uint256", 1, x, "float") for x in (1.0, 5e18, numpy.float32(1))),
        *(("uint256", 1, Decimal(x), "whole number") for x in ("1.5", "NaN", "Infinity")),
        ("uint256", 1, Decimal("1E+999999"), "out of range"),
        pytest.param("uint256", 1, 10**5000, "digits", id="huge"),
        ("uint256", 1, True, "bool"),
        *(("uint256", 1, x, "missing") for x in (None, float("nan"))),
        *((kind, 1, numpy.timedelta64(1, "Y"), "time") for kind in ("uint256", "bool")),
        ("uint8[]", [1], numpy.array([1], "m8[ns]"), "time"),
        ("address", CHECKSUMMED[0], "\ufeff" + CHECKSUMMED[0], r"\\ufeff0x"),
        ("address", CHECKSUMMED[0], CHECKSUMMED[0] + "\xa0", r"\\u00a0"),
        ("uint256", 1, b"\1", "bytes"),
        ("address", CHECKSUMMED[0], CHECKSUMMED[0][:-1], "40 hex digits"),
        ("address", CHECKSUMMED[0], CHECKSUMMED[0] + " ", "40 hex digits"),
        *(("address", CHECKSUMMED[0], "0x" + c * 40, "40 hex digits") for c in "/:@G`g\x10"),
        ("address", CHECKSUMMED[0], 10**39, "int"),
        ("address", bytes(20), bytes(19), "19 bytes"),
        ("bytes2", "0xabcd", "0xab", "4 hex digits"),
        ("bytes2", "0xabcd", "0xzbcd", "4 hex digits"),
        *(("bytes32", "0" * 64, ("0" * i + "g").ljust(64, "0"), "64 hex") for i in (0, 15, 40, 63)),
        ("bytes", "0x", "cafe", "0x"),
        ("bool", True, 2, "true or false"),
        ("string", "a", 1, "int"),
        ("string", b"a", b"\xff", "UTF-8"),
        ("string", "a", "\ud800", "surrogate"),
        ("uint8[]", [1], [256], "out of range"),
        ("uint8[]", [1], [1.0], "float"),
        ("uint8[]", "[1]", "[1] 2", "the end"),
        ("uint8[]", [1], 1, "list"),
        ("address[]", [], [CHECKSUMMED[0].swapcase()], "EIP-55"),
    ],
)
def test_a_bad_value_is_refused_with_its_row(kind, good, bad, words):
    with pytest.raises(ValueError, match=rf"^row 2, column 1: .*{words}"):
        StandardTree([[True, good], [False, good], [True, bad]], ["bool", kind])


def test_a_checksum_covers_every_letter():
    for address in CHECKSUMMED:
        for i in (i for i in range(2, 42) if address[i].isalpha()):
            with pytest.raises(ValueError, match="EIP-55"):
                StandardTree([[address[:i] + address[i].swapcase() + address[i + 1 :]]], TYPES[:1])


@pytest.mark.parametrize("make", [pandas.DataFrame, polars_frame, pyarrow.table])
def test_a_bad_column_is_refused_with_a_row(make):
    for amounts, words in [
        ([1.0, 2.0, 3.0], "row 0, column 1: .*float"),
        (["1", None, "3"], "row 1, column 1: .*missing"),
        ([1, None, 3], "row 1, column 1: .*missing"),
        (numpy.array([1, 2, 3], "M8[ns]"), "row 0, column 1: "),
        (numpy.array([1, 2, 3], "m8[ns]"), "row 0, column 1: "),
        ([1, 2, -3], 'row 2, column 1: -3|row 2, column 1: "-3'),
        ([Decimal("1.0"), Decimal("2.5"), Decimal("3.0")], "row 1, column 1: .*(whole|no point)"),
    ]:
        with pytest.raises(ValueError, match=words):
            StandardTree(make({"a": CHECKSUMMED, "b": amounts}), TYPES)
    with pytest.raises(ValueError, match=r"row 0, column 0: 1 is no address"):
        StandardTree(make({"a": [1], "b": [1]}), TYPES)
    with pytest.raises(ValueError, match="3 columns for 2 types: 'a', 'b', 'c'"):
        StandardTree(make({"a": [1], "b": [1], "c": [1]}), TYPES)


@pytest.mark.parametrize("kind", ["M8[ns]", "m8[ns]", "m8[Y]"])
def test_numpy_times_are_no_integers(kind):
    times = numpy.array([1, 2], kind)
    for rows in ({"t": times}, times[:, None], times.view([("t", kind)])):
        with pytest.raises(ValueError, match=r"^row 0, column 0: .*time"):
            StandardTree(rows, ["uint256"])


def test_an_address_may_lack_its_0x_and_rows_may_be_records():
    assert StandardTree([[address[2:], amount] for address, amount in ROWS], TYPES).root == ROOT
    records = numpy.array([*map(tuple, ROWS)], [("a", "U42"), ("b", "u8")])
    assert StandardTree(records, TYPES).root == ROOT


def test_a_slip_is_told_what_to_do():
    tree = StandardTree(ROWS, TYPES)
    for kind in (list, numpy.array, pandas.Series, polars_series):
        with pytest.raises(TypeError, match="flatnonzero"):
            tree.multiproof(kind([False, True]))
    with pytest.raises(TypeError, match=r"not list: index\(row\)"):
        tree.proof(ROWS[0])
    with pytest.raises(TypeError, match=r"use dump\(\)"):
        pickle.dumps(tree)
    assert copy.copy(tree).root == ROOT
    for name, error in [("tree.json", manylane.FormatError), (Path("tree.json"), TypeError)]:
        with pytest.raises(error, match="contents, not its name"):
            StandardTree.load(name)


def test_other_refusals():
    for kind in ("uint7", "uint264", "bytes0", "bytes33", "uint8[2]", "(bool,bool)", "float", ""):
        with pytest.raises(ValueError, match="not supported"):
            StandardTree([[1]], [kind])
    with pytest.raises(ValueError, match="row 1 has 3 values for 2 types"):
        StandardTree([ROWS[0], [*ROWS[1], 1]], TYPES)
    with pytest.raises(TypeError, match="row 0 must be a list"):
        StandardTree(CHECKSUMMED, TYPES[:1])
    with pytest.raises(ValueError, match="column 1 has 1 rows"):
        StandardTree({"a": CHECKSUMMED, "b": [1]}, TYPES)
    for make in (lambda: StandardTree([], TYPES), lambda: SimpleTree([])):
        with pytest.raises(ValueError, match="at least 1 row"):
            make()
    tree = StandardTree(ROWS, TYPES)
    with pytest.raises(ValueError, match="index 1 is given twice"):
        tree.multiproof([1, 0, 1])
    with pytest.raises(ValueError, match="not in the tree"):
        tree.index([CHECKSUMMED[0], 1])
    assert not tree.verify(ROOT, TYPES, [CHECKSUMMED[0], 1], tree.proof(0))
    assert not tree.verify_multiproof(ROOT, TYPES, [], [ROOT], [])


def test_a_dump_notices_that_the_table_has_changed():
    amounts = numpy.arange(3)
    tree = StandardTree({"a": CHECKSUMMED, "b": amounts}, TYPES)
    amounts[1] = 9
    with pytest.raises(ValueError, match="row 1 has changed"):
        tree.dump()


@given(strategies.lists(strategies.text(), min_size=1, max_size=4), strategies.booleans())
def test_a_dump_survives_any_way_of_saving_json(texts, sort):
    rows = [[text, [texts, []], bool(i % 2), f"0x{i:02x}", str(-i)] for i, text in enumerate(texts)]
    tree = StandardTree(rows, ["string", "string[][]", "bool", "bytes", "int"], sort=sort)
    dump = json.loads(tree.dump())
    assert [entry["value"] for entry in dump["values"]] == rows
    for entry in dump["values"]:
        entry["value"][4] = int(entry["value"][4])
    pretty = json.dumps(dict(reversed(dump.items())), indent=2).replace("\n", "\r\n")
    for saved in (dump, pretty, pretty.encode("utf-8-sig"), tree.dump().encode("utf-16")):
        loaded = StandardTree.load(saved)
        assert (loaded.dump(), loaded.proofs()) == (tree.dump(), tree.proofs())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"7"', '"8"', "row 1 does not match its leaf"),
        ('"7"', "7e0", "row 1, column 1: .*all its digits"),
        ('"7"', '"7",1', "3 values for 2 types"),
        ('"7"', "[" * 99, "nested too deeply"),
        ('"7"', r'"\ud800"', "surrogate pair"),
        (ROOT.hex(), "0" * 64, "node 0 is not the hash"),
        (ROOT.hex(), "0" * 63, "64 hex digits"),
        (f'"0x{ROOT.hex()}",', "", "5 nodes, but it has 4"),
        (":4}", ":3}", "needs its own from 2 to 4"),
        (":4}", ":1}", "needs its own from 2 to 4"),
        (":4}", ":-4}", "whole number"),
        (',"treeIndex":4', "", "one treeIndex"),
        ("standard-v1", "simple-v1", 'format is "simple-v1"'),
        ('"address","uint256"', "", "no types"),
        ('"uint256"', '"uint257"', "not supported"),
        ('"values"', '"Values"', 'no "values"'),
        ('"values"', '"tree"', "given twice"),
        ('"values"', '"hash":"custom","values"', "hash function"),
        ("}]}", "},\n ]}", "line 2, column 2: expected more after the comma"),
        ("}]}", "}]}{}", "the end"),
    ],
)
def test_a_damaged_dump_is_refused(old, new, words):
    dump = StandardTree(ROWS, TYPES).dump()
    assert dump.count(old) == 1
    with pytest.raises(manylane.FormatError, match=words):
        StandardTree.load(dump.replace(old, new))


def test_a_dump_that_is_cut_short_is_refused():
    dump = SimpleTree([bytes(32), word(1)]).dump()
    assert SimpleTree.load(dump).dump() == dump
    for size in range(len(dump)):
        with pytest.raises(manylane.FormatError, match=r"line 1, column \d+: expected"):
            SimpleTree.load(dump[:size])
