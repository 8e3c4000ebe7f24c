import re
import subprocess
import sys
import urllib.error
import urllib.request
from types import SimpleNamespace

import pytest
from selenium.webdriver.support.wait import WebDriverWait

from reportgen.preview import watch
from reportgen.spec.load import load
from tests.browser import browser  # noqa: F401

SHOWN = "document.body.innerText + (document.querySelector('iframe').contentDocument.body?.innerText ?? '')"


@pytest.fixture
def address(tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,10\n2,10\n3,8\n4,8\n5,7\n6,6\n7,5\n8,4\n9,2\n10,1\n")
    (tmp_path / "d.yaml").write_text("data: d.csv\nmodels: y ~ x\n")
    line = [sys.executable, "-m", "reportgen", "watch", "d.yaml"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def test_the_page_follows_each_save(browser, address, tmp_path):  # noqa: F811
    def shows(text):
        return WebDriverWait(browser.driver, 60, 0.1).until(
            lambda _: text in (page := browser.evaluate(SHOWN)) and page
        )

    browser.driver.get(address)
    shows("-1.01212")
    (tmp_path / "d.yaml").write_text("data: d.csv\nmodels: y ~ xx\n")
    assert "-1.01212" in shows("d.yaml:2")
    (tmp_path / "d.yaml").write_text("data: d.csv\nmodels: y ~ I(x / 10)\n")
    assert "d.yaml:2" not in shows("-10.1212")
    with (tmp_path / "d.csv").open("a") as data:
        data.write("11,1\n")
    assert "on 8 degrees" not in shows("on 9 degrees of freedom")


def test_nothing_is_served_without_the_secret_part_of_the_address(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="404"):
        direct.open(address.rsplit("/", 2)[0] + "/report")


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
    page, error, advice = shown
    assert b"Still here" in page and "bad" in error
    assert any(line.startswith("good: Non-linearity") for line in advice)
