"""What is known of a test task from earlier runs, and what a run adds to it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pyroaring import AbstractBitMap

WHOLE_TASK = ""
"""The inventory of what belongs to no test class."""


class Fact(NamedTuple):
    name: str
    value: str


class Pass(NamedTuple):
    """A test that passed, or was skipped by its framework, and its footprint."""

    footprint: AbstractBitMap
    root: str
    """The top-level class through which the build runs it."""
    needs: tuple[str, ...]
    """Tests that must run with it, because it uses what they leave behind."""
    micros: int
    stored: int = 0
    """When, in nanoseconds. It decides only which records are kept."""


class Debt(NamedTuple):
    """A test that must run whatever its footprints say, until it passes."""

    root: str
    needs: tuple[str, ...]
    reason: str


class Inventory(NamedTuple):
    """The tests that a class holds, for as long as the footprint of finding them is valid."""

    footprint: AbstractBitMap
    tests: tuple[str, ...]
    stored: int = 0


@dataclass
class History:
    """Footprints are sets of keys of `facts`. Lists have the latest first."""

    facts: dict[int, Fact] = field(default_factory=dict)
    passes: dict[str, list[Pass]] = field(default_factory=dict)
    debts: dict[str, Debt] = field(default_factory=dict)
    inventories: dict[str, list[Inventory]] = field(default_factory=dict)
    last_number: int = 0
    """The highest that a stored fact has, though no footprint may still hold it."""


class Reason(NamedTuple):
    code: str
    """`new`, `failed`, `state`, `needed`, `always`, `all`, or a fact's kind."""
    text: str

    @staticmethod
    def of_debt(debt: Debt) -> "Reason":
        code, _, text = debt.reason.partition(": ")
        return Reason(code, text)


@dataclass
class Selection:
    selected: dict[str, list[Reason]]
    """Known tests that must run. A test that nobody knows of runs too."""
    unaffected: set[str]
    settled: dict[str, tuple[str, ...]]
    """The test classes that need not be looked at, with their tests."""
    unexplored: set[str]
    """The classes that may hold new tests."""
    needs_jvm: bool
    elsewhere: set[str] = field(default_factory=set)
    """Known tests that must run, and that another shard runs."""
    classes_elsewhere: set[str] = field(default_factory=set)
    """The classes that are left to other shards altogether."""
