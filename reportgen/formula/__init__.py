"""R's formulas and expressions: parsed here, checked against a list of functions, and never run as code."""

from reportgen.formula.collation import sort_levels
from reportgen.formula.deparser import deparse, quote, quote_name
from reportgen.formula.design import Design, SmoothPenalty
from reportgen.formula.expression import Expression, check_calls, evaluate, learn, parse_expression
from reportgen.formula.finite import check_finite
from reportgen.formula.names import column_or_name, find_column, resolve
from reportgen.formula.nodes import Call, Constant, Name, Node, Number, String, names_in, substitute, walk
from reportgen.formula.parser import parse
from reportgen.formula.terms import Formula, Term, check_formula
from reportgen.formula.vectors import Ordered, as_factor, recode

__all__ = [
    "Call",
    "Constant",
    "Design",
    "Expression",
    "Formula",
    "Name",
    "Node",
    "Number",
    "Ordered",
    "SmoothPenalty",
    "String",
    "Term",
    "as_factor",
    "check_calls",
    "check_finite",
    "check_formula",
    "column_or_name",
    "deparse",
    "evaluate",
    "find_column",
    "learn",
    "names_in",
    "parse",
    "parse_expression",
    "quote",
    "quote_name",
    "recode",
    "resolve",
    "sort_levels",
    "substitute",
    "walk",
]
