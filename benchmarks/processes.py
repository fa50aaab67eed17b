"""Whole processes, and reading files."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import rlogreg
from benchmarks.measuring import Row, Timing, agreement, data, measured, r, timed_in_r

# A child's peak memory starts at its parent's, so a small process stands between.
GAUGE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
seconds = time.perf_counter() - start
if done.returncode:
    sys.exit(done.stderr or done.returncode)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
print(json.dumps([seconds, peak, done.stdout]))
"""


def run(*command: Any, **settings: str) -> tuple[Timing, str]:
    """The time, the peak resident memory, and the output."""
    words = [sys.executable, "-c", GAUGE, *map(str, command)]
    seconds, peak, printed = json.loads(subprocess.check_output(words, env=os.environ | settings))
    return Timing(seconds, peak), printed


def write_in_r(name: str, path: Path) -> None:
    X, y = data(name)
    table = pd.DataFrame(X).add_prefix("x").assign(y=[f"class {label}" for label in y])
    r().call("write.csv", table, str(path))


def reading() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name in ("iris", "265,000 x 20", "1,000 x 2,000"):
            write_in_r(name, path)
            peer_seconds, theirs = timed_in_r("read.csv(path, row.names = 1)", path=str(path))
            timing, ours = measured(partial(rlogreg.read_table, path))
            # Room that is never touched counts for tracemalloc, so compare two whole processes.
            read = "import rlogreg, sys; rlogreg.read_table(sys.argv[1])"
            Path(folder, "tiny.csv").write_text("a,b\n1.5,x\n")
            peak, idle = (
                run(sys.executable, "-c", read, file)[0].peak_bytes
                for file in (path, Path(folder, "tiny.csv"))
            )
            size = f"{name}, {path.stat().st_size / 1e6:.3g} MB"
            yield Row(
                "read_table",
                size,
                replace(timing, peak_bytes=max(0, peak - idle)),
                "read.csv",
                peer_seconds,
                agreement(ours, theirs),
            )
