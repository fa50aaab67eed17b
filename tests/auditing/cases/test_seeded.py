import functools
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import rlogreg
from rlogreg.auditing.cases import seeded, thresholds
from rlogreg.auditing.cases.generation import build
from rlogreg.auditing.cases.reach import Reach
from rlogreg.auditing.cases.recipes.schedule import ROUND, scheduled
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.numerics import cost_and_gradient, prediction
from rlogreg.numerics.native import threads, tiles
from rlogreg.numerics.native.instructions import simd
from rlogreg.numerics.r_fit import passes, r_fits, workspace

generate = functools.cache(seeded.generate)


def fingerprints(cases):
    return [case.fingerprint().hex() for case in cases]


@pytest.fixture(scope="module")
def certain():
    """The cases of a default run that are not left to luck."""
    return [generate(ROUND, 5)[position] for position in scheduled(ROUND)]


def test_a_seed_fixes_the_cases():
    short, long, other = (fingerprints(generate(*run)) for run in ((60, 5), (ROUND, 5), (60, 6)))
    assert short == long[:60]
    assert len(set(short) & set(other)) < 3
    assert len(set(long)) > 0.99 * ROUND


@pytest.mark.parametrize("folder", ["site-packages", "checkout"])
def test_the_cases_do_not_depend_on_the_sources_place_or_constants(tmp_path, monkeypatch, folder):
    copy = tmp_path / folder / "rlogreg"
    shutil.copytree(
        Path(rlogreg.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    with (copy / "__init__.py").open("a") as source:
        source.write(
            f"UNRELATED = 123, 257, 0.375, 41.5, 'word'\nopen({str(copy)!r} + '.ran', 'w')"
        )
    expected = fingerprints(generate(ROUND, 5)[:100])
    monkeypatch.syspath_prepend(copy.parent)
    assert fingerprints(seeded.generate(100, 5)) == expected
    assert copy.with_suffix(".ran").exists()


def test_the_cases_do_not_depend_on_the_processors_instructions():
    code = (
        "from rlogreg.auditing.cases.seeded import generate\n"
        "print(*(case.fingerprint().hex() for case in generate(200, 5)))"
    )
    plainest = {
        "NPY_DISABLE_CPU_FEATURES": " ".join(np._core._multiarray_umath.__cpu_dispatch__),
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
        "NUMBA_CPU_FEATURES": "",
    }
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | plainest)
    assert printed.decode().split() == fingerprints(generate(ROUND, 5)[:200])


def test_every_seed_reaches_what_users_bring(certain):
    reach = Reach()
    for case in certain:
        reach.add(case)
    found = dict(reach.as_rows())
    assert "to 50,000," in found["Rows"]
    assert "to 200," in found["Columns"]
    assert "to 40," in found["Classes"]
    for kind in ("integer matrix", "logical matrix", "double data frame", "double vector"):
        assert kind in found["Types of X"]
    assert reach.one_sided() == []
    assert simd.LANES in thresholds.LANE_COUNTS

    names = {name for case in certain for name in case.features or ()}
    assert names >= {"Sepal.Length", "age", "id", "income", "x1", "V1", "", "(Intercept)"}
    assert any(set(case.y) == {"yes", "no"} for case in certain)
    factors = [case.y for case in certain if hasattr(case.y, "categories")]
    assert any(y.ordered for y in factors)
    assert any(len(set(y)) < len(y.categories) for y in factors)
    assert any(not (y.ordered or y.categories.is_monotonic_increasing) for y in factors)


def test_a_type_holds_its_values_exactly():
    for case in generate(ROUND, 5):
        assert case.typed_X.astype(float).tobytes() == case.X.tobytes()
        assert case.storage == "double" or np.abs(case.X).max() < 2**31
        assert case.features is None or len(set(case.features)) == case.X.shape[1]


def test_large_cases_come_late_and_seldom():
    cells = {at: recipe.rows * recipe.columns for at, recipe in scheduled(18_000).items()}
    assert max(size for at, size in cells.items() if at < 40) < 5000
    assert sum(recipe.rows == 50_000 for recipe in scheduled(18_000).values()) == 10
    assert sum(size > 10_000 for size in cells.values()) < 18_000 / 100


def test_the_port_really_takes_each_side(monkeypatch):
    """Told from what the fast path does, and not from the thresholds' own formulas."""
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    taken, is_shared = defaultdict(set), []

    def spy(owner, name, tell):
        real = getattr(owner, name)

        def watched(*arguments):
            for what, side in tell(*arguments).items():
                taken[what].add(side)
            return real(*arguments)

        monkeypatch.setattr(owner, name, watched)

    def of_threads(workers, task, copies, cancel=None, watch=None):
        if task.__module__ != r_fits.__name__:
            return {}
        shared = bool(is_shared and is_shared.pop())
        return {"threaded fits": copies > 1, "watched": watch is not None, "shared pass": shared}

    def of_blocks(packed, sizes, y, Lambda, multiplier, blocks=1):
        block = tiles.block_rows(len(y), packed.shape[1])
        return {
            "slices": len(y) > workspace.SLICE,
            "blocks": len(y) > block == tiles.MAX_ROWS,
            "short blocks": block < min(len(y), tiles.MAX_ROWS),
        }

    spy(threads.Workers, "together", of_threads)
    spy(r_fits, "new_workspace", of_blocks)
    spy(passes.help_while_open, "prepare", lambda: is_shared.append(True) or {})
    spy(threads.Workers, "map", lambda workers, task, items, work: {"inf": work == np.inf})
    spy(cost_and_gradient, "_take_part", lambda X, *rest: {"tall cost": len(X)})
    spy(tiles, "_survey", lambda X, start, stop, *rest: {"parts of X": stop - start < len(X)})
    spy(prediction, "_predict", lambda X, start, stop, *rest: {"parts of h": stop - start < len(X)})
    for recipe in scheduled(ROUND).values():
        assert not PortSide().observe(build(recipe)).error
    edge = cost_and_gradient.THREADED_ROWS
    assert taken.pop("tall cost") >= {edge - 1, edge}
    assert True in taken.pop("inf"), "no cost was taken on threads"
    assert len(taken) == 8
    assert taken == {what: {False, True} for what in taken}
