"""Times a whole process, and finds the peak memory of it and its children together."""

import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

_GLANCE_SECONDS = 0.1  # seldom enough that watching the memory does not slow the job


@dataclass
class Cost:
    seconds: list[float] = field(default_factory=list)
    megabytes: float = 0


def in_turn(commands: list[list[str]], folder: Path, runs: int) -> list[Cost]:
    costs = [Cost() for _ in commands]
    for _ in range(runs):
        for command, cost in zip(commands, costs, strict=True):
            _run(command, folder, cost)
    return costs


def _run(command: list[str], folder: Path, cost: Cost) -> None:
    ended, start = threading.Event(), time.perf_counter()
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    with ThreadPoolExecutor(1) as watcher:
        peak = watcher.submit(_peak, process, ended)
        try:
            log, _ = process.communicate()
            cost.seconds.append(time.perf_counter() - start)
        finally:
            ended.set()
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{log.decode()}")
    cost.megabytes = max(cost.megabytes, peak.result())


def _peak(process: psutil.Process, ended: threading.Event) -> float:
    peak = 0
    while not ended.wait(_GLANCE_SECONDS):
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
    return peak / 1e6
