"""Tell apart the text tables that R, readr and spreadsheets write, from their first lines."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from rlogreg.errors import InputError, option, warn_of_input
from rlogreg.files.tables.options import TableOptions
from rlogreg.files.tables.text.header import NUMBER, ROW_NAME_HEADERS, Line, Shape
from rlogreg.files.tables.text.marks import Marks
from rlogreg.files.tables.text.syntax import Syntax, is_quoted

SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
# Commas come late because they also occur in numbers, and spaces because they occur in text.
_DELIMITERS = "\t;,| "
_DELIMITER_HINT = re.compile(r'"?sep=(.)"?[\t;,]*(?:\r\n?|\n)')
_ROW_NAME_AND_CELL = re.compile(r"([1-9][0-9]{0,8}),[^,]*")
_SINGLE_QUOTED_WORDS = re.compile(r"(?<!\S)'[^' ]+ [^']*'(?!\S)")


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
    written: list[tuple[str, ...]]
    """Each column's cells in the sample, with their quotes."""
    is_padded: bool
    """Whether spaces around the fields are layout, not content."""
    longest_line: int

    @property
    def decimal(self) -> str:
        return self.marks.decimal

    def quotes_column(self, j: int) -> bool:
        return all(map(is_quoted, self.written[j]))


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
    objections: tuple[int, ...]


def _best_reading(text: str, delimiters: str | None = None) -> _Reading:
    hint = _DELIMITER_HINT.match(text)
    if hint and (hint[1] in '\r"' or not hint[1].isascii()):
        raise InputError(f"its first line names {hint[1]!r}, which cannot be a delimiter")
    found = [delimiter for delimiter in _DELIMITERS if delimiter in text]
    readings = []
    # A semicolon that is not there gives a table of one column.
    for delimiter in hint[1] if hint else delimiters or dict.fromkeys([*found, ";"]):
        syntax = Syntax.of(text, delimiter)
        if lines := _lines(text, syntax, hint.end() if hint else 0):
            shape = Shape(lines)
            readings.append(_Reading(syntax, shape, _objections(text, syntax, shape)))
            if readings[-1].objections == (False, False, False, _Fit.CLEAN):
                break
    if not readings:
        raise InputError("it is empty")
    return min(readings, key=lambda reading: reading.objections)


def sniff(text: str, options: TableOptions) -> Dialect:
    syntax, shape, _ = _best_reading(text)
    if shape.width == 1 and _commas_follow_row_names(shape, options.decimal):
        syntax, shape, _ = _best_reading(text, ",")
    if syntax.delimiter == " " and "'" in text:
        _check_no_single_quotes(text, shape)
    first = shape.first
    has_header = _has_header(text, shape, options.header)
    if has_header:
        names = shape.aligned(first)
    else:
        names = [
            f"V{j + 1}" if j in shape.used or cell else "" for j, cell in enumerate(first.cells)
        ]
    top = sum(row.start < first.start for row in shape.rows)
    rows = slice(top, top + max(20, _SAMPLE_CELLS // shape.width))
    numbers = _numbers(shape, rows, syntax.delimiter)
    # Row names are no numbers: R calls a repeated row 52.1 under either mark.
    numbers = {j: cells for j, cells in numbers.items() if names[j] not in ROW_NAME_HEADERS}
    given = options.decimal and Marks(options.decimal, is_given=True)
    return Dialect(
        syntax=syntax,
        marks=given or Marks.of(numbers.values(), _delimiter_for_marks(syntax, shape)),
        numbers=numbers,
        names=tuple(names),
        has_header=has_header,
        preamble=text[: first.end if has_header else first.start],
        quotes_text=all(map(is_quoted, first.written)),
        written=[cells[top:] for cells in shape.written],
        is_padded=any(cell != cell.strip(" ") for cell in first.written),
        longest_line=max(line.end - line.start for line in shape.lines),
    )


def _commas_follow_row_names(shape: Shape, decimal: str | None) -> bool:
    """Below a bare name, 1,5 and 2,7 are a column of decimals, or write.table's rows 1 and 2."""
    rows = [
        _ROW_NAME_AND_CELL.fullmatch(row.written[0]) for row in shape.rows if row != shape.first
    ]
    names = [int(row[1]) for row in rows if row]
    is_bare_name = not (is_quoted(shape.first.written[0]) or "," in shape.first.written[0])
    if decimal == "," or not (is_bare_name and 0 < len(set(names)) == len(rows)):
        return False
    if decimal is None:
        doubt = (
            f"{shape.rows[-1].written[0][:60]!r} may be a number with a decimal comma, or a row's "
            f"name and its value. For the first add {option('decimal', ',')}, and for the second "
            f"{option('decimal', '.')}"
        )
        if len(names) > 1 and names == list(range(1, len(names) + 1)):
            raise InputError(doubt)
        warn_of_input(f"{doubt}. It was read as the first.")
    return decimal == "."


def _check_no_single_quotes(text: str, shape: Shape) -> None:
    """R's read.table takes 'a b' as one cell."""
    for line in shape.rows:
        if not line.is_comment and _SINGLE_QUOTED_WORDS.search(" ".join(_bare_cells(line))):
            raise InputError(
                f"line {line_number(text, line.start)} has words in single quotes, which would be "
                "split at their spaces; put them in double quotes"
            )


def _bare_cells(line: Line) -> list[str]:
    return [cell for cell in line.written if not is_quoted(cell)]


def _delimiter_for_marks(syntax: Syntax, shape: Shape) -> str:
    """One column has none. A bare comma in it rules out a CSV file, which would have quoted it."""
    if shape.width > 1:
        return syntax.delimiter
    return ";" if any("," in "".join(_bare_cells(row)) for row in shape.rows) else ""


def _lines(text: str, syntax: Syntax, start: int) -> list[Line]:
    lines: list[Line] = []
    end = 0
    for line, written, cells in syntax.split(text):
        at, end = end, end + len(line)
        content = line.rstrip("\r\n").strip('\t;, "' if lines else "\t;, ")
        if at >= start and content and written:
            lines.append(Line(written, list(map(str.strip, cells)), at, end))
        if len(lines) > SAMPLE_ROWS:
            break
    return lines


def _objections(text: str, syntax: Syntax, shape: Shape) -> tuple[int, ...]:
    """What speaks against a delimiter, the weightiest first."""
    fit, has_strays = _fit(syntax.delimiter, shape), syntax.stray_quotes(text) > 0
    return (
        fit > _Fit.UNEXPLAINED_LINES,
        text.startswith('"') and has_strays,  # R's quotes enclose whole cells
        has_strays and syntax.open_quote(text) is not None,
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


def _numbers(shape: Shape, rows: slice, delimiter: str) -> dict[int, list[str]]:
    """Where numbers stand bare, what is quoted without need is text."""
    has_bare_numbers = any(shape.columns[j].has_bare_values for j in shape.of_numbers)
    numbers = {}
    for j in shape.of_numbers:
        cells, written = shape.cells[j][rows], shape.written[j][rows]
        if has_bare_numbers and cells != written:
            pairs = zip(cells, written, strict=True)
            cells = tuple(cell for cell, own in pairs if delimiter in cell or not is_quoted(own))
        numbers[j] = [cell for cell in cells if shape.kind_of(cell) == "number"]
    return numbers
