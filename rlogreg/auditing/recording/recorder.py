"""A live R whose replies are kept."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.recording import points, syllabus
from rlogreg.auditing.recording.archive import GENERATED, Recording
from rlogreg.auditing.recording.stamp import Stamp, StampedFile, new_stamp, stamped
from rlogreg.auditing.sides.r import questions, replies
from rlogreg.auditing.sides.r.answering import TIMEOUT
from rlogreg.auditing.sides.r.questions import Question
from rlogreg.auditing.sides.r.side import LiveR
from rlogreg.auditing.sides.time_limits import for_case
from rlogreg.auditing.user_data import UserData
from rlogreg.model.optim_call import OptimCall
from rlogreg.rlang.values import RValue, characters

_MOST_FITS = 40  # for the time limit, since an odd case cannot count its own


class RecordingR(LiveR):
    def __init__(self, folder: Path, table: Path | None, *arguments: Any, **options: Any) -> None:
        """`folder` is where the recording will lie. The rest is for LiveR."""
        self._folder, self._table = folder, stamped(table, folder) if table else None
        self._answers: dict[object, tuple[Question, RValue]] = {}
        self._cases: list[Case] = []
        self._files: dict[Path, StampedFile] = {}
        super().__init__(*arguments, **options)
        self._stamp_scripts()

    def cases(self, count: int, seed: int) -> list[Case]:
        self._cases = super().cases(count, seed)
        return self._cases

    def answer(self, question: Question, seconds: float) -> RValue:
        reply = super().answer(question, seconds)
        self._answers.setdefault(question.key, (question._replace(arguments={}), reply))
        return reply

    def recording(
        self, options: dict[str, Any], call: OptimCall, data: UserData | None
    ) -> Recording:
        """A port that lacks a function leaves questions open, which are asked now."""
        generated = []
        if self._cases:
            for question in syllabus.about_cases(self._cases, call, takes_call=self.takes_call):
                if question.key not in self._answers and question.case:
                    self.answer(question, for_case(self.timeout, question.case, _MOST_FITS))
                if question.topic == GENERATED:
                    generated.append((question, self._answers[question.key][1]))
        if data:
            path = str(data.table.path.absolute())
            read, fit = syllabus.about_table(data, path, takes_call=self.takes_call)
            if not {read.key, fit.key} <= self._answers.keys():
                for question in (read, fit):
                    self.answer(question, for_case(self.timeout, data.case))
        self.answer(questions.inputs(), max(self.timeout, TIMEOUT))
        known = {question.key for question, _ in generated}
        others = [answer for key, answer in self._answers.items() if key not in known]
        stamp = new_stamp(options, self._stamp_scripts(), self._table, self.takes_call)
        return finished(stamp, [*generated, *others], call)

    def _stamp_scripts(self) -> list[StampedFile]:
        """Each as it was when it was first seen."""
        for path in (self.script, *self.code.helpers):
            if path not in self._files:
                self._files[path] = stamped(path, self._folder)
        return list(self._files.values())


def finished(stamp: Stamp, answers: list[tuple[Question, RValue]], call: OptimCall) -> Recording:
    """Stamped with R's build, without the folders of R's machine, and made small."""
    build = next(replies.as_build(reply) for asked, reply in answers if asked.entry == "build")
    kept = []
    for question, reply in answers:
        if question.entry == "load":
            reply = _without_folders(reply)
        elif question.entry.startswith("observe"):
            code = replies.parts_of(reply).get("code")
            parts = [
                _without_folders(code) if code and part is code else part for part in reply.data
            ]
            reply = points.without_points(reply._replace(data=parts), call, build.optim_arithmetic)
        kept.append((question, reply))
    return Recording({**stamp, "r": dataclasses.asdict(build)}, kept)


def _without_folders(code: RValue) -> RValue:
    helpers = replies.parts_of(code)["helpers"]
    names = characters(path.rpartition("/")[2] for path in helpers.data)
    return code._replace(data=[names if part is helpers else part for part in code.data])
