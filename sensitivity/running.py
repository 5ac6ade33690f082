"""Runs blocks of work on all cores, in order, with a progress bar."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

_WORTH_PROCESSES = 5.0  # seconds of work; a new process spends two or three on imports


def run_blocks(
    work: Callable[[Any], Any], blocks: Iterator[Any], count: int, n_jobs: int, thread_safe: bool
) -> Iterator[Any]:
    """`work` on each of `count` blocks. The first runs here, and shows if processes would pay."""
    start = time.perf_counter()
    first = work(next(blocks))
    expected = (time.perf_counter() - start) * (count - 1)
    yield first
    if not thread_safe and expected < _WORTH_PROCESSES:
        n_jobs = 1
    prefer = "threads" if thread_safe else "processes"
    with Parallel(n_jobs, prefer=prefer, return_as="generator", batch_size=1) as parallel:
        yield from parallel(delayed(work)(block) for block in blocks)


@contextmanager
def progress_bar(label: str, total: int, show: bool | None) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, by default only where someone is watching. Yields `advance`."""
    console = Console(stderr=True)
    if show is None:
        show = console.is_terminal
    parts = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(
        *parts,
        TimeRemainingColumn(),
        TextColumn("left"),
        console=console,
        disable=not show,
        transient=console.is_terminal,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.advance(task, done)
