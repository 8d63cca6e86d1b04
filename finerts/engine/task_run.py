"""One test task from selection to recording."""

import os
import time
from fnmatch import fnmatchcase
from functools import cached_property

from finerts.build.planning import Plan, add_to_plan
from finerts.engine.project import Project
from finerts.facts.classes import top_level
from finerts.facts.recording import Recording
from finerts.facts.records import Reason
from finerts.facts.task import LAUNCH_PROPERTIES, TestTask
from finerts.selection.reliance import Reliance
from finerts.selection.select import select, stale_facts
from finerts.shipped import AGENT_JAR
from finerts.store.journals import Journals
from finerts.workspace.class_path import ClassPath
from finerts.workspace.present import Present


class TaskRun:
    def __init__(self, project: Project, task: TestTask, forced: dict[str, Reason]) -> None:
        """`forced` has tests that must run whatever is known of them; `*` stands for all."""
        self.project, self.task, self._forced = project, task, forced
        self.present = snapshot(project, task)
        self.history = project.store.history(task.key)
        self.stale = stale_facts(self.history, self.present.value)
        names = self.present.class_path.test_class_names()
        known = set(names)
        self._root_of = {n: top if (top := top_level(n)) in known else n for n in names}
        self.test_classes = set(self._root_of.values())
        self.selection = select(self.history, self.stale, self.test_classes, self._reason_to_force)
        self.started_ns = 0
        self.not_searched: dict[str, tuple[str, ...]] = {}
        self._folder = ""
        self._prepared: set[str] = set()

    def _reason_to_force(self, test: str) -> Reason | None:
        for pattern in self.project.settings.always_run:
            names = (test, test.partition("#")[0], top_level(test.partition("#")[0]))
            if any(fnmatchcase(name, pattern) for name in names):
                return Reason("always", f"it matches `{pattern}` in `always-run`")
        if reason := self.project.always_run(test):
            return Reason("always", reason)
        return self._forced.get(test) or self._forced.get("*")

    def plan(self, run_everything: bool) -> Plan:
        left_out = set() if run_everything else self.selection.unaffected
        settled = {} if run_everything else self.selection.settled
        self._folder = self.project.new_folder()
        self.started_ns = time.time_ns() - 10_000_000  # File times lag the clock a little.
        self.not_searched = settled
        add_to_plan(
            self._folder,
            {
                "jdk": [self.task.jdk],
                "agent": [AGENT_JAR],
                "launch-prefix": LAUNCH_PROPERTIES,
                "path": self.task.class_path,
                "class": self.present.class_path.class_names(),
                "leave": left_out,
            },
        )
        return Plan(
            folder=self._folder,
            settled=sorted(root for root, tests in settled.items() if root and tests),
            to_search=[name for name, root in self._root_of.items() if root not in settled],
            leaves_out=bool(left_out),
        )

    @cached_property
    def _journals(self) -> Journals:
        return Journals(self._folder)

    @cached_property
    def reliance(self) -> Reliance:
        return Reliance(self.present.program)

    def prepare(self) -> None:
        """Work out, while the tests still run, what follows from the methods that have run."""
        for recording in self.recordings():
            for mark in recording.marks.values():
                if mark.kind == "method" and mark.name not in self._prepared:
                    self._prepared.add(mark.name)
                    for fact in self.reliance.of_method(mark.name).facts:
                        self.present.value(fact)

    def changed_classes(self) -> dict[str, str]:
        """Those that differ from the last run's, with their content, which is empty if gone."""
        classes = self.present.class_path
        known = self.project.store.class_contents(self.task.key)
        now = {name: classes.content_of(name) for name in classes.class_names()}
        return {name: now.get(name, "") for name, _ in known.items() ^ now.items()}

    def recordings(self) -> list[Recording]:
        return self._journals.read() if os.path.isdir(self._folder) else []


def snapshot(project: Project, task: TestTask) -> Present:
    class_path = ClassPath(task, project.files, project.cache, project.summaries)
    return Present(project.root, task, class_path, project.files, project.settings)
