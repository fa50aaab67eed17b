"""Every public function, method and class documents its parameters and result, in NumPy style."""

import dataclasses
import inspect
import re
import typing

import pytest

import rlogreg
from rlogreg import logistic_regression, parity
from rlogreg.parity import strategies


def is_ours(thing):
    is_callable = inspect.isfunction(thing) or inspect.isclass(thing)
    return is_callable and thing.__module__.startswith("rlogreg.")


def public_members(owner, names):
    members = (getattr(owner, name) for name in names if not name.startswith("_"))
    return list(filter(is_ours, members))


def public_callables():
    found = [
        *public_members(rlogreg, dir(rlogreg)),
        *public_members(logistic_regression, logistic_regression.__all__),
        *public_members(parity, parity.__all__),
        *(
            f
            for f in public_members(strategies, dir(strategies))
            if f.__module__ == strategies.__name__
        ),
        *(typing.get_type_hints(function)["return"] for function in (rlogreg.optim, rlogreg.audit)),
    ]
    classes = filter(inspect.isclass, found)
    return found + [method for each in classes for method in public_members(each, vars(each))]


def entries(thing, section):
    """What a section of the docstring lists, without the types and descriptions."""
    pattern = rf"(?ms)^{section}\n-+\n(.*?)(?:\n\n|\Z)"
    body = "".join(re.findall(pattern, inspect.cleandoc(thing.__doc__)))
    heads = (line.split(" : ")[0] for line in body.splitlines() if not line.startswith(" "))
    return [name.lstrip("*") for head in heads for name in head.split(", ")]


@pytest.mark.parametrize("thing", public_callables(), ids=lambda thing: thing.__qualname__)
def test_parameters_and_result_are_documented(thing):
    assert thing.__doc__
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return
    signature = inspect.signature(thing)
    # Users read the fields of a result, and do not pass them.
    section = "Attributes" if dataclasses.is_dataclass(thing) else "Parameters"
    assert entries(thing, section) == [name for name in signature.parameters if name != "self"]
    if inspect.isfunction(thing):
        has_result = signature.return_annotation not in (None, "None")
        assert bool(entries(thing, "Returns")) == has_result


def test_the_search_reaches_every_kind_of_name():
    names = {thing.__qualname__ for thing in public_callables()}
    assert {"CostFunction", "logistic_reg", "vectors", "OptimResult"} <= names
    assert {"RSession.call", "OneVsAllClassifier.fit", "Report.save"} <= names
