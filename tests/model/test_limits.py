import os

import numpy as np
import pytest

from rlogreg import InputError, TrainLogisticReg
from rlogreg.model import limits
from rlogreg.numerics.native import container, processor

VERSION_1 = "5:cpu,cpuacct:/\n4:memory:/docker/1"
QUOTA, PERIOD = "cpu,cpuacct/cpu.cfs_quota_us", "cpu,cpuacct/cpu.cfs_period_us"


@pytest.fixture
def within(tmp_path, monkeypatch):
    def mock_container(membership, files):
        for name, content in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")
        monkeypatch.setattr(container, "_MEMBERSHIP", tmp_path / "membership")
        monkeypatch.setattr(container, "_CONTROL_GROUPS", tmp_path)

    return mock_container


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 2**28}),
        ("0::/pods/one", {"pods/one/memory.max": "max", "pods/memory.max": 2**28}),
        (VERSION_1, {"memory/memory.limit_in_bytes": 2**28}),
    ],
)
def test_the_memory_check_respects_a_container(within, membership, files):
    within(membership, files)
    X = np.broadcast_to(1.0, (10**6, 100))
    with pytest.raises(
        InputError, match=r"needs 0\.78 GiB, but this container is limited to 0\.25"
    ):
        TrainLogisticReg(X, np.zeros(len(X)), 1)
    limits.check_memory(2**27, "half of it")


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/pods/one", {"pods/one/cpu.max": "max 100000", "pods/cpu.max": "250000 100000"}, 3),
        (VERSION_1, {QUOTA: 200000, PERIOD: 100000}, 2),
        (VERSION_1, {QUOTA: -1, PERIOD: 100000}, 8),
    ],
)
def test_the_thread_count_respects_a_container(within, monkeypatch, membership, files, cores):
    within(membership, files)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert processor._usable_cores.__wrapped__() == cores
