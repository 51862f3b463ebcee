"""The goals of a search: the highest rows, the lowest, or those that pass a threshold.

Every chance is that of a new measurement, as the intervals are. So it can be checked.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import optimize, special

from ... import goals
from ..._checks import Floats, Indices
from ..._linalg import fixed_sample
from .._sheets import Labels, listed, plural
from .._words import rounded
from ._predict import Answer, Chance, Predict, Steering

_LISTED, _USUAL_BATCH, _LARGEST_BATCH = 10, 10, 50
_SURE = 0.9
_SAMPLE_ROWS, _DRAWS = 1_000, 4_000
_BIASED = (
    "A search picks unusual rows, so their mean and their cross-validated error do not describe "
    "the table."
)


class Highest(Predict):
    seek = 1
    no_other_method = (
        "The method {method} cannot heed this goal. Leave `method=` out: kernel_eisd can."
    )
    no_target = "A search has no target. Leave `target=` out, or plan on those rows."

    @property
    def goal(self) -> Any:
        return goals.Highest() if self.seek > 0 else goals.Lowest()

    def check(self) -> None:
        super().check()
        if len(self.outcomes()) != 1:
            raise ValueError(
                f"The outcomes are {listed(self.plan.outcomes)}. Name the one that the goal is "
                f"about, as in `about={self.plan.outcomes[0]!r}`."
            )

    def outcomes(self) -> tuple[str, ...]:
        return tuple(name for name in self.plan.outcomes if self.plan.about in (None, name))

    def request(self) -> dict[str, Any]:
        return super().request() | {"goal": self.goal}

    def summary(self) -> dict[str, str]:
        about = listed(self.outcomes())
        return {"goal": f"the rows with the {self.plan.goal} {about}", "expected gain": ""}

    def expects(self, rows: Indices, models: Steering) -> Iterator[str]:
        labels = self.plan.tally.measurements.of(self.outcomes()[0])
        if not models or len(set(labels.y)) < 2:
            yield "No two labels differ yet, so this batch spreads out over the table."
            return
        chances = self._chance(models[0]).of_candidates
        yield f"Of this batch, {self._prospect(labels, models[0], chances, rows)}."
        yield from self._surprises(labels, models[0])

    def answer(self, labels: Labels, model: Any, n_lost: int, width: float | None) -> Answer:
        if len(set(labels.y)) < 2:
            return Answer([("goal", "no answer yet, since all labels are equal. Add a batch")])
        chance = self._chance(model)
        lines = list(self._lines(labels, model, chance.of_candidates))
        if len(rows := self._next_batch(model)):
            prospect = self._prospect(labels, model, chance.of_candidates, rows)
            lines.append(("a further batch", f"of the next {plural(len(rows), 'row')}, {prospect}"))
        notes, warnings = list(self._notes(labels)), list(self._surprises(labels, model))
        return Answer(lines, (), notes, warnings, chance=chance)

    def _chance(self, model: Any) -> Chance:
        """The share of joint draws of all labels in which each row is among the best.

        A large table has too many rows for that. There, the least promising get their chance to
        pass the cut that as many rows are expected to pass as count as the best.
        """

        def moments(x: Floats) -> Floats:
            found = model.posterior(x)
            return np.array([self.seek * found.mean, np.sqrt(found.variance + found.noise)])

        def beyond(cut: float) -> Floats:
            return special.ndtr((mean - cut) / std)

        encoding = self.plan.encoding
        mean, std = encoding.in_blocks(moments, encoding.x)
        count, ends = self.goal.n_best(len(mean)), (min(mean - 9 * std), max(mean + 9 * std))
        chances = beyond(optimize.brentq(lambda cut: beyond(cut).sum() - count, *ends))
        rows = np.argsort(-chances, kind="stable")[:_SAMPLE_ROWS]
        n_places = chances[rows].sum()  # that these rows are expected to take
        draws = self.seek * _draws(model.posterior(encoding.x[rows]))
        ranks = np.argsort(np.argsort(-draws))
        chances[rows] = np.clip(n_places - ranks, 0, 1).mean(axis=0)
        return Chance("chance among best", chances.round(6))

    def _lines(self, labels: Labels, model: Any, chances: Floats) -> Iterator[tuple[str, str]]:
        ids, count = self.plan.encoding.candidates.ids, self.goal.n_best(len(chances))
        best = self._best(labels, model)
        yield (
            f"{self.plan.goal} label so far",
            f"{_typed(labels, best)}, of {ids[labels.rows[best]]!r}",
        )
        among = f"among the {count}" if count > 1 else "the"
        yield (
            f"{self.plan.goal} rows",
            f"the prediction, its 90% interval, and the chance to be {among} {self.plan.goal} if "
            "every row were measured anew",
        )
        rows = np.argsort(-chances, kind="stable")[:_LISTED]
        found = model.forecast(self.plan.encoding.x[rows])
        for row, *figures in zip(rows, *found[:3], strict=True):
            middle, lower, upper = map(rounded, figures)
            own = " and ".join(_typed(labels, line) for line in np.flatnonzero(labels.rows == row))
            label = f"measured as {own}" if own else "not measured"
            yield f"  {ids[row]}", f"{middle} ({lower} to {upper}), {chances[row]:.0%}, {label}"

    def _best(self, labels: Labels, model: Any) -> int:
        """The line of the best label that is no slip. Of equal ones, that with the best fit."""
        keys = [self.seek * each for each in (model.held_out, labels.sides, labels.y)]
        return int(np.lexsort([*keys, model.label_weights == 1])[-1])

    def _notes(self, labels: Labels) -> Iterator[str]:
        if len(self.plan.new_rows):
            yield _BIASED
        values = self.seek * labels.y
        count = len(set(labels.rows[values == max(values)]))
        if self.plan.threshold is None and count > 2:
            yield (
                f"{count:,} rows share the {self.plan.goal} label, so no ranking can tell them "
                "apart. To find all such rows, use `goal='threshold'`."
            )

    def _prospect(self, labels: Labels, model: Any, chances: Floats, rows: Indices) -> str:
        finds, best = f"about {chances[rows].sum():.1f}", self._best(labels, model)
        if labels.sides[best]:  # the instrument could not tell a better one
            return f"{finds} should be among the {self.plan.goal}"
        found = model.posterior(self.plan.encoding.x[rows])
        values = self.seek * found.unscaled(_draws(found)).clip(*model.bounds)
        beats = np.mean(values.max(axis=1) > self.seek * labels.y[best])
        return (
            f"{finds} should be among the {self.plan.goal}, and the chance that one beats the best "
            f"label so far is {beats:.0%}"
        )

    def _next_batch(self, model: Any) -> Indices:
        """As large as the last one, and within the same sum."""
        plan = self.plan
        size = min(len(plan.new_rows) or _USUAL_BATCH, _LARGEST_BATCH, len(plan.open_rows))
        if not size or (plan.prices and not plan.prices.buys_any(plan.open_rows)):
            return plan.open_rows[:0]
        pending = np.setdiff1d(plan.rows, plan.tally.measurements.rows)
        counted = fixed_sample(pending, _SAMPLE_ROWS - size)
        closed = np.append(plan.rows, plan.unavailable)
        return self.choose(size, [model], 0, counted, closed)[0]

    def _surprises(self, labels: Labels, model: Any) -> Iterator[str]:
        for line in model.surprises:
            name = self.plan.encoding.candidates.ids[labels.rows[line]]
            yield (
                f"The label {labels.y[line]:g} of {name!r} is surprisingly good. It may be a "
                "discovery or a slip, and it counts in full. Measure that row again, and repeat "
                "its line, with the new label, in the sheet that lists it."
            )


class Lowest(Highest):
    seek = -1


class Threshold(Highest):
    @property
    def goal(self) -> Any:
        return goals.Threshold(self.plan.threshold)  # type: ignore[arg-type]

    def summary(self) -> dict[str, str]:
        passing = f"with {listed(self.outcomes())} above {self.plan.threshold:g}"
        return super().summary() | {"goal": f"which rows pass, {passing}"}

    def _chance(self, model: Any) -> Chance:
        above = partial(model.chance_above, value=self.plan.threshold)
        at = partial(self.plan.encoding.in_blocks, above)
        return Chance("chance to pass", at(self.plan.encoding.x), at)

    def _lines(self, labels: Labels, model: Any, chances: Floats) -> Iterator[tuple[str, str]]:
        value, others = self.goal.value, np.delete(chances, labels.rows)
        sound = labels.where(model.label_weights == 1)
        told = sound.where(sound.sides * (sound.y - value) >= 0)  # "<20" may or may not pass 10
        means = told.by_row(np.nextafter(told.y, told.y + told.sides), len(chances))
        n_measured, n_told = len(chances) - len(others), np.isfinite(means).sum()
        unclear = f". The labels of {n_measured - n_told:,} do not tell" * int(n_told < n_measured)
        yield (
            f"above {value:g}",
            f"{np.sum(means > value):,} of {n_measured:,} measured rows{unclear}",
        )
        if not len(others):
            return
        n_likely, n_unlikely = np.sum(others >= _SURE), np.sum(others <= 1 - _SURE)
        yield (
            "rows not measured",
            f"about {others.sum():,.0f} of {len(others):,} should pass. {n_likely:,} have a chance "
            f"of {_SURE:.0%} or more, {n_unlikely:,} of {1 - _SURE:.0%} or less, and "
            f"{len(others) - n_likely - n_unlikely:,} are still in doubt",
        )

    def _prospect(self, labels: Labels, model: Any, chances: Floats, rows: Indices) -> str:
        """The batch will move each mean by a normal amount, whose variance is what f loses."""
        x = self.plan.encoding.x
        coming = np.union1d(rows, np.setdiff1d(self.plan.rows, labels.rows))  # the pending too
        others = np.setdiff1d(range(len(x)), np.append(labels.rows, coming))
        coming, sample = fixed_sample(coming, _SAMPLE_ROWS), fixed_sample(others, _SAMPLE_ROWS)
        found = model.posterior(x[np.append(coming, sample)])
        gaps, before = found.mean - found.scaled(self.goal.value), found.variance
        for place in range(len(coming)):
            found.measure(place)
        deviations = np.sqrt(np.array([found.variance, before]) + found.noise)
        reach, reach_now = special.ndtri(_SURE) * deviations
        move = np.sqrt(np.maximum(before - found.variance, 1e-30))
        in_doubt = special.ndtr((reach - gaps) / move) - special.ndtr((-reach - gaps) / move)
        later, now = (each[len(coming) :].sum() for each in (in_doubt, np.abs(gaps) < reach_now))
        n_left = np.sum(np.abs(chances[others] - 0.5) < _SURE - 0.5) * later / max(now, 1)
        return (
            f"about {chances[rows].sum():.1f} should pass, and about {n_left:,.0f} others should "
            "then be left in doubt"
        )


def _typed(labels: Labels, line: int | np.integer) -> str:
    return f"{['', '>', '<'][int(labels.sides[line])]}{labels.y[line]:g}"


def _draws(posterior: goals.JointPosterior) -> Floats:
    """Of a new label at every row together, on the posterior's scale. Always the same ones."""
    covariance, rng = posterior.covariance + np.diag(posterior.noise), np.random.default_rng(0)
    return rng.multivariate_normal(posterior.mean, covariance, _DRAWS, "ignore", method="eigh")
