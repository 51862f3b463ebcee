# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     formats: ipynb,py:percent
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 11. Beyond the papers
#
# **Can we do better?**
#
# Lesson 10 left us with a puzzle. On the paper's benchmark, P-ALICE gains only about 1% over random
# rows. And on the toy problem, a few lines of code that spread the rows evenly did as well or
# better.
#
# To see what is missing, take the plainest pool there is: 900 points that fill a square. The model
# is a plane, and the budget is 40. Beside P-ALICE are the two methods of this lesson. Drag through
# a few seeds, and look for the largest empty patch in each panel.

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from palice_lab import Design, Polynomial, pool, studies
from palice_lab.teaching import Slider, check, explore, method_style, show
from palice_lab.teaching.style import GREEN

square = np.random.default_rng(0).uniform(-1, 1, size=(900, 2))


# %%
def draw_rows(seed):
    fig, axes = plt.subplots(1, 3, figsize=(9, 3.3), sharey=True)
    fig.subplots_adjust(left=0.07, right=0.99, bottom=0.14, top=0.91, wspace=0.06)
    for ax, method in zip(axes, [pool.palice, pool.pivotal, pool.robust_eisd], strict=True):
        design = method(square, Polynomial(1), 40, rng=seed)
        ax.plot(*square.T, ".", color="0.85", markersize=3, zorder=0)
        ax.scatter(*design.x.T, 55, edgecolor="black", lw=0.4, **method_style(design.method))
        ax.set(xlabel="$x_1$", title=design.method, xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    axes[0].set_ylabel("$x_2$")
    return fig


explore(
    draw_rows,
    "P-ALICE's rows leave clumps and holes. The other two methods space their rows more evenly.",
    seed=Slider(range(20)),
)

# %% [markdown]
# P-ALICE draws each row without looking at where the others fell, so it leaves clumps and holes. If
# the model is right, that hardly matters. But suppose that there is **misspecification**: the truth
# is the best plane plus a residual, as in lesson 4. The residual in a hole then goes unseen, and
# the residual in a clump counts several times. Both tilt the fitted plane.
#
# In this lesson, of about 55 minutes, you will:
#
# 1. spread a random draw evenly, and still know its inclusion probabilities;
# 2. put the residual into Sung's prior, as a Gaussian process;
# 3. measure what each idea gains.
#
# The [glossary](../docs/glossary.md) has the course's terms and symbols, should one slip your mind.
#
# ## First idea: choose π, then draw
#
# Lesson 9 fixed a way of drawing, and then worked hard to find its inclusion probabilities $\pi$.
# We can turn that around: write down the $\pi$ that we want, and look for a way of drawing that
# delivers it. Lesson 6 tells us to favor rows in proportion to the square root of their leverage
# $h$. No probability can exceed 1, so we ask for
#
# $$\pi_i = \min\big(1,\; c \sqrt{h_i}\big),$$
#
# with the constant $c$ set so that the $\pi_i$ add up to the budget $n$.
#
# **Pivotal sampling** delivers this by a series of duels. Each row starts with its $\pi_i$ as a
# stake. Two *neighboring* rows, with the stakes $p$ and $q$, put them together and toss a coin.
#
# - If $p + q \le 1$, the winner takes the whole $p + q$. The loser is left with 0, and is out. The
#   first row wins with the chance $p / (p + q)$.
# - If $p + q > 1$, the winner takes 1, and is chosen. The loser keeps the rest, $p + q - 1$.
#
# For example, the stakes 0.2 and 0.6 become 0.8 and 0, or else 0 and 0.8. The first happens one
# time in four. Under either rule one row is settled, and the other goes on to meet its next
# neighbor. No duel changes the sum of the stakes, so in the end $n$ rows hold the stake 1, and all
# others hold 0.
#
# The coin must be *fair*, in the sense that neither row's stake changes on average. Under the first
# rule, the first row gets $p + q$ with the chance $p / (p + q)$, so on average it still has $p$. If
# every duel is fair, the final stake of row $i$ still has the mean $\pi_i$. That stake is 0 or 1,
# so the row is chosen with exactly the probability $\pi_i$.
#
# ### Exercise 1: a fair duel
#
# Find the fair coin for the second rule. With what chance must the first row win, when $p + q > 1$?


# %%
def my_chance(p, q):
    """p + q is above 1. Return the chance that the row with the stake p is chosen."""
    ...


check("duel", my_chance)

# %% [markdown]
# <details><summary>Hint</summary>
#
# Call the chance $a$. The first row ends with 1 if it wins, and with $p + q - 1$ if it loses. The
# average of those must be $p$.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_chance(p, q):
#     return (1 - q) / (2 - p - q)
# ```
#
# </details>
#
# Why does this spread the rows? Stakes pass only between neighbors. So a region whose stakes add up
# to 3 keeps nearly all of that, and ends with about 3 chosen rows. This needs no order of the rows,
# and so works with many columns too. To find neighbors, the library cuts the pool in half across
# its longest direction, cuts each half again, and so on.
#
# We have made two promises: each row keeps its $\pi$, and the rows are spread. Let us test both, on
# 500 draws of 8 rows from 60. We compare with P-FV_W of lesson 8, which also favors rows by
# $\sqrt h$, but uses successive sampling.

# %%
small_pool = square[:60]
rng = np.random.default_rng(1)
draws = {
    "P-FV_W": [pool.fv_w(small_pool, Polynomial(1), 8, rng=rng) for _ in range(500)],
    "Pivotal": [pool.pivotal(small_pool, Polynomial(1), 8, rng=rng) for _ in range(500)],
}

pi = draws["Pivotal"][0].inclusion
chosen = np.concatenate([design.indices for design in draws["Pivotal"]])
share = np.bincount(chosen, minlength=60) / 500
print(f"typical gap between π and a row's share of the draws: {np.std(share - pi):.3f}")
print(f"the gap to expect from luck alone: {np.sqrt(np.mean(pi * (1 - pi)) / 500):.3f}")

for name, designs in draws.items():
    counts = [np.sum(design.x[:, 0] < 0) for design in designs]
    summary = f"mean {np.mean(counts):.1f}, standard deviation {np.std(counts):.1f}"
    print(f"{name:8} rows in the left half: {summary}")

# %% [markdown]
# Each row is chosen as often as its $\pi$ says, to within luck. And while both methods put about
# the same number of rows in the left half on average, that number varies less than half as much
# under pivotal sampling.
#
# We fit with the weights $1/\pi$, as in lesson 9. P-ALICE keeps the best of many draws, which
# changes each row's chance. Here we draw only once, so $\pi$ is the true chance of each row, and
# there is no selection bias.
#
# ## Second idea: tell the prior that the model is wrong
#
# Sung's greedy rule of lesson 3 did very well when the model was right, and failed when the truth
# was slightly bent. The fault lay in the prior, which gave every bent function the probability
# zero. So let us give the prior a residual $r$:
#
# $$f(x) = \theta^\top \varphi(x) + r(x) .$$
#
# Here $r$ is the whole residual, which lesson 4 wrote as $\delta r$. We already have a Gaussian
# prior for the coefficients $\theta$. But $r$ is a function with no formula. How can we put a prior
# on that?
#
# ### A prior on functions
#
# On a pool of $N$ rows, a function is just a list of $N$ values. So we can give the list a Gaussian
# prior, with the mean 0 and an $N \times N$ covariance matrix $K$.
#
# The matrix says what kind of function we expect. With $K = I$ the values would be independent, and
# the function would look like noise. We shall assume instead that $r$ is *smooth*, so that nearby
# rows have similar values. Their covariance should then be high, and fade as the rows move apart.
# One formula that does this is
#
# $$K_{ij} = k(x_i, x_j) = \frac{1}{1 + (x_i - x_j)^2 / \ell^2} .$$
#
# The function $k$ is called a **kernel**, or covariance function. The distance $\ell$ over which it
# fades is the **length-scale**. A prior under which the values at any set of inputs are jointly
# Gaussian, with covariances from a kernel, is a **Gaussian process**.
#
# As in lesson 2, we can see what a prior claims by drawing functions from it. Our pool is 200
# points between −1 and 1.

# %%
x = np.sort(np.random.default_rng(0).uniform(-1, 1, 200))


def kernel(a, b, length_scale):
    distances = np.subtract.outer(a, b)
    return 1 / (1 + (distances / length_scale) ** 2)


# %% [markdown]
# **Predict, then drag.** The length-scale is 0.4. If you shorten it, will the functions get taller,
# or change faster, or both?


# %%
def random_functions(covariance):
    """Four draws from the prior with this covariance. Each is a column."""
    values, vectors = np.linalg.eigh(covariance)
    values = np.maximum(values, 0)  # rounding can leave a zero slightly negative
    square_root = vectors @ np.diag(np.sqrt(values)) @ vectors.T
    return square_root @ np.random.default_rng(0).normal(size=(len(covariance), 4))


def draw_prior(length_scale):
    fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.2), width_ratios=[2, 3])
    fig.subplots_adjust(left=0.08, right=0.99, bottom=0.16, top=0.9, wspace=0.25)
    left.plot(x, kernel(x, 0, length_scale), color=GREEN)
    left.set(xlabel="$x$", ylabel="$k(x, 0)$", ylim=(0, 1.05), title="covariance with $x = 0$")
    right.plot(x, random_functions(kernel(x, x, length_scale)), color=GREEN, alpha=0.7)
    right.set_xticks([-1, -0.5, 0, 0.5, 1])
    right.set(xlabel="$x$", ylabel="value", ylim=(-4, 4), title="four draws from the prior")
    return fig


explore(
    draw_prior,
    "A kernel that peaks at 0 and fades on both sides, and four smooth random functions.",
    length_scale=Slider([0.05, 0.1, 0.2, 0.4, 0.8, 1.6], start=0.4, label="length-scale"),
)

# %% [markdown]
# They only change faster. Every value keeps the variance $k(x, x) = 1$, whatever the length-scale.
# To make the functions taller, we multiply them by a number, which we call the residual's *size*.
#
# One step remains. By its definition in lesson 4, the residual is orthogonal to the model: whatever
# the model can express belongs to $\theta$. So we subtract from each random function its
# least-squares fit. The fit is linear in the function's values, so this subtraction multiplies the
# list of values by a matrix, which we call $M$. It turns the covariance $K$ into $M K M^\top$.
#
# Our model here is a straight line. We shift and rescale its two basis functions so that the
# second-moment matrix $U$ is the identity. That changes no fit, and makes the next formulas
# shorter.

# %%
z = np.column_stack([np.ones(200), (x - x.mean()) / x.std()])  # the basis functions, with U = I

best_line = z @ z.T / 200  # turns a function's 200 values into those of its best line
subtract_line = np.eye(200) - best_line  # the matrix M
residual_prior = subtract_line @ kernel(x, x, 0.4) @ subtract_line.T

# %% [markdown]
# ### Sung's rule with the new prior
#
# In the end we still want a straight line, so only the error in $\theta$ counts. With $U = I$, the
# EISD $\mathrm{tr}(U \Sigma)$ is the sum of the variances of the coefficients. How far does one
# label lower that sum?
#
# We need one fact about Gaussians. If $u$, $v$ and $y$ are jointly Gaussian, then learning $y$
# lowers the covariance of $u$ and $v$ by
#
# $$\frac{\mathrm{cov}(u, y)\, \mathrm{cov}(v, y)}{\mathrm{var}(y)} .$$
#
# This is the update of lesson 3 ([Lemma 1.5](theory/1_bayesian_design.ipynb#Lemma-1.5)), written
# with covariances. Our $y$ is the value of $f$ at a row, plus noise. We choose the units so that
# the noise has the variance 1. It adds that 1 to $\mathrm{var}(y)$, and nothing to the covariances.
#
# So we keep one covariance matrix for all the unknowns: first the two coefficients, and then the
# 200 values of $f$. We try each row, take the one that leaves the least EISD, and repeat. As in
# lesson 3, the *value* of the label never appears, so we can plan the whole batch in advance.


# %%
def prior_covariance(size):
    """`size` is how large we believe the residual to be, in units of the noise."""
    from_line = np.vstack([np.eye(2), z])  # turns θ into θ and the 200 values of its line
    covariance = 100 * from_line @ from_line.T  # a nearly flat prior on θ
    covariance[2:, 2:] += size**2 * residual_prior
    return covariance


def after_label(covariance, place):
    """The covariance that is left, once the unknown at this place is measured."""
    with_label = covariance[place]
    return covariance - np.outer(with_label, with_label) / (with_label[place] + 1)


def eisd_after(covariance, row):
    needed = [0, 1, 2 + row]  # the coefficients, and f at this row
    left = after_label(covariance[needed][:, needed], place=2)
    return left[0, 0] + left[1, 1]


def choose(size):
    covariance = prior_covariance(size)
    rows = []
    for _ in range(16):
        eisds = {row: eisd_after(covariance, row) for row in range(200) if row not in rows}
        best = min(eisds, key=eisds.get)
        rows.append(best)
        covariance = after_label(covariance, place=2 + best)
    return x[rows]


picks = {size: choose(size) for size in [0, 0.25, 0.5, 1, 2, 3]}

# %% [markdown]
# **Predict, then drag.** The upper panel shows residuals drawn from the prior, and the lower one
# shows the 16 picks. At size 0 we trust the model, and the picks sit at the two ends. Where will
# they go as we allow for a larger residual?


# %%
def draw_choice(size):
    fig, (top, low) = plt.subplots(2, figsize=(7.5, 4), sharex=True, height_ratios=[3, 2])
    fig.subplots_adjust(left=0.1, right=0.98, bottom=0.12, top=0.92, hspace=0.08)
    top.axhspan(-1, 1, color="0.92", label="the noise, ± σ")
    top.plot(x, size * random_functions(residual_prior), color=GREEN, alpha=0.6)
    top.set(ylabel="residual / σ", ylim=(-5, 5), title=f"size {size}")
    top.legend(loc="upper center")
    low.plot(picks[size], np.arange(1, 17), "*", color=GREEN, markersize=8)
    low.set(xlabel="$x$", ylabel="order of picks", ylim=(-1, 18), yticks=[1, 8, 16])
    return fig


explore(
    draw_choice,
    "With no residual in the prior, all 16 picks lie at the two ends of the range.",
    size=Slider(picks, start=0, label="size of the residual"),
)

# %%
for size in (0, 0.5, 1, 3):
    n_inner = np.sum(np.abs(picks[size]) < 0.8)
    print(f"size {size:<3}: {n_inner:2} of the 16 rows lie between -0.8 and 0.8")

# %% [markdown]
# They spread out. Here is the size 1, at which the residual is comparable to the noise.

# %%
show(draw_choice(1), "With a residual in the prior, the 16 picks spread over the whole range.")

# %% [markdown]
# Nobody told the rule to spread its picks. It does so because a second label at the same place has
# fresh noise, but the *same* residual as the first. Averaging the two reduces the noise and leaves
# the residual. So a label somewhere new soon gains more.
#
# We need not try the rows one by one. Let $C$ be the covariance matrix of the values of $f$, and
# let the vector $a_i$ list the covariance of each of the $t$ coefficients with $f(x_i)$. Put
# $u = v$ in the fact about Gaussians, and add over the coefficients. A label at row $i$ lowers the
# EISD by
#
# $$\text{gain}_i = \frac{\lVert a_i \rVert^2}{1 + C_{ii}} .$$
#
# This is our **acquisition function**. It is large if the label is closely tied to the
# coefficients, and small if the label varies mostly for other reasons. The residual is now one such
# reason, since it is part of $C_{ii}$.
#
# ### Exercise 2: the gain of every row
#
# Return the gains of all $N$ rows at once, without a loop.


# %%
def my_gains(cross, covariance):
    """cross has shape (t, N), with a_i in column i. covariance is C. Return shape (N,)."""
    ...


check("robust_gains", my_gains)

# %% [markdown]
# <details><summary>Hint</summary>
#
# `np.sum(..., axis=0)` adds down each column, and `np.diag` takes the diagonal.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_gains(cross, covariance):
#     return np.sum(cross**2, axis=0) / (1 + np.diag(covariance))
# ```
#
# </details>
#
# This method is **robust EISD**, or `pool.robust_eisd`. It has no labels yet when it plans, so it
# guesses the size 1. It also has its own learner, which uses no importance weights, and takes the
# posterior mean of $\theta$. By then the labels are in, so the learner lets them judge the prior:
# the size, the length-scale, and how large the coefficients are likely to be.
# [Lesson 13](13_learning_as_you_go.ipynb) shows how labels can judge a prior.
#
# ## How wrong may the model be?
#
# Back to the toy problem, with 50 labels from a pool of 1,000. No method sees a label while it
# chooses, so one design serves for every misspecification $\delta$. We record the excess error
# $G - \delta^2$, which is the part of the error that a method can change. Each method gets 300
# trials, except robust EISD, which is slower and gets 60.

# %%
deltas = [0, 0.04, 0.1, 0.3]
toys = {delta: studies.toy(delta) for delta in deltas}


def excess_errors(method, n_trials):
    """For each δ, the excess error of each trial, times 1000."""
    errors = {delta: [] for delta in deltas}
    for trial in range(n_trials):
        rng = np.random.default_rng(trial)
        x_pool = rng.normal(0.2, 0.4, 1000)
        noise = rng.normal(0, 0.3, 1000)
        design = method(x_pool, Polynomial(2), 50, rng=rng)
        for delta, toy in toys.items():
            fit = design.fit(toy.target(design.x) + noise[design.indices])
            error = toy.truth.generalization_error(fit)
            errors[delta].append(1000 * (error - delta**2))
    return errors


excess = {
    "Passive": excess_errors(pool.passive, 300),
    "EISD": excess_errors(pool.eisd, 300),
    "P-ALICE": excess_errors(partial(pool.palice, inclusion="approximate"), 300),
    "P-FV_W": excess_errors(partial(pool.fv_w, inclusion="approximate"), 300),
    "Pivotal": excess_errors(pool.pivotal, 300),
    "Robust EISD": excess_errors(pool.robust_eisd, 60),
}

# %% [markdown]
# **Predict, then drag.** At $\delta = 0$ the model is right, and plain EISD leads. Which methods
# will lead at $\delta = 0.3$, where the residual is as large as the noise?


# %%
def draw_sweep(delta):
    fig, ax = plt.subplots(figsize=(7.5, 3.6))
    fig.subplots_adjust(left=0.15, right=0.97, bottom=0.15, top=0.91)
    for row, name in enumerate(excess):
        errors = excess[name][delta]
        jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(errors))
        ax.scatter(errors, row + jitter, 9, alpha=0.5, **method_style(name))
        ax.vlines(np.mean(errors), row - 0.4, row + 0.4, color="black")
    ax.set(xscale="log", xlim=(0.01, 2000), ylim=(5.6, -0.6), title=f"δ = {delta}")
    ax.set_xlabel("(G − δ²) × 1000: a dot is a trial, a bar the mean")
    ax.set_yticks(range(len(excess)), list(excess))
    ax.set_xticks([0.1, 1, 10, 100, 1000], ["0.1", "1", "10", "100", "1000"])
    ax.minorticks_off()
    return fig


explore(
    draw_sweep,
    "The excess errors of six methods at δ = 0. EISD has the lowest mean, and Passive the highest.",
    delta=Slider(deltas, start=0, label="misspecification δ"),
)

# %%
print(f"{'δ':12}", *(f"{delta:12}" for delta in deltas))
for name, errors_at in excess.items():
    cells = []
    for errors in errors_at.values():
        standard_error = np.std(errors) / np.sqrt(len(errors))
        cells.append(f"{np.mean(errors):6.1f} ± {standard_error:3.1f}")
    print(f"{name:12}", *cells)

# %% [markdown]
# The table gives each mean excess error, times 1000, with its standard error.
#
# - **At $\delta = 0$**, plain EISD leads. It assumes that the model is right, which is true here,
#   and so spends nothing on caution. Robust EISD is too close behind for these trials to tell the
#   two apart.
# - **At $\delta = 0.04$**, the paper's value, EISD is already worse than random rows. The other
#   four methods are close together.
# - **At $\delta = 0.3$**, pivotal sampling and robust EISD lead by far.
#
# Why does P-ALICE fall behind at $\delta = 0.3$? It has two faults. Its search for the best draw
# causes the selection bias of lesson 9, and its rows leave clumps and holes. P-FV_W has the clumps
# and holes but no search, and that lowers the error from 29.9 to 19.9. Pivotal sampling also
# spreads the rows, and reaches 9.6. So each fault explains about half of the gap. The score $J_W$
# sees neither cost, since it measures only the variance that comes from the noise.
#
# ## The rows, or the learner?
#
# Robust EISD changed two things at once: which rows we measure, and how we learn from them. To see
# which one helps, we try each without the other. Such an experiment is called an **ablation**.
#
# We test on the diabetes table. It has 442 patients with ten measurements each, and the label is
# the progress of the disease a year later. Each of 100 trials takes 300 patients as the pool, buys
# 20 labels, and tests on the patients outside the pool.


# %%
def its_rows(x_pool, basis, n_train, *, rng):
    """The rows of robust EISD, without its learner."""
    rows = pool.robust_eisd(x_pool, basis, n_train, rng=rng).indices
    return Design.from_pool(x_pool, basis, rows)


table = studies.datasets.diabetes()
measurements = table.iloc[:, :-1]
progress = table.iloc[:, -1]
problem = studies.TableProblem(measurements, progress, Polynomial(1), n_pool=300)

methods = {"random rows": pool.passive, "its rows": its_rows}
learners = {"least squares": None, "its learner": pool.RobustLearner.from_pool}
results = studies.run(problem, methods, 20, n_trials=100, learners=learners, progress=False)

# %%
errors = results.pivot_table("error", index="trial", columns=["learner", "method"])
errors = errors / errors["least squares", "random rows"].mean()

print(f"{'':13} random rows   its rows   gain from its rows")
for learner in learners:
    with_random = errors[learner, "random rows"]
    with_its = errors[learner, "its rows"]
    gains = with_random - with_its  # one for each trial
    gain = f"{gains.mean():.2f} ± {gains.sem():.2f}"
    print(f"{learner:13} {with_random.mean():11.2f} {with_its.mean():10.2f} {gain:>20}")

# %% [markdown]
# These are mean errors, relative to random rows with least squares, and ± gives a standard error.
# Either change alone about halves the error. But the gains do not add up. With least squares,
# robust EISD's rows gain 0.49. With its learner they gain only 0.05, which is real, but a tenth as
# much.
#
# That suggests that both changes cure the same fault. Least squares on 20 random rows leaves some
# of the 11 coefficients almost undetermined, so the noise can make them huge. Good rows pin those
# down. The learner's prior instead pulls them toward zero, as in ridge regression.
#
# What about our opening puzzle? The paper's benchmark is too long for a lesson, so the manual's
# page *Robust EISD* has the figures. There was little to win: the benchmark labels half of each
# pool, and even labelling all of it beats random rows by only a few percent. Robust EISD gets most
# of those few percent, but **it owes them to its learner**. Its rows alone do no better than
# P-ALICE's. Whenever someone shows you a new method, ask for its ablation.
#
# Robust EISD has its price. We *assumed* that the residual is smooth, and of about the same size
# everywhere, and nothing is guaranteed if that is false. The weights $1/\pi$ need no such
# assumption. Also, coefficients that are pulled toward zero are good for predicting, but not for
# testing whether an effect is zero.
#
# ## Summary
#
# - Under misspecification, clumps, holes and selection bias all add error that $J_W$ cannot see.
# - Pivotal sampling fixes $\pi$ first, and spreads the draw by fair duels between neighbors.
# - A Gaussian process is a prior on functions. Its kernel says how alike the values at two inputs
#   are, and its length-scale how far that likeness reaches.
# - Robust EISD is Sung's rule, with a Gaussian process for the residual in the prior.
# - A design consists of rows *and* a learner. An ablation measures what each of them gains.
#
# When you have a problem of your own, see *Which method, when?* in the
# [glossary](../docs/glossary.md).

# %% [markdown]
# ## Questions
#
# Settle on an answer first, and then open it to see why it is right or wrong.

# %% [markdown] tags=["question"]
# **In pivotal sampling, neighboring rows duel for each other's stakes. What does that gain over
# drawing each row with no regard to the others?**
#
# <details><summary>A. It makes every row equally likely, so no weights are needed.</summary>
#
# ✗ Each row keeps the $\pi$ that we gave it, which is larger at high leverage. The fit still uses
# the weights $1/\pi$.
#
# </details>
#
# <details><summary>B. It picks the same best rows every time.</summary>
#
# ✗ The duels are coin tosses, so each seed gives other rows.
#
# </details>
#
# <details><summary>C. It leaves fewer clumps and holes, and each π is still known.</summary>
#
# ✓ Stakes pass between neighbors, so each region keeps close to its share of the budget. And the
# coin is fair, so no row's chance changes.
#
# </details>

# %% [markdown] tags=["question"]
# **Plain EISD fits a line by piling its labels on the two ends. Robust EISD adds a smooth residual
# to the prior, and its rows spread out. Why?**
#
# <details><summary>A. The first labels show it that the truth is bent.</summary>
#
# ✗ It sees no label while it chooses. The prior only admits that the truth may be bent.
#
# </details>
#
# <details><summary>B. Labels close together share one residual.</summary>
#
# ✓ Noise averages out when you measure a place again, but the residual does not. A second label
# there gains less, so the rule moves on by itself.
#
# </details>
#
# <details><summary>C. The rule has a penalty for rows that lie close together.</summary>
#
# ✗ Nobody told it to spread out. The rule is still Sung's, and only the prior has changed.
#
# </details>

# %% [markdown] tags=["question"]
# **A new method has its own way to choose rows and its own learner, and it beats random rows with
# least squares. Which experiment shows what its rows are worth?**
#
# <details><summary>A. The same comparison, on many more tables.</summary>
#
# ✗ That shows how widely the pair works. Rows and learner still change together on every table.
#
# </details>
#
# <details><summary>B. The same comparison, with ten times the trials.</summary>
#
# ✗ That measures the joint gain more precisely. It still cannot say which half earned it.
#
# </details>
#
# <details><summary>C. Its rows against random rows, with the same learner for both.</summary>
#
# ✓ An ablation changes one thing at a time. In lesson 11, random rows with robust EISD's learner
# already get about nine tenths of the method's whole gain.
#
# </details>

# %% [markdown]
# ## The theory
#
# In [chapter 1](theory/1_bayesian_design.ipynb),
# [Theorem 1.6](theory/1_bayesian_design.ipynb#Theorem-1.6) derives the gain for any linear model
# with a Gaussian prior. That covers robust EISD, if you count the $N$ values of the residual as
# further coefficients whose errors cost nothing. The rule is greedy, so it can miss the best design
# ([Proposition 1.9](theory/1_bayesian_design.ipynb#Proposition-1.9)).
# [Theorem 4.2](theory/4_sampling_from_a_pool.ipynb#Theorem-4.2) justifies the weights $1/\pi$ for
# any way of drawing, and [Theorem 4.9](theory/4_sampling_from_a_pool.ipynb#Theorem-4.9) shows how a
# search spoils them. [Lesson 18](18_leverage_sampling.ipynb) asks when pivotal sampling should
# favor rows by $h$ and not by $\sqrt h$.
#
# ## Sources
#
# The [reading list](../docs/reading.md) has the full references.
#
# Neither method is in our two papers, and neither idea is new with us.
#
# - Pivotal sampling is from Deville and Tillé (1998). Shimizu, Cheng, Musco and Weare use it with
#   leverage, between neighbors, in *Improved active learning via dependent leverage score
#   sampling*, arXiv 2310.04966.
# - The standard book on Gaussian processes is by Rasmussen and Williams (2006).
# - A random function for the residual is known in the design of experiments. See for example
#   Tsirpitzi, Miller and Burman, Metrika 86 (2023).
# - The toy problem is Sugiyama's (2006).
# - The diabetes data are from Efron, Hastie, Johnstone and Tibshirani (2004).
#
# The choice of kernel, the learner's priors and all numbers here are ours.
#
# So far every pool was a tidy array, and every label a line of code away. What about your table?
#
# Next: [12. Your own data](12_your_own_data.ipynb)
