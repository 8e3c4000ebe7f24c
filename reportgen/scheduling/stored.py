"""Read a results file back: the few fields that runs are compared on, whichever release wrote them."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import from_json

from reportgen.errors import InputError
from reportgen.results.store import FORMAT


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Circumstances(_Part):
    as_of: date | None = None
    params: dict[str, str] = {}
    group: str | None = None


class Choice(_Part):
    """The value of a parameter that chooses rows. It may be a path, so only its digest is kept."""

    digest: str
    default: bool


class SeriesKey(_Part):
    """Which report a run belongs to, among those of one spec."""

    name: str  # a digest of the report's name and its batch's column
    choices: dict[str, Choice]


class StoredVariable(_Part):
    name: str
    label: str
    levels: list[str] = []
    level_labels: dict[str, str] = {}


class StoredLoss(_Part):
    reason: str


class StoredFile(_Part):
    name: str
    sha256: str


class StoredReading(_Part):
    files: list[StoredFile] = []
    lookups: list[StoredFile] = []


class StoredData(_Part):
    source: str | None
    sha256: str
    rows_used: int
    response: str
    variables: list[StoredVariable]
    losses: list[StoredLoss] = []
    newest: date | None = None
    rows_by_day: dict[date, int] | None = None
    reading: StoredReading | None = None


class StoredCoefficient(_Part):
    term: str
    estimate: float | None
    conf_low: float | None
    conf_high: float | None
    outcome: str | None = None
    reference: str | None = None  # the outcome that it is set against

    @property
    def name(self) -> str:
        return self.term if self.outcome is None else f"{self.outcome}:{self.term}"


class StoredModel(_Part):
    name: str
    formula: str
    family: str
    link: str
    weights: str | None = None
    classes: tuple[str, ...] = ()
    event: str | None = None
    kind: str | None = None  # the first release had one kind, and stored none
    coefficients: list[StoredCoefficient]
    metrics: dict[str, dict[str, Any] | None] | None = None
    response_transform: str | None = None

    @property
    def response(self) -> str:
        return "".join(self.formula.partition("~")[0].split())

    @property
    def meaning(self) -> tuple[object, ...]:
        """Two fits' coefficients can be compared only where all this is the same."""
        return self.kind or "glm", self.formula, self.family, self.link, self.weights, self.classes or self.event


class StoredPlan(_Part):
    metric: str
    scale: str | None = None


class StoredTest(_Part):
    method: str
    p_value: float | None = None
    estimate: float | None = None
    conf_low: float | None = None
    conf_high: float | None = None


class StoredFinding(_Part):
    code: str
    severity: str


class StoredMonitor(_Part):
    metric: str
    score: float | None = None


class StoredAnalysis(_Part):
    data: StoredData
    findings: list[StoredFinding]
    confidence: float = 0.95
    plan: StoredPlan | None = None
    models: list[StoredModel] = []
    selected: str | None = None
    refit: StoredModel | None = None
    test: StoredTest | None = None
    monitor: StoredMonitor | None = None

    @model_validator(mode="after")
    def _has_its_winner(self) -> StoredAnalysis:
        if self.selected is not None and self.winner is None:
            raise ValueError("the selected model is absent")
        return self

    @property
    def winner(self) -> StoredModel | None:
        return next((model for model in self.models if model.name == self.selected), None)

    @property
    def reported(self) -> list[StoredModel]:
        """The fits whose coefficients the report gives."""
        return [self.refit or self.winner] if self.winner else self.models

    def score(self, rows: str, metric: str) -> float | None:
        if rows == "new":
            return self.monitor.score if self.monitor and self.monitor.metric == metric else None
        metrics = self.winner.metrics if self.winner else None
        value = ((metrics or {}).get(rows) or {}).get(metric)
        return float(value) if isinstance(value, int | float) else None


class Stored(_Part):
    run: Circumstances = Field(default_factory=Circumstances)
    series: SeriesKey | None = None  # only in a history, and not in the first release's
    analyses: dict[str, StoredAnalysis]
    spec: dict[str, Any] | None = None  # not in a history, nor in the first release's


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.", file=str(path)) from None


def analyses_in(tree: dict[str, Any]) -> Any:
    """The short form's one analysis is the top of the file, and has the name ""."""
    return tree.get("analyses", {"": tree})


def parse_stored(content: bytes, file: str) -> Stored:
    refusal = InputError("is not a results file, or is damaged. Write one with --format json.", file=file)
    try:
        tree = from_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValueError:
        raise refusal from None
    if not isinstance(tree, dict) or not isinstance(version := tree.get("format"), int):
        raise refusal
    if version > FORMAT:
        raise InputError(
            f"is in format {version}, and this release reads up to {FORMAT}. Upgrade reportgen.", file=file
        )
    try:
        return Stored.model_validate(tree | {"analyses": analyses_in(tree)})
    except ValidationError:
        raise refusal from None
