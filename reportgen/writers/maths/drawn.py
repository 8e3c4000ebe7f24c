"""Maths that needs two dimensions, drawn as outlines so that it looks the same in every browser and in the PDF."""

from copy import deepcopy
from xml.etree.ElementTree import Element, tostring

import ziamath
from markupsafe import Markup

from reportgen.errors import InputError
from reportgen.writers.pictures import SVG, data_url

_SIZE = 24  # drawing units to the em

ziamath.config.svg2 = False  # WeasyPrint draws plain paths faster than shared symbols.
ziamath.config.precision = 2


def drawn(root: Element, tex: str) -> tuple[Markup, float, float]:
    """An image that sits on the baseline, with its width and height in em."""
    try:
        svg = ziamath.Math(deepcopy(root), size=_SIZE).svgxml()
    except (ArithmeticError, AttributeError, LookupError, SyntaxError, ValueError):
        raise InputError(
            f'the maths "{tex}" cannot be typeset: it uses a construction that is not supported.'
        ) from None
    _, top, width, height = (float(number) / _SIZE for number in svg.attrib["viewBox"].split())
    image = Markup('<img class="maths" alt="{}" style="width:{:.3f}em;vertical-align:{:.3f}em" src="{}">')
    return image.format(tex, width, -(top + height), data_url(SVG, tostring(svg))), width, height
