"""What a way of building asks of the engine, and what it tells the agent."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from finerts.build.model import BuildModel
from finerts.facts.task import TestTask
from finerts.shipped import AGENT_JAR


@dataclass(frozen=True)
class Plan:
    folder: str
    """Empty if no JVM is needed. Otherwise the plan file and the journals are there."""
    settled: list[str]
    """Test classes that the JVM need not load."""
    to_search: list[str]
    """All the other classes that may be tests, in the order of their folder."""
    leaves_out: bool

    @property
    def agent_option(self) -> str:
        return f"-javaagent:{AGENT_JAR}={os.path.join(self.folder, 'plan')}"


class Planner(Protocol):
    def plan(self, task: TestTask, model: BuildModel) -> Plan:
        """Just before the task would start its JVM."""

    def ended(self, task: TestTask, failed: bool) -> None: ...

    def tick(self) -> None:
        """While waiting for a child."""

    def echo(self, output: bytes) -> None: ...

    def note(self, text: str) -> None: ...


def add_to_plan(folder: str, values: Mapping[str, Iterable[str]]) -> None:
    """The format that the agent's `Plan` reads."""
    with open(
        os.path.join(folder, "plan"), "a", encoding="utf-8", errors="replace", newline=""
    ) as file:
        for key, items in values.items():
            for item in items:
                escaped = item.replace("%", "%25").replace("\n", "%0A").replace("\r", "%0D")
                file.write(f"{key} {escaped}\n")
