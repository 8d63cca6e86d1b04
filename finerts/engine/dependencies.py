"""The class files that each test class depends on, for `finerts export`."""

import os
import zlib
from functools import cache
from pathlib import Path

from finerts.build.direct.launch import classes_to_run
from finerts.engine.task_run import TaskRun
from finerts.selection.declarations import declared_tests


def class_files(run: TaskRun, static: bool) -> dict[str, dict[str, int]]:
    """For each test class, the URL and the CRC-32 of each file."""
    view, classes = run.view, run.present.class_path

    @cache
    def file_of(name: str) -> tuple[str, int]:
        root, entry = (
            next(r for r in classes.roots if name in r.classes),
            name.replace(".", "/") + ".class",
        )
        path = Path(root.path) if os.path.isfile(root.path) else Path(root.path, entry)
        url = path.as_uri().replace("file:///", "file:/").replace("%24", "$")
        url = f"jar:{url}!/{entry}" if os.path.isfile(root.path) else url
        return url, zlib.crc32(classes.read(root.path, entry))

    if static:
        tests = [
            n
            for n in classes_to_run(run.task, sorted(run.test_classes))
            if declared_tests(view.program, n)
        ]
        used = {root: set(view.class_graph.reached_from([root])) for root in tests}
    else:
        used = {root: names for root, names in view.recorded.items() if names}
    return {root: dict(map(file_of, filter(classes.content_of, its))) for root, its in used.items()}
