"""The live R sessions that a run of tests shares, one for each script."""

from __future__ import annotations

from pathlib import Path

from rlogreg.parity.locating import RUnavailableError
from rlogreg.parity.session import RSession


class LiveSessions:
    def __init__(self) -> None:
        self._sessions: dict[Path | None, RSession] = {}
        self._why_no_r: str | None = None

    def get(self, script: Path | None) -> RSession:
        if self._why_no_r is not None:  # finding that out can be slow
            raise RUnavailableError(self._why_no_r)
        if script not in self._sessions or not self._sessions[script].is_alive:
            try:
                self._sessions[script] = _start(script)
            except RUnavailableError as error:
                self._why_no_r = str(error)
                raise
        return self._sessions[script]

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()


def _start(script: Path | None) -> RSession:
    session = RSession()
    try:
        session.eval(Path(__file__).with_name("watch.R").read_text())
        if script is not None:
            session.source(script)
    except BaseException:
        session.close()
        raise
    return session


def sourced_files(session: RSession) -> list[Path]:
    """Those that R code has sourced. That is known only of the sessions started here."""
    if not has_function(session, ".rlogreg_sourced"):
        return []
    return [Path(path) for path in session.call_raw(".rlogreg_sourced").data]


def has_function(session: RSession, name: str) -> bool:
    package, _, bare = name.rpartition("::")
    if not package:
        return bool(session.call("base::exists", bare, where=1, mode="function"))
    is_installed = session.call("base::requireNamespace", package, quietly=True)
    return bool(
        is_installed and bare in session.call_raw("base::getNamespaceExports", package).data
    )


def describe_r(session: RSession) -> dict[str, str]:
    code = "base::c(base::format(base::getRversion()), base::R.version$platform)"
    return dict(zip(("version", "platform"), session.eval(code), strict=True))
