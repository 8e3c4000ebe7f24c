"""The keys of `regression_table`."""

from __future__ import annotations

from pydantic import Field

from reportgen.spec.keys.base import Keys


class RegressionTable(Keys):
    stars: bool = Field(default=False, description="Whether to mark small p-values with stars.")
