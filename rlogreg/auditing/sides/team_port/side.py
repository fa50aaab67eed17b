"""A team's port as the Python side of an audit. Nothing that the port does ends the audit."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from os import PathLike
from pathlib import Path as FilePath
from typing import Any, Self

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.auditing.sides import time_limits
from rlogreg.auditing.sides.interfaces import Code
from rlogreg.auditing.sides.observation import Observation, Path, Reading
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.team_port.failures import Failure
from rlogreg.auditing.sides.team_port.functions import COST, GRADIENT, ONE_VS_ALL, TRAIN
from rlogreg.auditing.sides.team_port.process import Ended, PortProcess, TimedOut
from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic

# After so many of a kind a function is left alone, or hundreds of cases would each wait for it.
_MOST_ENDINGS = {TimedOut: 2, Ended: 5}
_LEAST_SECONDS_TO_IMPORT = 10.0


class TeamPort:
    code: Code
    """Its helpers grow if a function imports one only when it is called."""

    def __init__(
        self,
        path: str | PathLike[str],
        timeout: float,
        renamed: dict[str, str] | None = None,
        arithmetic: Arithmetic = REFERENCE,
    ) -> None:
        self.arithmetic = arithmetic
        self._path, self._timeout, self._renamed = FilePath(path), timeout, dict(renamed or {})
        if not self._path.is_file():
            raise InputError(f"the port {self._path} is not a file")
        self.code = Code(self._path, {}, {})
        self._process: PortProcess | None = None
        self._held: dict[str, Any] = {}
        self._endings: Counter[tuple[str, type[Ended]]] = Counter()
        self._given_up: dict[str, str] = {}  # by action, so that the others keep their verdicts
        try:
            self._start()
        except Failure as failure:
            raise InputError(f"the port {self._path.name} cannot be audited: {failure}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process, self._held = None, {}

    def prepare(self, raw: RawRows, arithmetic: Arithmetic) -> Reading:
        return PortSide().prepare(raw, arithmetic)

    def observe(self, case: Case) -> Observation:
        """As in R, a call that fails does not keep the later ones from being made."""
        values: dict[str, Any] = {}
        errors, fit, y = [], Observation({}), case.target(0)
        for name, function in (("cost", COST), ("gradient", GRADIENT)):
            if name in case.direct_calls and function in self.code.functions:
                try:
                    values[name] = np.atleast_1d(self._ask(name, function, case, case.probe, y=y))
                except Failure as failure:
                    errors.append(str(failure))
        if case.is_fitted:
            try:
                fit = self._ask("fit", ONE_VS_ALL if case.is_one_vs_all else TRAIN, case)
            except Failure as failure:
                errors.append(str(failure))
        return replace(fit, values=values | fit.values, error=errors[0] if errors else fit.error)

    def cost(self, case: Case, y: Floats, theta: Floats) -> float:
        """NaN if the port fails."""
        try:
            return float(self._ask("cost", COST, case, theta, y=y))
        except Failure:
            return math.nan

    def gradient(self, case: Case, y: Floats, theta: Floats) -> Floats:
        """NaN if the port fails."""
        try:
            return np.asarray(self._ask("gradient", GRADIENT, case, theta, y=y))
        except Failure:
            return np.full(len(theta), np.nan)

    def trace(self, case: Case, k: int) -> Path:
        """That of rlogreg's optim, on the port's cost and gradient. It is empty if they fail."""
        try:
            path: Path = self._ask("trace", COST, case, k, self.arithmetic)
        except Failure as failure:
            rows, nothing = np.empty((0, len(case.probe))), np.empty(0)
            ending = nothing, math.nan, (math.nan, math.nan), math.nan, str(failure)
            return Path(np.empty(0, bool), rows, nothing, rows, *ending)
        return path

    def _start(self) -> PortProcess:
        path = self._path.resolve()
        process = self._process = PortProcess(path.parent)
        seconds = max(self._timeout, _LEAST_SECONDS_TO_IMPORT)
        try:
            self._answer(process.ask(seconds, {}, "load", (path, self._renamed)))
        except BaseException as error:
            self.close()
            if isinstance(error, Ended):
                raise Failure(f"importing it {error}") from None
            raise
        return process

    def _ask(
        self, action: str, function: str, case: Case, *arguments: Any, y: Floats | None = None
    ) -> Any:
        if action in self._given_up:
            raise Failure(self._given_up[action])
        try:
            process = self._process or self._start()
        except Failure as failure:
            self._given_up[action] = f"it could not be started again: {failure}"
            raise Failure(self._given_up[action]) from None
        seconds = time_limits.for_case(self._timeout, case)
        try:
            return self._answer(process.ask(seconds, self._news(case, y), action, arguments))
        except Ended as ending:
            self.close()
            reason = f"{self.code.functions.get(function, function)} {ending}"
            self._endings[action, type(ending)] += 1
            if (count := self._endings[action, type(ending)]) == _MOST_ENDINGS[type(ending)]:
                self._given_up[action] = f"{reason}; after {count} such calls it got no more"
            raise Failure(reason) from None

    def _news(self, case: Case, y: Floats | None) -> dict[str, Any]:
        """The process keeps the last case and the last y, so that each is sent only once."""
        news: dict[str, Any] = {}
        if case is not self._held.get("case"):
            self._held["case"], news["case"] = case, replace(case, raw=None)
        if y is not None and not np.array_equal(y, self._held.get("y", ())):
            self._held["y"] = news["y"] = y.copy()
        return news

    def _answer(self, reply: tuple[Any, Code | None]) -> Any:
        answer, code = reply
        # A process that was started again has yet to import some helpers.
        if code and len(code.helpers) >= len(self.code.helpers):
            self.code = code._replace(path=self._path)
        if isinstance(answer, Failure):
            raise answer
        return answer
