"""Which kinds of case were tried, and which depart from R."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.judging.verdicts import DEPARTURE, NO_FIT, VERDICTS
from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.record import Record, parts_of


def cases(record: Record) -> Iterator[Block]:
    if generated := record["generated"]:
        yield Heading("Generated cases by kind")
        yield Text("Every case that was generated is counted here. A case has several kinds.")
        outcomes = [*VERDICTS, DEPARTURE, *([NO_FIT] if NO_FIT in generated["counts"] else [])]
        yield Table(
            ["Kind", "Cases", *(outcome.capitalize() for outcome in outcomes)],
            [
                [
                    kind,
                    f"{sum(counts.values()):,}",
                    *(f"{counts.get(outcome, 0):,}" for outcome in outcomes),
                ]
                for kind, counts in {"all": generated["counts"], **generated["kinds"]}.items()
            ],
        )
    failed = [
        [part["name"], reason, f"{count:,}"]
        for part in parts_of(record)
        for reason, count in part.get("shared_failures", {}).items()
    ]
    if failed:
        yield Heading("Cases without a fit")
        yield Text(
            "Here R's optim and the port's both end with an error, for the same reason. They "
            "agree, but such a case is not a pass: only its cost and gradient are compared."
        )
        yield Table(["In", "Reason", "Cases"], failed)
    met = [
        [part["name"], text, f"{count:,}"]
        for part in parts_of(record)
        for text, count in part["departures"].items()
    ]
    if met or record["refused_inputs"]:
        yield Heading("Documented departures")
        yield Text(
            "Here the port differs from R on purpose. Such a case is not a pass; whatever it "
            "leaves comparable is still compared, and counted in the results."
        )
    if met:
        yield Table(["In", "Departure", "Cases"], met)
    if record["refused_inputs"]:
        yield Table(
            ["Input", "R", "The port refuses"],
            [[row["input"], row["r"], row["port"]] for row in record["refused_inputs"]],
        )
