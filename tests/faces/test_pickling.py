import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_data

import rlogreg
from rlogreg.model import distance


@pytest.fixture
def data(random):
    X, y = logistic_data(random, 200, 6)
    return pd.DataFrame(X, np.arange(200)[::-1] * 2), y


@pytest.mark.parametrize("solver", ["r", "converged"])
def test_a_pickle_is_whole_and_holds_no_value_of_x(data, solver):
    X, y = data
    fit, twin = (rlogreg.OneVsAllFunction(X, y, 1, solver=solver) for _ in range(2))
    pickled = pickle.dumps([fit, rlogreg.OneVsAllClassifier(solver=solver).fit(X, y)])
    assert not any(value.tobytes() in pickled for value in X.to_numpy().ravel())
    back = pickle.loads(pickled)[0]
    assert back.model.training.codes is None
    for each in (back, fit, pickle.loads(pickle.dumps(back))):
        assert each.summary().equals(twin.summary())
        assert each.summary().notna().all(axis=None)
        assert each.Predict.equals(twin.Predict)


def test_a_model_from_json_pickles_nothing_per_row(data, tmp_path):
    rlogreg.OneVsAllFunction(*data, 1).save(tmp_path / "model.json")
    assert len(pickle.dumps(rlogreg.load(tmp_path / "model.json"))) < 200 * 8


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_loses_nothing_and_solves_nothing(data, monkeypatch, duplicate):
    fit = rlogreg.OneVsAllFunction(*data, 1)
    with monkeypatch.context() as patch:
        patch.delattr(distance, "measure")
        twin = duplicate(fit)
    assert (twin.model is fit.model) == (duplicate is copy.copy)
    assert twin.summary().equals(fit.summary())
    assert twin.Predict.equals(fit.Predict)


def test_a_fit_whose_optimum_is_out_of_reach_still_pickles(data, monkeypatch):
    def exhausted(*arguments, **_options):
        raise MemoryError

    fit = rlogreg.OneVsAllFunction(*data, 1)
    monkeypatch.setattr(distance, "measure", exhausted)
    with pytest.warns(UserWarning, match="will not know its distance"):
        back = pickle.loads(pickle.dumps(fit))
    assert back.Theta.equals(fit.Theta)
    assert back.summary()["optimum_cost"].isna().all()
