"""A figure's picture, as the writers need it."""

from base64 import b64encode

from reportgen.document.blocks import Figure, Image

SVG = "image/svg+xml"


def image_of(figure: Figure) -> Image:
    if not isinstance(figure.picture, Image):
        raise TypeError(f"figure {figure.id} has not been drawn")
    return figure.picture


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
