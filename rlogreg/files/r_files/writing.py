"""An `.rds` file, through rdata's low-level objects, which keep every attribute."""

from __future__ import annotations

import gzip
from pathlib import Path
from typing import Any

from rlogreg.errors import require_extra
from rlogreg.files.atomic import replacing
from rlogreg.rlang.values import RValue

_KINDS = {"LGL": "logical", "INT": "integer", "REAL": "double", "STR": "character", "VEC": "list"}
_UTF_8 = 8  # the flag of a string's encoding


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
