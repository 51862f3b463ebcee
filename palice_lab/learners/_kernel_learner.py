"""The learner of kernel EISD: a Gaussian process that averages over its own priors."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Indices, as_bounds, as_rows
from .._linalg import distinct_rows, fixed_sample
from ..bases import Basis
from ..whitening import Pool
from ._arguments import check_errors_and_sides, labels_that_are_in, of_each_label, unweighted_labels
from ._columns import Columns
from ._extrapolation import Bounds
from ._given_model import check_given_model
from ._kernel_model import Fitting, KernelModel
from ._kernels import CompositeKernel, Points
from ._labels import Labels, piled_sides, without_copies
from ._posterior import conditioned
from ._prior import Prior
from ._settings import Settings

_SMALL = 1e-6  # a variance on the scales that is too small for their curvature to matter


@dataclass(frozen=True, eq=False, repr=False)
class KernelLearner:
    """The learner of `kernel_eisd`, for any labelled rows, however they were chosen.

    The labels are taken to be a trend in the basis + a line and a curve in each column + products
    of two columns + a smooth function of them all + noise. That is a Gaussian process (Rasmussen
    and Williams, 2006). The sizes of the parts, the relevance of each column and the label's scale
    (plain, root, log, asinh or logit) are averaged over, each by how well it explains the labels.

    Give a category as adjacent 0/1 columns, or name its columns in a `Pool`. More than 24 numbers
    that move together, as in a spectrum, are replaced by 20 principal components. A basis with over
    50 functions, and fewer than two rows of the pool for each, is not used as a trend: it serves
    only for `coefficients`.

    Examples
    --------
    >>> import numpy as np
    >>> from palice_lab import Polynomial
    >>> from palice_lab.pool import KernelLearner
    >>> x_pool = np.random.default_rng(0).uniform(-2, 2, (200, 3))
    >>> x = x_pool[:40]
    >>> model = KernelLearner.from_pool(x_pool, Polynomial(1)).fit(x, np.sin(2 * x[:, 1]))
    >>> model.predict([[0, np.pi / 4, 0]]).round(1), model.relevances.round(1)
    (array([1.]), array([0., 1., 0.]))
    """

    pool: Pool
    columns: Columns
    settings: Settings = field(default_factory=Settings)
    uses_weights: ClassVar[bool] = False
    max_labels: ClassVar[int] = 10_000

    @classmethod
    def from_pool(cls, x_pool: ArrayLike | Pool, basis: Basis) -> "KernelLearner":
        """The learner of `kernel_eisd(x_pool, basis, ...)`, whatever the budget and the seed."""
        pool = Pool.of(x_pool, basis)
        return cls(pool, Columns(pool))

    def __str__(self) -> str:
        axes = self.columns.axes
        components = "" if axes is None else f" on {axes.shape[1]} principal components"
        return f"Gaussian process{components}, with relevances"

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        standard_errors: ArrayLike | None = None,
        censored: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        bounds: tuple[float | None, float | None] | None = None,
        trust_labels: bool = False,
        seek: Literal[-1, 0, 1] = 0,
    ) -> KernelModel:
        """Fit the labels y, measured at x.

        Parameters
        ----------
        x : array_like, shape (n, d) or (n,)
        y : array_like, shape (n,)
            At most 10,000. Beyond 1,500 distinct rows of x the kernel has low rank.
        weights : array_like, shape (n,), optional
            The points need no weights, so these must be equal.
        standard_errors : array_like, shape (n,), optional
            Of each label, or 0 where it is not known. Its square is added to that label's noise.
        censored : array_like, shape (n,), optional
            -1 where the label is only known to be below y, +1 for above y, and 0 elsewhere.
        rows : array_like, shape (n,), optional
            A number for each thing that was measured, which its replicates share. They are held
            out together. By default, labels with equal x are replicates.
        bounds : pair of float or None, optional
            The least and the greatest that a label can be. By default 0, 1 or 100 if the labels
            crowd it and never cross it. Such a guess holds back neither `chance_above` nor a
            search. `(None, None)` says that there are none.
        trust_labels : bool
            Count every label in full. By default, one that the others contradict grossly is taken
            for a slip, and gets the small weight that `label_weights` shows. The errors and
            intervals still allow for its being real.
        seek : {-1, 0, 1}
            +1 in a search for high labels, and -1 for low ones. A label that is odd in that
            direction then counts in full until it has a replicate, and is among the `surprises`.
        """
        inputs, y = unweighted_labels(x, y, weights, self.pool.x.shape[1], self.pool.input_names)
        check_kernel_labels(len(y))
        if seek not in (-1, 0, 1):
            raise ValueError(f"seek is {seek!r}. Pass +1 for high labels, -1 for low ones, or 0.")
        errors = of_each_label(standard_errors, "standard_errors", x, len(y))
        sides = of_each_label(censored, "censored", x, len(y))
        check_errors_and_sides(errors, sides)
        given_bounds = None if bounds is None else as_bounds(bounds, y)
        row_numbers = of_each_label(rows, "rows", x, len(y))
        settings = self._settings_for(given_bounds, seek)

        # Labels with equal inputs share a point. With equal row numbers too, they are replicates.
        distinct, point_of = distinct_rows(inputs)
        _, row_of = distinct_rows(np.column_stack([point_of, row_numbers]))
        kept, label_of = without_copies(row_of, np.column_stack([y, errors, sides]))

        # Numbers that pile up at a bound count as limits.
        piled = np.where(sides == 0, piled_sides(y, given_bounds, settings), 0)
        labels = Labels(
            points=self.columns(distinct),
            point_of=point_of,
            y=y,
            standard_errors=errors,
            sides=sides + piled,
            is_piled=piled != 0,
        )
        fitting = Fitting(
            self.columns, labels.where(kept), distinct, row_of[kept], label_of, trust_labels, seek
        )
        return fitting.model(settings, given_bounds)

    def expected_error(
        self,
        rows: Any,
        *,
        measured: ArrayLike = (),
        labels: ArrayLike | KernelModel | None = None,
        target: ArrayLike | None = None,
    ) -> Any:
        """The EISD that will be left once `rows` are measured too (Sung Eq. 4.8).

        Parameters
        ----------
        rows : array_like of int, or a list of such designs
            Positions in the pool. A row that repeats, or is in `measured` too, is measured again.
        measured, labels, target
            As for `kernel_eisd`.

        Returns
        -------
        float, or ndarray with one for each design
            The mean variance of the function, without the noise. It is in the label's squared
            units if there are labels, and otherwise in units of the noise's variance.
        """
        x = self.pool.x
        known = as_rows(measured, "measured", len(x))
        model = self._steering(known, labels)
        kernel, at, importance = self._outlook(model, target)

        if isinstance(rows, Iterator):  # to look at its designs would use them up
            rows = list(rows)
        are_many = np.iterable(rows) and any(np.iterable(design) for design in rows)
        batches = rows if are_many else [rows]
        designs = []
        for batch in batches:
            new = as_rows(batch, "rows", len(x), may_repeat=True)
            designs.append(np.append(known, new))
        check_kernel_labels(max(map(len, designs)))
        errors = [importance @ self._variance_left(kernel, x[design], at) for design in designs]
        return np.array(errors) if are_many else float(errors[0])

    def _settings_for(self, bounds: Bounds | None, seek: int) -> Settings:
        """A logit ends at 0 and at its top. That must not contradict bounds, or cap a search."""
        if bounds is not None:
            lowest, highest = bounds
            tops = (highest,) if lowest == 0 else ()
            return replace(self.settings, tops=tops, top_doubt=0)
        if seek:
            return replace(self.settings, tops=())
        return self.settings

    def _outlook(
        self, model: KernelModel | None, target: ArrayLike | None
    ) -> tuple[CompositeKernel, Points, Floats]:
        """The kernel to plan with, points that stand for the target, and each one's importance.

        The kernel is that of the labels so far, or else the prior's, with the noise as the unit.
        """
        x = self.pool.x if target is None else self.pool.matching(target, "target")
        rows = fixed_sample(np.arange(len(x)), self.settings.target_rows)
        points = self.columns.of_rows(rows) if target is None else self.columns(x[rows])
        if model is None:
            prior = Prior(self.columns, replace(self.settings, own=0))
            kernel = prior.kernel(prior.mode)
            importance = np.full(len(rows), 1 / kernel.noise_variance)
        else:
            # The importance is the scale's squared slope, which takes a variance to the label's
            # units. On a log scale, the same doubt costs more where the labels are large.
            kernel = model._ensemble.typical
            mixture = model._mixture(x[rows], with_variance=False)
            small_variances = np.full_like(mixture.means, _SMALL)
            importance = mixture.within(small_variances) ** 2 / _SMALL
        return kernel, points, importance / len(rows)

    def _variance_left(self, kernel: CompositeKernel, x: Floats, at: Points) -> Floats:
        """That of f, once the inputs x are measured. It does not depend on their labels."""
        if not len(x):
            return kernel.diagonal(at)
        distinct, counts = np.unique(x, axis=0, return_counts=True)
        points = self.columns(distinct)
        any_labels = np.zeros(len(points))
        posterior = conditioned(kernel, points, any_labels, kernel.noise(points) / counts)
        _, variance = posterior.moments(at)
        return variance

    def _steering(self, measured: Indices, labels: Any, seek: Any = 0) -> KernelModel | None:
        """The model of the measured rows' labels, or None if they tell nothing yet."""
        check_given_model(labels, self.columns)
        if isinstance(labels, KernelModel):
            labels_differ = np.ptp(labels._ensemble.labels.y) > 0
            return labels if labels_differ else None
        if labels is None or (np.size(labels) == 0 and len(measured) == 0):
            return None
        rows, y = labels_that_are_in(labels, measured, self.pool._row_names)
        if len(set(y)) < 2:
            return None
        return self.fit(self.pool.x[rows], y, rows=rows, seek=seek)


def check_kernel_labels(n_labels: int) -> None:
    if n_labels > KernelLearner.max_labels:
        raise ValueError(
            f"{n_labels:,} labels are above the limit of {KernelLearner.max_labels:,} for kernel "
            "EISD. Use fewer, or pool.robust_eisd, which takes 100,000."
        )
