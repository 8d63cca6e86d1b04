"""A project opened for one command: its lock, settings, store and cache."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from finerts.engine.plugins import always_run_rule
from finerts.facts.task import TestTask
from finerts.report.printer import Printer
from finerts.settings import Settings, load_settings
from finerts.store.classes import StoredClasses
from finerts.store.database import Database, open_database
from finerts.store.histories import Histories
from finerts.store.lock import locked
from finerts.workspace.cache import Cache, remove_folders
from finerts.workspace.class_path import ClassPath
from finerts.workspace.files import Files
from finerts.workspace.roots import Root, Roots
from finerts.workspace.summaries import Summaries


@dataclass(frozen=True)
class Project:
    root: str
    settings: Settings
    database: Database
    histories: Histories
    classes: StoredClasses
    cache: Cache
    files: Files
    roots: Roots
    summaries: Summaries
    printer: Printer
    scratch: str
    always_run: Callable[[str], str | None] | None
    """The plugins' reason, if any, to run a test."""

    def class_path(self, task: TestTask, roots: list[Root] | None = None) -> ClassPath:
        roots = roots or list(map(self.roots.at, task.project_roots))
        return ClassPath(task, roots, self.files, self.cache, self.summaries)

    def new_folder(self) -> str:
        folder = os.path.join(self.scratch, f"{os.getpid()}-{time.time_ns()}")
        os.makedirs(folder)
        return folder


@contextmanager
def open_project(root: str, printer: Printer, keep_scratch: bool = False) -> Iterator[Project]:
    settings = load_settings(root)
    with (
        locked(root, printer.note),
        closing(Cache(root)) as cache,
        closing(open_database(root, printer.warn)) as database,
    ):
        files, scratch = Files(cache), os.path.join(cache.folder, "scratch")
        try:
            yield Project(
                root,
                settings,
                database,
                Histories(database),
                StoredClasses(database),
                cache,
                files,
                Roots(files, cache),
                Summaries(cache),
                printer,
                scratch,
                always_run_rule(cache),
            )
        finally:
            files.save()
            keep_scratch |= bool(os.environ.get("FINERTS_KEEP_JOURNALS"))
            if os.path.isdir(scratch) and not keep_scratch:
                remove_folders([scratch])
