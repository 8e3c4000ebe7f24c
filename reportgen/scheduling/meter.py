"""A batch's progress: a bar on a terminal, and a plain line for each group in a log."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count


@contextmanager
def meter(total: int, log: Callable[[str], None] | None) -> Iterator[Callable[[str], object]]:
    """Gives the function to call, with a line for the log, as each group ends."""
    if log and sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(total=total, unit=" reports", leave=False) as bar:
            yield lambda line: bar.update()
    else:
        done = count(1)
        yield lambda line: log(f"[{next(done)}/{total}] {line}") if log else None
