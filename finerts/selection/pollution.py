"""When a test newly leaves state behind, the left-out tests that read it must run after it."""

from collections.abc import Callable

from pyroaring import BitMap

from finerts.facts.records import Debt, Fact, History
from finerts.selection.lessons import Leftover
from finerts.selection.sharing import union


def exposed_tests(
    leftovers: list[Leftover], history: History, left_out: set[str], value_of: Callable[[str], str]
) -> dict[str, Debt]:
    if not leftovers or not left_out:
        return {}
    numbers = {fact: number for number, fact in history.facts.items()}

    def number(name: str) -> int:
        return numbers.get(Fact(name, value_of(name)), 0)

    debts: dict[str, Debt] = {}
    for leftover in leftovers:
        kind, _, subject = leftover.state.partition(" ")
        if _is_known(leftover, history, number):
            continue
        read = BitMap(
            [number(f"{kind}:{subject}"), number(f"{kind}:*") if kind == "property" else 0]
        )
        reason = f"state: `{leftover.test}` now leaves the {kind} `{subject}` changed"
        for test in left_out & history.passes.keys():
            passes = history.passes[test]
            if kind == "default" or any(each.footprint.intersect(read) for each in passes):
                needs = {leftover.test, *(debts[test].needs if test in debts else ())}
                debts[test] = Debt(passes[0].root, tuple(sorted(needs)), reason)
    return debts


def _is_known(leftover: Leftover, history: History, number: Callable[[str], int]) -> bool:
    if number(f"busy:{leftover.state}"):
        return True
    before = union(each.footprint for each in history.passes.get(leftover.test, ()))
    if leftover.state.startswith("default "):
        return leftover.value.endswith("=0") or number(leftover.value) in before
    if number(leftover.value) or (not leftover.accessors and number(f"state:{leftover.state}")):
        return True  # A library may set it anew each time: a process id, say.
    # A test that runs first fills a cache that another one filled before. That is not new.
    return all(number(name) in before for name in (f"state:{leftover.state}", *leftover.accessors))
