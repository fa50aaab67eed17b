"""What the words of a report mean."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rlogreg.auditing.judging.verdicts import (
    DEPARTURE,
    DIFFERENT,
    EQUIVALENT,
    IDENTICAL,
    INCONCLUSIVE,
    NO_FIT,
    SAME_OBJECTIVE,
    TOO_HARD,
)
from rlogreg.auditing.reports.blocks import Block, Heading, Table, Text
from rlogreg.auditing.reports.counting.r_fits import UNKNOWN
from rlogreg.model.outcome import Stop
from rlogreg.numerics.optimum.standing import NOTABLE_FALL, NOTABLE_SHARE

_BRIEF = {
    IDENTICAL: "every bit is the same",
    EQUIVALENT: "within the tolerances, or apart only through rounding",
    SAME_OBJECTIVE: "another optimiser reaches the minimum of R's cost, and the port's own cost "
    "and gradient, where they are compared, are R's",
    INCONCLUSIVE: "no fault was found, but agreement is not shown",
    DIFFERENT: "a disagreement that rounding does not explain",
    "port": "the Python that is audited",
    "case": "one table and one Lambda, given to both sides",
    "public case": "a data set from R, mlbench or kernlab, at Lambda 0 or 1",
    "bad input": "one that rlogreg refuses by design, such as a missing value",
    "Lambda": "the weight of the penalty",
    "theta": "a fit's coefficients",
    "probe": "the one theta of a case at which the cost and the gradient are called directly",
    "R's call": "in R's call N, the Nth time in a fit that R's optimiser asked for the cost or "
    "the gradient",
    "saturated": "a probability rounds to 0 or 1, so R's formula gives no finite cost",
    DEPARTURE: "a case on which the port differs from R by design",
    NO_FIT: "a case on which both optimisers give up for one reason",
    TOO_HARD: "a generated case so ill-conditioned that a sound optimiser may stop short",
    "gap": "a case whose two fits are further apart than the tolerances allow",
    "replay": "feeding R's own steps through the port, to tell rounding from a fault",
    "waiver": "a known exception, which changes no verdict but does not bar acceptance",
    "converged": "proved to be near the minimum (optimum) of the cost, whatever R says",
}
_GENERAL = {
    "generated case": "a case made from the seed, either like measured data or harsh on purpose",
    "fit": "one run of the optimiser, for one class against the rest",
    "objective": "the cost as a function of theta, which the optimiser seeks to minimise",
    "score": "the sum of a row's features times theta",
    "layer": "a stage of the work; a fault spoils later ones, so its cause is in the first",
    "fast path": "rlogreg's shortcuts to R's numbers, which change at certain sizes of table",
    "shrunk": "cut down to a small input that still fails for the same cause",
    "absolute error": "the distance between two numbers; a relative error is a share of their size",
    "last places": "an error as a count of steps from one double to the next",
    "BLAS": "the library that multiplies matrices for R, on which R's last bits depend",
    "an R's arithmetic": "how its build rounds, which rlogreg repeats for some builds on Linux",
    "reference build": "x86-64 R with the netlib BLAS, whose arithmetic is rlogreg's default",
    "SHA-256": "a fingerprint that changes whenever the contents change",
}
_QUANTITIES = {
    "data": "the features and labels, as each side reads and prepares the file",
    "refusals": "what becomes of a bad input; identical unless one side has an answer of its own",
    "cost": "CostFunction at the probe",
    "gradient": "GradFunction at the probe",
    "value": "the cost on which optim ends",
    "counts": "how often optim called the cost and the gradient",
    "code": "optim's convergence code: 0 if it is content, 1 at its limit on iterations",
    "classes": "the names of the classes, in their order",
    "names": "the names of the coefficients, and of the rows and columns of the predictions",
    "probabilities": "each row's probability for each class",
    "Final": "each row's label: the number of its most probable class",
    "J line": "the line that a fit prints, with its final cost",
}
_KINDS = {
    "features": "ordinary ones are like measured data, harsh ones are hard on arithmetic, and "
    "few values keeps a large case small",
    "shape": "of harsh features: small, tall, very tall (thousands of rows), wide (more columns "
    "than rows), one row, or drawn by element (tiny, with each number chosen for itself)",
    "scale": "of a harsh column: unit (1), mixed (1e-3 to 1e3), extreme (1e-12 to 1e12) or huge "
    "(1e5 to 1e18)",
    "columns": "how harsh columns are filled: normal, integer, binary, constant, duplicate (of "
    "another), offset (far from 0), outlier (one cell far larger) or skewed",
    "probe": "the largest score at the probe: zero, moderate (2), large (25), at the wall (36.7, "
    "where a probability is about to round to 1) or saturated (800)",
    "call": "one-vs-all calls OneVsAllFunction; binary y and fractional y call TrainLogisticReg, "
    "with a y of 0 and 1 or between them",
    "classes": "noisy ones follow the features loosely, random ones not at all and separable ones "
    "exactly; imbalanced has one common class, and tied has each row in both of two classes",
    "class count": "how many classes occur",
    "labels": "their type; everyday ones are such as yes and no, text and factor have awkward "
    "ones such as NA, and any text has arbitrary characters",
    "levels": "those of a factor: sorted, unsorted, ordered, or with one that is unused",
    "storage": "R's type of X: double, integer or logical",
    "form": "whether X is a matrix, a data frame or a vector",
    "names": "of the columns: none, everyday, numbered, or awkward (such as empty ones)",
    "Lambda": "its value or range",
    "scheduled for": "a case that every seed has: for its types and names, its large size, or a "
    "size at one of the thresholds of the fast path",
}
_ENDINGS: dict[str, str] = {
    Stop.CAP: "the optimiser ran out of iterations (maxit)",
    Stop.SHORT: f"optim is content, but the cost could still fall by more than {NOTABLE_FALL:g}, "
    f"or by more than {NOTABLE_SHARE:g} of itself",
    Stop.DEGENERATE: "Nelder-Mead's points collapsed before it reached the minimum",
    Stop.SEPARABLE: "the classes can be split without error, so there is no minimum",
    Stop.PARTLY_SEPARABLE: "some rows can be split off without error, so there is no minimum",
    Stop.ONE_CLASS: "all rows are in the class, or none, so there is no minimum",
    Stop.COST_NOT_FINITE: "optim ended on a cost that is no number",
    Stop.UNPROVEN: "no lower cost was found, but there may be one",
    UNKNOWN: "R's fit is not known to be of this data and objective, or its cost is not finite",
}


def footnote(page: str) -> Text:
    """On those terms that the first page uses."""
    used = (term for term in _BRIEF if re.search(rf"\b{term}", page, re.IGNORECASE))
    return Text(" ".join(f"{term.capitalize()}: {_BRIEF[term]}." for term in used), "small")


def glossary(*, with_kinds: bool) -> Iterator[Block]:
    yield Heading("Terms")
    for title, terms in (
        ("Term", {**_BRIEF, **_GENERAL}),
        ("Quantity", {**_QUANTITIES, "theta": _BRIEF["theta"]}),
        ("How a fit ends", {Stop.CONVERGED: _BRIEF["converged"], **_ENDINGS}),
        *([("Kind of generated case", _KINDS)] if with_kinds else []),
    ):
        yield Table([title, "Meaning"], [[str(term), meaning] for term, meaning in terms.items()])
