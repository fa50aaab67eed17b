"""Pick a table's target and features, and refuse what cannot be fitted, with the place."""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, listing, option, warn_of_input
from rlogreg.files.tables.header import NUMBER, ROW_NAME_HEADERS
from rlogreg.files.tables.opening import Table
from rlogreg.files.tables.text_table import read_numbers
from rlogreg.model import labels
from rlogreg.rlang.number_reading import TEXT

if TYPE_CHECKING:
    from rlogreg.rlang.formulas.design import Design

ROW_NAMES = "row.names"  # as R's merge() calls them
_PLAUSIBLE_CLASSES = 20
_ROWS_SHOWN = 5
_OTHER_LOGICALS = {"true": 1.0, "false": 0.0}


def split_table(
    table: Table, target: str, features: Sequence[str] = (), drop: Sequence[str] = ()
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the labels for a fit."""
    target = find_column(table, target, f"for {option('target')}")
    names = choose_features(table, features, drop)
    if features and target in names:
        raise InputError(
            f"the target {target!r} cannot be a feature too; take it out of {option('features')}"
        )
    names = [name for name in names if name != target]
    return numeric_columns(table, names, _label_faults(table, target)), _labels(table, target)


def check_for_formula(table: Table, design: Design) -> None:
    """What `split_table` refuses in a file, apart from what a formula deals with itself."""
    response = design.response_name
    if "X" in design.dot and "X" in design.variables:
        _check_no_row_numbers(
            table,
            list(table.frame.columns),
            "with - X in the formula, or keep it by naming every term",
        )
    if response is not None and response in table.frame.columns:
        is_blank = table.frame[response].map(
            lambda label: isinstance(label, str) and not label.strip()
        )
        if is_blank.any():
            raise InputError(
                f"{table.path}: the target {response!r} is blank at {_rows(table, is_blank)}. "
                "Label such rows, or write NA there to have them dropped"
            )
        _labels(table, response)


def choose_features(table: Table, features: Sequence[str], drop: Sequence[str]) -> list[str]:
    """The named features, or else all columns but those dropped."""
    if features and drop:
        raise InputError(f"give {option('features')} or {option('drop')}, not both")
    if features:
        chosen = _find_all(table, features, "features")
        if len(set(chosen)) < len(chosen):
            raise InputError(f"{option('features')} names a column twice")
        return chosen
    dropped = set(_find_all(table, drop, "drop"))
    names = [name for name in table.frame.columns if name not in dropped]
    remedy = f"with {option('drop', 'X')}, or keep it by listing it in {option('features')}"
    _check_no_row_numbers(table, names, remedy)
    return names


def _check_no_row_numbers(table: Table, names: Sequence[str], remedy: str) -> None:
    if len(names) > 2 and names[0] == "X" and _counts_the_rows(table.frame["X"]):
        raise InputError(
            f"{table.path}: column 'X' numbers the rows, as when read.csv has read R's row names. "
            f"Leave it out {remedy}"
        )


def _counts_the_rows(column: pd.Series) -> bool:
    is_integer = isinstance(column.dtype, np.dtype) and column.dtype.kind == "i"
    return is_integer and np.array_equal(np.sort(column), np.arange(1, len(column) + 1))


def _listed(table: Table, given: Sequence[str]) -> list[str]:
    """The names, with any comma-separated list taken apart."""
    return [
        name for item in given for name in ([item] if _matches(table, item) else item.split(","))
    ]


def _find_all(table: Table, given: Sequence[str], role: str) -> list[str]:
    return [find_column(table, name, f"for {option(role)}") for name in _listed(table, given)]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _matches(table: Table, name: str) -> list[str]:
    known = table.frame.columns
    if exact := [spelling for spelling in (name, name.strip()) if spelling in known]:
        return exact[:1]
    return [column for column in known if _folded(column) == _folded(name)]


def find_column(table: Table, name: str, purpose: str) -> str:
    """The column of this name, or else the only one that differs from it in letter case."""
    matches = _matches(table, name)
    if len(matches) == 1:
        return matches[0]
    known = {_folded(column): column for column in table.frame.columns}
    close = matches or [known[key] for key in difflib.get_close_matches(_folded(name), known, 1)]
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise InputError(
        f"{table.path} has no column {name!r} {purpose}.{hint} Its columns are "
        f"{listing(table.frame.columns, 20)}"
    )


def kept_columns(table: Table, given: Sequence[str]) -> dict[str, Any]:
    """Arrow arrays of the named columns, or of the row names, as the file has them."""
    names = dict.fromkeys(
        ROW_NAMES
        if _folded(name) in (ROW_NAMES, *map(_folded, ROW_NAME_HEADERS))
        and not _matches(table, name)
        else find_column(table, name, f"for {option('keep')}")
        for name in _listed(table, given)
    )
    own = [name for name in names if name in table.frame.columns]
    if table.text and own:
        cells = table.text.as_written([table.position(name) for name in own])
    else:
        cells = [_spelled(table.frame[name]) for name in own]
    names.update(zip(own, cells, strict=True))
    if ROW_NAMES in names and ROW_NAMES not in own:
        is_numbered = table.row_names is None and isinstance(table.frame.index, pd.RangeIndex)
        names[ROW_NAMES] = _spelled(
            pd.Series(table.row_numbers if is_numbered else table.frame.index)
        )
    return names


def _spelled(column: pd.Series) -> Any:
    """As R spells the values, but with every digit of a long number."""
    cells = labels.spell(column.to_numpy(object))
    if column.dtype.kind == "f":
        cells = [repr(value).removesuffix(".0") for value in column.tolist()]
    return pa.array(np.where(column.isna(), "NA", np.array(cells, object)), pa.string())


def numeric_columns(table: Table, names: Sequence[str], faults: Sequence[str] = ()) -> pd.DataFrame:
    """Refuses all unusable cells at once, together with any `faults` found before."""
    if not len(table.frame):
        raise InputError(f"{table.path} has no rows")
    matrix, faults = np.empty((len(table.frame), len(names)), order="F"), list(faults)
    for j, name in enumerate(names):
        column, values = table.frame[name], matrix[:, j]
        if column.dtype.kind in "biuf":
            values[:] = column.to_numpy(float, na_value=np.nan)
        elif fault := _read_text(table, column, values):
            faults.append(f"column {name!r} is not numeric: {fault}")
        if not np.isfinite(values).all():
            for what, where in ("a missing", np.isnan(values)), ("an infinite", np.isinf(values)):
                if where.any():
                    faults.append(f"column {name!r} has {what} value at {_rows(table, where)}")
    if faults:
        found = "".join(f"\n  {fault}" for fault in faults)
        raise InputError(
            f"{table.path} has cells that cannot be used:{found}\nCorrect the cells, remove their "
            f"rows, or leave a feature out with {option('drop')}"
        )
    return pd.DataFrame(matrix, table.frame.index, list(names), copy=False)


def _rows(table: Table, where: Any, cells: pd.Series | None = None) -> str:
    """The first few rows, with what they hold, and how many more there are."""
    rows, numbers = np.flatnonzero(where), table.row_numbers
    shown = [
        f"row {numbers[row]}" + ("" if cells is None else f" holds {cells.iloc[row][:40]!r}")
        for row in rows[:_ROWS_SHOWN]
    ]
    more = len(rows) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _read_text(table: Table, column: pd.Series, out: Floats) -> str:
    """Text serves as a feature if it is true and false as other tools spell them, or numbers
    with thousands marks. Otherwise this says what it holds, and `out` has 0 there."""
    cells = column.astype(object).map(str).where(column.notna(), "").astype("string").str.strip()
    out[:] = cells.str.lower().map(_OTHER_LOGICALS).to_numpy(float, na_value=np.nan)
    is_text = (cells != "").to_numpy(bool)
    if not np.isnan(out[is_text]).any():
        return ""
    hint = ""
    if table.text:
        written, marks = pa.array(cells.tolist(), pa.string()), table.text.dialect.marks
        if table.text.read_grouped(table.position(str(column.name)), written, out) != TEXT:
            return ""
        is_text = _is_no_number(marks.without_thousands(written)[0], marks.decimal)
        shown = cells[is_text][:_ROWS_SHOWN]
        if any(marks.other in cell and NUMBER.fullmatch(cell) for cell in shown):
            hint = f". {marks.remedy(marks.other)}"
    out[:] = np.where(cells == "", np.nan, 0)
    return _rows(table, is_text, cells) + hint


def _is_no_number(cells: Any, decimal: str) -> Any:
    """The reader stops at the first text, so a pattern finds the rest."""
    number = rf"(?i)^([+-]?(inf|(\d+[{decimal}]?\d*|[{decimal}]\d+)(e[+-]?\d+)?))?$"
    is_text = ~np.asarray(pc.match_substring_regex(cells, number))
    is_text[read_numbers(cells, decimal, np.empty(len(cells)))[1]] = True
    return is_text


def _label_faults(table: Table, target: str) -> list[str]:
    y = table.frame[target]
    try:
        distinct = y.unique() if y.dtype.kind == "O" else []
    except TypeError as error:  # an odd cell of an R table says what it is
        return [f"the target {target!r} cannot be used: {error}"]
    blanks = [label for label in distinct if isinstance(label, str) and not label.strip()]
    is_missing = y.isna() | y.isin(blanks)
    return [f"the target {target!r} is missing at {_rows(table, is_missing)}"] * bool(
        is_missing.any()
    )


def _labels(table: Table, target: str) -> pd.Series:
    y = table.frame[target]
    classes, _ = labels.encode(y, allow_missing=True)
    labels.check_not_continuous(
        classes, len(y), f"{table.path}: the target {target!r}", _PLAUSIBLE_CLASSES
    )
    texts = [label for label in classes if isinstance(label, str)]
    if pair := _alike(texts, lambda text: unicodedata.normalize("NFC", text).strip()):
        raise InputError(
            f"{table.path}: the target {target!r} has {pair[1]!r} at row "
            f"{table.row_numbers[(y == pair[1]).argmax()]}, and {pair[0]!r} before it. They differ "
            "only in spaces or in how accents are stored, and would be two classes; spell them "
            "alike"
        )
    if table.text and table.position(target) in table.text.dialect.quoted and not texts:
        spellings = table.text.as_written([table.position(target)])[0].to_pandas()
        for _, alike in spellings.groupby(y.to_numpy()).unique().items():
            if len(alike) > 1:
                warn_of_input(
                    f"The labels {listing(alike)} are one class, for R reads them as one value. "
                    "If they differ, put a letter before each label."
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
