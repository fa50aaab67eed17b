"""Numba watches only a kernel's own file, so it would keep code whose callees have changed."""

import os
import shutil

import pytest
from helpers import TOP, python

KERNEL_FOLDERS = sorted(
    {
        ".".join(path.parent.relative_to(TOP).parts)
        for path in (TOP / "rlogreg").rglob("*.py")
        if "native.compiling import" in path.read_text()
    }
)
CALLEE = """
from rlogreg.numerics.native.compiling import routine
@routine
def answer():
    return {}
"""
CALLER = """
from rlogreg.numerics.native.compiling import Kernel
from rlogreg.numerics.native.events import on_first_compilation
from {}.callee import answer
@Kernel
def ask():
    return answer()
def main():
    with on_first_compilation(lambda: print("compiled", end=" ")):
        print(ask())
"""


def test_the_search_finds_the_folders():
    assert {"rlogreg.numerics.r_fit", "rlogreg.rlang"} <= set(KERNEL_FOLDERS)


@pytest.mark.parametrize(
    ("caller", "callee"),
    [
        *((".".join(folder.split(".")[:2]), folder) for folder in KERNEL_FOLDERS),
        ("rlogreg.rlang", "rlogreg.numerics.arithmetic"),
    ],
)
def test_an_edit_to_a_callee_is_noticed(tmp_path, caller, callee):
    shutil.copytree(TOP / "rlogreg", tmp_path / "rlogreg", ignore=shutil.ignore_patterns("__py*"))
    tmp_path.joinpath(*caller.split("."), "caller.py").write_text(CALLER.format(callee))
    settings = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def printed_with(answer):
        tmp_path.joinpath(*callee.split("."), "callee.py").write_text(CALLEE.format(answer))
        code = f"from {caller}.caller import main; main()"
        done = python("-B", "-c", code, cwd=tmp_path, env=settings)
        return done.stdout or done.stderr

    assert [printed_with(answer) for answer in (1, 1, 2)] == ["compiled 1\n", "1\n", "compiled 2\n"]


DAMAGE = {
    "emptied": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "overwritten": lambda content: content[:400] + bytes(len(content[400:900])) + content[900:],
}


def test_a_damaged_cache_is_rebuilt(tmp_path):
    code = """
from rlogreg.logistic_regression import sigmoid_function
from rlogreg.numerics.native.events import on_first_compilation
with on_first_compilation(lambda: print("compiled", end=" ")):
    print(sigmoid_function(0))
"""

    def printed():
        done = python("-c", code, env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)})
        return done.stdout + done.stderr

    assert printed() == "compiled 0.5\n"
    for suffix, damage in ("nbi", "emptied"), ("nbc", "cut short"), ("nbc", "overwritten"):
        [path] = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
        assert printed() == "compiled 0.5\n"
    assert printed() == "0.5\n"


def test_without_the_compiler_there_is_a_clear_message():
    done = python("-m", "rlogreg", "demo", env={**os.environ, "NUMBA_DISABLE_JIT": "1"})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "NUMBA_DISABLE_JIT is set" in done.stderr
