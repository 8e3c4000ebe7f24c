"""Read a results file back: the few fields that runs are compared on, whichever release wrote them."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from reportgen.errors import InputError
from reportgen.results.store import FORMAT


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Circumstances(_Part):
    as_of: date | None = None
    params: dict[str, str] = {}
    group: str | None = None


class StoredVariable(_Part):
    name: str
    label: str
    levels: list[str] = []
    level_labels: dict[str, str] = {}


class StoredData(_Part):
    source: str | None
    sha256: str
    rows_used: int
    response: str
    variables: list[StoredVariable]


class StoredCoefficient(_Part):
    term: str
    estimate: float | None
    conf_low: float | None
    conf_high: float | None


class StoredModel(_Part):
    name: str
    formula: str
    family: str
    link: str
    weights: str | None = None
    event: str | None = None
    coefficients: list[StoredCoefficient]
    metrics: dict[str, dict[str, Any] | None] | None = None

    @property
    def meaning(self) -> tuple[str | None, ...]:
        """Two fits' coefficients can be compared only where all this is the same."""
        return self.formula, self.family, self.link, self.weights, self.event


class StoredPlan(_Part):
    metric: str
    scale: str | None = None


class StoredFinding(_Part):
    code: str
    severity: str


class Stored(_Part):
    run: Circumstances = Field(default_factory=Circumstances)
    data: StoredData
    plan: StoredPlan
    models: list[StoredModel]
    selected: str
    refit: StoredModel | None = None
    findings: list[StoredFinding]

    @property
    def winner(self) -> StoredModel:
        return next(model for model in self.models if model.name == self.selected)

    def score(self, rows: str, metric: str) -> float | None:
        value = ((self.winner.metrics or {}).get(rows) or {}).get(metric)
        return float(value) if isinstance(value, int | float) else None


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.", file=str(path)) from None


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
        stored = Stored.model_validate(tree)
    except ValidationError:
        raise refusal from None
    if all(model.name != stored.selected for model in stored.models):
        raise refusal
    return stored
