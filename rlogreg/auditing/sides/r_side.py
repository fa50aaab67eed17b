"""What an R script does with a case."""

from __future__ import annotations

import os
from importlib import resources
from os import PathLike
from pathlib import Path as FilePath
from typing import Any, Self

import numpy as np

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.sides.observation import Observation, Path
from rlogreg.errors import InputError
from rlogreg.files.tables.opening import Table
from rlogreg.parity import RError, RSession
from rlogreg.parity.r_build import probe
from rlogreg.rlang.conversion import to_python
from rlogreg.rlang.values import RValue

TIMEOUT = 30.0
_SECONDS_PER_CELL_AND_FIT = 1e-4  # some fifty times what R needs

PUBLIC_DATA = {  # R's package, its name there, and the target
    "iris": ("datasets", "iris", "Species"),
    "mtcars": ("datasets", "mtcars", "cyl"),
    "Pima": ("mlbench", "PimaIndiansDiabetes", "diabetes"),
    "Sonar": ("mlbench", "Sonar", "Class"),
    "Glass": ("mlbench", "Glass", "Type"),
    "Vehicle": ("mlbench", "Vehicle", "Class"),
    "Satellite": ("mlbench", "Satellite", "classes"),
    "spam": ("kernlab", "spam", "type"),
    "LetterRecognition": ("mlbench", "LetterRecognition", "lettr"),
    "Shuttle": ("mlbench", "Shuttle", "Class"),
}


def bundled_script() -> FilePath:
    """Installing moves reference_r into the package; in a checkout it lies beside it."""
    package = FilePath(str(resources.files("rlogreg")))
    home = package if (package / "reference_r").is_dir() else package.parent
    return home / "reference_r" / "logistic.R"


def choose_script(script: str | PathLike[str] | None = None) -> FilePath:
    """The given script, else RLOGREG_R_SCRIPT, else the project's own."""
    path = FilePath(script or os.environ.get("RLOGREG_R_SCRIPT") or bundled_script())
    if not path.is_file():
        raise InputError(f"there is no R script {path}; check --r-script and RLOGREG_R_SCRIPT")
    return path


class RSide:
    """A live R with the script loaded and its optim calls watched."""

    def __init__(self, script: str | PathLike[str] | None = None, timeout: float = TIMEOUT) -> None:
        self.script, self._timeout = choose_script(script), timeout
        self.session = RSession()
        try:
            self.build = probe(self.session)
            self.session.source(FilePath(__file__).with_name("harness.R"))
            self.session.timeout = timeout
            self.session.source(self.script)
            # A script that fails on the plainest input is broken, not different.
            X = np.array([[1.0, 4], [2, 1], [3, 5], [4, 2], [5, 6], [6, 2.5]])
            self.observe_or_raise(Case.of_data(X, np.array(list("abacbc"), object), 1.0))
        except BaseException:
            self.session.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.session.close()

    def observe(self, case: Case, fits: int | None = None) -> Observation:
        work = (case.X.size + 10 * len(case.X) + case.X.shape[1] ** 2) * (fits or case.fit_count)
        self.session.timeout = self._timeout + _SECONDS_PER_CELL_AND_FIT * work
        arguments = case.X, case.y, case.Lambda, case.probe, case.is_one_vs_all
        try:
            reply = self.session.call_raw(".rlogreg_observe", *arguments)
        except RError as error:
            raise RError(
                str(error).replace("calling .rlogreg_observe", f"testing {self.script.name}")
            ) from None
        return _as_observation(_parts(reply))

    def observe_or_raise(self, case: Case) -> Observation:
        seen = self.observe(case)
        if seen.error:
            raise RError(f"R failed while testing {self.script.name}: {seen.error}")
        return seen

    def public_data(self, name: str) -> tuple[Floats, Any]:
        return _as_data(self.session.call_raw(".rlogreg_public_data", *PUBLIC_DATA[name]))

    def read(self, table: Table, features: list[str], target: str) -> tuple[Floats, Any]:
        """The features and labels that R reads from the table's file."""
        names = list(table.frame.columns)
        places = dict(zip(names, table.positions or range(len(names)), strict=True))
        layout = {}
        if dialect := table.dialect:
            layout = {
                "sep": dialect.delimiter.strip(" "),
                "dec": dialect.decimal,
                "skip": dialect.lines_before_header + dialect.header_lines,
                "width": len(dialect.names),
                "padded": dialect.is_padded,
            }
        self.session.timeout = self._timeout + _SECONDS_PER_CELL_AND_FIT * table.frame.size
        columns = np.array([places[name] + 1 for name in features], np.int64)
        path = str(table.path.absolute())
        return _as_data(
            self.session.call_raw(".rlogreg_read", path, columns, places[target] + 1, **layout)
        )


def _parts(value: RValue) -> dict[str, RValue]:
    return dict(zip(value.attribute("names"), value.data, strict=True))


def _as_data(reply: RValue) -> tuple[Floats, Any]:
    X, y = map(to_python, reply.data)
    return X, np.array([y], object if isinstance(y, str) else None) if np.ndim(y) == 0 else y


def _as_observation(parts: dict[str, RValue]) -> Observation:
    error = parts.pop("error").data[0] if "error" in parts else ""
    settings = parts.pop("settings").data[0]
    runs = [run.data for run in parts.pop("runs").data]
    values = {
        name: to_python(part) if "dim" in part.attributes else part.data
        for name, part in parts.items()
    }
    printed = values.pop("printed", [])
    if "theta" not in values:
        return Observation(values, error)
    # Whatever else a script prints is its own affair.
    values["J line"] = [line for line in printed if line.startswith('[1] "J ')]
    heads = np.array([run[2:6] for run in runs]).reshape(-1, 4)
    values.update(value=heads[:, 0], counts=heads[:, 1:3], code=heads[:, 3])
    return Observation(values, error, tuple(map(_as_path, runs)), settings=settings)


def _as_path(run: Floats) -> Path:
    """Each optim call arrives as one flat vector, which is quick to bring over."""
    n, calls = int(run[0]), int(run[1])
    par, kinds, points, results = np.split(run[6:], np.cumsum([n, calls, calls * n]))
    costs, gradients = np.split(results, [calls - int(kinds.sum())])
    return Path(
        kinds > 0, points.reshape(calls, n), costs, gradients.reshape(-1, n), par, float(run[2])
    )
