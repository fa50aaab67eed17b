"""Find a table's header by one test: names do not look like the values below them."""

from __future__ import annotations

import functools
import itertools
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from rlogreg.files.tables.text.syntax import is_quoted

NUMBER = re.compile(r"[+-]?(?=[.,]?\d)(?:\d++|[.,'\u2019\u00a0\u202f ](?=\d))*\.?(?:[eE][+-]?\d+)?")
# What readr and pandas call a row-name column when they read and write it again.
ROW_NAME_HEADERS = ("", "...1", "Unnamed: 0")
_SAYS_NOTHING = re.compile(r"|NA|[-.?]|(?i:nan|[+-]?inf|#?n/a|null)")
_LOGICAL = re.compile(r"T|F|(?i:true|false)")
_CELLS_TO_INSPECT = 5_000
KindOf = Callable[[str], str | None]


class Line(NamedTuple):
    """A line that is not empty."""

    written: list[str]
    cells: list[str]
    """Without quotes and surrounding spaces."""
    start: int
    end: int

    @property
    def is_comment(self) -> bool:
        return self.written[0].startswith("#")


def _kind(cell: str) -> str | None:
    if NUMBER.fullmatch(cell):
        return "number"
    return (
        None if _SAYS_NOTHING.fullmatch(cell) else "logical" if _LOGICAL.fullmatch(cell) else "text"
    )


class _Column(NamedTuple):
    cells: tuple[str, ...]
    kind: str
    """That of most cells."""
    has_bare_values: bool
    """Numbers or logicals without quotes."""


def _column(cells: tuple[str, ...], written: tuple[str, ...], kind_of: KindOf) -> _Column:
    kinds = list(map(kind_of, cells))
    kind = max(("number", "text", "logical"), key=kinds.count) if any(kinds) else "text"
    is_bare = (k == kind and not is_quoted(cell) for k, cell in zip(kinds, written, strict=True))
    return _Column(cells, kind, kind != "text" and any(is_bare))


class _Evidence(NamedTuple):
    """What a line holds above the columns of numbers and logicals."""

    names: int
    values: list[tuple[str, _Column]]
    repeats_text: bool


class Shape:
    """What the rows in a file's first lines have in common."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        plain = [line for line in lines if not line.is_comment] or lines
        counts = Counter(len(line.cells) for line in plain[len(plain) // 2 :])
        self.width = max(counts, key=lambda n: (counts[n], n == len(plain[0].cells), n))
        self.rows = [line for line in lines[1:] if len(line.cells) == self.width]
        self.kind_of: KindOf = functools.cache(_kind)
        self.cells = self._by_column([row.cells for row in self.rows])
        inspected = slice(-max(5, _CELLS_TO_INSPECT // self.width), None)
        self.written = self._by_column([row.written for row in self.rows])
        self.columns = [
            _column(cells[inspected], written[inspected], self.kind_of)
            for cells, written in zip(self.cells, self.written, strict=True)
        ]
        self._weighed: dict[int, _Evidence] = {}
        self.of_numbers = [j for j, column in enumerate(self.columns) if column.kind == "number"]
        self.used = [j for j, cells in enumerate(self.cells) if any(cells)]
        has_values = any(column.kind != "text" for column in self.columns)
        self.header = self._proven_header() if self.width > 1 and has_values else None
        self.first = self.header or next(itertools.filterfalse(self._is_note, lines), lines[0])
        """The table's first line, be it a header or a row."""
        self.notes = lines[: lines.index(self.first)]

    def _by_column(self, rows: list[list[str]]) -> list[tuple[str, ...]]:
        return list(zip(*rows, strict=True)) or [()] * self.width

    def is_full(self, line: Line) -> bool:
        return len(line.cells) == self.width and all(line.cells[j] for j in self.used)

    def fits(self, line: Line) -> bool:
        return self.width - len(line.cells) in (0, 1)

    def aligned(self, line: Line) -> list[str]:
        """A header that is one field short leaves out the row names, or a last empty column."""
        return [*[""] * self._shift(line), *line.cells, ""][: self.width]

    def _shift(self, line: Line) -> int:
        if len(line.cells) != self.width - 1:
            return 0
        is_rs = all(map(is_quoted, [line.written[0], *self.written[0]]))
        return int(is_rs or self.width - 1 in self.used)

    def _evidence(self, line: Line) -> _Evidence:
        if line.start in self._weighed:
            return self._weighed[line.start]
        names, values, repeats_text = 0, [], False
        is_row = line is not self.lines[0]
        columns = self.columns[self._shift(line) :]
        for j, (written, cell, column) in enumerate(zip(*line[:2], columns, strict=False)):
            if column.kind == "text":
                is_full = cell and len(line.cells) == self.width
                repeats_text |= bool(is_full) and self.cells[j].count(cell) > is_row
            # Quotes above bare values mark a name, unless they are there for a comma.
            elif is_quoted(written) and column.has_bare_values and cell and "," not in cell:
                names += 1
            elif self.kind_of(cell) == column.kind:
                values.append((cell, column))
            elif self.kind_of(cell):
                names += 1
        return self._weighed.setdefault(line.start, _Evidence(names, values, repeats_text))

    def _is_note(self, line: Line) -> bool:
        is_title = (
            len(self.used) > 2 and not any(line.cells[1:]) and not self._evidence(line).values
        )
        return is_title or (line.is_comment and len(line.cells) != self.width)

    def is_header(self, line: Line) -> tuple[bool, bool]:
        """The likelier answer, and whether it is beyond doubt."""
        names, values, repeats_text = self._evidence(line)
        leaves_out_row_names = len(line.cells) < self.width or line.written[0] == '""'
        if all(map(is_quoted, line.written)) and (leaves_out_row_names or (names and not values)):
            return True, True  # as R writes it
        if not values and (leaves_out_row_names or not self.rows):
            return True, True
        if repeats_text:
            return names > len(values), False
        if not values:
            return True, names > 0
        return self._are_names(values, names, has_corner=not line.cells[0]), False

    def _are_names(self, values: list[tuple[str, _Column]], names: int, has_corner: bool) -> bool:
        """Names can be numbers too: years, wavelengths, or the positions that pandas writes."""
        numbers = [float(cell) for cell, _ in values if re.fullmatch(r"\d+(\.\d+)?", cell)]
        rises = len(numbers) == len(values) > 1 and numbers == sorted(set(numbers))
        if names or not rises:
            return rises or names >= len(values)
        stand_out = list(itertools.starmap(_stands_out, values))
        if numbers != [int(numbers[0]) + j for j in range(len(numbers))]:
            return all(stand_out)
        names_classes = any(
            column.kind == "text" and 1 < len(set(column.cells)) <= len(column.cells) / 2
            for column in self.columns
        )
        return names_classes or has_corner or any(stand_out)

    def _proven_header(self) -> Line | None:
        """Above the first row of values, the line that names every column. One that might be a
        title, being short, a comment or set apart, gives way to a later one."""
        found = None
        for line, below in itertools.pairwise(self.lines):
            names, values, _ = self._evidence(line)
            cells = self.aligned(line)
            if names and self.fits(line) and all(cells[j] for j in self.used[1:]):
                is_header, is_sure = self.is_header(line)
                if is_header and (is_sure or not found):
                    found = line
                    is_short = len(line.cells) < self.width and not is_quoted(line.written[-1])
                    if not (is_short or line.is_comment or below.start > line.end):
                        break
            if values and self.is_full(line):
                break
        return found


def _stands_out(number: str, column: _Column) -> bool:
    """A whole number above fractions, or one far longer than any below it."""
    below = [
        re.split(r"[.,]", cell.lstrip("+-")) for cell in column.cells if NUMBER.fullmatch(cell)
    ]
    is_whole = number.isdigit() and all(len(parts) > 1 for parts in below)
    return is_whole or len(number.split(".")[0]) > 1 + max(
        (len(parts[0]) for parts in below), default=9
    )
