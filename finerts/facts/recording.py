"""One test JVM's journal as a value. docs/architecture.md describes the records."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pyroaring import BitMap

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"
JVM_SCOPE = 0


class Mark(NamedTuple):
    """Something that was used: a method, a file, a property, a piece of shared work."""

    kind: str
    name: str
    by: str = ""
    """The package of the library that asked for it, if one did."""
    seen: str | None = None


@dataclass(slots=True)
class Scope:
    kind: str
    name: str
    root: str
    parent: int
    hits: BitMap | None = None
    """None while the scope is open."""
    micros: int = 0


class Write(NamedTuple):
    """Long-lived state that was found changed."""

    writers: list[int]
    state: str
    value: int
    background: BitMap
    """What ran on background threads that may have made the change."""
    holds: list[str] | None = None
    """The project classes of the objects in it, if they are known."""


class Case(NamedTuple):
    """One invocation of a test, as a report lists it."""

    class_name: str
    name: str
    status: str
    micros: int
    is_assertion: bool
    trace: str


@dataclass
class Recording:
    marks: dict[int, Mark] = field(default_factory=dict)
    scopes: dict[int, Scope] = field(default_factory=lambda: {JVM_SCOPE: Scope("jvm", "", "", 0)})
    timeline: list[int | Write] = field(default_factory=list)
    """Scopes as they closed, and writes as they were found."""
    outcomes: dict[str, str] = field(default_factory=dict)
    roots: dict[str, str] = field(default_factory=dict)
    """For each test that ran or was left out, the class that the build asked for."""
    cases: list[Case] = field(default_factory=list)
    together: set[str] = field(default_factory=set)
    spoiled: set[str] = field(default_factory=set)
    unknown: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, set[str]] = field(default_factory=dict)
    """Loaded packages, and the packages that they lead to."""
    loaded: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    """Those of them that were loaded for more than a look at a test class's signatures."""
    written: set[str] = field(default_factory=set)
    listening: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    framework: str = ""
    class_path: list[str] = field(default_factory=list)
    module_options: list[str] = field(default_factory=list)
    preload: list[str] = field(default_factory=list)
    """The classes of the JDK and the test framework that were loaded, in their order."""
    ended: bool = False
    is_damaged: bool = False
    _background: list[tuple[int, BitMap]] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return self.ended and not self.faults

    @property
    def ran_to_its_end(self) -> bool:
        """A JVM also ends in order when a test calls `System.exit`."""
        cut_short = (scope for scope in self.scopes.values() if scope.hits is None)
        return self.is_whole and all(scope.name.startswith("init ") for scope in cut_short)

    def unfinished(self) -> list[str]:
        """The tests during which the JVM stopped. Past damage, a test's end is merely unknown."""
        scopes = () if self.is_damaged else self.scopes.values()
        return [s.name for s in scopes if s.kind == "test" and s.hits is None]

    def add(self, record: list[Any]) -> None:
        match record:
            case ["case", *case]:
                self.cases.append(Case(*case))
            case ["outcome", None, _, _]:
                self.faults.append("something failed outside any test")
            case ["outcome", test, root, status]:
                self.roots[test] = root
                if self.outcomes.get(test) != FAILED and (
                    status != SKIPPED or test not in self.outcomes
                ):
                    self.outcomes[test] = status
            case ["mark", number, *mark]:
                self.marks[number] = Mark(*mark)
            case ["open", number, kind, name, root, parent]:
                self.scopes[number] = Scope(kind, name, root, parent)
                if kind == "test":
                    self.roots[name] = root
            case ["close", number, hits, micros]:
                self.scopes[number].hits, self.scopes[number].micros = BitMap(hits), micros
                self.timeline.append(number)
            case ["library", origin, target]:
                self.libraries.setdefault(origin, set()).add(target)
                if origin == target:
                    self.loaded.add(origin)
            case ["used", package]:
                self.used.add(package)
            case ["left", test, root]:
                self.roots[test] = root
            case ["write", writers, state, value, since, holds]:
                late = [hits for at, hits in self._background if at >= since] if since >= 0 else []
                background = BitMap.union(BitMap(), *late)
                self.timeline.append(Write(writers or [JVM_SCOPE], state, value, background, holds))
            case ["background", interval, hits]:
                self._background.append((interval, BitMap(hits)))
            case ["together", root]:
                self.together.add(root)
            case ["spoiled", test]:
                self.spoiled.add(test)
            case ["unknown", test, what]:
                self.unknown[test] = what
            case ["wrote", path]:
                self.written.add(path)
            case ["listens", address]:
                self.listening.add(address)
            case ["framework", name]:
                self.framework = name
            case ["jvm", is_expected, class_path, module_options]:
                self.class_path, self.module_options = class_path, module_options
                if not is_expected:
                    self.faults.append("the tests ran on another JDK than the build named")
            case ["preload", names]:
                self.preload = names
            case ["fault", what]:
                self.faults.append(what)
            case ["end"]:
                self.ended = True
            case _:
                raise ValueError(f"unknown record {record!r:.80}")
