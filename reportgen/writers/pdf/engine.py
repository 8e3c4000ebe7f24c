"""WeasyPrint, imported late and given the shipped fonts, and allowed to load nothing but data: URLs."""

from __future__ import annotations

import contextlib
import ctypes.util
import io
import os
import platform
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from reportgen.errors import OutputError
from reportgen.writers import fonts
from reportgen.writers.pictures import SVG, data_url

_LIBRARIES = re.compile("gobject|pango|harfbuzz|fontconfig")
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
        with contextlib.redirect_stdout(io.StringIO()), _no_library_search():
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


@contextlib.contextmanager
def _no_library_search() -> Iterator[None]:
    """Save a quarter of a second on Linux.

    WeasyPrint tries each library under its Windows names first, and for each Python runs ldconfig, gcc and ld.
    Its Linux names need no search.
    """
    search = ctypes.util.find_library
    if platform.system() == "Linux":
        ctypes.util.find_library = lambda name: None if _LIBRARIES.search(name) else search(name)
    try:
        yield
    finally:
        ctypes.util.find_library = search


def lay_out(html: str, css: str, plots: Mapping[str, bytes]) -> Any:
    """WeasyPrint's document. The page's own styles, among them the author's, outrank `css`."""
    weasyprint = library()
    from reportgen.writers.pdf.plots import plain_plot

    images = {}
    for url, svg in plots.items():
        if plot := plain_plot(svg):
            images[url] = plot
        else:
            html = html.replace(f'src="{url}"', f'src="{data_url(SVG, svg)}"')
    # A font that the author's CSS declares must not stay on for the next report in this process.
    configuration = _new_fonts() if "font-face" in html + css else _shared_fonts()
    source = weasyprint.HTML(string=html, url_fetcher=fetcher())
    return source.render(font_config=configuration, stylesheets=[_style_sheet(css, configuration)], cache=images)


@lru_cache(maxsize=2)
def _style_sheet(css: str, configuration: Any) -> Any:
    return library().CSS(string=css, font_config=configuration, url_fetcher=fetcher())


@cache
def fetcher() -> Any:
    return library().URLFetcher(allowed_protocols={"data"})


def _new_fonts() -> Any:
    from weasyprint.text.ffi import ffi, fontconfig, pangoft2
    from weasyprint.text.fonts import FontConfiguration

    configuration = FontConfiguration()
    # Its own way of adding a face copies the file to a temporary folder, which a killed process would leave behind.
    for face in fonts.FACES:
        fontconfig.FcConfigAppFontAddFile(configuration._config, os.fsencode(fonts.FOLDER / f"{face.file}.ttf"))
    pangoft2.pango_fc_font_map_config_changed(ffi.cast("PangoFcFontMap *", configuration.font_map))
    return configuration


_shared_fonts = cache(_new_fonts)
