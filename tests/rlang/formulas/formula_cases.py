"""Generated formulas and frames, and live R as their judge."""

import warnings

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import rlogreg

_IN_ENGLISH = """function(work) function(...) {
  before <- Sys.getlocale("LC_COLLATE")
  on.exit(Sys.setlocale("LC_COLLATE", before))
  stopifnot(capabilities("ICU"))
  Sys.setlocale("LC_COLLATE", "C.UTF-8")
  icuSetCollate(locale = "en_US")
  tryCatch(suppressWarnings(work(...)), error = conditionMessage)
}"""
_JUDGES = """
flat <- function(X) list(names = as.list(colnames(X)), values = c(0, 0, X),
                         rows = c(0L, 0L, as.integer(rownames(X))))
# pandas has only NaN for a missing double.
with_na <- function(data) replace(data, is.na(data), NA)
r_sort <- in_english(sort)
r_matrix <- in_english(function(formula, data) {
  flat(model.matrix(as.formula(formula), with_na(data)))
})
r_new_matrix <- in_english(function(formula, data, new) {
  frame <- model.frame(as.formula(formula), with_na(data))
  right <- delete.response(terms(frame))
  levels <- .getXlevels(terms(frame), frame)
  flat(model.matrix(right, model.frame(right, with_na(new), xlev = levels)))
})
"""


class Judge:
    """Each answer is a frame indexed by the rows kept, or the text of R's error."""

    def __init__(self, r):
        self.r = r
        r.eval(f"in_english <- {_IN_ENGLISH}\n{_JUDGES}")

    def matrix(self, formula, data):
        return self._frame(self.r.call("r_matrix", formula, data))

    def new_matrix(self, formula, data, new):
        return self._frame(self.r.call("r_new_matrix", formula, data, new))

    @staticmethod
    def _frame(answer):
        if isinstance(answer, str):
            return answer
        # Two leading zeros keep a short vector from crossing as a scalar.
        rows, values = answer["rows"][2:] - 1, answer["values"][2:]
        shape = len(rows), len(answer["names"])
        return pd.DataFrame(values.reshape(shape, order="F"), rows, answer["names"])


def quiet_matrix(formula, data):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return rlogreg.model_matrix(formula, data)


def bits(values):
    values = np.asarray(values, np.float64)
    return np.where(np.isnan(values), np.nan, values).view(np.int64).tolist()


def assert_same(ours, theirs):
    assert not isinstance(theirs, str), f"R says: {theirs}"
    assert list(ours.columns) == list(theirs.columns)
    assert list(ours.index) == list(theirs.index)
    assert bits(ours) == bits(theirs)


def frame(seed, rows=24, gaps=0.02):
    random = np.random.default_rng(seed)

    def some(values):
        return random.choice(np.array(values, object), rows)

    table = pd.DataFrame(
        {
            "y": random.integers(0, 2, rows),
            "x": random.normal(size=rows) * 3,
            "a.b": random.lognormal(size=rows),
            "a b": some([-2.5, -1, -0.0, 0, 0.1, 1, 2, 1e5]).astype(float),
            "größe": pd.array(random.integers(-4, 9, rows), "Int64"),
            "n": pd.array(some([0, 1, 7, 100_000, -46_341]).tolist(), "Int64"),
            "f": pd.Categorical(some(["lo", "mid", "hi"]), ["mid", "none", "lo", "hi"]),
            "g": some(["b", "B", "a 1", "é"]),
            "l": pd.array(random.random(rows) < 0.5, "boolean"),
        }
    )
    return table.mask(random.random(table.shape) < gaps)


def _filled(templates, *parts):
    return st.builds(str.format, st.sampled_from(templates), *parts)


_COLUMNS = st.sampled_from(["x", "a.b", "`a b`", "größe", "n", "l", "`x`"])
_CONSTANTS = st.sampled_from(
    [
        *("0", "1", "2", "3", "2L", "5L", "100000L", "TRUE", "pi"),
        *(".5", "1.50", "1e5", "1e-4", "0x1F", "23.710229", "0.12345678901234567"),
    ]
)
_INFIX = st.sampled_from(["+", "-", "*", "/", "^", "**", "+", "-", "*", "/", "^", "&", "|"])
_WRAPPERS = [
    *("-{}", "+{}", "({})", "({})", "!{}", "(größe %% 3 * {})", "(n %/% -größe + {})"),
    *("log({})", "exp({})", "sqrt({})", "abs({})", "log2({})", "log10({})", "log1p({})"),
    *("log({}, 2)", "log(base=10, {})", "log({},base = 2.5)", "as.numeric({})", "I({})"),
]
_COMPARISONS = st.sampled_from(["<", "<=", ">", ">=", "==", "!="])


def _grown(inner):
    either = inner | _CONSTANTS
    return st.one_of(
        _filled(["{} {} {}", "{}{}{}"], inner, _INFIX, either),
        _filled(["{} {} {}"], either, _INFIX, inner),
        _filled(["({} {} {})"], inner, _COMPARISONS, either),
        _filled(_WRAPPERS, inner),
    )


EXPRESSIONS = st.recursive(_COLUMNS, _grown, max_leaves=5)
_FACTORS = [
    *("factor(größe > 2)", "as.factor(f)", "factor(f)", "factor(g)", "factor(`a b`)", "factor(n)"),
    *("as.factor(l)", "I(g)", "I(g == 'b')", 'I("lo" != f)', "I(g %in% c('B', 'é'))"),
    *("I(größe %in% -1:3)", "factor(größe, levels = 8:-3)", "relevel(f, ref = 'hi')"),
    *("factor(g, c('é', 'b', 'B', 'z'))", "factor(l, c(TRUE, FALSE), labels = c('t', 'f'))"),
]
# Named, because R's own predict() fails on a centre given by position.
_SCALED = ["scale({})", "scale({}, center = F)", "scale({}, scale = FALSE)", "scale({}, center=2)"]
_POWERS = [
    *("poly({}, 3, raw = TRUE)", "poly({}, degree = 1, raw = T)"),
    *("poly(x, {}, degree = 3, raw = TRUE)", "polym({}, n, x, degree = 2, raw = TRUE)"),
]
_PLAIN = st.sampled_from(["f", "g", "l", "x", "a.b", "`a b`", "größe"])
_VARIABLES = st.one_of(
    _PLAIN,
    _filled(["I({})", "log({})", "sqrt({})"], EXPRESSIONS),
    st.sampled_from(_FACTORS),
    _filled(_SCALED + _POWERS, _COLUMNS),
)


def _joined(inner):
    operators = st.sampled_from([" + ", "+", " + ", " - ", ":", ":", " * ", "*", "/", " %in% "])
    return st.one_of(
        _filled(["{}{}{}", "{}{}{}", "({}){}({})", "{}{}({})"], inner, operators, inner),
        _filled(["({})^2", "({})^3", "{} - 1", "0 + {}", "{} + 1", "-1 + {}", "-{}"], inner),
    )


def formulas(variables=_VARIABLES, leaves=4):
    responses = st.sampled_from(["", "y", "y", "factor(y)", "I(y > 0)", "log(y + a.b) > 0"])
    right = st.recursive(variables, _joined, max_leaves=leaves)
    shapes = ["{} ~ {}"] * 6 + ["{} ~ . + {}", "{}~{} + . - g"]
    return _filled(shapes, responses, right)


ALGEBRA = formulas(st.sampled_from(["f", "g", "l", "x", "a.b", "f", "g", "l", "1", "0"]), 9)
SEEDS = st.integers(0, 10_000)
