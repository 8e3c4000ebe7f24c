import os
import re
import subprocess
import sys
import threading
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from selenium.common.exceptions import JavascriptException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from reportgen.document.blocks import Paragraph
from reportgen.document.text import Link
from reportgen.preview import watch
from reportgen.preview.server import Preview
from reportgen.spec.load import load
from reportgen.writers import write
from tests.writers.samples import document, paragraph, png

ROWS = "x,y\n1,10\n2,10\n3,8\n4,8\n5,7\n6,6\n7,5\n8,4\n9,2\n10,1\n"


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("settings")))


@contextmanager
def watching(folder, port=0):
    line = [sys.executable, "-m", "reportgen", "watch", "d.yaml", "--port", str(port)]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def wait(browser, expression):
    waiting = WebDriverWait(browser.driver, 40, 0.05, [JavascriptException])
    return waiting.until(lambda _: browser.evaluate(expression), expression)


def shows(browser, text):
    return wait(browser, f"document.body.innerText.includes({text!r}) && document.body.innerText")


def test_the_page_follows_each_save_and_a_restart(browser, tmp_path):
    (tmp_path / "d.csv").write_text(ROWS)
    (spec := tmp_path / "d.yaml").write_text("data: d.csv\nmodels: y ~ x\n")
    with watching(tmp_path) as address:
        browser.driver.get(address)
        shows(browser, "-1.01")
        spec.write_text("data: d.csv\nmodels: y ~ xx\n")
        assert "-1.01" in shows(browser, "d.yaml:2")
        spec.write_text("data: d.csv\nmodels: y ~ I(x / 10)\n")
        assert "d.yaml:2" not in shows(browser, "-10.1")
        browser.evaluate(
            "new MutationObserver(([change]) => sessionStorage.said += change.target.textContent)"
            ".observe(document.getElementById('preview-status'), {childList: true})"
        )
        (tmp_path / "d.csv").write_text(ROWS + "11,1\n")
        assert "10 rows" not in shows(browser, "11 rows")
        assert "Rebuilding" in browser.evaluate("sessionStorage.said")

        (tmp_path / "map.png").write_bytes(png().content)
        (tmp_path / "own.md").write_text("![A map](mop.png)")
        spec.write_text("data: d.csv\nmodels: y ~ x\nreport: {sections: [model, {title: Own, file: own.md}]}\n")
        shows(browser, "mop.png")
        (tmp_path / "own.md").write_text("Mended. ![A map](map.png)")
        assert "mop.png" not in shows(browser, "Mended.")
    shows(browser, "The watch has stopped.")
    spec.write_text("data: {columns: {g: [a, a, a, b], x: [1, 2, 4, 5]}}\ndescribe: {columns: [x]}\nbatch: g\n")
    with watching(tmp_path, urllib.parse.urlsplit(address).port):
        assert "stopped" not in shows(browser, "the first report of the batch (g: a)")


def long_page(*first, title="First"):
    return write("html", document(*first, *(paragraph(200, n) for n in range(15)), title=title), "a")["a.html"]


def test_the_preview_prints_scrolls_and_reloads_like_any_page(browser, tmp_path):
    with serving(Preview(0, tmp_path)) as preview:
        preview.show(long_page(), "", ["Some advice"])
        browser.driver.get(preview.url)
        shows(browser, "Some advice")
        assert len(re.findall(rb"/Type /Page\b", browser.printed())) >= 3
        ActionChains(browser.driver).send_keys(Keys.PAGE_DOWN).perform()
        wait(browser, "scrollY > 300")
        wait(browser, "[window.last === scrollY, window.last = scrollY][0]")
        place = browser.evaluate("scrollY")
        browser.driver.refresh()
        wait(browser, f"Math.abs(scrollY - {place}) < 40")
        preview.show(long_page(title="Second"), "")
        shows(browser, "Second")
        wait(browser, f"Math.abs(scrollY - {place}) < 40")


def test_the_preview_goes_on_after_an_outside_link(browser, tmp_path):
    driver, own = browser.driver, browser.driver.current_window_handle
    other = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    with serving(Preview(0, tmp_path)) as preview, serving(other):
        preview.show(long_page(Paragraph((Link(f"http://127.0.0.1:{other.server_port}/", ("outside",)),))), "")
        driver.get(preview.url)
        driver.find_element("link text", "outside").click()
        (opened,) = WebDriverWait(driver, 20, 0.05).until(lambda _: set(driver.window_handles) - {own})
        driver.switch_to.window(opened)
        shows(browser, "Directory listing")
        referrer = browser.evaluate("document.referrer")
        driver.close()
        driver.switch_to.window(own)
        assert referrer == ""
        preview.show(long_page(title="Second"), "")
        shows(browser, "Second")


def test_a_template_s_script_does_not_run_in_the_preview(browser, tmp_path):
    with serving(Preview(0, tmp_path)) as preview:
        preview.show(b"<title>Quiet</title><script>document.title = 'Ran'</script>", "", ["Some advice"])
        browser.driver.get(preview.url)
        shows(browser, "Some advice")
        assert browser.driver.title == "Quiet"


def test_nothing_is_served_without_the_secret_part_of_the_address(tmp_path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with serving(Preview(0, tmp_path)) as preview, pytest.raises(urllib.error.HTTPError, match="404"):
        direct.open(preview.url.removesuffix(preview.root) + "/")
    assert Path(os.environ["XDG_CONFIG_HOME"], "reportgen", "preview-key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("batch", ["", "batch: g"])
@pytest.mark.parametrize(
    "bad",
    [
        "modles: y ~ x",
        "models: y ~ xx",
        "models: y ~ x, data: absent.csv",
        "models: y ~ x, data: {filter: x > 99}",
        "models: {formula: y ~ x, family: binomial}",
        "models: y ~ x, text: '{{ nothing }}'",
        "models: y ~ x, text: '![map](absent.png)'",
        "models: y ~ x, file: absent.md",
        "models: y ~ x, show: nothing",
    ],
)
def test_the_other_analyses_show_when_one_is_at_fault(tmp_path, bad, batch):
    (tmp_path / "d.csv").write_text("g,x,y\n" + "".join(f"a,{x},{x * x + x % 3}\n" for x in range(60)))
    (spec := tmp_path / "d.yaml").write_text(
        "data: d.csv\nabstract: On {{ analyses.bad.data.rows_used }} rows.\nanalyses:\n"
        f"  bad: {{{bad}}}\n  good: {{models: y ~ x, text: Still here, show: []}}\n{batch}"
    )
    shown = []
    preview = SimpleNamespace(show=lambda *state: shown.extend(state))
    watch._rebuild(spec, lambda: load(spec, lenient=True), preview, print)
    page, error, advice, _ = shown
    assert b"Still here" in page and "bad" in error
    assert any(line.startswith("good: Non-linearity") for line in advice)
