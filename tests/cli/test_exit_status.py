import errno
import os
import subprocess
import sys

import click
import pytest
from helpers import command, python


def wrapped_interrupt():
    error = SystemError("returned a result with an exception set")
    error.__context__ = KeyboardInterrupt()
    return error


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyError("k"), 2, "KeyError: 'k'"),
        (EOFError("Ran out of input"), 2, "EOFError: Ran out of input"),
        (click.Abort(), 2, "unexpected failure"),
        (SystemExit(1), 2, "unexpected failure"),
        (ImportError("no libm"), 2, "cannot be loaded (no libm)"),
        (MemoryError(), 2, "not enough memory"),
        (OSError(errno.ENOSPC, "No space", "m.json"), 2, "m.json: No space"),
        (BrokenPipeError(), 141, "closed the pipe"),
        (KeyboardInterrupt(), 130, "interrupted"),
        (wrapped_interrupt(), 130, "interrupted"),
    ],
)
@pytest.mark.parametrize("name", ["demo", "doctor"])
def test_a_failure_is_one_line_and_never_a_verdict(
    capsys, monkeypatch, name, error, status, message
):
    def fail():
        raise error

    monkeypatch.setattr(f"rlogreg.cli.commands.{name}.run", fail)
    done = command(capsys, name)
    assert (done.status, done.err.count("\n")) == (status, 1)
    assert message in done.err


def test_doctors_verdict_is_status_1(capsys, monkeypatch):
    monkeypatch.setattr("rlogreg.cli.commands.doctor.run", lambda: False)
    assert command(capsys, "doctor") == (1, "", "")


@pytest.mark.parametrize("library", ["click", "numpy"])
def test_a_library_that_does_not_load(tmp_path, library):
    (tmp_path / f"{library}.py").write_text("raise ImportError('it is broken')")
    done = python("-m", "rlogreg", "demo", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "it is broken" in done.stderr


def run(*words, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([sys.executable, "-m", "rlogreg", *words], text=True, **streams)


@pytest.mark.parametrize("word", ["--version", "--help"])
def test_output_that_cannot_be_written(word):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe, open("/dev/full", "wb") as full:
        unread, unsaved = run(word, stdout=pipe), run(word, stdout=full)
        assert run(word, stdout=full, stderr=full).returncode == 2
    assert (unread.returncode, unread.stderr.count("\n")) == (141, 1)
    assert (unsaved.returncode, unsaved.stderr) == (2, "Error: No space left on device\n")


def test_closed_streams_change_no_status():
    assert run("--version", preexec_fn=lambda: os.close(1)).returncode == 0
    done = run("--unknown", preexec_fn=lambda: os.close(2))
    assert (done.returncode, done.stdout) == (2, "")
