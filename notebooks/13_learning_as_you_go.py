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
# # 13. Learning as you go
#
# **Should the labels steer the next batch?**
#
# A scientist who has measured twenty samples does not choose the twenty-first blindly. Yet our
# methods for a pool have done just that: each could name all its rows before it saw one label.
#
# Here is a made-up field, with 400 spots at which we could measure a pollutant. Darker spots have
# more of it. We can afford 40 labels. On the left we choose them all at once. On the right we
# choose 20, and then go on in **rounds**: we look at the labels so far, and choose 5 more. Drag
# through the rounds. Where do the new rows go?

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

from palice_lab import Polynomial, least_squares, pool, studies
from palice_lab.teaching import Slider, check, explore, plot_curves, show
from palice_lab.teaching.style import BLUE, GREY, ORANGE

plane = Polynomial(1)
rng = np.random.default_rng(0)
spots = rng.uniform(-1, 1, size=(1400, 2))
true_level = np.exp(2 * spots[:, 0] + np.sin(3 * spots[:, 1]))
pollutant = true_level * rng.lognormal(0, 0.1, 1400)  # each label is off by about 10%

field = spots[:400]
at_once = pool.kernel_eisd(field, plane, 40, rng=0).indices
steered = pool.kernel_eisd(field, plane, 20, rng=0).indices
for _ in range(4):
    design = pool.kernel_eisd(field, plane, 5, measured=steered, labels=pollutant[steered], rng=0)
    steered = design.indices  # the rows so far, and then the new ones


# %%
def draw_field(rounds):
    fig, axes = plt.subplots(1, 2, figsize=(8, 3.7), sharey=True, layout="constrained")
    batches = [(at_once, []), (steered[:20], steered[20 : 20 + 5 * rounds])]
    for ax, (blind, later) in zip(axes, batches, strict=True):
        dots = ax.scatter(*field.T, 22, pollutant[:400], cmap="YlOrBr", vmin=-3)
        ax.scatter(*field[blind].T, 80, "none", edgecolor="black", label="chosen without labels")
        diamonds = {"marker": "D", "edgecolor": BLUE, "zorder": 0}  # behind the spots
        ax.scatter(*field[later].T, 75, "none", label="steered", **diamonds)
        ax.set(xlabel="east", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    axes[0].set(ylabel="north", title="40 at once")
    axes[1].set_title(f"20 at first, and {5 * rounds} more in rounds of 5")
    fig.colorbar(dots, ax=axes, label="pollutant").ax.set_ylim(bottom=0)
    fig.legend(*axes[1].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig


explore(
    draw_field,
    "A field that is most polluted in the east. Rows chosen without labels cover it evenly.",
    rounds=Slider(range(5), start=0, label="further rounds"),
)

# %%
print(f"in the east half: {np.sum(field[at_once, 0] > 0)} of the 40 rows that were chosen at once")
print(f"in the east half: {np.sum(field[steered[20:], 0] > 0)} of the 20 steered rows")

# %% [markdown]
# They go east. Here is the field after all four rounds.

# %%
show(draw_field(4), "After four rounds, nearly all the steered rows lie in the polluted east.")

# %% [markdown]
# The first labels showed that the level is far higher there. They also suggested that errors are a
# *percentage* of the level. A prediction that is 10% off is a trifle in the west, and a large error
# in the east. So a label gains most in the east, which no plan made in advance could have known.
#
# The method at work here is **kernel EISD**. In this lesson, of about 55 minutes, you will:
#
# 1. build it, by applying Sung's rule to a Gaussian process;
# 2. let the labels choose the prior, and through it the next rows;
# 3. measure what rounds gain.
#
# We build on the Gaussian processes of [lesson 11](11_beyond_the_papers.ipynb). The
# [glossary](../docs/glossary.md) has the course's terms and symbols, should one slip your mind.
#
# ## The plane has a floor
#
# Take a real table: 1,030 mixtures of concrete, each with seven ingredients and an age in days. The
# label is the pressure at which a sample breaks. We compare kernel EISD with robust EISD of lesson
# 11, which fits a plane. The dashed line is the error of the best plane, fitted to *all* the
# labels.

# %%
table = studies.datasets.concrete()
mixtures = table.iloc[:, :-1]
strength = table.iloc[:, -1].to_numpy()
best_plane = least_squares.fit(mixtures, strength, plane)
floor = np.mean((best_plane.predict(mixtures) - strength) ** 2)

concrete = studies.TableProblem(mixtures, strength, plane, n_pool=400)
methods = {"Robust EISD": pool.robust_eisd, "Kernel EISD": pool.kernel_eisd}
results = studies.run(concrete, methods, [12, 24, 48, 96], n_trials=6, progress=False)

mean_errors = results.pivot_table("error", index="method", columns="n_train")
print(mean_errors.round().astype(int))
print(f"the best plane: {floor:.0f}")

# %%
fig, ax = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
plot_curves(results, ax)
ax.axhline(floor, color=GREY, linestyle="--", label="the best plane")
ax.set(ylabel="squared error on new mixtures", ylim=(0, None))
ax.legend()
show(fig, "Robust EISD levels off above the best plane's error. Kernel EISD falls far below it.")

# %% [markdown]
# Robust EISD does its job: it closes in on the best plane. But that plane is poor, since concrete
# hardens quickly in its first weeks and slowly after that. Even the best plane has the error 107,
# which is the model error $\delta^2$ of lesson 4 plus the noise variance. No choice of rows can get
# a plane below this floor. Kernel EISD is below it with 24 labels.
#
# How? Robust EISD wrote the truth as $f = \theta^\top \varphi + r$, with a Gaussian process for the
# residual $r$. It allowed for $r$ while it estimated $\theta$, but then predicted with
# $\theta^\top \varphi$ alone. Kernel EISD predicts with the whole of $f$.
#
# ## Predicting with a Gaussian process
#
# To keep things simple, we take a single input $x$, and let all of $f$ be one Gaussian process. The
# pool has $N = 150$ rows, most of them on the left. The prior gives the values of $f$ the mean 0,
# and a covariance matrix $K$. Our kernel fades faster than that of lesson 11, but its length-scale
# $\ell$ plays the same part:
#
# $$K_{ij} = \exp\left( -\frac{(x_i - x_j)^2}{2 \ell^2} \right).$$
#
# Start with one label $y_j$, at row $j$. It is $f(x_j)$ plus noise, so its variance is
# $K_{jj} + \sigma^2$. After seeing it, the value at any row $i$ has the posterior mean and variance
#
# $$m_i = \frac{K_{ij}}{K_{jj} + \sigma^2}\, y_j, \qquad
# C_{ii} = K_{ii} - \frac{K_{ij}^2}{K_{jj} + \sigma^2} .$$
#
# The first formula is a regression of $f(x_i)$ on the label: its slope is their covariance, over
# the label's variance. The second is the fact about Gaussians from lesson 11. Close to the label,
# $K_{ij}$ is near 1, so the mean moves almost to $y_j$ and little variance is left. Far away,
# $K_{ij}$ is near 0, and nothing changes.
#
# With labels $y$ at a set $S$ of $n$ rows, the formulas have the same form, with matrices in place
# of numbers. The $n \times N$ matrix $K_S$ holds the covariances of the measured rows with all
# rows. The $n \times n$ matrix $K_{SS}$ holds those of the measured rows with each other. Both are
# cut out of $K$. The labels then have the covariance $K_y = K_{SS} + \sigma^2 I$, and the posterior
# has the mean $m$ and the covariance $C$:
#
# $$A = K_S^\top K_y^{-1}, \qquad m = A\,y, \qquad C = K - A\,K_S .$$
#
# The $N \times n$ matrix $A$ takes the place of the slope. So each prediction is a weighted sum of
# the labels, in which $A_{ij}$ is the *influence* of label $j$ on row $i$. This is **Gaussian
# process regression**.

# %%
x = np.sort(2 * np.random.default_rng(1).beta(1.5, 3, 150))
truth = np.sin(7 * x)
noise = 0.15
y = truth + np.random.default_rng(2).normal(0, noise, 150)


def kernel(length_scale):
    """K, the prior covariance of f."""
    distances = np.subtract.outer(x, x)
    return np.exp(-0.5 * (distances / length_scale) ** 2)


def label_covariance(rows, length_scale):
    """K_y, the prior covariance of the labels at these rows."""
    among_rows = kernel(length_scale)[rows][:, rows]
    return among_rows + noise**2 * np.eye(len(rows))


def posterior(rows, length_scale):
    """The mean and the covariance of f, once these rows are measured."""
    prior = kernel(length_scale)
    influence = np.linalg.solve(label_covariance(rows, length_scale), prior[rows]).T
    mean = influence @ y[rows]
    covariance = prior - influence @ prior[rows]
    return mean, covariance


# %% [markdown]
# ## Which row next?
#
# As in lesson 2, the EISD is the posterior variance of $f$, averaged over the pool. So it is the
# mean of the diagonal of $C$. (In lesson 11 only the coefficients counted. Now every value of $f$
# does.) A further label at row $j$ lowers the variance at row $i$ by
# $C_{ij}^2 / (C_{jj} + \sigma^2)$. That is the formula for one label, with the present covariance
# $C$ in place of $K$. Average it over all rows $i$, and you have our **acquisition function**:
#
# $$\text{gain}_j = \frac{\frac{1}{N} \sum_i C_{ij}^2}{C_{jj} + \sigma^2} .$$
#
# ### Exercise 1: the gain of every row


# %%
def my_gains(covariance, noise):
    """covariance is C, with shape (N, N). noise is σ. Return shape (N,)."""
    ...


check("whole_gains", my_gains)

# %% [markdown]
# <details><summary>Hint</summary>
#
# `np.mean(..., axis=0)` averages down each column, and `np.diag` takes the diagonal. Mind that
# `noise` is $\sigma$, not $\sigma^2$.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_gains(covariance, noise):
#     return np.mean(covariance**2, axis=0) / (np.diag(covariance) + noise**2)
# ```
#
# </details>
#
# We pick eight rows greedily, with the length-scale 0.25. The code finds the gains the slow way, by
# Sung's five steps: it adds each row in turn, and sees how far the EISD falls. Your formula gives
# the same numbers from a single posterior.


# %%
def eisd(rows):
    _, covariance = posterior(rows, length_scale=0.25)
    return np.mean(np.diag(covariance))


picks = []
gains_before_pick = []
for _ in range(8):
    eisd_then = np.array([eisd([*picks, row]) for row in range(150)])
    gains = eisd(picks) - eisd_then
    gains_before_pick.append(gains)
    picks.append(np.argmax(gains))

# %% [markdown]
# **Predict, then drag.** The band shows the posterior mean, plus and minus two standard deviations.
# The first pick (▼) is on the left. After that label, the band will keep its full width all over
# the right. Will the second pick go to the far end?


# %%
def draw_posterior(ax, rows, length_scale):
    mean, covariance = posterior(rows, length_scale)
    band = 2 * np.sqrt(np.diag(covariance))
    ax.fill_between(x, mean - band, mean + band, color=BLUE, alpha=0.2, lw=0)
    ax.plot(x, mean, color=BLUE, label="posterior mean, ± 2 s.d.")
    ax.plot(x, truth, "--", color=GREY, label="truth")
    ax.plot(x[rows], y[rows], "o", color="black", markersize=5)
    ax.set(ylabel="$f$", ylim=(-2.6, 3.2))
    ax.legend(loc="upper center", ncols=2)


def draw_picks(n_labels):
    fig, (top, low) = plt.subplots(2, figsize=(7.5, 4.4), sharex=True, height_ratios=[2, 1])
    fig.subplots_adjust(left=0.11, right=0.98, bottom=0.11, top=0.98, hspace=0.08)
    draw_posterior(top, picks[:n_labels], 0.25)
    gain = gains_before_pick[n_labels]
    low.plot(x, gain, ".", color=ORANGE, markersize=4)
    low.plot(x[picks[n_labels]], gain.max(), "v", color="black")
    low.set(xlabel="$x$: a dot is a row of the pool", ylabel="gain", ylim=(0, 1.2 * gain.max()))
    return fig


explore(
    draw_picks,
    "Before any label the band is equally wide everywhere, and the gain peaks on the left.",
    n_labels=Slider(range(8), start=0, label="number of labels"),
)

# %%
print("the picks, in order:", x[picks].round(2))
print(f"the pool ends at {x.max():.2f}")

# %% [markdown]
# No, it goes to 0.83. Uncertainty sampling would go to the far end, where the variance is largest,
# if only by a hair. But few rows lie there, so a label there would improve few predictions. A row
# has a large gain if it is correlated with *many* rows whose variance is high.
#
# `pool.kernel_eisd` picks by this same rule. It has a richer kernel, which adds the covariance of a
# random plane to that of the curves, as in lesson 11. That is why we pass it the basis `plane`.
#
# ### Exercise 2: the gain for a target
#
# A builder who must remove the molds within a week cares only about the strength of *young*
# concrete. The rows whose predictions matter are called the **target**, and play the part of the
# test density in lesson 1. Any row may still be measured, but only the variance at the target's
# rows counts. Which part of the formula for the gain must change?


# %%
def my_aimed_gains(covariance, noise, target):
    """As my_gains, but `target` lists the rows whose predictions matter. Return shape (N,)."""
    ...


check("aimed_gains", my_aimed_gains)

# %% [markdown]
# <details><summary>Hint</summary>
#
# In the formula for the gain, $i$ now runs over the target, and $j$ still over all rows.
# `covariance[target]` keeps just those rows of the matrix.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_aimed_gains(covariance, noise, target):
#     return np.mean(covariance[target] ** 2, axis=0) / (np.diag(covariance) + noise**2)
# ```
#
# A row outside the target can still gain much, if it is correlated with the rows inside. But the
# rule no longer cares for the rest of the pool, so expect larger errors there. `pool.kernel_eisd`
# takes the target's inputs as `target=`.
#
# </details>
#
# ## Let the labels choose the prior
#
# Look at `posterior` again. The labels `y` enter the mean, but not the covariance, and the gain
# uses only the covariance. **As long as the prior is fixed, the labels cannot steer.** We might as
# well choose all rows at once.
#
# But we made the length-scale up. Numbers of this kind, which define the prior, are called
# **hyperparameters**. If the labels could tell us better ones, they would change $C$, and so the
# next picks.
#
# To judge a prior, ask how well it foretold the labels. Before we saw them, it said that the $n$
# labels were Gaussian, with the mean 0 and the covariance $K_y$. So it gave them the density
#
# $$p(y) = \frac{\exp\left(-\tfrac12\, y^\top K_y^{-1} y\right)}{\sqrt{(2\pi)^n \det K_y}} .$$
#
# For one label, this is the familiar bell curve. Its value at the labels that really came is the
# **marginal likelihood** of the prior, also called the evidence. It is the likelihood of lesson 2,
# averaged over all the functions that the prior allows. Take its logarithm, and drop the term with
# $2\pi$, which is the same for every prior:
#
# $$\log p(y) = -\tfrac12\, y^\top K_y^{-1} y \;-\; \tfrac12 \log \det K_y + \text{constant}.$$
#
# The first term measures the *fit*. It is very negative if the labels are far from what the prior
# expected. It judges the prior, and so is not the training error of the posterior mean.
#
# The second term rewards *simplicity*. The determinant measures how wide a range of labels the
# prior allows: with one label, it is just that label's variance. A density integrates to 1, so a
# prior that allows for very many sets of labels can give only a little to each.
#
# ### Exercise 3: the log marginal likelihood
#
# Return the sum of the two terms, without the constant.


# %%
def my_log_evidence(k, y):
    """k is K_y, with shape (n, n). y has shape (n,). Return a number."""
    ...


check("log_evidence", my_log_evidence)

# %% [markdown]
# <details><summary>Hint</summary>
#
# `np.linalg.solve(k, y)` is $K_y^{-1} y$. `np.linalg.slogdet(k)[1]` is $\log \det K_y$, and works
# even where the determinant itself would round to zero.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_log_evidence(k, y):
#     fit = -0.5 * y @ np.linalg.solve(k, y)
#     simplicity = -0.5 * np.linalg.slogdet(k)[1]
#     return fit + simplicity
# ```
#
# </details>
#
# Let us measure every tenth row, and judge several length-scales by those 15 labels. SciPy knows
# the Gaussian density, and we can read both terms from it. At $y = 0$ the first term vanishes, so
# the simplicity is the log density at its peak. The fit is how far it falls from there to our
# labels.

# %%
measured = np.arange(9, 150, 10)
length_scales = [0.02, 0.05, 0.1, 0.18, 0.25, 0.35, 0.5, 0.7]


def two_terms(length_scale):
    labels = stats.multivariate_normal(cov=label_covariance(measured, length_scale))
    at_peak = labels.logpdf(np.zeros(15))
    constant = -15 / 2 * np.log(2 * np.pi)
    fit = labels.logpdf(y[measured]) - at_peak
    simplicity = at_peak - constant
    return fit, simplicity


# %% [markdown]
# **Predict, then drag.** With the shortest length-scale, the posterior mean passes almost exactly
# through every label. Does it also have the highest marginal likelihood?


# %%
def draw_length_scale(length_scale):
    fig, ax = plt.subplots(figsize=(7.5, 3.4))
    fig.subplots_adjust(left=0.09, right=0.98, bottom=0.15, top=0.9)
    draw_posterior(ax, measured, length_scale)
    fit, simplicity = two_terms(length_scale)
    ax.set(xlabel="$x$", title=f"log marginal likelihood {fit + simplicity:.1f}")
    return fig


explore(
    draw_length_scale,
    "With a very short length-scale, the posterior mean spikes to each label and falls back to 0.",
    length_scale=Slider(length_scales, start=0.02, label="length-scale"),
)

# %%
print("length-scale     fit  simplicity     sum")
for length_scale in length_scales:
    fit, simplicity = two_terms(length_scale)
    print(f"{length_scale:12.2f} {fit:7.1f} {simplicity:11.1f} {fit + simplicity:7.1f}")

# %% [markdown]
# No. That prior treats the labels as almost unrelated to each other. It would have suited almost
# any other labels too, so it earns nothing for simplicity. The longest length-scales are simple,
# but too stiff to fit. The sum is highest at 0.25, where the posterior mean follows the truth well.
# We found that without a single test label.
#
# The length-scale 0.18 is not far behind. With few labels, several priors stay plausible, and to
# trust only the best would be to overfit. So the library's learner, `pool.KernelLearner`, averages
# the predictions of several priors that have a high marginal likelihood. It learns three kinds of
# hyperparameter:
#
# - **A length-scale for each column.** If it is short, $f$ can change quickly along that column. If
#   it is very long, the column is all but ignored, and the next batch need not explore it.
# - **The sizes of the parts**: how much of the labels is noise, how much is a plane, and how much
#   is curved.
# - **The scale of the labels.** The Gaussian process may describe the labels themselves, or for
#   instance their square roots or logarithms. Logarithms suit the pollutant, whose errors grow with
#   its level. Let us see whether the learner found that out, from the first 20 labels.

# %%
first_batch = pool.kernel_eisd(field, plane, 20, rng=0)
print("the pollutant's scale:", first_batch.fit(pollutant[first_batch.indices]).scale)

# %% [markdown]
# The scale gives the labels a second way to steer. The Gaussian process now describes $\log f$, but
# we still want a small error in $f$. A small error $e$ in $\log f$ is an error of about $f \cdot e$
# in $f$. So the variance at row $i$ counts in the EISD with the weight $f_i^2$, and the labels tell
# us where $f$ is large. That is what drew the rows of the first picture east.
#
# ## What do rounds gain?
#
# Now the labels can steer. They change the prior, the prior changes $C$, and $C$ picks the next
# rows. Is that worth waiting for them? (To ask for a further batch, pass the rows so far as
# `measured`, and their values as `labels`.)
#
# We compare three ways to choose 40 rows from a pool of 300: at random, all at once, and in rounds
# of 20, 10 and 10. All three use the same learner, as in the ablation of lesson 11, so that only
# the rows differ.


# %%
def three_errors(inputs, labels, test_values, trial):
    order = np.random.default_rng(trial).permutation(len(labels))
    pool_rows, test_rows = np.split(order, [300])
    x_pool = inputs[pool_rows]
    y_pool = labels[pool_rows]

    one_batch = pool.kernel_eisd(x_pool, plane, 40, rng=trial)
    rows = np.array([], dtype=int)
    for size in (20, 10, 10):
        batch = pool.kernel_eisd(x_pool, plane, size, measured=rows, labels=y_pool[rows], rng=trial)
        rows = batch.indices

    choices = {
        "random rows": np.arange(40),  # the pool is in a random order
        "at once": one_batch.indices,
        "in rounds": rows,
    }
    errors = {}
    for name, chosen in choices.items():
        model = one_batch.learner.fit(x_pool[chosen], y_pool[chosen])
        errors[name] = np.mean((model.predict(inputs[test_rows]) - test_values[test_rows]) ** 2)
    return errors


# %% [markdown]
# On the field we know the true level, and test against that. For concrete we can test only against
# other labels. In each of 20 trials, we divide the errors by that of the rows chosen at once.
#
# Random rows sometimes miss the most polluted corner, and one such trial could decide an ordinary
# mean. So we average the ratios by their **geometric mean**: take logarithms, average those, and
# undo the logarithm. Half the error in one trial and double in another then give 1, as they should.
#
# **Predict.** Will rounds help more on the field, or on concrete?

# %%
cases = {
    "the field": (spots, pollutant, true_level),
    "concrete": (mixtures.to_numpy(float), strength, strength),
}
print("error over that of 40 rows at once: geometric mean (95% confidence interval)")
for name, case in cases.items():
    errors = pd.DataFrame([three_errors(*case, trial) for trial in range(20)])
    for way in ["random rows", "in rounds"]:
        logs = np.log(errors[way] / errors["at once"])
        low, high = np.exp(stats.t.interval(0.95, len(logs) - 1, logs.mean(), logs.sem()))
        print(f"{name:10} {way:12} {np.exp(logs.mean()):.2f} ({low:.2f} to {high:.2f})")

# %% [markdown]
# Choosing the rows pays in both cases: the intervals for random rows lie wholly above 1. On the
# field, rounds then roughly halve the error of a single batch. There the labels teach something
# that changes *where* the errors are large. On concrete, the interval for rounds includes 1, so
# these trials cannot show that they gain anything.
#
# Which case is typical? The manual's page *Kernel EISD* makes the same comparison on twenty public
# tables, and they are like concrete: choosing the rows gains more than rounds add. Rows that are
# well spread suit almost any prior, so the labels have little to correct. (That changes in
# [lesson 16](16_what_do_you_want_to_know.ipynb), where we search for the best rows.)
#
# If each batch costs a month, one batch will do. If results come back quickly, use rounds: they
# catch a surprise, and let you stop as soon as the error is small enough. But keep the first batch
# large. A prior that is learned from a handful of labels may ignore a column that matters, and then
# steer away from the very rows that would show its mistake.
#
# ## Summary
#
# - A plane has a floor that no choice of rows can lower. Gaussian process regression can get below
#   it.
# - The gain of a row is its mean squared covariance with the target's rows, over the variance of
#   its label.
# - Under a fixed Gaussian prior, labels cannot steer. They steer by changing the hyperparameters,
#   which we judge by the marginal likelihood. On a log scale, they also steer toward the rows where
#   $f$ is large.
# - Rounds gain much if the labels change where the errors are large. On most real tables they add
#   little to a well-chosen batch.
#
# To use kernel EISD on your own table, start a new plan in [lesson 12](12_your_own_data.ipynb),
# with `method = "kernel_eisd"`. Later batches are then steered by the labels, and the curve for the
# budget shows the EISD in place of $J_O$, still in units of $\sigma^2$.

# %% [markdown]
# ## Questions
#
# Settle on an answer first, and then open it to see why it is right or wrong.

# %% [markdown] tags=["question"]
# **You want good predictions for a whole pool. Your Gaussian prior and the noise are fixed. What do
# you gain by seeing each label before you pick the next row?**
#
# <details><summary>A. You can measure more where the fit has missed the most.</summary>
#
# ✗ The gain depends only on the covariance. Under a fixed prior, a surprising label moves the mean,
# and leaves the covariance as any other label would.
#
# </details>
#
# <details><summary>B. Nothing: you would pick the same rows.</summary>
#
# ✓ The labels never enter the covariance. They can steer only if they may change the prior's
# hyperparameters, such as its length-scales.
#
# </details>
#
# <details><summary>C. The error bars shrink faster, since each label is used sooner.</summary>
#
# ✗ The posterior depends on which rows were measured, and not on when you looked at them.
#
# </details>

# %% [markdown] tags=["question"]
# **A kernel with a very short length-scale passes closest to all 15 labels, yet has a lower
# marginal likelihood than one with a longer length-scale. Why?**
#
# <details><summary>A. It would have fitted almost any other set of labels just as well.</summary>
#
# ✓ A prior has a total probability of 1 to give out. One that spreads it over very many sets of
# labels has little for the set that came.
#
# </details>
#
# <details><summary>B. The marginal likelihood uses test labels that were held back.</summary>
#
# ✗ It uses the 15 labels alone. It is the density that the prior gave them before they were seen.
#
# </details>
#
# <details><summary>C. The marginal likelihood always favors the smoothest of the priors.</summary>
#
# ✗ Very long length-scales lose too. They are too stiff to fit the labels.
#
# </details>

# %% [markdown] tags=["question"]
# **A plane that is fitted to concrete strengths has stopped improving as labels are added. What can
# still lower its error by much?**
#
# <details><summary>A. Measuring in several rounds.</summary>
#
# ✗ Rounds only change which rows are measured. The fit is still a plane, with the same floor.
#
# </details>
#
# <details><summary>B. A better choice of rows.</summary>
#
# ✗ Good rows reach the best plane sooner. No rows lead to a plane that is better than the best.
#
# </details>
#
# <details><summary>C. A model that can bend where the plane cannot.</summary>
#
# ✓ The plane's floor is its model error plus the noise variance. A Gaussian process lowers the
# first part: in lesson 13, it beat the best plane with 24 labels.
#
# </details>

# %% [markdown]
# ## The theory
#
# Sung's rule scores a row $j$ by the EISD that its label would leave, averaged over the values that
# the label might take. Under a fixed Gaussian prior, the posterior variance does not depend on that
# value, so averaging leaves it as it is. [Theorem 1.3](theory/1_bayesian_design.ipynb#Theorem-1.3)
# and [Theorem 1.6](theory/1_bayesian_design.ipynb#Theorem-1.6) prove this for a linear model. A
# Gaussian process on a pool is such a model, with one coefficient for each row.
#
# Once the hyperparameters are learned, that is no longer exact, because the next label could change
# them too. The library uses what past labels said about them, and ignores what the next one might
# say. So it never measures a row just to find out which prior is right.
#
# ## Sources
#
# The [reading list](../docs/reading.md) has the full references.
#
# The rule is Sung's (1996, section 4.2), with a Gaussian process as the prior. It is not new with
# us.
#
# - It is known as integrated variance reduction, or Cohn's rule. For Gaussian processes see Seo,
#   Wallat, Graepel and Obermayer, *Gaussian process regression: active data selection and test
#   point rejection* (2000).
# - For the posterior, the marginal likelihood and a length-scale for each column, see Rasmussen and
#   Williams, *Gaussian Processes for Machine Learning* (2006), chapters 2 and 5.
# - The concrete data are from Yeh (2006), in the R package modeldata.
#
# The library's kernel, its priors and all numbers here are ours.
#
# So far we have mostly raced against our own methods. How do they fare against everyone else's?
#
# Next: [14. A fair contest](14_a_fair_contest.ipynb)
