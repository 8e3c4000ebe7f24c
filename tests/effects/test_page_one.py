import re

import numpy as np
import pytest

from reportgen.document.blocks import Figure, Paragraph
from reportgen.document.plots import Line, Points
from reportgen.document.text import plain
from reportgen.errors import InputError
from reportgen.report import findings
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.sections import summary
from tests.effects.shop import answer, cells, context_for, exhibit, number, rows, section

RNG = np.random.default_rng
BINS = ["<25", "25-29", "30-39", "40-49", "50-59", "60-79", "80-119", "120+"]
# Within each clinic the new drug cures more often, but it went mostly to the clinic with the hard cases.
CLINICS = {
    "drug": ["new", "new", "old", "old"] * 2,
    "clinic": ["easy"] * 4 + ["hard"] * 4,
    "cured": ["yes", "no"] * 4,
    "n": [95, 5, 800, 200, 400, 600, 25, 75],
}


def page_one(context):
    paragraphs = (item for item in summary.build(context) if isinstance(item, Paragraph))
    return " ".join(plain(paragraph.text) for paragraph in paragraphs).replace("\u00a0", " ")


def binned(levels):
    band = np.arange(40 * len(levels)) % len(levels)
    return {"band": np.array(levels)[band], "y": band + RNG(1).normal(0, 0.3, len(band))}


def test_a_reversal_is_told_with_the_crude_odds_ratio_and_the_number_of_people():
    context = context_for("cured ~ drug + clinic", CLINICS, family="binomial", weights="n")
    assert context.analysis.interpretation.effect("drug").unadjusted == pytest.approx((825 / 275) / (495 / 605))
    assert "the other way: the odds are 3.67 times as high where drug is" in page_one(context)
    assert "2,200 observations grouped in 8 rows, with 1,320 recorded as cured" in page_one(context)


def test_typical_values_count_people_and_are_stated():
    table = {**CLINICS, "n": [95, 5, 80, 20, 400, 600, 25, 75]}
    context = context_for("cured ~ drug + clinic", table, family="binomial", weights="n")
    assert "typical values (drug: new; clinic: hard)" in plain(exhibit(context, "effects").caption)


def test_the_largest_effect_is_told_beside_an_interaction_and_beside_the_focus():
    dose, arm = np.repeat([0.5, 1, 2], 40), np.tile(["a", "b"], 60)
    y = 10 * dose + 2 * (arm == "b") * (dose < 2) + RNG(2).normal(size=120)
    columns, design = {"y": y, "dose": dose, "arm": arm}, {"design": "experiment"}
    text = page_one(context_for("y ~ arm * factor(dose)", columns, spec={"report": design}))
    assert (
        f"y tends to rise with dose, and is {y[dose == 2].mean() - y[dose == 0.5].mean():.1f} higher at 2 than at 0.5"
        in text
    )
    assert "The effect of arm depends on dose" in text
    assert "cause" not in text
    text = page_one(context_for("y ~ arm + dose", columns, spec={"report": design | {"focus": "arm"}}))
    assert re.search("changing arm from a to b raises.*increase in dose", text)


def test_held_out_rows_put_the_score_first():
    split = {"evaluation": {"split": {"train": 0.7, "test": 0.3}}}
    assert "increase in x" in plain(summary.finding(context_for("y ~ x"))[0])
    assert "test rows" in plain(summary.finding(context_for("y ~ x", spec=split))[0])
    assert "from 210 training rows" in page_one(context_for("y ~ x", spec=split))


def test_the_figure_and_each_estimate_appear_once():
    context = context_for("y ~ x + z + flag")
    assert [item.id for item in summary.build(context) if isinstance(item, Figure)] == ["effects"]
    for step in ("increase in x", "increase in z", "flag is 1 rather than 0"):
        assert (page_one(context) + section(context)).count(step) == 1


@pytest.mark.parametrize(
    ("name", "values", "label", "event"),
    [
        ("survived", [0, 1], None, "of survival"),
        ("decision", ["Admitted", "Rejected"], None, "of rejection"),
        ("low", [0, 1], "low birth weight", "of low birth weight"),
        ("ok", ["no", "yes"], "has a licence", "of a “yes” on has a licence"),
        ("am", [0, 1], None, "of <var>am</var>&nbsp;=&nbsp;1"),
        ("card", ["no", "yes"], None, "of a “yes” on <var>card</var>"),
        ("cancer_death", ["no", "yes"], None, "of <var>cancer_death</var>"),
        ("is_spam", [0, 1], None, "of spam"),
        ("ESR", ["ESR high", "ESR low"], None, "of ESR low"),
    ],
)
def test_an_outcome_is_named_as_a_person_would(name, values, label, event):
    columns = {name: np.array(values)[rows()["flag"]], "x": rows()["x"]}
    spec = {"variables": {name: {"label": label}}} if label else {}
    assert Phrases(context_for(f"{name} ~ x", columns, spec=spec, family="binomial")).event() == event


def test_bins_keep_rs_coding_and_are_shown_in_their_own_order():
    context = context_for("y ~ band", binned(BINS))
    reference = context.analysis.interpretation.references["band"]
    assert [row[0] for row in cells(exhibit(context, "coefficients"))[1:]] == [
        f"band: {b}" for b in BINS if b != reference
    ]
    assert exhibit(context, "fit").picture.panels[0].y.categories == tuple(BINS)
    assert re.search("tends to rise with band, and is .* higher at 120\\+ than at <25", answer(context))


def test_ordered_refuses_bins_that_sort_wrongly_and_gives_the_remedy():
    columns = binned(["0-39", "40-79", "120+"])
    with pytest.raises(InputError, match=re.escape('levels = c("0-39", "40-79", "120+")')):
        context_for("y ~ ordered(band)", columns)
    linear, square = context_for(
        'y ~ ordered(band, levels = c("0-39", "40-79", "120+"))', columns
    ).analysis.reported.coefficients[1:]
    assert linear.p_value < 0.001 < square.p_value


def test_a_plateau_before_a_fall_is_not_called_a_rise():
    age = np.linspace(18, 80, 600)
    y = np.interp(age, [18, 40, 62, 80], [60, 115, 117, 80]) + RNG(3).normal(0, 20, 600)
    said = answer(context_for("y ~ s(age)", {"age": age, "y": y}))
    assert re.search(r"rises by .*CI.* to about (3\d|4[0-4])\S*, levels off until about [56]\d\S*, then falls", said)


def test_logged_variables_get_log_axes():
    panel = exhibit(context_for("log(y) ~ log(x)"), "fit").picture.panels[0]
    assert (panel.x.scale, panel.y.scale) == ("log", "log")


def test_a_tables_points_are_shares_of_people():
    table = {"dose": [1, 1, 2, 2, 3, 3], "died": [0, 1] * 3, "n": [90, 10, 60, 40, 20, 80]}
    layers = exhibit(context_for("died ~ dose", table, family="binomial", weights="n"), "fit").picture.panels[0].layers
    assert next(layer.y for layer in layers if isinstance(layer, Points)) == pytest.approx([0.1, 0.4, 0.8])


def test_a_curve_beside_a_legend_takes_none_of_its_colours():
    panels = exhibit(context_for("y ~ x * g + z"), "effects").picture.panels
    assert {layer.ink for panel in panels for layer in panel.layers if isinstance(layer, Line)} == {0, 1, 2, "data"}


def test_coursework_gives_statistics_decisions_and_mean_squares():
    context = context_for("y ~ x + g + hours", spec={"report": {"preset": "coursework"}})
    assert re.search(r"For x, t\(295\) = [\d.]+, p < 0.001, so we reject H0", section(context))
    assert re.search(r"For g, F\(2, 295\) = .*\nFor hours, .* fail to reject H0", section(context))
    assert "t" in [plain(column.header) for column in exhibit(context, "coefficients").columns]
    _, df, squares, mean, *_ = cells(exhibit(context, "anova"))[1]
    assert float(mean) == pytest.approx(float(squares) / int(df), rel=0.01)


def test_a_quotient_is_one_predictor():
    columns = rows()
    context = context_for("y ~ I(z / hours) + g", {**columns, "y": columns["y"] + columns["z"] / columns["hours"]})
    slope = context.analysis.reported.coefficients[1].estimate
    assert f"{10 * slope:#.3g} higher for each 10-unit increase in z per hour" in answer(context)
    assert "depends" not in page_one(context) + section(context)


def test_the_log_of_a_quotient_is_one_predictor_on_a_log_axis():
    columns = rows()
    context = context_for(
        "y ~ log(x / hours)", {**columns, "y": columns["y"] + np.log(columns["x"] / columns["hours"])}
    )
    slope = context.analysis.reported.coefficients[1].estimate
    assert answer(context).startswith(f"Average y is {np.log(2) * slope:#.3g} higher for each doubling of x per hour")
    assert exhibit(context, "effects").picture.panels[0].x.scale == "log"


def test_a_curve_is_judged_on_the_models_scale():
    x = np.linspace(0, 10, 200)
    context = context_for("n ~ poly(x, 2)", {"x": x, "n": RNG(1).poisson(np.exp(1 + 0.7 * x))}, family="poisson")
    assert re.match(r"The expected n rises [\d,]+-fold \(.*?\) as x goes from 0 to 10\b", answer(context))


def test_several_groups_get_a_test_and_their_means_and_no_picked_pair():
    group = np.repeat(list("ABCD"), 10)
    y = np.repeat([1.0, 4.0, 2.0, 3.0], 10) + RNG(3).normal(0, 1, 40)
    text, means = answer(context_for("y ~ group", {"group": group, "y": y})), y.reshape(4, 10).mean(axis=1)
    assert "differs among the four levels of group (p < 0.001)" in text
    assert "It is {1:.2f} for B, {3:.2f} for D, {2:.2f} for C and {0:.3f} for A.".format(*means) in text
    assert "CI" not in text


def test_only_a_gap_that_dwarfs_the_others_divides_the_groups():
    group, noise = np.repeat(list("ABCD"), 10), np.resize([-0.1, 0.1], 40)
    text = answer(context_for("y ~ group", {"group": group, "y": np.repeat([1.0, 9, 2, 8], 10) + noise}))
    assert "It is clearly higher for B and D than for any of the rest." in text
    many = {"group": np.repeat(list("ABCDEFG"), 10), "y": np.repeat([1.0, 9, 2, 8, 1, 2, 1], 10) + np.resize(noise, 70)}
    said = answer(context_for("y ~ group", many))
    assert "9.00 where group is D or B, and clearly lower, between 1.00 and 2.00, for the other five levels" in said
    assert "clearly" not in answer(
        context_for("y ~ group", {"group": group, "y": np.repeat([1.0, 4, 2, 3], 10) + noise})
    )


def test_a_reference_amid_the_other_groups_does_not_hide_their_gap():
    group, x = np.repeat(list("abc"), 12), np.tile(np.arange(12.0), 3)
    y = x + np.repeat([0, 0.6, -0.6], 12) + np.resize([-1, 1, 1, -1], 36)
    text = answer(context_for("y ~ group + x", {"group": group, "x": x, "y": y}, spec={"report": {"focus": "group"}}))
    assert "it is highest for “b”, and 1.20 higher there than for the lowest, “c”" in text


def test_groups_with_no_clear_gap_between_them_get_their_range():
    group = np.repeat(list("ABCDEFG"), 10)
    context = context_for(
        "y ~ group", {"group": group, "y": np.repeat(np.arange(7) * 0.6, 10) + np.resize([-1, 1], 70)}
    )
    assert "the estimates run from 0 for A to 3.60 for G" in answer(context)
    assert [number(row[1]) for row in cells(exhibit(context, "group_means"))] == pytest.approx(np.arange(7)[::-1] * 0.6)


def test_arms_are_compared_with_the_control_ahead_of_a_stronger_covariate():
    arm, x = np.repeat(["a", "placebo", "z"], 30), np.tile(np.arange(30.0), 3)
    y = x + np.repeat([2, 0, 4], 30) + RNG(3).normal(0, 1, 90)
    context = context_for("y ~ x + pill", {"pill": arm, "x": x, "y": y}, spec={"report": {"design": "experiment"}})
    a, placebo, z = y.reshape(3, 30).mean(axis=1)
    assert answer(context).startswith("With x held fixed, the choice of pill affects average y (p < 0.001).")
    said = rf"Compared with “placebo”, it is {a - placebo:.2f} higher for “a” .* and {z - placebo:.2f} higher for “z”"
    assert re.search(said, answer(context))


def test_a_table_gives_the_ratio_for_the_sentences_step():
    context = context_for("won ~ z + poly(x, 2)", family="binomial", spec={"report": {"focus": "z"}})
    _, z, curve, _ = cells(exhibit(context, "coefficients"))
    assert (z[0], curve[3]) == ("z, ratio per 10", "")
    assert f"odds ratio {z[3]}, 95% CI {z[4]}" in answer(context)


def test_page_one_gives_the_predictions_and_warns_of_a_negative_one():
    context = context_for("y ~ x", spec={"predict": {"columns": {"x": [5, -100]}}})
    assert re.search(
        r"is 1\d\.\d where x is 5 and (−\S+) where it is −100.*The prediction of \1 is below zero", page_one(context)
    )


def test_the_gap_between_groups_comes_before_their_slopes():
    x, after = RNG(4).uniform(0, 10, 80), np.arange(80) % 2
    y = 9 - x - 3 * after + 0.3 * x * after + RNG(5).normal(0, 0.3, 80)
    context = context_for("y ~ period * x", {"period": np.array(["early", "late"])[after], "x": x, "y": y})
    assert re.match(r"At the mean of x \(5\.6\), y is 1\.\d+ lower where period is late", page_one(context))


def test_two_numbers_interact_at_named_values():
    x, z = RNG(6).integers(0, 21, (2, 401))
    text = page_one(context_for("y ~ x * z", {"x": x, "z": z, "y": x * z + RNG(7).normal(0, 5, 401)}))
    assert re.search(r"its lower quartile \(.*95% CI .*its upper quartile \(.*95% CI", text)


def test_small_rates_are_per_thousand_on_a_log_axis():
    table = {"deaths": [2, 9, 30, 80], "years": [9e3] * 4, "old": [0, 0, 1, 1], "smokes": [0, 1, 0, 1]}
    context = context_for("deaths ~ old + smokes + offset(log(years))", table, family="poisson")
    panel = exhibit(context, "effects").picture.panels[0]
    assert (panel.y.label.replace("\u00a0", " "), panel.y.scale) == ("deaths per 1,000 years", "log")
    rates = next(layer.y for layer in panel.layers if isinstance(layer, Points) and layer.prominent)
    assert rates == pytest.approx(np.array([11, 110]) * 32 / 121 / 9)


def test_one_far_row_does_not_set_the_size_of_a_curve():
    x = np.append(np.linspace(0, 10, 200), 20)
    said = answer(context_for("y ~ x + I(x^2)", {"x": x, "y": x**2 + RNG(1).normal(0, 1, len(x))}))
    assert re.search(r"as x goes from 0 to 9\.\d\b", said)


def test_clear_predictors_without_room_get_a_direction():
    a, b, c, d, noise = RNG(1).normal(size=(5, 200))
    data = {"a": a, "b": b, "c": c, "d": d, "y": 5 * a + 4 * b + 2 * c - d + noise}
    assert "also rises with c, and falls with d." in page_one(context_for("y ~ a + b + c + d", data))


def test_grades_are_drawn_in_their_order():
    context = context_for("y ~ band", binned(["L", "M", "H"]))
    assert exhibit(context, "fit").picture.panels[0].x.categories == ("L", "M", "H")


def two_groups_called(label, levels=(0, 1)):
    columns = {"flag": np.array(levels)[rows()["flag"]], "y": rows()["y"]}
    return answer(context_for("y ~ flag", columns, spec={"variables": {"flag": {"label": label}}}))


@pytest.mark.parametrize(
    ("label", "said"),
    [
        ("advanced stage", "higher with advanced stage than without"),
        ("father went to college", "higher where father went to college than otherwise"),
        ("passed the exam", "higher where passed the exam is 1 rather than 0"),
        ("smoking status", "higher where smoking status is 1 rather than 0"),
    ],
)
def test_a_labelled_indicator_is_read_as_present_or_absent(label, said):
    assert said in two_groups_called(label)


def test_a_column_with_no_label_is_set_in_italics_and_a_label_is_not():
    said = summary.finding(context_for("y ~ x", spec={"variables": {"x": {"label": "age"}}}))[0]
    assert [part.content for part in said if getattr(part, "style", "") == "variable"] == [("y",)]


def test_predictors_that_are_clear_only_together_get_their_joint_test():
    x, gap, noise = RNG(8).normal(size=(3, 60))
    text = answer(context_for("y ~ x + twin", {"x": x, "twin": x + gap / 100, "y": x + noise}))
    assert re.match(r"Together, .* are related to y \(F\(2, 57\) = [\d.]+, p < 0.001\)", text)


def test_arms_that_differ_only_from_each_other_are_told_so():
    arm, y = np.repeat(["control", "a", "b"], 10), np.repeat([0, -0.7, 0.7], 10) + np.resize([-1, 1], 30)
    text = answer(context_for("y ~ arm", {"arm": arm, "y": y + 5}, spec={"report": {"design": "experiment"}}))
    assert "affects average y (p = 0.022); the estimates run from 4.30 for “a” to 5.70 for “b”." in text


def test_a_factor_of_many_levels_that_matters_most_is_on_page_one():
    judge, x = np.arange(300) % 12, rows()["x"]
    columns = {"judge": np.array(list("abcdefghijkl"))[judge], "x": x, "y": judge + x / 3 + RNG(1).normal(size=300)}
    assert "differs among the 12 levels of judge" in answer(context_for("y ~ x + judge", columns))


def test_no_level_is_called_highest_by_a_hair():
    g, x = np.resize(list("abc"), 300), rows()["x"]
    y = 5 * x + rows()["z"] + (g != "a") + (g == "c") / 100 + RNG(1).normal(0, 0.5, 300)
    columns = {"g": g, "x": x, "z": rows()["z"], "y": y}
    assert "higher where g is b or c" in answer(context_for("y ~ x + z + g", columns))


def test_a_log_log_slope_is_also_given_as_an_elasticity():
    context = context_for("log(y) ~ log(x)")
    slope = context.analysis.reported.coefficients[1].estimate
    assert f"The elasticity of y with respect to x is {slope:#.3g} (" in answer(context)


def test_a_unit_in_tens_is_multiplied_out():
    assert "each 10-mile increase" in answer(context_for("y ~ x", spec={"variables": {"x": {"unit": "tens of miles"}}}))


def test_new_rows_can_have_names_that_the_data_lack():
    context = context_for("y ~ x", spec={"predict": {"columns": {"who": ["Ann", "Bo"], "x": [5, 100]}, "id": "who"}})
    said = findings.summary(context, context.analysis.finding("extrapolation"))
    assert "For Bo, x is 100, outside the range" in plain(said)


def test_slopes_of_one_or_more_are_told_per_unit_whatever_their_spread():
    few, many, noise = RNG(2).uniform(0, 1, (3, 200))
    columns = {"few": 900 * few, "many": 9000 * many, "y": 5 * 900 * few + 2 * 9000 * many + noise}
    text = answer(context_for("y ~ few + many", columns))
    assert "2.00 higher for each one-unit increase in many" in text
    assert "5.00 higher for each one-unit increase in few" in text


def test_a_result_that_only_just_passes_is_called_borderline():
    x, noise = np.repeat([-1.0, 1], 20), np.resize([-1, 1], 40)
    close = answer(context_for("y ~ x", {"x": x, "y": x / 3 + noise}))
    assert "The evidence for that is borderline (p = 0.047)." in close
    assert "borderline" not in answer(context_for("y ~ x", {"x": x, "y": x / 2 + noise}))


def test_the_one_factor_of_an_experiment_is_its_treatment():
    text = answer(context_for("y ~ x + g", spec={"report": {"design": "experiment"}}))
    assert text.startswith("With x held fixed, the choice of g affects")


def test_an_intercept_that_only_a_few_far_rows_reach_is_not_interpreted():
    x = np.append(RNG(3).normal(12, 2, 300), 0)
    assert context_for("y ~ x", {"x": x, "y": x + RNG(4).normal(size=301)}).analysis.interpretation.intercept is None


def test_the_predictor_that_is_written_first_gets_its_size_even_when_unclear():
    text = answer(context_for("y ~ hours + x + z + flag"))
    assert re.search("an estimated .* for each one-unit increase in hours, but the direction is unclear", text)


def test_the_largest_plain_effect_leads_and_not_the_most_precise():
    a, b, c, noise = RNG(4).normal(size=(4, 400))
    columns = {"precise": a, "large": b + 0.3 * c, "twin": b, "y": a + 2 * (b + 0.3 * c) + noise}
    assert context_for("y ~ precise + large + twin", columns).analysis.interpretation.predictors[0] == "large"


def test_a_case_control_study_gets_no_risks():
    table = {"dose": [1, 2, 3, 4, 5], "ncases": [5, 9, 20, 31, 40], "ncontrols": [60, 50, 45, 30, 22]}
    text = page_one(context_for("cbind(ncases, ncontrols) ~ dose", table, family="binomial"))
    assert "the probabilities are not risks" in text
    assert "where dose is" not in text


def test_a_trial_gives_the_share_in_each_arm_and_no_auc():
    arm, age = np.repeat(["placebo", "drug"], 200), np.tile(np.arange(200.0), 2)
    ill = 1 * (RNG(2).random(400) < np.where(arm == "drug", 0.1, 0.2) + age / 500)
    spec = {"report": {"design": "experiment"}}
    text = page_one(context_for("ill ~ arm + age", {"arm": arm, "age": age, "ill": ill}, spec=spec, family="binomial"))
    assert f"{ill[200:].mean():.0%} where arm is drug and {ill[:200].mean():.0%} where it is placebo" in text
    assert "AUC" not in text


def test_a_gap_that_is_missing_at_one_end_is_not_averaged():
    sex, age = np.repeat(["F", "M"], 100), np.tile(np.linspace(0, 20, 100), 2)
    height = 100 + 6 * age + 2.5 * (age - 5) * (sex == "M") + RNG(1).normal(0, 9, 200)
    context = context_for("height ~ age * sex", {"sex": sex, "age": age, "height": height})
    assert "averaged over" not in (answer(context) + section(context)).lower()


def test_overlapping_predictors_that_matter_together_are_told_so():
    a, b, c, noise = RNG(6).normal(size=(4, 40))
    columns = {"read": a, "count": a + b / 5, "iq": c, "y": a + 2 * c + noise}
    context = context_for("y ~ .", columns)
    said = plain(findings.summary(context, context.analysis.finding("collinearity")))
    assert re.match("Together, (read and count|count and read) clearly matter", said)


def test_close_means_get_the_digits_that_tell_them_apart():
    group, y = np.repeat(list("abcd"), 30), np.repeat([131.4, 132.4, 135.5, 136.2], 30) + np.resize([-4, 4], 120)
    table = exhibit(context_for("y ~ group", {"group": group, "y": y}), "group_means")
    assert [row[1] for row in cells(table)] == ["131.4", "132.4", "135.5", "136.2"]


def test_a_small_group_with_the_surest_gap_gets_its_size():
    rng = RNG(4)
    a, b, c = rng.normal(size=(3, 1000))
    noise, part = rng.normal(size=(2, 1000)), np.arange(1000) < 60
    columns = {"a": a, "a2": a + 0.2 * noise[0], "b": b, "c": c, "part": part}
    columns["b2"] = b + 0.2 * rng.normal(size=1000)
    columns["y"] = a + b + 0.2 * c - 3 * part + noise[1]
    assert re.search(r"\d lower where part is TRUE", answer(context_for("y ~ a + a2 + b + b2 + c + part", columns)))


@pytest.mark.parametrize(("first", "step"), [(2001, "each passing year"), (1, "each additional year")])
def test_only_a_calendar_year_passes(first, step):
    year = first + np.arange(100) % 5
    assert step in answer(context_for("y ~ year", {"year": year, "y": 2 * year + RNG(1).normal(size=100)}))


def test_a_curve_that_runs_to_certainty_is_told_in_probabilities():
    columns = {"x": np.arange(1, 9), "hit": [60, 55, 40, 12, 1, 0, 0, 0]}
    said = answer(context_for("cbind(hit, 100 - hit) ~ x + I(x^2)", columns, family="binomial"))
    assert re.search(r"falls from \d\d% to almost 0% as x goes from", said)
    assert "10⁻" not in said
