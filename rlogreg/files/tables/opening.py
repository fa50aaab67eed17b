"""Tables from text, `.rds` and `.RData` files."""

from __future__ import annotations

import errno
import os
from collections import Counter
from dataclasses import dataclass
from importlib import resources
from os import PathLike
from pathlib import Path

import pandas as pd

from rlogreg.errors import InputError, listing
from rlogreg.files import r_files
from rlogreg.files.tables import r_table
from rlogreg.files.tables.dialect import Dialect

# What readr and pandas call a row-name column when they read and write it again.
_ROW_NAME_HEADERS = ("", "...1", "Unnamed: 0")
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    path: Path
    dialect: Dialect | None = None
    """None for R's binary files."""
    positions: tuple[int, ...] = ()
    """Where each of the frame's columns stands in a text file's rows."""


def read_table(path: str | PathLike[str], *, decimal: str | None = None) -> pd.DataFrame:
    """Read a table, with the very doubles that R would read.

    Parameters
    ----------
    path : str or path
        UTF-8 text with a header, which may be compressed as `.gz` or `.bz2`, or an `.rds` or
        `.RData` file with one data frame or matrix. The delimiter is told from the text.
    decimal : {".", ","}, optional
        The decimal mark. By default it is told from the text.

    Returns
    -------
    DataFrame
        R's row names become the index.
    """
    return open_table(Path(path), decimal).frame


def load_iris() -> pd.DataFrame:
    """R's iris: Edgar Anderson's 150 flowers, as published by Fisher in 1936.

    Returns
    -------
    DataFrame
        Four measurements in centimetres, and `Species`.
    """
    with resources.as_file(resources.files("rlogreg") / "data" / "iris.csv") as path:
        # Every reader agrees on numbers with one decimal, so nothing need be compiled.
        return pd.read_csv(path)


def open_table(path: Path, decimal: str | None = None) -> Table:
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    try:
        if path.suffix.lower() in _SPREADSHEETS:
            raise InputError("it is a workbook; save the sheet as CSV UTF-8")
        if r_files.is_r_file(path):
            frame = r_table.read(path)
            _check_distinct(list(frame.columns))
            return Table(frame, path)
        return _from_text(path, decimal)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except OSError as error:
        if error.errno is None:  # from the decompressor
            raise InputError(f"cannot read {path}: {error}") from None
        raise


def _from_text(path: Path, decimal: str | None) -> Table:
    from rlogreg.files.tables.text_table import read_text

    columns, dialect = read_text(path, decimal)
    names = dialect.names
    # Spreadsheets pad a table with empty columns.
    positions = [j for j, name in enumerate(names) if name or not pd.isna(columns[j]).all()]
    index = None
    while len(positions) > 1 and names[positions[0]] in _ROW_NAME_HEADERS:
        if index is not None and not names[positions[0]]:
            break
        index = pd.Index(columns[positions.pop(0)])
    for j in positions:
        if not names[j]:
            raise InputError(
                f"column {j + 1} has values but no name on line {dialect.lines_before_header + 1}; "
                "name it, or remove any title above the header"
            )
    _check_distinct([names[j] for j in positions])
    if index is not None and index.has_duplicates:
        raise InputError(
            "its first column has no name, so it would hold row names, but its values repeat; "
            "give it a name in the header"
        )
    frame = pd.DataFrame({names[j]: columns[j] for j in positions}, index, copy=False)
    return Table(frame, path, dialect, tuple(positions))


def _check_distinct(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"more than one column is called {listing(repeated)}; rename or remove one"
        )
