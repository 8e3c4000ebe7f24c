"""An offset is known before any fit, so it belongs to the baseline and earns a model no credit."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

import numpy as np

from reportgen.arrays import Floats
from reportgen.candidates import Candidate
from reportgen.formula import Call, Formula, Name, evaluate
from reportgen.results.model import COUNT_FAMILIES
from reportgen.table import Table


def offset_only(candidates: Iterable[Candidate]) -> Candidate | None:
    """The first candidate that has an offset, with an intercept in place of its terms, absorbed or not."""
    candidate = next((one for one in candidates if one.formula.offsets), None)
    if candidate is None:
        return None
    formula = candidate.formula
    right = reduce(lambda left, offset: Call("+", (left, offset)), formula.offsets)
    alone = Formula.parse(Call("~", (formula.response, right)), formula.columns)
    return replace(candidate, formula=alone, absorbed=(), instruments=None)


def exposure_of(candidate: Candidate, table: Table) -> Floats | None:
    """What each row's outcome is proportional to, where offsets on a log scale make it a rate."""
    options, response = candidate.options, candidate.formula.response
    log_link = options.link == "log" or (options.link is None and options.family in COUNT_FAMILIES)
    logged = isinstance(response, Call) and response.function == "log" and isinstance(response.args[0], Name)
    if not candidate.formula.offsets or not (log_link or logged):
        return None
    inner = [offset.children[0] for offset in candidate.formula.offsets if isinstance(offset, Call)]
    return np.asarray(np.exp(np.sum([evaluate(node, table).values for node in inner], axis=0)))
