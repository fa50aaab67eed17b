"""The result of OneVsAllFunction."""

from __future__ import annotations

import copy
import dataclasses
import math
import warnings
from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from rlogreg.errors import ConvergenceWarning, InputError
from rlogreg.model import distance, inputs
from rlogreg.model.fitted import Model, Training
from rlogreg.model.labels import as_python, beside
from rlogreg.model.outcome import Outcome, Stop
from rlogreg.model.rounding import AS_REFERENCE

# A fit of arrays needs neither pandas nor files, which take longer to import than R to run.
if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

    from rlogreg.model.analysis.evaluation import Evaluation


class OneVsAllFit:
    """R's list of `Predict` and `Theta`, able to predict, explain and save itself.

    Get one from `OneVsAllFunction`, `fit` or `load`. As in R, fit["Theta"] and fit["Predict"]
    work too.

    A pickle holds neither X nor y, but it does hold `Predict`, which tells much about X. To share
    a model without its training rows, save it as JSON.

    Parameters
    ----------
    model : Model
        The package's internal record of the fit.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def classes(self) -> NDArray[Any]:
        """The labels, in order of first appearance, or else with the `positive` one first."""
        return self.model.classes.copy()

    @property
    def features(self) -> list[str] | None:
        """The column names of X, if it had any."""
        return None if self.model.features is None else list(self.model.features)

    @property
    def arithmetic(self) -> str:
        """The build of R whose bits the model gives, as the keyword `arithmetic` takes it."""
        return self.model.rounding.arithmetic

    @cached_property
    def Theta(self) -> pd.DataFrame:
        """A row per fit: "(Intercept)", then the features."""
        model = self.model
        return _frame(model.theta.copy(), self._class_index, _names(model.coefficient_names))

    @cached_property
    def Predict(self) -> pd.DataFrame:
        """For the training rows: a probability per class, then `Final`, the largest's position
        from 1. It has no rows in a model that was loaded from JSON."""
        training = self.model.training or Training.without_rows(len(self.model.theta))
        frame = _frame(training.probabilities.T, training.index)
        frame[-1] = training.winners + 1
        frame.columns = _names([*beside(as_python(self.model.fitted_classes), "Final"), "Final"])
        return frame

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.keys():
            raise KeyError(f"{name!r}: the result has 'Predict' and 'Theta'")
        return self.Theta if name == "Theta" else self.Predict

    def keys(self) -> tuple[str, str]:
        """The names in R's list, so that dict(fit) works.

        Returns
        -------
        tuple of str
            "Predict" and "Theta".
        """
        return "Predict", "Theta"

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row. An exact tie goes to the first class.

        A model from `fit` takes raw rows, and applies its formula and its scaling to them.

        Parameters
        ----------
        X : array or data frame of shape (rows, features)
            A frame's columns are matched to the features by name, and its other columns are
            ignored. If the frame or the model has no names, they are taken in order.

        Returns
        -------
        array of shape (rows,)
            Labels, of the type that y had. A row that the model's formula finds incomplete gets
            None, in an array of objects.
        """
        classes, winners = self.model.classes, self.model.predict(X).winners
        if self.model.recipe.design is not None and (winners < 0).any():
            classes = np.array([*as_python(classes), None], object)
        return classes[winners]

    def predict_proba(self, X: Any) -> pd.DataFrame:
        """Each class's probability against the rest, as in R.

        Parameters
        ----------
        X : array or data frame of shape (rows, features)
            A frame's columns are matched to the features by name, and its other columns are
            ignored. If the frame or the model has no names, they are taken in order.

        Returns
        -------
        DataFrame of shape (rows, classes)
            The classes are fitted separately, so a row need not sum to 1. A model with a
            `positive` label has only that column. An incomplete row gets NaN.
        """
        values = self.model.predict(X).values
        return _frame(values.T, inputs.row_index(X), self._class_index)

    def summary(self) -> pd.DataFrame:
        """How each fit ended, and how far that is from the optimum.

        The first call finds the optimum.

        Returns
        -------
        DataFrame
            A row per class. `cost`, `cost_calls`, `gradient_calls` and `code` are the optimiser's;
            `stop` says why it ended, and `estimated_fall` how far the cost could still fall.
            `optimum_cost`, `cost_above_optimum` and `labels_changed` compare the fit with the
            optimum. What a loaded model cannot know is NaN.
        """
        unknown = [math.nan] * len(self.model.theta)
        outcomes, far = self.model.outcomes, self._distance
        columns: dict[str, Any] = {
            field.name: [getattr(each, field.name) for each in outcomes] if outcomes else unknown
            for field in dataclasses.fields(Outcome)
        }
        if outcomes:
            columns["stop"] = list(map(str, columns["stop"]))
            columns["gradient_calls"] = [
                math.nan if n is None else n for n in columns["gradient_calls"]
            ]
        for name in ("optimum_cost", "cost_above_optimum", "labels_changed"):
            columns[name] = getattr(far, name) if far else unknown
        return _frame(columns, self._class_index)

    def coefficients(self) -> pd.DataFrame:
        """The table of R's summary(glm), for a fit at Lambda 0.

        With a penalty, or where no minimum exists, an error says why there is no table.

        Returns
        -------
        DataFrame
            A row per coefficient, under its class if there are several fits. The estimate, its
            standard error, z and p come first, and then the odds ratio and its 95% Wald interval.
        """
        from rlogreg.model.analysis import coefficients

        far = None if self.model.Lambda else self._distance
        table, notes = coefficients.table(self.model, far and far.minimum_exists)
        for note in notes:
            warnings.warn(note, ConvergenceWarning, stacklevel=2)
        return table

    def evaluate(self, data: Any, target: Any = None) -> Evaluation:
        """How well the model predicts labelled rows. Incomplete ones are dropped, with a warning.

        Parameters
        ----------
        data : array or data frame
            As for `predict`.
        target : str or array, optional
            The labels, or the name of their column. By default they are the formula's response,
            or the column with the name that y had in the fit.

        Returns
        -------
        Evaluation
            The `accuracy`, the `log_loss` and the `confusion` table.
        """
        from rlogreg.model.analysis import evaluation

        y = evaluation.labels_in(self.model, data, target)
        return evaluation.evaluate(
            self.model, evaluation.without_labels(self.model, data, target), y
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file, which replaces an older one only once it is whole.

        Parameters
        ----------
        path : str or path
            A name that ends in `.json`, or in `.rds` for R. A warning says what an `.rds` file
            cannot hold, and that X can be solved from its `Predict`.
        """
        from pathlib import Path

        from rlogreg.files.models import model_files

        if dropped := model_files.save(self.model, Path(path)):
            warnings.warn(dropped, stacklevel=2)

    def __getstate__(self) -> dict[str, Any]:
        """What summary() needs of X and y is measured now, so that they can be left out."""
        try:
            far = self._distance
        except (InputError, MemoryError) as error:
            far = None
            warnings.warn(
                f"the pickled fit will not know its distance from the optimum: {error!r}",
                stacklevel=2,
            )
        return {**vars(self), "_distance": far, "model": self.model.without_X_and_y()}

    # Left to __getstate__, a copy would have to find the optimum, and would drop the rows.
    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    @cached_property
    def _distance(self) -> distance.Distance | None:
        return distance.of_model(self.model)

    @cached_property
    def _class_index(self) -> pd.Index:
        import pandas as pd

        classes = self.model.fitted_classes
        return _names(classes) if classes.dtype == object else pd.Index(classes)

    def __repr__(self) -> str:
        model = self.model
        Lambda = "unknown" if model.Lambda is None else f"{model.Lambda:g}"
        build = "" if model.rounding == AS_REFERENCE else f", arithmetic {self.arithmetic!r}"
        lines = [
            f"OneVsAllFit: {len(model.classes)} classes, {model.feature_count} features, "
            f"Lambda {Lambda}, solver {model.solver!r}{build}",
            repr(self.Theta),
        ]
        if poor := sum(each.stop is not Stop.CONVERGED for each in model.outcomes or ()):
            lines.append(f"{poor} of {len(model.theta)} fits did not converge; see summary()")
        return "\n".join(lines)


def _frame(values: Any, index: Any, columns: Any = None) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(values, index, columns, copy=False)


def _names(names: Any) -> pd.Index:
    """Left to infer a type, pandas would take longer than a small fit."""
    import pandas as pd

    return pd.Index(names, object, tupleize_cols=False)


def load(
    path: str | PathLike[str], *, name: str | None = None, arithmetic: str | None = None
) -> OneVsAllFit:
    """Read a saved model.

    Parameters
    ----------
    path : str or path
        A file that `OneVsAllFit.save` wrote, or an `.rds` or `.RData` file in which R saved the
        result of its OneVsAllFunction, a theta with its intercept first, or the result of optim.
    name : str, optional
        Which object to load, if an `.RData` workspace holds several results.
    arithmetic : str, optional
        The build of R whose bits to predict, in place of the one that the file records. A file that
        R wrote records none, and so has "reference".

    Returns
    -------
    OneVsAllFit
        The model, ready to predict.
    """
    from pathlib import Path

    from rlogreg.files.models import model_files

    return OneVsAllFit(model_files.load(Path(path), name, arithmetic))
