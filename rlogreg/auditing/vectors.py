"""Results recorded from R, so that a machine without R can check its installation.

`python -m rlogreg.auditing.vectors` prints a new set, from the script in RLOGREG_R_SCRIPT.
"""

from __future__ import annotations

import dataclasses
import json
from importlib import resources
from typing import Any

import numpy as np

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging.findings import Judgement
from rlogreg.auditing.judging.judge import judge
from rlogreg.auditing.sides.observation import Observation
from rlogreg.auditing.sides.port_side import PortSide

_TEXTS = ("classes", "J line")
_CASES = 24
_LARGEST = 60  # cells of X, to keep the file small


def check() -> tuple[dict[str, Any], list[Judgement]]:
    """The stamp of the R that made the vectors, and the port's verdict on each."""
    stored = json.loads((resources.files("rlogreg.data") / "vectors.json").read_text())
    python, judgements = PortSide(), []
    for entry in stored["cases"]:
        y = np.array(entry["y"], object) if entry["is_one_vs_all"] else _from_hex(entry["y"])
        X, Lambda, probe = (_from_hex(entry[key]) for key in ("X", "Lambda", "probe"))
        case = Case(X, y, float(Lambda), probe, entry["is_one_vs_all"])
        values = {name: v if name in _TEXTS else _from_hex(v) for name, v in entry["r"].items()}
        judgements.append(judge(python, case, python.observe(case), Observation(values)).judgement)
    return stored["stamp"], judgements


def _from_hex(texts: Any) -> Any:
    return np.vectorize(float.fromhex, [float])(texts)


def _to_hex(values: Any) -> Any:
    return np.vectorize(float.hex, [object])(np.asarray(values, float)).tolist()


def _record() -> str:
    from rlogreg.auditing.cases import seeded
    from rlogreg.auditing.reports import provenance
    from rlogreg.auditing.sides.r.side import LiveR
    from rlogreg.files.tables.opening import load_iris

    iris = load_iris()
    cases = [Case.of_data(iris.iloc[:, :4], iris["Species"].to_numpy(object), 0.0)]
    cases += [case for case in seeded.generate(10 * _CASES, 1) if 3 < case.X.size <= _LARGEST]
    lines: list[str] = []
    with LiveR() as r:
        stamp = {**dataclasses.asdict(r.build), "script": provenance.fingerprint(r.script)}
        for case in cases:
            seen = r.observe(case)
            is_departure = (
                seen.error or np.isnan(seen.values["value"]).any() or "Final" in list(case.y)
            )
            if not is_departure and len(lines) < _CASES:
                entry = {
                    "is_one_vs_all": case.is_one_vs_all,
                    "y": np.asarray(case.y).tolist() if case.is_one_vs_all else _to_hex(case.y),
                    **{key: _to_hex(getattr(case, key)) for key in ("X", "Lambda", "probe")},
                    "r": {
                        name: v if name in _TEXTS else _to_hex(v) for name, v in seen.values.items()
                    },
                }
                lines.append(json.dumps(entry, separators=(",", ":")))
    return f'{{"stamp": {json.dumps(stamp)}, "cases": [\n' + ",\n".join(lines) + "\n]}"


if __name__ == "__main__":
    print(_record())
