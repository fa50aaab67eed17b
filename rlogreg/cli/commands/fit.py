"""rlogreg fit."""

from __future__ import annotations

import contextlib
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from rlogreg.cli import terminal
from rlogreg.cli.commands import evaluate
from rlogreg.errors import InputError, printable
from rlogreg.files import atomic, destinations
from rlogreg.files.models import model_files, model_json
from rlogreg.files.tables import columns, opening
from rlogreg.files.tables.analysis import Analysis
from rlogreg.files.tables.options import TableOptions
from rlogreg.model import distance, inputs, labels
from rlogreg.model.analysis import coefficients, evaluation
from rlogreg.model.fitted import Model
from rlogreg.model.optim_call import ORIGINAL, OptimCall
from rlogreg.model.outcome import Stop
from rlogreg.model.recipe import NO_RECIPE
from rlogreg.model.solvers.warning import warning_text
from rlogreg.numerics.arithmetic import builds
from rlogreg.rlang.spelling import spell_number


@terminal.announcing_compilation()
@terminal.showing_warnings()
def run(
    data: Path,
    reading: TableOptions,
    analysis: Analysis,
    Lambda: float,
    solver: str,
    call: OptimCall,
    positive: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    inputs.as_lambda(Lambda)
    analysis.check()
    arithmetic = builds.named(reading.arithmetic)
    if out is not None:
        atomic.check_destination(out, [data])
        model_files.check_format(out)
        destinations.check_for_model(out)
    prepared = analysis.prepare(opening.open_table(data, reading), arithmetic)
    trace = contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout)
    with trace, terminal.progress_bar("Fitting") as progress:
        model = prepared.train(Lambda, solver, call, positive, progress, arithmetic)
    dropped = "" if out is None else model_files.save(model, out)
    with terminal.progress_bar("Finding the optimum") as progress:
        far = distance.of_model(model, progress)
    assert far is not None
    rows = prepared.X.shape[0]
    on_training = evaluation.tally(replace(model, recipe=NO_RECIPE), prepared.X, prepared.y)
    if as_json:
        _print_json(model, far, on_training)
    else:
        method = "" if call == ORIGINAL else f", method {call.method}"
        if arithmetic != builds.REFERENCE:
            method += f", arithmetic {printable(model.rounding.arithmetic)}"
        print(
            f"{rows:,} rows, {model.feature_count:,} {'scaled ' * analysis.scale}features, "
            f"{len(model.classes)} classes, Lambda {Lambda:g}, solver {solver}{method}\n"
        )
        print_coefficients(model)
        print()
        if Lambda == 0:
            _print_inference(model, far)
        _print_convergence(model, far, rows)
        print()
        evaluate.print_evaluation(on_training, "On the training rows: ")
    warn_if_poor(model)
    terminal.warn(columns.look_alike_warning(labels.spell(model.classes)))
    terminal.warn(dropped)
    if out is not None:
        print(f"Saved {out}", file=sys.stderr)


def _print_inference(model: Model, far: distance.Distance) -> None:
    try:
        table, notes = coefficients.numbers(model, far.minimum_exists)
    except InputError as reason:
        print(printable(f"No table of coefficients: {reason}."), end="\n\n")
        return
    blocks = np.split(table, len(model.theta))
    for name, block in zip(labels.spell(model.fitted_classes), blocks, strict=True):
        rows = zip(model.coefficient_names, block, strict=True)
        terminal.print_table(
            [f"Class {name}", *coefficients.COLUMNS],
            [[term, *("NA" if np.isnan(x) else f"{x:.4g}" for x in row)] for term, row in rows],
        )
        print()
    for note in notes:
        print(printable(f"Note: {note}."), end="\n\n")


def print_coefficients(model: Model, digits: int = 7) -> None:
    rows = zip(model.coefficient_names, model.theta.T, strict=True)
    terminal.print_table(
        ["Theta", *labels.spell(model.fitted_classes)],
        [[name, *(f"{value:.{digits}g}" for value in values)] for name, values in rows],
    )


def warn_if_poor(model: Model) -> None:
    names = labels.spell(model.classes)
    terminal.warn(warning_text(model.outcomes or (), names, model.call, has_summary=False))


def _print_json(model: Model, far: distance.Distance, on_training: evaluation.Tally) -> None:
    described = model_json.describe(model)
    for fit, gap, changed in zip(
        described["fits"], far.cost_above_optimum, far.labels_changed, strict=True
    ):
        fit.update(
            cost_above_optimum=model_json.finite_or_null(float(gap)), labels_changed=int(changed)
        )
    described["training"] = evaluate.describe(on_training)
    print(json.dumps(described, allow_nan=False))


def _print_convergence(model: Model, far: distance.Distance, rows: int) -> None:
    outcomes = model.outcomes or ()
    table = [
        [
            name,
            spell_number(fit.cost, arithmetic=model.rounding.wanted),
            fit.cost_calls,
            "NA" if fit.gradient_calls is None else fit.gradient_calls,
            fit.stop,
            f"{gap:.2g}",
            changed,
        ]
        for name, fit, gap, changed in zip(
            labels.spell(model.fitted_classes),
            outcomes,
            far.cost_above_optimum,
            far.labels_changed,
            strict=True,
        )
    ]
    header = ["Class", "J", "Costs", "Gradients", "Ended", "Above optimum", "Labels changed"]
    shown = header.index("Above optimum") if model.fitted_by.seeks_optimum else len(header)
    terminal.print_table(header[:shown], [row[:shown] for row in table])
    if not model.fitted_by.seeks_optimum:
        converged = sum(fit.stop is Stop.CONVERGED for fit in outcomes)
        gaps, changed = far.cost_above_optimum.tolist(), int(far.labels_changed.sum())
        print("\n" + distance.in_words(converged, gaps, changed, rows, all(far.minimum_exists)))
