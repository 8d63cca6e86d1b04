"""Which changes are likeliest to have broken a test."""

from collections import Counter
from collections.abc import Collection, Mapping


def ranked(
    changes: Mapping[str, Collection[str]], failing: Collection[str]
) -> dict[str, tuple[str, ...]]:
    """Given the changes that each test met, those of each failing test.

    A change comes early if many failing tests and few passing ones met it (Ochiai's measure).
    """
    met = Counter(change for its in changes.values() for change in its)
    broke = Counter(change for test in failing for change in changes.get(test, ()))

    def place(change: str) -> tuple[bool, float, str]:
        return "(" not in change, -(broke[change] ** 2) / met[change], change

    return {test: tuple(sorted(changes.get(test, ()), key=place)) for test in failing}
