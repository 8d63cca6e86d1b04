"""The folder of a project that keeps patterns and tests. It is made to be committed."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from finerts.errors import UsageError
from finerts.facts.hashing import checksum
from finerts.facts.usage import Case, Pattern, Statement, Step, Usage, UsageTest, Value, member_of
from finerts.textfiles import listed_in
from finerts.usage.sources import HEADER

NAME, FORMAT, MOST_BYTES = "finerts-usage", 1, 256 << 20
ACCEPTED, OPTED_OUT = "accepted.txt", "opt-out.txt"
_DESCRIPTOR = re.compile(r"\[*(L[\w/$]+;|[ZBCSIJFD])")
_FRACTION = re.compile(r"NaN|-?(Infinity|\d+\.\d+(E-?\d+)?)")


Result = TypeVar("Result")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def save(self, usage: Usage) -> None:
        """One pattern a line, so that mining again makes a small difference."""
        patterns = (
            {
                "steps": [(str(m), links, loops) for m, links, loops in each.steps],
                "uses": each.uses,
                "examples": _plain(each.examples),
            }
            for each in sorted(usage.patterns, key=lambda each: repr(each.steps))
        )
        references = ([*key, users] for key, users in sorted(usage.references.items()))
        head = {"library": usage.library, "clients": usage.clients}
        self._write_json("patterns.json", head, {"patterns": patterns, "references": references})

    def load(self) -> Usage:
        if not (self.path / "patterns.json").exists():
            raise UsageError(
                f"there are no patterns in `{self.path}`", hint="start with `finerts usage mine`"
            )
        return self._read_json("patterns.json", _usage)

    def save_cases(self, tests: Iterable[UsageTest]) -> None:
        cases = ([_key(each.pattern), _plain(each.case)] for each in tests)
        self._write_json("cases.json", {}, {"cases": cases})

    def cases(self, patterns: Iterable[Pattern]) -> dict[int, list[Case]]:
        """The inputs of the generated tests, by the `id` of their pattern."""

        def read(plain: Any) -> dict[int, list[Case]]:
            found: dict[int, list[Case]] = {}
            for key, case in plain["cases"]:
                statements = tuple(Statement(_value(value), int(times)) for value, times in case)
                found.setdefault(known.get(key, 0), []).append(statements)
            return found

        known = {_key(each): id(each) for each in patterns}
        return self._read_json("cases.json", read) if (self.path / "cases.json").exists() else {}

    def listed(self, name: str) -> dict[str, re.Pattern[str]]:
        """The entries of a list in which `*` matches any text."""
        lines = listed_in(str(self.path / name)) if (self.path / name).exists() else []
        return {
            line: re.compile(".*".join(map(re.escape, re.split(r"\*+", line)))) for line in lines
        }

    def write(self, name: str, text: str) -> None:
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        partial.write_text(text, "utf-8", "replace", newline="\n")
        partial.replace(path)

    def replace_tests(self, below: str, sources: Mapping[str, str]) -> None:
        """A file that finerts did not write stays."""
        for path in (self.path / below).glob("*.java"):
            if not path.read_bytes().lstrip(b"\xef\xbb\xbf").startswith(HEADER.encode()):
                if path.stem in sources:
                    raise UsageError(f"will not overwrite `{path}`", "finerts did not write it")
            elif path.stem not in sources:
                path.unlink()
        for name, text in sources.items():
            self.write(f"{below}/{name}.java", text)

    def _write_json(
        self, name: str, head: Mapping[str, object], lists: dict[str, Iterable[object]]
    ) -> None:
        parts = [json.dumps({"format": FORMAT, **head}, indent=0)[:-2]]
        parts += [
            f'"{key}": [\n' + ",\n".join(map(json.dumps, its)) + "\n]" for key, its in lists.items()
        ]
        self.write(name, ",\n".join(parts) + "\n}\n")

    def _read_json(self, name: str, read: Callable[[Any], Result]) -> Result:
        path, hint = self.path / name, "`finerts usage mine` and `generate` write it anew"
        try:
            if path.stat().st_size > MOST_BYTES:
                raise UsageError(f"cannot read `{path}`", "it is larger than 256 MiB")
            plain = json.loads(path.read_bytes())
            if plain["format"] != FORMAT:
                raise UsageError(f"cannot read `{path}`", "it was written by a newer finerts")
            return read(plain)
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            RecursionError,
            OverflowError,
        ) as error:
            raise UsageError(f"cannot read `{path}`", f"it is damaged ({error})", hint) from error


def _key(pattern: Pattern) -> str:
    return checksum([(str(member), links, loops) for member, links, loops in pattern.steps])


def _plain(value: Any) -> Any:
    if hasattr(value, "descriptor"):
        return str(value)
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _usage(plain: Any) -> Usage:
    patterns = []
    for each in plain["patterns"]:
        steps = tuple(
            Step(member_of(m), tuple(links), bool(loops)) for m, links, loops in each["steps"]
        )
        pattern = Pattern(steps, _texts(each["uses"]))
        pattern.examples = [tuple(v and _value(v) for v in example) for example in each["examples"]]
        fits = all(
            len(s.links) == len(s.member.inputs) and {*s.links} <= {None, *range(n)}
            for n, s in enumerate(steps)
        )
        if not (steps and pattern.uses and fits) or any(
            len(e) != len(pattern.holes) for e in pattern.examples
        ):
            raise ValueError("a pattern's parts do not fit")
        patterns.append(pattern)
    patterns.sort(key=lambda each: (-len(each.uses), len(each.steps)))
    references = {(str(h), str(o), str(k)): _texts(users) for h, o, k, users in plain["references"]}
    return Usage(str(plain["library"]), list(map(str, plain["clients"])), patterns, references)


def _texts(plain: Any) -> dict[str, str]:
    return {name: str(place) for name, place in plain.items()}


def _value(plain: Any) -> Value:
    """These become Java source, so nothing passes unchecked."""
    match plain:
        case (
            ["null" | "void" | "folder"]
            | ["string", str()]
            | ["ref" | "Z" | "B" | "C" | "S" | "I" | "J", int()]
        ):
            return tuple(plain)
        case ["F" | "D", text] if _FRACTION.fullmatch(text):
            return tuple(plain)
        case ["class" | "any", kind] if _DESCRIPTOR.fullmatch(kind):
            return tuple(plain)
        case ["array", kind, items] if _DESCRIPTOR.fullmatch(kind):
            return "array", kind, tuple(map(_value, items))
        case ["make", name, inputs] if len(member_of(name).inputs) == len(inputs):
            return "make", member_of(name), tuple(map(_value, inputs))
        case ["lambda", kind, int(arity), result] if _DESCRIPTOR.fullmatch(kind):
            return "lambda", kind, arity, result and _value(result)
        case ["file", text]:
            return "file", _value(text)
    raise ValueError(f"{plain!r:.80} is not a value")
