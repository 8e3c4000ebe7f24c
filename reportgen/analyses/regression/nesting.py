"""Tests between candidates of which one contains the other."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.models.glm import Fit, compare_nested
from reportgen.results.model import NestedTest


def nested_tests(fits: Sequence[Fit]) -> tuple[NestedTest, ...]:
    """Each model against the largest one that it contains, so that a chain of models gives a chain of tests."""
    by_size = sorted(fits, key=lambda fit: fit.rank)
    tests = []
    for larger in by_size:
        attempts = (compare_nested(smaller, larger) for smaller in reversed(by_size) if smaller.rank < larger.rank)
        if test := next((attempt for attempt in attempts if attempt), None):
            tests.append(test)
    return tuple(tests)
