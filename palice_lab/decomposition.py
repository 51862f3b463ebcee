"""Where the error of a fit comes from: f = g + δr, and E G = B + V + δ² (KS equations 17-20)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Floats, Noise, as_vector, labels_of_rows, matching_inputs, noise_at, row_names
from .bases import Basis, design_matrix
from .densities import ROUGH, checked_rule, is_density, quadrature, whiten_over
from .model import LinearModel, Model
from .whitening import WhitenedBasis

__all__ = ["Decomposition", "ExpectedError", "decompose"]


class ExpectedError(NamedTuple):
    """The three terms of KS Eq. 20: B, V and δ²."""

    squared_bias: float
    variance: float
    model_error: float

    @property
    def total(self) -> float:
        """E G, the generalization error averaged over the noise."""
        return self.squared_bias + self.variance + self.model_error


@dataclass(frozen=True, eq=False)
class Decomposition:
    """A known function f, split into g + δr over the test inputs. `decompose` makes one.

    Attributes
    ----------
    best_in_model : LinearModel
        g, the model with the least generalization error.
    delta : float
        δ, the root mean square of f - g.
    """

    best_in_model: LinearModel = field(repr=False)
    delta: float
    _target: Callable[[Floats], ArrayLike] = field(repr=False)
    _whitened: WhitenedBasis = field(repr=False)
    _test: Any = field(repr=False)
    _is_flat: bool = field(repr=False)

    def residual(self, x: ArrayLike) -> Floats:
        """δr(x) = f(x) - g(x), shape (n,): the part of f that the model cannot express."""
        return self._values(x) - self.best_in_model.predict(x)

    def generalization_error(self, model: Model) -> float:
        """G of KS Eq. 9, the mean of (f̂ - f)² over the test inputs, for any model that predicts."""
        our_basis = self._whitened.basis, self._whitened.n_inputs
        if type(model) is LinearModel and (model.basis, model.n_inputs) == our_basis:
            # The residual is orthogonal to every model in the basis, so no new integral is needed.
            return self._distance(model.coefficients) + self.delta**2

        def gap(x: Floats) -> Floats:
            return as_vector(model.predict(x.copy()), "model.predict(x)", len(x)) - self._values(x)

        nodes, mass = checked_rule(self._test, gap, "model", ROUGH)
        return float(mass @ gap(nodes) ** 2)

    def expected_error(self, design: Any, noise: Noise) -> ExpectedError:
        """B, V and δ² of KS Eq. 20 for this very design: exact, with no simulation.

        Parameters
        ----------
        design : Design
            In the same basis, with a learner that is linear in the labels.
        noise : float, callable, or array_like of shape (n,)
            σ, the standard deviation of the noise: one for all labels, a function that is called
            as f is, or one for each point of the design, such as `design.noise`.
        """
        matrix = self._learning_matrix(design)
        if not callable(noise) and row_names(noise) is not None and design.indices is not None:
            noise = labels_of_rows(noise, "noise", design.indices, design._origin.row_names)
        std = noise_at(noise, self._points(design.x))
        return ExpectedError(
            squared_bias=self._distance(matrix @ self._values(design.x)),
            variance=float(np.sum((self._whitened.root @ matrix * std) ** 2)),
            model_error=self.delta**2,
        )

    def _learning_matrix(self, design: Any) -> Floats:
        if not hasattr(getattr(design, "learner", None), "matrix"):
            raise ValueError(
                "design has no learner that is linear in the labels, so B and V have no closed "
                "form. Pass a Design that has, or average generalization_error over fits."
            )
        matrix = design.learner.matrix(design.x, design.weights)
        ours = self._whitened.basis
        theirs = getattr(design.learner, "whitened", self._whitened).basis
        has_our_size = len(matrix) == len(self._whitened.transform)
        if not (has_our_size and _agree_at(design.x, theirs, ours)):
            raise ValueError(
                "design was made for another basis than this decomposition. Pass both the same."
            )
        return matrix

    def _distance(self, coefficients: Floats) -> float:
        """The mean square of the difference between the model with these coefficients and g."""
        difference = self._whitened.root @ (coefficients - self.best_in_model.coefficients)
        return float(difference @ difference)

    def _values(self, x: ArrayLike) -> Floats:
        return _evaluate(self._target, self._points(x))

    def _points(self, x: ArrayLike) -> Floats:
        """The points as the user's functions take them."""
        x = matching_inputs(x, self._whitened.n_inputs, self._whitened.input_names)
        return x[:, 0] if self._is_flat else x


def decompose(target: Callable[[Floats], ArrayLike], basis: Basis, test: Any) -> Decomposition:
    """Split a known function into its best model g and the residual δr (KS Eq. 17-19).

    The integrals are done here, once. Judging a design or a model afterwards is cheap.

    Parameters
    ----------
    target : callable
        f. It gets points of shape (n, d), or (n,) if `test` is a flat pool or a density of one
        input, and returns one value for each.
    basis : callable
    test : scipy.stats distribution, a list of them, or array_like of shape (N, d) or (N,)
        The test density, or a pool of test inputs.

    Examples
    --------
    >>> from scipy import stats
    >>> from palice_lab import Design, Polynomial
    >>> from palice_lab.decomposition import decompose
    >>> truth = decompose(lambda x: x**2, Polynomial(1), stats.norm(0, 1))
    >>> round(truth.delta**2, 9)
    2.0
    >>> ends = Design.from_pool([-2, 2], Polynomial(1), [0, 1])
    >>> [round(term, 9) for term in truth.expected_error(ends, noise=1)]
    [9.0, 0.625, 2.0]
    """
    if not callable(target):
        raise ValueError(
            f"target is a {type(target).__name__}, which cannot be called. Pass the true function."
        )
    whitened = whiten_over(test, basis)
    if whitened.input_names:
        test = matching_inputs(test, whitened.n_inputs, whitened.input_names)
    nodes, mass = checked_rule(test, partial(_evaluate, target), "target")
    size = np.sqrt(mass @ _evaluate(target, nodes) ** 2) or 1

    def target_and_basis(x: Floats) -> Floats:
        # f is scaled to the size of z. Otherwise a large f would draw all the new nodes to itself.
        return np.column_stack([_evaluate(target, x) / size, whitened(x)])

    def with_residual(x: Floats) -> Floats:
        values = _evaluate(target, x)
        z = whitened(x)
        residual = values - z @ projection
        return np.column_stack([values / size, z, residual / delta])

    nodes, mass = quadrature(test, target_and_basis)
    projection, delta = _project(_evaluate(target, nodes), whitened(nodes), mass)
    if is_density(test) and nodes.ndim > 1 and delta > ROUGH * size:
        # A small jump hardly shows in f, and may yet be all of the residual.
        nodes, mass = quadrature(test, with_residual)
        projection, delta = _project(_evaluate(target, nodes), whitened(nodes), mass)
    best = whitened.model(whitened.transform @ projection)
    kept = test if is_density(test) else nodes  # a pool's nodes are a copy, which no one can change
    return Decomposition(best, delta, target, whitened, kept, nodes.ndim == 1)


def _project(values: Floats, z: Floats, mass: Floats) -> tuple[Floats, float]:
    """The coefficients of the best fit in the whitened basis z, and δ."""
    projection = (mass * values) @ z
    projection += (mass * (values - z @ projection)) @ z  # z is only nearly orthonormal
    return projection, float(np.sqrt(mass @ (values - z @ projection) ** 2))


def _agree_at(x: Floats, first: Basis, second: Basis) -> bool:
    """Whether two bases are the same, or have the same values at these points."""
    return first == second or np.array_equal(design_matrix(first, x), design_matrix(second, x))


def _evaluate(function: Callable[[Floats], ArrayLike], x: Floats) -> Floats:
    return as_vector(function(x.copy()), "target(x)", len(x))
