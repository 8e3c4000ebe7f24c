"""Worker processes. loky starts them without `fork`, and from a notebook or an unguarded script too."""

from __future__ import annotations

import gc
import os
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor


def pool(count: int) -> Executor:
    from loky import ProcessPoolExecutor

    # The workers fill the cores between them, so threads inside each would only compete.
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    executor: Executor = ProcessPoolExecutor(count, initializer=_start, initargs=(os.getpid(),), env=one_thread)
    return executor


def collect_rarely() -> None:
    """For a process of our own. Imports and layouts make many lasting objects, which each collection would visit."""
    gc.set_threshold(100_000)


def _start(parent: int) -> None:
    collect_rarely()
    _follow(parent)


def _follow(parent: int) -> None:
    """End this worker when its parent is killed; it would otherwise wait for work for ever."""

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":  # Windows does not give an orphan a new parent
        threading.Thread(target=wait, daemon=True).start()


def cores() -> int:
    from loky import cpu_count

    return int(cpu_count())
