"""R's Date, POSIXct and difftime vectors as pandas columns, and the names of time zones."""

from __future__ import annotations

import datetime
import math
import re
import time
import zoneinfo
from typing import Any

import numpy as np
import pandas as pd
from dateutil.tz import tzlocal

from rlogreg.arrays import Floats
from rlogreg.errors import InputError
from rlogreg.rlang.values import OddCell

DAY = 86_400
SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3600, "days": DAY, "weeks": 7 * DAY}
_YEAR_1, _YEAR_10_000 = -719_162 * DAY, 2_932_897 * DAY
_FIXED_OFFSET = re.compile(r"[A-Za-z]{3,}([+-]?)([01]?\d|2[0-3])(?::([0-5]\d))?")


def find_zone(name: str | None) -> datetime.tzinfo | None:
    """The zone in which R shows a time whose tzone is `name`. None is UTC, left unsaid."""
    if not name:
        return tzlocal() if time.timezone or time.daylight else None
    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        match = _FIXED_OFFSET.fullmatch(name)
    if match is None:
        return datetime.UTC  # as R does with a name that it does not know
    sign, hours, minutes = match.groups("0")
    west = datetime.timedelta(hours=int(hours), minutes=int(minutes))
    return datetime.timezone(west if sign == "-" else -west)


def name_zone(zone: datetime.tzinfo) -> str:
    """The tzone under which R shows times as `zone` does."""
    if isinstance(zone, tzlocal):
        return ""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):  # zoneinfo, pytz
        return str(name)
    offset = zone.utcoffset(None)
    if offset is None or offset.total_seconds() % 60:
        raise InputError(f"R has no name for the time zone {zone!r}; use a zoneinfo.ZoneInfo")
    hours, minutes = divmod(abs(int(offset.total_seconds())) // 60, 60)
    west = "-" if offset.total_seconds() > 0 else "+"
    return f"UTC{west}{hours:02}:{minutes:02}" if offset else "UTC"


def spans(counts: Floats, units: str | None) -> Any:
    """Lengths of time, to the microsecond, or None if pandas cannot hold them all."""
    is_missing = np.isnan(counts)
    present = np.where(is_missing, 0, counts)
    if units not in SECONDS_IN or (np.abs(present) > _YEAR_10_000 / SECONDS_IN[units]).any():
        return None
    ticks = _microseconds(present * SECONDS_IN[units]).view("m8[us]")
    return pd.array(np.where(is_missing, np.timedelta64("NaT", "us"), ticks))


def _microseconds(seconds: Floats) -> Any:
    fractions, wholes = np.modf(seconds)
    return wholes.astype(np.int64) * 10**6 + np.rint(fractions * 10**6).astype(np.int64)


def moments(counts: Floats, unit: int, zone: datetime.tzinfo | None) -> Any:
    """Times that are `counts` of `unit` seconds from 1970, to the microsecond.

    Those outside the years 1 to 9999, where Python's calendar ends, become odd cells.
    """
    is_utc = zone is None or zone.utcoffset(None) == datetime.timedelta(0)
    margin = 0 if is_utc else DAY
    with np.errstate(invalid="ignore", over="ignore"):  # R's NA is a signalling NaN
        seconds = counts * unit
    is_held = (seconds >= _YEAR_1 + margin) & (seconds < _YEAR_10_000 - margin)
    ticks = _microseconds(np.where(is_held, seconds, 0))
    index = pd.DatetimeIndex(np.where(is_held, ticks.view("M8[us]"), np.datetime64("NaT", "us")))
    if zone is not None:
        index = index.tz_localize("UTC").tz_convert(zone)
    beyond = np.flatnonzero(~is_held & ~np.isnan(seconds))
    if not len(beyond):
        return index.array
    cells = index.to_numpy(object, copy=True)
    for row, count in zip(beyond, seconds[beyond].tolist(), strict=True):
        moment = np.datetime64(math.floor(count), "s") if abs(count) < 2**62 else count
        cells[row] = OddCell("date outside the years 1 to 9999", moment)
    return cells
