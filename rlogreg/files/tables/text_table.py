"""Read a text table: Arrow cuts it into cells, and the cells are read as R reads them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rlogreg.arrays import Floats
from rlogreg.errors import InputError
from rlogreg.files.tables.dialect import Dialect, sniff
from rlogreg.rlang import number_reading

_SAMPLE_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 18  # Arrow reads dozens of blocks ahead
_LARGEST_BLOCK = 1 << 26
_LOGICALS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NA": None, "": None}
_PADDING = re.compile(rb'("(?:[^"\\]|\\.)*")|^ +| +(?=[ \r\n]|\Z)', re.MULTILINE)


@dataclass
class _Column:
    kind: int = number_reading.BLANK
    texts: list[Any] = field(default_factory=list)


def read_text(path: Path, decimal: str | None) -> tuple[list[Any], Dialect]:
    """A column of values for each of the dialect's names."""
    source = str(path) if path.is_file() else pa.py_buffer(path.read_bytes())  # a pipe is read once
    try:
        dialect = _sniffed(source, decimal)
        if dialect.delimiter == " " and dialect.is_padded:
            source = pa.py_buffer(_PADDING.sub(rb"\1", pa.input_stream(source).read()))
        columns = [_Column() for _ in dialect.names]
        numbers = _gather(source, dialect, columns)
        if any(0 < sum(map(len, column.texts)) < numbers.shape[1] for column in columns):
            # A column turned to text late. Keeping all text in case of that would cost memory.
            columns = [_Column(column.kind) for column in columns]
            numbers = _gather(source, dialect, columns)
        parts = zip(columns, numbers, dialect.names, strict=True)
        return [_values(*part, dialect) for part in parts], dialect
    except (UnicodeDecodeError, pa.ArrowInvalid) as error:
        if isinstance(error, UnicodeDecodeError) or "UTF8" in str(error):
            raise InputError("it is not UTF-8 text; save it as CSV UTF-8") from None
        raise InputError(f"it cannot be split into rows; is a quote left open? ({error})") from None


def _sniffed(source: Any, decimal: str | None) -> Dialect:
    with pa.input_stream(source) as stream:
        sample = more = stream.read(_SAMPLE_BYTES)
        while more and len(sample) < _LARGEST_BLOCK and max(map(sample.count, b"\r\n")) < 20:
            sample += (more := stream.read(len(sample)))
        return sniff(sample, not stream.read(1), decimal)


def _gather(source: Any, dialect: Dialect, columns: list[_Column]) -> Floats:
    """Columns by rows. A column keeps its cells instead from the batch where it proves text."""
    blocks = [np.empty((len(columns), 0))]
    for cells in _batches(source, dialect):
        blocks.append(np.empty((len(columns), len(cells[0]))))
        for column, chunk, numbers in zip(columns, cells, blocks[-1], strict=True):
            if column.kind != number_reading.TEXT:
                column.kind = max(column.kind, read_numbers(chunk, dialect.decimal, numbers)[0])
            if column.kind == number_reading.TEXT:
                column.texts.append(chunk)
    return np.concatenate(blocks, axis=1)


def read_numbers(cells: Any, decimal: str, out: Floats) -> tuple[int, int]:
    """Read an Arrow array of strings. Returns their kind, and the position of the first text."""
    _, offsets, text = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, offset=4 * cells.offset)
    letters = np.frombuffer(text or b"", np.uint8)
    kind, count = number_reading.read_numbers(letters, bounds, ord(decimal), out)
    return kind, count


def _batches(source: Any, dialect: Dialect) -> Iterator[list[Any]]:
    """The columns of some rows at a time, without empty rows."""
    skipped = dialect.lines_before_header + dialect.header_lines
    ragged = []

    def on_ragged(row: Any) -> str:
        if not row.text.strip(f' \t\x1a"{dialect.delimiter}'):
            return "skip"
        ragged.append(row)
        return "error"

    keys = [str(j) for j in range(len(dialect.names))]
    block = min(max(_BLOCK_BYTES, 32 * dialect.longest_line), _LARGEST_BLOCK)
    try:
        reader = csv.open_csv(
            pa.input_stream(source),
            csv.ReadOptions(
                use_threads=False, block_size=block, skip_rows=skipped, column_names=keys
            ),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                escape_char="\\" if dialect.backslash_escapes else False,
                newlines_in_values=True,
                invalid_row_handler=on_ragged,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
        for batch in reader:
            if (cells := _without_empty_rows(batch)).num_rows:
                yield cells.columns
    except pa.ArrowInvalid as error:
        if ragged:
            row = ragged[0]
            raise InputError(
                f"row {row.number - skipped} has {row.actual_columns} fields where "
                f"{row.expected_columns} are expected; fill in or remove the row, and quote any "
                f"cell that holds {dialect.delimiter!r}"
            ) from None
        if "Empty CSV" not in str(error) and "Could not skip" not in str(error):
            raise


def _without_empty_rows(batch: Any) -> Any:
    is_empty = True
    for position in range(batch.num_columns):
        is_blank = pc.equal(pc.ascii_trim_whitespace(batch.column(position)), "")
        is_empty = pc.and_(is_empty, is_blank)
        if not pc.any(is_empty).as_py():
            return batch
    return batch.filter(pc.invert(is_empty))


def _values(column: _Column, numbers: Floats, name: str, dialect: Dialect) -> Any:
    if column.kind != number_reading.TEXT:
        if column.kind != number_reading.INTEGER:
            return numbers
        # R's integers have no negative zero.
        return numbers + 0.0 if np.isnan(numbers).any() else numbers.astype(np.int64)
    cells = pa.chunked_array(column.texts)
    if dialect.is_padded:
        cells = pc.ascii_trim_whitespace(cells)
    distinct = pc.unique(cells)
    _check_quotes_closed(cells, distinct, dialect, name)
    if len(distinct) <= len(_LOGICALS) and set(distinct.to_pylist()) <= _LOGICALS.keys():
        logicals = pd.array(cells.to_pandas().map(_LOGICALS), "boolean")
        return logicals if logicals.isna().any() else logicals.to_numpy(bool)
    return pc.if_else(pc.equal(cells, "NA"), None, cells).to_pandas().array


def _check_quotes_closed(cells: Any, distinct: Any, dialect: Dialect, name: str) -> None:
    """A stray quote swallows the rows after it into one cell."""
    for cell in distinct.filter(pc.match_substring_regex(distinct, r"[\r\n]")).to_pylist():
        fields = max(line.count(dialect.delimiter) for line in cell.splitlines()[1:] or [""]) + 1
        if fields >= len(dialect.names) > 1:
            row = pc.index(cells, cell).as_py() + 1
            raise InputError(
                f"a quote in row {row}, column {name!r} is not closed; close or remove it"
            )
