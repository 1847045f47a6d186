"""Bar and line charts, as SVG files that depend on their data alone."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter
from records import number

WIDTH = 7.5  # inches
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a7b00", "#000000"]
GREY = "#9aa0a6"

matplotlib.rcdefaults()
matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",  # text stays text, which keeps the files small
        "svg.hashsalt": "manylane",  # or the identifiers would be random
        "font.size": 9,
        "font.sans-serif": ["DejaVu Sans"],
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
)


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    note: str
    stands_out: bool


def _svg(figure: Figure, title: str, subtitle: str) -> str:
    figure.suptitle(title, x=0.01, ha="left", size=11, weight="bold")
    figure.supxlabel(subtitle, x=0.01, ha="left", size=9, color="#5f6368")
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Title": title, "Date": None, "Creator": None})
    return text.getvalue()


def bar_chart(title: str, subtitle: str, groups: dict[str, list[Bar]]) -> str:
    """Each group has its own scale."""
    rows = sum(len(bars) + 1 for bars in groups.values())
    figure = Figure(figsize=(WIDTH, 0.6 + 0.2 * rows), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(-0.8, 1.5), ylim=(rows - 0.5, -0.5))
    axes.set_axis_off()
    row = 0
    for heading, bars in groups.items():
        axes.text(-0.8, row, heading, va="center", weight="bold")
        longest = max(bar.value for bar in bars)
        for bar in bars:
            row += 1
            length = bar.value / longest
            axes.barh(row, length, color=COLOURS[0] if bar.stands_out else GREY)
            axes.text(-0.02, row, bar.name, va="center", ha="right")
            axes.text(length + 0.02, row, bar.note, va="center")
        row += 1
    return _svg(figure, title, subtitle)


def line_chart(
    title: str,
    subtitle: str,
    series: dict[str, dict[float, float]],
    levels: dict[str, float],
    x_title: str,
    x_name: Callable[[float], str],
    y_title: str,
    logarithmic: bool,
) -> str:
    """The x values stand at equal distances. A level is a dashed line across the chart."""
    figure = Figure(figsize=(WIDTH, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.set_prop_cycle(color=COLOURS)
    xs = sorted({x for points in series.values() for x in points})
    for name, points in series.items():
        axes.plot([xs.index(x) for x in points], [*points.values()], label=name)
    for name, value in levels.items():
        axes.plot([0, len(xs) - 1], [value, value], "--", label=f"{name}: {number(value)}")
    if logarithmic:
        axes.set_yscale("log")
        axes.minorticks_off()
    else:
        axes.set_ylim(0, axes.dataLim.ymax * 1.05)
    axes.set(xlabel=x_title, ylabel=y_title)
    axes.set_xticks(range(len(xs)), map(x_name, xs), size=8)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.grid(axis="y", color="#e3e5e8")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return _svg(figure, title, subtitle)
