"""Each of these libraries takes longer to import than a small job takes to run."""

import json

import pytest
from helpers import python

from rlogreg.files.tables.opening import IRIS

HEAVY = ["pandas", "pyarrow", "rich", "scipy"]
SCRIPT = """
import json, sys
from rlogreg.__main__ import main

for words in json.loads(sys.argv[1]):
    sys.argv[1:] = words
    try:
        main()
    except SystemExit as end:
        assert not end.code, words
print(json.dumps(list(sys.modules)))
"""
COMMANDS = [
    "demo",
    "fit iris.csv --target Species --json --scale",
    "fit iris.csv --target Species --lambda 0 --positive versicolor --out model.json",
    "fit iris.csv --target Species --out model.json",
    "predict model.json iris.csv --keep row.names Species",
    "predict model.json iris.csv --out predictions.csv",
    "evaluate model.json iris.csv",
    "evaluate model.json iris.csv --json",
]


def as_write_csv(lines):
    header, *rows = (line.split(",") for line in lines)
    yield ",".join(f'"{name}"' for name in ["", *header])
    for i, (*numbers, label) in enumerate(rows, 1):
        yield ",".join([f'"{i}"', *numbers, f'"{label}"'])


@pytest.mark.parametrize("writer", [list, as_write_csv])
def test_small_jobs_import_no_heavy_library(tmp_path, writer):
    lines = IRIS.read_text().replace('"', "").splitlines()
    (tmp_path / "iris.csv").write_text("\n".join(writer(lines)))
    commands = json.dumps([command.split() for command in COMMANDS])
    for _ in range(2):  # Numba imports SciPy if the first run must compile
        done = python("-c", SCRIPT, commands, cwd=tmp_path, check=True)
        loaded = json.loads(done.stdout.splitlines()[-1])
        if "numba" not in loaded:
            break
    assert [name for name in HEAVY if name in loaded] == []
