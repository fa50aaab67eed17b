"""Each of the two routes to R."""

import pytest

from rlogreg.parity import RSession


@pytest.fixture(scope="module", params=["rpy2", "Rscript"])
def route(request):
    return request.param


@pytest.fixture
def on_route(route, monkeypatch):
    """New sessions take the route, also in child processes."""
    _choose(route, monkeypatch)


@pytest.fixture(scope="module")
def live(route):
    with pytest.MonkeyPatch.context() as patch:
        _choose(route, patch)
        session = RSession()
    with session:
        assert session.route == route
        yield session


def _choose(route, patch):
    patch.setenv("RLOGREG_R_ROUTE", "Rscript" if route == "Rscript" else "")
