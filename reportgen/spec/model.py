"""Every key of a spec. The loader expands short forms, such as `data: cars.csv`, into these."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

Family = Literal["gaussian", "binomial", "quasibinomial", "poisson", "quasipoisson", "gamma", "negative_binomial"]
Link = Literal["identity", "log", "logit", "probit", "cloglog", "inverse", "sqrt"]
Metric = Literal["rmse", "mae", "r_squared", "rmse_relative", "rmse_log", "log_loss", "auc", "accuracy", "brier"]
Format = Literal["html", "pdf", "docx", "md", "json", "r", "csv"]


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True)


class Query(Keys):
    query: str
    url_env: str


class Window(Keys):
    column: str
    days: int


class Source(Keys):
    path: str | None = None
    columns: dict[str, list[str | None]] | None = None
    sql: Query | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    thousands: str | None = None
    header_row: int | None = None
    missing: list[str] = []
    derive: dict[str, str] = {}
    filter: str | None = None
    window: Window | None = None
    id: str | None = None


class Variable(Keys):
    label: str | None = None
    unit: str | None = None
    type: Literal["number", "factor", "date"] | None = None
    format: str | None = None
    levels: list[str] | None = None
    reference: str | None = None
    level_labels: dict[str, str] = {}
    step: float | None = None


class Cluster(Keys):
    cluster: str


class Model(Keys):
    formula: str
    sweep: dict[str, list[float]] = {}
    weights: str | None = None
    family: Family = "gaussian"
    link: Link | None = None
    std_errors: Literal["classical", "HC0", "HC1", "HC2", "HC3"] | Cluster = "classical"
    bootstrap: int | None = None
    smearing: bool = False


class Split(Keys):
    train: float | None = None
    validation: float | None = None
    test: float | None = None
    column: str | None = None


class CrossValidation(Keys):
    folds: int | Literal["loo"] = 10
    column: str | None = None
    repeats: int = 1


class Select(Keys):
    metric: Metric | None = None
    rule: Literal["best", "one_se"] = "best"
    model: str | None = None


class Evaluation(Keys):
    seed: int = 1
    sampler: Literal["rejection", "rounding"] = "rejection"
    split: Split | None = None
    cross_validation: CrossValidation | None = None
    stratify: str | None = None
    group: str | None = None
    time: str | None = None
    select: Select = Select()
    refit: bool = False
    threshold: float = 0.5


class Section(Keys):
    """A built-in section (`use`), the author's own (`text` or `file`), or a built-in one with their text first."""

    use: str | None = None
    title: str | None = None
    text: str | None = None
    file: str | None = None


class Report(Keys):
    formats: list[Format] = ["html", "pdf"]
    name: str | None = None
    preset: Literal["review", "coursework", "brief"] = "review"
    sections: list[Section] | None = None
    prose: bool = True
    focus: str | None = None
    confidence: float = 0.95
    digits: int = 3
    standardized: bool = False
    paper: Literal["a4", "letter"] = "a4"
    font_size: float = 10.5
    line_spacing: float = 1.0
    contents: bool | None = None
    logo: str | None = None
    css: str | None = None
    templates: str | None = None


class Batch(Keys):
    by: str


class Spec(Keys):
    title: str | None = None
    subtitle: str | None = None
    author: list[str] = []
    affiliation: str | None = None
    course: str | None = None
    date: str | None = None
    abstract: str | None = None
    params: dict[str, str | None] = {}
    data: Source
    variables: dict[str, Variable] = {}
    models: dict[str, Model]
    evaluation: Evaluation = Evaluation()
    predict: Source | None = None
    report: Report = Report()
    batch: Batch | None = None
