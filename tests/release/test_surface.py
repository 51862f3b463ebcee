"""A program written against commit 19a75f0, or an earlier release, keeps working."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from . import surface

RECORD = json.loads(Path(__file__).with_name("19a75f0.json").read_text(encoding="utf-8"))


def recorded(kind):
    return {key.split()[1]: value for key, value in RECORD.items() if key.startswith(kind)}


@pytest.mark.parametrize("name", recorded("name"))
def test_a_released_name_takes_its_released_arguments(name):
    if name.startswith("activeml") and not find_spec("skactiveml"):
        pytest.skip("needs the extra activeml")
    then, thing = recorded("name")[name], surface.resolve(name)
    assert set(then["attributes"]) <= {*surface.attributes(thing), *dir(thing)}
    if then["parameters"] is None:
        return
    now = surface.parameters(thing)
    for position, (argument, kind, default) in enumerate(then["parameters"]):
        (same,) = [parameter for parameter in now if parameter[0] == argument]
        if kind != "KEYWORD_ONLY":
            assert now[position][:2] == [argument, kind]
        if default != "required":
            assert same[2] == default
    old = {parameter[0] for parameter in then["parameters"]}
    required = [new for new, kind, default in now if default == "required" and "VAR" not in kind]
    assert set(required) <= old


@pytest.mark.parametrize("command", recorded("flags"))
def test_a_released_command_takes_its_released_flags(command):
    assert recorded("flags")[command].items() <= surface.flags()[command].items()


@pytest.mark.parametrize("argument", recorded("choices"))
def test_a_released_argument_takes_its_released_words(argument):
    assert set(recorded("choices")[argument]) <= set(surface.choices()[argument])


@pytest.mark.filterwarnings("ignore:No weight stands for")
@pytest.mark.parametrize("method", recorded("picks"))
def test_a_released_method_keeps_its_seeded_rows_weights_and_fit(method):
    for now, then in zip(surface.picks(method), recorded("picks")[method], strict=True):
        assert now[0] == then[0]
        assert_allclose(now[1] + now[2], then[1] + then[2], rtol=1e-6, atol=1e-9)
