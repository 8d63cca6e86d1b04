"""Builds a usage graph for each method of a client that calls the library."""

import contextlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from finerts.bytecode.flow import ClassFlow, MethodFlow
from finerts.facts.classes import package_of
from finerts.facts.names import readable
from finerts.facts.references import NAMING_LINE, parse_references
from finerts.facts.usage import NULL, Call, Member, UsageGraph, Value, descriptor_of, types_in
from finerts.usage.mining.literals import array_of, made_by_jdk, typed

_INSTRUCTION = re.compile(r"(INVOKE(?!DYN)\w+|GET\w+|PUT\w+) ([\w/$]+)\.([\w$<>]+) (?:: )?(\S+)")
_HOW = {"INVOKESTATIC": "static", "GETSTATIC": "constant", "GETFIELD": "field"}
_DEEPEST_HELPER, _MOST_CALLS, _MOST_OF_A_HELPER, _DEEPEST_VALUE, _MOST_CHOICES = 2, 120, 16, 6, 3


class ClientCode:
    """`classes` are those of a client that name the library."""

    def __init__(self, classes: Mapping[str, bytes], packages: Collection[str]) -> None:
        self.packages, self.classes = packages, dict[str, ClassFlow]()
        for name, data in classes.items():
            with contextlib.suppress(ValueError):
                self.classes[name] = ClassFlow(data)
        paths = "|".join(re.escape(each.replace(".", "/")) for each in packages)
        calling = re.compile(rf"(?:INVOKE\w+|GET\w+) (?:{paths})/[\w$]+\.")
        self.methods = {
            (name, key): method
            for name, flow in self.classes.items()
            for key, method in flow.methods.items()
        }
        self.calling = {place for place, each in self.methods.items() if calling.search(each.text)}

    def graphs(self) -> list[UsageGraph]:
        helpers = {f"{c.replace('.', '/')}.{key.replace('(', ' (')}" for c, key in self.calling}
        found = []
        for (name, key), method in self.methods.items():
            called = re.findall(r"INVOKE\w+ (\S+ \S+)", method.text)
            if (name, key) in self.calling or not helpers.isdisjoint(called):
                calls = _Builder(self, method).calls()
                found += [UsageGraph(readable("method", f"{name}#{key}"), calls)] * bool(calls)
        return found

    def references(self) -> dict[tuple[str, str, str], str]:
        """What it names in the library, each with one place."""
        found: dict[tuple[str, str, str], str] = {}
        for name, flow in self.classes.items():
            found |= {("TYPE", each.replace("/", "."), ""): name for each in flow.supertypes}
            for key, method in flow.methods.items():
                named = parse_references("\n".join(NAMING_LINE.findall(method.text)))
                found |= dict.fromkeys(named, f"{name}#{key}")
        return {
            each: readable("method", place)
            for each, place in found.items()
            if package_of(each[1]) in self.packages
        }


@dataclass(eq=False)
class _Frame:
    """A method, as it is entered from one place."""

    method: MethodFlow
    path: tuple[tuple["_Frame", int], ...] = ()
    """The calls through which it is entered."""
    is_initialiser: bool = False
    arguments: dict[int, list[Value]] = field(default_factory=dict)
    """By slot."""
    made: dict[int, list[Value]] = field(default_factory=dict)

    @cached_property
    def stores(self) -> dict[int, list[int]]:
        """For each array that it makes, the instructions that fill it."""
        found: dict[int, list[int]] = {}
        for at, line in enumerate(self.method.code):
            for array in self.method.operands(at, 3)[0] if line[1:] == "ASTORE" else ():
                found.setdefault(array, []).append(at)
        return found


def _parse(line: str) -> tuple[str, Member] | None:
    if not (found := _INSTRUCTION.match(line)):
        return None
    opcode, owner, name, descriptor = found.groups()
    how = "new" if name == "<init>" else _HOW.get(opcode, "call")
    return opcode, Member(how, owner.replace("/", "."), name, descriptor)


class _Builder:
    def __init__(self, client: ClientCode, method: MethodFlow) -> None:
        self._client, self._root = client, _Frame(method)
        self._calls: list[tuple[_Frame, int, Member, tuple[tuple[Value, ...], ...]]] = []
        self._initialisers: dict[MethodFlow, _Frame] = {}

    def calls(self) -> tuple[Call, ...]:
        self._walk(self._root, _MOST_CALLS)
        places = [(*frame.path, (frame, at)) for frame, at, _, _ in self._calls]
        return tuple(
            Call(
                member,
                inputs,
                sum(1 << n for n, other in enumerate(places[:number]) if _precedes(other, place)),
                frame.method.is_in_loop(at),
                0 if place[0][0].is_initialiser else self._root.method.line_of(place[0][1]),
            )
            for number, ((frame, at, member, inputs), place) in enumerate(
                zip(self._calls, places, strict=True)
            )
        )

    def _walk(self, frame: _Frame, most: int) -> None:
        most = min(_MOST_CALLS, len(self._calls) + most)
        for at, line in enumerate(frame.method.code):
            if (
                len(self._calls) < most
                and line.startswith(("INVOKE", "GET"))
                and (found := _parse(line))
            ):
                member = found[1]
                is_helper = (member.owner, member.key) in self._client.calling
                if is_helper or (
                    package_of(member.owner) in self._client.packages and line[0] == "I"
                ):
                    self._made(frame, at, 0)

    def _inputs(
        self, frame: _Frame, at: int, types: tuple[str, ...], depth: int
    ) -> list[list[Value]]:
        operands = zip(frame.method.operands(at, len(types)), types, strict=True)
        return [
            [
                typed(v, kind)
                for n in makers[-_MOST_CHOICES:]
                for v in self._made(frame, n, depth + 1)
            ]
            for makers, kind in operands
        ]

    def _made(self, frame: _Frame, at: int, depth: int) -> list[Value]:
        """What an instruction, or a parameter, can stand for."""
        if at < 0:
            return frame.arguments.get(-1 - at, [])
        if at not in frame.made and depth < _DEEPEST_VALUE:
            frame.made[at] = []  # In a loop, a value can depend on itself.
            frame.made[at] = self._evaluate(frame, at, depth)[:_MOST_CHOICES]
        return frame.made.get(at, [])

    def _evaluate(self, frame: _Frame, at: int, depth: int) -> list[Value]:
        line = frame.method.code[at]
        if constant := frame.method.constant(at):
            return [constant]
        if "NEWARRAY " in line[:10]:
            stores = frame.stores.get(at, [])[:_MOST_OF_A_HELPER]
            items = [self._inputs(frame, store, ("",), depth)[0] for store in stores]
            return array_of(line, self._inputs(frame, at, ("I",), depth)[0], items)
        if not (found := _parse(line)):
            return []
        opcode, member = found
        if (
            opcode == "INVOKESPECIAL"
            and member.owner not in self._client.classes
            and not frame.method.is_new(at)
        ):
            return []
        if package_of(member.owner) in self._client.packages:
            inputs = tuple(map(tuple, self._inputs(frame, at, member.inputs, depth)))
            self._calls.append((frame, at, member, inputs))
            return [("ref", len(self._calls) - 1)]
        if member.owner not in self._client.classes:
            return made_by_jdk(member, lambda: self._inputs(frame, at, member.inputs, depth))
        if opcode.startswith("GET"):
            return self._field(member, depth)
        return self._helper(frame, at, member, depth)

    def _helper(self, frame: _Frame, at: int, member: Member, depth: int) -> list[Value]:
        method = self._client.methods.get((member.owner, member.key))
        if not method or len(frame.path) >= _DEEPEST_HELPER or member.how == "new":
            return []
        inner, slot = _Frame(method, (*frame.path, (frame, at))), 0
        for kind, values in zip(
            member.inputs, self._inputs(frame, at, member.inputs, depth), strict=True
        ):
            inner.arguments[slot] = values
            slot += 2 if kind in ("J", "D") else 1
        self._walk(inner, _MOST_OF_A_HELPER)
        returns = (n for n, line in enumerate(method.code) if line[1:] == "RETURN")
        result = types_in(member.descriptor)[-1:]
        return [value for n in returns for value in self._inputs(inner, n, result, depth)[0]]

    def _field(self, member: Member, depth: int) -> list[Value]:
        """What the class's initialiser or a constructor puts there."""
        store = f" {descriptor_of(member.owner)[1:-1]}.{member.name} :"
        for key, method in self._client.classes[member.owner].methods.items():
            if key.startswith("<") and store in method.text and method is not self._root.method:
                frame = self._initialisers.setdefault(method, _Frame(method, is_initialiser=True))
            elif method is self._root.method and store in method.text:
                frame = self._root
            else:
                continue
            for at, line in enumerate(method.code):
                if line.startswith("PUT") and store in line:
                    values = self._inputs(frame, at, (member.descriptor,), depth - 1)[0]
                    return [each for each in values if each != NULL]  # It is set later.
        return []


def _precedes(
    first: tuple[tuple[_Frame, int], ...], second: tuple[tuple[_Frame, int], ...]
) -> bool:
    for (frame, at), (other, later) in zip(first, second, strict=False):
        if frame is not other:
            return frame.is_initialiser or other.is_initialiser
        if at != later:
            return bool(frame.method.reaches[at] >> later & 1)
    return True
