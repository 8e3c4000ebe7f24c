"""The author's own sections, live numbers and exhibits."""

import re

import numpy as np
import pytest

from reportgen import InputError

RNG = np.random.default_rng(4)
X = RNG.uniform(0, 10, 60).round(2)
DATA = {"x": X, "y": (3 + 2 * X + RNG.normal(size=60)).round(2), "g": RNG.choice(["a", "*b*"], 60)}
SPEC = {"models": {"line": "y ~ x + g"}, "evaluation": {"split": {"train": 0.7, "test": 0.3}}}


@pytest.fixture
def written(report_text):
    def text(words, *others, **report):
        sections = [{"title": "Mine", "text": words}, *others]
        return report_text({**SPEC, "report": {"sections": sections, **report}}, **DATA)

    return text


def test_live_numbers_are_the_results(written, analyse):
    model = analyse(SPEC, **DATA).winner
    slope = model.coefficients[1]
    text = written(
        "{{ coef.x }}; {{ models.line.coef.x.std_error | round(4) }}; {{ test.rmse | digits(5) }}; "
        "{{ (coef.x * 1000) | round }}; {{ coef.x.interval }}; {{ coef.x.p_value | p }}; {{ test.n }}; {{ selected }}"
    )
    assert text.splitlines()[-1].split("; ") == [
        f"{slope.estimate:.2f}",
        f"{slope.std_error:.4f}",
        f"{model.metrics.test.rmse:#.5g}",
        f"{1000 * slope.estimate:,.0f}",
        f"{slope.conf_low:.2f} to {slope.conf_high:.2f}",
        "p < 0.001",
        "18",
        "line",
    ]


def test_a_value_is_never_read_as_markdown(written):
    assert "*b*" in written("{{ data.variables.g.levels[1] }} {{ data.variables.g.levels[2] }}")


def test_prices_html_and_quoted_braces_stay_as_typed(written):
    assert written(r"$10-$20 <script>x</script> `{{ x }}` \{{ y }}").endswith(
        "$10-$20 <script>x</script> {{ x }} {{ y }}"
    )


def test_live_numbers_work_in_maths(written, analyse):
    slope = analyse(SPEC, **DATA).winner.coefficients[1].estimate
    assert written(r"$$\frac{{a}}{b} = {{ -coef.x }}$$").endswith(rf"\frac{{{{a}}}}{{b}} = {-slope:.2f}")


def test_every_misspelt_name_is_reported(written):
    with pytest.raises(InputError) as error:
        written("{{ tset.rmse }}\n\n{{ coef.x.estimat }} {{ show.coeficients }} {{ cv.rmse }}")
    assert re.findall(r'Did you mean "(\w+)"', str(error.value)) == ["test", "estimate", "coefficients"]
    assert "does not compute" in str(error.value)


@pytest.mark.parametrize(
    "expression",
    [
        "coef.__class__",
        "selected.upper()",
        "9 ** 9 ** 9",
        "selected * 99999999999",
        "coef.x | attr('real')",
        "performance.pairs",
        "coef.x | round(99999999)",
        "coef.x / 0",
        "[1, 2]",
        "(" * 140 + "1" + ")" * 139,
        "",
    ],
)
def test_text_reaches_nothing_but_the_results(written, expression):
    with pytest.raises(InputError, match=r"\{\{"):
        written(f"{{{{ {expression} }}}}")


def test_a_placed_exhibit_moves_and_is_referred_to_by_number(written):
    text = written("See {{ ref.coefficients }}.\n\n{{ show.coefficients }}", "data", "model")
    assert "See Table 1." in text
    assert len(re.findall(r"^\(?Intercept\)? \|", text, flags=re.MULTILINE)) == 1
    assert text.index("Intercept") < text.index("\nData\n")


def test_a_reference_to_a_dropped_exhibit_brings_it_in(written):
    text = written("See {{ ref.coefficients }}.", "data")
    assert text.index("See Table") < text.index("Intercept") < text.index("\nData\n")


def test_sections_are_ordered_dropped_and_renamed(written):
    lines = written("Words.", {"use": "model", "title": "Results"}, "data").splitlines()
    assert lines.index("Mine") < lines.index("Results") < lines.index("Data")
    assert not {"Summary", "Diagnostics", "The model"} & set(lines)


def test_automatic_prose_can_be_switched_off(written):
    with_prose, without = written("My words.", "model"), written("My words.", "model", prose=False)
    assert "95% CI" in with_prose
    assert set(without.splitlines()) < set(with_prose.splitlines())
    assert "My words." in without
    assert "Std. error" in without


def test_coursework_says_more_and_brief_says_less(report_text):
    lengths = [len(report_text({**SPEC, "report": {"preset": p}}, **DATA)) for p in ("brief", "review", "coursework")]
    assert lengths[0] < lengths[1] / 2 < lengths[2] / 2


@pytest.mark.parametrize("image", ["../outside.png", "http://127.0.0.1:9/a.png", "notes.txt"])
def test_images_come_only_from_the_specs_folder(written, image, tmp_path, monkeypatch):
    (tmp_path / "spec").mkdir()
    for name in ("outside.png", "spec/notes.txt"):
        (tmp_path / name).write_text("private")
    monkeypatch.chdir(tmp_path / "spec")
    with pytest.raises(InputError, match="spec's folder"):
        written(f"![A picture]({image})")


def test_a_sentence_can_be_overridden(report_text, tmp_path, monkeypatch):
    (tmp_path / "mine" / "prose").mkdir(parents=True)
    (tmp_path / "mine" / "prose" / "titles.txt").write_text("## model\nDas Modell von {{ response.label }}\n")
    monkeypatch.chdir(tmp_path)
    lines = report_text({**SPEC, "report": {"templates": "mine"}}, **DATA).splitlines()
    assert {"Das Modell von y", "Diagnostics"} <= set(lines)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_authors_files_are_read_however_odd_they_look(report_text, encoding, tmp_path, monkeypatch):
    odd = "±1° § ¶ © ® ÷ × ¬ £ ¥ • † ‡ ‰"
    (tmp_path / "mine" / "prose").mkdir(parents=True)
    (tmp_path / "mine" / "prose" / "titles.txt").write_bytes("## model\r\nModèle\r\n".encode(encoding))
    (tmp_path / "notes.md").write_bytes(odd.encode(encoding))
    monkeypatch.chdir(tmp_path)
    report = {"templates": "mine", "sections": [{"file": "notes.md"}, "model"]}
    assert {odd, "Modèle"} <= set(report_text({**SPEC, "report": report}, **DATA).splitlines())


def test_a_filter_inside_a_table_cell_does_not_end_the_cell(written):
    text = written("| Term | Rows | After |\n|---|---|---|\n| x | {{ (1 / 8) | round(3) }} | last week's |")
    assert "x | 0.125 | last week’s" in text


def test_a_filter_after_arithmetic_says_to_use_brackets(written):
    with pytest.raises(InputError, match=r"\(1 - x\) \| percent"):
        written("{{ 1 - fit.r_squared | percent }}")
