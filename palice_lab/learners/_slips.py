"""Which labels are slips: a failed run typed as 0, a lost decimal mark, a mixed-up sample."""

import numpy as np

from .._checks import Floats
from ._tuning import Tuned, tune

_USUAL_ERROR = 0.674  # the median size of a normal error, in standard deviations


def find_slips(tuned: Tuned) -> np.ndarray:
    """Set the suspects aside and tune again. Those that this fit is far from are slips.

    Several slips hide each other, since together they pass for noise. So suspicion is cheap, and
    falls again: once the worst are out, the next ones show.
    """
    prior, labels = tuned.evidence.prior, tuned.evidence.labels
    settings, y = prior.settings, labels.y
    low, middle, high = np.quantile(y, [0.25, 0.5, 0.75])
    is_aside = np.zeros(len(y), dtype=bool)
    if len(y) < settings.fewest_judged or low == high or len(np.unique(y)) <= 3:
        return is_aside  # a rare value among so few different ones is what the labels are about

    # Nothing can contradict the only label of a category's level.
    levels = labels.points.levels[labels.point_of]
    is_judged = ~levels[:, levels.sum(axis=0) == 1].any(axis=1)
    errors, scores = _errors(tuned)
    # Far labels that predict each other, as those of one rich site do, are no accident.
    is_far = np.maximum(low - y, y - high) > settings.fence * (high - low)
    is_far &= np.abs(errors) > np.abs(y - middle) * settings.unexplained
    for _ in range(settings.passes):
        stands_out = scores > settings.suspect * np.median(scores) / _USUAL_ERROR
        stands_out &= np.abs(errors) > settings.material * (high - low)
        is_suspect = is_judged & (is_aside | is_far | stands_out)
        # Too many suspects would leave too little to judge them by, so keep the worst.
        is_suspect &= scores > np.quantile(scores * is_suspect, 1 - settings.most_slips)
        if (is_suspect == is_aside).all():
            break
        is_aside = is_suspect
        errors, scores = _errors(tune(prior, labels, is_aside))
    # A slip is both improbable for the model, and large beside the spread of all the labels.
    in_spreads = np.abs(errors) / y[~is_aside].std()
    is_improbable = scores > np.sqrt(2 * np.log(len(y))) + settings.slip
    return is_aside & is_improbable & (in_spreads > 1) & (scores + in_spreads > settings.gross)


def _errors(tuned: Tuned) -> tuple[Floats, Floats]:
    """How far the others miss each label: in its units, and in standard deviations on its scale."""
    evidence, labels = tuned.evidence, tuned.evidence.labels
    best = evidence.stand_ins[np.argmax(evidence.scale_shares(tuned.mode))]
    mean, variance = tuned.predicted(best)
    errors = best.scale.extended(labels.y) - mean
    counts = labels.sides * errors >= 0  # a prediction beyond a limit does not miss it
    return counts * (labels.y - best.scale.back(mean)), counts * np.abs(errors) / np.sqrt(variance)
