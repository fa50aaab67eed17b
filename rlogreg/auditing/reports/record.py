"""The one record that every report is made from, which is also the format of report.json."""

from __future__ import annotations

import math
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

FORMAT_VERSION = 1

Number: TypeAlias = float | Literal["NaN", "Inf", "-Inf"]
"""JSON has no NaN or infinity, so they become R's words for them."""
Counts: TypeAlias = dict[str, int]


class File(TypedDict):
    name: str
    sha256: str


class Script(File):
    is_bundled: bool


class DataFile(File):
    target: str
    features: list[str]
    formula: NotRequired[str | None]
    """As R was given it."""
    scale: NotRequired[bool]
    positive: NotRequired[str | None]
    rows_dropped: NotRequired[int]


class Build(TypedDict):
    version: str
    platform: str
    blas: str
    long_double_bits: int
    probes: dict[str, bool]
    is_reference: bool


class Environment(TypedDict):
    rlogreg: str
    python: str
    platform: str
    c_library: str
    packages: dict[str, str]


class Criteria(TypedDict):
    arithmetic: float
    theta: float
    fitted: float
    inconclusive_share: float


class Settings(TypedDict):
    python: str
    r: str
    is_imposed: NotRequired[bool]
    """Whether the audit put its settings into the call, which it does only to its own script."""


class WorstError(TypedDict):
    error: Number
    case: str
    position: list[int]  # from 1
    python: Number
    r: Number


class Quantity(TypedDict):
    verdict: str
    counts: Counts  # by verdict
    worst: dict[str, WorstError]  # by measure
    spread: Counts  # by the power of ten of error over tolerance
    note: str


class Values(TypedDict):
    """By quantity."""

    python: dict[str, Any]
    r: dict[str, Any]


class CostPaths(TypedDict):
    python: list[Number]
    r: list[Number]


Example = TypedDict(
    "Example",
    {
        "name": str,
        "rows": int,
        "feature_count": int,
        "fits": int,
        "lambda": float,
        "values": Values,
        "cost_paths": list[CostPaths],
        "features": NotRequired[list[str] | None],
    },
)
Convergence = TypedDict(
    "Convergence",
    {
        "class": str,
        "stop": str,
        "cost_above_optimum": Number,
        "labels_changed": int,
        "minimum_exists": bool,
    },
)


class _Judged(TypedDict):
    name: str
    verdict: str
    departures: Counts
    shared_failures: NotRequired[Counts]
    """Cases on which both optimisers gave up, by their common reason."""
    quantities: dict[str, Quantity]


class GeneratedPart(_Judged):
    seed: int
    sha256: str
    cases: int
    counts: Counts
    inconclusive_share: float
    kinds: dict[str, Counts]
    stops: Counts
    example: Example | None


class DataPart(_Judged):
    example: Example
    convergence: list[Convergence]


Part: TypeAlias = GeneratedPart | DataPart


class RefusedInput(TypedDict):
    input: str
    r: str
    port: str


class Failure(TypedDict):
    quantity: str
    rows: int
    feature_count: int
    note: str
    scripts: list[str]


class Findings(TypedDict):
    """What an audit gathers as it runs."""

    script: Script | None
    saved_result: File | None
    data: DataFile | None
    r: Build | None
    settings: Settings
    generated: GeneratedPart | None
    data_sets: list[DataPart]
    refused_inputs: list[RefusedInput]
    failures: list[Failure]


class Record(Findings):
    verdict: str
    summary: str
    quantities: dict[str, str]
    format_version: int
    created: str
    r_source: Literal["live", "recorded"]
    replay_command: str
    criteria: Criteria
    environment: Environment


def parts_of(findings: Findings) -> list[Part]:
    """The generated cases, if there are any, and then each data set."""
    generated = findings["generated"]
    return [*([generated] if generated else []), *findings["data_sets"]]


def judged_file(findings: Findings) -> File:
    """What R's side stands on."""
    file = findings["script"] or findings["saved_result"]
    assert file is not None
    return file


def as_json(value: Any) -> Any:
    """A copy in which every float is a Number."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return value
