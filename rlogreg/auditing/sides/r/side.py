"""The R side that is a live R, running a script under the harness."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.departures import plain_case
from rlogreg.auditing.cases.public_data import PUBLIC_DATA
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.auditing.sides import time_limits
from rlogreg.auditing.sides.interfaces import Unrun
from rlogreg.auditing.sides.observation import Observation, Reading
from rlogreg.auditing.sides.r import replies
from rlogreg.auditing.sides.r.scripts import bundled_script, choose_script
from rlogreg.auditing.sides.time_limits import SECONDS_PER_CELL_AND_FIT
from rlogreg.errors import option
from rlogreg.files.tables.dialect import line_number
from rlogreg.files.tables.opening import Table
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.parity import RError, RSession
from rlogreg.parity.r_build import probe
from rlogreg.rlang.conversion import to_python
from rlogreg.rlang.values import RValue

TIMEOUT = 30.0
HARNESS = Path(__file__).parent / "harness" / "main.R"


class LiveR:
    """A live R with the script loaded, its branches traced and its optim calls watched."""

    def __init__(
        self,
        script: str | PathLike[str] | None = None,
        timeout: float = TIMEOUT,
        *,
        try_out: bool = True,
        renamed: Mapping[str, str] | None = None,
    ) -> None:
        """A script that may suit only one table is not to be tried out on another. `renamed` has
        its own names for the functions."""
        self.script, self._timeout = choose_script(script), timeout
        self.takes_call = self.script.samefile(bundled_script())
        self.session = RSession()
        try:
            self.build = probe(self.session)
            self.session.source(HARNESS)
            self._load(dict(renamed or {}))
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
        return replies.as_observation(self._observe(case, fits))

    def observe_original(self, case: Case, fits: int | None = None) -> Observation:
        timeout = time_limits.for_case(self._timeout, case, fits)
        reply = self._ask("observe_original", "testing the original of", timeout, _as_data(case))
        return replies.as_observation(reply)

    def unrun(self) -> list[Unrun]:
        return replies.as_unrun(self._ask("unrun", "tracing", max(self._timeout, TIMEOUT)))

    def _ask(self, entry: str, doing: str, timeout: float, *arguments: Any) -> RValue:
        self.session.timeout = timeout
        try:
            return self.session.call_raw(f".rlogreg_{entry}", *arguments)
        except RError as error:
            told = str(error).replace(f"calling .rlogreg_{entry}", f"{doing} {self.script.name}")
            raise RError(told) from None

    def _load(self, renamed: dict[str, str]) -> None:
        how = f"Say which is which with {option('r_function').removesuffix('=')}"
        paths = str(self.script.absolute()), str(bundled_script())
        reply = self._ask("load", "running", self._timeout, *paths, renamed or None, how)
        self.code = replies.as_code(reply, self.script)

    def _observe(self, case: Case, fits: int | None = None) -> RValue:
        timeout = time_limits.for_case(self._timeout, case, fits)
        as_called = case if self.takes_call else replace(case, call=ORIGINAL)
        reply = self._ask("observe", "testing", timeout, _as_data(as_called))
        if code := replies.parts_of(reply).get("code"):  # a function has sourced a file
            self.code = replies.as_code(code, self.script)
        return reply

    def _try_out(self) -> None:
        """A script that fails on plain input is broken, not different, unless it means to."""
        is_one_vs_all = "OneVsAllFunction" in self.code.functions
        reply = self._observe(plain_case(ORIGINAL, is_one_vs_all=is_one_vs_all))
        seen = replies.as_observation(reply)
        if (
            seen.error
            and not seen.optim_failure
            and to_python(replies.parts_of(reply)["is_broken"])
        ):
            raise RError(f"R failed while testing {self.script.name}: {seen.error}")
        self.session.call_raw(".rlogreg_forget_runs")  # nothing was compared

    def public_data(self, name: str) -> tuple[Floats, Any]:
        read = replies.as_reading(self.session.call_raw(".rlogreg_public_data", *PUBLIC_DATA[name]))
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
            names, cells = list(frame.columns), len(frame) * len(raw.design.columns)
            steps["formula"] = raw.design.r_formula()
        else:
            numeric = features if frame[target].dtype.kind == "O" else [*features, target]
            names, cells = [*features, target], 0
        self.session.timeout = self._timeout + SECONDS_PER_CELL_AND_FIT * (frame.size + cells)
        columns = positions(names), np.array(names, object), positions(numeric)
        arguments = str(table.path.absolute()), *columns, steps or None
        reply = self.session.call_raw(".rlogreg_read", *arguments, **_layout(table))
        return replies.as_reading(reply)


def _as_data(case: Case) -> dict[str, Any]:
    return {
        "X": case.typed_X,
        "features": np.array(case.features, object) if case.features else None,
        "form": case.form,
        "y": case.y,
        "Lambda": case.Lambda,
        "probe": case.probe,
        "is_one_vs_all": case.is_one_vs_all,
        "direct_calls": case.direct_calls or None,
        "is_fitted": case.is_fitted,
        "call": None if case.call == ORIGINAL else _for_r(case.call),
    }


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
        "header": np.array(dialect.names, object),
        "padded": dialect.is_padded,
    }
