"""What `upgrades` and `downstream` find."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

REGRESSED, UNLINKED, COULD_NOT_RUN = "regressed", "no longer links", "could not run"
FLAKY, FIXED, ALREADY_FAILING, PASSES = "flaky", "fixed", "already failing", "passes"
VERDICTS = (UNLINKED, REGRESSED, COULD_NOT_RUN, FLAKY, FIXED, ALREADY_FAILING, PASSES)
"""The worst first."""

SAFE, NOT_EXERCISED = "safe", "not exercised"
BREAKS_COMPILATION, BREAKS_TESTS, BREAKS_BUILD = (
    f"breaks {what}" for what in ("compilation", "tests", "the build")
)

DEFAULT = "finerts"
TECHNIQUES = ("JJ", "CJst", "CCst", "CJdyn", "CCdyn", DEFAULT)


class Client(NamedTuple):
    name: str
    """Its coordinates, or what the user called its path."""
    path: str = ""
    is_discovered: bool = False


class Finding(NamedTuple):
    """A test that does not simply pass on both versions."""

    test: str
    verdict: str
    trace: str = ""
    changes: Sequence[str] = ()
    """What changed among the things that it relied on, the likeliest cause first."""


class BrokenLink(NamedTuple):
    member: str
    problem: str
    user: str
    """A member of the client that names it."""


@dataclass
class ClientResult:
    client: str
    tests: int = 0
    selected: int = 0
    findings: list[Finding] = field(default_factory=list)
    links: list[BrokenLink] = field(default_factory=list)
    error: str = ""
    seconds: dict[str, float] = field(default_factory=dict)
    rates: list[dict[str, int]] = field(default_factory=list)
    """In a comparison, for each step, how many tests each technique selects."""

    @property
    def verdict(self) -> str:
        found = {each.verdict for each in self.findings}
        found |= {UNLINKED if self.links else PASSES, COULD_NOT_RUN if self.error else PASSES}
        return next(verdict for verdict in VERDICTS if verdict in found)

    @property
    def is_broken(self) -> bool:
        return self.verdict in (UNLINKED, REGRESSED)

    @staticmethod
    def from_plain(plain: dict[str, Any]) -> "ClientResult":
        result = ClientResult(**plain)
        result.findings = [Finding._make(each) for each in plain["findings"]]
        result.links = [BrokenLink._make(each) for each in plain["links"]]
        return result


@dataclass
class Trial:
    """A build with some versions changed."""

    verdict: str
    ran: int = 0
    findings: list[Finding] = field(default_factory=list)
    errors: str = ""
    why_build: str = ""
    """Why it went through Maven, if so."""
    seconds: float = 0.0

    @property
    def is_broken(self) -> bool:
        return self.verdict not in (SAFE, NOT_EXERCISED)


@dataclass
class UpgradeResult:
    name: str
    """A dependency, a BOM or a parent, as `group:artifact`."""
    held_in: str
    dependencies: list[str]
    current: str
    latest: str
    trial: Trial | None = None
    newest_passing: str | None = None
