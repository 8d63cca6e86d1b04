"""finerts's own part in each stage of `finerts usage`."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import pluggy

from finerts.ecosystem.clients import ECOSYSTEMS, dependents
from finerts.engine.plugins import plugin_manager
from finerts.errors import UsageError
from finerts.facts.artifacts import Artifact
from finerts.facts.usage import Case, Pattern, UsageGraph, UsageTest
from finerts.hooks import hookimpl
from finerts.report.usage import notice
from finerts.usage import hooks
from finerts.usage.api import Api
from finerts.usage.mining.graphs import ClientCode
from finerts.usage.mining.miners import MINERS, Miner
from finerts.usage.sources import test_class
from finerts.usage.testing.inputs import Inputs
from finerts.usage.testing.mutation import Constants


@cache
def stages() -> Any:
    """Calls the hooks of `hooks.py`."""
    manager = plugin_manager()
    try:
        manager.add_hookspecs(hooks)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        raise UsageError("cannot load a plugin", str(error)) from error
    manager.register(sys.modules[__name__])
    return manager.hook


@hookimpl(trylast=True)
def finerts_usage_clients(source: str, library: str) -> Iterable[Artifact] | None:
    return dependents(library) if source == ECOSYSTEMS else None


@hookimpl(trylast=True)
def finerts_usage_graphs(code: ClientCode) -> list[UsageGraph]:
    return code.graphs()


@hookimpl(trylast=True)
def finerts_usage_miner(name: str) -> Miner | None:
    return MINERS.get(name)


@hookimpl(trylast=True)
def finerts_usage_filter(pattern: Pattern, api: Api) -> str | None:
    return api.why_invalid(pattern)


@hookimpl(trylast=True)
def finerts_usage_cases(
    pattern: Pattern, inputs: Inputs, constants: Constants, count: int
) -> Iterable[tuple[Case, str]]:
    return inputs.cases(pattern, constants, count)


@hookimpl(trylast=True)
def finerts_usage_tests(name: str, tests: Sequence[UsageTest], api: Api) -> tuple[str, list[str]]:
    return test_class(api, name, tests)


@hookimpl(trylast=True)
def finerts_usage_notice(client: str, check: dict[str, Any]) -> str:
    return notice(client, check)
