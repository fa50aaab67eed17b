"""From terms and the values of their variables to the model matrix, by treatment contrasts."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError
from rlogreg.rlang.formulas.evaluation import check_cells
from rlogreg.rlang.formulas.terms import Terms, check_columns
from rlogreg.rlang.formulas.vectors import Labels, Matrix, Value

MAX_NAME_LENGTH = 1000  # R cuts a name short at 4,096 bytes

_Coding: TypeAlias = list[tuple[str, int]]
"""A term's variables, each with the number of levels that it skips: its baseline, or none."""


def column_names(terms: Terms, values: Mapping[str, Value]) -> tuple[str, ...]:
    codings = _codings(terms, values)
    endings = {name: _endings(value) for name, value in values.items()}
    widths = (math.prod(len(endings[name]) - skip for name, skip in each) for each in codings)
    check_columns(sum(widths), "the formula")
    names = []
    for coding in codings:
        parts = ([name + ending for ending in endings[name][skip:]] for name, skip in coding[::-1])
        names += [":".join(reversed(each)) for each in itertools.product(*parts)]
    longest = max(names, key=len, default="")
    if len(longest) > MAX_NAME_LENGTH:
        raise InputError(
            f"the name {longest[:60]!r}... is past the limit of {MAX_NAME_LENGTH:,} characters"
        )
    return tuple(names)


@np.errstate(all="ignore")
def fill(terms: Terms, values: Mapping[str, Value], kept: Any, width: int, lead: int) -> Floats:
    """The rows that are kept, after `lead` columns of ones."""
    rows = int(np.count_nonzero(kept))
    check_cells(rows, width)
    chosen = slice(None) if rows == len(kept) else np.flatnonzero(kept)
    X = np.empty((rows, lead + width), order="F")
    X[:, :lead] = 1
    parts = {name: _columns(value, chosen) for name, value in values.items()}
    targets = iter(X.T[lead:])
    for coding in _codings(terms, values):
        # The first variable varies fastest, and products are taken from the left.
        for each in itertools.product(*(parts[name][skip:] for name, skip in coding[::-1])):
            target, (first, *others) = next(targets), each[::-1]
            if others:
                np.multiply(first, others[0], out=target, dtype=np.float64)
            else:
                target[:] = first
            for column in others[1:]:
                target *= column
    return X


def _endings(value: Value) -> tuple[str, ...]:
    if isinstance(value, Labels):
        return value.levels
    return tuple(value.columns) if isinstance(value, Matrix) and len(value.columns) > 1 else ("",)


def _columns(value: Value, rows: Any) -> list[Any]:
    if isinstance(value, Labels):
        codes = value.codes[rows].astype(np.min_scalar_type(len(value.levels)))
        return [codes == level for level in range(len(value.levels))]
    columns = value.columns.values() if isinstance(value, Matrix) else [value.values]
    return [column[rows] for column in columns]


def _codings(terms: Terms, values: Mapping[str, Value]) -> list[_Coding]:
    """A factor skips its baseline if the rest of its term lies within some earlier term. With no
    intercept, the first factor of all keeps its baseline."""
    if not any(isinstance(value, Labels) for value in values.values()):
        return [[(name, 0) for name in term] for term in terms.terms]
    holders = dict.fromkeys(values, 0)  # for each variable, a bit for each term so far that has it
    needs_baseline = not terms.has_intercept
    codings = []
    for position, term in enumerate(terms.terms):
        coding = []
        for name in term:
            skips = False
            if isinstance(values[name], Labels):
                rest = (holders[other] for other in term if other != name)
                skips = bool(functools.reduce(operator.and_, rest, -1)) and not needs_baseline
                needs_baseline = False
            coding.append((name, int(skips)))
        codings.append(coding)
        for name in term:
            holders[name] |= 1 << position
    return codings
