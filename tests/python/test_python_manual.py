import doctest
import re
from pathlib import Path

import manylane
import pytest

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ["python.md", "merkle.md", "rows.md", "keys.md"]
MANUAL = "".join((DOCS / page).read_text() for page in PAGES)
# A fence such as "```pycon cuda" names what its example needs beside the modules that it imports.
EXAMPLES = re.findall(r"```pycon ?(.*?)\n(.*?)```", MANUAL, re.DOTALL)


def case(needs, text):
    marks = [pytest.mark.cluster] if {"pyspark", "distributed"} & set(needs.split()) else []
    return pytest.param(needs.split(), text, marks=marks, id=text.splitlines()[0][4:50])


@pytest.mark.parametrize(("needs", "text"), [case(*example) for example in EXAMPLES])
def test_example(needs, text, tmp_path, monkeypatch, request):
    names = {"manylane": manylane}
    for need in needs:
        if need == "pyspark":
            names["spark"] = request.getfixturevalue("spark")
        elif need == "distributed":
            names["client"] = request.getfixturevalue("dask_client")
        elif need not in manylane.backends():
            pytest.skip(f"back end {need} cannot run here")
    for modules in re.findall(r">>> import (.*)", text):
        for module in modules.split(", "):
            pytest.importorskip(module.split()[0])
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(text, names, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted > 0 == failed


def test_the_manual_names_everything_public():
    constructors = {name.replace("-", "_") for name in manylane.algorithms()}
    names = {*manylane.__all__, *manylane.pipo.__all__, *manylane.spark.__all__} - constructors
    names |= {*manylane.merkle.__all__, *manylane.polars.__all__, *manylane.duckdb.__all__}
    assert {name for name in names if not re.search(rf"\b{name}\b", MANUAL)} == set()


def test_the_readme_s_jobs():
    pandas = pytest.importorskip("pandas")
    key, serials, nonce = bytes(range(32)), [b"A001", b"A002"], bytes(8)
    own = manylane.kbkdf("lsh-256-256", key, 16, label=b"uplink", context=b"A002")
    packet = b"".join(manylane.pipo.new(own, "eax", nonce=nonce).encrypt_and_digest(b"21 C"))
    table = pandas.DataFrame({"public_key": [bytes(64)], "name": ["Kim"], "born": [1980]})
    names = {"manylane": manylane, "table": table, "key": key, "serials": serials}
    names |= {"nonces": [nonce] * 2, "packets": [packet] * 2, "senders": [1, 0]}
    results = []
    for block in re.findall(r"```python\n(.*?)```", (DOCS / "../README.md").read_text(), re.DOTALL):
        *steps, last = block.splitlines()
        exec("\n".join(steps), names)
        results.append(list(eval(last, names)))
    row = b"S\x03Kim" + b"Q\x01\x63\x01\x02\x01\x01"  # 1980 is 99 * 2^2 * 5
    assert results == [[manylane.kmac256(row, key=key).digest()], [b"21 C", None]]
