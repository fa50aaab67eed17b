"""The questions whose replies let any port be judged, without knowing the port or the script."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rlogreg.auditing.cases.case import Case
from rlogreg.auditing.cases.departures import odd_cases, plain_case
from rlogreg.auditing.recording.archive import GENERATED
from rlogreg.auditing.sides.r import questions
from rlogreg.auditing.sides.r.questions import Question
from rlogreg.auditing.user_data import UserData
from rlogreg.model.optim_call import OptimCall


def about_table(data: UserData, path: str, *, takes_call: bool) -> Iterator[Question]:
    """`path` is where R finds it."""
    features = list(data.reading.names or ())
    yield questions.read(path, data.table, features, data.target, data.case.raw)
    yield questions.observe_table(data.case, takes_call=takes_call)


def about_cases(cases: Iterable[Case], call: OptimCall, *, takes_call: bool) -> Iterator[Question]:
    """The generated cases, and then the inputs that rlogreg refuses."""
    for case in cases:
        question = questions.observe(replace(case, call=call), takes_call=takes_call)
        yield question._replace(topic=GENERATED)
    for is_one_vs_all in (False, True):
        plain = plain_case(call, is_one_vs_all=is_one_vs_all)
        for case in (plain, *(odd for _, odd in odd_cases(plain))):
            yield questions.observe(case, takes_call=takes_call)
            yield questions.observe_original(case)
