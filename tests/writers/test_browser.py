"""The PDF that a browser prints where WeasyPrint cannot load."""

import os
import socket
from io import BytesIO

import pdfplumber
import pypdf
import pytest

from reportgen.document.blocks import Heading, Look, Paragraph
from reportgen.errors import OutputError
from reportgen.ownership import Origin, origin_of
from reportgen.writers import browser, write
from tests.writers.samples import document, paragraph

needs_browser = pytest.mark.skipif(not browser.installed(), reason="needs Chrome, Edge or Chromium")


@pytest.fixture(autouse=True)
def no_pango(monkeypatch):
    monkeypatch.setattr("reportgen.writers.pdf._weasyprint", lambda: None)


def printed(source):
    return pypdf.PdfReader(BytesIO(write("pdf", source, "report")["report.pdf"]))


@needs_browser
def test_pages_are_numbered_listed_and_bookmarked():
    blocks = [Heading(("Early",), 1, "early", "1"), *[paragraph(3)] * 45, Heading(("Late",), 1, "später", "2")]
    pdf = printed(document(*blocks, paragraph(3), contents=True))
    first, second = (page.extract_text() for page in pdfplumber.open(pdf.stream).pages)
    assert "1Early12Late2" in "".join(first.split())
    assert pdf.metadata.title in second
    assert second.splitlines()[-1] == "2"
    marks = [(" ".join(mark.title.split()), pdf.get_destination_page_number(mark)) for mark in pdf.outline[-1]]
    assert marks == [("1 Early", 0), ("2 Late", 1)]


@needs_browser
def test_a_batch_says_so_once_and_can_be_verified_and_replaced(run, tmp_path):
    (tmp_path / "weasyprint.py").write_text("raise OSError('cannot load library libpango-1.0-0')")
    (tmp_path / "d.csv").write_text("x,y,g\n" + "".join(f"{n},{n * n % 17},{'ab'[n % 2]}\n" for n in range(40)))
    (tmp_path / "s.yaml").write_text("data: d.csv\nmodels: y ~ x\nbatch: g")
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    done = run("build", tmp_path / "s.yaml", "-f", "pdf", env=env, check=True)
    assert done.stderr.count("a browser printed the PDF") == 1
    pdf, _ = tmp_path.rglob("*.pdf")
    run("verify", pdf, "--data", tmp_path / "d.csv", check=True)
    assert origin_of(pdf) is Origin.OURS


@needs_browser
def test_a_template_can_load_no_file_and_no_address(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("SECRET")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        (tmp_path / "page.html").write_text(
            f'<meta HTTP-EQUIV="refresh" content="0;url={secret.as_uri()}"><link rel="preconnect" href="{address}">'
            f'<iframe src="{secret.as_uri()}"></iframe><img src="{address}"><script>document.write("RAN")</script>'
            "{{ body }}"
        )
        pdf = printed(document(Paragraph(("On http-equiv",)), look=Look(templates=tmp_path)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert set(pdf.pages[0].extract_text().split()) == {"On", "http-equiv", "1"}


@pytest.mark.parametrize(
    ("variable", "program"),
    [
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
        ("HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
    ],
)
def test_a_browser_is_found_in_its_usual_place_and_its_failure_is_told(monkeypatch, tmp_path, variable, program):
    (tmp_path / program).parent.mkdir(parents=True)
    for path in (tmp_path / program, tmp_path / "chromium"):
        path.write_text("#!/bin/sh\nexit 1\n")
        path.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    monkeypatch.setenv(variable, str(tmp_path))
    assert browser.installed() == [tmp_path / program]
    with pytest.raises(OutputError, match="failed to print"):
        printed(document())


@pytest.mark.parametrize(
    ("system", "release", "line"),
    [
        ("Darwin", {"ID": ""}, "brew install pango.*DYLD_FALLBACK_LIBRARY_PATH"),
        ("Linux", {"ID": "linuxmint", "ID_LIKE": "ubuntu debian"}, "apt install libpango-1.0-0"),
        ("Linux", {"ID": "rocky", "ID_LIKE": "rhel centos"}, "dnf install pango"),
        ("Windows", {"ID": ""}, "MSYS2"),
    ],
)
def test_without_a_browser_the_message_gives_the_install_line(monkeypatch, system, release, line):
    monkeypatch.setattr(browser, "installed", list)
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.freedesktop_os_release", lambda: release)
    with pytest.raises(OutputError, match=line):
        printed(document())
