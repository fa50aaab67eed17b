"""The pytest plugin: the `r` fixture, the `r_script` marker, and flags to record and replay R.

pytest loads it in every project where rlogreg is installed. So it lives outside `rlogreg.parity`,
and imports that only once a test asks for R.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from rlogreg import running_test

if TYPE_CHECKING:
    from rlogreg.parity.testing.live import LiveSessions
    from rlogreg.parity.testing.recorded_session import Mode, RecordedSession

_LIVE: pytest.StashKey[LiveSessions] = pytest.StashKey()
_SESSION: pytest.StashKey[RecordedSession] = pytest.StashKey()
_WAS_CUT_SHORT = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("rlogreg", "tests against R")
    group.addoption("--r-record", action="store_true", help="Record R's answers beside the tests.")
    group.addoption(
        "--r-replay", action="store_true", help="Use the recorded answers even if R is there."
    )
    parser.addini("r_script", "The R script of tests without an r_script marker.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "r_script(path): the R script for `check` and `r`, from the test's folder"
    )
    if config.getoption("r_record") and config.getoption("r_replay"):
        raise pytest.UsageError("give --r-record or --r-replay, not both")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, Any]:
    outer, running_test.get_r = running_test.get_r, lambda: _session_of(item)
    try:
        return (yield)
    finally:
        running_test.get_r = outer


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    if _SESSION not in item.stash:
        return
    if call.excinfo is not None:
        item.stash[_WAS_CUT_SHORT] = True
    if call.when == "teardown":  # a test that is run again starts afresh
        item.stash[_SESSION].release()
        del item.stash[_SESSION]


@pytest.fixture
def r(request: pytest.FixtureRequest) -> Iterator[RecordedSession]:
    """An RSession with the project's R script. Without R, it answers from the test's recording."""
    session = _session_of(request.node)
    yield session
    session.save(was_cut_short=request.node.stash.get(_WAS_CUT_SHORT, False))


def _session_of(item: pytest.Item) -> RecordedSession:
    from rlogreg.parity.testing import live, recorded_session, recordings

    config = item.config
    if _LIVE not in config.stash:
        config.stash[_LIVE] = live.LiveSessions()
        config.add_cleanup(config.stash[_LIVE].close)
    if _SESSION not in item.stash:
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        stem = recordings.stem_for(item.path, ".".join([*classes, item.name]))
        item.stash[_SESSION] = recorded_session.RecordedSession(
            _script_of(item), stem, _mode(config), config.stash[_LIVE]
        )
    return item.stash[_SESSION]


def _mode(config: pytest.Config) -> Mode:
    if config.getoption("r_record"):
        return "record"
    return "replay" if config.getoption("r_replay") else "auto"


def _script_of(item: pytest.Item) -> Path | None:
    if marker := item.get_closest_marker("r_script"):
        paths = [*marker.args, *marker.kwargs.values()]
        if len(paths) != 1:
            pytest.fail('the marker takes one path, as in r_script("stats.R")', pytrace=False)
        return item.path.parent / str(paths[0])
    if named := item.config.getini("r_script"):
        settings = item.config.inipath
        return (settings.parent if settings else item.config.rootpath) / str(named)
    return None
