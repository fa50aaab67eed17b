"""A folder in which any Rscript answers an audit's questions, and the recording that it becomes."""

from __future__ import annotations

import gzip
import hashlib
import json
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.recording import archive, syllabus
from rlogreg.auditing.recording.archive import STAMP, Recording
from rlogreg.auditing.recording.inputs import md5_of
from rlogreg.auditing.recording.sourced_files import sourced_by
from rlogreg.auditing.recording.stamp import StampedFile, new_stamp, stamped
from rlogreg.auditing.sides.r import questions, replies
from rlogreg.auditing.sides.r.questions import HARNESS, Question
from rlogreg.auditing.sides.r.scripts import bundled_script
from rlogreg.auditing.trials import for_functions
from rlogreg.auditing.user_data import UserData
from rlogreg.errors import InputError
from rlogreg.files import r_files
from rlogreg.files.atomic import replacing
from rlogreg.model.optim_call import OptimCall
from rlogreg.rlang.conversion import from_python
from rlogreg.rlang.values import RValue, characters

REPLIES = "replies.rds"
_QUESTIONS, _CASES, _ORIGINAL = "questions.rds", "cases.rds", "harness/original.R"


def check_can_export(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"cannot export to {folder}, which is not an empty folder; choose a new one"
        )


def data_copy(name: str) -> str:
    return f"data/{name}"


def write(
    folder: Path,
    options: dict[str, Any],
    call: OptimCall,
    script: Path,
    data: UserData | None,
    cases: list[Case],
) -> None:
    is_bundled = script.samefile(bundled_script())
    code = [script.parent.resolve() / script.name, *sourced_by(script)]
    top = os.path.commonpath([path.parent for path in code])
    copies = {f"script/{path.relative_to(top).as_posix()}": path for path in code}
    place = next(iter(copies))
    if data:
        copies[data_copy(data.table.path.name)] = data.table.path
    stamp = new_stamp(
        options,
        [stamped(script, folder)],
        stamped(data.table.path, folder) if data else None,
        is_bundled,
    )
    asked = [questions.load(place, _ORIGINAL, options["r_function"]), questions.build()]
    if data:
        asked += syllabus.about_table(data, data_copy(data.table.path.name), takes_call=is_bundled)
    if cases:
        asked += syllabus.about_cases(cases, call, takes_call=is_bundled)
        asked += _for_the_only_fit(cases, code, options["r_function"])
    asked += questions.unrun(), questions.inputs()

    files = {name: path.read_bytes() for name, path in copies.items()}
    md5 = {name: md5_of(content) for name, content in files.items()}
    files[STAMP] = json.dumps(stamp, indent=1).encode()
    files[_CASES] = _packed(RValue("list", list(map(archive.as_row, asked)), {}))
    for_r = {"id": _identity(files[STAMP], files[_CASES]), "script": place, "md5": md5}
    files[_QUESTIONS] = _packed(
        _named(
            {
                **{k: from_python(v) for k, v in for_r.items()},
                "questions": RValue("list", list(map(_for_r, asked)), {}),
            }
        )
    )
    for path in HARNESS.parent.rglob("*.R"):
        files[f"harness/{path.relative_to(HARNESS.parent).as_posix()}"] = path.read_bytes()
    files[_ORIGINAL] = bundled_script().read_bytes()
    files["run.R"] = (
        Path(__file__).with_name("run.R").read_bytes()
    )  # last, as the sign of a whole one
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as stream:
            stream.write(content)


def read(folder: Path) -> Recording:
    stamp = archive.read_stamp(folder)
    if not (folder / REPLIES).is_file():
        raise InputError(
            f"R has not completed {folder}: it has no {REPLIES}. Run `Rscript run.R` in that folder"
        )
    with archive.reporting_damage(folder):
        cases = (folder / _CASES).read_bytes()
        parts = replies.parts_of(_unpacked((folder / REPLIES).read_bytes()))
        if parts["id"].data[0] != _identity((folder / STAMP).read_bytes(), cases):
            raise ValueError(f"its {REPLIES} answers another export, or its files were edited")
        asked = [archive.from_row(row)[0] for row in _unpacked(cases).data]
        stamp["scripts"] += _sourced(parts, stamp["scripts"][0])
        return Recording(stamp, list(zip(asked, parts["replies"].data, strict=True)))


def _for_the_only_fit(
    cases: list[Case], code: list[Path], renamed: dict[str, str]
) -> Iterator[Question]:
    """If the script's text has only one of the fits, a live audit would give it every case."""
    text = re.sub(rb"(?m)^\s*#.*|[._]", b"", b"\n".join(path.read_bytes() for path in code)).lower()
    stems = {"TrainLogisticReg": b"trainlogisticreg", "OneVsAllFunction": b"onevsall"}
    fits = {name for name, stem in stems.items() if name in renamed or stem in text}
    for case in cases if len(fits) == 1 else ():
        adapted = for_functions({"CostFunction", "GradFunction", *fits}, case)
        if adapted.is_one_vs_all != case.is_one_vs_all:
            yield questions.observe(adapted, takes_call=False)


def _sourced(parts: dict[str, RValue], script: StampedFile) -> Iterator[StampedFile]:
    """What R really sourced, each placed from the script as it was on R's machine."""
    home = posixpath.dirname(parts["script"].data[0])
    for path, content in zip(parts["sourced"].data, parts["contents"].data, strict=True):
        location = posixpath.join(
            posixpath.dirname(script["location"]), posixpath.relpath(path, home)
        )
        yield {
            "name": posixpath.basename(path),
            "sha256": hashlib.sha256(content.data.tobytes()).hexdigest(),
            "location": posixpath.normpath(location),
        }


def _for_r(question: Question) -> RValue:
    arguments = _named({name: from_python(value) for name, value in question.arguments.items()})
    return _named({"entry": characters([question.entry]), "arguments": arguments})


def _named(parts: dict[str, RValue]) -> RValue:
    return RValue("list", list(parts.values()), {"names": characters(parts)})


def _identity(stamp: bytes, cases: bytes) -> str:
    """A transfer may change the ends of the stamp's lines."""
    return hashlib.sha256(b"".join(stamp.splitlines()) + cases).hexdigest()


def _packed(value: RValue) -> bytes:
    return gzip.compress(r_files.serialize(value), compresslevel=1, mtime=0)


def _unpacked(content: bytes) -> RValue:
    return r_files.unserialize(gzip.decompress(content))
