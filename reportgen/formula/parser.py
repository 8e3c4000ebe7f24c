"""Text to a tree, by R's grammar. Nothing is run."""

from __future__ import annotations

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formula.nodes import Call, Constant, Name, Node, Number, String
from reportgen.formula.tokens import BINARY, UNARY, Token, syntax_error, tokenize

_WORDS: dict[str, Node] = {
    **{word: Constant(word) for word in ("TRUE", "FALSE", "NA", "NULL", "NA_real_", "NA_integer_", "NA_character_")},
    "Inf": Number(float("inf")),
    "NaN": Constant("NaN"),
}
_PACKAGES = ("base", "stats", "splines", "mgcv")
_SIGN_HINTS = {
    "=": " Write == to compare, or ~ after a response.",
    "<-": " Leave out an assignment. To compare, write x < -1.",
    ",": " Join terms with + and conditions with &, and write decimals with a point.",
}
_TOO_DEEP = f"is nested more than {limits.FORMULA_DEPTH} deep. Build its parts in data.derive."


def parse(text: str) -> Node:
    """An expression, or a formula as a call of "~"."""
    parser = _Parser(text)
    node = parser.expression(0, 0)
    if parser.next.kind != "end":
        raise parser.unexpected()
    if _depth(node) > limits.FORMULA_DEPTH:
        raise InputError(_TOO_DEEP)
    return node


def _depth(node: Node) -> int:
    depth, layer = 0, [node]
    while layer := [child for parent in layer if isinstance(parent, Call) for child in parent.children]:
        depth += 1
    return depth


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)[::-1]

    @property
    def next(self) -> Token:
        return self.tokens[-1]

    @property
    def sign(self) -> str:
        return self.next.text if self.next.kind == "sign" else ""

    def accept(self, sign: str) -> bool:
        if found := self.sign == sign:
            self.tokens.pop()
        return found

    def expression(self, binding: int, depth: int) -> Node:
        """The longest expression whose operators bind more tightly than `binding`."""
        if depth > limits.FORMULA_DEPTH:
            raise InputError(_TOO_DEEP)
        node = self.operand(depth)
        while (strength := BINARY.get(sign := self.sign, 0)) > binding:
            operands = [node]
            while (len(operands) == 1 or sign in ("+", "-")) and self.accept(sign):
                operands.append(self.expression(strength - (sign == "^"), depth + 1))
            if strength == BINARY["=="] == BINARY.get(self.sign):
                raise self.error("comparisons cannot be chained. Join them with &, as in 1 < x & x < 5.")
            node = Call(sign, tuple(operands))
        return node

    def operand(self, depth: int) -> Node:
        if (sign := self.sign) in UNARY:
            self.tokens.pop()
            return Call(sign, (self.expression(UNARY[sign], depth + 1),))
        if self.accept("("):
            inner = self.expression(0, depth + 1)
            self.close()
            return Call("(", (inner,))
        if self.next.kind in ("sign", "end"):
            raise self.unexpected()
        token = self.tokens.pop()
        if token.kind == "number":
            return Number(float(token.text.rstrip("L")))
        if token.kind == "string":
            return String(token.text)
        if self.sign in ("(", "::"):
            return self.call(token, depth)
        return _WORDS.get(token.text, Name(token.text)) if token.kind == "name" else Name(token.text)

    def call(self, name: Token, depth: int) -> Call:
        package = None
        if self.accept("::"):
            if name.text not in _PACKAGES:
                raise self.error(f'"{name.text}" is not one of the packages {", ".join(_PACKAGES)}.')
            package, name = name.text, self.next
            if name.kind == "name":
                self.tokens.pop()
        if name.kind != "name" or not self.accept("("):
            raise self.unexpected()
        args: list[Node] = []
        keywords: list[tuple[str, Node]] = []
        places = []
        while self.sign != ")" and (not (args or keywords) or self.accept(",")):
            if (keyword := self.keyword()) is None:
                args.append(self.expression(0, depth + 1))
            else:
                places.append(len(args) + len(keywords))
                keywords.append((keyword, self.expression(0, depth + 1)))
        self.close()
        last = not places or places[0] == len(args)
        return Call(name.text, tuple(args), tuple(keywords), package, () if last else tuple(places))

    def keyword(self) -> str | None:
        if self.next.kind not in ("name", "quoted", "string"):
            return None
        token = self.tokens.pop()
        if self.accept("="):
            return token.text
        self.tokens.append(token)
        return None

    def close(self) -> None:
        if not self.accept(")"):
            raise self.error('a ")" is missing.') if self.next.kind == "end" else self.unexpected()

    def unexpected(self) -> InputError:
        token = self.next
        if token.kind == "end":
            return self.error("it ends too soon. Add what is missing." if self.text.strip() else "it is empty.")
        if token.text in ("and", "or", "not", "in", "AND", "OR", "NOT", "IN"):
            hint = " R writes & for and, | for or, ! for not and %in% for in."
        elif token.kind != "sign":
            hint = " An operator is missing, or a name with spaces or a leading digit needs backticks: `my column`."
        else:
            hint = _SIGN_HINTS.get(token.text, "")
        return self.error(f'unexpected "{token.text[:40]}".{hint}')

    def error(self, problem: str) -> InputError:
        return syntax_error(self.text, self.next.start, problem)
