"""Fills a pattern's holes: with clients' literals, the library's constants and edge values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

from finerts.facts import usage as origins
from finerts.facts.hashing import checksum
from finerts.facts.usage import NULL, OBJECT, Case, Example, Member, Pattern, Statement, Value
from finerts.usage.api import Api
from finerts.usage.testing.cases import flattened, slots, with_value
from finerts.usage.testing.mutation import Constants, mutated
from finerts.usage.testing.templates import BOXES, EDGES, FUNCTIONS, ORDINARY, TEMPLATES

_DEEPEST, _MOST_MAKERS, _MOST_LITERALS = 4, 8, 30
_FEW_TIMES, _MANY_TIMES = (1, 1, 2, 3, 5), 2500


class Inputs:
    def __init__(self, api: Api, patterns: Sequence[Pattern]) -> None:
        self._api = api
        self._literals: dict[tuple[Member, int], list[Value]] = defaultdict(list)
        self._mined: dict[str, list[Member]] = defaultdict(list)
        for pattern in patterns:
            for example in pattern.examples:
                for hole, value in zip(pattern.holes, example, strict=True):
                    known = self._literals[hole]
                    if (
                        value
                        and value not in (NULL, *known)
                        and len(known) < _MOST_LITERALS
                        and self._is_usable(value)
                    ):
                        known.append(value)
        for member in dict.fromkeys(step.member for each in patterns for step in each.steps):
            for kind in api.supertypes(member.result) if api.can_call(member) else ():
                self._mined[kind].append(member)
        self._makers = cache(self._find_makers)

    def _is_usable(self, value: Value) -> bool:
        """A client may name its own classes, or what another version had."""
        if value[0] == "make":
            return self._api.can_call(value[1]) and all(map(self._is_usable, value[2]))
        if value[0] in ("array", "class"):
            items = value[2] if value[0] == "array" else ()
            return self._api.is_nameable(value[1]) and all(map(self._is_usable, items))
        return True

    def _find_makers(self, kind: str, depth: int) -> list[Member]:
        """Those that clients use come first. What they need must be within reach too."""
        found: list[Member] = []
        for member in (
            (*self._mined.get(kind, ()), *self._api.makers.get(kind, ())) if depth else ()
        ):
            if len(found) < _MOST_MAKERS and member not in found and self._api.can_call(member):
                inputs = (each for each in member.inputs if each != kind or member.has_receiver)
                if kind not in member.inputs and all(
                    self._can_fill(each, depth - 1) for each in inputs
                ):
                    found.append(member)
        return found

    def _can_fill(self, kind: str, depth: int) -> bool:
        plain = kind[0] == "[" or any(
            kind in each for each in (ORDINARY, BOXES, TEMPLATES, FUNCTIONS)
        )
        return plain or bool(self._makers(kind, depth) or self._api.sole_method(kind))

    def can_receive(self, pattern: Pattern) -> bool:
        receivers = (member for member, place in pattern.holes if member.has_receiver and not place)
        return all(self._can_fill(member.inputs[0], _DEEPEST) for member in receivers)

    def fill(self, value: Value, choose: Random, depth: int = _DEEPEST, like: str = "") -> Value:
        """`like` is the type to take for `Object`, so that keys and items go together."""
        if value[0] == "any":
            new, is_like = self._new(value[1], choose, depth, like), value[1] in (OBJECT, like)
            return self.fill(
                new,
                choose,
                (_DEEPEST if value[1] == OBJECT and like else depth) - 1,
                "" if is_like else like,
            )
        if value[0] == "make":
            inputs = (
                self._or_literal((value[1], n), each, choose, depth)
                for n, each in enumerate(value[2])
            )
            return "make", value[1], tuple(self.fill(each, choose, depth, like) for each in inputs)
        if value[0] == "array":
            return (
                "array",
                value[1],
                tuple(self.fill(each, choose, depth, like) for each in value[2]),
            )
        if value[0] in ("file", "lambda") and value[-1]:
            return *value[:-1], self.fill(value[-1], choose, depth, like)
        return value

    def _or_literal(
        self, hole: tuple[Member, int], value: Value, choose: Random, depth: int
    ) -> Value:
        known = self._literals.get(hole) if value[0] == "any" and depth > 0 else None
        return choose.choice(known) if known and choose.random() < 0.6 else value

    def _new(self, kind: str, choose: Random, depth: int, like: str) -> Value:
        if kind == OBJECT and like:
            kind, depth = like, _DEEPEST
        kind = BOXES.get(kind, kind)
        if known := ORDINARY.get(kind) or TEMPLATES.get(kind):
            return known[min(choose.randrange(len(known)), choose.randrange(len(known)))]
        if kind[0] == "[":
            items = choose.choice((2, 2, 3, 1, 0)) * self._can_fill(kind[1:], max(depth - 1, 0))
            return "array", kind[1:], (("any", kind[1:]),) * items
        types = FUNCTIONS.get(kind) or self._api.sole_method(kind)
        makers = self._makers(kind, max(depth, 0))
        if types and (not makers or choose.random() < 0.5):
            echoes = len(types) > 1 and types[0] == types[-1]
            result = None if echoes else ("void",) if types[-1] == "V" else ("any", types[-1])
            return "lambda", kind, len(types) - 1, result
        if not makers:
            return NULL
        member = makers[min(choose.randrange(len(makers)), choose.randrange(len(makers)))]
        return "make", member, tuple(("any", each) for each in member.inputs)

    def case(self, pattern: Pattern, example: Example | None, choose: Random) -> Case:
        given, like = iter(example or ()), choose.choice(("", "I", *[origins.STRING] * 3))
        narrowed = [
            kind
            for step in pattern.steps
            for link, kind in zip(step.links, step.member.inputs, strict=True)
            if link is not None and pattern.steps[link].member.result == OBJECT != kind
        ]
        like = choose.choice(narrowed) if narrowed and choose.random() < 0.8 else like
        statements = []
        for member, links, loops in pattern.steps:
            inputs = []
            for link, kind in zip(links, member.inputs, strict=True):
                known = next(given, None) if link is None else ("ref", link)
                inputs.append(known if known and self._is_usable(known) else ("any", kind))
            value = self.fill(("make", member, tuple(inputs)), choose, like=like)
            statements.append(Statement(value, choose.choice(_FEW_TIMES) if loops else 1))
        return tuple(statements)

    def cases(
        self, pattern: Pattern, constants: Constants, count: int
    ) -> Iterator[tuple[Case, str]]:
        """Each with where its inputs are from. The same pattern always gives the same cases."""
        choose = Random(checksum(repr(pattern.steps)))
        own = [self.case(pattern, each, choose) for each in pattern.examples]
        fresh = [self.case(pattern, None, choose) for _ in range(max(6, count // 10))]
        found = {flattened(case): origins.FROM_CLIENT for case in own}
        for case in map(flattened, fresh):
            found.setdefault(case, origins.SYNTHETIC)
        for _ in range(2 * count):
            if len(found) >= count:
                break
            case = choose.choice(own if own and choose.random() < 0.7 else fresh)
            changed, origin = self._changed(pattern, case, constants, choose)
            found.setdefault(flattened(changed), origin)
        return iter(found.items())

    def _changed(
        self, pattern: Pattern, case: Case, constants: Constants, choose: Random
    ) -> tuple[Case, str]:
        is_constant = True
        for _ in range(choose.choice((1, 1, 1, 2, 2, 3))):
            if not (places := list(slots(case))):
                break
            leaves = [each for each in places if each.value[0] not in ("make", "array")]
            slot = choose.choice(leaves if leaves and choose.random() < 0.75 else places)
            value, luck = mutated(slot.value, constants, choose), choose.random()
            if luck < 0.06 and len(slot.kind) > 1 and not slot.is_receiver:
                value = NULL
            elif luck < 0.15 or not value:
                value = self.fill(("any", slot.kind), choose)
                value = choose.choice(EDGES[value[0]]) if value[0] in EDGES else value
            is_constant &= value in constants.values
            case = with_value(case, slot.path, value)
        times = [choose.choice((*_FEW_TIMES, _MANY_TIMES)) if s.loops else 1 for s in pattern.steps]
        case = tuple(map(Statement, (each.value for each in case), times))
        return case, origins.FROM_LIBRARY if is_constant else origins.SYNTHETIC
