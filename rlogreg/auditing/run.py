"""The audit as users call it: its arguments, and the two sides that they stand for."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec

from rlogreg.auditing.asking.config import read_config
from rlogreg.auditing.asking.options import Options
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.gathering import Plan, audit_saved_result, audit_sides
from rlogreg.auditing.recording import archive, export, opening
from rlogreg.auditing.recording.archive import Recording
from rlogreg.auditing.recording.playback import RecordedR
from rlogreg.auditing.recording.recorder import RecordingR
from rlogreg.auditing.reports.baseline.comparing import with_changes
from rlogreg.auditing.reports.baseline.reading import read_baseline
from rlogreg.auditing.reports.report import Report, check_can_write
from rlogreg.auditing.saved_results import SavedResult, open_saved
from rlogreg.auditing.sides.interfaces import PythonSide, RSide, Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.sides.r.answering import TIMEOUT
from rlogreg.auditing.sides.r.scripts import choose_script
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.auditing.sides.team_port.side import TeamPort
from rlogreg.auditing.user_data import UserData, choose_user_data
from rlogreg.errors import InputError, InputWarning, option, require_extra
from rlogreg.files.tables.opening import open_table
from rlogreg.model.inputs import as_lambda
from rlogreg.numerics.arithmetic.builds import REFERENCE, Arithmetic
from rlogreg.numerics.native import openblas
from rlogreg.parity.locating import find_r
from rlogreg.parity.r_build import match
from rlogreg.termination import unwinding_first

FileName = str | PathLike[str]
_Arguments = ParamSpec("_Arguments")
_NOT_FOR_EXPORT = {
    **dict.fromkeys(
        ("record", "baseline", "port", "arithmetic", "out"), "give it when you judge the export"
    ),
    **dict.fromkeys(("against", "recorded"), "that has R's side already"),
}


def _with_stored_options(run: Callable[_Arguments, Report]) -> Callable[_Arguments, Report]:
    """Only a wrapper can tell a default from an argument, which must win over the files."""

    @functools.wraps(run)
    def with_options(*data: _Arguments.args, **given: _Arguments.kwargs) -> Report:
        return run(**_completed(inspect.signature(run).bind(*data, **given).arguments))  # type: ignore[call-arg]

    return with_options


def _completed(given: dict[str, Any]) -> dict[str, Any]:
    """With the options of the config file and of the recording."""
    config = given.get("config")
    given = {**read_config(config and Path(config)).options, **given}
    if not (recorded := given.get("recorded")):
        return given
    stored = opening.recorded_options(Path(recorded))
    return {**stored, **{name: value for name, value in given.items() if value is not None}}


@_with_stored_options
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
    arithmetic: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    encoding: str = "utf-8",
    name: str | None = None,
    r_script: FileName | None = None,
    r_function: Mapping[str, str] | None = None,
    port: FileName | None = None,
    against: FileName | None = None,
    config: FileName | None = None,
    record: FileName | None = None,
    recorded: FileName | None = None,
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
    arithmetic : str, optional
        The port's arithmetic, as for `fit`. By default it is the one that probes of R show it
        to have. If none fits, or with `against`, it is "reference".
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
    record : str or path, optional
        A file in which to keep the cases and R's replies. It holds the values of `data`.
    recorded : str or path, optional
        Such a file, or a folder from `export_audit` that R has completed, to judge without R. It
        supplies the options that it was made with.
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
    options = Options.of(locals())
    earlier = None if baseline is None else read_baseline(Path(baseline))
    if against is None and recorded is None:
        find_r()
        require_extra("audit", "hypothesis", "jinja2", "matplotlib")
    if out is not None:
        check_can_write(Path(out), options.files)
    if options.record is not None:
        archive.check_can_record(options.record, options.files)
    with unwinding_first():
        report = with_changes(_run(options, progress), earlier)
        if out is not None:
            report.save(out)
    return report


def export_audit(folder: FileName, data: FileName | None = None, **options: Any) -> None:
    """Write an audit's cases for an R on another machine, which needs no Python and no package.

    Run `Rscript run.R` in the folder there, and then judge it with `audit(recorded=folder)`.

    Parameters
    ----------
    folder : str or path
        A new or empty folder. It gets copies of the script, of what that sources, and of `data`.
    data : str or path, optional
        A table to judge on. Without one, cases are generated.
    **options
        The keywords of `audit` that choose the script and the cases.
    """
    for name, advice in _NOT_FOR_EXPORT.items():
        if options.get(name):
            raise InputError(f"an export takes no {option(name).rstrip('=')}; {advice}")
    bound = inspect.signature(audit).bind(
        **_completed({**options, **({"data": data} if data else {})})
    )
    bound.apply_defaults()
    asked = Options.of(bound.arguments)
    if asked.public_data:  # as an argument or in the config file
        raise InputError(
            f"an export takes no {option('public_data').rstrip('=')}; only R has those tables, so "
            "save each one as a file and export that"
        )
    export.check_can_export(Path(folder))
    script, cases = choose_script(asked.r_script), []
    if asked.case_count:
        require_extra("export", "hypothesis")
        cases = seeded.generate(asked.case_count, asked.seed)
    export.write(Path(folder), asked.asked_of_r(), asked.call, script, _open_data(asked)[0], cases)


def _run(options: Options, progress: Callable[[float], None]) -> Report:
    criteria = read_config(options.config).criteria
    if options.recorded is None:
        playback = None
    else:  # before the table, which may have changed so that it no longer opens
        files = options.r_script, options.data
        playback = opening.open_recording(options.recorded, options.asked_of_r(), *files)
    if options.arithmetic and options.arithmetic.blas:
        openblas.load(options.arithmetic.blas)  # or its absence would be judged as a refusal
    data, saved = _open_data(options)
    positive = data.case.raw.positive_name if data and data.case.raw else None

    with _team_port(options) as port:
        if saved is not None and data is not None:
            arithmetic = options.arithmetic or REFERENCE
            python, data = port or PortSide(arithmetic), _read_in(arithmetic, options, data)
            command = options.command(None, positive)
            return audit_saved_result(python, saved, data, command, criteria, options.config)
        with _r_side(options, data, playback) as r:
            arithmetic = options.arithmetic or match(r.build).arithmetic or REFERENCE
            python, data = (
                port or PortSide(arithmetic),
                data and _read_in(arithmetic, options, data),
            )
            command = options.command(None if r.takes_call or r.origin else r.script, positive)
            cases = options.case_count, options.seed, options.public_data
            plan = Plan(data, *cases, command, options.call, criteria, options.config, arithmetic)
            return audit_sides(Sides(python, r), plan, progress)


@contextmanager
def _r_side(
    options: Options, data: UserData | None, playback: tuple[RecordedR, Recording] | None
) -> Iterator[RSide]:
    """If the block ends well, the recording that was asked for is saved."""
    file = options.record
    script = options.r_script, options.timeout
    loading: dict[str, Any] = {"try_out": options.has_other_cases, "renamed": options.r_function}
    if playback and options.recorded:
        yield playback[0]
        if file:
            archive.save(
                opening.moved(playback[1], options.recorded, file.parent, options.data), file
            )
    elif file:
        with RecordingR(file.parent, options.data, *script, **loading) as recorder:
            yield recorder
            archive.save(recorder.recording(options.asked_of_r(), options.call, data), file)
    else:
        with LiveR(*script, **loading) as live:
            yield live


def _read_in(arithmetic: Arithmetic, options: Options, data: UserData) -> UserData:
    """`data` was read in the default arithmetic, as it must be before R is known."""
    if arithmetic == REFERENCE:
        return data
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # they were given then
        again = _open_data(options, arithmetic)[0]
    assert again is not None
    # The probe follows the features' sizes, and an export has put the first one to R.
    return again._replace(case=replace(again.case, probe=data.case.probe))


def _open_data(
    options: Options, arithmetic: Arithmetic = REFERENCE
) -> tuple[UserData | None, SavedResult | None]:
    if options.data is None:
        return None, None
    saved, reading, positive = None, options.reading, options.positive
    if options.against is not None:
        saved, reading = open_saved(options.against, options.data, reading)
    table = open_table(options.data, reading._replace(arithmetic=str(arithmetic)))
    data = choose_user_data(table, options.analysis, as_lambda(options.Lambda), options.call)
    if saved is not None:
        positive = saved.positive_among(data.reading.y, positive)
    return data if positive is None else data.for_one_class(positive), saved


def _team_port(options: Options) -> AbstractContextManager[PythonSide | None]:
    if options.port is None:
        return nullcontext()
    renamed = dict(options.r_function)
    return TeamPort(options.port, options.timeout, renamed, options.arithmetic or REFERENCE)
