"""What a command found, ready to be worded."""

from dataclasses import dataclass, field
from typing import NamedTuple

from finerts.facts.recording import FAILED, Case
from finerts.facts.records import Reason

NONE, DIRECT, BUILD = "none", "direct", "build"


class Ran(NamedTuple):
    task: str
    test: str
    status: str
    reasons: list[Reason]


@dataclass
class Audit:
    missed: list[str] = field(default_factory=list)
    """Failing tests that selection would have left out."""
    would_leave_out: int = 0
    would_save: float = 0.0


@dataclass
class RunResult:
    mode: str = NONE
    why_build: str = ""
    ran: list[Ran] = field(default_factory=list)
    unaffected: int = 0
    elsewhere: int = 0
    """Selected tests that other shards run."""
    saved_micros: int = 0
    """What the unaffected tests took when they last ran."""
    changed: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The classes that differ from the run before, with their checksums then and now."""
    is_coverage_partial: bool = False
    since: str | None = None
    """The revision that a static choice compared with."""
    failures: list[Case] = field(default_factory=list)
    build_errors: str = ""
    """Set if the build failed for another reason than a failed test."""
    checkers_not_run: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    audit: Audit | None = None

    def count(self, status: str) -> int:
        return sum(each.status == status for each in self.ran)

    @property
    def total(self) -> int:
        return len(self.ran) + self.unaffected + self.elsewhere

    @property
    def has_failures(self) -> bool:
        return bool(self.failures or self.count(FAILED))


class MemberChange(NamedTuple):
    member: str
    change: str
    """`added`, `removed`, `edited` or `declared differently`."""
    tests: int
    """How many tests run because of it."""


class RunFigures(NamedTuple):
    ended_ns: int
    mode: str
    seconds: float
    saved_seconds: float
    ran: int
    total: int
    failed: int


class TestRow(NamedTuple):
    test: str
    task: str
    status: str
    seconds: float
    reasons: list[str]


class Cost(NamedTuple):
    """What a change to a member would run."""

    member: str
    tests: int
    seconds: float


@dataclass
class Overview:
    latest: RunFigures
    runs: list[RunFigures]
    build_errors: str
    failures: list[tuple[str, str]]
    changes: list[tuple[str, str]]
    tests: list[TestRow]
    costs: list[Cost]
