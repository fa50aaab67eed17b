"""A report's plots, as SVG. No user's text goes into them."""

from __future__ import annotations

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rlogreg.auditing.reports.counting.tally import SPREAD_POWERS
from rlogreg.auditing.reports.record import CostPaths, Judged

_WITH_TOLERANCE = ("cost", "gradient", "theta", "value", "probabilities")
_BLUE, _ORANGE, _GREEN = "#0072b2", "#d55e00", "#007a5a"


def error_spread(parts: list[Judged]) -> str:
    """A grid of counts, because on the reference build every error is zero."""
    bins = ["same bits", *map(str, SPREAD_POWERS)]
    names = [name for name in _WITH_TOLERANCE if any(name in part["quantities"] for part in parts)]
    figure = Figure(figsize=(8.5, 1.1 + 0.42 * len(names)))
    axes = figure.subplots()
    limit = bins.index("0")
    for row, name in enumerate(names):
        spreads = [
            part["quantities"][name]["spread"] for part in parts if name in part["quantities"]
        ]
        counts = np.array([sum(spread.get(key, 0) for spread in spreads) for key in bins])
        for column in np.flatnonzero(counts).tolist():
            colour = _GREEN if column == 0 else _BLUE if column <= limit else _ORANGE
            height = 0.05 + 0.45 * counts[column] / counts.max()
            axes.bar(column, -height, 0.8, row + 0.45, color=colour)
            axes.text(
                column, row + 0.42 - height, f"{counts[column]:,}", ha="center", va="bottom", size=8
            )
        axes.axhline(row + 0.45, color="0.85", linewidth=0.6)
    axes.axvline(limit + 0.5, color="0.2", linestyle="--", linewidth=1)
    ticks = [
        "same\nbits",
        *(f"1e{power}" if power else "1" for power in SPREAD_POWERS[:-1]),
        "more",
    ]
    axes.set_xticks(range(len(bins)), ticks, size=8)
    axes.set_yticks(np.arange(len(names)) + 0.2, names)
    axes.set(
        xlim=(-0.7, len(bins) - 0.3),
        ylim=(len(names) - 0.5, -0.55),
        xlabel="error / tolerance, up to",
    )
    figure.subplots_adjust(0.13, 0.7 / figure.get_figheight(), 0.99, 0.97)
    return _svg(figure)


def cost_paths(fits: list[CostPaths]) -> str:
    figure = Figure(figsize=(8.5, 2.8))
    for k, (axes, fit) in enumerate(
        zip(figure.subplots(1, len(fits), squeeze=False)[0], fits, strict=True)
    ):
        for costs, label, colour, width in (
            (fit["r"], "R", "#f0b27a", 5.0),
            (fit["python"], "Python", _BLUE, 1.2),
        ):
            lowest = np.fmin.accumulate(np.array([float(cost) for cost in costs]))
            if len(lowest):
                axes.plot(
                    np.arange(len(lowest)) + 1, lowest, color=colour, linewidth=width, label=label
                )
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(title=f"fit {k + 1}", xlabel="cost call", ylabel="" if k else "cost")
        axes.tick_params(labelsize=8)
    figure.axes[0].legend(frameon=False)
    figure.subplots_adjust(0.08, 0.17, 0.99, 0.9, wspace=0.28)
    return _svg(figure)


def _svg(figure: Figure) -> str:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return text.getvalue()
