"""A report's plots, as SVG. No user's text goes into them."""

from __future__ import annotations

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rlogreg.arrays import Floats
from rlogreg.auditing.reports.counting.tally import SPREAD_POWERS
from rlogreg.auditing.reports.record import CostPaths, Judged, Number, total

_WITH_TOLERANCE = ("cost", "gradient", "theta", "value", "probabilities")
_VISIBLE_FALL = 1e-6
_BLUE, _ORANGE, _GREEN = "#0072b2", "#d55e00", "#007a5a"


def error_spread(parts: list[Judged]) -> str:
    """A grid of counts, because on the reference build every error is zero."""
    bins = ["same bits", *map(str, SPREAD_POWERS)]
    spreads = {
        name: total(
            part["quantities"][name]["spread"] for part in parts if name in part["quantities"]
        )
        for name in _WITH_TOLERANCE
    }
    names = [name for name, spread in spreads.items() if spread]
    if not names:
        return ""
    figure = Figure(figsize=(8.5, 1.1 + 0.42 * len(names)))
    axes = figure.subplots()
    limit = bins.index("0")
    for row, name in enumerate(names):
        counts = np.array([spreads[name][key] for key in bins])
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
    """Of the fits whose cost falls; empty if there is none."""
    falling = {k: fit for k, fit in enumerate(fits, 1) if _falls(fit["r"]) or _falls(fit["python"])}
    if not falling:
        return ""
    figure = Figure(figsize=(8.5, 2.8))
    panels = figure.subplots(1, len(falling), squeeze=False)[0]
    for axes, (k, fit) in zip(panels, falling.items(), strict=True):
        for costs, label, colour, width in (
            (fit["r"], "R", "#f0b27a", 5.0),
            (fit["python"], "Python", _BLUE, 1.2),
        ):
            if costs:
                calls = np.arange(len(costs)) + 1
                axes.plot(calls, _lowest(costs), color=colour, linewidth=width, label=label)
        if not fit["python"] and np.isfinite(end := float(fit["python_end"])):
            axes.axhline(end, color=_BLUE, linestyle="--", linewidth=1.2, label="Python's end")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set(title=f"fit {k}", xlabel="call of the cost")
        axes.tick_params(labelsize=8)
    panels[0].set_ylabel("cost")
    panels[0].legend(frameon=False)
    figure.subplots_adjust(0.08, 0.17, 0.99, 0.9, wspace=0.28)
    return _svg(figure)


def _lowest(costs: list[Number]) -> Floats:
    return np.fmin.accumulate(np.array([float(cost) for cost in costs]))


def _falls(costs: list[Number]) -> bool:
    lowest = _lowest(costs)
    finite = lowest[np.isfinite(lowest)]
    return bool(len(finite) and finite[-1] < (1 - _VISIBLE_FALL) * finite[0])


def _svg(figure: Figure) -> str:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return text.getvalue()
