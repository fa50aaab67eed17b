"""A recording that a release wrote is judged, whole, by every later one."""

from pathlib import Path

import pytest

import rlogreg


@pytest.mark.filterwarnings("ignore:RLOGREG_R_SCRIPT names")
def test_format_1():
    """Of rlogreg's script with R's own matrix product, so that its paths must be retraced."""
    report = rlogreg.audit(recorded=Path(__file__).parent / "recording/format-1.zip")
    assert (report.verdict, report.quantities["data"]) == ("equivalent", "identical")
    assert (report["generated"]["cases"], report["refusals"]["cases"]) == (4, 18)
