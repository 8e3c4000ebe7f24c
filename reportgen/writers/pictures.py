"""A figure's picture, as the writers need it."""

from __future__ import annotations

import re
from base64 import b64encode
from io import BytesIO
from xml.etree import ElementTree

from reportgen.document.blocks import Figure, Image, Look
from reportgen.errors import InputError
from reportgen.writers.paper import Paper

SVG = "image/svg+xml"
_POINTS = {"": 0.75, "px": 0.75, "pt": 1.0, "pc": 12.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4}
_EXTENSIONS = {SVG: "svg", "image/jpeg": "jpg"}


def image_of(figure: Figure) -> Image:
    assert isinstance(figure.picture, Image), f"figure {figure.id} has not been drawn"
    return figure.picture


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def extension(image: Image) -> str:
    return _EXTENSIONS.get(image.media_type, image.media_type.rpartition("/")[2])


def figure_size(figure: Figure, look: Look, room: float) -> tuple[float, float]:
    """A plot may take a page but for its caption; an author's picture is kept smaller."""
    image, page = image_of(figure), Paper.of(look).text_height
    return printed_size(image, figure.alt, room, page - 7 * look.font_size if image.drawn else 0.66 * page)


def printed_size(image: Image, name: str, room: float, tallest: float) -> tuple[float, float]:
    """Width and height in points: the picture's own, reduced to fit. `name` says which picture is unreadable."""
    try:
        width, height = _svg_size(image) if image.media_type == SVG else _bitmap_size(image)
        scale = min(1, room / width, tallest / height)
    except (OSError, SyntaxError, ValueError, ZeroDivisionError):
        raise InputError(f'the image "{name}" cannot be read. Save it again as PNG, JPEG or SVG.') from None
    return width * scale, height * scale


def _bitmap_size(image: Image) -> tuple[float, float]:
    import PIL.Image

    try:
        with PIL.Image.open(BytesIO(image.content), formats=["PNG", "JPEG", "GIF"]) as bitmap:
            if not image.drawn:
                bitmap.load()
            dpi = max(float(bitmap.info.get("dpi", (0,))[0]), 96)
            width, height = bitmap.size
            if not image.drawn and bitmap.getexif().get(0x0112, 1) > 4:  # a photograph taken on its side
                width, height = height, width
    except PIL.Image.DecompressionBombError as error:
        raise ValueError from error
    return width * 72 / dpi, height * 72 / dpi


def _svg_size(image: Image) -> tuple[float, float]:
    root = ElementTree.fromstring(image.content)
    if not root.tag.endswith("svg"):
        raise ValueError
    width, height = (_length(root.get(name, "")) for name in ("width", "height"))
    if width and height:
        return width, height
    *_, across, down = map(float, root.get("viewBox", "0 0 300 150").replace(",", " ").split())
    if width:
        return width, down * width / across
    if height:
        return across * height / down, height
    return across * _POINTS["px"], down * _POINTS["px"]


def _length(text: str) -> float:
    match = re.fullmatch(r"([\d.]+)\s*([a-z]*)", text.strip())
    return float(match[1]) * _POINTS.get(match[2], 0) if match else 0
