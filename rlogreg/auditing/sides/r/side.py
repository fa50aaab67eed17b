"""The R side that is a live R, running a script under the harness."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import Self

from rlogreg.auditing.cases.departures import plain_case
from rlogreg.auditing.sides.r import questions, replies
from rlogreg.auditing.sides.r.answering import TIMEOUT, AnsweringR
from rlogreg.auditing.sides.r.questions import HARNESS, Question
from rlogreg.auditing.sides.r.scripts import bundled_script, choose_script
from rlogreg.model.optim_call import ORIGINAL
from rlogreg.parity import RError, RSession
from rlogreg.parity.r_build import heed_profiles
from rlogreg.rlang.conversion import to_python
from rlogreg.rlang.values import RValue

_DOING = {
    "load": "running",
    "observe": "testing",
    "observe_table": "testing",
    "observe_original": "testing the original of",
    "unrun": "tracing",
}


class LiveR(AnsweringR):
    """A live R with the script loaded, its branches traced and its optim calls watched."""

    def __init__(
        self,
        script: str | PathLike[str] | None = None,
        timeout: float = TIMEOUT,
        *,
        try_out: bool = True,
        renamed: Mapping[str, str] | None = None,
    ) -> None:
        """A script that may suit only one table is not to be tried out on another. `renamed` has
        its own names for the functions."""
        self.script, self.timeout = choose_script(script), timeout
        self.takes_call = self.script.samefile(bundled_script())
        self.session = RSession()
        try:
            heed_profiles(self.session, self.script.parent)
            self.session.source(HARNESS)
            load = questions.load(str(self.script.absolute()), str(bundled_script()), renamed or {})
            self.code = replies.as_code(self.answer(load, timeout), self.script)
            # Only now, because a script's options can change how R multiplies.
            build = self.answer(questions.build(), max(timeout, TIMEOUT))
            self.build = replies.as_build(build, is_live=True)
            if try_out:
                self._try_out()
        except BaseException:
            self.session.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.session.close()

    def answer(self, question: Question, seconds: float) -> RValue:
        self.session.timeout, entry = seconds, f".rlogreg_{question.entry}"
        try:
            reply = self.session.call_raw(entry, **question.arguments)
        except RError as error:
            doing = _DOING.get(question.entry, "reading the data for")
            raise RError(
                str(error).replace(f"calling {entry}", f"{doing} {self.script.name}")
            ) from None
        if question.entry.startswith("observe") and (code := replies.parts_of(reply).get("code")):
            self.code = replies.as_code(code, self.script)  # a function has sourced a file
        return reply

    def _try_out(self) -> None:
        """A script that fails on plain input is broken, not different, unless it means to."""
        plain = plain_case(ORIGINAL, is_one_vs_all="OneVsAllFunction" in self.code.functions)
        question = questions.observe(plain, takes_call=False)._replace(case=None, topic="try-out")
        reply = self.answer(question, self.timeout)
        seen = replies.as_observation(reply)
        if (
            seen.error
            and not seen.optim_failure
            and to_python(replies.parts_of(reply)["is_broken"])
        ):
            raise RError(f"R failed while testing {self.script.name}: {seen.error}")
        self.session.call_raw(".rlogreg_forget_runs")  # nothing was compared
