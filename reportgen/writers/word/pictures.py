"""Pictures in a Word document."""

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.parts.document import DocumentPart
from docx.shared import Pt

from reportgen.document.blocks import Image
from reportgen.writers.pictures import SVG, extension
from reportgen.writers.xml import escaped

_VECTOR = (
    '<a:extLst><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}"><asvg:svgBlip r:embed="{id}" '
    'xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main"/></a:ext></a:extLst>'
)


def picture_xml(part: DocumentPart, image: Image, alt: str, size: tuple[float, float]) -> str:
    number = len(part.rels) + 1
    name = PackURI(f"/word/media/image{number}.{extension(image)}")
    id = part.relate_to(Part(name, image.media_type, image.content, part.package), RELATIONSHIP_TYPE.IMAGE)
    extent = f'cx="{Pt(size[0])}" cy="{Pt(size[1])}"'
    identity = f'id="{number}" name="Picture {number}" descr="{escaped(alt)}"'
    vector = _VECTOR.format(id=id) if image.media_type == SVG else ""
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
