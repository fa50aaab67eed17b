"""Blocks as Markdown and as one self-contained HTML page."""

from __future__ import annotations

import base64
import math
import re
from pathlib import Path

import jinja2

from rlogreg.auditing.reports.blocks import Block, Code, Heading, Items, Pages, Plot, Table, Text
from rlogreg.errors import printable

_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@")
_LIST_MARK = re.compile(r"^\s*(\d*)([-+.)])(?=\s|-|$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

# In points, what both A4 and Letter leave inside the template's margins.
_SHEET_WIDTH, _SHEET_HEIGHT = 510, 700
_LETTER_WIDTH, _LINE_HEIGHT = 0.53, 1.3  # in a wide font, as shares of its size
_FONT_SIZES = (10, 9.5, 9, 8.5, 8, 7.5, 7, 6.5)


def html(pages: Pages, verdict: str) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        printable=printable,
        base64=lambda text: base64.b64encode(text.encode()).decode(),
    )
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    fitting = (size for size in _FONT_SIZES if _height(pages.first, size) <= _SHEET_HEIGHT)
    return environment.from_string(template).render(
        pages=pages, verdict=verdict, first_page_size=next(fitting, _FONT_SIZES[-1])
    )


def _height(blocks: list[Block], size: float) -> float:
    """An estimate, in points. CSS cannot shrink text to fit a sheet."""

    def wrapped(text: str, share: float = 1.0) -> int:
        return math.ceil(len(text) * _LETTER_WIDTH * size / (share * _SHEET_WIDTH))

    def lines(block: Block) -> float:
        match block:
            case Text(text, "verdict"):
                return 1.15 * wrapped(text, 0.76) + 1.6
            case Text(text, "small"):
                return 0.85 * wrapped(text, 1.15) + 0.4
            case Text(text):
                return wrapped(text) + 0.4
            case Items(texts):
                return sum(wrapped(text, 0.96) for text in texts) + 0.4
            case Table(_, _, "sign-off"):
                return 4.5
            case Table(_, rows):
                return 1.7 + sum(max(1, wrapped(row[-1], 0.5)) + 0.2 for row in rows)
        return 1.9

    return sum(map(lines, blocks)) * _LINE_HEIGHT * size


def markdown(pages: Pages) -> str:
    return "\n\n".join(map(_as_markdown, [*pages.first, *pages.rest])) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _paragraph(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _escaped(text).lstrip())


def _as_markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Text(text, role):
            return f"**{_escaped(text)}**" if role == "verdict" else _paragraph(text)
        case Items(texts):
            return "\n".join(f"- {_paragraph(text)}" for text in texts)
        case Code(text):
            return f"    {printable(text)}"
        case Plot(file, caption, _):
            return f"![plot]({file})\n\n{_escaped(caption)}"
        case Table(header, rows):
            lines = [header, ["---"] * len(header), *rows]
            return "\n".join(f"| {' | '.join(map(_escaped, line))} |" for line in lines)
