"""The order of text in R in an English locale, where R sorts by the Unicode collation of ICU.

Letters decide first, then their accents, then their case. The tables hold the characters whose
places are known, and an order that hangs on any other character is refused.
"""

from __future__ import annotations

import functools
import itertools
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from rlogreg.errors import InputError

_SIGNS = (
    "\t\n\r _-\N{EN DASH}\N{EM DASH},;:!¡?¿.'\"«»()[]{}§@*/\\&#%`^°©®+±÷\N{MULTIPLICATION SIGN}"
    "<=>|~≤≥¢$£¥€"
)
_GREEK = "".join(map(chr, range(0x3B1, 0x3CA))).replace("\N{GREEK SMALL LETTER FINAL SIGMA}", "")
_RUSSIAN = "".join(map(chr, range(0x430, 0x450)))
_LETTERS = "abcdefghijklmnopqrstuvwxyzþ" + _GREEK + _RUSSIAN
# Acute, grave, breve, circumflex, caron, ring, diaeresis, double acute, tilde, dot, slash,
# cedilla, ogonek, macron, stroke, and a stand-in for the tie of a ligature.
_ACCENTS = (
    "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338"
    "\u0327\u0328\u0304\u0335\u0361"
)
_SPELLED_OUT = {
    "ø": "o\u0338",
    "ł": "l\u0335",
    "đ": "d\u0335",
    "ß": "s\u0361s",
    "æ": "a\u0361e",
    "œ": "o\u0361e",
}
_PLACES = {character: place for place, character in enumerate(_SIGNS + "0123456789" + _LETTERS)}


class _Key(NamedTuple):
    letters: tuple[int, ...]
    """Up to the first unknown character."""
    unknown: str
    accents: tuple[int, ...]
    capitals: tuple[bool, ...]


@functools.cache
def _key_of_character(character: str) -> _Key | None:
    small = character.lower()
    if character not in (small, small.upper()):
        return None
    parts = small if small in _PLACES else unicodedata.normalize("NFD", small)
    parts = _SPELLED_OUT.get(small, parts)
    takes_accents = parts[0].isalpha() and (parts[0] not in _RUSSIAN or small == "ё")
    accents = [part for part in parts[1:] if part in _ACCENTS and takes_accents]
    letters = [part for part in parts if part not in accents]
    if not all(letter in _PLACES for letter in letters):
        return None
    return _Key(
        tuple(_PLACES[letter] for letter in letters),
        "",
        tuple(_ACCENTS.find(part) for part in parts),
        (character != small,),
    )


def _key(text: str) -> _Key:
    letters, accents, capitals = list[int](), list[int](), list[bool]()
    for character in unicodedata.normalize("NFC", text):
        if (key := _key_of_character(character)) is None:
            return _Key(tuple(letters), character, (), ())
        letters += key.letters
        accents += key.accents
        capitals += key.capitals
    return _Key(tuple(letters), "", tuple(accents), tuple(capitals))


def sort_text(texts: Iterable[str]) -> list[str]:
    """Distinct texts, in R's order."""
    keyed = sorted((_key(text), text) for text in texts)
    for (low, first), (high, second) in itertools.pairwise(keyed):
        unknown = low.unknown or (high.unknown if low.letters == high.letters else "")
        if unknown and high.letters[: len(low.letters)] == low.letters:
            raise InputError(
                f"R's order of {first[:40]!r} and {second[:40]!r} hangs on {unknown!r}, whose "
                "place is not ported. Give the levels in R's order, with pandas.Categorical or "
                "with factor(x, levels = c(...))"
            )
        if low == high:
            raise InputError(
                f"{first[:40]!a} and {second[:40]!a} differ only in how accents are stored; spell "
                "them alike"
            )
    return [text for _, text in keyed]
