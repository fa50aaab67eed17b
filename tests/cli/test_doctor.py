"""What doctor lets pass on a machine with another log."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import command

from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.parity.r_build import RBuild


@pytest.mark.parametrize(
    ("is_other_log", "quantity", "places", "status"),
    [(True, "cost", 1, 0), (False, "cost", 1, 1), (True, "cost", 3, 1), (True, "gradient", 1, 1)],
)
def test_doctor_excuses_only_what_another_log_does(
    capsys, monkeypatch, without_r, is_other_log, quantity, places, status
):
    observe = PortSide.observe

    def nudged(side, case):
        seen = observe(side, case)
        value = seen.values[quantity]
        moved = (value.view(np.int64) + places * np.isfinite(value)).view(float)
        return replace(seen, values={**seen.values, quantity: moved})

    monkeypatch.setattr(PortSide, "observe", nudged)
    monkeypatch.setattr(RBuild, "has_other_log", is_other_log)
    done = command(capsys, "doctor")
    assert done.status == status
    assert ("a cost differs in its last bit" in done.out) == (status == 0)
