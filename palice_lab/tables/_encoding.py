"""From features to the inputs x and the basis φ, and from coefficients back to the user's units."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, combinations_with_replacement, pairwise
from typing import Any

import numpy as np
import pandas as pd

from .._checks import MAX_FUNCTIONS, Floats, as_count
from .._linalg import row_blocks
from ..bases import GaussianBasis, Polynomial
from ..pool import KernelLearner, KernelModel, Pool
from ..whitening import RankWarning, WhitenedBasis
from ._notice import Notice, notice
from ._sheets import Candidates, Column, OutcomeLabels, Table, key, listed, progress_bar, sure_codes
from ._spelling import option

_FAR = 2  # standard deviations outside the candidates' range
_KERNEL_COLUMNS = 200  # a kernel holds a value for each row and each label
_MOST_SHOWN = 100  # coefficients in a summary
_LONGEST_SHOWN = 70  # letters in the name of one
_WIDE_SPAN = 300  # between the 5% and the 95% point of a column that may want logarithms


@dataclass(frozen=True, eq=False)
class Encoding:
    """x holds the standardized numbers, then a 0/1 column for each category.

    Called on x, it is the basis: a constant, a polynomial or Gaussians in the numbers, and an
    offset for each category but the first.
    """

    candidates: Candidates
    degree: int | None  # None for Gaussians
    centers: tuple[int, ...] = ()  # the rows at which the Gaussians sit
    width: float = 0.0
    logged: tuple[str, ...] = ()  # the features that enter as their logarithms to base 10

    def __post_init__(self) -> None:
        numbers = {column.name: column for column in self.numeric if column.kind == "number"}
        for name in self.logged:
            if name not in numbers:
                raise ValueError(
                    f"{option('log')} names {name!r}, but the features that are numbers are "
                    f"{listed(numbers) or 'none'}. Name one of these."
                )
            rows = np.flatnonzero(numbers[name].values <= 0)
            if len(rows):
                ids = listed(self.candidates.ids[row] for row in rows)
                raise ValueError(
                    f"{name!r} is 0 or less for {self.candidates.id_name} {ids}, and so has no "
                    "logarithm. Write a control as a value too small to matter, such as a tenth "
                    f"of the smallest other one, or leave {option('log')} out."
                )

    @classmethod
    def polynomial(
        cls, candidates: Candidates, degree: int | None, log: Sequence[str]
    ) -> "Encoding":
        names = [column.name for column in candidates.features]
        spelled = {key(name): name for name in names}
        logged = (name if name in names else spelled.get(key(name), name) for name in log)
        degree = as_count(1 if degree is None else degree, "degree")
        return cls(candidates, degree, logged=tuple(dict.fromkeys(logged)))

    def with_gaussians(self, count: int, rng: np.random.Generator) -> "Encoding":
        if not self.numeric:
            raise ValueError(
                f"Gaussians need a feature that is a number. Leave {option('gaussians')} out."
            )
        points = self.x[:, : len(self.numeric)]
        _, first_rows = np.unique(points, axis=0, return_index=True)
        distinct = np.sort(first_rows)
        if count > len(distinct):
            raise ValueError(
                f"{option(gaussians=count)} is too many. Pass at most {len(distinct)}."
            )
        centers = rng.choice(distinct, count, replace=False)
        width = GaussianBasis.from_pool(points[distinct], 1, rng=rng).width
        return replace(self, degree=None, centers=tuple(centers.tolist()), width=width)

    @cached_property
    def numeric(self) -> list[Column]:
        return [column for column in self.candidates.features if column.kind != "category"]

    @cached_property
    def codes(self) -> dict[str, list[float]]:
        """The values such as -9999 that count as gaps, for each feature that has any."""
        plain = [c for c in self.numeric if c.kind == "number" and c.name not in self.logged]
        found = {column.name: sure_codes(column.values) for column in plain}
        return {name: codes for name, codes in found.items() if codes}

    @cached_property
    def with_offsets(self) -> list[Column]:
        """The categories, and for each number with empty cells one that marks them."""
        columns = [column for column in self.candidates.features if column.kind == "category"]
        return columns + [self._mark_of(column) for column in self.numeric if column.has_gaps]

    @cached_property
    def categorical(self) -> list[Column]:
        """Those `with_offsets`, and a mark for each other number that has codes.

        That mark lets a kernel learn how these rows differ, even if the code is a real value. It
        has no offset in the basis, since least squares would then need a label among those rows.
        """
        coded = [c for c in self.numeric if c.name in self.codes and not c.has_gaps]
        return self.with_offsets + [self._mark_of(column) for column in coded]

    def _mark_of(self, column: Column) -> Column:
        is_gap = np.isnan(self.as_numbers(column.name, column.values))
        return Column(_mark(column.name), "category", is_gap.astype(np.intp), ("no", "yes"))

    @cached_property
    def places(self) -> dict[str, slice]:
        """The columns of x that each feature fills."""
        sizes = [1] * len(self.numeric) + [len(c.categories) for c in self.categorical]
        edges = pairwise(np.cumsum([0, *sizes]).tolist())
        names = [column.name for column in self.numeric + self.categorical]
        return {name: slice(*edge) for name, edge in zip(names, edges, strict=True)}

    @property
    def n_inputs(self) -> int:
        return len(self.numeric) + sum(len(column.categories) for column in self.categorical)

    @property
    def n_functions(self) -> int:
        n_offsets = sum(len(column.categories) - 1 for column in self.with_offsets)
        if self.degree is None:
            return 1 + len(self.centers) + n_offsets
        return math.comb(len(self.numeric) + self.degree, self.degree) + n_offsets

    @property
    def has_short_formula(self) -> bool:
        """Whether a summary has room for its coefficients."""
        return self.n_functions <= _MOST_SHOWN and max(map(len, self.names())) <= _LONGEST_SHOWN

    @property
    def is_too_wide(self) -> bool:
        """Whether a plane has too many coefficients. Kernel EISD then has a constant as basis."""
        return self.degree == 1 and min(len(self.candidates.ids), self.n_functions) > MAX_FUNCTIONS

    @cached_property
    def x(self) -> Floats:
        """The inputs of the candidates, shape (N, d)."""
        return self.inputs({column.name: column.values for column in self.candidates.features})

    @cached_property
    def pool(self) -> Pool:
        columns = range(self.n_inputs)
        categories = [columns[self.places[column.name]] for column in self.categorical]
        return Pool(self.x, Polynomial(0) if self.is_too_wide else self, categories=categories)

    @cached_property
    def whitened(self) -> WhitenedBasis:
        with warnings.catch_warnings(action="ignore", category=RankWarning):  # the summary tells
            return self.pool.whitened

    @cached_property
    def kernel_learner(self) -> KernelLearner:
        with warnings.catch_warnings(action="ignore", category=RankWarning):
            return KernelLearner.from_pool(self.pool, self.pool.basis)

    def kernel_model(self, labels: OutcomeLabels, **options: Any) -> KernelModel:
        rows, y, errors, sides = labels
        return self.kernel_learner.fit(
            self.x[rows], y, standard_errors=errors, censored=sides, rows=rows, **options
        )

    def in_blocks(self, work: Callable[[Floats], Any], x: Floats) -> Floats:
        """`work(x)`, which has a last axis for the rows, in little memory."""
        blocks = row_blocks(len(x), max(self.n_inputs, self.n_functions, _KERNEL_COLUMNS))
        return np.hstack([work(x[block]) for block in progress_bar("predicting", len(x), blocks)])

    @cached_property
    def _scales(self) -> list[tuple[float, float]]:
        numbers = (self.as_numbers(column.name, column.values) for column in self.numeric)
        return [(float(np.nanmean(values)), float(np.nanstd(values))) for values in numbers]

    def as_numbers(self, name: str, values: Floats) -> Floats:
        """A feature's values as the model takes them: NaN for a code, or in logarithms."""
        if name in self.codes:
            return np.where(np.isin(values, self.codes[name]), np.nan, values)
        return np.log10(values) if name in self.logged else values

    def inputs(self, values: dict[str, Floats], table: Table | None = None) -> Floats:
        """x for other values of the features. `table` is where they come from, for messages."""
        for name in self.logged:
            is_bad = values[name] <= 0
            if is_bad.any():
                problem = "the plan takes its logarithm, so it must be above 0. Correct it."
                if table is None:
                    raise ValueError(f"{name!r} is 0 or less: {problem}")
                raise table.error(int(np.argmax(is_bad)), name, problem)
        n_rows = len(next(iter(values.values())))
        x = np.empty((n_rows, self.n_inputs))
        for place, column in enumerate(self.numeric):
            mean, deviation = self._scales[place]
            # A gap stands at the mean, and its mark lets the labels say how such rows differ.
            x[:, place] = (self.as_numbers(column.name, values[column.name]) - mean) / deviation
            is_gap = np.isnan(x[:, place])
            x[is_gap, place] = 0
            values = values | {_mark(column.name): is_gap}
        for column in self.categorical:
            codes = np.arange(len(column.categories))
            x[:, self.places[column.name]] = values[column.name][:, None] == codes
        return x

    def __call__(self, x: Floats) -> Floats:
        points = x[:, : len(self.numeric)]
        ones = np.ones((len(x), 1))
        if self.degree is None:
            centers = self.x[list(self.centers), : len(self.numeric)]
            blocks = [ones, GaussianBasis(centers, self.width)(points)]
        elif self.degree == 1 or not self.numeric:
            blocks = [ones, points]
        else:
            blocks = [Polynomial(self.degree)(points)]
        for column in self.with_offsets:
            indicators = x[:, self.places[column.name]]
            blocks.append(indicators[:, 1:])  # the constant stands for the first category
        return np.hstack(blocks)

    def suggestions(self) -> Iterator[Notice]:
        """On the columns that span decades, and whose small values a plain scale lumps."""
        wide = [c for c in self.numeric if c.name not in self.logged and _spans_decades(c)][:10]
        if wide:
            has_zeros = any(0 in column.values for column in wide)
            yield notice("spans_decades", columns=[c.name for c in wide], has_zeros=has_zeros)

    def names(self) -> list[str]:
        """The name of each basis function."""
        if self.degree is None:
            ids = self.candidates.ids
            name = self.candidates.id_name
            terms = [f"Gaussian at {name} {ids[row]}" for row in self.centers]
        else:
            terms = Polynomial(self.degree).names(list(map(self._name, self.numeric)))[1:]
        offsets = [
            f"{column.name}: {category} against {column.levels[0]}"
            for column in self.with_offsets
            for category in column.levels[1:]
        ]
        return ["constant", *terms, *offsets]

    def _name(self, column: Column) -> str:
        if column.name in self.logged:
            return f"log10({column.name})"
        return f"{column.name} (days since 1970)" if column.kind == "date" else column.name

    def far_outside(self, x: Floats) -> pd.DataFrame:
        """For each row of x and each numeric feature, whether it is far outside the candidates."""
        ours = self.x[:, : len(self.numeric)]
        theirs = x[:, : len(self.numeric)]
        distances = np.maximum(ours.min(axis=0) - theirs, theirs - ours.max(axis=0))
        is_far = distances > _FAR
        return pd.DataFrame(is_far, columns=[column.name for column in self.numeric])

    def in_user_units(self, coefficients: Floats) -> pd.Series:
        """The coefficients of the same function, written in the raw numbers."""
        result = coefficients.copy()
        if self.degree is not None:
            raw = _expand(coefficients, self.degree, self._scales)
            result[: len(raw)] = raw
        return pd.Series(result, index=self.names(), name="coefficient")


def _mark(name: str) -> str:
    return f"{name} is empty"


def _spans_decades(column: Column) -> bool:
    values = column.values[:: 1 + len(column.values) // 2_000]
    positive = values[values > 0]
    if column.kind != "number" or (column.values < 0).any() or 2 * len(positive) < len(values):
        return False
    low, middle, high = np.quantile(positive, [0.05, 0.5, 0.95])
    return high > _WIDE_SPAN * low and high > 8 * middle


def _expand(coefficients: Floats, degree: int, scales: Sequence[tuple[float, float]]) -> Floats:
    """Multiply out each product of factors (raw - mean) / deviation.

    A monomial is a tuple with a column for each factor: (0, 0, 2) is x₀² x₂, and () is 1.
    """
    orders = (combinations_with_replacement(range(len(scales)), n) for n in range(degree + 1))
    raw = dict.fromkeys(chain(*orders), 0.0)
    for monomial, coefficient in zip(list(raw), coefficients, strict=False):
        terms: dict[tuple[int, ...], float] = {(): coefficient}
        for column in monomial:
            mean, deviation = scales[column]
            earlier = terms
            terms = defaultdict(float)
            for term, value in earlier.items():
                terms[(*term, column)] += value / deviation
                terms[term] -= value * mean / deviation
        for term, value in terms.items():
            raw[term] += value
    return np.array(list(raw.values()))
