import re

import numpy as np
import pytest

from reportgen.document.plots import Points
from reportgen.document.text import plain
from reportgen.report.tex import escape_tex
from tests.effects.shop import answer, cells, context_for, exhibit, number, rows, section


def test_the_equation_has_digits_enough_for_a_cubic_in_calendar_years():
    year = np.arange(1960.0, 2021)
    y = 50 + 0.002 * (year - 1990) ** 3 + np.random.default_rng(1).normal(size=len(year))
    context = context_for("y ~ year + I(year^2) + I(year^3)", {"year": year, "y": y})
    parts = [part.split("= ")[-1].split(r" \cdot")[0] for part in exhibit(context, "equation").parts]
    printed = [float(re.sub(r"\\times 10\^\{(.*)\}", r"e\1", part).replace(" ", "")) for part in parts]
    fitted = np.polynomial.Polynomial.fit(year, y, 3)(year)
    assert np.polyval(printed[::-1], year) == pytest.approx(fitted, abs=0.01 * y.std())


def test_the_equation_names_levels_links_and_offsets():
    context = context_for("count ~ g + log(x) + ns(z, df = 3) + offset(log(hours))", family="poisson")
    tex = " ".join(exhibit(context, "equation").parts)
    assert tex.startswith(r"\log(\widehat{\text{count}}) =")
    for part in (r"[\text{g} = \text{b}]", r"\log(\text{x})", r"f_{1}(\text{z})", r"+ \log(\text{hours})"):
        assert part in tex


def test_users_text_stays_text_in_the_equation():
    label = r"cost_$ {net} \input 5%"
    context = context_for("y ~ x", spec={"variables": {"x": {"label": label}}})
    assert escape_tex(label) == r"cost\_\$ \{net\} \textbackslash{}input 5\%"
    assert escape_tex(label) in exhibit(context, "equation").parts[1]


def test_the_table_gives_odds_ratios_and_reference_levels():
    context = context_for("won ~ x * g", family="binomial")
    table = exhibit(context, "coefficients")
    assert [row[0] for row in cells(table)] == ["Intercept", "x", "g: b", "g: c", "x × g: b", "x × g: c"]
    assert number(cells(table)[1][3]) == pytest.approx(
        np.exp(context.analysis.reported.coefficients[1].estimate), abs=0.01
    )
    assert "a for g" in plain(table.note)
    assert "conditional" in plain(table.note)


@pytest.mark.parametrize(("refit", "words"), [(False, "from the training rows alone"), (True, "refitted on every row")])
def test_the_fit_is_drawn_over_all_the_rows(refit, words):
    evaluation = {"split": {"train": 0.5, "test": 0.5}, "refit": refit}
    figure = exhibit(context_for("hill ~ poly(x, 2)", spec={"evaluation": evaluation}), "fit")
    drawn = np.concatenate([layer.x for layer in figure.picture.panels[0].layers if isinstance(layer, Points)])
    assert sorted(drawn) == sorted(rows()["x"])
    assert words in plain(figure.caption)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ 1", {}),
        ("y ~ 0 + g", {}),
        ("y ~ x * z * g", {}),
        ("y ~ x:g:flag", {}),
        ("y ~ poly(x, z, degree = 2)", {}),
        ("y ~ ns(x, df = 3) * g + day", {}),
        ("y ~ factor(k) * g", {"weights": "flag"}),
        ("y ~ cut(x, 8) * flag", {}),
        ("I(y / hours) ~ x", {}),
        ("log(y) ~ x", {"smearing": True}),
        ("count ~ offset(log(hours))", {"family": "poisson"}),
        ("count ~ x + offset(log(hours))", {"family": "quasipoisson", "std_errors": {"cluster": "z"}}),
        ("cbind(count, k) ~ s(x) + g", {"family": "binomial"}),
        ("flag ~ x * g", {"family": "binomial", "link": "probit"}),
        ("size ~ poly(x, 2) + g", {"family": "gamma", "link": "log"}),
    ],
)
def test_awkward_models_read_cleanly(formula, options):
    context = context_for(formula, spec={"report": {"standardized": True}}, **options)
    text = f"{answer(context)}\n{section(context)}"
    assert not re.search(r"\bnan\b|None|—| [.,;)]|\( | \(\)|  ", text), text
    assert all(line.endswith((".", ":")) for line in text.splitlines())


def test_a_saturated_fit_claims_no_intervals():
    context = context_for("y ~ x + z", {"x": [1, 2, 4], "z": [3, 1, 2], "y": [2, 3, 9]})
    assert "CI" not in answer(context)
    assert "for each one-unit increase" in answer(context)


@pytest.mark.filterwarnings("error")
def test_a_level_for_every_row_gives_no_warning():
    context = context_for("y ~ name", {"name": ["a", "b", "c"], "y": [2, 3, 9]})
    assert context.analysis.interpretation.intercept.prediction.value == pytest.approx(2)
