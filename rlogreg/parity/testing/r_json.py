"""R values as JSON data, with every bit and every attribute."""

from __future__ import annotations

import math
import re
import struct
from typing import Any

import numpy as np

from rlogreg.rlang.values import NA_INTEGER, NULL, HandleData, RValue

_NAMES = {
    "7ff0000000000000": "Inf",
    "fff0000000000000": "-Inf",
    "7ff8000000000000": "NaN",
    "fff8000000000000": "-NaN",
    "7ff00000000007a2": "NA",
    "7ff80000000007a2": "quiet NA",
}
_BITS = {name: bits for bits, name in _NAMES.items()}
_RECORDED = "recorded"


def encode_double(number: float) -> float | str:
    """JSON's shortest digits are exact. What it has no digits for is named, or given as bits."""
    if math.isfinite(number):
        return number
    bits = struct.pack(">d", number).hex()
    return _NAMES.get(bits, bits)


def decode_double(data: float | str) -> float:
    if isinstance(data, str):
        return float(struct.unpack(">d", bytes.fromhex(_BITS.get(data, data)))[0])
    return float(data)


def without_addresses(text: str) -> str:
    """They differ from run to run."""
    return re.sub(r"(?<=[:t] )0x[0-9a-fA-F]{6,}(?=>)", "0x", text)


class RJson:
    """Handles are numbered as they appear, because a session's own numbers vary from run to run."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int], int] = {}

    def encode(self, value: RValue) -> Any:
        if value.kind == "NULL":
            return None
        encoded = {value.kind: self._encode_data(value.kind, value.data)}
        if value.attributes:
            encoded["attributes"] = [[k, self.encode(v)] for k, v in value.attributes.items()]
        return encoded

    def _encode_data(self, kind: str, data: Any) -> Any:
        if data is None:
            return None
        if kind == "list":
            return [self.encode(item) for item in data]
        if kind == "character":
            return list(data)
        if kind == "handle":
            number = data.number
            if data.session != _RECORDED:
                number = self._numbers.setdefault((data.session, number), len(self._numbers) + 1)
            return [number, data.type, list(data.classes), without_addresses(data.text)]
        if kind in ("double", "complex"):
            return list(map(encode_double, np.ascontiguousarray(data).view(np.float64).tolist()))
        return [None if item == NA_INTEGER else item for item in data.tolist()]


def decode_r(encoded: Any) -> RValue:
    if encoded is None:
        return NULL
    (kind,) = set(encoded) - {"attributes"}
    attributes = {name: decode_r(item) for name, item in encoded.get("attributes", ())}
    return RValue(kind, _decode_data(kind, encoded[kind]), attributes)


def _decode_data(kind: str, data: Any) -> Any:
    if data is None:
        return None
    if kind == "list":
        return [decode_r(item) for item in data]
    if kind == "character":
        return list(data)
    if kind == "handle":
        number, r_type, classes, text = data
        return HandleData(_RECORDED, number, r_type, tuple(classes), text)
    if kind in ("double", "complex"):
        doubles = np.array(list(map(decode_double, data)), np.float64)
        return doubles if kind == "double" else doubles.view(np.complex128)
    words = [NA_INTEGER if item is None else item for item in data]
    return np.array(words, np.uint8 if kind == "raw" else np.int32)
