"""Which cases were tried, which were set aside, and what no case reached."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.judging.verdicts import DIFFERENT
from rlogreg.auditing.reports.blocks import Block, Heading, Items, Table, Text
from rlogreg.auditing.reports.record import Record, parts_of
from rlogreg.auditing.reports.sections.results import count_table
from rlogreg.auditing.reports.wording.coverage import unrun


def coverage(record: Record) -> Iterator[Block]:
    if record["unrun"]:
        yield Heading("Lines that never ran")
        yield Text(
            "No case reached these branches or loops, so nothing is known of what they would do."
            + ("" if record["generated"] else " On a data file alone, that changes no verdict.")
        )
        yield Items(unrun(record))
    if remarks := [*record["doubts"], *record["notes"]]:
        yield Heading("Notes")
        yield Items(remarks)
    if generated := record["generated"]:
        yield Heading("Generated cases")
        yield Table(["Aspect", "Reached"], [list(row) for row in generated["reach"].items()])
        yield Text('A case has several kinds, and is counted in the row of each. See "Terms".')
        yield count_table("Kind", {"all": generated["counts"], **generated["kinds"]})
    yield from _set_aside(record)
    if record["refused_inputs"]:
        yield Heading("Bad inputs")
        yield Text(
            "rlogreg refuses these by design, and the original script fails on them or returns "
            "nonsense. Either will do, but an answer of one side's own is a difference."
        )
        yield Table(
            ["Input", "R", "The port", "Difference"],
            [
                [
                    row["input"],
                    row["r"],
                    row["port"],
                    "yes" if row["verdict"] == DIFFERENT else "no",
                ]
                for row in record["refused_inputs"]
            ],
        )


def _set_aside(record: Record) -> Iterator[Block]:
    failed = [
        [part["name"], reason, f"{count:,}"]
        for part in parts_of(record)
        for reason, count in part["shared_failures"].items()
    ]
    if failed:
        yield Heading("Cases without a fit")
        yield Text(
            "Here both sides end with an error. They agree, but such a case is not a pass: only "
            "its cost and gradient are compared."
        )
        yield Table(["In", "Reason", "Cases"], failed)
    met = [
        [part["name"], text, f"{count:,}"]
        for part in parts_of(record)
        for text, count in part["departures"].items()
    ]
    if met:
        yield Heading("Departures")
        yield Text(
            "Here the port differs from R by design. Such a case is not a pass; whatever it "
            "leaves comparable is still compared, and counted in the results."
        )
        yield Table(["In", "Departure", "Cases"], met)
