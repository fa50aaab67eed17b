"""A small recording of R, so that a machine without R can check its installation.

`python -m rlogreg.auditing.vectors` makes it anew, from rlogreg's own script.
"""

from __future__ import annotations

from pathlib import Path

from rlogreg.auditing.judging.findings import Judgement
from rlogreg.auditing.judging.verdicts import DEPARTURE, EQUIVALENT, IDENTICAL
from rlogreg.auditing.recording import archive
from rlogreg.auditing.recording.playback import RecordedR
from rlogreg.auditing.sides.interfaces import Origin, Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.trials import try_case
from rlogreg.parity.r_build import RBuild

VECTORS = Path(__file__).parents[1] / "data" / "vectors.zip"
_CASES = 24
_OF_THE_COST = ("cost", "value", "J line")
_LAST_PLACES = 2  # a sum's last bit, once it has been divided by the number of rows


def check() -> tuple[RBuild, list[Judgement]]:
    """The R that made the recording, and the port's verdict on each case that is no departure."""
    recording = archive.load(VECTORS)
    r = RecordedR(recording, Origin(VECTORS.name, "", recording.stamp["created"]), [])
    trials = (try_case(Sides(PortSide(), r), case) for case in r.cases(_CASES, 1))
    return r.build, [trial.judgement for trial in trials if trial.judgement.verdict != DEPARTURE]


def may_be_due_to_log(judgement: Judgement) -> bool:
    """Whether nothing but the last bit of a cost has moved."""
    return all(
        finding.verdict == IDENTICAL
        or (
            quantity in _OF_THE_COST
            and finding.verdict == EQUIVALENT
            and (quantity == "J line" or finding.worst["ulps"].error <= _LAST_PLACES)
        )
        for quantity, finding in judgement.findings.items()
    )


if __name__ == "__main__":
    from rlogreg.auditing.run import audit
    from rlogreg.auditing.sides.r.scripts import bundled_script

    print(audit(r_script=bundled_script(), examples=_CASES, record=VECTORS))
