"""Single cases, side by side and in plots."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rlogreg.auditing.reports import plots
from rlogreg.auditing.reports.blocks import Block, Heading, Items, Plot, Table, Text
from rlogreg.auditing.reports.record import Example, Record, parts_of
from rlogreg.auditing.reports.wording.sentences import counted

_MOST_VALUES = 45
_MOST_DATA_SETS = _MOST_NOTES = 3
_PER_FIT = {"classes": "class", "value": "value", "counts": "counts", "code": "code"}
_WHOLE = ("counts", "code")


def _shown(record: Record) -> list[Example]:
    """The featured generated case, the first data set, and others only if they do not pass."""
    generated, of_data = record["generated"], [part["example"] for part in record["data_sets"]]
    chosen = [*of_data[:1], *(example for example in of_data[1:] if example["notes"])]
    featured = generated["example"] if generated else None
    return [*([featured] if featured else []), *chosen[:_MOST_DATA_SETS]]


def side_by_side(record: Record) -> Iterator[Block]:
    if shown := _shown(record):
        yield Heading("Side by side")
    for example in shown:
        yield from _one_case(example)


def _one_case(example: Example) -> Iterator[Block]:
    ours, theirs = (
        _flattened(values, example["features"])
        for values in (example["values"]["python"], example["values"]["r"])
    )
    rows = [[name, ours.get(name, ""), theirs.get(name, "")] for name in {**theirs, **ours}]
    rows = [[*row, "yes" if row[1] == row[2] else "no" if all(row) else ""] for row in rows]
    kept = {row[0] for row in sorted(rows, key=lambda row: row[-1] != "no")[:_MOST_VALUES]}
    more = f" Of {len(rows):,} values, {len(kept)} are shown, and report.json has all."
    yield Heading(example["name"], 3)
    yield Text(
        f"{counted(example['rows'], 'row')}, {counted(example['feature_count'], 'feature')}, "
        f"{counted(example['fits'], 'fit')}, Lambda {example['lambda']:g}."
        + (more if len(kept) < len(rows) else "")
    )
    if example["notes"]:
        notes = list(example["notes"].items())[:_MOST_NOTES]
        yield Items([note if note.startswith(name) else f"{name}: {note}" for name, note in notes])
    if rows:
        yield Table(["Value", "Python", "R", "The same"], [row for row in rows if row[0] in kept])


def _flattened(values: dict[str, Any], features: list[str] | None) -> dict[str, str]:
    """One side's values, by the name of their row in the table."""
    flat = {}
    names = dict(enumerate(["(Intercept)", *(features or ())]))
    if (cost := values.get("cost")) is not None:
        flat["cost at the probe"] = cost[0] if len(cost) == 1 else cost
    for j, slope in enumerate(values.get("gradient", ())):
        flat[f"gradient {j + 1} at the probe"] = slope
    for k, theta in enumerate(values.get("theta", ())):
        for quantity, title in _PER_FIT.items():
            if k < len(values.get(quantity, ())):
                item = values[quantity][k]
                flat[f"fit {k + 1}: {title}"] = _whole(item) if quantity in _WHOLE else item
        for j, coefficient in enumerate(theta):
            flat[f"fit {k + 1}: theta {j + 1} {names.get(j, '')}"] = coefficient
    return {name: str(value) for name, value in flat.items()}


def _whole(item: Any) -> str:
    numbers = item if isinstance(item, list) else [item]
    return ", ".join("NA" if n == "NaN" else f"{float(n):.0f}" for n in numbers)


def figures(record: Record) -> Iterator[Block]:
    """A plot with nothing to show is left out."""
    found = []
    if svg := plots.error_spread(parts_of(record)):
        caption = (
            "The cases, by their worst error over its tolerance. Past the dashed line it is beyond "
            "the tolerance."
        )
        found.append(Plot("plot-errors.svg", caption, svg))
    for number, example in enumerate(_shown(record), 1):
        if svg := plots.cost_paths(example["cost_paths"]):
            caption = f"The lowest cost so far, for the first fits of {example['name']}."
            found.append(Plot(f"plot-paths-{number}.svg", caption, svg))
    if found:
        yield Heading("Plots")
        yield from found
