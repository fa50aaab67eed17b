"""All that an audit asks of the harness, as data that can be sent now, later or never."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.public_data import PUBLIC_DATA
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.errors import option
from rlogreg.files.tables.opening import Table
from rlogreg.files.tables.text.dialect import line_number
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.parity import r_build

HARNESS = Path(__file__).parent / "harness" / "main.R"


class Question(NamedTuple):
    entry: str
    """The harness's function."""
    arguments: Mapping[str, Any]
    case: Case | None = None
    topic: str = ""
    """What tells it from others of its entry that have no case."""

    @property
    def key(self) -> tuple[str, str, bytes]:
        """The same for two questions that R answers alike, within one audit."""
        if self.case is None:
            return self.entry, self.topic, b""
        return self.entry, _calls_in(self.case), replace(self.case, call=ORIGINAL).fingerprint()


def build() -> Question:
    return Question("build", {"code": r_build.PROBE.read_text()})


def load(script: str, original: str, renamed: Mapping[str, str]) -> Question:
    how = f"Give your own names with {option('r_function')}, as in CostFunction=cost_fn"
    files = {"path": script, "original_path": original}
    return Question("load", {**files, "renamed": dict(renamed) or None, "how_to_rename": how})


def observe(case: Case, *, takes_call: bool) -> Question:
    """Only rlogreg's own script takes the case's call of optim."""
    return Question("observe", {"case": {**_inputs(case), **_steps(case, takes_call)}}, case)


def observe_original(case: Case) -> Question:
    return observe(case, takes_call=True)._replace(entry="observe_original")


def observe_table(case: Case, *, takes_call: bool) -> Question:
    """R has its own X and y, from the table that it read last."""
    return Question("observe_table", {"case": _steps(case, takes_call)}, topic=_calls_in(case))


def unrun() -> Question:
    return Question("unrun", {})


def inputs() -> Question:
    return Question("inputs", {})


def public_data(name: str) -> Question:
    arguments = dict(zip(("package", "name", "target"), PUBLIC_DATA[name], strict=True))
    return Question("public_data", arguments, topic=name)


def read(
    path: str, table: Table, features: list[str], target: str, raw: RawRows | None
) -> Question:
    """`path` is where R finds the table's file."""

    def positions(names: Iterable[str]) -> Any:
        return np.array([table.position(name) + 1 for name in names], np.int64)

    frame = table.frame
    steps: dict[str, Any] = {"scale": raw.scale, "positive": raw.positive_name} if raw else {}
    if raw and raw.design:
        numeric = [name for name in frame.columns if frame[name].dtype.kind != "O"]
        names, steps["formula"] = list(frame.columns), raw.design.r_formula()
    else:
        numeric = features if frame[target].dtype.kind == "O" else [*features, target]
        names = [*features, target]
    columns = {
        "columns": positions(names),
        "labels": np.array(names, object),
        "numeric": positions(numeric),
    }
    arguments = {"path": path, **columns, "steps": steps or None, **_layout(table)}
    return Question("read", arguments, topic=steps.get("positive") or "")


def _calls_in(case: Case) -> str:
    fit = "one-vs-all" if case.is_one_vs_all else "single"
    return " ".join([*case.direct_calls, *([fit] if case.is_fitted else [])])


def _inputs(case: Case) -> dict[str, Any]:
    features = np.array(case.features, object) if case.features else None
    return {"X": case.typed_X, "features": features, "y": case.y}


def _steps(case: Case, takes_call: bool) -> dict[str, Any]:
    return {
        "form": case.form,
        "Lambda": case.Lambda,
        "probe": case.probe,
        "is_one_vs_all": case.is_one_vs_all,
        "direct_calls": case.direct_calls or None,
        "is_fitted": case.is_fitted,
        "call": _for_r(case.call) if takes_call and case.call != ORIGINAL else None,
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
