"""The kinds of parameter, and those that several commands share."""

from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)


class Argument(click.Argument):
    """One that --help describes."""

    def __init__(self, name: str, description: str, **settings: Any) -> None:
        super().__init__([name], type=PATH, **settings)
        self.description = description


def option(flag: str, metavar: str, text: str, name: str = "", **settings: Any) -> click.Option:
    words = [flag, name] if name else [flag]
    return click.Option(words, metavar=metavar, help=text, show_default=True, **settings)


def repeated(flag: str, metavar: str, text: str) -> click.Option:
    return option(flag, metavar, text, multiple=True, callback=lambda _, __, words: list(words))


def switch(flag: str, text: str, *name: str) -> click.Option:
    return click.Option([flag, *name], is_flag=True, help=text)


def penalty(default: float | None) -> click.Option:
    return option("--lambda", "L", "The penalty, 0 or more.", "Lambda", type=float, default=default)


DATA = Argument("data", "A text table, .rds or .RData file.")
MODEL = Argument("model", "A .json, .rds or .RData model.")
AS_JSON = switch("--json", "Print JSON with exact floats.", "as_json")
OTHER_ARITHMETIC = option("--arithmetic", "A", "The build of R to match, if not the model's.")
LABELS = [
    option("--target", "COL", "The column of labels."),
    option("--formula", "F", "An R formula, such as 'y ~ .', in place of --target."),
]
COLUMNS = [
    repeated("--features", "COL ...", "Use only these columns, in this order."),
    repeated("--drop", "COL ...", "Leave these columns out."),
]
FITTING = [
    switch("--scale", "Apply R's scale() to the features."),
    option("--positive", "LABEL", "Fit only this class against the rest."),
    option("--method", "M", "That of optim: BFGS or Nelder-Mead.", default="BFGS"),
    repeated("--control", "KEY=VALUE", "One of optim's, such as maxit=400."),
    option("--start", "V", "optim's par: one number, or a list with commas."),
    switch("--no-gradient", "Call optim without a gradient."),
]
READING = [
    option("--decimal", "MARK", "'.' or ',', where the file leaves it open."),
    click.Option(
        ["--header/--no-header"], default=None, help="Whether the first line names the columns."
    ),
    option("--encoding", "E", "That of a text table, such as cp1252.", default="utf-8"),
    option("--object", "NAME", "What to take from a workspace.", "name"),
]
