"""What it costs to call R through RSession, on each route."""

import os
from collections.abc import Iterator
from functools import partial
from unittest import mock

import numpy as np

from benchmarks.measuring import Row, Timing, agreement, timed
from rlogreg.parity import RSession
from rlogreg.parity.hosting.routes import VARIABLE

COUNT = 100_000


def session() -> Iterator[Row]:
    strings = np.array([f"name {number}" for number in range(COUNT)], object)
    calls = {
        "a scalar, there and back": (("identity", 1.5), 1.5),
        f"{COUNT:,} strings to R": (("length", strings), COUNT),
        f"{COUNT:,} strings from R": (("get", "strings"), strings),
    }
    for wanted in ("", "Rscript"):
        with mock.patch.dict(os.environ, {VARIABLE: wanted}), RSession() as r:
            r.assign("strings", strings)
            for name, (call, expected) in calls.items():
                seconds, result = timed(partial(r.call, *call))
                same = agreement(expected, result)
                yield Row("RSession.call", f"{name}, {r.route}", Timing(seconds), agreement=same)
