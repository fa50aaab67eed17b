"""The sentences that an audit begins with, in the terminal and in each report."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator

from rlogreg.auditing.judging.verdicts import (
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
    PASSING,
    SAME_OBJECTIVE,
    VERDICTS,
)
from rlogreg.auditing.reports.record import Judged, Record, judged_file, own_and_public
from rlogreg.auditing.reports.wording import arithmetic, coverage, sentences
from rlogreg.auditing.reports.wording.sentences import counted, joined

_PLACES = 3


def of(record: Record) -> str:
    """The first sentence has the verdict and its cause, and what follows is secondary."""
    verdict = record["verdict"]
    first = "; ".join(filter(None, [_finding(record), _explained(record), _settings(record)]))
    rest = [
        _acceptance(record),
        arithmetic.unless_usual(record),
        *sentences.absent_functions(record),
    ]
    if verdict not in (INCONCLUSIVE, DIFFERENT):  # it makes up the rest of "431 of 450"
        rest += coverage.set_aside(record)
    return " ".join([f"{verdict.capitalize()}: {first}.", *filter(None, rest)])


def _finding(record: Record) -> str:
    verdict, cause = record["verdict"], record["cause"]
    python = sentences.python_name(record) + arithmetic.of_the_port(record)
    r = judged_file(record)["name"]
    if record["settings"]["is_imposed"]:
        r += " under the given settings of optim"
    if verdict == DIFFERENT:
        assert cause is not None
        where = _scope(record, lambda part: _having(part, DIFFERENT))
        return (
            f"on {where}, {python} disagrees with {r}, first in the {cause['layer']} layer: "
            f"{cause['text']}"
        )
    if verdict == INCONCLUSIVE:
        return f"{python} is not shown to agree with {r}: {', and '.join(_gaps(record))}"
    subject = f"on {_scope(record, _compared)}, {python}"
    if verdict == IDENTICAL:
        return f"{subject} gives the same bits as {r}"
    if verdict == SAME_OBJECTIVE:
        distances = sentences.above_minimum(record)
        # Without its cost, all that is seen of the port's objective is where its fits end.
        is_unseen = "cost" not in record["layers"] and "theta" in record["quantities"]
        claim = "reaches the minimum" if is_unseen else "has the objective"
        return f"{subject} {claim} of {r}, but not its numbers" + (
            f": {distances}" if distances else ""
        )
    if record["generated"] and record["generated"]["explained"]["cases"]:
        return f"{subject} agrees with {r} apart from rounding"
    return f"{subject} agrees with {r} within the tolerances, though not in every bit"


def _compared(part: Judged) -> int:
    return sum(part["counts"].get(verdict, 0) for verdict in VERDICTS)


def _having(part: Judged, verdict: str) -> int:
    return sum(cause["cases"] for cause in part["causes"] if cause["verdict"] == verdict)


def _scope(record: Record, count: Callable[[Judged], int]) -> str:
    """Such as "16 of 57 generated cases and iris.csv at Lambda 1"."""

    def share(parts: list[Judged], noun: str) -> list[str]:
        some, whole = sum(map(count, parts)), sum(part["cases"] for part in parts)
        if not some:
            return []
        return [
            ("" if some == whole and count is _compared else f"{some:,} of ") + counted(whole, noun)
        ]

    own, public = own_and_public(record)
    found = share([record["generated"]], "generated case") if record["generated"] else []
    found += [own["name"]] if own and count(own) else []
    found += share([*public], "public case")
    if record["refusals"] and count is not _compared:
        found += share([record["refusals"]], "bad input")
    return joined(found)


def _gaps(record: Record) -> Iterator[str]:
    """Each reason for which an audit is inconclusive."""
    if cause := record["cause"]:
        where = _scope(record, lambda part: _having(part, INCONCLUSIVE))
        yield f"on {where}, {cause['text']} ({cause['layer']} layer)"
    yield from map(_as_clause, record["doubts"][:1])
    if record["generated"] and (unrun := record["unrun"]):
        places = [sentences.place(lines) for lines in sorted(unrun, key=lambda u: u["is_waived"])]
        more = [f"{len(places) - _PLACES} more"] if len(places) > _PLACES else []
        cases = counted(record["generated"]["cases"], "generated case")
        yield f"none of {cases} reached {joined([*places[:_PLACES], *more])}"


def _as_clause(sentence: str) -> str:
    first, _, rest = sentence.removesuffix(".").partition(" ")
    return f"{first.lower() if first in ('A', 'It', 'No', 'The', 'There') else first} {rest}"


def _explained(record: Record) -> str:
    generated = record["generated"]
    if record["verdict"] == DIFFERENT or not (generated and generated["explained"]["cases"]):
        return ""
    return sentences.explained_gaps(generated["explained"])


def _settings(record: Record) -> str:
    settings = record["settings"]
    if not settings["differ"]:
        return ""
    # A team's port is told nothing, but the replay needs the settings.
    whose = "those that the audit assumed" if record["port"] else "the port's"
    if settings["options"] is None:
        remedy = f"no options match them, because {settings['why_no_options']}"
    elif settings["options"]:
        remedy = f"to match them, give {shlex.join(settings['options'])}"
    else:
        remedy = "to match them, leave out the options for optim"
    return f"the script's optim settings differ from {whose} ({remedy})"


def _acceptance(record: Record) -> str:
    verdict, waived = record["verdict"], record["verdict_with_waivers"]
    used = sum(bool(waiver["used"]) for waiver in record["criteria"]["waivers"])
    config = record["config"]["name"] if record["config"] else "the given criteria"
    if verdict in record["criteria"]["accepted"]:
        return "" if verdict in PASSING else f"This verdict is accepted by {config}."
    if record["accepted"]:
        return f"It is accepted under {counted(used, 'waiver')} of {config}."
    if used:
        return f"It is not accepted: beyond what {config} waives, it is {waived}."
    if verdict == SAME_OBJECTIVE and not record["config"]:
        return "By default that is not accepted."
    return (
        f"This verdict is not accepted by {config}."
        if record["config"] or verdict == EQUIVALENT
        else ""
    )
