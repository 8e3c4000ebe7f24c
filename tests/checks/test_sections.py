"""What the data and diagnostics sections say, on ordinary and awkward input."""

import re

import numpy as np
import pytest
from scipy.special import expit

from reportgen.data import read
from reportgen.document.plots import Labels
from reportgen.document.text import plain
from reportgen.models.glm.checks import CHECKS
from reportgen.pipeline import read_all, render, study, study_all
from reportgen.report import findings
from reportgen.report.context import Context
from reportgen.report.sections import diagnostics
from tests.checks.test_simulations import FAULTS, MODELS, clean
from tests.checks.test_verdicts import repeated
from tests.conftest import job_for

SECTIONS = [{"use": "data"}, {"use": "diagnostics"}]


def context_of(spec, columns):
    job = job_for(spec, columns)
    return Context(study(job, read(job)), job)


@pytest.fixture
def say(report_text):
    def said(model, columns, preset="review", **spec):
        report = {"sections": SECTIONS, "preset": preset}
        text = report_text({"models": {"main": model}, "report": report, **spec}, **columns)
        assert not re.search(r"\bnan\b|\bNone\b|\binf\b|= —| [.,;](\s|$)", text), text
        return text

    return said


def test_a_clean_model_is_not_said_to_be_proved(say):
    text = say("y ~ x + z + g", clean(np.random.default_rng(2), 100))
    assert "No check found a problem that matters" in text
    assert "none can prove its assumption" in text
    assert text.count("No problem found") == 7


@pytest.mark.parametrize("code", FAULTS)
def test_every_failure_is_worded_briefly_and_its_remedy_kept_off_the_section(report_text, rng, code):
    family, spoil = FAULTS[code]
    spec = {"models": {"main": MODELS[family]}, "predict": {"columns": {"x": [0.1], "z": [0.1], "g": ["a"]}}}
    data = spoil(rng, clean(rng, 200, family))
    context = context_of(spec, data)
    finding = context.analysis.finding(code)
    assert len(plain(findings.summary(context, finding)).split()) < 35
    remedy = {
        "non_linearity": "Add I(x^2) to the formula",
        "unequal_slopes": "Add x:g to the formula",
        "non_constant_variance": "std_errors: HC3",
        "non_normality": "under predict",
        "serial_correlation": "evaluation.time",
        "collinearity": "or without",
        "influential_rows": "Check row 1 against the source",
        "count_frequencies": "add a binomial model",
        "missing_intercept": "Remove the 0 +",
        "bounded_response": "family: quasipoisson",
        "aliased": "Remove z from the formula",
        "perfect_fit": "derived from it",
        "rows_lost": "Leaving z out of every formula",
        "too_few_rows": "a formula with fewer terms",
        "separation": "merge that level into another",
        "overdispersion": "family: quasipoisson",
    }
    assert remedy[code] in plain(findings.remedy(context, finding))
    for preset in ("review", "coursework"):
        text = report_text({**spec, "report": {"sections": [{"use": "diagnostics"}], "preset": preset}}, **data)
        assert not re.search(r"std_errors|family:|data\.\w|evaluation\.|formula|\bnan\b|None", text), text


def test_coursework_gives_hypotheses_degrees_of_freedom_and_decisions(say):
    text = say("y ~ x + z + g", clean(np.random.default_rng(2), 100), "coursework")
    assert re.search(r"H0: the error variance is constant.*χ²\(4\) = .*p.=.*Fail to reject H0", text)
    assert "RESET F(2, 93)" in text


def test_a_unit_is_named_by_its_column_and_never_by_its_values(say, rng):
    data = repeated(rng, 1.5)
    text = say("y ~ x", {**data, "tag": [f"secret{tag}" for tag in data["tag"]]})
    assert "30 groups by the column tag" in text
    assert "secret" not in text


def test_extreme_points_are_labelled_and_listed(rng):
    data = {**clean(rng, 60), "site": [f"site {row}" for row in range(60)]}
    data["y"][7] += 5
    context = context_of({"models": {"main": "y ~ x + z"}, "data": {"id": "site"}}, data)
    blocks = {getattr(block, "id", ""): block for block in (getattr(i, "block", i) for i in diagnostics.build(context))}
    for panel in blocks["residual_plots"].picture.panels[:2]:
        (labels,) = (layer for layer in panel.layers if isinstance(layer, Labels))
        assert len(labels.texts) == 3
        assert labels.texts[np.argmax(labels.y)] == "site 7"
    assert plain(blocks["largest_residuals"].rows[0][0]) == "site 7"


def test_exhibits_with_nothing_to_list_say_so(report_text, rng):
    report = {"sections": [{"title": "Mine", "text": "{{ show.influential_rows }}\n\n{{ show.vif }}"}]}
    text = report_text({"models": {"main": "y ~ x"}, "report": report}, **clean(rng, 100))
    assert "No row has undue influence" in text
    assert "they need two predictors" in text


def test_a_fit_that_does_not_settle_is_advised_a_steadier_link(say):
    data = {"x": np.arange(1, 13), "y": [1.61, 0.28, 0.37, 0.01, 89.96, 17.48, 0.45, 6.93, 2.03, 0.26, 11.53, 0.47]}
    model = {"formula": "y ~ x", "family": "gamma"}
    context = context_of({"models": {"main": {**model, "link": "identity"}}}, data)
    assert "Use link: log" in plain(findings.remedy(context, context.analysis.finding("non_convergence")))
    assert "did not settle" not in say({**model, "link": "log"}, data)


def test_every_check_is_tried_and_documented(pytestconfig):
    assert set(CHECKS) == {*FAULTS, "non_convergence"}
    page = (pytestconfig.rootpath / "docs" / "checks.md").read_text(encoding="utf-8")
    codes = [file.stem for file in (pytestconfig.rootpath / "templates" / "prose" / "findings").glob("*.txt")]
    assert [code for code in {*codes, *CHECKS} if f"| `{code}` |" not in page] == []


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "quasipoisson", "gamma", "negative_binomial"])
@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ 0 + x", "y ~ g", "y ~ s(x) + g", "y ~ x + I(2 * x) + z"])
def test_awkward_fits_are_checked(say, rng, family, formula):
    data = clean(rng, 60, {"quasipoisson": "poisson", "negative_binomial": "poisson"}.get(family, family))
    model = {"formula": formula, "family": family, "weights": "w", "link": "log" if family == "gamma" else None}
    text = say(model, {**data, "w": np.resize([0, 1, 2, 1], 60)}, "coursework")
    assert ("60 observations, in 45 rows," if family == "binomial" else "on the 45 rows that it was fitted to") in text
    assert "Residual plots for the model" in text


@pytest.mark.parametrize(("n", "said"), [(2, "No row is left over"), (3, "Too few rows"), (5, "Too few rows to tell")])
def test_a_handful_of_rows(say, n, said):
    assert said in say("y ~ x", {"x": [1, 2, 4, 5, 7][:n], "y": [2.1, 3.9, 7.7, 10.4, 13.8][:n]})


def test_rows_are_accounted_for(say, rng):
    data = clean(rng, 100)
    data["x"][:4], data["z"][2:5] = np.nan, np.nan
    text = say("y ~ x + z", {**data, "row": np.arange(100)}, data={"filter": "row < 90"})
    assert "The data have 100 rows. The filter row < 90 left out 10 rows." in text
    assert "Missing values ruled out 5 more rows: x is missing in 4 and z in 3 (a row may lack several)." in text
    assert "That leaves 85 for" in text


def test_an_unusual_file_says_how_it_was_read(say, tmp_path):
    lines = ["Yields", "", "größe;y", *(f"{row},5;{row * row % 7}" for row in range(12))]
    (tmp_path / "plots.csv").write_text("\n".join(lines), encoding="utf-8")
    text = say("y ~ größe", {}, data=str(tmp_path / "plots.csv"))
    assert "read with semicolons between columns, decimal commas and the column names in row 3" in text
    assert str(tmp_path) not in text


def test_dates_logicals_and_shares(say, rng):
    days = np.datetime64("2024-01-01") + np.arange(61)
    hits = rng.binomial(9, expit(np.linspace(-1, 1, 61)))
    data = {"day": days.astype(str), "wet": np.arange(61) % 3 == 0, "hits": hits, "misses": 9 - hits}
    text = say({"formula": "cbind(hits, misses) ~ day + wet", "family": "binomial"}, data, evaluation={"time": "day"})
    assert "The values of day run from 2024-01-01 to 2024-03-01" in text
    assert "wet | FALSE (360), TRUE (189)" in text
    assert "(by day)" in text
    assert re.search(
        r"observed probability .*wet.* is 34%, from 21 cases",
        say({"formula": "wet ~ hits", "family": "binomial"}, data),
    )


def test_many_predictors_and_levels_stay_short(say, rng):
    data = {f"x{number}": rng.normal(size=600) for number in range(40)}
    data |= {"g": [f"level {row % 100}" for row in range(600)], "y": 3 * data["x37"] + rng.normal(size=600)}
    text = say("y ~ .", data)
    assert "Not shown: 29 predictors" in text
    assert "\nx37 | " in text
    assert "100 levels of 6 each" in text


def test_binned_residuals_are_not_said_to_come_from_the_plotted_sample(say, rng):
    x = rng.normal(size=5_000)
    text = say({"formula": "y ~ x", "family": "binomial"}, {"x": x, "y": rng.binomial(1, expit(x))})
    assert re.search(r"Residual plots for the model\. Except in the bins, they show [\d,]+ of its 5,000 rows", text)
    text = say("y ~ x", {"x": x, "y": x + rng.normal(size=5_000)})
    assert re.search(r"Residual plots for the model, from [\d,]+ of its 5,000 rows", text)


def test_every_exhibit_on_request_can_be_placed_and_drawn(rng):
    ids = """correlations pairs histograms box_plots level_counts relations vif residuals_fitted scale_location leverage
    cooks_distance residual_histogram qq residual_order binned_residuals influential_rows
    largest_residuals largest_leverage largest_cooks_distance standardized_residuals data_overview residual_plots"""
    text = "\n\n".join(f"{{{{ show.{id} }}}}" for id in ids.split())
    data = clean(rng, 60, "poisson")
    data["y"][0] = 200
    job = job_for(
        {"models": {"main": MODELS["poisson"]}, "report": {"sections": [{"title": "All", "text": text}]}}, data
    )
    rendered = render(job, study_all(job, read_all(job)), ["html"])
    (page,) = rendered.files.values()
    assert [id for id in ids.split() if f'id="{id}"'.encode() not in page] == []
