"""Runs cases against one version of the library, in a guarded JVM in the sandbox."""

import json
import os
import re
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from finerts.build.process import Child, Command
from finerts.build.sandbox import Limits, Sandbox
from finerts.ecosystem.versions import Version
from finerts.errors import BuildError
from finerts.facts.usage import Case, Member, Pattern, Seen, Value
from finerts.shipped import AGENT_JAR

HANGS: Value = ("hangs",)
ELSEWHERE = ["-Duser.timezone=Asia/Kathmandu", "-Duser.language=tr", "-Duser.country=TR"]
ELSEWHERE += [
    "-Dfile.encoding=ISO-8859-1",
    "-Dline.separator=\r\n",
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=0",
]
"""A JVM that differs in all that a test should not depend on."""

_MAIN = "io.finerts.agent.calls.Worker"
_GETTER = re.compile(r"(get|is|has|to)[A-Z]\w*|size|length|name")
_MEGABYTES, _MOST_HANGS, _MOST_GETTERS = 256, 2, 400


def getters_in(patterns: Iterable[Pattern]) -> list[Member]:
    """The ways in which clients look at the library's objects."""
    members = dict.fromkeys(step.member for pattern in patterns for step in pattern.steps)
    plain = (m for m in members if m.has_receiver and len(m.inputs) == 1 and m.result != "V")
    return [m for m in plain if _GETTER.fullmatch(m.name) and m.name != "toString"][:_MOST_GETTERS]


class Worker:
    def __init__(
        self, version: Version, getters: list[Member], jdk: str, must_isolate: bool
    ) -> None:
        self._jars, self._getters = [*version.jars, *version.dependencies], getters
        self._jdk, self._limits = jdk, Limits(megabytes=_MEGABYTES, must_isolate=must_isolate)

    def run(
        self,
        cases: Sequence[Case],
        groups: Sequence[Hashable] = (),
        options: Sequence[str] = (),
        millis: int = 700,
    ) -> list[Seen | None]:
        """None for a case that says nothing. A group whose cases keep hanging is given up."""
        results: dict[int, Seen | None] = {}
        hangs: Counter[Hashable] = Counter()
        lines, groups = list(map(_line, cases)), groups or range(len(cases))
        while waiting := [
            n for n, g in enumerate(groups) if n not in results and hangs[g] < _MOST_HANGS
        ]:
            found = self._launch([lines[n] for n in waiting], options, millis)
            for n, (seen,) in zip(waiting, found, strict=False):
                hangs[groups[n]] += seen == "hangs"
                results[n] = _seen(seen, cases[n])
        return [results.get(n) for n in range(len(cases))]

    def _launch(self, lines: list[str], options: Sequence[str], millis: int) -> list[Any]:
        """The results of the first cases, at least one."""
        with tempfile.TemporaryDirectory(prefix="finerts-", ignore_cleanup_errors=True) as name:
            sandbox = Sandbox(folder := os.path.realpath(name), self._jdk, self._limits)
            head = ["\t".join(self._jars), "\t".join(map(str, self._getters))]
            Path(folder, "cases").write_text("\n".join([*head, *lines]), "utf-8")
            java = [os.path.join(self._jdk, "bin", "java"), *sandbox.jvm_options, "-Xss2m"]
            java += ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.awt.headless=true"]
            java += ["-XX:-OmitStackTraceInFastThrow", f"-javaagent:{AGENT_JAR}=guard", *options]
            words = [*java, "-cp", AGENT_JAR, _MAIN, os.path.join(folder, "cases"), str(millis)]
            command = sandbox.confine(Command(words, folder, sandbox.environment), self._jars)
            try:
                output = Child(command, answers=False, pause=0.02).wait(self._limits.seconds).output
            except TimeoutError as error:
                output = str(error)
            journal = next(Path(folder).glob("*.jsonl"), None)
            if journal is None or journal.is_symlink():
                raise BuildError(
                    "cannot start a JVM for the generated calls", output[-2000:].strip()
                )
            whole = journal.read_bytes().rpartition(b"\n")[0]
        return json.loads(b"[" + whole.replace(b"\n", b",") + b"]") or [["hangs"]]


def _seen(plain: Any, case: Case) -> Seen | None:
    if isinstance(plain, str):
        return {(len(case) - 1, ""): HANGS} if plain == "hangs" else None
    return {(at, how): _frozen(what) for at, how, what in plain}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _line(case: Case) -> str:
    return "\t".join(" ".join([str(times), *_words(value)]) for value, times in case)


def _words(value: Value) -> Iterator[str]:
    """As the agent's `Values` reads them."""
    kind = value[0]
    yield "null" if kind == "void" else kind
    if kind == "string":
        yield value[1].encode("utf-16-be", "surrogatepass").hex()
    elif kind in ("make", "array"):
        yield from [str(value[1]), str(len(value[2]))][: 1 + (kind == "array")]
        for each in value[2]:
            yield from _words(each)
    elif kind == "lambda":
        yield from (value[1], "value", *_words(value[3])) if value[3] else (value[1], "echo")
    elif kind == "file":
        yield from _words(value[1])
    else:
        yield from map(str, value[1:])
