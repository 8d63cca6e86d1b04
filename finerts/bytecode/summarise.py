"""Turns a class file into checksums and references.

ASM prints the whole class in one call, and the rest is work on that text: crossing into Java for
each instruction would cost several times as much. The text names constants by value and labels by
order, so it does not depend on the layout of the constant pool.
"""

import re
from typing import Any

from finerts.bytecode.jvm import java_class
from finerts.facts import classes as flags
from finerts.facts.classes import ClassSummary, Member, is_method
from finerts.facts.hashing import checksum, checksum_of_bytes
from finerts.facts.references import NAMING_LINE, classes_in

_SKIP_CODE, _SKIP_DEBUG, _SKIP_FRAMES = 1, 2, 4
_BEHAVIOUR = flags.STATIC | flags.SYNCHRONIZED | flags.NATIVE | flags.ABSTRACT | flags.STRICT
# An inner class's entry starts like a member, but belongs to the header.
_NEXT_MEMBER = re.compile(
    r"\n\n(?=(?:  // DEPRECATED\n)?  // access flags \w+\n(?!  [a-z ]*INNERCLASS ))"
)
_CODE = re.compile(r"^ {3,4}(?:L\d+|[A-Z_0-9]{3,}(?: .*)?)$", re.MULTILINE)
_NOT_BEHAVIOUR = re.compile(r"\n    (?:MAXSTACK|MAXLOCALS|@|TRYCATCHBLOCK @|LOCALVARIABLE).*")
_NOT_REFLECTED = re.compile(
    r"^ *(?:// (?:DEPRECATED|compiled from|debug info|declaration|class version)|NESTMEMBER"
    r"|ATTRIBUTE|.*// invisible|// annotable parameter count: \d+ \(invisible\)).*\n?",
    re.MULTILINE,
)
_INNER_CLASS = re.compile(
    r"^  // access flags \w+\n.* INNERCLASS (\S+) (\S+) (\S+)\n?", re.MULTILINE
)
_ANNOTATION = re.compile(r"^ +(?:default=|@L).*", re.MULTILINE)
_NAMED = re.compile(r"(?<![\w.$])(?:L([\w/$]+);|([\w.$]+)(?:\[\])*\.class\b)")
_KOTLIN_METADATA = re.compile(r"^  @Lkotlin/Metadata;.*", re.MULTILINE)
_SIGNATURE = re.compile(r"// signature (.*)")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_HANDLE = re.compile(r"\n {6}([^\s.]+)\.([^\n(]*\([^\s,]*)")
_ACCESSOR = r"(?<= )[^\s.]+\.access\$\d+ \(\S*"


def summarise(name: str, data: bytes) -> ClassSummary:
    """The JVM must have been started. A class that ASM cannot read is known only by its bytes."""
    try:
        return _read(name, data)
    except (java_class("java.lang.RuntimeException"), java_class("java.lang.Error"), ValueError):
        return ClassSummary(name, checksum_of_bytes(data))


def jdk_class_bytes(name: str) -> bytes | None:
    """A class of the running JDK."""
    loader = java_class("java.lang.ClassLoader")
    stream = loader.getSystemResourceAsStream(name.replace(".", "/") + ".class")
    if stream is None:
        return None
    writer = java_class("io.finerts.asm.ClassWriter")(0)
    java_class("io.finerts.asm.ClassReader")(stream).accept(writer, _SKIP_CODE)
    stream.close()
    return bytes(writer.toByteArray())


def printed(reader: Any, options: int) -> list[str]:
    """The class's header, then the text of each field and method."""
    out = java_class("java.io.StringWriter")()
    printer = java_class("io.finerts.asm.util.TraceClassVisitor")(
        java_class("java.io.PrintWriter")(out)
    )
    reader.accept(printer, options)
    text = str(out.toString()).removesuffix("}\n")
    return _NEXT_MEMBER.split(text)


def _read(name: str, data: bytes) -> ClassSummary:
    reader = java_class("io.finerts.asm.ClassReader")(data, 0, len(data))
    node = java_class("io.finerts.asm.tree.ClassNode")()
    reader.accept(node, _SKIP_CODE | _SKIP_DEBUG)
    header, *declarations = printed(reader, _SKIP_CODE)
    texts = printed(reader, _SKIP_DEBUG | _SKIP_FRAMES)[1:]
    heads = [(str(f.name), str(f.desc), int(f.access)) for f in node.fields.toArray()]
    heads += [(f"{m.name}{m.desc}", str(m.desc), int(m.access)) for m in node.methods.toArray()]
    internal = str(node.name)
    if len({key for key, _, _ in heads}) != len(heads):
        raise ValueError("an obfuscator gave two fields one name")

    inner = _INNER_CLASS.findall(header)
    numbered = [each for each, _, _ in inner if re.search(r"\$\d", each)]
    codes = {key: _code_of(text) for (key, _, _), text in zip(heads, texts, strict=True)}
    lambdas = _name_lambdas(internal, {key: access for key, _, access in heads}, codes)
    blank = _Blanker(internal, numbered, lambdas)
    members = {}
    for (key, descriptor, access), declared in zip(heads, declarations, strict=True):
        reflected = _reflected(declared)
        if is_method(key):
            text, behaviour = codes[key], access & _BEHAVIOUR
        else:
            constant = re.search(r"^  [^/@\n][^\n]*? = (.*)", declared, re.MULTILINE)
            text = f"{descriptor} {constant[1] if constant else ''}"
            behaviour = access & (flags.STATIC | flags.VOLATILE)
        body, blanked = blank(text)
        members[key] = Member(
            access & 0xFFFF,
            checksum(behaviour, body),
            blanked,
            checksum(reflected),
            _annotations(reflected),
            _unique(classes_in(descriptor + "".join(_SIGNATURE.findall(reflected)))),
            "\n".join(NAMING_LINE.findall(codes[key])),
        )

    source = re.search(r"// compiled from: (.*)", header)
    own = [entry[0] for entry in _INNER_CLASS.finditer(header) if entry[1] == internal]
    header = _reflected(_INNER_CLASS.sub("", header)).strip()
    nested = tuple(_dotted(each) for each, outer, _ in inner if outer == internal)
    shown = [member.declaration for key, member in members.items() if key not in lambdas]
    accessors = {
        key: f"access${member.body}" + key[key.index("(") :]
        for key, member in members.items()
        if re.match(r"access\$\d+\(", key)
    }
    outer = node.outerClass or next((o for each, o, _ in inner if each == internal), "")
    made_in = f"{node.outerMethod}{node.outerMethodDesc}" if node.outerMethod else ""
    return ClassSummary(
        name=name,
        content=checksum_of_bytes(data),
        readable=True,
        source=source[1] if source else "",
        version=int(node.version),
        access=int(node.access) & 0xFFFF,
        supertypes=tuple(_dotted(each) for each in (node.superName, *node.interfaces) if each),
        outer=_dotted(outer),
        made_in=made_in if node.outerClass else None,
        nested=nested,
        numbered=tuple(_dotted(each) for each in numbered),
        header=checksum(_KOTLIN_METADATA.sub("", header), own),
        view=checksum(header, own, sorted(nested), shown),
        annotations=_annotations(header),
        members=members,
        steady_names=lambdas | accessors,
    )


def _code_of(text: str) -> str:
    start = _CODE.search(text)
    return _NOT_BEHAVIOUR.sub("", text[start.start() :]).rstrip() if start else ""


def _reflected(text: str) -> str:
    """ASM shows a `@deprecated` comment as one more access flag, above the JVM's sixteen."""
    text = _NOT_REFLECTED.sub("", text).rstrip()
    return re.sub(r"(?<=// access flags )0x\w+", lambda f: hex(int(f[0], 16) & 0xFFFF), text)


def _annotations(text: str) -> tuple[str, ...]:
    lines = _STRING.sub("", "\n".join(_ANNOTATION.findall(text)))
    return _unique([_dotted(named or literal) for named, literal in _NAMED.findall(lines)])


def _name_lambdas(owner: str, access: dict[str, int], codes: dict[str, str]) -> dict[str, str]:
    """Name each lambda body after the method that makes it.

        int last() { return run(() -> 4); }

    javac calls the body `lambda$last$0`, counting through the whole class, so a lambda added to an
    earlier method renames it. Here it is `last()I/lambda1()I` for as long as `last` is the same.
    """
    bodies = {
        key for key, bits in access.items() if bits & flags.PRIVATE and "lambda$" in key
    } & codes.keys()
    names: dict[str, str] = {}
    makers = [key for key in codes if key not in bodies and "$deserializeLambda$" not in key]
    for maker in makers if bodies else ():
        handles = _HANDLE.findall(codes[maker]) if "lambda$" in codes[maker] else ()
        made = (key for of, key in handles if of == owner and key in bodies and key not in names)
        for count, key in enumerate(made, 1):
            names[key] = f"{names.get(maker, maker)}/lambda{count}{key[key.index('(') :]}"
            makers.append(key)
    return names


class _Blanker:
    """Takes the compiler's numbers out of a method's text.

    A lambda's steady name is known within the class. Those of anonymous classes and of accessors
    are not, so they are blanked here and put back by `Program`.
    """

    def __init__(self, owner: str, classes: list[str], lambdas: dict[str, str]) -> None:
        self.lambdas = {f"{owner}.{key}": name for key, name in lambdas.items()}
        longest_first = sorted(classes, key=len, reverse=True)
        self.numbered = re.compile("|".join([_ACCESSOR, *map(re.escape, longest_first)]))

    def __call__(self, text: str) -> tuple[str, tuple[str, ...]]:
        if "lambda$" in text:
            text = re.sub(
                r"(?<=^ {6})[^\n(]*lambda\$[^\n(]*\([^\s,]*",
                lambda found: self.lambdas.get(found[0], found[0]),
                text,
                flags=re.MULTILINE,
            )
        if not re.search(r"\$\d", text):
            return text, ()
        names = tuple(_numbered_name(found) for found in self.numbered.findall(text))
        return self.numbered.sub("\0", text), names


def _numbered_name(found: str) -> str:
    owner, dot, accessor = found.partition(".")
    return _dotted(owner) + (f"#{accessor.replace(' (', '(')}" if dot else "")


def _dotted(internal: object) -> str:
    return str(internal).replace("/", ".")


def _unique(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
