"""A fit's summary is read after the measuring, and its formula may be copied from the page."""

import re

import numpy as np
import pandas as pd
import pytest

from palice_lab import tables

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 3, 60)
NOISE = RNG.normal(size=60)


def fit_to(x, labels, **options):
    table = pd.DataFrame({"x": x, "y": labels})
    return tables.fit(tables.plan(table, 0, measured="y", method="passive", rng=0, **options))


def shown_coefficients(fit):
    return re.findall(r"^  \S.* (\S+)$", str(fit).partition("\ncoefficients")[2], re.MULTILINE)


def test_a_rough_fit_shows_few_digits_in_the_summary_and_the_report(tmp_path):
    fit = fit_to(X, 3 + 2 * X + 2 * NOISE)
    shown = shown_coefficients(fit)
    assert [float(text) for text in shown] == pytest.approx(fit.coefficients.tolist(), abs=0.005)
    assert max(len(text.replace(".", "")) for text in shown) <= 4
    fit.save(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(f">{text}<" in report for text in shown)


def test_an_exact_fit_shows_no_round_off():
    assert shown_coefficients(fit_to(X, 3 + 2 * X)) == ["3", "2"]


@pytest.mark.parametrize("noise", [1, 1e-3])
@pytest.mark.parametrize(
    ("x", "log"), [(X, []), (2020 + X, []), (X - 1e4, []), (1e-6 * X, []), (10 ** (X - 9), ["x"])]
)
def test_the_formula_as_shown_gives_the_predictions(x, log, noise):
    fit = fit_to(x, np.pi * X**2 + noise * NOISE, degree=2, log=log)
    coefficients = [float(text) for text in shown_coefficients(fit)]
    by_hand = np.polynomial.polynomial.polyval(np.log10(x) if log else x, coefficients)
    assert np.abs(by_hand - fit.predictions["prediction"]).max() < 3 * fit.table_error / 200


def test_a_far_number_is_not_to_be_checked_before_a_measurement_that_is_past():
    fit = fit_to(np.append(X[1:], 300), X + NOISE)
    (warning,) = (each for each in fit.warnings if each.kind == "far_numbers")
    assert warning.remedy.startswith("Check it")
    assert "before you measure" not in str(fit)
