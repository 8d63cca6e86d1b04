"""A hook for each stage of `finerts usage`. finerts's own stages are in `stages.py`.

Where the first result counts, a plugin's comes before finerts's, and None leaves it to that.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from finerts.facts.artifacts import Artifact
from finerts.facts.usage import Case, Pattern, UsageGraph, UsageTest
from finerts.hooks import hookspec
from finerts.usage.api import Api
from finerts.usage.mining.graphs import ClientCode
from finerts.usage.mining.miners import Miner
from finerts.usage.testing.inputs import Inputs
from finerts.usage.testing.mutation import Constants


@hookspec(firstresult=True)
def finerts_usage_clients(source: str, library: str) -> Iterable[Artifact] | None:
    """Called for each `--discover SOURCE`. Return what may be clients of `group:artifact`."""


@hookspec
def finerts_usage_graphs(code: ClientCode) -> list[UsageGraph] | None:
    """Called for each client, perhaps in another process. All results are mined."""


@hookspec(firstresult=True)
def finerts_usage_miner(name: str) -> Miner | None:
    """Called with the value of `--miner`."""


@hookspec(firstresult=True)
def finerts_usage_filter(pattern: Pattern, api: Api) -> str | None:
    """Called for each mined pattern. Return a reason to drop it."""


@hookspec
def finerts_usage_cases(
    pattern: Pattern, inputs: Inputs, constants: Constants, count: int
) -> Iterable[tuple[Case, str]] | None:
    """Called by `generate` and `check`. Return about `count` cases, each with its origin."""


@hookspec(firstresult=True)
def finerts_usage_tests(
    name: str, tests: Sequence[UsageTest], api: Api
) -> tuple[str, list[str]] | None:
    """Return the source of a JUnit 5 class `usage.NAME`, and the name of each test's method."""


@hookspec
def finerts_usage_report(check: dict[str, Any]) -> None:
    """Called after each check, with the document that `--json` prints."""


@hookspec(firstresult=True)
def finerts_usage_notice(client: str, check: dict[str, Any]) -> str | None:
    """Return the draft for one client. `check` has only what affects it."""
