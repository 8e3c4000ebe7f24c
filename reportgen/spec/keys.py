"""Every key of a spec. The text under a key is its description in the JSON Schema."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, ValidationInfo, model_validator

from reportgen import limits
from reportgen.spec import short_forms
from reportgen.spec.choices import (
    Errors,
    Family,
    Format,
    Link,
    Metric,
    Paper,
    Preset,
    Rule,
    Sampler,
    SectionName,
    VariableType,
)
from reportgen.spec.values import (
    Codes,
    Count,
    Days,
    Expression,
    FileName,
    FilePath,
    Number,
    Probability,
    Seed,
    Share,
    Swept,
    Title,
    VariableName,
    Words,
    as_list,
    choose,
    distinct,
    short,
    spelled,
    stands_for,
)

_FAMILIES = {"Gamma": "gamma", "normal": "gaussian", "logistic": "binomial", "negbin": "negative_binomial"}
_AnyFormat = Annotated[Format, spelled(Format, {"word": "docx", "markdown": "md", "R": "r"})]


class Keys(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A key with nothing after it takes its default."""
        if not isinstance(given, dict):
            return {} if given is None else given
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        if info.context:
            info.context.check_rules(self)
        return self


class Query(Keys):
    query: str
    """A SELECT statement. Each `:name` in it is bound to that parameter."""
    url_env: VariableName
    """The environment variable that holds the database's URL."""


class Period(Keys):
    column: str
    """A date column."""
    days: Days
    """A number of days, counted back from the run date."""


class Source(Keys):
    path: FilePath | None = None
    """The data file, relative to the spec."""
    columns: dict[str, Annotated[list[str | None], short(as_list, list[str | None] | str)]] | None = None
    """Inline data: each column's name and its values."""
    sql: Query | None = None
    """A database query."""
    format: str | None = None
    """The file's format, such as csv or parquet, where its extension does not say."""
    sheet: Words | None = None
    """The sheet of a workbook."""
    encoding: str | None = None
    """The text encoding, such as utf-8 or cp1252."""
    separator: str | None = None
    """The mark between fields, or the word tab or whitespace."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    thousands: Annotated[str, Field(max_length=1)] | None = None
    """The mark between thousands."""
    header_row: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    """The line or row, from 1, that holds the column names. 0 means that there is none."""
    footer_rows: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    """How many rows of totals or notes lie under the table."""
    missing: Codes = []
    """Further codes that mean a missing value."""
    derive: dict[str, Expression] = {}
    """New columns, each an R expression, computed in order."""
    filter: Expression | None = None
    """An R condition. Rows where it is true are kept."""
    window: Period | None = None
    """Keeps the rows of the last days up to the run date."""
    id: str | None = None
    """The column that names rows in the report."""


class Variable(Keys):
    label: Words | None = None
    """The name that the report uses."""
    unit: Words | None = None
    """The unit, as it reads after a number."""
    type: Annotated[VariableType, spelled(VariableType, {"numeric": "number", "categorical": "factor"})] | None = None
    """How the column is treated."""
    format: str | None = None
    """How dates are written, such as %d/%m/%Y."""
    levels: Annotated[list[str], Field(min_length=1), AfterValidator(distinct)] | None = None
    """A factor's levels in order. The first is the reference."""
    reference: Words | None = None
    """The level that the others are compared with."""
    level_labels: dict[str, str] = {}
    """The name that the report uses for each level."""
    step: Annotated[float, Field(gt=0)] | None = None
    """The change in this variable that sentences describe."""


class Cluster(Keys):
    cluster: str
    """The column whose groups of rows are not independent."""


def _std_errors(given: Any) -> str | Cluster:
    return (
        Cluster.model_validate(given) if isinstance(given, dict | Cluster) else choose(given, Errors, {"robust": "HC3"})
    )


class Model(Keys):
    formula: Expression
    """An R formula."""
    sweep: dict[str, Swept] = {}
    """Values for names in the formula, as a list or a range such as 1..7. Each gives a candidate."""
    weights: str | None = None
    """The column of weights."""
    family: Annotated[Family, spelled(Family, _FAMILIES)] = "gaussian"
    """The distribution of the response."""
    link: Annotated[Link, spelled(Link)] | None = None
    """The link function. The default is R's for the family."""
    std_errors: Annotated[
        Errors | Cluster, PlainValidator(_std_errors, json_schema_input_type=Errors | Literal["robust"] | Cluster)
    ] = "classical"
    """The standard errors that tables, tests and sentences use."""
    bootstrap: Annotated[
        Annotated[int, Field(ge=20, le=100_000)] | None, short(short_forms.resamples, int | bool | None)
    ] = None
    """The number of resamples for bootstrap intervals. `true` means 1000."""
    smearing: bool = False
    """Whether to transform predictions back to means, by Duan's smearing, instead of medians."""


class Split(Keys):
    train: Share | None = None
    """The share of rows to fit on. The default is what the others leave."""
    validation: Share | None = None
    """The share of rows to choose the model on."""
    test: Share | None = None
    """The share of rows to score the winner on. Where only `train` is given, it is the rest."""
    column: str | None = None
    """A column that assigns each row to train, validation or test."""


def _with_the_rest(split: Split) -> Split:
    held_out = (split.validation or 0) + (split.test or 0)
    if split.column:
        return split
    train = round(1 - held_out, 12) if split.train is None else split.train
    test = split.test if held_out else round(1 - train, 12)
    return split.model_copy(update={"train": train, "validation": split.validation or None, "test": test or None})


_Folds = Annotated[int, Field(ge=2)] | Literal["loo"]


class CrossValidation(Keys):
    folds: Annotated[_Folds, PlainValidator(short_forms.folds, json_schema_input_type=_Folds)] = 10
    """The number of folds, or loo for leave-one-out."""
    column: str | None = None
    """A column that assigns each row to a fold."""
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    """How many times to draw the folds."""


class Select(Keys):
    metric: Annotated[Metric, spelled(Metric, {"r2": "r_squared"})] | None = None
    """The score that decides. The default is rmse, or log_loss for a binary response."""
    rule: Annotated[Rule, spelled(Rule, {"1se": "one_se"})] = "best"
    """The best score wins, or the simplest model within one standard error of it."""
    model: Words | None = None
    """The candidate to report, whatever the scores."""


class Evaluation(Keys):
    seed: Seed = 1
    """The seed, as in R's set.seed()."""
    sampler: Annotated[Sampler, spelled(Sampler)] = "rejection"
    """R's sampler: rejection is today's, and rounding is the one before R 3.6."""
    split: Annotated[Split, AfterValidator(_with_the_rest), short(stands_for("train"), Split | float)] | None = None
    """How to divide the rows. A lone share is the training set's, and the rest is the test set."""
    cross_validation: Annotated[
        CrossValidation | None, short(short_forms.cross_validation, CrossValidation | _Folds | bool | None)
    ] = None
    """Cross-validation on the training rows. A lone value is the number of folds."""
    stratify: str | None = None
    """A column whose mix is kept in every set and fold."""
    group: str | None = None
    """A column whose groups are never divided between sets or folds."""
    time: str | None = None
    """A column that orders the rows, so that later ones are predicted from earlier ones."""
    select: Select = Field(default_factory=Select.model_construct)
    """How the winner is chosen."""
    refit: bool = False
    """Whether to fit the winner again on every row, after testing."""
    threshold: Probability = 0.5
    """The probability from which an event is predicted."""


class Section(Keys):
    use: Annotated[SectionName, spelled(SectionName)] | None = None
    """A built-in section. With `text` or `file`, your words come first."""
    title: Words | None = None
    """The heading."""
    text: str | None = None
    """Your own words, in Markdown."""
    file: FilePath | None = None
    """A Markdown file, inside the spec's folder, in place of `text`."""


class Report(Keys):
    formats: Annotated[list[_AnyFormat], Field(min_length=1), short(as_list, list[_AnyFormat] | _AnyFormat)] = [
        "html",
        "pdf",
    ]
    """The files to write."""
    name: FileName | None = None
    """The files' name, without folder or extension. The default is the spec's."""
    preset: Annotated[Preset, spelled(Preset)] = "review"
    """How much the report shows and explains."""
    sections: list[Annotated[Section, short(stands_for("use"), Section | SectionName)]] | None = None
    """The sections, in order. A plain name is a built-in one."""
    prose: bool = True
    """Whether to write the automatic sentences."""
    focus: str | None = None
    """The predictor that the summary leads with."""
    confidence: Probability = 0.95
    """The level of every interval."""
    digits: Annotated[int, Field(ge=1, le=15)] = 3
    """Significant digits in tables and sentences."""
    standardized: bool = False
    """Whether to show standardized coefficients too."""
    paper: Annotated[Paper, spelled(Paper, {"A4": "a4", "Letter": "letter"})] = "a4"
    """The paper size."""
    font_size: Annotated[float, Field(ge=7, le=20)] = 10.5
    """The size of the text, in points."""
    line_spacing: Annotated[float, Field(ge=0.8, le=3)] = 1.0
    """1 is single spacing, and 2 is double."""
    contents: bool | None = None
    """Whether to list the sections. By default, a long report does."""
    logo: FilePath | None = None
    """An image for the title block, inside the spec's folder."""
    css: FilePath | None = None
    """A style sheet, inside the spec's folder, applied after the built-in ones."""
    templates: FilePath | None = None
    """A folder, inside the spec's, whose files override the built-in templates."""


class Batch(Keys):
    by: str
    """The column whose every value gets a report."""


class Expect(Keys):
    min_rows: Count | None = None
    """The fewest rows that the models may use."""
    max_missing: Share | None = None
    """The largest share of rows that may be lost to missing values."""
    max_age: Period | None = None
    """How old the newest date may be on the run date."""
    max: dict[str, Number] = {}
    """Ceilings on the winner's scores, such as test_rmse."""
    min: dict[str, Number] = {}
    """Floors on the winner's scores, such as cv_r_squared."""
    model: Words | None = None
    """The candidate that should win."""
    no_findings: Codes = []
    """Findings that must not arise: their codes, or a severity (note, warning or serious) for it and worse."""


_AnyModel = Annotated[Model, short(short_forms.model, Model | str)]
_AnySource = Annotated[Source, short(stands_for("path"), Source | str)]


class Spec(Keys):
    title: Title | None = None
    """The report's title."""
    subtitle: Title | None = None
    """A line under the title."""
    author: Annotated[list[Words], short(as_list, list[str] | str)] = []
    """One author, or a list."""
    affiliation: Words | None = None
    """The authors' institution or team."""
    course: Words | None = None
    """The course or assignment."""
    date: Annotated[Words | None, AfterValidator(lambda text: None if text == "today" else text)] = None
    """The date in the title block, as typed. The default, or `today`, is the run date."""
    abstract: str | None = None
    """An abstract, in Markdown."""
    params: dict[str, str | None] = {}
    """Parameters with their defaults. `${name}` uses one, and `--set` changes it."""
    data: _AnySource
    """The rows to analyse. A lone value is the path."""
    variables: dict[str, Annotated[Variable, short(stands_for("label"), Variable | str)]] = {}
    """Labels, units and types, by column. A lone value is the label."""
    models: Annotated[
        dict[str, _AnyModel],
        Field(min_length=1, max_length=limits.CANDIDATES),
        short(lambda given: given, dict[str, _AnyModel] | list[_AnyModel] | _AnyModel),  # the loader names them
    ]
    """The candidates by name. One formula, or a list of them, needs no names."""
    evaluation: Evaluation = Field(default_factory=Evaluation.model_construct)
    """How the candidates are scored and chosen."""
    predict: _AnySource | None = None
    """New rows to predict, in the same forms as `data`."""
    report: Report = Field(default_factory=Report.model_construct)
    """What the report holds and how it looks."""
    batch: Annotated[Batch, short(stands_for("by"), Batch | str)] | None = None
    """One report for each group of rows. A lone value is the column."""
    expect: Expect = Field(default_factory=Expect.model_construct)
    """Conditions on the data and the results. A failure shows on page one and gives exit status 3."""
