"""One Maven build: answers the extension's messages, and notes what the build consists of."""

import contextlib
import json
import os
import re
from urllib.parse import quote

from finerts.build import switches
from finerts.build.hosted import Host
from finerts.build.maven import surefire
from finerts.build.maven.compiler import (
    ERROR_PRONE,
    compile_step,
    moved_files,
    resource_copies,
    runs_own_code,
)
from finerts.build.maven.plugins import Role, inputs_of, role_of, short_name
from finerts.build.maven.purpose import why_whole
from finerts.build.maven.surefire import TEST_GOALS, Answer, Message
from finerts.build.model import BuildModel, BuildResult
from finerts.build.planning import Planner
from finerts.build.process import Child, Command
from finerts.build.tool import jdk_of
from finerts.facts.task import TestTask

_ONLY_TESTING = {"test", "integration-test", "verify"}
_VARIABLES = ["JAVA_HOME", "MAVEN_OPTS", "MAVEN_ARGS", "MAVEN_CONFIG", "PATH"]
_ACTIVATING_FILE = re.compile(r"<(?:exists|missing)>\s*(?:\$\{[\w.]*basedir\}/)?([^<]*?)\s*<")
_BOILERPLATE = re.compile(
    r"-> \[Help|\[Help \d|To see the full stack|Re-run Maven|For more information about the errors"
    r"|After correcting the problems|mvn <args>"
    r"|^\s*$|^\s*at org\.(apache\.maven|codehaus)|^\s*at java"
)


class MavenSession:
    def __init__(self, root: str, planner: Planner, channel: str, host: Host | None = None) -> None:
        """There is a `host` if Maven started finerts."""
        self._root, self._planner, self._channel, self._host = root, planner, channel, host
        self.model = BuildModel()
        self._session: Message = {}
        self._running: dict[tuple[str, ...], tuple[TestTask, Message]] = {}
        self._is_off = False
        self._seen: set[tuple[str, ...]] = set()
        self._failed: list[Message] = []
        self._summaries: dict[tuple[str, ...], str] = {}
        self._partial: set[str] = set()
        """Modules in which tests were left out."""

    def run(self, command: Command) -> BuildResult:
        exited = Child(command).follow(self.answer, self._planner.echo, self._planner.tick)
        if exited.status == 0 and not self._session:
            self._planner.note(
                "Maven did not load the extension, so nothing was left out or recorded"
            )
        self.model.is_complete = self._is_complete(exited.status == 0)
        return BuildResult(exited.status == 0, _errors(exited.output), self.model)

    def answer(self) -> str:
        with open(os.path.join(self._channel, "message"), encoding="utf-8") as file:
            message = json.load(file)
        if message["kind"] == "end" and not self._host:
            return "end"
        answer = {} if self._is_off else self._answer(message)
        return _encode(answer | {"notes": self._host.take_notes() if self._host else []})

    def _answer(self, message: Message) -> Answer:
        match message["kind"]:
            case "session":
                self._start(message)
            case "mojo":
                return self._mojo(message)
            case "finished" if message["plugin"] == "maven-compiler-plugin":
                self._compiled(message)
            case "finished" | "ended":
                return self._ended(message)
            case "end" if self._host:
                self._host.end()
        return {}

    def _ended(self, message: Message) -> Answer:
        failed = message.get("failed", False)
        self._failed += [message] if failed else []
        if running := self._running.pop(_identity(message), None):
            task, mojo = running
            again = self._planner.ended(task, failed or self._failsafe_failed(mojo))
            if again and message["kind"] == "finished":
                return self._plan(task, mojo)
        return {}

    def _start(self, session: Message) -> None:
        self._session = session
        model, modules = self.model, session["modules"]
        model.jdk = jdk_of(session["javaHome"])
        model.build_folders = [module["buildFolder"] for module in modules]
        settings = session["settings"] or os.path.expanduser("~/.m2/settings.xml")
        poms = {pom for module in modules for pom in module["poms"] if pom} | {settings}
        model.inputs = [
            *sorted(poms),
            os.path.join(os.path.dirname(settings), "toolchains.xml"),
            os.path.join(session["mavenHome"] or "", "conf", "settings.xml"),
            os.path.join(session["javaHome"], "release"),
            os.path.join(model.jdk, "release"),
            os.path.expanduser("~/.mavenrc"),
        ]
        texts = {pom: surefire.content_of(pom).decode(errors="replace") for pom in poms}
        named = {name for text in texts.values() for name in re.findall(r"\benv\.(\w+)", text)}
        model.variables = _VARIABLES + sorted(named)
        activating = {path for text in texts.values() for path in _ACTIVATING_FILE.findall(text)}
        model.probes = [os.path.join(m["folder"], p) for m in modules for p in sorted(activating)]
        if session["goals"] != ["test"]:
            model.needs_build = f"the goal is `{' '.join(session['goals'])}`"
        model.needs_build = model.needs_build or why_whole(session, self._root)
        self._is_off = bool(
            self._host and switches.is_on(switches.SKIP, self._switches(modules[0]))
        )

    def _switches(self, module: Message) -> dict[str, str]:
        return {
            **module["switches"],
            **self._session["switches"],
            **self._session["userProperties"],
        }

    def _mojo(self, mojo: Message) -> Answer:
        self._seen.add(_identity(mojo))
        plugin, goal, model = mojo["plugin"], mojo["goal"], self.model
        if (plugin, goal) in TEST_GOALS:
            return self._tests(mojo)
        if plugin == "maven-failsafe-plugin":
            return {"failIfNoTests": False} if mojo["folder"] in self._partial else {}
        if plugin == "ekstazi-maven-plugin":
            return {"skipme": True}  # It would hide tests from Surefire.
        if plugin == "maven-compiler-plugin":
            return {}
        if plugin == "copy-rename-maven-plugin":
            model.resources += moved_files(mojo)
        elif plugin == "maven-resources-plugin" and mojo["fields"].get("outputDirectory"):
            model.resources += resource_copies(mojo)
            self._add_inputs(mojo, "buildFilters", "filters")
        else:
            role = role_of(plugin, goal, configured := mojo.get("configured", {}))
            if role is Role.CHECKER:
                self._add_checker(short_name(plugin))
            elif role is Role.GENERATOR:
                name, inputs = f"`{short_name(plugin)}`", inputs_of(plugin, configured)
                known = model.generators.get(name, inputs)
                model.generators[name] = sorted({*known, *inputs}) if known and inputs else []
            elif role is Role.UNKNOWN and not model.needs_build:
                model.needs_build = (
                    f"the plugin `{short_name(plugin)}:{goal}` may change class files"
                )
        return {}

    def _add_inputs(self, mojo: Message, *settings: str) -> None:
        for value in filter(None, map(mojo["fields"].get, settings)):
            paths = [value] if isinstance(value, str) else filter(None, value)
            self.model.inputs += [os.path.normpath(os.path.join(mojo["folder"], p)) for p in paths]

    def _add_checker(self, name: str) -> None:
        self.model.checkers += {name}.difference(self.model.checkers)

    def _compiled(self, mojo: Message) -> None:
        if step := compile_step(mojo, self._session):
            if not mojo["fields"].get("useIncrementalCompilation"):
                # It then compiles only stale sources, and an earlier step has left none.
                earlier = (each for each in self.model.compiles if each.output == step.output)
                step.taken = [[each.roots, each.includes, each.excludes] for each in earlier]
            self.model.compiles.append(step)
            if ERROR_PRONE in str(mojo["fields"].get("compilerArgs")):
                self._add_checker("Error Prone")
            if unknown := runs_own_code(mojo):
                self.model.needs_build = self.model.needs_build or unknown

    def _tests(self, mojo: Message) -> Answer:
        if surefire.is_skipped(mojo):
            return {}
        task = surefire.task_of(mojo, self._session, self._root)
        whole = why_whole(self._session, self._root)
        module = next(each for each in self._session["modules"] if each["folder"] == mojo["folder"])
        task.why_all = whole or switches.why_all(self._switches(module))
        task.is_indivisible = bool(whole)
        if any(_same_work(task, other) for other in self.model.tasks):
            return {"skip": True}  # As Surefire itself does, but our agent option hides it.
        self.model.tasks.append(task)
        self._add_inputs(
            mojo, "includesFile", "excludesFile", "systemPropertiesFile", "suiteXmlFiles"
        )
        self.model.has_snapshots |= bool(set(mojo["snapshots"]) - set(task.project_roots))
        summary = mojo["fields"].get("summaryFile")
        if summary and summary not in self._summaries.values():
            # `failsafe:verify` would give its verdict on the last build's summary.
            with contextlib.suppress(FileNotFoundError):
                os.remove(summary)
        self._summaries[_identity(mojo)] = summary or ""
        return self._plan(task, mojo)

    def _plan(self, task: TestTask, mojo: Message) -> Answer:
        plan = self._planner.plan(task, self.model)
        if plan is None:
            return {}
        self._running[_identity(mojo)] = task, mojo
        if plan.leaves_out:
            self._partial.add(mojo["folder"])
        if plan.folder and not surefire.is_forking(mojo["fields"]):
            self._planner.note("Running the tests in a JVM of their own, although `forkCount` is 0")
        return surefire.changes_for(plan, mojo, task)

    def _failsafe_failed(self, mojo: Message) -> bool:
        """Failsafe's mojo succeeds whatever happens, and leaves the verdict in its summary."""
        return b'result="255"' in surefire.content_of(self._summaries[_identity(mojo)])

    def _is_complete(self, succeeded: bool) -> bool:
        """A build that a test failure stopped is complete if nothing of note was still to come."""
        if not self._session or not _ONLY_TESTING.issuperset(self._session["goals"]):
            return False
        modules = self._session["modules"]
        if not all(
            (module["folder"] + os.sep).startswith(self._root + os.sep) for module in modules
        ):
            return False
        if succeeded:
            return True
        if self._session["goals"] != ["test"] or len(self._failed) != 1:
            return False
        folder, plugin, goal, _ = _identity(self._failed[0])
        to_come = [
            (name, step)
            for name, step, execution, phase in modules[-1]["executions"]
            if (folder, name, step, execution) not in self._seen
            and (phase == "test" or (phase is None and (name, step) == (plugin, goal)))
        ]
        return (
            (plugin, goal) in TEST_GOALS
            and folder == modules[-1]["folder"]
            and all(
                any(seen[0] == module["folder"] for seen in self._seen) for module in modules[1:]
            )
            and all(role_of(name, step, {}) is Role.CHECKER for name, step in to_come)
        )


def _identity(mojo: Message) -> tuple[str, ...]:
    return mojo["folder"], mojo["plugin"], mojo["goal"], mojo["execution"]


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


def _errors(output: str) -> str:
    output = re.sub(r"\x1b\[[\d;]*m", "", output)
    found = re.findall(r"^\[(?:ERROR|FATAL)\] ?(.*(?:\n  +\S.*)*)", output, re.MULTILINE)
    lines = [re.sub(r" -> \[Help \d+\]", "", line).rstrip() for line in found]
    kept = dict.fromkeys(line for line in lines if not _BOILERPLATE.search(line))
    return "\n".join(kept or output.splitlines()[-20:])
