"""Train a model for each outcome of a plan."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..model import Forecast
from ._batches import distinct, no_rows
from ._families import BasisFamily, family_of
from ._goals import FittedLabels, PredictGoal, goal_of
from ._intervals import Model
from ._outcome import Outcome
from ._record import ROBUST, Record
from ._replicates import originals
from ._sheets import OutcomeLabels
from ._spelling import option


def labelled_outcomes(plan: Record) -> list[str]:
    """The outcomes that have a label. The one that a search is about comes first."""
    measured = plan.account.measurements
    names = [name for name in measured.outcomes if len(measured.of(name).y)]
    return sorted(names, key=lambda name: name != plan.about)


def fitted_outcomes(plan: Record) -> list[Outcome]:
    """The fit of each outcome whose labels determine a model, with the plan's own options."""
    plan = replace(plan, not_offered=no_rows())  # a further batch may take any row again
    family = family_of(plan)
    outcomes = []
    for name in labelled_outcomes(plan):
        labels = originals(plan, name).labels
        if family.is_determined_by(np.unique(labels.rows)) and not labels.sides.all():
            outcomes.append(outcome_of(plan, name, None))
    return outcomes


def outcome_of(plan: Record, name: str, width: float | None) -> Outcome:
    """Train this outcome's model, predict every candidate, and answer the plan's goal."""
    known = originals(plan, name)
    measured = np.unique(known.labels.rows)
    family = family_of(plan)
    if not family.is_determined_by(measured):
        raise _too_few_labels(plan, name, len(measured))
    goal = goal_of(plan)
    # Missing labels may bias the fit, but not those of a batch that nobody has begun.
    begun = [plan.batches[place].rows for place in np.unique(known.batches)]
    expected = distinct(*begun, goal.relied_on(), plan.unavailable)
    lost = np.setdiff1d(expected, measured)
    if name not in goal.outcomes():
        goal = PredictGoal(plan)
    train: Callable[[OutcomeLabels], Model] = partial(family.fit, **goal.fit_options(name))
    model = train(known.labels)
    forecast = Forecast(*plan.encoding.in_blocks(model.forecast, plan.encoding.x))
    answer = goal.answer(FittedLabels(known.labels, model, forecast.prediction, lost), width)
    return Outcome(name, answer.mean, plan, family, known, lost, model, train, forecast, answer)


def _too_few_labels(plan: Record, name: str, n_rows: int) -> ValueError:
    wanted = "a model"
    if isinstance(family_of(plan), BasisFamily) and plan.method != ROBUST:
        wanted = f"the model's {plan.encoding.whitened.rank} coefficients"
    labels = f"{n_rows} labels"
    remedy = "Measure the rest of the sheet, or add a batch."
    if len(plan.outcomes) > 1:
        labels += f" of {name!r}"
        remedy += f" To fit the others, name them with {option('outcomes')}."
    return ValueError(f"These {labels} cannot determine {wanted}. {remedy}")
