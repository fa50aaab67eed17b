"""Reading files, and the commands as whole processes."""

import contextlib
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

import numpy as np
import pandas as pd

import rlogreg
from benchmarks import measuring
from benchmarks.measuring import Row, Timing, agreement, data, measured, r, timed_in_r
from rlogreg.auditing.sides.r.scripts import choose_script

RLOGREG = str(Path(sys.executable).with_name("rlogreg"))
# A child's peak memory starts at its parent's, so a small process stands between.
GAUGE = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True, check=True)
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
print(json.dumps([seconds, peak, done.stdout]))
"""


def run(*command: Any, **settings: str) -> tuple[Timing, str]:
    """The time, the peak resident memory, and the output."""
    words = [sys.executable, "-c", GAUGE, *map(str, command)]
    seconds, peak, printed = json.loads(subprocess.check_output(words, env=os.environ | settings))
    return Timing(seconds, peak), printed


def run_ours(*arguments: Any, rounds: int = 5, is_first_use: bool = False) -> tuple[Timing, str]:
    """The best of some runs of the command, in turns with the baseline's."""

    def once(**settings: str) -> tuple[Timing, str]:
        with tempfile.TemporaryDirectory() as empty:
            cache = {"NUMBA_CACHE_DIR": empty} if is_first_use else {}
            return run(RLOGREG, *arguments, **settings, **cache)

    runs, earlier = [], []
    for _ in range(rounds):
        if measuring.baseline is not None:
            with contextlib.suppress(subprocess.CalledProcessError):  # a newer command or option
                earlier.append(once(**measuring.baseline.settings)[0].seconds)
        runs.append(once())
    timing, printed = min(runs, key=lambda each: each[0].seconds)
    return replace(timing, baseline_seconds=min(earlier, default=None)), printed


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
            # Arrow's memory is hidden from tracemalloc, so compare two whole processes.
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


def commands() -> Iterator[Row]:
    in_r = """a <- commandArgs(TRUE); source(a[1]); d <- read.csv(a[2], row.names = 1)
        invisible(capture.output(fit <- OneVsAllFunction(as.matrix(d[names(d) != "y"]), d$y, 1)))
        cat(sprintf("%a", t(fit$Theta)))"""
    with tempfile.TemporaryDirectory() as folder:
        path, model, script = (Path(folder, name) for name in ("data.csv", "model.json", "fit.R"))
        script.write_text(in_r)

        def alone(title: str, name: str, *arguments: Any, **options: Any) -> Row:
            return Row(f"rlogreg {title}", name, run_ours(*arguments, **options)[0])

        yield alone("--help", "", "--help")
        yield alone("demo", "iris", "demo")
        yield alone("doctor", "", "doctor")
        fit = ["fit", path, "--target", "y", "--json", "--out", model]
        for name in ("Shuttle", "iris"):
            write_in_r(name, path)
            timing, printed = run_ours(*fit)
            peer, theirs = run("Rscript", script, choose_script(), path)
            same = agreement(
                np.ravel(json.loads(printed)["theta"]), list(map(float.fromhex, theirs.split()))
            )
            yield Row("rlogreg fit", name, timing, "Rscript", peer.seconds, same)
            yield alone("predict", name, "predict", model, path)
        audit = ["audit", "--out", Path(folder, "reports")]
        yield alone("audit", "iris", *audit, path, "--target", "y", "--lambda", 1)
        yield alone("audit", "450 generated cases", *audit, rounds=2)
        for title, name, arguments in (
            ("fit", "iris", fit),
            ("audit", "450 generated cases", audit),
        ):
            yield alone(f"{title}, first use", name, *arguments, rounds=2, is_first_use=True)
