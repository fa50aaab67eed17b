import json
import sys

import pytest
from helpers import command, python

from rlogreg.cli import terminal


def test_import_and_help_load_nothing_heavy():
    done = python("-X", "importtime", "-m", "rlogreg", "--help")
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "rlogreg" in loaded
    assert not {"numba", "pandas", "numpy"} & loaded
    assert all(name in done.stdout for name in ("demo", "fit", "predict", "audit", "doctor"))


def test_fit_prints_coefficients_and_convergence(capsys, iris_csv):
    done = command(capsys, "fit", iris_csv, "--target", "Species", "--drop", "Sepal.Width")
    assert done.status == 0
    assert all(
        part in done.out
        for part in ("(Intercept)", "Petal.Width", "iteration cap", "above the optimum")
    )
    assert "Sepal.Width" not in done.out
    assert "--solver converged" in done.err
    best = command(
        capsys, "fit", iris_csv, "--target", "Species", "--solver", "converged", "--json"
    )
    assert [fit["stop"] for fit in json.loads(best.out)["fits"]] == ["converged"] * 3
    assert "Warning" not in best.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lambda", "-1"], "Lambda"),
        (["stray"], "Unexpected argument: stray"),
        (["--solver", "newton"], "solver"),
        (["--out", "m.pkl"], ".json or .rds"),
        (["--out", "nowhere/m.json"], "no folder"),
        (["--features", "Species"], "cannot be a feature"),
        (["--features", "Petal.Width", "--drop", "Sepal.Width"], "not both"),
        (["--drop", "petal.widht"], "Did you mean 'Petal.Width'"),
    ],
)
def test_bad_options(capsys, iris_csv, options, message):
    done = command(capsys, "fit", iris_csv, "--target", "Species", *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_a_missing_file(capsys, name):
    done = command(capsys, "fit", name, "--target", "y")
    assert done.status == 2
    assert name in done.err


@pytest.mark.parametrize("is_terminal", [True, False])
def test_long_work_shows_progress(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(terminal, "_PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setenv("TERM", "xterm")
    with terminal.progress_bar("Fitting") as progress:
        progress(0.5)
    out, err = capsys.readouterr()
    assert out == ""
    assert "Fitting" in err
    assert "50%" in err


def test_doctor_describes_r(capsys, r_side):
    done = command(capsys, "doctor")
    assert done.status == 0
    assert all(
        part in done.out for part in ("pass: 24 of 24", r_side.build.version, r_side.build.blas)
    )
    assert ("identical: this R" in done.out) == r_side.build.is_reference


def test_without_r(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    audit, doctor = command(capsys, "audit", "--out", tmp_path / "out"), command(capsys, "doctor")
    assert audit.status == 2
    assert "apt-get install r-base-core" in audit.err
    assert "apt-get install r-base-core" in doctor.out
    assert "pass: 24 of 24" in doctor.out


@pytest.mark.r
def test_doctor_says_why_it_uses_rscript(capsys, monkeypatch, tmp_path):
    (tmp_path / "rpy2.py").write_text("raise ImportError('undefined symbol: R_getVar')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("RLOGREG_R_ROUTE", raising=False)
    monkeypatch.setattr("rlogreg.parity.hosting.routes._failures", {})
    report = command(capsys, "doctor").out
    assert "Route to R:        Rscript, because rpy2" in report
    assert "R version:" in report
    assert "R_getVar" in report


def test_a_missing_extra_is_one_line(capsys, monkeypatch, iris_csv):
    monkeypatch.setattr("rlogreg.errors.find_spec", lambda name: None)
    done = command(
        capsys, "audit", iris_csv, "--target", "Species", "--lambda", 1, "--against", "m.rds"
    )
    assert (
        done.err
        == 'Error: jinja2 is not installed: run pip install ".[report]" in rlogreg\'s checkout\n'
    )
