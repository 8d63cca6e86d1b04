"""Which facts no longer hold. Of the facts about code, only those near a change are looked at."""

from collections.abc import Callable
from dataclasses import dataclass

from pyroaring import BitMap

from finerts.facts.classes import top_level
from finerts.facts.names import USED
from finerts.facts.records import History

_OF_ONE_CLASS = ("method:", "field:", "shape:", "header:", "view:")
"""These follow from the classes of one source file."""
_OF_DECLARATIONS = ("link:", "overrides:", "test:", "fixture:", "discovery:", "suite")
"""These also follow from what other classes declare, but not from their code."""
_OF_CODE = (*_OF_ONE_CLASS, *_OF_DECLARATIONS)
_NOTES = ("state:", "left:", "busy:", USED)


@dataclass(frozen=True)
class Earlier:
    """The facts that were stale at an earlier look, and the classes that have changed since."""

    stale: BitMap
    classes: set[str]
    declarations_changed: bool


def is_outside(name: str) -> bool:
    """Whether a fact can change while all classes stay as they are."""
    return not name.startswith((*_OF_CODE, *_NOTES))


def stale_facts(
    history: History, value_of: Callable[[str], str], earlier: Earlier | None = None
) -> BitMap:
    facts = history.facts
    numbers = list(facts) if earlier is None else _in_doubt(history, earlier)
    stale = BitMap([n for n in numbers if value_of(facts[n].name) != facts[n].value])
    return stale if earlier is None else stale | (earlier.stale - BitMap(numbers)) & BitMap(facts)


def _in_doubt(history: History, earlier: Earlier) -> list[int]:
    changed = {top_level(name) for name in earlier.classes}
    safe = (*_NOTES, *(_OF_ONE_CLASS if earlier.declarations_changed else _OF_CODE))
    return [
        number
        for number, (name, _) in history.facts.items()
        if not name.startswith(safe) or (changed and _is_about(name, changed))
    ]


def _is_about(name: str, top_level_classes: set[str]) -> bool:
    owner = name[name.index(":") + 1 :].partition("#")[0]
    return owner in top_level_classes or (
        "$" in owner and top_level(owner.partition("${")[0]) in top_level_classes
    )
