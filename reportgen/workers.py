"""Worker processes. loky starts them without `fork`, and from a notebook or an unguarded script too."""

from __future__ import annotations

from concurrent.futures import Executor


def pool(count: int) -> Executor:
    from loky import ProcessPoolExecutor

    # The workers fill the cores between them, so threads inside each would only compete.
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    executor: Executor = ProcessPoolExecutor(count, env=one_thread)
    return executor


def cores() -> int:
    from loky import cpu_count

    return int(cpu_count())
