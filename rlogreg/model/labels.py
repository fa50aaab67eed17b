"""Class labels: their order, their checks, and how R spells them.

Only pandas' own columns and odd labels, such as times, import pandas.
"""

from __future__ import annotations

import contextlib
import datetime
import itertools
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlogreg.arrays import Integers
from rlogreg.errors import InputError, listing, option
from rlogreg.model.alignment import is_arrow_column, is_frame, is_pandas, named_columns
from rlogreg.model.inputs import has_mask
from rlogreg.rlang.matching import match_items
from rlogreg.rlang.spelling import spell_number

_PLAUSIBLE_CLASSES = 100
_PLAIN_TYPES = {
    frozenset({str}): object,
    frozenset({bool}): bool,
    frozenset({int}): np.int64,
    frozenset({float}): float,
    frozenset({int, float}): float,
}


class Encoded(NamedTuple):
    """A column of labels that is already encoded. It stands wherever a y does."""

    classes: NDArray[Any]
    codes: Integers
    name: str


def encode(y: Any, *, allow_missing: bool = False) -> tuple[NDArray[Any], Integers]:
    """The classes in order of first appearance, and each row's position among them.

    A missing label, if allowed, has the position -1.
    """
    try:
        classes, codes = factorise(y)
    except TypeError as error:
        raise InputError(f"y must hold one label per row ({error})") from None
    if not allow_missing and len(codes) and codes.min() < 0:
        raise InputError(
            f"y has a missing label at row {codes.argmin() + 1}; drop or label the row"
        )
    return classes, codes


def factorise(y: Any) -> tuple[NDArray[Any], Integers]:
    """As `encode`, but it allows missing labels and raises TypeError for what can be no label."""
    if isinstance(y, Encoded):
        return y.classes, y.codes
    column = _as_column(y)
    kind = column.dtype.kind if isinstance(column, np.ndarray) and column.itemsize else None
    if kind in ("b", "i", "u", "U"):
        firsts, codes = match_items(column)
        return column[firsts], codes
    if kind == "f" and not np.isnan(column).any():
        firsts, codes = match_items(column + 0)  # both zeros are one label
        return column[firsts], codes
    if kind == "O" and "pandas" not in sys.modules:  # once it is loaded, pandas is the quicker
        known = defaultdict[Any, int](itertools.count().__next__)
        codes = np.fromiter(map(known.__getitem__, column.tolist()), np.int64, len(column))
        if all(isinstance(label, str) for label in known):
            return np.array(list(known), object), codes
    import pandas as pd

    codes, classes = pd.factorize(column)
    return np.asarray(classes), codes


def _as_column(y: Any) -> Any:
    if is_frame(y) and y.shape[1] == 1:
        y = y[y.columns[0]]
    elif (columns := named_columns(y)) and len(columns) == 1:
        y = columns[0][1]
    if is_arrow_column(y):
        is_dictionary = hasattr(y.type, "index_type")
        y = (y.cast(y.type.value_type) if is_dictionary else y).to_pandas()
    if is_pandas(y, "Series", "Index") or _is_pandas_array(y):
        return y
    if hasattr(y, "null_count"):  # polars
        y = y.to_numpy() if y.dtype.is_numeric() else y.to_list()
    if "numpy.ma" in sys.modules and has_mask(y):
        is_array = isinstance(y, np.ndarray)
        y = y.tolist() if is_array else [None if np.ma.is_masked(each) else each for each in y]
    is_typed = hasattr(y, "dtype")
    column = np.asarray(y, dtype=None if is_typed else object)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise InputError(f"y must hold one label per row, but has shape {column.shape}")
    if column.dtype.kind in "biuf":  # in a type that pandas can index by
        is_odd_float = column.dtype.char in "eg"
        return column.astype(float if is_odd_float else column.dtype.newbyteorder("="), copy=False)
    return column if is_typed else _inferred(column)


def _is_pandas_array(y: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(y, pandas.api.extensions.ExtensionArray)


def _inferred(objects: NDArray[Any]) -> Any:
    """In the type that all the labels share."""
    types = frozenset(map(type, objects.tolist()))
    if dtype := _PLAIN_TYPES.get(types):
        typed = None
        with contextlib.suppress(OverflowError):
            typed = objects.astype(dtype, copy=False)
        if typed is not None and (len(types) == 1 or (abs(typed) < 2**63).all()):
            return typed
    import pandas as pd

    return pd.Series(objects, dtype=object).infer_objects()


def from_values(values: Sequence[Any]) -> NDArray[Any]:
    """Stored classes as the array that `encode` would give."""
    return np.asarray(_as_column(list(values)))


def positions(classes: NDArray[Any], wanted: NDArray[Any]) -> Integers:
    """Where each wanted label stands among the classes, or -1.

    A label also matches its spelling, since files and the command line lose the type.
    """
    known: dict[Any, int] = {}
    for keys in (as_python(classes), spell(classes), spell_as_dimnames(classes)):
        for k, key in enumerate(keys):
            known.setdefault(key, k)
    keys_of_wanted = zip(as_python(wanted), spell(wanted), spell_as_dimnames(wanted), strict=True)
    found = (next((known[key] for key in keys if key in known), -1) for keys in keys_of_wanted)
    return np.fromiter(found, np.int64, len(wanted))


def against_the_rest(
    classes: NDArray[Any], codes: Integers, positive: Any
) -> tuple[NDArray[Any], Integers, tuple[str, ...]]:
    """Two classes, each row's position among them, and what the second stands for.

    The positive class comes first, and then the other one or a name for all others.
    """
    if np.ndim(positive) or (k := positions(classes, from_values([positive]))[0]) < 0:
        raise InputError(
            f"{option('positive', positive)} is none of the labels, which are "
            f"{listing(spell(classes))}"
        )
    is_other = (codes != k).astype(np.int64)
    if len(classes) == 2:
        return classes[[k, 1 - k]], is_other, ()
    names = spell(classes)
    pair = np.array([as_python(classes)[k], f"not {names.pop(k)}"], object)
    return pair, is_other, tuple(names)


def check_not_continuous(
    classes: NDArray[Any], rows: int, name: str, plausible: int = _PLAUSIBLE_CLASSES
) -> None:
    """Refuse many classes if they are fractions, mostly singletons, or very many numbers."""
    count, kind = len(classes), classes.dtype.kind
    if count <= plausible:
        return
    is_fractional = kind == "f" and bool((classes != np.floor(classes)).any())
    if is_fractional or count > rows / 2 or (kind in "iuf" and count > 10 * plausible):
        raise InputError(
            f"{name} looks continuous or like an identifier: {count:,} different values in "
            f"{rows:,} rows, and each would get a fit of its own. Choose a column of classes, "
            "or cut this one into classes"
        )


def as_python(classes: NDArray[Any]) -> list[Any]:
    """Labels as plain Python values."""
    if classes.dtype.kind in "mM":
        import pandas as pd

        return list(pd.Index(classes))
    return [value.item() if isinstance(value, np.generic) else value for value in classes.tolist()]


def spell(classes: NDArray[Any]) -> list[str]:
    """Labels as the text that R's as.character makes of them."""
    return [_spell(label) for label in as_python(classes)]


def spell_as_dimnames(classes: NDArray[Any]) -> list[str]:
    """Labels as the names of a matrix's rows, where R counts dates from 1970."""
    values = as_python(classes)
    if not (values and all(isinstance(label, datetime.date) for label in values)):
        return spell(classes)
    import pandas as pd

    moments = [pd.Timestamp(label) for label in values]
    are_days = all(moment.tz is None and moment == moment.normalize() for moment in moments)
    return [spell_number(moment.timestamp() / (86400 if are_days else 1)) for moment in moments]


def _spell(label: Any) -> str:
    if isinstance(label, bool):
        return "TRUE" if label else "FALSE"
    if isinstance(label, float):
        return spell_number(label)
    if isinstance(label, datetime.datetime) and label.time() == datetime.time():
        return label.date().isoformat()
    return str(label)


def beside(classes: list[Any], reserved: str) -> list[Any]:
    """Column names for classes that share a table with a column called `reserved`."""
    number = 1
    while f"{reserved}.{number}" in classes:
        number += 1
    return [f"{reserved}.{number}" if label == reserved else label for label in classes]
