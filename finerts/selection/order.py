"""Which test classes may run first: those that failed, then the quick ones."""

from collections import defaultdict

from pyroaring import BitMap

from finerts.facts.names import everything_in
from finerts.facts.records import History, Selection


def early_classes(history: History, selection: Selection) -> list[str]:
    """A class keeps its place if it uses state that tests change, or needs another class."""
    stateful = BitMap(n for n, f in history.facts.items() if f.name.startswith(("state:", "busy:")))
    roots = {test: passes[0].root for test, passes in history.passes.items()}
    micros: dict[str, int] = defaultdict(int)
    failed, bound = set(), set()
    for test in selection.selected:
        debt, passes = history.debts.get(test), history.passes.get(test, [])
        latest = debt or (passes[0] if passes else None)
        if latest is None:
            continue
        root = latest.root
        micros[root] += passes[0].micros if passes else 0
        needs = (name for name in latest.needs if name != everything_in(root))
        if any(roots.get(name) != root for name in needs) or (
            passes and passes[0].footprint.intersect(stateful)
        ):
            bound.add(root)
        if debt:
            failed.add(root)
    return sorted(micros.keys() - bound, key=lambda root: (root not in failed, micros[root], root))
