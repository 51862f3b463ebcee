"""The check that the estimates share: whether a pool is the one that a design is from."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, as_inputs
from ..design import Design
from ..whitening import Pool


def pool_of(design: Design, x_pool: ArrayLike | Pool) -> Floats:
    """The inputs of x_pool, if it is the pool that the design's rows are from."""
    x = design._origin.inputs(x_pool)
    if not _is_pool_of(design, x):
        raise ValueError(
            "x_pool is not the pool that the design was drawn from. Pass the same rows and "
            "columns, in the same order."
        )
    return x


def _is_pool_of(design: Design, x: Floats) -> bool:
    """Whether x has the size, the chosen rows and the column means that the design remembers."""
    origin = design._origin
    rows = np.asarray(design.indices)
    chosen = as_inputs(design.x, "design.x")
    if x.shape[1] != chosen.shape[1] or rows.max() >= len(x):
        return False
    if design.inclusion is not None and len(x) != len(design.inclusion):
        return False
    if origin.n_rows is not None and len(x) != origin.n_rows:
        return False
    slack = 1e-9 * np.abs(x).max(axis=0)
    if np.any(np.abs(x[rows] - chosen) > slack):
        return False
    if origin.column_means is None:
        return True
    return not np.any(np.abs(x.mean(axis=0) - origin.column_means) > slack)
