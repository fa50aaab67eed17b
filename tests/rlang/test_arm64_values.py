"""All that lies around a fit, against stored results of arm64 R and live ones of the reference."""

import copy
import hashlib
import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import assert_same_bits

from rlogreg import InputError, RRandom, model_matrix, read_table, scale
from rlogreg.numerics.arithmetic import builds
from rlogreg.rlang.formulas.design import Design
from rlogreg.rlang.spelling import spell_number

SCRIPT = Path(__file__).with_name("arm64_values.R")
ON_ARM64 = json.loads(SCRIPT.with_suffix(".json").read_text())["results"]
ALIKE = {
    "sample Rejection",
    "sample Rounding",
    "plain runif",
    "rbinom",
    "ASCII readRDS",
    "functions",
}
N = 100_000
NEAR_TIE = "45.52336147055005"


def draws(arithmetic):
    for kind in ("Rejection", "Rounding"):
        stream = RRandom(1, kind, arithmetic=arithmetic)
        samples = [
            stream.sample(N),
            stream.sample(4e15, N, True),
            stream.sample(50, N, True, stream.runif(50)),
            stream.sample(500, prob=stream.runif(500)),
            *(stream.sample(m, 500, True, np.resize([0.1, 0.2, 0.3], m)) for m in range(201, 401)),
        ]
        yield f"sample {kind}", np.concatenate(samples)
    stream = RRandom(1, arithmetic=arithmetic)
    runif, rnorm = stream.runif, stream.rnorm
    yield "plain runif", runif(N)
    yield "runif", np.r_[runif(N, -1.25, 22 / 7), runif(N, -runif(7), [1 / 3, 2 / 3, 1])]
    yield "plain rnorm", rnorm(N)
    yield "rnorm", np.r_[rnorm(N, 1 / 3, 22 / 7), rnorm(N, runif(7), [0, 1 / 3, 2 / 3])]
    yield "rbinom", stream.rbinom(N, 1, runif(N))


def from_files(folder, arithmetic):
    def read(name):
        return read_table(folder / name, arithmetic=arithmetic)

    def matrix(formula, data):
        return model_matrix(formula, data, arithmetic=arithmetic)

    yield "read.csv", read("decimals.csv")["x"]
    yield "tiny ties", read("tiny.csv")["x"]
    yield "ASCII readRDS", read("ascii.rds")["x"]
    doubles = read("doubles.rds")
    x = doubles["x"]
    yield "paste", [spell_number(value, 0, builds.named(arithmetic)) for value in x]
    yield "deferred text", list(doubles["text"])
    yield "factor", list(matrix("~ factor(x)", doubles[:50]))
    formula = f"~ 0 + factor(f) + I(x - {NEAR_TIE}) + I(f %in% {NEAR_TIE})"
    yield "names", list(matrix(formula, {"x": x[:3], "f": x[:3].astype("category")}))
    yield "levels", list(matrix(f"~ 0 + factor(x, levels = c(1, {NEAR_TIE}, 2))", doubles[:1]))

    X = read("matrix.rds")
    yield "scale", scale(X, arithmetic=arithmetic)
    yield "scale about 0", scale(X, center=False, arithmetic=arithmetic)
    yield "scale in a formula", matrix("~ 0" + "".join(f" + scale({name})" for name in X), X)
    cells = X.to_numpy().ravel(order="F")
    data = {"x": abs(cells), "k": cells.round()}
    yield "literal", matrix("~ 0 + I(x * 23.710229)", data)
    functions = (
        "~ 0 + I(x^3) + I(x^-0.25) + exp(-sqrt(x) / 32) + log(x) + log(x, 3) + log2(x) + log10(x)"
        " + log1p(x) + I(k %% 7) + I(k %/% -7)"
    )
    yield "functions", matrix(functions, data)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs")


@pytest.fixture(scope="module")
def on_reference(folder):
    done = subprocess.run(["Rscript", SCRIPT], cwd=folder, capture_output=True, check=True)
    return json.loads(done.stdout)["results"]


@pytest.fixture(scope="module", params=["reference", "openblas", "arm64"])
def ours_and_rs(request, folder, on_reference):
    ours = dict([*draws(request.param), *from_files(folder, request.param)])
    return ours, ON_ARM64 if request.param == "arm64" else on_reference


@pytest.mark.r
@pytest.mark.parametrize("name", ON_ARM64)
def test_each_arithmetic_gives_the_values_of_its_r(ours_and_rs, name):
    values, expected = (side[name] for side in ours_and_rs)
    if isinstance(values, list):
        assert values[:3] == expected["first"]
        content = "".join(f"{text}\n" for text in values).encode()
    else:
        numbers = np.asarray(values, "<f8").ravel(order="F")
        assert_same_bits(numbers[:3], list(map(float.fromhex, expected["first"])))
        content = numbers.tobytes()
    assert hashlib.md5(content).hexdigest() == expected["md5"]


@pytest.mark.r
def test_the_builds_differ_in_all_but_a_few_results(on_reference):
    assert {name for name in ON_ARM64 if ON_ARM64[name] == on_reference[name]} == ALIKE


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda stream: pickle.loads(pickle.dumps(stream))]
)
def test_a_copy_of_a_stream_keeps_its_arithmetic(clone):
    stream = RRandom(1, arithmetic="arm64")
    values = clone(stream).rnorm(100)
    assert_same_bits(values, stream.rnorm(100))
    assert (values != RRandom(1).rnorm(100)).any()


def test_a_stream_pickled_without_an_arithmetic_has_the_reference():
    stream = RRandom(1, arithmetic="arm64")
    stream.__dict__ = {name: vars(stream)[name] for name in ("_state", "_rounds")}
    assert_same_bits(pickle.loads(pickle.dumps(stream)).rnorm(100), RRandom(1).rnorm(100))


def test_a_stored_design_treats_new_rows_in_its_arithmetic():
    data = pd.DataFrame({"x": [float(NEAR_TIE), 1.0, 2.0]})
    formula = f"I(x / 23.710229) ~ factor(x) + I(x * 23.710229) + I(x - {NEAR_TIE})"
    design, X, y, _ = Design.learn(formula, data, builds.ARM64)
    stored = Design.from_json(design.to_json(), builds.ARM64)
    assert_same_bits(stored.apply(data, builds.ARM64)[0], X)
    assert_same_bits(stored.response(data, builds.ARM64), y)
    usual = Design.learn(formula, data)
    assert usual.design.columns != design.columns
    assert (usual.X != X).any()
    assert (usual.y != y).any()


def test_openblas_is_not_loaded_where_no_matrices_are_multiplied(iris_csv):
    chosen = {"arithmetic": f"openblas:library={iris_csv.with_name('absent.so')}"}
    X = model_matrix("~ 0 + scale(Petal.Width)", read_table(iris_csv, **chosen), **chosen)
    assert_same_bits(scale(X, **chosen), scale(X))
    assert_same_bits(RRandom(1, **chosen).rnorm(9), RRandom(1).rnorm(9))


def test_an_unknown_arithmetic_is_refused(iris_csv):
    for call in (
        lambda **chosen: read_table(iris_csv, **chosen),
        lambda **chosen: scale([1, 2], **chosen),
        lambda **chosen: model_matrix("~ x", {"x": [1, 2]}, **chosen),
        lambda **chosen: RRandom(1, **chosen),
    ):
        with pytest.raises(InputError, match=r"^arithmetic must be one of .*not 'arm'"):
            call(arithmetic="arm")
