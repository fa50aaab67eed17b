"""An audit's options: whether they go together, and the command that they amount to."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.auditing.cases import calls
from rlogreg.auditing.sides.observation import FUNCTIONS
from rlogreg.errors import InputError, listing
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.options import TableOptions
from rlogreg.model import labels
from rlogreg.model.inputs import as_lambda
from rlogreg.model.optim_call import OptimCall
from rlogreg.numerics.arithmetic.builds import Arithmetic, named
from rlogreg.numerics.optimisers.call import Method

EXAMPLES = 450
_MOST_EXAMPLES = 1_000_000
_FILES = ("data", "r_script", "port", "against", "config", "record", "recorded")
_AS_GIVEN = ("Lambda", "positive", "examples", "seed", "public_data", "timeout")
_READING = ("decimal", "header", "encoding", "name")


@dataclass(frozen=True)
class Options:
    data: Path | None
    reading: TableOptions
    analysis: Analysis
    Lambda: Any
    positive: Any
    call: OptimCall
    arithmetic: Arithmetic | None
    """None for the one that R turns out to have. It is no part of what R is asked."""
    r_script: Path | None
    r_function: Mapping[str, str]
    port: Path | None
    against: Path | None
    config: Path | None
    record: Path | None
    recorded: Path | None
    examples: int | None
    seed: int
    public_data: bool
    timeout: float

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Options:
        """From all the arguments of `audit`."""
        if not isinstance(scale := given["scale"], bool | np.bool_):
            raise InputError(f"scale must be True or False, not {scale!r:.60}")
        chosen = given["features"] or (), given["drop"] or ()
        plain = {name: given[name] for name in _AS_GIVEN}
        plain |= {name: None if given[name] is None else Path(given[name]) for name in _FILES}
        return cls(
            reading=TableOptions(*(given[name] for name in _READING)),
            analysis=Analysis(given["target"], *chosen, given["formula"], bool(scale)),
            arithmetic=None if given["arithmetic"] is None else named(given["arithmetic"]),
            call=calls.from_keywords(given),
            r_function=dict(given["r_function"] or {}),
            **plain,
        )

    def __post_init__(self) -> None:
        self._check_data()
        self._check_limits()
        self._check_sides()
        self._check_call()

    @property
    def case_count(self) -> int:
        return self.examples if self.examples is not None else 0 if self.data else EXAMPLES

    @property
    def has_other_cases(self) -> bool:
        """Than the user's table."""
        return bool(self.case_count or self.public_data)

    @property
    def files(self) -> list[Path]:
        named = self.data, self.r_script, self.port, self.against, self.config, self.recorded
        return [path for path in named if path]

    def asked_of_r(self) -> dict[str, Any]:
        """Those keywords of `audit` that decide what R is asked, as JSON has them."""
        positive = self.positive
        keywords = {
            **self.analysis._asdict(),
            **{name: getattr(self.reading, name) for name in _READING},
            **vars(self.call),
            "Lambda": None if self.Lambda is None else as_lambda(self.Lambda),
            "positive": None
            if positive is None
            else labels.spell(labels.from_values([positive]))[0],
            "r_function": self.r_function,
            "examples": self.case_count or None,
            "seed": self.seed,
            "public_data": bool(self.public_data),
        }
        plain: dict[str, Any] = json.loads(json.dumps(keywords, default=lambda each: each.tolist()))
        return plain

    def command(self, script: Path | None, positive: str | None) -> str:
        """With the script that was chosen, unless it is our own, and the class as R spells it."""
        analysis = self.analysis
        words: list[object] = []
        if self.data:
            chosen = ("--target", analysis.target), ("--formula", analysis.formula)
            words += [self.data.name, *chosen[analysis.formula is not None]]
            words += ["--lambda", float(self.Lambda)]
            words += [word for name in analysis.features for word in ("--features", name)]
            words += [word for name in analysis.drop for word in ("--drop", name)]
            words += ["--scale"] if analysis.scale else []
            words += [] if positive is None else ["--positive", positive]
            words += self.reading.as_words()
        words += calls.as_options(self.call)
        words += ["--arithmetic", self.arithmetic] if self.arithmetic else []
        files = {"r-script": script, "port": self.port, "against": self.against}
        for flag, path in {**files, "recorded": self.recorded, "config": self.config}.items():
            words += [f"--{flag}", path.absolute().name] if path else []
        for pair in self.r_function.items():
            words += ["--r-function", "=".join(pair)]
        words += ["--examples", self.case_count, "--seed", self.seed] if self.case_count else []
        words += ["--public-data"] if self.public_data else []
        return shlex.join(["rlogreg", "audit", *map(str, words)])

    def _check_data(self) -> None:
        analysis = self.analysis
        if self.data is not None:
            if self.Lambda is None or (analysis.target is None and analysis.formula is None):
                raise InputError(
                    "an audit of a data file needs --lambda, and --target or --formula"
                )
            analysis.check()
            return
        has_steps = analysis != Analysis() or self.positive is not None
        if has_steps or self.Lambda is not None or self.reading != TableOptions() or self.against:
            raise InputError(
                "these options describe a data file; name one, as in: audit DATA --target COL "
                "--lambda L"
            )

    def _check_limits(self) -> None:
        if self.examples is not None and not 1 <= self.examples <= _MOST_EXAMPLES:
            raise InputError(
                f"--examples must be from 1 to {_MOST_EXAMPLES:,}, not {self.examples}"
            )
        if not 0 < self.timeout < 1e6:
            raise InputError(
                f"--timeout must be a number of seconds above 0 and below 1e6, not {self.timeout}"
            )

    def _check_sides(self) -> None:
        if self.against and (self.r_script or self.examples or self.public_data):
            raise InputError(
                "--against judges a saved result alone; leave out --r-script, --examples and "
                "--public-data"
            )
        if self.against and (self.record or self.recorded):
            raise InputError("--against judges a saved result; leave out --record and --recorded")
        if unknown := [name for name in self.r_function if name not in FUNCTIONS]:
            raise InputError(
                f"--r-function takes USUAL=YOURS, where USUAL is one of {listing(FUNCTIONS)}, not "
                f"{listing(unknown)}"
            )
        if not all(isinstance(name, str) and name for name in self.r_function.values()):
            raise InputError("--r-function needs the name of one of your functions after each =")

    def _check_call(self) -> None:
        if self.has_other_cases and (vectors := calls.per_coefficient(self.call)):
            raise InputError(
                f"{vectors[0]} has a value for each coefficient, so it needs a data file, without "
                "--examples or --public-data: those cases differ in their number of features"
            )
        if self.call.method == Method.NELDER_MEAD and self.call.maxit < 1:
            raise InputError(
                "with maxit below 1, R's Nelder-Mead returns whatever was in its memory, so there "
                "is nothing to compare"
            )
