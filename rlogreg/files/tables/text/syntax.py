"""Cut text into cells: under either of R's ways to write a quote inside quotes.

This reads a file's first lines, and rewrites the rows that the compiled reader would get wrong.
"""

from __future__ import annotations

import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rlogreg.rlang import cutting

_CELLS_AHEAD = 3
_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+)?(?![^ \t\r\n])"


@dataclass(frozen=True)
class Syntax:
    delimiter: str
    """A space stands for any run of spaces and tabs."""
    escapes: bool
    """write.table puts a backslash before a quote, where write.csv doubles it. Neither marks
    a backslash, so no other one means anything."""
    has_bare_times: bool = False
    """write.table does not quote a time, though it puts a space after the date."""

    @classmethod
    def of(cls, text: str, delimiter: str) -> Self:
        """The one that leaves fewer quotes unexplained, and no more cells than names."""
        syntax = cls(delimiter, False)
        if '\\"' in text:
            syntax = min(cls.both(delimiter), key=lambda syntax: syntax.stray_quotes(text))
        if delimiter == " " and text.startswith('"') and ":" in text:
            header, *rows = (
                syntax.cells(line[1]) for line in itertools.islice(syntax.lines(text), 50)
            )
            names = len(header) + bool(rows and rows[0][:1] == ['"1"'])
            long_rows = (" ".join(row) for row in rows if len(row) > names)
            has_times = any(re.search(_TIME, re.sub(syntax._quoted, "", row)) for row in long_rows)
            return replace(syntax, has_bare_times=has_times)
        return syntax

    @classmethod
    def both(cls, delimiter: str) -> tuple[Self, Self]:
        """The likelier way with quotes comes first."""
        return cls(delimiter, delimiter == " "), cls(delimiter, delimiter != " ")

    def is_tidy(self, rows: bytes) -> bool:
        """Whether these are just cells and delimiters, with no padding, comment or stray quote,
        and no text that ends in a backslash. This is far faster than cutting them up."""
        return bool(
            cutting.is_tidy(np.frombuffer(rows, np.uint8), ord(self.delimiter), self.escapes)
        )

    def stray_quotes(self, text: str) -> int:
        return 0 if self.is_tidy(text.encode()) else re.sub(self._quoted, "", text).count('"')

    def split(self, text: str) -> Iterator[tuple[str, list[str], list[str]]]:
        """Each line with its end, and its cells with and without quotes, less any comment."""
        if not self.has_bare_times and self.is_tidy(text.encode()):
            parts = (text.replace('\\"', '""') if self.escapes else text).split('"')
            inside = "".join(parts[1::2])
            if "\n" not in inside and "\r" not in inside:
                return _split_tidy(text, parts, self.delimiter)
        lines = ((line[0], self.uncommented(self.cells(line[1]))) for line in self.lines(text))
        return ((line, written, list(map(self.unquote, written))) for line, written in lines)

    @cached_property
    def _between(self) -> str:
        return " \t" if self.delimiter == " " else re.escape(self.delimiter)

    @cached_property
    def _quoted(self) -> str:
        edge = rf"{self._between}\r\n"
        opening, closing = rf'"(?<![^{edge} ]")[^"]*+', rf'"(?= *(?![^{edge}]))'
        if not self.escapes:
            return rf'{opening}(?:""[^"]*+)*+{closing}'
        # Text may end in a backslash. The closing quote is the one after which the next cells fit.
        cell, following = rf'{opening}(?:(?<=\\)"[^"]*+)*{closing}', '"'
        for _ in range(_CELLS_AHEAD):
            following = rf'{cell}(?=[^"]*+(?:\Z|(?<=[{edge}]){following}))'
        return following

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        part = rf'(?:[^"{self._between}]++|{self._quoted}|")'
        if self.delimiter != " ":
            return re.compile(f"({part}*+){self._between}")
        return re.compile(f"{_TIME}|{part}++" if self.has_bare_times else f"{part}++")

    def lines(self, text: str) -> Iterator[re.Match[str]]:
        """Group 1 lacks the line's end. A line break inside quotes ends no line."""
        return re.finditer(rf'(?!\Z)((?:[^"\r\n]++|{self._quoted}|")*+)(?:\r\n?|\n|\Z)', text)

    def cells(self, line: str) -> list[str]:
        """As written, with their quotes."""
        if self.delimiter != " " and '"' not in line:
            return line.split(self.delimiter)
        return self._cell.findall(line + self.delimiter)

    def unquote(self, cell: str) -> str:
        if not is_quoted(cell):
            return cell
        return cell.strip(" ")[1:-1].replace('\\"' if self.escapes else '""', '"')

    def uncommented(self, cells: list[str], width: int | None = None) -> list[str]:
        """As for read.table, # starts a comment among spaces. But a word like #1 is a cell,
        unless the line then lacks the table's `width`."""
        if self.delimiter == " ":
            for j, cell in enumerate(cells):
                if cell[0] == "#" and (not cell.strip("#") or width not in (None, len(cells))):
                    return cells[:j]
        return cells

    def standard(self, cells: list[str]) -> str:
        """A line as the compiled reader takes it."""
        return self.delimiter.join(
            '"' + self.unquote(cell).replace('"', '""') + '"'
            if is_quoted(cell) or self.delimiter in cell
            else cell
            for cell in cells
        )

    def standard_at_once(self, text: str, is_padded: bool) -> str | None:
        """All lines as `standard` gives them, if padding and bare times are all that is untidy."""
        if "\0" in text or "\1" in text or (self.has_bare_times and not is_padded):
            return None
        if is_padded:
            # Quotes are paired blindly here, which was right if the result is tidy.
            parts = (text.replace('\\"', "\0") if self.escapes else text).split('"')
            parts[::2] = self._unpadded('"'.join(parts[::2])).split('"')
            text = '"'.join(parts).replace("\0", '\\"').replace("\1", '"')
        if not self.is_tidy(text.encode()):
            return None
        return text.replace('\\"', '""') if self.escapes else text

    def _unpadded(self, text: str) -> str:
        """Here a quote stands for a whole quoted cell, and \\1 for a new quote."""
        if self.delimiter != " ":
            inner = rf"[^{self._between}\r\n]"
            return re.sub(rf' (?:(?<!{inner} ) *(?=")|(?<=" ) *(?!{inner}))', "", text)
        if self.has_bare_times:
            text = "\1".join(re.split(rf"(?<![^ \t\r\n])({_TIME})", text))
        text = text.replace("\t", " ")
        while "  " in text:
            text = text.replace("  ", " ")
        for end in "\r\n":
            text = text.replace(f" {end}", end).replace(f"{end} ", end)
        return text.strip(" ")

    def open_quote(self, text: str) -> int | None:
        """Where a cell begins with a quote and does not end with one."""
        if self.is_tidy(text.encode()):
            return None
        quotes = re.finditer(rf'{self._quoted}|("(?<![^{self._between}\r\n]"))', text)
        return next((quote.start() for quote in quotes if quote[1]), None)


def _split_tidy(
    text: str, parts: list[str], delimiter: str
) -> Iterator[tuple[str, list[str], list[str]]]:
    """All lines at once, from the `parts` between quotes. No sample holds a zero of its own."""
    parts[::2] = '"'.join(parts[::2]).replace(delimiter, "\0").split('"')
    marked = '"'.join(parts)
    for line, written in zip(io.StringIO(text, ""), io.StringIO(marked, None), strict=True):
        written = written.rstrip("\n")
        cells = written.split("\0")
        if '""' in written:
            yield line, cells, [c[1:-1].replace('""', '"') if '"' in c else c for c in cells]
        else:
            yield line, cells, written.replace('"', "").split("\0")


def is_quoted(cell: str) -> bool:
    bare = cell.strip(" ")
    return len(bare) > 1 and bare[0] == bare[-1] == '"'
