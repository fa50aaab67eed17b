"""A place in a report.json that may be damaged, whose value is checked as it is taken."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from rlogreg.auditing.judging.verdicts import VERDICTS
from rlogreg.auditing.reports.record import Counts, Number

_Value = TypeVar("_Value")


class DamageError(ValueError):
    pass


class Field(NamedTuple):
    value: Any
    path: str = ""

    def at(self, name: str, *default: Any) -> Field:
        table, path = self._of(dict, "an object"), f"{self.path}.{name}".lstrip(".")
        if name not in table and not default:
            raise DamageError(f"it has no field {path}")
        return Field(table.get(name, *default), path)

    def each(self) -> list[Field]:
        items = self._of(list, "a list")
        return [Field(item, f"{self.path}[{i}]") for i, item in enumerate(items)]

    def table(self, take: Callable[[Field], _Value]) -> dict[str, _Value]:
        return {name: take(self.at(name)) for name in self._of(dict, "an object")}

    def unless_null(self, take: Callable[[Field], _Value]) -> _Value | None:
        return None if self.value is None else take(self)

    def text(self) -> str:
        return self._of(str, "text")

    def texts(self) -> list[str]:
        return [item.text() for item in self.each()]

    def flag(self) -> bool:
        return self._of(bool, "true or false")

    def whole(self) -> int:
        return self._of(int, "a whole number")

    def counts(self) -> Counts:
        return self.table(Field.whole)

    def number(self) -> Number:
        self.require(
            type(self.value) in (int, float) or self.value in ("NaN", "Inf", "-Inf"), "a number"
        )
        number: Number = self.value
        return number

    def verdict(self) -> str:
        self.require(self.value in VERDICTS, "a verdict")
        return self.text()

    def sha256(self) -> str:
        self.require(bool(re.fullmatch("[0-9a-f]{64}", self.text())), "a SHA-256")
        return self.text()

    def require(self, holds: bool, wanted: str) -> None:
        if not holds:
            raise DamageError(
                f"{self.path:.100} must be {wanted}, not {json.dumps(self.value):.60}"
            )

    def _of(self, kind: type[_Value], wanted: str) -> _Value:
        self.require(type(self.value) is kind, wanted)
        value: _Value = self.value
        return value
