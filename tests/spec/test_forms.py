"""Short forms, and specs as people type them."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from reportgen.errors import InputError
from reportgen.spec.load import load

SAME = [
    ("data: a.csv", "data: {path: a.csv}"),
    ("models: y ~ x", "models: {main: {formula: y ~ x}}"),
    ("models: [y ~ x]", "models: {main: y ~ x}"),
    ("models: [y ~ x, y ~ poly(x, 2)]", "models: {model1: y ~ x, model2: 'y ~ poly(x, 2)'}"),
    ("models: {formula: y ~ x, family: Gamma}", "models: {main: {formula: y ~ x, family: gamma}}"),
    (
        'models: {formula: y ~ x, family: binomial(link = "probit")}',
        "models: {formula: y ~ x, family: binomial, link: probit}",
    ),
    ("models: {formula: y ~ x, family: poisson()}", "models: {formula: y ~ x, family: poisson}"),
    ("models: {formula: y ~ x, family: negative.binomial}", "models: {formula: y ~ x, family: negative_binomial}"),
    ("models: {formula: y ~ x, std_errors: hc1}", "models: {formula: y ~ x, std_errors: HC1}"),
    ("models: {formula: y ~ x, bootstrap: yes}", "models: {formula: y ~ x, bootstrap: 1000}"),
    ("models: {formula: y ~ x, sweep: {d: 1..3}}", "models: {formula: y ~ x, sweep: {d: [1, 2, 3]}}"),
    ("models: {formula: y ~ x, sweep: {d: 1:3}}", "models: {formula: y ~ x, sweep: {d: [1, 2, 3]}}"),
    ("models: {formula: y ~ x, sweep: {d: 0.1..0.3 by 0.1}}", "models: {formula: y ~ x, sweep: {d: [0.1, 0.2, 0.3]}}"),
    ("author: Ann", "author: [Ann]"),
    ("report: {formats: PDF}", "report: {formats: [pdf]}"),
    ("report: {sections: [summary]}", "report: {sections: [{use: summary}]}"),
    ("report: {confidence: 90%}", "report: {confidence: 0.9}"),
    ("evaluation: {cross_validation: 5}", "evaluation: {cross_validation: {folds: 5}}"),
    ("evaluation: {cross_validation: LOOCV}", "evaluation: {cross_validation: {folds: loo}}"),
    ("evaluation: {cross_validation: yes}", "evaluation: {cross_validation: {folds: 10}}"),
    ("evaluation: {split: 0.7}", "evaluation: {split: {train: 0.7, test: 0.3}}"),
    ("evaluation: {split: {test: 30%}}", "evaluation: {split: {train: 0.7, validation: 0, test: 0.3}}"),
    ("evaluation: {split: {train: 3/4, test: 1/4}}", "evaluation: {split: 0.75}"),
    ("variables: {y: Yield}", "variables: {y: {label: Yield}}"),
    ("data: {path: a.csv, missing: -200}", "data: {path: a.csv, missing: ['-200']}"),
    ("date: today", ""),
    ("batch: store", "batch: {by: store}"),
    ("evaluation:\nreport:\n  digits:", ""),
    (
        "models:\n  a: &a {formula: y ~ x, weights: w}\n  b: {<<: *a, formula: y ~ z}",
        "models: {a: {formula: y ~ x, weights: w}, b: {formula: y ~ z, weights: w}}",
    ),
]


@pytest.mark.parametrize(("short", "long"), SAME)
def test_a_short_form_means_the_long_one(spec_with, short, long):
    assert spec_with(short).model_dump() == spec_with(long).model_dump()


@pytest.mark.parametrize(
    "title",
    [
        "no",
        "1.10",
        "2020",
        "007",
        "2020-01-01",
        "$10-$20",
        "{{ x }}",
        "{{ x }} and {{ y }}",
        "<script>a*b*c</script>",
        "Cars: a study",
        "[Draft] Sales",
        "*Draft* sales",
        '"Big" cars',
        "'Big' cars",
        "“Big” and “small”",
        "@home",
        "% change",
        "!important",
        "Ann’s cars (and Bo’s, #2)",
        "Sales (2020",
        "São Paulo, 東京",
    ],
)
def test_text_stays_as_typed(spec_with, title):
    assert spec_with(f"title: {title}  # a comment").title == title


@pytest.mark.parametrize(
    ("typed", "formula"),
    [
        ("models:\n  a: `my y` ~ `x: #1`", "`my y` ~ `x: #1`"),
        ("models: {a: `my y` ~ poly(x, 2, raw = TRUE), b: y ~ 1}", "`my y` ~ poly(x, 2, raw = TRUE)"),
        ('models: {a: y ~ relevel(factor(g), ref = "b")}', 'y ~ relevel(factor(g), ref = "b")'),
        ("models:\n  a: “`my y` ~ x”", "`my y` ~ x"),
        ("models:\n  a: y ~ a: b", "y ~ a: b"),
        ("models:\n  a: y ~ a +\n     b", "y ~ a + b"),
        ("models:\n\ta:\ty ~ x\t# tabs", "y ~ x"),
        ("models:\n  b: y ~ z\n\ta: y ~ x", "y ~ x"),
        ("models:\n\u00a0\u00a0a:\u00a0y ~ x", "y ~ x"),
    ],
)
def test_formulas_need_no_quotes(spec_with, typed, formula):
    assert spec_with(typed).models["a"].formula == formula


@pytest.mark.parametrize("condition", ["!is.na(x) & y > 1", "! is.na(x)", '"US" == origin', 'g %in% c("a", "b")'])
def test_a_filter_loses_nothing(spec_with, condition):
    assert spec_with(f"data:\n  path: a.csv\n  filter: {condition}").data.filter == condition


@pytest.mark.parametrize(
    "typed", [r"C:\new\table.csv", r'"C:\new\table.csv"', r'"C:\\new\\table.csv"', r"“C:\new\table.csv”"]
)
def test_windows_paths(spec_with, typed):
    assert spec_with(f"data: {typed}").data.path == "C:/new/table.csv"


def test_marks_and_names_that_yaml_would_take_for_its_own(spec_with):
    spec = spec_with("""
        data:
          path: a.csv
          decimal: ,
          missing: [NULL, null, -, '?', N/A]
        variables:
          2020: {reference: no, levels: [no, yes, 1.10, “a, b”], unit: %}
          day:
            format: %d/%m/%Y
    """)
    assert (spec.data.decimal, spec.data.missing) == (",", ["NULL", "null", "-", "?", "N/A"])
    assert (spec.variables["2020"].levels, spec.variables["2020"].unit) == (["no", "yes", "1.10", "a, b"], "%")
    assert spec.variables["day"].format == "%d/%m/%Y"


def test_a_block_of_markdown_is_untouched(spec_with):
    text = 'Note: it\'s `x`, (a, b) and ${x}^2$: "so" {{ r }}\n\n- *a*: [b] c # d\n\\beta!\n'
    indented = "".join(f"  {line}" for line in text.splitlines(keepends=True))
    assert spec_with(f"abstract: |\n{indented}").abstract == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(job_of, encoding, line_end):
    job = job_of(line_end.join(["title: “Café – prices in €”", "data: a.csv", "models: y ~ x"]).encode(encoding))
    assert job.spec.title == "Café – prices in €"
    assert job.lines["models",] == 3


def test_a_fence_copied_from_a_page(job_of):
    assert job_of("```yaml\ndata: a.csv\nmodels: y ~ x\n```\n").lines["models",] == 3


def test_json_is_a_spec(job_of):
    given = {"title": "A 😀 (b", "data": {"path": "c) d.csv"}, "models": {"a": "`y z` ~ x"}}
    assert job_of(json.dumps(given, indent="\t").encode()).spec == load(given).spec


def test_a_dict_loads_as_its_text_does(job_of):
    job = load(
        {
            "date": date(2026, 3, 2),
            "data": {"columns": {"x": np.array([1.5, np.nan]), 2020: (True, None), "g": ["a (b", "c) d"]}},
            "models": {"a": {"formula": "`2020` ~ poly(x, d)", "sweep": {"d": range(1, 3)}, "smearing": True}},
            "predict": Path("new.csv"),
            "evaluation": {"split": {"train": 0.1 + 0.2}, "seed": np.int64(3), "time": None},
        }
    )
    assert job.spec.data.columns == {"x": ["1.5", None], "2020": ["TRUE", None], "g": ["a (b", "c) d"]}
    assert (job.spec.evaluation.split.train, job.stem) == (0.1 + 0.2, "report")
    again = job_of(job.public_spec(())).spec
    assert again.model_dump(exclude={"data"}) == job.spec.model_dump(exclude={"data"})


def test_data_may_be_left_out_only_for_a_frame_or_another_file(tmp_path):
    assert load({"models": "y ~ x"}, has_frame=True).spec.data.path is None
    queried = {"data": {"sql": {"query": "SELECT 1", "url_env": "DB"}, "filter": "x > 1"}, "models": "y ~ x"}
    swapped = load(queried, data=tmp_path / "b.csv").spec.data
    assert (swapped.path, swapped.sql, swapped.filter) == (str(tmp_path / "b.csv"), None, "x > 1")
    with pytest.raises(InputError, match='needs the key "data"'):
        load({"models": "y ~ x"})
