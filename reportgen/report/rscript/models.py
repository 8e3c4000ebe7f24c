"""Each candidate as a call of lm, glm, glm.nb or gam, and the way from its fit to predictions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from math import isfinite

from reportgen.candidates import Candidate
from reportgen.formula import Call, Name, Node, deparse, names_in, parse, quote, quote_name, resolve, substitute
from reportgen.report.rscript.code import call, function, indented, raw, vector
from reportgen.report.rscript.formulas import EVEN_BREAKS, Rewriter, functions_in, has_high_powers, undo
from reportgen.results.model import ModelResult
from reportgen.table import number_text

_LISTED = 2  # members of a sweep that are written out; more become a loop
_FREE_NAMES = ("degree", "df", "k", "power")  # as loop variables, these overwrite nothing in the script
_RESPONSE = 'c(predict(fit, rows, type = "response"))'

# R stops at a level that a fit never saw. Such rows are blanked, and so get no prediction.
_BLANK_UNSEEN = [
    "terms <- model.frame(delete.response(terms(fit)), rows, na.action = na.pass)",
    "seen <- Reduce(`&`, Map(`%in%`, terms[names(fit$xlevels)], fit$xlevels), TRUE)",
    "rows[!seen, ] <- NA",
]


@dataclass(frozen=True)
class RModel:
    candidate: Candidate
    result: ModelResult
    formula: Node
    rewrite: Rewriter

    @cached_property
    def smooth(self) -> bool:
        return "s" in functions_in(self.formula)

    @property
    def least_squares(self) -> bool:
        return self.result.least_squares and not self.smooth and not self.result.r_call

    @property
    def prediction(self) -> str | None:
        """Code in `fit` and `rows`, where R has any."""
        if self.result.r_call or self.result.kind != "glm":
            return self.result.r_call.predict if self.result.r_call else None
        return "predict(fit, rows)" if self.least_squares else _RESPONSE

    @cached_property
    def _undone(self) -> tuple[str, Node]:
        response = self.candidate.formula.response
        return undo(response, self.result.scale, self.rewrite) if self.result.response_transform else ("p", response)

    @property
    def outcome(self) -> Node:
        return self._undone[1]

    @property
    def inverse(self) -> str:
        """Code for the outcome, given the left side's value `p`."""
        return self._undone[0]

    def fitting(self, frame: str) -> str:
        assert isinstance(self.formula, Call)
        left, right = self.formula.args
        if isinstance(left, Call) and left.function != "cbind" and self.result.event not in (None, "TRUE", "1"):
            left = Call("factor", (left,))
        text = deparse(replace(self.rewrite, frame=frame)(Call("~", (left, right))))
        family, link = self.result.family, self.candidate.options.link
        options = {"data": frame, "weights": self.candidate.weights and quote_name(self.candidate.weights)}
        if r_call := self.result.r_call:
            text = r_call.formula or text
            if r_call.lines:
                body = [f"rows <- {frame}", f"formula <- {text}", *r_call.lines]
                return "\n".join(["local({", *indented(body), "})"])
            return call(r_call.function, text, **{**options, **r_call.options})
        if self.least_squares:
            return call("lm", text, **options, tol="1e-13" if has_high_powers(right) else None)
        if family == "negative_binomial" and not self.smooth:
            return call("MASS::glm.nb", text, **options, link=link)
        name = {"gamma": "Gamma", "negative_binomial": "mgcv::nb"}.get(family, family)
        spelt = call(name, link=link and quote(link)) if link or name == "mgcv::nb" else name
        if self.smooth:
            return call("mgcv::gam", text, family=None if spelt == "gaussian" else spelt, **options, method='"REML"')
        if self.result.own_start:
            estimates = (row.estimate for row in self.result.coefficients)
            options["start"] = vector(f"{value:.12g}" if isfinite(value) else "0" for value in estimates)
        return call("glm", text, family=spelt, **options)


@dataclass(frozen=True)
class RModels:
    members: Sequence[RModel]
    frame: str  # the parameter of the functions that fit

    def preamble(self) -> list[str]:
        used = set[str]().union(*(functions_in(model.rewrite(model.formula)) for model in self.members))
        lines = ["library(splines)"] if used & {"ns", "bs"} else []
        if "even_breaks" in used:
            lines.append(EVEN_BREAKS)
        lines += dict.fromkeys(f"library({m.result.r_call.package})" for m in self.members if m.result.r_call)
        if any(model.result.own_start for model in self.members):
            lines.append(
                "# R finds no starting values, so it starts at the report's estimates. Last digits may differ."
            )
        if "s" in used:
            lines.append("# mgcv's smooths agree closely with the report's, though not to the last digit.")
        return lines

    @cached_property
    def shared_inverse(self) -> str | None:
        """The way back to the outcome, where one serves every fit. Otherwise each fit carries its own."""
        inverses = {model.inverse for model in self.members}
        simple = len(inverses) == 1 and not any(model.result.smearing for model in self.members)
        return inverse if simple and "$" not in (inverse := inverses.pop()) else None

    @cached_property
    def shared_prediction(self) -> str | None:
        """Likewise the code that predicts."""
        codes = {model.prediction for model in self.members}
        if len(codes) == 1:
            return codes.pop()
        return None if any(model.result.r_call for model in self.members) else _RESPONSE

    def fitter(self, model: RModel) -> str:
        """A function from rows to a fit."""
        code = model.fitting(self.frame)
        if self.shared_inverse is None:
            smear = "TRUE" if model.result.smearing else None
            code = call("structure", code, back=f"function(p) {model.inverse}", smear=smear)
        if self.shared_prediction is None and model.prediction:
            code = f'`attr<-`({code}, "predict", function(fit, rows) {model.prediction})'
        return f"function({self.frame}) {code}"

    def listing(self) -> Iterator[str]:
        yield "models <- list()"
        for _, group in groupby(self.members, lambda model: model.candidate.key):
            sweep = list(group)
            if len(sweep) > _LISTED and (loop := self._loop(sweep)):
                yield from loop
            else:
                yield from (f"{_entry(model.candidate.name)} <- {self.fitter(model)}" for model in sweep)

    def _loop(self, sweep: Sequence[RModel]) -> list[str]:
        """A sweep as a loop, unless its values reach what had to be rewritten. bquote keeps the terms' names."""
        first, candidate = sweep[0], sweep[0].candidate
        slots = {name: name if name in _FREE_NAMES else f"value{n}" for n, name in enumerate(candidate.sweep, 1)}
        typed = parse(candidate.options.formula)
        if any(model.formula != model.candidate.formula.node or model.inverse != first.inverse for model in sweep):
            return []
        own_call = any(model.result.r_call or model.result.own_start for model in sweep)
        if own_call or candidate.swept_columns or "cut" in functions_in(typed):
            return []
        typed = substitute(typed, {name: raw(f".({slot})") for name, slot in slots.items()})
        template = replace(first, formula=resolve(typed, names_in(first.formula)))
        loops = (
            f"for ({slots[name]} in {_values(list(map(float, values)))})"
            for name, values in candidate.options.sweep.items()
        )
        parts: list[str] = []
        for name, slot in slots.items():
            parts += [quote(f", {name} " if parts else f"{candidate.key[-1]} ({name} "), slot]
        label = call("paste0", *parts, quote(")"))
        return [f"{' '.join(loops)} models[[{label}]] <-", f"  eval(bquote({self.fitter(template)}))"]

    def predictor(self, *, unseen: bool) -> list[str]:
        """The definition of `predicted(fit, rows)`; nothing where R's own `predict` will do."""
        body = list(_BLANK_UNSEEN) if unseen else []
        value = self.shared_prediction or 'attr(fit, "predict")(fit, rows)'
        if self.shared_inverse is not None:
            once = len(re.findall(r"\bp\b", self.shared_inverse)) == 1
            direct = re.sub(r"\bp\b", lambda _: value, self.shared_inverse)
            body += [direct] if once else [f"p <- {value}", self.shared_inverse]
        elif any(model.result.smearing for model in self.members):
            body += [
                'e <- if (is.null(attr(fit, "smear"))) 0 else resid(fit)  # Duan\'s smearing',
                "w <- if (length(e) > 1 && !is.null(weights(fit))) weights(fit) else rep(1, length(e))",
                f'sapply({value}, function(p) weighted.mean(attr(fit, "back")(p + e), w))',
            ]
        else:
            body.append(f'attr(fit, "back")({value})')
        return [] if body == ["predict(fit, rows)"] else function("predicted", "fit, rows", body)


def _entry(name: str) -> str:
    return f"models${name}" if deparse(Name(name)) == name else f"models[[{quote(name)}]]"


def _values(values: Sequence[float]) -> str:
    if len(values) > 2 and values[0] % 1 == 0 and all(v == values[0] + step for step, v in enumerate(values)):
        return f"{number_text(values[0])}:{number_text(values[-1])}"
    return vector(map(number_text, values))
