"""The cases that a seed stands for."""

from __future__ import annotations

import os
import pickle
import random
import subprocess
import sys
import tempfile
from typing import TYPE_CHECKING

from rlogreg.auditing.cases.case import Case
from rlogreg.errors import RlogregError

if TYPE_CHECKING:
    from rlogreg.auditing.cases.recipes.recipe import Recipe


def generate(count: int, seed: int) -> list[Case]:
    # These need Hypothesis, which the audit of a saved result does without.
    from rlogreg.auditing.cases import generation
    from rlogreg.auditing.cases.recipes import schedule

    fixed, seeds = schedule.scheduled(count), random.Random(str(seed))
    drawn = iter(_drawn(count - len(fixed), seed))
    recipes = (fixed.get(at) or next(drawn) for at in range(count))
    # Hypothesis often keeps a recipe's seed and changes little else, so each gets a new one.
    return [generation.build(recipe._replace(seed=seeds.getrandbits(64))) for recipe in recipes]


def _drawn(count: int, seed: int) -> list[Recipe]:
    """Hypothesis borrows constants from whatever modules are loaded, so the same seed gives
    the same cases only in a process of their own."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "rlogreg.auditing.cases.recipes.drawing",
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
