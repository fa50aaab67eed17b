"""Read what a port's functions return, in the forms that people give it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.observation import ResultNames
from rlogreg.auditing.sides.team_port.failures import Failure
from rlogreg.auditing.sides.team_port.functions import plain
from rlogreg.errors import listing
from rlogreg.model import labels

NO_CLASS_NAMES = "The port's result does not name its classes, so their order was inferred."

THETA_NAMES = ("theta", "thetas", "thetaresult", "alltheta", "coefficients", "coef", "par", "x")
PREDICT_NAMES = ("predict", "predictresult", "probabilities", "proba", "probs", "predictions")


def number(result: Any) -> float:
    """A cost, which may come first in a pair with its gradient."""
    values = _numbers(result[0] if isinstance(result, tuple) and result else result, "its result")
    if values.size != 1:
        raise Failure(f"its result has the shape {values.shape}, and is not one number")
    return float(values.item())


def gradient(result: Any, length: int) -> Floats:
    values = _vector(result)
    if len(values) != length:
        raise Failure(f"its result has {len(values)} values, for a Theta of {length}")
    return values


def single_fit(result: Any) -> tuple[Floats, ResultNames]:
    """A theta, or what holds one: an optimiser's result, a dict, or a pair with its cost."""
    theta = _part(result, THETA_NAMES)
    if theta is None:
        is_pair = isinstance(result, tuple) and not all(map(np.isscalar, result))
        theta = next(each for each in result if not np.isscalar(each)) if is_pair else result
    names = _names(theta.index) if isinstance(theta, pd.Series) else None
    return _vector(theta), ResultNames(coefficients=names)


@dataclass
class WholeFit:
    """The result of OneVsAllFunction."""

    case: Case
    values: dict[str, Any] = field(default_factory=dict)
    names: ResultNames = field(default_factory=ResultNames)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        classes = labels.encode(self.case.y, allow_missing=True)[0]
        self.expected = labels.spell_as_dimnames(classes)
        """The case's classes, as R spells them."""
        pairs = list(zip(labels.as_python(classes), self.expected, strict=True))
        self._spellings = {str(label): name for label, name in pairs} | dict(pairs)

    def read(self, result: Any, first_theta: Floats | None) -> None:
        """`first_theta` is that of the first class, which shows how a square Theta lies."""
        theta, table = _part(result, THETA_NAMES), _part(result, PREDICT_NAMES)
        if theta is None and isinstance(result, tuple | list) and len(result) == 2:
            theta, table = self._told_apart(*result)
        self._read_theta(result if theta is None else theta, first_theta)
        if (classes := _part(result, ("classes",))) is not None:
            self.values.setdefault("classes", self._spelt(classes))
        if table is not None:
            self._read_table(table)
        if (final := _part(result, ("final",))) is not None:
            self.values.setdefault("Final", _class_numbers(final))
        if "classes" not in self.values:
            self.notes.append(NO_CLASS_NAMES)

    def _told_apart(self, first: Any, second: Any) -> tuple[Any, Any]:
        """Theta and Predict, from a pair without names. R has Predict first."""
        if np.ndim(first) == np.ndim(second) == 1:  # the thetas of two classes
            return None, None

        def likeness_to_theta(part: Any) -> tuple[bool, bool]:
            has_size = np.size(part) == self.case.fit_count * len(self.case.probe)
            return "Final" not in getattr(part, "columns", ()), has_size

        is_swapped = likeness_to_theta(first) > likeness_to_theta(second)
        return (first, second) if is_swapped else (second, first)

    def _read_theta(self, theta: Any, first: Floats | None) -> None:
        if isinstance(theta, Mapping):
            if self._spellings.keys().isdisjoint(theta):
                raise Failure(f"its result has no Theta, but only {listing(theta, 5)}")
            rows = [single_fit(each)[0] for each in theta.values()]
            theta = pd.DataFrame(rows, index=pd.Index(list(theta), object))
        values = np.atleast_2d(_numbers(theta, "its Theta"))
        if values.ndim == 3 and values.shape[2] == 1:  # a list of column vectors
            values = values[:, :, 0]
        if values.ndim != 2 or not values.size:
            raise Failure(f"its Theta has the shape {values.shape}")
        frame = theta if isinstance(theta, pd.DataFrame) else pd.DataFrame(values)
        if self._is_by_column(frame, values, first):
            frame, values = frame.T, values.T
            self.names = self.names._replace(is_by_column=True)
        self.values["theta"] = np.ascontiguousarray(values)
        self.names = self.names._replace(coefficients=_names(frame.columns))
        classes = self._spelt(frame.index)
        is_numbered = isinstance(frame.index, pd.RangeIndex) and frame.index.start == 0
        if not is_numbered or (frame is theta and classes == self.expected):
            self.values["classes"] = classes

    def _is_by_column(self, frame: pd.DataFrame, values: Floats, first: Floats | None) -> bool:
        shape = self.case.fit_count, len(self.case.probe)
        if values.T.shape != shape or values.shape != shape:
            return bool(values.T.shape == shape)
        if first is not None and len(first) == len(values):
            in_rows, in_columns = ((v == first).all(axis=1).any() for v in (values, values.T))
            if in_rows != in_columns:
                return bool(in_columns)
        is_named = _names(frame.columns) is not None
        return is_named and set(self._spelt(frame.columns)) == set(self.expected)

    def _read_table(self, table: Any) -> None:
        if isinstance(table, pd.DataFrame | Mapping):
            self._read_frame(pd.DataFrame(table))
        elif np.ndim(table) == 1:
            self.values["Final"] = _class_numbers(table)
        else:
            frame, count = pd.DataFrame(table), len(self.values["theta"])
            if frame.shape[1] == count + 1:
                self.values["Final"] = _class_numbers(frame.pop(count))
            self.values["probabilities"] = _numbers(frame, "its Predict")

    def _read_frame(self, frame: pd.DataFrame) -> None:
        count = len(self.values["theta"])
        is_numbered = _names(frame.columns[:count]) is None
        columns = self._spelt(frame.columns)
        named = [name for name in columns if name in self.expected]
        if not is_numbered and sorted(named) == sorted(self.expected):
            self.values.setdefault("classes", named)
        classes = self.values.get("classes", [])
        places = list(range(len(columns)))
        finals = [j for j in places if columns[j] == "Final"] or [
            j for j in places if plain(columns[j]) == "final" and columns[j] not in classes
        ]
        if finals:
            self.values["Final"] = _class_numbers(frame.iloc[:, finals[-1]])
            places.remove(finals[-1])
        places = self._without_extras(places, columns, [] if is_numbered else classes)
        if places or "Final" in classes:
            self.values["probabilities"] = _numbers(frame.iloc[:, places], "its Predict")
        is_named = _names(frame.columns[places]) is not None
        self.names = self.names._replace(
            columns=tuple(columns[j] for j in places) if is_named else None,
            rows=_row_names(frame.index),
        )

    def _without_extras(
        self, places: list[int], columns: list[str], classes: list[str]
    ) -> list[int]:
        of_classes = [j for j in places if columns[j] in classes]
        is_complete = classes and {columns[j] for j in of_classes} >= set(classes) - {"Final"}
        if is_complete and "Final" in classes and "Final.1" in columns:  # rlogreg's name for it
            of_classes = sorted({*of_classes, columns.index("Final.1")})
        kept = of_classes if is_complete else places[: len(self.values["theta"])]
        if extras := [columns[j] for j in places if j not in kept]:
            self.notes.append(f"The port's Predict has further columns: {listing(extras, 5)}.")
        return kept

    def _spelt(self, names: Any) -> list[str]:
        """A class counts as named by its label, and by Python's own text for that label."""
        values = labels.as_python(np.array(list(names), object))
        others = labels.spell(np.array(values, object))
        return [self._spellings.get(v, other) for v, other in zip(values, others, strict=True)]


def _part(result: Any, names: tuple[str, ...]) -> Any:
    """The item or attribute with the first of these names, in any case."""
    if isinstance(result, np.ndarray | pd.DataFrame | pd.Series):
        return None
    is_mapping = isinstance(result, Mapping)
    keys = sorted(key for key in (result if is_mapping else dir(result)) if isinstance(key, str))
    for name in names:
        for key in keys:
            if plain(key) == name:
                value = result[key] if is_mapping else getattr(result, key)
                if not callable(value):
                    return value
    return None


def _numbers(value: Any, what: str) -> Floats:
    try:
        values = np.asarray(value)
        if values.dtype.kind == "O":
            values = np.array(values.tolist())
        if values.dtype.kind in "biuf" or not values.size:
            return values.astype(np.float64)
    except ValueError:  # its rows differ in length
        pass
    kind = "None" if value is None else f"of type {type(value).__name__}"
    raise Failure(f"{what} is {kind}, and does not hold real numbers")


def _vector(value: Any) -> Floats:
    values = _numbers(value, "its result")
    if not values.size or values.size != max(values.shape, default=1):
        raise Failure(f"its result has the shape {values.shape}, and is not a vector")
    return values.ravel()


def _class_numbers(final: Any) -> Floats:
    """Labels in the place of R's numbers are a wrong Final, but leave the rest to be judged."""
    try:
        return _vector(final)
    except Failure:
        return np.full(np.size(final), np.nan)


def _names(index: pd.Index[Any]) -> tuple[str, ...] | None:
    """None for the numbers that pandas gives to what has no name."""
    names = tuple(map(str, index))
    return None if names == tuple(map(str, range(len(index)))) else names


def _row_names(index: pd.Index[Any]) -> tuple[str, ...] | None:
    counts = (pd.RangeIndex(first, first + len(index)) for first in (0, 1))
    return None if any(map(index.equals, counts)) else tuple(map(str, index))
