"""Pickles that rlogreg 0.1.0 (commit 3c7f972) made of fits of iris at Lambda 1. Never remake them.

They were written on a processor with AVX-512. `probabilities.json` holds what each of them
predicted then, for every tenth flower.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_as_r_gives, assert_same_bits

import rlogreg

FOLDER = Path(__file__).with_name("pickles_0.1.0")
PREDICTED = json.loads((FOLDER / "probabilities.json").read_text())
# scikit-learn says this of any estimator from another of its versions.
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def loaded(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", PREDICTED)
def test_it_predicts_as_it_did(iris, name):
    X, y = iris
    model = loaded(name)
    assert_same_bits(np.asarray(model.predict_proba(X))[::10], np.array(PREDICTED[name]))
    solver = "converged" if "converged" in name else "r"
    fresh = rlogreg.OneVsAllFunction(X, y, 1, solver=solver, verbose=False)
    assert list(model.predict(X)) == list(fresh.predict(X))


@pytest.mark.parametrize("name", ["fit_r", "fit_r_used"])
def test_a_fit_is_whole(r, r_side, iris, name):
    fit, theirs = loaded(name), r.eval("OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1)")
    assert_as_r_gives(r_side, fit.Theta, theirs["Theta"])
    assert_as_r_gives(r_side, fit.Predict, theirs["Predict"])
    old, new = fit.summary(), rlogreg.OneVsAllFunction(*iris, 1, verbose=False).summary()
    assert list(old["stop"]) == ["iteration cap"] * 3
    assert list(old["labels_changed"]) == list(new["labels_changed"])
    assert list(old["optimum_cost"]) == pytest.approx(list(new["optimum_cost"]), abs=1e-12)


@pytest.mark.parametrize("lanes", [4, 8])
def test_the_rows_of_any_processor_are_read_and_not_passed_on(iris, lanes):
    fit = loaded("fit_r")
    rows = fit.model.training.tiles.transpose(0, 2, 1).reshape(-1, lanes, 5)
    vars(fit.model.training)["tiles"] = rows.transpose(0, 2, 1).copy()
    again = pickle.loads(pickle.dumps(fit))
    assert again.model.training.tiles is None
    expected = rlogreg.OneVsAllFunction(*iris, 1, verbose=False).summary()["optimum_cost"]
    assert list(again.summary()["optimum_cost"]) == pytest.approx(list(expected), abs=1e-12)
