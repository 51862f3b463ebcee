"""Labels that look ordinary by themselves, and wrong beside the model, a replicate or a batch."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from .._checks import Indices
from ..pool import KernelModel
from ._intervals import Model
from ._sheets import Labels
from ._words import rounded

_ENOUGH_ROWS = 10
# In robust standard deviations of the held-out errors.
_FAR, _FAR_FOR_A_SLIP, _NEAR = 12, 5, 2
_SLIPS = np.array([-1, 1e-3, 1e-2, 0.1, 10, 100, 1000])
_MATERIAL = 0.5  # of the labels' standard deviation
_AT_MOST = 3
_FEWEST_IN_A_BATCH = 3
_BY_CHANCE = 0.002  # how often sound batches may be called offset


def far_from_the_model(
    ids: Sequence[str], labels: Labels, model: Model, has_mean: bool
) -> Iterator[str]:
    """Every label that the model took for a slip, and the worst of those that it still counts."""
    rows, y, held_out, weights = labels.rows, labels.y, model.held_out, model.label_weights
    errors, is_plain = np.abs(y - held_out), labels.sides == 0
    if (len(set(rows)) < _ENOUGH_ROWS and weights.min() == 1) or not model.held_out_std.all():
        return
    # A median overlooks a long tail of honest errors, for which a posterior allows.
    typical = 1.48 * np.median((errors / model.held_out_std)[is_plain])
    usual = model.held_out_std * max(typical, 1 if isinstance(model, KernelModel) else 0)
    mended = np.abs(y[:, None] * _SLIPS - held_out[:, None]).min(axis=1)
    is_typo = (errors > _FAR_FOR_A_SLIP * usual) & (mended < np.maximum(_NEAR * usual, errors / 10))
    is_far = (is_typo | (errors > _FAR * usual)) & (errors > _MATERIAL * y.std()) & is_plain
    worst = sorted(np.flatnonzero(is_far & (weights == 1)), key=lambda line: -errors[line])
    for line in [*np.flatnonzero(weights < 1), *worst[:_AT_MOST]]:
        found = (
            f"The label {y[line]:g} of {ids[rows[line]]!r} is far from the "
            f"{rounded(held_out[line])} that the other rows predict"
        )
        check = f"Check {'its sign and decimal mark' if is_typo[line] else 'it'}: if it is right,"
        if weights[line] == 1:
            yield f"{found}. {check} leave it."
        else:
            where = " in the predictions, and its full weight in the mean" * has_mean
            weight = f"so it got the weight {weights[line]:.1g}{where}"
            yield f"{found}, {weight}. {check} pass `trust_labels=True`."


def far_from_their_replicates(ids: Sequence[str], labels: Labels) -> Iterator[str]:
    rows, y = labels.rows, labels.y
    distinct, counts = np.unique(rows, return_counts=True)
    groups = {row: y[rows == row] for row in distinct[counts > 1].tolist()}
    ranges = {row: np.ptp(labels) for row, labels in groups.items()}
    if len(groups) < 2:
        return
    row = max(ranges, key=lambda row: ranges[row])
    others = [size for other, size in ranges.items() if other != row]
    # The fewer the others, the likelier that they agree by luck.
    if ranges[row] > max(max(others) * (3 + 60 / len(others) ** 2), _MATERIAL * y.std()):
        yield (
            f"The replicates of {ids[row]!r} run from {groups[row].min():g} to "
            f"{groups[row].max():g}, and no others differ by more than {rounded(max(others))}. "
            "Check them."
        )


def offset_batches(
    names: Sequence[str], batch_of: Indices, labels: Labels, model: Model
) -> Iterator[str]:
    """Student's test of each batch's held-out errors against the others'. The worst is named."""
    usable = (labels.sides == 0) & (model.held_out_std > 0)
    errors, weights = (labels.y - model.held_out)[usable], model.held_out_std[usable] ** -2
    batch_of, rows, found = batch_of[usable], labels.rows[usable], []
    for batch in np.unique(batch_of):
        side = (batch_of == batch).astype(int)
        sizes = [len(set(rows[side == each])) for each in (0, 1)]  # replicates are missed alike
        if min(sizes) >= _FEWEST_IN_A_BATCH:
            totals, freedom = np.bincount(side, weights), sum(sizes) - 2
            means = np.bincount(side, weights * errors) / totals
            variance = weights @ (errors - means[side]) ** 2 / freedom * np.sum(1 / totals)
            offset = means[1] - means[0]
            chance = 2 * special.stdtr(freedom, -abs(offset) / np.sqrt(variance or np.inf))
            found.append((float(f"{chance:.3g}"), -batch, offset))  # of two, blame the later
    if found and min(found)[0] < _BY_CHANCE / len(found):
        _, batch, offset = min(found)
        yield (
            f"The labels of {names[-batch]} are offset: they lie about {rounded(abs(offset))} "
            f"{'above' if offset > 0 else 'below'} those of like rows in the other batches. The "
            "fit takes that for noise. If an instrument was recalibrated, correct the labels. To "
            "be sure, measure a few earlier rows again."
        )
