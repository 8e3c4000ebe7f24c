"""Writes docs/pictures/, the first page of each example. Needs Poppler's pdftoppm."""

import subprocess
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import reportgen

DOCS = Path(__file__).parent
AS_OF = date(2026, 3, 2)  # the weekly example's clean run
DPI = 72
COLOURS = 48


def draw(spec: Path, picture: Path) -> None:
    with TemporaryDirectory() as folder:
        written = reportgen.run(spec, out=folder, formats=["pdf"], as_of=AS_OF).written
        pdf = next(path for path in written if path.suffix == ".pdf")
        subprocess.run(["pdftoppm", "-png", "-singlefile", "-r", str(DPI), pdf, Path(folder, "page")], check=True)
        with Image.open(Path(folder, "page.png")) as page:
            page.quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(picture, optimize=True)


if __name__ == "__main__":
    (DOCS / "pictures").mkdir(exist_ok=True)
    for spec in sorted(DOCS.parent.glob("examples/*/*.yaml")):
        draw(spec, DOCS / "pictures" / f"{spec.parent.name}.png")
