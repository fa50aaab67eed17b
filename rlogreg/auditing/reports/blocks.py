"""The pieces that a report is made of. All their text is plain, never markup."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Heading(NamedTuple):
    text: str
    level: int = 2


class Text(NamedTuple):
    text: str
    role: Literal["", "verdict", "small"] = ""


class Items(NamedTuple):
    texts: list[str]


class Code(NamedTuple):
    text: str


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    role: Literal["", "sign-off"] = ""


class Plot(NamedTuple):
    file: str
    caption: str
    svg: str


Block = Heading | Text | Items | Code | Table | Plot


class Pages(NamedTuple):
    first: list[Block]
    """It stands alone, and is printed on one sheet."""
    rest: list[Block]
