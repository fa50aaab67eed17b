"""coefficients() against a tightly converged glm."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import logistic_data
from hypothesis import given, settings
from hypothesis import strategies as st

import rlogreg
from rlogreg import ConvergenceWarning, InputError, OneVsAllFunction


def glm_table(r, formula, data):
    r.eval("""glm_table <- function(formula, data) {
        tight <- function(...) glm(as.formula(formula), binomial, data, ...,
                                   control = list(epsilon = 1e-15, maxit = 200))
        first <- tight()
        # glm's errors belong to its last iteration but one, so it starts again from its answer.
        fit <- tight(start = ifelse(is.na(coef(first)), 0, coef(first)))
        known <- !is.na(coef(fit))
        cbind(summary(fit)$coefficients, exp(cbind(coef(fit), confint.default(fit)))[known, ])
    }""")
    return r.call("glm_table", formula, data)


def assert_near(ours, theirs):
    assert list(ours.index) == list(theirs.index)
    assert list(ours.columns[:4]) == list(theirs.columns[:4])
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), rel=1e-6, abs=1e-9)


def best(formula, data, **options):
    return rlogreg.fit(formula, data, 0, solver="converged", positive=1, **options)


@pytest.mark.parametrize(
    ("source", "formula"),
    [
        ("MASS::birthwt", "low ~ age + lwt + factor(race) * smoke + ht"),
        ("mtcars", "am ~ wt + hp"),
        ("MASS::synth.tr", "yc ~ poly(xs, ys, degree = 3, raw = TRUE)"),
    ],
)
def test_public_data(r, source, formula):
    data = r.eval(source)
    with warnings.catch_warnings(action="error"):
        assert_near(best(formula, data).coefficients(), glm_table(r, formula, data))


@settings(max_examples=40)
@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 50, 1e4]), st.sampled_from([1, 1e-2, 1e-4]))
def test_scales_offsets_and_near_duplicates(r, seed, offset, apart):
    random = np.random.default_rng(seed)
    X, y = logistic_data(random, 300, 3, strength=1)
    X[:, 1] = X[:, 0] + apart * X[:, 1]
    data = pd.DataFrame((X + offset) * 10.0 ** random.integers(-3, 4, 3), columns=list("abc"))
    ours, theirs = (
        best("y ~ .", data.assign(y=y)).coefficients(),
        glm_table(r, "y ~ .", data.assign(y=y)),
    )
    assert ours["Std. Error"].to_numpy() == pytest.approx(theirs["Std. Error"], rel=1e-6)
    assert ours["z value"].to_numpy() == pytest.approx(theirs["z value"], abs=1e-6)


def test_collinear_columns_are_named_and_spoil_no_others(r, random):
    X, y = logistic_data(random, 200, 2)
    data = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "twice": 2 * X[:, 1], "none": 0.0, "y": y})
    with pytest.warns(ConvergenceWarning, match="do not determine 'b', 'twice', 'none'"):
        table = best("y ~ .", data).coefficients()
    assert_near(table[:2], glm_table(r, "y ~ a + b", data)[:2])
    assert table["Pr(>|z|)"][2:].isna().all()


@pytest.mark.parametrize("solver", ["r", "converged"])
def test_a_penalty_or_no_minimum_is_explained(iris, solver):
    with pytest.raises(InputError, match="need Lambda=0, but Lambda is 1"):
        OneVsAllFunction(*iris, 1, solver=solver).coefficients()
    with pytest.raises(InputError, match="no minimum exists"):
        rlogreg.fit(
            "Species ~ .", rlogreg.load_iris(), 0, positive="setosa", solver=solver
        ).coefficients()
    with pytest.warns(ConvergenceWarning) as caught:
        table = OneVsAllFunction(*iris, 0, solver=solver).coefficients()
    assert any("for 'setosa' no minimum exists" in str(each.message) for each in caught)
    assert table["Std. Error"].isna().groupby(level=0, sort=False).all().tolist() == [1, 0, 0]


def test_rs_fit_is_not_passed_off_as_glms(r, random):
    fit = rlogreg.fit("am ~ wt + hp", r.eval("mtcars"), 0, positive=1, control={"maxit": 5})
    with pytest.warns(ConvergenceWarning, match='did not converge.*solver="converged"'):
        assert list(fit.coefficients()["Estimate"]) == list(fit.Theta.iloc[0])

    X, y = logistic_data(random, 200, 2)
    X[:, 0], y[:4] = np.arange(200) < 4, 1
    with pytest.raises(InputError, match="no minimum exists"):
        OneVsAllFunction(X, y, 0, control={"maxit": 5}).coefficients()


def test_the_table_survives_saving(r, tmp_path):
    fit = best("am ~ wt", r.eval("mtcars"))
    fit.save(tmp_path / "m.json")
    for again in (rlogreg.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(fit))):
        assert again.coefficients().equals(fit.coefficients())
