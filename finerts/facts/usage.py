"""How clients use a library, and the small programs that are made from that.

A value is a tuple that starts with its kind:

- `null`; a primitive's letter, such as `I`, with its number; `string`; `class`
- `array`, with its element's descriptor and its items
- `make`, with a `Member` and its inputs; `ref`, with the number of an earlier statement
- `lambda`, with an interface's descriptor, its arity, and its result or `None` for its argument
- `file`, with its text or `null`; `folder`
- `any`, with a descriptor: a hole that is still to be filled
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from finerts.facts.names import readable

Value = tuple[Any, ...]
NULL: Value = ("null",)
STRING, OBJECT = "Ljava/lang/String;", "Ljava/lang/Object;"
FROM_CLIENT, FROM_LIBRARY, SYNTHETIC = "a client's literals", "library constants", "synthetic"


def descriptor_of(class_name: str) -> str:
    return f"L{class_name.replace('.', '/')};"


def class_in(descriptor: str) -> str:
    """Empty for a primitive or an array."""
    return descriptor[1:-1].replace("/", ".") if descriptor.startswith("L") else ""


@lru_cache(maxsize=1 << 16)
def types_in(descriptor: str) -> tuple[str, ...]:
    """Of the parameters, and last of the result."""
    return tuple(re.findall(r"\[*(?:L[^;]*;|[A-Z])", descriptor))


class Member(NamedTuple):
    how: str
    """`new`, `static`, `call`, `constant` or `field`."""
    owner: str
    name: str
    descriptor: str

    @property
    def has_receiver(self) -> bool:
        return self.how in ("call", "field")

    @property
    def inputs(self) -> tuple[str, ...]:
        """The receiver first."""
        return (descriptor_of(self.owner),) * self.has_receiver + types_in(self.descriptor)[:-1]

    @property
    def result(self) -> str:
        return descriptor_of(self.owner) if self.how == "new" else types_in(self.descriptor)[-1]

    @property
    def key(self) -> str:
        """As a class's summary has it."""
        return self.name + self.descriptor * ("(" in self.descriptor)

    @property
    def shown(self) -> str:
        return readable("method", f"{self.owner}#{self.key}")

    def __str__(self) -> str:
        return ",".join(self)


def member_of(text: str) -> Member:
    if not re.fullmatch(r"(new|static|call|constant|field),[\w.$]+,[\w$<>]+,[\w/$;()\[]+", text):
        raise ValueError(f"{text!r:.80} is not a member")
    return Member(*text.split(","))


class Call(NamedTuple):
    """A node of a usage graph."""

    member: Member
    inputs: tuple[tuple[Value, ...], ...]
    """For each, what can flow into it: literals, and a `ref` to other calls."""
    follows: int
    """A bit for each call that can come before it."""
    loops: bool
    line: int


class UsageGraph(NamedTuple):
    """The library calls of one method of a client, and of the helpers that it calls."""

    method: str
    calls: tuple[Call, ...]


class Step(NamedTuple):
    member: Member
    links: tuple[int | None, ...]
    """For each input, the earlier step that makes it. The others are holes."""
    loops: bool = False


Example = tuple[Value | None, ...]
"""What a client put into each hole of a pattern, as far as it is known."""


@dataclass
class Pattern:
    steps: tuple[Step, ...]
    uses: dict[str, str] = field(default_factory=dict)
    """For each client, one place."""
    examples: list[Example] = field(default_factory=list)

    @property
    def holes(self) -> list[tuple[Member, int]]:
        return [(s.member, n) for s in self.steps for n, link in enumerate(s.links) if link is None]


class Statement(NamedTuple):
    value: Value
    times: int = 1


Case = tuple[Statement, ...]
Seen = dict[tuple[int, str], Value]
"""By a statement and how it was looked at: at once (empty), `after` all, or through a getter."""


class UsageTest(NamedTuple):
    pattern: Pattern
    case: Case
    seen: Seen


@dataclass
class Break:
    member: Member
    pattern: Pattern
    case: Case
    place: tuple[int, str]
    old: Value
    new: Value
    origin: str
    thrown: Value | None
    """What the old version threw at that statement, if anything."""


@dataclass
class Usage:
    """What `usage mine` keeps."""

    library: str
    clients: list[str]
    patterns: list[Pattern]
    references: dict[tuple[str, str, str], dict[str, str]]
    """Whatever a client's instruction names in the library, and for each client one place."""
