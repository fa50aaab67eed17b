"""The audit of each matched build: from its recording, and live on OpenBLAS.

record.sh says how the recordings are made.
"""

import json
import os
from pathlib import Path

import pytest
from helpers import python

import rlogreg

RECORDINGS = Path(__file__).with_name("recordings")


@pytest.mark.usefixtures("without_r")
@pytest.mark.parametrize("name", ["reference", "openblas", "arm64"])
def test_a_recording_is_identical_in_its_own_arithmetic_alone(name, request, monkeypatch):
    if name == "openblas":
        request.getfixturevalue("on_openblas")
    monkeypatch.delenv("RLOGREG_R_SCRIPT", raising=False)
    report = rlogreg.audit(recorded=RECORDINGS / f"{name}.zip")
    assert (report.verdict, report["arithmetic"].partition(":")[0]) == ("identical", name)
    assert report["generated"]["cases"] == 30

    other = "arm64" if name == "reference" else "reference"
    assert (
        rlogreg.audit(recorded=RECORDINGS / f"{name}.zip", arithmetic=other).verdict != "identical"
    )


@pytest.mark.parametrize(
    ("kernels", "threads", "options"),
    [("Haswell", 1, ["--examples", 450]), ("Nehalem", 2, ["--examples", 60, "--public-data"])],
)
def test_a_live_r_on_openblas_is_identical(on_openblas, tmp_path, kernels, threads, options):
    settings = on_openblas(kernels, threads)
    done = python("-m", "rlogreg", "audit", *options, "--out", tmp_path, env=settings)
    assert done.returncode == 0, done
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["verdict"] == "identical"
    assert report["arithmetic"].startswith("openblas")
    assert f"--arithmetic {report['arithmetic']}" in report["summary"]


THETAS = """
import rlogreg
stream = rlogreg.RRandom(1)
for rows in range(20, 420, 10):
    X = stream.runif(3 * rows, -4, 4).reshape(rows, 3)
    y = 1.0 * (X[:, 0] + stream.runif(rows, -3, 3) > 0)
    for call in ({}, {"method": "Nelder-Mead"}, {"arithmetic": "arm64"}):
        print(rlogreg.TrainLogisticReg(X, y, 0, verbose=False, **call).tolist())
"""
OTHER_LIBM = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2"}


@pytest.mark.parametrize("machine", [OTHER_LIBM, {**OTHER_LIBM, "NUMBA_CPU_NAME": "generic"}])
def test_theta_is_the_same_without_fma_and_doctor_passes(machine):
    here, there = (python("-c", THETAS, env={**os.environ, **each}) for each in ({}, machine))
    assert len(here.stdout.splitlines()) == 120, here.stderr
    assert there.stdout == here.stdout, there.stderr
    done = python("-m", "rlogreg", "doctor", env={**os.environ, **machine})
    assert done.returncode == 0, done
