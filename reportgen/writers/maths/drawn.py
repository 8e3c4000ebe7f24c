"""Maths that needs two dimensions, drawn as outlines so that it looks the same in every browser and in the PDF."""

import logging
from copy import deepcopy
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup
from ziamath.config import config
from ziamath.zmath import Math

from reportgen.errors import InputError
from reportgen.writers.pictures import SVG, data_url

_SIZE = 24  # drawing units to the em

config.svg2 = False  # WeasyPrint draws plain paths faster than shared symbols.
config.precision = 2


def drawn(root: Element, tex: str) -> tuple[Markup, float]:
    """An image that sits on the baseline, with its width in em."""
    # The library logs to the root logger, which would then set itself up to print for the whole program.
    silence = logging.NullHandler()
    logging.root.addHandler(silence)
    try:
        svg = Math(_slimmed(deepcopy(root)), size=_SIZE).svgxml()
    except Exception:  # The library has no errors of its own; it fails wherever it meets something odd.
        raise InputError(
            f'the maths "{tex}" cannot be typeset: it uses a construction that is not supported.'
        ) from None
    finally:
        logging.root.removeHandler(silence)
    _, top, width, height = (float(number) / _SIZE for number in svg.attrib["viewBox"].split())
    image = Markup('<img class="maths" alt="{}" style="width:{:.3f}em;vertical-align:{:.3f}em" src="{}">')
    return image.format(tex, width, -(top + height), data_url(SVG, tostring(svg))), width


def _slimmed(element: Element) -> Element:
    """Without rows of one item: the library lays out every row twice, so each level doubles its time."""
    element[:] = map(_slimmed, element)
    return element[0] if element.tag == "mrow" and len(element) == 1 and element[0].tag != "mo" else element
