import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def r():
    """R's answers, written by expected.R."""
    return json.loads(Path(__file__).with_name("expected.json").read_text())
