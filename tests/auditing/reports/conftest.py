import dataclasses

import numpy as np
import pytest
from helpers import logistic_data

from rlogreg.auditing import gathering
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.gathering import Plan, audit_sides
from rlogreg.auditing.judging.criteria import Criteria
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide


class Altered:
    """A side with some of its attributes replaced."""

    def __init__(self, side, **changes):
        self._side = side
        vars(self).update(changes)

    def __getattr__(self, name):
        return getattr(self._side, name)


@pytest.fixture(scope="session")
def cases():
    """One with nothing to fit, three ordinary ones, and one that the port refuses by design."""
    random = np.random.default_rng(5)
    found = [Case.of_data(np.zeros((40, 2)), np.array(["a", "b"] * 20, object), 1)]
    for rows, classes in ((30, 2), (60, 3), (20, 2)):
        X, y = logistic_data(random, rows, 2)
        found.append(Case.of_data(X, (y + (X[:, 0] > 0.5)).astype(int) % classes, 1))
    found.append(Case.of_data(found[1].X * 1e18, found[1].y, 1))
    return [dataclasses.replace(case, kinds=("made: by a test",)) for case in found]


@pytest.fixture
def audit(r_side, cases, monkeypatch):
    """Of those cases, in the shared R. The keywords that are not Plan's alter R's side."""
    monkeypatch.setattr(gathering, "_SHRUNK_FAILURES", 0)

    def run(cases=cases, *, data=None, criteria=None, config=None, refusals=False, **changes):
        r = Altered(r_side, **{"unrun": list, "cases": lambda count, seed: cases, **changes})
        plan = Plan(data, len(cases), 1, False, "", criteria=criteria or Criteria(), config=config)
        with monkeypatch.context() as patch:
            if not refusals:
                patch.setattr(gathering.trials, "try_refused_inputs", lambda *given: [])
            return audit_sides(Sides(PortSide(), r), plan)

    return run


@pytest.fixture
def scaling(r_side):
    """An R that multiplies one quantity by a factor, in the cases with so many rows."""

    def observer(quantity, rows, factor=2):
        def observe(case, fits=None):
            seen = r_side.observe(case, fits)
            if len(case.X) not in rows or quantity not in seen.values:
                return seen
            values = {**seen.values, quantity: seen.values[quantity] * factor}
            return dataclasses.replace(seen, values=values)

        return observe

    return observer
