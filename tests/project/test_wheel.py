"""The wheel holds every file and every kernel, and runs with neither R nor Numba."""

import importlib
import os
import shutil
import sysconfig

from helpers import TOP, python

from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.native.loader import prebuilding

FIT_OF_ARRAYS = """
import sys, numpy as np, rlogreg
X, y = np.arange(24.0).reshape(12, 2) % 7, list("abc") * 4
rlogreg.OneVsAllFunction(X, y, 1).predict(X)
rlogreg.TrainLogisticReg(X, X[:, 0] % 2, 1, solver="converged")
print(rlogreg.__file__, sorted({"numba", "pandas", "pyarrow", "scipy"} & set(sys.modules)))
"""


def all_kernels():
    """Found by looking, where the build goes by the text."""
    for path in TOP.glob("rlogreg/**/*.py"):
        if "Kernel" in path.read_text():
            module = importlib.import_module(".".join(path.relative_to(TOP).with_suffix("").parts))
            yield from (each.name for each in vars(module).values() if isinstance(each, Kernel))


def test_the_build_finds_every_kernel():
    assert {name for folder in prebuilding.kernels() for name in folder} == set(all_kernels())


def test_the_kernels_modules_need_only_what_an_isolated_build_has():
    modules = {name.rpartition(".")[0] for name in all_kernels()}
    code = f"""
import sys
before = set(sys.modules)
import {", ".join(modules)}
packages = {{name.split(".")[0] for name in set(sys.modules) - before}}
print(*sorted(packages - sys.stdlib_module_names))
"""
    assert python("-c", code).stdout.split() == ["llvmlite", "numpy", "rlogreg"]


def test_the_wheel_is_whole_and_never_compiles_until_its_source_changes(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("rlogreg", "reference_r", "building"):
        shutil.copytree(TOP / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(TOP / name, source)
    wanted = {path.relative_to(source) for path in source.glob("r*/**/*") if path.is_file()}
    built = python("-m", "build", "--no-isolation", source)  # by way of a source archive
    assert built.returncode == 0, built.stderr
    [wheel] = source.glob("dist/*.whl")
    machine = sysconfig.get_platform().rpartition("-")[2]
    assert "-py3-none-" in wheel.name
    assert wheel.stem.endswith(machine)

    shutil.unpack_archive(wheel, site, "zip")
    assert [
        p for p in wanted if not (site / p).exists() and not (site / "rlogreg" / p).exists()
    ] == []
    assert len(list(site.rglob("*.o"))) == len(set(all_kernels()))

    def run(*arguments):
        settings = {**os.environ, "PATH": "", "NUMBA_CACHE_DIR": str(tmp_path / "empty")}
        return python(*arguments, cwd=site, env=settings)

    assert run("-c", FIT_OF_ARRAYS).stdout.endswith(f"{site}/rlogreg/__init__.py []\n")
    demo = run("-m", "rlogreg", "demo")
    assert '[1] "J 0.453113813210367"' in demo.stdout
    assert "Compiling" not in demo.stderr

    with (site / "rlogreg/rlang/scaling.py").open("a") as file:
        file.write("# An edit\n")
    code = "import sys, rlogreg; rlogreg.scale([1.0, 2.0]); print('numba' in sys.modules)"
    assert run("-c", code).stdout == "True\n"
