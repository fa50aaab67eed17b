import os
import signal
import subprocess
import sys

import pytest
from helpers import python

from rlogreg.files import atomic

WRITER = """
import os, signal, sys, threading
from pathlib import Path
from rlogreg.files import atomic

def write(then=lambda: None):
    with atomic.replacing(Path(sys.argv[1])) as stream:
        stream.write(b"new\\n")
        then()
"""
NO_UNNAMED_FILES = "atomic._unnamed_file = lambda folder: None\n"


@pytest.mark.parametrize("mode", ["ab", "r+b"])
@pytest.mark.parametrize(
    "name",
    ["/dev/stdout", "/dev/stderr", "/dev/fd/1", "/proc/self/fd/1", "/proc/thread-self/fd/1"],
)
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_redirected_stream_keeps_what_it_held(tmp_path, name, mode, is_linked):
    log = tmp_path / "log"
    log.write_text("old\n")
    (tmp_path / "near").symlink_to(name)
    (tmp_path / "far.json").symlink_to("near")
    code = WRITER + "print('before'); write(); print('after')"
    with log.open(mode) as stream:
        stream.seek(0, os.SEEK_END)
        words = [sys.executable, "-c", code, tmp_path / "far.json" if is_linked else name]
        subprocess.run(words, stdout=stream, stderr=stream, check=True)
    assert log.read_text() == "old\nbefore\nnew\nafter\n"


def test_a_descriptor_of_the_calling_shell_is_appended_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("old\n")
    with log.open("ab") as stream:
        python("-c", WRITER + "write()", f"/proc/{os.getpid()}/fd/{stream.fileno()}", check=True)
    assert log.read_text() == "old\nnew\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(
    "code",
    [
        "write(end)",
        NO_UNNAMED_FILES + "write(end)",
        "threading.Thread(target=write, args=[end]).start()",
        "Path.replace = lambda *paths: end(); write()",
    ],
)
def test_a_terminated_writer_leaves_only_the_old_file(tmp_path, number, code):
    model = tmp_path / "model.json"
    model.write_text("old\n")
    ending = (
        f"signal.signal({number}, signal.SIG_DFL)\nend = lambda: signal.raise_signal({number})\n"
    )
    done = python("-c", WRITER + ending + code, model)
    assert (done.returncode, done.stderr) == (-number, "")
    assert list(tmp_path.iterdir()) == [model]
    assert model.read_text() == "old\n"


def test_a_programs_own_handlers_are_left_alone(tmp_path):
    code = """
signal.signal(signal.SIGHUP, lambda *_: print("reloaded"))
write(lambda: signal.raise_signal(signal.SIGHUP))
print(signal.getsignal(signal.SIGTERM).name)
"""
    assert python("-c", WRITER + code, tmp_path / "out").stdout == "reloaded\nSIG_DFL\n"
    assert (tmp_path / "out").read_text() == "new\n"


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_permissions_are_the_usual_ones_or_the_old_files(tmp_path, monkeypatch, has_unnamed_files):
    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE")
    usual, new, private = (tmp_path / name for name in ("usual", "new", "private"))
    usual.touch()
    private.touch(0o600)
    for path in (new, private):
        with atomic.replacing(path) as stream:
            stream.write(b"new")
        assert path.read_text() == "new"
    assert (new.stat().st_mode, private.stat().st_mode & 0o777) == (usual.stat().st_mode, 0o600)
    assert len(list(tmp_path.iterdir())) == 3
