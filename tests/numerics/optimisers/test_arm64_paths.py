"""The optimisers against the calls that an arm64 R made; arm64_paths.R says how."""

import json
import os
from pathlib import Path

import pytest
from helpers import TOP, python

from rlogreg import optim

PATHS = json.loads(Path(__file__).with_name("arm64_paths.json").read_text())["paths"]


class LeftPathError(Exception):
    pass


def numbers(text):
    return [float.fromhex(word) for word in text.split()]


def retrace(path, arithmetic):
    waiting = path["calls"][::-1]

    def recalled(kind):
        def function(x):
            r_kind, point, result = waiting.pop()
            if (kind, x.tolist()) != (r_kind, numbers(point)):
                raise LeftPathError(f"at call {len(path['calls']) - len(waiting)}")
            return numbers(result)

        return function

    control = {name: numbers(text) for name, text in path["control"].items()}
    control = {name: value if len(value) > 1 else value[0] for name, value in control.items()}
    gr = recalled("gr") if any(kind == "gr" for kind, *_ in waiting) else None
    start = numbers(path["start"])
    found = optim(
        start, recalled("fn"), gr, method=path["method"], control=control, arithmetic=arithmetic
    )
    return found.par.tolist(), [found.value], waiting


@pytest.mark.parametrize("name", PATHS)
def test_the_fused_optimisers_retrace_arm64(name):
    path = PATHS[name]
    assert retrace(path, "arm64") == (numbers(path["par"]), numbers(path["value"]), [])


@pytest.mark.parametrize("name", PATHS)
def test_the_plain_optimisers_leave_its_path(name):
    with pytest.raises(LeftPathError):
        retrace(PATHS[name], "reference")


def test_a_processor_without_fma_retraces_them_too():
    code = """
from test_arm64_paths import PATHS, numbers, retrace
print({retrace(path, "arm64")[0] == numbers(path["par"]) for path in PATHS.values()})
"""
    settings = {"NUMBA_CPU_NAME": "generic", "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2"}
    settings["PYTHONPATH"] = os.pathsep.join(map(str, (TOP, TOP / "tests", Path(__file__).parent)))
    done = python("-c", code, env={**os.environ, **settings})
    assert done.stdout == "{True}\n", done.stderr
