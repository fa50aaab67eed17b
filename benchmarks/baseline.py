"""An earlier commit of rlogreg, in a process of its own, to time the same calls on."""

import contextlib
import io
import os
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

import rlogreg


class _ByPublicName(cloudpickle.Pickler):
    """Files move between commits; the public names stay."""

    def persistent_id(self, value: Any) -> str | bytes | None:
        # A pickled array gets a dtype of its own, which would put the baseline on a slower path.
        if type(value) is np.ndarray and not value.dtype.hasobject:
            np.save(saved := io.BytesIO(), value)
            return saved.getvalue()
        name = getattr(value, "__name__", "") if callable(value) else ""
        return name if name in dir(rlogreg) and getattr(rlogreg, name) is value else None


class _FromPublicName(pickle.Unpickler):
    def persistent_load(self, key: str | bytes) -> Any:
        return getattr(rlogreg, key) if isinstance(key, str) else np.load(io.BytesIO(key))


class Baseline:
    def __init__(self, commit: str) -> None:
        self._folder = tempfile.TemporaryDirectory()
        archive = subprocess.check_output(["git", "archive", commit, "rlogreg"])
        subprocess.run(["tar", "-x", "-C", self._folder.name], input=archive, check=True)
        self.settings = {"PYTHONPATH": self._folder.name}
        """The environment in which a process imports that commit."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **self.settings},
        )

    def takes(self, work: Callable[[], Any]) -> bool:
        """Hand the work over and run it once. False if that commit cannot do it."""
        packed = io.BytesIO()
        _ByPublicName(packed).dump(work)
        return self._ask(packed.getvalue()) is not None

    def seconds_per_call(self, calls: int) -> float:
        return self._ask(calls)

    def _ask(self, request: bytes | int) -> Any:
        pickle.dump(request, self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)


def seconds_per_call(work: Callable[[], Any], calls: int) -> float:
    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls


def _serve() -> None:
    assert rlogreg.__file__.startswith(os.environ["PYTHONPATH"]), "this is not the baseline"
    warnings.simplefilter("ignore")
    while sys.stdin.buffer.peek():
        request = pickle.load(sys.stdin.buffer)
        try:
            if isinstance(request, bytes):
                work, request = _FromPublicName(io.BytesIO(request)).load(), 1
            seconds = seconds_per_call(work, request)
        except (AttributeError, ImportError, TypeError, ValueError):  # a newer name or option
            seconds = None
        pickle.dump(seconds, sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
