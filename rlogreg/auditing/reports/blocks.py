"""The pieces that a report is made of. All their text is plain, never markup."""

from __future__ import annotations

from typing import NamedTuple


class Heading(NamedTuple):
    text: str
    level: int = 2


class Text(NamedTuple):
    text: str
    is_verdict: bool = False


class Code(NamedTuple):
    text: str


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class Plot(NamedTuple):
    file: str
    caption: str
    svg: str


Block = Heading | Text | Code | Table | Plot
