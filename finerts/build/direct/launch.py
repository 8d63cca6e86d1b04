"""Starts a task's test JVM as the build tool would.

The JVM starts in two steps. It can make itself ready while the sources are still being compiled,
or before they are even saved, and it touches nothing of the project until it is told to go.
"""

import os
import re
from collections.abc import Callable, Iterable

from finerts.build.patterns import matcher
from finerts.build.planning import Plan, add_to_plan, added_options, standing_options
from finerts.build.process import Child, Command, Exited
from finerts.facts.classes import package_of
from finerts.facts.recording import Recording
from finerts.facts.task import TestTask

_MAIN = "io.finerts.agent.frameworks.Direct"
_LOADS_EARLY = re.compile(
    r"-(javaagent:(?![^=]*(jacoco|mockito|byte-buddy)[^/\\=]*(=|$))|agent|D.*(loader|manager)=)"
    r"|@|--(patch-module|module-path)"
)
_PRELOADED = (
    "org.junit.",
    "junit.",
    "org.testng.",
    "org.opentest4j.",
    "org.hamcrest.",
    "org.slf4j.",
)


def why_not_launchable(task: TestTask, test_classes: list[str]) -> str:
    if task.needs_build:
        return task.needs_build
    if not task.framework:
        return "the build has not yet shown how it starts the tests"
    if task.framework == "JUnit3":
        return "the tests run on JUnit 3"
    if task.framework != "Platform" and task.filter.keys() & {"groups", "excludedGroups"}:
        return "Surefire's setting `groups` is in use"
    if task.framework == "TestNg" and any("junit" in os.path.basename(p) for p in task.class_path):
        return "TestNG runs JUnit's tests too"
    options = " ".join(task.module_options)
    for name in classes_to_run(task, test_classes) if "--patch-module" in options else ():
        if f"/{package_of(name)}=" not in options:
            return f"the module has not yet been opened for the tests in `{package_of(name)}`"
    return ""


def can_stand_by(task: TestTask, classes: Iterable[str]) -> bool:
    """Whether its JVM can start without loading a class of the project."""
    options = [*task.jvm_options, *task.module_options, *standing_options()]
    return not (
        why_not_launchable(task, [])
        or any(map(_LOADS_EARLY.match, options))
        or any(name.startswith(_PRELOADED) for name in classes)
    )


def classes_to_run(task: TestTask, candidates: list[str]) -> list[str]:
    included = matcher(task.includes, task.excludes)
    names = [name for name in candidates if included(name.replace(".", "/"))]
    order = task.launch.get("runOrder", "filesystem")
    return names if order == "filesystem" else sorted(names, reverse=order.startswith("reverse"))


class TestJvm:
    __test__ = False

    def __init__(
        self,
        task: TestTask,
        folder: str,
        preload: list[str],
        brief: bool,
        confine: Callable[[Command], Command] = lambda command: command,
    ) -> None:
        """The folder has a plan. `preload` are classes to load while it waits."""
        self.task, self.folder = task, folder
        options = [*task.jvm_options, *task.module_options, *added_options(task, folder, brief)]
        class_path = task.runner_path if task.module_options else task.class_path + task.runner_path
        tests_path = os.pathsep.join(task.class_path + task.runner_path)
        properties = task.properties | {"surefire.test.class.path": tests_path}
        settings = {
            "framework": [task.framework],
            "property": [f"{name}={value}" for name, value in properties.items()],
            "assertions": [] if task.launch.get("enableAssertions") == "false" else ["on"],
            "parameters": [task.parameters],
            "tag": _tags(task.filter.get("groups", "")),
            "excluded-tag": _tags(task.filter.get("excludedGroups", "")),
        }
        self._missing = _missing_from(task)
        add_to_plan(folder, settings | {"preload": preload})
        os.makedirs(task.working_folder, exist_ok=True)
        java = os.path.join(task.jdk, "bin", "java")
        # In the environment, because a long class path does not fit on a command line.
        environment = task.environment_over(os.environ) | {"CLASSPATH": os.pathsep.join(class_path)}
        command = Command([java, *options, _MAIN], task.working_folder, environment)
        self._child = Child(confine(command))

    def is_ready_for(self, task: TestTask) -> bool:
        # A JVM drops the entries of its class path that do not exist as it starts.
        same = task == self.task and self._missing == _missing_from(task)
        return same and self._child.is_running() and os.path.isdir(self.folder)

    def run(self, plan: Plan, echo: Callable[[bytes], None], tick: Callable[[], None]) -> Exited:
        """`plan` was written to this JVM's folder."""
        # With TestNG, a class whose own tests are left out may still set up the whole suite.
        everything = self.task.framework == "TestNg"
        classes = classes_to_run(self.task, plan.test_classes if everything else plan.to_search)
        if "runOrder" not in self.task.launch and not everything:
            place = {name: number for number, name in enumerate(plan.early)}
            classes.sort(key=lambda name: place.get(name, len(place)))
        add_to_plan(self.folder, {"run": classes}, "plan-2")
        self._child.tell("")
        return self._child.follow(lambda: "", echo, tick)

    def why_no_verdict(self, exited: Exited, recordings: list[Recording], lines: int) -> str:
        """Failures are known only from its journal, the first. `lines` of its output are shown."""
        if exited.status or not os.path.exists(os.path.join(self.folder, "done")):
            tail = "\n".join(exited.output.splitlines()[-lines:])
            return f"the test JVM ended early, with status {exited.status}\n{tail}".strip()
        if not (recordings and recordings[0].ended):
            return f"the test JVM's journal in `{self.folder}` was lost or damaged"
        return ""

    def discard(self) -> None:
        self._child.kill()


def _missing_from(task: TestTask) -> list[str]:
    return [path for path in task.project_roots if not os.path.exists(path)]


def _tags(expressions: str) -> list[str]:
    return [tag.strip() for tag in expressions.split(",") if tag.strip()]
