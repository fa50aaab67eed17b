"""Tell apart the text tables that R, readr and spreadsheets write, from their first lines."""

from __future__ import annotations

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from rlogreg.errors import InputError

SAMPLE_ROWS = 200
# Commas come late because they also occur in numbers, and spaces because they occur in text.
_DELIMITERS = "\t;,| "
_DELIMITER_HINT = re.compile(r'"?sep=(.)"?[\t;,]*\r?\n')
_MARKED_NUMBER = re.compile(r"[+-]?(?=.?\d)\d*([.,])\d*(?:[eE][+-]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(r"[+-]?(?=.?\d)\d*[.,]?\d*(?:[eE][+-]?\d+)?")


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    decimal: str
    names: tuple[str, ...]
    """One per field of a data row; empty where the header gives none."""
    lines_before_header: int
    header_lines: int
    backslash_escapes: bool
    is_padded: bool
    """Whether spaces around the fields are layout, not content."""
    longest_line: int


class _Split(NamedTuple):
    delimiter: str
    header: list[str]
    rows: list[list[str]]
    lines_before_header: int
    header_lines: int

    @property
    def width(self) -> int:
        """The usual number of fields in a row. A tie goes to the header's."""
        counts = Counter(map(len, self.rows or [self.header]))
        return max(counts, key=lambda width: (counts[width], width == len(self.header)))

    @property
    def fits(self) -> bool:
        return self.width - len(self.header) in (0, 1)


def sniff(sample: bytes, is_whole: bool, decimal: str | None) -> Dialect:
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
    text = codecs.getincrementaldecoder("utf-8-sig")().decode(sample, final=is_whole)
    if "\0" in text:
        raise InputError("it is not UTF-8 text; save it as CSV UTF-8")
    lines = list(itertools.islice(io.StringIO(text, newline=""), 5 * SAMPLE_ROWS))
    if not is_whole and len(lines) > 2:
        lines.pop()  # it may be cut short
    hint = _DELIMITER_HINT.match(text)
    # write.table escapes a quote with a backslash, where write.csv doubles it.
    escapes = bool(re.search(r'\\"(?![\t;,| \r\n]|$)', text))
    splits = [
        _split(lines, d, int(bool(hint)), escapes) for d in (hint[1] if hint else _DELIMITERS)
    ]
    split = _likeliest(splits)

    names = [name.strip() for name in split.header]
    _check_is_header(split, names, lines[split.lines_before_header])
    if split.width == len(names) + 1:
        has_trailing_delimiter = not any(row[-1].strip() for row in split.rows)
        names.insert(len(names) if has_trailing_delimiter else 0, "")
    return Dialect(
        delimiter=split.delimiter,
        decimal=decimal or _decimal_mark(split),
        names=tuple(names),
        lines_before_header=split.lines_before_header,
        header_lines=split.header_lines,
        backslash_escapes=escapes,
        is_padded=_is_padded(split, lines),
        longest_line=max(map(len, lines)),
    )


def _split(lines: list[str], delimiter: str, skip: int, escapes: bool) -> _Split:
    body = (
        [line.strip(" \r\n") + "\n" for line in lines[skip:]] if delimiter == " " else lines[skip:]
    )
    reader = csv.reader(
        body,
        delimiter=delimiter,
        skipinitialspace=delimiter == " ",
        escapechar="\\" if escapes else None,
    )
    records: list[list[str]] = []
    first = last = 0
    try:
        for record in reader:
            if "".join(record).strip("\t;, "):
                records.append(record)
                last = last or reader.line_num
            elif not records:
                first = reader.line_num
            if len(records) > SAMPLE_ROWS:
                break
    except csv.Error:  # an overlong field: not this delimiter, or a quote left open
        records = records or [["?"]]
    if not records:
        raise InputError("it is empty")
    return _Split(delimiter, records[0], records[1:], skip + first, last - first)


def _likeliest(splits: list[_Split]) -> _Split:
    for split in splits:
        if split.fits and len(split.header) > 1:
            return split
    for split in splits[:-1] or splits:
        header, width = len(split.header), split.width
        is_decimal_column = split.delimiter == "," and (header, width) == (1, 2)
        if not split.fits and width > 1:
            raise _mismatch(split)
        if header > 1 or (width > 1 and not is_decimal_column):
            return split
    if splits[-1].width > 2 and len(splits[-1].header) != 1:
        raise _mismatch(splits[-1])
    # One column, or one beside write.table's row names.
    has_row_names = splits[-1].width == 2 and all(row[0].isdigit() for row in splits[-1].rows)
    return splits[-1] if has_row_names else splits[min(1, len(splits) - 1)]


def _mismatch(split: _Split) -> InputError:
    return InputError(
        f"line {split.lines_before_header + 1} has {len(split.header)} fields, but the rows below "
        f"have {split.width}. The first line must name every column: remove any title or comment "
        "above the header, and quote cells that hold the delimiter"
    )


def _check_is_header(split: _Split, names: list[str], line: str) -> None:
    counts_columns = any(names == [str(j + first) for j in range(len(names))] for first in (0, 1))
    if all(map(_NUMBER.fullmatch, names)) and not counts_columns and '"' not in line:
        raise InputError(
            f"line {split.lines_before_header + 1} holds only numbers; add a header that names "
            "the columns, or quote the names if these are they"
        )


def _decimal_mark(split: _Split) -> str:
    """1,234 and 1.234 prove nothing, for either may be a thousand and more."""
    if split.delimiter == ",":
        return "."
    cells = (cell.strip() for row in split.rows for cell in row)
    proofs = Counter(
        number[1]
        for cell in cells
        if (number := _MARKED_NUMBER.fullmatch(cell)) and not _MAY_BE_THOUSANDS.fullmatch(cell)
    )
    return proofs.most_common(1)[0][0] if proofs else "," if split.delimiter == ";" else "."


def _is_padded(split: _Split, lines: list[str]) -> bool:
    if split.delimiter == " ":
        bare = (re.sub(r'"(?:[^"\\]|\\.)*"', "q", line.rstrip("\r\n")) for line in lines)
        return any(line != line.strip(" ") or "  " in line for line in bare)
    return any(name != name.strip() for name in split.header)
