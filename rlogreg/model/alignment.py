"""The names that tables give their columns and rows, which keep both matched.

Nothing here imports a table library: a caller who passes a table has already done that.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing

NamedColumns = list[tuple[str, Any]]


class NamedMatrix:
    """As much of a frame of doubles as a fit or a prediction asks for."""

    dtypes = (np.dtype(float),)

    def __init__(self, matrix: Floats, columns: Sequence[str]) -> None:
        self._matrix, self.columns, self.shape = matrix, tuple(columns), matrix.shape

    def to_numpy(self, dtype: Any = None) -> Floats:
        return self._matrix


def like(X: Any, matrix: Floats, columns: Sequence[str]) -> Any:
    """A table of these numbers: a DataFrame with the rows of X, if that is one."""
    if is_pandas(X, "DataFrame"):
        return type(X)(matrix, X.index, columns, copy=False)
    return NamedMatrix(matrix, columns)


def is_frame(value: Any) -> bool:
    """As in pandas and polars."""
    return hasattr(value, "columns") and hasattr(value, "dtypes")


def is_arrow_column(value: Any) -> bool:
    return hasattr(value, "null_count") and hasattr(value, "to_pylist")


def is_pandas(value: Any, *kinds: str) -> bool:
    return any(isinstance(value, getattr(sys.modules.get("pandas"), kind, ())) for kind in kinds)


def named_columns(X: Any) -> NamedColumns | None:
    """The columns of any table with names that is not a frame."""
    if isinstance(X, np.ndarray | np.void):
        fields = X.dtype.names
        return None if fields is None else [(name, X[name]) for name in fields]
    if isinstance(X, list | tuple):
        if not X or not all(is_named_row(row) for row in X):
            return None
        X = dict(sys.modules["pandas"].DataFrame(list(X)).reset_index(drop=True).items())
    if isinstance(X, Mapping) and not hasattr(X, "tocsr"):  # one kind of sparse matrix is a dict
        return [(str(name), column) for name, column in X.items()]
    if hasattr(type(X), "column_names") and hasattr(type(X), "columns"):  # Arrow
        return list(zip(X.column_names, X.columns, strict=True))
    return None


def is_named_row(row: Any) -> bool:
    return is_pandas(row, "Series") and row.index.dtype.kind == "O"


def column_names(X: Any) -> tuple[str, ...] | None:
    if is_frame(X):
        return tuple(map(str, X.columns))
    columns = named_columns(X)
    return None if columns is None else tuple(name for name, _ in columns)


def with_columns(X: Any, features: tuple[str, ...] | None) -> Any:
    """A table's columns in a model's order. Whatever has no names is left as it is."""
    if features is None:
        return X
    if features and is_named_row(X) and all(name in X.index for name in features):
        X = X.to_frame().T
    if features and isinstance(X, list | tuple) and X:
        rows = [X] if hasattr(X, "_fields") else X
        if all(set(features) <= set(getattr(row, "_fields", ())) for row in rows):  # named tuples
            return {name: [getattr(row, name) for row in rows] for name in features}
    names = column_names(X)
    if names is None or names == features:
        return X
    if missing := [name for name in features if name not in names]:
        raise InputError(
            f"X lacks the model's features {listing(missing)}; it has {listing(names)}"
        )
    repeated = [
        name
        for name in dict.fromkeys(features)
        if names.count(name) > 1 or features.count(name) > 1
    ]
    if repeated:
        raise InputError(f"X cannot be matched by name, because {listing(repeated)} is repeated")
    if is_frame(X):
        labels = dict(zip(names, X.columns, strict=True))
        return X[[labels[name] for name in features]]
    columns = dict(named_columns(X) or ())
    return {name: columns[name] for name in features}


def check_row_order(X: Any, y: Any, name: str = "X", y_name: str = "y") -> None:
    """Rows are paired by position, which is a mistake if pandas would pair them otherwise."""
    if type(X) is np.ndarray or type(y) is np.ndarray:
        return
    if _are_reordered(_index(X), _index(y)):
        raise InputError(
            f"{name} and {y_name} have the same row labels in a different order. To pair the rows "
            f"by label, use {y_name}.loc[{name}.index]; to pair them by position, use "
            f"{y_name}.to_numpy()"
        )


def check_series_agree(columns: NamedColumns, name: str) -> None:
    series = [(label, column) for label, column in columns if is_pandas(column, "Series")]
    for label, column in series[1:]:
        check_row_order(series[0][1], column, f"{name}[{series[0][0]!r}]", f"{name}[{label!r}]")


def check_coefficient_order(X: Any, theta: Any, name: str, theta_name: str) -> None:
    """The first pair is also tried apart, because the intercept goes by many names."""
    if type(theta) is np.ndarray or not is_pandas(theta, "Series"):
        return
    names, given = column_names(X) or (), tuple(map(str, theta.index))
    for ours, theirs in ((names, given), (names[1:], given[1:])):
        if ours != theirs and sorted(ours) == sorted(theirs):
            raise InputError(
                f"{theta_name} names the columns of {name} in a different order: "
                f"{listing(theirs)} against {listing(ours)}. Put both in the same order"
            )


def check_start_order(X: Any, start: Any) -> None:
    """A start that names the features must have their order, because it is taken by position."""
    if isinstance(start, Mapping) or is_pandas(start, "Series"):
        names, given = column_names(X) or (), tuple(map(str, start.keys()))[1:]
        if names != given and set(names) & set(given):
            raise InputError(
                f"after the intercept, start names {listing(given)}, but the features are "
                f"{listing(names)}. Put both in the same order"
            )


def _index(value: Any) -> Any:
    parts = value.values() if isinstance(value, Mapping) else [value]
    return next((part.index for part in parts if is_pandas(part, "Series", "DataFrame")), None)


def _are_reordered(first: Any, second: Any) -> bool:
    if first is None or second is None or len(first) != len(second) or first.equals(second):
        return False
    if first.nlevels != second.nlevels or not second.isin(first[:1]).any():
        return False
    ours, theirs = np.split(first.append(second).factorize(use_na_sentinel=False)[0], 2)
    return not np.array_equal(ours, theirs) and np.array_equal(
        np.bincount(ours), np.bincount(theirs)
    )
