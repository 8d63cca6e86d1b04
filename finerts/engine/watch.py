"""Tells when a project's files were saved, and gets ready for that."""

import contextlib
import os
from collections.abc import Iterator

from watchfiles import watch

from finerts.build.direct.profile import is_never_input
from finerts.build.direct.warming import warm_up
from finerts.build.tool import BuildTool
from finerts.engine.plugins import Plugins
from finerts.engine.project import open_project
from finerts.engine.round import Options
from finerts.engine.runner import profiles_of
from finerts.engine.standby import Standby
from finerts.errors import FinertsError
from finerts.report.printer import Printer

_QUIET_MILLISECONDS = 20


def get_ready(
    root: str, tool: BuildTool, plugins: Plugins, options: Options, standby: Standby, is_first: bool
) -> None:
    """Have a test JVM stand by, and at first warm the compiler."""
    # Whatever is wrong, the run has said so, or the next one will.
    with (
        contextlib.suppress(FinertsError),
        open_project(root, tool, plugins, Printer(quiet=True), keep_scratch=True) as project,
    ):
        profile = profiles_of(project, options).load()
        if profile and not (profile.model.needs_build or profile.model.other_compiler):
            standby.start(project, profile)
            if is_first:
                project.summaries.jdk = profile.model.jdk
                warm_up(profile.model, project.summaries, project.new_folder())


def saves(root: str, ignored: set[str]) -> Iterator[int]:
    """Yields 0 at the start, and then more after each save, also one made while the caller worked.

    The caller adds the files that tests wrote to `ignored`, or such a test would never rest.
    """

    def is_input(path: str) -> bool:
        folder = path
        while len(folder) > len(root):
            if is_never_input(root, folder):
                return False
            folder = os.path.dirname(folder)
        return path not in ignored and not os.path.isdir(path)

    batches = watch(
        root,
        watch_filter=lambda _, path: is_input(path),
        step=_QUIET_MILLISECONDS,
        rust_timeout=200,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for number, changes in enumerate(batches):
        if changes or number == 0:
            yield number
