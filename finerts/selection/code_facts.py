"""The values of the facts about the project's code."""

from finerts.facts import classes as flags
from finerts.facts.classes import INITIALISER, ClassSummary, Member, is_method, simple_name
from finerts.facts.hashing import ABSENT, checksum
from finerts.selection.declarations import (
    discovery_classes,
    fixture_members,
    suite_fixtures,
    with_enclosing,
)
from finerts.selection.program import Program


class CodeFacts:
    def __init__(self, program: Program) -> None:
        self._program = program

    def value(self, kind: str, subject: str) -> str:
        classes = self._program.classes
        if kind == "classes":
            return checksum(sorted((n, classes.content_of(n)) for n in classes.class_names()))
        if kind == "suites":
            names = sorted(name for name in classes.test_class_names() if "$" not in name)
            return checksum([(name, self.value("discovery", name)) for name in names])
        if kind == "suite-fixture":
            return checksum(suite_fixtures(self._program))
        if kind == "bytes":
            return classes.content_of(subject)
        class_name, _, key = subject.partition("#")
        summary = self._program.by_steady_name(class_name)
        if summary is None:
            return ABSENT
        if not summary.readable:
            return summary.content
        match kind:
            case "method" | "field":
                member = self._program.steady_members(summary.name).get(key)
                return self.body_of(member) if member else ABSENT
            case "link":
                return self._link(summary, key)
            case "shape":
                return self._shape(summary)
            case "overrides":
                return self._overrides(summary)
            case "header":
                return summary.header
            case "view":
                return summary.view
            case "test":
                return self._test(summary, key)
            case "fixture":
                return self._fixture(summary)
            case "discovery":
                found = discovery_classes(self._program, summary.name)
                return checksum([each.view or each.content for each in found])
        return "unknown"

    def body_of(self, member: Member) -> str:
        if not member.numbered:
            return member.body
        program = self._program
        names = (name.partition("#") for name in member.numbered)
        return checksum(
            member.body,
            [
                program.steady_member(c, key) if key else program.steady_class(c)
                for c, _, key in names
            ],
        )

    def _link(self, summary: ClassSummary, key: str) -> str:
        """Who declares a member, seen from a class. Visibility decides between several."""
        declarers = self._program.declarers(summary.name, key)
        visibility = flags.VISIBILITY | flags.STATIC | flags.ABSTRACT if len(declarers) > 1 else 0
        return checksum(
            [
                (self._program.steady_class(each.name), each.members[key].access & visibility)
                for each in declarers
            ]
        )

    def _shape(self, summary: ClassSummary) -> str:
        return checksum(
            summary.version,
            summary.access & (flags.INTERFACE | flags.ENUM | flags.ANNOTATION),
            [self._program.steady_class(name) for name in summary.supertypes],
            INITIALISER in summary.members,
        )

    def _overrides(self, summary: ClassSummary) -> str:
        """The methods that the JDK or a library may call. No probe tells when it took its own."""
        program = self._program
        outside = [program.outside_methods(n) for n in program.outside_supertypes(summary.name)]
        return checksum(
            sorted(
                (program.steady_class(each.name), key)
                for each in program.lineage(summary.name)
                for key, member in each.members.items()
                if is_method(key)
                and not key.startswith("<")
                and not member.access & (flags.STATIC | flags.PRIVATE)
                and any(methods is None or key in methods for methods in outside)
            )
        )

    def _test(self, summary: ClassSummary, method: str) -> str:
        lineage = self._program.lineage(summary.name)
        declared = sorted(
            (each.name, member.declaration)
            for each in lineage
            for key, member in each.members.items()
            if is_method(key) and simple_name(key) == method
        )
        # A Spock feature or a custom name has no method of that name.
        return checksum(declared or [each.view for each in lineage])

    def _fixture(self, summary: ClassSummary) -> str:
        return checksum(
            [
                (
                    each.header,
                    [member.declaration for member in fixture_members(self._program, each)],
                )
                for each in with_enclosing(self._program, summary.name)
            ]
        )
