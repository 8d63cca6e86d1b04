"""The trials: all upgrades at once, each alone, and older versions of those that break."""

from collections.abc import Callable, Iterator

from finerts.ecosystem.upgrades.stale import Upgrade
from finerts.facts.ecosystem import SAFE, Trial, UpgradeResult

Choice = list[tuple[Upgrade, str]]


def listed(upgrade: Upgrade) -> UpgradeResult:
    first, dependencies = upgrade.artifacts[0], sorted(upgrade.dependencies)
    return UpgradeResult(first.key, upgrade.held_in, dependencies, first.version, upgrade.newer[-1])


class Search:
    def __init__(self, upgrades: list[Upgrade], attempt: Callable[[Choice], Trial]) -> None:
        self._upgrades, self._attempt = upgrades, attempt
        self._tried: dict[tuple[tuple[int, str], ...], Trial] = {}
        self._safe: Choice = []

    def _try(self, choice: Choice) -> Trial:
        key = tuple((id(upgrade), version) for upgrade, version in choice)
        if key not in self._tried:
            self._tried[key] = self._attempt(choice)
        return self._tried[key]

    def all_at_once(self) -> Trial:
        return self._try([(each, each.newer[-1]) for each in self._upgrades])

    def one_by_one(self) -> Iterator[UpgradeResult]:
        for upgrade in self._upgrades:
            result = listed(upgrade)
            result.trial = self._try([(upgrade, result.latest)])
            broken = result.trial.is_broken
            passing = result.newest_passing = self._halve(upgrade) if broken else result.latest
            if passing and self._try([(upgrade, passing)]).verdict == SAFE:
                self._safe.append((upgrade, passing))
            yield result

    def _halve(self, upgrade: Upgrade) -> str | None:
        """A version that passes, while the release after it does not."""
        passes, breaks = -1, len(upgrade.newer) - 1
        while breaks - passes > 1:
            middle = (passes + breaks) // 2
            if self._try([(upgrade, upgrade.newer[middle])]).is_broken:
                breaks = middle
            else:
                passes = middle
        return upgrade.newer[passes] if passes >= 0 else None

    def safe_together(self) -> Choice:
        """Upgrades that pass alone can clash. Then as many are kept as pass together."""
        if not self._safe or not self._try(self._safe).is_broken:
            return self._safe
        kept: Choice = []
        for each in self._safe:
            kept += [] if self._try([*kept, each]).is_broken else [each]
        return kept
