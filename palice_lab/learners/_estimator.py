"""A scikit-learn regressor as a learner. Only its conventions are used, so it is never imported."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Names, as_inputs, as_labels, as_vector, matching_inputs
from .._frames import FrameColumns
from .._linalg import weights_of
from ._routing import chose_blindly, passing_weights, unweighted_scorings, weight_keyword


class EstimatorLearner:
    """It holds a clone, so that later changes to the user's estimator do not reach the design.

    `input_names` are the pool's columns, if that was a DataFrame: a pipeline may name them.
    """

    def __init__(self, estimator: Any, input_names: Names) -> None:
        self.estimator = _clone(estimator)
        self.input_names = input_names

    def __str__(self) -> str:
        return " ".join(str(self.estimator).split())

    def weight_argument(self) -> str:
        """The keyword of `fit` that takes the weights."""
        keyword = weight_keyword(self.estimator)
        if keyword is None:
            raise _refusal(f"{self} takes no sample_weight", "Use a learner that takes them")
        scorings = unweighted_scorings(self.estimator)
        if scorings:
            raise _refusal(
                f"The scoring {scorings[0]!r} cannot score with weights",
                "Use 'neg_mean_squared_error', or make_scorer of a metric with a sample_weight",
            )
        return keyword

    def fit(self, x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> "EstimatorModel":
        """Fit a fresh clone. Equal weights are not passed on, so any regressor can take those."""
        names = self.input_names
        inputs = matching_inputs(x, len(names), names) if names else as_inputs(x, "x")
        y = as_labels(y, "y", x, len(inputs))
        weights = weights_of(x, weights, len(inputs))  # of mean 1, so a penalty keeps its strength
        model = EstimatorModel(_clone(self.estimator), inputs.shape[1], names)
        if not np.ptp(weights):
            model.estimator.fit(model._as_given(x), y.copy())
            return model

        options = {self.weight_argument(): weights}
        try:
            with passing_weights(model.estimator):
                model.estimator.fit(model._as_given(x), y.copy(), **options)
        except (TypeError, ValueError, AttributeError, NotImplementedError) as error:
            self.fit(x, y)  # if this fails too, the weights are not the cause, and its error stands
            raise _refusal(f"{self} fits only without weights", "Use another learner") from error
        if chose_blindly(model.estimator):
            raise _refusal(
                f"In {self}, every candidate's weighted score is NaN",
                "Use a scoring that is defined on every fold",
            )
        return model


@dataclass(frozen=True, eq=False)
class EstimatorModel:
    """A fit by a scikit-learn regressor. `estimator` is the fitted clone."""

    estimator: Any
    _n_inputs: int
    _input_names: Names

    def __repr__(self) -> str:
        return f"fitted {self.estimator}"

    def predict(self, x: ArrayLike) -> Floats:
        """The model's values at x, shape (n,)."""
        inputs = self._as_given(x)
        return as_vector(self.estimator.predict(inputs), "the learner's prediction", len(inputs))

    def _as_given(self, x: ArrayLike) -> Any:
        """A checked copy of x, as a DataFrame if the pool was one."""
        names = self._input_names
        inputs = matching_inputs(x, self._n_inputs, names)
        return names.frame(inputs) if isinstance(names, FrameColumns) else inputs.copy()


def _clone(estimator: Any) -> Any:
    if hasattr(estimator, "__sklearn_clone__"):
        return estimator.__sklearn_clone__()
    return copy.deepcopy(estimator)


def _refusal(cause: str, remedy: str) -> ValueError:
    return ValueError(
        f"{cause}, but this design's rows need their unequal weights. {remedy}, or call "
        "with_learner(learner, weighted=False): the fit then leans toward the rows that the design "
        "favours."
    )
