"""The figures of one outcome's fit, in words."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..._checks import Floats
from ...bases import Polynomial
from .._encoding import Encoding
from .._results import Figures
from .._sheets import plural
from .._spelling import option
from ._digits import in_full, rounded
from ._on_goals import Line, as_sentence, mean_lines, on_further_search, on_mean, search_lines

_LEAST_SHARE_SHOWN = 0.02  # in a spectrum, no single column matters
_LEAST_ERROR = 1e-4  # of the labels' spread, so that an exact fit does not show its round-off
_ADVICE = {
    "noise": "That is most of the error: the noise limits you, so measure again and average, or "
    "measure more precisely.",
    "model": "That is the lesser part of the error: the model limits you, so measure elsewhere, "
    "or record a feature that tells the rows apart. Repeats will help little.",
    None: "This does not show whether noise or misfit is the larger part of the error. Unless the "
    "two are nearly equal, more repeats would tell.",
}


def summary_lines(figures: Figures) -> Iterator[Line]:
    """The goal's answer, and then how good the fit is."""
    answer = figures.answer
    yield from search_lines(figures)
    if answer.prospect:
        yield "a further batch", on_further_search(answer.goal, answer.prospect)
    yield from figure_lines(figures)


def figure_lines(figures: Figures) -> Iterator[Line]:
    """All but the answer of a search."""
    if figures.answer.mean:
        yield from mean_lines(figures.answer.mean, figures.answer.width)
    how = f"{figures.n_folds} folds" if figures.n_folds else "each row left out"
    yield "cross-validated error", f"{rounded(figures.cv_error)} (root mean square, {how})"
    yield "error over the table", f"about {rounded(figures.table_error)}, for new rows too"
    if figures.error_if_slips is not None:
        yield "error both ways", _on_slips(figures, figures.error_if_slips)
    if figures.target_error is not None:
        yield "error at the target", f"about {rounded(figures.target_error)}"
    yield "90% intervals", f"typically +/- {rounded(figures.reach)}"
    if figures.scale != "plain":
        yield "scale", f"the labels are modelled {_on_scale(figures)}, and given in your units"
    if np.isfinite(figures.bounds).any():
        yield "bounds", _on_bounds(*figures.bounds)
    if figures.labels.sides.any():
        yield "limits", _on_limits(figures)
    if figures.noise is not None:
        yield "noise", _on_noise(figures, figures.noise)
    if len(figures.importance) > 1 and figures.importance.max() >= _LEAST_SHARE_SHOWN:
        leading = figures.importance.head(5).items()
        yield "what matters", ", ".join(f"{name} {share:.0%}" for name, share in leading)
    if figures.further is not None:
        yield "a further batch", _on_further(figures, figures.further)


def paragraphs(figures: Figures) -> dict[str, str]:
    """By their headings."""
    answer = figures.answer
    words = {}
    if answer.mean:
        words["Mean"] = on_mean(answer.mean, answer.width)
    words["Error"] = _on_error(figures)
    if figures.error_if_slips is not None:
        words["Error"] += f" The error is {_on_slips(figures, figures.error_if_slips)}."
    if figures.noise is not None:
        words["Noise"] = f"The noise is {_on_noise(figures, figures.noise)}"
    if answer.prospect:
        words["A further batch"] = as_sentence(on_further_search(answer.goal, answer.prospect))
    elif figures.further is not None:
        words["A further batch"] = as_sentence(_on_further(figures, figures.further))
    return words


def on_curve(curve: pd.Series) -> str:
    return ", ".join(f"{rounded(error)} at {n_rows:,} rows" for n_rows, error in curve.items())


def on_formula(figures: Figures, formula_error: float) -> str:
    """What the coefficients are. Empty if they are the model itself."""
    if figures.n_folds:
        return ""
    return (
        f"of the formula nearest to the predictions. Its own error is about "
        f"{rounded(formula_error)}, against their {rounded(figures.table_error)}"
    )


def coefficient_texts(figures: Figures, coefficients: pd.Series, encoding: Encoding) -> list[Line]:
    """Each has three digits, or as many more as a reader needs who computes with the formula.

    Its rounding moves no row's prediction by more than 1/200 of the fit's error. So the digits
    grow for a precise fit, and for large terms that cancel, as the powers of a year do.
    """
    error = np.fmin(figures.table_error, figures.spread)
    error = max(error, _LEAST_ERROR * figures.spread)
    lines = []
    for (name, value), size in zip(coefficients.items(), _term_sizes(encoding), strict=True):
        step = error / (10 * size) if size > 0 else 0
        lines.append((str(name), rounded(value, step)))
    return lines


def _term_sizes(encoding: Encoding) -> Floats:
    """For each coefficient, a bound over the table on what it multiplies, in the table's units."""
    sizes = np.ones(encoding.n_functions)  # the constant, Gaussians and categories are at most 1
    if encoding.degree is None or not encoding.numeric:
        return sizes
    largest = []
    for column in encoding.numeric:
        values = encoding.as_numbers(column.name, column.values)
        largest.append(np.nanmax(np.abs(values)))
    monomials = Polynomial(encoding.degree)(np.array([largest]))[0]
    sizes[: len(monomials)] = monomials
    return sizes


def coefficient_lines(
    figures: Figures, coefficients: pd.Series, formula_error: float, encoding: Encoding
) -> Iterator[Line]:
    meaning = on_formula(figures, formula_error)
    if not encoding.has_short_formula:
        saved = f"{len(coefficients):,}, saved in coefficients.csv"
        yield "coefficients", f"{saved}, {meaning}" if meaning else saved
        return
    yield "coefficients", meaning
    texts = coefficient_texts(figures, coefficients, encoding)
    for (name, text), value in zip(texts, coefficients, strict=True):
        yield f"  {name}", text if value < 0 else f" {text}"


def _on_error(figures: Figures) -> str:
    return (
        "Measure a new row like those of the table, and its prediction will be off by about "
        f"{rounded(figures.table_error)} (root mean square). Nine in ten such labels should fall "
        f"inside their intervals, which reach about {rounded(figures.reach)} to either side. For "
        f"comparison, the labels so far have a standard deviation of {rounded(figures.spread)}."
    )


def _on_slips(figures: Figures, error_if_slips: float) -> str:
    return (
        f"about {rounded(error_if_slips)} if the labels that were set aside are slips, and about "
        f"{rounded(figures.table_error)} if they are real. The stated errors and the intervals "
        "allow for their being real: correct them, or measure those rows again"
    )


def _on_scale(figures: Figures) -> str:
    if figures.scale == "asinh":
        return "on a scale that draws in their long tails (asinh)"
    is_negative = np.median(figures.labels.y) < 0
    return (
        f"as the {figures.scale}s of their sizes" if is_negative else f"as their {figures.scale}s"
    )


def _on_bounds(lower: float, upper: float) -> str:
    sides = {"below": lower, "above": upper}
    ends = [f"{side} {in_full(end)}" for side, end in sides.items() if math.isfinite(end)]
    return (
        f"no prediction or interval goes {' or '.join(ends)}. Labels that crowd 0, 1 or 100 and "
        f"never cross it imply a bound. {option('bounds')} sets them, and "
        f"{option(bounds=(None, None))} lifts them"
    )


def _on_limits(figures: Figures) -> str:
    sides = figures.labels.sides
    counts = {"below": int((sides < 0).sum()), "above": int((sides > 0).sum())}
    used = " and ".join(f"{count:,} as {side} a limit" for side, count in counts.items() if count)
    text = f"of {len(sides):,} labels, the fit uses {used}"
    if figures.n_folds:
        text += ". This method needs numbers, so the kernel learner's predictions stand in for them"
    return text


def _on_further(figures: Figures, further: pd.DataFrame) -> str:
    where = "over the table" if figures.target_error is None else "at the target"
    now = further["error"].iloc[0]
    likely, low, high = further.iloc[-1]
    return (
        f"{plural(int(further.index[-1]), 'more label')} should leave the error {where} between "
        f"{rounded(low)} and {rounded(high)}. The model itself expects {rounded(likely)}, from "
        f"{rounded(now)} now. The range allows for what the labels will teach, and for today's "
        "figure being off, and holds about four times in five"
    )


def _on_noise(figures: Figures, noise: float) -> str:
    repeats = plural(figures.n_repeats, "repeat")
    parts = [f"{rounded(noise)} between measurements of one row (from {repeats})."]
    if noise > figures.table_error:
        parts.append(
            f"That is above the error of {rounded(figures.table_error)}, which includes the noise, "
            "because both are estimates: this one is from the repeated rows alone, and the error "
            "from all labels. If those rows are typical, the truth lies between the two."
        )
    parts.append(_ADVICE[figures.limited_by])
    return " ".join(parts)
