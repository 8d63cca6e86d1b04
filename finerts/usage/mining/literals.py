"""The values that clients build their arguments from: constants, and harmless calls of the JDK."""

import re
from collections.abc import Callable

from finerts.facts.usage import NULL, Member, Value, descriptor_of

_HARMLESS = re.compile(
    r"java\.(lang\.(String#(getBytes|toCharArray)|StringBuilder#<init>|Boolean#(TRUE|FALSE))"
    r"|io\.(String(Reader|Writer)|ByteArray(In|Out)putStream)#<init>"
    r"|util\.(Arrays#asList|Collections#(empty(List|Set|Map)|singleton(List|Map)?)$"
    r"|(ArrayList|HashSet|HashMap)#<init>|Locale#[A-Z]|concurrent\.TimeUnit#[A-Z])"
    r"|math\.(Big\w+#(<init>|valueOf|[A-Z])|RoundingMode#[A-Z])|nio\.charset\.StandardCharsets#)"
)
_BOXING = re.compile(r"java\.lang\.\w+#valueOf\([ZBCSIJFD]\)Ljava/lang/(?!String)")
_ELEMENTS = dict(
    zip(
        ["BOOLEAN", "BYTE", "CHAR", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE"],
        "ZBCSIJFD",
        strict=True,
    )
)
_LONGEST_TEXT = 300


def typed(value: Value, descriptor: str) -> Value:
    """The JVM pushes an `int` for each smaller type."""
    if value[0] == "I" and descriptor in ("Z", "B", "C", "S"):
        return descriptor, value[1]
    return ("any", descriptor) if value[0] == "string" and len(value[1]) > _LONGEST_TEXT else value


def _literal(choices: list[Value], descriptor: str) -> Value:
    known = (each for each in choices if each[0] not in ("ref", "any"))
    return typed(next(known, ("any", descriptor)), descriptor)


def made_by_jdk(member: Member, inputs: Callable[[], list[list[Value]]]) -> list[Value]:
    if _BOXING.match(f"{member.owner}#{member.key}"):
        return [each for each in inputs()[0] if each[0] != "ref"]
    if member.shown == "java.io.File#<init>(String)":
        return [("file", NULL)]  # Never a path that exists on the user's machine.
    if not _HARMLESS.match(f"{member.owner}#{member.name}"):
        return []
    return [("make", member, tuple(map(_literal, inputs(), member.inputs)))]


def array_of(instruction: str, length: list[Value], items: list[list[Value]]) -> list[Value]:
    """Only one that is filled where it is made, as for variable arguments."""
    name = instruction.split()[1]
    element = _ELEMENTS.get(name.removeprefix("T_")) or (
        name if name[0] == "[" else descriptor_of(name)
    )
    if length != [("I", len(items))]:
        return []
    return [("array", element, tuple(_literal(each, element) for each in items))]
