"""The fit of one measured quantity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .. import estimate
from .._checks import Floats, Indices
from .._display import Shown
from .._linalg import fixed_sample
from ..model import Forecast
from ..pool import KernelModel
from . import _gain, _limits, _mean, _predictors, _suspects, _words
from ._intervals import N_FOLDS
from ._record import KERNEL, MEAN, Record
from ._sheets import LABEL, Labels, Measurements, listed
from ._words import rounded

LABEL_IS = "label is"
_FEW_LABELS = 10
_TARGET_ROWS = 5_000
MAX_COEFFICIENTS_SHOWN = 100
_MAX_FURTHER = 200
_LEAST_SHARE_SHOWN = 0.02  # in a spectrum, no single column matters


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(Shown):
    """The fit of one measured quantity, as in `Fit.outcomes`. It prints as a summary.

    Attributes
    ----------
    name : str
        Its column in the sheet.
    mean : estimate.Mean or None
        Of all rows, with the total and intervals, if that was the plan's goal.
    """

    name: str
    mean: estimate.Mean | None
    _plan: Record
    _labels: Labels
    _model: _predictors.Model
    _width: float | None  # that the user would like the mean's interval to have

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """For every candidate: the ID, `prediction`, the 90% interval for a new label from `lower`
        to `upper`, and the `label` if it was measured, or the mean of its replicates."""
        candidates, labels = self._plan.encoding.candidates, self._labels
        means, sides = (
            labels.by_row(each, len(candidates.ids)) for each in (labels.y, labels.sides)
        )
        ids = {candidates.id_name: candidates.id_values()}
        return pd.DataFrame(ids | _columns(self._forecast) | {LABEL: means} | _sides(sides))

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """For every measurement: the ID, the `label`, and its `prediction` without that row."""
        candidates, labels = self._plan.encoding.candidates, self._labels
        found = {candidates.id_name: candidates.id_values()[labels.rows], LABEL: labels.y}
        found |= {"prediction": self._model.held_out} | _sides(labels.sides)
        if (self._model.label_weights < 1).any():
            found["label weight"] = self._model.label_weights
        return pd.DataFrame(found, index=labels.rows).sort_index(kind="stable")

    @cached_property
    def coefficients(self) -> pd.Series:
        """In the table's units. For `kernel_eisd`, the best fit in the basis to the predictions."""
        encoding, predicted = self._plan.encoding, self._forecast.prediction
        has_own = not self._plan.has_kernel  # the kernel's would predict every row once more
        return encoding.in_user_units(
            self._model.coefficients if has_own else encoding.best_fit(predicted)
        )

    @cached_property
    def importance(self) -> pd.Series:
        """Each feature's share in the mean squared change of the predictions if it is shuffled."""
        places, of_columns = self._plan.encoding.places, self._model.relevances
        shares = {name: of_columns[place].sum() for name, place in places.items()}
        return pd.Series(shares, name="importance").sort_values(ascending=False, kind="stable")

    @property
    def cv_error(self) -> float:
        """The root mean squared error of `held_out`, without limits and slips."""
        return _root_mean_square((self._labels.y - self._model.held_out)[self._is_plain])

    @cached_property
    def table_error(self) -> float:
        """The root mean squared error to expect at a new row like those of the table."""
        # A measured row stands for a new one only if its own labels are left out.
        stds = self._forecast.std.copy()
        stds[self._labels.rows] = self._model.held_out_std
        return _root_mean_square(stds)

    @property
    def noise(self) -> float | None:
        """The standard deviation between replicates of one row, or None if there are none."""
        plain = self._labels.where(self._is_plain)
        squares = np.sum((plain.y - plain.by_row(plain.y, 0)[plain.rows]) ** 2)
        return float(np.sqrt(squares / self._n_repeats)) if self._n_repeats else None

    @cached_property
    def further(self) -> pd.DataFrame:
        """The `error` to expect after no more labels, half as many again, and as many again.

        It is that at the target, if the plan has one.
        """
        plan, n_rows = self._plan, len(self._measured)
        unavailable = np.setdiff1d(np.append(plan.unavailable, plan.rows), self._measured)
        measured = Measurements((self.name,), self._measured, np.zeros((n_rows, 1, 3)))
        after = replace(plan, earlier=measured, unavailable=unavailable, n_known=0)
        most = min(n_rows, _MAX_FURTHER, _limits.possible_budgets(after)[1])
        sizes = sorted({0, max(most, 0) // 2, max(most, 0)})
        error = self._target_error or self.table_error
        if isinstance(self._model, KernelModel):
            # Rows differ in ways that no feature shows, so more stays than the replicates' noise.
            noise = max(self._model.noise, self.noise or 0)
            shares = _gain.further_shares(after, self._model, sizes)
        else:  # error² = σ²(1 + J), where σ² includes the model's misfit, and J falls as 1/n
            noise, shares = error / np.sqrt(1 + self._variance), n_rows / np.add(n_rows, sizes)
        floor = min(noise, error) ** 2
        errors = np.sqrt(floor + shares * (error**2 - floor))
        return pd.DataFrame({"error": errors}, index=pd.Index(sizes, name="more labels"))

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """What makes this fit wrong or unsafe."""
        return tuple(self._warnings())

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What else to know before trusting it."""
        return tuple(self._notes())

    def in_words(self) -> dict[str, str]:
        """The mean, the error, the noise and a further batch, as paragraphs under headings."""
        words = {"Mean": _mean.in_words(self.mean, self._width)} if self.mean else {}
        spread = float(np.std(self._labels.y[self._is_plain]))
        words["Error"] = _words.on_error(self.table_error, spread, self._reach)
        lines = dict(self.summary())
        if "noise" in lines:
            words["Noise"] = f"The noise is {lines['noise']}"
        if "a further batch" in lines:
            words["A further batch"] = f"{lines['a further batch']}."
        return words

    def summary(self) -> list[tuple[str, str]]:
        """The figures, as pairs of a name and a text."""
        return list(self._figures())

    def _rows(self) -> list[tuple[str, str]]:
        return [("Outcome", self.name), *lines_of(self)]

    @cached_property
    def _forecast(self) -> Forecast:
        return _predictors.forecast(self._model, self._plan.encoding, self._plan.encoding.x)

    @property
    def _is_plain(self) -> np.ndarray:
        """Which labels are numbers that count in full."""
        return (self._labels.sides == 0) & (self._model.label_weights == 1)

    @property
    def _measured(self) -> Indices:
        return np.unique(self._labels.rows)

    @property
    def _n_repeats(self) -> int:
        rows = self._labels.rows[self._is_plain]
        return len(rows) - len(set(rows))

    @cached_property
    def _variance(self) -> float:
        return _gain.variance_of(self._plan, self._measured)

    @cached_property
    def _target_error(self) -> float | None:
        if not (target := self._plan.target):
            return None
        return _root_mean_square(self._model.forecast(fixed_sample(target.x, _TARGET_ROWS)).std)

    @property
    def _reach(self) -> float:
        return float((self.predictions["upper"] - self.predictions["lower"]).median() / 2)

    def _figures(self) -> Iterator[tuple[str, str]]:
        if self.mean:
            yield from _mean.lines(self.mean, self._width)
        folds = f"{min(len(self._measured), N_FOLDS)} folds"
        how = "each row left out" if self._plan.has_kernel else folds
        yield "cross-validated error", f"{rounded(self.cv_error)} (root mean square, {how})"
        yield "error over the table", f"about {rounded(self.table_error)}, for new rows too"
        if self._target_error is not None:
            yield "error at the target", f"about {rounded(self._target_error)}"
        yield "90% intervals", f"typically +/- {rounded(self._reach)}"
        if (scale := self._model.scale) != "plain":
            yield "scale", f"the labels are modelled as their {scale}s, and given in your units"
        if np.isfinite(self._model.bounds).any():
            yield "bounds", _words.on_bounds(*self._model.bounds)
        if self._labels.sides.any():
            yield "limits", _words.on_limits(self._labels.sides, self._plan.has_kernel)
        if self.noise is not None:
            yield "noise", _words.on_noise(self.noise, self._n_repeats, self.table_error)
        if len(self.importance) > 1 and self.importance.max() >= _LEAST_SHARE_SHOWN:
            leading = self.importance.head(5).items()
            yield "what matters", ", ".join(f"{name} {share:.0%}" for name, share in leading)
        if len(self.further) > 1 and self.table_error > 0:
            where = "at the target" if self._plan.target else "of a prediction"
            yield "a further batch", _words.on_further(self.further["error"], where)

    def _warnings(self) -> Iterator[str]:
        plan, encoding = self._plan, self._plan.encoding
        if len(lost := np.setdiff1d(plan.new_rows, self._measured)):
            whole = _gain.variance_of(plan, np.append(self._measured, lost))
            cost = f"The variance of the fit is {self._variance / whole:.2f} times the plan's. "
            yield (
                f"No label for {listed(encoding.candidates.ids[row] for row in lost)}. "
                f"{cost if self._variance < np.inf else ''}If they are missing because of their "
                "values, the fit is biased too, by an unknown amount."
            )
        n_lost = len(plan.rows) + len(plan.unavailable) - len(self._measured)
        if plan.goal == MEAN and n_lost:
            yield (
                f"{n_lost:,} of the plan's rows went without a label, so the interval for the "
                "mean may no longer hold. It does only if they failed by pure chance."
            )
        ids, labels = encoding.candidates.ids, self._labels
        yield from _suspects.far_from_the_model(ids, labels, self._model, bool(self.mean))
        yield from _suspects.far_from_their_replicates(ids, labels.where(self._is_plain))
        if labels.standard_errors.any() and not plan.has_kernel:
            yield f"The standard errors are not used by {plan.method}, only by {KERNEL}."
        if self._variance == np.inf:
            yield "The labels cannot determine every coefficient, so some are only guesses."
        for column in encoding.numeric:
            if np.allclose(column.values[labels.rows], labels.y, atol=0):
                yield (
                    f"The labels equal the feature {column.name!r}, so the fit only copies it. If "
                    f"it is the outcome, plan again with `exclude={[column.name]!r}`."
                )

    def _notes(self) -> Iterator[str]:
        plan, n_rows = self._plan, len(self._measured)
        if plan.has_kernel and n_rows < 2 * _FEW_LABELS:
            yield f"With {n_rows} labels, the errors and intervals are rough guesses."
        if not plan.has_kernel and n_rows < (rank := plan.encoding.whitened.rank) + _FEW_LABELS:
            yield (
                f"With {n_rows} labels for {rank} coefficients, the errors and intervals are rough "
                "guesses."
            )
        if plan.has_kernel:
            for column in plan.encoding.categorical:
                unseen = np.setdiff1d(column.values, column.values[self._measured]).astype(int)
                if len(unseen):
                    names = listed(column.categories[code] for code in unseen)
                    yield f"No label has {column.name!r} {names}: predictions there are guesses."
        if self.mean:
            yield from self.mean.notes


def outcome_of(
    plan: Record,
    measurements: Measurements,
    name: str,
    bounds: Any,
    trust_labels: bool,
    width: float | None,
) -> Outcome:
    labels = measurements.of(name)
    measured, of = np.unique(labels.rows), f" of {name!r}" * (len(measurements.outcomes) > 1)
    if len(measured) < 2 or (plan.is_least_squares and _gain.variance_of(plan, measured) == np.inf):
        wanted = "a model"
        if plan.is_least_squares:
            wanted = f"the model's {plan.encoding.whitened.rank} coefficients"
        raise ValueError(
            f"These {len(measured)} labels{of} cannot determine {wanted}. Measure the rest of the "
            "sheet, or top the plan up with more rows."
            + " To fit the others, name them with `outcomes=`."
            * bool(of)
        )
    model = _predictors.fitted(plan, labels, bounds, trust_labels)
    mean = _mean.mean_of(plan, labels, model) if plan.goal == MEAN else None
    return Outcome(name, mean, plan, labels, model, width)


def predict(outcome: Outcome, x: Floats) -> dict[str, Floats]:
    return _columns(_predictors.forecast(outcome._model, outcome._plan.encoding, x))


def _columns(forecast: Forecast) -> dict[str, Floats]:
    return {"prediction": forecast.prediction, "lower": forecast.lower, "upper": forecast.upper}


def _sides(sides: Floats) -> dict[str, Any]:
    """A column that marks the labels that are only limits, if there are any."""
    words = np.select([sides < 0, sides > 0], ["below", "above"], "")
    return {LABEL_IS: words} if any(words) else {}


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def lines_of(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """The figures, the coefficients, and then what to beware of."""
    plan = outcome._plan
    yield from outcome.summary()
    meaning = "of the best fit in the basis to the predictions" * plan.has_kernel
    if (count := plan.encoding.n_functions) > MAX_COEFFICIENTS_SHOWN:
        yield "coefficients", f"{count:,}{meaning and ', '}{meaning}: saved in coefficients.csv"
    else:
        yield "coefficients", meaning
        yield from ((f"  {name}", f"{value: .6g}") for name, value in outcome.coefficients.items())
    yield from (("note", text) for text in outcome.notes)
    yield from (("warning", text) for text in outcome.warnings)
