"""The HTML as a reader meets it: copied, on a phone, printed, and in dark colours."""

import re
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

from reportgen.document.blocks import Equation
from reportgen.document.plots import Axis, Line, Panel, Plot
from reportgen.drawing.figure import draw_all, illustrated
from reportgen.pipeline import build
from reportgen.spec.load import load
from reportgen.writers import write
from reportgen.writers.page import Page
from tests.browser import DESKTOP
from tests.writers.samples import SHAPES, document, figure, table

EXAMPLES = Path(__file__).parents[2] / "examples"
BOXES = "[...document.querySelectorAll('{}')].map(one => one.getBoundingClientRect()).filter(box => box.width)"
CURVES = tuple(Line(np.arange(2.0), np.arange(2.0) * ink, ink, prominent=True) for ink in range(4))
PLOT = Plot((Panel(Axis("Time"), Axis("Survival"), CURVES),))


@pytest.fixture
def show(browser, tmp_path):
    def show(*blocks, width=DESKTOP):
        path = tmp_path / "a.html"
        path.write_bytes(write("html", illustrated(document(*blocks), "svg", phones=True), "a")["a.html"])
        browser.open(path, width)

    return show


def example(name, folder):
    build(load(EXAMPLES / name / f"{name}.yaml"), ["html"], folder)
    return folder / f"{name}.html"


def test_copied_numbers_are_numbers(browser, show):
    numbers = table(["Term", "a", "b"], [["x", "−1.25", "−3.10\u00a0×\u00a010⁻⁵"], ["z", "−.05", "2\u00a0×\u00a010¹⁸"]])
    show(numbers)
    copied = browser.evaluate(
        "(getSelection().selectAllChildren(document.querySelector('tbody')), `${getSelection()}`)"
    )
    rows = [list(map(float, line.split("\t")[1:])) for line in copied.strip().splitlines()]
    assert rows == [[-1.25, -3.1e-5], [-0.05, 2e18]]
    printed = "".join(PdfReader(BytesIO(browser.printed())).pages[0].extract_text().split())
    assert "−3.10×10⁻⁵" in printed
    assert ">−1.25<" in Page(document(numbers), paged=True).html()


def test_a_phone_has_legible_stacked_panels_and_orderly_tables(browser, tmp_path):
    browser.open(example("loans", tmp_path), 390)
    assert browser.width() <= 390
    sizes = browser.evaluate(
        "[...document.querySelectorAll('svg')].filter(svg => svg.clientWidth)"
        ".map(svg => svg.getScreenCTM().a * svg.getAttribute('font-size'))"
    )
    assert len(sizes) == browser.evaluate("document.querySelectorAll('figure').length") and min(sizes) >= 11
    assert all(box["right"] <= 390 for box in browser.evaluate(BOXES.format("svg, #coefficients td, #scores td")))
    titles = browser.evaluate(
        "[...document.querySelectorAll('#effects .narrow text')].filter(text => text.textContent == 'Probability')"
        ".map(text => Math.round(text.getBoundingClientRect().left))"
    )
    assert len(titles) == 3 and len(set(titles)) == 1
    # A number's margin is the room for the decimals that it lacks.
    middles = browser.evaluate(
        "[...document.querySelectorAll('#descriptives tr:last-child .digits')].map(one => "
        "one.getBoundingClientRect().x + (one.offsetWidth + parseFloat(getComputedStyle(one).marginRight)) / 2)"
    )
    headers = browser.evaluate(BOXES.format("#descriptives th.center"))
    assert middles == pytest.approx([box["x"] + box["width"] / 2 for box in headers], abs=1)
    assert browser.evaluate("(box => (box.scrollLeft = 999, box.scrollLeft))(document.querySelector('.scroll'))") > 30
    assert browser.evaluate(BOXES.format("#descriptives td"))[0]["left"] >= 0


def test_a_wide_table_prints_whole_and_does_not_shrink_the_report(browser, show):
    def title_size():
        sizes = []
        (page, *_) = pages = PdfReader(BytesIO(browser.printed())).pages
        page.extract_text(
            visitor_text=lambda text, matrix, _, __, size: text.strip() and sizes.append(size * matrix[0])
        )
        return max(sizes), "".join("".join(page.extract_text().split()) for page in pages)

    show()
    alone, _ = title_size()
    folds = table(["Term", *map(str, range(1, 12))], [["Floor area", *(f"−3{n:02},456.78" for n in range(11))]])
    show(folds, SHAPES["twelve models"], SHAPES["extreme values"], SHAPES["long names"])
    size, text = title_size()
    assert size == pytest.approx(alone, rel=0.005)
    assert all(f"−3{n:02},456.78" in text for n in range(11))


@pytest.mark.parametrize(("scheme", "forced"), [("dark", "none"), ("light", "none"), ("dark", "active")])
def test_black_ink_has_a_ground_in_dark_colours(browser, show, scheme, forced):
    command = browser.driver.execute_cdp_cmd
    features = [{"name": "prefers-color-scheme", "value": scheme}, {"name": "forced-colors", "value": forced}]
    command("Emulation.setAutoDarkModeOverride", {"enabled": forced == "none"})
    command("Emulation.setEmulatedMedia", {"features": features})
    try:
        show(Equation((r"\hat{y}", r"= \frac{a}{\sqrt{b}}")), figure(PLOT))
        screen = Image.open(BytesIO(browser.driver.get_screenshot_as_png())).convert("L")
    finally:
        command("Emulation.setAutoDarkModeOverride", {})
        command("Emulation.setEmulatedMedia", {})
    hat, maths, plot = (
        np.asarray(screen.crop([box[side] for side in ("left", "top", "right", "bottom")]))
        for box in browser.evaluate(BOXES.format(".hat, .maths, svg"))
    )
    assert np.ptp(hat[: len(hat) * 2 // 5]) > 100
    assert np.abs(maths - np.median(maths)).max() > 100
    assert np.median(plot) > 180 and plot.min() < 80


def test_a_long_report_has_contents_and_links_from_its_limits(browser, tmp_path):
    browser.open(example("rent", tmp_path))
    assert browser.evaluate("[...document.querySelectorAll('aside a')].map(a => a.hash)") == [
        "#checks",
        "#new_predictions",
    ]
    browser.driver.find_element("css selector", "nav a[href='#section-diagnostics']").click()
    assert 0 <= browser.evaluate(BOXES.format("#section-diagnostics"))[0]["top"] < 50


def test_thick_curves_of_different_groups_have_different_dashes():
    (image,) = draw_all([PLOT], "svg")
    assert len(set(re.findall(rb"stroke-dasharray: ([^;]+)", image.content))) == len(CURVES) - 1
