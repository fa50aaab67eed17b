"""Tell apart the text tables that R, readr and spreadsheets write, from their first lines."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from rlogreg.errors import InputError, option, warn_of_input
from rlogreg.files.tables.header import NUMBER, ROW_NAME_HEADERS, Line, Shape
from rlogreg.files.tables.marks import Marks
from rlogreg.files.tables.options import TableOptions
from rlogreg.files.tables.syntax import Syntax, is_quoted

SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
# Commas come late because they also occur in numbers, and spaces because they occur in text.
_DELIMITERS = "\t;,| "
_DELIMITER_HINT = re.compile(r'"?sep=(.)"?[\t;,]*(?:\r\n?|\n)')


@dataclass(frozen=True)
class Dialect:
    syntax: Syntax
    marks: Marks
    numbers: dict[int, list[str]]
    """The first few in each column of numbers."""
    names: tuple[str, ...]
    """One per field of a data row; empty where the file gives none."""
    has_header: bool
    preamble: str
    """All the text above the first row."""
    quotes_text: bool
    """Whether the first line is quoted throughout, as R writes it."""
    quoted: frozenset[int]
    """The columns that are quoted in every row of the sample."""
    is_padded: bool
    """Whether spaces around the fields are layout, not content."""
    longest_line: int

    @property
    def decimal(self) -> str:
        return self.marks.decimal


class _Fit(IntEnum):
    """How well a delimiter explains the sample, from best to worst."""

    CLEAN = auto()
    ONE_NAME = auto()
    UNEXPLAINED_LINES = auto()
    ONE_COLUMN = auto()
    UNLIKELY = auto()


class _Reading(NamedTuple):
    """The sample under one delimiter."""

    syntax: Syntax
    shape: Shape


def sniff(text: str, options: TableOptions) -> Dialect:
    hint = _DELIMITER_HINT.match(text)
    delimiters = hint[1] if hint else [d for d in _DELIMITERS if d in text or d == ";"]
    readings = [
        _Reading(syntax, Shape(lines))
        for syntax in (Syntax.of(text, delimiter) for delimiter in delimiters)
        if (lines := _lines(text, syntax, hint.end() if hint else 0))
    ]
    if not readings:
        raise InputError("it is empty")
    syntax, shape = min(readings, key=lambda reading: _objections(text, *reading))
    first = shape.first
    has_header = _has_header(text, shape, options.header)
    if has_header:
        names = shape.aligned(first)
    else:
        names = [
            f"V{j + 1}" if j in shape.used or cell else "" for j, cell in enumerate(first.cells)
        ]
    rows = [row for row in shape.rows if row.start >= first.start]
    numbers = _numbers(shape, rows[: max(20, _SAMPLE_CELLS // shape.width)], syntax.delimiter)
    # Row names are no numbers: R calls a repeated row 52.1 under either mark.
    numbers = {j: cells for j, cells in numbers.items() if names[j] not in ROW_NAME_HEADERS}
    given = options.decimal and Marks(options.decimal, is_given=True)
    return Dialect(
        syntax=syntax,
        marks=given or Marks.of(numbers.values(), syntax.delimiter),
        numbers=numbers,
        names=tuple(names),
        has_header=has_header,
        preamble=text[: first.end if has_header else first.start],
        quotes_text=all(map(is_quoted, first.written)),
        quoted=frozenset(
            j for j in range(shape.width) if all(is_quoted(row.written[j]) for row in rows)
        ),
        is_padded=any(cell != cell.strip(" ") for cell in first.written),
        longest_line=max(line.end - line.start for line in shape.lines),
    )


def _lines(text: str, syntax: Syntax, start: int) -> list[Line]:
    lines: list[Line] = []
    for line in syntax.lines(text):
        written = syntax.uncommented(syntax.cells(line[1]))
        is_empty = not line[1].strip('\t;, "' if lines else "\t;, ") or not written
        if line.start() >= start and not is_empty:
            cells = [syntax.unquote(cell).strip() for cell in written]
            lines.append(Line(written, cells, *line.span()))
        if len(lines) > SAMPLE_ROWS:
            break
    return lines


def _objections(text: str, syntax: Syntax, shape: Shape) -> tuple[int, ...]:
    """What speaks against a delimiter, the weightiest first."""
    fit = _fit(syntax.delimiter, shape)
    return (
        fit > _Fit.UNEXPLAINED_LINES,
        text.startswith('"') and syntax.stray_quotes(text) > 0,  # R's quotes enclose whole cells
        syntax.open_quote(text) is not None,
        fit,
    )


def _fit(delimiter: str, shape: Shape) -> _Fit:
    is_one_name = len(shape.first.cells) == 1
    if shape.width == 1 and (is_one_name or delimiter == " "):
        return _Fit.ONE_COLUMN if delimiter == ";" else _Fit.UNLIKELY
    # One name above two fields is one column of words or decimal commas, or has row names.
    has_row_names = all(
        is_quoted(row.written[0]) or (delimiter == " " and row.cells[0].isdigit())
        for row in shape.rows
    )
    if is_one_name and delimiter in ", " and shape.width == 2 and not has_row_names:
        return _Fit.UNLIKELY
    are_notes_plain = shape.header or all(line.is_comment for line in shape.notes)
    if shape.fits(shape.first) and are_notes_plain:
        return _Fit.ONE_NAME if is_one_name else _Fit.CLEAN
    is_prose = delimiter == " " and (len(shape.lines[0].cells) == 1 or shape.width == 2)
    return _Fit.UNLIKELY if is_prose else _Fit.UNEXPLAINED_LINES


def _has_header(text: str, shape: Shape, given: bool | None) -> bool:
    """Warns of whatever was left open."""
    first = shape.first
    has_header, is_sure = shape.is_header(first) if given is None else (given, True)
    where = f"line {line_number(text, first.start)}"
    if not (shape.fits(first) if has_header else len(first.cells) == shape.width):
        raise InputError(
            f"{where} has {len(first.cells)} fields, but the rows below have {shape.width}. Name "
            "every column in the header, and quote cells that hold the delimiter"
        )
    for line in shape.notes:
        is_plain_note = line.is_comment or (has_header and shape.header and not shape.is_full(line))
        if any(map(NUMBER.fullmatch, line.cells)) or not is_plain_note:
            warn_of_input(
                f"Line {line_number(text, line.start)} was skipped as a note above the table, "
                f"which starts on {where}. If it is a row or the header, mend the file."
            )
    if not is_sure:
        taken = "the header" if has_header else "data, so the columns are V1, V2 and so on"
        warn_of_input(
            f"{where.capitalize()} may be a header or data, and was read as {taken}. Settle it "
            f"with {option('header', True)} or {option('header', False)}."
        )
    return has_header


def line_number(text: str, position: int) -> int:
    return 1 + len(re.findall(r"\r\n?|\n", text[:position]))


def _numbers(shape: Shape, rows: list[Line], delimiter: str) -> dict[int, list[str]]:
    """Where numbers stand bare, what is quoted without need is text."""
    has_bare_numbers = any(shape.columns[j].has_bare_values for j in shape.of_numbers)
    return {
        j: [
            row.cells[j]
            for row in rows
            if NUMBER.fullmatch(row.cells[j])
            and not (
                has_bare_numbers and is_quoted(row.written[j]) and delimiter not in row.cells[j]
            )
        ]
        for j in shape.of_numbers
    }
