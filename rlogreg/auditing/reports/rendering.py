"""Blocks as Markdown and as one self-contained HTML page."""

from __future__ import annotations

import base64
import re
from pathlib import Path

import jinja2

from rlogreg.auditing.reports.blocks import Block, Code, Heading, Plot, Table, Text
from rlogreg.errors import printable

_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def html(blocks: list[Block], verdict: str) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    environment.filters.update(
        kind=lambda block: type(block).__name__,
        printable=printable,
        base64=lambda text: base64.b64encode(text.encode()).decode(),
    )
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(blocks=blocks, verdict=verdict)


def markdown(blocks: list[Block]) -> str:
    return "\n\n".join(map(_as_markdown, blocks)) + "\n"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _as_markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escaped(text)}"
        case Text(text, is_verdict):
            return f"**{_escaped(text)}**" if is_verdict else _escaped(text)
        case Code(text):
            return f"    {printable(text)}"
        case Plot(file, caption, _):
            return f"![plot]({file})\n\n{_escaped(caption)}"
        case Table(header, rows):
            lines = [header, ["---"] * len(header), *rows]
            return "\n".join(f"| {' | '.join(map(_escaped, line))} |" for line in lines)
