"""The App's work: builds two commits in isolation, checks one against the other, and reports."""

import os
import tempfile
import time
import traceback
from typing import Any
from urllib.parse import quote

from finerts.build.sandbox import Limits
from finerts.ecosystem.workshop import open_workshop
from finerts.errors import FinertsError
from finerts.report.pages import Detail, Page, as_markdown
from finerts.report.printer import Printer
from finerts.usage.check import Check
from finerts.usage.folder import ACCEPTED, NAME, Folder
from finerts.usage.github.actions import sources_in
from finerts.usage.github.api import Service
from finerts.usage.github.queue import Job, Queue
from finerts.usage.isolated_build import build_isolated, unpack

_PAUSE_SECONDS = 5


def work(queue: Queue, app: str, key: str, printer: Printer) -> None:
    """For ever. A job that GitHub cannot be told of is tried again, a few times."""
    while True:
        job = queue.take()
        try:
            outcome = _carry_out(job, queue, Service.of_app(app, key, job.installation))
        except Exception as error:
            known = isinstance(error, FinertsError)
            printer.say(
                f"{job.repository} {job.head[:10]}: {error if known else traceback.format_exc()}",
                "red",
            )
            if job.is_hopeless:
                queue.keep(job, done=True)
            time.sleep(_PAUSE_SECONDS * job.tries)
        else:
            printer.note(f"{job.repository} {job.head[:10]}: {outcome}")
            queue.keep(job, done=True)


def _carry_out(job: Job, queue: Queue, service: Service) -> str:
    run = job.run or queue.keep(job._replace(run=service.start_check(job.repository, job.head))).run
    try:
        if job.is_hopeless:
            raise FinertsError("the check was cut short several times")
        check, files = _check(job, service)
    except FinertsError as error:
        page = Page(
            "Could not check", [Detail(error.what, [error.hint] * bool(error.hint), error.cause)]
        )
        service.end_check(job.repository, run, "neutral", page.title, as_markdown(page), [])
        return f"could not check: {error.what}"
    service.report(job.repository, run, check, files)
    return "breaks" if check["breaks"] or check["links"] else "no break"


def _check(job: Job, service: Service) -> tuple[dict[str, Any], list[str]]:
    """Patterns are the base's, so that a pull request cannot take away what it is checked by."""
    compared = service.ask(
        "GET",
        f"/repos/{job.repository}/compare/{quote(job.base)}...{job.head}",
        params={"per_page": 1},
    )
    commits = (compared["merge_base_commit"]["sha"], job.head)
    with (
        tempfile.TemporaryDirectory(prefix="finerts-", ignore_cleanup_errors=True) as scratch,
        open_workshop() as workshop,
    ):
        base, head = (
            unpack(
                service.sources(job.repository, commit),
                os.path.join(os.path.realpath(scratch), side),
            )
            for side, commit in zip(("base", "head"), commits, strict=True)
        )
        # All is read before a build runs, since that could put a link in a file's place.
        usage = (folder := Folder(base / NAME)).load()
        kept, accepted = folder.cases(usage.patterns), Folder(head / NAME).listed(ACCEPTED)
        files, limits = sources_in(head), Limits(must_isolate=True)
        old, new = (
            build_isolated(commit[:10], root, workshop, limits)
            for commit, root in zip(commits, (base, head), strict=True)
        )
        return Check(usage, old, new, kept, accepted, must_isolate=True).document(workshop), files
