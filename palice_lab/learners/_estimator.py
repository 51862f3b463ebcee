"""A scikit-learn regressor as a learner. Only its conventions are used, so it is never imported."""

import copy
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, as_inputs, as_labels, as_vector, column_names, matching_inputs
from .._linalg import mean_one


class EstimatorLearner:
    """It holds a clone, so that later changes to the user's estimator do not reach the design.

    `empty_frame` has the pool's columns, if that was a DataFrame: a pipeline may name them.
    """

    def __init__(self, estimator: Any, empty_frame: Any) -> None:
        self.estimator, self.empty_frame = _clone(estimator), empty_frame

    def __str__(self) -> str:
        return " ".join(str(self.estimator).split())

    def weight_argument(self) -> str:
        """The keyword of `fit` that takes the weights."""
        if not _is_routed(self.estimator) and (name := _weight_argument(self.estimator)):
            return name
        if _is_routed(self.estimator) and not any(map(_lacks_weights, _parts(self.estimator))):
            return "sample_weight"
        raise ValueError(
            f"{self} takes no sample_weight, but this design's rows need their unequal weights. "
            "Use a learner that takes them, or call with_learner(learner, weighted=False): the fit "
            "then leans toward the rows that the design favours."
        )

    def fit(self, x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> "EstimatorModel":
        inputs = as_inputs(x, "x")
        y = as_labels(y, "y", x, len(inputs))
        weights = mean_one(weights, len(inputs))  # so that a penalty keeps its strength
        options = {self.weight_argument(): weights} if np.ptp(weights) else {}
        model = EstimatorModel(_clone(self.estimator), inputs.shape[1], self.empty_frame)
        with _passing_weights(model.estimator) if options else nullcontext():
            model.estimator.fit(model._as_given(x), y.copy(), **options)
        return model


@dataclass(frozen=True, eq=False)
class EstimatorModel:
    """A fit by a scikit-learn regressor. `estimator` is the fitted clone."""

    estimator: Any
    _n_inputs: int
    _empty_frame: Any

    def __repr__(self) -> str:
        return f"fitted {self.estimator}"

    def predict(self, x: ArrayLike) -> Floats:
        """The model's values at x, shape (n,)."""
        inputs = self._as_given(x)
        return as_vector(self.estimator.predict(inputs), "the learner's prediction", len(inputs))

    def _as_given(self, x: ArrayLike) -> Any:
        frame = self._empty_frame
        inputs = matching_inputs(x, self._n_inputs, column_names(frame)).copy()
        return inputs if frame is None else type(frame)(inputs, columns=frame.columns)


def _clone(estimator: Any) -> Any:
    if hasattr(estimator, "__sklearn_clone__"):
        return estimator.__sklearn_clone__()
    return copy.deepcopy(estimator)


def _parts(thing: Any) -> Iterator[Any]:
    """An estimator and all those within it, a search's candidates included."""
    if hasattr(thing, "get_params") and not isinstance(thing, type):
        yield thing
        thing = thing.get_params(deep=False)
    if isinstance(thing, dict | list | tuple):
        for each in thing.values() if isinstance(thing, dict) else thing:
            yield from _parts(each)


def _is_routed(estimator: Any) -> bool:
    """Whether the weights must reach several places: a search's scores, or several members."""
    return any(_is_search(each) or hasattr(each, "estimators") for each in _parts(estimator))


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "scoring") and hasattr(estimator, "estimator")


def _takes_weights(method: Any) -> bool:
    return "sample_weight" in inspect.signature(method).parameters


def _lacks_weights(part: Any) -> bool:
    """Whether it is a regressor in its own right, and one that cannot take them."""
    regressors = [each for each in _parts(part) if hasattr(each, "predict")]
    return regressors == [part] and not _weight_argument(part)


@contextmanager
def _passing_weights(estimator: Any) -> Iterator[None]:
    """Have every regressor fit with the weights, and every search score with them.

    That is importance-weighted cross-validation (Sugiyama, Krauledat and Müller, 2007). It takes
    scikit-learn's metadata routing, under which a plain pipeline would refuse its keyword.
    """
    sklearn, is_routed = sys.modules.get("sklearn"), _is_routed(estimator)
    with sklearn.config_context(enable_metadata_routing=is_routed) if sklearn else nullcontext():
        for part in _parts(estimator) if sklearn and is_routed else []:
            for name in ("fit", "score"):
                request = getattr(part, f"set_{name}_request", None)
                if request and _takes_weights(getattr(part, name, len)):
                    request(sample_weight=hasattr(part, "predict"))
            if _is_search(part) and part.scoring is not None:
                part.scoring = _weighted(part.scoring)
        yield


def _weighted(scoring: Any) -> Any:
    if isinstance(scoring, dict | list | tuple | set):
        named = scoring if isinstance(scoring, dict) else {name: name for name in scoring}
        return {name: _weighted(each) for name, each in named.items()}
    scorer = copy.deepcopy(sys.modules["sklearn.metrics"].get_scorer(scoring))
    if not hasattr(scorer, "set_score_request"):
        raise ValueError(f"{scoring!r} cannot score with weights. Build it with make_scorer.")
    return scorer.set_score_request(sample_weight=True)


def _weight_argument(estimator: Any) -> str | None:
    """The keyword of `fit` that reaches the final regressor's sample_weight, if there is one."""
    if _takes_weights(estimator.fit):
        return "sample_weight"
    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        inner = _weight_argument(last)
        return inner and f"{name}__{inner}"
    if inspect.getfullargspec(inspect.unwrap(estimator.fit)).varkw is None:
        return None
    # A transformed target, say, passes its keywords on to what it wraps.
    inner = getattr(estimator, "regressor", getattr(estimator, "estimator", None))
    return _weight_argument(inner) if hasattr(inner, "fit") else "sample_weight"
