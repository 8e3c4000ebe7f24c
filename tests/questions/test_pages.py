"""The regression table, the findings of models side by side, sweeps over columns, and faults in questions."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import reportgen
from reportgen.analyses.regression.study import study
from reportgen.data import read
from reportgen.errors import InputError
from reportgen.models.wald import WaldFit
from reportgen.pipeline import prepare
from reportgen.questions import answered
from tests.conftest import job_for
from tests.questions.test_against_r import R

PUPILS = Path(__file__).with_name("pupils.csv")
with PUPILS.open(newline="") as file:
    NAMES, *ROWS = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
COLUMNS = dict(zip(NAMES, map(list, zip(*ROWS, strict=True)), strict=True))
STEPS = ["score ~ hours", "score ~ hours + sleep + tutor"]


@pytest.fixture
def page(report_text):
    def text(models, columns=COLUMNS, **keys):
        spec = {"analyses": {"one": {"models": models, "evaluation": "none", **keys}}}
        return report_text(spec, **columns).replace("\u00a0", " ").partition("SHA-256")[0]

    return text


def test_the_finding_follows_the_shared_estimate_and_tests_the_step(page):
    text = page(STEPS)
    assert "The slope of score on hours changes little, from 1.95 with no other predictor to 1.94" in text
    assert f"Adding sleep and tutor raises R² from 0.353 to 0.475, a clear gain (F(2, 146) = {R['step_f']:.1f}" in text
    assert "Change in R²" in text


def test_a_mean_is_not_called_a_difference(page):
    assert "difference in score by tutor (yes against no) is 6.79" in page(
        [STEPS[1], "score ~ 0 + tutor"], report={"focus": "tutor"}
    )


def test_any_wald_fit_answers_as_a_glm_does():
    model = {"formula": "passed ~ hours * school", "family": "binomial", "means": "school", "marginal_effects": True}
    job = job_for({"models": model | {"hypotheses": ["hours = 0.1", "schoolnorth-west"]}}, COLUMNS)
    dataset = prepare(job, read(job))
    done = study(job.spec, dataset)
    fit, glm = done.selection.winner, done.results().reported
    root = fit.covariance.root
    parts = {name: getattr(fit, name) for name in ("candidate", "table", "design", "coefficients")}
    wald = answered(glm, WaldFit(**parts, covariance=root @ root.T, link="logit"), dataset, job.spec)

    def p_values(result):
        tests = [*result.hypotheses.values(), *result.means["school"].pairs, *result.marginal_effects]
        return [test.p_value for test in (*tests, *result.anova_type3)]

    assert p_values(wald) == pytest.approx(p_values(glm))


def test_the_focus_leads(page):
    assert "The difference in score by tutor (yes against no) is 6.79" in page(STEPS, report={"focus": "tutor"})


def test_models_on_different_rows_are_not_tested_against_each_other(page):
    text = page(STEPS, COLUMNS | {"sleep": [None, *COLUMNS["sleep"][1:]]})
    assert "different rows (149 to 150)" in text
    assert "Change in R²" not in text


def test_errors_stay_under_nine_models_and_a_sweep_runs_over_columns(page):
    text = page({"formula": "y ~ x", "sweep": {"y": ["score", "late", "days"], "x": ["hours", "sleep", "tutor"]}})
    for expected in ("(1) score", "(9) days", "(0.217)", "(1.93)"):
        assert expected in text


def test_options_choose_the_rows(page):
    options = {"stars": [0.1, 0.05, 0.01], "keep": "tutor", "indicate": {"School effects": "school"}}
    text = page(["score ~ tutor + school", "score ~ tutor + hours + class"], regression_table=options)
    table = text[text.index("Regressions of score") :]
    for expected in ("6.64***", "School effects", "Yes", "* p < 0.1", "Some coefficients are not shown"):
        assert expected in table
    assert "Intercept" not in table


def test_ratios_come_with_intervals(page):
    models = [{"formula": formula, "family": "binomial"} for formula in ("passed ~ hours", "passed ~ hours + tutor")]
    assert "[1.20, 4.73]" in page(models, regression_table={"ratios": True})


def test_apa_style_gives_steps(page):
    text = page(STEPS, report={"style": "apa"})
    for expected in ("Hierarchical regression predicting score", "Step 2", ".12***", "ΔF(2, 146) = 16.91"):
        assert expected in text


def test_a_check_that_many_models_fail_takes_one_line(tmp_path):
    generator = np.random.default_rng(1)
    columns = {name: generator.uniform(1, 9, 300) for name in "xabc"}
    columns["y"] = columns["x"] ** 3 + generator.normal(size=300)
    spec = {"data": {"columns": {name: values.tolist() for name, values in columns.items()}}, "evaluation": "none"}
    spec["models"] = ["y ~ x", "y ~ x + a", "y ~ x + b", "y ~ x + c"]
    reportgen.build(spec).save(tmp_path / "page.md")
    text = (tmp_path / "page.md").read_text(encoding="utf-8")
    limits = text[text.index("What limits trust") : text.index("Appendix")]
    assert "&lt;" not in text
    assert "very model" in limits
    assert limits.count("(4)") <= 2
    assert "(2)" not in limits


def test_a_contest_sweeps_over_columns_and_shows_its_table_on_request(report_text):
    models = {"formula": "score ~ v", "sweep": {"v": ["sleep", "hours", "days"]}, "hypotheses": {"flat": "v = 0"}}
    text = report_text({"models": models, "regression_table": {"stars": True}}, **COLUMNS)
    for expected in ("main (v hours)", "Regressions of score", "1.95***", "against the hypothesis that v = 0"):
        assert expected in text


def test_coursework_states_the_decision(page):
    text = page({"formula": STEPS[1], "hypotheses": {"none": "sleep = 0"}}, report={"preset": "coursework"})
    assert "F(1, 146) = 0.770, p = 0.38; we fail to reject the null hypothesis at the 5% level" in text


def test_exhibits_with_nothing_to_list_say_so(page):
    text = page("score ~ hours + tutor:school", show=["knots", "bootstrap", "anova_type3"])
    for expected in ("no knots", "not bootstrapped", "lower-order terms"):
        assert expected in text


def test_a_derived_square_moves_with_its_source(analyse):
    def effects(formula, **data):
        spec = {"data": data, "models": {"formula": formula, "marginal_effects": True}}
        return [one.estimate for one in analyse(spec, **COLUMNS).reported.marginal_effects]

    derived = effects("score ~ hours + square", derive={"square": "hours^2"})
    assert derived == pytest.approx(effects("score ~ poly(hours, 2)"))


def test_an_empty_cell_has_no_mean(analyse):
    spec = {"data": {"filter": '!(tutor == "no" & school == "east")'}}
    spec["models"] = {"formula": "score ~ tutor * school", "means": "school"}
    levels = analyse(spec, **COLUMNS).reported.means["school"].levels
    assert [np.isnan(mean.estimate) for mean in levels] == [True, False, False]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hypotheses": {"h": "hour = 0"}}, 'Did you mean "hours"'),
        ({"hypotheses": {"h": "hours * sleep = 0"}}, "not linear"),
        ({"hypotheses": {"h": "hours > 0"}}, "must be an equation"),
        ({"hypotheses": {"h": "hours = hours"}}, "says nothing"),
        ({"hypotheses": {"h": "hours / 0 = 1"}}, "says nothing"),
        ({"hypotheses": {"h": ["hours = 0", "hours = 1"]}}, "repeats or contradicts"),
        ({"hypotheses": {"h": "log(hours) = 0"}}, "not a coefficient"),
        ({"means": "hours"}, "is a number"),
        ({"means": "school"}, "Its factors are: tutor"),
        ({"means": "tutor | tutor"}, "each factor once"),
        ({"sweep": {"sleep": ["days + bus"]}}, "not a column"),
        ({"sweep": {"sleep": ["days", 2]}}, "mixes numbers"),
    ],
)
def test_faults_name_their_key(analyse, keys, message):
    with pytest.raises(InputError, match=message) as raised:
        analyse({"models": {"formula": STEPS[1], **keys}}, **COLUMNS)
    assert next(iter(keys)) in raised.value.faults[0].key


def test_a_term_to_keep_must_exist(page):
    with pytest.raises(InputError, match='Did you mean "sleep"'):
        page(STEPS, regression_table={"keep": "slep"})


def test_two_means_need_no_slow_import():
    spec = {"data": str(PUPILS), "models": {"formula": STEPS[1], "means": "tutor", "hypotheses": "hours = 1"}}
    code = f"import reportgen, sys; reportgen.build({spec!r}); assert 'scipy.stats' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_predictors_taken_one_at_a_time_get_a_row_each(page):
    text = page({"each": {"formula": "score ~ x", "sweep": {"x": ["hours", "sleep", "days", "late"]}}})
    table = " ".join(text[text.index("Separate regressions of score") :].split())
    assert "hours | 1.95 | (0.217) | < 0.001 | 150 | 0.353" in table
    assert "each (x" not in text


def test_a_whole_term_is_tested_jointly_and_a_lone_equation_has_its_t(analyse, page):
    tests = {"whole": "factor(g) = 0", "each": ["factor(g)1 = 0", "factor(g)2 = 0"], "one": "hours = 100"}
    model, columns = {"formula": "score ~ hours + factor(g)", "hypotheses": tests}, COLUMNS | {"g": [0, 1, 2] * 50}
    found = analyse({"models": model}, **columns).winner.hypotheses
    assert (found["whole"].df, found["whole"].statistic) == (2, found["each"].statistic)
    text = page(model, columns)
    assert "joint hypothesis that factor(g) = 0" in text
    assert f"−{found['one'].statistic ** 0.5:.0f}" in text


def test_many_hypotheses_share_a_sentence(page):
    tests = {f"h{value}": f"hours = {value}" for value in (2, 10, 20, 30, 40)}
    assert "against four of the five hypotheses tested" in page({"formula": STEPS[0], "hypotheses": tests})


def test_models_side_by_side_say_which_outcome_the_odds_are_of(page):
    decision = np.where(np.asarray(COLUMNS["score"]) > np.median(COLUMNS["score"]), "Admitted", "Rejected")
    models = {name: {"formula": f"decision ~ {name}", "family": "binomial"} for name in ("hours", "hours + sleep")}
    assert "odds ratio of decision = Rejected" in page(models, COLUMNS | {"decision": decision})
