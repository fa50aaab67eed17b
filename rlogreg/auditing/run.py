"""The audit as users call it: its arguments, and the two sides that they stand for."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np

from rlogreg.auditing.asking.config import read_config
from rlogreg.auditing.asking.options import Options
from rlogreg.auditing.gathering import Plan, audit_saved_result, audit_sides
from rlogreg.auditing.reports.baseline.comparing import with_changes
from rlogreg.auditing.reports.baseline.reading import read_baseline
from rlogreg.auditing.reports.report import Report, check_can_write
from rlogreg.auditing.saved_results import SavedResult, open_saved
from rlogreg.auditing.sides.interfaces import PythonSide, Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.r.scripts import bundled_script
from rlogreg.auditing.sides.r.side import TIMEOUT, LiveR
from rlogreg.auditing.sides.team_port.side import TeamPort
from rlogreg.auditing.user_data import UserData, choose_user_data
from rlogreg.errors import InputError, require_extra
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.opening import open_table
from rlogreg.files.tables.options import TableOptions
from rlogreg.model.inputs import as_lambda
from rlogreg.model.optim_call import OptimCall
from rlogreg.parity.locating import find_r
from rlogreg.termination import unwinding_first

FileName = str | PathLike[str]
_Arguments = ParamSpec("_Arguments")


def _taking_config(run: Callable[_Arguments, Report]) -> Callable[_Arguments, Report]:
    """Only a wrapper can tell a default from an argument, which must win over the file."""

    @functools.wraps(run)
    def with_options(*data: _Arguments.args, **given: _Arguments.kwargs) -> Report:
        path: Any = given.get("config")
        options = read_config(_as_path(path)).options
        if data:
            options.pop("data", None)
        return run(*data, **{**options, **given})  # type: ignore[arg-type]

    return with_options


@_taking_config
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
    r_function: Mapping[str, str] | None = None,
    port: FileName | None = None,
    against: FileName | None = None,
    config: FileName | None = None,
    baseline: FileName | None = None,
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
    r_function : mapping of str to str, optional
        The script's own names for the four functions, such as {"CostFunction": "cost_fn"}.
    port : str or path, optional
        A Python file with your own port of the functions, to judge in place of rlogreg.
    against : str or path, optional
        A result that R fitted to `data` and saved: OneVsAllFunction's, a theta, or optim's.
        It is judged in place of a script, so no R is needed.
    config : str or path, optional
        A TOML file with options, tolerances, accepted verdicts and waivers. An argument that you
        give wins over the file.
    baseline : str or path, optional
        The report.json of an earlier audit. The report then says what has changed since, which
        has no bearing on the verdict.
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
    if not isinstance(scale, bool | np.bool_):
        raise InputError(f"scale must be True or False, not {scale!r:.60}")
    options = Options(
        data=_as_path(data),
        reading=TableOptions(decimal, header, encoding, name),
        analysis=Analysis(target, features or (), drop or (), formula, bool(scale)),
        Lambda=Lambda,
        positive=positive,
        call=OptimCall.of(method, control, start, gradient),
        r_script=_as_path(r_script),
        r_function=dict(r_function or {}),
        port=_as_path(port),
        against=_as_path(against),
        config=_as_path(config),
        examples=examples,
        seed=seed,
        public_data=public_data,
        timeout=timeout,
    )
    earlier = None if baseline is None else read_baseline(Path(baseline))
    if against is None:
        find_r()  # first, because rpy2 does not install without R
        require_extra("audit", "rpy2", "hypothesis", "jinja2", "matplotlib")
    if out is not None:
        check_can_write(Path(out), options.files)
    with unwinding_first():
        report = with_changes(_run(options, progress), earlier)
        if out is not None:
            report.save(out)
    return report


def _as_path(name: FileName | None) -> Path | None:
    return None if name is None else Path(name)


def _run(options: Options, progress: Callable[[float], None]) -> Report:
    criteria = read_config(options.config).criteria
    data, saved = _open_data(options)
    positive = data.case.raw.positive_name if data and data.case.raw else None
    with _python_side(options) as python:
        if saved is not None and data is not None:
            command = options.command(None, positive)
            return audit_saved_result(python, saved, data, command, criteria, options.config)
        with LiveR(
            options.r_script,
            options.timeout,
            try_out=options.has_other_cases,
            renamed=options.r_function,
        ) as r:
            plan = Plan(
                data,
                options.case_count,
                options.seed,
                options.public_data,
                options.command(
                    None if r.script.samefile(bundled_script()) else r.script, positive
                ),
                options.call,
                criteria,
                options.config,
            )
            return audit_sides(Sides(python, r), plan, progress)


def _open_data(options: Options) -> tuple[UserData | None, SavedResult | None]:
    if options.data is None:
        return None, None
    saved, reading, positive = None, options.reading, options.positive
    if options.against is not None:
        saved, reading = open_saved(options.against, options.data, reading)
    table = open_table(options.data, reading)
    data = choose_user_data(table, options.analysis, as_lambda(options.Lambda), options.call)
    if saved is not None:
        positive = saved.positive_among(data.reading.y, positive)
    return data if positive is None else data.for_one_class(positive), saved


def _python_side(options: Options) -> AbstractContextManager[PythonSide]:
    if options.port is None:
        return nullcontext(PortSide())
    return TeamPort(options.port, options.timeout, dict(options.r_function))
