"""A project opened for one command: its lock, settings, store and cache."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from finerts.engine.plugins import always_run_rule
from finerts.report.printer import Printer
from finerts.settings import Settings, load_settings
from finerts.store.database import Store
from finerts.store.lock import locked
from finerts.workspace.cache import Cache, remove_folders
from finerts.workspace.files import Files
from finerts.workspace.summaries import Summaries


@dataclass(frozen=True)
class Project:
    root: str
    settings: Settings
    store: Store
    cache: Cache
    files: Files
    summaries: Summaries
    printer: Printer
    scratch: str
    always_run: Callable[[str], str | None]
    """The plugins' reason, if any, to run a test."""

    def new_folder(self) -> str:
        folder = os.path.join(self.scratch, f"{os.getpid()}-{time.time_ns()}")
        os.makedirs(folder)
        return folder


@contextmanager
def open_project(root: str, printer: Printer) -> Iterator[Project]:
    settings = load_settings(root)
    with (
        locked(root, printer.note),
        closing(Cache(root)) as cache,
        closing(Store(root, printer.warn)) as store,
    ):
        files, scratch = Files(cache), os.path.join(cache.folder, "scratch")
        try:
            yield Project(
                root,
                settings,
                store,
                cache,
                files,
                Summaries(cache),
                printer,
                scratch,
                always_run_rule(cache),
            )
        finally:
            files.save()
            if os.path.isdir(scratch) and not os.environ.get("FINERTS_KEEP_JOURNALS"):
                remove_folders([scratch])
