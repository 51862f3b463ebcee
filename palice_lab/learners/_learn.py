"""The way from labels to a prediction. Start reading the kernel learner here, at `learn`.

A label, on its scale, is f(x) + noise, and f is a Gaussian process. Sections and equations are
those of Rasmussen and Williams (2006). `KernelLearner.fit` checks the labels and calls `learn`,
and `KernelModel.forecast` turns the members' answers into a prediction with an interval.

The model
    _settings        the constants
    _columns         what the kernel sees of a row, with _categories and _spectra
    _kernels         the parts of f, and the noise
    _prior           the parameters of those, and the prior on them
    _scales          plain, root, log, asinh or logit, with _kink for the penalties in a search
    _labels          the labels as they were given
    _noise           each label's value on a scale, and its own variance
Learning
    _gaussian        the formulas that any Gaussian process needs
    _posterior       f, given a kernel and one value at each point
    _member          the same given the labels, with their evidence
    _tuning          the parameters' mode, and draws from around it
    _slips           which labels are accidents, unless _regions or _tails explain them
    _ensemble        the members, and their shares
Predicting
    _mixture         the members' answers as one
    _extrapolation   how far they are followed beyond the labels and the table
    _trust           the bounds and the corrections that held-out labels call for
    _doubt           what slips add to the error
    _joint           f at many rows together
    _failures        where runs fail, with _classifier
    _relevances      how much each column matters
"""

from dataclasses import replace

import numpy as np

from .._checks import Floats, Indices
from ._ensemble import Ensemble
from ._gaussian import spread_sample
from ._kink import kink_for
from ._labels import Labels
from ._member import Member
from ._noise import StandIns
from ._prior import Prior
from ._slips import find_slips
from ._tuning import draws, tune


def learn(prior: Prior, typed: Labels, trust_labels: bool, seek: int) -> Ensemble:
    """A few Gaussian processes that explain the labels. The options are `KernelLearner.fit`'s."""
    # A search needs only the order of the bad labels, so it learns from mild penalties.
    kink = kink_for(typed.y, seek, prior.settings) if seek else None
    labels = replace(typed, y=kink.softened(typed.y)) if kink else typed

    # 1. Find the kernel and the noise that explain the labels best (their section 5.4).
    no_label = np.zeros(len(labels.y), dtype=bool)
    tuned = tune(prior, labels, is_aside=no_label)

    # 2. If some labels are slips, tune without them, and then give each a large noise of its own.
    is_odd = no_label if trust_labels else find_slips(tuned)
    is_surprise = is_odd & _may_be_discoveries(labels, seek)
    is_slip = is_odd & ~is_surprise
    if is_slip.any():
        tuned = tune(prior, labels, is_aside=is_slip)
        tuned = tuned.revised(StandIns.with_slips, is_slip)

    # 3. Other kernels explain them nearly as well. Draw some, and weigh the scales under each.
    vectors = draws(tuned)
    chances = np.column_stack([tuned.weighed(vector).shares for vector in vectors])

    # 4. Take a few pairs of a scale and a kernel, and condition each on the labels (Eq. 2.22).
    scale_places, draw_places, shares = _sampled_pairs(chances, prior.settings.n_draws)
    members = []
    for scale_place, draw_place in zip(scale_places, draw_places, strict=True):
        stand_ins = tuned.stand_ins[scale_place]
        scale = replace(stand_ins.scale, kink=kink)  # so that it leads back to the typed labels
        kernel = prior.kernel(vectors[draw_place])
        members.append(Member(kernel, replace(stand_ins, scale=scale)))

    # Average the parameters, and not their logs, so that one draw cannot write a column off.
    log_of_mean = np.logaddexp.reduce(vectors) - np.log(len(vectors))
    typical = prior.kernel(log_of_mean)
    return Ensemble(members, shares, prior, typed, is_slip, is_surprise, typical)


def _may_be_discoveries(labels: Labels, seek: int) -> np.ndarray:
    """Labels on the side that a search seeks, with no replicate that could refute them."""
    is_sought = seek * (labels.y - np.median(labels.y)) > 0
    is_alone = np.bincount(labels.point_of)[labels.point_of] == 1
    return is_sought & is_alone


def _sampled_pairs(chances: Floats, size: int) -> tuple[Indices, Indices, Floats]:
    """The rows and the columns of a few cells that stand for this table, and each one's share."""
    cells, counts = spread_sample(chances, size, total=chances.sum())
    rows, columns = np.unravel_index(cells, chances.shape)
    return rows, columns, counts / size
