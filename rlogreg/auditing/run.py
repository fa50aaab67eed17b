"""The audit as users call it: its arguments, and the two sides that they stand for."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from rlogreg.auditing import trials
from rlogreg.auditing.cases import calls
from rlogreg.auditing.gathering import Plan, audit_saved_result, audit_sides
from rlogreg.auditing.reports.report import Report, check_can_write
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.r_side import TIMEOUT, LiveR
from rlogreg.auditing.sides.scripts import bundled_script
from rlogreg.errors import InputError, require_extra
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
    Lambda: float | None = None,
    features: Sequence[str] = (),
    drop: Sequence[str] = (),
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
        The column of labels. It is required with `data`.
    Lambda : float, optional
        The penalty. It is required with `data`.
    features : sequence of str, optional
        Use only these columns of `data`, in this order.
    drop : sequence of str, optional
        Use all columns of `data` but these.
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
        The table to take from `data`, if that is an `.RData` workspace with several.
    r_script : str or path, optional
        The R script to judge. By default it is the file that the environment variable
        RLOGREG_R_SCRIPT names or, without that, rlogreg's own script.
    against : str or path, optional
        A result that R fitted to `data` and saved. It is judged in place of a script, so no R
        is needed.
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
    _check_arguments(
        data,
        target,
        Lambda,
        bool(features or drop or reading != TableOptions()),
        against,
        examples,
        timeout,
    )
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
    user_data = None
    if data is not None and target is not None:
        table = open_table(Path(data), reading)
        user_data = trials.choose_user_data(table, target, features, drop, as_lambda(Lambda), call)
        words += [table.path.name, "--target", target, "--lambda", user_data.case.Lambda]
        words += [word for name in features for word in ("--features", name)]
        words += [word for name in drop for word in ("--drop", name)]
        words += reading.as_words()
    words += calls.as_options(call)

    if against is not None and user_data is not None:
        command = _command(*words, "--against", Path(against).name)
        report = audit_saved_result(PortSide(), Path(against), user_data, command)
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


def _check_arguments(
    data: Any,
    target: Any,
    Lambda: Any,
    picks_columns: bool,
    against: Any,
    examples: Any,
    timeout: float,
) -> None:
    if data is None and (target is not None or Lambda is not None or picks_columns or against):
        raise InputError(
            "these options describe a data file; name one, as in: audit DATA --target COL "
            "--lambda L"
        )
    if data is not None and (target is None or Lambda is None):
        raise InputError("an audit of a data file needs both --target and --lambda")
    if examples is not None and not 1 <= examples <= _MOST_EXAMPLES:
        raise InputError(f"--examples must be from 1 to {_MOST_EXAMPLES:,}, not {examples}")
    if not 0 < timeout < 1e6:
        raise InputError(
            f"--timeout must be a number of seconds above 0 and below 1e6, not {timeout}"
        )
