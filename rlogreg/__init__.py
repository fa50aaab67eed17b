"""R's regularised logistic regression, bit for bit."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rlogreg.auditing.run import audit, export_audit
    from rlogreg.errors import ConvergenceWarning, InputError, InputWarning
    from rlogreg.faces.estimator import OneVsAllClassifier as OneVsAllClassifier
    from rlogreg.faces.fit import fit
    from rlogreg.faces.model_matrix import model_matrix
    from rlogreg.faces.optim import optim
    from rlogreg.faces.r_functions import (
        CostFunction,
        GradFunction,
        OneVsAllFunction,
        TrainLogisticReg,
    )
    from rlogreg.faces.result import OneVsAllFit, load
    from rlogreg.faces.scale import scale
    from rlogreg.files.tables.opening import load_iris, read_table
    from rlogreg.rlang.random_stream.stream import RRandom

__version__ = "0.1.0"

# Names load at first use, because Numba and pandas take a second to import.
_HOMES = {
    "ConvergenceWarning": "errors",
    "CostFunction": "faces.r_functions",
    "GradFunction": "faces.r_functions",
    "InputError": "errors",
    "InputWarning": "errors",
    "OneVsAllClassifier": "faces.estimator",
    "OneVsAllFit": "faces.result",
    "OneVsAllFunction": "faces.r_functions",
    "RRandom": "rlang.random_stream.stream",
    "TrainLogisticReg": "faces.r_functions",
    "audit": "auditing.run",
    "export_audit": "auditing.run",
    "fit": "faces.fit",
    "load": "faces.result",
    "load_iris": "files.tables.opening",
    "model_matrix": "faces.model_matrix",
    "optim": "faces.optim",
    "read_table": "files.tables.opening",
    "scale": "faces.scale",
}
# Without the estimator, so that `import *` does not need scikit-learn.
__all__ = [
    "ConvergenceWarning",
    "CostFunction",
    "GradFunction",
    "InputError",
    "InputWarning",
    "OneVsAllFit",
    "OneVsAllFunction",
    "RRandom",
    "TrainLogisticReg",
    "audit",
    "export_audit",
    "fit",
    "load",
    "load_iris",
    "model_matrix",
    "optim",
    "read_table",
    "scale",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'rlogreg' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"rlogreg.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
