"""R's objects as `serialize` and `saveRDS` write them, with every attribute."""

from __future__ import annotations

import gzip
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rlogreg.files.atomic import replacing
from rlogreg.files.r_files import grammar
from rlogreg.rlang.values import RValue

_HEADER = b"X\n" + struct.pack(">4i", 3, 0x40202, 0x30500, 5) + b"UTF-8"  # for R 3.5 and later
_IS_OBJECT, _IN_UTF_8 = 1 << 8, 8 << 12
_NUMBERS = {kind: (code, dtype) for code, (kind, dtype) in grammar.NUMBERS.items()}
_word = struct.Struct(">i").pack
_words = struct.Struct(">2i").pack


def write_rds(value: RValue, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(gzip.compress(serialize(value), compresslevel=1, mtime=0))


def serialize(value: RValue) -> bytes:
    return b"".join([_HEADER, *_pieces(value)])


def _pieces(value: RValue) -> Iterator[bytes]:
    if value.kind == "NULL":
        yield _word(grammar.NULL_CODE)
        return
    flags = grammar.HAS_ATTRIBUTES * bool(value.attributes) | _IS_OBJECT * (
        "class" in value.attributes
    )
    if value.kind == "list":
        yield _words(grammar.LIST | flags, len(value.data))
        for item in value.data:
            yield from _pieces(item)
    elif value.kind == "character":
        yield _words(grammar.CHARACTER | flags, len(value.data))
        yield from map(_string, value.data)
    else:
        code, dtype = _NUMBERS[value.kind]
        yield _words(code | flags, len(value.data))
        yield np.asarray(value.data, dtype).astype(dtype.newbyteorder(">")).tobytes()
    for name, item in value.attributes.items():
        yield _words(grammar.PAIR | grammar.HAS_TAG, grammar.SYMBOL) + _string(name)
        yield from _pieces(item)
    if value.attributes:
        yield _word(grammar.NULL_CODE)


def _string(text: str | None) -> bytes:
    if text is None:
        return _words(grammar.STRING, -1)
    encoded = text.encode()
    return _words(grammar.STRING | _IN_UTF_8, len(encoded)) + encoded
