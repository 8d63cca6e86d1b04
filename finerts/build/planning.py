"""What a way of building asks of the engine, and what it tells the agent."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from finerts.build.model import BuildModel
from finerts.facts.task import LAUNCH_PROPERTIES, TestTask
from finerts.shipped import AGENT_JAR

_CHOOSES_JIT = re.compile("Tiered|Compil|JVMCI|-Xint|-Xcomp")


@dataclass(frozen=True)
class Plan:
    folder: str
    """Empty if no JVM is needed. Otherwise the plan file and the journals are there."""
    settled: list[str]
    """Test classes that the JVM need not load."""
    test_classes: list[str]
    """All classes that may be tests, in the order of their folder."""
    to_search: list[str]
    """Those of them that are not settled."""
    early: list[str]
    """Those that should run first, and can without harm."""
    leaves_out: bool
    is_brief: bool = False
    """Whether its tests are known to take little time."""


NO_JVM = Plan("", [], [], [], [], leaves_out=True)


class Planner(Protocol):
    def plan(self, task: TestTask, model: BuildModel) -> Plan | None:
        """Just before the task would start its JVM. None leaves the task as it is."""

    def ended(self, task: TestTask, failed: bool) -> bool:
        """Whether the task should be planned and run once more."""

    def tick(self) -> None:
        """While waiting for a child."""

    def echo(self, output: bytes) -> None: ...

    def note(self, text: str) -> None: ...


def added_options(task: TestTask, folder: str, brief: bool) -> list[str]:
    """A `brief` JVM ends before the optimising JIT would pay for itself, so it goes without."""
    quick = brief and not _CHOOSES_JIT.search(" ".join([*task.jvm_options, *standing_options()]))
    agent = f"-javaagent:{AGENT_JAR}={os.path.join(folder, 'plan')}"
    return ["-XX:TieredStopAtLevel=1", agent] if quick else [agent]


def standing_options() -> list[str]:
    names = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
    return [word for name in names for word in os.environ.get(name, "").split()]


def write_plan(
    folder: str,
    task: TestTask,
    classes: list[str],
    left_out: Iterable[str],
    elsewhere: Iterable[str] = (),
) -> None:
    """What the agent needs to know, however its JVM is started."""
    values = {
        "jdk": [task.jdk],
        "agent": [AGENT_JAR],
        "launch-prefix": LAUNCH_PROPERTIES,
        "path": task.class_path,
        "class": classes,
        "leave": left_out,
        "elsewhere": elsewhere,
        "runner-folder": task.runner_folders,
    }
    # A JVM that stands by may be reading the plan that it was started with.
    add_to_plan(
        folder, values, "plan-2" if os.path.exists(os.path.join(folder, "plan")) else "plan"
    )


def add_to_plan(folder: str, values: Mapping[str, Iterable[str]], name: str = "plan") -> None:
    """The format that the agent's `Plan` reads."""
    with open(
        os.path.join(folder, name), "a", encoding="utf-8", errors="replace", newline=""
    ) as file:
        for key, items in values.items():
            for item in items:
                escaped = item.replace("%", "%25").replace("\n", "%0A").replace("\r", "%0D")
                file.write(f"{key} {escaped}\n")
