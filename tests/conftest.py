import functools
import os
import platform

import numpy as np
import pytest
from helpers import has_another_script
from hypothesis import HealthCheck, settings

import rlogreg
from rlogreg.auditing.sides.r.scripts import choose_script
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.parity import RSession

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_report_header():
    if not has_another_script():
        return "RLOGREG_R_SCRIPT names no other script: ours is NOT compared with the original"
    return f"R script under test: {choose_script()}"


def pytest_collection_modifyitems(items):
    for item in items:
        if {"r", "r_side", "on_openblas"} & set(item.fixturenames):
            item.add_marker(pytest.mark.r)


@pytest.fixture(scope="session")
def r_side():
    """The script under test, watched by the harness."""
    with LiveR() as side:
        yield side


@pytest.fixture(scope="session")
def r():
    """A plain R with the script under test."""
    with RSession(choose_script()) as session:
        yield session


@pytest.fixture(scope="session")
def on_openblas():
    """Gives the environment in which R multiplies with OpenBLAS, by its kernels and threads."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        pytest.skip("OpenBLAS is matched on x86-64 Linux only")
    library = os.environ.get("RLOGREG_TEST_OPENBLAS")
    assert library, "RLOGREG_TEST_OPENBLAS must name a libopenblas.so, as `make test` arranges"

    def environment(kernels, threads):
        chosen = {"OPENBLAS_CORETYPE": kernels, "OPENBLAS_NUM_THREADS": str(threads)}
        return {**os.environ, **chosen, "LD_PRELOAD": library}

    return environment


@pytest.fixture(scope="session")
def public_data(r_side):
    return functools.cache(r_side.public_data)


@pytest.fixture
def iris():
    table = rlogreg.load_iris()
    return table.drop(columns="Species"), table["Species"]


@pytest.fixture
def iris_csv(tmp_path):
    rlogreg.load_iris().to_csv(tmp_path / "iris.csv", index=False)
    return tmp_path / "iris.csv"


@pytest.fixture
def random():
    return np.random.default_rng(2027)


@pytest.fixture
def without_r(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    monkeypatch.delenv("R_HOME", raising=False)
