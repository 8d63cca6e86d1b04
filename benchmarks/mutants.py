"""Seeded random changes to a project's sources and resources."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

_NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?\*/|""".*?"""|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\]|\\.)*\'', re.S
)
_SWAPS = {
    " == ": " != ",
    " != ": " == ",
    " < ": " >= ",
    " > ": " <= ",
    " <= ": " > ",
    " >= ": " < ",
    " + ": " - ",
    " - ": " + ",
    " * ": " / ",
    " && ": " || ",
    " || ": " && ",
    "true": "false",
    "false": "true",
}
_VALUE = r'\btrue\b|\bfalse\b|(?<![\w.])\d+(?![\w.])|"_*"'
_OPERATOR = "|".join(re.escape(each) for each in _SWAPS if each.startswith(" "))
_FIELD = re.compile(r"^[ \t]*(?:private|protected|public|static)[\w<>\[\], .?]* = [^;]*;", re.M)
_METHOD = (
    r"(?:public|protected) (?!static|abstract|final|class|enum)[\w<>\[\], .?]+ \w+\([^)]*\)[^;{]*\{"
)
_OF_OBJECT = [
    'public String toString() { return "mutant"; }',
    "public boolean equals(Object other) { return true; }",
    "public int hashCode() { return 0; }",
]


@dataclass(frozen=True)
class Mutant:
    kind: str
    path: Path
    start: int
    end: int
    replacement: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.replacement + text[self.end :]


def read(path: Path) -> str:
    """Latin-1 keeps every byte as it is, whatever the encoding."""
    return path.read_bytes().decode("latin-1")


def _code(path: Path) -> str:
    """The source with comments blanked and strings filled, so that offsets stay the same."""

    def blank(found: re.Match[str]) -> str:
        size = len(found[0])
        return f'"{"_" * (size - 2)}"' if found[0][0] == '"' else re.sub(r"\S", " ", found[0])

    return _NOT_CODE.sub(blank, read(path))


def _end_of_block(code: str, opening: int) -> int:
    depth = 0
    for brace in re.compile("[{}]").finditer(code, opening):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    return len(code)


def _tweaks(kind: str, path: Path, code: str, start: int, end: int) -> Iterator[Mutant]:
    for found in re.compile(f"{_OPERATOR}|{_VALUE}").finditer(code, start, end):
        if found[0].startswith('"'):
            yield Mutant(kind, path, found.start() + 1, found.start() + 1, "X")
        else:
            yield Mutant(kind, path, *found.span(), _SWAPS.get(found[0]) or str(int(found[0]) + 1))


def _bodies(path: Path, _: list[Path]) -> Iterator[Mutant]:
    code, done = _code(path), 0
    for header in re.finditer(r"\)(?: throws [\w., ]+)?\s*\{", code):
        if header.start() >= done:
            done = _end_of_block(code, header.end() - 1)
            yield from _tweaks("body", path, code, header.end(), done)
            for call in re.compile(r"(?<=[;{}])\s*[\w.]+\([^;{}]*\);").finditer(
                code, header.end(), done
            ):
                yield Mutant("body", path, *call.span(), "\n" * call[0].count("\n"))


def _kotlin(path: Path, _: list[Path]) -> Iterator[Mutant]:
    code = _code(path)
    return _tweaks("body", path, code, 0, len(code))


def _fields(kind: str, path: Path) -> Iterator[Mutant]:
    code = _code(path)
    for field in _FIELD.finditer(code):
        is_constant = re.search(
            r"static final (?:int|long|char|byte|boolean|String) \w+ = [^(]*$", field[0]
        )
        if bool(is_constant) == (kind == "constant") and "serialVersionUID" not in field[0]:
            yield from _tweaks(kind, path, code, *field.span())
    for block in re.finditer(r"\bstatic \{", code) if kind == "initialiser" else ():
        yield from _tweaks(kind, path, code, block.end(), _end_of_block(code, block.end() - 1))


def _added_overrides(path: Path, sources: list[Path]) -> Iterator[Mutant]:
    code = _code(path)
    declared = re.search(rf"\bclass {re.escape(path.stem)}\b(?: extends (\w+))?", code)
    if not declared:
        return
    methods = list(_OF_OBJECT)
    for parent in (each for each in sources if each.stem == declared[1]):
        headers = re.findall(_METHOD, _code(parent))
        methods += [
            f"{' '.join(each.split())} throw new IllegalStateException(); }}" for each in headers
        ]
    end = code.rindex("}")
    yield from (Mutant("override added", path, end, end, method) for method in methods)


def _removed_overrides(path: Path, _: list[Path]) -> Iterator[Mutant]:
    code = _code(path)
    for found in re.finditer(r"@Override[^;{]*\{", code):
        yield Mutant(
            "override removed", path, found.start(), _end_of_block(code, found.end() - 1), ""
        )


def _annotations(path: Path, _: list[Path]) -> Iterator[Mutant]:
    ignored = "Override|SuppressWarnings|Deprecated|interface|Test|ParameterizedTest|Nullable"
    for found in re.finditer(rf"@(?!(?:{ignored})\b)\w+(?:\([^()]*\))?", _code(path)):
        yield Mutant("annotation", path, *found.span(), "")


def _resources(path: Path, _: list[Path]) -> Iterator[Mutant]:
    text = read(path) if path.stat().st_size < 1 << 18 else ""
    for found in re.finditer(r"^(?![ \t]*(?:#|//|\*|<!--))[^\n]*?(\w+)\W*?$", text, re.M):
        yield Mutant("resource", path, found.start(1), found.start(1), "X")


Maker = Callable[[Path, list[Path]], Iterator[Mutant]]
_KINDS: list[tuple[int, str, Maker]] = [
    (10, "**/src/main/java/**/*.java", _bodies),
    (2, "**/src/main/java/**/*.java", lambda path, _: _fields("initialiser", path)),
    (2, "**/src/main/java/**/*.java", lambda path, _: _fields("constant", path)),
    (2, "**/src/main/java/**/*.java", _added_overrides),
    (2, "**/src/main/java/**/*.java", _removed_overrides),
    (2, "**/src/*/java/**/*.java", _annotations),
    (1, "**/src/main/resources/**/*.*", _resources),
    (1, "**/src/test/resources/**/*.*", _resources),
    (10, "**/src/main/kotlin/**/*.kt", _kotlin),
]


def mutants(root: Path, seed: int) -> list[Mutant]:
    """Every possible mutant, in a random order that keeps to the weights of the kinds."""
    chance, ranked = random.Random(seed), []
    for weight, pattern, make in _KINDS:
        paths = sorted(path for path in root.glob(pattern) if path.is_file())
        per_file = [list(make(path, paths)) for path in paths]
        # A few from each file, so that one big table does not crowd out the rest.
        found = [m for each in per_file for m in chance.sample(each, min(len(each), 4 * weight))]
        chance.shuffle(found)
        ranked += [((place + chance.random()) / weight, each) for place, each in enumerate(found)]
    return [mutant for _, mutant in sorted(ranked, key=lambda pair: pair[0])]
