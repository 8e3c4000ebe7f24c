"""The PDF where WeasyPrint cannot load: the same page, printed by an installed Chrome, Edge or Chromium."""

from __future__ import annotations

import os
import re
import subprocess
import time
from base64 import b64decode
from contextlib import suppress
from datetime import UTC
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from pypdf import PdfReader, PdfWriter
from pypdf.generic import TextStringObject

from reportgen.document.blocks import Document
from reportgen.errors import OutputError
from reportgen.writers import fonts
from reportgen.writers.outline import outline, running_title
from reportgen.writers.page import Page
from reportgen.writers.pictures import SVG, data_url

_COMMANDS = ("google-chrome", "microsoft-edge", "chromium", "chromium-browser", "chrome.exe", "msedge.exe")
_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_FLAGS = (
    *("--headless", "--disable-gpu", "--no-pdf-header-footer", "--generate-pdf-document-outline"),
    *("--no-first-run", "--disable-extensions", "--use-mock-keychain", "--edge-skip-compat-layer-relaunch"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
)
_POLICY = "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'"
_PATIENCE = 180  # seconds


def installed() -> list[Path]:
    # Not shutil.which, which on Windows looks first in the working folder, and that may be a stranger's.
    places = [Path(folder, name) for name in _COMMANDS for folder in os.get_exec_path()]
    for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
        places += [Path(os.environ.get(variable, ""), program) for program in _WINDOWS]
    for root in ("/", os.environ.get("HOME", "")):
        places += [Path(root, f"Applications/{name}.app/Contents/MacOS/{name}") for name in _MACOS]
    return list(dict.fromkeys(path.resolve() for path in places if path.is_absolute() and os.access(path, os.X_OK)))


def printed(document: Document) -> bytes:
    page = Page(document, paged=True)
    html = page.html()
    # A browser cannot carry text from the page into the margin, so the running head is spelled out.
    title = "".join(f"\\{ord(character):06x}" for character in running_title(document))
    css = fonts.embedded(html, document.look.css) + page.sheets.replace("string(title)", f'"{title}"')
    css += "html{print-color-adjust:exact}"
    html = re.sub(rf'data:{re.escape(SVG)};base64,([\w+/=]+)(?=")', _with_fonts, html)
    pdf = _print(html, css)
    if entries := outline(document):  # nor can it look up the page of a section, so a first printing finds them
        places = {unquote(name).lstrip("/"): place for name, place in pdf.named_destinations.items()}
        for entry in entries:
            if entry.id in places and (index := pdf.get_destination_page_number(places[entry.id])) is not None:
                css += f'nav a[href="#{entry.id}"]::after{{content:"{index + 1}";float:right}}'
        pdf = _print(html, css)
    return _finished(pdf, document)


def _with_fonts(address: re.Match[str]) -> str:
    """A picture cannot use the fonts of the page that it is on."""
    svg = b64decode(address[1])
    if b"Report Serif" not in svg:
        return address[0]
    faces = fonts.embedded(svg.decode(errors="ignore"), "")
    return data_url(SVG, svg.replace(b"</svg>", f"<style>{faces}</style></svg>".encode()))


def _print(html: str, css: str) -> PdfReader:
    # An author's template may drop the page's own policy, or redirect to a file. So ours comes first, and is the only
    # http-equiv: the others are respelled, which changes no text.
    head = f'<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="{_POLICY}"><style>'
    page = head + css.replace("</", "<\\/") + "</style>" + re.sub("(?i)(?<=http)-(?=equiv)", "&#45;", html)
    browsers = installed()
    for browser in browsers:
        with suppress(OSError), TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True) as folder:
            source, target = Path(folder, "report.html"), Path(folder, "report.pdf")
            source.write_bytes(page.encode("utf-8-sig"))
            command = [str(browser), *_FLAGS, f"--user-data-dir={Path(folder, 'profile')}", f"--print-to-pdf={target}"]
            if hasattr(os, "geteuid") and os.geteuid() == 0:
                command.append("--no-sandbox")  # it will not start as root otherwise
            _run([*command, source.as_uri()], target)
            if _is_whole(target):
                return PdfReader(BytesIO(target.read_bytes()))
    if browsers:
        raise OutputError(f"{' and '.join(map(str, browsers))} failed to print the PDF in its place.")
    raise OutputError("no Chrome, Edge or Chromium was found to print the PDF in its place.")


def _run(command: list[str], target: Path) -> None:
    """Wait for the file and not only for the browser, which may linger after printing."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    deadline = time.monotonic() + _PATIENCE
    try:
        while process.poll() is None and not _is_whole(target) and time.monotonic() < deadline:
            time.sleep(0.05)
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
    finally:
        process.kill()
        process.wait()


def _is_whole(pdf: Path) -> bool:
    with suppress(OSError):
        return pdf.read_bytes().rstrip().endswith(b"%%EOF")
    return False


def _finished(pdf: PdfReader, document: Document) -> bytes:
    """With the attachments, and the report's own date and authors."""
    writer = PdfWriter(clone_from=pdf)
    writer.pdf_header = pdf.pdf_header
    writer.metadata = {
        "/Title": document.title,
        "/Author": ", ".join(document.authors),
        "/Creator": "reportgen",
        "/CreationDate": document.created.astimezone(UTC).strftime("D:%Y%m%d%H%M%SZ"),
    }
    for attachment in document.attachments:
        attached = writer.add_attachment(attachment.name, attachment.content)
        attached.description = TextStringObject(attachment.description)
    out = BytesIO()
    writer.write(out)
    return out.getvalue()
