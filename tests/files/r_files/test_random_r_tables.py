"""Any table that R saves is read as R reads it, and no corrupted file gives a traceback."""

import math
from pathlib import Path

import pandas as pd
import pytest

import rlogreg
from rlogreg.errors import InputError
from rlogreg.files.tables import r_table
from rlogreg.parity import RSession, is_na
from rlogreg.rlang.values import OddCell


@pytest.fixture(scope="module")
def r():
    with RSession(Path(__file__).with_name("random_tables.R")) as session:
        yield session


def account(cell, is_double):
    if isinstance(cell, OddCell):
        return "odd"
    if is_double:
        special = {"nan": "NA" if is_na(cell) else "NaN", "inf": "Inf", "-inf": "-Inf"}
        return f"{cell:.17g}" if math.isfinite(cell) else special[str(cell)]
    if pd.isna(cell):
        return None
    if isinstance(cell, pd.Timestamp):
        second = cell.second + cell.microsecond / 1e6
        return f"{cell.year}-{cell.month}-{cell.day} {cell.hour}:{cell.minute}:{second:.1f}"
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def table_account(frame):
    rows = frame.index + 1 if isinstance(frame.index, pd.RangeIndex) else frame.index
    cells = [
        [account(cell, column.dtype.kind == "f") for cell in column.tolist()]
        for _, column in frame.items()
    ]
    return {"names": list(frame.columns), "rows": list(map(str, rows)), "cells": cells}


@pytest.mark.parametrize("name", ["t.rds", "t.RData"])
def test_any_table_is_read_as_r_reads_it(r, tmp_path, name):
    r.assign("path", str(tmp_path / name))
    for seed in range(200):
        theirs = r.eval(
            f"set.seed({seed}, sample.kind = 'Rejection'); if (grepl('Data', path)) runif(1)\n"
            "table_account(write_and_read(random_table(), path))"
        )
        assert table_account(rlogreg.read_table(tmp_path / name)) == theirs, seed


def test_a_long_text_column_is_read_as_r_reads_it(r, tmp_path):
    r.assign("path", str(tmp_path / "t.rds"))
    theirs = r.eval("""
        set.seed(1)
        hostile <- c(with_na(texts(500)), strrep("long", 1e5))
        clean <- c(NA, "", "\\u00e9", 1:50)
        saveRDS(data.frame(z = c(pick(clean, 1e5), hostile, pick(clean, 1e5))), path)
        as_utf_8(readRDS(path)$z)""")
    ours = rlogreg.read_table(tmp_path / "t.rds")["z"]
    assert [account(cell, False) for cell in ours] == theirs.tolist()


def spoiled(content, random):
    if random.random() < 0.3:
        return content[: random.integers(len(content))]
    changed = bytearray(content)
    for at in random.integers(len(content), size=random.integers(1, 4)):
        changed[at] = random.choice([0, 1, 2, 13, 16, 19, 48, 254, 255, random.integers(256)])
    return bytes(changed)


@pytest.mark.parametrize(
    "how", ["FALSE", "FALSE, ascii = TRUE", "'gzip'", "'bzip2'", "'xz'"], ids=str
)
def test_a_spoiled_file_is_read_or_refused(r, tmp_path, random, how):
    path = tmp_path / "t.rds"
    r.assign("path", str(path))
    refused = 0
    for seed in range(10):
        r.eval(f"set.seed({seed}); saveRDS(random_table(), path, compress = {how})")
        content = path.read_bytes()
        for _ in range(30):
            path.write_bytes(spoiled(content, random))
            try:
                r_table.read(path)
            except InputError:
                refused += 1
    assert refused > 50
