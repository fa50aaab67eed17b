"""A model keeps its arithmetic, and says so when this machine cannot repeat it."""

import json
import os
import pickle

import pytest
from helpers import assert_same_bits, command, python

import rlogreg
from rlogreg.numerics.native import openblas

pytestmark = pytest.mark.usefixtures("on_openblas")
each_other_arithmetic = pytest.mark.parametrize("arithmetic", ["arm64", "openblas:kernels=Haswell"])


@pytest.fixture
def stored(iris, tmp_path):
    """Gives a model of OpenBLAS, loaded after a change to what its file says of the library."""
    path = tmp_path / "model.json"
    rlogreg.OneVsAllFunction(*iris, 1, arithmetic="openblas").save(path)
    record = json.loads(path.read_text())

    def load(**changes):
        path.write_text(json.dumps({**record, "openblas": {**record["openblas"], **changes}}))
        return rlogreg.load(path)

    return load


@each_other_arithmetic
@pytest.mark.filterwarnings("ignore:The Predict in")
@pytest.mark.parametrize("form", ["json", "rds", "pickle"])
def test_a_saved_model_predicts_the_bits_of_its_fit(iris, tmp_path, arithmetic, form):
    X, y = iris
    fit = rlogreg.OneVsAllFunction(X, y, 1, arithmetic=arithmetic)
    if form == "pickle":
        loaded = pickle.loads(pickle.dumps(fit))
    else:
        fit.save(tmp_path / f"model.{form}")
        loaded = rlogreg.load(tmp_path / f"model.{form}")
    assert loaded.arithmetic == arithmetic
    assert f"arithmetic '{arithmetic}'" in repr(loaded)
    assert_same_bits(loaded.predict_proba(X).to_numpy(), fit.Predict.to_numpy()[:, :3])


@each_other_arithmetic
def test_every_face_takes_it(iris, iris_csv, tmp_path, capsys, arithmetic):
    X, y = iris
    scaled = rlogreg.scale(X, arithmetic=arithmetic)
    fit = rlogreg.OneVsAllFunction(scaled, y, 1, arithmetic=arithmetic)
    theta = fit.Theta.to_numpy()
    assert (theta != rlogreg.OneVsAllFunction(scaled, y, 1).Theta.to_numpy()).any()

    estimator = rlogreg.OneVsAllClassifier(solver="r", arithmetic=arithmetic).fit(scaled, y)
    by_formula = rlogreg.fit("Species ~ .", rlogreg.load_iris(), scale=True, arithmetic=arithmetic)
    model, out = tmp_path / "model.json", tmp_path / "out.csv"
    options = "--target", "Species", "--scale", "--arithmetic", arithmetic, "--out", model
    assert f"arithmetic {arithmetic}\n" in command(capsys, "fit", iris_csv, *options).out
    for found in (estimator.theta_, by_formula.Theta, rlogreg.load(model).Theta):
        assert_same_bits(getattr(found, "values", found), theta)

    def predicted(*options):
        assert command(capsys, "predict", model, iris_csv, "--out", out, *options).status == 0
        return rlogreg.read_table(out).iloc[:, 1:].to_numpy()

    assert_same_bits(predicted(), fit.Predict.to_numpy()[:, :3])
    assert (predicted("--arithmetic", "reference") != predicted()).any()


def test_a_model_brings_its_kernels_to_a_machine_that_prefers_others(iris, tmp_path):
    fit = rlogreg.OneVsAllFunction(*iris, 1, arithmetic="openblas:kernels=Haswell")
    fit.save(tmp_path / "model.json")
    code = """
import rlogreg, sys
print(rlogreg.load(sys.argv[1]).predict_proba(rlogreg.load_iris()).to_numpy().tolist())
"""
    settings = {**os.environ, "OPENBLAS_CORETYPE": "Prescott"}
    done = python("-W", "error", "-c", code, tmp_path / "model.json", env=settings)
    assert json.loads(done.stdout) == fit.Predict.to_numpy()[:, :3].tolist(), done.stderr


def test_kernels_that_cannot_run_here_are_said(iris, stored, monkeypatch):
    X, _ = iris
    monkeypatch.setattr(openblas, "HOST_FEATURES", [])
    with pytest.warns(rlogreg.InputWarning, match="Cooperlake kernels, but this processor cannot"):
        labels = stored(kernels="Cooperlake").predict(X)
    assert labels.tolist() == stored().predict(X).tolist()


@pytest.mark.parametrize(("threads", "rows"), [(2, 150), (1, 1)])
def test_another_version_is_said_where_versions_differ(iris, stored, threads, rows):
    with pytest.warns(rlogreg.InputWarning, match=r"OpenBLAS 0\.1, and version.*library=FILE"):
        stored(threads=threads, version="0.1").predict(iris[0][:rows])


def test_a_file_neither_holds_a_library_nor_can_name_one(iris, stored, tmp_path):
    library = os.environ["RLOGREG_TEST_OPENBLAS"]
    fit = rlogreg.OneVsAllFunction(*iris, 1, arithmetic=f"openblas:library={library}")
    fit.save(tmp_path / "own.json")
    assert "library" in fit.arithmetic
    assert "libopenblas" not in (tmp_path / "own.json").read_text()
    assert "library" not in stored(library=library).arithmetic
    with pytest.raises(rlogreg.InputError, match="damaged"):
        stored(kernels=f"Haswell,library={library}")


def test_a_default_model_keeps_its_older_format(iris, tmp_path):
    for arithmetic, version in (("reference", 1), ("arm64", 3)):
        rlogreg.OneVsAllFunction(*iris, 1, arithmetic=arithmetic).save(tmp_path / "model.json")
        assert json.loads((tmp_path / "model.json").read_text())["version"] == version
