"""The fit of one measured quantity."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .. import estimate
from .._checks import Floats, Indices
from .._display import Shown
from .._linalg import fixed_sample
from ..model import Forecast
from . import _outlook, _suspects
from ._families import BasisFamily, KernelFamily
from ._intervals import N_FOLDS, Model
from ._notice import Notice, notice
from ._record import Record
from ._replicates import (
    Originals,
    count_repeats,
    larger_part,
    pooled_noise,
    repeated_values,
)
from ._report import _on_outcomes
from ._report._sentences import Message, say
from ._results import Answer, Figures, LimitedBy, Passing, Prospect
from ._sheets import LABEL, RESULTS, OutcomeLabels

LABEL_IS = "label is"
_SAMPLE_ROWS = 5_000


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(Shown):
    """The fit of one measured quantity, as in `Fit.outcomes`. It prints as a summary.

    Attributes
    ----------
    name : str
        Its column in the sheet.
    mean : estimate.Mean or None
        Of all rows, with the total and intervals, if that was the plan's goal. Until enough drawn
        rows have a label it is None, and a warning says what it lacks.
    """

    name: str
    mean: estimate.Mean | None
    _plan: Record
    _family: KernelFamily | BasisFamily
    _known: Originals
    _lost: Indices  # the rows that lack their label
    _model: Model
    _refit: Callable[[OutcomeLabels], Model]
    _forecast: Forecast  # of all candidates
    _answer: Answer

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """For every candidate: the ID, `prediction`, the 90% interval for a new label from `lower`
        to `upper`, the `label` if it was measured, or the mean of its replicates, and the `std`
        of a new label. A search adds the `chance among best` or the `chance to pass`."""
        candidates = self._plan.encoding.candidates
        labels = self._labels
        found = dict(zip(RESULTS, self._forecast, strict=False))
        found[LABEL] = labels.by_row(labels.y, len(candidates.ids))
        found |= _sides(labels.by_row(labels.sides, len(candidates.ids)))
        found["std"] = self._forecast.std
        chance = self._answer.chance
        if chance:
            found[chance.name] = chance.of_candidates
        id_name = candidates.id_name
        if id_name in found:
            id_name += " (table)"
        return pd.DataFrame({id_name: candidates.id_values()} | found)

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """For every measurement: the ID, the `label`, and its `prediction` without that row."""
        candidates = self._plan.encoding.candidates
        labels = self._labels
        found = {candidates.id_name: candidates.id_values()[labels.rows], LABEL: labels.y}
        found |= {"prediction": self._model.held_out} | _sides(labels.sides)
        if (self._model.label_weights < 1).any():
            found["label weight"] = self._model.label_weights
        every_line = pd.DataFrame(found, index=labels.rows).iloc[self._known.lines]
        return every_line.sort_index(kind="stable")

    @property
    def best_rows(self) -> pd.DataFrame | None:
        """For the goals "highest" and "lowest": the `predictions` of the ten likeliest rows.

        The likeliest comes first. Where the chances are the same whole percentage, the prediction
        decides. It is None for other goals, and while all labels are equal.
        """
        best = self._answer.best
        return self.predictions.iloc[best.rows] if best else None

    @property
    def passing(self) -> Passing | None:
        """For a threshold: how many rows pass, measured or not. Otherwise None."""
        verdicts = self._answer.verdicts
        return verdicts.counts if verdicts else None

    @property
    def passing_rows(self) -> pd.DataFrame | None:
        """For a threshold: the `predictions` of all rows that pass, the surest first.

        A measured row passes by its labels, and any other by a chance of 50% or more.
        """
        verdicts = self._answer.verdicts
        return self.predictions.iloc[verdicts.passing] if verdicts else None

    @property
    def nearest_rows(self) -> pd.DataFrame | None:
        """For a threshold: the ten `predictions` that are nearest to it, the nearest first."""
        verdicts = self._answer.verdicts
        return self.predictions.iloc[verdicts.nearest] if verdicts else None

    @property
    def prospect(self) -> Prospect | None:
        """What a further batch of a search should find. None if there is no search, or no row."""
        return self._answer.prospect

    @cached_property
    def coefficients(self) -> pd.Series:
        """In the table's units. For `kernel_eisd`, the best fit in the basis to the predictions."""
        return self._plan.encoding.in_user_units(self._formula)

    @cached_property
    def formula_error(self) -> float:
        """The `table_error` of the `coefficients`, which for `kernel_eisd` are another model."""
        encoding = self._plan.encoding
        rows = self._sample
        gaps = encoding(encoding.x[rows]) @ self._formula - self._forecast.prediction[rows]
        return float(np.hypot(self.table_error, _root_mean_square(gaps)))

    @cached_property
    def importance(self) -> pd.Series:
        """Each feature's share in the mean squared change of the predictions if it is shuffled."""
        places = self._plan.encoding.places
        of_columns = self._model.relevances
        shares = {name: of_columns[place].sum() for name, place in places.items()}
        return pd.Series(shares, name="importance").sort_values(ascending=False, kind="stable")

    @property
    def cv_error(self) -> float:
        """The root mean squared error of `held_out`, without limits and slips."""
        return _root_mean_square((self._labels.y - self._model.held_out)[self._is_plain])

    @cached_property
    def table_error(self) -> float:
        """The root mean squared error to expect at a new row like those of the table.

        It allows for the labels that were set aside being real.
        """
        if self.error_if_slips is None:
            return self._error_of(self._forecast.std)
        added = float(np.mean(self._forecast.std**2 - self._std_if_slips**2))
        return float(np.sqrt(self.error_if_slips**2 + max(added, 0)))

    @cached_property
    def error_if_slips(self) -> float | None:
        """The `table_error` if the labels set aside are slips. None if none is in doubt."""
        return None if self._sure_model is self._model else self._error_of(self._std_if_slips)

    @property
    def noise(self) -> float | None:
        """The standard deviation between replicates of one row, or None if none differ."""
        return pooled_noise(self._plain)

    @property
    def limited_by(self) -> LimitedBy:
        """The larger part of the error: the "noise", or the misfit of the "model".

        It is None if there are no replicates, or if they do not tell.
        """
        if self.noise is None:
            return None
        n_repeats = count_repeats(self._plain)
        error = self.error_if_slips or self.table_error  # as the noise, it is without the slips
        return larger_part(self.noise, n_repeats, error, len(self._measured))

    @cached_property
    def further(self) -> pd.DataFrame:
        """The `error` to expect after no more labels, half as many again, and as many again.

        It is that at the target, if the plan has one. `error` is the model's own forecast. The
        range from `low` to `high` also allows for what the labels will teach it.
        """
        n_measured = len(self._measured)
        sizes = _outlook.further_sizes(self._plan, n_measured)
        error = self._target_error or self.table_error
        lasting, shares_left = self._family.further(
            self._model, self._measured, sizes, error, self.noise or 0
        )
        floor = min(lasting, error) ** 2  # the squared error that no label removes
        errors = np.sqrt(floor + shares_left * (error**2 - floor))
        low, high = _outlook.error_range(
            errors, sizes, n_measured, self._spread, self._family.can_bend
        )
        found = {"error": errors, "low": low, "high": high}
        return pd.DataFrame(found, index=pd.Index(sizes, name="more labels"))

    @cached_property
    def learning_curve(self) -> pd.Series:
        """The `table_error` that a quarter, a half, three quarters and all of the rows give.

        The rows come in the order of their batches. This trains the model three more times.
        """
        errors = _outlook.earlier_errors(self._family, self._known, self._refit, self._sample)
        errors[len(self._measured)] = self.table_error
        return pd.Series(errors, name="error").rename_axis("rows").sort_index()

    @property
    def warnings(self) -> tuple[Message, ...]:
        """What makes this fit wrong or unsafe."""
        return tuple(map(say, self._warnings))

    @property
    def notes(self) -> tuple[Message, ...]:
        """What else to know before trusting it."""
        return tuple(map(say, self._notes))

    def in_words(self) -> dict[str, str]:
        """The mean, the error, the noise and a further batch, as paragraphs under headings."""
        return _on_outcomes.paragraphs(self._figures)

    def curve_in_words(self) -> str:
        """The `learning_curve` on one line."""
        return _on_outcomes.on_curve(self.learning_curve)

    def summary(self) -> list[tuple[str, str]]:
        """The figures, as pairs of a name and a text."""
        return list(_on_outcomes.summary_lines(self._figures))

    def _rows(self) -> list[tuple[str, str]]:
        return [("Outcome", self.name), *lines_of(self)]

    @property
    def _labels(self) -> OutcomeLabels:
        return self._known.labels

    @cached_property
    def _sure_model(self) -> Model:
        """The model that takes its slips for certain. It is the same one if none is in doubt."""
        return self._model.if_slips()

    @cached_property
    def _std_if_slips(self) -> Floats:
        encoding = self._plan.encoding
        return Forecast(*encoding.in_blocks(self._sure_model.forecast, encoding.x)).std

    def _error_of(self, stds: Floats) -> float:
        # A measured row stands for a new one only if its own labels are left out.
        stds = stds.copy()
        stds[self._labels.rows] = self._model.held_out_std
        return _root_mean_square(stds)

    @cached_property
    def _formula(self) -> Floats:
        return self._family.formula(self._model, self._forecast.prediction)

    @property
    def _sample(self) -> Indices:
        return fixed_sample(np.arange(len(self._plan.encoding.x)), _SAMPLE_ROWS)

    @property
    def _spread(self) -> float:
        return float(np.std(self._labels.y[self._is_plain]))

    @property
    def _is_plain(self) -> np.ndarray:
        """Which labels are numbers that count in full."""
        return (self._labels.sides == 0) & (self._model.label_weights == 1)

    @property
    def _measured(self) -> Indices:
        return np.unique(self._labels.rows)

    @property
    def _plain(self) -> OutcomeLabels:
        return self._labels.where(self._is_plain)

    @cached_property
    def _target_error(self) -> float | None:
        target = self._plan.target
        if not target:
            return None
        return _root_mean_square(self._model.forecast(fixed_sample(target.x, _SAMPLE_ROWS)).std)

    @cached_property
    def _figures(self) -> Figures:
        is_in_folds = isinstance(self._family, BasisFamily)
        can_gain = not self._answer.chance and len(self.further) > 1 and self.table_error > 0
        return Figures(
            answer=self._answer,
            ids=self._plan.encoding.candidates.ids,
            labels=self._labels,
            predictions=self.predictions,
            n_folds=min(len(self._measured), N_FOLDS) if is_in_folds else None,
            cv_error=self.cv_error,
            table_error=self.table_error,
            error_if_slips=self.error_if_slips,
            target_error=self._target_error,
            reach=float(np.median(self._forecast.upper - self._forecast.lower) / 2),
            spread=self._spread,
            scale=self._model.scale,
            bounds=self._model.bounds,
            noise=self.noise,
            n_repeats=count_repeats(self._plain),
            limited_by=self.limited_by,
            importance=self.importance,
            further=self.further if can_gain else None,
        )

    @cached_property
    def _notes(self) -> tuple[Notice, ...]:
        notes = [*self._family.notes(self._labels), *self._answer.notes]
        repeated = repeated_values(self._plain.rows)
        if len(repeated) and self.noise is None:
            notes.append(notice("repeats_all_equal", self._ids(repeated)))
        return tuple(notes)

    @cached_property
    def _warnings(self) -> tuple[Notice, ...]:
        ids = self._plan.encoding.candidates.ids
        labels = self._labels
        model = self._model
        search = None
        if self._answer.chance:
            search = _suspects.Refitting(self._plan.encoding.x, self._refit)
        return (
            *self._on_lost_rows(),
            *self._answer.warnings,
            *_suspects.far_from_the_model(ids, labels, model, bool(self.mean)),
            *_suspects.far_from_their_replicates(ids, self._plain),
            *_suspects.offset_batches(
                ids, self._plan.names, self._known.batches, labels, model, search
            ),
            *_suspects.copies(self._plan.encoding, self.name, self._known),
            *self._family.warnings(labels),
        )

    def _on_lost_rows(self) -> Iterator[Notice]:
        if len(self._lost):
            left = self._family.variance(self._measured)
            whole = self._family.variance(np.append(self._measured, self._lost))
            ratio = float(left / whole) if left < np.inf else None
            yield notice("rows_without_label", self._ids(self._lost), variance_ratio=ratio)

    def _ids(self, rows: Indices) -> list[str]:
        return [self._plan.encoding.candidates.ids[row] for row in rows]


def predict(outcome: Outcome, x: Floats) -> dict[str, Floats]:
    forecast = outcome._plan.encoding.in_blocks(outcome._model.forecast, x)
    found = dict(zip(RESULTS, forecast, strict=False))
    chance = outcome._answer.chance
    if chance and chance.at:
        found[chance.name] = chance.at(x)
    return found


def _sides(sides: Floats) -> dict[str, Any]:
    """A column that marks the labels that are only limits, if there are any."""
    words = np.select([sides < 0, sides > 0], ["below", "above"], "")
    return {LABEL_IS: words} if any(words) else {}


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def lines_of(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """The figures, the coefficients, and then what to beware of."""
    yield from outcome.summary()
    yield from _on_outcomes.coefficient_lines(
        outcome._figures,
        outcome.coefficients,
        outcome.formula_error,
        outcome._plan.encoding,
    )
    yield from (("note", text) for text in outcome.notes)
    yield from (("warning", text) for text in outcome.warnings)
