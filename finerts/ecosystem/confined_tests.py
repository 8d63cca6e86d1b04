"""Runs a task's tests in a sandbox, and goes on past a test that hangs or ends the JVM."""

import os
import shutil
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from finerts.build.direct.launch import TestJvm, classes_to_run
from finerts.build.maven.resolver import request
from finerts.build.planning import Plan, add_to_plan, write_plan
from finerts.build.sandbox import Sandbox
from finerts.ecosystem.frameworks import runner_for
from finerts.ecosystem.workshop import Workshop
from finerts.facts.names import split_test
from finerts.facts.recording import FAILED, Case, Recording
from finerts.facts.task import TestTask
from finerts.store.journals import Journals

_MOST_JVMS, _SHORTEST_SECRET = 4, 8
_LEAST_PATIENCE, _TIMES_AS_LONG = 20, 10


@dataclass
class Outcomes:
    statuses: dict[str, str] = field(default_factory=dict)
    roots: dict[str, str] = field(default_factory=dict)
    traces: dict[str, str] = field(default_factory=dict)
    fatal: set[str] = field(default_factory=set)
    """Tests that hung, or ended the JVM."""
    error: str = ""
    """Why some tests may not have run."""

    @property
    def failing(self) -> set[str]:
        return {test for test, status in self.statuses.items() if status == FAILED}

    def add(self, later: "Outcomes") -> None:
        """A failure stays."""
        self.statuses |= later.statuses | dict.fromkeys(self.failing, FAILED)
        self.roots |= later.roots
        self.traces = later.traces | self.traces
        self.fatal |= later.fatal
        self.error = later.error


def confined(task: TestTask, workshop: Workshop, sandbox: Sandbox) -> TestTask:
    """A build may have copied the user's variables into its settings."""
    framework, added = runner_for(task.class_path)
    workshop.resolver.prefetch(request("runtime", each) for each in added)
    runner = [e.path for each in added for e in workshop.resolver.artifacts("runtime", each)]
    harmless = ("HOME", "PWD", "OLDPWD", "TMPDIR", "XDG_CACHE_HOME", "LANG")
    secrets = [v for n, v in os.environ.items() if len(v) >= _SHORTEST_SECRET and n not in harmless]

    def is_plain(value: str | None) -> bool:
        return not any(secret in (value or "").replace(sandbox.folder, "") for secret in secrets)

    options = [each for each in task.jvm_options if "jacoco" not in each and is_plain(each)]
    variables = {n: v for n, v in task.environment.items() if n not in os.environ and is_plain(v)}
    class_path = [*runner, *task.class_path] if framework == "JUnit4" else task.class_path + runner
    return replace(
        task,
        framework=framework,
        class_path=list(dict.fromkeys(class_path)),
        runner_path=[],
        runner_folders=[],
        module_options=[],
        jvm_options=[*options, *sandbox.jvm_options],
        properties={name: value for name, value in task.properties.items() if is_plain(value)},
        environment={**dict.fromkeys(os.environ), **variables, **sandbox.environment},
        writes_reports=True,
    )


class _Clock:
    """Ends a JVM at the deadline, or when its tests have stood still for too long."""

    def __init__(
        self, journals: Journals, deadline: float, patience: Callable[[str], float]
    ) -> None:
        self._journals, self._deadline, self._patience = journals, deadline, patience
        self._scopes, self._since = 0, time.monotonic()

    def tick(self) -> None:
        recordings, now = self._journals.read(), time.monotonic()
        if (scopes := sum(len(each.scopes) for each in recordings)) != self._scopes:
            self._scopes, self._since = scopes, now
        if now > self._deadline:
            raise TimeoutError
        if now > self._since + 1:
            running = [test for each in recordings for test in each.unfinished()]
            if now > self._since + max(map(self._patience, running or [""])):
                raise TimeoutError


class ConfinedTests:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.micros: Mapping[str, int] = {}
        """What tests took before."""

    def _patience(self, test: str) -> float:
        longest = self._sandbox.limits.seconds / 3
        usual = self.micros[test] / 1e6 if test in self.micros else longest
        return min(longest, max(_LEAST_PATIENCE, _TIMES_AS_LONG * usual))

    def run(
        self,
        task: TestTask,
        plan_in: Callable[[str], Plan],
        skipped: Collection[str] = (),
        ended: Callable[[bool], object] = bool,
        brief: bool = False,
    ) -> Outcomes:
        """`plan_in` plans each JVM, and `ended` is told whether a test of that JVM failed."""
        outcomes, lenient = Outcomes(), False
        deadline = time.monotonic() + self._sandbox.limits.seconds
        for _ in range(_MOST_JVMS):
            folder = os.path.join(self._sandbox.folder, f"run-{time.time_ns()}")
            os.mkdir(folder)
            plan = plan_in(folder)
            add_to_plan(folder, {"leave": [*skipped, *outcomes.fatal], "lenient": ["on"] * lenient})
            journals = Journals(folder)
            outcomes.error = self._launch(task, plan, journals, deadline, brief)
            recordings = journals.read()
            fatal = {test for each in recordings for test in each.unfinished()}
            for recording in recordings:
                outcomes.add(_outcomes_in(recording, outcomes.error, time.monotonic() < deadline))
            ended(bool(outcomes.error or outcomes.failing))
            shutil.rmtree(folder, ignore_errors=True)
            if not outcomes.error or time.monotonic() > deadline or (lenient and not fatal):
                break
            lenient |= not fatal  # Perhaps a test class cannot be loaded.
        return outcomes

    def run_plain(
        self, task: TestTask, classes: list[str], skipped: Collection[str], brief: bool = False
    ) -> Outcomes:
        """With no probes, and no recording."""
        task = replace(task, project_roots=[])

        def plan_in(folder: str) -> Plan:
            write_plan(folder, task, [], ())
            return Plan(folder, [], classes, classes, [], bool(skipped))

        return self.run(task, plan_in, skipped, brief=brief)

    def _launch(
        self, task: TestTask, plan: Plan, journals: Journals, deadline: float, brief: bool
    ) -> str:
        """Why the JVM did not come to its end, if so."""
        if not classes_to_run(task, plan.to_search):
            return ""
        sandbox = self._sandbox
        jvm = TestJvm(task, plan.folder, [], brief, lambda c: sandbox.confine(c, task.class_path))
        try:
            exited = jvm.run(plan, lambda _: None, _Clock(journals, deadline, self._patience).tick)
        except TimeoutError:
            if time.monotonic() > deadline:
                return f"the tests took more than {sandbox.limits.seconds} s"
            return "it hung"
        return jvm.why_no_verdict(exited, journals.read(), lines=8)


def _outcomes_in(recording: Recording, error: str, blames: bool) -> Outcomes:
    """At the deadline, the test that happens to be running is not to blame."""
    fatal = dict.fromkeys(recording.unfinished() if blames else (), error)
    statuses = recording.outcomes | dict.fromkeys(fatal, FAILED)
    found = Outcomes(statuses, recording.roots, {}, set(fatal), error)
    failures = [case for case in recording.cases if case.status == FAILED]
    found.traces = traces_of(found.failing, failures) | fatal
    return found


def traces_of(tests: Collection[str], failures: list[Case]) -> dict[str, str]:
    """For each test, that of its first failed invocation, or else of its class."""
    first: dict[tuple[str, str], str] = {}
    for case in failures:
        method = case.name.partition("(")[0].partition("[")[0]
        first.setdefault((case.class_name, method), case.trace)
        first.setdefault((case.class_name, ""), case.trace)
    named = {test: split_test(test) for test in tests}
    return {test: first.get(key) or first.get((key[0], ""), "") for test, key in named.items()}
