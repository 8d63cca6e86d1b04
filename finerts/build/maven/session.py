"""One Maven build: answers the extension's messages."""

import contextlib
import json
import os
import re
from urllib.parse import quote

from finerts.build import switches
from finerts.build.hosted import Host
from finerts.build.maven import surefire
from finerts.build.maven.purpose import why_whole
from finerts.build.maven.surefire import TEST_GOALS, Answer, Message
from finerts.build.maven.survey import Survey, identity
from finerts.build.model import BuildModel, BuildResult
from finerts.build.planning import Planner
from finerts.build.process import Child, Command
from finerts.facts.task import TestTask

_BOILERPLATE = re.compile(
    r"-> \[Help|\[Help \d|To see the full stack|Re-run Maven|For more information about the errors"
    r"|After correcting the problems|mvn <args>"
    r"|^\s*$|^\s*at org\.(apache\.maven|codehaus)|^\s*at java"
)


class MavenSession:
    def __init__(self, root: str, planner: Planner, channel: str, host: Host | None = None) -> None:
        """There is a `host` if Maven started finerts."""
        self._root, self._planner, self._channel, self._host = root, planner, channel, host
        self._survey: Survey | None = None
        self._running: dict[tuple[str, ...], tuple[TestTask, Message]] = {}
        self._is_off = False
        self._summaries: dict[tuple[str, ...], str] = {}
        self._partial: set[str] = set()
        """Modules in which tests were left out."""

    def run(self, command: Command) -> BuildResult:
        exited = Child(command).follow(self.answer, self._planner.echo, self._planner.tick)
        if exited.status == 0 and not self._survey:
            self._planner.note(
                "Maven did not load the extension, so nothing was left out or recorded"
            )
        model = self._survey.model if self._survey else BuildModel()
        model.is_complete = bool(self._survey and self._survey.is_complete(exited.status == 0))
        return BuildResult(exited.status == 0, errors_in(exited.output), model)

    def answer(self) -> str:
        with open(os.path.join(self._channel, "message"), encoding="utf-8") as file:
            message = json.load(file)
        if message["kind"] == "end" and not self._host:
            return "end"
        if message["kind"] == "session":
            self._survey = Survey(message, self._root)
            skipped = switches.is_on(switches.SKIP, _switches(message, message["modules"][0]))
            self._is_off = bool(self._host and skipped)
        answer = self._answer(message, self._survey) if self._survey and not self._is_off else {}
        return _encode(answer | {"notes": self._host.take_notes() if self._host else []})

    def _answer(self, message: Message, survey: Survey) -> Answer:
        match message["kind"]:
            case "mojo":
                survey.add(message)
                return self._mojo(message, survey)
            case "finished" if message["plugin"] == "maven-compiler-plugin":
                survey.add_compiled(message)
            case "finished" | "ended":
                return self._ended(message, survey)
            case "end" if self._host:
                self._host.end()
        return {}

    def _ended(self, message: Message, survey: Survey) -> Answer:
        failed = message.get("failed", False)
        survey.failed += [message] if failed else []
        survey.inputs.add_looked_up(message.get("lookedUp", []))
        if running := self._running.pop(identity(message), None):
            task, mojo = running
            again = self._planner.ended(task, failed or self._failsafe_failed(mojo))
            if again and message["kind"] == "finished":
                return self._plan(task, mojo, survey.model)
        return {}

    def _mojo(self, mojo: Message, survey: Survey) -> Answer:
        plugin, goal = mojo["plugin"], mojo["goal"]
        if (plugin, goal) in TEST_GOALS:
            return self._tests(mojo, survey)
        if plugin == "maven-failsafe-plugin":
            return {"failIfNoTests": False} if mojo["folder"] in self._partial else {}
        if plugin == "ekstazi-maven-plugin":
            return {"skipme": True}  # It would hide tests from Surefire.
        return {}

    def _tests(self, mojo: Message, survey: Survey) -> Answer:
        if surefire.is_skipped(mojo):
            return {}
        task = surefire.task_of(mojo, survey.session, self._root)
        whole = why_whole(survey.session, self._root)
        module = next(
            each for each in survey.session["modules"] if each["folder"] == mojo["folder"]
        )
        task.why_all = whole or switches.why_all(_switches(survey.session, module))
        task.is_indivisible = bool(whole)
        if any(_same_work(task, other) for other in survey.model.tasks):
            return {"skip": True}  # As Surefire itself does, but our agent option hides it.
        survey.model.tasks.append(task)
        survey.inputs.add_files(
            mojo, "includesFile", "excludesFile", "systemPropertiesFile", "suiteXmlFiles"
        )
        summary = mojo["fields"].get("summaryFile")
        if summary and summary not in self._summaries.values():
            # `failsafe:verify` would give its verdict on the last build's summary.
            with contextlib.suppress(FileNotFoundError):
                os.remove(summary)
        self._summaries[identity(mojo)] = summary or ""
        return self._plan(task, mojo, survey.model)

    def _plan(self, task: TestTask, mojo: Message, model: BuildModel) -> Answer:
        plan = self._planner.plan(task, model)
        if plan is None:
            return {}
        self._running[identity(mojo)] = task, mojo
        if plan.leaves_out:
            self._partial.add(mojo["folder"])
        if plan.folder and not surefire.is_forking(mojo["fields"]):
            self._planner.note("Running the tests in a JVM of their own, although `forkCount` is 0")
        return surefire.changes_for(plan, mojo, task)

    def _failsafe_failed(self, mojo: Message) -> bool:
        """Failsafe's mojo succeeds whatever happens, and leaves the verdict in its summary."""
        return b'result="255"' in surefire.content_of(self._summaries[identity(mojo)])


def _switches(session: Message, module: Message) -> dict[str, str]:
    return {**module["switches"], **session["switches"], **session["userProperties"]}


def _same_work(task: TestTask, other: TestTask) -> bool:
    ignored = ("key", "framework", "runner_path", "module_options", "needs_build")
    return all(
        value == getattr(other, name) for name, value in vars(task).items() if name not in ignored
    )


def _encode(answer: Answer) -> str:
    """The form that the extension's `Channel` reads."""
    pairs = []
    for name, value in answer.items():
        if isinstance(value, list):
            pairs += [f"L{name}={quote(item, safe='')}" for item in value]
        else:
            pairs.append(
                f"{'Z' if isinstance(value, bool) else 'S'}{name}={quote(str(value), safe='')}"
            )
    return "&".join(pairs)


def errors_in(output: str) -> str:
    output = re.sub(r"\x1b\[[\d;]*m", "", output)
    found = re.findall(r"^\[(?:ERROR|FATAL)\] ?(.*(?:\n  +\S.*)*)", output, re.MULTILINE)
    lines = [re.sub(r" -> \[Help \d+\]", "", line).rstrip() for line in found]
    kept = dict.fromkeys(line for line in lines if not _BOILERPLATE.search(line))
    return "\n".join(kept or output.splitlines()[-20:])
