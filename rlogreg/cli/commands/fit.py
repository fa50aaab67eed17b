"""rlogreg fit."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from rlogreg.cli import terminal
from rlogreg.files import atomic
from rlogreg.files.models import model_files, model_json
from rlogreg.files.tables import columns, opening
from rlogreg.files.tables.options import TableOptions
from rlogreg.model import distance, inputs, labels, training
from rlogreg.model.fitted import Model
from rlogreg.model.outcome import Stop
from rlogreg.model.warning import warning_text
from rlogreg.rlang.spelling import spell_number


@terminal.announcing_compilation()
@terminal.showing_warnings()
def run(
    data: Path,
    target: str,
    Lambda: float,
    features: list[str],
    drop: list[str],
    solver: str,
    out: Path | None,
    as_json: bool,
    reading: TableOptions,
) -> None:
    inputs.as_lambda(Lambda)
    if out is not None:
        atomic.check_destination(out, [data])
        model_files.check_format(out)
    X, y = columns.split_table(opening.open_table(data, reading), target, features, drop)
    with terminal.progress_bar("Fitting") as progress:
        model = training.train_one_vs_all(X, y, Lambda, solver, progress)
    dropped = "" if out is None else model_files.save(model, out)
    with terminal.progress_bar("Finding the optimum") as progress:
        far = distance.of_model(model, progress)
    assert far is not None
    if as_json:
        _print_json(model, far)
    else:
        print(
            f"{len(X):,} rows, {X.shape[1]:,} features, {len(model.classes)} classes, Lambda "
            f"{Lambda:g}, solver {solver}\n"
        )
        print_coefficients(model)
        print()
        _print_convergence(model, far, len(X))
    warn_if_poor(model)
    terminal.warn(columns.look_alike_warning(labels.spell(model.classes)))
    terminal.warn(dropped)
    if out is not None:
        print(f"Saved {out}", file=sys.stderr)


def print_coefficients(model: Model, digits: int = 7) -> None:
    rows = zip(model.coefficient_names, model.theta.T, strict=True)
    terminal.print_table(
        ["Theta", *labels.spell(model.classes)],
        [[name, *(f"{value:.{digits}g}" for value in values)] for name, values in rows],
    )


def warn_if_poor(model: Model) -> None:
    names = labels.spell(model.classes)
    terminal.warn(warning_text(model.outcomes or (), names, model.call, has_summary=False))


def _print_json(model: Model, far: distance.Distance) -> None:
    described = model_json.describe(model)
    for fit, gap, changed in zip(
        described["fits"], far.cost_above_optimum, far.labels_changed, strict=True
    ):
        fit.update(
            cost_above_optimum=model_json.finite_or_null(float(gap)), labels_changed=int(changed)
        )
    print(json.dumps(described, allow_nan=False))


def _print_convergence(model: Model, far: distance.Distance, rows: int) -> None:
    outcomes = model.outcomes or ()
    table = [
        [
            name,
            spell_number(fit.cost),
            fit.cost_calls,
            fit.gradient_calls,
            fit.stop,
            f"{gap:.2g}",
            changed,
        ]
        for name, fit, gap, changed in zip(
            labels.spell(model.classes),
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
