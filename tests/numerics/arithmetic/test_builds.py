"""Choosing an arithmetic, and the OpenBLAS behind one."""

import os

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from rlogreg import InputError
from rlogreg.numerics.arithmetic.builds import named
from rlogreg.numerics.native import openblas


@pytest.mark.parametrize(
    "text",
    ["reference", "arm64", "openblas", "openblas:kernels=Haswell,threads=2,library=a b/c=d.so"],
)
def test_an_arithmetic_is_spelled_as_it_is_read(text):
    assert str(named(text)) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mkl", "must be one of 'reference', 'openblas', 'arm64'"),
        (None, "must be one of"),
        ("arm64:threads=2", "takes no settings"),
        ("openblas:", "takes kernels=FAMILY"),
        ("openblas:Haswell", "takes kernels=FAMILY"),
        ("openblas:threads=1,threads=2", "at most once"),
        ("openblas:threads=0", "threads from 1"),
        ("openblas:threads=two", "threads from 1"),
    ],
)
def test_a_wrong_choice_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        named(text)


def test_each_family_has_its_own_instance_and_scipy_keeps_its_settings(random):
    def others():
        return [each for each in threadpool_info() if "memfd" not in each["filepath"]]

    openblas.load(openblas.Choice())
    before, variables = others(), dict(os.environ)
    matrix, vector = random.normal(size=(50, 300)), random.normal(size=300)
    old, older = (openblas.load(openblas.Choice(name)) for name in ("Nehalem", "Prescott"))
    assert (old.kernels, older.kernels) == ("Nehalem", "Prescott")
    assert (old.product(matrix, vector) != older.product(matrix, vector)).any()
    np.testing.assert_allclose(old.product(matrix, vector), matrix @ vector, atol=1e-12)
    assert (others(), dict(os.environ)) == (before, variables)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        (openblas.Choice(kernels="Pentium"), "no kernels 'Pentium'"),
        (openblas.Choice(threads=999), "at most \\d+ threads, not 999"),
        (openblas.Choice(library="absent.so"), "cannot be loaded"),
        (openblas.Choice(library=np.random.mtrand.__file__), "is not OpenBLAS"),
    ],
)
def test_a_library_that_does_not_serve_is_refused(choice, cause):
    with pytest.raises(openblas.UnavailableError, match=cause):
        openblas.load(choice)


def test_kernels_that_the_processor_cannot_run_are_refused(monkeypatch):
    monkeypatch.setattr(openblas, "HOST_FEATURES", ["sse3"])
    with pytest.raises(openblas.UnavailableError, match="cannot run OpenBLAS's Zen"):
        openblas.load(openblas.Choice("Zen", threads=3))
