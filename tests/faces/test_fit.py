"""rlogreg.fit against R's model.matrix, scale and script; and what its models then do."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import assert_as_r_gives, assert_same_bits, command
from sklearn.metrics import confusion_matrix, log_loss

import rlogreg
from rlogreg import InputError, InputWarning

FORMULA = "low ~ age + I(lwt^2) + race * smoke + log(ftv + 1)"
pytestmark = pytest.mark.filterwarnings("ignore:dropped", "ignore:.*Predict in")


@pytest.fixture
def births(r):
    return r.eval("""
        births <- transform(MASS::birthwt, race = c("white", "Black", "other")[race],
                            low = c("no", "yes")[low + 1])
        births$age[c(2, 150)] <- NA
        births
    """)


@pytest.mark.parametrize("positive", [None, "yes"])
@pytest.mark.parametrize("scale", [False, True])
def test_it_is_rs_analysis_and_predicts_raw_rows(r, r_side, births, scale, positive):
    theirs = r.eval(f"""
        births$race <- factor(births$race, c("Black", "other", "white"))
        frame <- model.frame({FORMULA}, births[-(1:20), ])
        X <- scale(model.matrix(terms(frame), frame)[, -1], {int(scale)} > 0, {int(scale)} > 0)
        theta <- if ({int(bool(positive))}) t(TrainLogisticReg(X, frame$low == "yes", 2)) else
          OneVsAllFunction(X, frame$low, 2)$Theta
        new <- model.matrix(terms(frame), model.frame(terms(frame), births, na.action = na.pass))
        if ({int(scale)}) new[, -1] <-
          scale(new[, -1], attr(X, "scaled:center"), attr(X, "scaled:scale"))
        complete <- new[!is.na(births$age), ]
        list(names = colnames(new), theta = unname(theta),
             p = unname(apply(theta, 1, function(row) 1 / (1 + exp(-complete %*% row)))))
    """)
    with pytest.warns(InputWarning, match="dropped 1 of 169 rows") as caught:
        fit = rlogreg.fit(FORMULA, births[20:], 2, scale=scale, positive=positive)
    assert {each.filename for each in caught} == {__file__}
    assert list(fit.Theta.columns) == list(theirs["names"])
    assert_as_r_gives(r_side, fit.Theta.to_numpy(), theirs["theta"])
    probabilities, labels = fit.predict_proba(births), fit.predict(births.drop(columns="low"))
    assert_as_r_gives(r_side, probabilities.dropna().to_numpy(), theirs["p"])
    assert probabilities.index.equals(births.index)
    assert [row for row, label in enumerate(labels) if label is None] == [1, 149]
    wins = theirs["p"][:, 0] >= 0.5 if positive else theirs["p"].argmax(axis=1) == 1
    assert list(labels[births["age"].notna()]) == list(np.where(wins, "yes", "no"))
    assert fit.Predict.index.equals(births[20:].dropna().index)


@pytest.mark.parametrize("suffix", ["json", "rds", "pickle"])
@pytest.mark.parametrize(
    "options",
    [
        {"scale": True},
        {"positive": "yes", "scale": True, "solver": "converged"},
        {"method": "Nelder-Mead", "start": 1e-9, "control": {"maxit": 50, "abstol": -np.inf}},
    ],
    ids=str,
)
def test_a_saved_model_is_whole(births, tmp_path, suffix, options):
    fit = rlogreg.fit(FORMULA, births, **options)
    if suffix == "pickle":
        again = pickle.loads(pickle.dumps(fit))
    else:
        fit.save(tmp_path / f"m.{suffix}")
        again = rlogreg.load(tmp_path / f"m.{suffix}")
    assert again.predict_proba(births).equals(fit.predict_proba(births))
    assert list(again.predict(births)) == list(fit.predict(births))
    assert (again.model.call, again.model.outcomes) == (fit.model.call, fit.model.outcomes)
    assert again.evaluate(births).confusion.equals(fit.evaluate(births).confusion)


@pytest.mark.parametrize(
    "change",
    [
        {"positive": "no"},
        {"positive": None},
        {"centres": None},
        {"scales": [0.0] * 8},
        {"optim": {"method": "CG", "control": {}, "start": None, "gradient": True}},
        {"features": list("abcdefgh")},
        {"formula": "__import__('os')"},
        {"standard_errors": [[1]]},
    ],
    ids=str,
)
def test_damage_to_the_newer_fields_is_refused(births, tmp_path, change):
    rlogreg.fit(FORMULA, births, scale=True, positive="yes").save(path := tmp_path / "m.json")
    assert json.loads(path.read_text())["version"] == 2
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(InputError, match="damaged"):
        rlogreg.load(path)


def test_a_positive_class_among_many(iris):
    data = rlogreg.load_iris()
    fit = rlogreg.fit("Species ~ .", data, positive="virginica")
    theta = rlogreg.TrainLogisticReg(iris[0], iris[1] == "virginica", 1, verbose=False)
    assert_same_bits(fit.Theta.loc["virginica"].to_numpy(), theta)
    assert list(fit.classes) == ["virginica", "not virginica"]
    assert list(fit.classes[fit.Predict["Final"] - 1]) == list(fit.predict(data))
    assert fit.evaluate(data).confusion.sum(axis=1).tolist() == [50, 100]
    assert list(fit.summary().index) == list(fit.predict_proba(data)) == ["virginica"]


def test_foreign_labels_are_not_taken_for_the_rest(tmp_path):
    data = rlogreg.load_iris()
    rlogreg.fit("Species ~ .", data, positive="virginica").save(tmp_path / "m.json")
    fit = rlogreg.load(tmp_path / "m.json")
    for coded in (data["Species"] == "virginica", 1 * (data["Species"] == "virginica")):
        assert fit.evaluate(data, coded).confusion.equals(fit.evaluate(data).confusion)
    with pytest.raises(InputError, match="but the model's classes are"):
        fit.evaluate(data, "Iris-" + data["Species"])
    with pytest.warns(InputWarning, match="no class for 'Virginica'"):
        fit.evaluate(data.replace("virginica", "Virginica"))


def test_a_single_row_and_a_named_start(births):
    fit = rlogreg.fit("low ~ age + race", births, positive="yes")
    for row in (births.iloc[0], dict(births.iloc[0])):
        assert_same_bits(
            fit.predict_proba(row).to_numpy(), fit.predict_proba(births[:1]).to_numpy()
        )
    for start in (fit.Theta.iloc[0], dict(fit.Theta.iloc[0])):
        again = rlogreg.fit(
            "low ~ age + race", births, positive="yes", start=start, control={"maxit": 0}
        )
        assert again.Theta.equals(fit.Theta)
        with pytest.raises(InputError, match="Put both in the same order"):
            rlogreg.fit("low ~ race + age", births, start=start)


def test_the_names_of_a_saved_theta_are_used_or_warned_of(r, tmp_path):
    def loaded(code, suffix="rds", **options):
        r.assign("f", str(tmp_path / f"m.{suffix}"))
        r.eval(code)
        return rlogreg.load(tmp_path / f"m.{suffix}", **options)

    for first in ("", "intercept"):
        assert loaded(f'saveRDS(setNames(1:3 / 2, c("{first}", "a", "b")), f)').features == [
            "a",
            "b",
        ]
    with pytest.warns(InputWarning, match="'a', is taken as the intercept"):
        loaded("saveRDS(c(a = 1, b = 2), f)")
    with pytest.raises(InputError, match="another place than the first"):
        loaded("saveRDS(c(a = 1, Intercept = 2), f)")
    workspace = "local({ means <- c(1, 2); save(means, iris, file = f) })"
    with pytest.raises(InputError, match="To take one as it is, give name="):
        loaded(workspace, "RData")
    nameless = loaded(workspace, "RData", name="means")
    assert nameless.evaluate(pd.DataFrame({"y": [0, 1], "x": [-9, 9]}), "y").accuracy == 1


def test_a_trace_does_not_spoil_json(capsys, iris_csv):
    done = command(capsys, "fit", iris_csv, "--target", "Species", "--control", "trace=1", "--json")
    assert json.loads(done.out)["optim"]["control"] == {"trace": 1}
    assert "initial  value" in done.err


def test_a_probability_of_one_half_is_positive():
    fit = rlogreg.fit("y ~ x", {"x": [0, 0], "y": [True, False]}, positive=False)
    assert fit.predict({"x": [0]}).tolist() == [False]


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("~ age", {}, "needs the labels on its left"),
        ("low ~ age - 1", {}, "always add an intercept"),
        ("low ~ age + log(ftv)", {}, r"log\(ftv\) is -inf at row 1"),
        ("low ~ age", {"positive": "Yes"}, "none of the labels, which are 'no', 'yes'"),
        ("low ~ age + I(0 * lwt)", {"scale": True}, r"'I\(0 \* lwt\)' cannot be scaled"),
        ("bwt ~ age", {}, "looks continuous"),
    ],
)
def test_refusals(births, formula, options, message):
    with pytest.raises(InputError, match=message):
        rlogreg.fit(formula, births, **options)


def test_an_unseen_level_and_a_stray_cell_are_named(births):
    with pytest.raises(InputError, match="'Asian'"):
        rlogreg.fit(FORMULA, births).predict(births.assign(race="Asian"))
    with pytest.warns(InputWarning, match="'lwt' holds 'unknown' among numbers"):
        rlogreg.fit("low ~ lwt", births.assign(lwt=["unknown", *map(str, births["lwt"][1:])]))


@pytest.mark.parametrize("positive", [None, "virginica"])
def test_evaluate_agrees_with_scikit_learn(positive):
    data = rlogreg.load_iris()[0 if positive is None else 50 :]
    fit = rlogreg.fit("Species ~ Sepal.Width + Sepal.Length", data[::2], positive=positive)
    test = data[1::2]
    found, p = fit.evaluate(test), fit.predict_proba(test).to_numpy()
    p = p[:, 0] if positive else p / p.sum(axis=1, keepdims=True)
    assert found.log_loss == pytest.approx(log_loss(test["Species"], p))
    assert found["accuracy"] == np.mean(fit.predict(test) == test["Species"]) < 1
    expected = confusion_matrix(test["Species"], fit.predict(test), labels=list(fit.classes))
    assert found.confusion.to_numpy().tolist() == expected.tolist()


def test_evaluate_finds_its_labels_or_says_how_to_give_them(iris):
    (X, y), data = iris, rlogreg.load_iris()
    fit = rlogreg.OneVsAllFunction(X[:100], y[:100], 1)
    for arguments in ([data[:100]], [X[:100], y[:100]], [X[:100].assign(z=y), "z"]):
        assert fit.evaluate(*arguments).accuracy == 1
    with pytest.warns(InputWarning, match="no class for 'virginica'"):
        found = fit.evaluate(data)
    assert (found.accuracy, found.log_loss, found.confusion.shape) == (2 / 3, np.inf, (3, 2))
    for arguments, message in (
        ([X], "no column is 'Species'; give them with target="),
        ([X, y.str.upper()], "but the model's classes are"),
        ([X, y[::-1]], "in a different order"),
    ):
        with pytest.raises(InputError, match=message):
            fit.evaluate(*arguments)


@pytest.mark.parametrize(
    "saved",
    [
        "saveRDS(theta, f)",
        "saveRDS(cbind(setNames(theta, c('(Intercept)', 'wt', 'hp'))), f)",
        "saveRDS(found, f)",
        "save(theta, file = f)",
        "local({ X <- X; save(X, found, m, file = f) })",
    ],
)
def test_a_theta_or_an_optim_result_from_r(r, r_side, tmp_path, saved):
    r.assign("f", str(path := tmp_path / ("m.rds" if "RDS" in saved else "m.RData")))
    theirs = r.eval(f"""
        X <- cbind(1, as.matrix(mtcars[c("wt", "hp")])); m <- 32
        found <- optim(c(0, 0, 0), CostFunction, X = X, y = mtcars$am, Lambda = 1)
        theta <- found$par; {saved}
        unname(drop(1 / (1 + exp(-X %*% theta))))
    """)
    fit, cars = rlogreg.load(path), r.eval("mtcars")
    rows = cars if "Intercept" in saved else cars[["wt", "hp"]]
    assert_as_r_gives(r_side, fit.predict_proba(rows)[1].to_numpy(), theirs)
    assert fit.evaluate(rows, cars["am"]).accuracy == np.mean((theirs >= 0.5) == cars["am"])


def test_a_saved_optim_result_that_did_not_converge_warns(r, tmp_path):
    r.assign("f", str(tmp_path / "m.rds"))
    r.eval("saveRDS(optim(1:2, function(x) sum(x^2), control = list(maxit = 3)), f)")
    with pytest.warns(InputWarning, match="did not converge"):
        rlogreg.load(tmp_path / "m.rds")


def test_the_commands_do_the_same(births, capsys, tmp_path):
    births.to_csv(path := tmp_path / "births.csv", na_rep="NA")
    model = tmp_path / "m.json"
    call = ["--method", "Nelder-Mead", "--control", "maxit=300", "--control", "beta=0.4"]
    options = ["--formula", FORMULA, "--scale", "--positive", "yes", "--start", "0.1", *call]
    done = command(capsys, "fit", path, *options, "--lambda", 0, "--out", model)
    control = {"maxit": 300, "beta": 0.4}
    fit = rlogreg.fit(
        FORMULA,
        births,
        0,
        scale=True,
        positive="yes",
        method="Nelder-Mead",
        control=control,
        start=0.1,
    )
    assert rlogreg.load(model).Theta.equals(fit.Theta)
    assert all(part in done.out for part in ("Std. Error", fit.evaluate(births).sentence))
    assert "dropped 2 of 189" in done.err

    found = json.loads(command(capsys, "evaluate", model, path, "--json").out)
    assert found["confusion"] == fit.evaluate(births).confusion.to_numpy().tolist()
    done = command(capsys, "predict", model, path, "--out", tmp_path / "out.csv")
    assert "2 of 189 rows are incomplete" in done.err
    out = rlogreg.read_table(tmp_path / "out.csv")
    assert list(out) == ["label", "yes"]
    assert_same_bits(out["yes"].to_numpy(), fit.predict_proba(births)["yes"].to_numpy())
    assert out["label"].isna().sum() == 2


def test_a_scaled_model_without_a_formula_takes_raw_rows(capsys, tmp_path, iris_csv, iris):
    command(capsys, "fit", iris_csv, "--target", "Species", "--scale", "--out", tmp_path / "m.json")
    by_hand = rlogreg.OneVsAllFunction(rlogreg.scale(iris[0]), iris[1], 1)
    loaded = rlogreg.load(tmp_path / "m.json")
    assert_same_bits(loaded.predict_proba(iris[0]), by_hand.Predict.iloc[:, :3])
    done = command(capsys, "evaluate", tmp_path / "m.json", iris_csv)
    assert done.out.startswith(by_hand.evaluate(rlogreg.scale(iris[0]), iris[1]).sentence)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "either --target or --formula"),
        (["--formula", "Species ~ .", "--target", "Species"], "either --target or --formula"),
        (["--formula", "Species ~ .", "--drop", "Petal.Width"], "a formula names its columns"),
        (["--target", "Species", "--control", "maxit"], "KEY=VALUE"),
        (["--target", "Species", "--control", "maxit=1", "--control", "maxit=2"], "twice"),
        (["--target", "Species", "--start", "a"], "--start takes a number"),
        (["--target", "Species", "--no-gradient", "--solver", "converged"], "--solver r"),
    ],
)
def test_bad_options(capsys, iris_csv, options, message):
    done = command(capsys, "fit", iris_csv, *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
