"""R's objects as `serialize` and `saveRDS` write them, with every attribute."""

from __future__ import annotations

import gzip
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.errors import InputError
from rlogreg.files.atomic import replacing
from rlogreg.files.r_files import grammar
from rlogreg.files.r_files.expanding import is_sound
from rlogreg.files.r_files.strings import FEW, HEAD_BYTES, Undecoded, words_at_each_byte
from rlogreg.rlang.values import VECTORS, RValue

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


def _pieces(value: RValue) -> Iterator[bytes | bytearray]:
    if value.kind == "NULL":
        yield _word(grammar.NULL_CODE)
        return
    if value.kind == "handle":  # R's unserialize gives these strings to its refhook
        session, number, r_type, classes, text = value.data
        fields = [grammar.HANDLE_MARK, session, str(number), r_type, text, *classes]
        yield _word(grammar.HOOKED) + _words(0, len(fields))
        yield from map(_string, fields)
        return
    if value.kind not in VECTORS:
        raise InputError(f"cannot send a value of the kind {value.kind!r} to R")
    if value.attributes and not is_sound(value):  # R would read it unchecked, and might crash
        raise InputError("cannot send a value whose names, class or dimensions do not fit it to R")
    flags = grammar.HAS_ATTRIBUTES * bool(value.attributes) | _IS_OBJECT * (
        "class" in value.attributes
    )
    if value.kind == "list":
        yield _words(grammar.LIST | flags, len(value.data))
        for item in value.data:
            yield from _pieces(item)
    elif value.kind == "character":
        yield _words(grammar.CHARACTER | flags, len(value.data))
        yield _strings(list(value.data))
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
    if isinstance(text, Undecoded):
        return _words(text.flags, len(text.content)) + text.content
    if "\0" not in text:
        with suppress(UnicodeError):
            encoded = text.encode()
            return _words(grammar.STRING | _IN_UTF_8, len(encoded)) + encoded
    raise InputError(f"cannot send {text!r:.60} to R, whose strings hold no NUL and no surrogate")


def _strings(texts: list[str | None]) -> bytes | bytearray:
    """Many are joined with zeros in place of their flags and lengths, which are then filled in."""
    if len(texts) >= FEW and Undecoded not in (types := set(map(type, texts))):
        has_na = type(None) in types
        present: Any = [text or "" for text in texts] if has_na else texts
        gap = "\0" * HEAD_BYTES
        with suppress(UnicodeError):
            joined = bytearray((gap + gap.join(present)).encode())
            zeros = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0)
            if len(zeros) == HEAD_BYTES * len(texts):
                starts, words = zeros[::HEAD_BYTES], words_at_each_byte(joined)
                words[starts] = grammar.STRING | _IN_UTF_8
                words[starts + 4] = np.diff(starts, append=len(joined)) - HEAD_BYTES
                if has_na:
                    missing = starts[[text is None for text in texts]]
                    words[missing], words[missing + 4] = grammar.STRING, -1
                return joined
    return b"".join(map(_string, texts))
