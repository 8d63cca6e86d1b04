"""The measurements of a replay."""

from dataclasses import dataclass, field

FINERTS, FULL = "finerts", "full run"


@dataclass
class Measurement:
    seconds: float
    status: int
    tests: int
    """Invocations, as the command's reports count them."""
    failed: list[str]
    mode: str = ""
    why_build: str | None = None


@dataclass
class Step:
    commit: str
    subject: str
    measured: dict[str, Measurement] = field(default_factory=dict)
    missed: list[str] = field(default_factory=list)
    """Tests that failed in the full run, and that finerts did not run."""
    differing: list[str] = field(default_factory=list)
    """Class files that a direct run left otherwise than the full run, which is a clean build."""


def totals(steps: list[Step]) -> dict[str, tuple[float, int]]:
    """Each command's seconds and tests, without the first commit, where they record."""
    return {
        name: (
            sum(step.measured[name].seconds for step in steps[1:]),
            sum(step.measured[name].tests for step in steps[1:]),
        )
        for name in steps[0].measured
    }
