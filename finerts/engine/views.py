"""Selection by a technique, or against another revision, in place of the default."""

import re
from dataclasses import dataclass

from finerts.engine.project import Project
from finerts.facts.classes import top_level
from finerts.facts.names import FILTER, LAUNCH, split_test
from finerts.facts.records import History, Reason, Selection
from finerts.selection.members import member_table
from finerts.selection.static.differences import Differences
from finerts.selection.static.since import Surroundings
from finerts.selection.static.techniques import Technique, View
from finerts.workspace.class_path import ClassPath
from finerts.workspace.present import Present

_MOST_RESOURCE_BYTES = 1 << 20
_NAME = re.compile(rb"[\w.$]+")
_ALIKE = {
    LAUNCH: "the JDK, the test JVM's settings or a `run-all-on` file",
    FILTER: "the test filter",
    "libraries:": "a dependency",
    "property:*": "a system property",
    "env:*": "an environment variable",
}


@dataclass(frozen=True)
class Revision:
    """Another revision of the project, as it was built."""

    name: str
    tasks: dict[str, Present]
    other_files: list[str]
    """The files that differ, but for sources and documentation."""
    failure: str = ""


def since_last_run(
    project: Project,
    present: Present,
    history: History,
    test_classes: set[str],
    changed: dict[str, tuple[str, str]],
) -> View:
    differences = Differences(
        present.program, changed, lambda name: project.classes.members(name, changed[name][0])
    )
    return View(present.program, history, test_classes, differences, project.settings.member_graph)


def widened_to_classes(technique: Technique, view: View, default: Selection) -> dict[str, Reason]:
    """For each test class that the technique runs, the reason.

    The published rules miss some failures, so it also runs the classes in which finerts would.
    """
    reasons = {root: Reason("technique", text) for root, text in technique.select(view).items()}
    roots = {test: passes[0].root for test, passes in view.history.passes.items()}
    for test in (*default.selected, *default.elsewhere):
        root = roots.get(test) or top_level(split_test(test)[0])
        reasons.setdefault(root, Reason("technique", f"`{test}` runs, and classes run whole"))
    for root in default.unexplored - {""}:
        reasons.setdefault(root, Reason("technique", "its class may hold new tests"))
    return reasons


def against(
    revision: Revision, project: Project, key: str, present: Present, test_classes: set[str]
) -> tuple[View, Surroundings]:
    now, then = present.class_path, revision.tasks.get(key)
    why_all = _why_all(revision, then, present)
    old = then.class_path if then and not why_all else now
    names = {*now.class_names(), *old.class_names()}
    differences = Differences(
        present.program,
        (name for name in names if now.content_of(name) != old.content_of(name)),
        lambda name: member_table((then or present).program, name),
    )
    view = View(
        present.program, History(), test_classes, differences, project.settings.member_graph
    )
    named = _words_in_resources(now) & names if differences.classes else set()
    return view, Surroundings(why_all, next(iter(revision.other_files), ""), named)


def _why_all(revision: Revision, then: Present | None, now: Present) -> str:
    if then is None:
        return revision.failure or f"`{revision.name}` has no such test task"
    for fact, what in _ALIKE.items():
        if then.value(fact) != now.value(fact):
            return f"{what} changed since `{revision.name}`"
    before, after = _resources(then.class_path), _resources(now.class_path)
    # A bundle's manifest has the time of the build in it.
    names = {name for _, name, _ in before ^ after} - {"META-INF/MANIFEST.MF"}
    return f"the resource `{min(names)}` changed since `{revision.name}`" if names else ""


def _resources(classes: ClassPath) -> set[tuple[int, str, str]]:
    """Each with the place of its root, and its checksum."""
    return {
        (place, entry, content)
        for place, root in enumerate(classes.roots)
        for entry, content in root.entries.items()
        if not entry.endswith(".class") or entry.startswith("META-INF/")
    }


def _words_in_resources(classes: ClassPath) -> set[str]:
    found = ((classes.roots[place].path, entry) for place, entry, _ in sorted(_resources(classes)))
    texts = (
        classes.read(*each) for each in found if not each[1].endswith(("class", "MANIFEST.MF"))
    )
    words = (word for text in texts for word in _NAME.findall(text[:_MOST_RESOURCE_BYTES]))
    return {word.decode() for word in set(words) if b"." in word}
