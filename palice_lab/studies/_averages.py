"""Ways to sum up the trials of each method, each with the spread and the test that suit it."""

import numpy as np
import pandas as pd
from scipy import stats

from .._checks import as_choice

LEVEL = 0.05


def t_test(ours: pd.Series, best: pd.Series, paired: bool = True) -> float:
    """The two-sided p-value for equal means, by Welch's test if there are no pairs."""
    # Against a sample of zeros, Welch's test of the differences is the paired test.
    a, b = (ours - best, 0 * (ours - best)) if paired else (ours, best)
    if min(a.count(), b.count()) < 2:
        return np.nan
    gap = abs(a.mean() - b.mean())
    # A gap at rounding level can be perfectly consistent, as when every method takes all rows.
    if gap <= 1e-12 * abs(best.mean()):
        return 1.0
    # In units of the gap, so that nothing overflows. `ttest_ind` would warn of equal samples.
    moments = 1, a.std() / gap, a.count(), 0, b.std() / gap, b.count()
    return float(stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue)


class Average:
    """The mean, unless a subclass says otherwise. `values` has a column for each method."""

    name, column, legend = "mean", "mean", "mean ± standard deviation"
    test_names = "unpaired t-test", "paired t-test"

    def of(self, values: pd.DataFrame) -> pd.Series:
        return values.mean()

    def spread(self, values: pd.DataFrame) -> dict[str, pd.Series]:
        return {"std": values.std()}

    def test(self, ours: pd.Series, best: pd.Series, paired: bool) -> float:
        return t_test(ours, best, paired)


class _Median(Average):
    name, column, legend = "median", "median", "median (quartiles)"
    test_names = "Mann-Whitney test", "Wilcoxon's signed-rank test"

    def of(self, values: pd.DataFrame) -> pd.Series:
        return values.median()

    def spread(self, values: pd.DataFrame) -> dict[str, pd.Series]:
        return {"q1": values.quantile(0.25), "q3": values.quantile(0.75)}

    def test(self, ours: pd.Series, best: pd.Series, paired: bool) -> float:
        samples = [(ours - best).dropna()] if paired else [ours.dropna(), best.dropna()]
        if min(map(len, samples)) < 2:
            return np.nan
        if not paired:
            return float(stats.mannwhitneyu(*samples).pvalue)
        gaps = samples[0][samples[0].abs() > 1e-12 * abs(best.median())]
        return float(stats.wilcoxon(gaps).pvalue) if len(gaps) else 1.0


class _GeometricMean(Average):
    name, column = "geometric mean", "geometric_mean"
    legend = "geometric mean ×/ geometric standard deviation"
    test_names = "unpaired t-test on logarithms", "paired t-test on logarithms"

    def of(self, values: pd.DataFrame) -> pd.Series:
        if (values <= 0).any(axis=None):
            raise ValueError(
                f"results has the value {values.min(axis=None):g}, which has no logarithm. Pass "
                "average='median'."
            )
        return np.exp(np.log(values).mean())

    def spread(self, values: pd.DataFrame) -> dict[str, pd.Series]:
        return {"factor": np.exp(np.log(values).std())}

    def test(self, ours: pd.Series, best: pd.Series, paired: bool) -> float:
        # Shifted to near 1, so that what counts as rounding is relative to the values themselves.
        shift = 1 - np.log(best).mean()
        return t_test(np.log(ours) + shift, np.log(best) + shift, paired)


def as_average(name: str) -> Average:
    averages = {"mean": Average(), "median": _Median(), "geometric": _GeometricMean()}
    return averages[as_choice(name, "average", averages)]
