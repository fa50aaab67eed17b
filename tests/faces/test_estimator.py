import pickle

import numpy as np
import pytest
from helpers import assert_same_bits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from rlogreg import InputError, OneVsAllClassifier, OneVsAllFunction

# R's functions have no weights, so with solver="r" these checks must meet a refusal.
NEED_WEIGHTS = {
    "check_class_weight_classifiers",
    "check_classifiers_one_label_sample_weights",
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
    "check_sample_weights_list",
    "check_sample_weights_not_overwritten",
}


@parametrize_with_checks([OneVsAllClassifier(), OneVsAllClassifier(solver="r")])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    if estimator.solver == "r" and check.func.__name__ in NEED_WEIGHTS:
        with pytest.raises((InputError, AssertionError)) as failure:
            check(estimator)
        assert "take no weights" in f"{failure.value} {failure.value.__cause__}"
    else:
        check(estimator)


@pytest.mark.parametrize("rows", [slice(None, None, -1), slice(50, None)])
def test_it_matches_scikit_learn_with_c_as_one_over_lambda(iris, rows):
    X, y = iris[0][rows], iris[1][rows]
    ours = OneVsAllClassifier(Lambda=4).fit(X, y)
    peer = OneVsRestClassifier(
        LogisticRegression(C=1 / 4, solver="newton-cholesky", tol=1e-12)
    ).fit(X, y)
    assert list(ours.classes_) == list(peer.classes_)
    assert list(ours.feature_names_in_) == list(X)
    assert ours.coef_ == pytest.approx(np.vstack([e.coef_ for e in peer.estimators_]), abs=1e-8)
    assert ours.decision_function(X) == pytest.approx(peer.decision_function(X), abs=1e-8)
    assert ours.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=1e-9)


def test_solver_r_keeps_rs_rows_and_labels(public_data):
    X, y = public_data("spam")
    ours, port = OneVsAllClassifier(solver="r").fit(X, y), OneVsAllFunction(X, y, 1)
    assert_same_bits(ours.theta_, port.Theta.loc[ours.classes_].to_numpy())
    assert_same_bits(ours.coef_[0], ours.theta_[1, 1:] - ours.theta_[0, 1:])
    assert (ours.predict(X) == port.predict(X)).all()
    assert (ours.classes_[(X @ ours.coef_[0] + ours.intercept_ > 0) * 1] == port.predict(X)).all()


def test_probabilities_sum_to_one_where_all_underflow(iris):
    fitted = OneVsAllClassifier().fit(iris[0].to_numpy(), iris[1])
    far = np.array([[1e5, 0, 0, 0]])
    assert (fitted.decision_function(far) < -800).all()
    assert fitted.predict_proba(far).sum() == pytest.approx(1)


def test_a_search_over_a_pipeline_pickles_without_the_data(iris):
    pipeline = make_pipeline(StandardScaler(), OneVsAllClassifier())
    search = GridSearchCV(pipeline, {"onevsallclassifier__Lambda": [1e4, 0.01]}, cv=3).fit(*iris)
    assert search.best_params_ == {"onevsallclassifier__Lambda": 0.01}
    assert pickle.loads(pickle.dumps(search)).score(*iris) > 0.95
    assert len(pickle.dumps(OneVsAllClassifier(solver="r").fit(*iris))) < 150 * 4 * 8
