"""The greedy loop for a goal, on the joint posterior of the rows that matter most to it."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .._checks import Floats, Indices, as_vector
from ..goals import Goal
from ..learners import JointPosterior, KernelModel
from ._exchange import greedy
from ._request import Request

_SHORTLIST = 1_500
_MOST_AT_ONCE = 1_000  # new and pending rows. Each lowers the covariance of the whole shortlist


def batch_for(goal: Goal, model: KernelModel, request: Request) -> Iterator[Indices]:
    """The new rows, all at once."""
    x, budget, measured = request.pool.x, request.budget, request.measured
    pending = measured[~model._has_label(x[measured])] if len(measured) else measured
    if (count := budget.n_rows + len(pending)) > _MOST_AT_ONCE:
        raise ValueError(
            f"This batch and the pending rows are {count:,}, above the limit of {_MOST_AT_ONCE:,} "
            "for a goal. Take smaller batches: each then learns from the one before."
        )
    worth = partial(_checked_worth, goal, any(budget.prices[request.is_open]))
    rows = np.arange(len(x))
    if len(x) > _SHORTLIST:  # judge the rows in random parts of the pool, and keep the best
        parts = np.array_split(request.rng.permutation(rows), 1 + len(x) // _SHORTLIST)
        rows, charges = np.concatenate(parts), budget.charges()
        gains = np.concatenate([worth(model.posterior(x[part])) / charges[part] for part in parts])
        best = np.lexsort([-gains, np.isinf(charges[rows])])[:_SHORTLIST]
        rows = np.union1d(rows[best], pending)
    posterior = model.posterior(x[rows])
    for place in np.flatnonzero(np.isin(rows, pending)):
        posterior.measure(int(place))
    yield rows[greedy(posterior, worth, budget.among(rows), budget.n_rows)]


def _checked_worth(goal: Goal, has_prices: bool, posterior: JointPosterior) -> Floats:
    worth = as_vector(goal(posterior), "The worth that the goal returns", len(posterior.mean))
    if has_prices and worth.min() < 0:
        raise ValueError(
            "The goal gives some row a negative worth, so it is no gain, and only a gain can be "
            "divided by a price. Use one that is never below 0, such as goals.expected_excess."
        )
    return worth
