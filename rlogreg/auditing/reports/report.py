"""An audit's result, and its files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from rlogreg.auditing.judging.verdicts import PASSING
from rlogreg.auditing.reports.blocks import Plot
from rlogreg.auditing.reports.record import Record
from rlogreg.auditing.sides.observation import QUANTITIES
from rlogreg.errors import InputError, require_extra
from rlogreg.files.atomic import check_destination, replacing

_REPORTS = ("report.json", "report.md", "report.html")
_QUANTITY = "|".join(name.replace(" ", "-") for name in QUANTITIES)
_COMPANION = re.compile(rf"failure-({_QUANTITY})\.(R|py)|plot-(errors|paths-\d+)\.svg")


@dataclass(frozen=True)
class Report:
    """The result of `audit`. It is true if the audit passed, and prints as one sentence.

    Attributes
    ----------
    record : dict
        What report.json holds. report["name"] reads one of its fields.
    scripts : dict of str to str
        By file name, the scripts that reproduce a failure on a small example.
    """

    record: Record = field(repr=False)
    scripts: dict[str, str] = field(repr=False)

    @property
    def verdict(self) -> str:
        """One of "identical", "equivalent", "inconclusive" or "different"."""
        return self.record["verdict"]

    @property
    def quantities(self) -> dict[str, str]:
        """The verdict on each quantity."""
        return dict(self.record["quantities"])

    @property
    def passed(self) -> bool:
        """Whether the verdict is "identical" or "equivalent"."""
        return self.verdict in PASSING

    def __bool__(self) -> bool:
        return self.passed

    def __getitem__(self, name: str) -> Any:
        return dict(self.record)[name]

    def __repr__(self) -> str:
        return self.record["summary"]

    def save(self, folder: str | PathLike[str]) -> None:
        """Write report.json, report.md and report.html, with their plots and `scripts`.

        Parameters
        ----------
        folder : str or path
            It is made if it does not exist. An earlier audit's files in it are replaced.
        """
        folder = Path(folder)
        check_can_write(folder)
        from rlogreg.auditing.reports import outline, rendering

        blocks = outline.of(self.record)
        texts = (
            json.dumps(self.record, indent=1, allow_nan=False) + "\n",
            rendering.markdown(blocks),
            rendering.html(blocks, self.verdict),
        )
        plots = {block.file: block.svg for block in blocks if isinstance(block, Plot)}
        files = {**dict(zip(_REPORTS, texts, strict=True)), **plots, **self.scripts}
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            with replacing(folder / name) as stream:
                stream.write(text.encode(errors="surrogateescape"))
        for path in folder.iterdir():
            if _COMPANION.fullmatch(path.name) and path.name not in files:
                path.unlink()


def check_can_write(folder: Path, inputs: Iterable[Path] = ()) -> None:
    require_extra("report", "jinja2", "matplotlib")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"cannot write reports to {folder}: {nearest} is a file")
    if folder.is_dir():
        for path in folder.iterdir():
            if path.name in _REPORTS or _COMPANION.fullmatch(path.name):
                check_destination(path, inputs)
