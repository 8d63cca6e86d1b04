"""One test task from selection to recording."""

import os
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from pyroaring import BitMap

from finerts.build.planning import Plan, write_plan
from finerts.engine.outlook import Outlook, Unaffected
from finerts.engine.project import Project
from finerts.facts.classes import top_level
from finerts.facts.recording import Recording
from finerts.facts.records import WHOLE_TASK, History, Reason, Selection
from finerts.facts.task import TestTask
from finerts.selection.members import member_table
from finerts.selection.order import early_classes
from finerts.selection.program import Program
from finerts.selection.reliance import Reliance
from finerts.selection.select import select
from finerts.selection.shards import Shard
from finerts.selection.sharing import union
from finerts.selection.staleness import Earlier, stale_facts
from finerts.store.classes import Listing
from finerts.store.journals import Journals
from finerts.workspace.present import Present

if TYPE_CHECKING:
    from finerts.engine.views import Revision
    from finerts.selection.static.techniques import Technique, View

_MOST_GUESSES = 5000


class TaskRun:
    def __init__(
        self,
        project: Project,
        task: TestTask,
        forced: dict[str, Reason],
        shard: Shard | None,
        technique: "Technique | None" = None,
        since: "Revision | None" = None,
    ) -> None:
        """`forced` has tests that must run whatever is known of them; `*` stands for all."""
        self.project, self.task, self._forced, self._shard = project, task, forced, shard
        self._technique, self._since = technique, since
        self.is_static = since is not None
        self.present = Present(
            project.root, task, project.class_path(task), project.files, project.settings
        )
        self._listings = project.classes.listings_of(task.key)
        self.has_run_before = bool(self._listings)
        self._outlook = Outlook(project, task, self.present)
        self.quiet: Unaffected | None = None
        """Set if no test is affected, and the history need not be read."""
        if (
            self._outlook.is_known
            and not (forced or technique)
            and project.plugins.always_run is None
        ):
            self.quiet = self._outlook.unaffected(self.changed_classes)
        self.started_ns = 0
        self.not_searched: set[str] = set()
        self._folder = ""
        self._prepared: set[str] = set()

    @cached_property
    def history(self) -> History:
        return self.project.histories.of(self.task.key)

    @cached_property
    def stale(self) -> BitMap:
        earlier = self._outlook.earlier(self.changed_classes) if self._outlook.is_known else None
        return stale_facts(self.history, self.present.value, earlier)

    @cached_property
    def _root_of(self) -> dict[str, str]:
        names = self.present.class_path.test_class_names()
        known = set(names)
        return {name: top if (top := top_level(name)) in known else name for name in names}

    @cached_property
    def test_classes(self) -> set[str]:
        return set(self._root_of.values())

    @cached_property
    def selection(self) -> Selection:
        if self._technique and self._since:
            return self._static_selection(self._technique, self._since)
        selection = self._select(self._reason_to_force)
        if not self._technique or self._technique.name == "finerts":
            return selection
        from finerts.engine.views import widened_to_classes

        classes, passes = (
            widened_to_classes(self._technique, self.view, selection),
            self.history.passes,
        )
        self.project.summaries.persist(self.present.class_path.consulted.values())
        return self._select(lambda t: self._reason_to_force(t) or classes.get(passes[t][0].root))

    def _select(self, forced: Callable[[str], Reason | None]) -> Selection:
        return select(
            self.history, self.stale, self.test_classes, forced, self._shard, self._forced
        )

    @cached_property
    def view(self) -> "View":
        from finerts.engine.views import since_last_run

        changed = self.changed_classes if self.has_run_before else {}
        return since_last_run(self.project, self.present, self.history, self.test_classes, changed)

    def _static_selection(self, technique: "Technique", since: "Revision") -> Selection:
        from finerts.engine.views import against
        from finerts.selection.static.since import Static

        debts = {test: Reason.of_debt(debt) for test, debt in self.history.debts.items()}
        debts |= {debt.root: debts[test] for test, debt in self.history.debts.items()}
        view, around = against(since, self.project, self.task.key, self.present, self.test_classes)
        static = Static(view, around, technique)
        self.project.summaries.persist(self.present.class_path.consulted.values())
        return static.selection(lambda t: debts.get(t) or self._reason_to_force(t), self._shard)

    def _reason_to_force(self, test: str) -> Reason | None:
        return self._always(test) or self._forced.get(test) or self._forced.get("*")

    def _always(self, test: str) -> Reason | None:
        for pattern in self.project.settings.always_run:
            names = (test, test.partition("#")[0], top_level(test.partition("#")[0]))
            if any(fnmatchcase(name, pattern) for name in names):
                return Reason("always", f"it matches `{pattern}` in `always-run`")
        rule = self.project.plugins.always_run
        return Reason("always", reason) if rule and (reason := rule(test)) else None

    def plan(self, folder: str, run_everything: bool) -> Plan:
        selection = self.selection
        left_out = selection.elsewhere | (set() if run_everything else selection.unaffected)
        settled = {} if run_everything else selection.settled
        elsewhere = selection.classes_elsewhere
        self._folder, self.not_searched = folder, {*settled, *elsewhere - {WHOLE_TASK}}
        self.started_ns = time.time_ns() - 10_000_000  # File times lag the clock a little.
        write_plan(folder, self.task, self.present.class_path.class_names(), left_out, elsewhere)
        return Plan(
            folder=folder,
            settled=sorted(root for root in self.not_searched if root and settled.get(root) != ()),
            test_classes=list(self._root_of),
            to_search=[
                name for name, root in self._root_of.items() if root not in self.not_searched
            ],
            early=[] if run_everything else early_classes(self.history, selection),
            leaves_out=bool(left_out or elsewhere),
        )

    @cached_property
    def _journals(self) -> Journals:
        return Journals(self._folder)

    @cached_property
    def reliance(self) -> Reliance:
        return Reliance(self.present.program)

    def prepare(self) -> None:
        """Work out, while the tests still run, what follows from the methods that they run."""
        marks = (mark for each in self.recordings() for mark in each.marks.values())
        methods = {mark.name for mark in marks if mark.kind == "method"}
        if not self._prepared:
            known = (self.history.passes.get(test) for test in self.selection.selected)
            before = union(passes[0].footprint for passes in known if passes)
            names = (self.history.facts[number].name for number in islice(before, _MOST_GUESSES))
            methods.update(name[len("method:") :] for name in names if name.startswith("method:"))
        for name in methods - self._prepared:
            for fact in self.reliance.of_method(name).facts:
                self.present.value(fact)
        self._prepared |= methods

    @cached_property
    def changed_classes(self) -> dict[str, tuple[str, str]]:
        """Those that differ from the last run's, with their checksums then and now."""
        return self.project.classes.differences(self._listings, self._listed)

    @property
    def _listed(self) -> list[tuple[str, Listing]]:
        return [(root.digest, root.classes) for root in self.present.class_path.roots]

    def record_classes(self) -> None:
        if self.has_run_before:
            _ = self.changed_classes  # The old listings are about to go.
        roots = self.present.class_path.roots
        # A view of its own, so that reading every class does not make each one count as consulted.
        program = Program(self.project.class_path(self.task, roots))
        self.project.classes.record(self.task.key, self._listed, lambda n: member_table(program, n))

    def look_ahead(self) -> None:
        """Once the store is up to date, note what the next run would find if nothing changed."""
        if self.quiet is not None and not self._folder:
            self._outlook.renew()
            return
        stale = stale_facts(self.history, self.present.value, Earlier(self.stale, set(), False))
        selection = select(self.history, stale, self.test_classes, self._always)
        self._outlook.keep(self.history, stale, selection)

    def recordings(self) -> list[Recording]:
        return self._journals.read() if os.path.isdir(self._folder) else []
