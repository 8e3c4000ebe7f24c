"""The fitted equation, with the words that say what its symbols stand for."""

from __future__ import annotations

import math
from collections import Counter
from itertools import groupby

from reportgen.document.blocks import Block, Equation
from reportgen.document.text import Text
from reportgen.formula import Call, Name, Number, parse
from reportgen.report import term_names as names
from reportgen.report.context import Item, OnRequest, Teaching, sentences
from reportgen.report.meaning.phrases import Phrases
from reportgen.report.meaning.trust import bent
from reportgen.report.tex import expression_tex, number_tex, text_tex
from reportgen.results.effects import Factor, Layout

_PARTS = 14
_READABLE_DIGITS = 8
_LEVELS = 6  # a term with more coefficients for levels is written as one symbol
_LINKS = {
    "identity": "{}",
    "log": r"\log({})",
    "logit": r"\operatorname{{logit}}({})",
    "probit": r"\Phi^{{-1}}({})",
    "cloglog": r"\log(-\log(1 - {}))",
    "inverse": "1 / {}",
    "sqrt": "{}^{{1/2}}",
}


def equation(words: Phrases) -> list[Item]:
    """It repeats the table, so outside coursework it is shown only for a line or a polynomial in one predictor."""
    writer, powers = _Writer(words), words.found.powers
    parts = writer.right_side()
    shown = [*parts[:_PARTS], r"+ \cdots"] if len(parts) > _PARTS else parts
    fitted = Equation(_joined(_left_side(words), shown), "equation")
    blocks = [*_general_form(words), sentences([words.say("model.equation")]), fitted]
    if key := writer.key(cut=len(parts) > _PARTS):
        blocks.append(sentences(key))
    items: list[Item] = list(map(Teaching, blocks))
    line = [effect.form for effect in words.found.effects] in (["slope"], ["log_slope"])
    if line and not key and not bent(words.context, words.found.effects[0]):
        items[-2:] = blocks[-2:]
    if powers is None:
        return items
    x = expression_tex(Name(powers.column), words.bare_label) if writer.x is None else "x"
    terms = [_product(value, powers.digits, [_power(x, k)] if k else []) for k, value in enumerate(powers.coefficients)]
    written = Equation(_joined(_left_side(words), terms), "equation_in_powers")
    if powers.digits > _READABLE_DIGITS:
        return [*items, OnRequest(written)]
    return [
        *items,
        sentences([words.say("model.plain_powers", x=words.label(writer.x) if writer.x else None)]),
        written,
    ]


def _general_form(words: Phrases) -> list[Block]:
    slopes = sum(bool(layout.factors) for layout in words.found.layout)
    terms = [rf"\beta_{{{j}}} x_{{i{j}}}" for j in range(1, slopes + 1)]
    if len(terms) > 3:
        terms[1:-1] = [r"\cdots"]
    if slopes < len(words.found.layout):
        terms.insert(0, r"\beta_0")
    terms += [f"f_{{{j}}}(z_{{i{j}}})" for j in range(1, len(words.found.smooths) + 1)]
    if words.found.offsets:
        terms.append(r"\text{offset}_i")
    if words.least_squares:
        left, terms, key = "y_i", [*terms, r"\varepsilon_i"], "model.general_linear"
    else:
        left, key = _LINKS[words.model.link].format("p_i" if words.binary else r"\mu_i"), "model.general"
    written = Equation(_joined(left, [f"+ {term}" for term in terms]), "general_form")
    return [sentences([words.say(key, weighted=words.model.weights)]), written]


def _left_side(words: Phrases) -> str:
    outcome = expression_tex(parse(words.found.outcome), words.bare_label)
    return _LINKS[words.model.link].format(r"\hat{p}" if words.binary else rf"\widehat{{{outcome}}}")


def _joined(left: str, parts: list[str]) -> tuple[str, ...]:
    first, *rest = parts or ["0"]
    first = "-" + first.removeprefix("- ") if first.startswith("- ") else first.removeprefix("+ ")
    return (f"{left} = {first}", *rest)


def _product(value: float, digits: int, factors: list[str]) -> str:
    return " ".join(["-" if value < 0 else "+", r" \cdot ".join([number_tex(abs(value), digits), *factors])])


def _power(base: str, degree: int) -> str:
    return base if degree == 1 else f"{base}^{{{degree}}}"


class _Writer:
    def __init__(self, words: Phrases) -> None:
        self.words = words
        self.symbols: dict[str, int] = {}  # each kind of symbol, and the first part that uses it
        self.letters: Counter[str] = Counter()
        self.parts: list[str] = []
        # A long label in every term of a polynomial would bury the numbers.
        lone = words.found.predictors[0] if len(words.found.predictors) == 1 else None
        repeated = (
            sum(f.level is None and not names.is_spline(f) for row in words.found.layout for f in row.factors) > 2
        )
        self.x = lone if lone and repeated and len(words.label(lone)) > 6 else None

    def right_side(self) -> list[str]:
        found = self.words.found
        rows = zip(found.layout, self.words.model.coefficients, strict=True)
        for _, group in groupby(rows, key=lambda row: row[0].term):
            term = [(layout, row.estimate) for layout, row in group if not math.isnan(row.estimate)]
            if len(self.parts) > _PARTS:
                break
            if term and not self.as_one_symbol(term[0][0], len(term)):
                for layout, value in term:
                    self.parts.append(_product(value, found.digits, list(map(self.factor, layout.factors))))
        for layout in found.smooths:
            self.as_one_symbol(layout, 1)
        offsets = [expression_tex(parse(offset), self.words.bare_label) for offset in found.offsets]
        return [*self.parts, *(f"+ {offset}" for offset in offsets)]

    def use(self, symbol: str) -> None:
        self.symbols.setdefault(symbol, len(self.parts))

    def next(self, letter: str) -> str:
        self.letters[letter] += 1
        return f"{letter}_{{{self.letters[letter]}}}"

    def as_one_symbol(self, layout: Layout, size: int) -> bool:
        """Splines and long lists of levels, whose coefficients would be of no use here."""
        levels = [self.name(factor) for factor in layout.factors if factor.level is not None]
        if any(map(names.is_spline, layout.factors)):
            self.use("spline")
            self.parts.append(f"+ {self.next('f')}({', '.join(map(self.name, layout.factors))})")
        elif levels and size > _LEVELS and all(factor.index is None for factor in layout.factors):
            self.use("lookup")
            numbers = [self.factor(factor) for factor in layout.factors if factor.level is None]
            self.parts.append("+ " + r" \cdot ".join([f"{self.next('b')}({', '.join(levels)})", *numbers]))
        else:
            return False
        return True

    def name(self, factor: Factor, binding: int = 0) -> str:
        if self.x and names.argument(factor) == Name(self.x):
            return "x"
        return expression_tex(names.argument(factor), self.words.bare_label, binding)

    def factor(self, factor: Factor) -> str:
        if factor.level is not None:
            self.use("indicator")
            if factor.level == "TRUE" and names.function_of(factor) not in (None, "factor"):
                return f"[{self.name(factor)}]"
            level = text_tex(names.level_name(self.words.context, factor, factor.level))
            interval = names.function_of(factor) == "cut" and factor.level[:1] in "(["
            return "[{} {} {}]".format(self.name(factor), r"\in" if interval else "=", level)
        if factor.suffix:
            return text_tex(factor.expression + factor.suffix)
        if names.is_raw_power(factor):
            return _power(self.name(factor, 4), factor.index or 1)
        if names.is_orthogonal(factor):
            self.use("orthogonal")
            return f"P_{{{factor.index or 1}}}({self.name(factor)})"
        if one := names.label_of_one(self.words.context, factor):
            self.use("indicator")
            return f"[{self.name(factor)} = {text_tex(one)}]"
        variable = self.words.context.variable(factor.expression.strip("`"))
        if variable.kind == "date":
            self.use("date")
        match names.node_of(factor):
            case Call("I", (Call("^", (Name(name), Number(power))),)) if name == self.x and power.is_integer():
                return _power("x", int(power))
        return self.name(factor, 2)

    def key(self, cut: bool) -> list[Text]:
        words = self.words
        said = (
            [words.say("model.link_probit" if words.model.link == "probit" else "model.link")] if words.binary else []
        )
        if self.x:
            said.append(words.say("model.symbol_x", variable=words.context.variable(self.x)))
        said += [words.say(f"model.symbol_{symbol}") for symbol, part in self.symbols.items() if part < _PARTS]
        if words.found.centre == "median":
            said.append(words.say("model.medians"))
        return [*said, words.say("model.cut")] if cut else said
