"""What was true of a task at the end of its last run, so that the next looks only at what changed.

It is kept in the user's cache, and counts only while the store and the libraries are the same.
"""

from typing import NamedTuple

from pyroaring import BitMap

from finerts.bytecode.jvm import release_of
from finerts.engine.project import Project
from finerts.facts.hashing import checksum
from finerts.facts.records import History, Selection
from finerts.facts.task import TestTask
from finerts.selection.staleness import Earlier, is_outside
from finerts.workspace.present import Present


class Unaffected(NamedTuple):
    tests: int
    micros: int

    @staticmethod
    def of(tests: set[str], history: History) -> "Unaffected":
        return Unaffected(
            len(tests), sum(history.passes[t][0].micros for t in tests & history.passes.keys())
        )


class _Kept(NamedTuple):
    basis: str
    stale: bytes
    consulted: str
    """The classes, a line each, that were read to find the values of the facts."""
    unaffected: tuple[int, ...]
    """Empty unless all tests were."""
    outside: dict[str, str]


class Outlook:
    def __init__(self, project: Project, task: TestTask, present: Present) -> None:
        self._project, self._task, self._present = project, task, present
        self._key = f"outlook {task.key}"
        plain = project.cache.get(self._key)
        known = plain and project.histories.version(task.key) and plain[0] == self._basis()
        self._kept = _Kept(*plain) if known else None

    def _basis(self) -> str:
        project, task = self._project, self._task
        return checksum(
            project.histories.version(task.key),
            project.classes.listings_of(task.key),
            task.test_folders,
            task.hidden,
            [library.content for library in self._present.class_path.libraries],
            sorted(release_of(task.jdk).items()),
            project.summaries.jdk == task.jdk,
            project.settings.always_run,
        )

    def earlier(self, changed: dict[str, tuple[str, str]]) -> Earlier | None:
        """`changed` has each changed class, with its old checksum and its new one."""
        if self._kept is None:
            return None
        classes = self._that_matter(changed)
        summaries, now = self._project.summaries, self._present.program.summary
        versions = ((summaries.cached(name, changed[name][0]), now(name)) for name in classes)
        same = all(old and new and old.readable and old.view == new.view for old, new in versions)
        return Earlier(BitMap.deserialize(self._kept.stale), classes, not same)

    def _that_matter(self, changed: dict[str, tuple[str, str]]) -> set[str]:
        if not changed or self._kept is None:
            return set()
        tests = self._present.class_path.test_class_names()
        return changed.keys() & {*self._kept.consulted.split("\n"), *tests}

    @property
    def is_known(self) -> bool:
        return self._kept is not None

    def unaffected(self, changed: dict[str, tuple[str, str]]) -> Unaffected | None:
        """All tests, if it is certain that none is selected."""
        kept = self._kept
        if kept is None or not kept.unaffected or self._that_matter(changed):
            return None
        value_of = self._present.value
        same = all(value_of(name) == value for name, value in kept.outside.items())
        return Unaffected(*kept.unaffected) if same else None

    def keep(self, history: History, stale: BitMap, selection: Selection) -> None:
        """Once the store has this run's lessons and classes."""
        consulted = set(self._present.class_path.consulted)
        consulted.update(self._kept.consulted.split("\n") if self._kept else ())
        names = () if selection.needs_jvm else {name for name, _ in history.facts.values()}
        self._kept = _Kept(
            "",
            stale.serialize(),
            "\n".join(consulted),
            () if selection.needs_jvm else tuple(Unaffected.of(selection.unaffected, history)),
            {name: self._present.value(name) for name in names if is_outside(name)},
        )
        self.renew()

    def renew(self) -> None:
        """Nothing that matters changed, so all of it holds for the present classes too."""
        if self._kept and self._kept.basis != (basis := self._basis()):
            self._project.cache.put(self._key, tuple(self._kept._replace(basis=basis)))
