"""The techniques of Gyori et al. (ISSRE 2018), which select whole test classes.

The first letter is the grain of the dependencies and the second that of the changes: class or jar.
"""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from finerts.ecosystem.downstream import recorded
from finerts.ecosystem.workshop import Workshop
from finerts.engine.task_run import TaskRun
from finerts.facts.classes import top_level
from finerts.facts.ecosystem import DEFAULT, TECHNIQUES
from finerts.facts.records import History
from finerts.selection.members import member_table
from finerts.selection.select import select
from finerts.selection.staleness import stale_facts
from finerts.selection.static.differences import Differences
from finerts.selection.static.techniques import View

if TYPE_CHECKING:
    from finerts.ecosystem.downstream.class_graph import ClassGraph


class Step:
    """From a version on which the client's tests were recorded to another."""

    def __init__(self, workshop: Workshop, old: TaskRun, new: TaskRun, failing: set[str]) -> None:
        self._failing = failing
        self._workshop, self._old, self._new = workshop, old, new

    @cached_property
    def _history(self) -> History:
        """The tests that pass on the old version."""
        known = recorded.footprints(self._old)
        passes = {test: [each] for test, each in known.items() if test not in self._failing}
        return replace(self._old.history, passes=passes, debts={})

    @cached_property
    def _changed_jars(self) -> set[str]:
        """All of their classes."""
        now = set(map(self._workshop.content_of, self._new.task.class_path))
        jars = (p for p in self._old.task.class_path if self._workshop.content_of(p) not in now)
        return {name for jar in jars for name in self._workshop.roots.at(jar).classes}

    @cached_property
    def _view(self) -> View:
        then, now = self._old.present.program, self._new.present.program
        content = (then.classes.content_of, now.classes.content_of)
        names = (name for name in self._changed_jars if content[0](name) != content[1](name))
        differences = Differences(now, names, lambda name: member_table(then, name))
        return View(then, self._history, self._old.test_classes, differences)

    @cached_property
    def _graph(self) -> "ClassGraph":
        from finerts.ecosystem.downstream.class_graph import ClassGraph

        return ClassGraph(self._workshop, self._old.task.class_path)

    def classes(self, technique: str) -> set[str]:
        if technique == "JJ":
            return {each.root for (each,) in self._history.passes.values()}
        changed = self._changed_jars if "CJ" in technique else self._view.differences.classes
        if technique.endswith("st"):
            return set(map(top_level, self._graph.reaching(changed))) & self._old.test_classes
        return {root for root, used in self._view.recorded.items() if not used.isdisjoint(changed)}

    def tests(self, technique: str) -> set[str]:
        """Of those that passed on the old version, as the paper counts."""
        history = self._history
        if technique == DEFAULT:
            stale = stale_facts(history, self._new.present.value)
            selected = select(history, stale, self._new.test_classes, lambda _: None).selected
            return selected.keys() & history.passes.keys()
        classes = self.classes(technique)
        return {test for test, (each,) in history.passes.items() if each.root in classes}

    def rates(self) -> dict[str, int]:
        return {technique: len(self.tests(technique)) for technique in TECHNIQUES}
