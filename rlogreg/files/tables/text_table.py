"""Read a text table: Arrow cuts it into cells, and the cells are read as R reads them."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from rlogreg.arrays import Floats
from rlogreg.errors import InputError, warn_of_input
from rlogreg.files.tables.dialect import line_number, sniff
from rlogreg.files.tables.header import NUMBER
from rlogreg.files.tables.options import TableOptions
from rlogreg.files.tables.syntax import Syntax
from rlogreg.files.text_source import Source
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang import number_reading

_SAMPLE_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 19  # Arrow reads dozens of blocks ahead
_LARGEST_BLOCK = 1 << 26
_REMARK = re.compile(r"#+(\s|$|[^\W\d]{2})|```$")
_LOGICALS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NA": None, "": None}
_LOGICAL = r"^(TRUE|T|FALSE|F|NA|\s*)$"


@dataclass
class _Column:
    kind: int = number_reading.BLANK
    texts: list[Any] = field(default_factory=list)


class TextTable:
    """A text file's rows. Those whose cells are all empty are left out."""

    def __init__(self, path: Path, options: TableOptions, arithmetic: Arithmetic) -> None:
        self.comments: set[str] = set()
        """The lines below the header that are comments, or end in one."""
        self.is_filled = np.empty(0, bool)
        """For each row that R counts, whether it has a cell that is not empty."""
        self._arithmetic = arithmetic
        self._file = Source.of(path, options.encoding)
        self.dialect = sniff(sample := self._sample(), options)
        start = self._file.start + len(self.dialect.preamble.encode())
        self._rows = self._file._replace(start=start)
        self._standardise(sample[len(self.dialect.preamble) :])

    def _sample(self) -> str:
        with self._file.open() as stream:
            sample = more = stream.read(_SAMPLE_BYTES)
            while more and len(sample) < _LARGEST_BLOCK and max(map(sample.count, b"\r\n")) < 20:
                sample += (more := stream.read(len(sample)))
            if stream.read(1):  # the last line may be cut short
                sample = sample[: 1 + max(map(sample.rfind, b"\r\n"))] or sample
        if b"\0" in sample:
            raise UnicodeError("it holds zero bytes")
        return codecs.decode(sample)

    def _standardise(self, sample: str) -> None:
        """Arrow knows no escaped quotes, comments or padding, so rows with them are rewritten."""
        syntax = self.dialect.syntax
        is_spaced = syntax.delimiter == " "
        if is_spaced:
            lines = (line[1] for line in syntax.lines(sample))
            is_padded = syntax.has_bare_times or any(
                " ".join(syntax.cells(line)) != line for line in lines
            )
        else:
            is_padded = self.dialect.is_padded and self._rows.holds(b'"')
        is_odd = is_padded or (is_spaced and self._rows.holds(b"#"))
        if not (is_odd or self._rows.holds(b"\\")):
            return
        rows = self._rows.read()
        has_escapes = b'\\"' in rows
        if not (is_odd or has_escapes):
            return
        is_open = has_escapes and not syntax.escapes  # the sample may have shown none
        for candidate in Syntax.both(syntax.delimiter) if is_open else [syntax]:
            if not syntax.has_bare_times and candidate.is_tidy(rows):
                self.dialect = replace(self.dialect, syntax=candidate)
                self._rows = Source(rows.replace(b'\\"', b'""') if candidate.escapes else rows)
                return
        self._rewrite(rows.decode(), is_padded)

    def _rewrite(self, text: str, is_padded: bool) -> None:
        syntax = Syntax.of(self.dialect.preamble + text, self.dialect.syntax.delimiter)
        self.dialect = replace(self.dialect, syntax=syntax)
        self._check_quotes_closed()
        lines = [match[1] for match in syntax.lines(text)]
        for i, line in enumerate(lines):
            if is_padded or "#" in line or '\\"' in line:
                lines[i] = syntax.standard(self._uncommented(line))
        self._rows = Source("\n".join([*lines, ""]).encode())

    def _uncommented(self, line: str) -> list[str]:
        syntax, width = self.dialect.syntax, len(self.dialect.names)
        cells = syntax.cells(line)
        kept = syntax.uncommented(cells, width) if "#" in line else cells
        if kept != cells:
            self.comments.add(line)
            if not kept and len(cells) == width and any(map(NUMBER.fullmatch, cells)):
                warn_of_input(f"{line[:60]!r} was skipped as a comment, as R skips it.")
        return kept

    def columns(self, as_written: Sequence[int]) -> list[Any]:
        """Values for each of the dialect's names; plain text at the positions `as_written`."""
        columns = [_Column() for _ in self.dialect.names]
        for j in as_written:
            columns[j].kind = number_reading.TEXT
        numbers = self._gather(columns)
        if any(0 < sum(map(len, column.texts)) < numbers.shape[1] for column in columns):
            # A column turned to text late. Keeping all text in case of that would cost memory.
            columns = [_Column(column.kind) for column in columns]
            numbers = self._gather(columns)
        self._warn_of_fractions(
            [j for j, column in enumerate(columns) if column.kind == number_reading.DOUBLE], numbers
        )
        return [
            self._values(j, column, numbers[j], j in as_written) for j, column in enumerate(columns)
        ]

    def _warn_of_fractions(self, positions: list[int], numbers: Floats) -> None:
        dialect, marks = self.dialect, self.dialect.marks
        cells = {j: dialect.numbers.get(j, []) for j in positions}
        # In sorted rows, the first 1.100 may come long after 950.
        unmarked = (j for j in positions if marks.decimal not in "".join(cells[j]))
        if late := [j for j in unmarked if _could_be_thousands(numbers[j])]:
            for j, column in zip(late, self.as_written(late), strict=True):
                cells[j] = pc.ascii_trim_whitespace(pc.unique(column)).to_pylist()
        is_customary = dialect.quotes_text or dialect.syntax.delimiter == ","
        for j in positions:
            if cell := marks.doubtful_fraction(cells[j], is_customary):
                marks.warn(dialect.names[j], cell)
                break  # one option settles all columns

    def read_grouped(self, j: int, cells: Any, out: Floats) -> int:
        """Read a column's cells as numbers that may have thousands marks. Returns their kind."""
        plain, guessed = self.dialect.marks.without_thousands(cells)
        kind = read_numbers(plain, self.dialect.decimal, out, self._arithmetic)[0]
        if guessed and kind != number_reading.TEXT:
            self.dialect.marks.warn(self.dialect.names[j], guessed)
        return kind

    def as_written(self, positions: Sequence[int]) -> list[Any]:
        """Arrow arrays of these columns' text, for which the file is read again."""
        batches = [[cells[j] for j in positions] for cells in self._batches()]
        columns = ([batch[j] for batch in batches] for j in range(len(positions)))
        return [self._joined(chunks).combine_chunks() for chunks in columns]

    def _gather(self, columns: list[_Column]) -> Floats:
        """Columns by rows. A column keeps its cells instead from the batch where it proves text."""
        blocks, mark = [np.empty((len(columns), 0))], self.dialect.decimal
        for cells in self._batches():
            blocks.append(np.empty((len(columns), len(cells[0]))))
            for column, chunk, numbers in zip(columns, cells, blocks[-1], strict=True):
                if column.kind != number_reading.TEXT:
                    kind, _ = read_numbers(chunk, mark, numbers, self._arithmetic)
                    column.kind = max(column.kind, kind)
                if column.kind == number_reading.TEXT:
                    column.texts.append(chunk)
        return np.concatenate(blocks, axis=1)

    def _batches(self) -> Iterator[list[Any]]:
        """The columns of some rows at a time."""
        delimiter = self.dialect.syntax.delimiter
        ragged: list[Any] = []
        short_empty_rows: list[int] = []
        uncounted: list[str] = []

        def on_ragged(row: Any) -> str:
            is_empty = not row.text.strip(f' \t\x1a"{delimiter}')
            if is_empty and delimiter != " ":
                short_empty_rows.append(row.number - 1 - len(uncounted) - len(short_empty_rows))
            elif is_empty or _REMARK.match(row.text):
                uncounted.append(row.text)
            else:
                ragged.append(row)
                return "error"
            return "skip"

        keys = [str(j) for j in range(len(self.dialect.names))]
        block = min(max(_BLOCK_BYTES, 32 * self.dialect.longest_line), _LARGEST_BLOCK)
        filled = [np.empty(0, bool)]
        try:
            for batch in csv.open_csv(
                self._rows.open(),
                csv.ReadOptions(use_threads=False, block_size=block, column_names=keys),
                csv.ParseOptions(
                    delimiter=delimiter, newlines_in_values=True, invalid_row_handler=on_ragged
                ),
                csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
            ):
                filled.append(_is_filled(batch))
                if filled[-1].any():
                    yield (batch if filled[-1].all() else batch.filter(filled[-1])).columns
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise UnicodeError(error) from None
            if "Empty CSV" in str(error):
                return
            self._check_quotes_closed()
            if not ragged:
                raise InputError(f"it cannot be split into rows ({error})") from None
            row = ragged[0]
            raise InputError(
                f"row {row.number - len(uncounted)} has {row.actual_columns} fields where "
                f"{row.expected_columns} are expected; it reads {row.text[:60]!r}. Fill in or "
                f"remove the row, and quote any cell that holds {delimiter!r}"
            ) from None
        self.comments.update(line for line in uncounted if _REMARK.match(line))
        self.is_filled = np.insert(np.concatenate(filled), short_empty_rows, False)

    def _joined(self, chunks: list[Any]) -> Any:
        cells = pa.chunked_array(chunks, pa.string())
        return pc.ascii_trim_whitespace(cells) if self.dialect.is_padded else cells

    def _values(self, j: int, column: _Column, numbers: Floats, is_as_written: bool) -> Any:
        if column.kind != number_reading.TEXT:
            return _typed(numbers, column.kind)
        cells = self._joined(column.texts)
        self._check_no_row_is_swallowed(j, cells)
        if is_as_written:
            return cells.to_pandas()
        if (
            cells[0].as_py().strip() in _LOGICALS
            and pc.all(pc.match_substring_regex(pc.unique(cells), _LOGICAL)).as_py()
        ):
            logicals = pd.array(cells.to_pandas().map(_LOGICALS), "boolean")
            return logicals if logicals.isna().any() else logicals.to_numpy(bool)
        # What R quoted was text to R, and stays so until it is used as a feature.
        if not self.dialect.quotes_text and re.match(r"[\s\d+.,-]|NA|$", cells[0].as_py()):
            kind = self.read_grouped(j, cells.combine_chunks(), numbers)
            if kind != number_reading.TEXT:
                return _typed(numbers, kind)
        return pc.if_else(pc.equal(cells, "NA"), None, cells).to_pandas().array

    def _check_no_row_is_swallowed(self, j: int, cells: Any) -> None:
        """A stray quote or a ditto mark takes the rows after it into one cell, up to the next."""
        letters = (chunk.buffers()[2] or b"" for chunk in cells.chunks)
        if not any(b"\n" in text or b"\r" in text for text in map(bytes, letters)):
            return
        self._check_quotes_closed()
        syntax, width = self.dialect.syntax, len(self.dialect.names)
        for cell in cells.filter(pc.match_substring_regex(cells, r"[\r\n]")).to_pylist():
            # With its quotes as plain text, the cell would end one row and begin another.
            first, *_, last = map(syntax.cells, re.split(r"[\r\n]", f'"{cell}"'))
            if len(first) != width - j or len(last) != j + 1:
                continue
            if first[0] == last[-1] == '"' or any(map(NUMBER.fullmatch, first + last)):
                message = (
                    f"a quoted cell in row {pc.index(cells, cell).as_py() + 1} takes in the line "
                    f"{cell.splitlines()[-1][:60]!r}, which looks like a row. Write out any ditto "
                    "marks, and remove stray quotes"
                )
                if not self.dialect.quotes_text:
                    raise InputError(f"{message} or, if they are meant, quote the column names too")
                warn_of_input(f"{message[0].upper()}{message[1:]}.")  # R may have written it so
                return

    def _check_quotes_closed(self) -> None:
        preamble = self.dialect.preamble
        text = self._file.read().decode()[len(preamble) :]
        if (position := self.dialect.syntax.open_quote(text)) is not None:
            line = line_number(preamble + text, len(preamble) + position)
            raise InputError(f"a quote on line {line} is not closed; close or remove it")


def read_numbers(
    cells: Any, decimal: str, out: Floats, arithmetic: Arithmetic = REFERENCE
) -> tuple[int, int]:
    """Read an Arrow array of strings. Returns their kind, and the position of the first text."""
    letters = np.frombuffer(cells.buffers()[2] or b"", np.uint8)
    bits = arithmetic.long_bits
    kind, count = number_reading.read_numbers(letters, _bounds(cells), ord(decimal), bits, out)
    return kind, count


def _could_be_thousands(numbers: Floats) -> bool:
    sizes = abs(numbers[abs(numbers) > 0])
    return bool(((sizes >= 1) & (sizes < 1000)).all()) and np.allclose(sizes, sizes.round(3), 1e-12)


def _is_filled(batch: Any) -> Any:
    is_filled = np.zeros(batch.num_rows, bool)
    for position in range(batch.num_columns):
        is_filled |= np.diff(_bounds(pc.ascii_trim_whitespace(batch.column(position)))) > 0
        if is_filled.all():
            break
    return is_filled


def _bounds(cells: Any) -> Any:
    """Where each of an Arrow array's strings starts, and where the last ends."""
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def _typed(numbers: Floats, kind: int) -> Any:
    if kind != number_reading.INTEGER:
        return numbers
    # R's integers have no negative zero.
    return numbers + 0.0 if np.isnan(numbers).any() else numbers.astype(np.int64)
