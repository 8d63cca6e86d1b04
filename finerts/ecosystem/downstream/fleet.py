"""Hands jobs to local processes or to a Dask cluster. Both run `carry_out`."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from finerts.build.process import Child, Command
from finerts.ecosystem.downstream.job import Job
from finerts.ecosystem.versions import keep_jar
from finerts.errors import UsageError
from finerts.facts.ecosystem import ClientResult

_RUNS_PER_STEP = 8
"""The most times that the time limit can be spent: the build, each version, and the reruns."""


def carry_out(
    job: Job, jars: Mapping[str, bytes], gave_up: Callable[[], bool] = bool
) -> ClientResult:
    """`jars` are the library's, by the paths that they have on the machine that asks."""
    places = {path: keep_jar(Path(path).name, data) for path, data in jars.items()}
    seconds = job.limits.seconds * _RUNS_PER_STEP * len(job.versions)
    with tempfile.TemporaryDirectory(prefix="finerts-") as folder:
        file = Path(folder, "job")
        file.write_text(job.to_json(places), "ascii")
        words = [sys.executable, "-P", "-m", Job.__module__, str(file)]
        exited = Child(Command(words, folder, os.environ), pause=0.02).wait(seconds, gave_up)
        if exited.status:
            raise OSError(f"its process ended with status {exited.status}\n{exited.output[-2000:]}")
        return ClientResult.from_plain(json.loads(file.read_text("ascii")))


def results(jobs: list[Job], processes: int, scheduler: str | None) -> Iterator[ClientResult]:
    """As they come. Jobs start in their order."""
    paths = {path for job in jobs for v in job.versions for path in (*v.jars, *v.dependencies)}
    jars = {path: Path(path).read_bytes() for path in paths}
    with _cluster(scheduler, jars) if scheduler else _local(processes, jars) as (executor, given):
        futures = {executor.submit(carry_out, job, *given): job for job in jobs}
        for future in as_completed(futures):
            error = future.exception()
            yield (
                ClientResult(futures[future].client.name, error=str(error))
                if error
                else future.result()
            )


@contextmanager
def _local(processes: int, jars: dict[str, bytes]) -> Iterator[tuple[Executor, list[Any]]]:
    executor, is_over = ThreadPoolExecutor(processes), False
    try:
        yield executor, [jars, lambda: is_over]
    finally:
        is_over = True
        executor.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str, jars: dict[str, bytes]) -> Iterator[tuple[Executor, list[Any]]]:
    try:
        from distributed import Client
    except ImportError as error:
        hint = "install finerts with its extra `cluster`"
        raise UsageError("`--scheduler` needs Dask", hint=hint) from error
    try:
        client = Client(address, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach the scheduler `{address}`", str(error)) from error
    with client:
        # As a task's result, the jars are sent once, and outlive the worker that has them.
        yield client.get_executor(pure=False), [client.submit(dict, list(jars.items()))]
