"""Headless Chromium for the tests that look at a page. They share it as the `browser` fixture."""

import base64
import json
import os
import shutil
from pathlib import Path

import pytest

DESKTOP, PHONE = 1280, 360
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path: Path, width: int = DESKTOP) -> list[str]:
        """Show the file, and return every address that it asked for besides itself and data: URLs."""
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.get_log("performance")
        self.driver.get(path.as_uri())
        self.driver.execute_async_script("document.fonts.ready.then(() => arguments[0]())")
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        refused = {e["params"]["requestId"] for e in events if e["params"].get("blockedReason") == "csp"}
        sent = [e["params"] for e in events if e["method"] == "Network.requestWillBeSent"]
        urls = [
            r["request"]["url"] for r in sent if r["documentURL"] == path.as_uri() and r["requestId"] not in refused
        ]
        assert path.as_uri() in urls, "the browser's log does not show requests"
        return [url for url in urls if url != path.as_uri() and not url.startswith("data:")]

    def evaluate(self, expression: str):
        return self.driver.execute_script(f"return {expression}")

    def printed(self) -> bytes:
        return base64.b64decode(self.driver.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})["data"])

    def width(self) -> int:
        """How wide the page is; more than the window means that it scrolls sideways."""
        return self.evaluate("document.documentElement.scrollWidth")


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    driver_program = shutil.which("chromedriver")
    if not (program and driver_program):
        pytest.skip("chromium and chromedriver are not on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    for flag in (*_FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('profile')}"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root without it.
    driver = webdriver.Chrome(options=options, service=webdriver.ChromeService(driver_program))
    yield Browser(driver)
    driver.quit()
