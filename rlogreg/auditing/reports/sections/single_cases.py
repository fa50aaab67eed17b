"""Single cases, side by side and in plots."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlogreg.auditing.reports import plots
from rlogreg.auditing.reports.blocks import Block, Heading, Plot, Table, Text
from rlogreg.auditing.reports.record import Example, Judged

_MOST_VALUES = 60
_PER_FIT = {"classes": "class", "value": "value", "counts": "counts", "code": "code"}
_WHOLE = ("counts", "code")


def _flattened(values: dict[str, Any], features: list[str] | None) -> dict[str, Any]:
    """One side's values, by the name of their row in the table."""
    flat = {}
    if (cost := values.get("cost")) is not None:
        flat["cost at the probe"] = cost[0] if len(cost) == 1 else cost
    names = dict(enumerate(["(Intercept)", *(features or ())]))
    for k, theta in enumerate(values.get("theta", ())):
        for quantity, title in _PER_FIT.items():
            if k < len(values.get(quantity, ())):
                item = values[quantity][k]
                flat[f"fit {k + 1}: {title}"] = _whole(item) if quantity in _WHOLE else item
        for j, coefficient in enumerate(theta):
            flat[f"fit {k + 1}: theta {j + 1} {names.get(j, '')}"] = coefficient
    return flat


def _whole(item: Any) -> str:
    numbers = item if isinstance(item, list) else [item]
    return ", ".join("NA" if n == "NaN" else f"{float(n):.0f}" for n in numbers)


def side_by_side(example: Example) -> Iterator[Block]:
    yield Heading(example["name"], 3)
    values, features = example["values"], example.get("features")
    ours, theirs = _flattened(values["python"], features), _flattened(values["r"], features)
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


def figures(parts: list[Judged], shown: list[Example]) -> Iterator[Block]:
    yield Heading("Plots")
    yield Plot(
        "plot-errors.svg",
        "Each comparison's worst error over its tolerance. Past the dashed line it is outside.",
        plots.error_spread(parts),
    )
    for number, example in enumerate((each for each in shown if each["cost_paths"]), 1):
        caption = f"The lowest cost so far on each side, for the first fits of {example['name']}."
        yield Plot(f"plot-paths-{number}.svg", caption, plots.cost_paths(example["cost_paths"]))
