"""Fill in the two scripts of a reproducer."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlogreg.auditing.cases import calls
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.reports.reproducers import checks, literals
from rlogreg.auditing.sides.interfaces import Code
from rlogreg.auditing.sides.r.scripts import bundled_script
from rlogreg.auditing.sides.team_port import results
from rlogreg.model import labels
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic

_DIRECT = {"cost": "CostFunction", "gradient": "GradFunction"}


def write(
    trial: Trial,
    quantity: str,
    r_code: Code,
    python_code: Code,
    is_imposed: bool,
    arithmetic: Arithmetic = REFERENCE,
) -> dict[str, str]:
    """The two scripts, by file name."""
    case = trial.case
    shared = {
        "quantity": quantity,
        "case": case,
        "y": np.asarray(case.y),
        "is_factor": isinstance(case.y, pd.Categorical),
        "classes": checks.classes_of(case),
        "is_reordered": bool(trial.ours.own_classes or trial.theirs.own_classes),
    }
    in_r = _filled(
        "failure.R.jinja",
        trial,
        checks.for_r(trial, quantity),
        r_code,
        script=r_code.standalone,
        original=bundled_script().read_text("utf-8"),
        is_imposed=is_imposed,
        **shared,
    )
    in_python = _filled(
        "failure.py.jinja",
        trial,
        checks.for_python(trial, quantity, is_rlogreg=python_code.path is None),
        python_code,
        labels=labels.encode(case.y, allow_missing=True)[0],
        settings=calls.as_keywords(case.call),
        arithmetic=None if arithmetic == REFERENCE else str(arithmetic),
        is_by_column=trial.ours.names.is_by_column and quantity != "names",
        theta_names=results.THETA_NAMES,
        table_names=results.PREDICT_NAMES,
        **shared,
    )
    stem = f"failure-{quantity.replace(' ', '-')}"
    return {f"{stem}.R": in_r, f"{stem}.py": in_python}


def _filled(template: str, trial: Trial, check: checks.Check, code: Code, **values: Any) -> str:
    import jinja2  # an extra

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters.update(r=literals.in_r, py=literals.in_python)
    fit = "OneVsAllFunction" if trial.case.is_one_vs_all else "TrainLogisticReg"
    return pages.get_template(template).render(
        check=check,
        code=code,
        function=_DIRECT.get(check.subject, fit),
        is_text=check.subject in checks.TEXTS,
        **values,
    )
