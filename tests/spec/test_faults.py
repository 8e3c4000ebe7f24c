"""Every refusal gives the line, the cause and the remedy."""

import pytest

from reportgen import limits
from reportgen.errors import InputError
from reportgen.spec.load import load


def test_all_faults_come_together_in_order(faults_of):
    faults = faults_of("""
        titel: Cars
        data:
          path: cars.csv
          filter: year >=
        models:
          a: mpg ~ (weight
          a: mpg ~ weight +
          b: {formula: mpg weight, famly: poisson}
          c: {formula: mpg ~ weight, link: probit}
        evaluation:
          split: {train: 0.8, test: 0.3}
          seed: one
        seed: 3
    """)
    assert [int(fault.split(":")[1]) for fault in faults] == [1, 4, 7, 7, 8, 8, 9, 11, 12, 13]
    assert faults[0] == 'a.yaml:1: titel: is not a key here. Did you mean "title"?'
    assert faults[-1] == 'a.yaml:13: seed: is not a key here. It belongs under "evaluation".'


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("data:\n  pth: a.csv", 2, 'Did you mean "path"?'),
        ("data:\n  filter: x > 1", 1, "names no rows"),
        ("data: {path: a.csv, columns: {x: [1]}}", 1, "Keep one"),
        ("data:\n  columns:\n    x: [1, 2]\n    y: [1]", 4, 'length of 1, but "x" has 2'),
        ("data: https://example.org/a.csv", 1, "fetches nothing"),
        ("data: {path: a.csv, encoding: zlib}", 1, "not a text encoding"),
        ("data: {path: a.csv, decimal: ;}", 1, "must be '.' or ','"),
        ("data:\n  path: a.csv\n  models: y ~ x", 3, "top level"),
        ("models:\n  - y ~ x\n  - y + x", 3, "as in y ~ x"),
        ("title: a\nmodels: y ~ lgo(x)", 2, 'Did you mean "log"?'),
        ("models:\n  formula: y ~ x\n  family: binomal", 3, 'Did you mean "binomial"?'),
        ("models:\n  a:\n    family: poisson", 2, 'needs the key "formula"'),
        ("models:\n  a: y ~ x\n  family: binomial", 3, "belongs inside a model"),
        ("models: {formula: y ~ x, std_errors: cluster}", 1, "{cluster: COLUMN}"),
        ("evaluation: {select: {metric: AIC}}", 1, "select.model"),
        ("evaluation: {split: [0.7, 0.3]}", 1, "train: 0.8"),
        ("predict: {x: [3]}", 1, 'Values go under "columns"'),
        ("predict: [{x: 3}]", 1, "columns:"),
        ("models: {}", 1, "is empty"),
        ("data: {path: a.csv, stack: [x]}", 1, "needs at least 2"),
        ("models: {formula: y ~ x, absorb: [a, b, c, d, e, f, g, h, i, j, k]}", 1, "too many entries: the limit is 10"),
        ("models: {formula: y ~ x, lambda: 1}", 1, 'It belongs under "models.NAME.penalty"'),
        ("models: {formula: y ~ x, std_errors: {clustr: g}}", 1, 'Did you mean "cluster"?'),
        ("models: {formula: y ~ x, family: poisson, smearing: true}", 1, "already predicts means"),
        ("models: {formula: y ~ x, sweep: {d: 7..1}}", 1, "must run upwards"),
        ("models: {formula: y ~ x, sweep: {d: [1, 1.0]}}", 1, 'lists "1" twice'),
        ("models: {formula: y ~ x, sweep: {d: 1..999999999999}}", 1, "the limit is 1,000"),
        ("evaluation:\n  cv: 5", 2, 'Did you mean "cross_validation"?'),
        ("evaluation:\n  seed:1", 1, "space after the colon"),
        ("evaluation: {seed:1}", 1, "space after the colon"),
        ("evaluation: {cross_validation: 1}", 1, "at least 2"),
        ("evaluation: {cross_validation: {folds: loo, repeats: 3}}", 1, "needs random folds"),
        ("evaluation: {split: 80}", 1, "0.8 or 80%"),
        ("evaluation: {split: {test: 1}}", 1, "no rows to train on"),
        ("evaluation: {split: {column: set, test: 0.2}}", 1, "either shares"),
        ("evaluation: {time: day, stratify: g}", 1, "Keep one"),
        ("variables: {g: {levels: [low, high], reference: lwo}}", 1, 'Did you mean "low"?'),
        ("report: {confidence: nan}", 1, "expected a number"),
        ("report: {sections: [sumary]}", 1, 'Did you mean "summary"?'),
        ("report:\n  sections:\n    - data\n    - data", 4, "listed twice"),
        ("report: {name: ../a}", 1, "no folder"),
        ("expect: {max: {test_rsme: 3}}", 1, 'Did you mean "test_rmse"?'),
        ("expect: {no_findings: serius}", 1, 'Did you mean "serious"?'),
        ("title: a\nsubtitle: 'b", 2, "never closed"),
        ("author: [a, b\ntitle: c", 1, 'its "]" is missing'),
        ("report:\n    digits: 3\n  paper: a4", 3, "Line this key up"),
        ("title: a\nsubtitle\ndate: b", 2, "Put a colon"),
        ('title: "$\\beta$"', 1, "use single quotes"),
        ("title: a\nsubtitle: b\x00", 2, "control character"),
        ("title: !!python/object/apply:os.getcwd []", 1, "no YAML tags"),
        ("title: a\n---\nsubtitle: b", 2, "second document"),
        ("title: &a [*a]", 1, "repeats nothing"),
    ],
)
def test_one_fault(faults_of, text, line, words):
    (fault,) = faults_of(text)
    assert fault.startswith(f"a.yaml:{line}: ")
    assert words in fault


@pytest.mark.parametrize("text", ["", "# nothing", "- a", "x,y\n1,2"])
def test_a_file_that_is_no_spec(job_of, text):
    with pytest.raises(InputError, match=r"a\.yaml:1: a spec needs"):
        job_of(text)


def test_a_misspelt_key_is_not_also_missing(job_of):
    with pytest.raises(InputError) as caught:
        job_of("data: a.csv\nmodel: y ~ x")
    assert str(caught.value) == 'a.yaml:2: model: is not a key here. Did you mean "models"?'


@pytest.mark.parametrize("sql", ["{query: q, url_env: URL}", "{query: q, url_env: DB, url: URL}", "URL"])
def test_no_message_repeats_a_password(faults_of, sql):
    faults = faults_of("data:\n  sql: " + sql.replace("URL", "'postgresql://ann:hunter2@db/sales'"))
    assert faults and "hunter2" not in "".join(faults)


def test_an_unreadable_spec(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yaml: the spec cannot be read"):
        load(tmp_path / "absent.yaml")


def _alias_bomb():
    levels = (f"k{i}: &k{i} [{', '.join([f'*k{i - 1}'] * 9)}]" for i in range(1, 20))
    return "k0: &k0 [lol]\n" + "\n".join(levels)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#" * (limits.SPEC_BYTES + 1), "at most 1,000,000 bytes"),
        ("title: " + "[" * 500_000, "nested at most"),
        ("title:\n" + "- " * 400_000, "nested at most"),
        ("title: &a b\nauthor: [" + "*a, " * 100_000 + "]", "at most 200 aliases"),
        (_alias_bomb(), "aliases make the spec larger"),
        ("models:\n" + "  - y ~ x\n" * (limits.CANDIDATES + 1), "the limit is 1,000"),
    ],
    ids=["size", "brackets", "dashes", "aliases", "bomb", "models"],
)
def test_limits(faults_of, text, words):
    assert words in faults_of(text)[0]


def test_a_dict_that_holds_itself_or_something_odd():
    spec = {"data": "a.csv", "models": "y ~ x"}
    with pytest.raises(InputError, match="author: is a set"):
        load({**spec, "author": {"Ann", "Bo"}})
    spec["report"] = spec
    with pytest.raises(InputError, match="nested at most"):
        load(spec)
