"""Values as Java expressions. Generic types are written raw, as the bytecode has them."""

import re
from collections.abc import Sequence

from finerts.facts.usage import OBJECT, STRING, Member, Value, class_in, descriptor_of
from finerts.usage.api import Api
from finerts.usage.testing.templates import BOXES

PRIMITIVES = dict(
    zip(
        "ZBCSIJFDV",
        ["boolean", "byte", "char", "short", "int", "long", "float", "double", "void"],
        strict=True,
    )
)
_BOX_OF = {letter: box for box, letter in BOXES.items()}
_ESCAPES = dict(zip("\n\r\t\\", ("\\n", "\\r", "\\t", "\\\\"), strict=True))
_SPECIAL = {"NaN": "NaN", "Infinity": "POSITIVE_INFINITY", "-Infinity": "NEGATIVE_INFINITY"}
_RUN = re.compile(r"(.{1,4}?)\1{19,}", re.DOTALL)
_CONTAINERS = {"list": "List", "items": "List", "set": "Set", "map": "Map"}


def quoted(text: str, quote: str = '"') -> str:
    """javac reads a `\\u` escape before anything else, so it cannot stand for a line break."""
    units = text.encode("utf-16-be", "surrogatepass").hex()
    characters = (chr(int(units[n : n + 4], 16)) for n in range(0, len(units), 4))
    escapes = _ESCAPES | {quote: f"\\{quote}"}
    shown = (escapes.get(c) or (c if " " <= c <= "~" else f"\\u{ord(c):04x}") for c in characters)
    return quote + "".join(shown) + quote


class Java:
    """For one source file, whose imports and helpers it gathers."""

    def __init__(self, api: Api, taken: Sequence[str] = ()) -> None:
        self.api = api
        self._by_simple_name = {name.rpartition(".")[2]: name for name in taken}
        self.imports: set[str] = set()
        self.helpers: set[str] = set()
        self.variables: list[tuple[str, str]] = []
        """For each statement so far, what stands for it and its type."""

    def type(self, descriptor: str) -> str:
        if descriptor[0] != "L":
            return PRIMITIVES.get(descriptor) or f"{self.type(descriptor[1:])}[]"
        top, *nested = class_in(descriptor).split("$")
        package, _, simple = top.rpartition(".")
        clashes = package != "java.lang" and simple in ("Object", "String", "Double", "Float")
        if clashes or self._by_simple_name.setdefault(simple, top) != top:
            return ".".join([top, *nested])
        self.imports.update([top] if package not in ("", "java.lang") else [])
        return ".".join([simple, *nested])

    def named(self, class_name: str) -> str:
        return self.type(descriptor_of(class_name))

    def type_of(self, value: Value) -> str:
        kind = value[0]
        if kind in ("make", "ref"):
            return str(value[1].result) if kind == "make" else self.variables[value[1]][1]
        fixed = {
            "string": STRING,
            "class": "Ljava/lang/Class;",
            "null": "null",
            "file": "Ljava/io/File;",
        }
        others = {"array": "[", "lambda": "", "any": ""}
        if kind in others:
            return f"{others[kind]}{value[1]}"
        return fixed.get("file" if kind == "folder" else kind, str(kind))

    def of(self, value: Value) -> str:
        match value:
            case ("null",):
                return "null"
            case ("string", text):
                return self._string(text)
            case ("ref", number):
                return self.variables[number][0]
            case ("class", descriptor):
                return f"{self.type(descriptor)}.class"
            case ("array", element, items):
                shown = (
                    str(each[1]) if each[0] in ("B", "S") and each[0] == element else self.of(each)
                    for each in items
                )
                return f"new {self.type(element)}[] {{{', '.join(shown)}}}"
            case ("make", member, inputs):
                return self.call(member, inputs)
            case ("lambda", _, arity, result):
                names = [f"p{len(self.variables)}{letter}" for letter in "abcdefghij"[:arity]]
                body = names[0] if not result else "{}" if result == ("void",) else self.of(result)
                return f"({self.type(value[1])}) ({', '.join(names)}) -> {body}"
            case ("file", text):
                self.helpers.add("folder" if text == ("null",) else "fileWith")
                missing = f'new {self.named("java.io.File")}(folder, "missing.txt")'
                return missing if text == ("null",) else f"fileWith({self.of(text)})"
            case ("folder",):
                self.helpers.add("folder")
                return "folder"
            case ("enum", class_name, name):
                return f"{self.named(class_name)}.{name}"
            case (kind, items) if kind in _CONTAINERS:
                return self._container(kind, items)
            case ("any", descriptor):
                name = self.type(descriptor).replace("[]", "s").replace(".", "")
                return "some" + name[0].upper() + name[1:]
        return self._primitive(*value)

    def _string(self, text: str) -> str:
        parts, start = [], 0
        for run in _RUN.finditer(text):
            self.helpers.add("repeat")
            parts += [quoted(text[start : run.start()])] * (run.start() > start)
            parts.append(f"repeat({quoted(run[1])}, {len(run[0]) // len(run[1])})")
            start = run.end()
        return " + ".join(parts + [quoted(text[start:])] * (start < len(text) or not parts))

    def _primitive(self, kind: str, number: int | str) -> str:
        if number in _SPECIAL:
            return f"{self.type(_BOX_OF[kind])}.{_SPECIAL[str(number)]}"
        if kind in "ZC":
            return quoted(chr(int(number)), "'") if kind == "C" else str(bool(number)).lower()
        return (
            f"({PRIMITIVES[kind]}) " * (kind in "BS")
            + str(number)
            + {"J": "L", "F": "f"}.get(kind, "")
        )

    def _container(self, kind: str, items: Sequence[Value]) -> str:
        if kind == "map":
            self.helpers.add("mapOf")
            items = [each for pair in items for each in pair[1]]
        listed = "(Object) null" if items == (("null",),) else ", ".join(map(self.of, items))
        if kind == "map":
            return f"mapOf({listed})"
        as_list = f"{self.named('java.util.Arrays')}.asList({listed})"
        return f"new {self.named('java.util.HashSet')}<>({as_list})" if kind == "set" else as_list

    def call(self, member: Member, inputs: Sequence[Value]) -> str:
        kinds, exact = (
            member.inputs,
            self.api.is_overloaded(member) and self.api.has(descriptor_of(member.owner)),
        )
        shown = [
            self._as(v, kind, exact and n >= member.has_receiver)
            for n, (v, kind) in enumerate(zip(inputs, kinds, strict=True))
        ]
        if inputs and not exact and self._can_spread(member, inputs[-1]):
            shown[-1:] = map(self.of, inputs[-1][2])
        target = self.named(member.owner)
        if member.has_receiver:
            receiver = shown.pop(0)
            needs_brackets = receiver.startswith("(") or (
                inputs[0][0] == "string" and " + " in receiver
            )
            target = f"({receiver})" if needs_brackets else receiver
        if member.how in ("constant", "field"):
            return f"{target}.{member.name}"
        called = f"new {target}" if member.how == "new" else f"{target}.{member.name}"
        return f"{called}({', '.join(shown)})"

    def _can_spread(self, member: Member, last: Value) -> bool:
        """javac would take a lone array or null for the whole array."""
        if last[0] != "array" or not self.api.takes_varargs(member):
            return False
        kinds = [self.type_of(each) for each in last[2]]
        return "null" not in kinds and not (len(kinds) == 1 and kinds[0][0] == "[")

    def _as(self, value: Value, wanted: str, exact: bool) -> str:
        """With a cast where javac would refuse it, or might choose another overload."""
        text, kind = self.of(value), self.type_of(value)
        generic = exact and value[0] == "make" and kind == OBJECT
        if kind == wanted and not generic:
            return text
        if kind != "null" and not exact and wanted in self.api.supertypes(_BOX_OF.get(kind, kind)):
            return text
        if (
            kind[0] == "L"
            and wanted not in self.api.supertypes(kind)
            and kind not in self.api.supertypes(wanted)
        ):
            text = f"(Object) {text}"
        simple = (
            value[0] != "lambda"
            and not text.startswith("-")
            and not (value[0] == "string" and " + " in text)
        )
        return f"({self.type(wanted)}) {text if simple else f'({text})'}"
