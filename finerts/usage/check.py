"""`usage check`: what clients do that another version no longer does alike."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from finerts.ecosystem.versions import Version
from finerts.ecosystem.workshop import Workshop
from finerts.facts.names import readable
from finerts.facts.references import Reference
from finerts.facts.usage import SYNTHETIC, Break, Case, Member, Pattern, Usage, UsageTest, Value
from finerts.selection.linking import why_unlinked
from finerts.usage.api import Api
from finerts.usage.generate import cases_for
from finerts.usage.java import Java
from finerts.usage.sources import body_of, pattern_source
from finerts.usage.stages import stages
from finerts.usage.testing.changes import Changes, Code
from finerts.usage.testing.inputs import Inputs
from finerts.usage.testing.search import Search
from finerts.usage.testing.worker import Worker, getters_in

_ALL_CASES, _FEWEST_CASES, _MOST_CASES, _MOST_CHANGES = 40_000, 40, 5000, 5


@dataclass
class Check:
    usage: Usage
    old: Version
    new: Version
    kept: Mapping[int, list[Case]] = field(default_factory=dict)
    """The generated tests' cases, by the `id` of their pattern."""
    accepted: Mapping[str, re.Pattern[str]] = field(default_factory=dict)
    everything: bool = False
    must_isolate: bool = False

    def document(self, workshop: Workshop) -> dict[str, Any]:
        old, new = Code(workshop, self.old), Code(workshop, self.new)
        api, changes = Api(old.program), Changes(workshop, old, new, self.everything)
        patterns = [each for each in self.usage.patterns if not api.why_invalid(each)]
        inputs, users = Inputs(api, patterns), defaultdict[Member, dict[str, str]](dict)
        for pattern in sorted(patterns, key=lambda each: -len(each.steps)):
            for step in pattern.steps:
                users[step.member] |= pattern.uses
        affected = [each for each in patterns if changes.affects(each) and inputs.can_receive(each)]
        searched = [each for each in affected if changes.is_direct(each)]
        most = min(_MOST_CASES, max(_FEWEST_CASES, _ALL_CASES // max(len(searched), 1)))
        counts = dict.fromkeys(map(id, searched), most)
        tried: list[tuple[Pattern, Case, str]] = []
        for each in affected:
            found = dict.fromkeys(self.kept.get(id(each), ()), SYNTHETIC)
            # Where the graph is only blind, the generated tests will do, if there are any.
            if count := counts.get(id(each), 0 if self.kept else _FEWEST_CASES // 4):
                found.update(cases_for(each, inputs, changes.constants(each), count))
            tried += [(each, case, origin) for case, origin in found.items()]
        getters = getters_in(patterns)
        workers = (
            Worker(v, getters, workshop.jdk, self.must_isolate) for v in (self.old, self.new)
        )
        breaks = [
            self._plain(number, each, users[each.member], api, new, changes)
            for number, each in enumerate(
                Search(next(workers), next(workers), set(users)).breaks(tried), 1
            )
        ]
        links = self._links(old, new)
        members = [each["member"] for each in (*breaks, *links)]
        document = {
            "old": self.old.name,
            "new": self.new.name,
            "patterns": {"total": len(patterns), "affected": len(affected)},
            "cases": len(tried),
            "breaks": [each for each in breaks if not self._accepts(each["member"])],
            "links": [each for each in links if not self._accepts(each["member"])],
            "accepted": sorted(set(filter(self._accepts, members))),
        }
        stages().finerts_usage_report(check={"format": 1, **document})
        return document

    def _accepts(self, member: str) -> bool:
        return any(each.fullmatch(member) for each in self.accepted.values())

    def _links(self, old: Code, new: Code) -> list[dict[str, Any]]:
        found = defaultdict[tuple[str, str], dict[str, str]](dict)
        for reference, users in self.usage.references.items():
            if link := why_unlinked(old.program, new.program, Reference(*reference)):
                found[link] |= users
        return [
            {"member": readable("method", member), "problem": problem, "clients": users}
            for (member, problem), users in sorted(found.items())
        ]

    def _plain(
        self,
        number: int,
        found: Break,
        users: dict[str, str],
        api: Api,
        new: Code,
        changes: Changes,
    ) -> dict[str, Any]:
        at, how = found.place
        case = found.case if how and not found.thrown else found.case[: at + 1]
        seen = {(at, ""): found.thrown} if found.thrown else {}
        seen |= {found.place: found.old} if found.old != ("object", "") else {}
        test = UsageTest(found.pattern, case, seen)
        name = re.split(r"[.$]", found.member.owner)[-1] + f"Break{number}Test"
        file, line = new.place_of(found.member)
        reached = changes.reached_by([found.member, *(step.member for step in found.pattern.steps)])
        return {
            "member": found.member.shown,
            "old": _words(found.old, api),
            "new": _words(found.new, api),
            "input": found.origin,
            "statements": "\n".join(body_of(Java(api), case, seen)),
            "test": stages().finerts_usage_tests(name=name, tests=[test], api=api)[0],
            "pattern": pattern_source(api, found.pattern),
            "clients": dict(sorted(users.items())),
            "changes": reached[:_MOST_CHANGES],
            "file": file,
            "line": line,
        }


def _words(what: Value, api: Api) -> str:
    match what:
        case ("throws", name, *_):
            return f"throws {name}"
        case ("hangs",):
            return "does not end"
        case ("object", name):
            return f"gives a {name}" if name else "completes"
        case ("text" | "texts", name, text):
            return f"gives {name} {Java(api).of(('string', text))}".replace("gives  ", "gives ", 1)
    return f"gives {Java(api).of(what)}"
