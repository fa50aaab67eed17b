"""The process that embeds R. This is the only module that imports rpy2.

It is run as a script, and only hands bytes between the channel and serve.R. It must not load
NumPy before R: that would bring in the system's C++ library, which may be too old for a conda R.
"""

from __future__ import annotations

import contextlib
import os
import resource
import socket
import struct
import sys
from pathlib import Path
from typing import Any

_STACK_BYTES = 120 * 2**20


def _as_bytes(vector: Any) -> bytes:
    from rpy2.rinterface_lib import openrlib

    # Not vector.memoryview(): each call drops a reference to None, until Python aborts.
    return bytes(openrlib.ffi.buffer(openrlib.rlib.RAW(vector.__sexp__._cdata), len(vector)))


def main() -> None:
    channel = socket.socket(fileno=int(sys.argv[1]))
    channel.set_inheritable(False)
    # rpy2 turns off R's stack check. With more room, endless recursion is still a plain R error.
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if 0 < soft < _STACK_BYTES:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_STACK, (_STACK_BYTES, hard))

    from rpy2 import rinterface
    from rpy2.rinterface_lib import callbacks, embedded

    callbacks.cleanup = lambda *_: os._exit(0)  # quit() by another name
    callbacks.consoleread = lambda _: ""  # as under Rscript, there is nothing to read
    embedded.set_initoptions(("rlogreg", "--quiet", "--vanilla"))
    rinterface.initr(interactive=False)
    greeting, answer = rinterface.evalr(Path(sys.argv[2]).read_text())
    channel.sendall(_as_bytes(greeting))
    with channel.makefile("rb") as requests:
        while size := requests.read(8):
            request = requests.read(int(struct.unpack(">d", size)[0]))
            vector = rinterface.ByteSexpVector.from_memoryview(memoryview(request))
            channel.sendall(_as_bytes(answer(vector)))


if __name__ == "__main__":
    main()
