"""The account of R's convergence is of R's own fits."""

import dataclasses

import numpy as np
import pytest

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.reports.counting import r_fits
from rlogreg.auditing.sides.interfaces import Sides
from rlogreg.auditing.sides.port_side import PortSide
from rlogreg.auditing.trials import try_case


def changed(side, **values):
    return dataclasses.replace(side, values={**side.values, **values})


@pytest.fixture
def trial(r_side, cases):
    return try_case(Sides(PortSide(), r_side), cases[2])


def test_the_ports_diagnosis_is_lent_only_for_the_same_bits(trial):
    theta, value = trial.theirs.values["theta"], trial.theirs.values["value"]
    ours = dataclasses.replace(changed(trial.ours, theta=theta, value=value), stops=("lent",) * 3)
    assert r_fits.stops(trial._replace(ours=ours)) == ["lent"] * 3
    near = changed(ours, theta=np.nextafter(theta, 0))
    assert r_fits.stops(trial._replace(ours=near)) == ["converged"] * 3


@pytest.mark.parametrize("Lambda", [0, 1])
def test_without_the_ports_help_the_diagnosis_is_the_same(r_side, iris, Lambda):
    trial = try_case(Sides(PortSide(), r_side), Case.of_data(*iris, Lambda))
    alone = trial._replace(ours=dataclasses.replace(trial.ours, values={}, stops=()))
    assert r_fits.convergence(alone) == r_fits.convergence(trial)
    stops, codes = r_fits.stops(alone), trial.theirs.values["code"]
    assert stops[0] == ("iteration cap" if Lambda else "separable")
    assert [stop == "iteration cap" for stop in stops[1:]] == list(codes[1:] == 1)


def test_optims_code_tells_why_a_fit_is_short(trial):
    at_the_start = {"theta": np.zeros((3, 3)), "value": np.full(3, np.log(2))}
    theirs = changed(trial.theirs, **at_the_start, code=np.array([0.0, 1, 10]))
    stops = r_fits.stops(trial._replace(theirs=theirs))
    assert stops == ["stopped short", "iteration cap", "degenerate simplex"]


def test_a_fit_of_another_objective_is_not_measured_against_ours(trial):
    other = trial._replace(theirs=changed(trial.theirs, value=trial.theirs.values["value"] * 1.01))
    assert r_fits.stops(other) == ["not diagnosed"] * 3
    assert r_fits.convergence(other) == []
