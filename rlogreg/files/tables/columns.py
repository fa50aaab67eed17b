"""Pick a table's target and features, and refuse what cannot be fitted, with the place."""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from rlogreg.errors import InputError, listing, option
from rlogreg.files.tables.opening import Table
from rlogreg.model import labels
from rlogreg.rlang.number_reading import TEXT

_PLAUSIBLE_CLASSES = 20
_OTHER_LOGICALS = {"true": 1.0, "false": 0.0}


def split_table(
    table: Table, target: str, features: Sequence[str] = (), drop: Sequence[str] = ()
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the labels for a fit."""
    _check_present(table, [target], "target")
    names = choose_features(table, features, drop)
    if features and target in names:
        raise InputError(
            f"the target {target!r} cannot be a feature too; take it out of {option('features')}"
        )
    y = _labels(table, target)
    return numeric_columns(table, [name for name in names if name != target]), y


def choose_features(table: Table, features: Sequence[str], drop: Sequence[str]) -> list[str]:
    """The named features, or else all columns but those dropped."""
    if features and drop:
        raise InputError(f"give {option('features')} or {option('drop')}, not both")
    if features:
        chosen = _check_present(table, features, "features")
        if len(set(chosen)) < len(chosen):
            raise InputError(f"{option('features')} names a column twice")
        return chosen
    dropped = set(_check_present(table, drop, "drop"))
    names = [name for name in table.frame.columns if name not in dropped]
    if len(names) > 2 and names[0] == "X" and _counts_the_rows(table.frame["X"]):
        raise InputError(
            f"{table.path}: column 'X' numbers the rows, as when read.csv has read R's row names. "
            f"Leave it out with {option('drop', 'X')}, or keep it by listing it in "
            f"{option('features')}"
        )
    return names


def _counts_the_rows(column: pd.Series) -> bool:
    is_integer = isinstance(column.dtype, np.dtype) and column.dtype.kind == "i"
    return is_integer and np.array_equal(np.sort(column), np.arange(1, len(column) + 1))


def _check_present(table: Table, given: Sequence[str], role: str) -> list[str]:
    """The names, with any comma-separated list taken apart."""
    known = set(table.frame.columns)
    is_list = role != "target"
    names = [
        name if name in known else name.strip()
        for item in given
        for name in (item.split(",") if is_list and item not in known else [item])
    ]
    for name in names:
        if name not in known:
            raise missing_column(table, name, f"for {option(role)}")
    return names


def missing_column(table: Table, name: str, purpose: str) -> InputError:
    known = list(table.frame.columns)
    by_case = {column.lower(): column for column in known}
    close = difflib.get_close_matches(name.lower(), by_case, 1)
    hint = f" Did you mean {by_case[close[0]]!r}?" if close else ""
    return InputError(
        f"{table.path} has no column {name!r} {purpose}.{hint} Its header names "
        f"{listing(known, 20)}"
    )


def numeric_columns(table: Table, names: Sequence[str]) -> pd.DataFrame:
    if not len(table.frame):
        raise InputError(f"{table.path} has no rows below its header")
    matrix = np.empty((len(table.frame), len(names)), order="F")
    for j, name in enumerate(names):
        column = table.frame[name]
        if column.dtype.kind not in "biuf":
            column = _as_logical(table, name)
        matrix[:, j] = values = column.to_numpy(float, na_value=np.nan)
        if not np.isfinite(values).all():
            row = int(np.isfinite(values).argmin())
            what = "a missing value" if np.isnan(values[row]) else "an infinite value"
            raise InputError(
                f"{table.path}: column {name!r} has {what} at row {row + 1}. Fill it in, remove "
                f"the row, or leave the column out with {option('drop')}"
            )
    return pd.DataFrame(matrix, table.frame.index, list(names), copy=False)


def _as_logical(table: Table, name: str) -> pd.Series:
    """The one kind of text that serves as a feature: true and false as other tools spell them."""
    import pyarrow as pa

    from rlogreg.files.tables.text_table import read_numbers

    cells = table.frame[name].astype("string").fillna("").str.strip()
    if cells.str.lower().isin([*_OTHER_LOGICALS, ""]).all():
        return cells.str.lower().map(_OTHER_LOGICALS)
    row, remedy = 0, f"Recode it as numbers, or leave the column out with {option('drop')}"
    if table.dialect:
        mark = table.dialect.decimal
        other = "," if mark == "." else "."
        texts = pa.array(cells.tolist(), pa.string())
        row = min(read_numbers(texts, mark, np.empty(len(cells)))[1], len(cells) - 1)
        if read_numbers(texts[row : row + 1], other, np.empty(1))[0] != TEXT:
            remedy = (
                f"If {other!r} is the decimal mark, add {option('decimal', other)}; if it "
                "separates thousands, save the file without it"
            )
    raise InputError(
        f"{table.path}: column {name!r} is not numeric: row {row + 1} holds "
        f"{cells.iloc[row][:40]!r}. {remedy}"
    )


def _labels(table: Table, target: str) -> pd.Series:
    y = table.frame[target]
    texts = [label for label in y.unique() if isinstance(label, str)] if y.dtype.kind == "O" else []
    is_missing = y.isna() | y.isin([text for text in texts if not text.strip()])
    if is_missing.any():
        raise InputError(
            f"{table.path}: the target {target!r} is missing at row {is_missing.argmax() + 1}. "
            "Label the row or remove it"
        )
    classes, _ = labels.encode(y)
    labels.check_not_continuous(
        classes, len(y), f"{table.path}: the target {target!r}", _PLAUSIBLE_CLASSES
    )
    if pair := _alike(texts, lambda text: unicodedata.normalize("NFC", text).strip()):
        raise InputError(
            f"{table.path}: the target {target!r} has {pair[1]!r} at row "
            f"{(y == pair[1]).argmax() + 1}, and {pair[0]!r} before it. They differ only in spaces "
            "or in how accents are stored, and would be two classes; spell them alike"
        )
    return y


def look_alike_warning(names: Sequence[str]) -> str:
    """Case and punctuation may be meant, as in the genotypes Aa and aa, so they only warn."""
    pair = _alike(names, lambda text: unicodedata.normalize("NFKC", text).casefold().rstrip("."))
    if pair is None:
        return ""
    return (
        f"{pair[0]!r} and {pair[1]!r} are two classes, as in R. If they are one, spell them alike."
    )


def _alike(texts: Sequence[str], simplify: Callable[[str], str]) -> tuple[str, str] | None:
    first: dict[str, str] = {}
    for text in texts:
        if first.setdefault(simplify(text), text) != text:
            return first[simplify(text)], text
    return None
