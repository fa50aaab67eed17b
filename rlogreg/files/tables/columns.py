"""Pick a table's target and features, and refuse what cannot be fitted, with the place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError, listing, option, warn_of_input
from rlogreg.files.tables.opening import Table
from rlogreg.files.tables.text.header import NUMBER, ROW_NAME_HEADERS
from rlogreg.model import alignment, labels
from rlogreg.rlang.number_reading import TEXT
from rlogreg.rlang.texts import Texts

if TYPE_CHECKING:
    from rlogreg.rlang.formulas.design import Design

ROW_NAMES = "row.names"  # as R's merge() calls them
_PLAUSIBLE_CLASSES = 20
_ROWS_SHOWN = 5
_OTHER_LOGICALS = {"true": 1.0, "false": 0.0, "": np.nan}


def split_table(
    table: Table, target: str, features: Sequence[str] = (), drop: Sequence[str] = ()
) -> tuple[Any, Any]:
    """The features and the labels for a fit."""
    target = find_column(table, target, f"for {option('target')}")
    names = choose_features(table, features, drop)
    if features and target in names:
        raise InputError(
            f"the target {target!r} cannot be a feature too; take it out of {option('features')}"
        )
    names = [name for name in names if name != target]
    y = labels_in(table, target)
    X = numeric_columns(table, names, _label_faults(table, y))
    _check_labels(table, y)
    return X, y


def labels_in(table: Table, name: str) -> Any:
    """A column as a y that knows its name."""
    column = table.columns[name]
    if isinstance(column, np.ndarray):
        return labels.Encoded(*labels.factorise(column), name)
    if not isinstance(column, Texts):
        return column
    distinct, codes = column.distinct()
    classes = np.array(list(distinct), object)
    is_label = classes != "NA"
    return labels.Encoded(
        classes[is_label], np.where(is_label, is_label.cumsum() - 1, -1)[codes], name
    )


def check_for_formula(table: Table, design: Design) -> None:
    """What `split_table` refuses in a file, apart from what a formula deals with itself."""
    response = design.response_name
    if "X" in design.dot and "X" in design.variables:
        _check_no_row_numbers(
            table,
            table.names,
            "with - X in the formula, or keep it by naming every term",
        )
    if response is not None and response in table.columns:
        is_blank = table.frame[response].map(
            lambda label: isinstance(label, str) and not label.strip()
        )
        if is_blank.any():
            raise InputError(
                f"{table.path}: the target {response!r} is blank at {_rows(table, is_blank)}. "
                "Label such rows, or write NA there to have them dropped"
            )
        _check_labels(table, table.frame[response])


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
    names = [name for name in table.names if name not in dropped]
    remedy = f"with {option('drop', 'X')}, or keep it by listing it in {option('features')}"
    _check_no_row_numbers(table, names, remedy)
    return names


def _check_no_row_numbers(table: Table, names: Sequence[str], remedy: str) -> None:
    if len(names) > 2 and names[0] == "X" and _counts_the_rows(table.columns["X"]):
        raise InputError(
            f"{table.path}: column 'X' numbers the rows, as when read.csv has read R's row names. "
            f"Leave it out {remedy}"
        )


def _counts_the_rows(column: Any) -> bool:
    dtype = getattr(column, "dtype", None)
    is_integer = isinstance(dtype, np.dtype) and dtype.kind == "i"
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
    known = table.columns
    if exact := [spelling for spelling in (name, name.strip()) if spelling in known]:
        return exact[:1]
    return [column for column in known if _folded(column) == _folded(name)]


def find_column(table: Table, name: str, purpose: str) -> str:
    """The column of this name, or else the only one that differs from it in letter case."""
    matches = _matches(table, name)
    if len(matches) == 1:
        return matches[0]
    import difflib

    known = {_folded(column): column for column in table.names}
    close = matches or [known[key] for key in difflib.get_close_matches(_folded(name), known, 1)]
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    raise InputError(
        f"{table.path} has no column {name!r} {purpose}.{hint} Its columns are "
        f"{listing(table.names, 20)}"
    )


def kept_columns(table: Table, given: Sequence[str]) -> dict[str, Any]:
    """`Texts` of the named columns, or of the row names, as the file has them."""
    names = dict.fromkeys(
        ROW_NAMES
        if _folded(name) in (ROW_NAMES, *map(_folded, ROW_NAME_HEADERS))
        and not _matches(table, name)
        else find_column(table, name, f"for {option('keep')}")
        for name in _listed(table, given)
    )
    own = [name for name in names if name in table.columns]
    if table.text and own:
        cells = table.text.as_written([table.position(name) for name in own])
    else:
        cells = [_spelled(table.frame[name]) for name in own]
    names.update(zip(own, cells, strict=True))
    if ROW_NAMES in names and ROW_NAMES not in own:
        names[ROW_NAMES] = _row_names(table)
    return names


def _row_names(table: Table) -> Texts:
    if table.text or alignment.is_pandas(table.frame.index, "RangeIndex"):
        return table.row_names or Texts.of(map(str, table.row_numbers.tolist()))
    return _spelled(table.frame.index)


def _spelled(column: Any) -> Texts:
    """As R spells the values that pandas holds, but with every digit of a long number."""
    cells = labels.spell(column.to_numpy(object))
    if column.dtype.kind == "f":
        cells = [repr(value).removesuffix(".0") for value in column.tolist()]
    return Texts.of(np.where(column.isna(), "NA", np.array(cells, object)))


def check_has_rows(table: Table) -> None:
    if not (len(table.row_numbers) and (table.names or table.row_names or not table.text)):
        raise InputError(f"{table.path} has no rows")


def numeric_columns(
    table: Table, names: Sequence[str], faults: Sequence[str] = (), titles: Sequence[str] = ()
) -> Any:
    """A table of these columns, under any other `titles`. Refuses all unusable cells at once,
    together with any `faults` found before."""
    check_has_rows(table)
    matrix, faults = np.empty((len(table.row_numbers), len(names)), order="F"), list(faults)
    for j, name in enumerate(names):
        column, values = table.columns[name], matrix[:, j]
        if isinstance(column, np.ndarray):
            values[:] = column
        elif not isinstance(column, Texts) and column.dtype.kind in "biuf":
            values[:] = column.to_numpy(float, na_value=np.nan)
        elif fault := _read_text(table, name, values):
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
    return alignment.like(table.columns, matrix, list(titles or names))


def _rows(table: Table, where: Any, cells: Any = None) -> str:
    """The first few rows, with what they hold, and how many more there are."""
    rows, numbers = np.flatnonzero(where), table.row_numbers
    shown = [
        f"row {numbers[row]}" + ("" if cells is None else f" holds {cells[row][:40]!r}")
        for row in rows[:_ROWS_SHOWN]
    ]
    more = len(rows) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _distinct_texts(column: Any) -> tuple[list[str], Integers]:
    """Without surrounding spaces, and each row's position among them. A missing one is empty."""
    if isinstance(column, Texts):
        distinct, codes = column.distinct()
        return ["" if cell == "NA" else cell.strip() for cell in distinct], codes
    codes, texts = column.astype(object).map(str).where(column.notna(), "").factorize()
    return [text.strip() for text in texts], codes


def _read_text(table: Table, name: str, out: Floats) -> str:
    """Text serves as a feature if it is true and false as other tools spell them, or numbers
    with thousands marks. Otherwise this says what it holds, and `out` has 0 there."""
    texts, codes = _distinct_texts(table.columns[name])
    if all(text.lower() in _OTHER_LOGICALS for text in texts):
        out[:] = np.array([_OTHER_LOGICALS[text.lower()] for text in texts])[codes]
        return ""
    cells, hint = np.array(texts, object)[codes], ""
    is_text = cells != ""
    if table.text:
        marks = table.text.dialect.marks
        if table.text.read_grouped(table.position(name), Texts.of(texts).take(codes), out) != TEXT:
            return ""
        is_text = _is_no_number(marks.without_thousands(texts)[0], marks.decimal)[codes]
        shown = cells[is_text][:_ROWS_SHOWN]
        if any(marks.other in cell and NUMBER.fullmatch(cell) for cell in shown):
            hint = f". {marks.remedy(marks.other)}"
    out[:] = np.where(cells == "", np.nan, 0)
    return _rows(table, is_text, cells) + hint


def _is_no_number(cells: list[str], decimal: str) -> Any:
    """The reader stops at the first text, so a pattern finds them all."""
    number = re.compile(rf"(?ai)([+-]?(inf|(\d+[{decimal}]?\d*|[{decimal}]\d+)(e[+-]?\d+)?))?")
    return np.array([not number.fullmatch(cell) for cell in cells])


def _label_faults(table: Table, y: Any) -> list[str]:
    try:
        classes, codes = labels.factorise(y)
    except TypeError as error:  # an odd cell of an R table says what it is
        return [f"the target {y.name!r} cannot be used: {error}"]
    is_blank = [isinstance(label, str) and not label.strip() for label in classes.tolist()]
    if not (is_missing := np.array([*is_blank, True])[codes]).any():
        return []
    return [f"the target {y.name!r} is missing at {_rows(table, is_missing)}"]


def _check_labels(table: Table, y: Any) -> None:
    classes, codes = labels.encode(y, allow_missing=True)
    whose = f"{table.path}: the target {y.name!r}"
    labels.check_not_continuous(classes, len(codes), whose, _PLAUSIBLE_CLASSES)
    texts = [label for label in classes if isinstance(label, str)]
    if pair := _alike(texts, lambda text: unicodedata.normalize("NFC", text).strip()):
        row = table.row_numbers[(codes == classes.tolist().index(pair[1])).argmax()]
        raise InputError(
            f"{whose} has {pair[1]!r} at row {row}, and {pair[0]!r} before it. They differ only in "
            "spaces or in how accents are stored, and would be two classes; spell them alike"
        )
    if table.text and not texts and table.text.dialect.quotes_column(table.position(y.name)):
        spellings, spelled = table.text.as_written([table.position(y.name)])[0].distinct()
        class_of = np.empty(len(spellings), np.int64)
        class_of[spelled] = codes
        for k in np.argsort(classes):
            if len(alike := spellings.take(np.flatnonzero(class_of == k))) > 1:
                warn_of_input(
                    f"The labels {listing(alike)} are one class, for R reads them as one value. "
                    "If they differ, put a letter before each label."
                )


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
