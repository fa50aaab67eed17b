import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlogreg.auditing.judging import tolerances
from rlogreg.auditing.sides.r.scripts import bundled_script, choose_script
from rlogreg.cli.app import main
from rlogreg.parity import compare

TOP = Path(__file__).parent.parent


class Done(NamedTuple):
    status: int
    out: str
    err: str


def command(capsys, *arguments):
    """Run the command line in this process."""
    capsys.readouterr()
    before, sys.argv = sys.argv, ["rlogreg", *map(str, arguments)]
    try:
        main()
    except SystemExit as end:
        return Done(end.code or 0, *capsys.readouterr())
    finally:
        sys.argv = before
    raise AssertionError("the command line always exits")


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )


def assert_same_bits(ours, theirs):
    result = compare(ours, theirs)
    assert result, str(result)
    assert not result.worst, result.worst


def assert_as_r_gives(r_side, ours, theirs):
    """The same bits on the reference build, and theta's tolerance on another."""
    if r_side.build.is_reference:
        assert_same_bits(ours, theirs)
    else:
        result = compare(ours, theirs, atol=tolerances.THETA * np.nanmax(np.abs(theirs)))
        assert result, str(result)


def logistic_data(random, rows, columns, strength=2.0):
    X = random.normal(size=(rows, columns))
    z = X @ random.normal(size=columns) * strength / np.sqrt(columns)
    return X, (random.logistic(size=rows) < z).astype(float)


def objective(X, y, theta, Lambda):
    """The regularised cost, by plain NumPy in long double."""
    z = theta[0] + X.astype(np.longdouble) @ theta[1:]
    losses = np.logaddexp(0, -np.abs(z)) + z * ((z > 0) - np.asarray(y, float))
    return float(losses.mean() + Lambda / (2 * len(X)) * np.sum(theta[1:] ** 2))


def has_another_script():
    return choose_script().read_bytes() != bundled_script().read_bytes()


def edited_script(folder, *edits, before="", after=""):
    text = bundled_script().read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (folder / "edited.R").write_text(f"{before}\n{text}\n{after}\n")
    return folder / "edited.R"
