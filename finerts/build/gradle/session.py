"""One Gradle build: answers the questions that the script leaves in a folder."""

import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from finerts.build import switches
from finerts.build.gradle.task import Message, task_of
from finerts.build.hosted import Host
from finerts.build.model import BuildModel, BuildResult
from finerts.build.planning import Planner, added_options
from finerts.build.process import Child, Command
from finerts.build.tool import jdk_of
from finerts.facts.task import TestTask
from finerts.shipped import GRADLE_SCRIPT

PAUSE_SECONDS = 0.01


class GradleSession:
    def __init__(self, root: str, planner: Planner, channel: str, host: Host | None = None) -> None:
        """There is a `host` if Gradle started finerts."""
        self._root, self._planner, self._channel, self._host = root, planner, channel, host
        self._model = BuildModel()
        self._running: dict[str, TestTask] = {}

    def run(self, command: Command) -> BuildResult:
        command = replace(
            command,
            arguments=[*command.arguments, "--init-script", GRADLE_SCRIPT],
            environment={**command.environment, "FINERTS_CHANNEL": self._channel},
        )
        with _pulse(self._channel):
            child = Child(command, answers=False, pause=PAUSE_SECONDS)
            exited = child.follow(lambda: "", self._planner.echo, self.tick)
        return BuildResult(exited.status == 0, _errors(exited.output), self._model)

    def tick(self) -> None:
        for name in os.listdir(self._channel):
            if name.endswith(".question"):
                question = Path(self._channel, name)
                answer = self._answer(json.loads(question.read_text("utf-8")))
                answer["notes"] = self._host.take_notes() if self._host else []
                question.write_text(json.dumps(answer), "utf-8")
                question.replace(question.with_suffix(".answer"))
        self._planner.tick()

    def _answer(self, message: Message) -> Message:
        if message["kind"] == "task":
            skipped = self._host and switches.is_on(switches.SKIP, message["switches"])
            if skipped or message["isDryRun"]:
                return {}
            self._model.jdk = jdk_of(message["javaHome"])
            self._model.tasks.append(task := task_of(message, self._root))
            return self._plan(message["path"], task)
        if message["kind"] == "end" and self._host:
            self._host.end()
        elif message["path"] in self._running:
            task = self._running.pop(message["path"])
            goes_on = message["kind"] == "finished"
            if self._planner.ended(task, failed=message.get("failed", False)) and goes_on:
                return self._plan(message["path"], task)
        return {}

    def _plan(self, path: str, task: TestTask) -> Message:
        plan = self._planner.plan(task, self._model)
        if plan is None:
            return {}
        self._running[path] = task
        if not plan.folder:
            return {"skip": True}
        # With TestNG, a class whose own tests are left out may still set up the whole suite.
        settled = [] if "TestNG" in task.launch["framework"] else plan.settled
        return {
            "options": added_options(task, plan.folder, plan.is_brief),
            "settled": [name.replace(".", "/") for name in settled],
            "leavesOut": plan.leaves_out,
        }


@contextmanager
def _pulse(channel: str) -> Iterator[None]:
    """Tells a waiting task that this process is still there."""
    over = threading.Event()

    def beat() -> None:
        while not over.wait(1):
            with suppress(OSError):
                Path(channel, "pulse").touch()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _errors(output: str) -> str:
    causes = re.findall(r"^\* (?:Where|What went wrong):\n(.*?)\n\n", output, re.M | re.S)
    if not any("error:" in cause for cause in causes):
        causes += re.findall(r"^(?:e: .*|\S.*: error: .*(?:\n  .*)*)", output, re.M)
    return "\n".join(causes or output.splitlines()[-20:])
