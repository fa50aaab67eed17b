"""An earlier report.json, of any released format."""

from __future__ import annotations

import json
from pathlib import Path

from rlogreg.auditing.reports.provenance import fingerprint
from rlogreg.auditing.reports.record import Baseline
from rlogreg.errors import InputError


def read_baseline(path: Path) -> Baseline:
    try:
        report = json.loads(path.read_bytes())
        return {
            **fingerprint(path),
            "created": report["created"],
            "format_version": report["format_version"],
            "verdict": report["verdict"],
        }
    except (ValueError, KeyError, TypeError):
        raise InputError(f"the baseline {path} is not the report.json of an audit") from None
