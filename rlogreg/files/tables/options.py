"""What a user can say about how to read a table. The command line loads this at start-up."""

from __future__ import annotations

from typing import NamedTuple


class TableOptions(NamedTuple):
    """The keywords of `read_table`. What is None is told from the file."""

    decimal: str | None = None
    header: bool | None = None
    encoding: str = "utf-8"
    name: str | None = None
    arithmetic: str = "reference"

    def as_words(self) -> list[str]:
        """The command line's options that say the same, but for `--arithmetic`."""
        words = [] if self.header is None else ["--header" if self.header else "--no-header"]
        words += ["--decimal", self.decimal] if self.decimal else []
        words += ["--encoding", self.encoding] if self.encoding != "utf-8" else []
        return words + (["--object", self.name] if self.name else [])
