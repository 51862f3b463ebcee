"""Densities of inputs, given as frozen `scipy.stats` distributions.

Any continuous distribution of one input will do. For several inputs, there are
`multivariate_normal` and `multivariate_t`, or a list with a density for each independent input:
`[stats.uniform(-1, 2)] * 2` is a square.
"""

# ruff: noqa: F401 - the names outside __all__ are for the rest of the core
from ._families import Density, describe, is_density, is_one_density
from ._importance import Population
from ._layouts import grid_rule
from ._rules import FINE, ROUGH, Rule, gauss_panels, refine, squares_of
from ._test_inputs import basis_rule, checked_rule, quadrature, sample, whiten_over

__all__ = ["quadrature", "sample"]
