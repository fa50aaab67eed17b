"""The other arithmetics: arm64 beside the default, and OpenBLAS beside an R that has it."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import rlogreg
from benchmarks.measuring import Row, beside_r, data, measured, new_r, timed
from benchmarks.same_bits import LARGE


def _theta(X: Any, y: Any, arithmetic: str) -> Any:
    return rlogreg.OneVsAllFunction(X, y, 1, arithmetic=arithmetic).Theta


def arm64() -> Iterator[Row]:
    for name in (*LARGE, "30,000 x 33 x 5"):
        fit = partial(_theta, *data(name))
        seconds, _ = timed(partial(fit, "reference"))
        timing, _ = measured(partial(fit, "arm64"))
        yield Row('arithmetic="arm64"', name, timing, "the default", seconds)


def openblas() -> Iterator[Row]:
    library = os.environ["RLOGREG_TEST_OPENBLAS"]
    for threads, title, arithmetic in (
        (1, 'arithmetic="openblas"', "openblas"),
        (2, "R's own OpenBLAS, 2 threads", f"openblas:threads=2,library={library}"),
    ):
        with mock.patch.dict(os.environ, LD_PRELOAD=library, OPENBLAS_NUM_THREADS=str(threads)):
            session = new_r()
        with session:
            for name in (*LARGE, "iris", "30,000 x 33 x 5"):
                X, y = data(name)
                work, code = partial(_theta, X, y, arithmetic), "OneVsAllFunction(X, y, 1)$Theta"
                yield beside_r(title, name, work, code, session=session, X=X, y=y)
