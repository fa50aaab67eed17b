"""Runs R, and ends it with all that it started once its parent asks for that or is gone.

R cannot watch for this itself while it is busy. This is run as a script, with the session's folder
and R's command as arguments. Standard input is a pipe from the parent, and R's exit status goes to
standard output.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading

_SET_PARENT_DEATH_SIGNAL = 1


def _die_with_guard() -> None:
    """For when the guard is killed along with the parent."""
    with contextlib.suppress(ImportError, AttributeError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _end_family(r: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(r.pid, signal.SIGKILL)
        elif r.poll() is None:
            taskkill = os.path.join(os.environ.get("SYSTEMROOT", os.sep), "System32", "taskkill")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(r.pid)], capture_output=True)
    r.kill()


def main() -> None:
    folder, *command = sys.argv[1:]
    with open(os.path.join(folder, "log"), "wb") as log:
        r = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            close_fds=sys.platform == "win32",  # elsewhere rpy2's channel is handed on
            start_new_session=True,
            preexec_fn=_die_with_guard if sys.platform == "linux" else None,
        )
    is_orphan = threading.Event()

    def watch_parent() -> None:
        if not os.read(0, 1):
            is_orphan.set()
        _end_family(r)

    threading.Thread(target=watch_parent, daemon=True).start()
    status = r.wait()
    _end_family(r)
    if is_orphan.is_set():
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
    else:
        print(status, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
