"""A project opened for one command: its lock, settings, store and cache."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass

from finerts.build.tool import BuildTool
from finerts.engine.plugins import Plugins
from finerts.facts.task import TestTask
from finerts.report.printer import Printer
from finerts.settings import Settings, load_settings
from finerts.store.classes import StoredClasses
from finerts.store.database import Database, open_database
from finerts.store.histories import Histories
from finerts.store.lock import can_lock, locked
from finerts.workspace.cache import Cache, remove_folders
from finerts.workspace.class_path import ClassPath
from finerts.workspace.files import Files
from finerts.workspace.roots import Root, Roots
from finerts.workspace.summaries import Summaries


@dataclass(frozen=True)
class Project:
    root: str
    tool: BuildTool
    plugins: Plugins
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

    def class_path(self, task: TestTask, roots: list[Root] | None = None) -> ClassPath:
        roots = roots or list(map(self.roots.at, task.project_roots))
        return ClassPath(task, roots, self.files, self.cache, self.summaries)

    def new_folder(self) -> str:
        folder = os.path.join(self.scratch, f"{os.getpid()}-{time.time_ns()}")
        os.makedirs(folder)
        return folder


@contextmanager
def open_project(
    root: str,
    tool: BuildTool,
    plugins: Plugins,
    printer: Printer,
    *,
    read_only: bool = False,
    wait: bool = True,
    keep_scratch: bool = False,
) -> Iterator[Project]:
    settings = load_settings(root)
    with (
        nullcontext() if read_only and not can_lock(root) else locked(root, printer.note, wait),
        closing(Cache(root)) as cache,
        closing(open_database(root, printer.warn, read_only)) as database,
    ):
        files, scratch = Files(cache), os.path.join(cache.folder, "scratch")
        classes = StoredClasses(database)
        try:
            yield Project(
                root=root,
                tool=tool,
                plugins=plugins,
                settings=settings,
                database=database,
                histories=Histories(database),
                classes=classes,
                cache=cache,
                files=files,
                roots=Roots(files, cache),
                summaries=Summaries(cache, classes),
                printer=printer,
                scratch=scratch,
            )
        finally:
            files.save()
            keep_scratch |= bool(os.environ.get("FINERTS_KEEP_JOURNALS"))
            if os.path.isdir(scratch) and not keep_scratch:
                remove_folders([scratch])
