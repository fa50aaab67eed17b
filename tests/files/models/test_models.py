import csv
import datetime
import io
import json
import os

import numpy as np
import pandas as pd
import pytest
from helpers import TOP, assert_as_r_gives, assert_same_bits, command

import rlogreg
from rlogreg import InputError, OneVsAllFunction

X = np.array([[1.0, 4], [2, 1], [3, 5], [4, 2], [5, 6], [6, 2.5]])
LABELS = {
    "text": ["é", "", "a\nb"],
    "integer": [100000, -1, 7],
    "double": [1e5, 0.1 + 0.2, 2.0],
    "logical": [True, False, True],
    "date": list(pd.to_datetime(["2020-01-01", "1960-05-05", "2027-01-02"])),
}
pytestmark = pytest.mark.filterwarnings("ignore:.*R's own list")


@pytest.mark.parametrize("solver", ["r", "converged"])
@pytest.mark.parametrize(
    "labels", [*LABELS.values(), [datetime.date(2020, 1, 1), "x", 3], [np.inf, 0.5, 1]]
)
def test_json_keeps_everything_but_the_rows(tmp_path, labels, solver):
    fit = OneVsAllFunction(pd.DataFrame(X, columns=["u", "v"]), labels * 2, 0.1, solver=solver)
    fit.save(tmp_path / "m.json")
    loaded = rlogreg.load(tmp_path / "m.json")
    pd.testing.assert_frame_equal(loaded.Theta, fit.Theta, check_exact=True)
    assert loaded.predict(X).tolist() == fit.predict(X).tolist()
    assert loaded.model.outcomes == fit.model.outcomes
    assert loaded.Predict.empty
    assert (loaded.model.Lambda, loaded.model.solver) == (0.1, solver)


def test_a_version_1_file_opens(r, r_side):
    fit = rlogreg.load(TOP / "tests/released/model_version_1.json")
    theirs = r.eval("OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1)")
    assert_as_r_gives(r_side, fit.Theta, theirs["Theta"])
    assert list(fit.summary()["stop"]) == ["iteration cap"] * 3
    assert fit.features == list(rlogreg.load_iris())[:4]


@pytest.mark.parametrize(
    "change",
    [
        {"version": 4},
        {"version": "1"},
        {"format": 1},
        {"theta": [[1, 2]]},
        {"theta": [[1, "2", 3]] * 2},
        {"theta": [[1, 2, 3], [1]]},
        {"theta": [[1, 2, float("nan")]] * 2},
        {"classes": ["a", "a"]},
        {"classes": "ab"},
        {"classes": [{"x": 1}, 2]},
        {"features": ["a"]},
        {"solver": "x"},
        {"lambda": -1},
        {"fits": [{}, {}]},
    ],
)
def test_a_damaged_or_newer_json_is_refused(tmp_path, change):
    path = tmp_path / "m.json"
    OneVsAllFunction(X, list("ababab"), 1).save(path)
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(
        InputError, match="upgrade" if change == {"version": 4} else "damaged|not an rlogreg"
    ):
        rlogreg.load(path)


@pytest.mark.parametrize("name", ["m.json", "m.rds"])
def test_a_cut_file_is_refused_and_a_failed_save_loses_nothing(tmp_path, monkeypatch, name):
    fit, path = OneVsAllFunction(X, list("ababab"), 1), tmp_path / name
    fit.save(path)
    path.write_bytes(cut := path.read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        rlogreg.load(path)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=name):
        fit.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [cut]


@pytest.mark.parametrize("kind", [*LABELS, "factor"])
def test_rds_both_ways(r, r_side, tmp_path, kind):
    y = pd.Categorical(list("cab") * 2) if kind == "factor" else pd.Series(LABELS[kind] * 2)
    for name, value in {"X": X, "y": y, "folder": str(tmp_path)}.items():
        r.assign(name, value)
    r.eval('own <- OneVsAllFunction(X, y, 1); saveRDS(own, file.path(folder, "r.rds"))')
    with pytest.warns(UserWarning, match="drops Lambda"):
        OneVsAllFunction(X, y, 1).save(tmp_path / "ours.rds")
    with pytest.warns(UserWarning, match="^The Predict in again.rds .* X can be solved"):
        rlogreg.load(tmp_path / "r.rds").save(tmp_path / "again.rds")
    check = "identical" if r_side.build.is_reference else "all.equal"
    assert r.eval(f'{check}(own, readRDS(file.path(folder, "ours.rds")))') is True
    assert r.eval('identical(own, readRDS(file.path(folder, "again.rds")))')


def test_a_model_from_r_predicts_with_rs_bits(r, r_side, capsys, tmp_path, random):
    r.assign("folder", str(tmp_path))
    r.assign("new", pd.DataFrame(random.normal(4, 2, (20_000, 4)), columns=list("abcd")))
    theirs = r.eval("""
        fit <- OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1)
        save(fit, iris, file = file.path(folder, "m.RData"))
        write.csv(new, file.path(folder, "new.csv"))
        new <- read.csv(file.path(folder, "new.csv"), row.names = 1)
        p <- 1 / (1 + exp(-cbind(1, as.matrix(new)) %*% t(fit$Theta)))
        data.frame(label = colnames(p)[max.col(p, "first")], p)
    """)
    out = tmp_path / "out.csv"
    assert (
        command(capsys, "predict", tmp_path / "m.RData", tmp_path / "new.csv", "--out", out).status
        == 0
    )
    for ours in (r.call("read.csv", str(out)), pd.read_csv(out, engine="pyarrow")):
        assert list(ours.pop("label")) == list(theirs["label"])
        assert_as_r_gives(r_side, ours, theirs.iloc[:, 1:])


def test_a_model_without_names_needs_its_features(capsys, tmp_path, iris_csv):
    for name in ("m.rds", "m.json"):
        done = command(capsys, "fit", iris_csv, "--target", "Species", "--out", tmp_path / name)
        assert ("drops the feature names, Lambda" in done.err) == (name == "m.rds")
        assert ("X can be solved" in done.err) == (name == "m.rds")
    expected = command(capsys, "predict", tmp_path / "m.json", iris_csv).out
    table = rlogreg.load_iris()
    table.iloc[:, ::-1].to_csv(tmp_path / "turned.csv")
    assert command(capsys, "predict", tmp_path / "m.json", tmp_path / "turned.csv").out == expected
    refused = command(capsys, "predict", tmp_path / "m.rds", iris_csv)
    assert refused.status == 2
    assert "--features" in refused.err
    assert (
        command(capsys, "predict", tmp_path / "m.rds", iris_csv, "--drop", "Species").out
        == expected
    )
    in_order = ["--features", ",".join(table.columns[:2]), *table.columns[2:4]]
    assert (
        command(capsys, "predict", tmp_path / "m.rds", tmp_path / "turned.csv", *in_order).out
        == expected
    )


def test_inputs_are_never_overwritten(capsys, tmp_path, iris_csv):
    model = tmp_path / "m.json"
    command(capsys, "fit", iris_csv, "--target", "Species", "--out", model)
    (tmp_path / "link.csv").symlink_to(iris_csv)
    before = iris_csv.read_bytes(), model.read_bytes()
    for out in (iris_csv, model, tmp_path / "link.csv"):
        assert "will not overwrite" in command(capsys, "predict", model, iris_csv, "--out", out).err
    assert (iris_csv.read_bytes(), model.read_bytes()) == before


def test_labels_stay_text_in_a_spreadsheet(capsys, tmp_path):
    OneVsAllFunction(np.eye(6), ["=1+1", "@x", "-1", '-a,"b', "label", "+A1"], 0.01).save(
        tmp_path / "m.json"
    )
    pd.DataFrame(np.eye(6)).to_csv(tmp_path / "d.csv", index=False)
    header, *rows = csv.reader(
        io.StringIO(command(capsys, "predict", tmp_path / "m.json", tmp_path / "d.csv").out)
    )
    assert [row[0] for row in rows] == ["'=1+1", "'@x", "-1", "'-a,\"b", "label", "'+A1"]
    assert header == ["label", "'=1+1", "'@x", "-1", "'-a,\"b", "label.1", "'+A1"]
    assert_same_bits(
        np.array([row[1:] for row in rows], float),
        rlogreg.load(tmp_path / "m.json").predict_proba(np.eye(6)),
    )
