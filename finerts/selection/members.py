"""A class's members with their checksums, and what changed between two such tables."""

from collections.abc import Iterator

from finerts.facts.classes import is_method
from finerts.selection.code_facts import CodeFacts
from finerts.selection.program import Program

Table = dict[str, list[str]]
"""For the class itself and for each member, by its steady name: its behaviour and declaration."""


def member_table(program: Program, name: str) -> Table:
    summary = program.summary(name)
    if summary is None:
        return {}
    code, steady = CodeFacts(program), program.steady_class(name)
    members = program.steady_members(name)
    # Renumbering alone changes how a compiler-made class or method is declared.
    return {steady: [code.value("shape", steady), summary.header if steady == name else ""]} | {
        f"{steady}#{key}": [
            code.body_of(member),
            member.declaration if key in summary.members else "",
        ]
        for key, member in members.items()
    }


def compare(before: Table, after: Table) -> Iterator[tuple[str, str, list[str]]]:
    """Each changed class or member, how it changed, and the facts that this can make stale."""
    for name in sorted(before.keys() | after.keys()):
        owner, _, key = name.partition("#")
        old, new = before.get(name), after.get(name)
        if old == new or (key and not (owner in before and owner in after)):
            continue
        behaviour = [
            f"{'method' if is_method(key) else 'field'}:{name}" if key else f"shape:{name}"
        ]
        declared = [f"{kind}:{owner}" for kind in ("view", "fixture")]
        declared.append(f"test:{owner}#{key.partition('(')[0]}" if key else f"header:{owner}")
        if old is None or new is None:
            more = [f"overrides:{owner}", f"link:*#{key}"] if key else []
            yield name, "added" if old is None else "removed", behaviour + declared + more
        elif old[0] != new[0]:
            yield name, "edited", behaviour + (declared if old[1] != new[1] else [])
        else:
            yield name, "declared differently", declared
