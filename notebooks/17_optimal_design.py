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
# # 17. Optimal design
#
# **What is the best that any design could do?**
#
# So far we have raced our methods against each other. That names a winner, but not how much is left
# to win. Here are three ways to choose 50 of the 1,000 rows of lesson 8's toy pool, for a parabola.
# Each is scored by $J_O$, the variance of an unweighted fit when the noise has variance 1.

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np

from palice_lab import Polynomial, baselines, criteria, optimal, pool, studies
from palice_lab.studies.datasets import abalone
from palice_lab.teaching import Slider, check, explore, method_style, show
from palice_lab.teaching.style import BLACK, BLUE, GREY, RED

basis = Polynomial(2)
x_pool = np.random.default_rng(1).normal(0.2, 0.4, size=1000)
methods = {"Passive": pool.passive, "P-CV_O": pool.cv_o, "EISD": pool.eisd}
chosen = {name: method(x_pool, basis, 50, rng=0).x for name, method in methods.items()}
for name, x in chosen.items():
    print(f"{name:8} J_O = {criteria.j_o(x_pool, basis, x):.4f}")

# %%
fig, ax = plt.subplots(figsize=(7.5, 2.4), layout="constrained")
ax.plot(x_pool, np.zeros(1000), "|", color="0.7")
for height, (name, x) in enumerate(chosen.items(), start=1):
    ax.plot(x, np.full(50, height), linestyle="none", alpha=0.6, **method_style(name))
ax.set_yticks(range(4), labels=["the pool", *chosen])
ax.set(xlabel="$x$", ylim=(3.5, -0.5))
show(fig, "Passive rows follow the pool. P-CV_O's spread. EISD's are in the tails and center.")

# %% [markdown]
# The greedy EISD rule of lesson 3 wins, with half of Passive's $J_O$. Could other rows halve it
# again? There are about $10^{85}$ ways to choose 50 rows of 1,000, so we cannot try them all. Yet
# one pass over the pool can answer the question, with a proof. The tool comes from the classical
# theory of **optimal design**.
#
# In this lesson, of about 45 minutes, you will:
#
# 1. turn the choice of rows into a smooth problem, and see what marks its optimum;
# 2. compute a variance that no design can beat, and hold our methods against it;
# 3. plan for noise that is unequal, and see what an optimal design loses when the model is wrong.
#
# It needs the lessons up to 8, and no other elective. The [glossary](../docs/glossary.md) has the
# course's terms and symbols, should one slip your mind.
#
# ## A design as a measure
#
# Until the last section, we assume that the model is right. The least-squares coefficients then
# have the covariance $\sigma^2 (X^\top X)^{-1}$. The matrix $X^\top X$ is a sum with one term for
# each label. So if row $j$ of the pool gets $w_j$ labels, it is
#
# $$M = \sum_j w_j \, \varphi(x_j) \, \varphi(x_j)^\top, \qquad \sum_j w_j = n .$$
#
# With $\sigma = 1$, $M$ is the **information matrix** of lesson 2. And
# $J_O = \mathrm{tr}(U M^{-1})$, where $U$ is the mean of $\varphi \varphi^\top$ over the pool. We
# call $w_j$ the **mass** of the row. It counts labels, and is not an importance weight.
#
# Now comes the step that makes the problem easy. Nothing in the formula needs whole numbers, so
# **let the masses be fractions**. A design is then a way to spread $n$ over the inputs, which
# mathematicians call a measure. It is known as an **approximate design**, and one with whole
# numbers as an **exact design**. Every exact design is also an approximate one, so none can beat
# the best approximate design.
#
# For now, a row may be measured many times. We start with a small case: a parabola on 41 evenly
# spaced points, with 12 labels.

# %%
grid = np.linspace(-1, 1, 41)
features = basis(grid)
U = features.T @ features / len(grid)


def covariance_of(mass):
    """M⁻¹: the covariance of the coefficients, when the noise has variance 1."""
    return np.linalg.inv((features.T * mass) @ features)


even = np.full(41, 12 / 41)
print(f"12 labels, spread evenly: J_O = {np.trace(U @ covariance_of(even)):.3f}")

# %% [markdown]
# ## Best in which sense?
#
# $M^{-1}$ is a matrix, and to rank designs we need one number. We call it a **loss**. The usual
# choices are named by letters, and you met I and D in lesson 3. (This G is not the generalization
# error.)
#
# | Criterion | The loss | In words |
# |:--|:--|:--|
# | I | $\mathrm{tr}(U M^{-1})$ | the mean variance of a prediction: our $J_O$ |
# | G | the largest $\varphi(x)^\top M^{-1} \varphi(x)$ | the worst variance of a prediction |
# | A | $\mathrm{tr}(M^{-1})$ | the sum of the coefficients' variances |
# | D | $\det(M^{-1})^{1/t}$ | the size of the region of plausible values for the $t$ coefficients |
#
# I and G are about predictions. A and D are about coefficients, and A makes sense only if those
# have the same unit. Let us compare them on designs with three points. A share of the labels goes
# to the center, and the two ends split the rest.


# %%
def three_points(center_share):
    mass = np.zeros(41)
    mass[20] = 12 * center_share
    mass[[0, 40]] = 12 * (1 - center_share) / 2
    return mass


def variance_of_predictions(mass):
    return np.sum((features @ covariance_of(mass)) * features, axis=1)


# %% [markdown]
# **Predict, then drag.** With few labels at the center, the variance has a hump there. Which share
# makes the highest point of the curve lowest? Does the same share give the lowest mean?


# %%
def draw_variance(center_share):
    variance = variance_of_predictions(three_points(center_share))
    fig, ax = plt.subplots(figsize=(7, 3.2))
    fig.subplots_adjust(left=0.1, right=0.98, bottom=0.15, top=0.9)
    ax.plot(grid, variance, color=BLUE)
    ax.plot(grid[::20], variance[::20], "o", color=BLUE)
    ax.axhline(variance.max(), color=RED, linestyle="--", label=f"worst (G): {variance.max():.3f}")
    ax.axhline(
        variance.mean(), color=BLACK, linestyle=":", label=f"mean (I): {variance.mean():.3f}"
    )
    ax.set(xlabel="$x$", ylabel="variance of the prediction", ylim=(0, 0.85))
    ax.set_title(f"{12 * center_share:.1f} of the 12 labels at the center")
    ax.legend(loc="upper center", ncols=2)
    return fig


explore(
    draw_variance,
    "The variance of the prediction along x, with its mean and its maximum. With two labels of "
    "twelve at the center, it has a hump there.",
    center_share=Slider(np.arange(4, 19) / 24, start=4 / 24, label="center's share"),
)

# %%
print("labels at the center      I      G      A      D")
for labels in range(2, 9):
    mass = three_points(labels / 12)
    covariance = covariance_of(mass)
    variance = variance_of_predictions(mass)
    a_loss = np.trace(covariance)
    d_loss = np.linalg.det(covariance) ** (1 / 3)
    print(f"{labels:20} {variance.mean():6.3f} {variance.max():6.3f} {a_loss:6.3f} {d_loss:6.3f}")

# %% [markdown]
# The criteria disagree. The worst variance is least with 4 labels at each point. The mean is least
# with 6 at the center, since the center's labels serve the inputs on both sides of it. A agrees
# with I here, which is luck. D agrees with G, and we shall see that this is no luck.
#
# ## The equivalence theorem
#
# We tried only three points. Might a design on other points be better? Ask how fast the loss would
# fall if we added a little mass at $x$. For the I-criterion, lesson 3's gain has the answer. With
# the covariance $\Sigma = M^{-1}$, one more label at $x$ lowers $J_O$ by
#
# $$\frac{\varphi^\top M^{-1} U M^{-1} \varphi}{\sigma^2 + \varphi^\top M^{-1} \varphi} ,$$
#
# where $\sigma^2$ is that label's noise variance. A small mass $\varepsilon$ acts as one label with
# $\sigma^2 = 1/\varepsilon$, which is so large that it is nearly the whole denominator. So $J_O$
# falls by about $\varepsilon$ times the numerator, and the numerator is the rate that we want. We
# multiply it by $n / J_O$, and call the result the **sensitivity**:
#
# $$s(x) = n \; \frac{\varphi(x)^\top M^{-1} U M^{-1} \varphi(x)}{\mathrm{tr}(U M^{-1})} .$$
#
# The factor is chosen so that the design's own labels have a mean sensitivity of exactly 1
# ([Lemma 5.1](theory/5_optimal_design.ipynb#Lemma-5.1), which writes $d$ for $s/n$). Where $s$ is
# above 1, a label is worth more than our average one.
#
# ### Exercise 1: the sensitivity
#
# Compute $s$ for every row. The pool is also where we want to predict, so $U$ is the mean of
# $\varphi \varphi^\top$ over it.


# %%
def my_sensitivity(features, mass):
    """features has shape (N, t), and mass (N,). Return shape (N,)."""
    ...


check("design_sensitivity", my_sensitivity)

# %% [markdown]
# <details><summary>Hint</summary>
#
# Build $U$, $M^{-1}$ and $n$ from the two arguments. The rows of `features @ covariance` are the
# vectors $M^{-1} \varphi$. As a test, `mass @ s` must be $n$.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_sensitivity(features, mass):
#     moment = features.T @ features / len(features)
#     covariance = np.linalg.inv((features.T * mass) @ features)
#     pulled = features @ covariance
#     rates = np.sum((pulled @ moment) * pulled, axis=1)
#     return mass.sum() * rates / np.trace(moment @ covariance)
# ```
#
# </details>
#
# This suggests an algorithm: move mass to where $s$ is high. We multiply each mass by $\sqrt s$,
# scale the total back to 12, and repeat. (The square root keeps the steps from overshooting.)
#
# The code finds $s$ from its meaning: it adds a tiny mass to each row in turn, and sees how far
# $J_O$ falls. Your formula should agree, so try `my_sensitivity(features, even)` against
# `history[0][1]`.

# %%
terms = np.array([np.outer(phi, phi) for phi in features])  # what one label at each row adds to M
tiny = 1e-6

history = []
mass = even
for _ in range(1001):
    information = np.tensordot(mass, terms, axes=1)
    j_o = np.trace(U @ np.linalg.inv(information))
    nudged = np.linalg.inv(information + tiny * terms)  # one covariance for each row
    falls = j_o - np.trace(U @ nudged, axis1=1, axis2=2)
    sensitivity = 12 * (falls / tiny) / j_o
    history.append((mass, sensitivity, j_o))
    mass = mass * np.sqrt(sensitivity)
    mass = 12 * mass / mass.sum()

# %% [markdown]
# **Predict, then drag.** At the start the sensitivity is far above 1 at the ends. When no move
# helps any more, what will the curve look like? Will it be flat?


# %%
def draw_steps(n_steps):
    mass, sensitivity, j_o = history[n_steps]
    fig, (top, bottom) = plt.subplots(2, figsize=(7, 4.2), sharex=True)
    fig.subplots_adjust(left=0.1, right=0.98, bottom=0.11, top=0.92, hspace=0.1)
    top.plot(grid, sensitivity, color=BLACK)
    top.axhline(1, color=GREY, linestyle=":")
    top.set(ylabel="sensitivity $s$", ylim=(0.5, max(1.15, 1.05 * sensitivity.max())))
    top.set_title(f"step {n_steps}: $J_O$ = {j_o:.4f}, largest $s$ = {sensitivity.max():.3f}")
    bottom.bar(grid, mass, width=0.04, color=BLUE)
    bottom.set(xlabel="$x$", ylabel="mass", ylim=(0, max(1, 1.05 * mass.max())))
    return fig


explore(
    draw_steps,
    "The sensitivity above the masses. With even masses, it is highest at the two ends.",
    n_steps=Slider([0, 1, 2, 5, 10, 20, 50, 100, 300, 1000], start=0, label="steps"),
)

# %%
show(
    draw_steps(1000),
    "After 1,000 steps, the mass is at the two ends and the center. The sensitivity touches 1 "
    "there, and is below 1 in between.",
)

# %% [markdown]
# The mass gathers at the ends and the center, whose neighbors are slowly giving up the last of
# theirs. The curve is not flat. **It touches 1 where the mass gathers, and is nowhere higher**, but
# for a last 0.001 that more steps would remove. That must be so at an optimum. If $s$ were above 1
# anywhere, moving mass there would help. And if it is nowhere above 1, while its mean over the
# design is 1, then it equals 1 wherever the design has mass.
#
# Could a design pass this test, and still lose to a very different one? No, because the loss is a
# **convex** function of the masses: a mixture of two designs is never worse than the same mixture
# of their losses ([Theorem 5.3](theory/5_optimal_design.ipynb#Theorem-5.3)). If a better design
# existed anywhere, even a small step toward it would help. So a design is optimal *if and only if*
# its sensitivity is nowhere above 1. This is the **equivalence theorem**
# ([Theorem 5.5](theory/5_optimal_design.ipynb#Theorem-5.5)).
#
# Better still, a design that is not optimal tells us how much it can be missing. For any masses
# that determine the model ([Theorem 5.4](theory/5_optimal_design.ipynb#Theorem-5.4)),
#
# $$\text{the best possible } J_O \; \ge \; \frac{J_O}{\max_x s(x)} .$$
#
# Such a bound is called a **certificate**, since anyone can check it without repeating the search.
# Watch it close in from below, as the loss comes down from above.

# %%
for n_steps in [0, 2, 10, 100, 1000]:
    _, sensitivity, j_o = history[n_steps]
    print(f"step {n_steps:4}: the best J_O is between {j_o / sensitivity.max():.4f} and {j_o:.4f}")

# %% [markdown]
# The library has a quicker search, which stops when the two are within one part in a million.

# %%
print(optimal.design(grid, basis, 12, criterion="I", repeats=True))

# %% [markdown]
# ### Why D and G agree
#
# A and D have sensitivities of their own, and the same theorem. That of D is the variance of the
# prediction at $x$, times $n/t$. So a design is D-optimal just when no prediction has a variance
# above $t/n$. No design can keep them all below that, since its own labels have a mean sensitivity
# of 1. So the D-optimal design is also G-optimal
# ([Theorem 5.6](theory/5_optimal_design.ipynb#Theorem-5.6)). Our table agrees: its least G is
# $3/12$. This was the first equivalence theorem, by Kiefer and Wolfowitz.
#
# You have seen it at work. Lesson 3's uncertainty sampling puts each label where the variance is
# largest, which is where the sensitivity of D is largest. It was an algorithm for D-optimal design
# all along. Here it is again for degree 9 on $[-5, 5]$, now with a flat prior, beside the library's
# answer.

# %%
wide = np.linspace(-5, 5, 201)
degree_9 = Polynomial(9)(wide / 5)
counts = np.zeros(201)
counts[::20] = 1  # a start that determines the model
for _ in range(2000):
    covariance = np.linalg.inv((degree_9.T * counts) @ degree_9)
    counts[np.argmax(np.sum((degree_9 @ covariance) * degree_9, axis=1))] += 1

d_optimal = optimal.design(wide, Polynomial(9), 1, criterion="D", repeats=True)
print("uncertainty sampling:", *(f"{x:5.2f}" for x in wide[counts / counts.sum() > 0.05]))
print("D-optimal:           ", *(f"{x:5.2f}" for x in wide[d_optimal.mass > 0.05]))

# %% [markdown]
# These are the places that get over 5% of the labels, and they are the same ten.
# [Theorem 5.9](theory/5_optimal_design.ipynb#Theorem-5.9) gives them for the whole interval, and
# our grid comes as near to those as it can.
#
# ## One label for each row
#
# In a pool, each row is measured at most once. That is a cap on the masses, $w_j \le 1$. The
# optimum can no longer pile its labels on three rows, and the certificate must change.
#
# ### Exercise 2: a certificate for a pool
#
# Take any design with the loss $J_O$ and the sensitivities $s$. The bound above came from this fact
# ([Lemma 5.2](theory/5_optimal_design.ipynb#Lemma-5.2)): a rival design has a loss of at least
# $J_O$, divided by the mean of $s$ over the *rival's* $n$ labels. With repeats, a rival can put all
# its labels where $s$ is largest.
#
# Now the rival must choose $n$ different rows. What lower bound on its loss does that fact give,
# whichever rows it chooses? Return the highest such bound.


# %%
def my_bound(j_o, sensitivity, n):
    """j_o is a number, sensitivity has shape (N,), and n is an integer. Return a number."""
    ...


check("capped_bound", my_bound)

# %% [markdown]
# <details><summary>Hint</summary>
#
# The bound must hold for every rival. Which $n$ rows make it weakest?
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_bound(j_o, sensitivity, n):
#     return j_o / np.sort(sensitivity)[-n:].mean()
# ```
#
# The most that a rival can do is to take the $n$ most sensitive rows. Dividing by the largest $s$
# alone would still be true, but weaker. With the cap, even the optimum can have rows with $s$ above
# 1: they deserve more labels, and cannot have them.
#
# </details>
#
# The cap is the library's default. We can now answer the question with which we began.

# %%
best = optimal.design(x_pool, basis, 50)
print(f"no 50 rows have a J_O below {best.bound:.4f}")
print(f"EISD's rows have            {criteria.j_o(x_pool, basis, chosen['EISD']):.4f}")

# %% [markdown]
# The two agree to the digits shown. On this pool, no search could do noticeably better than the
# greedy rule.
#
# From here on, *the bound* is this best one: the loss of the optimal approximate design. The bound
# divided by a design's own loss is that design's **efficiency**. Rows with an efficiency of 0.5
# have twice the variance that the bound allows. We compute it for each of our methods, on three
# pools: the toy, the abalone with a plane, and five uniform inputs with a quadratic. The last
# method, `baselines.i_optimal`, is the classical way to an exact design: it exchanges one row for
# another until no exchange helps.

# %%
table = abalone()
table = table[table["height"] < 1]  # without the mistyped shell, as in lesson 0
problems = {
    "toy": (x_pool, basis, 50),
    "abalone": (table.drop(columns=["sex", "rings"]).to_numpy(), Polynomial(1), 40),
    "5 inputs": (np.random.default_rng(0).uniform(size=(1000, 5)), basis, 42),
}
rivals = {
    "Passive": pool.passive,
    "P-ALICE": partial(pool.palice, inclusion="proportional"),  # as in lesson 8
    "P-CV_O": pool.cv_o,
    "EISD": pool.eisd,
    "exchange": partial(baselines.i_optimal, n_starts=1),
}

print(f"{'mean of 10 runs':30}", *(f"{name:>8}" for name in rivals))
for title, (x, model, n) in problems.items():
    yardstick = optimal.design(x, model, n)
    means = []
    for method in rivals.values():
        designs = [method(x, model, n, rng=seed) for seed in range(10)]
        means.append(np.mean([yardstick.efficiency(design.indices) for design in designs]))
    print(
        f"{title:9} t = {model(x).shape[1]:2}, n = {n}{'':6}", *(f"{mean:8.2f}" for mean in means)
    )

# %% [markdown]
# Methods that draw their rows at random stay short of the bound. With several inputs, they have
# over twice the variance that it allows. P-CV_O keeps the best of 21 draws, which is far from a
# search among all sets of rows. (P-ALICE's rows are judged here without their weights, which under
# equal noise would only add variance.)
#
# In the last line even the exchange falls short, and the table cannot say why. It may have stopped
# at rows that no single exchange improves, though better ones exist. Or no whole rows can reach the
# bound: with 42 labels for 21 coefficients, fractions of a label matter. So an efficiency is a
# guarantee, and the rows may be nearer to the best *exact* design than it says. As $n$ grows, the
# best exact design approaches the bound
# ([Theorem 5.10](theory/5_optimal_design.ipynb#Theorem-5.10)).
#
# ## Noise that is known to be unequal
#
# Suppose that an instrument is precise on one half of its range, and poor on the other, and that we
# know its standard deviation $\sigma(x)$. Divide each label and its features by $\sigma(x)$, and
# the noise is equal again. That is a fit with the weights $1/\sigma^2$, the best one for a right
# model ([Theorem 2.4](theory/2_misspecification.ipynb#Theorem-2.4)). Its information matrix is
#
# $$M = \sum_j w_j \, \frac{\varphi(x_j) \, \varphi(x_j)^\top}{\sigma(x_j)^2} ,$$
#
# and all that we have learned carries over
# ([Proposition 5.11](theory/5_optimal_design.ipynb#Proposition-5.11)).
#
# **Predict, then drag.** We choose 40 of 400 rows. The noise is 1 on the right half, and you can
# lower it on the left. Will the labels move to the left, where they are good, or to the right,
# where they are needed? (Each bar holds 20 rows, so the cap lets it have at most 20 labels.)

# %%
line = np.linspace(-1, 1, 400)


def noise_with(left_std):
    return np.where(line < 0, left_std, 1.0)


# %%
def draw_noise(left_std):
    mass = optimal.design(line, basis, 40, noise=noise_with(left_std)).mass
    fig, ax = plt.subplots(figsize=(7, 2.8))
    fig.subplots_adjust(left=0.09, right=0.98, bottom=0.18, top=0.88)
    ax.axvspan(0, 1.03, color="0.92")
    ax.hist(line, bins=np.linspace(-1, 1, 21), weights=mass, color=BLUE, rwidth=0.9)
    ax.text(-0.5, 21, f"σ = {left_std:g}", horizontalalignment="center")
    ax.text(0.5, 21, "σ = 1", horizontalalignment="center")
    ax.set(xlabel="$x$", ylabel="labels", xlim=(-1.03, 1.03), ylim=(0, 24))
    ax.set_title(f"{mass[line > 0].sum():.0f} of the 40 labels on the right half")
    return fig


explore(
    draw_noise,
    "The optimal labels along x. With equal noise they lie at the two ends and the center.",
    left_std=Slider([1, 0.7, 0.5, 0.3, 0.2, 0.15, 0.1, 0.05], start=1, label="σ on the left"),
)

# %%
print("σ on the left   left half   0 to 0.5   0.5 to 1")
for left_std in [1, 0.5, 0.3, 0.2, 0.1, 0.05]:
    mass = optimal.design(line, basis, 40, noise=noise_with(left_std)).mass
    left, center, end = np.histogram(line, bins=[-1, 0, 0.5, 1], weights=mass)[0]
    print(f"{left_std:13} {left:11.0f} {center:10.0f} {end:10.0f}")

# %% [markdown]
# Both, in turn. At first the center's labels step across to the quiet side. Then the left needs
# ever fewer labels to be known well, and those that it saves go to the right end. At
# $\sigma = 0.1$, 27 of the 40 are there. But at 0.05 the design changes its mind. The left is now
# so precise that it pays to fix the parabola there, and to extrapolate. No rule of thumb would have
# found all three answers.
#
# The greedy rule takes the argument `noise` too, and its design then carries the weights
# $1/\sigma^2$. We compare the variance of three plans, with $\sigma = 0.1$ on the left.

# %%
noise = noise_with(0.1)
line_features = basis(line)


def variance_of_fit(rows, weights):
    weighted = line_features[rows].T * weights
    learn = np.linalg.solve(weighted @ line_features[rows], weighted)
    return np.mean((line_features @ learn) ** 2 @ noise[rows] ** 2)


blind = pool.eisd(line, basis, 40, rng=0).indices
aware = pool.eisd(line, basis, 40, noise=noise, rng=0)
variances = {
    "the noise is ignored": variance_of_fit(blind, np.ones(40)),
    "it is used in the fit alone": variance_of_fit(blind, noise[blind] ** -2),
    "it is used in the rows and the fit": variance_of_fit(aware.indices, aware.weights),
    "the bound": optimal.design(line, basis, 40, noise=noise).bound,
}
for plan, variance in variances.items():
    print(f"1000 × variance, {plan + ':':36}{1000 * variance:5.1f}")

# %% [markdown]
# The weights nearly halve the variance, and choosing the rows for them more than halves it again.
# Once more the greedy rule is close to the bound. But these weights let the left half decide the
# fit, which is safe only if the same parabola holds on the right.
#
# ## When the model is wrong
#
# All our criteria count variance, and nothing else. Let us give the truth lesson 4's cubic part, of
# size $\delta$, and compute the whole error above $\delta^2$. As in lesson 8, one run at
# $\delta = 1$ serves for every $\delta$. We need whole rows, so EISD stands in for the optimal
# design. Its efficiency on our toy pool shows that this is fair at every budget.

# %%
contest = {name: rivals[name] for name in ["Passive", "P-ALICE", "EISD"]}
budgets = [10, 20, 50, 100, 200]
for n in budgets:
    rows = pool.eisd(x_pool, basis, n, rng=0).indices
    print(f"n = {n:3}: EISD has the efficiency {optimal.efficiency(x_pool, basis, rows):.2f}")

# %%
results = studies.run(studies.toy(delta=1), contest, budgets, n_trials=60, seed=0, progress=False)
means = results.groupby(["method", "n_train"], observed=True)[["variance", "squared_bias"]].mean()


def excess_error(name, delta):
    """B + V at each budget."""
    return (means.loc[name, "variance"] + delta**2 * means.loc[name, "squared_bias"]).to_numpy()


# %% [markdown]
# **Predict, then drag.** At $\delta = 0$ the optimal design wins at every budget, as it must. The
# noise has $\sigma = 0.3$. How large a $\delta$ costs it the lead? Can it fall behind rows that are
# chosen at random?


# %%
def draw_errors(delta):
    fig, ax = plt.subplots(figsize=(7, 3.4))
    fig.subplots_adjust(left=0.11, right=0.98, bottom=0.15, top=0.97)
    for name in contest:
        ax.plot(budgets, 1000 * excess_error(name, delta), **method_style(name))
    ax.set(xscale="log", yscale="log", ylim=(0.5, 500))
    ax.set(xlabel="number of labels", ylabel="1000 × error above δ²")
    ax.set_xticks(budgets, labels=budgets)
    ax.set_xticks([], minor=True)
    ax.legend(loc="lower left")
    return fig


explore(
    draw_errors,
    "The error of three methods against the budget. At δ = 0 all fall, and EISD is lowest.",
    delta=Slider([0, 0.01, 0.02, 0.03, 0.04, 0.06, 0.1, 0.15], start=0, label="misspecification δ"),
)

# %%
for delta in [0, 0.04, 0.1]:
    print(f"{f'δ = {delta}, n =':16}", *(f"{n:6}" for n in budgets))
    for name in contest:
        print(f"  {name:14}", *(f"{1000 * error:6.1f}" for error in excess_error(name, delta)))

difference = means.loc["EISD"] - means.loc["P-ALICE"]
break_even = np.sqrt(-difference["variance"] / difference["squared_bias"])
print("\nEISD ties with P-ALICE at δ =", *(f"{delta:.3f}" for delta in break_even))

# %% [markdown]
# The optimal design loses its lead at a $\delta$ of about 0.02, or 0.03 with only ten labels. That
# is a tenth of the noise, or less. At $\delta = 0.04$ it is behind P-ALICE at every budget, and
# from 50 labels on it is behind Passive too. At $\delta = 0.1$ and 50 labels, it has over four
# times Passive's error. It puts labels in the far tails, which is just where the cubic is largest,
# and it has no weights to undo that.
#
# Its error does fall with the budget. The bias shrinks only because the cap forces further labels
# inward, to more ordinary rows. With repeats they would go to the same places, and the bias would
# stay.
#
# ### Exercise 3: what does trust cost?
#
# Skip this one if time is short.
#
# The bias of a design needs no simulation, since a least-squares fit is linear in the labels. Its
# mean is the fit to labels without noise. You are given the truth at every row of a pool, and the
# masses of a design. Return the squared bias: the mean over the pool of the squared distance
# between the design's mean fit and the best fit to the whole pool.


# %%
def my_design_bias(features, truth, mass):
    """features has shape (N, t), and truth and mass (N,). Return a number."""
    ...


check("design_bias", my_design_bias)

# %% [markdown]
# <details><summary>Hint</summary>
#
# A row with $w$ labels enters the sum of squares $w$ times. The whole pool is the design with equal
# masses.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_design_bias(features, truth, mass):
#     weighted = features.T * mass
#     mean_fit = np.linalg.solve(weighted @ features, weighted @ truth)
#     best_fit = np.linalg.solve(features.T @ features, features.T @ truth)
#     return np.mean((features @ (mean_fit - best_fit)) ** 2)
# ```
#
# Double every mass, and the answer stays the same. Twice the labels at the same places halve the
# variance, and do nothing to the bias. Try `my_design_bias(features, grid**3, three_points(0.5))`,
# and then `even` for the masses. The even design has more variance, and no bias at all.
#
# </details>
#
# So use an optimal design when you have good reason to trust the model, as with a known physical
# law. Otherwise use it as a yardstick: it tells you how much variance you are paying for
# protection.
#
# ## Summary
#
# - Once a row may get a fraction of a label, choosing a design is a convex problem. The criteria I,
#   G, A and D say in which sense it is to be best.
# - With repeats, a design is optimal just when its sensitivity is nowhere above 1. Any design's
#   sensitivities give a loss that no other can beat, with the cap too.
# - On our pools, greedy EISD is near that bound. Known noise changes both the rows and the fit.
# - The bound is about variance. If the model is wrong, an optimal design has a bias that more
#   labels at the same places do not remove.

# %% [markdown]
# ## Questions
#
# Settle on an answer first, and then open it to see why it is right or wrong.

# %% [markdown] tags=["question"]
# **A design that may repeat rows has a J_O of 0.30, and its largest sensitivity is 1.5. What do we
# know about the best design with the same budget?**
#
# <details><summary>A. Its loss is exactly 0.20.</summary>
#
# ✗ The certificate is only a bound. It says that no design is below 0.20, and not that any design
# reaches it.
#
# </details>
#
# <details><summary>B. Its loss is at least 0.20, and below 0.30.</summary>
#
# ✓ No design is below 0.30 / 1.5. And since the sensitivity exceeds 1 somewhere, moving a little
# mass there would lower the loss.
#
# </details>
#
# <details><summary>C. Nothing, until a search has found that design.</summary>
#
# ✗ The loss is convex, so the sensitivities of any one design bound the loss of all others.
#
# </details>

# %% [markdown] tags=["question"]
# **Thirty rows of a pool have an I-efficiency of 0.9, for a model with 20 coefficients. What
# follows?**
#
# <details><summary>A. Some other 30 rows have a tenth less variance.</summary>
#
# ✗ The bound belongs to a design with fractions of labels. With so few labels for each coefficient,
# whole rows may be unable to reach it.
#
# </details>
#
# <details><summary>B. Their test error is within a tenth of the least possible.</summary>
#
# ✗ Efficiency counts variance alone. If the model is misspecified, other rows and weights may have
# a far smaller error.
#
# </details>
#
# <details><summary>C. No other 30 rows save more than a tenth of the variance.</summary>
#
# ✓ The bound is 0.9 of their variance, and it holds for every choice of rows.
#
# </details>

# %% [markdown] tags=["question"]
# **To fit a straight line on an interval, the optimal design puts half of the labels at each end.
# What is the danger?**
#
# <details><summary>A. The fit is poor between the ends, even if the truth is a line.</summary>
#
# ✗ If the truth is a line, the variance is lowest in the middle, and no design has a lower maximum.
#
# </details>
#
# <details><summary>B. The noise at the ends cannot be estimated.</summary>
#
# ✗ Repeated labels at one input are the best way to estimate the noise there.
#
# </details>
#
# <details><summary>C. Repeated labels add no information.</summary>
#
# ✗ Each has its own noise, so their mean grows more precise with every repeat.
#
# </details>
#
# <details><summary>D. A curved truth biases the fit, and the labels cannot show it.</summary>
#
# ✓ A line passes through the mean labels at any two inputs, so the fit always looks right. It takes
# labels in between to see a curve.
#
# </details>

# %% [markdown]
# ## The theory
#
# [Chapter 5](theory/5_optimal_design.ipynb) proves what this lesson shows, with and without the
# cap. It also shows that an optimum never needs more than $t(t + 1)/2$ fractional masses
# ([Theorem 5.7](theory/5_optimal_design.ipynb#Theorem-5.7)), and derives the designs of the
# textbooks.
#
# ## Sources
#
# The [reading list](../docs/reading.md) has the full references.
#
# Nothing in this lesson is from our two papers, and none of its ideas is new. The equivalence
# theorem is from Kiefer and Wolfowitz (1960), and the exchange from Fedorov (1972). The algorithm
# that multiplies the masses is from Silvey, Titterington and Torsney (1978). Box and Draper (1959)
# showed how bias can outweigh variance in the choice of a design. Atkinson, Donev and Tobias (2007)
# is a good first book, and Pukelsheim (1993) has the full theory. The experiments and all the
# numbers here are ours. Lesson 0 credits the data.
#
# An optimal design gives a guarantee if the model is right. Is there a way to choose rows that
# gives one whatever the truth?
#
# Next: [18. Leverage sampling](18_leverage_sampling.ipynb)
