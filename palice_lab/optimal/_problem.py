"""From the user's arguments to whitened rows and a criterion: all that the search needs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from .._checks import Floats, Indices, Noise, as_choice
from .._linalg import row_blocks, second_moment_root
from ..whitening import Pool
from ._criterion import Criterion

MAX_RANK = 200


@dataclass(frozen=True, eq=False)
class Problem:
    """A design with the masses w has the information matrix M = Σ w zzᵀ."""

    pool: Pool
    z: Floats
    criterion: Criterion

    @classmethod
    def of(cls, pool: Pool, name: str, noise: Noise | None, target: ArrayLike | None) -> Problem:
        name = as_choice(name, "criterion", ("I", "D", "A"))
        if target is not None and name != "I":
            raise ValueError(
                f"target says where to predict, and the {name}-criterion does not depend on that. "
                'Pass criterion="I", or leave target out.'
            )
        rank = pool.whitened.rank
        if rank > MAX_RANK:
            raise ValueError(
                f"The model has rank {rank}, above the limit of {MAX_RANK} for an optimal design. "
                "Use a smaller basis, or choose rows with pool.eisd."
            )
        wanted = None
        if name == "A":
            wanted = pool.whitened.transform
        elif name == "I" and target is None:
            wanted = np.eye(rank)
        elif target is not None:
            wanted = second_moment_root(pool.aimed_at(target).z)
        if noise is None:
            return cls(pool, pool.z, Criterion(wanted))

        # A row with the noise σ informs as z/σ would with the noise 1. Whiten those rows again.
        z = pool.z / pool.noise_of_rows(noise)[:, None]
        factor = second_moment_root(z)
        inverse = linalg.solve_triangular(factor, np.eye(rank))
        for rows in row_blocks(*z.shape):
            z[rows] = z[rows] @ inverse
        if wanted is None:
            # The new whitening has changed every determinant by one factor, which `unit` undoes.
            unit = Criterion(None).at(factor).value
            return cls(pool, z, Criterion(None, unit))
        return cls(pool, z, Criterion(wanted @ inverse))

    def loss(self, rows: Indices) -> float:
        """The loss with one label for each of these rows. Infinite if they leave the model open."""
        if not self.pool.is_determined_by(rows):
            return np.inf
        return self.criterion.of(self.z[rows], np.ones(len(rows))).value
