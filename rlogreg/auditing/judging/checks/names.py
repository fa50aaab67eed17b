"""Compare the names in two results: of the classes, the coefficients, and the rows and columns."""

from __future__ import annotations

from collections.abc import Sequence

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.findings import Finding
from rlogreg.auditing.judging.matching import with_probabilities
from rlogreg.auditing.judging.verdicts import DIFFERENT, IDENTICAL
from rlogreg.auditing.sides.observation import Observation
from rlogreg.errors import listing

OWN_COEFFICIENT_NAMES = "The script gives coefficients names of its own, which the port lacks."


_MISNAMED = "the fits bear the names of other classes than their own"
MISNAMED = Finding(DIFFERENT, note=_MISNAMED, cause=_MISNAMED)


def are_misnamed(ours: Observation, theirs: Observation) -> bool:
    """For results that have been put in one order by their fits."""
    given, r_given = (list(side.values.get("classes", ())) for side in (ours, theirs))
    return given != r_given and sorted(map(str, given)) == sorted(map(str, r_given))


def judge_classes(ours: Sequence[str], theirs: Sequence[str]) -> Finding:
    if list(ours) == list(theirs):
        return Finding(IDENTICAL)
    is_shuffled = sorted(map(str, ours)) == sorted(map(str, theirs))
    cause = "classes in another order" if is_shuffled else "other classes"
    return Finding(DIFFERENT, note=f"{cause}: {_both(ours, theirs)}", cause=cause)


def judge_names(case: Case, ours: Observation, theirs: Observation) -> Finding:
    if ours.names.is_by_column:
        cause = "the port's Theta has a column for each class, where R's has a row"
        return Finding(DIFFERENT, note=cause, cause=cause)
    columns, r_columns = _odd_columns(ours), _odd_columns(theirs)
    if columns != r_columns:
        shown = _both(columns or ours.values["classes"], r_columns or theirs.values["classes"])
        cause = "the columns of Predict have other names"
        return Finding(DIFFERENT, note=f"{cause}: {shown}", cause=cause)
    if ours.names.rows != theirs.names.rows:  # they may be cells of the data, so none is shown
        cause = "the rows of Predict have other names"
        return Finding(DIFFERENT, note=cause, cause=cause)
    if note := _misplaced_coefficient(case, ours, theirs):
        return Finding(DIFFERENT, note=note, cause="a coefficient has the name of another")
    return Finding(IDENTICAL)


def remarks(case: Case, ours: Observation, theirs: Observation) -> list[str]:
    given = theirs.names.coefficients or ()
    known = {*(ours.names.coefficients or ()), *(theirs.feature_names or case.features or ())}
    is_own = any(name and name not in known for name in given[1:])
    return [OWN_COEFFICIENT_NAMES] if is_own else []


def _odd_columns(side: Observation) -> list[str] | None:
    """The names of the columns of probabilities, unless they are those of the side's classes."""
    given, classes = side.names.columns, side.values.get("classes")
    if given is None or classes is None:
        return None
    expected = [classes[k] for k in with_probabilities(side) if k < len(classes)]
    is_usual = len(given) == len(expected) and all(map(_stands_for, given, expected))
    return None if is_usual else list(given)


def _stands_for(column: str, name: str) -> bool:
    """R calls a column without a name V1, V2 and so on, and rlogreg calls Final Final.1."""
    stem = {"": "V", "Final": "Final."}.get(name)
    return column == name or bool(stem and column.removeprefix(stem).isdigit())


def _misplaced_coefficient(case: Case, ours: Observation, theirs: Observation) -> str:
    """Names that only one side has mislead nobody; a feature's name in another's place does."""
    given, r_given = ours.names.coefficients, theirs.names.coefficients
    if given == r_given:
        return ""
    for whose, names, side in (("the port", given, ours), ("R", r_given, theirs)):
        places = ("(Intercept)", *(side.feature_names or case.features or ()))
        for j, name in enumerate(names or ()):
            if name and name in places and places[j : j + 1] != (name,):
                return f"{whose} gives coefficient {j + 1} the name of {places.index(name) + 1}"
    return ""


def _both(ours: Sequence[str], theirs: Sequence[str]) -> str:
    return f"Python has {listing(ours, 5)}; R has {listing(theirs, 5)}"
