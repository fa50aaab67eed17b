"""The probe of R's build."""

from dataclasses import replace

import numpy as np
import pytest

from rlogreg.numerics.arithmetic.builds import ARM64, REFERENCE, named
from rlogreg.numerics.native import openblas
from rlogreg.parity import RSession
from rlogreg.parity.r_build import PROBE, RBuild, fingerprints, match, probe

# The digests of %*% in Debian's R 4.2.2 on its OpenBLAS 0.3.21, by kernels and threads.
SEEN = {
    ("Haswell", 1): ("5233611459256", "62173273072", "62722780565355", "66528587671659"),
    ("Haswell", 2): ("5233611459256", "62173273072", "62722778867229", "66528587244851"),
    ("Nehalem", 1): ("5233612922653", "62173273072", "62723403734281", "66528470995734"),
}


@pytest.fixture
def usual():
    """The facts of the reference build, as a recording has them."""
    probes = {"sum() keeps 64 bits": True, "%*% adds in order, unfused": True}
    facts = "4.2.2", "x86_64-pc-linux-gnu", "libblas.so.3", 64, probes, "plain"
    return RBuild(*facts, exp_digest="73199823320986", products=fingerprints.IN_ORDER)


def on_openblas(build, kernels, threads, **facts):
    products = dict(zip(fingerprints.SHAPES, SEEN[kernels, threads], strict=True))
    probes = {**build.probes, "%*% adds in order, unfused": False}
    return replace(build, products=products, probes=probes, threads=threads, **facts)


def test_a_scripts_definitions_do_not_spoil_the_probe(r_side):
    with RSession() as session:
        session.eval("local <- new.env <- optim <- sum <- c <- function(...) stop('masked'); NULL")
        assert probe(session) == r_side.build
    assert r_side.build.optim_rounding == "plain" or not r_side.build.is_reference


def test_an_optim_that_ends_elsewhere_is_unknown(r):
    build = RBuild.of(r.eval(PROBE.read_text().replace("maxit = 20", "maxit = 21")))
    assert (build.optim_rounding, build.optim_arithmetic) == ("unknown", None)
    assert not build.is_reference


def test_python_takes_the_digests_as_r_does(r):
    def in_order(matrix, vector):
        return np.cumsum(matrix * vector, axis=1)[:, -1]

    ours = {size: fingerprints.of_products(in_order, size) for size in fingerprints.SHAPES}
    build = probe(r)
    assert ours == fingerprints.IN_ORDER
    assert (build.products == ours and not build.has_other_log) or not build.is_reference
    assert replace(build, log_digest="1").has_other_log


def test_glibcs_other_exp_matches_nothing(monkeypatch):
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2")
    with RSession() as session:
        build = probe(session)
    assert (build.exp, build.is_reference) == ("glibc's, without FMA", False)
    assert match(build).why_none.startswith("its exp is glibc's, without FMA")


@pytest.mark.parametrize(
    ("facts", "why"),
    [
        ({"platform": "x86_64-w64-mingw32"}, "only Linux"),
        ({"platform": "x86_64-apple-darwin20"}, "only Linux"),
        ({"platform": "aarch64-unknown-linux-gnu"}, "113 bits"),
        ({"exp_digest": "1"}, "its exp is an unknown one"),
        ({"long_double_bits": 53}, "64 bits"),
        ({"optim_rounding": "fused"}, "its optim"),
        ({"matprod": "internal"}, "matprod"),
        ({"products": dict.fromkeys(fingerprints.SHAPES, "1")}, "neither in order nor"),
        ({"products": None, "probes": {"x86-64 Linux": False}}, "recorded before"),
    ],
)
def test_one_odd_fact_and_none_fits(usual, facts, why):
    assert match(usual).arithmetic == REFERENCE
    found = match(replace(usual, **facts))
    assert found.arithmetic is None
    assert why in found.why_none


def test_arm64_needs_linux_and_fused_products(usual):
    arm = replace(
        usual, platform="aarch64-unknown-linux-gnu", long_double_bits=113, optim_rounding="fused"
    )
    assert match(arm).arithmetic is None
    arm = replace(arm, products=fingerprints.IN_ORDER_FUSED)
    assert match(arm).arithmetic == ARM64
    assert match(replace(arm, platform="aarch64-apple-darwin20")).arithmetic is None


@pytest.mark.parametrize("kernels", ["Haswell", "Nehalem"])
def test_the_simplest_option_that_has_rs_products_is_named(usual, kernels):
    build = on_openblas(usual, kernels, 1)
    explicit = named(f"openblas:kernels={kernels}")
    assert match(build).arithmetic == explicit
    assert match(build, explicit).arithmetic == explicit
    assert match(build, named("openblas:kernels=Prescott")) == match(build, ARM64) == match(build)
    # A wrong guess at the threads changes nothing.
    assert match(replace(build, threads=2)) == match(build)


def test_kernels_that_this_processor_lacks_are_said(usual, monkeypatch):
    monkeypatch.setattr(openblas, "HOST_FEATURES", ())
    monkeypatch.setattr(openblas, "_loaded", {})  # forget earlier ones
    found = match(on_openblas(usual, "Nehalem", 1))
    assert found.arithmetic is None
    assert "this processor cannot run OpenBLAS's Nehalem kernels" in found.why_none


@pytest.mark.parametrize("is_live", [False, True])
def test_only_a_live_rs_own_file_is_tried(usual, monkeypatch, tmp_path, is_live):
    file, asked, load = str(tmp_path / "libopenblas.so"), [], openblas.load
    monkeypatch.setattr(openblas, "load", lambda choice: asked.append(choice) or load(choice))
    reply = {**vars(on_openblas(usual, "Haswell", 2)), "blas": file, "blas_file": file}
    found = match(RBuild.of(reply, is_live=is_live))
    assert {choice.library for choice in asked} == {None, file if is_live else None}
    assert found.arithmetic is None
    assert "Haswell kernels, but no library that was tried" in found.why_none


def test_a_version_that_differs_only_on_one_row_is_told_apart(usual):
    """As OpenBLAS 0.3.34 does from 0.3.30, with the SkylakeX kernels."""
    build = on_openblas(usual, "Haswell", 1)
    found = match(replace(build, products={**build.products, "row": "1"}))
    assert found.arithmetic is None
    assert found.why_none.endswith("openblas:kernels=Haswell,threads=N,library=FILE")
