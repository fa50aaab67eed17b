"""Read a text table: it is cut into cells, and the cells are read as R reads them."""

from __future__ import annotations

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.arrays import Floats, Integers
from rlogreg.errors import InputError, warn_of_input
from rlogreg.files.tables.options import TableOptions
from rlogreg.files.tables.text.dialect import line_number, sniff
from rlogreg.files.tables.text.header import NUMBER
from rlogreg.files.tables.text.syntax import Syntax
from rlogreg.files.text_source import Source
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.rlang.cutting import cut_rows
from rlogreg.rlang.number_reading import BLANK, DOUBLE, INTEGER, TEXT
from rlogreg.rlang.texts import Texts

_SAMPLE_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 19
_LARGEST_BLOCK = 1 << 26
_REMARK = re.compile(r"#+(\s|$|[^\W\d]{2})|```$")
_LOGICALS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NA": None, "": None}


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
        """Rewrite the rows with escaped quotes, comments or padding, which `cut_rows` ignores."""
        syntax = self.dialect.syntax
        is_spaced = syntax.delimiter == " "
        if is_spaced:
            is_padded = syntax.has_bare_times or not (
                syntax.is_tidy(sample.encode())
                or all(" ".join(syntax.cells(line[1])) == line[1] for line in syntax.lines(sample))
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
        pieces = re.split(r'(?m)^(#[^"\r\n]*)(?![^\r\n])', text) if "#" in text else [text]
        runs = [syntax.standard_at_once(run, is_padded) for run in pieces[::2]]
        if None not in runs:
            pieces[::2] = map(str, runs)
            pieces[1::2] = [syntax.standard(self._uncommented(line)) for line in pieces[1::2]]
            self._rows = Source("".join(pieces).encode())
            return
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
        """Values for each of the dialect's names; plain text at the positions `as_written`.

        Text is `Texts`, and the rest are arrays. Logicals with a missing one are objects.
        """
        kinds = np.full(len(self.dialect.names), BLANK)
        kinds[list(as_written)] = TEXT
        numbers, texts = self._gather(kinds)
        if any(len(cells) < numbers.shape[1] for cells in texts.values()):
            # A column turned to text late. Keeping all text in case of that would cost memory.
            numbers, texts = self._gather(kinds)
        self._warn_of_fractions(np.flatnonzero(kinds == DOUBLE).tolist(), numbers)
        return [
            self._from_text(j, texts[j], numbers[j], j in as_written)
            if kind == TEXT
            else _typed(numbers[j], kind)
            for j, kind in enumerate(kinds.tolist())
        ]

    def _warn_of_fractions(self, positions: list[int], numbers: Floats) -> None:
        dialect, marks = self.dialect, self.dialect.marks
        cells = {j: dialect.numbers.get(j, []) for j in positions}
        # In sorted rows, the first 1.100 may come long after 950.
        unmarked = (j for j in positions if marks.decimal not in "".join(cells[j]))
        if late := [j for j in unmarked if _could_be_thousands(numbers[j])]:
            for j, column in zip(late, self.as_written(late), strict=True):
                cells[j] = [cell.strip() for cell in column.distinct()[0]]
        is_customary = dialect.quotes_text or dialect.syntax.delimiter == ","
        for j in positions:
            if cell := marks.doubtful_fraction(cells[j], is_customary):
                marks.warn(dialect.names[j], cell)
                break  # one option settles all columns

    def read_grouped(self, j: int, cells: Texts, out: Floats) -> int:
        """Read a column's cells as numbers that may have thousands marks. Returns their kind."""
        marks = self.dialect.marks
        kind, first_text = cells.read_numbers(marks.decimal, out, self._arithmetic)
        if kind == TEXT and not marks.may_be_grouped(cells[first_text]):
            return kind
        distinct, codes = cells.distinct()
        plain, guessed = marks.without_thousands(list(distinct))
        kind, _ = Texts.of(plain).take(codes).read_numbers(marks.decimal, out, self._arithmetic)
        if guessed and kind != TEXT:
            marks.warn(self.dialect.names[j], guessed)
        return kind

    def as_written(self, positions: Sequence[int]) -> list[Texts]:
        """These columns' text, for which the file is read again."""
        batches = [[self._column(cells, j) for j in positions] for cells in self._batches()]
        return [Texts.joined(parts) for parts in zip(*batches, strict=True)]

    def _column(self, cells: Texts, j: int) -> Texts:
        positions = np.arange(j, len(cells), len(self.dialect.names))
        return cells.take(positions, trims=self.dialect.is_padded)

    def _gather(self, kinds: Integers) -> tuple[Floats, dict[int, Texts]]:
        """Columns by rows. A column keeps its cells instead from the batch where it proves text."""
        blocks, texts = [], defaultdict[int, list[Texts]](list)
        for cells in self._batches():
            blocks.append(np.empty((len(kinds), len(cells) // len(kinds))))
            cells.read_columns(self.dialect.decimal, kinds, blocks[-1], self._arithmetic)
            for j in np.flatnonzero(kinds == TEXT).tolist():
                texts[j].append(self._column(cells, j))
        return np.concatenate(blocks, axis=1), {j: Texts.joined(texts.pop(j)) for j in list(texts)}

    def _batches(self) -> Iterator[Texts]:
        """The cells of some rows at a time, row after row. Each batch overwrites the last."""
        layout = ord(self.dialect.syntax.delimiter), len(self.dialect.names)
        block = min(max(_BLOCK_BYTES, 32 * self.dialect.longest_line), _LARGEST_BLOCK)
        check = codecs.getincrementaldecoder("utf-8")().decode
        filled, counted, room, is_last = [], 0, 0, False
        with self._rows.open() as stream:
            text = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
            check(text)
            while not is_last:
                more = stream.read(wanted := max(block, len(text)))
                check(more, is_last := len(more) < wanted)
                letters = np.frombuffer(text := text + more, np.uint8)
                if room < len(text) + 2:
                    room = len(text) + len(text) // 8 + 2
                    content, offsets = np.empty(room, np.uint8), np.empty(room, np.int64)
                    is_filled = np.empty(room, bool)
                at = cells = rows = offsets[0] = 0
                while True:
                    at, cells, rows, end, fields = cut_rows(
                        letters, at, is_last, *layout, content, offsets, cells, is_filled, rows
                    )
                    if not fields:
                        break
                    is_filled[rows] = False
                    rows += self._skip(text[at:end].decode(), fields, counted + rows + 1)
                    at = end
                filled.append(is_filled[:rows].copy())
                yield Texts(content[: offsets[cells]].tobytes(), offsets[: cells + 1])
                text, counted = text[at:], counted + rows
        self.is_filled = np.concatenate(filled)

    def _skip(self, line: str, fields: int, row: int) -> bool:
        """Refuses a ragged line, unless it is empty or a comment. Returns whether R counts it."""
        delimiter, line = self.dialect.syntax.delimiter, line.removesuffix("\n").removesuffix("\r")
        if not line.strip(f' \t\x1a"{delimiter}'):
            return delimiter != " "
        if _REMARK.match(line):
            self.comments.add(line)
            return False
        self._check_quotes_closed()
        raise InputError(
            f"row {row} has {fields} fields where {len(self.dialect.names)} are expected; it reads "
            f"{line[:60]!r}. Fill in or remove the row, and quote any cell that holds {delimiter!r}"
        )

    def _from_text(self, j: int, cells: Texts, numbers: Floats, is_as_written: bool) -> Any:
        self._check_no_row_is_swallowed(j, cells)
        if is_as_written:
            return cells
        if cells[0].strip() in _LOGICALS:
            distinct, codes = cells.distinct()
            if all(cell in _LOGICALS or not cell.strip(" \t\n\f\r") for cell in distinct):
                return np.array([_LOGICALS.get(cell) for cell in distinct])[codes]
        # What R quoted was text to R, and stays so until it is used as a feature.
        if not self.dialect.quotes_text and re.match(r"[\s\d+.,-]|NA|$", cells[0]):
            kind = self.read_grouped(j, cells, numbers)
            if kind != TEXT:
                return _typed(numbers, kind)
        return cells

    def _check_no_row_is_swallowed(self, j: int, cells: Texts) -> None:
        """A stray quote or a ditto mark takes the rows after it into one cell, up to the next."""
        if b"\n" not in cells.content and b"\r" not in cells.content:
            return
        self._check_quotes_closed()
        syntax, width = self.dialect.syntax, len(self.dialect.names)
        between = " \t" if syntax.delimiter == " " else syntax.delimiter
        is_long_enough = cells.count_of(between.encode()) >= width - 1
        for row in np.flatnonzero(is_long_enough & (cells.count_of(b"\r\n") > 0)).tolist():
            cell = cells[row]
            # With its quotes as plain text, the cell would end one row and begin another.
            first, *_, last = map(syntax.cells, re.split(r"[\r\n]", f'"{cell}"'))
            if len(first) != width - j or len(last) != j + 1:
                continue
            if first[0] == last[-1] == '"' or any(map(NUMBER.fullmatch, first + last)):
                message = (
                    f"a quoted cell in row {row + 1} takes in the line "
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


def _could_be_thousands(numbers: Floats) -> bool:
    sizes = abs(numbers[abs(numbers) > 0])
    return bool(((sizes >= 1) & (sizes < 1000)).all()) and np.allclose(sizes, sizes.round(3), 1e-12)


def _typed(numbers: Floats, kind: int) -> Any:
    if kind != INTEGER:
        return numbers
    # R's integers have no negative zero.
    return numbers + 0.0 if np.isnan(numbers).any() else numbers.astype(np.int64)
