"""What a program can rely on: public names, signatures, flags and seeded picks.

`python tests/release/surface.py > tests/release/e0c27fd.json`, with that commit installed, wrote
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
from palice_lab import cli, pool

# The Bayesian methods may improve, so their accuracy is tested, and their picks are not pinned.
METHODS = ["passive", "palice", "cv_o", "fv_w", "pivotal", "eisd"]
# No page shows how to construct these: a protocol, and what `from_pool` and `fit` return.
NOT_CONSTRUCTED = {
    "design.Learner",
    "model.Model",
    "pool.KernelLearner",
    "pool.KernelModel",
    "pool.RobustLearner",
}
INSIDES = {"pool.KernelLearner.prior"}  # has no underscore, but no page or docstring names it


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
    others = ("numpy", "scipy", "ValueError", "Traits")  # not ours, or listed in full elsewhere
    waiting = [name for name in found if name.split(".")[0] not in others]
    surface = {}
    while waiting:
        thing = resolve(name := waiting.pop())
        is_class = inspect.isclass(thing) and not issubclass(thing, Warning)
        is_function = inspect.isroutine(thing) and callable(thing)  # unlike a cached property
        has_signature = is_function or (is_class and name not in NOT_CONSTRUCTED)
        surface[name] = {
            "parameters": parameters(thing) if has_signature else None,
            "attributes": [each for each in attributes(thing) if f"{name}.{each}" not in INSIDES],
        }
        waiting += [f"{name}.{m}" for m in members(thing) if m not in attributes(thing)]
    return dict(sorted(surface.items()))


def flags():
    """For each command, the number of values that each of its flags takes."""
    with mock.patch.object(
        argparse.ArgumentParser, "parse_args", autospec=True, side_effect=StopIteration
    ) as parse:
        try:
            cli.main([])
        except StopIteration:
            parser = parse.call_args.args[0]
    commands = next(action for action in parser._actions if action.choices).choices
    return {
        name: {flag: action.nargs for action in command._actions for flag in action.option_strings}
        for name, command in commands.items()
    }


def picks(name):
    """Rows, weights and coefficients of one method, on two pools."""
    rng, method, found = np.random.default_rng(7), getattr(pool, name), []
    top_up = {"measured": [3, 11], "unavailable": [5]} if name in METHODS[4:] else {}
    for x, degree, options in [
        (rng.normal(size=120), 2, {}),
        (rng.lognormal(size=(400, 3)), 1, top_up),
    ]:
        design = method(x, palice_lab.Polynomial(degree), 14, rng=1, **options)
        model = design.fit(np.sin(design.x.reshape(len(design.x), -1).sum(axis=1)))
        found.append(
            [part.tolist() for part in (design.indices, design.weights, model.coefficients)]
        )
    return found


if __name__ == "__main__":
    page = Path(palice_lab.__file__).parents[1] / "docs" / "api.md"
    record = {f"name {k}": v for k, v in names_of(page.read_text(encoding="utf-8")).items()}
    record |= {f"flags {k}": v for k, v in flags().items()}
    record |= {f"picks {name}": picks(name) for name in METHODS}
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items()]
    sys.stdout.write("{\n" + ",\n".join(lines) + "\n}\n")
