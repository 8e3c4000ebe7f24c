"""Processes and their settings. loky starts workers without `fork`, from a notebook or an unguarded script too."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import threading
import time
from contextlib import suppress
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


def second_process() -> Executor:
    """One worker for the command, whose entry point is guarded. Where Python forks, it is ready 0.2 s before loky's."""
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(1, initializer=_start)


def tune_process() -> None:
    """Settings for a process of our own, before numpy loads."""
    os.environ.update(_ENVIRONMENT)
    # Imports and layouts make many lasting objects, which each collection would visit.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)  # nor need they be collected on the way out


def read_on_every_core() -> None:
    """Arrow takes its number of threads from the setting that is meant for linear algebra."""
    import pyarrow as pa

    pa.set_cpu_count(os.cpu_count() or 1)


def _start(parent: int | None = None) -> None:
    tune_process()
    _leave_quickly()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def _leave_quickly() -> None:
    """Remove a temporary folder of the worker's own, and skip the slow collection by which libraries tidy up."""
    import shutil
    import tempfile
    from multiprocessing.util import Finalize  # unlike atexit, this runs in a forked worker too

    with suppress(OSError):
        tempfile.tempdir = tempfile.mkdtemp(prefix="reportgen-")
        Finalize(None, gc.freeze, exitpriority=1)
        Finalize(None, shutil.rmtree, (tempfile.tempdir, True), exitpriority=-1)


def _follow(parent: int | None) -> None:
    """End this worker when its parent is killed; it would otherwise wait for work for ever."""
    from multiprocessing import parent_process

    if parent is None and (process := parent_process()):
        process.join()
    else:  # loky gives its workers no handle on the parent, and Windows gives an orphan no new one
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(1)
    os._exit(1)


def cores() -> int:
    from loky import cpu_count

    return int(cpu_count())
