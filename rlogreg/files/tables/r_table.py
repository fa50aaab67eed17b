"""The table in an `.rds` or `.RData` file."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from rlogreg.files import r_files
from rlogreg.rlang import conversion


def read(path: Path, name: str | None = None) -> pd.DataFrame:
    """`name` chooses among a workspace's objects."""
    value = r_files.read_one(path, name, conversion.is_table, "data frame or matrix")
    table = pd.DataFrame(conversion.to_python(value))
    # As as.data.frame() names them.
    table.columns = pd.Index(
        [n if isinstance(n, str) and n else f"V{j + 1}" for j, n in enumerate(table.columns)]
    )
    return table
