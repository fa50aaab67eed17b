"""One run of `check`, against a live R or against its recording."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

from rlogreg.errors import InputError, InputWarning
from rlogreg.parity.session import RSession
from rlogreg.parity.testing import live
from rlogreg.parity.testing.drawing import Drawing
from rlogreg.parity.testing.judging import Entry, Judge, ask, show_arguments
from rlogreg.parity.testing.recorded_session import RecordedSession
from rlogreg.parity.testing.recordings import Recording, as_text, digest, out_of_date

__tracebackhide__ = True  # pytest then shows a failure at the line of the test


@dataclass
class Trial:
    r: RecordedSession
    number: int
    """Which of the test's checks this is, from 1."""
    r_function: str
    drawing: Drawing
    judge: Judge

    def __post_init__(self) -> None:
        ending = "check" if self.number == 1 else f"check{self.number}"
        self._recording_file = self.r.file(ending)
        self._kept_file = self.r.file(f"{ending}.failures")
        self._signature = {
            "R function": self.r_function,
            "number of arguments": len(self.drawing.strategies),
        }
        self._subject = {
            **self._signature,
            "R code run by the test": digest(self.r.changes) if self.r.changes else None,
        }
        self._draws = {"number of examples": self.drawing.examples, "seed": self.drawing.seed}
        self._answers: dict[str, Entry] = {}

    def run(self) -> None:
        session = self.r.live
        entries = self._replay() if session is None else self._run_live(session)
        if all("error" in entry for entry in entries):
            raise AssertionError(
                f"Nothing was compared: both sides failed on all {len(entries)} cases. "
                f"The first:\n{show_arguments(entries[0]['arguments'])}\n{entries[0]['error']}"
            )

    def _run_live(self, session: RSession) -> list[Entry]:
        if not live.has_function(session, self.r_function):
            where = f"R or {self.r.script}" if self.r.script else "R, and no script is named"
            raise AssertionError(f"There is no function called {self.r_function} in {where}.")
        session.timeout = self.r.timeout
        on_file = self._read_kept()
        kept = (
            [self._ask(session, entry["arguments"]) for entry in on_file.entries] if on_file else []
        )
        if on_file and (
            as_text(kept) != as_text(on_file.entries) or self.r.find_change(on_file, self._subject)
        ):
            self._keep(kept)
        if self.r.mode == "record":  # before Python runs, so that it cannot cut this short
            described = {"strategies": self.drawing.describe(), "by": self.drawing.describers()}
            subject = {**self._subject, **self._draws, **described}
            self.r.stamped(subject, self._draw(session)).write(self._recording_file)
        self._judge(kept, self._how_to_forget())
        drawn = self._draw(session)
        if first := next(filter(self.judge.find_fault, drawn), None):
            case = self.drawing.smallest(
                lambda case: self.judge.find_fault(self._ask(session, case)) is not None
            )
            smallest = first if case is None else self._ask(session, case)
            self._keep([*kept, smallest])
            self._judge([smallest], self._how_to_forget())
            raise AssertionError(
                "The Python function differed from R on this case, and then agreed with it. "
                "Does it depend on chance or on earlier calls?\n"
                + show_arguments(first["arguments"])
            )
        return kept + drawn

    def _replay(self) -> list[Entry]:
        kept: list[Entry] = []
        if on_file := self._read_kept():
            kept = self.r.load(self._kept_file, self._subject).entries
            self._judge(kept, f"{on_file.origin} gave this answer. {self._how_to_forget()}")
        recording = self.r.load(self._recording_file, {**self._subject, **self._draws})
        self._check_strategies(recording.subject)
        self._check_cases(recording)
        self._judge(
            recording.entries,
            f"It is the smallest that fails in {self._recording_file}, from {recording.origin}.",
        )
        return kept + recording.entries

    def _check_strategies(self, recorded: dict[str, Any]) -> None:
        for then, now in zip(recorded["strategies"], self.drawing.describe(), strict=True):
            if then == now:
                continue
            if recorded["by"] == self.drawing.describers():
                raise out_of_date(self._recording_file, f"a strategy changed from {then} to {now}")
            warnings.warn(
                f"{self._recording_file} was drawn from {then}, which is now {now}. That may be "
                f"only the wording of {recorded['by']}; if the strategy has changed, record again",
                InputWarning,
                stacklevel=5,
            )

    def _check_cases(self, recording: Recording) -> None:
        """A repr hides much, such as the middle of an array, so the cases are drawn again."""
        if recording.subject["by"] != self.drawing.describers():
            return
        recorded = {as_text(entry["arguments"]) for entry in recording.entries}
        if recorded != set(map(as_text, self.drawing.cases())):
            raise out_of_date(self._recording_file, "the strategies now give other cases")

    def _judge(self, entries: list[Entry], footnote: str) -> None:
        """Fail on the smallest of these cases on which Python differs."""
        for entry in sorted(entries, key=lambda entry: len(as_text(entry["arguments"]))):
            if fault := self.judge.find_fault(entry):
                head = f"Python differs from R's {self.r_function} on this case."
                lines = [head, show_arguments(entry["arguments"]), fault, footnote]
                raise AssertionError("\n".join(filter(None, lines)))

    def _ask(self, session: RSession, case: Any) -> Entry:
        key = as_text(case)
        if key not in self._answers:
            self._answers[key] = ask(session, self.r_function, case)
        return self._answers[key]

    def _draw(self, session: RSession) -> list[Entry]:
        distinct = {as_text(case): case for case in self.drawing.cases()}
        return [self._ask(session, case) for case in distinct.values()]

    def _read_kept(self) -> Recording | None:
        if self.r.stem is None or not self._kept_file.exists():
            return None
        remedy = "Delete it, and its cases are forgotten."
        kept = Recording.read(self._kept_file, remedy)
        if any(kept.subject[name] != now for name, now in self._signature.items()):
            raise InputError(
                f"{self._kept_file} keeps failures of {kept.subject['R function']} with "
                f"{kept.subject['number of arguments']} argument(s), which this check no longer "
                f"calls. {remedy}"
            )
        return kept

    def _keep(self, entries: list[Entry]) -> None:
        if self.r.stem is not None:
            self.r.stamped(self._subject, entries).write(self._kept_file)

    def _how_to_forget(self) -> str:
        if self.r.stem is None:
            return ""
        return f"The case is kept in {self._kept_file}, and is tried first until you delete that."
