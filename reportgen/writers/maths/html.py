"""Maths for the page. What fits on one line is set as text, which is cheap and can be searched; the rest is drawn."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

from reportgen.writers.fonts import covers, string_width
from reportgen.writers.maths.mathml import LARGE_OPERATORS, RELATIONS, parse

_BINARY = frozenset("+−±∓×÷⋅·\u2217∩\u222a⊕⊗")
_OPENING = frozenset("([{,;")
_NARROW = "\u202f"
_ACCENTS = {"^": "hat", "¯": "bar", "―": "bar"}
_SCRIPT = 0.75


@dataclass(frozen=True)
class Typeset:
    html: str
    width: float  # em

    def __add__(self, other: Typeset) -> Typeset:
        return Typeset(self.html + other.html, self.width + other.width)

    def inside(self, opening: str, closing: str, scale: float = 1) -> Typeset:
        return Typeset(opening + self.html + closing, self.width * scale)


@lru_cache(maxsize=1024)
def typeset(tex: str, display: bool = False, continues: bool = False) -> Typeset:
    """`continues` marks a later part of an equation, whose leading sign is an operator."""
    root = parse(tex, display)
    try:
        line = _row(_flattened(root), continues=continues)
    except _NotOneLine:
        from reportgen.writers.maths.drawn import drawn

        return Typeset(*drawn(parse("{}" + tex, display) if continues else root, tex))
    return Typeset(Markup(line.html.replace("</i><i>", "")), line.width)


def typeset_parts(parts: Sequence[str]) -> list[Typeset]:
    return [typeset(tex, display=True, continues=index > 0) for index, tex in enumerate(parts)]


def lines_of(parts: Sequence[str], room: float) -> list[list[str]]:
    """An equation's parts in lines of at most `room` em, for the formats that do not wrap maths themselves."""
    lines: list[list[str]] = []
    used = math.inf
    for tex, part in zip(parts, typeset_parts(parts), strict=True):
        if used + part.width > room:
            lines.append([])
            used = 0
        lines[-1].append(tex)
        used += part.width + string_width(" ")
    return lines


class _NotOneLine(Exception):
    pass


def _flattened(element: Element) -> list[Element]:
    if element.tag not in ("math", "mrow") or _is_tight(element):
        return [element]
    return [leaf for child in element for leaf in _flattened(child)]


def _is_tight(element: Element) -> bool:
    """Braces round a sign, as in 1{,}000, take its spacing away."""
    return element.tag == "mrow" and len(element) == 1 and element[0].tag == "mo" and len(element[0].text or "") == 1


def _row(elements: list[Element], script: bool = False, continues: bool = False) -> Typeset:
    line = Typeset("", 0)
    after_operand = continues
    for index, element in enumerate(elements):
        sign = (element.text or "") if element.tag in ("mo", "mi") else ""
        following = elements[index + 1] if index + 1 < len(elements) else None
        piece = _element(element, script)
        if script:
            pass
        elif sign in RELATIONS or (sign in _BINARY and after_operand):
            before = "\u00a0" if index else ""
            after = "" if following is None else " "
            piece = _literal(before + sign + after)
        elif sign in (",", ";") and following is not None:
            piece += _literal(_NARROW)
        elif _is_function(element):
            if after_operand and index and elements[index - 1].tag != "mspace":
                piece = _literal(_NARROW) + piece
            if following is not None and not _opens(following):
                piece += _literal(_NARROW)
        after_operand = not (sign in RELATIONS or sign in _BINARY or sign in _OPENING or _is_function(element))
        line += piece
    return line


def _is_function(element: Element) -> bool:
    name = element[0] if element.tag in ("msub", "msup") else element
    return name.tag in ("mi", "mo") and len(name.text or "") > 1


def _opens(element: Element) -> bool:
    return element.tag == "mspace" or element.text in _OPENING


def _element(element: Element, script: bool) -> Typeset:
    match element.tag:
        case "mi" | "mn" | "mo" | "mtext":
            return _token(element)
        case "mrow":
            return _token(element[0]) if _is_tight(element) else _row(_flattened(element), script)
        case "mspace" if "linebreak" not in element.attrib:
            return _space(element.get("width", ""))
        case "msub" | "msup":
            tag = element.tag[1:]
            raised = _row(_flattened(element[1]), script=True).inside(f"<{tag}>", f"</{tag}>", _SCRIPT)
            return _element(element[0], script) + raised
        case "msubsup" if not script:
            return _element(element[0], script) + _stacked(*(_row(_flattened(e), script=True) for e in element[1:]))
        case "mover" if element[1].text in _ACCENTS:
            return _accented(element[0], _ACCENTS[element[1].text], script)
    raise _NotOneLine


def _token(element: Element) -> Typeset:
    text, variant = element.text or "", element.get("mathvariant")
    if "minsize" in element.attrib or text in LARGE_OPERATORS:
        raise _NotOneLine
    if element.tag != "mtext" and not covers(text):
        raise _NotOneLine
    capital_greek = len(text) == 1 and unicodedata.name(text, "").startswith("GREEK CAPITAL")
    if variant is None and element.tag == "mi" and len(text) == 1 and text.isalpha() and not capital_greek:
        variant = "italic"
    tag = {"italic": "i", "bold": "b", "monospace": "code"}.get(variant or "")
    if tag:
        return _literal(text).inside(f"<{tag}>", f"</{tag}>")
    if variant not in (None, "normal"):
        raise _NotOneLine
    return _literal(text)


def _literal(text: str) -> Typeset:
    return Typeset(str(escape(text)), string_width(text))


def _space(width: str) -> Typeset:
    try:
        size = float(width.removesuffix("em"))
    except ValueError:
        size = 0
    if size <= 0:
        return _literal("")
    if size < 0.25:
        return _literal(_NARROW)
    return _literal("\u00a0" * min(round(size * 4), 16))


def _stacked(below: Typeset, above: Typeset) -> Typeset:
    """The narrower script comes first and takes no width, so that both start at the same place."""
    (first, first_tag), (second, second_tag) = sorted([(below, "sub"), (above, "sup")], key=lambda s: s[0].width)
    opening = f'<{first_tag} style="margin-right:-{first.width:.2f}em">'
    return first.inside(opening, f"</{first_tag}>", 0) + second.inside(f"<{second_tag}>", f"</{second_tag}>", _SCRIPT)


def _accented(base: Element, accent: str, script: bool) -> Typeset:
    letters = "".join(base.itertext())
    low = " low" if set(letters) <= set("acegmnopqrsuvwxyz\u03b1εημπ\u03c1\u03c3τ\u03b3χω") else ""
    slanted = " letter" if len(letters) == 1 else ""
    return _element(base, script).inside(f'<span class="{accent}{low}{slanted}">', "</span>")
