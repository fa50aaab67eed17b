"""The algebra of a formula's right side: its variables, and its terms in R's order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from rlogreg.errors import InputError
from rlogreg.rlang.formulas.parsing import Formula
from rlogreg.rlang.formulas.syntax import (
    DOT,
    Call,
    Chain,
    Name,
    Node,
    Number,
    Prefix,
    deparse,
    walk,
)

MAX_COLUMNS = 20_000
MAX_PRODUCTS = 500_000
MAX_ORDER = 50
MAX_CALL_BYTES = 500  # R breaks a longer name into lines

_Term: TypeAlias = frozenset[int]
"""The positions of its variables."""
_Sum: TypeAlias = dict[_Term, None]
"""Terms in order, each once."""


@dataclass(frozen=True)
class Terms:
    response: Node | None
    variables: dict[str, Node]
    """By name, in R's order, with those that are only subtracted."""
    terms: tuple[tuple[str, ...], ...]
    has_intercept: bool

    @property
    def used(self) -> dict[str, Node]:
        """The variables that are in some term."""
        names = {name for term in self.terms for name in term}
        return {name: node for name, node in self.variables.items() if name in names}


def expand(formula: Formula, dot: Sequence[str]) -> Terms:
    """`dot` is the columns that a dot stands for."""
    if DOT.name in dot:
        raise InputError("a formula cannot tell the column named '.' from its own dot; rename it")
    algebra = _Algebra(dot)
    response = None if formula.left is None else algebra.position(formula.left)
    found = sorted(algebra.terms(formula.right, is_added=True), key=len)
    names = list(algebra.variables)
    if response is not None and any(response in term for term in found):
        raise InputError(f"the response {names[0]} is on the right of ~ too; take it out there")
    terms = tuple(tuple(names[i] for i in sorted(term)) for term in found)
    variables = dict(list(algebra.variables.items())[response is not None :])
    return Terms(formula.left, variables, terms, algebra.has_intercept)


def check_columns(count: int, what: str) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{what} makes more than the limit of {MAX_COLUMNS:,} columns; use fewer variables "
            "or levels, or a lower power"
        )


class _Algebra:
    def __init__(self, dot: Sequence[str]) -> None:
        self.variables: dict[str, Node] = {}
        self.has_intercept = True
        self._dot = dot
        self._positions: dict[Node, int] = {}
        self._look_alikes: dict[object, Node] = {}
        self._products = 0

    def position(self, node: Node) -> int:
        if node not in self._positions:
            name = deparse(node)
            if not isinstance(node, Name) and len(name.encode()) > MAX_CALL_BYTES:
                raise InputError(
                    f"{name[:40]}... is past the limit of {MAX_CALL_BYTES} bytes for one "
                    "variable; compute it as a column of the data"
                )
            for key in (node.name if isinstance(node, Name) else name, _outline(node)):
                self._refuse_look_alike(node, self._look_alikes.setdefault(key, node))
            self.variables[name] = node
            self._positions[node] = len(self._positions)
        return self._positions[node]

    @staticmethod
    def _refuse_look_alike(node: Node, earlier: Node) -> None:
        if node != earlier:
            raise InputError(
                f"R would take {deparse(earlier, exact=True)} and {deparse(node, exact=True)} for "
                "one variable; write them alike, or compute one as a column of the data"
            )

    def terms(self, node: Node, *, is_added: bool) -> _Sum:
        match node:
            case Name() if node == DOT:
                self._spend(len(self._dot))
                return _sum(frozenset([self.position(Name(name))]) for name in self._dot)
            case Name() | Call():
                return _sum([frozenset([self.position(node)])])
            case Number(value) if value in (0, 1):
                self.has_intercept = bool(value) == is_added
                return {}
            case Prefix("(" | "+", operand):
                return self.terms(operand, is_added=is_added)
            case Prefix("-", operand):
                self.terms(operand, is_added=not is_added)
                return {}
            case Chain(first, steps):
                found = self.terms(first, is_added=is_added)
                for operator, operand in steps:
                    found = self._step(found, operator, operand, is_added)
                    check_columns(len(found), "the formula")
                return found
        raise InputError(
            f"{deparse(node)[:60]} is not a term of a formula. Put arithmetic inside I(), and a "
            "column's name in backticks"
        )

    def _step(self, left: _Sum, operator: str, operand: Node, is_added: bool) -> _Sum:
        if operator == "^":
            return self._power(left, operand)
        if operator not in ("+", "-", ":", "*", "/", "%in%"):
            groups = "; random effects and conditioning are not ported" * (operator == "|")
            raise InputError(f"{operator} cannot join terms. To compute, put it inside I(){groups}")
        right = self.terms(operand, is_added=is_added != (operator == "-"))
        if operator == "+":
            left.update(right)
        elif operator == "-":
            for term in right:
                left.pop(term, None)
        elif operator == ":":
            return self._interactions(left, right)
        elif operator == "%in%":
            return self._interactions(left, self._whole(right))
        elif left:  # R makes nothing of 1 * x and 1 / x
            if operator == "*":
                return left | right | self._interactions(left, right)
            return left | self._interactions(self._whole(left), right)
        return left

    def _power(self, base: _Sum, exponent: Node) -> _Sum:
        if not (isinstance(exponent, Number) and 2 <= exponent.value < 2**31):
            raise InputError(
                f"^ crosses terms, and needs a number from 2 up, not {deparse(exponent)[:60]}. "
                "For a power of a column, use I()"
            )
        found = base
        for _ in range(int(exponent.value) - 1):
            found, before = self._interactions(base, found), found
            check_columns(len(found), "the formula")
            if list(found) == list(before):
                break
        return found

    def _interactions(self, left: _Sum, right: _Sum) -> _Sum:
        self._spend(len(left) * len(right))
        return _sum(_joined(a, b) for a in left for b in right)

    def _whole(self, terms: _Sum) -> _Sum:
        """One term with all their variables."""
        self._spend(len(terms))
        return _sum([_joined(frozenset(), *terms)])

    def _spend(self, products: int) -> None:
        self._products += products
        if self._products > MAX_PRODUCTS:
            raise InputError(
                f"expanding the formula takes more than the limit of {MAX_PRODUCTS:,} products of "
                "terms; use fewer variables, or a lower power"
            )


def _sum(terms: Iterable[_Term]) -> _Sum:
    return dict.fromkeys(terms)


def _joined(first: _Term, *others: _Term) -> _Term:
    term = first.union(*others)
    if len(term) > MAX_ORDER:
        raise InputError(f"an interaction is past the limit of {MAX_ORDER} variables")
    return term


def _outline(variable: Node) -> tuple[object, ...]:
    """All that R compares of two variables: not the names of arguments, nor a number's type."""

    def part(node: Node) -> object:
        match node:
            case Number(value):
                return value
            case Call(function, arguments):
                return function, len(arguments)
            case Chain(_, steps):
                return tuple(operator for operator, _ in steps)
            case Prefix(operator):
                return operator
        return node

    return tuple(map(part, walk(variable)))
