"""If a sentence says that a step in x goes with a change d, two predicted rows differ by d.

The number is read from the sentence, and the rows go through the spec's `predict`, which shares no code with it.
"""

import re

import numpy as np
import pytest

from tests.effects.shop import answer, context_for, number, rows

ANYWHERE = {"x": 2.5, "z": 41.0, "g": "c", "flag": 1, "k": 6, "hours": 3.0, "day": "2021-03-01"}
TYPICAL_Z = float(f"{np.median(rows()['z']):.3g}")
AMOUNT = r"(?P<size>[\d.,]+)(?P<kind>%| percentage points| times as high|)(?: (?P<way>higher|lower))?"


def ask(formula, focus, points, base=ANYWHERE, spec=None, **options):
    """The answer about `focus`, and the predictions at these points."""
    new = {name: [{**base, **point}[name] for point in points] for name in base}
    spec = {"predict": {"columns": new}, "report": {"focus": focus, "digits": 5}, **(spec or {})}
    context = context_for(formula, spec=spec, **options)
    return answer(context), context.analysis.predictions.columns["fit"]


def assert_said(text, phrase, before, after):
    match = re.search(f"{AMOUNT} {re.escape(phrase)}", text)
    assert match, text
    size = number(match["size"]) * (-1 if match["way"] == "lower" else 1)
    if "the odds" in text.lower():
        before, after = before / (1 - before), after / (1 - after)
    actual = {
        "": after - before,
        "%": 100 * (after / before - 1),
        " percentage points": 100 * (after - before),
        " times as high": after / before,
    }
    assert size == pytest.approx(actual[match["kind"]], rel=1e-4)


@pytest.mark.parametrize(
    ("formula", "family", "focus", "phrase", "start", "end"),
    [
        ("y ~ x + z", "gaussian", "x", "for each one-unit increase in x", 2, 3),
        ("y ~ x + z", "gaussian", "z", "for each 10-unit increase in z", 33, 43),
        ("y ~ 0 + x + z", "gaussian", "x", "for each one-unit increase in x", 2, 3),
        ("y ~ scale(x) + I(z / 1000)", "gaussian", "x", "for each one-unit increase in x", 7, 8),
        ("y ~ poly(x, 1) + z", "gaussian", "x", "for each one-unit increase in x", 7, 8),
        ("y ~ x + offset(2 * x) + z", "gaussian", "x", "for each one-unit increase in x", 7, 8),
        ("I(-y / 10) ~ x + z", "gaussian", "x", "for each one-unit increase in x", 7, 8),
        ("y ~ flag + x", "gaussian", "flag", "where flag is 1 rather than 0", 0, 1),
        ("y ~ g + x", "gaussian", "g", "where g is b than where it is a", "a", "b"),
        ("y ~ g + x", "gaussian", "g", "where it is c", "a", "c"),
        ("y ~ 0 + g + x", "gaussian", "g", "where it is c", "a", "c"),
        ("y ~ ordered(g) + x", "gaussian", "g", "where it is c", "a", "c"),
        ("y ~ relevel(factor(g), 'c') + x", "gaussian", "g", "where g is a than where it is c", "c", "a"),
        ("y ~ I(g == 'b') + x", "gaussian", "g", "where g is b rather than a or c", "c", "b"),
        ("y ~ factor(k) + x", "gaussian", "k", "at 8 than at 4", 4, 8),
        ("y ~ I(k > 5) + x", "gaussian", "k", "where k is 6 to 8 rather than 4", 4, 8),
        ("y ~ cut(x, c(0, 4, 10), c('low', 'high')) + z", "gaussian", "x", "where x is high rather than low", 2, 5),
        ("y ~ day + z", "gaussian", "day", "for each year", "2020-06-01", "2024-06-01"),
        ("y ~ log(x) + z", "gaussian", "x", "for each doubling of x", 3, 6),
        ("y ~ log10(x) + z", "gaussian", "x", "for each doubling of x", 3, 6),
        ("y ~ x + log2(z)", "gaussian", "z", "for each 10% increase in z", 40, 44),
        ("log(y) ~ x + z", "gaussian", "x", "for each one-unit increase in x", 2, 3),
        ("log10(y) ~ g + z", "gaussian", "g", "where it is c", "a", "c"),
        ("log2(y) ~ log(x, 3) + z", "gaussian", "x", "for each doubling of x", 2, 4),
        ("won ~ x + z", "binomial", "x", "for each one-unit increase in x", 2, 3),
        ("won ~ log(x) + g", "binomial", "x", "for each doubling of x", 2, 4),
        ("won ~ x + relevel(factor(g), 'c')", "binomial", "g", "for “b”", "c", "b"),
        ("count ~ x + g + offset(log(hours))", "poisson", "x", "for each one-unit increase in x", 2, 3),
        ("count ~ x + g", "negative_binomial", "g", "for “c”", "a", "c"),
    ],
)
def test_a_step_is_worth_what_the_sentence_says_wherever_the_others_are(formula, family, focus, phrase, start, end):
    text, (before, after) = ask(formula, focus, [{focus: start}, {focus: end}], family=family)
    years = 4 if focus == "day" else 1
    assert_said(text, phrase, before, before + (after - before) / years)


def test_the_users_step_and_units_are_used():
    variables = {"z": {"label": "shelf space", "unit": "metres", "step": 2.5}}
    text, predicted = ask("y ~ x + z", "z", [{"z": 40}, {"z": 42.5}], spec={"variables": variables})
    assert_said(text, "for each 2.5-metre increase in shelf space", *predicted)


@pytest.mark.parametrize("formula", ["y ~ x * g + z", "y ~ g / x + z", "log(y) ~ scale(x) * g + z"])
def test_an_interaction_gives_the_slope_of_each_group(formula):
    text, _ = ask(formula, "x", [{}])
    _, predicted = ask(formula, "x", [{"g": g, "x": x} for g in "abc" for x in (4, 5)])
    assert_said(text, "for each one-unit increase in x when g is a", *predicted[:2])
    assert_said(text, "when g is b", *predicted[2:4])
    assert_said(text, "when it is c", *predicted[4:])


@pytest.mark.parametrize(("formula", "derive"), [("y ~ x * z", {}), ("y ~ x + z + both", {"both": "x * z"})])
def test_an_unclear_interaction_leads_with_the_slope_averaged_over_the_rows(formula, derive):
    spec, z = {"data": {"derive": derive}}, rows()["z"].mean()
    text, predicted = ask(formula, "x", [{"z": z, "x": x} for x in (4, 5)], spec=spec)
    assert text.startswith("At the mean of z")
    assert "depends on z is unclear" in text
    assert_said(text, "for each one-unit increase in x", *predicted)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("won ~ x + z", {"family": "binomial", "link": "probit"}),
        ("won ~ x + z", {"family": "binomial", "link": "cloglog"}),
        ("size ~ x + z", {"family": "gamma"}),
        ("sqrt(y) ~ x + z", {}),
        ("I(1 / y) ~ x + z", {}),
        ("log(count + 1) ~ x + z", {}),
    ],
)
def test_other_links_and_transforms_are_worded_at_stated_and_typical_values(formula, options):
    text, _ = ask(formula, "x", [{}], **options)
    assert f"When z is {TYPICAL_Z:g}," in text
    end, start = re.search(r"where x is ([\d.]+) rather than (\d+)", text).groups()
    typical = {"x": 0, "z": TYPICAL_Z}
    _, predicted = ask(formula, "x", [{"x": float(start)}, {"x": float(end)}], typical, **options)
    assert_said(text, f"where x is {end} rather than {start}", *predicted)


def test_an_odds_ratio_is_followed_by_the_probabilities_that_it_amounts_to():
    text, _ = ask("won ~ x + z", "x", [{}], family="binomial")
    before, start, after, end = re.search(r"([\d.]+)% where x is (\d+) and ([\d.]+)% where it is (\d+)", text).groups()
    typical = {"x": 0, "z": TYPICAL_Z}
    _, predicted = ask("won ~ x + z", "x", [{"x": int(start)}, {"x": int(end)}], typical, family="binomial")
    assert "the odds of winning" in text
    assert [float(before), float(after)] == pytest.approx(100 * predicted, abs=0.5)


@pytest.mark.parametrize(
    ("terms", "derive"),
    [
        ("poly(x, 2)", {}),
        ("poly(x, 5, raw = TRUE)", {}),
        ("x + I(x^2)", {}),
        ("ns(x, df = 4)", {}),
        ("bs(x, df = 5)", {}),
        ("s(x)", {}),
        ("x + square", {"square": "x^2"}),
        ("x + square", {"square": "(x - mean(x))^2"}),
        ("x + square", {"half": "x / 2", "square": "half * half"}),
    ],
)
def test_a_curve_rises_and_falls_as_said(terms, derive):
    formula, spec = f"hill ~ {terms} + z", {"data": {"derive": derive}}
    text, _ = ask(formula, "x", [{}], spec=spec)
    rise, start, turn = re.search(
        r"rises by (\S+) \(.*?\) as x goes from (\S+) to about (\S+), then falls", text
    ).groups()
    turn = float(turn)
    assert turn == pytest.approx(6, abs=0.3)
    heights = re.findall(r"([\d.]+) where (?:x|it) is (\d+(?:\.\d+)?)", text.partition("puts")[2])
    assert len(heights) >= 3
    places = [float(start), turn, turn - 0.1, turn + 0.1, *(float(x) for _, x in heights)]
    _, predicted = ask(formula, "x", [{"x": x} for x in places], {"x": 0, "z": TYPICAL_Z}, spec=spec)
    assert float(rise) == pytest.approx(predicted[1] - predicted[0], rel=1e-4)
    assert predicted[1] >= predicted[2:4].max()
    assert [float(height) for height, _ in heights] == pytest.approx(predicted[4:], rel=1e-4)


def test_the_intercept_is_the_prediction_at_the_point_named():
    new = {"predict": {"columns": {"g": ["a"], "flag": [0]}}}
    analysis = context_for("log(y) ~ g + flag", spec=new).analysis
    point, predicted = analysis.interpretation.intercept, analysis.predictions.columns
    assert {setting.column: setting.value for setting in point.at} == {"g": "a", "flag": 0}
    said = [point.prediction.value, point.prediction.low, point.prediction.high]
    assert said == pytest.approx([predicted[name][0] for name in ("fit", "conf_low", "conf_high")])
