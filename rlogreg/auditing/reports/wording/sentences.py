"""The findings that the command line and the reports both put into words."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from rlogreg.auditing.judging.verdicts import DEPARTURE, DIFFERENT, INCONCLUSIVE
from rlogreg.auditing.reports.record import (
    OUTCOMES,
    Counts,
    Gaps,
    Record,
    UnrunLines,
    own_and_public,
    parts_of,
    total,
)
from rlogreg.auditing.sides.observation import FUNCTIONS

_GAP_IN = {"theta": "a coefficient", "probabilities": "a probability"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(items: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def python_name(record: Record) -> str:
    return record["port"]["name"] if record["port"] else "rlogreg"


def place(lines: UnrunLines) -> str:
    """As a waiver names it."""
    first, last = lines["first_line"], lines["last_line"]
    return f"{lines['file']}:{first}" + (f"-{last}" if last > first else "")


def breakdown(counts: Counts) -> str:
    """Such as "57: 41 identical, 16 different"."""
    whole = sum(counts.values())
    if len(counts) < 2:
        return f"{whole:,}" + "".join(f", all {name}" for name in counts if whole > 1)
    return f"{whole:,}: {_by_outcome(counts)}"


def _by_outcome(counts: Counts) -> str:
    return ", ".join(
        counted(count, name) if name == DEPARTURE else f"{count:,} {name}"
        for name in OUTCOMES
        if (count := counts.get(name))
    )


def tried(record: Record) -> Iterator[str]:
    """Every case, once."""
    generated, refusals = record["generated"], record["refusals"]
    own, public = own_and_public(record)
    if generated:
        cases = counted(generated["cases"], "generated case")
        yield f"{cases}: {_by_outcome(generated['counts'])}."
    if generated and (explained := generated["explained"]["cases"]):
        yield (
            f"The replay traces {explained:,} of the {generated['counts'][INCONCLUSIVE]:,} "
            "inconclusive to rounding, which does not count against a pass."
        )
    if own:
        yield f"{own['name']}: {', '.join(own['counts'])}."
    if public:
        counts = total(part["counts"] for part in public)
        yield f"{counted(len(public), 'public case')}: {_by_outcome(counts)}."
    if refusals:
        different = refusals["counts"].get(DIFFERENT, 0)
        yield (
            f"{counted(refusals['cases'], 'bad input')}: on {different or 'none'} of them, a side "
            "gives an answer of its own."
        )


def absent_functions(record: Record) -> Iterator[str]:
    for source in (record["script"], record["port"]):
        if source and (absent := [name for name in FUNCTIONS if name not in source["functions"]]):
            yield f"{source['name']} has no {joined(absent, 'or')} to audit."


def explained_gaps(gaps: Gaps) -> str:
    sizes = [f"{float(error):.2g} in {_GAP_IN[name]}" for name, error in gaps["largest"].items()]
    worst = f" (at worst {joined(sizes)})" if sizes else ""
    count = counted(gaps["cases"], "gap")
    return f"the replay traces {count} beyond the tolerances to rounding{worst}"


def above_minimum(record: Record) -> str:
    """Empty unless the port has another optimiser than R's."""
    found = [each for part in parts_of(record) if (each := part["above_minimum"])]
    ours, theirs = (
        max((gap for gap in map(float, gaps) if not math.isnan(gap)), default=None)
        for gaps in ([each["python"] for each in found], [each["r"] for each in found])
    )
    if ours is None:
        return ""
    of_r = "" if theirs is None else f", and R's up to {theirs:.2g}"
    return f"the port's fits end up to {ours:.2g} above the minimum cost{of_r}"


def settings(record: Record) -> str:
    """What a reader must know of the two calls of optim; empty if there is nothing."""
    settings = record["settings"]
    if settings.get("is_imposed"):
        return (
            "The audit put the given settings into the script's call of optim, which it does only "
            "to rlogreg's own script."
        )
    if not settings["differ"]:
        return ""
    told = "The audit assumed" if record["port"] else "The port was told"
    return f"The script calls optim with {settings['r']}. {told} {settings['python']}."
