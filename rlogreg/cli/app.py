"""The commands' arguments. Each imports its work only when it runs, so that --help is quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rlogreg import __version__
from rlogreg.cli.column_lists import TakesColumns
from rlogreg.cli.dispatching import Commands, dispatch
from rlogreg.cli.exit_status import DONE, NOT_EQUIVALENT, reporting_failures
from rlogreg.cli.flags import as_flag, function_names, optim_keywords
from rlogreg.errors import option_spelling
from rlogreg.files.tables.options import TableOptions

app = typer.Typer(
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Data = Annotated[Path, typer.Argument(metavar="DATA", help="A text table, .rds or .RData file.")]
Features = Annotated[
    list[str] | None,
    typer.Option(metavar="COL ...", help="Use only these columns, in this order."),
]
Drop = Annotated[list[str] | None, typer.Option(metavar="COL ...", help="Leave these columns out.")]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="'.' or ',', where the file leaves it open.")
]
Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether the first line names the columns."),
]
Encoding = Annotated[str, typer.Option(metavar="E", help="That of a text table, such as cp1252.")]
Object = Annotated[
    str | None, typer.Option("--object", metavar="NAME", help="What to take from a workspace.")
]
Formula = Annotated[
    str | None,
    typer.Option(metavar="F", help="An R formula, such as 'y ~ .', in place of --target."),
]
Scale = Annotated[bool, typer.Option("--scale", help="Apply R's scale() to the features.")]
Positive = Annotated[
    str | None, typer.Option(metavar="LABEL", help="Fit only this class against the rest.")
]
Method = Annotated[str, typer.Option(metavar="M", help="That of optim: BFGS or Nelder-Mead.")]
Control = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="One of optim's, such as maxit=400.")
]
Start = Annotated[
    str | None, typer.Option(metavar="V", help="optim's par: one number, or a list with commas.")
]
NoGradient = Annotated[bool, typer.Option("--no-gradient", help="Call optim without a gradient.")]
Arithmetic = Annotated[
    str, typer.Option(metavar="A", help="The build of R to match: reference, openblas or arm64.")
]
OtherArithmetic = Annotated[
    str | None, typer.Option(metavar="A", help="The build of R to match, if not the model's.")
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A .json, .rds or .RData model.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON with exact floats.")]
_TARGET = typer.Option(metavar="COL", help="The column of labels.")
_LAMBDA = typer.Option("--lambda", metavar="L", help="The penalty, 0 or more.")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rlogreg {__version__}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """R's regularised logistic regression, bit for bit.

    Exit status: 0 done or accepted, 1 not shown equivalent, 2 bad input or any other failure.
    """


@app.command()
def demo() -> None:
    """Run the tutorial's job on iris, as R does after set.seed(1)."""
    from rlogreg.cli.commands.demo import run

    run()


@app.command(cls=TakesColumns)
def fit(
    data: Data,
    target: Annotated[str | None, _TARGET] = None,
    formula: Formula = None,
    Lambda: Annotated[float, _LAMBDA] = 1.0,
    features: Features = None,
    drop: Drop = None,
    scale: Scale = False,
    positive: Positive = None,
    method: Method = "BFGS",
    control: Control = None,
    start: Start = None,
    no_gradient: NoGradient = False,
    arithmetic: Arithmetic = "reference",
    solver: Annotated[
        str, typer.Option(metavar="S", help="'r' for R's numbers, 'converged' for the optimum.")
    ] = "r",
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Save as .json or .rds.")
    ] = None,
    as_json: AsJson = False,
    decimal: Decimal = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    name: Object = None,
) -> None:
    """Fit one class against the rest, for each class of a table."""
    from rlogreg.cli.commands.fit import run
    from rlogreg.files.tables.analysis import Analysis
    from rlogreg.model.optim_call import OptimCall

    reading = TableOptions(decimal, header, encoding, name, arithmetic)
    analysis = Analysis(target, features or [], drop or [], formula, scale)
    call = OptimCall.of(**optim_keywords(method, control, start, no_gradient))
    run(data, reading, analysis, Lambda, solver, call, positive, out, as_json)


@app.command(cls=TakesColumns)
def predict(
    model: ModelFile,
    data: Data,
    features: Features = None,
    drop: Drop = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COL ...", help="Copy these columns, or row.names, to the output."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Write here instead of printing.")
    ] = None,
    arithmetic: OtherArithmetic = None,
    decimal: Decimal = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    name: Object = None,
) -> None:
    """Give a label and the probabilities for each row, as CSV."""
    from rlogreg.cli.commands.predict import run

    reading = TableOptions(decimal, header, encoding, name)
    run(model, data, features or [], drop or [], keep or [], out, reading, arithmetic)


@app.command(cls=TakesColumns)
def evaluate(
    model: ModelFile,
    data: Data,
    target: Annotated[
        str | None, typer.Option(metavar="COL", help="The column of labels, if not the fit's.")
    ] = None,
    features: Features = None,
    drop: Drop = None,
    as_json: AsJson = False,
    arithmetic: OtherArithmetic = None,
    decimal: Decimal = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    name: Object = None,
) -> None:
    """Give the accuracy, the log loss and the confusion table on labelled rows."""
    from rlogreg.cli.commands.evaluate import run

    reading = TableOptions(decimal, header, encoding, name)
    run(model, data, target, features or [], drop or [], as_json, reading, arithmetic)


@app.command(cls=TakesColumns)
def audit(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Argument(metavar="[DATA]", help="Judge on this table, not on generated cases."),
    ] = None,
    target: Annotated[str | None, _TARGET] = None,
    formula: Formula = None,
    Lambda: Annotated[float | None, _LAMBDA] = None,
    features: Features = None,
    drop: Drop = None,
    scale: Scale = False,
    positive: Positive = None,
    method: Method = "BFGS",
    control: Control = None,
    start: Start = None,
    no_gradient: NoGradient = False,
    arithmetic: Annotated[
        str | None,
        typer.Option(metavar="A", help="As in fit. Default: the one that R turns out to have."),
    ] = None,
    r_script: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The R script to judge. Default: RLOGREG_R_SCRIPT, else rlogreg's own.",
        ),
    ] = None,
    r_function: Annotated[
        list[str] | None,
        typer.Option(metavar="USUAL=YOURS ...", help="Other names, as in CostFunction=cost_fn."),
    ] = None,
    port: Annotated[
        Path | None, typer.Option(metavar="FILE.py", help="Judge this Python, and not rlogreg.")
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE.toml", help="Options, tolerances, verdicts and waivers."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the cases and R's replies.")
    ] = None,
    recorded: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|DIR", help="Judge a recording or a completed export; needs no R."
        ),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the cases and a run.R, for any machine's Rscript."),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="REPORT.json", help="Say what changed since this earlier report."),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(metavar="MODEL.rds", help="Judge a result that R saved; needs no R."),
    ] = None,
    examples: Annotated[
        int | None,
        typer.Option(metavar="N", help="Cases to generate. Default: 450, or none with DATA."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the generated cases.")] = 1,
    public_data: Annotated[
        bool, typer.Option("--public-data", help="Add ten data sets from R, mlbench and kernlab.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="For each call to R; large data gets more.")
    ] = 30.0,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the reports go.")] = Path(
        "rlogreg-audit"
    ),
    decimal: Decimal = None,
    header: Header = None,
    encoding: Encoding = "utf-8",
    name: Object = None,
) -> None:
    """Judge whether the port gives what R gives, and write reports."""
    from rlogreg.auditing.asking.config import read_config
    from rlogreg.cli.commands.audit import run, run_export

    keywords = {
        **context.params,
        **optim_keywords(method, control, start, no_gradient),
        "r_function": function_names(r_function),
    }
    typed = [key for key in context.params if _is_typed(context, key)]
    given = {key: keywords[key] for key in (key.removeprefix("no_") for key in typed)}
    if given.pop("export", None) and export:
        run_export(export, **given)
        return
    arguments = {"out": out, **read_config(config).options, **given}
    passed = run(Path(arguments.pop("out")), **arguments)
    raise typer.Exit(DONE if passed else NOT_EQUIVALENT)


def _is_typed(context: typer.Context, parameter: str) -> bool:
    source = context.get_parameter_source(parameter)
    return source is not None and source.name == "COMMANDLINE"


@app.command()
def doctor() -> None:
    """Check this installation, and say how to mend it."""
    from rlogreg.cli.commands.doctor import run

    raise typer.Exit(DONE if run() else NOT_EQUIVALENT)


def main() -> None:
    spelling = option_spelling.set(as_flag)
    try:
        with reporting_failures():
            status = dispatch(app)
    finally:
        option_spelling.reset(spelling)
    sys.exit(status)
