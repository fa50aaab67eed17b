"""R's `.rds` and `.RData` files, through rdata's low-level objects, which keep every attribute."""

from __future__ import annotations

import gzip
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rlogreg.errors import InputError, listing, option, require_extra
from rlogreg.files.atomic import replacing
from rlogreg.rlang.spelling import spell_number
from rlogreg.rlang.values import NA_INTEGER, NULL, RValue

_SUFFIXES = (".rds", ".rdata", ".rda")
_KINDS = {"LGL": "logical", "INT": "integer", "REAL": "double", "STR": "character", "VEC": "list"}
_LATIN_1, _UTF_8 = 4, 8  # the flags of a string's encoding


def is_r_file(path: Path) -> bool:
    return path.name.lower().endswith(_SUFFIXES)


def read_one(
    path: Path, name: str | None, is_wanted: Callable[[RValue], bool], wanted: str
) -> RValue:
    """The file's object, or the named or only wanted one in a workspace."""
    objects = {key: value for key, value in _read(path).items() if name in (None, key)}
    found = [name for name, value in objects.items() if is_wanted(value)]
    if not found:
        raise InputError(f"it holds no {wanted}")
    if len(found) > 1:
        raise InputError(
            f"it holds more than one {wanted}: {listing(found)}; "
            f"choose with {option('name', found[0])}"
        )
    return objects[found[0]]


def _read(path: Path) -> dict[str, RValue]:
    require_extra("rds", "rdata")
    from rdata import parser

    content = path.read_bytes()
    expanders = {**parser.DEFAULT_ALTREP_MAP, b"deferred_string": _spell_deferred}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the file's suffix
            parsed = parser.parse_data(content, altrep_constructor_dict=expanders)
        encoding = parsed.extra.encoding or "utf-8"
        if parsed.object.info.type.name == "LIST":
            return {name: _to_value(item, encoding) for name, item in _pairs(parsed.object)}
        return {"": _to_value(parsed.object, encoding)}
    except Exception as error:  # damage can surface as any exception inside the parser
        raise InputError(f"it is damaged, or R did not write it ({type(error).__name__})") from None


def _spell_deferred(state: Any) -> tuple[Any, list[Any]]:
    """R saves as.character(numbers) as the numbers, and spells them when they are used."""
    numbers = state.value[0].value.tolist()
    texts = [
        n if n is None else spell_number(n) if isinstance(n, float) else str(n) for n in numbers
    ]
    strings = _to_object(RValue("character", texts, {}))
    return strings.info, strings.value


def _pairs(cell: Any) -> Iterator[tuple[str, Any]]:
    while cell is not None and cell.info.type.name == "LIST":
        symbol = cell.tag.referenced_object or cell.tag
        yield symbol.value.value.decode(errors="replace"), cell.value[0]
        cell = cell.value[1]


def _to_value(node: Any, encoding: str) -> RValue:
    name = node.info.type.name
    if name == "NILVALUE":
        return NULL
    kind = _KINDS.get(name)
    if kind is None:
        return RValue(name.lower(), None, {})
    data: Any
    if kind == "list":
        data = [_to_value(item, encoding) for item in node.value]
    elif kind == "character":
        data = [_text(item, encoding) for item in node.value]
    elif kind == "double":
        data = np.asarray(node.value, np.float64)
    else:
        data = np.ma.filled(node.value.astype(np.int32), NA_INTEGER)
    return RValue(
        kind, data, {key: _to_value(item, encoding) for key, item in _pairs(node.attributes)}
    )


def _text(node: Any, native: str) -> str | None:
    if node.value is None:
        return None
    flags = node.info.gp
    is_utf_8 = flags & _UTF_8 or native in ("ASCII", "ANSI_X3.4-1968")
    return str(node.value.decode("cp1252" if flags & _LATIN_1 else "utf-8" if is_utf_8 else native))


def write_rds(value: RValue, path: Path) -> None:
    require_extra("rds", "rdata")
    from rdata import parser, unparser

    versions = parser.RVersions(format=3, serialized=0x40202, minimum=0x30500)
    content = unparser.unparse_data(
        parser.RData(versions, parser.RExtraInfo("UTF-8"), _to_object(value)), file_type="rds"
    )
    with replacing(path) as stream:
        stream.write(gzip.compress(content, compresslevel=1, mtime=0))


def _to_object(value: RValue) -> Any:
    attributes = None
    for name, item in reversed(value.attributes.items()):
        rest = attributes or _node("NILVALUE", None)
        attributes = _node("LIST", (_to_object(item), rest), tag=_node("SYM", _char(name)))
    data = value.data
    if value.kind in ("list", "character"):
        data = list(map(_to_object if value.kind == "list" else _char, data))
    name = next((name for name, kind in _KINDS.items() if kind == value.kind), "NILVALUE")
    return _node(name, data, attributes, is_object="class" in value.attributes)


def _char(text: Any) -> Any:
    return _node("CHAR", None) if text is None else _node("CHAR", text.encode(), flags=_UTF_8)


def _node(
    name: str,
    value: Any,
    attributes: Any = None,
    tag: Any = None,
    flags: int = 0,
    is_object: bool = False,
) -> Any:
    from rdata.parser import RObject, RObjectInfo, RObjectType

    info = RObjectInfo(
        RObjectType[name], is_object, attributes is not None, tag is not None, flags, 0
    )
    return RObject(info, value, attributes, tag)
