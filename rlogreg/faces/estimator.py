"""The scikit-learn estimator."""

from __future__ import annotations

import dataclasses
import math
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rlogreg.arrays import Floats
from rlogreg.errors import ConvergenceWarning, InputError, require_extra
from rlogreg.model import alignment, inputs, labels, limits
from rlogreg.model.optim_call import OptimCall
from rlogreg.model.solvers.warning import warning_text
from rlogreg.model.training import train_one_vs_all
from rlogreg.numerics.arithmetic import builds

require_extra("sklearn", "sklearn")

from scipy.special import log_expit, log_softmax  # noqa: E402
from sklearn import exceptions  # noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.class_weight import compute_class_weight  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402

_SAFE_SUM = 1e-200  # of a row's probabilities; below it they are normalised from their logs


class EstimatorConvergenceWarning(ConvergenceWarning, exceptions.ConvergenceWarning):
    """A filter for either rlogreg's warning or scikit-learn's catches it."""


class OneVsAllClassifier(ClassifierMixin, BaseEstimator):
    """One-vs-all logistic regression with a ridge penalty.

    Parameters
    ----------
    Lambda : float, default=1.0
        The penalty; scikit-learn's C is 1 / Lambda.
    solver : {"converged", "r"}, default="converged"
        The true optimum, or the bits of R's OneVsAllFunction.
    method : {"BFGS", "Nelder-Mead"}, default="BFGS"
        The method in your script's call of optim. If that call names none, it is Nelder-Mead.
    control : mapping, optional
        The `control` of that call, such as {"maxit": 400}.
    start : float or array of shape (1 + features,), optional
        Its `par`: one value for all coefficients, or one for each. The default is zeros.
    gradient : bool, default=True
        False if that call passes no gradient, so that BFGS uses central differences.
    class_weight : dict or "balanced", optional
        A weight for the rows of each class, as in scikit-learn. It needs solver="converged".
    arithmetic : {"reference", "openblas", "arm64"}, default="reference"
        The build of R whose bits to give. `rlogreg doctor` names that of yours.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        Sorted.
    theta_ : array of shape (n_classes, 1 + n_features)
        A row per class in the order of `classes_`, intercept first.
    coef_, intercept_ : arrays of shape (n_classes, n_features) and (n_classes,)
        Two classes have one row. R's two fits are not mirror images, so with solver="r" that
        row is their difference, which keeps R's labels.
    n_iter_ : array of shape (n_classes,)
        Gradients taken per class or, for Nelder-Mead, values of the cost.
    """

    # Older pickles lack these.
    method, gradient, arithmetic = "BFGS", True, "reference"
    control: Any = None
    start: Any = None
    class_weight: Any = None

    def __init__(
        self,
        Lambda: float = 1.0,
        solver: str = "converged",
        *,
        method: str = "BFGS",
        control: Mapping[str, Any] | None = None,
        start: Any = None,
        gradient: bool = True,
        class_weight: Mapping[Any, float] | str | None = None,
        arithmetic: str = "reference",
    ) -> None:
        self.Lambda = Lambda
        self.solver = solver
        self.method = method
        self.control = control
        self.start = start
        self.gradient = gradient
        self.class_weight = class_weight
        self.arithmetic = arithmetic

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit each class against the rest.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Numeric features, without a column of ones. A sparse matrix is made dense.
        y : array of shape (n_samples,)
            Labels of at least two classes.
        sample_weight : array of shape (n_samples,), optional
            A row with the weight 2 counts as two rows. It needs solver="converged".

        Returns
        -------
        OneVsAllClassifier
            This estimator, fitted.
        """
        alignment.check_row_order(X, y)
        alignment.check_start_order(X, self.start)
        call = OptimCall.of(self.method, self.control, self.start, self.gradient)
        if sample_weight is not None:
            alignment.check_row_order(X, sample_weight, y_name="sample_weight")
        # The fit's own first pass finds values that are not finite, and says where.
        X, y = validate_data(self, _plain_table(X), _plain_labels(y), ensure_all_finite=False)
        if y.dtype.kind not in "biuU":
            check_classification_targets(y)
        weights = self._weights(y, sample_weight)
        if weights is not None and not weights.all():
            inputs.check_finite(inputs.as_matrix(X), "X")  # while the rows have their numbers
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
        model = train_one_vs_all(
            X,
            y,
            self.Lambda,
            self.solver,
            call=call,
            weights=weights,
            keep_training=False,
            arithmetic=builds.named(self.arithmetic),
        )
        if len(model.classes) < 2:
            weighted = "" if weights is None else " with a weight above 0"
            label = labels.as_python(model.classes)[0]
            raise InputError(f"y has only one class{weighted}, {label!r}; a classifier needs two")
        outcomes = model.outcomes or ()
        if text := warning_text(outcomes, list(model.classes), model.call, has_summary=False):
            warnings.warn(text, EstimatorConvergenceWarning, stacklevel=2)

        # The model keeps R's order of classes, which decides ties.
        self._model = dataclasses.replace(model, classes=model.classes.astype(y.dtype))
        self._order = np.argsort(self._model.classes)
        self.classes_ = self._model.classes[self._order]
        self.theta_ = model.theta[self._order]
        rows = self._as_reported(self.theta_)
        self.intercept_, self.coef_ = rows[:, 0].copy(), rows[:, 1:].copy()
        self.n_iter_ = np.array(
            [outcomes[k].gradient_calls or outcomes[k].cost_calls for k in self._order]
        )
        return self

    def decision_function(self, X: Any) -> Floats:
        """The scores, X coef_' + intercept_.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The same features as in `fit`, in the same order.

        Returns
        -------
        array of shape (n_samples, n_classes)
            For two classes the shape is (n_samples,), and a positive score favours the second.
        """
        scores = self._as_reported(self._by_class(self._checked(X), want_scores=True))
        return scores[0] if len(scores) == 1 else scores.T

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The same features as in `fit`, in the same order.

        Returns
        -------
        array of shape (n_samples,)
            Labels from `classes_`.
        """
        X = self._checked(X)
        return self._model.classes[self._model.predict(X).winners]

    def predict_proba(self, X: Any) -> Floats:
        """The one-vs-all probabilities, scaled so that each row sums to 1.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The same features as in `fit`, in the same order.

        Returns
        -------
        array of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.
        """
        X = self._checked(X)
        probabilities = self._by_class(X, want_scores=False)
        sums = probabilities.sum(axis=0)
        if sums.min() < _SAFE_SUM:
            faint = sums < _SAFE_SUM
            probabilities[:, faint], sums[faint] = np.exp(self._log_proba(X[faint])), 1.0
        probabilities /= sums
        return probabilities.T

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`, which stays finite where a probability rounds to 0.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The same features as in `fit`, in the same order.

        Returns
        -------
        array of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.
        """
        return self._log_proba(self._checked(X)).T

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are given the right label.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            The same features as in `fit`, in the same order.
        y : array of shape (n_samples,)
            The right labels.
        sample_weight : array of shape (n_samples,), optional
            How much each row counts.

        Returns
        -------
        float
            The accuracy.
        """
        alignment.check_row_order(X, y)
        if sample_weight is not None:
            alignment.check_row_order(X, sample_weight, y_name="sample_weight")
            sample_weight = inputs.as_vector(sample_weight, "sample_weight")
        return float(super().score(X, _plain_labels(y), sample_weight))

    def _weights(self, y: Any, sample_weight: Any) -> Floats | None:
        """None if every row counts once."""
        if sample_weight is None and self.class_weight is None:
            return None
        given = 1.0 if sample_weight is None else sample_weight
        weights = inputs.as_vector(given, "sample_weight")
        if np.isscalar(given):
            weights = np.repeat(weights, len(y))
        if len(weights) != len(y):
            raise InputError(f"sample_weight has {len(weights):,} values for {len(y):,} rows")
        _check_weights(weights, "sample_weight")
        if self.class_weight is not None:
            classes, codes = np.unique(y, return_inverse=True)
            totals = np.bincount(codes, weights)
            if isinstance(self.class_weight, Mapping):
                by_class = compute_class_weight(dict(self.class_weight), classes=classes, y=y)
            elif self.class_weight == "balanced":
                by_class = totals.sum() / np.count_nonzero(totals) / np.where(totals, totals, 1)
            else:
                raise InputError(
                    f'class_weight must be a dict or "balanced", not {self.class_weight!r}'
                )
            weights = weights * by_class[codes]
            _check_weights(weights, "class_weight")
        return None if (weights == 1).all() else weights

    def _log_proba(self, X: Any) -> Floats:
        logs: Floats = log_softmax(log_expit(self._by_class(X, want_scores=True)), axis=0)
        return logs

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        if hasattr(self, "feature_names_in_") and alignment.named_columns(X) is not None:
            X = alignment.with_columns(X, tuple(self.feature_names_in_))
        return validate_data(self, _plain_table(X), reset=False, ensure_all_finite=False)

    def _by_class(self, X: Any, *, want_scores: bool) -> Floats:
        return self._model.predict(X, want_scores=want_scores).values[self._order]

    def _as_reported(self, rows: Floats) -> Floats:
        if len(rows) > 2:
            return rows
        return rows[1:] if self._model.fitted_by.mirrors_two_classes else rows[1:] - rows[:1]


def _check_weights(weights: Floats, name: str) -> None:
    if not (is_usable := (weights >= 0) & np.isfinite(weights)).all():
        row = int(is_usable.argmin())
        raise InputError(
            f"{name} must be finite and 0 or more, but is {weights[row]} at row {row + 1}"
        )
    if not weights.any():
        raise InputError(f"{name} is zero for every row; at least one weight must be above zero")


def _plain_table(X: Any) -> Any:
    """X in a form whose names and missing values scikit-learn's validation keeps."""
    if hasattr(X, "tocsr"):
        limits.check_memory(8 * math.prod(X.shape), "making X dense")
        return X.toarray()
    if alignment.named_columns(X) is not None:
        return pd.DataFrame(inputs.as_matrix(X), columns=alignment.column_names(X), copy=False)
    return inputs.as_doubles(X, "X") if inputs.has_mask(X) else X


def _plain_labels(y: Any) -> Any:
    if inputs.has_mask(y) or alignment.is_arrow_column(y) or alignment.named_columns(y):
        classes, codes = labels.encode(y)
        return classes[codes]
    return y
