"""Reading files, and the commands as whole processes."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rlogreg
from benchmarks.measuring import Row, agreement, data, r, timed, timed_in_r
from rlogreg.auditing.sides.r_side import choose_script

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


def run(*command: Any, rounds: int = 3, **settings: str) -> tuple[float, int, str]:
    """The best time, the peak resident memory, and the output."""
    words = [sys.executable, "-c", GAUGE, *map(str, command)]
    outputs = (
        subprocess.check_output(words, env={**os.environ, **settings}) for _ in range(rounds)
    )
    return tuple(min(map(json.loads, outputs)))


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
            seconds, ours = timed(partial(rlogreg.read_table, path))
            # Arrow's memory is hidden from tracemalloc, so compare two whole processes.
            read = "import rlogreg, sys; rlogreg.read_table(sys.argv[1])"
            Path(folder, "tiny.csv").write_text("a,b\n1.5,x\n")
            peak, idle = (
                run(sys.executable, "-c", read, file, rounds=1)[1]
                for file in (path, Path(folder, "tiny.csv"))
            )
            size = f"{name}, {path.stat().st_size / 1e6:.3g} MB"
            yield Row(
                "read_table",
                size,
                seconds,
                "read.csv",
                peer_seconds,
                max(0, peak - idle),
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
            seconds, peak, _ = run(RLOGREG, *arguments, **options)
            return Row(f"rlogreg {title}", name, seconds, peak_bytes=peak)

        yield alone("--help", "", "--help")
        yield alone("demo", "iris", "demo")
        yield alone("doctor", "", "doctor")
        fit = ["fit", path, "--target", "y", "--json", "--out", model]
        for name in ("Shuttle", "iris"):
            write_in_r(name, path)
            seconds, peak, printed = run(RLOGREG, *fit)
            peer_seconds, _, theirs = run("Rscript", script, choose_script(), path, rounds=1)
            same = agreement(
                np.ravel(json.loads(printed)["theta"]), list(map(float.fromhex, theirs.split()))
            )
            yield Row("rlogreg fit", name, seconds, "Rscript", peer_seconds, peak, same)
            yield alone("predict", name, "predict", model, path)
        audit = ["audit", "--out", Path(folder, "reports")]
        yield alone("audit", "iris", *audit, path, "--target", "y", "--lambda", 1)
        yield alone("audit", "450 generated cases", *audit, rounds=2)
        for title, name, arguments in (
            ("fit", "iris", fit),
            ("audit", "450 generated cases", audit),
        ):
            yield alone(
                f"{title}, first use",
                name,
                *arguments,
                rounds=1,
                NUMBA_CACHE_DIR=f"{folder}/{title}",
            )
