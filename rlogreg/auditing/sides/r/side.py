"""The R side that is a live R, running a script under the harness."""

from __future__ import annotations

import codecs
import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path as FilePath
from typing import Any, Self

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.public_data import PUBLIC_DATA
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.auditing.sides import optim_failures, time_limits
from rlogreg.auditing.sides.interfaces import Code, Unrun
from rlogreg.auditing.sides.observation import FUNCTIONS, Observation, Path, Reading, j_lines
from rlogreg.auditing.sides.r.scripts import bundled_script, choose_script
from rlogreg.auditing.sides.seen_call import SeenCall
from rlogreg.auditing.sides.time_limits import SECONDS_PER_CELL_AND_FIT
from rlogreg.files.tables.dialect import line_number
from rlogreg.files.tables.opening import Table
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.parity import RError, RSession
from rlogreg.parity.r_build import probe
from rlogreg.rlang.conversion import to_python
from rlogreg.rlang.values import RValue

TIMEOUT = 30.0
_HEAD = 6  # single numbers at the start of a run


class LiveR:
    """A live R with the script loaded and its optim calls watched."""

    def __init__(
        self,
        script: str | PathLike[str] | None = None,
        timeout: float = TIMEOUT,
        *,
        try_out: bool = True,
    ) -> None:
        """A script that may suit only one table is not to be tried out on another."""
        self.script, self._timeout = choose_script(script), timeout
        self.takes_call = self.script.samefile(bundled_script())
        self.code = Code(self.script, {name: name for name in FUNCTIONS}, {})
        self.session = RSession()
        try:
            self.build = probe(self.session)
            self.session.source(FilePath(__file__).parent / "harness" / "main.R")
            self.session.timeout = timeout
            self.session.source(self.script)
            if try_out:
                self._try_out()
        except BaseException:
            self.session.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.session.close()

    def observe(self, case: Case, fits: int | None = None) -> Observation:
        self.session.timeout = time_limits.for_case(self._timeout, case, fits)
        arguments = case.X, case.y, case.Lambda, case.probe, case.is_one_vs_all
        imposed = [_for_r(case.call)] if self.takes_call and case.call != ORIGINAL else []
        try:
            reply = self.session.call_raw(".rlogreg_observe", *arguments, *imposed)
        except RError as error:
            raise RError(
                str(error).replace("calling .rlogreg_observe", f"testing {self.script.name}")
            ) from None
        return _as_observation(_parts(reply))

    def observe_original(self, case: Case, fits: int | None = None) -> Observation:
        with LiveR(bundled_script(), self._timeout, try_out=False) as original:
            return original.observe(case, fits)

    def unrun(self) -> list[Unrun]:
        return []  # nothing is traced yet

    def _try_out(self) -> None:
        """A script that fails on the plainest input is broken, not different."""
        X = np.array([[1.0, 4], [2, 1], [3, 5], [4, 2], [5, 6], [6, 2.5]])
        seen = self.observe(Case.of_data(X, np.array(list("abacbc"), object), 1.0))
        if seen.error and not seen.optim_failure:
            raise RError(f"R failed while testing {self.script.name}: {seen.error}")

    def public_data(self, name: str) -> tuple[Floats, Any]:
        read = _as_reading(self.session.call_raw(".rlogreg_public_data", *PUBLIC_DATA[name]))
        return read.X, read.y

    def read(
        self, table: Table, features: list[str], target: str, raw: RawRows | None = None
    ) -> Reading:
        def positions(names: Iterable[str]) -> Any:
            return np.array([table.position(name) + 1 for name in names], np.int64)

        frame = table.frame
        steps: dict[str, Any] = {"scale": raw.scale, "positive": raw.positive_name} if raw else {}
        if raw and raw.design:
            numeric = [name for name in frame.columns if frame[name].dtype.kind != "O"]
            columns, cells = positions(frame.columns), len(frame) * len(raw.design.columns)
            steps.update(formula=raw.design.r_formula(), names=np.array(frame.columns, object))
        else:
            numeric = features if frame[target].dtype.kind == "O" else [*features, target]
            columns, cells = positions([*features, target]), 0
        self.session.timeout = self._timeout + SECONDS_PER_CELL_AND_FIT * (frame.size + cells)
        arguments = str(table.path.absolute()), columns, positions(numeric), steps or None
        return _as_reading(self.session.call_raw(".rlogreg_read", *arguments, **_layout(table)))


def _for_r(call: OptimCall) -> dict[str, Any]:
    return {
        "method": call.method,
        "control": {name: np.ravel(value) for name, value in call.control.items()} or None,
        "start": np.ravel(0.0 if call.start is None else call.start),
        "gradient": call.gradient,
    }


def _layout(table: Table) -> dict[str, Any]:
    """What R is told about a file. It is told nothing of the cells."""
    if table.text is None:
        return {"name": table.options.name or ""}
    dialect = table.text.dialect
    return {
        "encoding": codecs.lookup(table.options.encoding).name.removesuffix("-sig"),
        "sep": dialect.syntax.delimiter.strip(" "),
        "escapes": dialect.syntax.escapes,
        "bare_times": dialect.syntax.has_bare_times,
        "dec": dialect.decimal,
        "skip": line_number(dialect.preamble, len(dialect.preamble)) - 1,
        "comments": np.array(["", *table.text.comments], object),
        "width": len(dialect.names),
        "padded": dialect.is_padded,
    }


def _parts(value: RValue) -> dict[str, RValue]:
    return dict(zip(value.attribute("names") or (), value.data, strict=True))


def _as_reading(reply: RValue) -> Reading:
    parts = _parts(reply)
    X, y = to_python(parts["X"]), to_python(parts["y"])
    if np.ndim(y) == 0:
        y = np.array([y], object if isinstance(y, str) else None)
    reading = Reading(
        X, y, is_positive=parts["is_positive"].data if "is_positive" in parts else None
    )
    if "rows" not in parts:
        return reading
    return reading._replace(
        names=tuple(parts["names"].data),
        rows=parts["rows"].data - 1,
        sorts_in_english=to_python(parts["sorts_in_english"]),
    )


def _as_observation(parts: dict[str, RValue]) -> Observation:
    error = parts.pop("error").data[0] if "error" in parts else ""
    settings = _as_seen_call(parts.pop("settings").data)
    paths = [_as_path(run.data) for run in parts.pop("runs").data]
    has_given_up = bool(paths) and math.isnan(paths[-1].code)
    if failure := optim_failures.of_r(error) if has_given_up else "":
        paths[-1] = paths[-1]._replace(failure=failure)
    values = {
        name: to_python(part) if "dim" in part.attributes else part.data
        for name, part in parts.items()
    }
    printed = values.pop("printed", [])
    if "theta" in values:
        values["J line"] = j_lines(printed)
        values.update(
            value=np.array([path.value for path in paths]),
            counts=np.array([path.counts for path in paths]).reshape(-1, 2),
            code=np.array([path.code for path in paths]),
        )
    return Observation(values, error, paths=tuple(paths), settings=settings, optim_failure=failure)


def _as_seen_call(distinct: list[RValue]) -> SeenCall | None:
    if not distinct:
        return None
    parts = _parts(distinct[-1])
    control = {name: tuple(part.data.tolist()) for name, part in _parts(parts["control"]).items()}
    return SeenCall(
        to_python(parts["method"]),
        tuple(parts["start"].data.tolist()),
        {name: values[0] if len(values) == 1 else values for name, values in control.items()},
        to_python(parts["gradient"]),
        to_python(parts["is_bounded"]),
        varies=len(distinct) > 1,
    )


def _as_path(flat: Floats) -> Path:
    """Each optim call arrives as one flat vector, which is quick to bring over."""
    head, body = flat[:_HEAD], flat[_HEAD:]
    parameters, evaluations, value, cost_calls, gradient_calls, code = head.tolist()
    n, calls = int(parameters), int(evaluations)
    par, kinds, points, results = np.split(body, np.cumsum([n, calls, calls * n]))
    costs, gradients = np.split(results, [calls - int(kinds.sum())])
    if len(gradients) % n:  # optim stopped at a gradient of the wrong length
        gradients = np.full(n * int(kinds.sum()), np.nan)
    counts = cost_calls, math.nan if math.isnan(gradient_calls) else gradient_calls
    points, gradients = points.reshape(calls, n), gradients.reshape(-1, n)
    return Path(kinds > 0, points, costs, gradients, par, value, counts, code)
