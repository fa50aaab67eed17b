"""An R side that works from the harness's replies, wherever they come from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any

from rlogreg.arrays import Floats
from rlogreg.auditing.cases import seeded
from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.raw_rows import RawRows
from rlogreg.auditing.sides.interfaces import Code, Origin, Unrun
from rlogreg.auditing.sides.observation import Observation, Reading
from rlogreg.auditing.sides.r import questions, replies
from rlogreg.auditing.sides.r.questions import Question
from rlogreg.auditing.sides.time_limits import SECONDS_PER_CELL_AND_FIT, for_case
from rlogreg.files.tables.opening import Table
from rlogreg.parity.r_build import RBuild
from rlogreg.rlang.values import RValue

TIMEOUT = 30.0


class AnsweringR(ABC):
    script: Path
    code: Code
    build: RBuild
    takes_call: bool
    origin: Origin | None = None
    timeout = TIMEOUT

    @abstractmethod
    def answer(self, question: Question, seconds: float) -> RValue:
        """The harness's reply, for which it may take so long."""

    def cases(self, count: int, seed: int) -> list[Case]:
        return seeded.generate(count, seed)

    def can_observe(self, case: Case) -> bool:
        return True

    def observe(self, case: Case, fits: int | None = None) -> Observation:
        return self._observed(questions.observe(case, takes_call=self.takes_call), case, fits)

    def observe_original(self, case: Case, fits: int | None = None) -> Observation:
        return self._observed(questions.observe_original(case), case, fits)

    def observe_table(self, case: Case) -> Observation:
        return self._observed(questions.observe_table(case, takes_call=self.takes_call), case)

    def _observed(self, question: Question, case: Case, fits: int | None = None) -> Observation:
        seen = replies.as_observation(self.answer(question, for_case(self.timeout, case, fits)))
        return replace(
            seen,
            optim_arithmetic=self.build.optim_arithmetic,
            long_double_bits=self.build.long_double_bits,
        )

    def unrun(self) -> list[Unrun]:
        return replies.as_unrun(self.answer(questions.unrun(), max(self.timeout, TIMEOUT)))

    def public_data(self, name: str) -> tuple[Floats, Any]:
        reply = self.answer(questions.public_data(name), max(self.timeout, TIMEOUT))
        return replies.as_reading(reply)[:2]

    def read(
        self, table: Table, features: list[str], target: str, raw: RawRows | None = None
    ) -> Reading:
        made = len(table.frame) * len(raw.design.columns) if raw and raw.design else 0
        seconds = self.timeout + SECONDS_PER_CELL_AND_FIT * (table.frame.size + made)
        question = questions.read(str(table.path.absolute()), table, features, target, raw)
        return replies.as_reading(self.answer(question, seconds))
