"""The scikit-learn estimator."""

from __future__ import annotations

import dataclasses
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rlogreg.arrays import Floats
from rlogreg.errors import ConvergenceWarning, InputError, require_extra
from rlogreg.model import alignment, inputs, labels
from rlogreg.model.training import train_one_vs_all
from rlogreg.model.warning import warning_text

require_extra("sklearn", "sklearn")

from scipy.special import log_expit, log_softmax  # noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402

_SAFE_SUM = 1e-200  # of a row's probabilities; below it they are normalised from their logs


class OneVsAllClassifier(ClassifierMixin, BaseEstimator):
    """One-vs-all logistic regression with a ridge penalty.

    Parameters
    ----------
    Lambda : float, default=1.0
        The penalty; scikit-learn's C is 1 / Lambda.
    solver : {"converged", "r"}, default="converged"
        The true optimum, or the bits of R's OneVsAllFunction.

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
        Gradients taken per class.
    """

    def __init__(self, Lambda: float = 1.0, solver: str = "converged") -> None:
        self.Lambda = Lambda
        self.solver = solver

    def fit(self, X: Any, y: Any) -> Self:
        """Fit each class against the rest.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
            Numeric features, without a column of ones.
        y : array of shape (n_samples,)
            Labels of at least two classes.

        Returns
        -------
        OneVsAllClassifier
            This estimator, fitted.
        """
        alignment.check_row_order(X, y)
        # The fit's own first pass finds values that are not finite, and says where.
        X, y = validate_data(self, _plain_table(X), _plain_labels(y), ensure_all_finite=False)
        if y.dtype.kind not in "biuU":
            check_classification_targets(y)
        model = train_one_vs_all(X, y, self.Lambda, self.solver, keep_training=False)
        if len(model.classes) < 2:
            raise InputError(f"y has only one class, {model.classes[0]!r}; a classifier needs two")
        outcomes = model.outcomes or ()
        if text := warning_text(outcomes, list(model.classes), model.call, has_summary=False):
            warnings.warn(text, ConvergenceWarning, stacklevel=2)

        # The model keeps R's order of classes, which decides ties.
        self._model = dataclasses.replace(model, classes=model.classes.astype(y.dtype))
        self._order = np.argsort(self._model.classes)
        self.classes_ = self._model.classes[self._order]
        self.theta_ = model.theta[self._order]
        rows = self._as_reported(self.theta_)
        self.intercept_, self.coef_ = rows[:, 0].copy(), rows[:, 1:].copy()
        self.n_iter_ = np.array([outcomes[k].gradient_calls for k in self._order])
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


def _plain_table(X: Any) -> Any:
    """X in a form whose names and missing values scikit-learn's validation keeps."""
    if alignment.named_columns(X) is not None:
        return pd.DataFrame(inputs.as_matrix(X), columns=alignment.column_names(X), copy=False)
    return inputs.as_doubles(X, "X") if inputs.has_mask(X) else X


def _plain_labels(y: Any) -> Any:
    if inputs.has_mask(y) or alignment.is_arrow_column(y) or alignment.named_columns(y):
        classes, codes = labels.encode(y)
        return classes[codes]
    return y
