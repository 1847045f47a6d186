"""Turns saved benchmark results into Markdown tables, or into the charts and figures of docs/."""

import argparse
import sys
from pathlib import Path

from papers import fill
from records import Record, load
from tables import all_tables


def update_docs(folder: Path, records: list[Record]) -> None:
    from charts import draw_all  # the tables need no matplotlib

    page = folder / "papers.md"
    text, problems = fill(page.read_text(encoding="utf-8"), records)
    page.write_text(text, encoding="utf-8")
    for problem in problems:
        print(f"left as it was: {problem}", file=sys.stderr)
    (folder / "charts").mkdir(exist_ok=True)
    for name, chart in draw_all(records):
        path = folder / "charts" / f"{name}.svg"
        path.write_text(chart, encoding="utf-8")
        print(path)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/figures", description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", help="files written by --save")
    parser.add_argument(
        "--docs", type=Path, metavar="FOLDER", help="rewrite FOLDER/charts and FOLDER/papers.md"
    )
    arguments = parser.parse_args()
    runs = []
    for path in arguments.results:
        try:
            runs.append(load(path))
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path} is not a whole file of results: {error}")
    if arguments.docs is None:
        print(*map(all_tables, runs), sep="\n", end="")
    else:
        update_docs(arguments.docs, [record for run in runs for record in run])
    return 0


if __name__ == "__main__":
    sys.exit(main())
