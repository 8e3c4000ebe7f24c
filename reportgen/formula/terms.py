"""A formula's operators expanded into terms, in R's order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formula.deparser import deparse
from reportgen.formula.expression import brief, check_calls
from reportgen.formula.names import resolve
from reportgen.formula.nodes import DOT, Call, Constant, Name, Node, Number, String, names_in, walk
from reportgen.formula.parser import parse

_MOST_PRODUCTS = 2_000_000  # pairs of terms multiplied while expanding one formula
_TOO_MANY = (
    f"expands to more than {limits.MODEL_COLUMNS:,} terms. Lower the power, or list the interactions that you need."
)

BARS = ("|", "||")
TWO_PART_RESPONSES = ("Surv", "Pair")
_GROUPINGS = ("strata", "cluster")


def _columns(nodes: Iterable[Node]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for node in nodes for name in names_in(node)))


@dataclass(frozen=True)
class Term:
    variables: tuple[Node, ...]

    @cached_property
    def label(self) -> str:
        return ":".join(map(deparse, self.variables))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return _columns(self.variables)


@dataclass(frozen=True)
class Formula:
    response: Node
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Node, ...]  # the calls of offset()
    node: Node  # as typed, with names resolved
    specials: tuple[Call, ...] = ()  # strata(g), cluster(g) and random effects, which only some kinds of model take

    @classmethod
    def parse(cls, source: str | Node, columns: Sequence[str], reserved: Iterable[str] = ()) -> Formula:
        """The dot stands for the columns that are neither in the response nor `reserved`."""
        typed = check_formula(parse(source) if isinstance(source, str) else source)
        response, right = (resolve(side, columns) for side in typed.args)
        if not names_in(response) or DOT.name in names_in(response):
            raise InputError("needs a column on the left of the ~.")
        specials = tuple(dict.fromkeys(_specials(right)))
        grouping = _columns(special.args[-1] if special.function in BARS else special for special in specials)
        left_out = {*names_in(response), *reserved, *grouping}
        expansion = _Expansion(response, [column for column in columns if column not in left_out], specials)
        terms = expansion.terms(right)
        return cls(response, terms, expansion.intercept, expansion.offsets, Call("~", (response, right)), specials)

    def with_terms(self, terms: Iterable[Term]) -> Formula:
        """With the same response, intercept, offsets and special terms, and no dot."""
        terms = tuple(terms)
        parts = [reduce(lambda left, right: Call(":", (left, right)), term.variables) for term in terms]
        parts += [*self.offsets, *(Call("(", (one,)) if one.function in BARS else one for one in self.specials)]
        if not self.intercept or not parts:
            parts.insert(0, Number(float(self.intercept)))
        right = Call("+", tuple(parts)) if parts[1:] else parts[0]
        return replace(self, terms=terms, node=Call("~", (self.response, right)))

    def containing(self, number: int) -> frozenset[int]:
        """The terms that contain this one. All are numbered from 1."""
        own = set(self.terms[number - 1].variables)
        return frozenset(place for place, other in enumerate(self.terms, 1) if own < set(other.variables))

    @cached_property
    def text(self) -> str:
        return deparse(self.node)

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        """The distinct parts of the terms, such as x and log(z)."""
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term.variables))

    @cached_property
    def term_sets(self) -> set[frozenset[Node]]:
        """The variables of each term, and the empty set for an intercept."""
        present = {frozenset(term.variables) for term in self.terms}
        return present | {frozenset()} if self.intercept else present

    @cached_property
    def term_columns(self) -> tuple[str, ...]:
        """The predictors, less those that are only in an offset."""
        return _columns(self.variables)

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        return _columns((*self.variables, *self.offsets))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*names_in(self.response), *self.predictors, *_columns(self.specials))))

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """The columns after the bars of its random terms."""
        return _columns(special.args[-1] for special in self.specials if special.function in BARS)

    @cached_property
    def idle_arithmetic(self) -> str | None:
        """The first part, such as x^2 or 1/x, that looks like arithmetic and adds no term."""
        parts = list(self.node.args[1:]) if isinstance(self.node, Call) else []
        for part in parts:
            match part:
                case Call("^", (base, Number(power))) if power > 1 and base in self.variables:
                    return deparse(part)
                case Call("/", (Number(), _)):
                    return deparse(part)
                case Call("+" | "-" | "*" | ":" | "(", operands):
                    parts += operands
        return None


def check_formula(node: Node) -> Call:
    """The checks that need no data."""
    if not (isinstance(node, Call) and node.function == "~" and len(node.args) == 2):
        fitter = isinstance(node, Call) and node.function in ("lm", "glm", "gam", "aov", "coxph", "lmer", "glmer")
        raise InputError(
            f"needs {'the formula alone: ' if fitter else ''}a response, a ~ and the predictors, as in y ~ x."
        )
    left, right = node.args
    if isinstance(right, Call) and right.function in BARS:
        raise InputError(
            "has a bare |, which means instruments to one R package and fixed effects to another. Use the key "
            '"instruments" or "absorb". A random effect goes in brackets, as in (1 | g), and "or" inside I().'
        )
    specials = list(_specials(right))
    for part in left.children if isinstance(left, Call) and left.function in TWO_PART_RESPONSES else [left]:
        _check_functions(part, ())
    _check_functions(right, specials)
    return node


def _specials(node: Node) -> Iterator[Call]:
    """The special terms, which can only be added to the others."""
    match node:
        case Call("+", operands):
            yield from (special for operand in operands for special in _specials(operand))
        case Call("-", (kept, *removed)) if removed:
            yield from _specials(kept)
        case Call("(", (Call("|" | "||", (_, groups)) as bar,)) if _is_grouping(groups):
            yield bar
        case Call(function, operands) if function in _GROUPINGS and operands:
            yield node


def _is_grouping(node: Node) -> bool:
    if isinstance(node, Call):
        return node.function in ("/", ":", "(", "factor") and all(map(_is_grouping, node.args))
    return isinstance(node, Name)


def _check_functions(node: Node, specials: Sequence[Call]) -> None:
    """As `check_calls`, past the operators that mean something else in a formula."""
    if isinstance(node, Call) and (node.function in ("+", "-", "*", "/", ":", "^", "%in%", "(") or node in specials):
        for operand in node.args:
            _check_functions(operand, specials)
    elif isinstance(node, Call) and node.function in BARS and node.args[0] == Number(1):
        raise InputError(
            f"has ({brief(node)}) where a random effect cannot stand. Add it with +, as in y ~ x + (1 | g), "
            "and group by columns: make any other grouping with data.derive."
        )
    else:
        check_calls(node)


class _Expansion:
    """A term is a set of variables, held as the bits of an integer in order of first appearance."""

    def __init__(self, response: Node, dot: Sequence[str], specials: Sequence[Call]) -> None:
        self.specials = specials
        self.bits = {response: 1}
        self.dot = dot
        self.intercept = True
        self.products = 0

    @property
    def offsets(self) -> tuple[Node, ...]:
        return tuple(node for node in self.bits if isinstance(node, Call) and node.function == "offset")

    def terms(self, right: Node) -> tuple[Term, ...]:
        sets = sorted(self.expand(right, adding=True), key=int.bit_count)
        offsets = sum(self.bits[offset] for offset in self.offsets)
        variables = list(self.bits)
        terms = tuple(_term(bits, variables) for bits in sets if bits != 1 and not bits & offsets)
        for term in terms:
            _check_term(term)
        return terms

    def expand(self, node: Node, adding: bool) -> list[int]:
        match node:
            case Number(0 | 1) | Constant("TRUE" | "FALSE"):
                self.intercept = adding == (node in (Number(1), Constant("TRUE")))
                return []
            case Call() if node in self.specials:
                return []
            case Number() | String() | Constant():
                raise InputError(f"has {brief(node)} as a term. {_constant_hint(node)}")
            case Name("."):
                return self.distinct(self.variable(Name(column)) for column in self.dot)
            case Call("(" | "+", operands):
                return self.distinct(term for operand in operands for term in self.expand(operand, adding))
            case Call("-", operands):
                kept = self.expand(operands[0], adding) if len(operands) > 1 else []
                removed = {term for operand in operands[1:] or operands for term in self.expand(operand, not adding)}
                return [term for term in kept if term not in removed]
            case Call("^", (base, power)):
                return self.power(self.expand(base, adding), power)
            case Call("*" | ":" | "/" | "%in%" as sign, (left, right)):
                return self.combine(sign, self.expand(left, adding), self.expand(right, adding))
        return [self.variable(node)]

    def variable(self, node: Node) -> int:
        return self.bits.setdefault(node, 1 << len(self.bits))

    def combine(self, sign: str, left: list[int], right: list[int]) -> list[int]:
        if not left:  # as in R, where y ~ (x - x) * z has no terms
            return []
        if sign == "%in%":
            return self.cross(left, [reduce(or_, right, 0)])
        if sign == "/":
            return self.distinct([*left, *self.cross([reduce(or_, left, 0)], right)])
        crossed = self.cross(left, right)
        return crossed if sign == ":" else self.distinct([*left, *right, *crossed])

    def power(self, base: list[int], power: Node) -> list[int]:
        if not isinstance(power, Number) or power.value < 1:
            raise InputError(f"raises terms to the power {brief(power)}. For arithmetic, write I(x^{brief(power)}).")
        terms = base
        for _ in range(int(min(power.value, len(base) + 1)) - 1):
            terms = self.cross(base, terms)
        return terms

    def cross(self, left: list[int], right: list[int]) -> list[int]:
        self.products += len(left) * len(right)
        if self.products > _MOST_PRODUCTS:
            raise InputError(_TOO_MANY)
        return self.distinct(a | b for a in left for b in right)

    def distinct(self, terms: Iterable[int]) -> list[int]:
        seen: dict[int, None] = {}
        for term in terms:
            self.products += 1
            seen[term] = None
            if len(seen) > limits.MODEL_COLUMNS or self.products > _MOST_PRODUCTS:
                raise InputError(_TOO_MANY)
        return list(seen)


def _term(bits: int, variables: list[Node]) -> Term:
    members = []
    while bits:
        members.append(variables[bits.bit_length() - 1])
        bits ^= 1 << (bits.bit_length() - 1)
    return Term(tuple(members[::-1]))


def _check_term(term: Term) -> None:
    for variable in term.variables:
        if DOT in walk(variable):
            raise InputError(f"has a dot inside {brief(variable)}. Name the column.")
        if not names_in(variable):
            raise InputError(f"has the term {brief(variable)}, which uses no column. Remove it.")
        if len(term.variables) > 1 and isinstance(variable, Call) and variable.function == "s":
            raise InputError(f"has {brief(variable)} in an interaction. Use ns() there, or add s() on its own.")


def _constant_hint(node: Node) -> str:
    if isinstance(node, String):
        return "A column's name goes between backticks, not quotes."
    return "Arithmetic goes inside I(), as in I(2 * x), and a column named by a number between backticks."
