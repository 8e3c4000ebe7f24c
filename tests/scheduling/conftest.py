import csv
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from reportgen import workers
from reportgen.scheduling.run import run
from reportgen.spec.load import load


@dataclass
class Project:
    """A folder with a spec and invented sales, built in this process."""

    folder: Path

    def __post_init__(self):
        self.folder.mkdir(exist_ok=True)
        self.spec, self.data, self.out, self.history = (
            self.folder / name for name in ("sales.yaml", "sales.csv", "out", "history")
        )
        self.write_spec()
        self.write_data()

    def write_spec(self, more="", data="sales.csv", models="y ~ x + kind"):
        self.spec.write_text(f"data: {data}\nmodels: {models}\n{more}\n", encoding="utf-8")

    def write_data(self, shops=None, seed=1, slope=2.0, bend=0.0, kinds="ab", gaps=0):
        """`shops` gives each one's number of rows. Every shop's last row is of 1 March 2026."""
        rng = np.random.default_rng(seed)
        with self.data.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["shop", "day", "kind", "x", "y"])
            for shop, count in (shops or {"one": 40}).items():
                for row in range(count):
                    x, kind = rng.uniform(0, 10), kinds[row % len(kinds)].replace("*", f"of {shop}")
                    y = 5 + slope * x + bend * x * x + (kind == "b") + rng.normal()
                    day = date(2026, 3, 1) - timedelta(count - 1 - row)
                    writer.writerow([shop, day, kind, "" if row < gaps else f"{x:.3f}", f"{y:.3f}"])

    def build(self, *formats, as_of="2026-03-02", params=None, **options):
        job = load(self.spec, as_of=date.fromisoformat(as_of), params=params or {})
        return run(job, formats or ["json"], self.out, **{"workers": 1, **options})

    def results(self, stem="sales"):
        return json.loads((self.out / f"{stem}.json").read_bytes())

    def files(self, *folders):
        """The content of every file that a reader would see."""
        paths = (path for folder in folders or (self.out, self.history) for path in sorted(folder.rglob("*")))
        names = {path.relative_to(self.folder).as_posix(): path for path in paths if path.is_file()}
        return {name: path.read_bytes() for name, path in names.items() if "/." not in name}


@pytest.fixture
def in_threads(monkeypatch):
    """For tests of what a batch writes, which need not wait for processes to start."""
    monkeypatch.setattr(workers, "pool", ThreadPoolExecutor)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
