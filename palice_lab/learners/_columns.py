"""What the kernel sees of a row: features without units, learned from the pool alone."""

import numpy as np
from scipy import linalg

from .._checks import Floats, Indices
from .._linalg import Standardizer, fixed_sample
from ..whitening import Pool
from ._kernels import Points

_FEW_COLUMNS = 24  # more numbers than this, if they move together, are a spectrum
_MANY_COLUMNS = 200  # fewer are kept as they are, unless the components hold nearly all of them
_COMPONENTS = 20
_SAMPLED_ROWS = 1_000
_NEAR = 0.2  # added to a mean square, so that the rows near the centre are alike in remoteness
_WAVES = np.arange(1, 4)
_WAVE_SIZES = np.sqrt(2 / np.sum(_WAVES**-2.0)) / _WAVES  # together they have variance 1


class Columns:
    """Takes inputs to `Points`.

    A number is standardised, and a spectrum gives way to its leading principal components. Each
    number, component or category is a *group*, and has one relevance.

    Attributes
    ----------
    numbers, categories
        Positions among the inputs: one for each number, and a list for each category.
    group_of : dict
        For the blocks "coordinates" and "curves", the group of each feature.
    log_size : ndarray, shape (n_groups,)
        The log of each component's standard deviation over the first's, and 0 for other groups.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool, x = pool, pool.x
        self.standardize = Standardizer.of(x)
        self.low, self.high = x.min(axis=0), x.max(axis=0)
        self.numbers, self.categories = split_columns(pool)

        self.axes, sizes = None, np.ones(len(self.numbers))
        if len(self.numbers) > _FEW_COLUMNS and (
            found := _components(self._numbers(fixed_sample(x, _SAMPLED_ROWS)))
        ):
            self.axes, sizes = found
        n_numbers, n_levels = len(sizes), [len(levels) + 1 for levels in self.categories]
        self.n_groups, self.n_levels = max(n_numbers + len(n_levels), 1), sum(n_levels)
        self.log_size = np.pad(np.log(sizes / sizes[:1]), (0, self.n_groups - n_numbers))
        widths = np.array([1] * n_numbers + n_levels, dtype=int)
        self.group_of = {"coordinates": np.repeat(np.arange(len(widths)), widths)}
        self.group_of["curves"] = np.repeat(np.arange(n_numbers), len(_WAVES))

        numbers = self._numbers(x)
        self.center = np.append(numbers.mean(axis=0), self._levels(x).mean(axis=0))
        self.ranks = [_ranks(values) for values in numbers.T]
        self.direction = np.random.default_rng(0).normal(size=(len(self.center), 1))
        self.n_trend = pool.whitened.rank if pool.has_rows_to_spare else 0

    def __call__(self, x: Floats) -> Points:
        return self._points(x, self.pool.whitened(x) if self.n_trend else x[:, :0])

    def of_rows(self, rows: Indices | slice) -> Points:
        """The same for rows of the pool, whose basis is known already."""
        x = self.pool.x[rows]
        return self._points(x, self.pool.z[rows] if self.n_trend else x[:, :0])

    def _points(self, x: Floats, trend: Floats) -> Points:
        numbers, levels = self._numbers(x), self._levels(x)
        ranks = np.empty((*numbers.shape, 1))
        for column, knots in enumerate(self.ranks):
            ranks[:, column, 0] = np.interp(numbers[:, column], *knots)
        # Waves in the rank bend where the rows are, so they suit a skewed column too.
        curves = (_WAVE_SIZES * np.cos(np.pi * _WAVES * ranks)).reshape(len(x), -1)
        coordinates = np.hstack([numbers, levels]) - self.center
        squares = np.sum(numbers**2, axis=1, keepdims=True) + _NEAR * numbers.shape[1]
        remoteness = np.log(squares / numbers.shape[1]) if numbers.size else squares
        causes = np.hstack([remoteness, levels.clip(0, 1)])
        return Points(coordinates, curves, trend, causes, coordinates @ self.direction)

    def _numbers(self, x: Floats) -> Floats:
        center, deviations = self.standardize.center, self.standardize.deviations
        numbers = (x - center)[:, self.numbers] / deviations[self.numbers]
        return numbers if self.axes is None else numbers @ self.axes

    def _levels(self, x: Floats) -> Floats:
        blocks = [x[:, :0]]
        for levels in self.categories:
            # Not standardised, or a rare level would lie far from all others. The last column is
            # the level that was left out, if any was.
            marks = (x[:, levels] - self.low[levels]) / (self.high - self.low)[levels]
            blocks += [marks, 1 - marks.sum(axis=1, keepdims=True)]
        return np.hstack(blocks)


def split_columns(pool: Pool) -> tuple[Indices, list[list[int]]]:
    """The columns that are numbers, and those of each category. Constant ones are neither.

    A column with two values is a category. Unless the pool says which belong together, adjacent
    ones that exclude each other are the levels of one.
    """
    x, varies = pool.x, Standardizer.of(pool.x).factor > 0
    is_high = x == x.max(axis=0)
    is_level = varies & np.all(is_high | (x == x.min(axis=0)), axis=0)
    if pool.categories is None:
        categories = _categories(is_high, np.flatnonzero(is_level))
    else:
        categories = [[column for column in each if is_level[column]] for each in pool.categories]
        named = {column for each in categories for column in each}
        categories += [[int(column)] for column in np.flatnonzero(is_level) if column not in named]
    return np.flatnonzero(varies & ~is_level), list(filter(None, categories))


def _categories(is_high: np.ndarray, columns: Indices) -> list[list[int]]:
    categories: list[list[int]] = []
    is_taken = np.zeros(len(is_high), dtype=bool)
    for column in columns:
        if not categories or categories[-1][-1] < column - 1 or is_taken[is_high[:, column]].any():
            categories.append([])
            is_taken[:] = False
        categories[-1].append(column)
        is_taken |= is_high[:, column]
    return categories


def _components(numbers: Floats) -> tuple[Floats, Floats] | None:
    """The axes that whiten the leading components, and their sizes. None if it is no spectrum."""
    n_rows, n_columns = numbers.shape
    _, sizes, axes = linalg.svd(numbers / np.sqrt(n_rows), full_matrices=False)
    variances, first = sizes**2, min(_COMPONENTS, n_rows // 4)
    if n_columns < _MANY_COLUMNS and variances[_COMPONENTS:].sum() > 0.01 * variances.sum():
        return None
    noise = np.sqrt(variances[first:] @ axes[first:] ** 2) + 1e-7  # what the first ones leave
    # Independent columns have about this effective rank. Narrow peaks on a flat baseline come
    # close to it, but then the columns under the peaks are well explained.
    independent = n_rows * n_columns / (n_rows + n_columns)
    effective_rank = variances.sum() ** 2 / np.sum(variances**2)
    if effective_rank > independent / 4 and np.mean(noise < 0.3) < 0.1:
        return None
    # Standardising has blown up the baseline. In units of its own noise, each column counts for
    # what it holds. Small peaks then show, so the noise is estimated once more.
    _, sizes, axes = linalg.svd(numbers / noise / np.sqrt(n_rows), full_matrices=False)
    noise = noise * np.sqrt(sizes[first:] ** 2 @ axes[first:] ** 2) + 1e-7
    _, sizes, axes = linalg.svd(numbers / noise / np.sqrt(n_rows), full_matrices=False)
    kept = np.flatnonzero(sizes > 1e-7 * sizes[0])[:_COMPONENTS]
    return (axes[kept] / noise).T / sizes[kept], sizes[kept]


def _ranks(values: Floats) -> tuple[Floats, Floats]:
    """Some quantiles, and the share of the rows below each. Ties count half."""
    values = np.sort(values)
    places = np.linspace(0, len(values) - 1, 17)
    knots = np.unique(values[np.append(np.floor(places), np.ceil(places)).astype(int)])
    below = np.searchsorted(values, knots) + np.searchsorted(values, knots, side="right")
    return knots, below / (2 * len(values))
