"""Open a recording or a completed export, and check the files that it is of."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from rlogreg.auditing.cases import calls
from rlogreg.auditing.recording import archive, export
from rlogreg.auditing.recording.archive import Recording
from rlogreg.auditing.recording.inputs import check_inputs
from rlogreg.auditing.recording.playback import RecordedR, call_of
from rlogreg.auditing.recording.recorder import finished
from rlogreg.auditing.recording.stamp import (
    AGAIN,
    StampedFile,
    check_scripts,
    check_unchanged,
    located,
    location_of,
    script_of,
    stamped,
)
from rlogreg.auditing.reports.provenance import fingerprint
from rlogreg.auditing.sides.interfaces import Origin
from rlogreg.errors import InputError, option, warn_of_input

_IN_ITS_PLACE = (
    "If it has changed, export again. If R lacked it, run the script in its own place, with "
    "`Rscript run.R path/to/script`"
)


def recorded_options(path: Path) -> dict[str, Any]:
    """The keywords of the audit that was recorded, with its table if that can be found."""
    stamp = archive.read_stamp(path)
    with archive.reporting_damage(path):
        if "arithmetic" in stamp["options"]:  # it could name a library to be loaded
            raise ValueError("its options name an arithmetic, which is for the audit to choose")
    if (data := stamp["data"]) is None:
        return stamp["options"]
    copy = path / export.data_copy(data["name"])
    found = located(data, _home(path)) or (copy if copy.is_file() else None)
    return {**stamp["options"], "data": found or Path(data["name"])}


def open_recording(
    path: Path, options: dict[str, Any], script: Path | None, data: Path | None
) -> tuple[RecordedR, Recording]:
    """`options` are the keywords of this audit, and the two files are those that it names."""
    recording = export.read(path) if path.is_dir() else archive.load(path)
    stamp = recording.stamp
    if data and not stamp["data"]:
        raise InputError(f"{path} has no replies about a table; leave out {data}, or record again")
    for name, value in stamp["options"].items():
        # The port may be told otherwise of optim, unless R was told too.
        if options[name] != value and (stamp["is_bundled"] or name not in calls.KEYWORDS):
            raise InputError(
                f"{path} was recorded with another {option(name).rstrip('=')}; leave the option "
                "out, since the recording has it, or record again"
            )
    if data and stamp["data"]:
        check_unchanged(stamp["data"], data)
    if script is None:
        _warn_of_another_script(stamp["scripts"][0])
    script = script_of(stamp, _home(path), script)
    unchecked = check_scripts(stamp, _home(path), script)
    if script:
        inputs = next(reply for asked, reply in recording.answers if asked.entry == "inputs")
        unchecked += check_inputs(inputs, script.parent, _IN_ITS_PLACE if path.is_dir() else AGAIN)
    digest = fingerprint(path / export.REPLIES if path.is_dir() else path)["sha256"]
    origin = Origin(path.resolve().name, digest, stamp["created"])
    return RecordedR(recording, origin, list(dict.fromkeys(unchecked))), recording


def _warn_of_another_script(recorded: StampedFile) -> None:
    named = Path(os.environ.get("RLOGREG_R_SCRIPT", ""))
    if named.is_file() and fingerprint(named)["sha256"] != recorded["sha256"]:
        warn_of_input(
            f"RLOGREG_R_SCRIPT names {named}, but the recording is of another script, "
            f"{recorded['name']}, and that one is judged"
        )


def moved(recording: Recording, source: Path, folder: Path, data: Path | None) -> Recording:
    """As a recording that will lie in that folder, of the table that lies at `data`."""

    def relocated(file: StampedFile) -> StampedFile:
        location = file["location"] and location_of(_home(source) / file["location"], folder)
        return {**file, "location": location}

    stamp = recording.stamp.copy()
    stamp["scripts"] = list(map(relocated, stamp["scripts"]))
    stamp["data"] = stamped(data, folder) if data else None
    return finished(stamp, recording.answers, call_of(recording))


def _home(path: Path) -> Path:
    return path if path.is_dir() else path.parent
