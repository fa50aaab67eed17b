"""Whether R's own fits reached the minimum."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.record import Record
from rlogreg.auditing.reports.wording.sentences import convergence_sentence


def convergence(record: Record) -> Iterator[Block]:
    yield Heading("Did R's fit converge?")
    yield Text(
        "Agreeing with R does not make R's answer the optimum. This section has no bearing on "
        "the verdict."
    )
    if generated := record["generated"]:
        yield Table(
            ["How R's generated fits ended", "Fits"],
            [[stop, f"{n:,}"] for stop, n in generated["stops"].items()],
        )
    if len(record["data_sets"]) == 1:
        yield Text(convergence_sentence(record["data_sets"][0]))
        yield Table(
            [
                "Class",
                "How it ended",
                "Cost above the optimum",
                "Labels that change",
                "A minimum exists",
            ],
            [
                [
                    fit["class"],
                    fit["stop"],
                    f"{float(fit['cost_above_optimum']):.2g}",
                    f"{fit['labels_changed']:,}",
                    "yes" if fit["minimum_exists"] else "no",
                ]
                for fit in record["data_sets"][0]["convergence"]
            ],
        )
    elif record["data_sets"]:
        yield Table(
            ["Data", "R's fit"],
            [[part["name"], convergence_sentence(part)] for part in record["data_sets"]],
        )
