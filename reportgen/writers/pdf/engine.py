"""WeasyPrint, imported late and allowed to load nothing but data: URLs and the shipped fonts."""

from __future__ import annotations

import contextlib
import io
import platform
from functools import cache, lru_cache
from typing import Any

from reportgen.errors import OutputError
from reportgen.writers import fonts

_DEBIAN = "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
_INSTALL = {
    "Darwin": "brew install pango",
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


@cache
def library() -> Any:
    try:
        # Without Pango, the import also prints advice of its own.
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        problem = "The PDF needs the Pango library, which was not found."
        raise OutputError(f"{problem} Install it with: {install_line()}") from None
    return weasyprint


def install_line() -> str:
    names = [platform.system()]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        names += f"{release['ID']} {release.get('ID_LIKE', '')}".split()
    return next((_INSTALL[name] for name in names if name in _INSTALL), "conda install -c conda-forge pango")


def lay_out(html: str, css: str) -> Any:
    """WeasyPrint's document. The page's own styles, among them the author's, outrank `css`."""
    source = library().HTML(string=html, url_fetcher=fetcher("data"))
    # A font that the author's CSS declares must not stay on for the next report in this process.
    configuration = _new_fonts() if "font-face" in html + css else _shared_fonts()
    return source.render(font_config=configuration, stylesheets=[style_sheet(css, configuration)])


@lru_cache(maxsize=2)
def style_sheet(css: str, configuration: Any) -> Any:
    return library().CSS(string=css, font_config=configuration, url_fetcher=fetcher("data"))


@cache
def fetcher(protocol: str) -> Any:
    import ssl

    # Left to itself, the fetcher may read the system's certificates, which nothing here will need.
    return library().URLFetcher(allowed_protocols={protocol}, ssl_context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


def _new_fonts() -> Any:
    configuration = library().text.fonts.FontConfiguration()
    rules = "".join(face.rule((fonts.FOLDER / f"{face.file}.ttf").as_uri()) for face in fonts.FACES)
    library().CSS(string=rules, font_config=configuration, url_fetcher=fetcher("file"))
    return configuration


_shared_fonts = cache(_new_fonts)
