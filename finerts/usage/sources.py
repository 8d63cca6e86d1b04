"""Patterns and cases as readable Java, and whole JUnit 5 classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from finerts.facts.classes import top_level
from finerts.facts.usage import (
    OBJECT,
    STRING,
    Case,
    Member,
    Pattern,
    Seen,
    Statement,
    UsageTest,
    Value,
    class_in,
    descriptor_of,
    member_of,
)
from finerts.report.words import count
from finerts.usage.api import Api
from finerts.usage.java import PRIMITIVES, Java
from finerts.usage.testing.cases import references

HEADER = "// Written by `finerts usage`, which overwrites it."
PACKAGE = "usage"
_JUNIT = [
    "org.junit.jupiter.api.Test",
    "org.junit.jupiter.api.Timeout",
    "org.junit.jupiter.api.io.TempDir",
]
_HELPERS = {
    "folder": "@TempDir java.io.File folder;",
    "fileWith": """private java.io.File fileWith(String text) throws java.io.IOException {
    java.io.File file = new java.io.File(folder, "text.txt");
    java.nio.file.Files.write(file.toPath(), text.getBytes("UTF-8"));
    return file;
  }""",
    "repeat": """private static String repeat(String text, int times) {
    return String.join("", java.util.Collections.nCopies(times, text));
  }""",
    "mapOf": """private static java.util.Map<Object, Object> mapOf(Object... keysAndValues) {
    java.util.Map<Object, Object> map = new java.util.HashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      map.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return map;
  }""",
}
_RESERVED = {
    *PRIMITIVES.values(),
    *("class", "enum", "package", "default", "interface", "switch", "case", "import", "native"),
    *("folder", "thrown", "java", "org", "com", "i"),
}


class _Body:
    """The lines of one method."""

    def __init__(self, java: Java) -> None:
        self._java, self.lines, self._names = java, list[str](), Counter[str]()
        java.variables = []

    def write(self, case: Case, seen: Seen) -> list[str]:
        java = self._java
        uses = Counter(n for each in case for n in references(each.value))
        for at, (value, times) in enumerate(case):
            text, kind, result = java.of(value), java.type_of(value), seen.get((at, ""))
            kind = kind if java.api.is_nameable(kind) else OBJECT
            later = any(n == at and how for n, how in seen)
            if times > 1:
                loop = f"for (int i = 1; i < {times}; i++) {{ {text}; }}"
                if result and result[0] == "throws":
                    text = f"{{ {loop.replace('i = 1', 'i = 0')} }}"
                else:
                    self.lines.append(loop)
            if result and result[0] == "throws":
                self._throws(text, value, result, seen, at)
                return self.lines
            if not (later or result) and uses[at] == 1 and _is_plain(java.api, case, at):
                java.variables.append((text, kind))
            elif kind == "V" or not (
                later or uses[at] or (result and kind not in (STRING, *"ZBCSIJFD"))
            ):
                java.variables.append(("", kind))
                self.lines += (
                    self._checks(text, kind, result)
                    if result and kind != "V"
                    else _alone(text, value)
                )
            else:
                java.variables.append((name := self._name(kind, at == len(case) - 1), kind))
                self.lines.append(f"{java.type(kind)} {name} = {text};")
                self.lines += self._checks(name, kind, result) if result else []
        for (at, how), what in seen.items():
            self._look(at, how, what)
        return self.lines

    def _look(self, at: int, how: str, what: Value) -> None:
        if how == "after":
            self.lines += self._checks(*self._java.variables[at], what)
        elif how:
            text = self._java.call(getter := member_of(how), [("ref", at)])
            self.lines += self._checks(text, getter.result, what)

    def _throws(self, text: str, value: Value, thrown: Value, seen: Seen, at: int) -> None:
        is_field = value[0] == "make" and value[1].how in ("constant", "field")
        text = f"{{ Object read = {text}; }}" if is_field else text
        (line,) = self._checks(text, "", thrown)
        getters = [(how, what) for (n, how), what in seen.items() if n == at and how]
        self._java.variables.append(("thrown", descriptor_of(thrown[1])))
        self.lines.append(f"{self._java.named(thrown[1])} thrown = " * bool(getters) + line)
        for how, what in getters:
            self._look(at, how, what)

    def _name(self, kind: str, is_last: bool) -> str:
        simple = re.split(r"[.$]", class_in(kind))[-1]
        word = re.findall(r"[A-Z][a-z]+|[A-Z]+(?![a-z])", simple)[-1:] or [
            "array" if kind[0] == "[" else "value"
        ]
        name = "result" if is_last else "value" if word[0].lower() in _RESERVED else word[0].lower()
        self._names[name] += 1
        return name + str(self._names[name]) * (self._names[name] > 1)

    def _checks(self, text: str, kind: str, what: Value) -> list[str]:
        java = self._java
        match what:
            case ("throws", name, *_):
                return [f"assertThrows({java.named(name)}.class, () -> {text});"]
            case ("null",):
                return [f"assertNull({text});"]
            case ("Z", truth) if kind == "Z":
                return [f"assert{bool(truth)}({text});"]
            case ("text" | "texts" | "object", name, *shown):
                typed = (
                    [f"assertEquals({java.named(name)}.class, {text}.getClass());"] if name else []
                )
                deep = what[0] == "texts"
                string = (
                    f"{java.named('java.util.Arrays')}.deepToString((Object[]) {text})"
                    if deep
                    else f"{text}.toString()"
                )
                texts = [f"assertEquals({java.of(('string', each))}, {string});" for each in shown]
                return typed + texts or [f"assertNotNull({text});"]
            case ("array", element, _):
                element = element if java.api.is_nameable(element) else OBJECT
                cast = f"({java.type(element)}[]) " * (kind != f"[{element}")
                return [f"assertArrayEquals({java.of(('array', element, what[2]))}, {cast}{text});"]
            case ("items", _):
                return [f"assertIterableEquals({java.of(what)}, (Iterable<?>) {text});"]
        boxed = len(what[0]) == 1 and len(kind) > 1
        return [f"assertEquals({java.of(what)}, {'(Object) ' * boxed}{text});"]


def _is_plain(api: Api, case: Case, at: int) -> bool:
    """Whether it can move into the statement that uses it."""
    value = case[at].value
    user = next(each for each in case if at in references(each.value))
    between = case[at + 1 : case.index(user, at)]
    is_jdk = value[0] != "make" or not api.has(descriptor_of(value[1].owner))
    return user.times == 1 and (is_jdk or (not between and value[1].how == "constant"))


def _alone(text: str, value: Value) -> list[str]:
    return [f"{text};"] if value[0] == "make" and value[1].how in ("new", "static", "call") else []


def body_of(java: Java, case: Case, seen: Seen) -> list[str]:
    return _Body(java).write(case, seen)


def pattern_source(api: Api, pattern: Pattern) -> str:
    """A hole is written as a variable named for its type."""
    case = []
    for member, links, loops in pattern.steps:
        inputs = zip(links, member.inputs, strict=True)
        values = tuple(("any", kind) if link is None else ("ref", link) for link, kind in inputs)
        case.append(Statement(("make", member, values), 2 if loops else 1))
    lines = body_of(Java(api), tuple(case), {}) or [Java(api).of(case[0].value)]
    return "\n".join(lines).replace("for (int i = 1; i < 2; i++)", "while (more)")


def test_name(test: UsageTest) -> str:
    members: list[Member] = [step.member for step in test.pattern.steps]
    words = [f"new{re.split(r'[.$]', m.owner)[-1]}" if m.how == "new" else m.name for m in members]
    words = [w.lower() if w.isupper() else w for w in dict.fromkeys(words[-2:])]
    last = test.seen.get((len(test.case) - 1, "")) or test.seen.get((len(test.case) - 1, "after"))
    match last:
        case ("throws", name, *_):
            ending = f"Throws{re.split(r'[.$]', name)[-1]}"
        case ("Z", truth):
            ending = f"Is{bool(truth)}"
        case ("string", text) if re.fullmatch(r"[A-Za-z0-9 ]{0,16}", text):
            ending = "Gives" + (
                text.title().replace(" ", "") or "Blank" * bool(text) or "EmptyText"
            )
        case ("I" | "J" | "S" | "B", number):
            ending = f"Gives{number}".replace("-", "Minus")
        case _ if members[-1].result == "V":
            ending = "Completes"
        case ("null",):
            ending = "GivesNull"
        case _:
            kind = class_in(members[-1].result) or (
                "Array" if "[" in members[-1].result else "Value"
            )
            ending = f"Gives{re.split(r'[.$]', kind)[-1]}"
    return words[0] + "".join(f"Then{w[0].upper()}{w[1:]}" for w in words[1:]) + ending


def test_class(api: Api, name: str, tests: Sequence[UsageTest]) -> tuple[str, list[str]]:
    """Its source, and the name of each test."""
    java, methods, names, taken = Java(api, _JUNIT), [], [], Counter[str]()
    for test in tests:
        taken[base := test_name(test)] += 1
        names.append(base + f"_{taken[base]}" * (taken[base] > 1))
        client, place = (re.sub(r"[^ -~]|\\", "?", each) for each in min(test.pattern.uses.items()))
        others = len(test.pattern.uses) - 1
        lines = body_of(java, test.case, test.seen)
        methods.append(
            f"  // As {client} does in {place}"
            + f", and {count(others, 'other')}" * bool(others)
            + "\n"
            f"  @Test\n  void {names[-1]}() throws Throwable {{\n"
            + "".join(f"    {line}\n" for line in lines)
            + "  }"
        )
    java.helpers.update(["folder"] * ("fileWith" in java.helpers))
    methods += [f"  {text}" for helper, text in _HELPERS.items() if helper in java.helpers]
    imports = sorted({*java.imports, *_JUNIT[: 3 if "folder" in java.helpers else 2]})
    source = (
        f"{HEADER}\npackage {PACKAGE};\n\nimport static org.junit.jupiter.api.Assertions.*;\n\n"
        + "".join(f"import {each};\n" for each in imports)
        + '\n@SuppressWarnings({"rawtypes", "unchecked", "deprecation"})\n@Timeout(20)\n'
        + f"class {name} {{\n"
        + "\n\n".join(methods)
        + "\n}\n"
    )
    return source, names


def by_class(tests: Iterable[UsageTest]) -> dict[str, list[UsageTest]]:
    """A class of tests for each class of the library with which patterns start."""
    by_owner = defaultdict(list)
    for test in tests:
        by_owner[top_level(test.pattern.steps[0].member.owner)].append(test)
    found: dict[str, list[UsageTest]] = {}
    for owner, its in sorted(by_owner.items()):
        found.setdefault(f"{owner.rpartition('.')[2]}UsageTest", []).extend(its)
    return found
