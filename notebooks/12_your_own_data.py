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
# # 12. Your own data
#
# **You have a spreadsheet of candidates and money for 80 measurements. What do you do on Monday,
# and what do you do when the results come back?**
#
# So far the pool was a clean array, and the labels arrived in the next line of code. A real table
# has IDs, words and typing errors, and the measuring takes weeks. The library can do the
# bookkeeping, but some decisions are yours. In about 45 minutes you will learn to decide:
#
# 1. whether a table is ready for planning, and how many labels to buy;
# 2. how far to trust the predictions;
# 3. when to stop measuring.
#
# The [glossary](../docs/glossary.md) has the course's terms and symbols, should one slip your mind.
#
# Part 1 goes from a table to a plan, and from the labels to predictions. It rehearses with the
# abalone of [lesson 0](00_start_here.ipynb), whose label is the number of rings in the shell. Apart
# from one exercise, its code is bookkeeping, so read the outputs and pass over the code. Part 2
# tests the reasons behind the decisions.
#
# Go through the lesson once with abalone. Then, **to use your own table, open the notebook and
# change only its second code cell.** That cell calls the label the *outcome*, and an input column a
# *feature*. Part 2 always uses abalone.
#
# We plan with robust EISD of [lesson 11](11_beyond_the_papers.ipynb), which spreads its rows and
# fits a plane.

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display

from palice_lab import Polynomial, least_squares, tables
from palice_lab.studies import datasets
from palice_lab.teaching import Slider, check, explore, show
from palice_lab.teaching.style import BLACK, GREEN, RED
from palice_lab.teaching.table_plots import plot_fit, plot_gain, plot_residuals

as_typed = datasets.abalone()
as_typed.insert(0, "tag", [f"{number:04}" for number in range(1, len(as_typed) + 1)])
abalone = as_typed[as_typed["height"] < 1]  # without one mistyped shell: see Part 2
scratch = tempfile.TemporaryDirectory()  # only for the rehearsal with abalone

# %%
table = abalone  # yours: "candidates.xlsx", "candidates.csv", or a DataFrame
id_column = "tag"  # None numbers the rows from 1
outcome = "rings"  # the table's column of labels: full, partly filled or empty. None if it has none
method = "robust_eisd"  # or "kernel_eisd" of lesson 13, which mostly predicts better
budget = 80  # of the first batch
further = []  # the budgets of later batches: [40] asks for a second, and [40, 20] for a third
folder = "my-plan"  # where your plan and its sheets are kept

# Leave the rest alone, unless a message asks for one. The manual's "Your own table" explains them.
fill_gaps = False  # True keeps the rows that lack a feature
drop_incomplete = False  # True skips them
accept_edits = False  # True uses the features that you corrected in a sheet
options = {}  # any other of tables.plan, such as {"exclude": ["price"], "log": ["dose"]}
labels = None  # a filled sheet under another name. Its labels add to those that are in
# For a file that needs options, `table` or `labels` may be tables.read("my.csv", missing=[-9999]).

# %% [markdown]
# ## Part 1: from a table to predictions
#
# ### Is the table ready?
#
# The next cell makes the plan with `tables.plan`, or goes on with one that your folder already
# holds. If the outcome's column is full, as for abalone, there is nothing to measure. We then
# *rehearse* in a scratch folder, and hide that column from the model.

# %%
plan = None  # so that after an error here, no later cell uses the plan of an earlier run
fit = None
home = Path(folder)
candidates = tables.read(table)
has_plan = (home / "plan.json").exists()

is_rehearsal = False
if outcome:
    outcome_column = candidates.find(outcome, "Set `outcome` to one of these, or to None.")
    cells = candidates.cells[outcome_column]
    n_empty = sum(candidates.lacks_value(cell) for cell in cells)
    is_full = n_empty < min(budget, 0.1 * len(cells))
    is_rehearsal = is_full and (table is abalone or not has_plan)

gap_options = {"fill_gaps": fill_gaps, "drop_incomplete": drop_incomplete}
sheet_options = {"labels": labels, "accept_edits": accept_edits, "allow_missing": True}
settings = {"id": id_column, "method": method, "measured": outcome, "rng": 0}
settings.update(gap_options)
settings.update(options)

if is_rehearsal:
    home = Path(tempfile.mkdtemp(dir=scratch.name))
    settings["measured"] = None
    settings["exclude"] = [outcome, *options.get("exclude", [])]
    plan = tables.plan(candidates, budget, **settings)
elif has_plan:
    print(f"We go on with the plan in {home.resolve()}, and take in your table as it is now.")
    print("To start again with another budget, table, method or options, set another `folder`.")
    # A batch of no rows only reads the table again.
    empty_batch = {"budget": 0, "table": candidates, **gap_options, **sheet_options}
    if outcome:  # this also stores the table's labels in the folder
        plan = tables.next_batch(home, **empty_batch)
    else:
        plan = tables.top_up(tables.load(home), **empty_batch)
else:
    plan = tables.plan(candidates, budget, **settings)
plan

# %% [markdown]
# This is the plan's summary. The next section explains its *expected gain*, but first check the
# lines on the columns. A mistake in the table is free to mend today, but may waste the whole budget
# if you find it next month. Ask three questions.
#
# - **Will you know each column when you predict?** Leave out any column that is filled in only
#   after the measurement. With it the fit would look excellent, and be useless for unmeasured rows.
# - **Are the ranges possible?** A value far from all the others is an **outlier**, and the summary
#   warns of the worst. It may be real, or a typing error, and only you can tell. We have left one
#   out of the abalone, and Part 2 shows why.
# - **Is each column used as you meant?** A column of words is read as categories. Numbers that only
#   name a batch or a site should be categories too.
#
# Why not code the categories F, M and I (for infant) as 0, 1 and 2? That would claim that one lies
# halfway between the others. So each gets a basis function of its own, which is 1 in its rows and 0
# elsewhere. This is called an **indicator**, or dummy variable. All the indicators add up to the
# constant function, which the model has already, so we leave out the first. Each coefficient is
# then an *offset*: a difference from the first category.
#
# #### Exercise 1: from categories to basis functions
#
# The categories are numbered 0, 1, 2, and so on. Return an indicator column for each but the first.


# %%
def my_category_columns(codes, n_categories):
    """codes has shape (N,). Return shape (N, n_categories - 1)."""
    ...


check("category_columns", my_category_columns)

# %% [markdown]
# <details><summary>Hint</summary>
#
# `codes[:, None]` is a column. Compare it with a row of category numbers, and NumPy will compare
# every pair.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_category_columns(codes, n_categories):
#     categories = np.arange(1, n_categories)
#     return (codes[:, None] == categories).astype(float)
# ```
#
# </details>
#
# ### How many labels?
#
# Before we spend anything, we can ask what other budgets would buy. The variance of a least-squares
# fit depends on where we measure, and not on the labels. So we can compute it now, for half our
# budget up to twice our budget.

# %%
if plan:
    curve = tables.gain_curve(plan, rng=0)
    fig, ax = plt.subplots(figsize=(7, 3.4), layout="constrained")
    plot_gain(curve, ax)
    show(fig, "The variance of the fit against the budget, for planned rows and for random ones.")
    display(curve.round(2))

# %% [markdown]
# The vertical axis is the variance of the fit, averaged over the table, in units of the noise
# variance $\sigma^2$. That is the score $J_O$ of [lesson 7](07_cv_o.ipynb). It is exact for least
# squares. Robust EISD has another learner, so for us it is only a guide.
#
# Compare the two curves at the same height, to see what planning saves. For abalone, 80 planned
# rows have the variance 0.07, and it takes about 160 random ones to match that.
#
# But a lower variance is not the same as a much lower error. A new label has its own noise. So even
# if the model is right, the mean squared error with which we predict that label is
#
# $$\sigma^2 + \sigma^2 J_O = \sigma^2 (1 + J_O).$$
#
# No plan removes the 1. For abalone, going from 80 labels to 160 nearly halves $J_O$, but lowers
# $1 + J_O$ only from 1.07 to 1.04. **Once $J_O$ is well below 1, more labels buy little.** If you
# can, spend only a part of your money at first, and decide on the rest when you have seen the
# error.
#
# ### In which order?
#
# The next cell saves the plan, and writes the sheet `to_label.csv` for you to fill in. A sheet is
# never overwritten, so running the notebook again cannot erase your measurements.
#
# The file lists its rows in a random order, and you should measure them in that order. Suppose that
# you worked down a table that is sorted by dose, while your instrument slowly drifted. The drift
# would then look like an effect of the dose. A random order turns it into noise. This precaution is
# called **randomization**.

# %%
if plan and not plan.sheets:
    plan.save(home)
    plan = tables.load(home)
    where = "a scratch folder" if is_rehearsal else home.resolve()
    print(f"The sheet with {len(plan.to_label)} rows to measure is to_label.csv, in {where}")

# %% [markdown]
# With a table of your own, stop here and measure. Fill in the sheet's column `label` with a
# spreadsheet, or in JupyterLab with **Open With ▸ Editor**, and then run the notebook again. **On
# Binder, download the whole folder**, since everything there is erased when you leave.
#
# A row whose label is still empty is **pending**. If a measurement did not work, type `failed`. In
# a rehearsal, the next cell fills in the sheet from the hidden column, but leaves one row pending
# and marks one as failed.


# %%
def play_colleague(plan):
    """Fill in the newest sheet, from the column that we hid from the model."""
    sheet = plan.to_label
    sheet_ids = sheet.iloc[:, 0]
    answers = candidates.numbers(outcome_column)
    table_ids = candidates.texts(sheet_ids.name) if id_column else range(1, len(answers) + 1)
    answer_of = pd.Series(answers, index=table_ids)
    sheet["label"] = sheet_ids.map(answer_of).astype(object)
    if len(sheet) > 20:
        sheet.loc[sheet.index[:2], "label"] = ["failed", ""]
    sheet.to_csv(plan.sheets[-1], index=False)


if plan and is_rehearsal:
    play_colleague(plan)

# %% [markdown]
# ### How good is the fit?
#
# Weeks later, the labels are in. `tables.fit` reads every sheet in the folder, joins the labels to
# the table by their IDs, and predicts every row.

# %% tags=["nbval-ignore-output"]
if plan:
    try:
        fit = tables.fit(plan, **sheet_options)
    except ValueError as error:
        print("No fit yet.", error)
    else:
        written = fit.save(home)
        print("Wrote", " and ".join(path.name for path in written), "beside the sheet.")
        display(fit)

# %% [markdown]
# Start with the two lines that state an error. Both are *root* mean squares, so they are in the
# label's own units, which for abalone are rings. (Part 2 explains the *90% intervals*, and
# [lesson 15](15_how_much_on_average.ipynb) the *mean of all rows*.)
#
# We have no test labels, so where do these errors come from? The library splits the measured rows
# into ten groups, called *folds*, and predicts each group from a fit to the others. A row is then
# *held out* of the fit that predicts it. The root mean square of these held-out errors is the
# **cross-validated error**, 3.55 for abalone.
#
# That is the error at the *planned* rows, which are more extreme than most, and so harder to
# predict. This is the covariate shift of lesson 4. The next line, the *error over the table*,
# estimates the error on the table's rows as a whole, 2.56 for abalone. That is the figure to quote.
#
# *What matters* gives each column's **permutation importance**: its share in how far the
# predictions move when each column in turn is shuffled. Do not read those shares, or the
# coefficients, as causes. Of two columns that rise and fall together, either may take the credit.
#
# If measurements failed, ask why. If it was the largest samples that broke, the fit knows nothing
# about large samples.
#
# A single number can hide a lot, so look at the held-out errors too.

# %%
if fit:
    for outcome_fit in fit.outcomes.values():
        fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.4), layout="constrained")
        plot_fit(outcome_fit, left)
        plot_residuals(outcome_fit, right)
        show(fig, "Labels against held-out predictions, and errors against the same predictions.")
        held_out = outcome_fit.held_out
        misses = (held_out["label"] - held_out["prediction"]).abs()
        print("The largest miss is at", plan.to_label.columns[0], held_out.iloc[misses.argmax(), 0])

# %% [markdown]
# On the left, good predictions lie along the diagonal. On the right, the errors should form a level
# band around zero, and any other shape tells you something.
#
# - A *bend* means misspecification: the truth is not a plane.
# - A *funnel* means **heteroscedasticity**: the noise is larger in some rows than in others. The
#   abalone show one, since the age of a large shell is harder to tell.
# - A *lone point* is an outlier, so check its label and its row of the table. Ours, tag 1418, is
#   the shell with the height 0.515, the largest that is left. It is probably mistyped too, and it
#   inflates the cross-validated error.
#
# ### Another batch?
#
# The fit's line *a further batch* forecasts the error after as many labels again. For abalone it
# expects 2.52, against 2.56 now, which is hardly a gain. If your own forecast is worth the price,
# put a budget into `further` in the second code cell, and run the notebook again. You will get a
# new sheet in the same folder.
#
# You need not wait for pending rows. As [lesson 3](03_choosing_the_next_point.ipynb) showed, the
# variance that a measurement removes depends on where it is made, and not on what it finds. So the
# new batch can treat the pending rows as measured, and look elsewhere.

# %%
if plan:
    n_later_sheets = len(plan.sheets) - 1
    new_budgets = further[n_later_sheets:]
    if not new_budgets:
        print("No further batch is asked for.")
    for size in new_budgets:
        plan = tables.next_batch(
            home, size, table=candidates, rng=0, **gap_options, **sheet_options
        )
        print(f"Wrote {plan.sheets[-1].name}, with {len(plan.to_label)} rows to measure.")
        if is_rehearsal:
            play_colleague(plan)
            display(tables.fit(home))

# %% [markdown]
# ## Part 2: the reasons, tested on abalone
#
# ### What one outlier does
#
# We left out one shell. Can one row in 4,177 matter? Let us plan with the table as it was typed,
# and then fit a plane to the shells' measurements, with that row and without it.


# %%
def plan_shells(shells, n_train, seed=0):
    return tables.plan(shells, n_train, id="tag", exclude=["rings"], method="robust_eisd", rng=seed)


careless_plan = plan_shells(as_typed, 80)
print(*careless_plan.warnings)
print("the plan chose it:", careless_plan.to_label["height"].astype(float).max() > 1)

for name, shells in {"with it": as_typed, "without it": abalone}.items():
    measurements = shells.drop(columns=["tag", "sex", "rings"])
    plane = least_squares.fit(measurements, shells["rings"], Polynomial(1))
    slopes = pd.Series(plane.coefficients[1:], index=measurements.columns)
    print(f"{name:10}  the coefficient of height is {slopes['height']:.0f}")

# %% [markdown]
# A height of 1.13 is more than any shell's length, and surely a typing error. That one row about
# halves a coefficient, even among thousands of sound rows. It has a huge leverage, so the plane
# tilts to pass near it. And leverage is just what a plan looks for. A random sample of 80 would
# hold this row about once in 50 times, but the plan picks it on purpose. **Active learning seeks
# out your typing errors**, so mend the table before you plan.
#
# ### How far can I trust a prediction?
#
# The file `predictions.csv` gives each row a 90% **prediction interval**, from `lower` to `upper`:
# nine new labels in ten should fall inside. We could get one from a formula, by assuming a right
# model and Gaussian noise. But the held-out errors offer a way that assumes neither.
#
# Suppose that we have 19 held-out errors, and that a new row's error is just one more of the same
# kind. Sort all 20 by their absolute size. The new one is equally likely to take any of the 20
# places. So in 18 cases of 20 it takes one of the first 18 places, and is then no larger than the
# 18th smallest of our 19. The prediction, plus or minus that error, is a 90% interval.
#
# With $n$ errors, the same argument leads to the $k$-th smallest, where
#
# $$k = \lceil 0.9\,(n + 1) \rceil ,$$
#
# and the brackets mean rounding up. This method is called **conformal prediction**.
#
# #### Exercise 2: an interval from held-out errors
#
# Return the *half-width* of the 90% interval: the number that we add to the prediction, and
# subtract from it. You may assume at least 9 errors, so that $k \le n$.


# %%
def my_half_width(errors):
    """errors has shape (n,), with both signs. Return one number."""
    ...


check("half_width", my_half_width)

# %% [markdown]
# <details><summary>Hint</summary>
#
# You need `np.abs`, `np.sort` and `np.ceil`. The smallest value is at position 0.
#
# </details>
#
# <details><summary>Solution</summary>
#
# ```python
# def my_half_width(errors):
#     k = int(np.ceil(0.9 * (len(errors) + 1)))
#     return np.sort(np.abs(errors))[k - 1]
# ```
#
# </details>
#
# There is a catch, and it is covariate shift again. The argument needs the new error to be of the
# same kind as the old ones, or *exchangeable* with them. But we chose extreme rows on purpose, and
# their errors tend to be larger than a typical row's. So the library rescales each error by how
# extreme its row is, and gives it more weight if many rows of the table lie near that row.
#
# These repairs come with no guarantee, so let us test them. Each trial takes 600 shells at random,
# plans, fits, and compares the predictions with the labels of the unmeasured shells. We run 12
# trials at each of four budgets.


# %%
def run_trial(n_train, seed):
    """Return the predictions for the unmeasured shells, and the error that the fit states."""
    shells = abalone.sample(600, random_state=seed, ignore_index=True)
    plan = plan_shells(shells, n_train, seed)
    sheet = plan.to_label.assign(label=shells["rings"])
    fit = tables.fit(plan, sheet)
    rows = fit.predictions.assign(label=shells["rings"]).drop(sheet.index)
    rows["inside"] = rows["label"].between(rows["lower"], rows["upper"])
    return rows, fit.table_error


budgets = [20, 40, 80, 160]
unmeasured = {}
records = []
for n_train in budgets:
    for trial in range(1, 13):
        rows, stated_error = run_trial(n_train, seed=trial)
        unmeasured[n_train, trial] = rows
        record = {
            "n_train": n_train,
            "coverage": rows["inside"].mean(),
            "half_width": np.median(rows["upper"] - rows["lower"]) / 2,
            "stated_error": stated_error,
            "true_error": np.sqrt(np.mean((rows["prediction"] - rows["label"]) ** 2)),
        }
        records.append(record)
trials = pd.DataFrame(records)

# %% [markdown]
# **Predict, then drag.** The picture shows the intervals of 60 unmeasured shells. When the budget
# grows from 20 to 160, will they shrink to an eighth of their width, to a third, or much less than
# that? Drag the second slider too, to see how much is luck.


# %%
def draw_intervals(n_train, trial):
    rows = unmeasured[n_train, trial]
    some = rows.head(60).sort_values("prediction", ignore_index=True)
    inside = some[some["inside"]]
    outside = some[~some["inside"]]
    fig, ax = plt.subplots(figsize=(8, 3.6), layout="constrained")
    ax.vlines(some.index, some["lower"], some["upper"], GREEN, alpha=0.4, lw=4, label="interval")
    ax.plot(inside["label"], ".", color=BLACK, label="label inside")
    ax.plot(outside["label"], "x", color=RED, label="label outside")
    ax.set(xlabel="shells, in order of prediction", ylabel="rings", ylim=(-3, 32))
    ax.set_title(f"{rows['inside'].mean():.0%} of all {len(rows)} unmeasured shells are inside")
    ax.legend(loc="upper left", ncols=3)
    return fig


explore(
    draw_intervals,
    "Prediction intervals for 60 shells. The true number of rings lies inside most of them.",
    n_train=Slider(budgets, start=20, label="budget n"),
    trial=Slider(range(1, 13)),
)

# %%
for n_train, group in trials.groupby("n_train"):
    coverage = group["coverage"]
    print(
        f"n = {n_train:3}: ± {group['half_width'].mean():.1f} rings, {coverage.mean():.0%} inside "
        f"(single trials from {coverage.min():.0%} to {coverage.max():.0%})"
    )

# %% [markdown]
# Eight times the labels narrow the intervals only from ± 4.5 to ± 3.5 rings. Recall the error
# $\sigma^2 (1 + J_O)$: labels lower $J_O$, but the interval must still hold the new label's own
# noise. Shells of the same size differ in age, and no number of labels changes that.
#
# The share of labels inside the intervals is called their **coverage**. It is near 90% on average,
# at every budget. But the width is itself estimated from the labels, so a single trial can be well
# off. With 20 labels, one trial covered only 59%.
#
# ### When do I stop?
#
# We should stop when more labels would not lower the error enough to be worth their price. But can
# we trust the error that a fit states? In the same trials, we compare two figures. The *stated*
# error is the fit's own *error over the table*. The *true* error is measured on the unmeasured
# shells, whose labels we would not have in real work.

# %%
fig, axes = plt.subplots(1, 2, figsize=(8.5, 3.4), sharey=True, layout="constrained")
panels = [("true_error", "the true error", BLACK), ("stated_error", "the stated error", GREEN)]
for ax, (column, title, color) in zip(axes, panels, strict=True):
    ax.plot(trials["n_train"], trials[column], "o", color=color, alpha=0.35, label="one trial")
    ax.plot(trials.groupby("n_train")[column].mean(), color=color, label="mean")
    ax.set(xscale="log", xlabel="budget n", title=title, ylim=(0, 4.5))
    ax.set_xticks(budgets, budgets)
    ax.minorticks_off()
    ax.legend(loc="lower right")
axes[0].set_ylabel("root mean squared error (rings)")
show(fig, "The true error falls slowly with the budget. The stated error scatters widely at first.")

# %%
for n_train, group in trials.groupby("n_train"):
    stated = group["stated_error"]
    print(
        f"n = {n_train:3}: true error {group['true_error'].mean():.1f}, stated {stated.mean():.1f} "
        f"(single trials from {stated.min():.1f} to {stated.max():.1f})"
    )

# %% [markdown]
# The true error falls only from 2.5 to 2.2 rings. Eight times the labels gain so little because
# most of the error is the floor, which is made of the noise and the model error.
#
# In real work you see only the stated error of one trial: a single dot of the right panel. The
# stated error is about right on average, but with 20 labels it ranges from 1.2 to 3.8. It is a
# standard deviation that was estimated from a few numbers, and such an estimate is rough. So one
# low figure from a small batch is no reason to stop. Stop when a further batch has confirmed the
# figure, and the forecast for yet another is not worth its price.
#
# ## Summary
#
# - Check the columns and the outliers before you plan, since a plan seeks out extreme rows.
# - Choose the budget from $\sigma^2 (1 + J_O)$. More labels steady the fit, but cannot remove the
#   noise.
# - Measure in a random order.
# - Cross-validation estimates the error without test labels, and conformal prediction turns
#   held-out errors into intervals. Both must allow for planned rows being extreme.
# - With few labels the stated error is rough. Wait for a second batch to confirm it.
#
# The manual's page *Your own table* has all the options, and shows the same steps in a terminal.

# %% [markdown]
# ## Questions
#
# Settle on an answer first, and then open it to see why it is right or wrong.

# %% [markdown] tags=["question"]
# **One row of your table has a height that was typed ten times too large. What is a plan likely to
# do with it?**
#
# <details><summary>A. Avoid it, since it is unlike the rest of the table.</summary>
#
# ✗ A plan seeks unusual rows, since their labels lower the variance of the fit most.
#
# </details>
#
# <details><summary>B. Correct it, from the other columns of that row.</summary>
#
# ✗ The summary may warn of it, but changes nothing. Only you can tell a typing error from a real
# giant.
#
# </details>
#
# <details><summary>C. Spend a label on it, since its leverage is high.</summary>
#
# ✓ The row looks very informative, and for the same reason it can tilt the fit. So mend the table
# before you plan.
#
# </details>

# %% [markdown] tags=["question"]
# **With 20 labels, the 90% prediction intervals for abalone are several rings wide. What do eight
# times as many labels do to their width?**
#
# <details><summary>A. They cut it to about a third.</summary>
#
# ✗ That is $1/\sqrt 8$, as for the standard error of a mean. An interval for one new label must
# also hold that label's own noise.
#
# </details>
#
# <details><summary>B. They leave most of it.</summary>
#
# ✓ The squared error on a new label is $\sigma^2 (1 + J_O)$, and labels lower only $J_O$. Shells of
# the same size differ in age, and no budget removes that.
#
# </details>
#
# <details><summary>C. They cut it to about an eighth.</summary>
#
# ✗ The variance of the fit falls about that fast. But it is only a small part of the error, and the
# noise is the rest.
#
# </details>

# %% [markdown] tags=["question"]
# **Ten rows of your first batch are still in the laboratory, and you want to plan the second batch
# today. How should the plan treat them?**
#
# <details><summary>A. As if measured, when it works out what variance is left.</summary>
#
# ✓ For a given prior, the variance that a measurement removes depends on where it is made, and not
# on what it finds. So the new batch can keep away from them.
#
# </details>
#
# <details><summary>B. As never chosen, since they have no labels yet.</summary>
#
# ✗ It might then choose them or their close neighbors again, and pay twice for the same
# information.
#
# </details>
#
# <details><summary>C. It cannot: no plan is possible until their labels are in.</summary>
#
# ✗ Their labels will improve the fit. But to plan around them, it is enough to know where they lie.
#
# </details>

# %% [markdown]
# ## The theory
#
# [Theorem 1.3](theory/1_bayesian_design.ipynb#Theorem-1.3) proves that the variance does not depend
# on the labels, which lets us choose a budget in advance and plan around pending rows.
# [Theorem 1.8](theory/1_bayesian_design.ipynb#Theorem-1.8) shows that $\sigma^2 J_O$ is the EISD
# under a flat prior. [Lesson 17](17_optimal_design.ipynb) asks how low any plan could bring it, and
# what to do about known heteroscedasticity. [Lesson 18](18_leverage_sampling.ipynb) gives intervals
# for the coefficients.
#
# ## Sources
#
# The [reading list](../docs/reading.md) has the full references.
#
# - $J_O$ is Eq. 25 of Kurihara and Sugiyama (2012). Indicators, randomization, cross-validation and
#   conformal prediction are standard, and not from the two papers.
# - The guarantee of conformal prediction does not cover a plan's rows. The rescaling of their
#   errors is ours.
# - The abalone data are by Nash, Sellers, Talbot, Cawthorn and Ford (1994), from the UCI Machine
#   Learning Repository (CC BY 4.0). The tags are ours.
#
# Our fit was a plane, and our second batch would have been the same whatever the first labels said.
# Could the labels tell us where to measure next?
#
# Next: [13. Learning as you go](13_learning_as_you_go.ipynb)
