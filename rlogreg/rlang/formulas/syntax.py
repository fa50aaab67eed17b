"""The tree of an R expression, and its text as R deparses it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.rlang.spelling import spell_number

RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN"}
    | {"NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
)
ESCAPES = {"\\": "\\", "\n": "n", "\r": "r", "\t": "t"}
_WITHOUT_SPACES = frozenset({"^", ":", "/", "%%", "%/%"})


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Number:
    value: float
    kind: str
    """R's type: logical, integer or double."""
    digits: str = field(compare=False)
    """Text that R reads as this very value, which the 15 digits of a column's name may not be."""
    spelling: str = field(compare=False)
    """As in a column's name."""


@dataclass(frozen=True)
class Text:
    value: str


@dataclass(frozen=True)
class Prefix:
    """A sign, a negation, or "(" for a pair of parentheses."""

    operator: str
    operand: Node


@dataclass(frozen=True)
class Chain:
    """Operators of one precedence, taken from the left. It is flat, so a long sum is not deep."""

    first: Node
    steps: tuple[tuple[str, Node], ...]


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[tuple[str | None, Node], ...]


Node: TypeAlias = Name | Number | Text | Prefix | Chain | Call
DOT = Name(".")


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, from left to right."""
    yield node
    if isinstance(node, Prefix):
        yield from walk(node.operand)
    elif isinstance(node, Chain):
        yield from walk(node.first)
        for _, operand in node.steps:
            yield from walk(operand)
    elif isinstance(node, Call):
        for _, argument in node.arguments:
            yield from walk(argument)


def names_in(*nodes: Node) -> list[str]:
    found = (each.name for node in nodes for each in walk(node) if isinstance(each, Name))
    return list(dict.fromkeys(found))


def deparse(node: Node, *, exact: bool = False, dot: str = ".") -> str:
    """As in a column's name, or with `exact` numbers for R to read. `dot` replaces a dot."""

    def text(node: Node) -> str:
        match node:
            case Name(name):
                return dot if node == DOT else quote_name(name)
            case Number(digits=digits, spelling=spelling):
                return digits if exact else spelling
            case Text(value):
                return _quoted(value, '"')
            case Prefix(operator, operand):
                return operator + text(operand) + (")" if operator == "(" else "")
            case Chain(first, steps):
                return text(first) + "".join(_spaced(sign) + text(each) for sign, each in steps)
            case Call(function, arguments):
                parts = (
                    f"{quote_name(key)} = {text(each)}" if key else text(each)
                    for key, each in arguments
                )
                return f"{quote_name(function)}({', '.join(parts)})"

    return text(node)


def spell(value: float, kind: str, arithmetic: Arithmetic) -> str:
    """R's as.character."""
    if kind == "logical":
        return "TRUE" if value else "FALSE"
    return f"{value:.0f}" if kind == "integer" else spell_number(value, 0, arithmetic)


def _spaced(operator: str) -> str:
    return operator if operator in _WITHOUT_SPACES else f" {operator} "


def is_name_character(character: str) -> bool:
    """R takes the vowel signs of scripts such as Devanagari for letters, but not accents."""
    category = unicodedata.category(character)
    if category in ("Mn", "Mc"):
        return "VOWEL SIGN" in unicodedata.name(character) or not (
            unicodedata.combining(character) or character > "\u1fff"
        )
    return character in "._" or category.startswith(("L", "Nd", "Nl"))


def quote_name(name: str) -> str:
    if not name or re.fullmatch(r"\.\.(\.|[0-9]+)", name):
        raise InputError(f"R cannot have a column named {name!r} in a formula; rename it")
    is_plain = all(map(is_name_character, name)) and not re.match(r"_|\.?[0-9]", name)
    return name if is_plain and name not in RESERVED else _quoted(name, "`")


def _quoted(text: str, quote: str) -> str:
    escapes = {**ESCAPES, quote: quote}
    for character in text:
        if not (character.isprintable() or character in escapes or character == "\xa0"):
            raise InputError(
                f"{text[:60]!r} holds the invisible character {character!r}, which a formula "
                "cannot have; take it out"
            )
    return quote + "".join(f"\\{escapes[c]}" if c in escapes else c for c in text) + quote
