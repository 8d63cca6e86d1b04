"""What a method's instructions name, parsed from ASM's text for them."""

import re
from functools import lru_cache
from typing import NamedTuple

NAMING_LINE = re.compile(
    r"^ +((?:INVOKE|GET|PUT|NEW |ANEWARRAY|MULTIANEWARRAY|CHECKCAST|INSTANCEOF|TRYCATCH|ARETURN"
    r'|// handle kind).*|[^"\n]*\.class,? ?|[^" \n][^"\n]*\.[^"\n]*\([^"\n]*)$',
    re.MULTILINE,
)
_IN_DESCRIPTOR = re.compile(r"L([^;<:(\n]+)[;<]")


class Reference(NamedTuple):
    how: str
    """An opcode, or `HANDLE`, `LITERAL`, `LAMBDA` or `TYPE`."""
    owner: str
    member: str = ""


def classes_in(descriptor: str) -> list[str]:
    return [name.replace("/", ".") for name in _IN_DESCRIPTOR.findall(descriptor)]


def parse_references(text: str) -> list[Reference]:
    found: list[Reference] = []
    handle = ""
    for line in text.splitlines():
        if line.startswith("// "):
            handle = line.rstrip(", ").rpartition(" ")[2]
        elif ".desiredAssertionStatus (" in line and found and found[-1].how == "LITERAL":
            found.pop()
        else:
            found += _parse(line, handle)
            handle = ""
    return found


@lru_cache(maxsize=1 << 16)
def _parse(line: str, handle: str) -> tuple[Reference, ...]:
    """`handle` is the kind of method handle that the line before announced, if it did."""
    return tuple(
        each for each in _named(line.rstrip(", "), handle) if each.owner not in ("null", "[")
    )


def _named(line: str, handle: str) -> list[Reference]:
    opcode, _, rest = line.partition(" ")
    if handle:
        owner, _, member = line.removesuffix(" itf").partition(".")
        if handle.startswith(("GET", "PUT")):
            return [Reference(handle, _element(owner), member.partition("(")[0])]
        linking = owner.startswith("java/lang/invoke/")
        return [] if linking else [Reference("HANDLE", _element(owner), member)]
    if opcode == "INVOKEDYNAMIC":
        made = classes_in(rest.rpartition(")")[2])
        return [Reference("LAMBDA", name, rest.partition("(")[0]) for name in made]
    if opcode.startswith("INVOKE"):
        owner, _, member = rest.removesuffix(" (itf)").partition(".")
        name, _, descriptor = member.rpartition(" (")
        return [Reference(opcode, _element(owner), f"{name}({descriptor}")]
    if opcode.startswith(("GET", "PUT")) and " : " in rest:
        owner, _, member = rest.rpartition(" : ")[0].partition(".")
        return [Reference(opcode, _element(owner), member)]
    if line.endswith(".class"):
        return [
            Reference("LITERAL", _element((rest if opcode == "LDC" else line)[: -len(".class")]))
        ]
    if opcode == "ARETURN":
        return [Reference(opcode, "")]
    if opcode == "TRYCATCHBLOCK":
        return [Reference("TYPE", _element(rest.split(" ", 3)[3]))]
    return [
        Reference("TYPE", _element(rest.rpartition(" ")[0] if opcode == "MULTIANEWARRAY" else rest))
    ]


def _element(name: str) -> str:
    """The class in an internal name or a descriptor, or `[` for an array of primitives."""
    if name.endswith(";"):
        return name.lstrip("[")[1:-1].replace("/", ".")
    return "[" if name.startswith("[") else name.replace("/", ".")
