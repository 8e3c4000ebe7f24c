"""Times a whole process, and finds the peak memory of it and its children together."""

import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def in_turn(commands: list[list[str]], folder: Path, runs: int) -> list[Cost]:
    """Each command's median time. Watching memory takes time, so it has a run of its own, which also warms caches."""
    peaks = [_peak(command, folder) for command in commands]
    times = [[_seconds(command, folder) for command in commands] for _ in range(runs)]
    return [Cost(statistics.median(own), peak) for own, peak in zip(zip(*times, strict=True), peaks, strict=True)]


def _seconds(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start


def _peak(command: list[str], folder: Path) -> float:
    peak = 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read().decode()}")
    return peak / 1e6
