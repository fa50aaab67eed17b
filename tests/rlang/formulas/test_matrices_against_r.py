"""Generated formulas give R's names, order, bits and rows, on their own data and on new rows."""

import json
import pickle
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from formula_cases import (
    ALGEBRA,
    EXPRESSIONS,
    SEEDS,
    Judge,
    assert_same,
    formulas,
    frame,
    quiet_matrix,
)
from hypothesis import given, settings

from rlogreg import InputError
from rlogreg.rlang.formulas.design import Design

pytestmark = pytest.mark.filterwarnings("ignore:.* on integers passed")


@pytest.fixture(scope="module")
def judge(r):
    return Judge(r)


@pytest.mark.parametrize(
    "strategy",
    [ALGEBRA, EXPRESSIONS.map("~ I({})".format), formulas()],
    ids=["terms", "arithmetic", "everything"],
)
def test_the_matrix_is_rs(judge, strategy):
    outcomes = Counter()

    @settings(max_examples=300)
    @given(strategy, SEEDS)
    def check(formula, seed):
        data = frame(seed)
        theirs = judge.matrix(formula, data)
        try:
            ours = quiet_matrix(formula, data)
        except InputError as error:
            is_none_in_r = isinstance(theirs, str) or not len(theirs)
            assert is_none_in_r or "for one variable" in str(error)  # noqa: PT017
            outcomes["refused"] += 1
            return
        assert_same(ours, theirs)
        assert_same(ours, judge.matrix(Design.learn(formula, data).design.r_formula(), data))
        outcomes["same"] += 1

    check()
    assert outcomes["same"] > 0.9 * outcomes.total()


def test_new_rows_get_rs_columns_from_a_stored_design(judge):
    outcomes = Counter()

    @settings(max_examples=250)
    @given(formulas(), SEEDS)
    def check(formula, seed):
        data, new = frame(seed, rows=40), frame(seed + 1, rows=8, gaps=0)
        try:
            design = Design.learn(formula, data).design
        except InputError:
            outcomes["refused"] += 1
            return
        stored = Design.from_json(json.loads(json.dumps(design.to_json(), sort_keys=True)))
        assert stored == design == pickle.loads(pickle.dumps(design))
        for name in design.variables[:2]:
            new[name] = new[name].mask(np.arange(8) == len(name))
        theirs = judge.new_matrix(formula, data, new)
        if isinstance(theirs, str) and re.search("new level", theirs):
            if "-" not in formula:  # R checks even the levels of what is subtracted
                with pytest.raises(InputError, match="not among the levels"):
                    stored.apply(new)
            outcomes["unseen"] += 1
            return
        X, kept = stored.apply(new[list(design.variables)[::-1]])
        ours = pd.DataFrame(X, new.index[kept], design.columns)
        assert not isinstance(theirs, str), theirs
        if len(design._terms().used) < len(design._terms().variables):
            ours = ours.loc[theirs.index]  # like predict(), apply ignores what is subtracted
        assert_same(ours, theirs.iloc[:, int(design.has_intercept) :])
        outcomes["same"] += 1

    check()
    assert outcomes["same"] > 0.8 * outcomes.total()
