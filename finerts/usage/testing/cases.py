"""Walks and rewrites the values in a case."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from finerts.facts.usage import STRING, Case, Statement, Value

_CAN_CHANGE = re.compile(
    r"\[|Ljava/(util/\w*(List|Set|Map)|io/\w*(Writer|OutputStream)|lang/StringB|nio/Byte)"
)


class Slot(NamedTuple):
    path: tuple[int, ...]
    value: Value
    kind: str
    is_receiver: bool


def _parts(value: Value) -> list[tuple[Value, str]]:
    if value[0] == "make":
        return list(zip(value[2], value[1].inputs, strict=True))
    if value[0] == "array":
        return [(each, value[1]) for each in value[2]]
    return [(value[1], STRING)] if value[0] == "file" else []


def _rebuilt(value: Value, change: Callable[[int, Value], Value]) -> Value:
    parts = tuple(change(n, part) for n, (part, _) in enumerate(_parts(value)))
    return ("file", *parts) if value[0] == "file" else (*value[:2], parts) if parts else value


def slots(case: Case) -> Iterator[Slot]:
    """Every value that could be another."""

    def below(value: Value, path: tuple[int, ...]) -> Iterator[Slot]:
        for n, (part, kind) in enumerate(_parts(value)):
            if part[0] != "ref":
                yield Slot(
                    (*path, n), part, kind, value[0] == "make" and value[1].has_receiver and not n
                )
                yield from below(part, (*path, n))

    return (slot for n, each in enumerate(case) for slot in below(each.value, (n,)))


def with_value(case: Case, path: tuple[int, ...], new: Value) -> Case:
    def put(value: Value, rest: tuple[int, ...]) -> Value:
        return (
            _rebuilt(value, lambda n, v: put(v, rest[1:]) if n == rest[0] else v) if rest else new
        )

    at = path[0]
    return *case[:at], case[at]._replace(value=put(case[at].value, path[1:])), *case[at + 1 :]


def flattened(case: Case) -> Case:
    """The library's objects, and arguments that a call can change, get statements of their own."""
    statements: list[Statement] = []
    moved: list[int] = []

    def hoisted(depth: int, _: int, value: Value) -> Value:
        if value[0] == "ref":
            return "ref", moved[value[1]]
        is_made = value[0] == "make" and value[1].how != "constant"
        of_library = is_made and not value[1].owner.startswith("java.")
        value = _rebuilt(value, partial(hoisted, 0 if of_library else depth + 1))
        can_change = value[0] == "array" or (is_made and _CAN_CHANGE.match(value[1].result))
        if of_library or (can_change and not depth):
            statements.append(Statement(value))
            return "ref", len(statements) - 1
        return value

    for value, times in case:
        statements.append(Statement(_rebuilt(value, partial(hoisted, 0)), times))
        moved.append(len(statements) - 1)
    return tuple(statements)


def references(value: Value) -> list[int]:
    """The statements that it uses."""
    return [value[1]] if value[0] == "ref" else [n for p, _ in _parts(value) for n in references(p)]


def without(case: Case, dropped: int) -> Case | None:
    """None if a later statement needs it. One that only hands its receiver on is not needed."""
    value = case[dropped].value
    hands_on = (
        value[0] == "make" and value[1].has_receiver and value[1].inputs[0] == value[1].result
    )
    instead = value[2][0] if hands_on else None
    if not instead and any(dropped in references(each.value) for each in case):
        return None

    def renumbered(_: int, part: Value) -> Value:
        if part[0] != "ref":
            return _rebuilt(part, renumbered)
        if part[1] < dropped:
            return part
        return instead if instead and part[1] == dropped else ("ref", part[1] - 1)

    later = (each._replace(value=_rebuilt(each.value, renumbered)) for each in case[dropped + 1 :])
    return *case[:dropped], *later


def size(case: Case) -> int:
    def weight(value: Value) -> int:
        own = len(str(value[1])) if value[0] == "string" or len(value[0]) == 1 else 0
        return 4 + own + sum(weight(part) for part, _ in _parts(value))

    return sum(weight(each.value) + len(str(each.times)) for each in case)
