"""What finerts keeps of a class file. Class names have dots; descriptors are the JVM's own."""

from typing import Any, NamedTuple

PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL = 0x1, 0x2, 0x4, 0x8, 0x10
SYNCHRONIZED, VOLATILE, NATIVE = 0x20, 0x40, 0x100
INTERFACE, ABSTRACT, STRICT, SYNTHETIC, ANNOTATION, ENUM = (
    0x200,
    0x400,
    0x800,
    0x1000,
    0x2000,
    0x4000,
)
VISIBILITY = PUBLIC | PRIVATE | PROTECTED
INITIALISER = "<clinit>()V"


class Member(NamedTuple):
    """A field, keyed by its name, or a method, keyed by its name and descriptor."""

    access: int
    body: str
    """Checksum of what running code depends on, with compiler-numbered names blanked."""
    numbered: tuple[str, ...]
    """The names that were blanked, in order: classes, and accessors as `Class#signature`."""
    declaration: str
    """Checksum of what reflection shows."""
    annotations: tuple[str, ...]
    """The classes that its runtime annotations name, themselves included."""
    types: tuple[str, ...]
    """The classes in its descriptor and generic signature."""
    references: str
    """The instructions that name something, for `finerts.facts.references` to parse."""


class ClassSummary(NamedTuple):
    name: str
    content: str
    """Checksum of the file's bytes."""
    readable: bool = False
    source: str = ""
    """The name of its source file, if the compiler kept it."""
    version: int = 0
    access: int = 0
    supertypes: tuple[str, ...] = ()
    """The superclass first, then the interfaces."""
    outer: str = ""
    made_in: str | None = None
    """For a local or anonymous class, the method of `outer` that holds it, or empty."""
    nested: tuple[str, ...] = ()
    """Its member classes."""
    numbered: tuple[str, ...] = ()
    """The local and anonymous classes that it knows of."""
    header: str = ""
    """Checksum of its flags, generic signature, annotations and permitted subclasses."""
    view: str = ""
    """Checksum of all that reflection shows."""
    annotations: tuple[str, ...] = ()
    members: dict[str, Member] = {}  # noqa: RUF012
    steady_names: dict[str, str] = {}  # noqa: RUF012
    """For lambda bodies and accessors, names that do not depend on the compiler's numbering."""

    def plain(self) -> tuple[Any, ...]:
        """Built-in types only, for the cache."""
        members = {key: tuple(member) for key, member in self.members.items()}
        return (*self[:-2], members, self.steady_names)

    @staticmethod
    def from_plain(plain: Any) -> "ClassSummary":
        make = tuple.__new__
        members = {key: make(Member, member) for key, member in plain[-2].items()}
        return make(ClassSummary, (*plain[:-2], members, plain[-1]))


def is_method(key: str) -> bool:
    return "(" in key


def simple_name(key: str) -> str:
    return key.partition("(")[0]


def package_of(class_name: str) -> str:
    return class_name.rpartition(".")[0] or "."


def top_level(class_name: str) -> str:
    package, dot, simple = class_name.rpartition(".")
    return package + dot + simple[:1] + simple[1:].partition("$")[0]
