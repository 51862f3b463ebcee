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
# # 15. How much on average?
#
# **What if I want one number, with an error bar?**
#
# A laboratory has 1,030 specimens of concrete, and knows the recipe and the age of each. It can
# afford to measure the strength of 60. This time nobody asks for a prediction for each specimen. We
# want their **mean strength**, in megapascals (MPa), and we want to know how far off our estimate
# may be.
#
# We have spent a whole course on choosing good rows. So why not choose 60 by EISD, and take the
# average of their labels? Our table holds every strength, so we can see how that would go. We
# compare it with a **simple random sample**, in which every set of 60 rows is equally likely.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.spatial.distance import cdist

from palice_lab import Polynomial, estimate, pool
from palice_lab.studies import datasets
from palice_lab.teaching import Slider, check, explore, show
from palice_lab.teaching.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

mixes, strength = datasets.real_table("concrete")
x = mixes.to_numpy(float)
y = strength.to_numpy()
N = len(y)
n = 60
truth = y.mean()

rng = np.random.default_rng(0)
random_rows = np.array([rng.choice(N, n, replace=False) for _ in range(2000)])
random_means = y[random_rows].mean(axis=1)
chosen_rows = pool.eisd(x, Polynomial(1), n, rng=0).indices
chosen_mean = y[chosen_rows].mean()

print(f"all {N} specimens: {truth:.1f} MPa")
print(f"60 random ones:     {random_means.mean():.1f} ± {random_means.std():.1f} MPa")
print(f"60 chosen by EISD:  {chosen_mean:.1f} MPa")


# %%
def histograms(filled, outlined=None, top=0.32):
    """Each histogram is a name, its values and a color. An outline hides nothing behind it."""
    fig, ax = plt.subplots(figsize=(7.5, 3.4))
    fig.subplots_adjust(left=0.11, right=0.98, bottom=0.15, top=0.91)
    edges = np.arange(20, 53)
    name, values, color = filled
    shares = np.histogram(values, edges)[0] / len(values)
    ax.stairs(shares, edges, fill=True, color=color, alpha=0.6, label=name)
    if outlined:
        name, values, color = outlined
        shares = np.histogram(values, edges)[0] / len(values)
        ax.stairs(shares, edges, color=color, linewidth=2, label=name)
    ax.axvline(truth, color=BLACK, label="the true mean")
    ax.set(xlabel="estimate of the mean strength (MPa)", ylabel="share of draws")
    ax.set(xlim=(20, 52), ylim=(0, top))
    return fig, ax


fig, ax = histograms(("60 random rows", random_means, GREY), top=0.22)
ax.axvline(chosen_mean, color=PURPLE, linestyle="--", label="60 rows chosen by EISD")
ax.legend(loc="upper right")
show(fig, "Averages of random rows scatter around the truth. That of EISD's rows lies well below.")

# %% [markdown]
# Here and below, ± gives the standard deviation over repeated draws. For random rows it is 2.1 MPa,
# and the rows of EISD miss the truth by more than twice that. EISD prefers extreme recipes, because
# they pin down a slope, and extreme recipes are not typical. Another method's rows might land
# nearer, but nothing in their 60 labels would tell us how near.
#
# The average of random rows is unbiased, but it makes no use of the recipes, which we know for
# free. In this lesson, of about 45 minutes, you will:
#
# 1. estimate a mean without bias from a draw that favors some rows;
# 2. use a model to lower the variance, in such a way that a wrong model cannot cause a bias;
# 3. put a confidence interval around the estimate, and count how often it holds the truth.
#
# The [glossary](../docs/glossary.md) has the course's terms and symbols, should one slip your mind.
#
# ## Weighting by 1/π
#
# [Lesson 9](09_inclusion_probabilities.ipynb) gave us the tool. We draw $n$ of the pool's $N$ rows.
# Let $\pi_i$ be the inclusion probability of row $i$: its chance to be in the draw. A row that is
# drawn one time in ten must stand for ten rows. So we give each drawn label the weight $1/\pi_i$,
# and get the **Horvitz–Thompson estimator** of the pool's mean,
#
# $$\hat\mu = \frac1N \sum_{i \text{ drawn}} \frac{y_i}{\pi_i} .$$
#
# It is unbiased, provided that no $\pi_i$ is zero
# ([Theorem 4.2](theory/4_sampling_from_a_pool.ipynb#Theorem-4.2)). This needs no assumption about
# the labels. They are fixed numbers, and the only random thing is our own draw.
#
# `estimate.draw` makes a draw with any inclusion probabilities that we ask for. Let us tilt them,
# by making $\pi$ proportional to a power of the amount of cement. A positive power favors mixtures
# with much cement, and a negative power those with little. We make 120 draws for each power.

# %%
cement = mixes["cement"].to_numpy()
tilted = {}
for power in [-2, -1, 0, 1, 2]:
    pi = n * cement**power / np.sum(cement**power)
    rows = np.array([estimate.draw(x, pi, rng=seed).indices for seed in range(120)])
    tilted[power] = {
        "plain average": y[rows].mean(axis=1),
        "Horvitz–Thompson": np.sum(y[rows] / pi[rows], axis=1) / N,
    }

# %% [markdown]
# At the power 0, every row has the same $\pi$, and the estimators agree.
#
# **Predict, then drag.** Cement makes concrete strong. Where does the plain average go as the power
# grows? And the Horvitz–Thompson estimate?


# %%
def draw_tilt(power):
    plain = ("plain average", tilted[power]["plain average"], ORANGE)
    weighted = ("Horvitz–Thompson", tilted[power]["Horvitz–Thompson"], BLUE)
    fig, ax = histograms(plain, weighted, top=0.4)
    ax.set_title(f"π in proportion to cement to the power {power}")
    ax.legend(loc="upper right")
    return fig


explore(
    draw_tilt,
    "Histograms of two estimates of the mean. At the power 0 they coincide, around the truth.",
    power=Slider(tilted, start=0),
)

# %% [markdown]
# Here is the power 2, and below it the numbers for every power.

# %%
show(draw_tilt(2), "At the power 2, plain averages are too high, and weighted ones are not.")

# %%
for power, estimates in tilted.items():
    results = [f"{name} {v.mean():.1f} ± {v.std():.1f}" for name, v in estimates.items()]
    print(f"power {power:2}:", ",  ".join(results))

# %% [markdown]
# The plain average follows the tilt. The Horvitz–Thompson estimate stays at the truth, as nearly as
# 120 draws can tell, and a strong tilt only gives it a larger variance. **With a known $\pi$, a
# poor tilt costs variance, and not bias.** That is a good trade, since the scatter of the labels in
# one sample lets us estimate the variance, while nothing in them reveals a bias.
#
# Look at the power 0 again. Its standard deviation is 1.4, where the simple random sample had 2.1.
# The reason is that `estimate.draw` uses the pivotal sampling of
# [lesson 11](11_beyond_the_papers.ipynb). In it, similar rows compete for a place, and so are
# seldom drawn together. Thus each kind of mixture gets close to its fair share of the labels. We
# call such a draw *spread*.
#
# All this needs $\pi$ to be the true chance of each row. EISD takes the same rows every time, so
# most rows have $\pi = 0$, and no weight can make up for them. P-ALICE does draw at random, but it
# keeps the best of 21 draws, and the $\pi$ that it reports ignores that choice. That is the
# selection bias of lesson 9 ([Theorem 4.9](theory/4_sampling_from_a_pool.ipynb#Theorem-4.9)). The
# library's function for a mean, `estimate.mean`, therefore refuses the designs of both.
#
# ## The difference estimator
#
# Now let us use the recipes. Suppose that a model gives us a prediction $f_j$ for every row $j$ of
# the pool. (In this lesson, $f$ is a prediction, and not the true function.) The mean of these
# predictions costs no labels, but it is off by the model's mean error. So we spend our labels on
# estimating that error, from the residuals $y_i - f_i$ of the drawn rows:
#
# $$\hat\mu = \frac1N \sum_{j=1}^N f_j + \frac1N \sum_{i \text{ drawn}} \frac{y_i - f_i}{\pi_i}.$$
#
# This is the **difference estimator**. Its second term is the Horvitz–Thompson estimator of the
# pool's mean of $y - f$. On average over draws, the two terms therefore add up to the mean of $f$
# plus the mean of $y - f$, which is the mean of $y$. That holds however bad the model is, as long
# as it was fixed before the draw. The model only assists the sample, so such estimators are also
# called *model-assisted*.
#
# ### Exercise 1: the difference estimator
#
# Write this formula. With $f = 0$ it should give the Horvitz–Thompson estimator.


# %%
def my_assisted_mean(f, pi, rows, labels):
    """f and pi have shape (N,). rows holds the n drawn positions, and labels their n labels."""
    ...


check("assisted_mean", my_assisted_mean)

# %% [markdown]
# <details><summary>Hint</summary>
#
# The residuals are `labels - f[rows]`. Divide each by its own `pi[rows]`, add them up, and divide
# by the size of the pool, `len(f)`. Then add the mean of all of `f`.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_assisted_mean(f, pi, rows, labels):
#     residuals = labels - f[rows]
#     correction = np.sum(residuals / pi[rows]) / len(f)
#     return f.mean() + correction
# ```
#
# </details>
#
# To try it, we invent a model: strength is $k$ times the ratio of cement to water, times the
# logarithm of the age. We have to guess the factor $k$. We use the 2,000 simple random samples from
# above. They have $\pi = n/N$, so the second term is just the average of the 60 residuals.

# %%
rule = (mixes["cement"] / mixes["water"] * np.log1p(mixes["age"])).to_numpy()


def difference_estimates(f):
    """One estimate for each of the simple random samples."""
    residuals = y - f
    return f.mean() + residuals[random_rows].mean(axis=1)


# %% [markdown]
# **Predict, then drag.** At $k = 10$ the model predicts far too much. At $k = 7$, its mean
# prediction happens to hit the true mean. Is that also where the difference estimator has the least
# variance?


# %%
def draw_rule(k):
    f = k * rule
    estimates = difference_estimates(f)
    fig, ax = histograms(("no model", random_means, GREY), ("with the model", estimates, BLUE))
    ax.axvline(f.mean(), color=RED, linestyle="--", label="mean prediction")
    ax.set_title(f"k = {k}: the difference estimator has the s.d. {estimates.std():.2f}")
    ax.legend(loc="upper right", bbox_to_anchor=(0.95, 1))
    return fig


explore(
    draw_rule,
    "At k = 10 the mean prediction is far too high, yet the difference estimates centre on the "
    "truth.",
    k=Slider(range(4, 11), start=10, label="factor k"),
)

# %%
for k in [0, 3, 5, 7, 10]:
    f = k * rule
    estimates = difference_estimates(f)
    summary = f"{estimates.mean():.1f} ± {estimates.std():.1f}"
    print(f"k = {k:2}: mean prediction {f.mean():4.1f}, difference estimator {summary}")

# %% [markdown]
# No. The variance is least near $k = 5$, where the mean prediction is 10 MPa too low. An error that
# is the same in every row does no harm, because the average residual removes it exactly. What
# counts is how much the residuals *vary* from row to row. So a useful model is one that tells
# strong mixtures from weak ones.
#
# At $k = 10$ the model is worse than none, and the estimates are still centred on the truth. **A
# bad model costs variance, and not bias.**
#
# ## A confidence interval
#
# In practice we have one draw, and must judge its error from its own labels. The **standard error**
# of an estimate is its standard deviation over repeated draws. For a simple random sample, we
# estimate it by
#
# $$\mathrm{SE} = s \sqrt{\frac1n - \frac1N},$$
#
# where $s$ is the standard deviation of the $n$ residuals, computed with $n - 1$ in the
# denominator. Without the term $1/N$, this is the familiar $s / \sqrt n$. That term is the **finite
# population correction**: once we have measured all $N$ rows, the error is zero.
#
# A 90% **confidence interval** is a range, computed from the sample, that is meant to hold the true
# mean in 90% of all draws. The share of draws in which it really does is its **coverage**.
#
# An average of many residuals is roughly normal, and a normal variable lies within 1.645 standard
# deviations of its mean 90% of the time. But $s$ is only an estimate, so we need a slightly larger
# factor. Student's $t$ distribution supplies it, and for 60 labels it is 1.67. So our interval is
# $\hat\mu \pm 1.67\,\mathrm{SE}$.
#
# ### Exercise 2: the standard error


# %%
def my_standard_error(residuals, n_pool):
    """residuals has shape (n,). Return one number."""
    ...


check("mean_standard_error", my_standard_error)

# %% [markdown]
# <details><summary>Hint</summary>
#
# `np.std` divides by $n$ unless you pass `ddof=1`. The sample's size is `len(residuals)`.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_standard_error(residuals, n_pool):
#     s = np.std(residuals, ddof=1)
#     return s * np.sqrt(1 / len(residuals) - 1 / n_pool)
# ```
#
# </details>
#
# Given our predictions, `estimate.mean` agrees with our formulas for the estimate and for its
# standard error. `pool.passive` draws the simple random sample. Like every method, it asks for a
# basis. We pass `Polynomial(0)`, which holds only the constant 1, since a mean is the fit of a
# constant.

# %%
constant = Polynomial(0)
design = pool.passive(x, constant, n, rng=1)
labels = y[design.indices]
f = 5 * rule

residuals = labels - f[design.indices]
error = residuals.std(ddof=1) * np.sqrt(1 / n - 1 / N)
print(f"by hand: {f.mean() + residuals.mean():.3f}, standard error {error:.3f}")

found = estimate.mean(design, labels, x, predictions=f)
print(f"library: {found.value:.3f}, standard error {found.standard_error:.3f}")

# %% [markdown]
# ### Exercise 3: the budget for a given error
#
# A first batch has given you $s$, and you want a smaller standard error. How many labels will that
# take in all? Solve the formula of the standard error for $n$, and do not round.


# %%
def my_budget(s, wanted_error, n_pool):
    """Three numbers. Return the n, not rounded, at which the standard error is wanted_error."""
    ...


check("budget_for_error", my_budget)

# %% [markdown]
# <details><summary>Hint</summary>
#
# Square the formula, to get $1/n = (\mathrm{SE}/s)^2 + 1/N$. However small the error that you ask
# for, your $n$ should never exceed the pool.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_budget(s, wanted_error, n_pool):
#     return 1 / ((wanted_error / s) ** 2 + 1 / n_pool)
# ```
#
# Halving the error takes up to four times the labels. But $s$ comes from a small sample, so this
# forecast is itself uncertain. Leave a margin, or forecast again after the next batch.
#
# </details>
#
# ## Learning the model from the same labels
#
# Usually we have no model beforehand, and must learn one from these same 60 labels. But our
# argument needed a model that was fixed before the draw. A fitted model has seen the labels, so its
# residuals at the drawn rows are smaller than its errors elsewhere.
#
# An extreme case shows what can happen. Let the model predict, for each specimen, the label of the
# most similar drawn specimen.
#
# **Predict.** What are this model's residuals at the drawn rows? What is then the coverage of the
# "90%" interval?

# %%
standardized = (x - x.mean(axis=0)) / x.std(axis=0)
distances = cdist(standardized, standardized).round(9)  # rounded, so that ties break alike


def copy_nearest(rows):
    nearest = distances[:, rows].argmin(axis=1)
    return y[rows][nearest]


def report(model):
    """Try the difference estimator with this model, on 1,000 simple random samples."""
    values = []
    covers = []
    for rows in random_rows[:1000]:
        f = model(rows)
        residuals = y[rows] - f[rows]
        value = f.mean() + residuals.mean()
        error = residuals.std(ddof=1) * np.sqrt(1 / n - 1 / N)
        values.append(value)
        covers.append(abs(value - truth) < 1.67 * error)
    print(f"estimates {np.mean(values):.1f} ± {np.std(values):.1f}, coverage {np.mean(covers):.0%}")


report(copy_nearest)

# %% [markdown]
# The specimen most similar to a drawn one is that specimen itself, so the residuals are zero, but
# for a few repeated recipes. Nothing then corrects the model, and the estimates are too low on
# average. Worse, the interval has no width, and almost never holds the truth. A smoother model has
# the same fault in a milder form, which is harder to notice.
#
# The remedy is to fit 60 models, each without one of the labels. We **predict each drawn row by the
# model that left it out**, and every other row by the mean of all 60 models. For our crude model
# that is easy. Of the 60, all but one copy the nearest label, and the one that lacks it copies the
# second nearest.


# %%
def leave_one_out(rows):
    to_drawn = distances[:, rows]
    to_drawn[rows, np.arange(n)] = np.inf  # no drawn row may copy its own label
    nearest = to_drawn.argmin(axis=1)
    to_drawn[np.arange(N), nearest] = np.inf
    second = to_drawn.argmin(axis=1)

    labels = y[rows]
    f = ((n - 1) * labels[nearest] + labels[second]) / n
    f[rows] = labels[nearest[rows]]
    return f


report(leave_one_out)

# %% [markdown]
# With these **leave-one-out residuals**, the estimates centre on the truth, and the coverage comes
# close to 90%. The model that predicts a drawn row has not seen that row's label, just like a model
# that was fixed before the draw. For a simple random sample this estimator is exactly unbiased, as
# we derive at the end. But so crude a model leaves the standard deviation at 2.1, as with no model
# at all. We need a better one.
#
# ## A spread draw and a learned model together
#
# By default, `estimate.mean` learns a Gaussian process, like that of
# [lesson 13](13_learning_as_you_go.ipynb), and uses its leave-one-out residuals. For the draw we
# use `pool.pivotal`, which spreads it as `estimate.draw` did. With the constant basis it gives
# every row $\pi = n/N$.

# %%
design = pool.pivotal(x, constant, n, rng=1)
found = estimate.mean(design, y[design.indices], x, level=0.9)
found

# %% [markdown]
# The interval holds the true 35.8. The *total* is $N$ times the mean. The line *labels* says that a
# simple random sample, with no model, would need 315 labels for so narrow an interval. We come back
# to the line *rare rows* below.
#
# One draw cannot show the coverage. So we make 100 draws for each of three procedures.
# `assisted=False` turns the model off. For a spread draw with no model, our formula for SE would
# miss the benefit of spreading. So there the library measures how much each label differs from
# those of its drawn neighbours, and not from the average of all.
#
# In the figure, each vertical line is one 90% confidence interval, and the horizontal line is the
# true mean.


# %%
def estimate_each(designs, labels, assisted):
    return [estimate.mean(d, labels[d.indices], x, assisted=assisted) for d in designs]


def count_covering(means, true_value):
    return sum(mean.lower <= true_value <= mean.upper for mean in means)


def widths(means):
    return np.array([mean.upper - mean.lower for mean in means])


simple = [pool.passive(x, constant, n, rng=seed) for seed in range(100)]
spread = [pool.pivotal(x, constant, n, rng=seed) for seed in range(100)]
runs = {
    "simple random sample": estimate_each(simple, y, assisted=False),
    "spread draw": estimate_each(spread, y, assisted=False),
    "spread draw and a model": estimate_each(spread, y, assisted=True),
}
for name, means in runs.items():
    n_covering = count_covering(means, truth)
    print(f"{name:24} mean width {widths(means).mean():.1f} MPa, {n_covering} of 100 cover")

with_model = runs["spread draw and a model"]
equivalent = np.median([mean.random_labels for mean in with_model])
print(f"the last is typically as narrow as with {round(equivalent, -1):.0f} random labels")

# %%
fig, axes = plt.subplots(3, figsize=(7.5, 5.6), sharex=True, sharey=True, layout="constrained")
trial = np.arange(1, 101)
for ax, (name, means), color in zip(axes, runs.items(), [GREY, SKY, GREEN], strict=True):
    lower = np.array([mean.lower for mean in means])
    upper = np.array([mean.upper for mean in means])
    middle = (lower + upper) / 2
    missed = (lower > truth) | (upper < truth)
    ax.vlines(trial, lower, upper, colors=np.where(missed, RED, color))
    ax.plot(trial[missed], middle[missed], "x", color=RED)
    ax.axhline(truth, color=BLACK, linewidth=1)
    ax.set(title=name, ylabel="strength (MPa)")
axes[-1].set_xlabel("draw (× marks an interval that misses)")
show(fig, "Spreading the rows, and then a model, shorten the intervals. Few miss the true mean.")

# %% [markdown]
# Spreading the draw shortens the intervals, and the model shortens them again. Together they
# typically make 60 labels as good as 220 random ones. Our single draw, with its 315, was a lucky
# one.
#
# Of 100 intervals at 90%, we expect 90 to cover, give or take 3. So 91 and 92 are as expected, and
# 98 is conservative: those intervals are wider than they need to be. Leaving a row out of a spread
# draw makes an unusually large gap around it, so the leave-one-out residuals overstate the model's
# errors.
#
# ## Where the interval fails
#
# The estimate needs only a true $\pi$ to be unbiased. The interval needs more: the sample must show
# how much the labels vary. That fails if the pool has a few **outliers**, with labels far from all
# the others. To see it, we invent another label, the cost of repairing a specimen, and estimate its
# mean. Most specimens cost about 10, but five of them cost 1,000.

# %%
cost = rng.normal(10, 2, size=N)
cost[:5] = 1000

means = estimate_each(spread, cost, assisted=False)
n_meeting = sum(np.any(design.indices < 5) for design in spread)
print(f"{n_meeting} of 100 draws hold one of the five outliers")
print(f"{count_covering(means, cost.mean())} of 100 intervals cover the true mean cost")

# %% [markdown]
# Most draws hold none of the five. They report a mean that is too low, with a small standard error,
# and nothing in their labels warns us. This is what the line *rare rows* was about. With 60 labels,
# a kind of row needs 39 members in our pool for nine draws in ten to include one. The outliers are
# only five.
#
# If you can tell beforehand which rows may be outliers, give them $\pi = 1$. They are then in every
# draw, with the weight 1, and add nothing to the variance.

# %%
pi = np.full(N, (n - 5) / (N - 5))
pi[:5] = 1
designs = [estimate.draw(x, pi, rng=seed) for seed in range(100)]
means = estimate_each(designs, cost, assisted=False)
print(f"{count_covering(means, cost.mean())} of 100 intervals cover the true mean cost")

# %% [markdown]
# ## Summary
#
# - The labels of rows that were chosen to fit a model do not average to the pool's mean. Decide on
#   your goal before you draw.
# - With a true $\pi$, the Horvitz–Thompson estimator is unbiased. So is the difference estimator,
#   for any fixed model.
# - A good model narrows the confidence interval, and so does a spread draw.
# - If the model is learned from the same labels, use leave-one-out residuals.
# - An interval cannot allow for outliers that the draw missed. Give the rows that you suspect
#   $\pi = 1$.
#
# Other questions are means in disguise. The share of specimens that are weaker than 20 MPa is the
# mean of labels that are 1 or 0. A model's test error is the mean of its squared errors, provided
# that it was not fitted to the drawn labels.
#
# For a table of your own, pass `goal="mean"` to `tables.plan`, the function behind
# [lesson 12](12_your_own_data.ipynb). `tables.fit` then reports the mean with its interval. The
# manual's page *A mean, with an interval* has the steps.

# %% [markdown]
# ## Questions
#
# Settle on an answer first, and then open it to see why it is right or wrong.

# %% [markdown] tags=["question"]
# **You have measured 60 rows that EISD chose for fitting a plane. Is the average of their labels a
# sound estimate of the table's mean?**
#
# <details><summary>A. No: that takes a random draw with known chances, and weights.</summary>
#
# ✓ A row that is drawn with probability $\pi$ gets the weight $1/\pi$. EISD gives most rows no
# chance at all, so no weights can correct its choice, and its labels cannot tell how far off they
# are.
#
# </details>
#
# <details><summary>B. Yes, if you state its standard error along with it.</summary>
#
# ✗ The standard error describes the variance of random draws. It says nothing about a bias in the
# choice of rows.
#
# </details>
#
# <details><summary>C. Yes: the mean of good labels is the mean of the table.</summary>
#
# ✗ These rows are good for a slope, because they are extreme, and so they are not typical. For
# concrete they give 31.2 MPa, where the truth is 35.8.
#
# </details>

# %% [markdown] tags=["question"]
# **You estimate a mean as a fixed model's mean prediction, plus the mean residual of a random
# sample. The model predicts 10 too low on every row. What does that offset cost?**
#
# <details><summary>A. Nothing, in bias or in width.</summary>
#
# ✓ Every residual is 10 larger, so the correction puts back just what the model lacks. Only how
# much the residuals vary affects the estimate.
#
# </details>
#
# <details><summary>B. A wider interval.</summary>
#
# ✗ The width comes from the standard deviation of the residuals, which a constant does not change.
#
# </details>
#
# <details><summary>C. A bias of 10.</summary>
#
# ✗ That is the bias of the model alone. The labels are spent on measuring the model's mean error,
# and so remove it.
#
# </details>

# %% [markdown] tags=["question"]
# **A flexible model is fitted to 60 random labels. Its residuals at those same rows give the
# confidence interval for the table's mean. What goes wrong?**
#
# <details><summary>A. The interval is too narrow, and misses too often.</summary>
#
# ✓ The model has seen these labels, so it seems better than it is. Predict each drawn row from the
# other 59, and the coverage comes close to the stated level.
#
# </details>
#
# <details><summary>B. Nothing, since the rows were drawn at random.</summary>
#
# ✗ The argument needs more than a random draw: a row's prediction must not depend on its own label.
#
# </details>
#
# <details><summary>C. The interval is too wide, since the model follows the noise.</summary>
#
# ✗ Following the noise makes the residuals at those rows smaller, and the interval with them.
#
# </details>

# %% [markdown]
# ## Derivation: why leaving one out is enough
#
# Take a simple random sample, and set one drawn row $i$ aside. Fit a model $f^{(i)}$ to the other
# $n - 1$ drawn rows. Given those rows, the model is fixed, and $i$ is equally likely to be any of
# the $N - n + 1$ rows that remain. So row $i$ is a random sample of size one from the remaining
# rows, and we can use the difference estimator for their total. Adding the labels that we know
# gives
#
# $$T_i = \sum_{j \text{ among the others}} y_j \;+ \sum_{j \text{ remaining}} f^{(i)}_j
# \;+\; (N - n + 1)\,\big(y_i - f^{(i)}_i\big)$$
#
# The first term is the labels that we know. The second is the model's total for the remaining rows,
# and the third corrects it by one residual, with the weight $1/\pi = N - n + 1$. So on average
# $T_i$ is the pool's total, however the model was fitted. The same holds for each drawn row, and
# hence for the average of the $n$ values $T_i$.
#
# To work that average out, define $f$ as `leave_one_out` did. At a drawn row, $f_i = f^{(i)}_i$,
# with the residual $e_i = y_i - f_i$. At a row that was not drawn, $f_j$ is the mean of the $n$
# models. Now average the three terms of $T_i$ in turn:
#
# 1. A drawn row is among the others in $n - 1$ of the $n$ cases. So the first term gives
#    $\frac{n-1}{n} \sum_{\text{drawn}} (f_i + e_i)$.
# 2. The remaining rows are $i$ itself and all that were not drawn. So the second gives
#    $\frac1n \sum_{\text{drawn}} f_i + \sum_{\text{not drawn}} f_j$.
# 3. The third gives $\frac{N-n+1}{n} \sum_{\text{drawn}} e_i$.
#
# Add them up. Every row's $f$ appears once in all, and each residual $N/n$ times:
#
# $$\frac1n \sum_{i \text{ drawn}} T_i = \sum_{j=1}^N f_j + \frac Nn \sum_{i \text{ drawn}} e_i .$$
#
# Divide by $N$, and this is the difference estimator of exercise 1, with $\pi = n/N$.
#
# In a spread draw, the other drawn rows tell us something about where row $i$ lies. The remaining
# rows are then not equally likely, and the argument holds only approximately. That is one reason
# why we measured the coverage.
#
# ## Sources
#
# The [reading list](../docs/reading.md) has the full references.
#
# - Nothing in this lesson is in the two papers, except for the role of $\pi$. The weighted sum is
#   Horvitz and Thompson's (1952). For the difference estimator, see Särndal, Swensson and Wretman,
#   *Model Assisted Survey Sampling* (1992). Machine learning knows it as *prediction-powered
#   inference* (Angelopoulos and others, 2023).
# - Pivotal sampling is Deville and Tillé's (1998). The experiments, the invented model and the
#   costs are ours.
# - The concrete data are by Yeh (2006), as the R package modeldata ships them.
#
# Predicting every row and estimating a mean needed different designs. So does a third common
# question: which row is the best?
#
# Next: [16. What do you want to know?](16_what_do_you_want_to_know.ipynb)
