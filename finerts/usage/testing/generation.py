"""Chooses, for each pattern, a few cases whose results are the same in any run."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random

from finerts.facts.usage import SYNTHETIC, Case, Pattern, Seen, UsageTest, Value
from finerts.usage.testing.cases import references, size
from finerts.usage.testing.worker import ELSEWHERE, HANGS, Worker

CANDIDATES = 30
_TESTS_PER_PATTERN, _REPEATS, _LONGEST_LITERAL = 3, 5, 400
_ACCIDENTS = ("java.lang.ClassCastException", "java.lang.ArrayStoreException")


def generate(
    patterns: Sequence[Pattern],
    cases_of: Callable[[Pattern], Iterable[tuple[Case, str]]],
    worker: Worker,
) -> list[UsageTest]:
    tried = [(n, *each) for n, pattern in enumerate(patterns) for each in cases_of(pattern)]
    halves = [[each for each in tried if each[0] % 2 == side] for side in (0, 1)]
    with ThreadPoolExecutor() as pool:
        results = pool.map(lambda its: worker.run([e[1] for e in its], [e[0] for e in its]), halves)
        by_pattern: dict[int, list[tuple[Case, str, Seen]]] = {}
        for half, its in zip(halves, results, strict=True):
            for (n, case, origin), seen in zip(half, its, strict=True):
                if seen is not None and _is_fit(case, seen):
                    by_pattern.setdefault(n, []).append((case, origin, seen))
        chosen = [
            UsageTest(patterns[n], *e)
            for n, its in sorted(by_pattern.items())
            for e in _varied(its)
        ]
        again = list(pool.map(lambda options: _again(worker, chosen, options), ([], ELSEWHERE)))
    masked = (_masked(test, [*again[0][n], *again[1][n]]) for n, test in enumerate(chosen))
    return list(filter(None, masked))


def thrown_in(seen: Seen) -> tuple[int, Value] | None:
    ends = ((at, w) for (at, how), w in seen.items() if not how and w[0] in ("throws", "hangs"))
    return next(ends, None)


def _is_fit(case: Case, seen: Seen) -> bool:
    """It gets to its last call, and is short enough to read."""
    at, thrown = thrown_in(seen) or (len(case) - 1, ("", ""))
    if (
        at < len(case) - 1
        or thrown == HANGS
        or thrown[1] in _ACCIDENTS
        or "java.lang.LinkageError" in thrown
    ):
        return False
    return size(case) < _LONGEST_LITERAL and all(each.times < 10 for each in case)


def _varied(found: list[tuple[Case, str, Seen]]) -> list[tuple[Case, Seen]]:
    """Cases that end in different ways. Those that complete, on clients' literals, come first."""
    kinds: dict[object, tuple[Case, Seen]] = {}
    for case, _, seen in sorted(found, key=lambda e: (bool(thrown_in(e[2])), e[1] == SYNTHETIC)):
        last = seen.get((len(case) - 1, "")) or seen.get((len(case) - 1, "after"), ("",))
        kinds.setdefault(
            last[:2] if last[0] in ("throws", "Z") else (last[0], last[-1:] in (("",), ((),))),
            (case, seen),
        )
    return list(kinds.values())[:_TESTS_PER_PATTERN]


def _again(worker: Worker, tests: list[UsageTest], options: list[str]) -> list[list[Seen | None]]:
    order = list(range(len(tests))) * _REPEATS
    Random(len(options)).shuffle(order)
    found: list[list[Seen | None]] = [[] for _ in tests]
    for n, seen in zip(
        order, worker.run([tests[n].case for n in order], order, options), strict=True
    ):
        found[n].append(seen)
    return found


def _masked(test: UsageTest, others: list[Seen | None]) -> UsageTest | None:
    """A class may trip the guard as it starts up, so one run in each JVM may be void."""
    runs = [each for each in others if each is not None]
    if len(runs) < len(others) - 2 or any(thrown_in(each) != thrown_in(test.seen) for each in runs):
        return None
    steady = {
        place: what
        for place, what in test.seen.items()
        if all(each.get(place) == what for each in runs)
        and len(repr(what)) < _LONGEST_LITERAL
        and not _tells_the_time(what, test.case)
        and not _is_input(test, *place)
        and place[1] != str(test.pattern.steps[-1].member)
    }
    is_void = test.pattern.steps[-1].member.result == "V"
    steady = {
        place: what
        for place, what in steady.items()
        if not (is_void and place == (len(test.case) - 1, "") and what[0] == "null")
    }
    return test._replace(seen=steady) if steady or is_void else None


def _is_input(test: UsageTest, at: int, how: str) -> bool:
    """Of what was made only to fill a hole, just what the pattern does to it is checked."""
    value = test.case[at].value
    is_step = value[0] == "make" and any(value[1] == step.member for step in test.pattern.steps)
    is_argument = any(
        at in references(each.value) for each in test.case[-len(test.pattern.steps) :]
    )
    return not is_step and not (how and is_argument)


def _tells_the_time(what: Value, case: Case) -> bool:
    """Two runs a second apart agree on today's date."""
    now = time.time()
    numbers = set(re.findall(r"\d{4,}", repr(what))).difference(re.findall(r"\d{4,}", repr(case)))
    return any(n.startswith((time.strftime("%Y"), str(int(now))[:4])) for n in numbers)
