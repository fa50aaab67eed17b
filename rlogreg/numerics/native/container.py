"""The limits that a Linux container sets: the lowest of its control group and of those above it."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator

_MEMBERSHIP, _CONTROL_GROUPS = "/proc/self/cgroup", "/sys/fs/cgroup"


def memory() -> float:
    """In bytes."""
    limits = (
        _numbers(folder, "memory.max") + _numbers(folder, "memory.limit_in_bytes")
        for folder in _folders("memory")
    )
    return min((limit[0] for limit in limits if limit), default=math.inf)


def cores() -> float:
    """The share of time that it gets, which the count of cores does not show."""
    shares = (
        _numbers(folder, "cpu.max") or _numbers(folder, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        for folder in _folders("cpu")
    )
    return min((share[0] / share[1] for share in shares if len(share) == 2), default=math.inf)


def _folders(controller: str) -> Iterator[str]:
    """Version 2 of control groups has one tree, and version 1 has one for each controller."""
    for line in _text_of(_MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            names = [name for name in group.split("/") if name]
            for depth in range(len(names) + 1):
                yield os.path.join(_CONTROL_GROUPS, controllers, *names[:depth])


def _numbers(folder: str, *files: str) -> list[int]:
    """Without the "max" and the -1 that mean no limit."""
    words = " ".join(_text_of(os.path.join(folder, name)) for name in files).split()
    return [int(word) for word in words if word.isdecimal()]


def _text_of(path: str) -> str:
    try:
        with open(path) as file:
            return file.read()
    except OSError:
        return ""
