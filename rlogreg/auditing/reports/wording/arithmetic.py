"""Which arithmetic R has, which one the audit used, and how to ask for it."""

from __future__ import annotations

import json
import shlex

from rlogreg.auditing.judging.verdicts import IDENTICAL
from rlogreg.auditing.reports.record import Build, Record
from rlogreg.numerics.arithmetic.builds import REFERENCE

_DEFAULT = REFERENCE.name
OTHER_LOG = "R's log is another than this machine's, which can move the last bit of a cost."


def as_options(text: str) -> str:
    keyword = json.dumps(text, ensure_ascii=False)
    return f"arithmetic={keyword} in Python, or --arithmetic {shlex.quote(text)}"


def name_of(text: str, kernels: str | None = None) -> str:
    """Without the settings."""
    return f"the {text.partition(':')[0]} arithmetic" + (f" ({kernels} kernels)" if kernels else "")


def of_the_port(record: Record) -> str:
    """The words after rlogreg's name, so that no verdict is taken for that of the default."""
    is_plain = record["port"] or record["arithmetic"] == _DEFAULT
    return "" if is_plain else f" in {name_of(record['arithmetic'])}"


def unless_usual(record: Record) -> str:
    """Empty if there is nothing to choose: R has the default, and that was used."""
    r, used = record["r"], record["arithmetic"]
    if r is None:
        return _of_a_saved_result(record)
    if r["arithmetic"] is None:
        given = "" if used == _DEFAULT else f" The audit was given {used}."
        return (
            "None of rlogreg's arithmetics fits this R, so it is judged by the tolerances and the "
            f"replay: {r['why_no_arithmetic']}.{given}"
        )
    if r["arithmetic"] != used:
        return f"The audit was given {used}, which is not R's arithmetic. {_of_r(r)}"
    return "" if used == _DEFAULT else _of_r(r)


def besides(record: Record) -> list[str]:
    """What the summary leaves out."""
    r = record["r"]
    if r is None or r["arithmetic"] is None:
        return []
    found = [] if unless_usual(record) else [_of_r(r)]
    if r["exp"] is None:
        found.append("The recording is older than the probes of R's exp and of its threads.")
    return [*found, OTHER_LOG] if r["has_other_log"] else found


def _of_r(r: Build) -> str:
    assert r["arithmetic"] is not None
    has = f"This R has {name_of(r['arithmetic'], r['kernels'])}"
    if r["arithmetic"] == _DEFAULT:
        return f"{has}, which is rlogreg's default."
    return (
        f"{has}, which is not rlogreg's default: for its numbers, give "
        f"{as_options(r['arithmetic'])} on the command line."
    )


def _of_a_saved_result(record: Record) -> str:
    used = record["arithmetic"]
    given = "" if used == _DEFAULT else f"The audit was given {as_options(used)}."
    if record["verdict"] == IDENTICAL or record["port"]:
        return given
    advice = (
        "A saved result does not tell which arithmetic its R had. If that R ran on OpenBLAS or "
        "arm64, give the --arithmetic that `rlogreg doctor` names on its machine."
    )
    return f"{given} {advice}".strip()
