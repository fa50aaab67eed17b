"""All that an audit may ask of its two sides. Whoever starts it chooses what stands behind them."""

from __future__ import annotations

from pathlib import Path as FilePath
from typing import Any, NamedTuple, Protocol

from rlogreg.arrays import Floats
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.auditing.sides.observation import Observation, Path, Reading
from rlogreg.files.tables.opening import Table
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.parity.r_build import RBuild


class Code(NamedTuple):
    """The code behind one side."""

    path: FilePath | None
    """None for rlogreg itself."""
    functions: dict[str, str]
    """Its own name for each of FUNCTIONS that it has."""
    arguments: dict[str, dict[str, str]]
    """For each of those, its own name for each of X, y, Theta, Lambda and m that it takes."""
    helpers: tuple[FilePath, ...] = ()
    """The files that it sources or, of those beside it, imports."""
    notes: tuple[str, ...] = ()
    """Whole sentences on what does not matter, such as a top-level line that failed."""
    doubts: tuple[str, ...] = ()
    """Whole sentences on why its functions may not be what they are for its owners."""
    standalone: str = ""
    """Text that defines its functions without any other file."""
    digests: tuple[str, ...] = ()
    """The SHA-256 of the file and of each helper, if they are known from a recording."""


class Origin(NamedTuple):
    """The recording or the export that R's replies come from."""

    name: str
    sha256: str
    created: str


class Unrun(NamedTuple):
    """A branch or loop that no case reached, and that does more than stop, warn or print."""

    file: str
    first_line: int
    last_line: int
    function: str
    text: str
    """How it begins, with its condition."""


class PythonSide(Protocol):
    code: Code
    arithmetic: Arithmetic
    """That of its fits. A team's port is taken to have the default, unless the audit is told."""

    def observe(self, case: Case) -> Observation:
        """Call the cost and the gradient at the case's probe, and then fit."""

    def prepare(self, raw: RawRows, arithmetic: Arithmetic) -> Reading:
        """The model matrix, scaled if that is asked for."""

    def cost(self, case: Case, y: Floats, theta: Floats) -> float: ...

    def gradient(self, case: Case, y: Floats, theta: Floats) -> Floats: ...

    def trace(self, case: Case, k: int) -> Path:
        """The optimiser's path in fit k."""


class RSide(Protocol):
    script: FilePath
    code: Code
    build: RBuild
    takes_call: bool
    """Whether a case's call of optim replaces the script's. A user's script keeps its own."""
    origin: Origin | None
    """None for a live R."""

    def cases(self, count: int, seed: int) -> list[Case]:
        """The generated cases."""

    def can_observe(self, case: Case) -> bool:
        """A recording has only the cases that were recorded."""

    def observe(self, case: Case, fits: int | None = None) -> Observation:
        """As on the Python side. `fits` is their number, where the case cannot count them."""

    def observe_original(self, case: Case, fits: int | None = None) -> Observation:
        """What rlogreg's own script gives in the same R, under the case's call of optim."""

    def unrun(self) -> list[Unrun]:
        """What no case so far has reached in the script's functions, or in those they call."""

    def observe_table(self, case: Case) -> Observation:
        """With X and y from the table that `read` was given last, and the rest from the case."""

    def public_data(self, name: str) -> tuple[Floats, Any]:
        """The features and labels of one of PUBLIC_DATA."""

    def read(
        self, table: Table, features: list[str], target: str, raw: RawRows | None = None
    ) -> Reading:
        """The features and labels that R makes from the table's file. Of `raw` it takes only
        the steps, and a formula there stands in place of `features` and `target`."""


class Sides(NamedTuple):
    python: PythonSide
    r: RSide
