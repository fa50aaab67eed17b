"""Tables of many shapes, models, and predictions for large files, beside R."""

import io
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import rlogreg
from benchmarks.installed import IN_R
from benchmarks.measuring import Row, agreement, beside_r, data, measured, r, timed_in_r
from benchmarks.processes import run, write_in_r

MAKERS = """set.seed(1)
    numbers <- function(n, p) data.frame(matrix(rnorm(n * p), n), y = sample(letters, n, TRUE))
    states <- function(n) sample(state.name, n, TRUE)
    phrases <- function(n) paste(states(n), sample(1e6, n, TRUE))
    texts <- function(n) data.frame(
      a = phrases(n), b = states(n), c = paste0('"', phrases(n), '", too'), x = rnorm(n))
    NULL"""
TABLES = [
    ("3,000 x 5", "write.csv(numbers(3000, 4), path, row.names = FALSE)", "read.csv"),
    ("30 x 500", "write.csv(numbers(30, 499), path, row.names = FALSE)", "read.csv"),
    ("100,000 x 4, text", "write.csv(texts(1e5), path, row.names = FALSE)", "read.csv"),
    ("20,000 x 5, gzip", "write.csv(numbers(2e4, 4), gzfile(path), row.names = FALSE)", "read.csv"),
    ("20,000 x 4, write.table", "write.table(texts(2e4), path)", "read.table"),
    ("200,000 strings", "saveRDS(data.frame(s = phrases(2e5)), path)", "readRDS"),
    ("200,000 strings of 50", "saveRDS(data.frame(s = states(2e5)), path)", "readRDS"),
    ("a factor of 200,000", "saveRDS(data.frame(s = factor(states(2e5))), path)", "readRDS"),
]
EVALUATING = """P <- 1 / (1 + exp(-cbind(1, X) %*% t(Theta)))
    actual <- match(y, classes); predicted <- max.col(P, "first")
    confusion <- table(actual, predicted)
    c(mean(actual == predicted), -mean(log(P[cbind(seq_along(y), actual)] / rowSums(P))))"""


def tables() -> Iterator[Row]:
    r().eval(MAKERS)
    with tempfile.TemporaryDirectory() as folder:
        for name, writing, reader in TABLES:
            path = Path(folder, "data.rds" if reader == "readRDS" else "data.txt")
            r().assign("path", str(path))
            r().eval(writing)
            peer_seconds, theirs = timed_in_r(f"{reader}(path)")
            timing, ours = measured(partial(rlogreg.read_table, path))
            same = agreement(ours.reset_index(drop=True), theirs.reset_index(drop=True))
            yield Row("read_table", name, timing, reader, peer_seconds, same)


def models() -> Iterator[Row]:
    X, y = data("LetterRecognition")
    fit = rlogreg.OneVsAllFunction(X, y, 1, verbose=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fit.rds")
        fit.save(path)
        r().assign("path", str(path))
        r().eval("fit <- readRDS(path); NULL")
        # JSON holds no training rows, so its peer has only Theta.
        for suffix, part in (".rds", "fit"), (".json", "fit$Theta"):
            ours = path.with_stem("ours").with_suffix(suffix)
            for title, work, peer, call in (
                ("save", partial(fit.save, ours), "saveRDS", f"saveRDS({part}, path)"),
                ("load", partial(rlogreg.load, ours), "readRDS", "readRDS(path); NULL"),
            ):
                name, seconds = f"LetterRecognition, {suffix}", timed_in_r(call)[0]
                yield Row(title, name, measured(work)[0], peer, seconds)

    def evaluate() -> list[float]:
        found = fit.evaluate(X, y)
        return [found.accuracy, found.log_loss]

    known = {"X": X, "y": y, "Theta": fit.Theta.to_numpy(), "classes": fit.classes}
    yield beside_r("evaluate", "LetterRecognition", evaluate, EVALUATING, **known)


def predictions() -> Iterator[Row]:
    """On more rows than R could fit in good time, so the model comes from the first few."""
    with tempfile.TemporaryDirectory() as folder:
        path, script, model, theta = (Path(folder, n) for n in ("d.csv", "p.R", "m.json", "m.rds"))
        write_in_r(name := "1,000,000 x 4 x 3", path)
        first = rlogreg.read_table(path)[:20_000]
        fit = rlogreg.OneVsAllFunction(first.drop(columns="y"), first["y"], 1, verbose=False)
        fit.save(model)
        fit.save(theta)
        r().assign("path", str(theta))
        r().eval("saveRDS(readRDS(path)$Theta, path)")
        script.write_text(f"a <- commandArgs(TRUE); {IN_R['predict']}")
        timing, ours = run(sys.executable, "-m", "rlogreg", "predict", model, path)
        peer, theirs = run("Rscript", script, "no script", path, theta)
        same = agreement(
            *(pd.read_csv(io.StringIO(each)).iloc[:, 1].to_numpy() for each in (ours, theirs))
        )
        yield Row("rlogreg predict", name, timing, "Rscript", peer.seconds, same)
