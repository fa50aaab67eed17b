"""A formula's text to a tree, with R's precedence."""

from __future__ import annotations

import math
import re
from typing import NamedTuple, NoReturn

import numpy as np

from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.rlang.formulas import syntax
from rlogreg.rlang.formulas.syntax import Call, Chain, Name, Node, Number, Prefix, Text
from rlogreg.rlang.number_reading import TEXT
from rlogreg.rlang.texts import Texts

MAX_LENGTH = 200_000
MAX_DEPTH = 40

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SPECIAL, _COLON, _SIGN, _POWER = range(10)
_INFIX = {
    "|": _OR,
    "&": _AND,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _COMPARISON),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/", _PRODUCT),
    **dict.fromkeys(("%in%", "%%", "%/%"), _SPECIAL),
    ":": _COLON,
    "^": _POWER,
}
_PREFIX = {"!": _NOT, "+": _SIGN, "-": _SIGN}
_CONSTANTS = {
    "TRUE": Number(1.0, "logical", "TRUE", "TRUE"),
    "FALSE": Number(0.0, "logical", "FALSE", "FALSE"),
    "Inf": Number(math.inf, "double", "Inf", "Inf"),
}
_REMEDIES = {
    "$": "name the column alone, without its table",
    "<-": "to compare with a negative number, put a space after <",
    "::": "name the function alone, without its package",
    "&&": "use &",
    "||": "use |",
    "=": "to compare, use ==",
}
_UNESCAPED = {letter: character for character, letter in syntax.ESCAPES.items()} | {
    quote: quote for quote in "\"'`"
}
_TOKEN = re.compile(
    r"""(?P<number>(?:0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?)
      | (?P<quoted>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)
      | (?P<sign><-|->|&&|\|\||::|\*\*|[=!<>]=|%[^%\s]*%|[\x00-\x2d/:-@\[-`{-\x7f])
      | (?P<name>[^\x00-\x2d/:-@\[-^`{-\x7f]+)""",
    re.VERBOSE | re.DOTALL,
)


class Formula(NamedTuple):
    left: Node | None
    right: Node


class _Token(NamedTuple):
    kind: str
    text: str
    at: int


def parse(text: str, arithmetic: Arithmetic = REFERENCE) -> Formula:
    if not isinstance(text, str):
        raise InputError(f'the formula must be text, such as "y ~ x", not {text!r:.60}')
    if len(text) > MAX_LENGTH:
        raise InputError(f"the formula is past the limit of {MAX_LENGTH:,} characters")
    return _Parser(text, arithmetic).formula()


def read_number(text: str, arithmetic: Arithmetic) -> float | None:
    """The number that R reads in this text, if there is one."""
    out = np.empty(1)
    kind, _ = Texts.of([text.encode(errors="replace").decode()]).read_numbers(".", out, arithmetic)
    return None if kind == TEXT or math.isnan(out[0]) else float(out[0])


class _Parser:
    def __init__(self, text: str, arithmetic: Arithmetic) -> None:
        self._text = text
        self._arithmetic = arithmetic
        found = (_Token(str(m.lastgroup), m[0], m.start()) for m in _TOKEN.finditer(text))
        tokens = [token for token in found if token.text not in " \t\r\n"]
        self._ahead = [_Token("end", "", len(text)), *reversed(tokens)]

    def formula(self) -> Formula:
        if all(token.text != "~" for token in self._ahead):
            raise InputError(
                f'the formula {self._text[:60]!r} has no ~; write "y ~ x", or "~ x" for no response'
            )
        left = None if self._next() == "~" else self._expression(_OR, 0)
        self._expect("~")
        right = self._expression(_OR, 0)
        self._expect("")
        return Formula(left, right)

    def _next(self) -> str:
        return "^" if self._ahead[-1].text == "**" else self._ahead[-1].text

    def _take(self) -> str:
        text = self._next()
        self._ahead.pop()
        return text

    def _expect(self, text: str) -> None:
        if self._next() != text:
            self._refuse(self._ahead[-1], f"expected {text!r}" if text in (")", "~") else "")
        self._take()

    def _refuse(self, token: _Token, remedy: str = "") -> NoReturn:
        if token.kind == "end":
            raise InputError(f"the formula ends too soon, after {self._text[-30:]!r}")
        remedy = _REMEDIES.get(token.text, remedy) or (
            "this quote is not closed"
            if token.text in "\"'`"
            else "put a name with spaces or signs in backticks, as in `a b`"
        )
        raise InputError(
            f"the formula cannot have {token.text[:40]!r} at character {token.at + 1}: {remedy}"
        )

    def _expression(self, weakest: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise InputError(f"the formula is nested past the limit of {MAX_DEPTH} levels")
        node = self._operand(depth + 1)
        while (level := _INFIX.get(self._next(), -1)) >= weakest:
            steps: list[tuple[str, Node]] = []
            while _INFIX.get(self._next()) == level:
                if steps and level == _COMPARISON:
                    self._refuse(self._ahead[-1], "join two comparisons with &")
                right_level = level if level == _POWER else level + 1
                steps.append((self._take(), self._expression(right_level, depth + 1)))
            node = Chain(node, tuple(steps))
        return node

    def _operand(self, depth: int) -> Node:
        token = self._ahead.pop()
        if token.text in _PREFIX:
            return Prefix(token.text, self._expression(_PREFIX[token.text], depth))
        if token.text == "(":
            inner = self._expression(_OR, depth)
            self._expect(")")
            return Prefix("(", inner)
        if token.kind == "number":
            return self._number(token)
        if token.kind == "quoted" and token.text[0] != "`":
            return Text(self._unquoted(token))
        if token.text in _CONSTANTS:
            return _CONSTANTS[token.text]
        name = self._name(token)
        return Call(name, self._arguments(depth)) if self._next() == "(" else Name(name)

    def _arguments(self, depth: int) -> tuple[tuple[str | None, Node], ...]:
        self._expect("(")
        arguments: list[tuple[str | None, Node]] = []
        while self._next() != ")":
            if arguments:
                self._expect(",")
            key = None
            if self._next() and self._ahead[-2].text == "=":
                key = self._name(self._ahead.pop())
                self._take()
            arguments.append((key, self._expression(_OR, depth)))
        self._take()
        return tuple(arguments)

    def _name(self, token: _Token) -> str:
        if token.kind == "quoted":
            return self._unquoted(token)
        if token.text in syntax.RESERVED:
            self._refuse(token, "R reserves this word; a column of that name needs backticks")
        if token.text in (*_INFIX, ")", ",", "~"):
            self._refuse(token, "expected a name, a number or a call")
        if token.kind != "name" or syntax.quote_name(token.text) != token.text:
            self._refuse(token)
        return token.text

    def _unquoted(self, token: _Token) -> str:
        def unescaped(found: re.Match[str]) -> str:
            if found[1] not in _UNESCAPED:
                self._refuse(token, f"write the character itself in place of {found[0]!r}")
            return _UNESCAPED[found[1]]

        return re.sub(r"(?s)\\(.)", unescaped, token.text[1:-1])

    def _number(self, token: _Token) -> Number:
        digits = token.text.removesuffix("L")
        is_exact = digits.isdecimal() and len(digits) < 16
        value = float(digits) if is_exact else read_number(digits, self._arithmetic)
        assert value is not None
        if digits == token.text:
            return Number(value, "double", digits, syntax.spell(value, "double", self._arithmetic))
        if not (value.is_integer() and value < 2**31):
            self._refuse(token, "this is no integer, so leave out the L")
        return Number(value, "integer", f"{value:.0f}L", f"{value:.0f}")
