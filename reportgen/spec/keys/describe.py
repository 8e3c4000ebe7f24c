"""The keys of `describe`."""

from __future__ import annotations

from pydantic import Field

from reportgen.spec.keys.base import Keys


class Describe(Keys):
    columns: list[str] = Field(description="The columns to describe.")
    by: str | None = Field(default=None, description="The column whose groups are described apart.")


AnyDescribe = Describe
