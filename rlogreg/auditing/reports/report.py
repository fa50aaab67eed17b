"""An audit's result, and its files."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from rlogreg.auditing.reports.blocks import Plot
from rlogreg.auditing.reports.record import Record
from rlogreg.auditing.sides.observation import QUANTITIES
from rlogreg.errors import InputError, listing, require_extra
from rlogreg.files.atomic import check_destination, replacing

_REPORTS = ("report.json", "report.md", "report.html")
MARK = "<!-- rlogreg audit -->\n"
_MARK_AT_THE_END = MARK.strip().encode() + rb"\s*"
_QUANTITY = "|".join(name.replace(" ", "-") for name in QUANTITIES)
_NAME = re.compile(
    rf"report\.(json|md|html)|failure-({_QUANTITY})\.(R|py)|plot-(errors|paths-\d+)\.svg"
)
# A name proves nothing, so an audit's files are known by content, which every release's match.
# A report whose sign-off was filled in is the signer's. In format 1 the sign-off came last.
_CONTENTS = {
    ".json": rb'\{\s*"verdict": .*"format_version": .*"replay_command": .*',
    ".md": rb"# rlogreg equivalence audit\s.*\| Date \| Signature \|[-|\s]*(## Results\s.*%s)?"
    % _MARK_AT_THE_END,
    ".html": rb"<!doctype html>.*?<title>rlogreg audit: .*",
    ".R": rb"# R and rlogreg differ in .*",
    ".py": rb'"""R and rlogreg differ in .*',
    ".svg": rb".*" + _MARK_AT_THE_END,
}


@dataclass(frozen=True)
class Report:
    """The result of `audit`. It is true if the audit passed, and prints as its summary.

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
        """One of "identical", "equivalent", "same objective", "inconclusive" or "different"."""
        return self.record["verdict"]

    @property
    def quantities(self) -> dict[str, str]:
        """The verdict on each quantity."""
        return dict(self.record["quantities"])

    @property
    def passed(self) -> bool:
        """Whether the criteria accept the verdict: by default, "identical" or "equivalent"."""
        return self.record["accepted"]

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
            It is made if it does not exist. An earlier audit's files in it are replaced. Any
            other file with such a name is an error, and nothing is written.
        """
        folder = Path(folder)
        check_can_write(folder)
        from rlogreg.auditing.reports import outline, rendering

        pages = outline.of(self.record)
        texts = (
            json.dumps(self.record, indent=1, allow_nan=False) + "\n",
            rendering.markdown(pages) + "\n" + MARK,
            rendering.html(pages, self.verdict),
        )
        plots = {block.file: block.svg + MARK for block in pages.rest if isinstance(block, Plot)}
        files = {**plots, **self.scripts, **dict(zip(_REPORTS, texts, strict=True))}
        # Where letter case is ignored, the listing does not show all that is in the way.
        _check_authorship(folder, [folder / name for name in files if (folder / name).exists()])
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            with replacing(folder / name) as stream:
                stream.write(text.encode(errors="surrogateescape"))
        for path in files_in_the_way(folder):
            if path.name not in files:
                path.unlink()


def check_can_write(folder: Path, inputs: Iterable[Path] = ()) -> None:
    require_extra("report", "jinja2", "matplotlib")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"cannot write reports to {folder}: {nearest} is a file")
    in_the_way = files_in_the_way(folder)
    for path in in_the_way:
        check_destination(path, inputs)
    _check_authorship(folder, in_the_way)


def _check_authorship(folder: Path, paths: Iterable[Path]) -> None:
    if others := [path.name for path in paths if not is_an_audits(path)]:
        raise InputError(
            f"will not overwrite or delete {listing(others)} in {folder}, which no audit wrote "
            "or someone has since changed; choose another folder, or move what is in the way"
        )


def files_in_the_way(folder: Path) -> list[Path]:
    """Those that an audit would replace or delete."""
    return [path for path in sorted(folder.glob("*")) if _NAME.fullmatch(path.name)]


def is_an_audits(path: Path) -> bool:
    if not path.is_file():
        return False
    content = path.read_bytes()
    if re.fullmatch(_CONTENTS[path.suffix], content, re.DOTALL):
        return True
    # The plots of release 0.1.0 have no mark, but its page holds a copy of each.
    page = path.with_name("report.html")
    return (
        path.suffix == ".svg"
        and is_an_audits(page)
        and b'base64,%s"' % base64.b64encode(content) in page.read_bytes()
    )
