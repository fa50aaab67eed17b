"""Boil trials down to the plain data of a record, which holds none of their rows."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from rlogreg.auditing.judging import verdicts
from rlogreg.auditing.judging.criteria import Waiver
from rlogreg.auditing.judging.findings import Finding, Judgement
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.judging.verdicts import (
    DEPARTURE,
    DIFFERENT,
    IDENTICAL,
    INCONCLUSIVE,
    LAYERS,
    NO_FIT,
    PASSING,
    SAME_OBJECTIVE,
    TOO_HARD,
    VERDICTS,
)
from rlogreg.auditing.reports.counting import r_fits, single_cases
from rlogreg.auditing.reports.provenance import without_folders
from rlogreg.auditing.reports.record import AboveMinimum, Cause, Judged, Quantity, WorstError
from rlogreg.auditing.sides.observation import QUANTITIES

SPREAD_POWERS = range(-8, 5)
"""Bins of error over tolerance: up to that power of ten, and in the last anything more."""
_LAYER_OF = {quantity: layer for layer, names in LAYERS.items() for quantity in names}


class Reason(NamedTuple):
    """A Cause without its count."""

    verdict: str
    layer: str
    quantity: str
    text: str
    is_waived: bool

    @property
    def rank(self) -> tuple[int, bool, int]:
        """Lowest for the one that a reader must hear of first."""
        is_its_essence = (self.verdict, self.layer) == (SAME_OBJECTIVE, "optimiser")
        place = -1 if is_its_essence else list(LAYERS).index(self.layer)
        if self.quantity == "refusals":  # a fault on good input shows on bad input too
            place = len(LAYERS)
        return -VERDICTS.index(self.verdict), self.is_waived, place


class Featured(NamedTuple):
    interest: tuple[float, ...]
    name: str
    trial: Trial


class Tally:
    """Counts and worst errors over any number of trials."""

    def __init__(self, *, is_generated: bool = False) -> None:
        self._is_generated = is_generated
        self.outcomes: Counter[str] = Counter()
        self.kinds: dict[str, Counter[str]] = defaultdict(Counter)
        self.reasons: Counter[Reason] = Counter()
        self.waivers: Counter[Waiver] = Counter()
        self.notes: dict[str, None] = {}
        self.fits_due = self.fits_compared = 0
        """Both in cases."""
        self._verdict = self._verdict_with_waivers = IDENTICAL
        self._departures: Counter[str] = Counter()
        self._shared_failures: Counter[str] = Counter()
        self._stops: Counter[str] = Counter()
        self._layers: dict[str, Counter[str]] = defaultdict(Counter)
        self._quantities: dict[str, _QuantityTally] = defaultdict(_QuantityTally)
        self._explained = 0
        self._largest_gaps: dict[str, float] = {}
        self._above_minimum: list[tuple[float, float]] = []
        self._featured: dict[Reason | None, Featured] = {}
        self._smallest: dict[Reason, Trial] = {}

    def add(self, name: str, trial: Trial) -> None:
        judgement, outcome = trial.judgement, _outcome(trial.judgement)
        self._add_verdicts(judgement)
        self.outcomes[outcome] += 1
        for kind in trial.case.kinds:
            self.kinds[kind][outcome] += 1
        if outcome == DEPARTURE:
            self._departures[judgement.departure] += 1
        elif outcome == NO_FIT:
            self._shared_failures[judgement.shared_failure] += 1
        if not judgement.is_too_hard:
            self._above_minimum += judgement.above_minimum
        for quantity, finding in judgement.findings.items():
            self._quantities[quantity].add(name, finding)
        self.notes.update(dict.fromkeys(judgement.notes))
        if "refusals" not in judgement.findings:
            self._stops.update(r_fits.stops(trial))
        self.fits_due += trial.case.is_fitted
        self.fits_compared += _has_a_fit_compared(trial)

        reason = self._reason(judgement)
        if reason:
            self.reasons[reason] += 1
        if outcome == INCONCLUSIVE and _is_explained(judgement):
            self._add_gap(judgement)
        if reason and reason.verdict == DIFFERENT:
            smallest = self._smallest.get(reason, trial)
            self._smallest[reason] = min(smallest, trial, key=lambda each: each.case.X.size)
        if self._is_generated and (reason or outcome in VERDICTS):
            found = Featured(single_cases.interest(trial), name, trial)
            known = self._featured.get(reason, found)
            self._featured[reason] = max(known, found, key=lambda each: each.interest)

    def _add_verdicts(self, judgement: Judgement) -> None:
        as_found, waived = (
            judgement.overall(is_generated=self._is_generated, with_waivers=with_waivers)
            for with_waivers in (False, True)
        )
        self._verdict = verdicts.worst([self._verdict, as_found])
        self._verdict_with_waivers = verdicts.worst([self._verdict_with_waivers, waived])
        counting = self._counting(judgement).values()
        self.waivers.update({finding.waiver for finding in counting if finding.waiver})
        for layer, names in LAYERS.items():
            if found := [judgement.findings[q].verdict for q in names if q in judgement.findings]:
                self._layers[layer][verdicts.worst(found)] += 1

    def _counting(self, judgement: Judgement) -> dict[str, Finding]:
        """The findings that count against a pass."""
        return {
            quantity: finding
            for quantity, finding in judgement.findings.items()
            if finding.verdict not in PASSING and not (self._is_generated and finding.is_explained)
        }

    def _reason(self, judgement: Judgement) -> Reason | None:
        reasons = (
            Reason(
                finding.verdict,
                _LAYER_OF[quantity],
                quantity,
                without_folders(finding.cause) or f"{quantity} is not the same",
                finding.waiver is not None,
            )
            for quantity, finding in self._counting(judgement).items()
        )
        return min(reasons, key=lambda reason: reason.rank, default=None)

    def _add_gap(self, judgement: Judgement) -> None:
        self._explained += 1
        for quantity in ("theta", "probabilities"):
            finding = judgement.findings.get(quantity)
            if finding and (worst := finding.worst.get("absolute")):
                self._largest_gaps[quantity] = max(worst.error, self._largest_gaps.get(quantity, 0))

    @property
    def has_compared(self) -> bool:
        """Whether any function's result was, and not only the data."""
        return bool(set(self._layers) - {"data"})

    @property
    def featured(self) -> Featured | None:
        """It shows the main cause, if there is any."""
        return self._featured.get(next(iter(in_order(self.reasons)), None))

    @property
    def failures(self) -> dict[str, Trial]:
        """A small different trial for each quantity that is the first to go wrong in one."""
        found: dict[str, Trial] = {}
        for reason in in_order(self.reasons):
            if reason in self._smallest:
                found.setdefault(reason.quantity, self._smallest[reason])
        return found

    def as_part(self, name: str) -> Judged:
        return {
            "name": name,
            "verdict": self._verdict,
            "verdict_with_waivers": self._verdict_with_waivers,
            "cases": self.outcomes.total(),
            "counts": dict(self.outcomes),
            "layers": {name: dict(self._layers[name]) for name in LAYERS if name in self._layers},
            "causes": as_causes(self.reasons),
            "explained": {"cases": self._explained, "largest": dict(self._largest_gaps)},
            "departures": dict(self._departures),
            "shared_failures": dict(self._shared_failures),
            "above_minimum": _furthest(self._above_minimum),
            "stops": dict(self._stops.most_common()),
            "quantities": {
                name: self._quantities[name].as_entry()
                for name in QUANTITIES
                if name in self._quantities
            },
        }


class _QuantityTally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._spread: Counter[str] = Counter()
        self._worst: dict[str, WorstError] = {}
        self._explained = 0
        self._note, self._noted = "", (0, False)
        """On the first of the worst findings, and how bad that is."""

    def add(self, name: str, finding: Finding) -> None:
        self._counts[finding.verdict] += 1
        self._explained += finding.is_explained
        badness = VERDICTS.index(finding.verdict), not finding.is_explained
        if finding.verdict != IDENTICAL and badness > self._noted:
            self._note, self._noted = f"{name}: {single_cases.note_on(finding)}", badness
        if finding.verdict == IDENTICAL:
            self._spread["same bits"] += 1
        elif finding.excess is not None:
            clipped = min(max(finding.excess, 10.0 ** SPREAD_POWERS[0]), 10.0 ** SPREAD_POWERS[-1])
            self._spread[str(math.ceil(math.log10(clipped)))] += 1
        for measure, worst in finding.worst.items():
            known = self._worst.get(measure)
            if known is None or worst.error >= float(known["error"]):
                self._worst[measure] = {
                    "error": worst.error,
                    "case": name,
                    "position": [i + 1 for i in worst.index],
                    "python": worst.python,
                    "r": worst.r,
                }

    def as_entry(self) -> Quantity:
        return {
            "verdict": verdicts.worst(self._counts),
            "counts": dict(self._counts),
            "worst": self._worst,
            "explained": self._explained,
            "spread": dict(self._spread),
            "note": self._note,
        }


def in_order(reasons: Counter[Reason]) -> list[Reason]:
    return sorted(reasons, key=lambda reason: (reason.rank, -reasons[reason]))


def as_causes(reasons: Counter[Reason]) -> list[Cause]:
    return [
        {
            "verdict": reason.verdict,
            "layer": reason.layer,
            "quantity": reason.quantity,
            "text": reason.text,
            "is_waived": reason.is_waived,
            "cases": reasons[reason],
        }
        for reason in in_order(reasons)
    ]


def _outcome(judgement: Judgement) -> str:
    """A case that is set aside is still counted for a gap in what it leaves comparable."""
    if judgement.verdict in (DEPARTURE, NO_FIT, TOO_HARD) and judgement.having(INCONCLUSIVE):
        return INCONCLUSIVE
    return judgement.verdict


def _is_explained(judgement: Judgement) -> bool:
    gaps = judgement.having(INCONCLUSIVE)
    return bool(gaps) and all(judgement.findings[quantity].is_explained for quantity in gaps)


def _has_a_fit_compared(trial: Trial) -> bool:
    for quantity in ("theta", "probabilities", "Final"):
        finding = trial.judgement.findings.get(quantity)
        is_on_both = quantity in trial.ours.values and quantity in trial.theirs.values
        if finding and (is_on_both or finding.verdict == SAME_OBJECTIVE):
            return True
    return False


def _furthest(gaps: list[tuple[float, float]]) -> AboveMinimum | None:
    if not gaps:
        return None
    python, r = np.fmax.reduce(gaps).tolist()  # NaN is a distance that is not known
    return {"fits": len(gaps), "python": python, "r": r}
