"""A recording, and its file: a zip of a stamp in JSON and of R's replies as an `.rds`."""

from __future__ import annotations

import hashlib
import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rlogreg.auditing.recording import stored_cases
from rlogreg.auditing.recording.stamp import FORMAT, FORMAT_VERSION, Stamp
from rlogreg.auditing.sides.r.questions import Question
from rlogreg.errors import InputError
from rlogreg.files import r_files
from rlogreg.files.atomic import check_destination, replacing
from rlogreg.rlang.values import NULL, RValue, characters

STAMP, _REPLIES = "stamp.json", "replies.rds"
GENERATED = "generated"
"""The topic of a question about one of the seed's cases."""
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    NotImplementedError,
    RuntimeError,
)
_EFFORT = 2  # of xz; more takes longer and gains a hundredth


class Recording(NamedTuple):
    stamp: Stamp
    answers: list[tuple[Question, RValue]]
    """In the order of asking. The questions have lost their arguments."""


def as_row(question: Question, reply: RValue = NULL) -> RValue:
    case = NULL if question.case is None else stored_cases.stored(question.case)
    return RValue("list", [characters([question.entry, question.topic]), case, reply], {})


def from_row(row: RValue) -> tuple[Question, RValue]:
    names, case, reply = row.data
    entry, topic = names.data
    restored = None if case.kind == "NULL" else stored_cases.restored(case)
    return Question(entry, {}, restored, topic), reply


def check_can_record(path: Path, inputs: list[Path]) -> None:
    check_destination(path, inputs)
    if path.is_file() and path.stat().st_size:
        try:
            read_stamp(path)
        except InputError:
            raise InputError(
                f"will not overwrite {path}, which is no recording that this rlogreg can read; "
                "choose another name, or remove the file"
            ) from None


def save(recording: Recording, path: Path) -> None:
    rows = RValue("list", [as_row(*answer) for answer in recording.answers], {})
    content = lzma.compress(r_files.serialize(rows), preset=_EFFORT)
    stamp = {**recording.stamp, "sha256": _seal(recording.stamp, content)}
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(STAMP), json.dumps(stamp, indent=1))
        archive.writestr(zipfile.ZipInfo(_REPLIES), content)


def read_stamp(path: Path) -> Stamp:
    """Of a recording or of an export."""
    if not path.exists():
        raise InputError(f"there is no recording {path}")
    if path.is_dir() and not (path / STAMP).is_file():
        raise InputError(f"{path} is no folder that --export made: it has no {STAMP}")
    with reporting_damage(path):
        stamp = json.loads(((path if path.is_dir() else zipfile.Path(path)) / STAMP).read_bytes())
        is_later = stamp["format_version"] > FORMAT_VERSION
        if stamp["format"] != FORMAT or not (is_later or Stamp.__required_keys__ <= set(stamp)):
            raise ValueError("its stamp is none of rlogreg's")
    if is_later:
        raise InputError(
            f"{path} has format {stamp['format_version']}, from a later rlogreg; upgrade this one"
        )
    return stamp  # type: ignore[no-any-return]


def load(path: Path) -> Recording:
    stamp = read_stamp(path)
    with reporting_damage(path):
        content = zipfile.Path(path, _REPLIES).read_bytes()
        if stamp.pop("sha256") != _seal(stamp, content):  # type: ignore[typeddict-item]
            raise ValueError("its checksum is wrong")
        rows = r_files.unserialize(lzma.decompress(content))
        return Recording(stamp, list(map(from_row, rows.data)))


def _seal(stamp: Stamp, content: bytes) -> str:
    return hashlib.sha256(json.dumps(stamp, sort_keys=True).encode() + content).hexdigest()


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, PermissionError):
            raise
        reason = "a part is missing" if isinstance(error, KeyError | FileNotFoundError) else error
        raise InputError(
            f"{path} is damaged, or is no recording ({reason}); copy or record it again"
        ) from None
