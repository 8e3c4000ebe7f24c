import re
from dataclasses import replace

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.numbers import Numbers
from reportgen.report.quantities import ratio_texts, singular, with_unit
from tests.effects.shop import answer, cells, context_for, exhibit, rows, section

RNG = np.random.default_rng


@pytest.mark.parametrize(
    ("number", "unit", "text"),
    [
        ("1", "miles per gallon", "1 mile per gallon"),
        ("2.5", "years", "2.5 years"),
        ("1,200", "$", "$1,200"),
        ("−3", "£ per week", "−£3 per week"),
        ("2", "1000 lb", "2,000 lb"),
        ("−2.50", "$1,000", "−$2,500"),
        ("2", "1000s", "2 × 1000s"),
        ("12", "%", "12%"),
        ("3", None, "3"),
    ],
)
def test_units(number, unit, text):
    assert with_unit(number, unit).replace("\u00a0", " ") == text


def test_only_plural_words_become_singular():
    units = ["square feet", "degrees Celsius", "ms", "kWh", "percentage points", "mass", "m/s"]
    assert list(map(singular, units)) == [
        "square foot",
        "degree Celsius",
        "ms",
        "kWh",
        "percentage point",
        "mass",
        "m/s",
    ]


def test_a_ratio_near_one_keeps_its_distance_from_one():
    assert ratio_texts(Numbers(), 1.00042, 0.9987, 1.0021) == ["1.00042", "0.99870", "1.00210"]
    assert ratio_texts(Numbers(), 1.5, 1.0012, 2.25) == ["1.50", "1.001", "2.25"]
    assert ratio_texts(Numbers(), 2.346, 0.8123, 12.34) == ["2.35", "0.812", "12.3"]


def test_labels_units_and_what_is_held_fixed():
    variables = {
        "y": {"label": "takings", "unit": "$"},
        "flag": {"label": "window", "level_labels": {"0": "bare", "1": "dressed"}},
        "x": {"label": "age", "unit": "years"},
    }
    context = context_for("y ~ x + flag", spec={"variables": variables, "report": {"focus": "flag"}})
    assert re.match(
        r"With age held fixed, the average of takings is \$[\d.]+ higher in the dressed group than in the bare group",
        answer(context),
    )
    assert "for each additional year of age" in answer(context) + section(context)


def test_an_interval_that_spans_zero_leaves_the_direction_unclear():
    text = answer(context_for("y ~ x + hours", spec={"report": {"focus": "hours"}}))
    assert re.search(r"the direction is unclear \(.*95% CI [\d.]+ lower to [\d.]+ higher\)", text)
    assert "no effect" not in text


@pytest.mark.parametrize("options", [{}, {"std_errors": "HC3"}, {"bootstrap": 200}])
def test_a_sentence_quotes_the_tables_interval_and_names_its_errors(options):
    context = context_for("y ~ x + g + z", spec={"report": {"focus": "x"}}, **options)
    row = next(row for row in cells(exhibit(context, "coefficients")) if row[0] == "x")
    kind = "robust " if "std_errors" in options else "bootstrap " if options else ""
    assert f"{kind}95% CI {row[3]})" in answer(context)


def test_many_levels_are_tested_as_a_whole():
    rng = RNG(2)
    town = rng.integers(0, 40, 800)
    columns = {"town": [f"t{i:02}" for i in town], "x": rng.normal(size=800), "y": town + rng.normal(0, 0.1, 800)}
    context = context_for("y ~ town + x", columns)
    assert "differs among the 40 levels of town (p < 0.001)" in answer(context)
    assert set(re.findall(r"t\d\d", answer(context))) == {"t00", "t39"}
    assert len(exhibit(context, "coefficients").rows) == 3
    assert len(exhibit(context, "all_coefficients").rows) == 41


def test_noise_is_seldom_read_as_turns():
    turns = 0
    for seed in range(20):
        x = RNG(seed).uniform(0, 10, 60)
        found = context_for(
            "y ~ poly(x, 7)", {"x": x, "y": x + RNG(seed + 100).normal(0, 2, 60)}
        ).analysis.interpretation
        turns += any(stretch.trend == "falls" for stretch in found.effects[0].courses[0].stretches)
    assert turns <= 1


@pytest.mark.parametrize(
    ("truth", "shape"),
    [
        (lambda x: 10 * (1 - np.exp(-x)), r"rises by .*CI.* to about [23][.\d]*, then levels off"),
        (lambda x: np.maximum(x - 5, 0) ** 2, r"rises by .*CI.* to 10, slowly at first"),
        (
            lambda x: 5 * np.sin(x / 1.3),
            r"peaks where x is about [12][.\d]*, and from there to about [56][.\d]* falls by .*CI.*, then rises",
        ),
        (lambda x: -10 * np.sqrt(x), "falls by .* as x goes from 0 to 10, steeply at first"),
        (lambda x: 0 * x, "No rise or fall"),
    ],
)
def test_the_shape_of_a_curve(truth, shape):
    x = np.linspace(0, 10, 400)
    columns = {"x": x, "y": truth(x) + RNG(3).normal(0, 0.3, 400)}
    assert re.search(shape, answer(context_for("y ~ s(x)", columns, std_errors="classical")))


def test_a_smooth_gives_its_effective_degrees_of_freedom():
    context = context_for("hill ~ s(x) + z")
    assert (
        f"{context.analysis.reported.smooths[0].edf:.2f} effective df" in cells(exhibit(context, "coefficients"))[-1][0]
    )


def test_a_derived_square_is_never_held_fixed():
    context = context_for("hill ~ x + square + z", spec={"data": {"derive": {"square": "x^2"}}})
    assert context.analysis.interpretation.predictors == ("x", "z")
    assert answer(context).startswith("With z held")
    assert "takes in square, which cannot be held fixed" in section(context)


def test_two_columns_derived_from_an_unused_one_make_one_curve():
    derive = {"tenth": "x / 10", "square": "x^2"}
    (effect,) = context_for("hill ~ tenth + square", spec={"data": {"derive": derive}}).analysis.interpretation.effects
    assert [stretch.trend for stretch in effect.courses[0].stretches] == ["rises", "falls"]
    assert effect.courses[0].stretches[0].change.end.value == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize("term", ["x + I(x > 5)", "I(round(x) %% 2 == 0)", "I(1 / (x - 5.005))", "I(x > hours)"])
def test_what_cannot_be_worded_gets_a_plot_and_no_guess(term):
    context = context_for(f"y ~ {term} + z", spec={"report": {"focus": "x"}})
    assert "left to the plot" in answer(context)
    assert any(panel.x.label == "x" for panel in exhibit(context, "effects").picture.panels)


def test_the_intercept_is_read_only_near_the_data():
    assert context_for("y ~ z").analysis.interpretation.intercept is None
    assert context_for("y ~ poly(x, 2)").analysis.interpretation.intercept is None
    centred = context_for("y ~ scale(z)").analysis.interpretation.intercept
    assert centred.at[0].value == pytest.approx(rows()["z"].mean())


def test_aliased_predictors_get_no_size():
    columns = rows()
    context = context_for("y ~ x + z + total + g", {**columns, "total": columns["x"] + columns["z"]})
    assert "parts that x, z and total play cannot be estimated" in section(context)
    assert context.analysis.interpretation.effect("g").changes[0].direction == "higher"


def test_an_empty_cell_is_not_compared():
    columns = rows()
    columns["flag"] = np.where(columns["g"] == "c", 0, columns["flag"])
    context = context_for("y ~ flag * g", columns)
    directions = [change.direction for change in context.analysis.interpretation.effect("flag").changes]
    assert directions[2] == "inestimable" != directions[0]
    assert "cannot be estimated" in section(context)


def test_separation_withholds_the_size():
    columns = rows()
    columns["won"] = np.where(columns["flag"] == 1, "yes", columns["won"])
    text = answer(context_for("won ~ flag + x", columns, spec={"report": {"focus": "flag"}}, family="binomial"))
    share = np.mean(columns["won"][columns["flag"] == 0] == "yes")
    assert f"is {share:.0%} where flag is 0 and 100% where it is 1. No size can be given for flag" in text


def test_failed_checks_change_the_claims_that_they_undermine(report_text):
    x = np.linspace(1, 10, 300)
    fanning = {"x": x, "y": x + RNG(4).normal(0, x**2 / 10)}
    assert report_text({"models": {"formula": "y ~ x", "std_errors": "classical"}}, **fanning).count("nominal") == 1
    assert "nominal" not in report_text({"models": {"m": {"formula": "y ~ x", "std_errors": "HC3"}}}, **fanning)
    assert report_text({"models": "y ~ x"}, x=x, y=x**2 + RNG(4).normal(0, 10, 300)).count("rough average") == 1


def test_a_line_through_a_parabola_gets_no_slope():
    x = np.arange(1.0, 41)
    assert answer(context_for("y ~ x", {"x": x, "y": x**2})).endswith("single slope does not describe.")


def test_an_interval_without_an_upper_limit_says_so():
    words = Phrases(context_for("won ~ x", family="binomial"))
    (change,) = words.found.effects[0].changes
    interval = words.claim(replace(change, size=replace(change.size, high=np.inf))).aside
    assert re.search(r"95% CI from [\d.]+, with no upper limit\)$", interval)


def test_an_answer_that_a_tied_candidate_does_not_bear_out_says_so():
    x, gap, noise = RNG(8).normal(size=(3, 80))
    columns = {"x": x, "twin": x + gap / 50, "y": x + noise}
    spec = {"models": {"plain": "y ~ x", "both": "y ~ x + twin"}, "evaluation": {"select": {"model": "plain"}}}
    assert "for x is unclear in the candidate both" in answer(context_for("", columns, spec=spec))
    assert "candidate" not in answer(context_for("y ~ x", columns))


def test_a_long_model_words_only_its_strongest_predictors():
    rng = RNG(5)
    columns = {f"x{i}": rng.normal(size=400).round(2) for i in range(40)}
    columns["y"] = sum(1.15**i * columns[f"x{i}"] for i in range(40)) + rng.normal(size=400)
    context = context_for("y ~ .", columns, spec={"report": {"focus": "x3"}})
    assert re.findall(r"unit increase in (x\d+)", answer(context)) == ["x3", "x39"]
    assert len(re.findall(r"unit increase in x\d+", section(context))) <= 7
    assert exhibit(context, "equation").parts[-1] == r"+ \cdots"


def test_a_misspelt_focus_is_refused():
    with pytest.raises(InputError, match=r'report\.focus.*Did you mean "flag"'):
        context_for("y ~ flag", spec={"report": {"focus": "flagg"}})


def test_row_order_and_units_do_not_change_what_is_found():
    columns = rows()
    order = RNG(6).permutation(300)
    shuffled = {name: values[order] for name, values in columns.items()}
    shuffled["z"] = shuffled["z"] * 1000
    one, other = (context_for("y ~ x * g + z", c).analysis.interpretation for c in (columns, shuffled))
    assert one.predictors == other.predictors
    for first, second in zip(one.effects, other.effects, strict=True):
        assert [c.size.value for c in first.changes] == pytest.approx([c.size.value for c in second.changes])


@pytest.mark.parametrize(("formula", "usual"), [("y ~ 0 + g + z", "y ~ g + z"), ("y ~ g / x", "y ~ g * x")])
def test_another_coding_of_the_same_fit_gets_the_same_tests(formula, usual):
    one, other = (context_for(f"{f} + hours", std_errors="classical").analysis.interpretation for f in (formula, usual))
    column, test = ("x", "interaction") if "x" in formula else ("g", "test")
    first, second = (getattr(found.effect(column), test) for found in (one, other))
    assert (first.df, np.log(first.p_value)) == pytest.approx((second.df, np.log(second.p_value)))


def test_a_sum_of_two_columns_is_no_interaction():
    effect = context_for("y ~ I(x + hours) + z").analysis.interpretation.effect("x + hours")
    assert (effect.form, effect.partners, len(effect.changes)) == ("slope", (), 1)


def test_a_square_derived_first_does_not_pass_for_the_source():
    derive = {"square": "(x - 5.0013)^2", "centred": "x - 5"}
    context = context_for("hill ~ square + centred", spec={"data": {"derive": derive}})
    assert context.analysis.interpretation.predictors == ("centred",)
    assert "then falls" in answer(context)


def test_two_interactions_without_their_margins_get_no_one_test():
    effect = context_for("y ~ g + g:factor(k) + g:flag").analysis.interpretation.effect("g")
    assert np.isnan(effect.interaction.p_value)
