"""What a program can rely on: public names, signatures, flags and seeded picks.

`python tests/release/surface.py > tests/release/19a75f0.json`, with that commit installed, wrote
the record that the tests hold.
"""

import argparse
import dataclasses
import inspect
import json
import pkgutil
import re
import sys
from pathlib import Path
from unittest import mock

import numpy as np

import palice_lab
from palice_lab import baselines, cli, pool

# The Bayesian methods may improve, so their accuracy is tested, and their picks are not pinned.
METHODS = ["passive", "palice", "cv_o", "fv_w", "pivotal", "eisd"]
# Without `i_optimal`, whose rows depend on rounding.
RIVALS = [
    "kennard_stone",
    "k_means",
    "irdm",
    "d_optimal",
    "improved_greedy",
    "query_by_committee",
    "leveraged_volume",
    "boosted",
]
# No page shows how to construct these: a protocol, and what the library hands to its user.
NOT_CONSTRUCTED = {
    "design.Learner",
    "estimate.Coefficients",
    "goals.JointPosterior",
    "model.Forecast",
    "model.Model",
    "optimal.OptimalDesign",
    "pool.KernelLearner",
    "pool.KernelModel",
    "pool.RobustLearner",
    "studies.metrics.Fitted",
    "tables.Message",
    "tables.Passing",
    "tables.Prospect",
}
# These have no underscore, but no page names them.
INSIDES = {
    "goals.Highest.n_best",
    "goals.Highest.seek",
    "goals.JointPosterior.measure",
    "goals.Lowest.n_best",
    "goals.Lowest.seek",
    "goals.Threshold.seek",
    "pool.KernelLearner.columns",
    "pool.KernelLearner.settings",
    "pool.KernelModel.held_out",
    "pool.KernelModel.held_out_std",
    "pool.KernelModel.noise",
    "pool.KernelModel.scale",
    "pool.Pool.aimed_at",
    "pool.Pool.best_fit",
    "pool.Pool.has_rows_to_spare",
    "pool.Pool.matching",
    "pool.Pool.noise_of_rows",
    "pool.Request.labels",
    "pool.Request.require_full_rank",
    "pool.Request.warn_of_unweighted_rows",
    "pool.RobustLearner.covariance_root",
    "population.LeverageDensity.rule_for",
    "tables.Outcome.curve_in_words",
}


def resolve(name):
    return pkgutil.resolve_name(f"palice_lab.{name}")


def parameters(function):
    """[name, kind, default] of each. A default that is no plain value is just "optional"."""
    found = []
    for parameter in inspect.signature(function).parameters.values():
        default = parameter.default
        is_plain = isinstance(default, int | float | str | tuple | None)
        shown = repr(default) if is_plain else "optional"
        shown = "required" if default is parameter.empty else shown
        if not parameter.name.startswith("_"):
            found.append([parameter.name, parameter.kind.name, shown])
    return found


def members(thing):
    if inspect.ismodule(thing):
        own = vars(thing).items()
        names = [name for name, v in own if getattr(v, "__module__", "") == thing.__name__]
        names += getattr(thing, "__all__", [])
    elif inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith("palice_lab")]
        names = [name for base in ours for name in vars(base)]
    else:
        names = []
    return sorted({name for name in names if not name.startswith("_")})


def attributes(thing):
    fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else []
    return sorted(field.name for field in fields if not field.name.startswith("_"))


def names_of(page):
    found = re.findall(r"`((?:[a-z_]+\.[\w.]+)|[A-Z]\w+|whiten)`", page)
    others = ("numpy", "scipy", "GridSearchCV", "ValueError")
    waiting = [name for name in found if name.split(".")[0] not in others]
    surface = {}
    while waiting:
        name = waiting.pop()
        if name in INSIDES:
            continue
        thing = resolve(name)
        is_class = inspect.isclass(thing) and not issubclass(thing, Warning)
        is_function = inspect.isroutine(thing) and callable(thing)  # unlike a cached property
        has_signature = is_function or (is_class and name not in NOT_CONSTRUCTED)
        surface[name] = {
            "parameters": parameters(thing) if has_signature else None,
            "attributes": [each for each in attributes(thing) if f"{name}.{each}" not in INSIDES],
        }
        waiting += [f"{name}.{m}" for m in members(thing) if m not in attributes(thing)]
    return dict(sorted(surface.items()))


def commands():
    """The parser of each command."""
    with mock.patch.object(
        argparse.ArgumentParser, "parse_args", autospec=True, side_effect=StopIteration
    ) as parse:
        try:
            cli.main([])
        except StopIteration:
            parser = parse.call_args.args[0]
    return next(action for action in parser._actions if action.choices).choices


def flags():
    """For each command, the number of values that each of its flags takes."""
    return {
        name: {flag: action.nargs for action in command._actions for flag in action.option_strings}
        for name, command in commands().items()
    }


def choices():
    """The words that an argument takes, such as the goals of `plan`."""
    found = {"pool.METHODS": sorted(pool.METHODS)}
    for name, command in commands().items():
        for action in command._actions:
            if action.choices:
                argument = action.option_strings[0] if action.option_strings else action.metavar
                found[f"{name}:{argument}"] = sorted(action.choices)
    return found


def wave(x):
    return np.sin(x.reshape(len(x), -1).sum(axis=1))


def picks(name):
    """Rows, weights and coefficients of one method, on two pools."""
    rng = np.random.default_rng(7)
    method = getattr(baselines if name in RIVALS else pool, name)
    top_up = {"measured": [3, 11], "unavailable": [5]} if name in ("pivotal", "eisd") else {}
    found = []
    for x, degree, options in [
        (rng.normal(size=120), 2, {}),
        (rng.lognormal(size=(400, 3)), 1, top_up),
    ]:
        if name in ("improved_greedy", "query_by_committee"):
            options = {"measured": np.arange(8), "labels": wave(x[:8])}
        design = method(x, palice_lab.Polynomial(degree), 14, rng=1, **options)
        model = design.fit(wave(design.x))
        found.append(
            [part.tolist() for part in (design.indices, design.weights, model.coefficients)]
        )
    return found


if __name__ == "__main__":
    page = Path(palice_lab.__file__).parents[1] / "docs" / "api.md"
    record = {f"name {k}": v for k, v in names_of(page.read_text(encoding="utf-8")).items()}
    record |= {f"flags {k}": v for k, v in flags().items()}
    record |= {f"choices {k}": v for k, v in choices().items()}
    record |= {f"picks {name}": picks(name) for name in METHODS + RIVALS}
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items()]
    sys.stdout.write("{\n" + ",\n".join(lines) + "\n}\n")
