"""Runs the same cases on both versions, confirms each difference, and shrinks it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from random import Random

from finerts.facts.usage import (
    FROM_CLIENT,
    SYNTHETIC,
    Break,
    Case,
    Member,
    Pattern,
    Seen,
    Value,
    member_of,
)
from finerts.usage.testing.cases import size, slots, with_value, without
from finerts.usage.testing.generation import thrown_in
from finerts.usage.testing.worker import HANGS, Worker

_REPEATS, _TRIED_PER_KIND, _KINDS_PER_MEMBER = 12, 3, 3
_SHRINKING_ROUNDS, _SMALLER_PER_ROUND, _PATIENT_MILLIS = 5, 80, 3000
Pair = tuple[Seen | None, Seen | None]


def difference(old: Seen | None, new: Seen | None) -> tuple[tuple[int, str], Value, Value] | None:
    """The first thing that a test written on the old version would find otherwise on the new."""
    if (
        old is None
        or new is None
        or any(what == HANGS or "java.lang.LinkageError" in what for what in old.values())
    ):
        return None
    was_thrown, is_thrown = thrown_in(old), thrown_in(new)
    for place, was in old.items():
        now = new.get(place)
        if is_thrown and (is_thrown[0] < place[0] or (place[1] and not was_thrown)):
            break
        if was[0] == "throws" and not place[1] and (not now or now[0] != "throws"):
            return place, was, now or ("object", "")
        if now and not _agrees(was, now):
            return place, was, now
    if is_thrown and (not was_thrown or is_thrown[0] < was_thrown[0]):
        return (is_thrown[0], ""), ("object", ""), is_thrown[1]
    return None


def _agrees(was: Value, now: Value) -> bool:
    """A more specific exception is still caught. An `object` is one that could not be read."""
    if was[0] == "throws" or now[0] in ("throws", "hangs"):
        return was[0] == now[0] and was[1] in now[1:]
    if was[0] == "object":
        return now[0] != "null" and (not was[1] or now[1:2] == was[1:2])
    return (
        was == now
        or (now[0] == "object" and was[0] in ("text", "texts"))
        or (was[0] == "items" and was[1] == now[-1])
    )


class Search:
    def __init__(self, old: Worker, new: Worker, used: set[Member]) -> None:
        """`used` are the members that clients call."""
        self._workers, self._used = (old, new), used

    def _both(
        self, cases: Sequence[Case], groups: Sequence[Hashable], millis: int = 700
    ) -> list[Pair]:
        with ThreadPoolExecutor() as pool:
            runs = pool.map(lambda worker: worker.run(cases, groups, (), millis), self._workers)
            return list(zip(*runs, strict=True))

    def _break(self, pattern: Pattern, case: Case, origin: str, pair: Pair) -> Break | None:
        if not (found := difference(*pair)):
            return None
        (at, how), was, now = found
        value = case[at].value
        member = member_of(how) if "," in how else value[1] if value[0] == "make" else None
        if member not in self._used and how == "after":
            member = pattern.steps[-1].member  # It changed its argument otherwise.
        if member is None or member not in self._used:
            return None
        thrown = thrown_in(pair[0] or {})
        return Break(
            member,
            pattern,
            case,
            (at, how),
            was,
            now,
            origin,
            thrown[1] if thrown and thrown[0] == at else None,
        )

    def breaks(self, tried: Sequence[tuple[Pattern, Case, str]]) -> list[Break]:
        pairs = self._both([case for _, case, _ in tried], [id(pattern) for pattern, _, _ in tried])
        by_kind: dict[object, list[Break]] = defaultdict(list)
        for each, pair in zip(tried, pairs, strict=True):
            if found := self._break(*each, pair):
                by_kind[_kind(found)].append(found)
        best = [sorted(its, key=_merit)[:_TRIED_PER_KIND] for its in by_kind.values()]
        by_member: dict[Member, dict[object, Break]] = defaultdict(dict)
        for found in sorted(self._confirmed([each for its in best for each in its]), key=_merit):
            by_member[found.member].setdefault(_kind(found), found)
        chosen = [
            each for its in by_member.values() for each in islice(its.values(), _KINDS_PER_MEMBER)
        ]
        shrunk = self._shrunk(chosen)
        steady = set(
            map(id, self._confirmed([a for a, b in zip(shrunk, chosen, strict=True) if a is not b]))
        )
        final = [a if id(a) in steady else b for a, b in zip(shrunk, chosen, strict=True)]
        return sorted(final, key=lambda each: (each.member.shown, _merit(each)))

    def _confirmed(self, breaks: list[Break]) -> list[Break]:
        """Each version must show its own result every time, in new JVMs and in two orders."""
        kept = set(range(len(breaks)))
        for seed in (1, 2):
            order = sorted(kept) * (_REPEATS // 2)
            Random(seed).shuffle(order)
            pairs = (
                self._both([breaks[n].case for n in order], order, _PATIENT_MILLIS) if order else []
            )
            shown = defaultdict(set)
            for n, (old, new) in zip(order, pairs, strict=True):
                if old is not None and new is not None:
                    shown[n].add(_at(breaks[n], old, new))
            kept = {n for n in kept if shown[n] == {(breaks[n].old, breaks[n].new)}}
        return [breaks[n] for n in sorted(kept)]

    def _shrunk(self, breaks: list[Break]) -> list[Break]:
        """A client's own input says more than a smaller one, so it stays."""
        breaks, active = list(breaks), {n for n, each in enumerate(breaks) if each.new != HANGS}
        for _ in range(_SHRINKING_ROUNDS):
            tried = [
                (n, case)
                for n in sorted(active)
                for case in islice(
                    _smaller(breaks[n].case, breaks[n].origin != FROM_CLIENT), _SMALLER_PER_ROUND
                )
            ]
            pairs = self._both([case for _, case in tried], [n for n, _ in tried]) if tried else []
            active = set()
            for (n, case), pair in zip(tried, pairs, strict=True):
                known = breaks[n]
                found = self._break(known.pattern, case, known.origin, pair)
                if found and _kind(found) == _kind(known) and size(case) < size(known.case):
                    breaks[n] = found
                    active.add(n)
        return breaks


def _at(found: Break, old: Seen, new: Seen) -> tuple[Value, Value] | None:
    again = difference(old, new)
    return again[1:] if again and again[0] == found.place else None


def _kind(found: Break) -> object:
    def kind(what: Value) -> object:
        return what[:2] if what[0] == "throws" else what[0] if what[0] in ("null", "hangs") else ""

    return found.member, kind(found.old), kind(found.new)


def _merit(found: Break) -> tuple[bool, bool, int]:
    return found.origin != FROM_CLIENT, found.origin == SYNTHETIC, size(found.case)


def _smaller(case: Case, literals_too: bool) -> Iterator[Case]:
    yield from (case[:end] for end in range(1, len(case)))
    yield from filter(None, (without(case, n) for n in range(len(case) - 1)))
    for n, statement in enumerate(case):
        for times in {1, statement.times // 2} - {statement.times, 0}:
            yield (*case[:n], statement._replace(times=times), *case[n + 1 :])
    for slot in slots(case) if literals_too else ():
        yield from (with_value(case, slot.path, value) for value in _simpler(slot.value))
    for n, statement in enumerate(case if literals_too else ()):
        yield from (with_value(case, (n,), value) for value in _simpler(statement.value))


def _simpler(value: Value) -> Iterator[Value]:
    if value[0] in ("string", "array"):
        whole = value[-1]
        parts = [whole[:0], whole[: len(whole) // 2], whole[len(whole) // 2 :]]
        width = max(1, len(whole) // 8)
        parts += [whole[:n] + whole[n + width :] for n in range(0, len(whole), width)]
        parts += [whole[n : n + 1] for n in range(min(len(whole), 8))]
        yield from ((*value[:-1], part) for part in dict.fromkeys(parts) if part != whole)
    elif value[0] in ("I", "J") and abs(value[1]) > 9:
        yield from ((value[0], number) for number in (0, 1, -1, value[1] // 10))
