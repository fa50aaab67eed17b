import os

from helpers import TOP, python


def test_random_interrupts_leave_nothing_stuck():
    settings = {**os.environ, "NUMBA_NUM_THREADS": "3"}
    done = python("-m", "benchmarks.interrupts", 1000, cwd=TOP, env=settings)
    assert done.stdout.startswith("1,000 interrupts, no hang"), done.stderr
