"""The value of a variable of a formula. Only the functions named here can be called."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.numerics.c_functions import power
from rlogreg.rlang.formulas import arithmetic, factors
from rlogreg.rlang.formulas.syntax import (
    Call,
    Chain,
    Name,
    Node,
    Number,
    Prefix,
    Text,
    deparse,
    spell,
    walk,
)
from rlogreg.rlang.formulas.terms import MAX_COLUMNS, check_columns
from rlogreg.rlang.formulas.vectors import Labels, Matrix, Numbers, Value, Vector
from rlogreg.rlang.scaling import centres_and_scales

MAX_CELLS = 1_000_000_000
CONSTANTS = {
    "T": Numbers(np.array(1.0), "logical"),
    "F": Numbers(np.array(0.0), "logical"),
    "pi": Numbers(np.array(math.pi)),
}
"""As in R, a column of the same name comes first."""

_PARAMETERS = {
    **dict.fromkeys(("I", *arithmetic.FUNCTIONS, "as.factor"), ("x",)),
    "log": ("x", "base"),
    "factor": ("x", "levels", "labels"),
    "relevel": ("x", "ref"),
    "scale": ("x", "center", "scale"),
}
_POLYNOMIALS = ("poly", "polym")
_REMEDIES = {
    "offset": "a fit has no offset",
    "ordered": "use factor(), which gives treatment contrasts",
    "cbind": "give one row for each trial, and one column for each variable",
    "C": "use relevel() to choose the baseline of treatment contrasts",
}


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows by {columns:,} columns is past the limit of {MAX_CELLS:,} cells"
        )


def is_relabelling(node: Node) -> bool:
    """Whether a variable does nothing with its column but take the values as levels."""
    match node:
        case Call("I" | "factor" | "as.factor", ((_, inner),)):
            return is_relabelling(inner)
        case Call("relevel", ((None, inner), _)):
            return is_relabelling(inner)
    return isinstance(node, Name)


def _calls(*nodes: Node) -> Iterator[Call]:
    return (each for node in nodes for each in walk(node) if isinstance(each, Call))


def scale_calls(*nodes: Node) -> set[str]:
    """The names under which their centres and scales are stored."""
    return {deparse(call, exact=True) for call in _calls(*nodes) if call.function == "scale"}


def check_calls(*nodes: Node) -> None:
    """Refuse any function that is not ported, without the need for data."""
    for call in _calls(*nodes):
        if call.function not in ("c", *_POLYNOMIALS):
            _matched(call)


class Evaluator:
    """Learns the centres and scales, unless it is given them. Then the rows are new ones, and
    the order of levels is left for the stored levels to settle."""

    def __init__(
        self,
        column: Callable[[str], Vector],
        build: Arithmetic,
        scalings: dict[str, tuple[float, float]] | None = None,
    ) -> None:
        self._column = column
        self._build = build
        self._is_learning = scalings is None
        self._powers_made = 0
        self.scalings = scalings or {}

    def variable(self, node: Node) -> Value:
        if isinstance(node, Name):
            value: Value = self._column(node.name)
        else:
            try:
                with np.errstate(all="ignore"):
                    value = self._value(node)
            except InputError as error:
                raise InputError(f"in {deparse(node)}: {error}") from None
        if np.ndim(value.missing) == 0:
            raise InputError(f"{deparse(node)} is a constant, not a column of the data")
        return value

    def _value(self, node: Node) -> Value:
        match node:
            case Name(name):
                return self._column(name)
            case Number(value, kind):
                return Numbers(np.array(value), kind)
            case Text(text):
                return Labels(np.array(0), (text,), is_factor=False)
            case Prefix("(", operand):
                return self._value(operand)
            case Prefix(operator, operand):
                return arithmetic.prefix(operator, self._numbers(operand))
            case Chain(first, steps):
                result = self._vector(first)
                for operator, operand in steps:
                    result = self._infix(operator, result, operand)
                return result
            case Call(function):
                return self._polynomial(node) if function in _POLYNOMIALS else self._call(node)

    def _vector(self, node: Node) -> Vector:
        value = self._value(node)
        if isinstance(value, Matrix):
            raise InputError("a polynomial must be a term of its own; compute inside it instead")
        return value

    def _numbers(self, node: Node) -> Numbers:
        value = self._vector(node)
        if isinstance(value, Labels):
            raise InputError(f"{deparse(node)} is text or a factor, where numbers are needed")
        return value

    def _constant(self, node: Node) -> tuple[float, str]:
        number = self._numbers(node)
        if np.ndim(number.values) or number.missing:
            raise InputError(f"{deparse(node)} must be one number, TRUE or FALSE, not a column")
        return float(number.values), number.kind

    def _constants(self, node: Node) -> tuple[list[float] | list[str], str]:
        """One constant, or c() or a range of them, and their common type."""
        match node:
            case Chain(first, ((":", last),)):
                start, end = (self._constant(each)[0] for each in (first, last))
                if not (start.is_integer() and end.is_integer() and abs(start) + abs(end) < 2**31):
                    raise InputError("a range must run between integers")
                check_columns(int(abs(end - start)), "the range")
                step = 1 if end >= start else -1
                return list(map(float, range(int(start), int(end) + step, step))), "integer"
            case Call("c", arguments) if arguments and not any(key for key, _ in arguments):
                items = [item for _, item in arguments]
            case _:
                items = [node]
        if texts := [item.value for item in items if isinstance(item, Text)]:
            if len(texts) < len(items):
                raise InputError(f"{deparse(node)} mixes text and numbers; quote them all")
            return texts, "text"
        values, kinds = zip(*map(self._constant, items), strict=True)
        return list(values), max(kinds, key=["logical", "integer", "double"].index)

    def _texts(self, node: Node) -> list[str]:
        values, kind = self._constants(node)
        return [
            value if isinstance(value, str) else spell(value, kind, self._build) for value in values
        ]

    def _infix(self, operator: str, left: Vector, operand: Node) -> Numbers:
        if operator == ":":
            raise InputError("a range is ported only for levels and after %in%")
        if operator == "%in%":
            if isinstance(left, Labels):
                found = factors.among(left, self._texts(operand), self._build)
                return arithmetic.logical(~found.missing, False)
            values, kind = self._constants(operand)
            if kind == "text":
                raise InputError("numbers are compared with text; take the quotes away")
            return arithmetic.logical(np.isin(left.values, values), False)
        right = self._vector(operand)
        if isinstance(left, Numbers) and isinstance(right, Numbers):
            return arithmetic.infix(operator, left, right)
        if operator not in ("==", "!="):
            raise InputError(f"{operator} needs numbers; text and factors take ==, != and %in%")
        column, constant = (left, right) if np.ndim(left.missing) else (right, left)
        if isinstance(column, Numbers):
            raise InputError("numbers are compared with text; take the quotes away")
        if np.ndim(constant.missing) or constant.missing:
            raise InputError('text and factors can be compared only with a constant, such as "a"')
        wanted = factors.as_labels(constant, self._build).levels
        is_other = factors.among(column, wanted, self._build).missing
        return arithmetic.logical(is_other == (operator == "!="), column.missing)

    def _call(self, call: Call) -> Value:
        given = _matched(call)
        match call.function:
            case "I":
                return self._value(given["x"])
            case "factor" | "as.factor" | "relevel":
                return self._factor(call.function, given)
            case "scale":
                return self._scaled(deparse(call, exact=True), given)
            case "log" if "base" in given:
                base, _ = self._constant(given["base"])
                return arithmetic.logarithm(self._numbers(given["x"]), base)
        return arithmetic.function(call.function, self._numbers(given["x"]))

    def _factor(self, function: str, given: dict[str, Node]) -> Labels:
        value = self._vector(given["x"])
        x = factors.as_labels(value, self._build)
        if function == "relevel":
            return self._releveled(value, given.get("ref")) if self._is_learning else x
        if "levels" in given:
            levels = self._texts(given["levels"])
            if len(set(levels)) < len(levels):
                raise InputError("a level is given twice")
            x = factors.among(x, levels, self._build)
            return factors.relabelled(x, self._labels(given, x)) if "labels" in given else x
        if "labels" in given:
            raise InputError("give levels = c(...) too, so that new rows get the same labels")
        if not self._is_learning:
            return replace(x, is_factor=True)
        return x if function == "as.factor" and x.is_factor else factors.factor(x)

    def _labels(self, given: dict[str, Node], x: Labels) -> list[str]:
        labels = self._texts(given["labels"])
        if len(labels) == 1 < len(x.levels):
            return [f"{labels[0]}{number + 1}" for number in range(len(x.levels))]
        return labels

    def _releveled(self, x: Vector, ref: Node | None) -> Labels:
        if not (isinstance(x, Labels) and x.is_factor) or x.is_ordered:
            raise InputError("relevel() needs a factor that is not ordered; use factor() inside it")
        if not (isinstance(ref, Text) and ref.value in x.levels):
            raise InputError('ref must be one of the levels, in quotes, as in ref = "a"')
        return factors.with_levels(x, [ref.value, *(v for v in x.levels if v != ref.value)])

    def _scaled(self, name: str, given: dict[str, Node]) -> Numbers:
        x = self._numbers(given["x"])
        if np.ndim(x.values) == 0:
            raise InputError("scale() needs a column")
        if name not in self.scalings:
            if not self._is_learning:
                raise InputError("no centre and scale are stored")
            centre, scale = (
                self._constant(given[key]) if key in given else (1.0, "logical")
                for key in ("center", "scale")
            )
            self.scalings[name] = _scaling(x, centre, scale, self._build)
        shift, divisor = self.scalings[name]
        return arithmetic.computed((x.values - shift) / divisor, x)

    def _polynomial(self, call: Call) -> Matrix:
        options = {key: node for key, node in call.arguments if key}
        nodes = [node for key, node in call.arguments if not key]
        if len(options) + len(nodes) < len(call.arguments) or options.keys() - {"degree", "raw"}:
            raise InputError("name no arguments but degree and raw, each once")
        if "raw" not in options or not self._constant(options["raw"])[0]:
            raise InputError(
                "orthogonal polynomials are not ported; add raw = TRUE, here and in R, for powers"
            )
        columns = [self._numbers(node).values for node in nodes]
        degree = self._constant(options["degree"])[0] if "degree" in options else 1.0
        if call.function == "poly" and len(columns) == 2 and np.ndim(columns[1]) == 0:
            degree = float(columns.pop())
        if not columns or not all(map(np.ndim, columns)):
            raise InputError("give the columns first, and then degree = and raw = TRUE by name")
        if not (degree >= 1 and degree.is_integer()):
            raise InputError("the degree must be a whole number from 1 up")
        top = int(min(degree, MAX_COLUMNS + 1))
        self._powers_made += math.comb(top + len(columns), len(columns)) - 1
        check_columns(self._powers_made, "the formula")
        check_cells(len(columns[0]), self._powers_made)
        powers = [[power(x, float(k)) for k in range(1, top + 1)] for x in columns]
        products = {}
        for exponents in filter(any, _exponents(len(columns), top)):
            first, *others = (powers[i][k - 1] for i, k in enumerate(exponents) if k)
            products[".".join(map(str, exponents))] = math.prod(others, start=first)
        return Matrix(products)


def _exponents(count: int, most: int) -> Iterator[tuple[int, ...]]:
    """All with a sum up to `most`, the first varying fastest."""
    if count == 0:
        yield ()
        return
    for last in range(most + 1):
        yield from ((*others, last) for others in _exponents(count - 1, most - last))


def _scaling(
    x: Numbers, centre: tuple[float, str], scale: tuple[float, str], build: Arithmetic
) -> tuple[float, float]:
    """A number serves as it is. TRUE asks for R's own, and FALSE for none."""
    present = x.values[~x.missing][:, np.newaxis]
    if not len(present) or not np.isfinite(present).all():
        raise InputError("scale() needs finite values; drop the rows that are infinite")
    is_centred = centre == (1, "logical")
    shift, divisor = centre[0], scale[0] if scale[1] != "logical" else 1.0
    shifted = present - (0 if is_centred else shift)
    centres, scales = centres_and_scales(shifted, center=is_centred, arithmetic=build)
    if is_centred:
        shift = float(centres[0])
    if scale == (1, "logical"):
        divisor = float(scales[0])
    if not (math.isfinite(shift) and math.isfinite(divisor) and divisor):
        raise InputError(f"the centre is {shift:g} and the scale {divisor:g}; leave the term out")
    return shift, divisor


def _matched(call: Call) -> dict[str, Node]:
    """The arguments by parameter: the named ones first, and then the others in order."""
    if call.function not in _PARAMETERS:
        known = ", ".join(sorted([*_PARAMETERS, *_POLYNOMIALS], key=str.lower))
        remedy = f"compute it as a column of the data, or use one of {known}"
        raise InputError(f"{call.function}() is not ported: {_REMEDIES.get(call.function, remedy)}")
    parameters = _PARAMETERS[call.function]
    given = {key: node for key, node in call.arguments if key in parameters}
    unnamed = (node for key, node in call.arguments if key is None)
    given |= dict(zip([key for key in parameters if key not in given], unnamed, strict=False))
    if len(given) < len(call.arguments) or "x" not in given:
        raise InputError(
            f"only {call.function}({', '.join(parameters)}) is ported, with names written in full"
        )
    return {str(key): node for key, node in given.items()}
