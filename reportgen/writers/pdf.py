"""The PDF, laid out by WeasyPrint from the same templates as the HTML. Its pages break where print.css allows."""

from __future__ import annotations

import contextlib
import gc
import platform
from datetime import UTC
from functools import cache, lru_cache
from io import BytesIO, StringIO
from multiprocessing.util import Finalize
from typing import Any

from reportgen.document.blocks import Document
from reportgen.errors import OutputError
from reportgen.writers import fonts
from reportgen.writers.page import END, SPECIMEN, Page

_NEARLY_EMPTY = 0.3  # how far down the paper a last page's text ends, if a tighter setting is worth a try
_NO_PANGO = "WeasyPrint could not load its Pango library"
_DEBIAN = "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
_INSTALL = {
    "Darwin": 'brew install pango; export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"',
    "Windows": "pacman -S mingw-w64-ucrt-x86_64-pango  (in MSYS2, from https://www.msys2.org; "
    "then set WEASYPRINT_DLL_DIRECTORIES to C:\\msys64\\ucrt64\\bin)",
    "debian": _DEBIAN,
    "ubuntu": _DEBIAN,
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "suse": "sudo zypper install pango libharfbuzz-subset0",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango harfbuzz-subset",
}


def write(document: Document, stem: str) -> dict[str, bytes]:
    if not _weasyprint():
        from reportgen.writers import browser

        try:
            return {f"{stem}.pdf": browser.printed(document)}
        except OutputError as error:
            raise OutputError(f"{_NO_PANGO}, and {error} Install Pango with: {_install_line()}") from None
    created = document.created.astimezone(UTC)
    attachments = [
        _weasyprint().Attachment(
            file_obj=BytesIO(attachment.content),
            url_fetcher=_data_fetcher(),
            name=attachment.name,
            description=attachment.description,
            created=created,
            modified=created,
        )
        for attachment in document.attachments
    ]
    return {f"{stem}.pdf": _lay_out(document).write_pdf(attachments=attachments, pdf_tags=True)}


def remark() -> str | None:
    """What to tell the user about a PDF that has been written."""
    return None if _weasyprint() else f"{_NO_PANGO}, so a browser printed the PDF. To get Pango: {_install_line()}"


def warm_up() -> None:
    """Import WeasyPrint, and load the templates, the fonts and the styles, ahead of need."""
    if _weasyprint():
        _lay_out(SPECIMEN)


def _lay_out(document: Document) -> Any:
    """WeasyPrint's document. The page's own styles, among them the author's, outrank the style sheets."""
    page = Page(document, paged=True)
    html = page.html()
    # A font that the author's CSS declares must not stay on for the next report in this process.
    font_config = _new_font_config() if "font-face" in (html + page.sheets).lower() else _shared_font_config()
    source = _weasyprint().HTML(string=html, url_fetcher=_data_fetcher())
    usual = source.render(font_config=font_config, stylesheets=[_style_sheet(page.sheets, font_config)])
    last = usual.pages[-1]
    if len(usual.pages) == 1 or last.anchors.get(END, (0, last.height))[1] > _NEARLY_EMPTY * last.height:
        return usual
    tight = source.render(font_config=font_config, stylesheets=[_style_sheet(page.sheets + page.tight, font_config)])
    return tight if len(tight.pages) < len(usual.pages) else usual


@lru_cache(maxsize=2)
def _style_sheet(css: str, font_config: Any) -> Any:
    return _weasyprint().CSS(string=css, font_config=font_config, url_fetcher=_data_fetcher())


def _data_fetcher() -> Any:
    """Nothing in a report may load a file or an address."""
    return _weasyprint().URLFetcher(allowed_protocols={"data"})


def _new_font_config() -> Any:
    weasyprint = _weasyprint()
    from weasyprint.text.fonts import FontConfiguration

    _release_fonts_at_exit()

    class ShippedFonts(weasyprint.URLFetcher):  # type: ignore[misc, name-defined]
        """By name, because on Windows a path that is not ASCII may not survive as a file: address."""

        def fetch(self, url: str, headers: object = None) -> Any:
            return weasyprint.urls.URLFetcherResponse(url, (fonts.FOLDER / url.removeprefix("font:")).read_bytes())

    font_config = FontConfiguration()
    # Reading these rules adds the faces. They are the only CSS that may name a file, and hold nothing of the author's.
    rules = "".join(face.rule(f"font:{face.file}.ttf") for face in fonts.FACES)
    weasyprint.CSS(string=rules, font_config=font_config, url_fetcher=ShippedFonts())
    return font_config


_shared_font_config = cache(_new_font_config)


@cache
def _release_fonts_at_exit() -> None:
    """WeasyPrint keeps copies of the fonts in a temporary folder until their configuration is collected."""

    def release() -> None:
        _style_sheet.cache_clear()
        _shared_font_config.cache_clear()
        gc.collect()

    Finalize(None, release, exitpriority=0)  # unlike atexit, this runs in a worker process too


@cache
def _weasyprint() -> Any:
    """None where it cannot load."""
    try:
        # Without Pango, the import also prints advice of its own.
        with contextlib.redirect_stdout(StringIO()):
            import weasyprint
    except (OSError, ImportError):
        return None
    return weasyprint


def _install_line() -> str:
    names = [platform.system()]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        names += f"{release['ID']} {release.get('ID_LIKE', '')}".split()
    return next((_INSTALL[name] for name in names if name in _INSTALL), "conda install -c conda-forge pango")
