"""Which shard runs a test class. It does not depend on the store, which may differ among shards."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field

from finerts.facts.hashing import checksum


@dataclass(frozen=True)
class Shard:
    number: int
    """From 1 to `count`."""
    count: int
    planned: Mapping[str, int] = field(default_factory=dict)
    """The shard of each class that a plan, given to all shards, lists."""

    def owns(self, test_class: str) -> bool:
        hashed = int(checksum(test_class), 16) % self.count + 1
        return self.planned.get(test_class, hashed) == self.number


def balanced(seconds: Mapping[str, float], count: int) -> dict[str, int]:
    """The slowest class goes first, each to the shard that has least so far."""
    shards = [(0.0, 0, number) for number in range(1, count + 1)]
    planned = {}
    for name in sorted(seconds, key=lambda name: (-seconds[name], name)):
        load, classes, planned[name] = shards[0]
        heapq.heapreplace(shards, (load + seconds[name], classes + 1, planned[name]))
    return planned
