"""The one record that every report is made from, which is also the format of report.json."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, TypedDict

from rlogreg.auditing.judging.verdicts import DEPARTURE, NO_FIT, TOO_HARD, VERDICTS

FORMAT_VERSION = 2
OUTCOMES = (*VERDICTS, DEPARTURE, NO_FIT, TOO_HARD)
"""What a case can be counted as."""

Number: TypeAlias = float | Literal["NaN", "Inf", "-Inf"]
"""JSON has no NaN or infinity, so they become R's words for them."""
Counts: TypeAlias = dict[str, int]


class File(TypedDict):
    name: str
    sha256: str


class Source(File):
    """A script or a team's port."""

    helpers: list[File]
    """The files that it sources or imports."""
    functions: dict[str, str]
    """Its own name for each of the four functions that it has."""


class Script(Source):
    is_bundled: bool


class Recorded(File):
    created: str


class DataFile(File):
    target: str
    features: list[str]
    formula: str | None
    """As R was given it."""
    scale: bool
    positive: str | None
    rows_dropped: int


class Build(TypedDict):
    version: str
    platform: str
    blas: str
    long_double_bits: int
    probes: dict[str, bool]
    is_reference: bool
    exp: str | None
    """Its variant. None if a recording does not tell."""
    has_other_log: bool
    """Than the machine of the audit."""
    arithmetic: str | None
    """The option that gives this R's numbers. None if none fits."""
    kernels: str | None
    """Those of its OpenBLAS."""
    why_no_arithmetic: str


class Environment(TypedDict):
    rlogreg: str
    source_sha256: str
    python: str
    platform: str
    c_library: str
    packages: dict[str, str]


class Waiver(TypedDict):
    kind: str
    subject: str
    reason: str
    used: int
    """For so many cases, or places in the script."""
    matched: Counts
    """For a waiver of an error, its cases by R's whole message."""


class Criteria(TypedDict):
    arithmetic: float
    theta: float
    fitted: float
    minimum: float
    accepted: list[str]
    waivers: list[Waiver]


class Settings(TypedDict):
    python: str
    r: str
    """Empty if no call was seen."""
    differ: bool
    options: list[str] | None
    """Those that match R's call, if it differs and there are any."""
    why_no_options: str
    is_imposed: bool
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
    explained: int  # of the inconclusive ones, by the replay
    spread: Counts  # by the power of ten of error over tolerance
    note: str


class Values(TypedDict):
    """By quantity."""

    python: dict[str, Any]
    r: dict[str, Any]


class CostPaths(TypedDict):
    python: list[Number]
    """Empty for a team's port, whose optimiser is not watched."""
    r: list[Number]
    python_end: Number
    """The cost at the port's theta."""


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
        "features": list[str] | None,
        "notes": dict[str, str],  # on each quantity that does not pass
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


class Cause(TypedDict):
    """Why some cases do not pass. A case has one cause: that in its first layer to go wrong."""

    verdict: str
    layer: str
    quantity: str
    text: str
    is_waived: bool
    cases: int


class Gaps(TypedDict):
    """The cases that are inconclusive only through what the replay traces to rounding."""

    cases: int
    largest: dict[str, Number]  # absolute error, by quantity


class AboveMinimum(TypedDict):
    """Where the port has another optimiser: each side's highest cost above the minimum."""

    fits: int
    python: Number
    r: Number


class Judged(TypedDict):
    name: str
    verdict: str
    verdict_with_waivers: str
    cases: int
    counts: Counts
    """Each case once: by its verdict, or as a departure, without a fit or too hard."""
    layers: dict[str, Counts]
    """The cases that were compared in each layer, by their worst verdict there."""
    causes: list[Cause]
    explained: Gaps
    departures: Counts
    shared_failures: Counts
    """Cases on which both optimisers gave up, by their common reason."""
    above_minimum: AboveMinimum | None
    stops: Counts
    """R's fits, by how they ended."""
    quantities: dict[str, Quantity]


class GeneratedPart(Judged):
    seed: int
    sha256: str
    inconclusive_share: float
    kinds: dict[str, Counts]
    reach: dict[str, str]
    """For each aspect of the cases, the range that was reached, in words."""
    example: Example | None


class DataPart(Judged):
    example: Example
    convergence: list[Convergence]


class RefusedInput(TypedDict):
    input: str
    r: str
    port: str
    verdict: str


class UnrunLines(TypedDict):
    file: str
    first_line: int
    last_line: int
    function: str
    text: str
    is_waived: bool


class Failure(TypedDict):
    quantity: str
    rows: int
    feature_count: int
    note: str
    scripts: list[str]


class EarlierReport(File):
    created: str
    format_version: int
    verdict: str


class _Item(TypedDict):
    topic: str
    of: str
    item: str


class Change(_Item):
    before: Any
    now: Any


class Unrecorded(_Item):
    missing_from: str


class Baseline(EarlierReport):
    is_unchanged: bool
    other_subjects: list[str]
    """In which the two are not audits of the same thing."""
    changes: list[Change]
    not_recorded: list[Unrecorded]
    fields: list[str] | None
    """Those of the record that differ at all; None between two formats."""
    meanings: list[str]
    """Whole sentences on what the verdicts of an older format meant."""


class Findings(TypedDict):
    """What an audit gathers as it runs."""

    script: Script | None
    saved_result: File | None
    recording: Recorded | None
    port: Source | None
    """None for rlogreg itself."""
    config: File | None
    data: DataFile | None
    r: Build | None
    arithmetic: str
    """The one that rlogreg used."""
    settings: Settings
    generated: GeneratedPart | None
    data_sets: list[DataPart]
    refusals: Judged | None
    refused_inputs: list[RefusedInput]
    failures: list[Failure]
    unrun: list[UnrunLines]
    doubts: list[str]
    """Whole sentences, each of which keeps the audit from passing."""
    notes: list[str]
    """Whole sentences on what does not."""


class Record(Findings):
    verdict: str
    accepted: bool
    summary: str
    verdict_with_waivers: str
    cause: Cause | None
    """The first of `causes`, if it is that of the verdict."""
    causes: list[Cause]
    layers: dict[str, str]
    quantities: dict[str, str]
    format_version: int
    created: str
    r_source: Literal["live", "recorded"]
    replay_command: str
    criteria: Criteria
    environment: Environment
    baseline: Baseline | None
    """It is added to the finished record."""


def parts_of(findings: Findings) -> list[Judged]:
    """The generated cases, each data set and the bad inputs, as far as there are any."""
    parts = findings["generated"], *findings["data_sets"], findings["refusals"]
    return [part for part in parts if part]


def own_and_public(findings: Findings) -> tuple[DataPart | None, list[DataPart]]:
    data_sets = findings["data_sets"]
    return (data_sets[0], data_sets[1:]) if findings["data"] else (None, data_sets)


def total(counts: Iterable[Counts]) -> Counter[str]:
    return sum(map(Counter, counts), Counter())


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
