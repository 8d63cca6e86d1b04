"""What a method's instructions name, parsed from ASM's text for them."""

import re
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
        opcode, _, rest = line.rstrip(", ").partition(" ")
        if handle:
            owner, _, member = line.rstrip(", ").removesuffix(" itf").partition(".")
            if handle.startswith(("GET", "PUT")):
                found.append(Reference(handle, _element(owner), member.partition("(")[0]))
            elif not owner.startswith("java/lang/invoke/"):
                found.append(Reference("HANDLE", _element(owner), member))
            handle = ""
        elif opcode == "//":
            handle = rest.rpartition(" ")[2]
        elif opcode == "INVOKEDYNAMIC":
            made = classes_in(rest.rpartition(")")[2])
            found += [Reference("LAMBDA", name, rest.partition("(")[0]) for name in made]
        elif opcode.startswith("INVOKE"):
            owner, _, member = rest.removesuffix(" (itf)").partition(".")
            name, _, descriptor = member.rpartition(" (")
            if name == "desiredAssertionStatus" and found and found[-1].how == "LITERAL":
                found.pop()
            else:
                found.append(Reference(opcode, _element(owner), f"{name}({descriptor}"))
        elif opcode.startswith(("GET", "PUT")) and " : " in rest:
            owner, _, member = rest.rpartition(" : ")[0].partition(".")
            found.append(Reference(opcode, _element(owner), member))
        elif line.rstrip(", ").endswith(".class"):
            literal = (rest if opcode == "LDC" else line).rstrip(", ").removesuffix(".class")
            found.append(Reference("LITERAL", _element(literal)))
        elif opcode == "ARETURN":
            found.append(Reference(opcode, ""))
        elif opcode == "TRYCATCHBLOCK":
            found.append(Reference("TYPE", _element(rest.split(" ", 3)[3])))
        elif opcode == "MULTIANEWARRAY":
            found.append(Reference("TYPE", _element(rest.rpartition(" ")[0])))
        else:
            found.append(Reference("TYPE", _element(rest)))
    return [each for each in found if each.owner not in ("null", "[")]


def _element(name: str) -> str:
    """The class in an internal name or a descriptor, or `[` for an array of primitives."""
    if name.endswith(";"):
        return name.lstrip("[")[1:-1].replace("/", ".")
    return "[" if name.startswith("[") else name.replace("/", ".")
