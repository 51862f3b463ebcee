"""What the kernel learner returns: predictions with their errors, in the label's own units."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._checks import Floats, Indices, as_level, as_number
from .._display import Shown
from ..model import Forecast
from ._columns import Columns
from ._doubt import SlipDoubt
from ._ensemble import Ensemble
from ._extrapolation import Bounds, Extrapolation
from ._joint import JointPosterior
from ._labels import Labels
from ._learn import learn
from ._mixture import Mixture
from ._prior import prior_for
from ._relevances import relevances
from ._settings import Settings
from ._trust import calibration, implied_bounds, rate_factor, recalibrated

_BLOCK_VALUES = 1 << 15  # few enough to stay in the processor's cache
_NAMES_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Fitting:
    """Checked labels, and the options of their fit. A model keeps them, to fit them again."""

    columns: Columns
    labels: Labels
    x: Floats  # the distinct inputs
    row_of: Indices  # labels with the same number are held out together
    label_of: Indices  # for each label that was given, its place among `labels`
    trust_labels: bool
    seek: int

    def model(self, settings: Settings, bounds: Bounds | None) -> "KernelModel":
        """Learn from the labels. Without `bounds`, they are guessed."""
        prior = prior_for(self.columns, settings, self.labels)
        ensemble = learn(prior, self.labels, self.trust_labels, self.seek)

        # What the members say of held-out labels tells how far to trust them.
        left_out = ensemble.left_out(self.row_of)
        guesses_bounds = bounds is None
        if bounds is None:
            bounds = implied_bounds(ensemble, left_out, self.seek)
        extrapolation = Extrapolation(ensemble, left_out, self.x, bounds)
        left_out = extrapolation.held_back(left_out, left_out.means)
        factor = calibration(ensemble, left_out, bounds)
        model = KernelModel(self, ensemble, extrapolation, left_out, guesses_bounds, factor)

        rate = rate_factor(ensemble, model.predict, self.x)
        doubt = SlipDoubt.of(ensemble, left_out.mean())
        return replace(model, _rate=rate, _doubt=doubt)


@dataclass(frozen=True, eq=False, repr=False)
class KernelModel(Shown):
    """The posterior of the whole function, from `KernelLearner.fit`. All is in the label's units.

    What it says of single labels, such as `held_out`, is in the order in which they were given.
    """

    _fitting: Fitting
    _ensemble: Ensemble
    _extrapolation: Extrapolation
    _left_out: Mixture  # what the other rows say of each of the ensemble's labels
    _guesses_bounds: bool
    _calibration: float  # a factor on every standard deviation
    _rate: float = 1.0  # and one on every prediction
    _doubt: SlipDoubt | None = None

    def predict(self, x: ArrayLike) -> Floats:
        """The label to expect at each row of x, shape (n,)."""
        return self._mean(self._mixture(x, with_variance=False))

    def std(self, x: ArrayLike, *, noise: bool = False) -> Floats:
        """The standard deviation of the function at each row of x, or with `noise` of a label."""
        std = self._calibrated(self._mixture(x).std(noise))
        return self._with_doubt(std, x)

    def interval(self, x: ArrayLike, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper bounds that hold a new label at x with probability `level`."""
        found = self.forecast(x, level)
        return found.lower, found.upper

    def forecast(self, x: ArrayLike, level: float = 0.9) -> Forecast:
        """`predict`, `interval` and `std` with noise, for the price of one."""
        level = as_level(level)
        mixture = self._mixture(x)
        mean = self._mean(mixture)
        # A few draws of the kernel understate how little a few labels tell of the variance, so the
        # quantile is Student's. A limit tells next to nothing of the variance, and does not count.
        n_numbers = np.sum(self._ensemble.labels.limits == 0)
        z = special.stdtrit(max(n_numbers - 1, 1), (1 + level) / 2)
        lower = np.minimum(mixture.quantile(-z), mean) - self._lone_label_error
        upper = np.maximum(mixture.quantile(z), mean) + self._lone_label_error
        if self._doubt:
            below, above = self._doubt.reach(self._columns.pool.matching(x), (1 - level) / 2)
            lower = lower + below
            upper = upper + above
        lower, upper = np.clip([lower, upper], *self.bounds)
        std = self._with_doubt(self._calibrated(mixture.std(noise=True)), x)
        return Forecast(mean, lower, upper, std)

    def if_slips(self) -> "KernelModel":
        """The same predictions, with the errors that hold if the labels set aside are accidents.

        This model's own `std` and intervals allow for their being real.
        """
        return replace(self, _doubt=None) if self._doubt else self

    def chance_above(self, x: ArrayLike, value: float) -> Floats:
        """The chance that a new label at each row of x is above this value.

        Only a bound that was given makes that certain. Slips count as accidents here.
        """
        value = as_number(value, "value")
        model = self._reaching(value)
        mixture = model._mixture(x, is_held_back=False)
        chances = 1 - mixture.chance_below(np.array([value]))
        chances = recalibrated(chances, model._ensemble, model._left_out, value)
        lowest, highest = self.bounds
        if value < lowest:
            return 1 - self._chance_of_no_bound(lowest) * (1 - chances)
        if value >= highest:
            return self._chance_of_no_bound(highest) * chances
        return chances

    def posterior(self, x: ArrayLike) -> JointPosterior:
        """The function at all the rows of x together, on the scale that the labels have taught."""
        near = self._extrapolation.pulled_in(self._columns.pool.matching(x))
        return JointPosterior(self._without_guessed_top._ensemble, self._columns(near))

    @cached_property
    def held_out(self) -> Floats:
        """Each label as the others predict it, without itself and its replicates."""
        return self._mean(self._left_out)[self._label_of]

    @cached_property
    def held_out_std(self) -> Floats:
        """The standard deviation to expect of each label around `held_out`."""
        return self._calibrated(self._left_out.std(noise=True))[self._label_of]

    @cached_property
    def label_weights(self) -> Floats:
        """How much each label counted: 1, or for a slip its usual variance over the one it got."""
        ensemble = self._ensemble
        shares_of_doubt = [each.stand_ins.doubt / each.variances for each in ensemble.members]
        weights = np.where(ensemble.is_slip, 1 - ensemble.shares @ shares_of_doubt, 1)
        return weights[self._label_of]

    @property
    def surprises(self) -> Indices:
        """The places of labels that would be taken for slips, were they not what `seek` is for."""
        return np.flatnonzero(self._ensemble.is_surprise[self._label_of])

    @property
    def bounds(self) -> Bounds:
        """The least and the greatest that a label can be: as given, or as the labels imply."""
        return self._extrapolation.bounds

    @cached_property
    def noise(self) -> float:
        """The standard deviation of a label around the function, over the measured rows."""
        mixture = replace(self._left_out, shares=self._ensemble.shares[:, None])
        of_each_label = mixture.within(mixture.noises)
        root_mean_square = np.hypot.reduce(of_each_label) / np.sqrt(len(of_each_label))
        return float(self._calibrated(root_mean_square))

    @property
    def scale(self) -> str:
        """The scale that explains the labels best: "plain", "root", "log", "asinh", "logit"."""
        return self._ensemble.scale.name

    @cached_property
    def relevances(self) -> Floats:
        """Each column's share in the mean squared change of the predictions when it is shuffled.

        The levels of a category divide one share between them.
        """
        return relevances(self.predict, self._columns.pool)

    @cached_property
    def coefficients(self) -> Floats:
        """The best fit in the basis to the predictions over the pool. `predict` does not use it."""
        pool = self._columns.pool
        return pool.best_fit(self.predict(pool.x))

    def _rows(self) -> list[tuple[str, ...]]:
        names = self._columns.pool.input_names or [f"x{i}" for i in range(len(self.relevances))]
        first = np.argsort(-self.relevances, kind="stable")[:_NAMES_SHOWN]
        slips = [f"{i} (weight {w:.1g})" for i, w in enumerate(self.label_weights) if w < 1]
        lowest, highest = self.bounds
        has_a_bound = np.isfinite(self.bounds).any()
        rows = [
            ("Model", "Gaussian process"),
            ("labels", str(len(self._label_of))),
            ("slips", ", ".join(slips)),
            ("scale", self.scale),
            ("bounds", f"{lowest:g} to {highest:g}" if has_a_bound else ""),
            ("noise", f"{self.noise:.2g}"),
            ("most relevant", ", ".join(f"{names[i]} {self.relevances[i]:.0%}" for i in first)),
        ]
        return [(name, text) for name, text in rows if text]

    @property
    def _columns(self) -> Columns:
        return self._fitting.columns

    @property
    def _label_of(self) -> Indices:
        return self._fitting.label_of

    @cached_property
    def _without_guessed_top(self) -> "KernelModel":
        """A logit ends at its top, so the labels are learned again without one."""
        has_logit = any(member.scale.name == "logit" for member in self._ensemble.members)
        if not (has_logit and self._guesses_bounds):
            return self
        settings = replace(self._ensemble.prior.settings, tops=())
        return self._fitting.model(settings, bounds=None)

    @cached_property
    def _without_guessed_floor(self) -> "KernelModel":
        """The same for a root or a log, which end at 0."""
        settings = replace(self._ensemble.prior.settings, tops=(), powers=())
        return self._fitting.model(settings, bounds=None)

    def _reaching(self, value: float) -> "KernelModel":
        """A model of the same labels whose scales all reach this value, unless bounds forbid it."""
        model = self._without_guessed_top
        values = [member.scale.forward(np.array(value)) for member in model._ensemble.members]
        is_reached = np.isfinite(values).all()
        if is_reached or not self._guesses_bounds:
            return model
        return self._without_guessed_floor

    def _chance_of_no_bound(self, bound: float) -> float:
        """A given bound is certain. A guessed one is the surer, the more labels pile up at it."""
        if not self._guesses_bounds:
            return 0.0
        labels = self._ensemble.labels
        n_piled = np.sum(labels.is_piled & (labels.y == bound))
        return 1 / (n_piled + 1)

    def _with_doubt(self, std: Floats, x: ArrayLike) -> Floats:
        """The standard deviation, with what the slips add if they are real."""
        if not self._doubt:
            return std
        return np.hypot(std, self._doubt.std(self._columns.pool.matching(x)))

    @property
    def _lone_label_error(self) -> float:
        """Added to every error, since one label alone tells nothing of the variance."""
        return np.inf if len(self._ensemble.labels.y) == 1 else 0.0

    def _has_label(self, x: Floats) -> np.ndarray:
        """Whether a row with the same inputs has a label, for each row of x."""
        labelled = self._ensemble.labels.points
        return np.isin(self._columns(x).rounded_keys(), labelled.rounded_keys())

    def _mean(self, mixture: Mixture) -> Floats:
        return np.clip(self._rate * mixture.mean(), *self.bounds)

    def _calibrated(self, std: Floats) -> Floats:
        # The factor is an average. It must not carry a large error beyond the labels' own size.
        most = np.maximum(std, np.ptp(self._ensemble.labels.y) / 2)
        return np.minimum(self._calibration * std, most) + self._lone_label_error

    def _mixture(
        self, x: ArrayLike, with_variance: bool = True, is_held_back: bool = True
    ) -> Mixture:
        """What the members say of a label at each row of x.

        A row that is out of reach gets the mean at the table's edge, and the difference is added
        to its variance. If `is_held_back`, the means also keep to the bounds and the labels' range.
        """
        x = self._columns.pool.matching(x)
        mixture = self._ensemble.mixture(self._moments(x, with_variance))
        near = self._extrapolation.pulled_in(x)
        means = mixture.means
        if not np.array_equal(near, x):
            means = self._ensemble.mixture(self._moments(near, with_variance=False)).means
        if is_held_back:
            return self._extrapolation.held_back(mixture, means)
        variances = mixture.variances + (mixture.means - means) ** 2
        return replace(mixture, means=means, variances=variances)

    def _moments(self, x: Floats, with_variance: bool) -> Floats:
        """Each member's `forecast`, shape (members, 3, rows), computed for a block at a time."""
        members = self._ensemble.members
        step = max(_BLOCK_VALUES // len(members[0].posterior.landmarks), 128)
        blocks = []
        for first in range(0, len(x), step):
            points = self._columns(x[first : first + step])
            blocks.append([member.forecast(points, with_variance) for member in members])
        return np.dstack(blocks)
