"""Two-stage least squares as a kind, with or without absorbed factors."""

from __future__ import annotations

from reportgen.candidates import Candidate
from reportgen.errors import InputError
from reportgen.formula.nodes import DOT, walk
from reportgen.models.panel.kind import FixedEffects
from reportgen.models.panel.stages import endogenous_terms


class InstrumentalVariables(FixedEffects):
    name = "instrumental_variables"
    noun = "two-stage least squares"

    def refuse_unsupported(self, candidate: Candidate) -> None:
        super().refuse_unsupported(candidate)
        listed = candidate.instruments
        assert listed
        if listed.specials or listed.offsets or not listed.terms or DOT in walk(listed.node):
            raise InputError(
                "takes columns or plain terms, as in educ: [near, log(fees)].", (*candidate.key, "instruments")
            )
        endogenous_terms(candidate)


KIND = InstrumentalVariables()
