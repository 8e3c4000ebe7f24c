"""Make the shipped fonts from their upstream files.

    npm pack @expo-google-fonts/stix-two-text@0.4.2 @expo-google-fonts/stix-two-math@0.4.0 \
        @expo-google-fonts/source-code-pro@0.4.1
    python templates/fonts/build.py FOLDER_WITH_THE_UNPACKED_ARCHIVES

The fonts are trimmed, and renamed because the Open Font License reserves their names.
"""

import json
import sys
from io import BytesIO
from pathlib import Path

from fontTools import subset
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

HERE = Path(__file__).parent
FACES = {
    "serif-regular": ("STIXTwoText_400Regular", "Report Serif", "Regular"),
    "serif-italic": ("STIXTwoText_400Regular_Italic", "Report Serif", "Italic"),
    "serif-bold": ("STIXTwoText_600SemiBold", "Report Serif", "Bold"),
    "serif-bold-italic": ("STIXTwoText_600SemiBold_Italic", "Report Serif", "Bold Italic"),
    "mono-regular": ("SourceCodePro_400Regular", "Report Mono", "Regular"),
}


def characters(ranges: str) -> set[int]:
    bounds = [[int(end, 16) for end in part.split("-")] for part in ranges.split()]
    return {code for ends in bounds for code in range(ends[0], ends[-1] + 1)}


# Most reports need only the core, which keeps their HTML small.
CORE = characters(
    "20-7e a0-ff 177 302 304 394 3a3 3b1-3b5 3b7 3bb 3bc 3c0 3c1 3c3 3c7 2002-200b 2010-2014 2018 2019 201c 201d "
    "2020-2022 2026 202f 2032 2070 2074-207b 2080-2089 20ac 2192 2212 221a 221e 223c 2248 2260 2264 2265 22c5 22ef"
)
SYMBOLS = characters(
    "2102 2113 2115 211a 211d 2124 2190-2195 21a6 21d0-21d4 2200-222b 2234-2237 223c 2243 2245 2248 2260-2265 "
    "226a 226b 2282-2287 2295 2297 22a4 22a5 22c5 22ef 25a0 25b2 25bc 25cb 25cf 2605 2713"
)
FULL = (
    CORE | SYMBOLS | characters("100-17f 18f 1a0-1b0 218-21b 259 2bb-2dd 300-328 370-45f 490 491 1e00-1eff 2000-215f")
)


def borrow(font: TTFont, donor: TTFont, codes: set[int]) -> None:
    """Copy the symbols that the text face lacks from its companion for maths."""
    outlines, names = donor.getGlyphSet(), donor.getBestCmap()
    for code in sorted(codes & names.keys() - font.getBestCmap().keys()):
        recording, pen, name = DecomposingRecordingPen(outlines), TTGlyphPen(None), f"symbol{code:04X}"
        outlines[names[code]].draw(recording)
        recording.replay(pen)
        font["hmtx"][name] = donor["hmtx"][names[code]]
        font["glyf"][name] = pen.glyph()
        for table in font["cmap"].tables:
            if table.isUnicode():
                table.cmap[code] = name
    font.setGlyphOrder(font["glyf"].glyphOrder)


def deepen_tilde(font: TTFont) -> None:
    """Every model formula has one, and at text size the original is flat enough to pass for a minus."""
    glyph = font["glyf"][font.getBestCmap()[ord("~")]]
    glyph.coordinates.transform(((1, 0), (0, 1.6)))
    glyph.coordinates.translate((0, -0.3 * (glyph.yMin + glyph.yMax)))
    glyph.coordinates.toInt()


def rename(font: TTFont, family: str, style: str) -> None:
    names = font["name"]
    names.names = [record for record in names.names if record.nameID in (0, 5, 13, 14)]
    compact = f"{family}-{style}".replace(" ", "")
    for number, text in {1: family, 2: style, 3: compact, 4: f"{family} {style}", 6: compact}.items():
        names.setName(text, number, 3, 1, 0x409)
    if "Bold" in style:
        font["OS/2"].usWeightClass = 700
        font["OS/2"].fsSelection = font["OS/2"].fsSelection & ~0x40 | 0x20
        font["head"].macStyle |= 1


def trimmed(source: bytes, codes: set[int], flavor: str | None) -> bytes:
    # No ligatures, so that text copied from a PDF is the text that was typed.
    options = subset.Options(layout_features=["kern", "mark"], hinting=False, name_IDs=["*"], notdef_outline=True)
    options.drop_tables += ["STAT", "BASE"]
    font, subsetter, output = TTFont(BytesIO(source), recalcTimestamp=False), subset.Subsetter(options), BytesIO()
    subsetter.populate(unicodes=codes)
    subsetter.subset(font)
    font.flavor = flavor
    font.save(output)
    return output.getvalue()


def main(upstream: Path) -> None:
    maths = TTFont(next(upstream.rglob("STIXTwoMath_400Regular.ttf")))
    widths = {}
    for face, (file, family, style) in FACES.items():
        font, whole = TTFont(next(upstream.rglob(f"{file}.ttf")), recalcTimestamp=False), BytesIO()
        font.ensureDecompiled()
        if family == "Report Serif":
            borrow(font, maths, CORE | SYMBOLS)
        else:
            deepen_tilde(font)
        rename(font, family, style)
        font.save(whole)
        (HERE / f"{face}.ttf").write_bytes(trimmed(whole.getvalue(), FULL, None))
        (HERE / f"{face}.woff2").write_bytes(trimmed(whole.getvalue(), FULL, "woff2"))
        (HERE / f"{face}-core.woff2").write_bytes(trimmed(whole.getvalue(), CORE, "woff2"))
        if face in ("serif-regular", "serif-bold"):
            glyphs = sorted(font.getBestCmap().items())
            widths[face] = {chr(code): font["hmtx"][name][0] for code, name in glyphs if code in FULL}
    metrics = {"core": "".join(map(chr, sorted(CORE))), "widths": widths}
    (HERE / "metrics.json").write_text(json.dumps(metrics, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
