"""What the intervals of a design's coefficients can rest on."""

from enum import Enum

import numpy as np

from .._checks import Floats
from ..design import Design
from ..learners import RobustLearner


class Grounds(Enum):
    """Each kind of design, with the sentence under its table."""

    DRAW = "The rows were drawn at random, so the intervals do not need the model to be right."
    WEIGHTS = (
        "If the rows were drawn at random and the weights undo that draw, the intervals do not "
        "need the model to be right. Otherwise they trust the model."
    )
    PRIOR = (
        "The intervals allow that the model is wrong, by a smooth residual of unknown size. They "
        "rest on that prior, and may cover less than they say. Those of pool.pivotal need none."
    )
    MODEL = "The intervals trust the model: if it is wrong, the fit has a bias that they leave out."
    MODEL_AND_NOISE = (
        "The intervals trust the model and the stated noise: if the model is wrong, the fit has a "
        "bias that they leave out."
    )

    @property
    def trusts_model(self) -> bool:
        return self in (Grounds.MODEL, Grounds.MODEL_AND_NOISE)


def grounds_of(design: Design) -> Grounds:
    """A fit that need not trust the model has weights that undo a draw, or a prior for the rest."""
    if isinstance(design.learner, RobustLearner):
        return Grounds.PRIOR
    weights = design.weights
    is_weighted = not _are_equal(weights)
    if design.indices is None:  # with no weights and no search, it drew from the test density
        return Grounds.DRAW if is_weighted or design.search is None else Grounds.MODEL
    if design.inclusion is not None:
        if _are_equal(weights * design.inclusion[design.indices]):
            return Grounds.DRAW
    elif design.noise is not None and _are_equal(np.sqrt(weights) * design.noise):
        return Grounds.MODEL_AND_NOISE
    elif design.inclusion_is_exact and not is_weighted:
        return Grounds.DRAW
    return Grounds.WEIGHTS if is_weighted else Grounds.MODEL


def _are_equal(values: Floats) -> bool:
    return bool(np.ptp(values) <= 1e-6 * values.max())
