"""Scripts and commands as whole processes, from a wheel and from a git URL of the last commit."""

import contextlib
import json
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import measuring
from benchmarks.measuring import Row, Timing, agreement
from benchmarks.processes import run, write_in_r
from rlogreg.auditing.sides.r.scripts import choose_script

TOP = Path(__file__).parent.parent
IRIS = TOP / "rlogreg/data/iris.csv"
ARRAYS = f"""import numpy as np, rlogreg
cells = np.loadtxt({str(IRIS)!r}, str, delimiter=",", skiprows=1, quotechar='"')
rlogreg.OneVsAllFunction(cells[:, :4].astype(float), cells[:, 4], 1)"""
FRAME = f"""import pandas as pd, rlogreg
iris = pd.read_csv({str(IRIS)!r})
rlogreg.OneVsAllFunction(iris.iloc[:, :4], iris["Species"], 1).Theta"""
IN_R = {
    "script": "source(a[1]); fit <- OneVsAllFunction(as.matrix(iris[1:4]), iris$Species, 1)",
    "fit": """source(a[1]); d <- read.csv(a[2], row.names = 1)
        invisible(capture.output(fit <- OneVsAllFunction(as.matrix(d[names(d) != "y"]), d$y, 1)))
        saveRDS(fit$Theta, a[3]); cat(sprintf("%a", t(fit$Theta)))""",
    "predict": """Theta <- readRDS(a[3]); d <- read.csv(a[2], row.names = 1)
        h <- 1 / (1 + exp(-cbind(1, as.matrix(d[names(d) != "y"])) %*% t(Theta)))
        label <- rownames(Theta)[max.col(h, "first")]
        write.csv(data.frame(label, h), row.names = FALSE)""",
}


def _install(source: str, place: Path) -> Path:
    """Returns the new environment's programs. It borrows this one's libraries."""
    venv.create(place, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", place / "bin/python", "--quiet"]
    subprocess.run([*pip, "install", "--no-deps", source], check=True)
    [site] = place.glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return place / "bin"


def _wheel(url: str, folder: Path) -> str:
    pip = [sys.executable, "-m", "pip", "--quiet", "wheel", "--no-deps", "--no-cache-dir"]
    subprocess.run([*pip, "--wheel-dir", folder, url], check=True)
    return str(next(folder.glob("*.whl")))


def _in_turns(
    ours: Sequence[Any], peer: Sequence[Any] = (), rounds: int = 15
) -> tuple[Timing, float | None, str, str]:
    """The best of some runs of each, and what each printed."""
    runs, peers, earlier = [], [], []
    for _ in range(rounds):
        runs.append(run(*ours))
        peers += [run(*peer)] if peer else []
        if measuring.baseline is not None and len(earlier) < 3:
            with contextlib.suppress(subprocess.CalledProcessError):  # a newer command or option
                earlier.append(run(*ours, **measuring.baseline.settings)[0].seconds)
    best = min((timing for timing, _ in runs), key=lambda timing: timing.seconds)
    peer_seconds = min((timing.seconds for timing, _ in peers), default=None)
    best = replace(best, baseline_seconds=min(earlier, default=None))
    return best, peer_seconds, runs[0][1], peers[0][1] if peer else ""


class _Jobs:
    def __init__(self, programs: Path, route: str, folder: Path) -> None:
        self._python, self._rlogreg = programs / "python", programs / "rlogreg"
        self._route, self._folder = route, folder
        self._table, self._model = folder / "data.csv", folder / "model.json"

    def _rscript(self, job: str) -> list[Any]:
        script = self._folder / f"{job}.R"
        script.write_text(f"a <- commandArgs(TRUE); {IN_R[job]}")
        return ["Rscript", script, choose_script(), self._table, self._folder / "model.rds"]

    def fit_and_predict(self, name: str, rounds: int = 15) -> Iterator[Row]:
        write_in_r(name, self._table)
        label = f"{name}, {self._route}"
        fit = [self._rlogreg, "fit", self._table, "--target", "y", "--out", self._model]
        first, _ = run(*fit)
        timing, peer, _, theirs = _in_turns(fit, self._rscript("fit"), rounds)
        theta = np.ravel(json.loads(self._model.read_text())["theta"])
        same = agreement(theta, list(map(float.fromhex, theirs.split())))
        yield Row("rlogreg fit", label, timing, "Rscript", peer, same)
        if name == "iris":
            yield Row("rlogreg fit, first use", label, first, "a later use", timing.seconds)

        predict = [self._rlogreg, "predict", self._model, self._table]
        timing, peer, *printed = _in_turns(predict, self._rscript("predict"), rounds)
        ours, theirs = (
            np.loadtxt(each.splitlines()[1:], delimiter=",", usecols=1) for each in printed
        )
        yield Row("rlogreg predict", label, timing, "Rscript", peer, agreement(ours, theirs))

    def scripts(self) -> Iterator[Row]:
        python, label = [self._python, "-P", "-c"], f"iris, {self._route}"
        timing, peer, ours, theirs = _in_turns([*python, ARRAYS], self._rscript("script"))
        if ours != theirs:
            raise SystemExit(f"The two sides disagree:\n{ours}\n{theirs}")
        yield Row("a script on arrays", label, timing, "Rscript", peer, "same J lines")
        timing, peer, *_ = _in_turns([*python, FRAME], [*python, "import pandas"])
        yield Row("a script on a DataFrame", label, timing, "import pandas", peer)

    def others(self) -> Iterator[Row]:
        audit = ["audit", "--out", self._folder / "reports"]
        for title, name, arguments, rounds in (
            ("--help", "", ["--help"], 15),
            ("demo", "iris", ["demo"], 15),
            ("doctor", "", ["doctor"], 3),
            ("audit", "iris", [*audit, IRIS, "--target", "Species", "--lambda", 1], 3),
            ("audit", "450 generated cases", audit, 1),
        ):
            timing, *_ = _in_turns([self._rlogreg, *arguments], rounds=rounds)
            yield Row(f"rlogreg {title}", name, timing)
        empty = {"NUMBA_CACHE_DIR": str(self._folder / "empty")}
        timing, _ = run(sys.executable, "-m", "rlogreg", "demo", **empty)
        yield Row("rlogreg demo, first use", "iris, editable", timing)


def commands() -> Iterator[Row]:
    url = f"git+{TOP.as_uri()}"
    for route in ("git URL", "wheel"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            source = _wheel(url, folder) if route == "wheel" else url
            jobs = _Jobs(_install(source, folder / "environment"), route, folder)
            yield from jobs.fit_and_predict("iris")
            yield from jobs.scripts()
            if route == "wheel":
                yield from jobs.fit_and_predict("Shuttle", rounds=3)
                yield from jobs.others()
