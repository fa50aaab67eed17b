"""The cases that a seed stands for."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile

from rlogreg.auditing.cases.case import Case
from rlogreg.errors import RlogregError


def generate(count: int, seed: int) -> list[Case]:
    """Hypothesis borrows constants from whatever modules are loaded, so the same seed gives
    the same cases only in a process of their own."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "rlogreg.auditing.cases.generation",
        str(count),
        str(seed),
    ]
    with tempfile.TemporaryDirectory(prefix="rlogreg-") as folder:
        settings = {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "PYTHONHASHSEED": "0",
        }
        done = subprocess.run(
            command, cwd=folder, env={**os.environ, **settings}, capture_output=True
        )
    if done.returncode:
        raise RlogregError(f"Hypothesis failed to generate cases: {done.stderr.decode()[-500:]}")
    return pickle.loads(done.stdout)  # type: ignore[no-any-return]
