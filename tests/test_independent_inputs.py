"""A list of independent densities, and a noise that varies, against closed forms."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from palice_lab import Polynomial, criteria, pool, population, studies
from palice_lab.decomposition import decompose
from palice_lab.densities import quadrature, sample
from palice_lab.eisd import LinearGaussian, isd

pytestmark = pytest.mark.filterwarnings("error")
PLANE, QUADRATIC = Polynomial(1), Polynomial(2)
UNIFORM, NORMAL = stats.uniform(-1, 2), stats.norm(0, 1)
SQUARE = [UNIFORM] * 2
LIGHT = [UNIFORM, stats.norm(3, 2), stats.expon(), stats.beta(0.5, 2), stats.gamma(3), NORMAL]


@pytest.mark.parametrize(
    ("parts", "error"),
    [
        (LIGHT[:2], 1e-9),
        (LIGHT[1:4], 1e-8),
        (LIGHT, 1e-8),
        (LIGHT + LIGHT[:2], 2e-2),
        ([stats.lognorm(0.7), stats.t(12)], 1e-6),
        ([stats.lognorm(0.5), stats.t(12), UNIFORM, stats.laplace()], 1e-4),
    ],
)
def test_moments_are_products(parts, error):
    nodes, mass = quadrature(parts)
    assert mass.min() > 0
    for axis, part in enumerate(parts):
        found = mass @ (nodes[:, axis] ** 4 * nodes[:, axis - 1] ** 2)
        assert found == pytest.approx(part.moment(4) * parts[axis - 1].moment(2), rel=error)


def test_a_bounded_function_under_tails_with_no_moments():
    nodes, mass = quadrature([stats.cauchy(), stats.Uniform(a=0, b=1)])
    assert mass @ (nodes[:, 1] / (1 + nodes[:, 0] ** 2)) == pytest.approx(1 / 4, rel=1e-3)


def test_a_list_of_one_is_that_density_and_draws_are_independent():
    assert_allclose(quadrature([NORMAL])[0], quadrature(NORMAL)[0])
    x = sample((UNIFORM, UNIFORM, stats.expon()), 5_000, rng=0)
    assert_allclose(np.corrcoef(x.T), np.eye(3), atol=0.05)
    assert stats.kstest(x[:, 2], "expon").pvalue > 0.01


def test_the_decomposition_on_a_square():
    truth = decompose(lambda x: x[:, 0] ** 2 + x[:, 0] * x[:, 1] + x[:, 1], PLANE, SQUARE)
    assert_allclose(truth.best_in_model.coefficients, [1 / 3, 0, 1], atol=1e-10)
    assert truth.delta**2 == pytest.approx(4 / 45 + 1 / 9)
    assert isd(SQUARE, lambda x: x.prod(axis=1), lambda x: 0) == pytest.approx(1 / 9)
    assert LinearGaussian(SQUARE, PLANE, prior_std=1, noise_std=1).eisd() == pytest.approx(5 / 3)


@pytest.mark.parametrize("widths", [(1.5, 2), (0.75, 1), (1, 0.7), (1.2, 0.9, 3)])
def test_independent_normals_agree_with_a_multivariate_one(widths):
    tests = [NORMAL] * len(widths), stats.multivariate_normal(np.zeros(len(widths)))
    trains = (
        [stats.norm(0.2, width) for width in widths],
        stats.multivariate_normal(np.full(len(widths), 0.2), np.square(widths)),
    )
    expected = criteria.j_fw(tests[1], QUADRATIC, trains[1], 1)
    for train in trains:
        assert criteria.j_fw(tests[0], QUADRATIC, train, 1) == pytest.approx(expected, rel=1e-6)
    assert criteria.j_fw(tests[1], QUADRATIC, trains[0], 1) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("correlation", [0.3, 0.8])
def test_a_correlated_candidate_may_be_too_narrow_along_a_diagonal(correlation):
    train = stats.multivariate_normal([0, 0], 2 * np.array([[1, correlation], [correlation, 1]]))
    expected = criteria.j_fw(stats.multivariate_normal([0, 0]), PLANE, train, 1)
    assert criteria.j_fw([NORMAL] * 2, PLANE, train, 1) == pytest.approx(expected, rel=1e-6)
    assert np.isinf(expected) == (correlation > 0.75)


def test_j_fw_t_and_s_on_a_square():
    wider = [stats.uniform(-2, 4), UNIFORM]
    assert criteria.j_fw(SQUARE, QUADRATIC, wider, 1) == pytest.approx(2 * 6)
    assert_allclose(criteria.t_matrix(SQUARE, PLANE, wider), np.diag([2, 2 / 3, 2 / 3]), atol=1e-8)
    s = criteria.s_matrix(SQUARE, PLANE, SQUARE, lambda x: x.prod(axis=1))
    assert_allclose(s, np.diag([1 / 9, 1 / 15, 1 / 15]), atol=1e-8)
    # 1/p_tr has a finite integral at an edge where p_tr falls like √x, and none if like x.
    root, line = (stats.beta(a, 1, -1, 2) for a in (1.5, 2))
    assert criteria.j_fw(SQUARE, Polynomial(0), [UNIFORM, root], 1) == pytest.approx(4 / 3, 1e-4)
    assert criteria.j_fw(SQUARE, Polynomial(0), [UNIFORM, line], 1) == np.inf


def test_the_best_density_on_a_square():
    def mean(function):
        def integrand(b, a):
            return function(a) * np.sqrt(1 + 3 * a**2 + 3 * b**2) / 4

        return integrate.dblquad(integrand, -1, 1, -1, 1)[0]

    total = mean(np.ones_like)
    design = population.fv_w(SQUARE, PLANE, 20_000, rng=0)
    assert 20_000 * design.search.scores[0] == pytest.approx(total**2)
    assert np.mean(design.x**2) == pytest.approx(mean(np.square) / total, abs=0.005)
    assert design.weights.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("method", [population.alice, population.cv_o, population.fv_w])
def test_candidates_may_be_lists(method):
    edges = [stats.beta(0.7, 0.7, -1, 2)] * 2
    design = method(SQUARE, QUADRATIC, 2_000, candidates=[SQUARE, edges], rng=0)
    assert design.search.best is edges
    assert "[beta(0.7, 0.7, -1, 2), beta(0.7, 0.7, -1, 2)]" in str(design)
    assert_allclose(design.fit(design.x.prod(axis=1)).coefficients, np.eye(6)[4], atol=1e-9)


@pytest.mark.parametrize(
    ("test", "candidates", "message"),
    [
        (SQUARE, SQUARE, "a list of such lists"),
        (SQUARE, [[UNIFORM, stats.uniform()]], "0 below 0 in input 1"),
        (stats.multivariate_normal([0, 0]), [[NORMAL, UNIFORM]], "0 below -1 in input 1"),
        ([UNIFORM, 3], [SQUARE], r"p_test\[1\] is a int"),
        ([UNIFORM, stats.poisson(2)], [SQUARE], r"p_test\[1\] is a rv_discrete"),
        ([UNIFORM, stats.multivariate_normal([0, 0])], [SQUARE], "of one input"),
        ([UNIFORM, stats.t(4)], [SQUARE], "tails are too heavy"),
        ([UNIFORM] * 101, [SQUARE], "limit of 100"),
    ],
)
def test_a_bad_list_is_named(test, candidates, message):
    with pytest.raises(ValueError, match=message):
        population.alice(test, QUADRATIC, 20, candidates=candidates)


def noise(x):
    return np.where(x[:, 0] < 0, 0.1, 1.0)


def test_a_study_with_unequal_noise_has_the_exact_variance_and_resumes(tmp_path):
    problem = studies.FunctionProblem(lambda x: x[:, 0], SQUARE, PLANE, noise=noise, n_pool=400)
    trial = problem.draw(np.random.default_rng(0))
    errors = (trial.y_pool - trial.x_pool[:, 0]) / noise(trial.x_pool)
    assert stats.kstest(errors, "norm").pvalue > 0.01
    design = pool.eisd(trial.x_pool, PLANE, 10, noise=noise)
    scaled = PLANE(design.x) / design.noise[:, None]
    variance = np.diag(np.linalg.inv(scaled.T @ scaled)) @ [1, 1 / 3, 1 / 3]
    assert problem.truth.expected_error(design, noise).variance == pytest.approx(variance)

    methods = {"told": partial(pool.eisd, noise=noise)}
    run = partial(studies.run, problem, methods, 10, progress=False, checkpoint=tmp_path / "runs")
    first, results = run(n_trials=5), run(n_trials=150)
    assert_allclose(results.error[:5], first.error)
    assert results.error.mean() == pytest.approx(results.variance.mean(), rel=0.25)


def test_a_bad_noise_is_met_when_the_problem_is_made():
    with pytest.raises(ValueError, match=r"noise\(x\) is negative"):
        studies.FunctionProblem(np.sin, NORMAL, PLANE, noise=lambda x: x)


def standard_normal(n_inputs):
    return stats.multivariate_normal(np.zeros(n_inputs))


@pytest.mark.parametrize("n_inputs", [3, 5, 6])
@pytest.mark.parametrize("density", [standard_normal, lambda n: [NORMAL] * n])
@pytest.mark.parametrize("slope", [0, 100])
def test_a_step_and_a_fast_wave_have_their_closed_forms(density, n_inputs, slope):
    """A grid has only 6 to 40 values on each axis. The slope must not hide the residual."""
    test = density(n_inputs)
    step = decompose(lambda x: slope * x[:, 1] + (x[:, 0] > 0.3), PLANE, test)
    chance = NORMAL.sf(0.3)
    assert step.delta**2 == pytest.approx(chance * (1 - chance) - NORMAL.pdf(0.3) ** 2, rel=0.01)
    wave = decompose(lambda x: slope * x[:, 1] + np.sin(6 * x[:, 0]), PLANE, test)
    assert wave.delta**2 == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize("test", [[UNIFORM] * 6, stats.multivariate_t(np.zeros(4), df=9)])
def test_an_error_in_a_slab_between_the_nodes_of_the_grid_is_found(test):
    class Slab:
        def predict(self, x):
            return 1.0 * ((x[:, 0] > 0.05) & (x[:, 0] < 0.15))

    truth = decompose(lambda x: np.zeros(len(x)), PLANE, test)
    marginal = UNIFORM if isinstance(test, list) else stats.t(9)
    chance = marginal.cdf(0.15) - marginal.cdf(0.05)
    assert truth.generalization_error(Slab()) == pytest.approx(chance, rel=0.05)


def test_a_polynomial_keeps_the_exact_grid():
    truth = decompose(lambda x: x[:, 0] ** 5 + x[:, 1] * x[:, 2], PLANE, standard_normal(6))
    assert truth.delta**2 == pytest.approx(945 - 15**2 + 1, rel=1e-10)


@pytest.mark.parametrize("test", [[UNIFORM] * 6, standard_normal(6)])
def test_a_basis_with_more_functions_on_an_axis_than_the_grid_has_nodes(test):
    def steps(x):
        return 1.0 * (x[:, :1] > np.linspace(-0.8, 0.8, 9))

    assert criteria.j_fw(test, steps, test, 1) == pytest.approx(9, rel=0.01)  # tr(U⁻¹U)
