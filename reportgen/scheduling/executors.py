"""Run tasks on this machine's cores or on a Dask cluster, a few at a time, and outlive a worker's death."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from reportgen import workers
from reportgen.errors import InputError, OutputError

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Pool:
    executor: Executor
    width: Callable[[], int]  # how many tasks can run at once; a cluster may grow and shrink


@contextmanager
def local(count: int) -> Iterator[Pool]:
    with workers.pool(count) as executor:
        yield Pool(executor, lambda: count)


@contextmanager
def cluster(address: str, tell: Callable[[str], None]) -> Iterator[Pool]:
    try:
        distributed: Any = import_module("distributed")
    except ImportError:
        raise OutputError('--scheduler needs Dask. Install it with: pip install "distributed>=2025.1"') from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise InputError(f"no Dask scheduler answers at {address}. Give its address, as in tcp://host:8786.") from None

    def width() -> int:
        if client.status != "running":
            raise ConnectionError
        return max(1, sum(client.nthreads().values()))

    with client:
        try:
            if not client.nthreads():
                tell("Waiting for the cluster's first worker.")
            yield Pool(client.get_executor(pure=False), width)
        except Exception as error:
            if client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise OutputError(f"the scheduler at {address} was lost in mid-run. Run the batch again.") from None


def each(
    function: Callable[[T], R], tasks: Iterable[T], open_pool: Callable[[], AbstractContextManager[Pool]]
) -> Iterator[tuple[T, R | BaseException]]:
    """Each task with its result or its exception, as they finish. Tasks are drawn only as workers fall free."""
    waiting = iter(tasks)
    while True:
        suspects: list[T] = []
        with open_pool() as pool:
            yield from _until_broken(function, waiting, pool, suspects)
        if not suspects:
            return
        # One death breaks a whole local pool. Running its tasks alone shows which one, if any, was the cause.
        while suspects:
            with open_pool() as pool:
                outcome = None
                while suspects and not isinstance(outcome, BrokenExecutor):
                    task = suspects.pop()
                    yield task, (outcome := _outcome(pool.executor.submit(function, task)))


def _until_broken(
    function: Callable[[T], R], waiting: Iterator[T], pool: Pool, suspects: list[T]
) -> Iterator[tuple[T, R | BaseException]]:
    running: dict[Future[R], T] = {}
    try:
        while True:
            for task in islice(waiting, 0 if suspects else max(0, 2 * pool.width() - len(running))):
                try:
                    running[pool.executor.submit(function, task)] = task
                except BrokenExecutor:
                    suspects.append(task)
            if not running:
                return
            for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                task, outcome = running.pop(future), _outcome(future)
                if isinstance(outcome, BrokenExecutor):
                    suspects.append(task)
                else:
                    yield task, outcome
    finally:
        for future in running:
            future.cancel()


def _outcome(future: Future[R]) -> R | BaseException:
    error = future.exception()
    if isinstance(error, CancelledError):  # the fault is the cluster's, and not the task's
        raise error
    return error or future.result()
