"""Processes and their settings. loky starts workers without `fork`, from a notebook or an unguarded script too."""

from __future__ import annotations

import atexit
import gc
import os
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from concurrent.futures import Executor


_ENVIRONMENT = {
    # Matrices are factored in blocks too small for threads to help, and threads that wait for a busy core cost much.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # Otherwise a child process would import a stray random.py from the working folder, which may be a stranger's.
    "PYTHONSAFEPATH": "1",
}


def pool(count: int) -> Executor:
    from loky import ProcessPoolExecutor

    executor: Executor = ProcessPoolExecutor(count, initializer=_start, initargs=(os.getpid(),), env=_ENVIRONMENT)
    return executor


def tune_process() -> None:
    """Settings for a process of our own, before numpy loads."""
    os.environ.update(_ENVIRONMENT)
    # Imports and layouts make many lasting objects, which each collection would visit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # nor need they be collected on the way out


def reuse_freed_memory() -> None:
    """Once glibc has freed a block this large, it keeps smaller ones, and arrays stop faulting in fresh pages."""
    bytes(30 << 20)


def _start(parent: int) -> None:
    tune_process()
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
