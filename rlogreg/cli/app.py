"""The commands' arguments. Each imports its work only when it runs, so that --help is quick."""

import sys
from pathlib import Path
from typing import Any

import click

from rlogreg import __version__
from rlogreg.cli import parameters as shared
from rlogreg.cli.column_lists import TakesColumns
from rlogreg.cli.dispatching import Commands, dispatch
from rlogreg.cli.exit_status import DONE, NOT_EQUIVALENT, reporting_failures
from rlogreg.cli.flags import as_flag, function_names, optim_keywords
from rlogreg.cli.parameters import PATH, Argument, option, repeated, switch
from rlogreg.errors import option_spelling
from rlogreg.files.tables.options import TableOptions


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="rlogreg %(version)s", help="Print the version.")
def app() -> None:
    """R's regularised logistic regression, bit for bit.

    Exit status: 0 done or accepted, 1 not shown equivalent, 2 bad input or any other failure.
    """


@app.command()
def demo() -> None:
    """Run the tutorial's job on iris, as R does after set.seed(1)."""
    from rlogreg.cli.commands.demo import run

    run()


@app.command(
    cls=TakesColumns,
    params=[
        shared.DATA,
        *shared.LABELS,
        shared.penalty(1.0),
        *shared.COLUMNS,
        *shared.FITTING,
        option(
            "--arithmetic",
            "A",
            "The build of R to match: reference, openblas or arm64.",
            default="reference",
        ),
        option("--solver", "S", "'r' for R's numbers, 'converged' for the optimum.", default="r"),
        option("--out", "MODEL", "Save as .json or .rds.", type=PATH),
        shared.AS_JSON,
        *shared.READING,
    ],
)
def fit(
    data: Path,
    Lambda: float,
    solver: str,
    positive: str | None,
    out: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Fit one class against the rest, for each class of a table."""
    from rlogreg.cli.commands.fit import run
    from rlogreg.files.tables.analysis import Analysis
    from rlogreg.model.optim_call import OptimCall

    reading = TableOptions(*map(given.__getitem__, TableOptions._fields))
    analysis = Analysis(*map(given.__getitem__, Analysis._fields))
    call = OptimCall.of(**_optim_keywords(given))
    run(data, reading, analysis, Lambda, solver, call, positive, out, as_json)


def _optim_keywords(given: dict[str, Any]) -> dict[str, Any]:
    return optim_keywords(given["method"], given["control"], given["start"], given["no_gradient"])


@app.command(
    cls=TakesColumns,
    params=[
        shared.MODEL,
        shared.DATA,
        *shared.COLUMNS,
        repeated("--keep", "COL ...", "Copy these columns, or row.names, to the output."),
        option("--out", "CSV", "Write here instead of printing.", type=PATH),
        shared.OTHER_ARITHMETIC,
        *shared.READING,
    ],
)
def predict(
    model: Path,
    data: Path,
    features: list[str],
    drop: list[str],
    keep: list[str],
    out: Path | None,
    arithmetic: str | None,
    **reading: Any,
) -> None:
    """Give a label and the probabilities for each row, as CSV."""
    from rlogreg.cli.commands.predict import run

    run(model, data, features, drop, keep, out, TableOptions(**reading), arithmetic)


@app.command(
    cls=TakesColumns,
    params=[
        shared.MODEL,
        shared.DATA,
        option("--target", "COL", "The column of labels, if not the fit's."),
        *shared.COLUMNS,
        shared.AS_JSON,
        shared.OTHER_ARITHMETIC,
        *shared.READING,
    ],
)
def evaluate(
    model: Path,
    data: Path,
    target: str | None,
    features: list[str],
    drop: list[str],
    as_json: bool,
    arithmetic: str | None,
    **reading: Any,
) -> None:
    """Give the accuracy, the log loss and the confusion table on labelled rows."""
    from rlogreg.cli.commands.evaluate import run

    run(model, data, target, features, drop, as_json, TableOptions(**reading), arithmetic)


@app.command(
    cls=TakesColumns,
    params=[
        Argument("data", "Judge on this table, not on generated cases.", required=False),
        *shared.LABELS,
        shared.penalty(None),
        *shared.COLUMNS,
        *shared.FITTING,
        option("--arithmetic", "A", "As in fit. Default: the one that R turns out to have."),
        option(
            "--r-script",
            "FILE",
            "The R script to judge. Default: RLOGREG_R_SCRIPT, else rlogreg's own.",
            type=PATH,
        ),
        repeated("--r-function", "USUAL=YOURS ...", "Other names, as in CostFunction=cost_fn."),
        option("--port", "FILE.py", "Judge this Python, and not rlogreg.", type=PATH),
        option("--config", "FILE.toml", "Options, tolerances, verdicts and waivers.", type=PATH),
        option("--record", "FILE", "Keep the cases and R's replies.", type=PATH),
        option(
            "--recorded",
            "FILE|DIR",
            "Judge a recording or a completed export; needs no R.",
            type=PATH,
        ),
        option(
            "--export", "DIR", "Write the cases and a run.R, for any machine's Rscript.", type=PATH
        ),
        option(
            "--baseline", "REPORT.json", "Say what changed since this earlier report.", type=PATH
        ),
        option("--against", "MODEL.rds", "Judge a result that R saved; needs no R.", type=PATH),
        option("--examples", "N", "Cases to generate. Default: 450, or none with DATA.", type=int),
        option("--seed", "N", "For the generated cases.", default=1),
        switch("--public-data", "Add ten data sets from R, mlbench and kernlab."),
        option("--timeout", "SECONDS", "For each call to R; large data gets more.", default=30.0),
        option("--out", "DIR", "Where the reports go.", type=PATH, default="rlogreg-audit"),
        *shared.READING,
    ],
)
@click.pass_context
def audit(context: click.Context, /, **keywords: Any) -> None:
    """Judge whether the port gives what R gives, and write reports."""
    from rlogreg.auditing.asking.config import read_config
    from rlogreg.cli.commands.audit import run, run_export

    keywords.update(_optim_keywords(keywords), r_function=function_names(keywords["r_function"]))
    typed = [key for key in context.params if _is_typed(context, key)]
    given = {key: keywords[key] for key in (key.removeprefix("no_") for key in typed)}
    if export := given.pop("export", None):
        run_export(export, **given)
        return
    arguments = {"out": keywords["out"], **read_config(keywords["config"]).options, **given}
    passed = run(Path(arguments.pop("out")), **arguments)
    context.exit(DONE if passed else NOT_EQUIVALENT)


def _is_typed(context: click.Context, parameter: str) -> bool:
    return context.get_parameter_source(parameter) is click.core.ParameterSource.COMMANDLINE


@app.command()
@click.pass_context
def doctor(context: click.Context) -> None:
    """Check this installation, and say how to mend it."""
    from rlogreg.cli.commands.doctor import run

    context.exit(DONE if run() else NOT_EQUIVALENT)


def main() -> None:
    spelling = option_spelling.set(as_flag)
    try:
        with reporting_failures():
            status = dispatch(app)
    finally:
        option_spelling.reset(spelling)
    sys.exit(status)
