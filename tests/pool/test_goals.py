"""Goals and prices, against enumeration, Sung's five steps by brute force, and sampled labels."""

import copy
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from palice_lab import Polynomial, baselines, goals, pool, studies
from palice_lab.eisd import Hypotheses

LINE = Polynomial(1)
X = np.random.default_rng(0).uniform(-1, 1, (200, 2))
HILL = np.exp(1.5 * X[:, 0] - 3 * (X[:, 1] - 0.3) ** 2)
Y = HILL * np.random.default_rng(1).lognormal(0, 0.05, 200)
LEARNER = pool.KernelLearner.from_pool(X, LINE)
MODEL = LEARNER.fit(X[:15], Y[:15])
GOALS = [goals.Highest(), goals.Lowest(), goals.Threshold(1.0)]


def search(goal, y=Y, x=X, sizes=(10, 5, 5, 5), **options):
    rows = np.arange(0)
    for size in sizes:
        known = {"measured": rows, "labels": y[rows], "rng": 0} | options
        rows = pool.kernel_eisd(x, LINE, size, goal=goal, **known).indices
    return rows


def further(goal, count, **options):
    known = {"measured": range(15), "labels": MODEL, "rng": 0} | options
    return pool.kernel_eisd(X, LINE, count, goal=goal, **known).indices[len(known["measured"]) :]


@pytest.mark.parametrize("goal", [goals.Highest(2), goals.Lowest(2), goals.Threshold(1.0)])
def test_the_worth_is_the_fall_in_the_loss_by_sungs_five_steps(goal):
    """Each hypothesis gives all five rows a label, noise included."""
    posterior, rng = LEARNER.fit(X[:6], Y[:6]).posterior(X[20:25]), np.random.default_rng(0)
    covariance = posterior.covariance + np.diag(posterior.noise)
    values = rng.multivariate_normal(posterior.mean, covariance, 100_000).T
    if isinstance(goal, goals.Threshold):
        bar = posterior.scaled(goal.value)
        sides = np.sign(bar - posterior.mean)[:, None]  # where a row is not thought to be
    else:
        sides = goal.seek
        bar = sides * np.sort(sides * posterior.mean)[-2]
    overlooked = np.maximum(sides * (values - bar), 0)
    coarse = np.round(values / values.std(axis=1, keepdims=True))  # so that few labels can come
    belief = Hypotheses(np.arange(5.0), lambda x: coarse[x[:, 0].astype(int)], noise_std=0)
    falls = []
    for row in range(5):
        output, others = belief.next_output(row), np.delete(overlooked, row, axis=0).sum(axis=0)
        losses = [belief.condition(row, y).probabilities @ others for y in output.values]
        falls.append(overlooked.sum(axis=0).mean() - output.probabilities @ losses)
    assert max(falls) > 0.02
    np.testing.assert_allclose(goal(posterior), falls, rtol=0.02, atol=2e-3)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.floats(-5, 5), st.floats(0.05, 5))
def test_the_expected_excess_is_its_integral(mean, std):
    values = mean + std * special.ndtri((np.arange(200_000) + 0.5) / 200_000)
    found = goals.expected_excess(np.array(mean), np.array(std))
    assert found == pytest.approx(np.maximum(values, 0).mean(), abs=1e-4)


def test_the_posterior_is_one_normal_distribution_and_measuring_conditions_it():
    posterior = MODEL.posterior(X[20:30])
    before, known = posterior.covariance.copy(), [2, 7]
    np.testing.assert_allclose(posterior.variance, np.diag(before), rtol=1e-6)
    assert np.linalg.eigvalsh(before).min() > -1e-10
    for row in known:
        posterior.measure(row)
    of_labels = before[np.ix_(known, known)] + np.diag(posterior.noise[known])
    expected = before - before[:, known] @ np.linalg.solve(of_labels, before[known])
    np.testing.assert_allclose(posterior.covariance, expected, atol=1e-12)
    np.testing.assert_allclose(posterior.variance, np.diag(expected), atol=1e-12)


def test_the_posterior_is_on_the_learned_scale():
    model = LEARNER.fit(X[:60], Y[:60])
    posterior = model.posterior(X[60:])
    assert model.scale == "log"
    steps = np.diff(posterior.scaled([0.1, 1, 10]))
    assert steps[0] == pytest.approx(steps[1])
    np.testing.assert_allclose(posterior.unscaled(posterior.scaled(Y)), Y)
    assert np.median(np.abs(posterior.unscaled(posterior.mean) / HILL[60:] - 1)) < 0.05
    assert np.isfinite(goals.Threshold(-5)(posterior)).all()  # which has no logarithm


def test_stated_chances_are_frequencies():
    rng, stated, passed = np.random.default_rng(0), [], []
    for _ in range(25):
        truth = X @ rng.normal(size=2)
        y = truth + rng.normal(0, 0.5, 200)
        stated += list(LEARNER.fit(X[:30], y[:30]).chance_above(X[30:], 0.3))
        passed += list(special.ndtr((truth[30:] - 0.3) / 0.5))  # over all labels that may come
    bins = pd.DataFrame({"stated": stated, "passed": passed}).groupby(np.round(stated, 1)).mean()
    np.testing.assert_allclose(bins["passed"], bins["stated"], atol=0.1)


def test_no_chance_lies_beyond_a_bound():
    model = LEARNER.fit(X[:15], Y[:15], bounds=(0, 5))
    assert set(model.chance_above(X, 5)) == {0}
    assert set(model.chance_above(X, -0.01)) == {1}


@pytest.mark.parametrize("goal", [goals.Highest(), goals.Lowest()])
def test_a_search_finds_most_of_the_best_rows(goal):
    best = np.argsort(-goal.seek * Y)[:10]
    assert np.isin(best, search(goal)).sum() >= 8


def test_a_threshold_draws_the_rows_to_it():
    assert np.median(np.abs(np.log(Y[search(goals.Threshold(1.0))[15:]]))) < 0.15
    assert np.median(np.abs(np.log(Y))) > 0.8


def test_exact_labels_still_rank_the_rows_far_below_the_bar():
    y = X @ [1.0, 2.0]
    rows = search(goals.Highest(), y, sizes=(12, 100))
    assert y[rows[12:]].min() > np.delete(y, rows).max()


def test_the_best_rows_of_a_large_pool_are_not_lost_to_the_shortlist():
    x = np.random.default_rng(0).uniform(size=(8000, 2))
    rows = search(goals.Highest(), x @ [1.0, 2.0], x, sizes=(12, 5))
    assert np.argmax(x @ [1.0, 2.0]) in rows


@pytest.mark.parametrize("goal", GOALS)
def test_the_units_of_the_labels_do_not_matter(goal):
    other = goals.Threshold(1024.0) if isinstance(goal, goals.Threshold) else goal
    np.testing.assert_array_equal(search(goal, sizes=(10, 4)), search(other, 1024 * Y, X, (10, 4)))


@pytest.mark.parametrize("goal", GOALS)
def test_pending_rows_count_as_in_one_joint_batch(goal):
    joint = further(goal, 6)
    measured = [*range(15), *joint[:3]]
    np.testing.assert_array_equal(further(goal, 3, measured=measured), joint[3:])
    labels = np.append(Y[:15], [np.nan] * 3)
    np.testing.assert_array_equal(further(goal, 3, measured=measured, labels=labels), joint[3:])
    assert not set(further(goal, 6, unavailable=joint)) & set(joint)


def test_the_first_batch_spreads_out_and_differs_between_seeds():
    batches = [pool.kernel_eisd(X, LINE, 10, goal=goals.Highest(), rng=s).indices for s in range(6)]
    assert max(len(set(a) & set(b)) for a, b in combinations(batches, 2)) <= 6
    random = [np.random.default_rng(s).choice(200, 10, replace=False) for s in range(30)]
    assert LEARNER.expected_error(batches).max() < np.quantile(LEARNER.expected_error(random), 0.1)


def test_a_goal_of_ones_own_is_a_function_of_the_joint_posterior():
    def whole_function(posterior):
        return np.mean(posterior.covariance**2, axis=0) / (posterior.variance + posterior.noise)

    before = MODEL.posterior(X)
    assert before.covariance.shape == (200, 200)  # worked out once, and then copied

    def variance_left(row):
        posterior = copy.deepcopy(before)
        posterior.measure(row)
        return posterior.variance.mean()

    assert further(whole_function, 1)[0] == min(range(15, 200), key=variance_left)
    lowest = further(lambda posterior: -9 - posterior.mean, 1)[0]  # a worth may be negative
    assert lowest == 15 + np.argmin(MODEL.posterior(X[15:]).mean)


def test_goals_run_in_rounds():
    method = studies.Rounds(partial(pool.kernel_eisd, goal=goals.Highest()), first=8, batch=4)
    problem = studies.TableProblem(X, Y, LINE, n_pool=100)
    assert studies.run(problem, {"best": method}, [12], n_trials=1, progress=False).error.count()


def test_a_surprisingly_good_label_counts_until_a_replicate_refutes_it():
    y = X[:30] @ [1.0, 2.0] + np.random.default_rng(0).normal(0, 0.1, 30)
    y[3] += 15
    assert LEARNER.fit(X[:30], y).label_weights[3] < 0.1
    assert LEARNER.fit(X[:30], y, seek=-1).label_weights[3] < 0.1
    hopeful = LEARNER.fit(X[:30], y, seek=1)
    assert (hopeful.label_weights[3], list(hopeful.surprises)) == (1, [3])
    again = LEARNER.fit(X[[*range(30), 3]], [*y, y[3] - 15], seek=1)
    assert again.label_weights[3] < 0.1
    assert not len(again.surprises)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.floats(1, 60), st.integers(1, 300), st.sampled_from([None, *GOALS]))
def test_a_batch_never_overspends_and_stops_only_when_it_must(seed, money, most, goal):
    prices = np.random.default_rng(seed).choice([0, 0.1, 1, 7], 200, p=[0.02, 0.08, 0.5, 0.4])
    rows = further(goal, most, cost=prices, max_cost=money)
    left = money - prices[rows].sum()
    assert left > -1e-9
    assert len(set(rows)) == len(rows) <= most
    assert len(rows) == most or np.delete(prices, [*range(15), *rows]).min() > left


def test_prices_come_close_to_the_best_set_by_enumeration():
    for seed in range(4):
        x, prices = X[10 * seed : 10 * seed + 9], np.random.default_rng(seed).uniform(1, 10, 9)
        sets = [list(s) for n in range(1, 8) for s in combinations(range(9), n)]
        sets = [each for each in sets if prices[each].sum() <= 18]
        design = pool.kernel_eisd(x, LINE, 9, cost=prices, max_cost=18, rng=0)
        *errors, ours = design.learner.expected_error([*sets, design.indices])
        assert ours <= np.quantile(errors, 0.05)


@pytest.mark.parametrize("goal", [None, goals.Highest()])
def test_prices_do_not_matter_when_money_is_plentiful(goal):
    prices = np.random.default_rng(0).uniform(0, 10, 200)
    np.testing.assert_array_equal(further(goal, 5, cost=prices, max_cost=1e3), further(goal, 5))


def test_rounding_does_not_cost_a_row_and_a_series_of_prices_goes_by_its_index():
    assert len(further(None, 9, cost=np.full(200, 0.1), max_cost=0.3)) == 3
    table = pd.DataFrame(X[:20], index=list("abcdefghijklmnopqrst"))
    prices = pd.Series([1.0] + [9.0] * 19, table.index)
    assert list(pool.kernel_eisd(table, LINE, 3, cost=prices[::-1], max_cost=2).indices) == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": np.ones(200)}, "Pass both"),
        ({"max_cost": 3}, "Pass both"),
        ({"cost": -np.ones(200), "max_cost": 3}, "negative"),
        ({"cost": np.full(200, np.nan), "max_cost": 3}, "cost holds NaN"),
        ({"cost": np.ones(9), "max_cost": 3}, "cost has 9 values"),
        ({"cost": np.ones(200), "max_cost": 0.5}, "cheapest that is left costs 1"),
        ({"goal": "highest"}, r"goals\.Highest\(\)"),
        ({"goal": goals.Highest}, r"goals\.Highest\(\)"),
        ({"goal": goals.Highest(), "target": X[:3]}, "either goal or target"),
        ({"goal": lambda posterior: [1.0]}, "worth that the goal returns has 1 values"),
        ({"goal": lambda p: p.mean, "cost": np.ones(200), "max_cost": 3}, "only a gain"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(ValueError, match=message):
        pool.kernel_eisd(X, LINE, 3, measured=range(15), labels=MODEL, **options)


@pytest.mark.parametrize("method", [pool.palice, pool.robust_eisd, baselines.kennard_stone])
@pytest.mark.parametrize("options", [{"goal": goals.Highest()}, {"cost": Y, "max_cost": 9}])
def test_other_methods_refuse_and_name_one_that_can(method, options):
    with pytest.raises(ValueError, match=r"cannot heed a goal or prices\. Use pool\.kernel_eisd"):
        method(X, LINE, 5, **options)
