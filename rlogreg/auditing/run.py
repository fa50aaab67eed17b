"""The audit, from its arguments to its reports."""

from __future__ import annotations

import dataclasses
import datetime
import hashlib
import shlex
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from rlogreg.auditing import trials
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.judging import verdicts
from rlogreg.auditing.judging.trial import Trial
from rlogreg.auditing.reports import record, reproducers
from rlogreg.auditing.reports.report import Report, check_can_write
from rlogreg.auditing.reports.tally import Tally
from rlogreg.auditing.sides.r_side import PUBLIC_DATA, TIMEOUT, RSide, bundled_script
from rlogreg.errors import InputError, require_extra
from rlogreg.files.tables.opening import open_table
from rlogreg.model.inputs import as_lambda
from rlogreg.parity.locating import find_r

EXAMPLES = 450
_MOST_EXAMPLES = 1_000_000
_SHRUNK_FAILURES = 3

FileName = str | PathLike[str]


def audit(
    data: FileName | None = None,
    *,
    target: str | None = None,
    Lambda: float | None = None,
    features: Sequence[str] = (),
    drop: Sequence[str] = (),
    decimal: str | None = None,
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
    decimal : {".", ","}, optional
        The decimal mark of `data`. By default it is told from the text.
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
    _check_arguments(
        data, target, Lambda, bool(features or drop or decimal), against, examples, timeout
    )
    if against and (r_script or examples or public_data):
        raise InputError(
            "--against judges a saved result alone; leave out --r-script, --examples and "
            "--public-data"
        )
    if against is None:
        find_r()  # first, because rpy2 does not install without R
        require_extra("audit", "rpy2", "hypothesis", "jinja2", "matplotlib")
    if out is not None:
        check_can_write(Path(out), [Path(name) for name in (data, r_script, against) if name])
    examples = examples if examples is not None else 0 if data else EXAMPLES

    options: list[Any] = []
    found = _Findings()
    user_data = None
    if data is not None and target is not None:
        table = open_table(Path(data), decimal)
        user_data = trials.fit_user_data(table, target, features, drop, as_lambda(Lambda))
        found.fields["data"] = {
            **record.fingerprint(table.path),
            "target": target,
            "features": user_data.features,
        }
        options += [table.path.name, "--target", target, "--lambda", user_data.case.Lambda]
        for flag, values in (
            ("--features", features),
            ("--drop", drop),
            ("--decimal", decimal or ""),
        ):
            options += [word for value in values for word in (flag, value)]

    if against is not None and user_data is not None:
        found.add_data(user_data, trials.try_saved_result(user_data, Path(against)))
        found.fields["saved_result"] = record.fingerprint(Path(against))
        options += ["--against", Path(against).name]
    else:
        with RSide(r_script, timeout) as r:
            is_bundled = r.script.samefile(bundled_script())
            found.fields["script"] = {**record.fingerprint(r.script), "is_bundled": is_bundled}
            found.fields["r"] = {
                **dataclasses.asdict(r.build),
                "is_reference": r.build.is_reference,
            }
            options += [] if is_bundled else ["--r-script", r.script.name]
            if user_data is not None:
                found.add_data(user_data, trials.try_user_data(r, user_data))
            if examples:
                found.add_generated(r, examples, seed, progress)
                options += ["--examples", examples, "--seed", seed]
            if public_data:
                found.add_public_data(r)
                options.append("--public-data")

    report = Report(
        found.as_record(shlex.join(["rlogreg", "audit", *map(str, options)])), found.scripts
    )
    if out is not None:
        report.save(out)
    return report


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


class _Findings:
    """The parts of a record, as they come in."""

    def __init__(self) -> None:
        self.fields: dict[str, Any] = dict.fromkeys(
            ("script", "saved_result", "data", "r", "settings", "generated")
        )
        self.fields.update(
            data_sets=[], refused_inputs=[], failures=[], settings=record.settings(None)
        )
        self.scripts: dict[str, str] = {}

    def add_data(self, data: trials.UserData, trial: Trial) -> None:
        self._add_data_set(data.table.path.name, trial, data.features)

    def add_public_data(self, r: RSide) -> None:
        for name in PUBLIC_DATA:
            X, y = r.public_data(name)
            for Lambda in (0, 1):
                self._add_data_set(name, trials.try_case(r, Case.of_data(X, y, Lambda)), None)

    def _add_data_set(self, name: str, trial: Trial, features: list[str] | None) -> None:
        parts = self.fields["data_sets"]
        is_plotted = not parts or trial.judgement.verdict not in verdicts.PASSING
        parts.append(
            record.data_part(
                f"{name} at Lambda {trial.case.Lambda:g}", trial, features, plotted=is_plotted
            )
        )
        self.fields["settings"] = record.settings(trial)

    def add_generated(
        self, r: RSide, count: int, seed: int, progress: Callable[[float], None]
    ) -> None:
        counted, digest = Tally(), hashlib.sha256()
        for number, trial in enumerate(
            trials.try_cases(r, seeded.generate(count, seed), progress), 1
        ):
            counted.add(f"case {number}", trial)
            case = trial.case
            digest.update(
                case.X.tobytes()
                + case.probe.tobytes()
                + ascii((list(case.y), case.Lambda)).encode()
            )
        self.fields["generated"] = record.generated_part(counted, seed, digest.hexdigest())
        self.fields["settings"] = record.settings(counted.featured[1] if counted.featured else None)
        self.fields["refused_inputs"] = [
            {key: record.without_folders(text) for key, text in row.items()}
            for row in trials.try_refused_inputs(r)
        ]
        for quantity, failure in list(counted.failures.items())[:_SHRUNK_FAILURES]:
            small = trials.shrunk(r, failure, quantity)
            scripts = reproducers.write(small, quantity, r.script)
            self.scripts.update(scripts)
            rows, columns = small.case.X.shape
            note = record.without_folders(small.judgement.findings[quantity].note)
            self.fields["failures"].append(
                {
                    "quantity": quantity,
                    "rows": rows,
                    "feature_count": columns,
                    "note": note,
                    "scripts": list(scripts),
                }
            )

    def as_record(self, command: str) -> dict[str, Any]:
        parts = record.parts_of(self.fields)
        whole = {
            "verdict": verdicts.worst(part["verdict"] for part in parts),
            "summary": "",
            "quantities": record.by_quantity(parts),
            "format_version": 1,
            "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "r_source": "live" if self.fields["r"] else "recorded",
            "replay_command": command,
            "criteria": record.criteria(),
            "environment": record.environment(),
            **self.fields,
        }
        return record.as_json({**whole, "summary": record.sentence(whole)})  # type: ignore[no-any-return]
