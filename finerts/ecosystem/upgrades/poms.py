"""A pom's elements with their places in its bytes, so that an edit changes nothing else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html.entities import entitydefs
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from finerts.errors import UsageError


class Place(NamedTuple):
    file: str
    start: int
    end: int


@dataclass
class Element:
    name: str
    file: str
    line: int
    column: int
    start: int = -1
    """Where its last run of text starts, and `end` where the element does."""
    end: int = 0
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def all(self, path: str) -> Iterator["Element"]:
        name, _, rest = path.partition("/")
        for child in (each for each in self.children if each.name == name):
            yield from child.all(rest) if rest else [child]

    def text_of(self, path: str) -> str:
        return next((each.text for each in self.all(path)), "")

    def everywhere(self, path: str) -> list["Element"]:
        """In the project's profiles too."""
        return [*self.all(f"profiles/profile/{path}"), *self.all(path)]

    @property
    def place(self) -> Place:
        data = Path(self.file).read_bytes()
        start = data.find(self.text.encode(), self.start, self.end)
        if start < 0:
            cause = f"the version on line {self.line} is not plain text in UTF-8 or a like encoding"
            raise UsageError(f"cannot edit `{Path(self.file).name}`", cause)
        return Place(self.file, start, start + len(self.text.encode()))


def read_pom(file: str) -> Element:
    parser, stack = expat.ParserCreate(), [Element("", file, 0, 0)]

    def opened(name: str, _: object) -> None:
        stack.append(Element(name, file, parser.CurrentLineNumber, parser.CurrentColumnNumber))
        stack[-2].children.append(stack[-1])

    def text(more: str) -> None:
        if more.strip() and not stack[-1].text.strip():
            stack[-1].start = parser.CurrentByteIndex
        stack[-1].text += more

    def closed(_: str) -> None:
        element = stack.pop()
        element.end, element.text = parser.CurrentByteIndex, element.text.strip()

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler = text
    # Maven knows HTML's entities.
    parser.UseForeignDTD(True)
    parser.SkippedEntityHandler = lambda name, _: text(entitydefs.get(name, ""))
    try:
        parser.Parse(Path(file).read_bytes(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise UsageError(f"cannot read `{file}`", str(error)) from error
    return stack[0].children[0]


def edited(originals: dict[str, bytes], versions: Iterable[tuple[Place, str]]) -> dict[str, bytes]:
    edits = defaultdict(list)
    for (file, start, end), version in sorted(set(versions), reverse=True):
        edits[file].append((start, end, version.encode()))
    found = {}
    for file, data in originals.items():
        for start, end, new in edits[file]:
            data = data[:start] + new + data[end:]
        found[file] = data
    return found
