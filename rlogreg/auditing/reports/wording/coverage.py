"""What an audit did not cover, in words."""

from __future__ import annotations

from collections.abc import Iterator

from rlogreg.auditing.judging.verdicts import DEPARTURE, NO_FIT, TOO_HARD
from rlogreg.auditing.reports.record import Record, UnrunLines, parts_of, total
from rlogreg.auditing.reports.wording import sentences
from rlogreg.auditing.reports.wording.sentences import counted, joined

_SET_ASIDE = {
    DEPARTURE: "where the port departs from R by design",
    NO_FIT: "where both optimisers give up",
    TOO_HARD: "too hard to judge another optimiser by",
}
_RANGES = {
    "Rows": "rows",
    "Columns": "columns",
    "Classes": "classes",
    "Lambda": "Lambda",
    "Largest magnitude in a column": "sizes of features",
}


def limits(record: Record) -> Iterator[str]:
    """Those that follow from what was audited, and on which cases."""
    yield from sentences.absent_functions(record)
    if record["script"] is None:
        yield "R was not run, so the cost, the gradient and the optimiser's path were not compared."
    elif record["script"]["is_bundled"]:
        yield "The R script is rlogreg's own, and not a team's."
    yield from set_aside(record)
    if generated := record["generated"]:
        ranges = "; ".join(f"{word} {generated['reach'][k]}" for k, word in _RANGES.items())
        yield f"Anything beyond the ranges that the generated cases reached: {ranges}."
    else:
        yield "No cases were generated, so the verdict holds for this data and Lambda alone."


def set_aside(record: Record) -> Iterator[str]:
    counts = total(part["counts"] for part in parts_of(record))
    if found := [
        f"{counted(counts[k], 'case')} {why}" for k, why in _SET_ASIDE.items() if counts[k]
    ]:
        yield f"Not counted: {joined(found)}."


def unrun(record: Record) -> list[str]:
    """Those that count against the audit come first."""
    return [_never_ran(lines) for lines in sorted(record["unrun"], key=lambda u: u["is_waived"])]


def _never_ran(lines: UnrunLines) -> str:
    waived = " (waived)" if lines["is_waived"] else ""
    return f"{sentences.place(lines)}, in {lines['function']}, never ran{waived}: {lines['text']}"
