"""Tables from text, `.rds` and `.RData` files."""

from __future__ import annotations

import errno
import itertools
import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rlogreg.errors import InputError, listing, option
from rlogreg.files.suffixes import is_r_file
from rlogreg.files.tables import totals
from rlogreg.files.tables.options import TableOptions
from rlogreg.files.tables.text.header import ROW_NAME_HEADERS
from rlogreg.files.tables.text.text_table import TextTable
from rlogreg.numerics.arithmetic import builds
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.rlang.texts import Texts

if TYPE_CHECKING:
    import pandas as pd

IRIS = Path(__file__).parents[2] / "data" / "iris.csv"
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True, eq=False)
class Table:
    columns: Any
    """By name: a DataFrame, or a dict of what `TextTable.columns` gives, which needs no pandas."""
    path: Path
    options: TableOptions
    text: TextTable | None = None
    """None for R's binary files."""
    positions: tuple[int, ...] = ()
    """Where each column stands in a text file's rows."""
    row_names: Texts | None = None
    """A text file's row names as they are written, if it has any."""

    @cached_property
    def frame(self) -> pd.DataFrame:
        from rlogreg.files.tables.frames import to_frame

        is_plain = isinstance(self.columns, dict)
        return to_frame(self.columns, self.row_names) if is_plain else self.columns

    def by_position(self) -> Table:
        """With the columns in a DataFrame that has no row names."""
        return replace(self, columns=self.frame.reset_index(drop=True))

    @cached_property
    def names(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def row_numbers(self) -> Any:
        """The place of each row, from 1. Rows of empty cells count, as in R."""
        is_filled = self.text.is_filled if self.text else np.ones(len(self.frame), bool)
        return np.flatnonzero(is_filled) + 1

    def position(self, name: str) -> int:
        j = self.names.index(name)
        return self.positions[j] if self.text else j


def read_table(
    path: str | PathLike[str],
    *,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
    name: str | None = None,
    arithmetic: str = "reference",
) -> pd.DataFrame:
    """Read a table, with the very doubles that R would read.

    Parameters
    ----------
    path : str or path
        A text table, which may be compressed, or an `.rds` or `.RData` file with a data frame
        or matrix. The delimiter is told from the text.
    decimal : {".", ","}, optional
        The decimal mark. By default it is told from the text.
    header : bool, optional
        Whether the table's first line names the columns. If not, they are V1, V2 and so on.
        By default it is told from the text, with a warning if the text leaves it open.
    encoding : str, default="utf-8"
        The text's encoding, by any name that Python knows.
    name : str, optional
        The object to read from an `.RData` workspace that holds several tables.
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R to match. On "arm64", a few decimals in 10,000 are read as another double.

    Returns
    -------
    DataFrame
        R's row names become the index.
    """
    return open_table(Path(path), TableOptions(decimal, header, encoding, name, arithmetic)).frame


def load_iris() -> pd.DataFrame:
    """R's iris: Edgar Anderson's 150 flowers, as published by Fisher in 1936.

    Returns
    -------
    DataFrame
        Four measurements in centimetres, and `Species`.
    """
    import pandas as pd

    return pd.read_csv(IRIS)  # every reader agrees on numbers with one decimal


def open_table(path: Path, options: TableOptions) -> Table:
    if options.decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {options.decimal!r}")
    if options.header not in (None, True, False) or type(options.header) is int:
        raise InputError(f"header must be True, False or None, not {options.header!r}")
    arithmetic = builds.named(options.arithmetic)
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    try:
        if path.suffix.lower() in _SPREADSHEETS:
            raise InputError("it is a workbook; save the sheet as CSV UTF-8")
        if is_r_file(path):
            from rlogreg.files.tables import r_table

            frame = r_table.read(path, options.name, arithmetic)
            _check_distinct(list(frame.columns))
            return Table(frame, path, options)
        if options.name is not None:
            raise InputError(f"{option('name', options.name)} applies only to an .RData workspace")
        return _from_text(path, options, arithmetic)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except UnicodeError:
        raise InputError(
            f"cannot read {path}: it is not {options.encoding.upper()} text. Save it as CSV UTF-8, "
            f"or name its encoding, such as {option('encoding', 'cp1252')} or "
            f"{option('encoding', 'utf-16')}"
        ) from None


def _from_text(path: Path, options: TableOptions, arithmetic: Arithmetic) -> Table:
    text = TextTable(path, options, arithmetic)
    names = list(text.dialect.names)
    leading = itertools.takewhile(ROW_NAME_HEADERS.__contains__, names[:-1])
    unnamed = range(len(list(leading)) if text.dialect.has_header else 0)
    columns = text.columns(as_written=unnamed)

    row_names, positions = None, []
    for j, column in enumerate(columns):
        if not names[j] and _is_empty(column):  # spreadsheets pad a table with empty columns
            continue
        if j in unnamed and (names[j] or row_names is None):
            row_names = column
        elif names[j] or not text.dialect.has_header:
            names[j] = names[j] or f"V{j + 1}"
            positions.append(j)
        else:
            raise InputError(f"column {j + 1} has values but no name; name it in the header")
    _check_distinct([names[j] for j in positions])
    if row_names and len(row_names.distinct()[0]) < len(row_names):
        raise InputError(
            "its first column has no name, so it would hold row names, but its values repeat; "
            "give it a name in the header"
        )
    named = {names[j]: columns[j] for j in positions}
    table = Table(named, path, options, text, tuple(positions), row_names)
    if (row := totals.find_totals(list(named.values()), row_names)) is not None:
        raise InputError(
            f"row {table.row_numbers[row]} holds the totals of other rows, and is no observation; "
            "remove it"
        )
    return table


def _is_empty(column: Any) -> bool:
    if isinstance(column, Texts):
        return all(cell in ("", "NA") for cell in column)
    return column.dtype.kind == "f" and bool(np.isnan(column).all())


def _check_distinct(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"more than one column is called {listing(repeated)}; rename or remove one"
        )
