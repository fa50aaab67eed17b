"""One test's R: live, live and recorded, or replayed."""

from __future__ import annotations

import contextlib
import functools
from pathlib import Path
from typing import Any, Literal

from rlogreg.errors import InputError
from rlogreg.parity.locating import RUnavailableError
from rlogreg.parity.session import RError, RSession
from rlogreg.parity.testing import live, recordings
from rlogreg.parity.testing.r_json import RJson, decode_r
from rlogreg.parity.testing.recordings import Recording, RecordingError, as_text
from rlogreg.rlang.conversion import from_python
from rlogreg.rlang.values import RValue

__tracebackhide__ = True  # pytest then shows a failure at the line of the test

Mode = Literal["auto", "record", "replay"]


class RecordedSession(RSession):
    """Passes each request to a shared live session, or answers it from the test's recording.

    Nothing is started or read before the first request, so what is missing fails the test itself.
    `stem` is the path of the test's files, short of their endings; without one there are none.
    """

    def __init__(
        self, script: Path | None, stem: Path | None, mode: Mode, sessions: live.LiveSessions
    ) -> None:
        self.script = script and script.resolve()
        self.stem, self.mode, self.sessions = stem, mode, sessions
        self.timeout = 60.0
        self.output, self.warnings = [], []
        self.checks_begun = 0
        self.changes: list[Any] = []
        """The requests so far that may have changed what R's functions do."""
        self._entries: list[Any] = []
        self.sourced: list[Path] = []
        self._json = RJson()
        self._why_not_live = "Replay was asked for."
        self._is_closed = self._has_asked = False

    @functools.cached_property
    def live(self) -> RSession | None:
        """None if answers are to come from recordings."""
        if self.script is not None and not self.script.is_file():
            raise InputError(f"there is no R script {self.script}")
        if self.mode == "replay":
            return None
        try:
            return self.sessions.get(self.script)
        except RUnavailableError as error:
            if self.mode == "record" or self.stem is None:
                raise
            self._why_not_live = str(error)
            return None

    @property
    def is_alive(self) -> bool:
        return not self._is_closed and (self.live is None or self.live.is_alive)

    @property
    def route(self) -> str:
        return "recording" if self.live is None else self.live.route

    def close(self) -> None:
        self._is_closed = True

    def release(self) -> None:
        """The next test must not see what this one's requests changed, so it then gets a new R."""
        self.close()
        if self._has_asked and self.live is not None:
            self.live.close()

    def file(self, ending: str) -> Path:
        return Path(f"{self.stem}.{ending}.json")

    def stamped(self, subject: dict[str, Any], entries: list[Any]) -> Recording:
        """A recording of what the live R has just answered."""
        # A test may expect R to crash or time out.
        session = self.live if self.live and self.live.is_alive else self.sessions.get(self.script)
        paths = [*filter(None, [self.script]), *self.sourced, *live.sourced_files(session)]
        return Recording(
            live.describe_r(session),
            recordings.hash_scripts(paths, self._folder),
            self._with_script(subject),
            entries,
        )

    def load(self, path: Path, subject: dict[str, Any]) -> Recording:
        """The recording, if it still holds for this script and subject."""
        if not path.is_file():
            raise RecordingError(
                f"This test needs R or a recording, and there is no {path}. "
                f"{recordings.HOW_TO_RECORD}\n{self._why_not_live}"
            )
        recording = Recording.read(path)
        if change := self.find_change(recording, subject):
            raise recordings.out_of_date(path, change)
        return recording

    def find_change(self, recording: Recording, subject: dict[str, Any]) -> str | None:
        return recording.find_change(self._folder, self._with_script(subject))

    def save(self, *, was_cut_short: bool) -> None:
        """Write the test's own requests, unless they are just the start of those on file."""
        if self.mode != "record" or not self._entries:
            return
        path = self.file("calls")
        if was_cut_short:
            with contextlib.suppress(RecordingError):
                start = self.load(path, {}).entries[: len(self._entries)]
                if as_text(start) == as_text(self._entries):
                    return
        self.stamped({}, self._entries).write(path)

    @property
    def _folder(self) -> Path:
        if self.script is not None:
            return self.script.parent
        return self.stem.parent.resolve() if self.stem else Path()

    def _with_script(self, subject: dict[str, Any]) -> dict[str, Any]:
        return {"script": self.script and self.script.name, **subject}

    @functools.cached_property
    def _recorded(self) -> Recording:
        return self.load(self.file("calls"), {})

    def _request(self, doing: str, action: str, *arguments: Any) -> RValue:
        if self._is_closed:
            raise RError("this R session has ended; start a new one")
        session, self._has_asked = self.live, True
        if action == "source":
            self.sourced.append(Path(arguments[0]))
            request = [action, recordings.relative(self.sourced[-1], self._folder)]
        else:
            request = [action, *(self._json.encode(from_python(each)) for each in arguments)]
        if action != "call":
            self.changes.append(request)
        if session is None:
            return self._replay(doing, request)
        session.timeout = self.timeout
        try:
            value = session._request(doing, action, *arguments)
        except RError as error:
            self._note(session, request, {"error": str(error)})
            raise
        self._note(session, request, {"value": self._json.encode(value)})
        return value

    def _note(self, session: RSession, request: list[Any], outcome: dict[str, Any]) -> None:
        self.output, self.warnings = list(session.output), list(session.warnings)
        if self.mode == "record":
            said = {"output": list(self.output), "warnings": list(self.warnings)}
            self._entries.append({"request": request, **outcome, **said})

    def _replay(self, doing: str, request: list[Any]) -> RValue:
        """In the recorded order, because R's answer may depend on what came before."""
        entries, position = self._recorded.entries, len(self._entries)
        if position >= len(entries) or as_text(entries[position]["request"]) != as_text(request):
            change = f"the test's request {position + 1}, {doing}, is not the one recorded"
            raise recordings.out_of_date(self.file("calls"), change)
        entry = entries[position]
        self._entries.append(entry)
        self.output, self.warnings = list(entry["output"]), list(entry["warnings"])
        if "error" in entry:
            raise RError(entry["error"])
        return decode_r(entry["value"])
