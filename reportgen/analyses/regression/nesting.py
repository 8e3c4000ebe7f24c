"""Tests between candidates of which one contains the other."""

from __future__ import annotations

from collections.abc import Sequence

from reportgen.models import by_kind
from reportgen.models.kind import FittedModel
from reportgen.results.model import NestedTest


def nested_tests(fits: Sequence[FittedModel]) -> tuple[NestedTest, ...]:
    """Each model against the largest one that it contains, so that a chain of models gives a chain of tests."""
    tests = []
    for kind, own in by_kind(fits):
        by_size = sorted(own, key=lambda fit: fit.df_model)
        for place, larger in enumerate(by_size):
            attempts = (kind.nested_test(smaller, larger) for smaller in reversed(by_size[:place]))
            if test := next(filter(None, attempts), None):
                tests.append(test)
    return tuple(tests)
