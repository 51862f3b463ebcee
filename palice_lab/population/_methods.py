"""The methods of KS appendix A, which choose a training density and draw from it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, Seed, as_count, as_inputs, as_labels, check_rank, warn
from .._linalg import fit_variance, mean_one, squared_row_norms
from ..bases import Basis
from ..densities import Density, Population, describe, is_one_density
from ..design import Design, Search
from ..least_squares import LeastSquares
from ..whitening import RankWarning
from ._leverage_density import LeverageDensity

MAX_POINTS = 1_000_000
_MAX_DRAWS = 50


def alice(
    p_test: Any, basis: Basis, n_train: int, *, candidates: Iterable[Any], rng: Seed = None
) -> Design:
    """ALICE (KS Eq. 22): draw once from each candidate, and keep the draw with the lowest J_W.

    Parameters
    ----------
    p_test : frozen scipy.stats distribution, or a list with one for each independent input
    basis : callable
    n_train : int
        How many points to choose: at least the rank of the basis.
    candidates : list of densities, each like `p_test` or a LeverageDensity
        The training densities to try. Each must be positive wherever `p_test` is. A point drawn
        where `p_test` is 0 gets weight 0.
    rng : seed or numpy.random.Generator, optional

    Returns
    -------
    Design
        With the weights p_te/p_tr of KS Eq. 21. `search.best` is the chosen density. A draw
        that cannot determine the model is drawn again, within a bound.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.population import alice
    >>> widths = [stats.norm(0, c) for c in (0.5, 1.5, 9)]
    >>> design = alice(stats.norm(0, 1), Polynomial(2), 100, candidates=widths, rng=0)
    >>> design.x.shape, float(design.search.best.std())
    ((100,), 1.5)
    """
    return _Request(p_test, basis, n_train, rng).search("ALICE", candidates, weighted=True)


def cv_o(
    p_test: Any, basis: Basis, n_train: int, *, candidates: Iterable[Any], rng: Seed = None
) -> Design:
    """CV_O (KS Eq. 25): the search of `alice` with J_O and an unweighted fit.

    It has the least variance, and a bias that no budget removes if the model is wrong.

    Parameters
    ----------
    p_test, basis, n_train, candidates, rng
        As for `alice`.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.population import cv_o
    >>> widths = [stats.norm(0, c) for c in (0.5, 1.5, 3)]
    >>> design = cv_o(stats.norm(0, 1), Polynomial(1), 100, candidates=widths, rng=0)
    >>> float(design.search.best.std())
    3.0
    """
    return _Request(p_test, basis, n_train, rng).search("CV_O", candidates, weighted=False)


def fv_w(
    p_test: Any,
    basis: Basis,
    n_train: int,
    *,
    candidates: Iterable[Any] | None = None,
    rng: Seed = None,
) -> Design:
    """FV_W (KS Eq. 26-27): draw from the density with the lowest J_FW, and weight the fit.

    Without `candidates` that is the closed form, `LeverageDensity(p_test, basis)`. A candidate
    whose J_FW diverges scores infinity.

    Parameters
    ----------
    p_test, basis, n_train, candidates, rng
        As for `alice`.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.population import fv_w
    >>> search = fv_w(stats.norm(0, 1), Polynomial(2), 100, rng=0).search
    >>> search.best, search.scores.round(4)
    (p_te·h^0.5, array([0.0246]))
    """
    request = _Request(p_test, basis, n_train, rng)
    method = "FV_W"
    if candidates is None:
        method = "FV_W (closed form)"
        candidates = [LeverageDensity(p_test, basis)]
    given, densities = request.cover(candidates)
    scores = np.array([request.weighted_leverage(each) for each in densities])
    if scores.min() == np.inf:
        raise ValueError(
            f"candidates all have an infinite J_FW, starting with {describe(given[0])}: they fall "
            "off too fast where test inputs occur. Add a wider one, or leave candidates out."
        )
    x, weights = request.draw(densities[np.argmin(scores)])
    return request.design(method, x, weights, Search("density", "J_FW", given, scores / n_train))


def passive(p_test: Any, basis: Basis, n_train: int, *, rng: Seed = None) -> Design:
    """Passive learning (KS section 4.1): points from the test density, and an unweighted fit.

    Parameters
    ----------
    p_test, basis, n_train, rng
        As for `alice`.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.population import passive
    >>> passive(stats.multivariate_normal([0, 0]), Polynomial(1), 5, rng=0).x.shape
    (5, 2)
    """
    request = _Request(p_test, basis, n_train, rng)
    x, weights = request.draw(request.test, weighted=False)
    return request.design("Passive", x, weights)


def two_stage(
    p_test: Any,
    basis: Basis,
    n_train: int,
    *,
    candidates: Iterable[Any],
    x_first: ArrayLike,
    y_first: ArrayLike,
    rng: Seed = None,
) -> Design:
    """The bias-and-variance method of KS footnote 6 (Kanamori and Shimodaira, 2003).

    The residuals e of an unweighted fit to a first stage hold both noise and model error. The
    second stage is drawn from the candidate with the lowest mean of w e² h over the first stage,
    which estimates tr(U⁻¹S) + σ² tr(U⁻¹T). Here h is the leverage within the first stage.

    Parameters
    ----------
    p_test, basis, candidates, rng
        As for `alice`.
    n_train : int
        How many new points to choose.
    x_first : array_like, shape (m, d) or (m,)
        Points drawn from `p_test`, as by `passive`. There must be more than the model's rank.
    y_first : array_like, shape (m,)
        Their labels.

    Returns
    -------
    Design
        The m first points with weight 1, then the new ones with weight p_te/p_tr.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Polynomial
    >>> from palice_lab.population import passive, two_stage
    >>> p_test, line = stats.norm(0, 1), Polynomial(1)
    >>> x = passive(p_test, line, 25, rng=0).x
    >>> widths = [stats.norm(0, c) for c in (1, 1.5, 2)]
    >>> two_stage(p_test, line, 75, candidates=widths, x_first=x, y_first=x**2, rng=1).x.shape
    (100,)
    """
    first = as_inputs(x_first, "x_first")
    y = as_labels(y_first, "y_first", x_first, len(first))
    request = _Request(p_test, basis, n_train, rng, n_measured=len(first))
    given, densities = request.cover(candidates)
    request.check_first_stage(first)

    q, _ = np.linalg.qr(request.whitened(first))  # the fit's hat matrix is q qᵀ
    residuals = y - q @ (q.T @ y)
    shares = squared_row_norms(q) * residuals**2  # e² h / m
    scores = np.array([request.importance(each, first) @ shares for each in densities])
    x, weights = request.draw(densities[np.argmin(scores)])
    return request.design(
        "Two-stage",
        np.vstack([first, x]),
        np.concatenate([np.ones(len(first)), weights]),
        Search("density", "mean of w·e²·h", given, scores),
    )


class _Request(Population):
    """The arguments that all these methods share, checked, and the steps that they share."""

    def __init__(self, p_test: Any, basis: Basis, n_train: int, rng: Seed, n_measured: int = 0):
        super().__init__(p_test, basis)
        self.n_train = as_count(n_train, "n_train")
        self.rng = np.random.default_rng(rng)
        if n_train > MAX_POINTS:
            raise ValueError(f"n_train is {n_train:,}. Pass at most {MAX_POINTS:,}.")
        check_rank(n_train, n_measured, self.whitened.rank)

    def cover(self, candidates: Iterable[Any]) -> tuple[tuple[Any, ...], list[Density]]:
        """The candidates as given, and as densities that are known to cover the test density."""
        if is_one_density(candidates) or not isinstance(candidates, Iterable):
            raise ValueError(
                f"candidates is {describe(candidates)}. Pass a list of densities, even of one."
            )
        given = tuple(candidates)
        if not given:
            raise ValueError("candidates is empty. Pass at least one density.")
        return given, [self.covering(each, f"candidates[{i}]") for i, each in enumerate(given)]

    def check_first_stage(self, x: Floats) -> None:
        if x.shape[1] != self.test.n_inputs or (self.test.log_density(x) == -np.inf).any():
            raise ValueError(
                f"x_first has shape {x.shape}, and holds points that p_test cannot give. Draw the "
                "first stage with population.passive."
            )
        if len(x) <= self.whitened.rank or self.score(x, np.ones(len(x))) == np.inf:
            raise ValueError(
                f"x_first has {len(x)} points, too few or too alike to fit a model of rank "
                f"{self.whitened.rank} and leave residuals. Measure more in the first stage."
            )

    def draw(self, density: Density, weighted: bool = True) -> tuple[Floats, Floats]:
        x = density.draw(self.n_train, self.rng)
        weights = self.importance(density, x) if weighted else np.ones(len(x))
        return x, weights

    def score(self, x: Floats, weights: Floats) -> float:
        """J_W, which is infinite if the points cannot determine the model."""
        if np.count_nonzero(weights) < self.whitened.rank:
            return np.inf
        return fit_variance(self.whitened(x), mean_one(weights, len(x)), self.whitened.rounding)

    def search(self, method: str, candidates: Iterable[Any], weighted: bool) -> Design:
        """Draw once from each candidate, and keep the draw with the lowest score."""
        given, densities = self.cover(candidates)
        best = None
        scores = np.full(len(given), np.inf)
        for position, density in enumerate(densities):
            for _ in range(_MAX_DRAWS):  # again, if the points cannot determine the model
                x, weights = self.draw(density, weighted)
                score = self.score(x, weights)
                if score < np.inf:
                    break
            if score < scores.min():
                best = x, weights
            scores[position] = score
        if best is None:
            raise ValueError(
                f"n_train is {self.n_train}, and no draw of that many points determined the model "
                f"(rank {self.whitened.rank}) in {_MAX_DRAWS} tries for each candidate. Raise "
                "n_train, use a smaller basis, or add candidates closer to p_test."
            )
        criterion = "J_W" if weighted else "J_O"
        return self.design(method, *best, Search("density", criterion, given, scores))

    def design(
        self, method: str, x: Floats, weights: Floats, search: Search | None = None
    ) -> Design:
        if self.score(x, weights) == np.inf:
            warn(
                f"These {len(x)} random points cannot determine the model. Raise n_train, or use "
                "population.alice, which checks each draw.",
                RankWarning,
            )
        return Design(
            method=method,
            x=self.test.natural(x),
            weights=weights,
            learner=LeastSquares(self.whitened),
            search=search,
        )
