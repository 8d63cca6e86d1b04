"""The project's classes as a whole: hierarchy, resolution, and names that survive renumbering."""

import re
from functools import cache
from typing import Protocol

from finerts.facts.classes import SYNTHETIC, ClassSummary, Member
from finerts.facts.references import Reference, parse_references


class Classes(Protocol):
    def summary(self, name: str) -> ClassSummary | None: ...
    def content_of(self, name: str) -> str: ...
    def class_names(self) -> list[str]: ...
    def test_class_names(self) -> list[str]: ...
    def libraries_with(self, package: str) -> list[str]: ...
    def outside_class(self, name: str) -> tuple[tuple[str, ...], tuple[str, ...]] | None: ...


class Program:
    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.summary = classes.summary
        self.lineage = cache(self._lineage)
        self.references = cache(self._references)
        self.steady_class = cache(self._steady_class)
        self.by_steady_name = cache(self._by_steady_name)
        self.steady_members = cache(self._steady_members)
        self.outside_supertypes = cache(self._outside_supertypes)
        self.outside_methods = cache(self._outside_methods)

    def member(self, class_name: str, key: str) -> Member | None:
        summary = self.summary(class_name)
        return summary.members.get(key) if summary else None

    def _references(self, class_name: str, key: str) -> list[Reference]:
        member = self.member(class_name, key)
        return parse_references(member.references) if member else []

    def _lineage(self, name: str) -> list[ClassSummary]:
        """A class and all its supertypes, as far as they are the project's."""
        names, found = [name], []
        for each in names:
            if summary := self.summary(each):
                found.append(summary)
                names += [supertype for supertype in summary.supertypes if supertype not in names]
        return found

    def declarers(self, name: str, key: str) -> list[ClassSummary]:
        return [summary for summary in self.lineage(name) if key in summary.members]

    def _outside_supertypes(self, name: str) -> list[str]:
        supertypes = (each for summary in self.lineage(name) for each in summary.supertypes)
        return [each for each in supertypes if not self.summary(each)]

    def _outside_methods(self, name: str) -> frozenset[str] | None:
        """What a class of a library or the JDK declares or inherits. None if that is unknown."""
        found = self.classes.outside_class(name)
        if found is None:
            return None
        methods = frozenset(found[1])
        for supertype in found[0]:
            if (inherited := self.outside_methods(supertype)) is None:
                return None
            methods |= inherited
        return methods

    def _steady_class(self, name: str) -> str:
        """A name for an anonymous or local class that does not count through its outer class.

            Runnable job() { return new Runnable() { ... }; }

        javac calls that class `Tasks$2` if another one comes first in `Tasks`. Here it is
        `Tasks${job()Ljava/lang/Runnable;:1}`.
        """
        summary = self.summary(name) if re.search(r"\$\d", name) else None
        outer = self.summary(summary.outer) if summary else None
        if not summary or not outer or not name.startswith(f"{outer.name}$"):
            return name
        suffix = name[len(outer.name) + 1 :]
        if summary.made_in is None:
            return f"{self.steady_class(outer.name)}${suffix}"
        if name not in outer.numbered:
            return name
        place = self._place(summary)
        siblings = (self.summary(each) for each in outer.numbered)
        alike = [
            s.name for s in siblings if s and s.outer == outer.name and self._place(s) == place
        ]
        count = sorted(alike, key=lambda each: (len(each), each)).index(name) + 1
        return f"{self.steady_class(outer.name)}${{{place}:{count}}}"

    def _place(self, summary: ClassSummary) -> str:
        outer = self.summary(summary.outer)
        method = summary.made_in or ("synthetic" if summary.access & SYNTHETIC else "")
        label = summary.name[len(summary.outer) + 1 :].lstrip("0123456789")
        return (outer.steady_names.get(method, method) if outer else method) + label

    def _by_steady_name(self, steady: str) -> ClassSummary | None:
        if "${" not in steady:
            return self.summary(steady)
        if not steady.endswith("}"):
            outer_name, _, member = steady.rpartition("$")
            outer = self.by_steady_name(outer_name)
            return self.summary(f"{outer.name}${member}") if outer else None
        outer = self.by_steady_name(steady[: steady.rindex("${")])
        made = (name for name in (outer.numbered if outer else ()))
        return next((self.summary(n) for n in made if self.steady_class(n) == steady), None)

    def steady_member(self, class_name: str, key: str) -> str:
        """`Class#member` in steady names."""
        summary = self.summary(class_name)
        steady = summary.steady_names.get(key, key) if summary else key
        return f"{self.steady_class(class_name)}#{steady}"

    def _steady_members(self, class_name: str) -> dict[str, Member]:
        summary = self.summary(class_name)
        if not summary or not summary.steady_names:
            return summary.members if summary else {}
        return {summary.steady_names.get(key, key): m for key, m in summary.members.items()}
