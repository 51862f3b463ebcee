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
# # 16. What do you want to know?
#
# **What if I want the best row, or those that pass?**
#
# A laboratory has a pool of 400 concrete mixtures, and can measure the strength of 40. Which 40
# depends on its **goal**:
#
# - **Prediction**: a good prediction for every mixture. This has been our goal so far.
# - **Highest**: to find the strongest mixtures. Searching for high values with the help of a
#   posterior is called **Bayesian optimization**.
# - **Threshold**: to say which mixtures have a strength above 50 megapascals (MPa). This is called
#   **level-set estimation**.
#
# For each goal we measure 10 rows, and then six batches of 5, looking at the labels in between. All
# three searches use the Gaussian process of [lesson 13](13_learning_as_you_go.ipynb), which gives
# the strength of every row a normal posterior, with a mean and a standard deviation. They differ
# only in their **acquisition function**: the score for each row by which the next row is chosen.
# The figure shows the strengths of the 40 mixtures that each search measured.

# %%
from functools import cache

import matplotlib.pyplot as plt
import numpy as np

from palice_lab import Polynomial, goals, pool
from palice_lab.studies import datasets
from palice_lab.teaching import Slider, check, explore, show
from palice_lab.teaching.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE

mixes, strength = datasets.real_table("concrete")
plane = Polynomial(1)
three_goals = {"prediction": None, "highest": goals.Highest(), "threshold": goals.Threshold(50)}


def make_pool(seed):
    """The inputs and the hidden labels of 400 random mixtures."""
    rows = np.random.default_rng(seed).choice(len(strength), 400, replace=False)
    return mixes.to_numpy(float)[rows], strength.to_numpy()[rows]


@cache
def search(name, seed):
    """The 40 rows that the goal of this name chooses from the pool with this seed."""
    x, y = make_pool(seed)
    goal = three_goals[name]
    rows = []
    for size in [10, 5, 5, 5, 5, 5, 5]:
        design = pool.kernel_eisd(
            x, plane, size, goal=goal, measured=rows, labels=y[rows], rng=seed
        )
        rows = design.indices  # the earlier rows, and the new ones
    return rows


# %%
x, y = make_pool(0)
fig, axes = plt.subplots(3, figsize=(7.5, 4.8), sharex=True, sharey=True, layout="constrained")
bins = np.arange(0, 90, 5)
for ax, name, color in zip(axes, three_goals, [PURPLE, GREEN, ORANGE], strict=True):
    ax.hist(y, bins, weights=np.full(400, 40 / 400), histtype="step", color=BLACK)
    ax.hist(y[search(name, 0)], bins, color=color)
    ax.set(title=f"goal: {name}", ylabel="rows")
axes[0].legend(["40 random rows, on average", "the 40 that were chosen"], loc="upper right")
axes[2].axvline(50, color=BLACK, linestyle="--")
axes[2].set_xlabel("strength (MPa)")
show(
    fig,
    "Three histograms of the measured strengths. For prediction they cover the whole range, for "
    "the highest rows they lean to the right, and for the threshold they gather around 50.",
)

# %% [markdown]
# The search for the highest rows measured many strong mixtures, though no strength was known
# beforehand. The search for the threshold passed over most of the weak ones, and spent its labels
# on both sides of 50 MPa.
#
# Where do such acquisition functions come from? We will take Sung's rule of lesson 3, and change
# its loss to suit the goal. We will also take a **shortcut**, as the usual rules and the library
# do. Sung asks what a label would teach us about *every* row. The shortcut counts only what it
# reveals about its *own* row.
#
# In this lesson, of about 55 minutes, you will:
#
# 1. derive the acquisition functions for the highest rows and for a threshold;
# 2. measure what the shortcut costs;
# 3. see what each goal leaves unknown, and how to allow for prices.
#
# The [glossary](../docs/glossary.md) has the course's terms and symbols, should one slip your mind.
#
# ## A loss for the highest rows
#
# Recall the five steps of [lesson 3](03_choosing_the_next_point.ipynb). For each candidate we
# imagine a label, and *refit*: we update the posterior as if the label were real. We average the
# loss that remains over the labels that may come, and measure where that average is least.
#
# Sung's loss was the squared error of the whole function. If we want the highest rows, an error
# about a weak mixture does not matter. What matters is to **overlook a strong one**. So we fix a
# bar $b$, above which a mixture interests us. With $f_i$ the true strength of row $i$, our loss is
# the strength above the bar that is still undiscovered:
#
# $$\text{loss} = \sum_{i \text{ not measured}} \max(f_i - b,\, 0).$$
#
# Start with a case that you can judge. The bar is 60 MPa, and two mixtures are left. The posterior
# says that A has $58 \pm 1$ MPa and B has $50 \pm 15$, where $\pm$ gives a standard deviation. We
# draw 200,000 possible pairs of strengths from it, and average the loss over them.
#
# **Predict.** Which mixture should we measure?

# %%
possible = np.random.default_rng(0).normal([58, 50], [1, 15], size=(200_000, 2))
excess = np.maximum(possible - 60, 0)
excess_a, excess_b = excess.mean(axis=0)

print(f"expected loss now:      {excess_a + excess_b:.2f} MPa")
print(f"after we measure A:     {excess_b:.2f} MPa")
print(f"after we measure B:     {excess_a:.2f} MPa")
print(f"B is above the bar in {np.mean(possible[:, 1] > 60):.0%} of the cases")

# %% [markdown]
# We should measure B, although we expect it to be the weaker. A almost surely falls just short of
# the bar. B passes it one time in four, and then often by a lot. Falling far short costs no more
# than falling just short, so **a large variance makes a row more attractive**.
#
# Measuring a row removes its own term from the loss. Here we take the shortcut: we skip the refit,
# and leave all the other terms as they are. So the acquisition function is the expected value of
# the row's own term, which is called the **expected improvement** (EI). Suppose that the row's
# posterior is normal, with mean $m$ and standard deviation $s$. Write $g = m - b$ for the gap
# between the mean and the bar, which is negative if the mean is below it. Then, as we derive at the
# end,
#
# $$\mathrm{EI} = \mathbb E\max(f - b,\, 0) = g\,\Phi(g/s) + s\,\phi(g/s).$$
#
# Here $\phi$ is the density of the standard normal distribution, and $\Phi(z)$ is the area under it
# to the left of $z$. EI grows with the mean, which is called **exploitation**: measure where the
# values look good. It also grows with the standard deviation, which is called **exploration**:
# measure where we know little.
#
# ### Exercise 1: expected improvement
#
# NumPy has no $\Phi$, so we give you both functions: `bell` is $\phi$, and `area` is $\Phi$. The
# library calls a row's acquisition value its *worth*, and so do the names of these exercises.

# %%
import math


def bell(z):
    return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)


def area(z):
    return (1 + np.vectorize(math.erf)(z / np.sqrt(2))) / 2


def my_worth_for_highest(mean, std, bar):
    """mean and std have shape (N,), and bar is a number. Return shape (N,)."""
    ...


check("worth_for_highest", my_worth_for_highest)

# %% [markdown]
# <details><summary>Hint</summary>
#
# Compute `gap = mean - bar`, and then `z = gap / std`. For A and B you should get 0.01 and 2.27,
# which agrees with the simulation.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# import math
#
#
# def bell(z):
#     return np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
#
#
# def area(z):
#     return (1 + np.vectorize(math.erf)(z / np.sqrt(2))) / 2
#
#
# def my_worth_for_highest(mean, std, bar):
#     gap = mean - bar
#     z = gap / std
#     return gap * area(z) + std * bell(z)
# ```
#
# </details>
#
# ## A loss for a threshold
#
# Now we must classify each row: it passes if its posterior mean $m$ is above the threshold $T$, and
# fails otherwise. A row that we classify rightly costs nothing. A row that we classify wrongly
# costs its distance $|f - T|$ from the threshold, so a narrow mistake is cheap. The loss is the sum
# of these costs.
#
# Take a row that we fail, so that $m < T$. We are wrong only if its true strength $f$ is above $T$,
# so its cost is $\max(f - T, 0)$. The expected value of that is the formula for EI, with $T$ as the
# bar and the gap $g = m - T$. For a row that we pass, we are wrong only if $f$ is below $T$. This
# is the mirror image: the cost is $\max(T - f, 0)$, and the gap is $g = T - m$. Both gaps are
# negative, so one expression covers both:
#
# $$g = -\,|m - T|.$$
#
# Measuring a row tells us on which side it lies, and so removes its cost. With the same shortcut as
# before, that expected cost is the acquisition function. It is large for a row whose mean is near
# the threshold and whose variance is large.
#
# ### Exercise 2: the acquisition function for a threshold


# %%
def my_worth_for_threshold(mean, std, threshold):
    """mean and std have shape (N,), and threshold is a number. Return shape (N,)."""
    ...


check("worth_for_threshold", my_worth_for_threshold)

# %% [markdown]
# <details><summary>Hint</summary>
#
# Only the gap differs from exercise 1.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# import math
#
#
# def my_worth_for_threshold(mean, std, threshold):
#     gap = -np.abs(mean - threshold)
#     z = gap / std
#     area = (1 + np.vectorize(math.erf)(z / np.sqrt(2))) / 2
#     bell = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
#     return gap * area + std * bell
# ```
#
# </details>
#
# ## Three acquisition functions at work
#
# Let us watch them on a curve with two hills. The prior is a Gaussian process on 101 points, and
# the labels turn it into a posterior mean and a posterior covariance $C$, as in lesson 13.
#
# For prediction, we use Sung's gain: the fall in the posterior variance, averaged over all rows.
# The other two goals use the formula for EI, which the library calls the *expected excess*,
# `goals.expected_excess(gap, std)`. The threshold is 0.5. For the highest rows, the bar is the
# highest posterior mean so far, so it moves as we learn.

# %%
line = np.linspace(0, 1, 101)
low_hill = np.exp(-(((line - 0.22) / 0.13) ** 2))
high_hill = 1.8 * np.exp(-(((line - 0.76) / 0.1) ** 2))
hills = low_hill + high_hill - 0.2

prior = np.exp(-0.5 * (np.subtract.outer(line, line) / 0.1) ** 2)
noise = 0.1  # the standard deviation that the model assumes
threshold = 0.5
first_rows = [8, 25, 47]


def posterior(rows, labels):
    """The mean, the standard deviation and the covariance of f, once these rows are measured."""
    label_covariance = prior[rows][:, rows] + noise**2 * np.eye(len(rows))
    influence = np.linalg.solve(label_covariance, prior[rows]).T
    mean = influence @ labels[rows]
    covariance = prior - influence @ prior[rows]
    return mean, np.sqrt(np.diag(covariance)), covariance


def for_prediction(mean, std, covariance):
    return np.mean(covariance**2, axis=0) / (std**2 + noise**2)  # the gain of lesson 13


def for_highest(mean, std, covariance):
    return goals.expected_excess(mean - mean.max(), std)


def for_threshold(mean, std, covariance):
    return goals.expected_excess(-np.abs(mean - threshold), std)


def pick_rows(acquisition, labels, n_more):
    """Start from the first three rows, and add the best new row n_more times."""
    rows = list(first_rows)
    for _ in range(n_more):
        values = acquisition(*posterior(rows, labels))
        values[rows] = 0
        rows.append(np.argmax(values))
    return rows


acquisitions = {"prediction": for_prediction, "highest": for_highest, "threshold": for_threshold}
picks = {name: pick_rows(acquisition, hills, 9) for name, acquisition in acquisitions.items()}

# %% [markdown]
# **Predict, then drag.** The first three labels have found only the lower hill. For each of the
# three goals, where will most of the next nine labels lie?


# %%
def draw_search(goal, n_labels):
    rows = picks[goal][:n_labels]
    mean, std, covariance = posterior(rows, hills)
    values = acquisitions[goal](mean, std, covariance)
    values[rows] = 0

    fig, (top, low) = plt.subplots(2, figsize=(7.5, 4.6), sharex=True, height_ratios=[3, 1])
    fig.subplots_adjust(left=0.1, right=0.98, bottom=0.11, top=0.93)
    top.fill_between(line, mean - 2 * std, mean + 2 * std, color=BLUE, alpha=0.2, lw=0)
    top.plot(line, mean, color=BLUE, label="posterior, ± 2 s.d.")
    top.plot(line, hills, "--", color=GREY, label="truth")
    top.plot(line[rows], hills[rows], "o", color=BLACK, markersize=5)
    if goal == "highest":
        top.axhline(mean.max(), color=ORANGE, label="bar")
    if goal == "threshold":
        top.axhline(threshold, color=ORANGE, label="threshold")
    top.set(ylabel="$f$", ylim=(-2.2, 3), title=f"goal: {goal}, after {n_labels} labels")
    top.legend(loc="upper left", ncols=3)

    low.fill_between(line, values / values.max(), color=GREEN, alpha=0.6, lw=0)
    low.plot(line[np.argmax(values)], 1.15, "v", color=BLACK)
    low.set(xlabel="$x$", ylabel="acquisition\nfunction", ylim=(0, 1.35), yticks=[])
    return fig


explore(
    draw_search,
    "The posterior of a curve with two hills, and under it the acquisition function. A triangle "
    "marks the next pick.",
    goal=Slider(acquisitions, start="highest"),
    n_labels=Slider(range(3, 13), start=3, label="number of labels"),
)

# %%
for name, rows in picks.items():
    print(f"{name:10} measures at", *(f"{line[row]:.2f}" for row in rows[3:]))

# %% [markdown]
# - For **prediction**, the labels spread over the whole line.
# - For the **highest** rows, the search first explores where the variance is large. It finds the
#   higher hill, and then exploits it: the last seven labels all lie near its top.
# - For the **threshold**, the search explores too. But once it knows that a top is above 0.5, it
#   turns mostly to the slopes, where the curve crosses that level.
#
# The acquisition function for prediction contains only $C$, and under a fixed prior $C$ does not
# depend on the labels. The other two contain the posterior mean. So for these goals, **every label
# changes where we measure next**.
#
# ## What the shortcut costs
#
# We scored a row by the fall in its own term of the loss. But a label also moves the posterior mean
# at the neighbouring rows, and we may then classify some of *them* differently. Sung's refit counts
# that benefit, and our rule leaves it out.
#
# You have seen this shortcut before. With the squared error as the loss, a row's own term is its
# posterior variance. So the shortcut would measure where the variance is largest. That is
# uncertainty sampling, which lesson 3 set against Sung's rule.
#
# For the threshold, we can put the refit back. Imagine a label at row $j$, with the noise variance
# $\sigma^2$. Its *surprise*, the label less its predicted value, has the variance
# $C_{jj} + \sigma^2$. As in lesson 13, the posterior mean at row $i$ moves by
# $C_{ij} / (C_{jj} + \sigma^2)$ times the surprise. So before we see the label, that move is
# normal, with mean 0 and the standard deviation
#
# $$s_{ij} = \frac{|C_{ij}|}{\sqrt{C_{jj} + \sigma^2}} .$$
#
# If the mean of row $i$ stays on its side of the threshold, we keep its class, and gain nothing
# there. If it crosses, we change the class. Say that the new mean lies 0.2 above $T$. Failing the
# row now costs, on average, 0.2 more than passing it, so the change gains 0.2.
#
# The gain at row $i$ is thus the distance by which its new mean passes the threshold, or else 0.
# Its average is an expected excess once more, with the same gap $-|m_i - T|$, but with $s_{ij}$ as
# the standard deviation. The whole gain of measuring row $j$ is the sum over all rows $i$.


# %%
def five_steps(mean, std, covariance):
    gaps = -np.abs(mean - threshold)
    moves = np.abs(covariance) / np.sqrt(std**2 + noise**2)  # s_ij, in row i and column j
    gains = goals.expected_excess(gaps[:, None], moves)
    return gains.sum(axis=0)


start = posterior(first_rows, hills)
true_gain = five_steps(*start)
rules = {"shortcut": for_threshold, "all five steps": five_steps}
for name, rule in rules.items():
    best = np.argmax(rule(*start))
    print(f"{name:14} picks x = {line[best]:.2f}; the expected loss falls by {true_gain[best]:.1f}")

# %% [markdown]
# After the first three labels, the shortcut picks a point on the slope of the known hill, whose own
# class is very uncertain. The five steps pick a point in the unexplored half, where one label
# informs us about many rows. The shortcut gets only 2.3 of the possible 3.3.
#
# That is one pick on one curve. So we draw 200 curves from the prior, let both rules search each of
# them with noisy labels, and record the loss that really remains.


# %%
def loss(curve, mean):
    """The summed distance from the threshold of the rows that are classified wrongly."""
    is_wrong = (mean > threshold) != (curve > threshold)
    return np.sum(np.abs(curve[is_wrong] - threshold))


rng = np.random.default_rng(0)
root = np.linalg.cholesky(prior + 1e-8 * np.eye(101))  # turns independent normals into a curve
budgets = range(3, 10)
losses = {name: np.zeros((200, len(budgets))) for name in rules}
for trial in range(200):
    curve = root @ rng.normal(size=101)
    labels = curve + rng.normal(0, noise, size=101)
    for name, rule in rules.items():
        rows = pick_rows(rule, labels, 6)
        for column, n_labels in enumerate(budgets):
            mean, _, _ = posterior(rows[:n_labels], labels)
            losses[name][trial, column] = loss(curve, mean)

print(f"{'labels':14}", *(f"{n_labels:5}" for n_labels in budgets))
for name, table in losses.items():
    print(f"{name:14}", *(f"{value:5.1f}" for value in table.mean(axis=0)))

# %%
fig, ax = plt.subplots(figsize=(7, 3.3), layout="constrained")
for (name, table), color, marker in zip(losses.items(), [ORANGE, BLUE], "so", strict=True):
    errors = table.std(axis=0) / np.sqrt(len(table))
    ax.errorbar(budgets, table.mean(axis=0), errors, color=color, marker=marker, label=name)
ax.set(xlabel="number of labels", ylabel="mean loss, ± a standard error", ylim=(0, None))
ax.legend()
show(fig, "The loss falls with each label. The shortcut's curve lies a little above the other.")

# %% [markdown]
# With 5 to 8 labels, the shortcut leaves a loss that is larger by roughly a third to a half. But
# the loss falls so fast that one more label makes up for it. In return, the shortcut evaluates the
# formula once for each of the $N$ rows, and the five steps evaluate it for all $N^2$ pairs. The
# library takes the shortcut.
#
# The search for the highest row has a version with the refit too, called the **knowledge
# gradient**. It scores a candidate by how much its label is expected to raise the highest posterior
# mean, wherever that lies.
#
# ## What each goal leaves unknown
#
# We return to the concrete. There the library puts the bar at the 20th highest posterior mean of
# the 400, so that the search collects many good rows and not just one.
#
# We run the three searches on six different pools, and fit the same learner to each set of 40 rows.
# Then we score each set in three ways, one for each goal:
#
# - the root mean squared error of the predictions for the other 360 rows;
# - how many of the 20 strongest mixtures were measured;
# - how many of the other 360 rows are classified wrongly at 50 MPa.
#
# **Predict.** Each goal should do best by its own score. But will the search for the highest rows
# at least predict the pool better than random rows do?


# %%
def scores(x, y, rows):
    model = pool.KernelLearner.from_pool(x, plane).fit(x[rows], y[rows])
    others = np.setdiff1d(range(400), rows)
    error = np.sqrt(np.mean((model.predict(x[others]) - y[others]) ** 2))

    strongest = np.argsort(y)[-20:]
    n_found = np.sum(np.isin(strongest, rows))

    said_to_pass = model.chance_above(x[others], 50) > 0.5
    passes = y[others] > 50
    n_wrong = np.sum(said_to_pass != passes)
    return error, n_found, n_wrong


results = {name: [] for name in ["random", *three_goals]}
for seed in range(6):
    x, y = make_pool(seed)
    random_rows = np.random.default_rng(seed).permutation(400)[:40]
    results["random"].append(scores(x, y, random_rows))
    for name in three_goals:
        results[name].append(scores(x, y, search(name, seed)))

print("rows for    error (MPa)  of the best 20  classified wrongly")
for name, each in results.items():
    error, n_found, n_wrong = np.mean(each, axis=0)
    print(f"{name:10} {error:12.1f} {n_found:15.0f} {n_wrong:19.0f}")

# %%
fig, axes = plt.subplots(1, 3, figsize=(8, 3), sharey=True, layout="constrained")
measures = ["error (MPa)", "found, of the best 20", "classified wrongly"]
all_scores = np.array(list(results.values()))  # indexed by goal, pool and measure
for place, ax in enumerate(axes):
    values = all_scores[:, :, place]
    ax.barh(list(results), values.mean(axis=1), color=[GREY, PURPLE, GREEN, ORANGE])
    ax.plot(values, range(4), ".", color=BLACK)
    ax.set_xlabel(measures[place])
axes[0].set_ylabel("rows chosen for")
axes[0].invert_yaxis()
fig.suptitle("a dot is a pool, and a bar the mean of the six", fontsize="medium")
show(fig, "Each goal does best by its own score. Bars are means, and dots are single pools.")

# %% [markdown]
# Each goal does best by its own score. The difference is largest for the highest rows: that search
# finds over half of the 20 strongest mixtures, where 40 random rows hold two on average.
#
# But its predictions for the whole pool are no better than those from random rows. It stopped
# measuring weak mixtures as soon as it could rule them out, so it never learned how weak they are.
# In turn, the rows for prediction hold hardly more of the best mixtures than random rows do.
# **Which design is good depends on the goal.**
#
# The labels of a search for the highest rows also lie far above the pool's mean, so never estimate
# that mean by their average. [Lesson 15](15_how_much_on_average.ipynb) shows how to draw rows for a
# mean.
#
# ## When labels differ in price
#
# Suppose now that some labels cost ten times as much as others, and that our budget is a sum of
# money. Each acquisition function above is a *gain*: an expected fall in the loss. So we take the
# row with the **largest gain per unit of price**, among those that we can still afford.
#
# ### Exercise 3: gain for the money


# %%
def my_worth_for_the_money(gains, prices, money):
    """gains and prices have shape (N,). Return gain per price, or 0 for a row beyond the money."""
    ...


check("worth_for_the_money", my_worth_for_the_money)

# %% [markdown]
# <details><summary>Hint</summary>
#
# `np.where(condition, a, b)` takes `a` where the condition holds, and `b` elsewhere.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_worth_for_the_money(gains, prices, money):
#     return np.where(prices <= money, gains / prices, 0)
# ```
#
# </details>
#
# We try this with the goal of prediction, and made-up prices from 1 to 10. One design takes 25
# rows, and ignores their prices. The other gets just the money that those 25 cost, and spends it by
# the rule of the exercise.

# %%
outcomes = {"ignoring prices": [], "using prices": []}
for seed in range(6):
    x, y = make_pool(seed)
    prices = 10 ** np.random.default_rng(seed).random(400)
    ignoring = pool.kernel_eisd(x, plane, 25, rng=seed).indices
    money = prices[ignoring].sum()
    using = pool.kernel_eisd(x, plane, 400, cost=prices, max_cost=money, rng=seed).indices
    for name, rows in zip(outcomes, [ignoring, using], strict=True):
        error, _, _ = scores(x, y, rows)
        outcomes[name].append([len(rows), prices[rows].sum(), error])

for name, each in outcomes.items():
    n_rows, spent, error = np.mean(each, axis=0)
    print(f"{name:15} {n_rows:.0f} rows for {spent:.0f}, error {error:.1f} MPa")

# %% [markdown]
# The same money buys almost three times as many rows, and a smaller error. This is the easy case:
# our prices have nothing to do with the recipes, so an expensive row nearly always has a cheap one
# close to it. If all mixtures with much cement were expensive, we would have to buy some of them
# anyway.
#
# ## Summary
#
# - Each goal has its own loss, and the loss gives the acquisition function.
# - For the highest rows we use expected improvement, which balances a high mean against a large
#   variance. For a threshold we use the same formula, with the gap $-|m - T|$. Both depend on the
#   labels so far.
# - Both skip Sung's refit, and count only what a label reveals about its own row. In our example,
#   one more label made up for that. For the best row, the rule that does refit is the knowledge
#   gradient.
# - A design that is good for one goal may be poor for another. The labels of a search do not
#   describe the pool.
# - If labels differ in price, take the largest gain per unit of price.
#
# For a table of your own, pass `goal="highest"` to `tables.plan`, the function behind
# [lesson 12](12_your_own_data.ipynb), and go on in small batches. The manual's page *The best rows,
# a threshold, and prices* has the steps, and the other goals.

# %% [markdown]
# ## Questions
#
# Settle on an answer first, and then open it to see why it is right or wrong.

# %% [markdown] tags=["question"]
# **You are looking for concrete that is stronger than 60 MPa. The posterior of mixture P is 58 ± 1
# MPa, and that of Q is 50 ± 15, where ± gives a standard deviation. Which has the larger expected
# improvement?**
#
# <details><summary>A. P: to find the best row, measure the best prediction.</summary>
#
# ✗ P almost surely falls just short. It seldom passes 60, and then only by very little.
#
# </details>
#
# <details><summary>B. Q, although you expect it to be the weaker of the two.</summary>
#
# ✓ It passes the bar one time in four, and then often by a lot. Falling far short costs no more
# than falling just short, so a large variance raises the expected improvement.
#
# </details>
#
# <details><summary>C. Both have none, since both means lie below 60.</summary>
#
# ✗ Expected improvement is the mean of the excess over the bar, and not the excess of the mean. For
# Q it is more than 2 MPa.
#
# </details>

# %% [markdown] tags=["question"]
# **A search has found most of the strongest mixtures in a pool, with only 40 labels. How well will
# a model of those labels predict the whole pool?**
#
# <details><summary>A. As well as from any other 40 rows, given the same learner.</summary>
#
# ✗ The rows matter. Those that were chosen for predicting the whole pool do clearly better at it.
#
# </details>
#
# <details><summary>B. No better than with random rows.</summary>
#
# ✓ It learned about the strongest mixtures, and little about the rest. A design that is good for
# one goal may be poor for another.
#
# </details>
#
# <details><summary>C. Very well: a good search leaves a good model.</summary>
#
# ✗ The search stopped measuring weak mixtures as soon as it could rule them out. It never learned
# how weak they are.
#
# </details>

# %% [markdown] tags=["question"]
# **You must say which mixtures exceed 50 MPa. Three unrelated mixtures are left, each with a
# posterior mean and standard deviation. Which should you measure?**
#
# <details><summary>A. The one at 48 ± 6 MPa.</summary>
#
# ✓ Its mean is near the threshold and its variance is large. So you may well classify it wrongly,
# and by several MPa.
#
# </details>
#
# <details><summary>B. The one at 50 ± 0.1 MPa.</summary>
#
# ✗ Its class is a coin toss, but a mistake would be tiny. The loss counts how far a row lies on the
# wrong side.
#
# </details>
#
# <details><summary>C. The one at 80 ± 10 MPa.</summary>
#
# ✗ A search for the highest rows would want it. But it almost surely passes, which is all that you
# need to know.
#
# </details>

# %% [markdown] tags=["question"]
# **A rule scores each row by that row's own expected loss, and measures the row with the highest
# score. What does it leave out of Sung's five steps?**
#
# <details><summary>A. The posterior variance of the row.</summary>
#
# ✗ A row's own expected loss depends on its variance. With the squared error as the loss, it is the
# variance.
#
# </details>
#
# <details><summary>B. The labels that will be bought after this one.</summary>
#
# ✗ Sung's rule leaves those out too. Both rules are greedy.
#
# </details>
#
# <details><summary>C. What the label tells about the other rows.</summary>
#
# ✓ Sung refits after the imagined label, and so counts the better predictions at every row. Without
# that step, his rule would be uncertainty sampling.
#
# </details>

# %% [markdown]
# ## Derivation: expected improvement
#
# Write $f = m + s u$, where $u$ is standard normal. Then $f - b = g + s u$, which is positive when
# $u > -g/s$. So
#
# $$\mathbb E\max(f - b,\, 0) = \int_{-g/s}^{\infty} (g + s u)\,\phi(u)\,du .$$
#
# The integral has two parts. The first is $g$ times the area under $\phi$ to the right of $-g/s$,
# which by symmetry is $g\,\Phi(g/s)$. In the second, $u\,\phi(u)$ is the derivative of $-\phi(u)$,
# so that part is $s\,\phi(g/s)$.
#
# When is the shortcut exact? The posterior after a label, averaged over the labels that may come,
# is the posterior that we have now. So the other rows' terms keep their expected values, as long as
# we change nothing in response to the label: neither the bar, nor any row's class. A label helps at
# other rows only by changing what we do there.
# [Theorem 1.4](theory/1_bayesian_design.ipynb#Theorem-1.4) says the same for the squared error: the
# gain of a label is the variance of the change that it makes to the fit.
#
# ## Sources
#
# The [reading list](../docs/reading.md) has the full references.
#
# - The five steps are Sung's. Nothing else in this lesson is in the two papers, and none of its
#   rules is new. Expected improvement became known through Jones, Schonlau and Welch (1998). For
#   the knowledge gradient, see Frazier, Powell and Dayanik (2009). Bryan and others (2005) look for
#   a threshold with a rule similar to ours, the *straddle*. Snoek, Larochelle and Adams (2012)
#   divide the expected improvement by a cost.
# - Within a batch, the library picks one row at a time, and updates $C$ after each pick as if its
#   label were known. This is the *kriging believer* of Ginsbourger, Le Riche and Carraro (2010).
# - The experiments, the prices, and the bar at the 20th row are ours. For constraints, several
#   objectives at once or a continuous search space, use Ax or BayBE.
# - The concrete data are by Yeh (2006), as the R package modeldata ships them.
#
# The course began by asking which measurement to make. The answer depends on what you want to know:
# a whole function, a mean, or the best row. The last two lessons return to the linear model, and
# place its methods in their wider field.
#
# Next: [17. Optimal design](17_optimal_design.ipynb)
