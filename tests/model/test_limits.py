import os

import numpy as np
import pytest
from helpers import python

from rlogreg import InputError, TrainLogisticReg
from rlogreg.model import limits


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 2**28}),
        ("0::/pods/one", {"pods/one/memory.max": "max", "pods/memory.max": 2**28}),
        ("5:cpu,cpuacct:/\n4:memory:/docker/1", {"memory/memory.limit_in_bytes": 2**28}),
    ],
)
def test_the_memory_check_respects_a_container(tmp_path, monkeypatch, membership, files):
    for name, content in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(limits, "_CONTROL_GROUPS", tmp_path)
    X = np.broadcast_to(1.0, (10**6, 100))
    with pytest.raises(
        InputError, match=r"needs 0\.78 GiB, but this container is limited to 0\.25"
    ):
        TrainLogisticReg(X, np.zeros(len(X)), 1)
    limits.check_memory(2**27, "half of it")


def test_the_thread_count_is_joblibs():
    """Its variable stands in for a container's quota, which joblib reads in the same place."""
    settings = {**os.environ, "LOKY_MAX_CPU_COUNT": "1"}
    settings.pop("NUMBA_NUM_THREADS", None)
    code = "from rlogreg.numerics.native.threads import Workers; print(Workers().count)"
    assert python("-c", code, env=settings).stdout == "1\n"
