"""Single cases, side by side and in plots."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlogreg.auditing.reports import plots
from rlogreg.auditing.reports.blocks import Block, Heading, Plot, Table, Text
from rlogreg.auditing.reports.record import Record

_MOST_VALUES = 60


def _flattened(values: Record, features: list[str] | None) -> dict[str, Any]:
    flat = {}
    if "cost" in values:
        flat["cost at the probe"] = (
            values["cost"][0] if len(values["cost"]) == 1 else values["cost"]
        )
    for k, row in enumerate(values.get("theta", ())):
        for quantity in ("classes", "value", "counts", "code"):
            if k < len(values.get(quantity, ())):
                item = values[quantity][k]
                whole = (
                    ", ".join(
                        f"{float(n):.0f}" for n in (item if isinstance(item, list) else [item])
                    )
                    if quantity in ("counts", "code")
                    else item
                )
                flat[f"fit {k + 1}: {'class' if quantity == 'classes' else quantity}"] = whole
        names = ["(Intercept)", *(features or ())]
        flat.update(
            {
                f"fit {k + 1}: theta {j + 1} {''.join(names[j : j + 1])}": x
                for j, x in enumerate(row)
            }
        )
    return flat


def side_by_side(example: Record) -> Iterator[Block]:
    yield Heading(example["name"], 3)
    ours, theirs = (
        _flattened(example["values"][side], example.get("features")) for side in ("python", "r")
    )
    names = list({**ours, **theirs})
    more = (
        f" The first {_MOST_VALUES} of {len(names):,} values; report.json has all."
        if len(names) > _MOST_VALUES
        else ""
    )
    yield Text(
        f"{example['rows']:,} rows, {example['feature_count']:,} features, Lambda "
        f"{example['lambda']:g}.{more}"
    )
    yield Table(
        ["Value", "Python", "R"],
        [
            [name, str(ours.get(name, "")), str(theirs.get(name, ""))]
            for name in names[:_MOST_VALUES]
        ],
    )


def figures(parts: list[Record], shown: list[Record]) -> Iterator[Block]:
    yield Heading("Plots")
    yield Plot(
        "plot-errors.svg",
        "Each comparison's worst error over its tolerance. Past the dashed line it is outside.",
        plots.error_spread(parts),
    )
    for number, part in enumerate((part for part in shown if part["example"]["cost_paths"]), 1):
        caption = (
            f"The lowest cost so far on each side, for the first fits of {part['example']['name']}."
        )
        yield Plot(
            f"plot-paths-{number}.svg", caption, plots.cost_paths(part["example"]["cost_paths"])
        )
