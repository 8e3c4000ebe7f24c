"""Pictures in a Word document."""

from xml.etree import ElementTree

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.parts.document import DocumentPart
from docx.shared import Pt

from reportgen.document.blocks import Image
from reportgen.errors import InputError
from reportgen.writers import fonts
from reportgen.writers.pictures import SVG, extension
from reportgen.writers.xml import escaped

_TWIN_DPI = 200
_VECTOR = (
    '<a:extLst><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}"><asvg:svgBlip r:embed="{id}" '
    'xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main"/></a:ext></a:extLst>'
)


def picture_xml(part: DocumentPart, image: Image, alt: str, size: tuple[float, float]) -> str:
    number = len(part.rels) + 1
    id, vector = _stored(part, image), ""
    if image.media_type == SVG:
        id, vector = _stored(part, _png_twin(image, alt, size)), _VECTOR.format(id=id)
    extent = f'cx="{Pt(size[0])}" cy="{Pt(size[1])}"'
    identity = f'id="{number}" name="Picture {number}" descr="{escaped(alt)}"'
    return (
        '<w:r><w:drawing><wp:inline distT="0" distB="0" distL="0" distR="0">'
        f"<wp:extent {extent}/><wp:docPr {identity}/>"
        '<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>'
        '<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture">'
        f"<pic:pic><pic:nvPicPr><pic:cNvPr {identity}/><pic:cNvPicPr/></pic:nvPicPr>"
        f'<pic:blipFill><a:blip r:embed="{id}">{vector}</a:blip><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
        f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {extent}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
        "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def _stored(part: DocumentPart, image: Image) -> str:
    name = PackURI(f"/word/media/image{len(part.rels) + 1}.{extension(image)}")
    return part.relate_to(Part(name, image.media_type, image.content, part.package), RELATIONSHIP_TYPE.IMAGE)


def _png_twin(svg: Image, alt: str, size: tuple[float, float]) -> Image:
    """Word wants a bitmap beside each SVG, and shows it wherever it cannot draw one."""
    from resvg_py import svg_to_bytes

    root = ElementTree.fromstring(svg.content)
    for element in root.iter():  # a picture must not copy the reader's other files into the report
        element.attrib = {k: v for k, v in element.items() if not k.endswith("href") or v.startswith(("#", "data:"))}
    width, height = (max(1, round(points * _TWIN_DPI / 72)) for points in size)
    try:
        png = svg_to_bytes(
            ElementTree.tostring(root, encoding="unicode"),
            width=width,
            height=height,
            dpi=96,
            font_dirs=[str(fonts.FOLDER)],
            font_family="Report Serif",
            serif_family="Report Serif",  # what stands in for any font that is not installed
        )
    except ValueError:
        raise InputError(f'the image "{alt}" cannot be drawn for Word. Save it again as PNG.') from None
    return Image("image/png", png)
