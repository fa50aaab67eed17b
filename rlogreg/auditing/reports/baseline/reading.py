"""An earlier report.json, of any released format."""

from __future__ import annotations

import datetime
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from rlogreg.auditing.reports.baseline.facts import Facts, digest
from rlogreg.auditing.reports.baseline.fields import DamageError, Field
from rlogreg.auditing.reports.record import FORMAT_VERSION, EarlierReport
from rlogreg.errors import InputError

_MOST_BYTES = 100_000_000
_NOT_FINDINGS = ("created", "baseline")


class Earlier(NamedTuple):
    """All that is needed of the file, which the audit may replace."""

    identity: EarlierReport
    facts: Facts
    fields: dict[str, str]


def digests_of_fields(report: Any) -> dict[str, str]:
    return {
        name: digest(value)
        for name, value in report.items()
        if name not in _NOT_FINDINGS and value is not None
    }


def read_baseline(path: Path) -> Earlier:
    content = _content(path)
    try:
        report = Field(json.loads(content))
        identity: EarlierReport = {
            "name": path.name,
            "sha256": hashlib.sha256(content).hexdigest(),
            "format_version": _format_version(report, path),
            "created": _date(report.at("created")),
            "verdict": report.at("verdict").verdict(),
        }
        return Earlier(identity, Facts(report), digests_of_fields(report.value))
    except InputError:
        raise
    except DamageError as error:
        raise InputError(f"the baseline {path} is damaged: {error}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"the baseline {path} is damaged, or is not the report.json of an audit: it cannot be "
            f"read as JSON ({error})"
        ) from None


def _content(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"the baseline {path} is a folder; name the report.json in it")
    try:
        with path.open("rb") as stream:
            content = stream.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the baseline {path}: {error.strerror}") from None
    if len(content) > _MOST_BYTES:
        raise InputError(f"the baseline {path} is over {_MOST_BYTES // 10**6} MB, so is no report")
    return content


def _format_version(report: Field, path: Path) -> int:
    # A saved model has a format_version too.
    fields = set(report.value) if isinstance(report.value, dict) else set()
    if "format_version" not in fields or not fields & {"verdict", "replay_command"}:
        raise InputError(f"the baseline {path} is not the report.json of an audit")
    field = report.at("format_version")
    field.require(field.whole() >= 1, "1 or more")
    if field.whole() > FORMAT_VERSION:
        raise InputError(
            f"the baseline {path} has format {field.whole()}, and this rlogreg reads up to format "
            f"{FORMAT_VERSION}; upgrade rlogreg"
        )
    return field.whole()


def _date(field: Field) -> str:
    text = field.text()
    try:
        return datetime.datetime.fromisoformat(text).isoformat()
    except ValueError:
        raise DamageError(f"{field.path} must be a date, not {text!r:.60}") from None
