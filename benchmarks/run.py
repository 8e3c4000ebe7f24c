"""Runs reportgen and R Markdown in turn on the same work, as whole processes, and prints Markdown tables."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from features import FEATURES, SLOW_FEATURES
from measure import Cost, in_turn
from simulate import FILES, make

COMMAND = str(Path(sys.executable).with_name("reportgen"))
API = "import sys, reportgen; reportgen.build(sys.argv[1]).save('api/report.' + sys.argv[2])"
# Reading alone, after the imports: ours with every column typed, and pandas' fastest engine.
READ = """
import statistics, sys, timeit, pathlib, pandas, pyarrow.csv, reportgen.data, reportgen.spec.load
job = reportgen.spec.load.load(pathlib.Path("large.yaml"))
readers = {"ours": lambda: reportgen.data.read(job), "pandas": lambda: pandas.read_csv("large.csv", engine="pyarrow")}
print(statistics.median(timeit.repeat(readers[sys.argv[1]], number=1, repeat=int(sys.argv[2]))))
"""


def build(spec: str, format: str, *options: str) -> list[str]:
    return [COMMAND, "build", spec, "--format", format, "--out", "out", "--quiet", *options]


def knit(file: str, format: str) -> list[str]:
    return ["Rscript", "-e", f"rmarkdown::render('{file}', '{format}_document', quiet = TRUE)"]


AGAINST_R = {
    "300 rows, seven degrees, HTML": ("curve.csv", build("small.yaml", "html"), knit("small.Rmd", "html")),
    "300 rows, seven degrees, PDF": ("curve.csv", build("small.yaml", "pdf"), knit("small.Rmd", "pdf")),
    "24 PDFs": ("sites.csv", build("batch.yaml", "pdf"), ["Rscript", "batch.R", "sites.csv", "r-out"]),
    "1,000,000 rows, four models, ten folds, HTML": (
        "large.csv",
        build("large.yaml", "html"),
        knit("large.Rmd", "html"),
    ),
    "Lasso, 100,000 rows, 57 columns, HTML": ("lasso.csv", build("lasso.yaml", "html"), knit("lasso.Rmd", "html")),
    "Logistic, 200,000 rows, 20 columns, ten folds": (
        "logistic.csv",
        build("logistic.yaml", "html"),
        ["Rscript", "logistic.R"],
    ),
    "A problem set of eight parts, PDF": ("class.csv", build("homework.yaml", "pdf"), knit("homework.Rmd", "pdf")),
    "A mixed model, 100,000 rows, HTML": ("panel.csv", build("mixed.yaml", "html"), knit("mixed.Rmd", "html")),
    "Cox, 100,000 rows, HTML": ("survival.csv", build("cox.yaml", "html"), knit("cox.Rmd", "html")),
}

ALONE = {
    "1,000,000 rows from Parquet, HTML": ("large.parquet", "large.yaml", "html"),
    "10,000,000 rows from Parquet, HTML": ("huge.parquet", "large.yaml", "html"),
    "10,000,000 rows from Parquet, PDF": ("huge.parquet", "large.yaml", "pdf"),
    "240 PDFs": ("many-sites.csv", "batch.yaml", "pdf"),
}


def against_r(folder: Path, options: argparse.Namespace) -> None:
    header("Job", "reportgen", "Memory", "R", "Memory", "Times as fast")
    for name, (data, *commands) in chosen(AGAINST_R, options):
        make(data, folder, options.seed)
        ours, theirs = in_turn(commands, folder, options.runs)
        ratios = [their / our for our, their in zip(ours.seconds, theirs.seconds, strict=True)]
        row(name, *cells(ours), *cells(theirs), median_and_range(ratios, digits=1))


def scale(folder: Path, options: argparse.Namespace) -> None:
    header("Job", "Time", "Memory", "File")
    for name, (data, spec, format) in chosen(ALONE, options):
        make(data, folder, options.seed)
        (cost,) = in_turn([build(spec, format, "--data", data)], folder, options.runs)
        report = folder / "out" / f"{Path(spec).stem}.{format}"
        row(name, *cells(cost), f"{report.stat().st_size / 1e6:.2f} MB" if report.exists() else "")


def response(folder: Path, options: argparse.Namespace) -> None:
    header("Action", "Time")
    row("`reportgen --help`", cells(in_turn([[COMMAND, "--help"]], folder, 9)[0])[0])
    make("curve.csv", folder, options.seed)
    times = []
    with subprocess.Popen([COMMAND, "watch", "small.yaml"], cwd=folder, stdout=subprocess.PIPE) as watch:
        builds = (line for line in watch.stdout if line.startswith(b"Built"))
        next(builds)
        for _ in range(9):
            start = time.perf_counter()
            (folder / "small.yaml").touch()
            next(builds)
            times.append(time.perf_counter() - start)
        watch.terminate()
    row("`watch`, from a save to the new page, seven degrees", median_and_range(times, " s"))


def reading(folder: Path, options: argparse.Namespace) -> None:
    make("large.csv", folder, options.seed)

    def seconds(reader: str, repeats: int) -> float:
        command = [sys.executable, "-c", READ, reader, str(repeats)]
        return float(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)

    header(f"{(folder / 'large.csv').stat().st_size / 1e6:.0f} MB of CSV", "reportgen", "pandas with pyarrow", "Ratio")
    for name, repeats in (("Once in a process", 1), ("Again and again in one process", 3)):
        times = [(seconds("ours", repeats), seconds("pandas", repeats)) for _ in range(7)]
        spans = (median_and_range(list(own), " s") for own in zip(*times, strict=True))
        row(name, *spans, median_and_range([ours / theirs for ours, theirs in times]))


def features(folder: Path, options: argparse.Namespace, jobs: dict[str, Any] = FEATURES) -> None:
    header("Feature", "Command", "Memory", "Python API", "Memory")
    for name, (format, spec) in chosen(jobs, options):
        text = json.dumps(spec)
        for data in (data for data in FILES if f'"{data}"' in text):
            make(data, folder, options.seed)
        (folder / "feature.yaml").write_text(text)
        commands = [build("feature.yaml", format), [sys.executable, "-c", API, "feature.yaml", format]]
        row(name, *(cell for cost in in_turn(commands, folder, options.feature_runs) for cell in cells(cost)))


def chosen(jobs: dict[str, Any], options: argparse.Namespace) -> list[tuple[str, Any]]:
    return [(name, job) for name, job in jobs.items() if options.only.lower() in name.lower()]


def cells(cost: Cost) -> tuple[str, str]:
    return median_and_range(cost.seconds, " s"), f"{cost.megabytes:,.0f} MB"


def median_and_range(values: list[float], unit: str = "", digits: int = 2) -> str:
    spread = f" ({min(values):.{digits}f} to {max(values):.{digits}f})" if len(values) > 1 else ""
    return f"{statistics.median(values):.{digits}f}{unit}{spread}"


def header(*names: str) -> None:
    print()
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def row(*texts: str) -> None:
    print(f"| {' | '.join(texts)} |", flush=True)


def main() -> None:
    tables = {"r": against_r, "scale": scale, "reading": reading, "response": response, "features": features}
    tables["slow-features"] = partial(features, jobs=SLOW_FEATURES)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=tables, help="default: all")
    parser.add_argument("--only", default="", help="run the jobs whose names hold this text")
    parser.add_argument("--runs", type=int, default=3, help="how often each job is timed")
    parser.add_argument("--feature-runs", type=int, default=1, help="the same, for the long table of features")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="keep the data here between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        shutil.copytree(Path(__file__).parent / "jobs", folder, dirs_exist_ok=True)
        for name in options.table or tables:
            tables[name](folder, options)


if __name__ == "__main__":
    main()
