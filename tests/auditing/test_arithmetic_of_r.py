"""The audit takes R's arithmetic from its probes, uses it, and says so."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import command, edited_script, python

import rlogreg
from rlogreg.auditing import run, vectors
from rlogreg.auditing.asking.config import read_config
from rlogreg.auditing.recording import archive
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.errors import InputError
from rlogreg.numerics.native import openblas
from rlogreg.parity.r_build import fingerprints
from rlogreg.rlang.conversion import from_python, to_python

pytestmark = [pytest.mark.r, pytest.mark.filterwarnings("ignore:RLOGREG_R_SCRIPT names")]
TOP = Path(__file__).parents[2]
IRIS = {"data": TOP / "rlogreg/data/iris.csv", "target": "Species", "Lambda": 1}
NEHALEM = "openblas:kernels=Nehalem"
ARM = {
    "platform": "aarch64-unknown-linux-gnu",
    "long_double_bits": 113,
    "optim_rounding": "fused",
    "products": fingerprints.IN_ORDER_FUSED,
}


def with_facts(file, source=vectors.VECTORS, **facts):
    """A recording of the reference build whose probes tell another story."""
    stamp, answers = archive.load(source)
    edited = [
        (asked, from_python({**to_python(reply), **facts}) if asked.entry == "build" else reply)
        for asked, reply in answers
    ]
    archive.save(archive.Recording(stamp, edited), file)
    return file


def nehalems_products():
    product = openblas.load(openblas.Choice("Nehalem")).product
    return {size: fingerprints.of_products(product, size) for size in fingerprints.SHAPES}


def test_the_probes_decide_though_the_default_would_pass(tmp_path):
    file = with_facts(tmp_path / "r.zip", products=nehalems_products())
    report = rlogreg.audit(recorded=file, out=tmp_path / "out")
    option = report["arithmetic"]
    assert option == report["r"]["arithmetic"]
    assert (report.verdict, report["r"]["kernels"]) == ("equivalent", "Nehalem")
    assert "rlogreg in the openblas arithmetic agrees" in report["summary"]
    assert f'arithmetic="{option}" in Python, or --arithmetic {option}' in report["summary"]

    given = rlogreg.audit(
        recorded=file, arithmetic="reference", baseline=tmp_path / "out/report.json"
    )
    assert (given.verdict, given["r"]["arithmetic"]) == ("identical", option)
    assert "given reference, which is not R's arithmetic" in given["summary"]
    assert "--arithmetic reference" in given["replay_command"]
    changes = {each["item"]: each["before"] for each in given["baseline"]["changes"]}
    assert changes["the arithmetic"] == option


def test_a_faulty_port_changes_nothing_and_its_reproducer_has_the_option(tmp_path, monkeypatch):
    file, cost = with_facts(tmp_path / "r.zip", **ARM), rlogreg.CostFunction
    monkeypatch.setattr(rlogreg, "CostFunction", lambda **given: cost(**given) + 1e-3)
    report = rlogreg.audit(recorded=file, out=tmp_path / "out")
    assert (report.verdict, report["arithmetic"]) == ("different", "arm64")
    assert report["r"]["arithmetic"] == "arm64"
    assert "arithmetic='arm64'" in report.scripts["failure-cost.py"].replace('"', "'")
    assert python(tmp_path / "out/failure-cost.py").returncode == 0  # there the fault is gone


def test_a_recording_cannot_have_a_library_loaded(tmp_path, monkeypatch):
    library, asked, load = str(tmp_path / "libopenblas.so"), [], openblas.load
    products = {**nehalems_products(), "large": "1"}
    monkeypatch.setattr(openblas, "load", lambda choice: asked.append(choice) or load(choice))
    file = with_facts(tmp_path / "r.zip", blas=library, blas_file=library, products=products)
    report = rlogreg.audit(recorded=file)
    assert (report["r"]["arithmetic"], report["arithmetic"]) == (None, "reference")
    assert "None of rlogreg's arithmetics fits this R" in report["summary"]
    assert str(tmp_path) not in json.dumps(report.record)

    recording = archive.load(file)
    recording.stamp["options"]["arithmetic"] = f"openblas:library={library}"
    archive.save(recording, file)
    with pytest.raises(InputError, match="its options name an arithmetic"):
        rlogreg.audit(recorded=file)
    assert {choice.library for choice in asked} == {None}


def test_a_scripts_own_matprod_is_seen(tmp_path):
    script = edited_script(tmp_path, before='options(matprod = "internal")')
    report = rlogreg.audit(**IRIS, r_script=script)
    assert (report.verdict, report["r"]["arithmetic"]) == ("equivalent", None)
    assert 'under options(matprod = "internal")' in report["summary"]


def test_a_table_is_read_in_the_arithmetic_and_probed_at_one_theta(tmp_path, monkeypatch):
    """R on x86-64 and on arm64 read 0.149224387 as two doubles."""
    (table := tmp_path / "t.csv").write_text("x,y\n0.149224387,a\n0.01,b\n0.1,b\n0.05,a\n")
    cases, observe = [], PortSide.observe
    monkeypatch.setattr(
        PortSide, "observe", lambda *given: cases.append(given[1]) or observe(*given)
    )
    rlogreg.audit(table, target="y", Lambda=1, record=(file := tmp_path / "r.zip"))

    def data_verdict(*, arithmetic, **facts):
        recorded = with_facts(tmp_path / "edited.zip", file, **facts)
        return rlogreg.audit(recorded=recorded, arithmetic=arithmetic).quantities["data"]

    assert data_verdict(arithmetic="arm64") == "equivalent"  # R has another long double
    assert data_verdict(arithmetic=None, **ARM) == "different"  # but here it claims the same
    assert cases[-1].X[0, 0] != cases[0].X[0, 0]
    assert np.array_equal(cases[-1].probe, cases[0].probe)


def test_a_saved_result_gets_advice():
    saved = {**IRIS, "against": TOP / "tests/released/reports/iris.rds"}
    assert "arithmetic" not in rlogreg.audit(**saved)["summary"]
    report = rlogreg.audit(**saved, arithmetic=NEHALEM)
    assert (report["arithmetic"], report["r"]) == (NEHALEM, None)
    assert report.verdict != "identical"
    assert "give the --arithmetic that `rlogreg doctor` names" in report["summary"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--arithmetic mkl", "arithmetic must be one of"),
        ("--arithmetic openblas:library=absent.so", "cannot be loaded"),
        ("--arithmetic arm64 --export out", "give it when you judge the export"),
    ],
)
def test_a_bad_arithmetic_is_refused(capsys, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "LiveR", None)
    done = command(capsys, "audit", *shlex.split(words))
    assert done.status == 2
    assert message in done.err


def test_a_configs_library_is_found_from_its_folder(tmp_path):
    (config := tmp_path / "team.toml").write_text('arithmetic = "openblas:library=lib/blas.so"')
    assert read_config(config).options == {"arithmetic": f"openblas:library={tmp_path}/lib/blas.so"}


@pytest.mark.r
@pytest.mark.parametrize("place", ["working folder", "R_PROFILE_USER", "R_PROFILE"])
def test_a_profile_that_changes_rs_products_is_heeded_but_not_run(
    iris_csv, tmp_path, monkeypatch, capsys, place
):
    profile = tmp_path / (".Rprofile" if place == "working folder" else "start.R")
    profile.write_text('file.create("ran")\noptions(digits = 4,\n  matprod = "internal")\n')
    monkeypatch.chdir(tmp_path)
    if place != "working folder":
        monkeypatch.setenv(place, str(profile))
    report = rlogreg.audit(iris_csv, target="Species", Lambda=1)
    assert report.verdict == "equivalent"
    assert "matprod" in report["r"]["why_no_arithmetic"]
    assert "matprod" in command(capsys, "doctor").out
    assert not (tmp_path / "ran").exists()

    profile.write_text('# options(matprod = "internal")\n')
    assert "matprod" not in command(capsys, "doctor").out
