"""Whether R's own fits reached the minimum."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.record import Convergence, Counts, Record, own_and_public, total
from rlogreg.auditing.reports.wording.convergence import of_data


def convergence(record: Record) -> Iterator[Block]:
    own, public = own_and_public(record)
    columns: dict[str, Counts] = {
        "Generated cases": record["generated"]["stops"] if record["generated"] else {},
        "Public data": total(part["stops"] for part in public),
        "Your data": own["stops"] if own else {},
    }
    columns = {name: stops for name, stops in columns.items() if stops}
    if not columns:
        return
    yield Heading("How R's fits ended")
    yield Text(
        "Agreeing with R does not make R's answer the optimum. This section has no bearing on "
        "the verdict."
    )
    rows = [
        [stop, *(f"{stops.get(stop, 0):,}" for stops in columns.values())]
        for stop, _ in total(columns.values()).most_common()
    ]
    sums = ["all fits", *(f"{sum(stops.values()):,}" for stops in columns.values())]
    yield Table(["Ending", *columns], [*rows, sums])
    if own and own["convergence"]:
        yield Table(
            ["Class", "Ending", "Cost above the optimum", "Labels that change", "A minimum exists"],
            list(map(_row, own["convergence"])),
        )
    if public:
        yield Table(["Data", "R's fits"], [[part["name"], of_data(part)] for part in public])


def _row(fit: Convergence) -> list[str]:
    return [
        fit["class"],
        fit["stop"],
        f"{float(fit['cost_above_optimum']):.2g}",
        f"{fit['labels_changed']:,}",
        "yes" if fit["minimum_exists"] else "no",
    ]
