"""The R side that is a recording."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from rlogreg.auditing.cases import calls
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.recording import points
from rlogreg.auditing.recording.archive import GENERATED, Recording
from rlogreg.auditing.sides.interfaces import Origin
from rlogreg.auditing.sides.observation import Observation
from rlogreg.auditing.sides.r import questions, replies
from rlogreg.auditing.sides.r.answering import AnsweringR
from rlogreg.auditing.sides.r.questions import Question
from rlogreg.errors import InputError, listing
from rlogreg.model.optim_call import OptimCall
from rlogreg.rlang.values import RValue

_DIRECT_CALLS = "cost", "gradient"


def call_of(recording: Recording) -> OptimCall:
    """What the port was told when R's replies were recorded."""
    return calls.from_keywords(recording.stamp["options"])


class RecordedR(AnsweringR):
    def __init__(self, recording: Recording, origin: Origin, unchecked: list[str]) -> None:
        """`unchecked` names the scripts that were not there to be compared with their hashes."""
        stamp, self.origin = recording.stamp, origin
        self._replies = {question.key: reply for question, reply in recording.answers}
        self._cases = [q.case for q, _ in recording.answers if q.case and q.topic == GENERATED]
        self._call = call_of(recording)
        self.script, self.takes_call = Path(stamp["scripts"][0]["name"]), stamp["is_bundled"]
        self.build = replies.as_build(self.answer(Question("build", {})))

        # A function that sources a file describes the code anew, with one more helper.
        descriptions = [self.answer(Question("load", {}))] + [
            code
            for question, reply in recording.answers
            if question.entry.startswith("observe")
            and (code := replies.parts_of(reply).get("code"))
        ]
        codes = [replies.as_code(each, self.script) for each in descriptions]
        last = max(reversed(codes), key=lambda each: len(each.helpers))
        note = f"The audit did not find {listing(unchecked)}, to check for changes since recording."
        self.code = last._replace(
            digests=tuple(file["sha256"] for file in stamp["scripts"]),
            notes=(*last.notes, note) if unchecked else last.notes,
        )

    def cases(self, count: int, seed: int) -> list[Case]:
        return self._cases

    def can_observe(self, case: Case) -> bool:
        asked = (questions.observe(each, takes_call=False) for each in (case, _in_full(case)))
        return any(question.key in self._replies for question in asked)

    def answer(self, question: Question, seconds: float = 0.0) -> RValue:
        if (reply := self._replies.get(question.key)) is None:
            raise InputError(
                "the recording has no reply from R to a call that this audit needs; record it "
                "again, with the same --port"
            )
        return reply

    def _observed(self, question: Question, case: Case, fits: int | None = None) -> Observation:
        if question.key in self._replies or _in_full(case) is case:
            reply = self.answer(question)
            return points.with_points(super()._observed(question, case, fits), reply, self._call)
        whole = (
            self.observe(_in_full(case)) if question.case else self.observe_table(_in_full(case))
        )
        unasked = set(_DIRECT_CALLS) - set(case.direct_calls)
        values = {name: value for name, value in whole.values.items() if name not in unasked}
        if case.is_fitted:
            return replace(whole, values=values)
        direct = {name: values[name] for name in case.direct_calls if name in values}
        return Observation(direct, whole.error if len(direct) < len(case.direct_calls) else "")


def _in_full(case: Case) -> Case:
    """As R was asked, whichever functions a port has."""
    if case.is_fitted and case.direct_calls == _DIRECT_CALLS:
        return case
    return replace(case, is_fitted=True, direct_calls=_DIRECT_CALLS)
