"""The process that hosts R. This is the only module that imports rpy2.

It is run as a script, so that it loads neither the kit nor pandas. NumPy loads only after R,
because it would bring in the system's C++ library, which may be too old for a conda R.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import resource
import select
import shutil
import signal
import sys
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from rlogreg.rlang.values import NULL, RValue

_STACK_BYTES = 120 * 2**20
_KINDS = {
    "LGLSXP": "logical",
    "INTSXP": "integer",
    "REALSXP": "double",
    "STRSXP": "character",
    "VECSXP": "list",
}


class _Bridge:
    def __init__(self) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks, embedded

        callbacks.cleanup = lambda *_: os._exit(0)  # quit() by another name
        embedded.set_initoptions(("rlogreg", "--quiet", "--vanilla"))
        rinterface.initr(interactive=False)
        self._r = rinterface
        self._base = {
            name: rinterface.baseenv[name]
            for name in ("attributes", "attributes<-", "typeof", "enc2utf8")
        }
        self._serve = rinterface.evalr(Path(__file__).with_name("serve.R").read_text())

    def answer(self, action: str, arguments: list[RValue]) -> list[RValue]:
        reply = self._serve(action, self._r.ListSexpVector([self._to_r(a) for a in arguments]))
        return [self._from_r(part) for part in reply]

    def _to_r(self, value: RValue) -> Any:
        r = self._r
        if value.kind == "NULL":
            return r.NULL
        if value.kind == "list":
            vector = r.ListSexpVector([self._to_r(item) for item in value.data])
        elif value.kind == "character":
            vector = r.StrSexpVector(
                [r.NA_Character if text is None else text for text in value.data]
            )
        else:
            kind = {
                "double": r.FloatSexpVector,
                "integer": r.IntSexpVector,
                "logical": r.BoolSexpVector,
            }
            vector = kind[value.kind].from_memoryview(memoryview(value.data.copy()))
        if not value.attributes:
            return vector
        attributes = r.ListSexpVector([self._to_r(item) for item in value.attributes.values()])
        attributes.names = r.StrSexpVector(list(value.attributes))
        return self._base["attributes<-"](vector, attributes)

    def _from_r(self, vector: Any) -> RValue:
        if vector.typeof.name == "NILSXP":
            return NULL
        kind = _KINDS.get(vector.typeof.name)
        if kind is None:
            return RValue(vector.typeof.name.removesuffix("SXP").lower(), None, {})
        data: Any
        if kind == "list":
            data = [self._from_r(item) for item in vector]
        elif kind == "character":
            texts = self._base["enc2utf8"](vector)
            data = [None if text is self._r.NA_Character else text for text in texts]
        else:
            import numpy as np

            dtype = np.float64 if kind == "double" else np.int32
            # Not vector.memoryview(): each call drops a reference to None, until Python aborts.
            data = np.empty(len(vector), dtype)
            if len(data):
                first = ctypes.c_char.from_buffer(vector.__array_interface__["data"])
                ctypes.memmove(data.ctypes.data, ctypes.addressof(first), data.nbytes)
        found = self._base["attributes"](vector)
        if found.typeof.name == "NILSXP":
            return RValue(kind, data, {})
        return RValue(kind, data, dict(zip(found.names, map(self._from_r, found), strict=True)))


def _end_with_parent(connection: Connection) -> None:
    """Runs beside R, so that even an endless loop ends when the parent goes."""
    watch = select.poll()
    watch.register(connection, select.POLLHUP)
    watch.poll()
    shutil.rmtree(sys.argv[2], ignore_errors=True)  # a parent that was killed could not
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    threading.Thread(target=_end_with_parent, args=(connection,), daemon=True).start()
    # rpy2 turns off R's stack check. With more room, endless recursion is still a plain R error.
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if 0 < soft < _STACK_BYTES:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_STACK, (_STACK_BYTES, hard))
    bridge = _Bridge()
    connection.send("ready")
    while True:
        connection.send(bridge.answer(*connection.recv()))


if __name__ == "__main__":
    main()
