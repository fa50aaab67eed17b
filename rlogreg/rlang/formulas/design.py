"""A formula with all that it learned from its data, so that new rows get the same columns."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang.formulas import coding, design_json, factors
from rlogreg.rlang.formulas.evaluation import (
    CONSTANTS,
    Evaluator,
    check_calls,
    is_relabelling,
    scale_calls,
)
from rlogreg.rlang.formulas.parsing import parse
from rlogreg.rlang.formulas.syntax import DOT, Name, Node, deparse, names_in, quote_name, walk
from rlogreg.rlang.formulas.terms import Terms, check_columns, expand
from rlogreg.rlang.formulas.vectors import (
    KINDS,
    Columns,
    Labels,
    Matrix,
    Numbers,
    Value,
    Vector,
    all_missing,
    as_series,
)


class Learned(NamedTuple):
    design: Design
    X: Floats
    """The complete rows."""
    y: pd.Series | None
    kept: NDArray[np.bool_]


@dataclass(frozen=True)
class Design:
    """Users' pickles hold these fields, which are all plain data.

    The arithmetic is not among them: whoever keeps a design gives it the one that it learned with.
    """

    formula: str
    columns: tuple[str, ...]
    """R's names, without "(Intercept)". As in R, two may be the same."""
    dot: tuple[str, ...]
    """The columns that a dot stands for."""
    kinds: tuple[tuple[str, str], ...]
    """Each column that the terms need, with its kind."""
    response_variables: tuple[str, ...]
    levels: tuple[tuple[str, tuple[str, ...]], ...]
    """Of each variable that is text or a factor."""
    scalings: tuple[tuple[str, float, float], ...]
    """Each call of scale(), with its centre and scale."""

    @classmethod
    def learn(
        cls, formula: str, data: Any, arithmetic: Arithmetic = REFERENCE, *, with_ones: bool = False
    ) -> Learned:
        """As R's model.matrix. `with_ones` puts the intercept, if there is one, first in X."""
        tree, table = parse(formula, arithmetic), Columns(data, arithmetic)
        on_the_left = names_in(tree.left) if tree.left else []
        dot = [name for name in table.names if name not in on_the_left]
        dot = dot if DOT in walk(tree.right) else []
        check_columns(len(dot), "the dot")
        terms = _terms(formula, tuple(dot), arithmetic)
        column = _reader(table, table.names)
        evaluator = Evaluator(column, arithmetic)

        # Variables are computed on all rows. Then each one drops rows, even if it is subtracted.
        values = {name: evaluator.variable(node) for name, node in terms.used.items()}
        gaps = {name: value.missing for name, value in values.items()}
        y = _response(terms.response, table, evaluator) if terms.response else None
        scalings = tuple(sorted((name, *pair) for name, pair in evaluator.scalings.items()))
        if y is not None:
            gaps[str(y.name)] = y.isna().to_numpy()
        for name, node in terms.variables.items():
            if name not in values:
                gaps[name] = _subtracted_gaps(node, table, evaluator)
        kept = _complete(gaps.values(), len(table.frame))
        if not kept.any():
            raise _no_rows(gaps, len(kept))

        values = {name: _with_own_levels(name, value, kept) for name, value in values.items()}
        levels = tuple(sorted((k, x.levels) for k, x in values.items() if isinstance(x, Labels)))
        values = {name: _logical_as_factor(value) for name, value in values.items()}
        names = coding.column_names(terms, values)
        needed = [name for name in names_in(*terms.used.values()) if name in table]
        kinds = tuple((name, column(name).kind) for name in needed)
        in_response = tuple(name for name in on_the_left if name in table)
        design = cls(formula, names, tuple(dot), kinds, in_response, levels, scalings)
        X = coding.fill(terms, values, kept, len(names), int(with_ones and terms.has_intercept))
        return Learned(design, X, None if y is None else _without_gaps(y[kept]), kept)

    @property
    def has_intercept(self) -> bool:
        return self._terms().has_intercept

    @property
    def variables(self) -> tuple[str, ...]:
        """The columns that `apply` needs. One that is only subtracted is not among them."""
        return tuple(name for name, _ in self.kinds)

    @property
    def response_name(self) -> str | None:
        response = self._terms().response
        return None if response is None else _plain_name(response)

    def apply(
        self, data: Any, arithmetic: Arithmetic = REFERENCE
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """The matrix of the complete rows of new data, and which rows those are."""
        table, terms = Columns(data, arithmetic), self._terms(arithmetic)
        computed = (node for node in terms.used.values() if not is_relabelling(node))
        in_computations = set(names_in(*computed))
        vectors = {
            name: _conformed(table.vector(name), kind, name, name in in_computations, arithmetic)
            for name, kind in self.kinds
        }
        values, kept = self._values(vectors, len(table.frame), arithmetic)
        return coding.fill(terms, values, kept, len(self.columns), 0), kept

    def response(self, data: Any, arithmetic: Arithmetic = REFERENCE) -> pd.Series:
        """The response of every row, missing or not."""
        if (node := self._terms(arithmetic).response) is None:
            raise InputError(f"the formula {self.formula[:60]!r} has no response")
        table = Columns(data, arithmetic)
        column = _reader(table, self.response_variables)
        return _response(node, table, Evaluator(column, arithmetic, self._scalings))

    def r_formula(self) -> str:
        """R code for the formula, written from its checked tree, with the dot spelled out."""
        left, right = parse(self.formula)
        dot = f"({' + '.join(map(quote_name, self.dot))})" if self.dot else "."
        start = "" if left is None else f"{deparse(left, exact=True)} "
        return f"{start}~ {deparse(right, exact=True, dot=dot)}"

    def to_json(self) -> dict[str, Any]:
        return design_json.write(vars(self))

    @classmethod
    def from_json(cls, stored: Any, arithmetic: Arithmetic = REFERENCE) -> Design:
        try:
            design = cls(**design_json.read(stored))
            design._check(arithmetic)
        except InputError as error:
            raise InputError(f"the stored formula is damaged: {error}") from None
        return design

    def _terms(self, arithmetic: Arithmetic = REFERENCE) -> Terms:
        return _terms(self.formula, self.dot, arithmetic)

    @property
    def _scalings(self) -> dict[str, tuple[float, float]]:
        return {name: (centre, scale) for name, centre, scale in self.scalings}

    def _values(
        self, vectors: dict[str, Vector], rows: int, arithmetic: Arithmetic
    ) -> tuple[dict[str, Value], NDArray[np.bool_]]:
        evaluator = Evaluator((CONSTANTS | vectors).__getitem__, arithmetic, self._scalings)
        levels, nodes = dict(self.levels), self._terms(arithmetic).used
        values = {name: evaluator.variable(node) for name, node in nodes.items()}
        kept = _complete([value.missing for value in values.values()], rows)
        for name, value in values.items():
            if isinstance(value, Labels) != (name in levels):
                raise InputError(f"the levels of {name} do not fit its kind")
            if isinstance(value, Labels):
                what = f"column {listing(names_in(nodes[name]))}"
                what += "" if isinstance(nodes[name], Name) else f", as {name},"
                codes = factors.known_codes(_within(value, kept), levels[name], what, arithmetic)
                value = Labels(codes, levels[name])
            values[name] = _logical_as_factor(value)
        return values, kept

    def _check(self, arithmetic: Arithmetic) -> None:
        """Each part must be just what the formula needs, and together they must give its names."""
        terms = self._terms(arithmetic)
        on_the_left = [terms.response] if terms.response else []
        for nodes, stored in (
            (terms.used.values(), self.variables),
            (on_the_left, self.response_variables),
        ):
            needed = [name for name in names_in(*nodes) if name in stored or name not in CONSTANTS]
            if needed != list(stored):
                raise InputError(f"it needs {listing(needed)}, but lists {listing(stored)}")
        if self.dot and DOT not in walk(parse(self.formula).right):
            raise InputError("it lists columns for a dot, but has none")
        no_rows = {name: all_missing(kind, 0) for name, kind in self.kinds}
        values, _ = self._values(no_rows, 0, arithmetic)
        if coding.column_names(terms, values) != self.columns:
            raise InputError("its columns are not those that its formula and levels give")
        if dict(self.levels).keys() - values.keys():
            raise InputError("it has levels for a variable that it lacks")
        if set(self._scalings) != scale_calls(*terms.used.values(), *on_the_left):
            raise InputError("its centres and scales are not those that its formula needs")
        check_calls(*terms.variables.values(), *on_the_left)


@functools.lru_cache(maxsize=16)
def _terms(formula: str, dot: tuple[str, ...], arithmetic: Arithmetic) -> Terms:
    return expand(parse(formula, arithmetic), dot)


def _reader(table: Columns, names: Collection[str]) -> Callable[[str], Vector]:
    @functools.cache
    def column(name: str) -> Vector:
        return CONSTANTS[name] if name in CONSTANTS and name not in names else table.vector(name)

    return column


def _plain_name(node: Node) -> str:
    return node.name if isinstance(node, Name) else deparse(node)


def _response(node: Node, table: Columns, evaluator: Evaluator) -> pd.Series:
    if isinstance(node, Name):
        return table.series(node.name).rename(node.name)
    value = evaluator.variable(node)
    if isinstance(value, Matrix):
        raise InputError(f"the response {deparse(node)} must be one column")
    return as_series(value, table.frame.index, _plain_name(node))


def _without_gaps(y: pd.Series) -> pd.Series:
    """Logicals and integers need no longer be of a type that can be missing."""
    if y.dtype == object:
        return y.infer_objects()
    return (
        y.astype(y.dtype.numpy_dtype)
        if y.dtype.kind in "biuf" and hasattr(y.dtype, "numpy_dtype")
        else y
    )


def _subtracted_gaps(node: Node, table: Columns, evaluator: Evaluator) -> Any:
    """A column that is only subtracted may be of any type, such as dates."""
    if isinstance(node, Name):
        return table.series(node.name).isna().to_numpy()
    return evaluator.variable(node).missing


def _complete(gaps: Collection[Any], rows: int) -> NDArray[np.bool_]:
    return ~functools.reduce(np.logical_or, gaps, np.zeros(rows, bool))


def _no_rows(gaps: dict[str, Any], rows: int) -> InputError:
    if not rows:
        return InputError("the data have no rows")
    worst = max(gaps, key=lambda name: gaps[name].sum())
    return InputError(
        f"no row is complete: {worst} is missing or NaN in {gaps[worst].sum():,} of {rows:,} "
        "rows. Fill it in, or keep it out of the formula altogether"
    )


def _within(x: Labels, kept: Any) -> Labels:
    return replace(x, codes=np.where(kept, x.codes, -1))


def _with_own_levels(name: str, value: Value, kept: Any) -> Value:
    """Text becomes a factor only now, so its levels are those of the complete rows."""
    if not isinstance(value, Labels):
        return value
    if value.is_ordered:
        raise InputError(
            f"{name} is an ordered factor, whose polynomial contrasts are not ported. For "
            "treatment contrasts use .cat.as_unordered(), and in R factor(x, ordered = FALSE)"
        )
    if not value.is_factor:
        try:
            value = factors.factor(_within(value, kept))
        except InputError as error:
            raise InputError(f"in {name}: {error}") from None
    if len(value.levels) < 2:
        raise InputError(
            f"{name} has only the level {listing(value.levels)}, and a factor needs two; leave "
            "it out"
        )
    return value


def _logical_as_factor(value: Value) -> Value:
    """A logical has both levels, whichever it holds."""
    if isinstance(value, Numbers) and value.kind == "logical":
        return Labels(np.nan_to_num(value.values, nan=-1).astype(np.int64), ("FALSE", "TRUE"))
    return value


def _conformed(
    x: Vector, kind: str, name: str, is_computed_with: bool, arithmetic: Arithmetic
) -> Vector:
    """A new column as the kind that it had, where that cannot give a wrong value."""
    if KINDS[x.kind] == KINDS[kind]:
        return replace(x, kind=kind) if isinstance(x, Numbers) and kind == "double" else x
    if x.missing.all():
        return all_missing(kind, len(x.missing))
    if kind == "text" and not is_computed_with:
        return factors.as_labels(x, arithmetic)
    raise InputError(
        f"column {name!r} holds {KINDS[x.kind]}, but held {KINDS[kind]} when the formula was "
        f"fitted; give it as {KINDS[kind]}"
    )
