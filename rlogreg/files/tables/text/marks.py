"""What a point or a comma in a number means. 1.234 may be a little over one, or over a thousand."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple, Self

from rlogreg.errors import option, warn_of_input

_OTHER = {".": ",", ",": "."}
_GROUP_MARKS = " '\u2019\u00a0\u202f"
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}([.,])\d{3}$"
_OPEN = re.compile(f"^{_EITHER_WAY}", re.MULTILINE)
# The last mark in a number, if it is the only one of its kind.
_PROOF = re.compile(rf"^(?!{_EITHER_WAY})(?:[^.\n]*(\.)|[^,\n]*(,))[^.,\n]*$", re.MULTILINE)


class Marks(NamedTuple):
    decimal: str
    is_given: bool = False
    is_proved: bool = False
    """By some column, and by no fewer than have the other mark in every number."""
    is_disputed: bool = False
    """Some column proves the other mark."""

    @classmethod
    def of(cls, columns: Iterable[list[str]], delimiter: str) -> Self:
        """The mark that R's reader for this delimiter takes, unless no column could have it and
        one proves the other. So no column changes how R would read the fractions in another."""
        proved, possible, throughout = Counter[str](), Counter[str](), Counter[str]()
        for column in columns:
            numbers = "\n".join(column)
            if "." not in numbers and "," not in numbers:
                continue
            if proof := _proved_mark(numbers):
                proved[proof] += 1
            elif marks := _OPEN.findall(numbers):
                possible.update(set(marks))
                throughout[marks[0]] += len(marks) == len(column)
        mark = "," if delimiter == ";" else "."
        if delimiter != "," and proved[_OTHER[mark]] and not (proved[mark] or possible[mark]):
            mark = _OTHER[mark]
        return cls(
            mark,
            is_proved=proved[mark] >= max(1, throughout[_OTHER[mark]]),
            is_disputed=proved[_OTHER[mark]] > 0,
        )

    @property
    def other(self) -> str:
        return _OTHER[self.decimal]

    def remedy(self, mark: str) -> str:
        return (
            f"If {mark!r} is the decimal mark, add {option('decimal', mark)}; if it separates "
            f"thousands, add {option('decimal', _OTHER[mark])}"
        )

    def doubtful_fraction(self, numbers: list[str], is_customary: bool) -> str | None:
        """A cell that was read as a fraction, in a column that may well hold thousands.

        There are two signs: a last zero, which R never writes, and whole numbers in the same
        column. One is enough where neither custom nor proof speaks for the mark.
        """
        unopen = (self.decimal in number and not _OPEN.match(number) for number in numbers)
        if self.is_given or any(unopen):
            return None
        if not (marked := [number for number in numbers if self.decimal in number]):
            return None
        padded = [number for number in marked if number.endswith("0")]
        signs = bool(padded) + any(number.lstrip("+-").isdigit() for number in numbers)
        needed = 0 if self.is_disputed else 2 if self.is_proved or is_customary else 1
        return (padded or marked)[0] if signs >= needed else None

    def _grouped(self, marks: str) -> re.Pattern[str]:
        return re.compile(rf"(?a) *[+-]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+([{self.decimal}]\d*)? *")

    def may_be_grouped(self, cell: str) -> bool:
        return bool(self._grouped(_GROUP_MARKS + self.other).fullmatch(cell))

    def without_thousands(self, cells: list[str]) -> tuple[list[str], str | None]:
        """Numbers grouped in threes lose their marks. Also returns a cell that lost a point or
        comma on the evidence of other columns alone."""
        point, other = re.escape(self.decimal), re.escape(self.other)
        proof = re.compile(rf"(?a)\d{other}\d{{3}}({other}\d{{3}}|{point}\d+)[ \t\n\f\r]*\Z")
        is_sure = self.is_given or any(map(proof.search, cells))
        is_likely = self.is_proved and not self.is_disputed
        marks = _GROUP_MARKS + (self.other if is_sure or is_likely else "")
        grouped = list(map(bool, map(self._grouped(marks).fullmatch, cells)))
        plain = cells
        for mark in filter("".join(cells).__contains__, marks):
            pairs = zip(plain, grouped, strict=True)
            plain = [cell.replace(mark, "") if is_grouped else cell for cell, is_grouped in pairs]
        guessed = (cell.strip() for cell in compress(cells, grouped) if self.other in cell)
        return plain, None if is_sure else next(guessed, None)

    def warn(self, name: str, cell: str) -> None:
        mark, meaning = (
            (self.decimal, "a fraction") if self.decimal in cell else (self.other, "thousands")
        )
        warn_of_input(
            f"{cell!r} in column {name!r} was read as {meaning}, which may be wrong by a factor "
            f"of 1,000. {self.remedy(mark)}."
        )


def _proved_mark(numbers: str) -> str | None:
    """The one that most of these lines prove. Where only one occurs, its first proof will do."""
    proofs = (proof[2] or proof[3] for proof in _PROOF.finditer(numbers))
    if "." in numbers and "," in numbers:
        proofs = (mark for mark, _ in Counter(proofs).most_common(1))
    return next(proofs, None)
