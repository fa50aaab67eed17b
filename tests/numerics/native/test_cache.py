"""Machine code on disk is never run if it is stale, damaged or for another processor."""

import os
import shutil

import pytest
from helpers import TOP, python

from rlogreg.numerics.native.loader.target import TARGET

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


SIGMOID = """
import sys
from rlogreg.logistic_regression import sigmoid_function
print(sigmoid_function(0), "compiled" if "numba" in sys.modules else "loaded")
"""


def printed(cache, **settings):
    done = python("-c", SIGMOID, env={**os.environ, "NUMBA_CACHE_DIR": str(cache), **settings})
    return (done.stdout + done.stderr).strip()


def test_a_damaged_file_is_compiled_again(tmp_path):
    assert printed(tmp_path) == "0.5 compiled"
    [path] = tmp_path.rglob("*.o")
    for damage in DAMAGE.values():
        path.write_bytes(damage(path.read_bytes()))
        assert printed(tmp_path) == "0.5 compiled"
    assert printed(tmp_path) == "0.5 loaded"


@pytest.mark.skipif(TARGET.marks == "", reason="this processor has no lower class")
def test_another_processors_code_is_not_run_even_under_this_ones_name(tmp_path):
    assert printed(tmp_path) == "0.5 compiled"
    [own] = tmp_path.rglob("*.o")
    assert printed(tmp_path, NUMBA_CPU_NAME="generic") == "0.5 compiled"
    [plain] = set(tmp_path.rglob("*.o")) - {own}
    plain.write_bytes(own.read_bytes())
    assert printed(tmp_path, NUMBA_CPU_NAME="generic") == "0.5 compiled"


def test_with_nowhere_to_keep_the_code_each_process_compiles(tmp_path):
    (tmp_path / "file").touch()
    assert [printed(tmp_path / "file") for _ in range(2)] == ["0.5 compiled"] * 2


def test_without_the_compiler_there_is_a_clear_message(tmp_path):
    settings = {**os.environ, "NUMBA_DISABLE_JIT": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    done = python("-m", "rlogreg", "demo", env=settings)
    # The notice of compiling, and the error.
    assert (done.returncode, done.stderr.count("\n")) == (2, 2), done.stderr
    assert "NUMBA_DISABLE_JIT is set" in done.stderr
