"""The audit as users call it: its arguments, and the two sides that they stand for."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.auditing.cases import calls
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.gathering import Plan, audit_saved_result, audit_sides
from rlogreg.auditing.reports.report import Report, check_can_write
from rlogreg.auditing.saved_results import open_saved
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.r_side import TIMEOUT, LiveR
from rlogreg.auditing.sides.scripts import bundled_script
from rlogreg.auditing.user_data import choose_user_data
from rlogreg.errors import InputError, require_extra
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.opening import open_table
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.inputs import as_lambda
from rlogreg.model.optim_call import OptimCall
from rlogreg.numerics.optimisers.call import Method
from rlogreg.parity.locating import find_r
from rlogreg.termination import unwinding_first

EXAMPLES = 450
_MOST_EXAMPLES = 1_000_000

FileName = str | PathLike[str]


def audit(
    data: FileName | None = None,
    *,
    target: str | None = None,
    formula: str | None = None,
    Lambda: float | None = None,
    features: Sequence[str] = (),
    drop: Sequence[str] = (),
    scale: bool = False,
    positive: Any = None,
    method: str = "BFGS",
    control: Mapping[str, Any] | None = None,
    start: Any = None,
    gradient: bool = True,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
    name: str | None = None,
    r_script: FileName | None = None,
    against: FileName | None = None,
    examples: int | None = None,
    seed: int = 1,
    public_data: bool = False,
    timeout: float = TIMEOUT,
    out: FileName | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Report:
    """Judge whether the port gives what an R script gives.

    Parameters
    ----------
    data : str or path, optional
        A table to judge on. Without one, the audit generates its own cases.
    target : str, optional
        The column of labels. With `data`, either this or `formula` is required.
    formula : str, optional
        An R formula, as for `fit`. R builds its own model matrix from it.
    Lambda : float, optional
        The penalty. It is required with `data`.
    features : sequence of str, optional
        Use only these columns of `data`, in this order.
    drop : sequence of str, optional
        Use all columns of `data` but these.
    scale : bool, default=False
        Apply scale() to the features, on each side for itself.
    positive : label, optional
        Fit only this class against the rest, which R does with TrainLogisticReg.
    method : {"BFGS", "Nelder-Mead"}, default="BFGS"
        The method in your script's call of optim. This and the next three go to the port alone,
        and R runs your script unchanged. Only rlogreg's own script is given them too.
    control : mapping, optional
        The `control` of that call, such as {"maxit": 400}. parscale and ndeps need `data`.
    start : float or array of shape (1 + features,), optional
        Its `par`: one value for all coefficients or, with `data`, one for each.
    gradient : bool, default=True
        False if that call passes no gradient.
    decimal : {".", ","}, optional
        The decimal mark of `data`. By default it is told from the text.
    header : bool, optional
        Whether the first line of `data` names the columns. By default it is told from the text.
    encoding : str, default="utf-8"
        The encoding of `data`.
    name : str, optional
        The table to take from `data`, if that is an `.RData` workspace with several, or else
        the result to take from `against`.
    r_script : str or path, optional
        The R script to judge. By default it is the file that the environment variable
        RLOGREG_R_SCRIPT names or, without that, rlogreg's own script.
    against : str or path, optional
        A result that R fitted to `data` and saved: OneVsAllFunction's, a theta, or optim's.
        It is judged in place of a script, so no R is needed.
    examples : int, optional
        How many cases to generate. The default is 450, or none if there is `data`.
    seed : int, default=1
        Chooses the generated cases.
    public_data : bool, default=False
        Also judge on ten data sets from R, mlbench and kernlab.
    timeout : float, default=30.0
        The seconds that each call to R may take. Large data gets extra time.
    out : str or path, optional
        A folder for the reports. Without one, nothing is written.
    progress : callable, optional
        Is called with the share of the generated cases that are done, from 0 to 1.

    Returns
    -------
    Report
        The verdict and the evidence for it.
    """
    reading = TableOptions(decimal, header, encoding, name)
    if not isinstance(scale, bool | np.bool_):
        raise InputError(f"scale must be True or False, not {scale!r:.60}")
    analysis = Analysis(target, features or (), drop or (), formula, bool(scale))
    has_steps = analysis != Analysis() or positive is not None
    if data is not None:
        _check_data_arguments(analysis, Lambda)
    elif has_steps or Lambda is not None or reading != TableOptions() or against:
        raise InputError(
            "these options describe a data file; name one, as in: audit DATA --target COL "
            "--lambda L"
        )
    _check_limits(examples, timeout)
    if against and (r_script or examples or public_data):
        raise InputError(
            "--against judges a saved result alone; leave out --r-script, --examples and "
            "--public-data"
        )
    call = OptimCall.of(method, control, start, gradient)
    _check_call(call, has_other_cases=bool(data is None or examples or public_data))
    if against is None:
        find_r()  # first, because rpy2 does not install without R
        require_extra("audit", "rpy2", "hypothesis", "jinja2", "matplotlib")
    if out is not None:
        check_can_write(Path(out), [Path(name) for name in (data, r_script, against) if name])
    examples = examples if examples is not None else 0 if data else EXAMPLES

    words: list[object] = []
    user_data = saved = None
    if data is not None:
        for_table = reading
        if against is not None:
            saved, for_table = open_saved(Path(against), Path(data), reading)
        table = open_table(Path(data), for_table)
        user_data = choose_user_data(table, analysis, as_lambda(Lambda), call)
        if saved is not None:
            positive = saved.positive_among(user_data.reading.y, positive)
        if positive is not None:
            user_data = user_data.for_one_class(positive)
        words += [table.path.name, *_as_words(analysis, user_data.case), *reading.as_words()]
    words += calls.as_options(call)

    if saved is not None and user_data is not None:
        command = _command(*words, "--against", saved.path.name)
        report = audit_saved_result(PortSide(), saved, user_data, command)
    else:
        with (
            unwinding_first(),
            LiveR(r_script, timeout, try_out=bool(examples or public_data)) as r,
        ):
            words += [] if r.script.samefile(bundled_script()) else ["--r-script", r.script.name]
            words += ["--examples", examples, "--seed", seed] if examples else []
            words += ["--public-data"] if public_data else []
            plan = Plan(user_data, examples, seed, public_data, _command(*words), call)
            report = audit_sides(Sides(PortSide(), r), plan, progress)
    if out is not None:
        report.save(out)
    return report


def _as_words(analysis: Analysis, case: Case) -> list[object]:
    words: list[object] = (
        ["--target", analysis.target]
        if analysis.formula is None
        else ["--formula", analysis.formula]
    )
    words += ["--lambda", case.Lambda]
    words += [word for name in analysis.features for word in ("--features", name)]
    words += [word for name in analysis.drop for word in ("--drop", name)]
    words += ["--scale"] if analysis.scale else []
    positive = case.raw.positive_name if case.raw else None
    return words if positive is None else [*words, "--positive", positive]


def _command(*words: object) -> str:
    return shlex.join(["rlogreg", "audit", *map(str, words)])


def _check_call(call: OptimCall, has_other_cases: bool) -> None:
    if has_other_cases and (vectors := calls.per_coefficient(call)):
        raise InputError(
            f"{vectors[0]} has a value for each coefficient, so it needs a data file, without "
            "--examples or --public-data: those cases differ in their number of features"
        )
    if call.method == Method.NELDER_MEAD and call.maxit < 1:
        raise InputError(
            "with maxit below 1, R's Nelder-Mead returns whatever was in its memory, so there is "
            "nothing to compare"
        )


def _check_data_arguments(analysis: Analysis, Lambda: Any) -> None:
    if Lambda is None or (analysis.target is None and analysis.formula is None):
        raise InputError("an audit of a data file needs --lambda, and --target or --formula")
    analysis.check()


def _check_limits(examples: Any, timeout: float) -> None:
    if examples is not None and not 1 <= examples <= _MOST_EXAMPLES:
        raise InputError(f"--examples must be from 1 to {_MOST_EXAMPLES:,}, not {examples}")
    if not 0 < timeout < 1e6:
        raise InputError(
            f"--timeout must be a number of seconds above 0 and below 1e6, not {timeout}"
        )
