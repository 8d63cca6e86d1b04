"""The promise: a test is left out only if it has passed before and nothing it used has changed."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable

from pyroaring import BitMap

from finerts.facts.names import describe, everything_in, split_fact
from finerts.facts.records import WHOLE_TASK, History, Reason, Selection
from finerts.selection.shards import Shard

NEW = Reason("new", "it has not passed before")


def select(
    history: History,
    stale: BitMap,
    test_classes: Iterable[str],
    forced: Callable[[str], Reason | None],
    shard: Shard | None = None,
    here: Container[str] = (),
) -> Selection:
    """`test_classes` are the top-level classes in which the build may look for tests.

    The tests in `here` are not left to another shard.
    """
    selected: dict[str, list[Reason]] = {}
    roots = {test: passes[0].root for test, passes in history.passes.items()}
    roots |= {test: debt.root for test, debt in history.debts.items()}
    explain = _Explainer(history, stale)
    for test in roots:
        if debt := history.debts.get(test):
            selected[test] = [Reason.of_debt(debt)]
        elif all(each.footprint.intersect(stale) for each in history.passes[test]):
            selected[test] = explain(test)
        elif reason := forced(test):
            selected[test] = [reason]

    inventories = {
        root: next((i.tests for i in found if not i.footprint.intersect(stale)), None)
        for root in (WHOLE_TASK, *test_classes)
        for found in [history.inventories.get(root, [])]
    }
    for root, tests in inventories.items():
        for test in tests or ():
            if test not in roots:
                roots[test], selected[test] = root, [NEW]
    # A test that is gone, or that the user's filter hides, is not selected and needs no other.
    listed = {root: set(tests) for root, tests in inventories.items() if tests is not None}
    for test, root in list(roots.items()):
        if root not in inventories or (root in listed and test not in listed[root]):
            del roots[test]
            selected.pop(test, None)
    foreign = {root for root in inventories if not shard.owns(root)} if shard else set()
    elsewhere = {test for test in selected if roots[test] in foreign and test not in here}
    selected = {test: reasons for test, reasons in selected.items() if test not in elsewhere}
    _add_needed(history, selected, roots)
    foreign -= {roots[test] for test in selected}

    unexplored = {root for root, tests in inventories.items() if tests is None}
    unexplored -= foreign - {WHOLE_TASK}
    busy = unexplored | {roots[test] for test in selected}
    settled = {root: tests or () for root, tests in inventories.items() if root not in busy}
    return Selection(
        selected=selected,
        unaffected=roots.keys() - selected.keys() - elsewhere,
        settled={} if WHOLE_TASK in busy else settled,
        unexplored=unexplored,
        needs_jvm=bool(busy),
        elsewhere=elsewhere - selected.keys(),
        classes_elsewhere=foreign,
    )


def _add_needed(history: History, selected: dict[str, list[Reason]], roots: dict[str, str]) -> None:
    groups = defaultdict(list)
    for test, root in roots.items():
        groups[everything_in(root)].append(test)
    waiting = list(selected)
    for test in waiting:
        debt = history.debts.get(test)
        needs = {name for each in history.passes.get(test, ()) for name in each.needs}
        for name in sorted(needs.union(debt.needs if debt else ())):
            for other in groups.pop(name, [name]):
                if other in roots and other not in selected:
                    selected[other] = [Reason("needed", f"`{test}` may depend on it")]
                    waiting.append(other)


class _Explainer:
    """The facts that differ, in the footprint that comes closest."""

    def __init__(self, history: History, stale: BitMap) -> None:
        self._history, self._stale = history, stale
        self._reasons: dict[int, Reason] = {}

    def __call__(self, test: str) -> list[Reason]:
        passes = self._history.passes[test]
        differing = min((self._stale & each.footprint for each in passes), key=len)
        return list(dict.fromkeys(map(self._reason, differing)))

    def _reason(self, number: int) -> Reason:
        if number not in self._reasons:
            name = self._history.facts[number].name
            self._reasons[number] = Reason(split_fact(name)[0], describe(name))
        return self._reasons[number]
